//! Makes one call do the work of all of a hull shader's invocations.

use cranelift_entity::EntityRef;

use super::Result;
use crate::ir::{
    self, Builder, BuiltIn, Class, Function, Inst, Lowering, Memory, Modes, Op, U32, Value,
};

/// Each stretch between barriers becomes a loop over the invocations. It is a copy of the whole
/// function less the effects of the other stretches, since only pure values cross a barrier.
pub fn serialise(source: &Function) -> Result<Function> {
    let Modes::Hull(modes) = source.setup.modes else {
        unreachable!("only a hull shader has invocations")
    };
    let b = Builder::new(source.setup, 2 * source.len());
    let barriers = source.iter().filter(|(_, inst)| inst.op == Op::Barrier).map(|(value, _)| value);
    let mut start = Value::ENTRY;
    for end in barriers.chain([Value::new(source.len())]) {
        b.begin_loop(Value::TRUE);
        let invocation = b.val::<u32>(b.param(Value::ZERO, false, 0));
        ir::rewrite(source, &b, &mut Stretch { source, invocation, values: start..end })?;
        b.set_next(invocation.value, (invocation + 1).value);
        b.end_loop((invocation + 1).lt(modes.output_points).value);
        start = end;
    }
    let mut func = b.finish();
    ir::remove_dead_code_and_loops(&mut func);
    Ok(func)
}

struct Stretch<'a> {
    source: &'a Function,
    invocation: U32<'a>,
    values: std::ops::Range<Value>,
}

impl Lowering for Stretch<'_> {
    fn lower(&mut self, value: Value, inst: &Inst) -> Result<Option<Value>> {
        let is_private =
            inst.op.has_access() && ir::Access::from_immediate(inst.imm).memory == Memory::Private;
        Ok(match inst.op {
            Op::Barrier => Some(Value::ENTRY),
            Op::Input if self.source.varying(inst).is(BuiltIn::InvocationId) => {
                Some(self.invocation.value)
            }
            op if op.class() == Class::Effect && !is_private && !self.values.contains(&value) => {
                Some(self.invocation.builder.emit(op, inst.ty, &[Value::FALSE], 0))
            }
            _ => None,
        })
    }
}
