//! The `vertex` field of a request.

use serde::{Deserialize, Serialize};

use super::value::Number;
use crate::{DrawWords, PrimitiveList, VertexPipeline, VertexState};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
pub(super) struct Vertex {
    vgpr_comp_cnt: Number<u32>,
    ngg: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_vertex: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base_instance: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draw_index: Option<u32>,
    step_rates: [u32; 2],
    host_inputs: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<List>,
    out_cntl: Number<u32>,
    point_size: Number<u32>,
    depth_from_minus_one: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum List {
    Rectangles,
    Quads,
}

impl Default for Vertex {
    fn default() -> Self {
        let usual = VertexPipeline::default();
        Self {
            vgpr_comp_cnt: Number(0),
            ngg: false,
            base_vertex: None,
            base_instance: None,
            draw_index: None,
            step_rates: usual.step_rates,
            host_inputs: false,
            list: None,
            out_cntl: Number(0),
            point_size: Number(usual.point_size),
            depth_from_minus_one: false,
        }
    }
}

impl Vertex {
    pub(super) fn state(&self) -> VertexState {
        let Self { ngg, base_vertex, base_instance, draw_index, .. } = *self;
        let vgpr_comp_cnt = self.vgpr_comp_cnt.0;
        let draw_words = DrawWords { base_vertex, base_instance, draw_index };
        VertexState { vgpr_comp_cnt, ngg, draw_words }
    }

    pub(super) fn pipeline(&self) -> VertexPipeline {
        VertexPipeline {
            step_rates: self.step_rates,
            host_inputs: self.host_inputs,
            list: self.list.map(|list| match list {
                List::Rectangles => PrimitiveList::Rectangles,
                List::Quads => PrimitiveList::Quads,
            }),
            out_cntl: self.out_cntl.0,
            point_size: self.point_size.0,
            depth_from_minus_one: self.depth_from_minus_one,
        }
    }
}
