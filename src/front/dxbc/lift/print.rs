//! Lifts the printf and the trace of a shader that is being debugged.

use super::Lifter;
use super::declarations::REGISTERS;
use super::operands::reach;
use super::variables::{FIRST_TEMP, SPECIAL_OUTPUTS, Variable};
use crate::debugging::{Debugging, Line, Printer};
use crate::front::dxbc::Container;
use crate::front::dxbc::code::{Code, Instruction};
use crate::front::dxbc::opcode::{Group, Opcode};
use crate::ir::{BuiltIn, Op, U32};
use crate::{Error, Stage};

const LETTERS: [char; 4] = ['x', 'y', 'z', 'w'];

pub struct Probes<'a> {
    pub(super) printer: Printer<'a>,
    /// The offset and the components of each printf.
    printf: Vec<(u32, Vec<Variable>)>,
}

impl<'a> Probes<'a> {
    pub fn new(
        debugging: &'a Debugging,
        container: &Container,
        code: &Code,
    ) -> Result<Self, Error> {
        let printer = Printer::new(debugging, code.profile.stage, || container.listing(code))?;
        printer.check_offsets()?;
        let printf = debugging.printf.iter().map(|printf| {
            Ok((printf.offset, Printer::registers(printf, "r0, r1.xy or o2", components)?))
        });
        Ok(Self { printer, printf: printf.collect::<Result<_, Error>>()? })
    }
}

/// Those that a name such as `r1.xy` stands for.
fn components(name: &str) -> Option<Vec<Variable>> {
    let (register, letters) = name.split_once('.').unwrap_or((name, "xyzw"));
    let (file, number) = register.split_at_checked(1)?;
    let first = match (file, usize::from(number.parse::<u16>().ok()?)) {
        ("r", number) => FIRST_TEMP + 4 * number,
        ("o", number @ ..REGISTERS) => 4 * number,
        _ => return None,
    };
    letters
        .chars()
        .map(|letter| Some(first + LETTERS.iter().position(|&it| it == letter)?))
        .collect()
}

fn name(variable: Variable) -> String {
    match variable {
        FIRST_TEMP.. => format!("r{}.{}", (variable - FIRST_TEMP) / 4, LETTERS[variable % 4]),
        SPECIAL_OUTPUTS.. => ["oDepth", "oMask", "oStencilRef", ""][variable % 4].to_owned(),
        _ => format!("o{}.{}", variable / 4, LETTERS[variable % 4]),
    }
}

impl<'a> Lifter<'a> {
    #[cold]
    pub(super) fn probed_instruction(&mut self, instruction: &'a Instruction, probes: &Probes) {
        use Opcode::*;
        let (printer, offset) = (&probes.printer, 4 * instruction.offset);
        self.instruction = Some(instruction);
        self.b.set_offset(offset);
        for (_, shown) in probes.printf.iter().filter(|(at, _)| *at == offset) {
            self.print(printer, printer.printf_line(offset, &self.thread_id()), shown);
        }
        // A jump is traced before it is made, and a mere mark not at all.
        let is_mark = matches!(instruction.opcode, Else | EndIf | Case | Default | EndSwitch);
        match instruction.opcode.group() {
            group if !printer.debugging.trace || is_mark || group == Group::Declaration => {
                self.instruction(instruction);
            }
            Group::Flow => {
                self.print(printer, printer.trace_line(offset, None, false), &[]);
                self.instruction(instruction);
            }
            _ => {
                self.instruction(instruction);
                let written = self.written(instruction);
                let line = printer.trace_line(offset, None, !written.is_empty());
                self.print(printer, line, &written);
            }
        }
    }

    /// The components of its destinations, unless an index chooses those as it runs.
    fn written(&self, instruction: &Instruction) -> Vec<Variable> {
        let operands = self.code.operands(instruction).iter();
        let destinations = operands.take(instruction.opcode.destinations()).flat_map(|operand| {
            let reach = reach(operand, &self.variables);
            operand.written().filter_map(move |at| (reach.len() == 1).then_some(reach.start + at))
        });
        destinations.collect()
    }

    fn print(&mut self, printer: &Printer, mut line: Line, shown: &[Variable]) {
        for &variable in shown {
            if !self.variables.registers().contains(&variable) {
                return self
                    .invalid(format!("{} is not declared, so it cannot print", name(variable)));
            }
            line.register(name(variable), self.b.val(self.variables[variable]), true);
        }
        printer.print(self.b.lit(true), &self.thread_id(), line);
    }

    /// The numbers of the invocation's [`Thread`](crate::Thread).
    fn thread_id(&self) -> Vec<U32<'a>> {
        let b = self.b;
        match self.stage {
            Stage::Compute => Printer::id_in_group(b),
            Stage::Vertex => vec![b.read_built_in(BuiltIn::VertexIndex, 0)],
            Stage::Pixel => (0..2)
                .map(|axis| b.read_built_in(BuiltIn::FragCoord, axis).unary(Op::FToU))
                .collect(),
            _ => Vec::new(),
        }
    }
}
