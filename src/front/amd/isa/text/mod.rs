//! Instructions as text, in LLVM's syntax.

mod memory;
mod scalar;
mod vector;

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use super::{Encoding, InlineFloat, Instruction, Kind, Operand, Sgpr, Special, Trait, Type, Vgpr};
use crate::{Isa, WaveSize};

/// The text of one instruction. A direct branch goes to `label`, or else shows its raw distance.
pub fn disassemble(inst: &Instruction, wave: WaveSize, label: Option<&str>) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_str(inst.mnemonic())?;
        let mut line = Line { out, inst, wave, separator: " " };
        match &inst.kind {
            Kind::Salu(inst) => line.salu(inst),
            Kind::Control(inst) => line.control(inst, label),
            Kind::Smem(inst) => line.smem(inst),
            Kind::Valu(inst) => line.valu(inst),
            Kind::Interp(inst) => line.interp(inst),
            Kind::Ds(inst) => line.ds(inst),
            Kind::Buffer(inst) => line.buffer(inst),
            Kind::Flat(inst) => line.flat(inst),
            Kind::Image(inst) => line.image(inst),
            Kind::Export(inst) => line.export(inst),
        }
    })
}

/// The text of a program, with a label at each branch target.
///
/// `instructions` are those of `code`, each with the index of its first word, in rising order.
/// Other words are shown as data, so that an assembler puts everything back where it was.
pub fn listing(code: &[u32], instructions: &[(usize, Instruction)], wave: WaveSize) -> String {
    let target = |start: usize, inst: &Instruction| {
        let target = start.checked_add_signed(inst.branch_offset()? as isize)?;
        instructions.binary_search_by_key(&target, |&(start, _)| start).is_ok().then_some(target)
    };
    let label = |index: usize| format!(".L{:04x}", 4 * index);
    let targets: BTreeSet<_> =
        instructions.iter().filter_map(|(start, inst)| target(*start, inst)).collect();
    let words = |start, end| code.get(start..end).unwrap_or_default();
    let text = fmt::from_fn(|out| {
        let mut end = 0;
        for &(start, ref inst) in instructions {
            write_data(out, words(end, start))?;
            end = end.max(start + inst.words());
            if targets.contains(&start) {
                writeln!(out, "{}:", label(start))?;
            }
            let label = target(start, inst).map(label);
            let text = disassemble(inst, wave, label.as_deref());
            if would_shrink(inst) {
                writeln!(out, "    {} ; {text}", data(words(start, start + inst.words())))?;
            } else {
                writeln!(out, "    {text}")?;
            }
        }
        write_data(out, words(end, code.len()))
    });
    text.to_string()
}

fn write_data(out: &mut fmt::Formatter<'_>, words: &[u32]) -> fmt::Result {
    words.chunks(8).try_for_each(|words| writeln!(out, "    {}", data(words)))
}

fn data(words: &[u32]) -> impl Display {
    fmt::from_fn(move |out| {
        let mut separator = ".long";
        words.iter().try_for_each(|word| {
            write!(out, "{} {word:#010x}", std::mem::replace(&mut separator, ","))
        })
    })
}

/// Whether it has a literal that the assembler would turn into an inline constant.
fn would_shrink(inst: &Instruction) -> bool {
    let signature = inst.signature();
    let (sources, literal): (&[Operand], u32) = match &inst.kind {
        _ if inst.row().encoding == Encoding::Sopk => return false,
        _ if signature.has(Trait::LiteralFactor) || signature.has(Trait::LiteralLast) => {
            return false;
        }
        Kind::Salu(inst) => (&inst.src, inst.literal),
        Kind::Control(inst) => (&inst.src, inst.literal),
        Kind::Valu(inst) => (&inst.src, inst.literal),
        Kind::Smem(smem) => return smem.counts_dwords && inst.words == 2 && smem.immediate < 256,
        _ => return false,
    };
    let floats = InlineFloat::ALL.into_iter().map(Operand::Float);
    let constants = (-16..=64).map(Operand::Int).chain(floats);
    sources.iter().zip(signature.sources).any(|(&source, ty)| {
        let bits = if ty.is_16_bit() { 0xffff } else { u64::MAX };
        let is_literal = |inline: Operand| {
            inline.constant(ty, 0).map(|value| value & bits) == Some(literal.into())
        };
        source == Operand::Literal && constants.clone().any(is_literal)
    })
}

/// An instruction's text, from the end of its mnemonic on.
struct Line<'a, 'f> {
    out: &'a mut fmt::Formatter<'f>,
    inst: &'a Instruction,
    wave: WaveSize,
    /// What goes before the next operand.
    separator: &'static str,
}

