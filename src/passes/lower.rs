//! Replaces guest operations by host ones, in one copy of the function.

use super::stages::Stages;
use super::waves::{Placement, quads};
use crate::ir::{Builder, Inst, Level, Lowering, Memory, Op, Update, Value};
use crate::note::Notes;
use crate::passes::arithmetic;
use crate::resources::Resources;
use crate::{Error, NoteKind, Options, Shader};

pub struct Lower<'a, 'b> {
    b: &'b Builder,
    shader: &'a Shader,
    options: &'a Options,
    /// Whether each lane runs on its own, rather than in a whole wave.
    alone: bool,
    placement: Placement,
    stages: &'a Stages<'b>,
    resources: &'a mut Resources<'b>,
    notes: &'a mut Notes,
}

impl<'a, 'b> Lower<'a, 'b> {
    pub fn new(
        b: &'b Builder,
        shader: &'a Shader,
        options: &'a Options,
        placement: Placement,
        stages: &'a Stages<'b>,
        resources: &'a mut Resources<'b>,
        notes: &'a mut Notes,
    ) -> Self {
        Self {
            b,
            shader,
            options,
            alone: placement.is_alone(),
            placement,
            stages,
            resources,
            notes,
        }
    }

    fn share_atomic(&mut self, inst: &Inst) -> Value {
        let (update, memory) = Update::on_memory(inst.imm);
        let memory = if memory == Memory::Gds { self.resources.gds() } else { memory };
        let (active, index) = (self.b.val(inst.args[0]), self.b.val::<u32>(inst.args[1]));
        update.perform(self.placement.flow(), memory, active, index, &inst.operands()[2..])
    }
}

impl Lowering for Lower<'_, '_> {
    #[inline]
    fn lower(&mut self, value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        if inst.op.is_pure() && inst.op.level() == Level::Host {
            return Ok(None);
        }
        if let Some(diverted) = self.stages.divert(value, inst) {
            return Ok(Some(diverted));
        }
        if inst.op == Op::WantDenormals {
            self.notes.add(NoteKind::DenormalModeChange, Some(self.shader.func.offset(value)));
        }
        if !self.alone && self.shader.hazards.waits(value) {
            self.b.op(Op::WaveBarrier, &[]);
        }
        if let Some(lowered) = arithmetic::lower(self.b, inst, self.options) {
            return Ok(Some(lowered));
        }
        if let Some(lowered) = self.resources.lower(value, inst, self.notes)? {
            return Ok(Some(lowered));
        }
        let (b, lanes) = (self.b, &self.shader.lanes);
        Ok(match inst.op {
            Op::Helper if self.alone && !lanes.needs_helpers() => Some(Value::FALSE),
            Op::Helper => Some(b.is_helper().value),
            Op::Demote if lanes.never_kills() => Some(Value::ENTRY),
            Op::Any if self.alone && lanes.votes_in_quad(value) => {
                Some(quads::any(b.val(inst.args[0])).value)
            }
            Op::QuadPermute => Some(quads::permute(b.val(inst.args[0]), inst.imm as u8).value),
            Op::Tagged => Some(b.lit(inst.imm as u32).value),
            Op::ShareAtomic => Some(self.share_atomic(inst)),
            _ => self.stages.lower(inst)?.or_else(|| self.placement.lower(b, inst)),
        })
    }

    fn is_invariant(&self, param: Value) -> bool {
        self.alone && self.shader.lanes.is_invariant(param)
    }

    fn extra_condition(&self, repeat: Value) -> Option<Value> {
        self.shader.lanes.extra_condition(repeat).filter(|_| self.alone)
    }
}
