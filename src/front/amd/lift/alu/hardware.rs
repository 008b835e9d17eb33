//! The hardware registers, the clock, and the skipping of vector instructions.

use super::operands::{PRIVATE_APERTURE, SHARED_APERTURE};
use super::{bits, misrouted};
use crate::front::amd::isa::{
    Control, HardwareField, HardwareRegister, Kind, Operand, ScalarInst, Sgpr, Valu,
};
use crate::front::amd::lift::variables::Variable;
use crate::front::amd::lift::{Lifter, unsupported};
use crate::ir::{Bool, Op, Type, U32, Value};
use crate::{Error, Isa, NoteKind};

/// The variables that make up `MODE`, with their first bits and widths. RDNA has only the first.
const MODE_PARTS: [(Variable, u32, u32); 3] =
    [(Variable::MODE, 0, 28), (Variable::VSKIP, 28, 1), (Variable::FORK_DEPTH, 29, 3)];

/// LDS is allocated in blocks of this many words, and counted in halves of one.
const LDS_BLOCK: u32 = 128;

/// The bits of a register that an instruction names.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    end: u32,
}

impl Span {
    fn new(first: u32, width: u32) -> Self {
        Self { first, end: (first + width).min(32) }
    }

    fn overlap(self, other: Self) -> Option<Self> {
        let (first, end) = (self.first.max(other.first), self.end.min(other.end));
        (first < end).then_some(Self { first, end })
    }

    fn width(self) -> u32 {
        self.end - self.first
    }
}

impl<'b> Lifter<'b> {
    /// Lifts an instruction that reads or writes a hardware register.
    pub fn hardware_instruction(&mut self, inst: &ScalarInst<Control>) -> Result<(), Error> {
        let field = HardwareField::new(inst.immediate);
        let span = Span::new(field.offset.into(), field.width.into());
        let source = |index: usize| self.operand(inst.src[index], inst.literal);
        let immediate = || self.b.lit(u32::from(inst.immediate));
        match inst.op {
            Control::GetReg => {
                let register = self.read_hardware(self.register_of(field)?, span)?;
                let value = bits::extract(register, span.first, span.width(), false);
                self.set_sgpr(inst.dst.unwrap_or(Sgpr::NULL), value);
            }
            Control::SetReg => self.write_hardware(self.register_of(field)?, span, source(0)?)?,
            Control::RoundMode => self.write_mode(Span::new(0, 4), immediate()),
            Control::DenormMode => self.write_mode(Span::new(4, 4), immediate()),
            Control::SetVskip => self.write_mode(Span::new(28, 1), source(0)? >> source(1)?),
            _ => return Err(misrouted()),
        }
        Ok(())
    }

    fn register_of(&self, field: HardwareField) -> Result<HardwareRegister, Error> {
        HardwareRegister::new(self.program.isa, field.register).ok_or_else(|| {
            unsupported(format!("{} has no hardware register {}", self.program.isa, field.register))
        })
    }

