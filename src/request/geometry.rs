//! The `geometry` and `mesh` fields of a request.

use serde::{Deserialize, Serialize};

use super::value::Number;
use crate::{GeometryState, NggState, Primitive};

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
}

#[derive(Deserialize, Serialize)]
#[serde(remote = "Primitive", rename_all = "snake_case")]
enum PrimitiveName {
    Points,
    Lines,
    Triangles,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
}

fn one() -> Number<u32> {
    Number(1)
}

impl Geometry {
    pub(super) fn state(&self) -> GeometryState {
        let Self { output, max_vertices, instances } = *self;
        GeometryState { output, max_vertices: max_vertices.0, instances: instances.0 }
    }
}

impl Mesh {
    pub(super) fn state(&self, geometry: Option<&Geometry>) -> NggState {
        NggState {
            geometry: geometry.map(Geometry::state),
            group_vertices: self.group_vertices.0,
            group_primitives: self.group_primitives.0,
            item_size: self.item_size.0,
            lds_bytes: self.lds_bytes.0,
        }
    }
}
