//! The execution model and modes of each stage, and what the stage needs of a device.

use super::section::Section;
use super::spec::{Spv, built_in, capability, execution_mode as mode, execution_model};
use super::{MAIN, Writer};
use crate::Feature;
use crate::ir::{
    BuiltIn, DepthPromise, Domain, GeometryModes, Interlock, MeshModes, Modes, PixelModes,
    Primitive, Spacing, Tessellation, Winding,
};

/// The least that a device with the stage has, which is also the most that a guest asks for.
const MAX_CONTROL_POINTS: u32 = 32;
const MAX_GEOMETRY_INVOCATIONS: u32 = 32;

pub const fn execution_model(modes: &Modes) -> u32 {
    match modes {
        Modes::Compute => execution_model::GL_COMPUTE,
        Modes::Vertex => execution_model::VERTEX,
        Modes::Hull(_) => execution_model::TESSELLATION_CONTROL,
        Modes::Domain(_) => execution_model::TESSELLATION_EVALUATION,
        Modes::Geometry(_) => execution_model::GEOMETRY,
        Modes::Mesh(_) => execution_model::MESH,
        Modes::Pixel(_) => execution_model::FRAGMENT,
    }
}

fn set(out: &mut Section, mode: u32, operands: &[u32]) {
    out.put_list(Spv::ExecutionMode, [MAIN, mode], operands);
}

fn set_each(out: &mut Section, modes: impl IntoIterator<Item = Option<u32>>) {
    modes.into_iter().flatten().for_each(|mode| set(out, mode, &[]));
}

