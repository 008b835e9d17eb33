//! Prints a program as Microsoft's disassembler does, less its comments.

mod declaration;
mod operand;

use std::fmt::{self, Formatter};

use super::Container;
use super::code::{Code, Extension, Instruction};
use super::opcode::{Group, Opcode};
use crate::debugging;
use operand::{Letters, Text};

/// Deeper blocks are not indented further, which keeps the text linear in the program.
const MAX_INDENT: usize = 64;

pub const DIMENSIONS: &[&str] = &[
    "unknown",
    "buffer",
    "texture1d",
    "texture2d",
    "texture2dms",
    "texture3d",
    "texturecube",
    "texture1darray",
    "texture2darray",
    "texture2dmsarray",
    "texturecubearray",
    "raw_buffer",
    "structured_buffer",
];

pub const RETURN_TYPES: &[&str] = &[
    "unknown",
    "unorm",
    "snorm",
    "sint",
    "uint",
    "float",
    "mixed",
    "double",
    "<continued>",
    "<unused>",
];

/// The suffixes of `sync`, each with its bit.
pub const SYNC_FLAGS: [(&str, u32); 4] =
    [("_uglobal", 14), ("_ugroup", 13), ("_g", 12), ("_t", 11)];

/// The name of a number in an enumeration.
fn named(names: &[&'static str], number: u32) -> &'static str {
    names.get(number as usize).copied().filter(|name| !name.is_empty()).unwrap_or("unknown")
}

fn return_types(f: &mut Formatter, fields: u32) -> fmt::Result {
    write!(f, "({})", [0, 4, 8, 12].map(|at| named(RETURN_TYPES, fields >> at & 15)).join(","))
}

/// Whether an operand is a source that is converted to the destination's precision.
fn takes_precision_of_result(opcode: Opcode, at: usize) -> bool {
    use Opcode::*;
    match (opcode, at - at.min(opcode.destinations())) {
        (Eq | Ne | Lt | Ge | IEq | INe | ILt | IGe | ULt | UGe, _) => false,
        (FToI | FToU | IToF | UToF | F32ToF16 | F16ToF32, _) => false,
        (MovC | SwapC, 0) | (IShl | IShr | UShr, 1) => false,
        _ => opcode.group() == Group::Arithmetic && at >= opcode.destinations(),
    }
}

pub struct Listing<'a>(pub &'a Code);

impl fmt::Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.0.profile)?;
        self.lines().try_for_each(|(_, line)| writeln!(f, "{line}"))
    }
}

impl Container<'_> {
    /// Its program, which is `code`, with a line for each instruction.
    pub(crate) fn listing(&self, code: &Code) -> debugging::Listing {
        let text = Listing(code);
        let lines =
            text.lines().map(|(offset, line)| (offset, line.to_string().replace('\n', " ")));
        let resources = self.reflection().map(|it| it.resources).unwrap_or_default();
        debugging::Listing {
            title: format!("{}-{:016x}", code.profile.stage, self.hash()),
            lines: lines.collect(),
            in_words: true,
            names: resources.into_iter().map(|it| (it.register, it.name)).collect(),
        }
    }
}

impl Listing<'_> {
    /// The byte offset and the indented text of each instruction.
    fn lines(&self) -> impl Iterator<Item = (u32, impl fmt::Display)> {
        use Opcode::*;
        let mut depth = 0usize;
        self.0.instructions.iter().map(move |instruction| {
            let opcode = instruction.opcode;
            if matches!(opcode, Else | EndIf | EndLoop | EndSwitch) {
                depth = depth.saturating_sub(1);
            }
            let indent = 2 * depth.min(MAX_INDENT);
            depth += usize::from(matches!(opcode, If | Else | Loop | Switch));
            let text = fmt::from_fn(move |f| {
                write!(f, "{:indent$}", "")?;
                match opcode.group() {
                    Group::Declaration => declaration::write(f, self.0, instruction),
                    _ => self.instruction(f, instruction),
                }
            });
            (4 * instruction.offset, text)
        })
    }

    fn instruction(&self, f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
        let (code, opcode) = (self.0, instruction.opcode);
        let operands = code.operands(instruction);
        f.write_str(opcode.name())?;
        if opcode == Opcode::FCall {
            let interface = Text::new(code, &operands[0], b'r');
            return write!(f, " {interface}[{}]", code.words(instruction)[0]);
        }
        self.suffixes(f, instruction)?;
        let destination = operands.first().filter(|_| opcode.destinations() > 0);
        for (at, (operand, &kind)) in operands.iter().zip(opcode.operands()).enumerate() {
            // Microsoft's prints all literals of these as integers, as their offsets are.
            let kind = if opcode.name().starts_with("gather4_po") { b'i' } else { kind };
            let wanted = destination.filter(|_| takes_precision_of_result(opcode, at));
            let text =
                Text { wanted: wanted.map(|it| it.precision()), ..Text::new(code, operand, kind) };
            write!(f, "{}{text}", if at == 0 { " " } else { ", " })?;
        }
        Ok(())
    }

    fn suffixes(&self, f: &mut Formatter, instruction: &Instruction) -> fmt::Result {
        let (code, opcode) = (self.0, instruction.opcode);
        if opcode == Opcode::Sync {
            let mut flags = SYNC_FLAGS.iter().filter(|flag| instruction.controls(flag.1, 1) != 0);
            return flags.try_for_each(|flag| f.write_str(flag.0));
        }
        let offset = code.texel_offset(instruction);
        let dimension = code.extension(instruction, Extension::Dimension);
        for (suffix, is_present) in [
            (if instruction.tests_nonzero() { "_nz" } else { "_z" }, opcode.is_conditional()),
            ("_sat", instruction.saturates()),
            ("_aoffimmi", offset.is_some()),
            ("_indexable", dimension.is_some()),
        ] {
            f.write_str(if is_present { suffix } else { "" })?;
        }
        match instruction.precise() {
            0 => {}
            15 => f.write_str(" [precise]")?,
            mask => write!(f, " [precise({})]", Letters::of_mask(mask))?,
        }
        if let Some([u, v, w]) = offset {
            write!(f, "({u},{v},{w})")?;
        }
        match dimension.map(|fields| (named(DIMENSIONS, fields & 31), fields >> 5 & 0xfff)) {
            Some((name, 0)) => write!(f, "({name})")?,
            Some((name, stride)) => write!(f, "({name}, stride={stride})")?,
            None => {}
        }
        if let Some(fields) = code.extension(instruction, Extension::ReturnType) {
            return_types(f, fields)?;
        }
        f.write_str(match (opcode, instruction.controls(11, 2)) {
            (Opcode::ResInfo, 1) => "_rcpFloat",
            (Opcode::ResInfo, 2) | (Opcode::SampleInfo, 1) => "_uint",
            _ => "",
        })
    }
}
