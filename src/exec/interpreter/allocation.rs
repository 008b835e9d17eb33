//! Gives each value registers, so that a subgroup holds only the values that are live.
//!
//! A value keeps its registers from its definition to its last use in program order. No lane
//! that sits out an instruction can then need what the instruction overwrites.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::{Class, Function, Op, Type, Value};

pub struct Allocation {
    /// The register of a scalar, or of the first word of a vector.
    pub first: SecondaryMap<Value, u32>,
    pub count: usize,
}

impl Allocation {
    pub fn new(func: &Function) -> Self {
        let last_uses = last_uses(func);
        let mut allocation = Self { first: SecondaryMap::with_capacity(func.len()), count: 0 };
        let mut free_by_width: [Vec<u32>; 5] = Default::default();
        let mut live = BinaryHeap::new();
        for (here, inst) in func.iter() {
            while let Some(&Reverse((_, value))) =
                live.peek().filter(|Reverse((end, _))| *end < here)
            {
                free_by_width[width(func[value].ty)].push(allocation.first[value]);
                live.pop();
            }
            let mut allocate = |value: Value| {
                let width = width(func[value].ty);
                allocation.first[value] = free_by_width[width].pop().unwrap_or_else(|| {
                    allocation.count += width;
                    (allocation.count - width) as u32
                });
                live.push(Reverse((last_uses[value].max(value), value)));
            };
            match inst.op {
                // Lanes leave a loop one by one, and each takes its exits along.
                Op::Loop => func.params(here).chain(exits(func, inst.closer())).for_each(allocate),
                Op::Param | Op::Exit | Op::Const | Op::Undef => {}
                _ if width(inst.ty) == 0 => {}
                _ => allocate(here),
            }
        }
        allocation
    }
}

/// How many registers a value takes. A tuple takes none: its users read its elements.
fn width(ty: Type) -> usize {
    if matches!(ty, Type::Bool | Type::B64) { 1 } else { ty.word_count() }
}

/// The `exit`s that follow a `repeat`.
pub fn exits(func: &Function, repeat: Value) -> impl Iterator<Item = Value> + '_ {
    (repeat.index() + 1..func.len())
        .map(Value::new)
        .filter(|&value| func[value].op.class() != Class::Constant)
        .take_while(|&value| func[value].op == Op::Exit)
}

fn last_uses(func: &Function) -> SecondaryMap<Value, Value> {
    let mut last = SecondaryMap::with_default(Value::ENTRY);
    last.resize(func.len());
    let mut loops = Vec::new();
    for (here, inst) in func.iter().rev() {
        match inst.op {
            Op::Repeat => loops.push(inst.args[1]),
            Op::Loop => drop(loops.pop()),
            _ => {}
        }
        let until = if inst.op == Op::Tuple { last[here] } else { here };
        let mut keep = |value: Value| {
            // What comes from outside a loop is needed again in its next iteration.
            let outermost = loops.get(loops.partition_point(|&header| header < value));
            let end = outermost.map_or(until, |&header| func[header].closer());
            last[value] = last[value].max(until).max(end);
        };
        match inst.op {
            Op::Param | Op::Exit => {}
            Op::Loop => func.params(here).for_each(|param| keep(func[param].args[0])),
            Op::Repeat => {
                keep(inst.args[0]);
                func.params(inst.args[1]).flat_map(|it| [it, func[it].args[1]]).for_each(&mut keep);
                exits(func, here).for_each(|exit| keep(func[exit].args[0]));
            }
            Op::Merge => {
                [inst.args[0], inst.args[1], func.condition_of(inst)].into_iter().for_each(keep)
            }
            _ => inst.operands().iter().copied().for_each(keep),
        }
    }
    last
}