impl Writer<'_> {
    pub(super) fn stage_modes(&mut self, out: &mut Section) {
        let setup = &self.func.setup;
        if setup.modes.has_workgroups() {
            set(out, mode::LOCAL_SIZE, &setup.group_size);
        }
        match setup.modes {
            Modes::Compute => return,
            Modes::Vertex => {}
            Modes::Hull(modes) => {
                set(out, mode::OUTPUT_VERTICES, &[modes.output_points.max(1)]);
                self.tessellation_modes(out, modes);
            }
            Modes::Domain(modes) => self.tessellation_modes(out, modes),
            Modes::Geometry(modes) => self.geometry_modes(out, modes),
            Modes::Mesh(modes) => self.mesh_modes(out, modes),
            Modes::Pixel(modes) => self.pixel_modes(out, modes),
        }
        set_each(out, [self.features.contains(Feature::TransformFeedback).then_some(mode::XFB)]);
        self.require_in_graphics();
    }

    /// What every device has in compute shaders, but only some in the other stages.
    fn require_in_graphics(&mut self) {
        let (stores, subgroups) = match self.func.setup.modes {
            Modes::Pixel(_) => (Feature::PixelStores, Feature::PixelSubgroups),
            Modes::Mesh(_) => (Feature::VertexStores, Feature::MeshSubgroups),
            _ => (Feature::VertexStores, Feature::VertexSubgroups),
        };
        let is_bound_to_write = self.interface.bindings.iter().any(|binding| binding.written);
        if is_bound_to_write || self.variables.first_write.is_some() {
            self.require(stores, capability::SHADER);
        }
        let on_subgroups = capability::GROUP_NON_UNIFORM..=capability::GROUP_NON_UNIFORM_QUAD;
        if self.capabilities.iter().any(|capability| on_subgroups.contains(capability)) {
            self.require(subgroups, capability::SHADER);
        }
    }

    fn tessellation_modes(&mut self, out: &mut Section, modes: Tessellation) {
        self.require(Feature::TessellationShader, capability::TESSELLATION);
        let points = modes.input_points.max(modes.output_points);
        self.check_limit("control points", points.into(), MAX_CONTROL_POINTS);
        let domain = modes.domain.map(|domain| match domain {
            Domain::Isolines => mode::ISOLINES,
            Domain::Triangles => mode::TRIANGLES,
            Domain::Quads => mode::QUADS,
        });
        let spacing = modes.spacing.map(|spacing| match spacing {
            Spacing::Equal => mode::SPACING_EQUAL,
            Spacing::FractionalEven => mode::SPACING_FRACTIONAL_EVEN,
            Spacing::FractionalOdd => mode::SPACING_FRACTIONAL_ODD,
        });
        let winding = modes.winding.map(|winding| match winding {
            Winding::Clockwise => mode::VERTEX_ORDER_CW,
            Winding::CounterClockwise => mode::VERTEX_ORDER_CCW,
        });
        set_each(out, [domain, spacing, winding, modes.point_mode.then_some(mode::POINT_MODE)]);
    }

    fn geometry_modes(&mut self, out: &mut Section, modes: GeometryModes) {
        self.require(Feature::GeometryShader, capability::GEOMETRY);
        let limit = self.options.target.graphics.max_geometry_vertices;
        self.check_limit("vertices of a geometry shader", modes.max_vertices.into(), limit);
        self.check_limit("geometry instances", modes.invocations.into(), MAX_GEOMETRY_INVOCATIONS);
        let input = match modes.input {
            Primitive::Points => mode::INPUT_POINTS,
            Primitive::Lines => mode::INPUT_LINES,
            Primitive::Triangles => mode::TRIANGLES,
            Primitive::LinesWithAdjacency => mode::INPUT_LINES_ADJACENCY,
            Primitive::TrianglesWithAdjacency => mode::INPUT_TRIANGLES_ADJACENCY,
        };
        let output = match modes.output {
            Primitive::Points => mode::OUTPUT_POINTS,
            Primitive::Lines => mode::OUTPUT_LINE_STRIP,
            _ => mode::OUTPUT_TRIANGLE_STRIP,
        };
        set_each(out, [Some(input), Some(output)]);
        set(out, mode::INVOCATIONS, &[modes.invocations.max(1)]);
        set(out, mode::OUTPUT_VERTICES, &[modes.max_vertices.max(1)]);
    }

    fn mesh_modes(&mut self, out: &mut Section, modes: MeshModes) {
        self.require(Feature::MeshShader, capability::MESH_SHADING);
        let limits = &self.options.target.graphics;
        let threads = self.func.setup.threads().into();
        self.check_limit("invocations in a mesh workgroup", threads, limits.max_mesh_invocations);
        self.check_limit("mesh vertices", modes.max_vertices.into(), limits.max_mesh_vertices);
        self.check_limit(
            "mesh primitives",
            modes.max_primitives.into(),
            limits.max_mesh_primitives,
        );
        let output = match modes.output {
            Primitive::Points => mode::OUTPUT_POINTS,
            Primitive::Lines => mode::OUTPUT_LINES,
            _ => mode::OUTPUT_TRIANGLES,
        };
        set(out, output, &[]);
        set(out, mode::OUTPUT_VERTICES, &[modes.max_vertices.max(1)]);
        set(out, mode::OUTPUT_PRIMITIVES, &[modes.max_primitives.max(1)]);
    }

    fn pixel_modes(&mut self, out: &mut Section, modes: PixelModes) {
        let writes = |which| self.func.varyings.outputs.iter().any(|output| output.is(which));
        let promise = modes.depth.map(|promise| match promise {
            DepthPromise::Greater => mode::DEPTH_GREATER,
            DepthPromise::Less => mode::DEPTH_LESS,
        });
        set_each(
            out,
            [
                Some(mode::ORIGIN_UPPER_LEFT),
                modes.early_tests.then_some(mode::EARLY_FRAGMENT_TESTS),
                writes(BuiltIn::Depth).then_some(mode::DEPTH_REPLACING),
                promise.filter(|_| writes(BuiltIn::Depth)),
                writes(BuiltIn::StencilReference).then_some(mode::STENCIL_REF_REPLACING),
            ],
        );
        match modes.interlock {
            None => {}
            Some(Interlock::Pixel) => {
                self.require(Feature::PixelInterlock, capability::PIXEL_INTERLOCK);
                set(out, mode::PIXEL_INTERLOCK_ORDERED, &[]);
            }
            Some(Interlock::Sample) => {
                self.require(Feature::SampleInterlock, capability::SAMPLE_INTERLOCK);
                set(out, mode::SAMPLE_INTERLOCK_ORDERED, &[]);
            }
        }
        // Vulkan has no mode for it, but takes a use of this input for one. `Sample` on another
        // input only allows it.
        let reads_id = self.varyings.inputs.iter().any(|it| it.live && it.is(BuiltIn::SampleId));
        if (modes.per_sample || self.varyings.is_per_sample()) && !reads_id {
            self.require(Feature::SampleRateShading, capability::SAMPLE_RATE_SHADING);
            let ty = self.word_type();
            let variable = self.input(built_in::SAMPLE_ID, ty);
            self.emit(Spv::Load, ty, [variable]);
        }
    }
}
