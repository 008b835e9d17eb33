//! Finds barriers in control flow that may differ within the workgroup.

use cranelift_entity::EntityRef;

use super::phases;
use crate::ir::{Access, Class, Function, Inst, Memory, Op, Value};

/// After this many sweeps, all that loops carry is taken to vary.
const MAX_SWEEPS: u32 = 6;

/// Gives `None` if every invocation surely comes to the same barriers, as a host demands.
pub fn make_barriers_uniform(source: &Function) -> Option<Function> {
    let barriers = || source.iter().filter(|(_, inst)| inst.op == Op::Barrier);
    barriers().find(|(_, inst)| inst.region != Value::ENTRY)?;
    let is_partial = partial_regions(source);
    let (_, first) = barriers().find(|(_, inst)| is_partial[inst.region.index()])?;
    let mut outermost = source.construct_of(first.region);
    while source[outermost].region != Value::ENTRY {
        outermost = source.construct_of(source[outermost].region);
    }
    Some(phases::split(source, outermost))
}

fn memory(inst: &Inst) -> Memory {
    Access::from_immediate(inst.imm).memory
}

/// For each marker that opens a region: whether only some of the workgroup may be in it.
fn partial_regions(func: &Function) -> Vec<bool> {
    let mut written = Vec::new();
    for (_, inst) in func.iter().filter(|(_, inst)| matches!(inst.op, Op::Store | Op::Atomic)) {
        if !written.contains(&memory(inst)) {
            written.push(memory(inst));
        }
    }
    // For a marker: whether its condition may vary.
    let mut varies = vec![false; func.len()];
    let mut is_partial = vec![false; func.len()];
    for sweep in 0.. {
        let mut changed = false;
        for (value, inst) in func.iter() {
            let operands = || inst.operands().iter().any(|operand| varies[operand.index()]);
            let now = match inst.op {
                Op::Param if sweep >= MAX_SWEEPS => true,
                Op::Loop => varies[inst.closer().index()],
                Op::Load => operands() || written.contains(&memory(inst)),
                Op::WaveIndex | Op::Ballot => true,
                op => match op.class() {
                    Class::LaneInput | Class::Read | Class::Effect => true,
                    _ => operands(),
                },
            };
            changed |= std::mem::replace(&mut varies[value.index()], now) != now;
            is_partial[value.index()] =
                inst.op.opens_region() && (now || is_partial[inst.region.index()]);
        }
        // Without a loop, nothing depends on what comes later.
        if !changed || sweep == 0 && func.iter().all(|(_, inst)| inst.op != Op::Loop) {
            break;
        }
    }
    is_partial
}
