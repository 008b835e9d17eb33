//! The front end for GCN2 and RDNA2 machine code.

pub(crate) mod isa;
mod lift;
mod source;

pub use lift::{Lifted, lift};
pub use source::Source;
