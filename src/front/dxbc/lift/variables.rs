//! SSA variables, and their merges at the end of a branch.
//!
//! A branch keeps a trail of the variables that it changes, so its cost does not grow with the
//! number of those that it leaves alone.

use std::ops::{Index, Range};

use super::declarations::REGISTERS;
use crate::ir::{Builder, Value};

/// The components of the outputs come first, then those of the temporaries, and then flags.
pub type Variable = usize;

/// The outputs that have registers of their own are the components of one more.
pub const SPECIAL_OUTPUTS: Variable = 4 * REGISTERS;
/// Its last component counts the vertices that a geometry shader has emitted.
pub const EMITTED: Variable = SPECIAL_OUTPUTS + 3;
pub const FIRST_TEMP: Variable = SPECIAL_OUTPUTS + 4;

#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    /// The depth of the innermost branch whose trail has it.
    depth: u32,
}

#[derive(Clone, Copy)]
struct Change {
    variable: u32,
    before: Slot,
    /// What the first arm left.
    then: Value,
}

pub struct Variables {
    slots: Vec<Slot>,
    first_flag: Variable,
    trail: Vec<Change>,
    /// Where the trail of each open branch starts.
    branches: Vec<usize>,
}

impl Variables {
    /// All start as zero.
    pub fn new(temps: u32) -> Self {
        let first_flag = FIRST_TEMP + 4 * temps as usize;
        let mut slots = Vec::with_capacity(first_flag + 16);
        slots.resize(first_flag, Slot { value: Value::ZERO, depth: 0 });
        Self { slots, first_flag, trail: Vec::new(), branches: Vec::new() }
    }

    /// The components of all registers.
    pub const fn registers(&self) -> Range<Variable> {
        0..self.first_flag
    }

    /// The flag with this number. It starts as false.
    pub fn flag(&mut self, number: usize) -> Variable {
        let variable = self.first_flag + number;
        if variable >= self.slots.len() {
            self.slots.resize(variable + 1, Slot { value: Value::FALSE, depth: 0 });
        }
        variable
    }

    /// The flags that have been asked for.
    pub const fn flags(&self) -> Range<Variable> {
        self.first_flag..self.slots.len()
    }

    #[inline]
    pub fn set(&mut self, variable: Variable, value: Value) {
        let (slot, depth) = (&mut self.slots[variable], self.branches.len() as u32);
        if slot.depth != depth {
            self.trail.push(Change { variable: variable as u32, before: *slot, then: slot.value });
        }
        *slot = Slot { value, depth };
    }

    pub fn begin_if(&mut self, b: &Builder, condition: Value) {
        b.begin_if(condition);
        self.branches.push(self.trail.len());
    }

    /// Every branch has an `else`, if only an empty one.
    pub fn begin_else(&mut self, b: &Builder) {
        b.begin_else();
        let start = self.branches[self.branches.len() - 1];
        for change in &mut self.trail[start..] {
            let value = &mut self.slots[change.variable as usize].value;
            change.then = std::mem::replace(value, change.before.value);
        }
    }

    /// Gives how many variables the branch changed.
    pub fn end_if(&mut self, b: &Builder) -> usize {
        let (end, start) = (b.end_if(), self.branches.pop().expect("a branch is open"));
        let (depth, changed) = (self.branches.len() as u32, self.trail.len() - start);
        // What the outer branch has not changed yet moves to its trail.
        let mut kept = start;
        for at in start..self.trail.len() {
            let Change { variable, before, then } = self.trail[at];
            let slot = &mut self.slots[variable as usize];
            *slot = Slot { value: b.merge(end, then, slot.value), depth };
            if before.depth != depth {
                self.trail[kept] = Change { variable, before, then: before.value };
                kept += 1;
            }
        }
        self.trail.truncate(kept);
        changed
    }
}

impl Index<Variable> for Variables {
    type Output = Value;

    #[inline]
    fn index(&self, variable: Variable) -> &Value {
        &self.slots[variable].value
    }
}
