//! Dead-code removal. It lives here because it renumbers values in place.

use cranelift_entity::{EntityRef, PrimaryMap};

use super::{Class, Function, Inst, Op, Value};

/// Removes what no effect depends on, regions included. A loop that may repeat stays, since it
/// may wait for memory, or never end.
pub fn remove_dead_code(func: &mut Function) {
    let repeats = |inst: &Inst| inst.op == Op::Repeat && inst.args[0] != Value::FALSE;
    keep(func, |inst| inst.op.class() == Class::Effect || repeats(inst));
}

/// The same for a part of a program, in which the loops of the other parts may lack their inputs.
pub fn remove_dead_code_and_loops(func: &mut Function) {
    keep(func, |inst| inst.op.class() == Class::Effect);
}

/// Marks from the roots, because use counts would keep a dead loop-carried cycle alive.
fn keep(func: &mut Function, is_root: impl Fn(&Inst) -> bool) {
    let live = mark(func, is_root);
    let mut renamed = vec![Value::ENTRY; func.len()];
    let mut count = 0;
    for (name, _) in renamed.iter_mut().zip(&live).filter(|&(_, &live)| live) {
        *name = Value::new(count);
        count += 1;
    }
    let mut insts: Vec<_> = std::mem::take(&mut func.insts).into();
    let mut offsets: Vec<_> = std::mem::take(&mut func.offsets).into();
    for old in (0..insts.len()).filter(|&old| live[old]) {
        let mut inst = insts[old];
        inst.args = inst.args.map(|arg| renamed[arg.index()]);
        inst.region = renamed[inst.region.index()];
        if inst.op.opens_region() {
            inst.imm = renamed[inst.closer().index()].index() as u64;
        }
        let new = renamed[old].index();
        (insts[new], offsets[new]) = (inst, offsets[old]);
    }
    insts.truncate(count);
    offsets.truncate(count);
    func.insts = PrimaryMap::from(insts);
    func.offsets = PrimaryMap::from(offsets);
}

/// Sweeps backwards. Only what a loop carries, or a region's closer, lies behind the sweep.
fn mark(func: &Function, is_root: impl Fn(&Inst) -> bool) -> Vec<bool> {
    let mut live = vec![false; func.len()];
    live[..Value::FIRST_FREE.index()].fill(true);
    let mut behind = Vec::new();
    for (sweep, inst) in func.iter().rev() {
        if !live[sweep.index()] && !is_root(inst) {
            continue;
        }
        live[sweep.index()] = true;
        if !matches!(inst.op, Op::Param | Op::If | Op::Else | Op::Loop) {
            inst.args.iter().chain([&inst.region]).for_each(|need| live[need.index()] = true);
            continue;
        }
        behind.push(sweep);
        while let Some(value) = behind.pop() {
            let inst = &func[value];
            let closer = if inst.op.opens_region() { inst.closer() } else { Value::ENTRY };
            for &need in inst.operands().iter().chain(&[inst.region, closer]) {
                if !std::mem::replace(&mut live[need.index()], true) && need > sweep {
                    behind.push(need);
                }
            }
        }
    }
    live
}
