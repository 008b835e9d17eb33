//! Connects a vertex program to the host's indices, and to the stage after it.

use super::captures::Captures;
use super::vertex_inputs::VertexInputs;
use super::vertex_outputs::VertexOutputs;
use crate::ir::{Bool, Export, Inst, Op, Value};
use crate::{Error, Options, Shader};

pub struct Vertex<'a> {
    launched: Bool<'a>,
    inputs: VertexInputs<'a>,
    outputs: VertexOutputs<'a>,
    captures: Captures<'a>,
}

impl<'a> Vertex<'a> {
    pub fn begin(
        shader: &'a Shader,
        launched: Bool<'a>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (b, source) = (launched.builder, &shader.func);
        let outputs = VertexOutputs::new(b, shader.source.isa, source, options)?;
        let inputs = VertexInputs::new(b, source, options);
        Ok(Self { launched, inputs, outputs, captures: Captures::new(b, source) })
    }

    #[inline]
    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        if inst.op != Op::Export {
            return Ok(self
                .captures
                .lower(inst, self.launched)?
                .or_else(|| self.inputs.lower(inst)));
        }
        let active = self.launched & self.launched.builder.val::<bool>(inst.args[0]);
        self.outputs.write(Export::from_immediate(inst.imm), active, inst.args[1]);
        Ok(Some(Value::ENTRY))
    }
}
