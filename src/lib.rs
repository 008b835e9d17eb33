//! Recompiles PS4 and PS5 GPU shader binaries to Vulkan SPIR-V.

mod descriptor;
mod error;
mod front;
mod ir;
mod program;
#[cfg(feature = "cli")]
mod request;

pub use descriptor::{
    AddressMode, BorderColor, BufferDescriptor, CompareOp, Filter, Format, ImageDescriptor,
    ImageType, NumericClass, RangeCheck, Reduction, SamplerDescriptor, Swizzle, ViewType,
    VulkanFormat,
};
pub use error::{Error, ErrorKind, Phase};
pub use program::{ComputeState, GuestMemory, Isa, NoMemory, Program, Stage, StageState, WaveSize};
