//! Analyses and rewrites of the IR. `pipeline` has their order.

pub(crate) mod arithmetic;
pub(crate) mod choices;
pub(crate) mod formats;
pub(crate) mod lanes;
pub(crate) mod lower;
pub(crate) mod portable;
pub(crate) mod stages;
pub(crate) mod sync;
pub(crate) mod waves;
