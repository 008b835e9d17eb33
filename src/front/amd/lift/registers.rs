//! Reads and writes guest registers. EXEC is applied here, and nowhere else.

use super::Lifter;
use super::variables::{ABSENT, Variable};
use crate::WaveSize;
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::front::amd::variables::{Bits, Live};
use crate::ir::{Bool, Op, Type, U32, Value};

impl<'b> Lifter<'b> {
    pub(super) fn is_wave64(&self) -> bool {
        self.program.wave_size == WaveSize::Wave64
    }

    pub(super) fn lane_id(&self) -> U32<'b> {
        self.b.input(Op::LaneId, 0)
    }

    /// A scalar register as a number. `NULL` is zero.
    #[inline]
    pub(super) fn sgpr(&self, register: Sgpr) -> U32<'b> {
        match self.variables.get(Variable::number(register)) {
            ABSENT => self.number_from_bit(register),
            number => self.b.val(number),
        }
    }

    fn number_from_bit(&self, register: Sgpr) -> U32<'b> {
        match self.variables.get(Variable::bit(register)) {
            // Only an instruction whose result is dead reads a dead register.
            ABSENT => self.b.val(self.b.undef(Type::B32)),
            Value::TRUE => self.b.lit(u32::MAX),
            bit => {
                self.b.val::<bool>(bit).ballot(u32::from(register.0 & 1 == 1 && self.is_wave64()))
            }
        }
    }

    #[inline]
    pub(super) fn set_sgpr(&mut self, register: Sgpr, number: U32) {
        self.set_forms(register, number.value, ABSENT);
    }

    /// Writes both variables of a scalar register. One at most is [`ABSENT`].
    #[inline]
    pub(super) fn set_forms(&mut self, register: Sgpr, number: Value, bit: Value) {
        if register != Sgpr::NULL {
            self.variables.set(Variable::number(register), number);
            self.variables.set(Variable::bit(register), bit);
        }
    }

    /// This lane's bit of the mask that starts at `register`.
    pub(super) fn mask(&self, register: Sgpr) -> Bool<'b> {
        let high = register.dword(self.is_wave64().into());
        let bits = [register, high].map(|half| self.variables.get(Variable::bit(half)));
        if bits[0] == bits[1] && bits[0] != ABSENT && (register == high || register.0 & 1 == 0) {
            return self.b.val(bits[0]);
        }
        if bits == [ABSENT; 2] || register.0 & 1 == 1 {
            return self.lane_bit(self.sgpr(register), self.sgpr(high));
        }
        self.lane_id().lt(32).select(self.half_mask(register), self.half_mask(high))
    }

    /// This lane's bit of one register, for the lanes of the half of a mask that it would be.
    pub(super) fn half_mask(&self, register: Sgpr) -> Bool<'b> {
        match self.variables.get(Variable::bit(register)) {
            ABSENT => self.lane_bit(self.sgpr(register), self.sgpr(register)),
            bit => self.b.val(bit),
        }
    }

    /// This lane's bit of a mask in two words. Wave32 ignores `high`.
    pub(super) fn lane_bit(&self, low: U32<'b>, high: U32<'b>) -> Bool<'b> {
        low.binary(Op::LaneBit, if self.is_wave64() { high } else { low })
    }

    /// Writes a bit for every lane, whatever EXEC is.
    #[inline]
    pub(super) fn set_mask(&mut self, register: Sgpr, bit: Bool) {
        if !self.is_wave64() {
            self.set_forms(register, ABSENT, bit.value);
        } else if register.0 & 1 == 0 {
            self.set_forms(register, ABSENT, bit.value);
            self.set_forms(register.dword(1), ABSENT, bit.value);
        } else {
            self.set_sgpr(register, bit.ballot(0));
            self.set_sgpr(register.dword(1), bit.ballot(1));
        }
    }

    #[inline]
    pub(super) fn exec(&self) -> Bool<'b> {
        let bit = |half: u8| self.variables.get(Variable::bit(Sgpr::EXEC.dword(half)));
        let is_whole = bit(0) != ABSENT && (bit(0) == bit(1) || !self.is_wave64());
        if is_whole { self.b.val(bit(0)) } else { self.mask(Sgpr::EXEC) }
    }

    pub(super) fn scc(&self) -> Bool<'b> {
        match self.variables.get(Variable::SCC) {
            ABSENT => self.b.lit(false),
            scc => self.b.val(scc),
        }
    }

    /// Sets SCC. Most are never read, so `scc` is only called if this one may be.
    #[inline]
    pub(super) fn set_scc(&mut self, scc: impl FnOnce() -> Bool<'b>) {
        let scc = if self.needed.scc { scc().value } else { ABSENT };
        self.variables.set(Variable::SCC, scc);
    }

    /// Sets the carry mask of a vector instruction, if it may be read. Lanes outside EXEC get 0.
    #[inline]
    pub(super) fn set_carry(&mut self, register: Sgpr, carry: impl FnOnce() -> Bool<'b>) {
        if self.needed.scalar_result {
            self.set_mask(register, self.exec() & carry());
        }
    }

    /// A vector register, as the lanes of EXEC see it. In other lanes the result is open.
    #[inline]
    pub(super) fn vgpr(&self, register: Vgpr) -> U32<'b> {
        let exec = self.exec().value;
        let value = match self.masked.get(register) {
            Some(written) if self.masked.mask == exec => written,
            _ => self.whole_vgpr(register).value,
        };
        self.b.val(self.b.under(exec, value))
    }

    /// A vector register in every lane, for an instruction that can look outside EXEC.
    pub(super) fn whole_vgpr(&self, register: Vgpr) -> U32<'b> {
        let before = self.b.val(self.variables.get(Variable::vector(register)));
        let Some(written) = self.masked.get(register) else { return before };
        self.b.val::<bool>(self.masked.mask).select(self.b.val::<u32>(written), before)
    }

    /// Writes the lanes of EXEC.
    #[inline]
    pub(super) fn set_vgpr(&mut self, register: Vgpr, value: U32<'b>) {
        self.set_vgpr_where(self.exec(), register, value);
    }

    /// Writes the lanes of `mask`, whatever EXEC is.
    #[inline]
    pub(super) fn set_vgpr_where(&mut self, mask: Bool<'b>, register: Vgpr, value: U32<'b>) {
        if mask.value != self.masked.mask {
            self.settle_vgprs();
            self.masked.mask = mask.value;
        }
        match mask.value {
            Value::TRUE => self.variables.set(Variable::vector(register), value.value),
            _ => self.masked.set(register, value.value),
        }
    }

    /// Makes the selects of the masked writes so far. A region must not start or end without it.
    pub(super) fn settle_vgprs(&mut self) {
        for at in 0..self.masked.registers().len() {
            let register = self.masked.registers()[at];
            self.variables.set(Variable::vector(register), self.whole_vgpr(register).value);
        }
        self.masked.clear();
    }
}

