//! Direct3D bytecode: Shader Model 4.0 to 5.1.

pub use crate::front::dxbc::{
    ClassInstance, Classes, Container, Element, MAX_PROGRAM_WORDS, ParseRegisterError, Profile,
    Reflection, Register, RegisterClass, Resource, Signatures, SystemValue, Variable, is_bytecode,
};
