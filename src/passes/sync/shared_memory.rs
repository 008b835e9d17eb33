//! Keeps LDS in a buffer, a part per workgroup, where the host's shared memory will not do.

use crate::ir::{
    self, Access, Builder, Function, Inst, Lowering, Memory, Op, Setup, Type, U32, Value,
};
use crate::{Error, Target};

/// Whether LDS is too large, or has 64-bit atomics, which an array of words cannot take.
pub fn needs_buffer(func: &Function, target: &Target) -> bool {
    let is_large = func.setup.shared_words > target.shared_bytes_in(func.setup.modes) / 4;
    let needs = |inst: &Inst| is_large || (inst.op, inst.ty) == (Op::Atomic, Type::B64);
    func.setup.shared_words > 0 && func.iter().any(|(_, inst)| needs(inst) && is_shared(inst))
}

pub fn is_shared(inst: &Inst) -> bool {
    inst.op.has_access() && Access::from_immediate(inst.imm).memory == Memory::Shared
}

/// `bind` gives the buffer, for so many bytes per workgroup.
pub fn move_to_buffer(
    source: &Function,
    bind: impl FnOnce(u32) -> Memory,
) -> Result<Function, Error> {
    let words = source.setup.shared_words.next_multiple_of(4);
    let b = Builder::new(Setup { shared_words: 0, ..source.setup }, source.len() * 5 / 4);
    let group = (0..2).rev().fold(b.input::<u32>(Op::GroupId, 2), |outer, axis| {
        outer * b.input::<u32>(Op::GroupCount, axis) + b.input::<u32>(Op::GroupId, axis)
    });
    ir::rewrite(source, &b, &mut Move { buffer: bind(words * 4), first: group * words })?;
    Ok(b.finish())
}

struct Move<'b> {
    buffer: Memory,
    first: U32<'b>,
}

impl Lowering for Move<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        Ok(is_shared(inst).then(|| {
            let (b, mut args) = (self.first.builder, inst.args);
            args[1] = (self.first + b.val::<u32>(args[1])).value;
            let access = Access { memory: self.buffer, ..Access::from_immediate(inst.imm) };
            b.emit(inst.op, inst.ty, &args[..inst.operands().len()], access.to_immediate())
        }))
    }
}
