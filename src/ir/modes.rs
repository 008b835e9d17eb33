//! The stage that a function runs in, and the fixed-function state that its code fixes.

use crate::Stage;

/// A host stage, with the modes that are particular to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modes {
    /// A compute shader.
    #[default]
    Compute,
    /// A vertex shader.
    Vertex,
    /// A tessellation control shader.
    Hull(Tessellation),
    /// A tessellation evaluation shader.
    Domain(Tessellation),
    /// A geometry shader.
    Geometry(GeometryModes),
    /// A mesh shader.
    Mesh(MeshModes),
    /// A fragment shader.
    Pixel(PixelModes),
}

impl Modes {
    /// The stage alone.
    pub const fn stage(&self) -> Stage {
        match self {
            Self::Compute => Stage::Compute,
            Self::Vertex => Stage::Vertex,
            Self::Hull(_) => Stage::Hull,
            Self::Domain(_) => Stage::Domain,
            Self::Geometry(_) => Stage::Geometry,
            Self::Mesh(_) => Stage::Mesh,
            Self::Pixel(_) => Stage::Pixel,
        }
    }

    /// Whether it runs in workgroups, which have ids and shared memory.
    pub(crate) const fn has_workgroups(&self) -> bool {
        matches!(self, Self::Compute | Self::Mesh(_))
    }
}

/// What one of the two tessellation stages says. Between them, they give each optional field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tessellation {
    /// The control points that the stage reads.
    pub input_points: u32,
    /// The control points that a hull shader writes, one per invocation.
    pub output_points: u32,
    /// What is subdivided.
    pub domain: Option<Domain>,
    /// How an edge is subdivided.
    pub spacing: Option<Spacing>,
    /// The order of a triangle's vertices, with the domain's origin at the upper left.
    pub winding: Option<Winding>,
    /// Points come out, rather than lines or triangles.
    pub point_mode: bool,
}

/// What a tessellator subdivides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Domain {
    /// Parallel lines. The first outer level counts them, and the second their segments.
    Isolines,
    /// A triangle.
    Triangles,
    /// A rectangle.
    Quads,
}

/// How a tessellation level is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Spacing {
    /// Up to an integer.
    Equal,
    /// Up to an even number, with two shorter segments.
    FractionalEven,
    /// Up to an odd number, with two shorter segments.
    FractionalOdd,
}

/// The order of a triangle's vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Winding {
    /// Clockwise.
    Clockwise,
    /// Counter-clockwise.
    CounterClockwise,
}

/// A kind of primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primitive {
    /// One vertex.
    Points,
    /// Two vertices.
    Lines,
    /// Three vertices.
    #[default]
    Triangles,
    /// A line and its two neighbours. Only a geometry shader's input can be one.
    LinesWithAdjacency,
    /// A triangle and its three neighbours. Only a geometry shader's input can be one.
    TrianglesWithAdjacency,
}

impl Primitive {
    /// How many vertices one has.
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesWithAdjacency => 4,
            Self::TrianglesWithAdjacency => 6,
        }
    }
}

/// The modes of a geometry shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct GeometryModes {
    /// What an invocation reads.
    pub input: Primitive,
    /// What it emits strips of.
    pub output: Primitive,
    /// The most vertices that an invocation emits.
    pub max_vertices: u32,
    /// How many invocations each primitive has. Zero counts as one.
    pub invocations: u32,
}

/// The modes of a mesh shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MeshModes {
    /// What a workgroup makes.
    pub output: Primitive,
    /// The most vertices that it makes.
    pub max_vertices: u32,
    /// The most primitives that it makes.
    pub max_primitives: u32,
}

/// The modes of a fragment shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PixelModes {
    /// The depth and stencil tests come before the shader.
    pub early_tests: bool,
    /// It runs for each sample, even if it reads no input that calls for that.
    pub per_sample: bool,
    /// What it promises of the depth that it writes.
    pub depth: Option<DepthPromise>,
    /// Which invocations take turns in its critical section.
    pub interlock: Option<Interlock>,
}

/// How a written depth compares with the fragment's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DepthPromise {
    /// Greater or equal.
    Greater,
    /// Less or equal.
    Less,
}

/// The invocations that enter a critical section one at a time, in the order of their primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interlock {
    /// Those of one pixel.
    Pixel,
    /// Those that cover a common sample.
    Sample,
}
