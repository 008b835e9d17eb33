//! The registers that a shader which is being debugged shows.

use super::flow::{Code, Step};
use super::isa::{self, Registers, Sgpr, Usage, Vgpr};
use crate::debugging::{Debugging, Printer};
use crate::{Error, Isa, Program, WaveSize};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Register {
    Scalar(Sgpr),
    Vector(Vgpr),
    Scc,
}

pub struct Probes<'a> {
    pub printer: Printer<'a>,
    program: &'a Program<'a>,
    /// The offset and the registers of each printf.
    printf: Vec<(u32, Vec<Register>)>,
}

impl<'a> Probes<'a> {
    /// For the code that has been found so far.
    pub fn new(debugging: &'a Debugging, code: &Code<'a>) -> Result<Self, Error> {
        let program = code.program;
        let printer = Printer::new(debugging, program.state.stage(), || super::listing(code))?;
        let printf = debugging.printf.iter().map(|printf| {
            let parse = |name: &str| Register::named(name, program.isa, program.wave_size);
            Ok((printf.offset, Printer::registers(printf, "v1, s[4:7], vcc or scc", parse)?))
        });
        Ok(Self { printer, program, printf: printf.collect::<Result<_, Error>>()? })
    }

    /// Those of each printf that comes before a step.
    pub fn before(&self, step: &Step) -> impl Iterator<Item = &[Register]> {
        let offset = self.program.offset(step.address);
        self.printf.iter().filter(move |(at, _)| *at == offset).map(|(_, shown)| &shown[..])
    }

    /// Those that a trace shows after it. The registers made of spill lanes have no names.
    pub fn after(&self, step: &Step) -> Vec<Register> {
        let mut written = Vec::new();
        step.inst.for_each_register(self.program.wave_size, |registers, usage| {
            if usage != Usage::Read && self.printer.debugging.trace {
                written.extend(Register::each(registers));
            }
        });
        written.retain(|it| !matches!(it, Register::Scalar(sgpr) if sgpr.index() >= Sgpr::COUNT));
        written
    }

    pub fn printed_vgprs(&self) -> impl Iterator<Item = Vgpr> {
        self.printf.iter().flat_map(|(_, shown)| shown).filter_map(|register| match *register {
            Register::Vector(vgpr) => Some(vgpr),
            _ => None,
        })
    }
}

impl Register {
    fn each(registers: Registers) -> Vec<Self> {
        match registers {
            Registers::Scalar { first, count } => {
                (0..count).map(|at| Self::Scalar(first.dword(at))).collect()
            }
            Registers::Vector { first, count } => {
                (0..count).map(|at| Self::Vector(first.dword(at))).collect()
            }
            Registers::Scc => vec![Self::Scc],
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        let scalars = (0..Sgpr::COUNT as u8).map(Sgpr).filter(|&sgpr| sgpr != Sgpr::NULL);
        scalars
            .map(Self::Scalar)
            .chain((0..=u8::MAX).map(Vgpr).map(Self::Vector))
            .chain([Self::Scc])
    }

    pub fn name(self, isa: Isa) -> String {
        match self {
            Self::Scalar(sgpr) => isa::sgprs(isa, sgpr, 1).to_string(),
            Self::Vector(Vgpr(number)) => format!("v{number}"),
            Self::Scc => "scc".into(),
        }
    }

    /// One register, a pair such as `vcc`, or a range such as `s[4:7]`.
    fn named(name: &str, isa: Isa, wave: WaveSize) -> Option<Vec<Self>> {
        let find = |name: &str| Self::all().find(|register| register.name(isa) == name);
        if let Some((file, range)) = name.strip_suffix(']').and_then(|it| it.split_once('[')) {
            let (first, last) = range.split_once(':').unwrap_or((range, range));
            let numbers = first.parse::<u8>().ok()?..=last.parse().ok()?;
            let registers = numbers.map(|number| find(&format!("{file}{number}")));
            return registers.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
        }
        let is_narrow = wave == WaveSize::Wave32 && matches!(name, "vcc" | "exec");
        let halves = ["lo", "hi"].into_iter().take(if is_narrow { 1 } else { 2 });
        let pair = || halves.map(|half| find(&format!("{name}_{half}"))).collect();
        find(name).map(|register| vec![register]).or_else(pair)
    }
}
