//! Keeps LDS in private memory, in a stage that has no shared memory.

use crate::Error;
use crate::ir::{
    self, Access, Builder, Flow, Function, Inst, Lowering, Memory, Op, Setup, Type, Update, Value,
};

use super::shared_memory::is_shared;

/// Each of `copies` lanes, which are a quad or one, keeps all of the LDS and applies the writes of
/// all. Gives `None` if the function has no use for it.
pub fn make_share_private(source: &mut Function, copies: u32) -> Result<Option<Function>, Error> {
    if source.setup.modes.has_workgroups() {
        return Ok(None);
    }
    let words = std::mem::take(&mut source.setup.shared_words);
    if words == 0 || !source.iter().any(|(_, inst)| is_shared(inst)) {
        return Ok(None);
    }
    let first = source.setup.private_words;
    let b = Builder::new(Setup { private_words: first + words, ..source.setup }, 2 * source.len());
    ir::rewrite(source, &b, &mut Copies { b: &b, first, copies })?;
    Ok(Some(b.finish()))
}

struct Copies<'b> {
    b: &'b Builder,
    first: u32,
    copies: u32,
}

impl Copies<'_> {
    /// An operand of any type, as it is in one lane of the quad.
    fn of_lane(&self, value: Value, lane: u32) -> Value {
        let b = self.b;
        let word = |word: Value| b.val::<u32>(word).quad_broadcast(lane);
        match b.inst(value).ty {
            _ if self.copies == 1 => value,
            Type::Bool => word(b.val::<bool>(value).select(1u32, 0).value).ne(0).value,
            Type::B64 => word(b.op(Op::Low, &[value])).join(word(b.op(Op::High, &[value]))).value,
            ty => {
                let words = (0..ty.word_count()).map(|at| word(b.extract(value, at)).value);
                b.vector(&words.collect::<smallvec::SmallVec<[_; 4]>>())
            }
        }
    }

    fn perform(&self, inst: &Inst, mut args: [Value; 4]) -> Value {
        let (b, count) = (self.b, inst.operands().len());
        let index = b.val::<u32>(args[1]) + self.first;
        if inst.op == Op::Atomic {
            let update = Update::Native(Access::from_immediate(inst.imm).atomic);
            let (flow, data) = (Flow::Divergent, &args[2..count]);
            return update.perform(flow, Memory::Private, b.val(args[0]), index, data);
        }
        args[1] = index.value;
        b.emit(inst.op, inst.ty, &args[..count], Access::new(Memory::Private).to_immediate())
    }
}

impl Lowering for Copies<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        if !is_shared(inst) {
            return Ok(None);
        }
        if inst.op == Op::Load {
            return Ok(Some(self.perform(inst, inst.args)));
        }
        let results = (0..self.copies).map(|lane| {
            let mut args = inst.args;
            let operands = &mut args[..inst.operands().len()];
            operands.iter_mut().for_each(|arg| *arg = self.of_lane(*arg, lane));
            (lane, self.perform(inst, args))
        });
        let own = results.reduce(|(_, earlier), (lane, result)| match inst.op {
            Op::Atomic => {
                let is_own = (self.b.input::<u32>(Op::LaneId, 0) & 3).eq(lane);
                (lane, self.b.op(Op::Select, &[is_own.value, result, earlier]))
            }
            _ => (lane, result),
        });
        Ok(own.map(|(_, result)| result))
    }
}
