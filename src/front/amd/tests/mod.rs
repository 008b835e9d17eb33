//! Whole programs, from their assembly to their results.

mod control_flow;
mod lanes;
