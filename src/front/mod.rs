//! Front ends: guest code in, IR out.

pub(crate) mod amd;
mod structure;
