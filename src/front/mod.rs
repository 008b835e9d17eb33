//! Front ends: guest code in, IR out.

pub(crate) mod amd;
pub(crate) mod dxbc;
mod structure;
