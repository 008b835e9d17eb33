//! Direct3D bytecode, Shader Model 4.0 to 5.1.

mod chunk;
mod classes;
mod code;
mod container;
#[cfg(feature = "cli")]
mod graph;
mod lift;
mod numbering;
mod opcode;
mod operand;
mod range;
mod reflection;
mod rule;
mod settings;
mod signature;
#[cfg(test)]
pub mod tests;
mod text;

use crate::resources::{Register, RegisterClass};
pub use classes::{ClassInstance, Classes};
pub use code::Code;
#[cfg(feature = "cli")]
pub use container::is_bytecode;
pub use container::{Container, Profile};
pub use lift::{Lifted, Neighbours, Probes, lift};
pub use numbering::{Unplaced, assign};
#[cfg(all(any(test, fuzzing), feature = "cli", feature = "cache"))]
pub use opcode::Opcode;
pub use reflection::{Reflection, Resource, Variable};
pub use rule::{Rule, Rules};
pub use settings::{Bindable, BoundSize, Placement, Settings, StreamOutput};
pub use signature::{Element, Signatures, SystemValue};
