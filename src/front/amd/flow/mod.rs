//! The control flow of machine code: which words are instructions, and what each needs of the rest.

mod code;
mod extent;
mod fetch;
mod liveness;
mod spills;
mod targets;
mod trace;

use std::ops::Range;

use cranelift_entity::SecondaryMap;

pub use code::Code;
pub use extent::{Extent, MAX_WORDS, measure};
pub use fetch::{address_in, user_data_pointer};
pub use liveness::{Liveness, Needed, Writes};
pub use spills::rename_spills;
pub use targets::{IndirectJump, MAX_TABLE_ENTRIES, possible_targets};
pub use trace::{Jumps, Site, trace};

use super::isa::{BranchIf, Instruction};
use crate::front::structure::{Block, Graph};

/// An instruction in its place. That of a subroutine stands once for each call.
#[derive(Clone, Copy)]
pub struct Step {
    pub inst: Instruction,
    pub address: u64,
}

impl Step {
    pub fn next_address(&self) -> u64 {
        self.address + 4 * self.inst.words() as u64
    }

    /// Where a direct branch goes.
    pub fn branch_target(&self) -> Option<u64> {
        Some(self.address.wrapping_add_signed(4 * i64::from(self.inst.branch_offset()?)))
    }
}

/// The code of a block.
#[derive(Clone, Default)]
pub struct Body {
    pub steps: Range<usize>,
    /// When it takes its first successor, if it has two.
    pub test: Option<BranchIf>,
    /// Set if it ends in a jump to an address in registers.
    pub site: Option<Site>,
}

/// A program with its calls inlined.
pub struct Flow {
    pub steps: Vec<Step>,
    pub graph: Graph,
    pub bodies: SecondaryMap<Block, Body>,
}
