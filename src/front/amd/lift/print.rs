//! Lifts the printf and the trace of a shader that is being debugged.

use super::Lifter;
use super::variables::Variable;
use crate::debugging::{Line, Printer, Style};
use crate::front::amd::flow::Step;
use crate::front::amd::isa::{Kind, Type};
use crate::front::amd::probes::{Probes, Register};
use crate::ir::{Op, PixelInput, U32, Value, VertexInput};
use crate::{Error, Stage};

impl<'b> Lifter<'b> {
    #[cold]
    pub(super) fn probed_step(&mut self, step: &Step, probes: &Probes) -> Result<(), Error> {
        let (printer, offset) = (&probes.printer, self.program.offset(step.address));
        if !printer.debugging.prints() {
            return self.step(step);
        }
        self.b.set_offset(offset);
        let exec = self.exec();
        for registers in probes.before(step) {
            let id = self.thread_id();
            let mut line = printer.printf_line(offset, &id);
            self.show(&mut line, registers, true);
            printer.print(exec & self.launched(), &id, line);
        }
        self.step(step)?;
        if printer.debugging.trace {
            let written = probes.after(step);
            let gives_floats = match step.inst.kind {
                Kind::Valu(_) => step.inst.signature().result == Type::F32,
                _ => true,
            };
            let mut line = printer.trace_line(offset, Some(exec), !written.is_empty());
            self.show(&mut line, &written, gives_floats);
            printer.print(self.launched(), &self.thread_id(), line);
        }
        Ok(())
    }

    /// Starts a trace with the registers that the hardware has filled.
    #[cold]
    pub(super) fn trace_entry(&self, probes: &Probes) {
        let is_filled = |register: &Register| match *register {
            Register::Scalar(sgpr) => self.variables.get(Variable::number(sgpr)) != Value::ZERO,
            Register::Vector(vgpr) => self.whole_vgpr(vgpr).value != Value::ZERO,
            Register::Scc => false,
        };
        if probes.printer.debugging.trace {
            let mut line = Line::default();
            line.text("entry:");
            self.show(&mut line, &Register::all().filter(is_filled).collect::<Vec<_>>(), false);
            probes.printer.print(self.launched(), &self.thread_id(), line);
        }
    }

    fn show(&self, line: &mut Line, registers: &[Register], vectors_may_be_floats: bool) {
        for &register in registers {
            let name = register.name(self.program.isa);
            match register {
                Register::Scalar(sgpr) => line.register(name, self.sgpr(sgpr), false),
                Register::Vector(vgpr) => {
                    line.register(name, self.whole_vgpr(vgpr), vectors_may_be_floats);
                }
                Register::Scc => {
                    line.text(" scc=");
                    line.word(self.scc().select(1, 0), Style::Decimal);
                }
            }
        }
    }

    /// The numbers of the lane's [`Thread`](crate::Thread).
    fn thread_id(&self) -> Vec<U32<'b>> {
        let b = self.b;
        match self.program.state.stage() {
            Stage::Compute | Stage::Mesh => Printer::id_in_group(b),
            Stage::Vertex | Stage::Local | Stage::Export => {
                vec![b.input(Op::VertexInput, VertexInput::Vertex.to_immediate())]
            }
            Stage::Pixel => {
                let place: U32 = b.input(Op::PixelInput, PixelInput::FixedPosition.to_immediate());
                vec![place & 0xffff, place >> 16]
            }
            _ => Vec::new(),
        }
    }
}
