//! The declared inputs and outputs of a graphics stage.

use super::Modes;
use crate::NumericClass;

macro_rules! built_ins {
    ($($(#[$doc:meta])* $built_in:ident $class:ident $components:literal;)*) => {
        /// An input or output that the fixed-function stages give or take.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum BuiltIn {
            $($(#[$doc])* $built_in,)*
        }

        impl BuiltIn {
            #[cfg(any(test, feature = "cli"))]
            pub(crate) const ALL: &[Self] = &[$(Self::$built_in),*];

            /// Its kind of number, and the most components that it has.
            pub(crate) const fn shape(self) -> (NumericClass, u8) {
                match self {
                    $(Self::$built_in => (NumericClass::$class, $components),)*
                }
            }
        }
    };
}

built_ins! {
    /// The clip-space position.
    Position          Float 4;
    /// The size of a point in pixels.
    PointSize         Float 1;
    /// One to eight clip distances.
    ClipDistance      Float 8;
    /// One to eight cull distances.
    CullDistance      Float 8;
    /// The layer of the targets.
    Layer             Uint  1;
    /// The number of the viewport.
    ViewportIndex     Uint  1;
    /// The vertex's index, which includes the base vertex.
    VertexIndex       Uint  1;
    /// The instance's index, which includes the base instance.
    InstanceIndex     Uint  1;
    /// The first vertex of a draw, or what an indexed draw adds to each index.
    BaseVertex        Uint  1;
    /// The first instance of a draw.
    BaseInstance      Uint  1;
    /// The number of the draw within its command.
    DrawIndex         Uint  1;
    /// The number of the primitive or patch.
    PrimitiveId       Uint  1;
    /// The output control point of a hull shader, or the instance of a geometry shader.
    InvocationId      Uint  1;
    /// The place in the tessellated domain.
    TessCoord         Float 3;
    /// The tessellation levels of the edges.
    TessLevelOuter    Float 4;
    /// The tessellation levels of the inside.
    TessLevelInner    Float 2;
    /// The one to three vertices of a mesh shader's primitive.
    PrimitiveIndices  Uint  3;
    /// Not zero to drop a mesh shader's primitive.
    CullPrimitive     Uint  1;
    /// The window position, the depth, and the reciprocal of clip-space w.
    FragCoord         Float 4;
    /// The place within a point, from 0 to 1.
    PointCoord        Float 2;
    /// One on a front face, and zero on a back face.
    FrontFacing       Uint  1;
    /// The sample that is shaded. Reading it makes the shader run for each.
    SampleId          Uint  1;
    /// Where that sample lies in its pixel. Reading it makes the shader run for each.
    SamplePosition    Float 2;
    /// A bit for each covered sample.
    SampleMask        Uint  1;
    /// One if conservative rasterisation covers the whole pixel, and otherwise zero.
    FullyCovered      Uint  1;
    /// The perspective-correct weights of the primitive's three vertices.
    Barycentric       Float 3;
    /// Their weights in screen space.
    BarycentricLinear Float 3;
    /// The depth that a pixel shader writes.
    Depth             Float 1;
    /// The stencil reference that a pixel shader writes.
    StencilReference  Uint  1;
}

/// Where an input or output meets its neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Place {
    /// At a built-in.
    BuiltIn(BuiltIn),
    /// At a location: a vertex attribute, a slot between two stages, or a colour target.
    Location(u32),
}

/// What there is one value for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rate {
    /// Each vertex or control point, or each invocation.
    #[default]
    Vertex,
    /// Each patch, between the two tessellation stages.
    Patch,
    /// Each primitive, between a mesh shader and a pixel shader.
    Primitive,
}

/// How a pixel shader's input comes from its vertices. Integers are never interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// With perspective correction.
    #[default]
    Perspective,
    /// Linearly in screen space.
    Linear,
    /// From the provoking vertex.
    Flat,
    /// Not at all: the shader reads the value of each vertex.
    PerVertex,
}

/// Where in its pixel an input is interpolated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sampling {
    /// At the centre.
    #[default]
    Center,
    /// Within the covered part.
    Centroid,
    /// At the sample, which makes the shader run for each.
    Sample,
}

/// Where transform feedback writes an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Capture {
    /// The number of the buffer.
    pub buffer: u32,
    /// The byte offset within a vertex.
    pub offset: u32,
    /// The bytes from one vertex to the next, which all outputs of a buffer agree on.
    pub stride: u32,
}

