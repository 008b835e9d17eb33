//! Predicated accesses, as selections that neighbours with one predicate share.
//!
//! The accesses of the open guard collect in a section of their own. Arithmetic that does not need
//! their results goes on being written before the selection, so it does not end the sharing.

use cranelift_entity::EntityRef;

use super::Writer;
use super::section::{Id, Section};
use super::spec::Spv;
use crate::back::forms::Form;
use crate::ir::{Access, Class, Inst, Memory, Op, Type, Value};

#[derive(Default)]
pub struct Guard {
    predicate: Option<Value>,
    /// The guarded code or, while `inside`, the code before it.
    pub other: Section,
    inside: bool,
    /// For each result: its type, its id after the guard, its id within, and the zero.
    phis: Vec<[Id; 4]>,
    /// The values whose slots say `guarded`.
    values: Vec<Value>,
}

impl Guard {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.predicate.is_some()
    }
}

impl Writer<'_> {
    /// Closes the open guard, unless the instruction can join it or be written before it.
    pub(super) fn pass_guard(&mut self, value: Value, inst: &Inst) {
        let waits = inst.operands().iter().any(|operand| self.slots[operand.index()].guarded);
        let passes = match inst.op.class() {
            // These only name values, so they can wait with them.
            Class::Aggregate if inst.op != Op::Extract || self.is_scattered(inst.args[0]) => {
                if waits {
                    self.mark_guarded(value);
                }
                return;
            }
            Class::Control | Class::Reduction | Class::Exchange => false,
            Class::Read | Class::Effect if !inst.op.is_predicated() => false,
            Class::Read | Class::Effect => {
                Some(inst.args[0]) == self.guard.predicate
                    || (inst.op, inst.args[0]) == (Op::Load, Value::TRUE)
                        && Access::from_immediate(inst.imm).memory == Memory::PushConstants
            }
            _ => true,
        };
        if waits || !passes {
            self.close_guard();
        }
    }

    fn mark_guarded(&mut self, value: Value) {
        self.slots[value.index()].guarded = true;
        self.guard.values.push(value);
    }

    /// Writes the current instruction so that it runs only if `active`. `write` must stay in one
    /// block, and pass each result through [`zero_if_inactive`](Self::zero_if_inactive).
    #[inline]
    pub(super) fn guarded(&mut self, active: Value, write: impl FnOnce(&mut Self)) {
        if active == Value::TRUE {
            return write(self);
        }
        self.guard.predicate = Some(active);
        self.mark_guarded(self.at);
        self.cross_guard();
        write(self);
        self.cross_guard();
    }

    /// The id by which code after the guard knows a result.
    pub(super) fn zero_if_inactive(&mut self, id: Id, ty: Type, form: Form) -> Id {
        if !self.guard.inside {
            return id;
        }
        let phi = [self.ty(ty, form), self.id(), id, self.zero(ty, form)];
        self.guard.phis.push(phi);
        phi[1]
    }

    /// Writes something that later code may use, whether or not the open guard's accesses run.
    #[inline]
    pub(super) fn outside_guard(&mut self, write: impl FnOnce(&mut Self) -> Id) -> Id {
        let inside = self.guard.inside;
        if inside {
            self.cross_guard();
        }
        let id = write(self);
        if inside {
            self.cross_guard();
        }
        id
    }

    fn cross_guard(&mut self) {
        std::mem::swap(&mut self.code, &mut self.guard.other);
        self.guard.inside = !self.guard.inside;
    }

    pub(super) fn close_guard(&mut self) {
        let Some(predicate) = self.guard.predicate.take() else { return };
        let (before, body, after) = (self.flow.block, self.id(), self.id());
        self.begin_selection(predicate, body, after, after);
        self.begin_block(body);
        self.code.0.append(&mut self.guard.other.0);
        self.code.put(Spv::Branch, [after]);
        self.begin_block(after);
        for [ty, id, result, zero] in self.guard.phis.drain(..) {
            self.code.put(Spv::Phi, [ty, id, result, body, zero, before]);
        }
        for value in self.guard.values.drain(..) {
            self.slots[value.index()].guarded = false;
        }
    }
}
