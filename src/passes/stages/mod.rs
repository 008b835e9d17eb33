//! Lowers a graphics stage's guest operations, now that the pipeline state is known.
//!
//! This is a part of the one lowering pass. Each stage has a type of its own.

pub mod barycentrics;
mod captures;
mod geometry;
#[cfg(all(test, feature = "cli"))]
mod geometry_tests;
pub mod mesh;
mod pixel;
mod vertex;
pub mod vertex_inputs;
mod vertex_outputs;

use crate::ir::{Bool, Inst, Modes, Value};
use crate::{Error, ErrorKind, Options, Phase, Shader};
use geometry::Geometry;
use mesh::Mesh;
use pixel::Pixel;
use vertex::Vertex;

pub enum Stages<'a> {
    Compute,
    Vertex(Vertex<'a>),
    Pixel(Box<Pixel<'a>>),
    Geometry(Box<Geometry<'a>>),
    Mesh(Box<Mesh<'a>>),
}

impl<'a> Stages<'a> {
    /// Starts the function. `launched` is true in the lanes that hold a vertex or a pixel.
    pub fn begin(
        shader: &'a Shader,
        launched: impl FnOnce() -> Bool<'a>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        Ok(match shader.func.setup.modes {
            Modes::Vertex => Self::Vertex(Vertex::begin(shader, launched(), options)?),
            Modes::Pixel(_) => Self::Pixel(Box::new(Pixel::begin(shader, launched(), options)?)),
            Modes::Geometry(modes) => {
                Self::Geometry(Box::new(Geometry::begin(shader, modes, launched(), options)?))
            }
            _ => Self::Compute,
        })
    }

    /// The replacement of an operation that is particular to the stage.
    #[inline]
    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        match self {
            Self::Compute => Ok(None),
            Self::Vertex(vertex) => vertex.lower(inst),
            Self::Pixel(pixel) => pixel.lower(inst),
            Self::Geometry(geometry) => geometry.lower(inst),
            Self::Mesh(mesh) => Ok(mesh.lower(inst)),
        }
    }

    /// Ends the function.
    pub fn end(&self) {
        match self {
            Self::Compute | Self::Vertex(_) | Self::Geometry(_) => {}
            Self::Mesh(mesh) => mesh.end(),
            Self::Pixel(pixel) => pixel.end(),
        }
    }
}

/// The error for pipeline state that cannot work.
fn invalid(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, Phase::Compile, reason)
}
