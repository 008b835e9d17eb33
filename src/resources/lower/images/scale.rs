//! Addresses an image in which each of the guest's texels is a square of the host's.

use super::Unit;
use crate::Stage;
use crate::ir::{BuiltIn, Op, U32};

/// Past the edge of any image, and far from overflow.
const OUTSIDE: u32 = 1 << 16;

impl<'b> Unit<'_, 'b> {
    /// How many host texels one of the guest's spans along an axis.
    pub(super) fn scale(&self, axis: usize) -> u32 {
        let is_scaled = axis < self.view_type().axes().min(2);
        if is_scaled { self.resources.scale.of_image(self.binding.source) } else { 1 }
    }

    /// Whether a guest pixel is as many invocations as a guest texel is host texels.
    fn has_invocation_per_texel(&self) -> bool {
        self.resources.plan.stage == Stage::Pixel && self.resources.scale.of_targets() > 1
    }

    /// Moves the address to the host texel that lies in its square as this invocation does in its
    /// pixel, so that a copy keeps all the detail. Without such a place, to the first.
    pub(super) fn scale_texel_address(&mut self) {
        for axis in 0..2 {
            let scale = self.scale(axis);
            if scale > 1 {
                let first = self.address.position[axis].min(OUTSIDE) * scale;
                self.address.position[axis] = first + self.place_in_pixel(axis, scale);
            }
        }
    }

    fn place_in_pixel(&self, axis: usize, scale: u32) -> U32<'b> {
        if !self.has_invocation_per_texel() {
            return self.b.lit(0);
        }
        let position = self.b.read_built_in(BuiltIn::FragCoord, axis as u8);
        position.unary::<u32>(Op::FToU).binary(Op::URem, scale)
    }

    /// Calls `store` at each host texel that this invocation has to fill.
    pub(super) fn for_each_copy(&mut self, mut store: impl FnMut(&mut Self)) {
        let count = |axis| if self.has_invocation_per_texel() { 1 } else { self.scale(axis) };
        let (columns, rows, [x, y, z]) = (count(0), count(1), self.address.position);
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |at| (row, at))) {
            self.address.position = [x + column, y + row, z];
            store(self);
        }
    }
}
