//! The C API. `include/wavelift.h` is generated from this crate, comments and all.
//!
//! A struct grows only at its end, from its old `sizeof` on, by fields whose zero keeps the old
//! behaviour. An enum grows only at its end.

#![allow(
    clippy::missing_safety_doc,
    unsafe_op_in_unsafe_fn,
    reason = "all unsafety here is one contract, which heads the C header"
)]

mod boundary;
mod cache;
mod debugging;
mod directory;
mod draw;
mod dxbc;
mod enums;
mod error;
mod images;
mod mirror;
mod module;
mod options;
mod pipeline;
mod program;
mod shader;
mod target;
#[cfg(test)]
mod tests;

use std::ffi::c_char;

/// The library's version, such as "0.1.0". The text lasts forever.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Rises whenever the same input may give another module. It belongs in a host's own cache keys.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_output_version() -> u32 {
    wavelift::OUTPUT_VERSION
}
