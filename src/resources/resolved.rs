//! What `resolve` gives for one draw.

use std::ops::Range;

use super::{Buffer, Key};
use crate::{ImageDescriptor, SamplerDescriptor};

/// A draw's descriptors, constants and key. Reuse it, and `resolve` allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Resolved {
    pub(super) key: Key,
    pub(super) constants: Vec<u32>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) images: Vec<ImageDescriptor>,
    pub(super) samplers: Vec<SamplerDescriptor>,
    pub(super) reads: Vec<Range<u64>>,
}

impl Resolved {
    /// An empty result, for [`Plan::resolve`](crate::Plan::resolve) to fill.
    pub fn new() -> Self {
        Self::default()
    }

    /// The variant of the shader that this draw needs. After a failure, `compile` refuses it.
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

    /// The images whose descriptors are known. One that no binding names may be rubbish.
    pub fn images(&self) -> &[ImageDescriptor] {
        &self.images
    }

    /// The samplers whose descriptors are known.
    pub fn samplers(&self) -> &[SamplerDescriptor] {
        &self.samplers
    }

    /// The guest memory that this result depends on. Ranges may overlap, or be empty.
    pub fn reads(&self) -> &[Range<u64>] {
        &self.reads
    }

    /// Makes a buffer end after `bytes` at the latest, for a host that cannot bind all of it.
    /// What lies past them is out of range. This changes the constants, but not the key.
    pub fn truncate_buffer(&mut self, index: u32, bytes: u64) {
        if let Some(buffer) = self.buffers.get_mut(index as usize) {
            buffer.truncate(bytes, &mut self.constants);
        }
    }

    pub(super) fn clear(&mut self) {
        self.key.0.clear();
        self.constants.clear();
        self.buffers.clear();
        self.images.clear();
        self.samplers.clear();
        self.reads.clear();
    }
}
