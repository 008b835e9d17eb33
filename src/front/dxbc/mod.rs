//! Direct3D bytecode, Shader Model 4.0 to 5.1.

mod chunk;
mod classes;
mod code;
mod container;
mod opcode;
mod operand;
mod range;
mod reflection;
mod signature;
mod text;

pub use crate::resources::{ParseRegisterError, Register, RegisterClass};
pub use classes::{ClassInstance, Classes};
pub use container::{Container, MAX_PROGRAM_WORDS, Profile, is_bytecode};
pub use reflection::{Reflection, Resource, Variable};
pub use signature::{Element, Signatures, SystemValue};
