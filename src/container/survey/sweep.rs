//! Lists the instructions that direct branches reach, with no state to go by.

use std::collections::BTreeSet;

use crate::Isa;
use crate::container::binary::Binary;
use crate::front::amd::isa::{BranchIf, Control, Instruction, Kind, decode};

/// The index of an instruction's first word, and the instruction.
type Placed = (usize, Instruction);

pub struct Sweep {
    /// Each comes after one that leads to it, and otherwise in the order of their addresses.
    pub instructions: Vec<Placed>,
    /// Some way leads to words that are no instruction.
    is_broken: bool,
}

fn control(inst: &Instruction) -> Option<Control> {
    if let Kind::Control(control) = inst.kind { Some(control.op) } else { None }
}

pub fn falls_through(inst: &Instruction) -> bool {
    use Control::{Branch, End, SetPc};
    !matches!(control(inst), Some(End | SetPc | Branch(BranchIf::Always)))
}

pub fn branch_target(&(at, inst): &Placed) -> Option<usize> {
    at.checked_add_signed(inst.branch_offset()? as isize)
}

pub fn sweep(isa: Isa, code: &[u32]) -> Sweep {
    let mut sweep = Sweep { instructions: Vec::new(), is_broken: false };
    let (mut pending, mut is_seen) = (BTreeSet::from([0]), vec![false; code.len()]);
    while let Some(mut at) = pending.pop_first() {
        while at < code.len() && !std::mem::replace(&mut is_seen[at], true) {
            let Ok(inst) = decode(isa, &code[at..]) else {
                sweep.is_broken = true;
                break;
            };
            sweep.instructions.push((at, inst));
            pending.extend(branch_target(&(at, inst)));
            if !falls_through(&inst) {
                break;
            }
            at += inst.words();
        }
    }
    sweep
}

/// Cuts off what follows the last instruction, unless the code can reach it as data.
pub fn drop_padding(isa: Isa, code: &mut Vec<u32>) {
    let Sweep { instructions, is_broken } = sweep(isa, code);
    let has_data = instructions.iter().any(|(_, inst)| control(inst) == Some(Control::GetPc));
    if !is_broken && !has_data {
        code.truncate(instructions.iter().map(|(at, inst)| at + inst.words()).max().unwrap_or(0));
    }
}

/// Whether only the PS4 Pro can run a PS4 program.
pub fn needs_neo(binary: &Binary) -> bool {
    binary.isa == Isa::Gcn2
        && sweep(Isa::Gcn2, &binary.code).is_broken
        && !sweep(Isa::Gcn2Neo, &binary.code).is_broken
}

/// Whether a front half is a whole program.
pub fn ends_alone(front: &Binary) -> bool {
    let jumps_on = |(_, inst): &Placed| control(inst) == Some(Control::SetPc);
    front.isa == Isa::Rdna2 && !sweep(front.isa, &front.code).instructions.iter().any(jumps_on)
}
