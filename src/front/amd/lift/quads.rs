//! Whole-quad mode in a pixel shader, whose wave is one quad.

use super::Lifter;
use crate::StageState;
use crate::ir::{Bool, Op, Type, U32};

impl<'b> Lifter<'b> {
    pub(super) fn is_pixel(&self) -> bool {
        matches!(self.program.state, StageState::Pixel(_))
    }

    pub(super) fn launched(&self) -> Bool<'b> {
        self.b.val(self.launched)
    }

    /// The lanes of real pixels.
    pub(super) fn covered(&self) -> Bool<'b> {
        self.b.val(self.covered)
    }

    /// The lane that acts for the whole wave. A host drops what a helper stores.
    pub(super) fn leader(&self) -> U32<'b> {
        match self.is_pixel() {
            true => self.lane_id().binary(Op::ReadFirstLane, self.covered()),
            false => self.b.lit(0),
        }
    }

    /// `s_wqm`. The lanes that hold no pixel keep their bits.
    pub(super) fn whole_quad(&self, mask: Bool<'b>) -> Bool<'b> {
        let launched = self.launched();
        launched & (launched & mask).any() | mask & !launched
    }

    /// The lanes whose registers a sample takes differences of.
    pub(super) fn active_quad(&self) -> Bool<'b> {
        self.launched() & self.exec().any()
    }

    /// `source` in the lane of the quad that two bits of `selects` name, or zero if that lane
    /// is switched off and `inactive` is false. Then whether it could be read.
    pub(super) fn quad_fetch(
        &self,
        source: U32<'b>,
        selects: u8,
        inactive: bool,
    ) -> (U32<'b>, Bool<'b>) {
        let (b, exec) = (self.b, self.exec());
        let permute = |word: U32| {
            b.val::<u32>(b.emit(Op::QuadPermute, Type::B32, &[word.value], selects.into()))
        };
        let quad = self.whole_quad(exec);
        let source = b.val(b.under(quad.value, source.value));
        if inactive || quad.value == exec.value {
            return (permute(source), b.lit(true));
        }
        (permute(exec.select(source, 0)), permute(exec.select(1, 0)).ne(0))
    }
}
