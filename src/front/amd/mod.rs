//! The front end for GCN2 and RDNA2 machine code.

pub(crate) mod isa;