/// What keeps the two forms of scalar registers in step with their liveness.
impl Lifter<'_> {
    /// The live masks that have a half among `registers`: each as an aligned pair if both its
    /// halves are live, or else as one register.
    pub(super) fn masks_among(
        &self,
        registers: Bits,
        live: Live,
    ) -> impl Iterator<Item = (Sgpr, bool)> + use<> {
        let (is_wave64, halves) = (self.is_wave64(), registers & live.masks);
        halves.iter().filter_map(move |register| {
            let is_pair = is_wave64 && live.masks.contains(register ^ 1);
            let is_repeat = is_pair && register & 1 == 1 && halves.contains(register ^ 1);
            (!is_repeat).then_some((Sgpr(register & !u8::from(is_pair)), is_pair))
        })
    }

    pub(super) fn mask_or_half(&self, register: Sgpr, is_pair: bool) -> Value {
        if is_pair { self.mask(register).value } else { self.half_mask(register).value }
    }

    /// Gives `registers` every form that is live, so that a merge never has to convert one.
    pub(super) fn make_live_forms(&mut self, registers: Bits, live: Live) {
        for register in (registers & live.numbers).iter().map(Sgpr) {
            let variable = Variable::number(register);
            if self.variables.get(variable) == ABSENT && variable != Variable::SCC {
                self.variables.set(variable, self.number_from_bit(register).value);
            }
        }
        for (register, is_pair) in self.masks_among(registers, live) {
            let bit = self.mask_or_half(register, is_pair);
            self.variables.set(Variable::bit(register), bit);
            self.variables.set(Variable::bit(register.dword(is_pair.into())), bit);
        }
    }

    /// Forgets each form of `registers` that is dead while the other is live.
    pub(super) fn drop_dead_forms(&mut self, registers: Bits, live: Live) {
        for register in (registers & live.masks & !live.numbers).iter() {
            self.variables.set(Variable::number(Sgpr(register)), ABSENT);
        }
        for register in (registers & live.numbers & !live.masks).iter() {
            self.variables.set(Variable::bit(Sgpr(register)), ABSENT);
        }
    }
}
