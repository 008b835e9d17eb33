//! Runs a request: on the interpreter, or on a Vulkan device.

pub mod host;
mod interpreter;
mod runner;
#[cfg(test)]
pub mod testing;
pub mod vulkan;

use std::ops::Range;

pub use interpreter::Interpreter;
pub use runner::{Outcome, Runner};

/// One dispatch as a device sees it. Both runners take this, so they are bound alike.
#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    pub groups: [u32; 3],
    /// All the memory that the shader can reach. It is one allocation, so aliases stay aliases.
    pub arena: Vec<u32>,
    /// The places in `arena` of 64-bit byte offsets, to which the runner adds the arena's address.
    pub pointers: Vec<usize>,
    pub push_constants: Vec<u32>,
    /// What is bound to each of the module's bindings.
    pub bindings: Vec<Bound>,
}

/// The contents of a binding.
#[derive(Clone, Debug)]
pub enum Bound {
    /// These words of the arena, which are aligned as the target needs. Never empty.
    Buffer(Range<usize>),
}
