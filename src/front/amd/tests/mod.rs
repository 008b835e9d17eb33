//! Whole programs, from their assembly to their results.

mod control_flow;
mod generator;
mod lanes;
mod random;
mod wave;
