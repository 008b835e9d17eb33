//! Decides whether each lane of a wave can run on its own.

use crate::ir::{Class, Function, Value};

/// What is known about running a function one lane at a time.
#[derive(Debug, Default)]
pub struct Lanes {
    needs_wave: Option<u32>,
}

pub fn analyse(func: &Function) -> Lanes {
    let crosses = |(_, inst): &(Value, &crate::ir::Inst)| {
        matches!(inst.op.class(), Class::Reduction | Class::Exchange)
    };
    Lanes { needs_wave: func.iter().find(crosses).map(|(value, _)| func.offset(value)) }
}

impl Lanes {
    /// The offset of a guest instruction through which one lane can observe another.
    pub fn needs_wave(&self) -> Option<u32> {
        self.needs_wave
    }

    /// Whether a loop parameter keeps its first value in a lane that runs alone.
    pub fn is_invariant(&self, _param: Value) -> bool {
        false
    }

    /// What must also hold for a lane that runs alone to go round the loop of `repeat` again.
    pub fn extra_condition(&self, _repeat: Value) -> Option<Value> {
        None
    }
}
