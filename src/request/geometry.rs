//! The `geometry`, `mesh` and `stream_out` fields of a request.

use serde::{Deserialize, Serialize};

use super::draw::{Draw, Topology};
use super::schema::RequestFile;
use super::value::Number;
use super::{RequestError, check_limit};
use crate::{
    Assembly, DrawWords, GeometryState, Joining, NggState, PipelineState, Primitive, Stage,
};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Geometry {
    #[serde(default, with = "PrimitiveName")]
    output: Primitive,
    max_vertices: Number<u32>,
    #[serde(default = "one")]
    instances: Number<u32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct Mesh {
    group_vertices: Number<u32>,
    group_primitives: Number<u32>,
    #[serde(default = "one")]
    item_size: Number<u32>,
    #[serde(default)]
    lds_bytes: Number<u32>,
    #[serde(default = "whole_word")]
    index_bytes: Number<u8>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct StreamOut {
    strides: Vec<Number<u32>>,
    copy_user_sgprs: Number<u32>,
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Primitive", rename_all = "snake_case")]
pub(super) enum PrimitiveName {
    Points,
    Lines,
    Triangles,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
}

fn one() -> Number<u32> {
    Number(1)
}

fn whole_word() -> Number<u8> {
    Number(4)
}

impl Geometry {
    pub(super) fn state(&self) -> GeometryState {
        let Self { output, max_vertices, instances } = *self;
        GeometryState { output, max_vertices: max_vertices.0, instances: instances.0 }
    }
}

impl Mesh {
    pub(super) fn state(&self, geometry: Option<&Geometry>, draw_words: DrawWords) -> NggState {
        NggState {
            geometry: geometry.map(Geometry::state),
            group_vertices: self.group_vertices.0,
            group_primitives: self.group_primitives.0,
            item_size: self.item_size.0,
            lds_bytes: self.lds_bytes.0,
            draw_words,
        }
    }
}

impl StreamOut {
    pub(super) fn check(&self) -> Result<(), RequestError> {
        check_limit("stream_out.strides", [self.strides.len()], 4)
    }

    pub(super) fn state(&self) -> crate::StreamOut {
        let strides = std::array::from_fn(|at| self.strides.get(at).map_or(0, |stride| stride.0));
        crate::StreamOut { strides, copy_user_sgprs: self.copy_user_sgprs.0 }
    }
}

/// Adds what a request's draw gives to its geometry programs, and what comes out of them.
pub(super) fn add_state(file: &RequestFile, pipeline: &mut PipelineState) {
    if let Some(draw) = &file.draw {
        let mesh = file.programs().find_map(|program| program.mesh.as_ref());
        let indexed = mesh.filter(|_| !draw.indices.is_empty());
        let index_bytes = indexed.map_or(0, |mesh| mesh.index_bytes.0);
        pipeline.assembly = Assembly { index_bytes, ..assembly(draw) };
        if mesh.is_some() {
            pipeline.primitive = pipeline.assembly.primitive;
        }
    }
    if let Some(domain) = file.programs().find(|program| program.stage == Stage::Domain) {
        pipeline.primitive = domain.tessellation.clone().unwrap_or_default().pipeline().primitive();
        pipeline.assembly.primitive = pipeline.primitive;
    }
    if let Some(geometry) = file.programs().find_map(|program| program.geometry.as_ref()) {
        pipeline.primitive = geometry.output;
    }
}

fn assembly(draw: &Draw) -> Assembly {
    use Joining::{Fan, List, Strip};
    use Primitive::*;
    let (primitive, joining) = match draw.topology.unwrap_or(Topology::TriangleList) {
        Topology::PointList => (Points, List),
        Topology::LineList => (Lines, List),
        Topology::LineStrip => (Lines, Strip),
        Topology::TriangleList | Topology::PatchList => (Triangles, List),
        Topology::TriangleStrip => (Triangles, Strip),
        Topology::TriangleFan => (Triangles, Fan),
        Topology::LineListWithAdjacency => (LinesWithAdjacency, List),
        Topology::LineStripWithAdjacency => (LinesWithAdjacency, Strip),
        Topology::TriangleListWithAdjacency => (TrianglesWithAdjacency, List),
        Topology::TriangleStripWithAdjacency => (TrianglesWithAdjacency, Strip),
    };
    Assembly::new(primitive, joining)
}
