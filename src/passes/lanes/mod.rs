//! Proves that each lane of a wave can run on its own.
//!
//! A lane that runs *alone* takes `any(x)` to be its own `x`, so it skips what its wave would have
//! dragged it through with its EXEC bit clear. That is only right if it then has the same effects
//! as in the wave, whatever the other lanes hold. Compilers make sure of that, but their masks
//! and scalars do hold garbage for lanes that are switched off, and hand-written code may count
//! on exactly such values. So no shape of code is trusted: the two runs of one lane are followed
//! side by side, as formulas over its comparisons, with each vote of the other lanes one more
//! unknown. If the proof fails or takes too long, the shader keeps its whole wave.

mod blame;
mod formula;
mod loops;
mod proof;
mod quads;
mod waterfall;

use crate::ir::{Class, Function, Op, Value};

/// What is known about running a function one lane at a time.
#[derive(Debug, Default)]
pub struct Lanes {
    needs_wave: Option<u32>,
    /// Sorted, like the next.
    invariant_params: Vec<Value>,
    /// The `repeat` of each loop that lanes leave one by one, and its next EXEC.
    divergent_loops: Vec<(Value, Value)>,
    quad_votes: Vec<Value>,
    needs_helpers: bool,
    never_kills: bool,
    has_idle_spares: bool,
}

pub fn analyse(func: &Function) -> Lanes {
    let involves_others =
        |op: Op| matches!(op.class(), Class::Reduction | Class::Exchange) || op == Op::Launched;
    if func.iter().any(|(_, inst)| involves_others(inst.op)) {
        proof::prove(func)
    } else {
        Lanes::default()
    }
}

impl Lanes {
    /// The offset of a guest instruction through which one lane can observe another.
    pub fn needs_wave(&self) -> Option<u32> {
        self.needs_wave
    }

    /// Whether a loop parameter keeps its first value in a lane that runs alone.
    pub fn is_invariant(&self, param: Value) -> bool {
        self.invariant_params.binary_search(&param).is_ok()
    }

    /// Whether a pixel that runs alone must still ask its quad for the outcome of a vote.
    pub fn votes_in_quad(&self, vote: Value) -> bool {
        self.quad_votes.binary_search(&vote).is_ok()
    }

    /// Whether a helper that runs alone must know that it is one. Otherwise it may act as a pixel.
    pub fn needs_helpers(&self) -> bool {
        self.needs_helpers
    }

    /// Whether every pixel is known to be in the last valid mask.
    pub fn never_kills(&self) -> bool {
        self.never_kills
    }

    /// Whether the lanes that hold no thread are known to touch no shared memory.
    pub fn has_idle_spares(&self) -> bool {
        self.has_idle_spares
    }

    /// What must also hold for a lane that runs alone to go round the loop of `repeat` again.
    pub fn extra_condition(&self, repeat: Value) -> Option<Value> {
        let found = self.divergent_loops.binary_search_by_key(&repeat, |&(repeat, _)| repeat);
        found.ok().map(|at| self.divergent_loops[at].1)
    }
}
