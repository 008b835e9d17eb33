//! The variables of a graphics stage's inputs and outputs.
//!
//! Each is a variable of its own, built-ins included, so that no block has to match a neighbour's.

use super::Writer;
use super::section::Id;
use super::spec::{Spv, built_in, capability, decoration, storage};
use crate::back::forms::Form;
use crate::ir::{BuiltIn, Interpolation, Modes, Place, Rate, Sampling, Type, Varying};
use crate::{ErrorKind, Feature, NumericClass};

/// No device has more locations between two stages than this.
const MAX_LOCATIONS: u32 = 64;

/// The variable of an input or output.
#[derive(Clone, Copy, Default)]
pub struct Variable {
    pub id: Id,
    pub storage: u32,
    /// The type of a component.
    pub scalar: Id,
    /// The type of one vertex's value.
    pub whole: Id,
    pub shape: Shape,
    /// Whether it is an array over vertices or primitives.
    pub arrayed: bool,
    /// Its whole value, and the last instruction that the load dominates.
    pub loaded: Option<(Id, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Scalar,
    Boolean,
    Vector,
    Array,
    /// An array of vectors of four.
    Rows,
}

impl Shape {
    fn of(varying: &Varying) -> Self {
        use BuiltIn::*;
        match varying.place {
            Place::BuiltIn(FrontFacing | FullyCovered | CullPrimitive) => Self::Boolean,
            Place::BuiltIn(
                ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask,
            ) => Self::Array,
            _ if varying.components == 1 => Self::Scalar,
            _ if varying.components > 4 => Self::Rows,
            _ => Self::Vector,
        }
    }
}

impl Writer<'_> {
    /// Declares all outputs, and the inputs that are read.
    pub(super) fn declare_varyings(&mut self) {
        let varyings = self.func.live_varyings();
        let modes = &self.func.setup.modes;
        self.check_places("inputs", &varyings.inputs);
        self.check_places("outputs", &varyings.outputs);
        for input in &varyings.inputs {
            let variable = if input.live {
                self.declare_varying(input, storage::INPUT, input.input_length(modes))
            } else {
                Variable::default()
            };
            self.stage.inputs.push(variable);
        }
        for output in &varyings.outputs {
            let variable =
                self.declare_varying(output, storage::OUTPUT, output.output_length(modes));
            self.stage.outputs.push(variable);
        }
        self.varyings = varyings;
    }

    /// Refuses two entries in one place.
    fn check_places(&mut self, direction: &str, table: &[Varying]) {
        let (mut built_ins, mut components) = (0u64, [0u16; MAX_LOCATIONS as usize]);
        for varying in table.iter().filter(|varying| varying.live) {
            let overlaps = match varying.place {
                Place::BuiltIn(which) => {
                    let before = built_ins;
                    built_ins |= 1 << which as u8;
                    before == built_ins
                }
                Place::Location(location) if location >= MAX_LOCATIONS => {
                    return self.check_limit("locations", u64::from(location) + 1, MAX_LOCATIONS);
                }
                Place::Location(location) => {
                    let first = varying.first_component + 4 * varying.blend_index;
                    let mask = ((1 << varying.components.min(4)) - 1) << first;
                    let taken = &mut components[location as usize];
                    std::mem::replace(taken, *taken | mask) & mask != 0
                }
            };
            if overlaps {
                self.refuse(ErrorKind::Invalid, format!("two {direction} share {}", varying.place));
            }
        }
    }

