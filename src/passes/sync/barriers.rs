//! Finds barriers in control flow that may differ within the workgroup.

use cranelift_entity::EntityRef;

use super::phases;
use crate::Error;
use crate::ir::{Access, Class, Function, Inst, Memory, Op, Value};

/// After this many sweeps, all that loops carry is taken to vary.
const MAX_SWEEPS: u32 = 6;

/// Gives `None` if every invocation surely comes to the same barriers, as a host demands.
pub fn make_barriers_uniform(source: &Function) -> Result<Option<Function>, Error> {
    let Some(first) = first_partial_barrier(source) else { return Ok(None) };
    let mut outermost = source.construct_of(first.region);
    while source[outermost].region != Value::ENTRY {
        outermost = source.construct_of(source[outermost].region);
    }
    phases::split(source, outermost).map(Some)
}

pub fn has_uniform_barriers(func: &Function) -> bool {
    first_partial_barrier(func).is_none()
}

fn first_partial_barrier(func: &Function) -> Option<&Inst> {
    let barriers = || func.iter().map(|(_, inst)| inst).filter(|inst| inst.op == Op::Barrier);
    barriers().find(|inst| inst.region != Value::ENTRY)?;
    let is_partial = partial_regions(func);
    barriers().find(|inst| is_partial[inst.region.index()])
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
    let mut is_partial = find_varying(func, |inst| match inst.op {
        Op::Load => written.contains(&memory(inst)),
        Op::WaveIndex | Op::Ballot => true,
        op => matches!(op.class(), Class::LaneInput | Class::Read | Class::Effect),
    });
    for (value, inst) in func.iter() {
        is_partial[value.index()] = inst.op.opens_region()
            && (is_partial[value.index()] || is_partial[inst.region.index()]);
    }
    is_partial
}

/// For each value, and the condition of each marker: whether it depends on one of `is_source`.
pub fn find_varying(func: &Function, is_source: impl Fn(&Inst) -> bool) -> Vec<bool> {
    let mut varies = vec![false; func.len()];
    for sweep in 0.. {
        let mut changed = false;
        for (value, inst) in func.iter() {
            let now = match inst.op {
                Op::Param if sweep >= MAX_SWEEPS => true,
                Op::Loop => varies[inst.closer().index()],
                _ => {
                    is_source(inst) || inst.operands().iter().any(|operand| varies[operand.index()])
                }
            };
            changed |= std::mem::replace(&mut varies[value.index()], now) != now;
        }
        // Without a loop, nothing depends on what comes later.
        if !changed || sweep == 0 && func.iter().all(|(_, inst)| inst.op != Op::Loop) {
            break;
        }
    }
    varies
}
