//! Gives each word of stream-out an output, which transform feedback captures.

use std::cell::OnceCell;

use crate::ir::{
    Bool, Builder, Export, ExportTarget, Function, Inst, Op, StreamPlace, Value, Varying,
};
use crate::{Error, ErrorKind, NumericClass, Phase};

const MAX_LOCATIONS: u32 = 32;

pub struct Captures<'a> {
    b: &'a Builder,
    source: &'a Function,
    /// The immediate of each `capture`, in order, and its component among all locations.
    components: OnceCell<Vec<(u64, u32)>>,
}

impl<'a> Captures<'a> {
    /// `source` is the lifted function.
    pub fn new(b: &'a Builder, source: &'a Function) -> Self {
        Self { b, source, components: OnceCell::new() }
    }

    /// The replacement of an operation of stream-out.
    #[inline]
    pub fn lower(&self, inst: &Inst, launched: Bool) -> Result<Option<Value>, Error> {
        match inst.op {
            Op::StreamOffset => Ok(Some(Value::ZERO)),
            Op::Capture => self.write(inst, launched).map(|()| Some(Value::ENTRY)),
            _ => Ok(None),
        }
    }

    fn write(&self, inst: &Inst, launched: Bool) -> Result<(), Error> {
        let components = self.components.get_or_init(|| lay_out(self.source));
        let (_, component) = components[components.partition_point(|&(imm, _)| imm < inst.imm)];
        if component / 4 >= MAX_LOCATIONS {
            let reason =
                format!("its parameters and stream-out need over {MAX_LOCATIONS} locations");
            return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason));
        }
        let StreamPlace { stream, capture } = StreamPlace::from_immediate(inst.imm);
        let output = self.b.declare_output(Varying {
            first_component: (component % 4) as u8,
            stream,
            capture: Some(capture),
            ..Varying::location(component / 4, NumericClass::Float, 1)
        });
        self.b.write_output(output, 0, launched & self.b.val::<bool>(inst.args[0]), inst.args[1]);
        Ok(())
    }
}

/// The words follow the last parameter. Each buffer starts a location of its own.
fn lay_out(source: &Function) -> Vec<(u64, u32)> {
    let (mut places, mut next) = (Vec::new(), 0u32);
    for (_, inst) in source.iter() {
        match (inst.op, Export::from_immediate(inst.imm).target) {
            (Op::Capture, _) => places.push((inst.imm, 0)),
            (Op::Export, ExportTarget::Parameter(at)) => next = next.max(4 * u32::from(at) + 4),
            _ => {}
        }
    }
    places.sort_unstable();
    places.dedup();
    let owner = |imm| {
        let place = StreamPlace::from_immediate(imm);
        (place.stream, place.capture.buffer)
    };
    for buffer in places.chunk_by_mut(|a, b| owner(a.0) == owner(b.0)) {
        next = next.next_multiple_of(4);
        for (_, component) in buffer {
            *component = next;
            next += 1;
        }
    }
    places
}
