//! Recompiles PS4 and PS5 GPU shader binaries to Vulkan SPIR-V.

mod error;
mod front;
mod program;

pub use error::{Error, ErrorKind, Phase};
pub use program::{ComputeState, GuestMemory, Isa, NoMemory, Program, Stage, StageState, WaveSize};
