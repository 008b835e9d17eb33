//! What a host binds to a module.

use std::ops::Range;

use super::{ImageBinding, Registers, Resolved, SamplerBinding};
use crate::{DescriptorSource, MeshDraw, VulkanFormat};

/// The part of a pipeline layout that a module may use.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Layout {
    /// The descriptor set of all bindings.
    pub set: u32,
    /// The number of the first binding. The others follow without gaps.
    pub first_binding: u32,
    /// Bytes of push constants, from and to multiples of four. It may be empty.
    pub push_constants: Range<u32>,
}

impl Default for Layout {
    /// Set 0 from binding 0, and the 128 bytes of push constants that every device has.
    fn default() -> Self {
        Self { set: 0, first_binding: 0, push_constants: 0..128 }
    }
}

impl Layout {
    /// Leaves to the next module the bindings and push constants that one has not taken.
    pub(crate) fn step_past(&mut self, bindings: &[Binding], constants: &ConstantBlock) {
        let next = bindings.iter().map(|binding| binding.number + 1);
        self.first_binding = next.fold(self.first_binding, u32::max);
        self.push_constants.start = self.push_constants.start.max(constants.push_range().end);
    }
}

/// A descriptor that a module uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Binding {
    /// Its descriptor set.
    pub set: u32,
    /// Its number within the set.
    pub number: u32,
    /// What to bind.
    pub kind: BindingKind,
    /// Whether the module may write through it.
    pub written: bool,
    /// The Direct3D registers that it stands for.
    pub registers: Option<Registers>,
}

/// What a binding holds. It is a storage buffer unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingKind {
    /// The guest memory that [`Buffer::range`](crate::Buffer::range) gives.
    #[non_exhaustive]
    Buffer {
        /// Its place in [`Resolved::buffers`].
        index: u32,
    },
    /// An array, with an element like [`Buffer`](Self::Buffer) for each of a run of buffers.
    #[non_exhaustive]
    Buffers {
        /// The place of the first in [`Resolved::buffers`].
        first: u32,
        /// The length of the array.
        count: u32,
    },
    /// A sampled image or a storage image, or an array of them.
    Image(ImageBinding),
    /// A sampler, or an array of them.
    Sampler(SamplerBinding),
    /// A uniform or storage texel buffer: a typed buffer of Direct3D's. Its view type is `D1`.
    TexelBuffer(ImageBinding),
    /// A uniform buffer: a constant buffer of Direct3D's.
    #[non_exhaustive]
    UniformBuffer {
        /// How much of it the module may read.
        bytes: u32,
    },
    /// A raw or structured buffer of Direct3D's, bound at the exact size of its view.
    StorageBuffer,
    /// The one word that is the counter of an unordered access view.
    Counter,
    /// A uniform buffer that has [`Classes::link`](crate::dxbc::Classes::link) of each interface
    /// slot in turn.
    #[non_exhaustive]
    ClassInstances {
        /// Its size.
        bytes: u32,
    },
    /// [`Directory::words`](crate::Directory::words).
    Directory,
    /// Takes the descriptors that the directory lacked.
    DirectoryMisses,
    /// [`ConstantBlock::overflow`].
    Constants,
    /// Maps guest pages to device addresses.
    PageTable,
    /// Takes the pages that the page table lacked.
    Misses,
    /// The 64 KiB of the global data share.
    Gds,
    /// The draw that a mesh shader stands for: a `VkDrawIndirectCommand`, or with indices a
    /// `VkDrawIndexedIndirectCommand`.
    DrawCommand(MeshDraw),
    /// That draw's index buffer.
    Indices,
    /// LDS that the device's shared memory cannot hold. It need not be cleared.
    #[non_exhaustive]
    SharedMemory {
        /// Its size, for each workgroup of the dispatch.
        bytes_per_group: u32,
    },
    /// On a target without device addresses, the pages that the page table maps. An entry's device
    /// address is a byte offset in this buffer.
    Pages,
    /// On a target that is not Vulkan's, the texels of a texel buffer or of a storage image that
    /// it lacks. They are tightly packed, row after row and layer after layer.
    #[non_exhaustive]
    Texels {
        /// The view that they are copied from, and back to.
        image: ImageBinding,
        /// Their format.
        format: VulkanFormat,
        /// Whether four words come first, as they do for an image: its size along each of its
        /// coordinates, of which a layer is the last, and any value in the rest.
        has_size: bool,
    },
    /// On a target that is not Vulkan's, a uniform buffer of four words: the draw's base vertex,
    /// its base instance, its number within its command, and one that is not read.
    DrawParameters,
    /// On a target that is not Vulkan's, 1 KiB through which a pixel finds out if it is a helper.
    /// It need not be cleared.
    Probe,
}