    fn declare_varying(
        &mut self,
        varying: &Varying,
        storage: u32,
        length: Option<u32>,
    ) -> Variable {
        let shape = Shape::of(varying);
        let scalar = match (shape, varying.class) {
            (Shape::Boolean, _) => self.ty(Type::Bool, Form::Int),
            (_, NumericClass::Float) => self.ty(Type::B32, Form::Float),
            (_, NumericClass::Uint) => self.word_type(),
            (_, NumericClass::Sint) => self.shared_type(Spv::TypeInt, &[32, 1]),
        };
        let whole = match shape {
            Shape::Scalar | Shape::Boolean => scalar,
            Shape::Vector => {
                self.shared_type(Spv::TypeVector, &[scalar, varying.components.into()])
            }
            Shape::Array => self.array_type(scalar, varying.components.into()),
            Shape::Rows => {
                let row = self.shared_type(Spv::TypeVector, &[scalar, 4]);
                self.array_type(row, varying.components.div_ceil(4).into())
            }
        };
        let ty = length.map_or(whole, |length| self.array_type(whole, length));
        let pointer_type = self.pointer_type(storage, ty);
        let id = self.variable(storage, pointer_type);
        self.decorate_place(id, varying);
        match (storage, self.func.setup.modes) {
            (storage::INPUT, Modes::Pixel(_)) => self.decorate_interpolation(id, varying, shape),
            (storage::OUTPUT, _) => self.decorate_output(id, varying),
            _ => {}
        }
        Variable { id, storage, scalar, whole, shape, arrayed: length.is_some(), loaded: None }
    }

    pub(super) fn decorate(&mut self, id: Id, decoration: u32, operands: &[u32]) {
        self.decorations.put_list(Spv::Decorate, [id, decoration], operands);
    }

    fn decorate_place(&mut self, id: Id, varying: &Varying) {
        match varying.place {
            Place::BuiltIn(which) => {
                self.require_built_in(which);
                self.decorate(id, decoration::BUILT_IN, &[number_of(which, varying.components)]);
            }
            Place::Location(location) => self.decorate(id, decoration::LOCATION, &[location]),
        }
        if varying.first_component != 0 {
            self.decorate(id, decoration::COMPONENT, &[varying.first_component.into()]);
        }
        let modes = &self.func.setup.modes;
        let is_mesh_primitive = matches!(modes, Modes::Mesh(_)) && !varying.belongs_to_vertex();
        if varying.rate == Rate::Patch {
            self.decorate(id, decoration::PATCH, &[]);
        } else if (varying.rate == Rate::Primitive || is_mesh_primitive)
            && !varying.is(BuiltIn::PrimitiveIndices)
        {
            self.require(Feature::MeshShader, capability::MESH_SHADING);
            self.decorate(id, decoration::PER_PRIMITIVE, &[]);
        }
    }

    fn decorate_interpolation(&mut self, id: Id, varying: &Varying, shape: Shape) {
        let is_integer = varying.class != NumericClass::Float && shape != Shape::Boolean;
        match varying.interpolation {
            Interpolation::PerVertex => {
                self.require(Feature::Barycentrics, capability::FRAGMENT_BARYCENTRIC);
                return self.decorate(id, decoration::PER_VERTEX, &[]);
            }
            _ if is_integer => self.decorate(id, decoration::FLAT, &[]),
            Interpolation::Flat => self.decorate(id, decoration::FLAT, &[]),
            Interpolation::Linear => self.decorate(id, decoration::NO_PERSPECTIVE, &[]),
            Interpolation::Perspective => {}
        }
        match varying.sampling {
            Sampling::Center => {}
            Sampling::Centroid => self.decorate(id, decoration::CENTROID, &[]),
            Sampling::Sample => {
                self.require(Feature::SampleRateShading, capability::SAMPLE_RATE_SHADING);
                self.decorate(id, decoration::SAMPLE, &[]);
            }
        }
    }

    fn decorate_output(&mut self, id: Id, varying: &Varying) {
        if varying.invariant {
            self.decorate(id, decoration::INVARIANT, &[]);
        }
        if varying.blend_index != 0 {
            self.require(Feature::DualSourceBlend, capability::SHADER);
            self.decorate(id, decoration::INDEX, &[varying.blend_index.into()]);
        }
        if varying.stream != 0 {
            self.require(Feature::GeometryStreams, capability::GEOMETRY_STREAMS);
            self.decorate(id, decoration::STREAM, &[varying.stream.into()]);
        }
        if let Some(capture) = varying.capture {
            self.require(Feature::TransformFeedback, capability::TRANSFORM_FEEDBACK);
            self.decorate(id, decoration::XFB_BUFFER, &[capture.buffer]);
            self.decorate(id, decoration::XFB_STRIDE, &[capture.stride]);
            self.decorate(id, decoration::OFFSET, &[capture.offset]);
        }
    }

