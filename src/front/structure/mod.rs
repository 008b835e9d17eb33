//! Turns any control-flow graph into nested `if`s and loops, without copying a block.
//!
//! A block with one way in goes inside the branch that leads to it. Any other follows the block
//! that dominates it, and runs under a flag unless every jump that is under way there goes to it.
//! A loop with several entries first gets a single header, which picks among them by a selector.

mod layout;
mod loops;
#[cfg(test)]
mod tests;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

pub use loops::MAX_LOOP_DEPTH;

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Block(u32);
entity_impl!(Block, "block");

impl Block {
    /// Where the graph starts. Nothing leads to it.
    pub const ENTRY: Self = Self(0);
}

/// Where a block leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Successors {
    None,
    Jump([Block; 1]),
    /// To the first if the block's test holds.
    Branch([Block; 2]),
}

impl Successors {
    pub fn as_slice(&self) -> &[Block] {
        match self {
            Self::None => &[],
            Self::Jump(blocks) => blocks,
            Self::Branch(blocks) => blocks,
        }
    }

    fn as_mut_slice(&mut self) -> &mut [Block] {
        match self {
            Self::None => &mut [],
            Self::Jump(blocks) => blocks,
            Self::Branch(blocks) => blocks,
        }
    }
}

/// What a block does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Whatever the front end knows it by; so is its test.
    Code,
    /// Sets the selector.
    Choose(u32),
    /// Tests whether the selector is below this.
    Below(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub role: Role,
    pub successors: Successors,
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: PrimaryMap<Block, Node>,
}

impl Graph {
    pub fn successors(&self, block: Block) -> &[Block] {
        self.nodes[block].successors.as_slice()
    }

    /// Adds a binary search for the case that the selector equals, and returns its first block.
    /// `cases` is sorted and not empty.
    pub fn switch(&mut self, cases: &[(u32, Block)]) -> Block {
        if let [(_, only)] = *cases {
            return only;
        }
        let (low, high) = cases.split_at(cases.len() / 2);
        let successors = Successors::Branch([self.switch(low), self.switch(high)]);
        self.nodes.push(Node { role: Role::Below(high[0].0), successors })
    }
}

/// A step of a structured program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statement {
    /// Runs a block, up to its test.
    Run(Block),
    /// Branches on the test of the block that has just run.
    If(Block),
    /// Branches on a flag, and clears it. Its `Else` is empty.
    Guard(Flag),
    Else,
    EndIf,
    /// Starts the loop that this block heads.
    Loop(Block),
    /// Goes round again if the flag is set, and clears it.
    Repeat(Flag),
    /// Leaves for a block further on, or for a loop's header. Sets [`Structure::flag`], if any.
    Jump {
        target: Block,
        back: bool,
    },
    /// Ends the program: nothing further on will run.
    Stop,
}

/// Says that a jump is under way. All are clear at the start, and whenever a block runs.
pub type Flag = u32;

pub struct Structure {
    pub statements: Vec<Statement>,
    /// The reachable blocks. All jumps go forward in it, but those to the header of a loop.
    pub order: Vec<Block>,
    pub flag_count: u32,
    /// The flags of jumps forward and back to each block.
    flags: SecondaryMap<Block, [Option<Flag>; 2]>,
}

impl Structure {
    /// The flag that a [`Statement::Jump`] sets.
    pub fn flag(&self, target: Block, back: bool) -> Option<Flag> {
        self.flags[target][usize::from(back)]
    }
}

/// Structures a graph, adding blocks to it where a loop has several entries.
///
/// Gives `None` if loops nest more than [`MAX_LOOP_DEPTH`] deep.
pub fn structure(graph: &mut Graph) -> Option<Structure> {
    let loops = loops::find(graph)?;
    Some(layout::lay_out(graph, loops))
}