impl Binding {
    /// Whether it is an array of descriptors.
    pub(crate) fn is_array(&self) -> bool {
        match self.kind {
            BindingKind::Buffers { .. }
            | BindingKind::Image(ImageBinding { source: DescriptorSource::Directory(_), .. })
            | BindingKind::Sampler(SamplerBinding {
                source: DescriptorSource::Directory(_), ..
            }) => true,
            _ => self.registers.is_some_and(|registers| registers.count != Some(1)),
        }
    }
}

impl BindingKind {
    /// The size of [`Probe`](Self::Probe).
    pub(crate) const PROBE_WORDS: u32 = 256;
    /// How many words the size of [`Texels`](Self::Texels) takes.
    pub(crate) const SIZE_WORDS: u32 = 4;

    /// How many rows of four words it has, if it is a uniform buffer.
    #[cfg(feature = "naga")]
    pub(crate) const fn uniform_rows(self) -> Option<u32> {
        match self {
            Self::UniformBuffer { bytes } | Self::ClassInstances { bytes } => Some(bytes / 16),
            Self::DrawParameters => Some(1),
            _ => None,
        }
    }

    /// What it stands for, if it holds texels in a buffer, and else itself.
    #[cfg(feature = "cli")]
    pub(crate) fn viewed(self) -> Self {
        match self {
            Self::Texels { image, has_size: true, .. } => Self::Image(image),
            Self::Texels { image, .. } => Self::TexelBuffer(image),
            other => other,
        }
    }

    /// The places in [`Resolved::buffers`] of what it holds. It is empty for all but buffers.
    pub fn buffers(self) -> Range<u32> {
        match self {
            Self::Buffer { index } => index..index.saturating_add(1),
            Self::Buffers { first, count } => first..first.saturating_add(count),
            _ => 0..0,
        }
    }
}

/// The words of a draw's [constants](Resolved::constants) that a module reads, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ConstantBlock {
    pub(super) sources: Vec<u32>,
    pub(super) push_offset: u32,
    pub(super) push_words: usize,
}

impl ConstantBlock {
    /// A block that fills these bytes of push constants.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn pushing(bytes: Range<u32>) -> Self {
        let push_words = bytes.len() / 4;
        Self { sources: vec![0; push_words], push_offset: bytes.start, push_words }
    }

    /// For each word of the block, its index in [`Resolved::constants`].
    pub fn sources(&self) -> &[u32] {
        &self.sources
    }

    /// The bytes of push constants that the block starts with. It may be empty.
    pub fn push_range(&self) -> Range<u32> {
        self.push_offset..self.push_offset + 4 * self.push_words as u32
    }

    /// The words to put in the [`push_range`](Self::push_range).
    pub fn pushed<'a>(&'a self, draw: &'a Resolved) -> impl ExactSizeIterator<Item = u32> + 'a {
        gather(&self.sources[..self.push_words], draw)
    }

    /// The rest of the block, for the binding of kind [`BindingKind::Constants`].
    pub fn overflow<'a>(&'a self, draw: &'a Resolved) -> impl ExactSizeIterator<Item = u32> + 'a {
        gather(&self.sources[self.push_words..], draw)
    }
}

fn gather<'a>(sources: &'a [u32], draw: &'a Resolved) -> impl ExactSizeIterator<Item = u32> + 'a {
    sources.iter().map(|&source| draw.constants().get(source as usize).copied().unwrap_or(0))
}
