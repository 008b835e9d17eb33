//! Finds how little of a small wave's spare lanes, which hold no thread, needs computing.
//!
//! They start with EXEC clear, and mostly stay so. Folding sees that, except through a loop.

use cranelift_entity::EntityRef;

use crate::ir::{Class, Function, Inst, Op, Type, Value};

/// Each sweep corrects the guesses about loops once more. After these, nothing is guessed.
const MAX_SWEEPS: usize = 8;

pub struct Spare {
    /// How many lanes come before them.
    pub threads: u32,
    /// What a condition is in all spare lanes, if it is known.
    truths: Vec<Option<bool>>,
    is_needed: Vec<bool>,
}

impl Spare {
    pub fn find(func: &Function, threads: u32) -> Self {
        let mut spare =
            Self { threads, truths: vec![None; func.len()], is_needed: vec![false; func.len()] };
        // A parameter is guessed to stay as it starts, until its next value says otherwise.
        let mut changes = vec![false; func.len()];
        for sweep in 0..=MAX_SWEEPS {
            for (value, inst) in func.iter().filter(|(_, inst)| inst.ty == Type::Bool) {
                let is_open =
                    inst.op == Op::Param && (changes[value.index()] || sweep == MAX_SWEEPS);
                spare.truths[value.index()] = spare.evaluate(func, inst).filter(|_| !is_open);
            }
            let mut is_settled = true;
            for (param, inst) in func.iter().filter(|(_, inst)| inst.op == Op::Param) {
                if spare.truth(param).is_some() && spare.truth(param) != spare.truth(inst.args[1]) {
                    (changes[param.index()], is_settled) = (true, false);
                }
            }
            if is_settled {
                break;
            }
        }
        spare.mark_needed(func);
        spare
    }

    pub fn truth(&self, value: Value) -> Option<bool> {
        self.truths[value.index()]
    }

    /// Whether the spare lanes' part of a value has to be computed.
    pub fn is_needed(&self, value: Value) -> bool {
        self.is_needed[value.index()]
    }

    fn evaluate(&self, func: &Function, inst: &Inst) -> Option<bool> {
        let [x, y, z, _] = inst.args.map(|arg| self.truth(arg));
        let common = |a, b| if a == b { a } else { None };
        match inst.op {
            Op::Const => Some(inst.imm != 0),
            Op::ULt if func[inst.args[0]].op == Op::LaneId => {
                (func.constant(inst.args[1])? <= self.threads.into()).then_some(false)
            }
            Op::Not => x.map(|x| !x),
            Op::And if x == Some(false) || y == Some(false) => Some(false),
            Op::Or if x == Some(true) || y == Some(true) => Some(true),
            Op::And | Op::Or => common(x, y),
            Op::Xor => Some(x? != y?),
            Op::Select => x.map_or(common(y, z), |x| if x { y } else { z }),
            Op::Merge if func[inst.args[0]].op == Op::Undef => y,
            Op::Merge if func[inst.args[1]].op == Op::Undef => x,
            Op::Merge => common(x, y),
            Op::Param | Op::Exit => x,
            _ => None,
        }
    }

    /// Starts from what looks at other lanes or has an effect in a spare one.
    fn mark_needed(&mut self, func: &Function) {
        let mut pending = Vec::new();
        for (value, inst) in func.iter() {
            let [x, y, ..] = inst.args;
            match inst.op {
                Op::ReadFirstLane if self.truth(y) == Some(false) => {}
                Op::ReadLane if func.constant(y) == Some(0) => {}
                Op::Shuffle => pending.push(x),
                op if op.class() == Class::Reduction => pending.extend(inst.operands()),
                op if op.class() == Class::Effect || inst.ty == Type::Void => pending.push(value),
                _ => {}
            }
        }
        while let Some(value) = pending.pop() {
            if self.truth(value).is_some()
                || std::mem::replace(&mut self.is_needed[value.index()], true)
            {
                continue;
            }
            let inst = &func[value];
            match (inst.op, self.truth(inst.args[0])) {
                (Op::Select, Some(taken)) => pending.push(inst.args[if taken { 1 } else { 2 }]),
                (op, Some(false)) if op.is_predicated() => {}
                (op, _) if op.class() == Class::Reduction => {}
                _ => pending.extend(inst.operands()),
            }
        }
    }
}