impl Line<'_, '_> {
    fn is_rdna(&self) -> bool {
        self.inst.isa == Isa::Rdna2
    }

    fn item(&mut self, text: impl Display) -> fmt::Result {
        write!(self.out, "{}{text}", std::mem::replace(&mut self.separator, ", "))
    }

    /// Writes a modifier if it is `present`.
    fn flag(&mut self, present: bool, text: impl Display) -> fmt::Result {
        if present { write!(self.out, " {text}") } else { Ok(()) }
    }

    /// Writes a modifier with a value, unless that is zero.
    fn number(&mut self, name: &str, value: impl Into<i64>) -> fmt::Result {
        let value = value.into();
        self.flag(value != 0, format_args!("{name}:{value}"))
    }

    fn list(&mut self, name: &str, values: impl Iterator<Item = impl Into<u32>>) -> fmt::Result {
        write!(self.out, " {name}:")?;
        for (i, value) in values.enumerate() {
            write!(self.out, "{}{}", if i == 0 { '[' } else { ',' }, value.into())?;
        }
        self.out.write_char(']')
    }

    /// Writes a range of registers, unless it is empty.
    fn sgprs(&mut self, first: Sgpr, count: u8) -> fmt::Result {
        if count == 0 { Ok(()) } else { self.item(sgprs(self.inst.isa, first, count)) }
    }

    /// Writes a range of registers, unless it is empty.
    fn vgprs(&mut self, first: Vgpr, count: u8) -> fmt::Result {
        if count == 0 { Ok(()) } else { self.item(range("v", first.0, count)) }
    }

    /// Writes an operand, if the instruction has it.
    fn operand(&mut self, operand: Operand, ty: Type, literal: u32) -> fmt::Result {
        if operand == Operand::None { Ok(()) } else { self.item(self.text(operand, ty, literal)) }
    }

    fn text(&self, operand: Operand, ty: Type, literal: u32) -> impl Display + use<> {
        let count = if ty == Type::Mask { (self.wave.lanes() / 32) as u8 } else { ty.dwords() };
        let isa = self.inst.isa;
        fmt::from_fn(move |out| match operand {
            Operand::None => out.write_str("off"),
            Operand::Scalar(first) => sgprs(isa, first, count).fmt(out),
            Operand::Vector(first) => range("v", first.0, count).fmt(out),
            Operand::Int(value) => value.fmt(out),
            Operand::Float(InlineFloat::InverseTwoPi) if count == 1 => out.write_str("0.15915494"),
            Operand::Float(value) => write!(out, "{:?}", value.value()),
            Operand::Literal => write!(out, "{literal:#x}"),
            Operand::Special(special) => out.write_str(match special {
                Special::Scc => "src_scc",
                Special::VccZero => "src_vccz",
                Special::ExecZero => "src_execz",
                Special::LdsDirect => "src_lds_direct",
                Special::SharedBase => "src_shared_base",
                Special::SharedLimit => "src_shared_limit",
                Special::PrivateBase => "src_private_base",
                Special::PrivateLimit => "src_private_limit",
                Special::PopsExitingWaveId => "src_pops_exiting_wave_id",
            }),
        })
    }
}

fn range(file: &str, first: u8, count: u8) -> impl Display {
    fmt::from_fn(move |out| match count {
        1 => write!(out, "{file}{first}"),
        _ => write!(out, "{file}[{first}:{}]", u16::from(first) + u16::from(count) - 1),
    })
}

fn sgprs(isa: Isa, first: Sgpr, count: u8) -> impl Display {
    let gcn = isa != Isa::Rdna2;
    let first_ttmp = if gcn { 112 } else { 108 };
    let pair = match first.0 & !1 {
        104 if gcn => Some("flat_scratch"),
        106 => Some("vcc"),
        108 if gcn => Some("tba"),
        110 if gcn => Some("tma"),
        126 => Some("exec"),
        _ => None,
    };
    fmt::from_fn(move |out| match (pair, first.0 % 2, count) {
        (Some(name), 0, 1) => write!(out, "{name}_lo"),
        (Some(name), 1, 1) => write!(out, "{name}_hi"),
        (Some(name), 0, 2) => out.write_str(name),
        _ if first == Sgpr::NULL => out.write_str("null"),
        _ if first == Sgpr::M0 && count == 1 => out.write_str("m0"),
        _ if (first_ttmp..Sgpr::M0.0).contains(&first.0) => {
            range("ttmp", first.0 - first_ttmp, count).fmt(out)
        }
        _ => range("s", first.0, count).fmt(out),
    })
}