    fn hidden(&self, variable: Variable) -> U32<'b> {
        self.b.val(self.variables.get(variable))
    }

    fn mode_parts(&self) -> impl Iterator<Item = (Variable, Span)> + use<> {
        let count = if self.program.isa == Isa::Rdna2 { 1 } else { MODE_PARTS.len() };
        MODE_PARTS
            .into_iter()
            .take(count)
            .map(|(part, first, width)| (part, Span::new(first, width)))
    }

    /// A register, of which only `span` need be right.
    fn read_hardware(&mut self, register: HardwareRegister, span: Span) -> Result<U32<'b>, Error> {
        use HardwareRegister::*;
        let (zero, setup) = (self.b.lit(0), self.b.func().setup);
        Ok(match register {
            Mode => self
                .mode_parts()
                .filter(|&(_, part)| span.overlap(part).is_some())
                .fold(zero, |mode, (variable, part)| mode | self.hidden(variable) << part.first),
            Status => {
                let flags: [(u32, &dyn Fn() -> Bool<'b>); 5] = [
                    (0, &|| self.scc()),
                    (9, &|| !self.exec().any()),
                    (10, &|| !self.mask(Sgpr::VCC).any()),
                    // The group has other waves, and this one is valid.
                    (11, &|| self.b.lit(setup.threads() > setup.lanes)),
                    (16, &|| self.b.lit(true)),
                ];
                let wanted = flags.iter().filter(|(bit, _)| (span.first..span.end).contains(bit));
                wanted.fold(zero, |status, (bit, flag)| status | flag().select(1 << bit, 0))
            }
            LdsAllocation => zero | (2 * setup.shared_words.div_ceil(LDS_BLOCK)) << 12,
            // No access is ever outstanding, and no pixel order is kept.
            Counters | PopsPacker => zero,
            Apertures => zero | SHARED_APERTURE | PRIVATE_APERTURE >> 16,
            FlatScratchLow => self.hidden(Variable::FLAT_SCRATCH[0]),
            FlatScratchHigh => self.hidden(Variable::FLAT_SCRATCH[1]),
            ShaderCycles => self.clock()[0] & 0xf_ffff,
            TrapStatus => return Err(unsupported("a host keeps no exception flags for TRAPSTS")),
            TrapAddress => return Err(unsupported("a host has no trap handler for TBA and TMA")),
            HardwareId | GprAllocation => {
                return Err(unsupported("HW_ID and GPR_ALLOC give a place on the guest's chip"));
            }
        })
    }

    fn write_hardware(
        &mut self,
        register: HardwareRegister,
        span: Span,
        value: U32<'b>,
    ) -> Result<(), Error> {
        use HardwareRegister::*;
        let [low, high] = Variable::FLAT_SCRATCH;
        match register {
            Mode => self.write_mode(span, value),
            FlatScratchLow => self.write_hidden(low, span.first, span.width(), value),
            FlatScratchHigh => self.write_hidden(high, span.first, span.width(), value),
            PopsPacker if self.is_pixel() => {}
            PopsPacker => return Err(unsupported("POPS_PACKER needs ordered pixel shading")),
            // Only a trap handler can see these change, or change them at all.
            TrapStatus | TrapAddress | Status | HardwareId | GprAllocation | LdsAllocation
            | Counters | Apertures | ShaderCycles => {}
        }
        Ok(())
    }

    /// The parts are kept apart so that the float mode stays a constant while the others vary.
    fn write_mode(&mut self, span: Span, value: U32<'b>) {
        for (variable, part) in self.mode_parts() {
            let Some(shared) = span.overlap(part) else { continue };
            let bits = value >> (shared.first - span.first);
            if shared.width() == part.width() {
                self.variables.set(variable, bits.field(0, part.width()).value);
            } else {
                self.write_hidden(variable, shared.first - part.first, shared.width(), bits);
            }
        }
    }

    fn write_hidden(&mut self, variable: Variable, offset: u32, width: u32, bits: U32<'b>) {
        let value =
            if width == 32 { bits } else { self.hidden(variable).with_field(bits, offset, width) };
        self.variables.set(variable, value.value);
    }

    /// The low and the high word of a time that never goes backwards.
    pub fn clock(&mut self) -> [U32<'b>; 2] {
        self.note(NoteKind::Clock);
        let readings = self.hidden(Variable::CLOCK_READINGS) + 1;
        self.variables.set(Variable::CLOCK_READINGS, readings.value);
        let time = self.b.emit(Op::Clock, Type::Vec2, &[readings.value], 0);
        [0, 1].map(|word| self.b.val(self.b.extract(time, word)))
    }

    /// Whether `s_setvskip` may have switched an instruction off.
    #[inline]
    pub fn may_skip(&self, kind: &Kind) -> bool {
        self.variables.get(Variable::VSKIP) != Value::ZERO
            && !matches!(kind, Kind::Salu(_) | Kind::Control(_) | Kind::Smem(_))
    }

    /// Lifts a vector instruction with no lanes where it is skipped, and then takes back what it
    /// writes regardless of EXEC.
    pub fn unless_skipped(
        &mut self,
        kind: &Kind,
        lift: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let skips = self.hidden(Variable::VSKIP).ne(0);
        let (sdst, dst) = match *kind {
            Kind::Valu(valu) if valu.op == Valu::WriteLane => (None, valu.dst),
            Kind::Valu(valu) if matches!(valu.dst, Operand::Scalar(_)) => (None, valu.dst),
            Kind::Valu(valu) => (valu.sdst, Operand::None),
            _ => (None, Operand::None),
        };
        let exec = self.exec();
        let mask = sdst.map(|register| (register, self.mask(register)));
        let word = match dst {
            Operand::Scalar(register) => self.sgpr(register),
            Operand::Vector(register) => self.whole_vgpr(register),
            _ => self.b.lit(0),
        };
        self.set_mask(Sgpr::EXEC, exec & !skips);
        lift(self)?;
        for (register, before) in mask.into_iter().chain([(Sgpr::EXEC, exec)]) {
            self.set_mask(register, skips.select(before, self.mask(register)));
        }
        match dst {
            Operand::Scalar(register) => {
                self.set_sgpr(register, skips.select(word, self.sgpr(register)))
            }
            Operand::Vector(register) => self.set_vgpr_where(skips, register, word),
            _ => {}
        }
        Ok(())
    }
}
