//! The front end for GCN2 and RDNA2 machine code.

#[cfg(test)]
mod coverage;
mod flow;
#[cfg(feature = "cli")]
mod graph;
pub(crate) mod isa;
mod lift;
mod listing;
mod probes;
#[cfg(all(test, feature = "cli"))]
pub(crate) mod reference;
mod source;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod variables;

pub use flow::{Extent, address_in, measure};
pub use lift::{Lifted, lift};
use listing::listing;
pub use source::{Guard, Pointer, Source};
#[cfg(feature = "cli")]
pub use {
    graph::{decode, graph, listing_around},
    lift::{COPY_SHADER, disassemble},
};
