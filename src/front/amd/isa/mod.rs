//! The instruction sets: opcode table, decoder and disassembler.
//!
//! [`decode`] gives an [`Instruction`], whose [`Kind`] holds an operation and its operands in a
//! shape that is the same for every generation and encoding. An ALU operation such as
//! [`Valu::FAdd`] covers all its types; the instruction's [`Signature`] says which they are.

mod decode;
#[cfg(any(test, fuzzing))]
mod example;
mod instruction;
mod op;
mod operand;
mod registers;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use decode::{decode, decode_into};
#[cfg(any(test, fuzzing))]
pub use example::{Dice, Shape, example, varied};
pub use instruction::*;
pub use op::*;
pub use operand::*;
pub use registers::{Registers, Usage};
#[cfg(any(test, feature = "cache"))]
pub use table::rows;
pub use table::{Encoding, Row, Signature, Trait};
#[cfg(any(test, feature = "cli"))]
pub use text::program::listing;
pub use text::{disassemble, sgprs};
