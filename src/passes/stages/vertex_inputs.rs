//! Makes the ids that a vertex program starts with from the host's.
//!
//! A host's indices include the draw's base. A guest's leave it out where the program adds it.

use crate::ir::{Builder, BuiltIn, Function, Inst, Op, U32, Value, VertexInput};
use crate::{Options, VertexPipeline};

pub struct VertexInputs<'a> {
    b: &'a Builder,
    state: &'a VertexPipeline,
    adds_base_vertex: bool,
    adds_base_instance: bool,
}

/// The id that `value` is, and the register that it adds to that id, if any.
pub fn id_and_base(func: &Function, value: Value) -> Option<(VertexInput, Option<Value>)> {
    let id = |value: Value| {
        (func[value].op == Op::VertexInput).then(|| VertexInput::from_immediate(func[value].imm))
    };
    let Some([x, y, ..]) = func.defined_by(Op::IAdd, value) else {
        return Some((id(value)?, None));
    };
    [(x, y), (y, x)].into_iter().find_map(|(term, base)| {
        let is_base = matches!(func[base].op, Op::UserData | Op::DrawInput);
        Some((id(term).filter(|_| is_base)?, Some(base)))
    })
}

impl<'a> VertexInputs<'a> {
    /// `source` is the lifted function.
    pub fn new(b: &'a Builder, source: &Function, options: &'a Options) -> Self {
        let state = &options.pipeline.vertex;
        let (mut adds_base_vertex, mut adds_base_instance) = (false, false);
        for (value, inst) in source.iter() {
            let added = match inst.op {
                Op::DrawInput => VertexInput::from_immediate(inst.imm),
                Op::IAdd if let Some((id, _)) = id_and_base(source, value) => id,
                _ => continue,
            };
            match added {
                VertexInput::Vertex | VertexInput::BaseVertex => adds_base_vertex = true,
                VertexInput::DrawIndex | VertexInput::Indices0 | VertexInput::Indices1 => {}
                _ => adds_base_instance = true,
            }
        }
        Self { b, state, adds_base_vertex, adds_base_instance }
    }

    /// The replacement of a `vertex_input` or a `draw_input`.
    #[inline]
    pub fn lower(&self, inst: &Inst) -> Option<Value> {
        self.lower_from(inst, |built_in| self.b.read_built_in(built_in, 0))
    }

    /// For a stage that has no such built-ins, and gets them in another way.
    #[inline]
    pub fn lower_from(&self, inst: &Inst, host: impl Fn(BuiltIn) -> U32<'a>) -> Option<Value> {
        let read = || self.read(VertexInput::from_immediate(inst.imm), &host).value;
        let is_in_wave = || self.b.func().setup.lanes != 0;
        match inst.op {
            Op::DrawInput if is_in_wave() => Some(self.b.op(Op::ReadLane, &[read(), Value::ZERO])),
            Op::DrawInput | Op::VertexInput => Some(read()),
            _ => None,
        }
    }

    fn read(&self, input: VertexInput, host: impl Fn(BuiltIn) -> U32<'a>) -> U32<'a> {
        let stepped = |rate: u32| {
            if rate == 1 && !self.adds_base_instance {
                return host(BuiltIn::InstanceIndex);
            }
            let base = host(BuiltIn::BaseInstance);
            let steps = match rate {
                0 => self.b.lit(0),
                _ => (host(BuiltIn::InstanceIndex) - base).binary(Op::UDiv, rate),
            };
            if self.adds_base_instance { steps } else { steps + base }
        };
        match input {
            VertexInput::Vertex if self.adds_base_vertex => {
                host(BuiltIn::VertexIndex) - host(BuiltIn::BaseVertex)
            }
            VertexInput::Vertex => host(BuiltIn::VertexIndex),
            VertexInput::Instance => stepped(1),
            VertexInput::Stepped0 => stepped(self.state.step_rates[0]),
            VertexInput::Stepped1 => stepped(self.state.step_rates[1]),
            // Only the export of the primitive reads them, and the host has no use for that.
            VertexInput::Indices0 | VertexInput::Indices1 => self.b.lit(0),
            VertexInput::BaseVertex => host(BuiltIn::BaseVertex),
            VertexInput::BaseInstance => host(BuiltIn::BaseInstance),
            VertexInput::DrawIndex => host(BuiltIn::DrawIndex),
        }
    }
}