/// What the source calls an input or output.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Semantic {
    /// Such as `TEXCOORD`.
    pub name: String,
    /// The number after the name.
    pub index: u32,
}

impl Semantic {
    /// Names match whatever their case.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.index == other.index && self.name.eq_ignore_ascii_case(&other.name)
    }
}

/// An input or output of a graphics stage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Varying {
    /// Its built-in or location.
    pub place: Place,
    /// The first of its location's four components that it takes.
    pub first_component: u8,
    /// How many components it has. More than four make an array over the next locations.
    pub components: u8,
    /// What they hold.
    pub class: NumericClass,
    /// What there is one value for.
    pub rate: Rate,
    /// How a pixel shader's input is interpolated.
    pub interpolation: Interpolation,
    /// Where it is.
    pub sampling: Sampling,
    /// One for the second source of a dual-source blend.
    pub blend_index: u8,
    /// The vertex stream of a geometry shader's output.
    pub stream: u8,
    /// Where transform feedback writes an output.
    pub capture: Option<Capture>,
    /// Shaders that compute this output alike give the same bits.
    pub invariant: bool,
    /// Its name in the source.
    pub semantic: Option<Semantic>,
    /// False for an input that nothing reads. The module leaves it out, so nothing need feed it.
    pub live: bool,
}

impl Varying {
    pub(crate) const fn location(location: u32, class: NumericClass, components: u8) -> Self {
        Self {
            place: Place::Location(location),
            first_component: 0,
            components,
            class,
            rate: Rate::Vertex,
            interpolation: Interpolation::Perspective,
            sampling: Sampling::Center,
            blend_index: 0,
            stream: 0,
            capture: None,
            invariant: false,
            semantic: None,
            live: true,
        }
    }

    /// Distances and primitive indices start with the most components that they can have.
    pub(crate) fn built_in(built_in: BuiltIn) -> Self {
        let (class, components) = built_in.shape();
        let rate = match built_in {
            BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner => Rate::Patch,
            BuiltIn::PrimitiveIndices | BuiltIn::CullPrimitive => Rate::Primitive,
            _ => Rate::Vertex,
        };
        Self { place: Place::BuiltIn(built_in), rate, ..Self::location(0, class, components) }
    }

    pub(crate) fn is(&self, built_in: BuiltIn) -> bool {
        self.place == Place::BuiltIn(built_in)
    }

    /// Whether each vertex has a value of its own, which the stages hand on.
    pub(crate) fn belongs_to_vertex(&self) -> bool {
        use BuiltIn::{ClipDistance, CullDistance, PointSize, Position};
        match self.place {
            Place::BuiltIn(which) => {
                matches!(which, Position | PointSize | ClipDistance | CullDistance)
            }
            Place::Location(_) => self.rate == Rate::Vertex,
        }
    }

    /// How many vertices an input has values of, if it is an array.
    pub(crate) fn input_length(&self, modes: &Modes) -> Option<u32> {
        match modes {
            _ if !self.belongs_to_vertex() => None,
            Modes::Hull(modes) | Modes::Domain(modes) => Some(modes.input_points),
            Modes::Geometry(modes) => Some(modes.input.vertices()),
            Modes::Pixel(_) if self.interpolation == Interpolation::PerVertex => Some(3),
            _ => None,
        }
    }

    /// How many vertices or primitives an output has values of, if it is an array.
    pub(crate) fn output_length(&self, modes: &Modes) -> Option<u32> {
        match modes {
            Modes::Hull(modes) if self.belongs_to_vertex() => Some(modes.output_points),
            Modes::Mesh(modes) if self.belongs_to_vertex() => Some(modes.max_vertices),
            Modes::Mesh(modes) => Some(modes.max_primitives),
            _ => None,
        }
    }
}

/// The tables that the operations on inputs and outputs name entries of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Varyings {
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
}

impl Varyings {
    /// Whether a live input makes a pixel shader run for each sample.
    pub fn is_per_sample(&self) -> bool {
        self.inputs.iter().filter(|input| input.live).any(|input| {
            input.sampling == Sampling::Sample
                || input.is(BuiltIn::SampleId)
                || input.is(BuiltIn::SamplePosition)
        })
    }
}
