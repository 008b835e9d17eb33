//! Decoders of the guest's resource descriptors: V# (buffers), T# (images) and S# (samplers).
//!
//! A decoder is a copy of the words, and each accessor extracts its field when asked. Any words
//! decode: the guest may leave rubbish in a descriptor that a draw never uses.

mod buffer;
pub(crate) mod field;
mod format;
mod format_table;
mod image;
mod sampler;

pub use buffer::{BufferDescriptor, RangeCheck};
pub(crate) use format::{Component, Encoding, NumberKind};
pub use format::{Format, NumericClass, Swizzle, VulkanFormat};
pub(crate) use image::CUBE_FACES;
pub use image::{ImageDescriptor, ImageType, ViewType};
pub use sampler::{AddressMode, BorderColor, CompareOp, Filter, Reduction, SamplerDescriptor};
