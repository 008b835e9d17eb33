//! Lowers a PS4 geometry program, with its copy shader inlined, to a geometry shader.

use super::captures::Captures;
use super::vertex_outputs::VertexOutputs;
use crate::ir::{
    Bool, Builder, BuiltIn, Export, GeometryInput, GeometryModes, Inst, Modes, Op, Place, U32,
    Value, Varying,
};
use crate::{Error, Neighbour, NumericClass, Options, Shader};

pub struct Geometry<'a> {
    b: &'a Builder,
    launched: Bool<'a>,
    modes: GeometryModes,
    previous: Option<&'a Neighbour>,
    outputs: VertexOutputs<'a>,
    captures: Captures<'a>,
}

impl<'a> Geometry<'a> {
    pub fn begin(
        shader: &'a Shader,
        modes: GeometryModes,
        launched: Bool<'a>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let b = launched.builder;
        let modes = GeometryModes { input: options.pipeline.assembly.primitive, ..modes };
        b.set_modes(Modes::Geometry(modes));
        Ok(Self {
            b,
            launched,
            modes,
            previous: options.pipeline.previous.as_ref(),
            outputs: VertexOutputs::new(b, shader.source.isa, &shader.func, options)?,
            captures: Captures::new(b, &shader.func),
        })
    }

    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, [x, y, ..]) = (self.b, inst.args);
        let active = || self.launched & b.val::<bool>(x);
        Ok(Some(match inst.op {
            Op::GeometryInput => match GeometryInput::from_immediate(inst.imm) {
                GeometryInput::PrimitiveId => b.read_built_in(BuiltIn::PrimitiveId, 0).value,
                _ if self.modes.invocations == 1 => Value::ZERO,
                _ => b.read_built_in(BuiltIn::InvocationId, 0).value,
            },
            Op::RingInput => self.ring_input(b.val(x), inst.imm as u32, b.val(y)).value,
            Op::Export => {
                self.outputs.write(Export::from_immediate(inst.imm), active(), y);
                Value::ENTRY
            }
            Op::EmitVertex | Op::EndPrimitive => {
                b.emit(inst.op, inst.ty, &[active().value], inst.imm)
            }
            _ => return self.captures.lower(inst, self.launched),
        }))
    }

    /// Whether the stage before writes a word. Without one, the shader's word is taken for it.
    fn is_written(&self, word: u32, by_default: bool) -> bool {
        let is_there = |output: &Varying| output.place == Place::Location(word / 4);
        word < 4 * 32 && self.previous.map_or(by_default, |it| it.varyings.iter().any(is_there))
    }

    /// Word `first + further` of a vertex. One that nothing writes is zero.
    fn ring_input(&self, vertex: U32<'a>, first: u32, further: U32<'a>) -> U32<'a> {
        let (b, vertex) = (self.b, vertex.min(self.modes.input.vertices() - 1));
        let read = |word: u32| {
            let input = b.declare_input(Varying::location(word / 4, NumericClass::Float, 4));
            b.read_input_of(input, (word % 4) as u8, vertex)
        };
        if let Some(further) = further.constant() {
            let word = first.wrapping_add(further as u32);
            return if self.is_written(word, true) { read(word) } else { b.lit(0) };
        }
        let words = (first..4 * 32).filter(|&word| self.is_written(word, word == first));
        words.fold(b.lit(0), |other, word| further.eq(word - first).select(read(word), other))
    }
}
