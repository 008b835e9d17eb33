//! Turns SGPR spills into plain moves.
//!
//! Compilers park scalars in the lanes of a vector register. If nothing else touches that
//! register, each of its lanes is one more scalar register, and masks and descriptors stay
//! traceable through it.

use super::Step;
use crate::WaveSize;
use crate::front::amd::isa::{Instruction, Kind, Operand, Registers, Sgpr, Valu, Vgpr};
use crate::front::amd::variables::Variable;

/// The thread id may arrive in these.
const ENTRY_VGPRS: u8 = 3;

/// A `v_writelane_b32` or `v_readlane_b32` of a constant lane.
struct Spill {
    vector: Vgpr,
    lane: u8,
    /// The value written, or the register read into.
    scalar: Operand,
    writes: bool,
    literal: u32,
}

fn as_spill(inst: &Instruction, wave: WaveSize) -> Option<Spill> {
    let Kind::Valu(valu) = &inst.kind else { return None };
    let (vector, scalar, writes) = match (valu.op, valu.dst, valu.src[0]) {
        (Valu::WriteLane, Operand::Vector(vector), scalar)
            if !matches!(scalar, Operand::Vector(_)) =>
        {
            (vector, scalar, true)
        }
        (Valu::ReadLane, scalar @ Operand::Scalar(_), Operand::Vector(vector)) => {
            (vector, scalar, false)
        }
        _ => return None,
    };
    let lane =
        valu.src[1].constant(inst.signature().sources[1], valu.literal)? as u32 % wave.lanes();
    Some(Spill { vector, lane: lane as u8, scalar, writes, literal: valu.literal })
}

/// The registers in `kept` stay vector registers.
pub fn rename_spills(steps: &mut [Step], wave: WaveSize, kept: impl Iterator<Item = Vgpr>) {
    let spills = || steps.iter().filter_map(|step| as_spill(&step.inst, wave));
    if !spills().any(|spill| spill.writes) {
        return;
    }
    let mut is_vector = [false; Vgpr::COUNT];
    is_vector[..ENTRY_VGPRS.into()].fill(true);
    kept.for_each(|register| is_vector[register.index()] = true);
    for step in steps.iter().filter(|step| as_spill(&step.inst, wave).is_none()) {
        if matches!(step.inst.kind, Kind::Valu(_)) && step.inst.relative().is_some() {
            return;
        }
        step.inst.for_each_register(wave, |registers, _| {
            if let Registers::Vector { first, count } = registers {
                is_vector[first.index()..][..count.into()].fill(true);
            }
        });
    }

    // The halves of a spilled pair get an aligned pair, so that a mask stays a mask.
    let mut slots = vec![[None; 64]; Vgpr::COUNT];
    let mut free = Sgpr::COUNT as u32;
    let in_order = spills().filter(|spill| spill.writes).chain(spills());
    for spill in in_order {
        let slot = &mut slots[spill.vector.index()][usize::from(spill.lane)];
        // A lane that is never written holds what the wave started with.
        is_vector[spill.vector.index()] |= slot.is_none() && !spill.writes;
        if slot.is_none() && !is_vector[spill.vector.index()] {
            if let (Operand::Scalar(register), WaveSize::Wave64) = (spill.scalar, wave) {
                free += (free ^ u32::from(register.0)) & 1;
            }
            is_vector[spill.vector.index()] = free >= Variable::FIRST_HIDDEN;
            *slot = Some(Sgpr(free as u8));
            free += 1;
        }
    }
    for step in steps {
        let Some(spill) = as_spill(&step.inst, wave) else { continue };
        let slot = slots[spill.vector.index()][usize::from(spill.lane)];
        let Some(slot) = slot.filter(|_| !is_vector[spill.vector.index()]) else { continue };
        step.inst = match spill.scalar {
            Operand::Scalar(register) if !spill.writes => {
                step.inst.as_move(register, Operand::Scalar(slot), 0)
            }
            value => step.inst.as_move(slot, value, spill.literal),
        };
    }
}
