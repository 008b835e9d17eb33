//! Replaces guest operations by host ones, in one copy of the function.

use crate::ir::{Builder, Inst, Lowering, Op, Value};
use crate::note::Notes;
use crate::passes::arithmetic;
use crate::{Error, NoteKind, Options, Shader};

pub struct Lower<'a> {
    b: &'a Builder,
    shader: &'a Shader,
    options: &'a Options,
    /// Whether each lane runs on its own, rather than in a whole wave.
    alone: bool,
    notes: &'a mut Notes,
}

impl<'a> Lower<'a> {
    pub fn new(
        b: &'a Builder,
        shader: &'a Shader,
        options: &'a Options,
        alone: bool,
        notes: &'a mut Notes,
    ) -> Self {
        Self { b, shader, options, alone, notes }
    }

    /// What a wave operation gives in a lane that has no neighbours.
    fn lower_alone(&self, inst: &Inst) -> Option<Value> {
        let b = self.b;
        let lanes = self.shader.func.setup.lanes;
        let thread = || b.input::<u32>(Op::ThreadIndex, 0);
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::Launched => Value::TRUE,
            Op::Any | Op::ReadFirstLane | Op::ReadLane | Op::Shuffle => x,
            // The analysis has shown that nothing depends on this number.
            Op::Ballot => Value::ZERO,
            Op::LaneId => (thread() & (lanes - 1)).value,
            Op::WaveIndex => (thread() >> lanes.ilog2()).value,
            Op::LaneBit => {
                let lane = thread() & (lanes - 1);
                (lane.lt(32).select(b.val::<u32>(x), b.val(y)) >> lane).bit(0).value
            }
            _ => return None,
        })
    }
}

impl Lowering for Lower<'_> {
    type Error = Error;

    #[inline]
    fn lower(&mut self, value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        if inst.op == Op::WantDenormals {
            self.notes.add(NoteKind::DenormalModeChange, Some(self.shader.func.offset(value)));
        }
        if let Some(lowered) = arithmetic::lower(self.b, inst, self.options) {
            return Ok(Some(lowered));
        }
        Ok(if self.alone { self.lower_alone(inst) } else { None })
    }

    fn is_invariant(&self, param: Value) -> bool {
        self.alone && self.shader.lanes.is_invariant(param)
    }

    fn extra_condition(&self, repeat: Value) -> Option<Value> {
        self.shader.lanes.extra_condition(repeat).filter(|_| self.alone)
    }
}
