//! Vector writes whose selects are put off.
//!
//! Most values are read under the mask that they were written under, and then overwritten. Those
//! never need the select that keeps the other lanes.

use super::variables::ABSENT;
use crate::front::amd::isa::Vgpr;
use crate::ir::Value;

/// The writes since the mask last changed.
pub struct MaskedWrites {
    pub mask: Value,
    values: [Value; Vgpr::COUNT],
    registers: Vec<Vgpr>,
}

impl MaskedWrites {
    pub fn new() -> Self {
        Self { mask: Value::TRUE, values: [ABSENT; Vgpr::COUNT], registers: Vec::new() }
    }

    /// What the lanes of the mask hold, if the register has been written.
    #[inline]
    pub fn get(&self, register: Vgpr) -> Option<Value> {
        Some(self.values[register.index()]).filter(|&value| value != ABSENT)
    }

    #[inline]
    pub fn set(&mut self, register: Vgpr, value: Value) {
        if std::mem::replace(&mut self.values[register.index()], value) == ABSENT {
            self.registers.push(register);
        }
    }

    pub fn registers(&self) -> &[Vgpr] {
        &self.registers
    }

    pub fn clear(&mut self) {
        self.registers.drain(..).for_each(|register| self.values[register.index()] = ABSENT);
    }
}
