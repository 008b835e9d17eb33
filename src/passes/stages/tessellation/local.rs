//! A PS4 local program, as a vertex shader whose outputs are the words that it stores to LDS.

use super::super::vertex_inputs::VertexInputs;
use super::{MAX_ROWS, row, unsupported};
use crate::ir::{Bool, Inst, Memory, Op, Update, Value};
use crate::passes::sync::is_shared;
use crate::{Error, Options, Shader};

pub struct Local<'a> {
    launched: Bool<'a>,
    inputs: VertexInputs<'a>,
}

impl<'a> Local<'a> {
    pub fn begin(shader: &Shader, launched: Bool<'a>, options: &'a Options) -> Result<Self, Error> {
        let is_more_than_store = |inst: &Inst| match inst.op {
            Op::ShareAtomic => Update::on_memory(inst.imm).1 == Memory::Shared,
            _ => inst.op == Op::Load && is_shared(inst),
        };
        if let Some((value, _)) = shader.func.iter().find(|(_, inst)| is_more_than_store(inst)) {
            let error = unsupported("a local program can only store whole words to LDS");
            return Err(error.at(shader.func.offset(value)));
        }
        Ok(Self { launched, inputs: VertexInputs::new(launched.builder, &shader.func, options) })
    }

    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        if inst.op != Op::Store || !is_shared(inst) {
            return Ok(self.inputs.lower(inst));
        }
        let (b, [active, index, data, _]) = (self.launched.builder, inst.args);
        let words = b.inst(data).ty.word_count();
        let first = b.val::<u32>(index).constant();
        let Some(first) = first.filter(|first| first + words as u64 <= (4 * MAX_ROWS).into())
        else {
            let reason = format!("a local program's outputs need fixed places in {MAX_ROWS} rows");
            return Err(unsupported(reason).at(b.offset()));
        };
        for (at, word) in (0..words).zip(first as u32..) {
            let output = b.declare_output(row(1 + word / 4));
            b.write_output(
                output,
                word as u8 % 4,
                self.launched & b.val::<bool>(active),
                b.extract(data, at),
            );
        }
        Ok(Some(Value::ENTRY))
    }
}
