//! The registers that launch a program which makes primitives, or streams them out.

use crate::{DrawWords, Primitive};

/// The registers of a geometry shader, on either console.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct GeometryState {
    /// `VGT_GS_OUT_PRIM_TYPE`: points, or strips of lines or triangles.
    pub output: Primitive,
    /// `VGT_GS_MAX_VERT_OUT`: the most vertices that an invocation emits.
    pub max_vertices: u32,
    /// `VGT_GS_INSTANCE_CNT.CNT`: the invocations for each primitive, or 1 where that is off.
    pub instances: u32,
}

impl GeometryState {
    /// A shader that runs once for each primitive.
    pub fn new(output: Primitive, max_vertices: u32) -> Self {
        Self { output, max_vertices, instances: 1 }
    }
}

/// The registers that launch a group of NGG waves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NggState {
    /// Its geometry shader. Without one, primitives come out as the kind that went in.
    pub geometry: Option<GeometryState>,
    /// `VGT_GS_ONCHIP_CNTL.ES_VERTS_PER_SUBGRP`: the most vertices that a group takes.
    pub group_vertices: u32,
    /// `VGT_GS_ONCHIP_CNTL.GS_PRIMS_PER_SUBGRP`: the most primitives that it takes.
    pub group_primitives: u32,
    /// `VGT_ESGS_RING_ITEMSIZE`: what a geometry shader's vertex indices are multiplied by.
    pub item_size: u32,
    /// The size of the local data share.
    pub lds_bytes: u32,
    /// The bases of an indirect draw, for a vertex half.
    pub draw_words: DrawWords,
}

impl NggState {
    /// No group has more threads, vertices or primitives.
    pub(crate) const MAX_THREADS: u32 = 256;

    /// Groups of at most these many vertices and primitives, with no geometry shader and no LDS.
    pub fn new(group_vertices: u32, group_primitives: u32) -> Self {
        let draw_words = DrawWords::default();
        Self {
            geometry: None,
            group_vertices,
            group_primitives,
            item_size: 1,
            lds_bytes: 0,
            draw_words,
        }
    }
}

/// The stream-out of a vertex program, a domain program or a copy shader. By default, it is off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StreamOut {
    /// `VGT_STRMOUT_VTX_STRIDE_n`: a vertex's words in each buffer, or 0 without `SO_BASEn_EN`.
    pub strides: [u32; 4],
    /// How many user SGPRs a copy shader has before those of stream-out.
    pub copy_user_sgprs: u32,
}

impl StreamOut {
    pub(crate) fn is_on(&self) -> bool {
        self.strides != [0; 4]
    }

    /// The configuration, the write index and each buffer's offset.
    pub(crate) fn system_sgprs(&self) -> u8 {
        let buffers = self.strides.iter().filter(|&&stride| stride != 0).count() as u8;
        if self.is_on() { 2 + buffers } else { 0 }
    }
}
