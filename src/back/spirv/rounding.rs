//! Rounds an f64 to an integer without the host's instructions for it.
//!
//! Lavapipe 26 gets those wrong when a subgroup's doubles do not fit one of the CPU's vectors.

use super::Writer;
use super::section::Id;
use super::spec::{Glsl, Spv, decoration};
use crate::back::forms::Form;
use crate::ir::{Inst, Op, Type};

/// From here up, every f64 is an integer.
const WHOLE: f64 = (1u64 << 52) as f64;

impl Writer<'_> {
    pub(super) fn rounds_by_sums(&self, inst: &Inst) -> bool {
        inst.ty == Type::B64 && self.options.target.lockstep_subgroups
    }

    pub(super) fn round_by_sums(&mut self, inst: &Inst) -> Id {
        let (float, truth) = (self.ty(Type::B64, Form::Float), self.ty(Type::Bool, Form::Int));
        let [whole, one] =
            [WHOLE, 1.0].map(|it| self.constant(Type::B64, Form::Float, it.to_bits()));
        let x = self.operand(inst.args[0], Form::Float);
        let size = self.extended(Glsl::FAbs, float, &[x]);
        let shifted = self.exactly(Spv::FAdd, float, [size, whole]);
        let nearest = self.exactly(Spv::FSub, float, [shifted, whole]);

        let [down, up] =
            [(Spv::FSub, [size, nearest]), (Spv::FAdd, [nearest, size])].map(|(step, order)| {
                let went_past = self.emit(Spv::FOrdLessThan, truth, order);
                let next = self.exactly(step, float, [nearest, one]);
                self.emit(Spv::Select, float, [went_past, next, nearest])
            });
        let [if_positive, if_negative] = match inst.op {
            Op::Floor => [down, up],
            Op::Ceil => [up, down],
            Op::Trunc => [down, down],
            _ => [nearest, nearest],
        };

        let (high, zero) = (self.take_word(inst.args[0], 1).0, self.word(0));
        let is_negative = self.emit(Spv::SLessThan, truth, [high, zero]);
        let negated = self.emit(Spv::FNegate, float, [if_negative]);
        let rounded = self.emit(Spv::Select, float, [is_negative, negated, if_positive]);
        let may_have_fraction = self.emit(Spv::FOrdLessThan, truth, [size, whole]);
        self.emit(Spv::Select, float, [may_have_fraction, rounded, x])
    }

    fn exactly(&mut self, op: Spv, ty: Id, operands: [Id; 2]) -> Id {
        let id = self.emit(op, ty, operands);
        if !self.options.target.float_controls2 {
            self.decorations.put(Spv::Decorate, [id, decoration::NO_CONTRACTION]);
        }
        id
    }
}
