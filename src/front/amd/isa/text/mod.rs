//! Instructions as text, in LLVM's syntax.

mod memory;
#[cfg(any(test, feature = "cli"))]
pub mod program;
mod scalar;
mod vector;

use std::fmt::{self, Display, Write};

use super::{InlineFloat, Instruction, Kind, Operand, Sgpr, Special, Type, Vgpr};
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

pub fn sgprs(isa: Isa, first: Sgpr, count: u8) -> impl Display {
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
