//! What `resolve` gives for one draw.

use std::ops::Range;

use super::Key;
use crate::BufferDescriptor;

/// A draw's descriptors, constants and key. Reuse it, and `resolve` allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Resolved {
    pub(super) key: Key,
    pub(super) constants: Vec<u32>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) reads: Vec<Range<u64>>,
}

/// A buffer whose descriptor is known at draw time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub(super) descriptor: BufferDescriptor,
}

impl Resolved {
    /// An empty result, for [`Plan::resolve`](crate::Plan::resolve) to fill.
    pub fn new() -> Self {
        Self::default()
    }

    /// The variant of the shader that this draw needs.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The user data, and all that was read or computed from it.
    pub fn constants(&self) -> &[u32] {
        &self.constants
    }

    /// The buffers whose descriptors are known.
    pub fn buffers(&self) -> &[Buffer] {
        &self.buffers
    }

    /// The guest memory that this result depends on.
    pub fn reads(&self) -> &[Range<u64>] {
        &self.reads
    }
}
