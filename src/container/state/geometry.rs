//! The state of a PS4 geometry program, and of an NGG program.

use serde_json::json;

use super::Draft;
use crate::container::binary::Register;
use crate::container::bytes::bits;
use crate::container::survey::{self, Survey};
use crate::{Stage, WaveSize};

/// The fields of `VGT_SHADER_STAGES_EN`.
const ES_EN: u32 = 3;
const ES_IS_DOMAIN: u32 = 1;
const GS_EN: u32 = 5;
const PASS_THROUGH: u32 = 25;

/// A group that is one wave64 of whole triangles.
const USUAL_GROUP: [u32; 2] = [63, 21];
const MAX_GROUP_OUTPUT: u32 = 256;
/// How far apart the copy shader finds a vertex's words, for each vertex that may be emitted.
const RING_STEP_BYTES: u32 = 64;

impl Draft<'_> {
    pub(super) fn geometry(&mut self) -> Stage {
        // The offset into the ring and the wave's id follow the user data.
        self.user_data(0, self.user_data_end(2));
        self.second_part("copy");
        let copy = Survey::new(self.binary, WaveSize::Wave64, self.binary.back.as_deref());
        let step = copy.ring_loads.iter().fold(0, |step, &offset| common_divisor(step, offset));
        self.geometry_shader(match step / RING_STEP_BYTES {
            0 => self.survey.emits.max(1),
            vertices => vertices,
        });
        self.vertex_outputs(&copy);
        Stage::Geometry
    }

    /// An NGG program is a vertex shader if it leaves its primitives as they are.
    pub(super) fn ngg(&mut self) -> Stage {
        let binary = self.binary;
        self.merged_program();
        self.vertex_outputs(self.survey);
        let stages = binary.register(Register::ShaderStagesEn).filter(|&stages| stages != 0);
        let has_geometry = match stages {
            Some(stages) => bits(stages, GS_EN, 1) == 1,
            None => binary.stage == Stage::Geometry || !survey::ends_alone(binary),
        };
        let is_domain = binary.stage == Stage::Domain
            || stages.is_some_and(|stages| bits(stages, ES_EN, 2) == ES_IS_DOMAIN);
        let passes_through = stages.is_some_and(|stages| bits(stages, PASS_THROUGH, 1) == 1)
            || self.survey.lds_offset.is_none();
        if !has_geometry && !is_domain && passes_through {
            // Loading an instance id that the program does not read changes nothing.
            self.fields["vertex"]["vgpr_comp_cnt"] = 3.into();
            self.fields["vertex"]["ngg"] = true.into();
            return Stage::Vertex;
        }

        let sizes =
            binary.register(Register::GsOnchipCntl).map(|it| [0, 11].map(|at| bits(it, at, 11)));
        let [vertices, primitives] = sizes.unwrap_or_else(|| {
            let [vertices, primitives] = USUAL_GROUP;
            self.assume(format_args!("groups of {vertices} vertices and {primitives} primitives"));
            USUAL_GROUP
        });
        self.fields["mesh"] = json!({
            "group_vertices": vertices,
            "group_primitives": primitives,
            "lds_bytes": self.lds_bytes(19, 8),
        });
        if has_geometry {
            let size = self.register_or(Register::EsgsRingItemsize, "VGT_ESGS_RING_ITEMSIZE", 1);
            self.fields["mesh"]["item_size"] = bits(size, 0, 15).into();
            self.geometry_shader(MAX_GROUP_OUTPUT / primitives.max(1));
        }
        if is_domain { self.tessellation(Stage::Domain) } else { Stage::Mesh }
    }

    fn geometry_shader(&mut self, likely_vertices: u32) {
        let output = match self.binary.field(Register::GsOutPrimType, 0, 6) {
            Some(0) => "points",
            Some(1) => "lines",
            Some(_) => "triangles",
            None => {
                self.assume("triangle strips as its output");
                "triangles"
            }
        };
        let max_vertices = self.binary.field(Register::GsMaxVertOut, 0, 11).unwrap_or_else(|| {
            self.assume(format_args!("at most {likely_vertices} vertices from an invocation"));
            likely_vertices
        });
        let instancing = self.binary.register(Register::GsInstanceCnt).filter(|it| it & 1 == 1);
        let instances = instancing.map_or(1, |it| bits(it, 2, 7).max(1));
        self.fields["geometry"] =
            json!({ "output": output, "max_vertices": max_vertices, "instances": instances });
    }
}

fn common_divisor(mut a: u32, mut b: u32) -> u32 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
