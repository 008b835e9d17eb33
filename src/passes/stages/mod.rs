//! Lowers a graphics stage's guest operations, now that the pipeline state is known.
//!
//! This is a part of the one lowering pass. Each stage has a type of its own.

pub mod barycentrics;
mod captures;
mod geometry;
#[cfg(all(test, feature = "cli"))]
mod geometry_tests;
pub mod lists;
pub mod mesh;
mod pixel;
pub mod tessellation;
mod vertex;
pub mod vertex_inputs;
mod vertex_outputs;
#[cfg(all(test, feature = "cli"))]
mod vertex_tests;

use crate::ir::{Bool, Inst, Modes, Value};
use crate::{Error, ErrorKind, Options, Phase, Shader, Stage};
use geometry::Geometry;
use mesh::Mesh;
use pixel::Pixel;
use tessellation::{DomainStage, GeometryHalf, Hull, Local};
use vertex::Vertex;

pub enum Stages<'a> {
    Compute,
    Vertex(Vertex<'a>),
    Pixel(Box<Pixel<'a>>),
    Local(Local<'a>),
    Hull(Hull<'a>),
    Domain(DomainStage<'a>),
    GeometryHalf(GeometryHalf<'a>),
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
        if shader.stage() == Stage::Compute {
            return Ok(Self::Compute);
        }
        let launched = launched();
        let b = launched.builder;
        let modes = b.func().setup.modes;
        Ok(match (shader.stage(), modes) {
            (Stage::Local, _) => Self::Local(Local::begin(shader, launched, options)?),
            (Stage::Domain, Modes::Geometry(modes)) => {
                Self::GeometryHalf(GeometryHalf::begin(shader, modes, launched, options)?)
            }
            (Stage::Domain, _) => Self::Domain(DomainStage::begin(shader, launched, options)?),
            (Stage::Pixel, _) => Self::Pixel(Box::new(Pixel::begin(shader, launched, options)?)),
            (_, Modes::Hull(modes)) => {
                Self::Hull(Hull::begin(b, shader, modes.input_points, options)?)
            }
            (_, Modes::Geometry(modes)) => {
                Self::Geometry(Box::new(Geometry::begin(shader, modes, launched, options)?))
            }
            _ => Self::Vertex(Vertex::begin(shader, launched, options)?),
        })
    }

    /// The replacement of any operation that is another module's to do.
    #[inline]
    pub fn divert(&self, value: Value, inst: &Inst) -> Option<Value> {
        match self {
            Self::Domain(domain) => domain.divert(value, inst),
            Self::GeometryHalf(half) => half.divert(value, inst),
            _ => None,
        }
    }

    /// The replacement of an operation that is particular to the stage.
    #[inline]
    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        match self {
            Self::Compute => Ok(None),
            Self::Vertex(vertex) => vertex.lower(inst),
            Self::Pixel(pixel) => pixel.lower(inst),
            Self::Local(local) => local.lower(inst),
            Self::Hull(hull) => Ok(hull.lower(inst)),
            Self::Domain(domain) => domain.lower(inst),
            Self::GeometryHalf(half) => Ok(half.lower(inst)),
            Self::Geometry(geometry) => geometry.lower(inst),
            Self::Mesh(mesh) => Ok(mesh.lower(inst)),
        }
    }

    /// Ends the function.
    pub fn end(&self) {
        match self {
            Self::GeometryHalf(half) => half.end(),
            Self::Mesh(mesh) => mesh.end(),
            Self::Pixel(pixel) => pixel.end(),
            _ => {}
        }
    }
}

/// The error for pipeline state that cannot work.
fn invalid(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, Phase::Compile, reason)
}