    fn require_built_in(&mut self, which: BuiltIn) {
        use {BuiltIn::*, Modes::*, capability::*};
        let (feature, capability) = match (which, self.func.setup.modes) {
            (PointSize, Hull(_) | Domain(_)) => (Feature::LatePointSize, TESSELLATION_POINT_SIZE),
            (PointSize, Geometry(_)) => (Feature::LatePointSize, GEOMETRY_POINT_SIZE),
            (ClipDistance, _) => (Feature::ClipDistance, CLIP_DISTANCE),
            (CullDistance, _) => (Feature::CullDistance, CULL_DISTANCE),
            (Layer, Vertex | Domain(_)) => (Feature::OutputLayer, SHADER_LAYER),
            (Layer | PrimitiveId, Pixel(_)) => (Feature::GeometryShader, GEOMETRY),
            (ViewportIndex, Vertex | Domain(_)) => {
                (Feature::OutputViewportIndex, SHADER_VIEWPORT_INDEX)
            }
            (ViewportIndex, _) => (Feature::MultiViewport, MULTI_VIEWPORT),
            (BaseVertex | BaseInstance | DrawIndex, _) => {
                (Feature::DrawParameters, DRAW_PARAMETERS)
            }
            (SampleId | SamplePosition, _) => (Feature::SampleRateShading, SAMPLE_RATE_SHADING),
            (FullyCovered, _) => (Feature::FullyCovered, FRAGMENT_FULLY_COVERED),
            (Barycentric | BarycentricLinear, _) => (Feature::Barycentrics, FRAGMENT_BARYCENTRIC),
            (StencilReference, _) => (Feature::StencilExport, STENCIL_EXPORT),
            _ => return,
        };
        self.require(feature, capability);
    }
}

const fn number_of(which: BuiltIn, components: u8) -> u32 {
    use built_in::*;
    match which {
        BuiltIn::Position => POSITION,
        BuiltIn::PointSize => POINT_SIZE,
        BuiltIn::ClipDistance => CLIP_DISTANCE,
        BuiltIn::CullDistance => CULL_DISTANCE,
        BuiltIn::Layer => LAYER,
        BuiltIn::ViewportIndex => VIEWPORT_INDEX,
        BuiltIn::VertexIndex => VERTEX_INDEX,
        BuiltIn::InstanceIndex => INSTANCE_INDEX,
        BuiltIn::BaseVertex => BASE_VERTEX,
        BuiltIn::BaseInstance => BASE_INSTANCE,
        BuiltIn::DrawIndex => DRAW_INDEX,
        BuiltIn::PrimitiveId => PRIMITIVE_ID,
        BuiltIn::InvocationId => INVOCATION_ID,
        BuiltIn::TessCoord => TESS_COORD,
        BuiltIn::TessLevelOuter => TESS_LEVEL_OUTER,
        BuiltIn::TessLevelInner => TESS_LEVEL_INNER,
        BuiltIn::PrimitiveIndices if components == 1 => PRIMITIVE_POINT_INDICES,
        BuiltIn::PrimitiveIndices if components == 2 => PRIMITIVE_LINE_INDICES,
        BuiltIn::PrimitiveIndices => PRIMITIVE_TRIANGLE_INDICES,
        BuiltIn::CullPrimitive => CULL_PRIMITIVE,
        BuiltIn::FragCoord => FRAG_COORD,
        BuiltIn::PointCoord => POINT_COORD,
        BuiltIn::FrontFacing => FRONT_FACING,
        BuiltIn::SampleId => SAMPLE_ID,
        BuiltIn::SamplePosition => SAMPLE_POSITION,
        BuiltIn::SampleMask => SAMPLE_MASK,
        BuiltIn::FullyCovered => FULLY_COVERED,
        BuiltIn::Barycentric => BARY_COORD,
        BuiltIn::BarycentricLinear => BARY_COORD_NO_PERSP,
        BuiltIn::Depth => FRAG_DEPTH,
        BuiltIn::StencilReference => FRAG_STENCIL_REF,
    }
}
