//! The guest's state as SSA variables, with a journal for undoing a region's changes.

pub use crate::front::amd::variables::Variable;
use crate::ir::Value;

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
        let mut cells = vec![cell(Value::ZERO); Variable::flag(flags as u32).index()];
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
