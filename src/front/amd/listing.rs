//! A program's code as lines with their offsets.

use super::flow::Code;
use super::isa::{self, Instruction};
use super::source;
use crate::debugging::Listing;

/// The instructions that have been found so far, in the program and outside it.
pub fn listing(code: &Code) -> Listing {
    let program = code.program;
    let line = |offset: u32, inst: &Instruction| {
        let target = inst.branch_offset().map(|words| offset.wrapping_add_signed(4 * words));
        let label = target.map(|target| format!("{target:#x}"));
        (offset, isa::disassemble(inst, program.wave_size, label.as_deref()).to_string())
    };
    let own = code.starts().filter_map(|start| {
        Some(line(4 * start as u32, &isa::decode(program.isa, &code.words[start..]).ok()?))
    });
    let outside = code.outside().map(|(address, inst)| line(code.offset(address), inst));
    let mut lines: Vec<_> = own.chain(outside).collect();
    lines.sort_by_key(|&(offset, _)| offset);
    let title = format!("{}-{:016x}", program.state.stage(), source::hash_of(code));
    Listing { title, lines, ..Listing::default() }
}
