//! A whole program as text that an assembler takes back.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use super::disassemble;
use crate::WaveSize;
use crate::front::amd::isa::{Encoding, InlineFloat, Instruction, Kind, Operand, Trait};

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
