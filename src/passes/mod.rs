//! Analyses and rewrites of the IR. `pipeline.rs` has their order.

pub(crate) mod arithmetic;
pub(crate) mod formats;
pub(crate) mod lanes;
pub(crate) mod lower;
pub(crate) mod portable;
pub(crate) mod stages;
pub(crate) mod sync;
pub(crate) mod waves;
