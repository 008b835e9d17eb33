//! Makes a request of a payload.

use serde_json::{Value, json};

use super::graphics::{Mesh, Role};
use super::reader::Result;
use super::{Kind, Payload, PayloadError, Program};
use crate::capture::{Snapshot, words_text};
use crate::request::{Origin, Request};
use crate::{Isa, Part, Stage};

/// The instruction that the PS4's compiler starts each program with.
const PS4_MARKER: u32 = 0xbeeb_03ff;
/// The system SGPRs that come before the user data of a merged program.
const MERGED_SGPRS: u32 = 8;

fn lacks(what: &str) -> PayloadError {
    PayloadError(format!("the payload lacks {what}"))
}

impl Payload<'_> {
    pub(super) fn into_request(mut self) -> Result<Request> {
        let isa =
            if self.program.code.first() == Some(&PS4_MARKER) { Isa::Gcn2 } else { Isa::Rdna2 };
        let (front, second) = self.halves(isa);
        let mut fields = json!({
            "isa": isa.to_string(),
            "wave_size": self.wave_size,
            "code": words_text(&front.code),
            "code_address": front.address,
            "user_data": words_text(&front.user_data),
            "user_data_base": front.user_data_base,
            "scratch_bytes": 4 * u64::from(self.scratch_words),
        });
        if let Some((float_mode, dx10_clamp, ieee_mode)) = self.modes {
            fields["float_mode"] = float_mode.into();
            fields["dx10_clamp"] = dx10_clamp.into();
            fields["ieee_mode"] = ieee_mode.into();
        }
        let mut code = vec![Part::new(&front.code, front.address)];
        if let Some(second) = &second {
            fields[if isa == Isa::Rdna2 { "back" } else { "copy" }] =
                json!({ "code": words_text(&second.code), "code_address": second.address });
            code.push(Part::new(&second.code, second.address));
        }
        fields["memory"] = self.memory(&code);
        fields["stage"] = self.stage(isa, second.is_some(), &mut fields)?.to_string().into();

        let mut details = vec![format!("version {}", self.version)];
        let others = self.graphics.linked.iter().map(|(_, program)| program);
        for other in others.filter(|it| code.iter().all(|part| part.address != it.address)) {
            let kind = format!("{:?}", other.kind).to_lowercase();
            details.push(format!("it was drawn with the {kind} program at {:#x}", other.address));
        }
        details.append(&mut self.details);
        let origin = Origin { format: "an AnyPS5 payload", details, assumed: self.assumed };
        Request::of_fields(&fields, origin).map_err(|error| PayloadError(error.to_string()))
    }

    /// The code that its waves start in, and any that they go on to.
    fn halves(&self, isa: Isa) -> (Program, Option<Program>) {
        let own = self.program.clone();
        let other = |role| self.graphics.program(role).filter(|it| it.address != own.address);
        let (front, second) = match own.kind {
            Kind::Hull
                if isa == Isa::Rdna2
                    && let Some(local) = other(Role::Local) =>
            {
                (local, Some(&own))
            }
            Kind::Local if isa == Isa::Rdna2 => (&own, other(Role::Hull)),
            Kind::Mesh | Kind::Geometry => (&own, other(Role::Back)),
            Kind::Domain if isa == Isa::Rdna2 => (&own, other(Role::Back)),
            _ => (&own, None),
        };
        let mut front = front.clone();
        // The front half's words may run on into the second.
        if let Some(distance) = second.and_then(|it| it.address.checked_sub(front.address)) {
            front.code.truncate(usize::try_from(distance / 4).unwrap_or(usize::MAX));
        }
        (front, second.cloned())
    }

    /// Its regions may overlap each other and the code. A word that is there in part is left out.
    fn memory(&self, code: &[Part]) -> Value {
        let mut snapshot = Snapshot::default();
        for &(address, bytes) in &self.memory {
            let lead = address.wrapping_neg() % 4;
            let (words, _) = bytes.get(lead as usize..).unwrap_or_default().as_chunks();
            let mut words: Vec<_> = words.iter().map(|&word| u32::from_le_bytes(word)).collect();
            snapshot.record(address.wrapping_add(lead), &mut words);
        }
        let region = |(address, words): (u64, Vec<u32>)| json!({ "address": address, "words": words_text(&words) });
        snapshot.regions(code).into_iter().map(region).collect()
    }

    /// Fills in the fields of the stage, and says which it is.
    fn stage(&mut self, isa: Isa, has_second: bool, fields: &mut Value) -> Result<Stage> {
        let is_merged = isa == Isa::Rdna2 && self.program.user_data_base == MERGED_SGPRS;
        let stage = match self.program.kind {
            Kind::Compute => {
                fields["compute"] =
                    self.compute.take().ok_or_else(|| lacks("its compute state"))?;
                return Ok(Stage::Compute);
            }
            Kind::Pixel => {
                let pixel = self.pixel.take().ok_or_else(|| lacks("its pixel state"))?;
                self.assumed
                    .extend(pixel.left_out.iter().map(|what| format!("that the host {what}")));
                fields["pixel"] = pixel.fields;
                if pixel.primitive != "triangles" {
                    fields["pipeline"]["primitive"] = pixel.primitive.into();
                }
                return Ok(Stage::Pixel);
            }
            Kind::Vertex => Stage::Vertex,
            Kind::Local if isa != Isa::Rdna2 => Stage::Local,
            Kind::Local | Kind::Hull => Stage::Hull,
            Kind::Domain => Stage::Domain,
            Kind::Geometry if isa != Isa::Rdna2 => Stage::Geometry,
            Kind::Geometry | Kind::Mesh => Stage::Mesh,
        };
        self.vertex_state(fields);
        if matches!(stage, Stage::Hull | Stage::Domain) {
            let it = self.graphics.tessellation.as_ref();
            let it = it.ok_or_else(|| lacks("its tessellation state"))?;
            fields["tessellation"] = json!({
                "input_points": it.input_points,
                "output_points": it.output_points,
                "off_chip": isa == Isa::Rdna2,
                "tf_param": it.tf_param,
            });
        }
        match (stage, self.graphics.mesh.take()) {
            (Stage::Vertex, _) if is_merged => fields["vertex"]["ngg"] = true.into(),
            // Loading an id that the program does not read changes nothing.
            (Stage::Vertex | Stage::Local, _) => fields["vertex"]["vgpr_comp_cnt"] = 3.into(),
            (Stage::Mesh | Stage::Geometry | Stage::Domain, Some(mesh)) => {
                self.group_state(stage, isa, &mesh, has_second, fields)?;
            }
            (Stage::Mesh | Stage::Geometry, None) => return Err(lacks("the size of its groups")),
            (Stage::Domain, None) if is_merged => {
                fields["mesh"] = json!({ "group_vertices": 3, "group_primitives": 1 });
            }
            _ => {}
        }
        Ok(stage)
    }

    fn vertex_state(&mut self, fields: &mut Value) {
        if let Some(vertex) = &self.vertex {
            let by = if vertex.calls_fetch_shader { "a fetch shader" } else { "itself" };
            self.details.push(format!("vertex attributes: {}, loaded by {by}", vertex.attributes));
            fields["vertex"]["out_cntl"] = vertex.out_cntl.unwrap_or(0).into();
        }
        if let Some(size) = self.point_size {
            // The register has half the width and half the height, in sixteenths of a pixel.
            fields["vertex"]["point_size"] = (u32::from((size * 8.0) as u16) * 0x1_0001).into();
            fields["pipeline"]["primitive"] = "points".into();
        }
    }

    /// The payload has the output of a whole group, and does not say if there is a geometry shader.
    fn group_state(
        &mut self,
        stage: Stage,
        isa: Isa,
        mesh: &Mesh,
        has_second: bool,
        fields: &mut Value,
    ) -> Result<()> {
        let (primitive, joining) = match mesh.input {
            1 => ("points", "list"),
            2 => ("lines", "list"),
            3 => ("lines", "strip"),
            4 | 9 | 17 => ("triangles", "list"),
            5 => ("triangles", "fan"),
            6 => ("triangles", "strip"),
            10 => ("lines_with_adjacency", "list"),
            11 => ("lines_with_adjacency", "strip"),
            12 => ("triangles_with_adjacency", "list"),
            13 => ("triangles_with_adjacency", "strip"),
            other => return Err(PayloadError(format!("the primitive type {other} is unknown"))),
        };
        let output = match mesh.output_corners {
            1 => "points",
            2 => "lines",
            _ => "triangles",
        };
        if stage != Stage::Domain {
            let index_bytes = self.graphics.index_bytes;
            fields["pipeline"] = json!({
                "primitive": output,
                "assembly": { "primitive": primitive, "joining": joining, "index_bytes": index_bytes },
            });
        }
        if isa == Isa::Rdna2 {
            fields["mesh"] = json!({
                "group_vertices": mesh.vertices,
                "group_primitives": mesh.primitives,
                "item_size": mesh.item_size,
                "lds_bytes": 4 * u64::from(mesh.lds_words),
            });
        }
        if has_second || self.program.kind == Kind::Geometry || mesh.output_vertices > mesh.vertices
        {
            let most = mesh.output_vertices / mesh.primitives.max(1);
            self.assumed.push(format!("a geometry shader that emits at most {most} vertices"));
            fields["geometry"] = json!({ "output": output, "max_vertices": most });
        }
        Ok(())
    }
}
