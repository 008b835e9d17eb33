//! The front end for GCN2 and RDNA2 machine code.

#[cfg(test)]
mod coverage;
mod flow;
pub(crate) mod isa;
mod lift;
#[cfg(all(test, feature = "cli"))]
mod reference;
mod source;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod variables;

pub use flow::{Extent, address_in, measure};
#[cfg(feature = "cli")]
pub use lift::disassemble;
pub use lift::{Lifted, lift};
pub use source::{Guard, Pointer, Source};
