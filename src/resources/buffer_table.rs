//! Short tables of buffer descriptors, which the shader indexes as it runs.

use std::ops::Range;

use super::buffer::BufferPlan;
use super::{Plan, Resolved};

/// In the first word of a table's shape: its elements differ, so the shader must decode each.
pub const MIXED: u32 = 2;

/// The buffers of a plan that are the elements of one table. They share a place in the key.
#[derive(Clone, Debug)]
pub struct BufferTable {
    pub buffers: Range<usize>,
    /// The bytes from one descriptor to the next.
    pub stride: u32,
}

impl BufferTable {
    /// Each element costs every draw, so a longer table is left to the page table.
    pub const MAX_LENGTH: u32 = 64;
}

impl Plan {
    /// Puts in the key the shape that the bound elements of a table have in common.
    pub(super) fn resolve_table(&self, table: &BufferTable, draw: &mut Resolved) {
        let first: &BufferPlan = &self.buffers[table.buffers.start];
        if !first.usage.vector {
            return;
        }
        let descriptors = draw.buffers[table.buffers.clone()].iter().map(|it| it.descriptor());
        let mut shapes = descriptors.filter(|it| !it.is_null()).map(|it| first.shape(self.isa, it));
        if let Some(shape) = shapes.next() {
            let shape = if shapes.all(|other| other == shape) { shape } else { [MIXED, 0] };
            draw.key.0[first.shape_at..][..2].copy_from_slice(&shape);
        }
    }
}
