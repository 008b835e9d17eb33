//! Moves whose register numbers have M0 added to them.
//!
//! A register that some instruction names is an SSA value, and an index picks it by a select.
//! Those above all such registers are reached only by an index, and live in private memory.

use super::{Lifter, unsupported};
use crate::Error;
use crate::front::amd::isa::{
    Form, Instruction, Operand, Relative, Salu, ScalarInst, Sgpr, Valu, ValuInst, Vgpr,
};
use crate::ir::{Access, Bool, Memory, Type, U32};

/// The registers from `first` up to `end` that `index` may reach, each with the test for it.
fn candidates(first: usize, end: usize, index: U32<'_>) -> impl Iterator<Item = (u8, Bool<'_>)> {
    let (possible, known) = (index.possible_bits(), index.constant());
    let reachable = (first..end).zip(0u32..).filter(move |&(_, distance)| {
        known.map_or(distance & !possible == 0, |known| known == u64::from(distance))
    });
    reachable.map(move |(register, distance)| (register as u8, index.eq(distance)))
}

impl<'b> Lifter<'b> {
    /// What is added to the numbers of the source and the destination.
    fn indices(&self, relative: Relative) -> [U32<'b>; 2] {
        let (m0, zero) = (self.sgpr(Sgpr::M0), self.b.lit(0));
        match relative {
            Relative::Source => [m0, zero],
            Relative::Destination => [zero, m0],
            Relative::Both => [m0, m0],
            Relative::Split => [m0.field(0, 10), m0.field(16, 10)],
        }
    }

    /// Past the last SGPR, a source is s0 and a write is dropped.
    pub(super) fn relative_scalar_move(
        &mut self,
        inst: &Instruction,
        salu: &ScalarInst<Salu>,
        relative: Relative,
    ) -> Result<(), Error> {
        let [from, to] = self.indices(relative);
        let (dwords, end) = (inst.signature().result.dwords(), Sgpr::VCC.index());
        let words = match salu.src[0] {
            Operand::Scalar(first) if relative != Relative::Destination && first.index() < end => {
                [0, 1].map(|n| {
                    let reachable = candidates(first.index() + usize::from(n), end, from);
                    reachable.fold(self.sgpr(Sgpr(n)), |other, (register, hit)| {
                        hit.select(self.sgpr(Sgpr(register)), other)
                    })
                })
            }
            source if dwords == 2 => self.pair(source, salu.literal)?,
            source => [self.operand(source, salu.literal)?; 2],
        };
        let dst = salu.dst.unwrap_or(Sgpr::NULL);
        for (n, word) in (0..dwords).zip(words) {
            if relative == Relative::Source {
                self.set_sgpr(dst.dword(n), word);
                continue;
            }
            for (register, hit) in candidates(dst.dword(n).index(), end, to) {
                self.set_sgpr(Sgpr(register), hit.select(word, self.sgpr(Sgpr(register))));
            }
        }
        Ok(())
    }

    pub(super) fn relative_vector_move(
        &mut self,
        valu: &ValuInst,
        relative: Relative,
    ) -> Result<(), Error> {
        if !matches!(valu.form, Form::Short | Form::Long) || !valu.modifiers.is_empty() {
            return Err(unsupported("an indexed move has no modifiers, SDWA or DPP"));
        }
        let [from, to] = self.indices(relative);
        let value = match valu.src[0] {
            Operand::Vector(first) => self.indexed_vgpr(first, from),
            source => self.operand(source, valu.literal)?,
        };
        let Operand::Vector(dst) = valu.dst else { return Ok(()) };
        if let (Valu::SwapRelative, Operand::Vector(first)) = (valu.op, valu.src[0]) {
            let other = self.indexed_vgpr(dst, to);
            self.set_indexed_vgpr(first, from, other);
        }
        self.set_indexed_vgpr(dst, to, value);
        Ok(())
    }

    /// Past the last VGPR, a source is v0.
    fn indexed_vgpr(&mut self, first: Vgpr, index: U32<'b>) -> U32<'b> {
        let mut value = self.vgpr(Vgpr(0));
        if let Some((hit, word)) = self.unnamed_vgpr(first, index) {
            let loaded =
                self.b.load(Access::new(Memory::Private), Type::B32, self.exec() & hit, word);
            value = hit.select(self.b.val(loaded), value);
        }
        let reachable = candidates(first.index(), self.vector_count, index);
        reachable.fold(value, |other, (register, hit)| hit.select(self.vgpr(Vgpr(register)), other))
    }

    fn set_indexed_vgpr(&mut self, first: Vgpr, index: U32<'b>, value: U32<'b>) {
        if let Some((hit, word)) = self.unnamed_vgpr(first, index) {
            self.b.store(Access::new(Memory::Private), self.exec() & hit, word, value.value);
        }
        for (register, hit) in candidates(first.index(), self.vector_count, index) {
            self.set_vgpr(Vgpr(register), hit.select(value, self.vgpr(Vgpr(register))));
        }
    }

    /// If the index may reach a register that no instruction names: whether it does, and where
    /// that is in private memory.
    fn unnamed_vgpr(&mut self, first: Vgpr, index: U32<'b>) -> Option<(Bool<'b>, U32<'b>)> {
        let named = (self.vector_count - first.index()) as u32;
        let count = (Vgpr::COUNT - self.vector_count) as u32;
        if index.possible_bits() < named || count == 0 {
            return None;
        }
        let base = *self.unnamed_vgprs.get_or_insert_with(|| self.b.reserve_private(count));
        let place = index - named;
        Some((place.lt(count), place + base))
    }
}
