//! The semantics of the scalar and vector ALUs.
//!
//! `scalar` and `vector` each have one exhaustive match, whose arms call the small functions of a
//! family. Those see only values: `sources` and `results` apply the encodings' modifiers, halves
//! and float modes around them.

mod bits;
mod compare;
mod convert;
mod division;
mod float;
mod hardware;
mod integer;
mod media;
mod mode;
mod operands;
mod results;
mod scalar;
mod sources;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod trig_preop;
mod vector;
mod wide;

pub use operands::{PRIVATE_APERTURE, SHARED_APERTURE};

use crate::{Error, ErrorKind, Phase};

/// The error for an operation on masks, lanes or register numbers, which is lifted elsewhere.
fn misrouted() -> Error {
    Error::new(ErrorKind::Internal, Phase::Lift, "the instruction is not plain arithmetic")
}
