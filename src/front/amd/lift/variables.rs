//! The guest's state as SSA variables, with a journal for undoing a region's changes.

use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::ir::Value;

/// A piece of the guest's state.
///
/// A scalar register is two variables: its number, and each lane's bit of it. Either may be
/// absent, and each can be made from the other. Masks that are only ever masks thus stay
/// conditions, through every merge and loop. In wave64, a register's bit holds for the half of
/// the wave that matches its place in an aligned pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable(pub u32);

impl Variable {
    /// The guest's scalar registers, then those made of spill lanes, then the hidden ones.
    pub const SCALARS: u32 = 256;
    pub const FIRST_HIDDEN: u32 = 248;
    pub const SCC: Self = Self(248);
    /// Picks among the ways on from an indirect jump or an irreducible loop's header.
    pub const SELECTOR: Self = Self(249);
    /// The `MODE` hardware register.
    pub const MODE: Self = Self(250);
    /// The low word of RDNA's `FLAT_SCRATCH` hardware register. The high word is next.
    pub const FLAT_SCRATCH: [Self; 2] = [Self(251), Self(252)];
    const FIRST_VECTOR: u32 = 2 * Self::SCALARS;
    const FIRST_FLAG: u32 = Self::FIRST_VECTOR + Vgpr::COUNT as u32;

    pub const fn number(register: Sgpr) -> Self {
        Self(register.0 as u32)
    }

    pub const fn bit(register: Sgpr) -> Self {
        Self(Self::SCALARS + register.0 as u32)
    }

    pub const fn vector(register: Vgpr) -> Self {
        Self(Self::FIRST_VECTOR + register.0 as u32)
    }

    /// Set while a jump to a place that the structuriser guards is under way.
    pub const fn flag(index: u32) -> Self {
        Self(Self::FIRST_FLAG + index)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Stands for a variable that holds nothing.
pub const ABSENT: Value = Value::ENTRY;

/// A place in the journal.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    length: usize,
    outer_scope: u32,
}

#[derive(Clone, Copy)]
struct Cell {
    value: Value,
    /// The scope that last journalled the variable, which need not do so again.
    scope: u32,
}

pub struct Variables {
    cells: Vec<Cell>,
    journal: Vec<(Variable, Cell)>,
    scope: u32,
    scopes: u32,
}

impl Variables {
    /// Registers start as zero, and flags as false.
    pub fn new(flags: usize) -> Self {
        let cell = |value| Cell { value, scope: 0 };
        let mut cells = vec![cell(Value::ZERO); Variable::FIRST_FLAG as usize + flags];
        cells[Variable::SCALARS as usize..Variable::FIRST_VECTOR as usize].fill(cell(Value::FALSE));
        cells[Variable::FIRST_FLAG as usize..].fill(cell(Value::FALSE));
        cells[Variable::SCC.index()] = cell(Value::FALSE);
        Self { cells, journal: Vec::new(), scope: 0, scopes: 0 }
    }

    #[inline]
    pub fn get(&self, variable: Variable) -> Value {
        self.cells[variable.index()].value
    }

    #[inline]
    pub fn set(&mut self, variable: Variable, value: Value) {
        let cell = &mut self.cells[variable.index()];
        if cell.scope != self.scope && cell.value != value {
            self.journal.push((variable, *cell));
            cell.scope = self.scope;
        }
        cell.value = value;
    }

    /// Starts to record changes.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.scopes += 1;
        let outer_scope = std::mem::replace(&mut self.scope, self.scopes);
        Checkpoint { length: self.journal.len(), outer_scope }
    }

    /// Undoes the changes since `checkpoint`, and appends them to `changes` by variable.
    pub fn roll_back(&mut self, checkpoint: Checkpoint, changes: &mut Vec<(Variable, Value)>) {
        let first = changes.len();
        for (variable, before) in self.journal.drain(checkpoint.length..) {
            let after = std::mem::replace(&mut self.cells[variable.index()], before).value;
            if after != before.value {
                changes.push((variable, after));
            }
        }
        changes[first..].sort_unstable_by_key(|&(variable, _)| variable);
        self.scope = checkpoint.outer_scope;
    }
}
