//! Direct3D bytecode: Shader Model 4.0 to 5.1, in all six stages.
//!
//! A container says all that its module depends on, so one call takes the place of the three.
//!
//! ```
//! use wavelift::{Options, dxbc};
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dxbc/shaders/cover.vs_5_0.dxbc");
//! let bytes = std::fs::read(path)?;
//! let module = dxbc::compile(&bytes, &Options::default())?;
//! let reflection = dxbc::Container::parse(&bytes)?.reflection()?;
//! for binding in module.bindings() {
//!     let resource = binding.registers.and_then(|registers| reflection.at(registers.first));
//!     println!("{}.{}: {:?}", binding.set, binding.number, resource.map(|it| &it.name));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use crate::front::dxbc::{
    Bindable, BoundSize, ClassInstance, Classes, Container, Element, Placement, Profile,
    Reflection, Resource, Rule, Settings, Signatures, StreamOutput, SystemValue, Variable,
};
use crate::pipeline::dxbc::LoweredShader;
use crate::pipeline::{self, Lowered};
pub use crate::resources::{ParseRegisterError, Register, RegisterClass, Registers};
use crate::{Error, Module, Options, back};

/// Compiles one shader. Each input and output has its register as its location, unless
/// [`PipelineState::previous`](crate::PipelineState::previous) links the inputs as [`link`] does.
pub fn compile(bytes: &[u8], options: &Options) -> Result<Module, Error> {
    Ok(link(&[bytes], options)?.swap_remove(0))
}

/// Compiles shaders of one pipeline, given in any order, and gives their modules in its order.
///
/// Each input goes where the stage before has the output with its semantic, and reads zero if
/// there is none. No two modules share a binding.
pub fn link(shaders: &[&[u8]], options: &Options) -> Result<Vec<Module>, Error> {
    write(pipeline::dxbc::lower(shaders, options)?, options)
}

pub(crate) fn write(stages: Vec<LoweredShader>, options: &Options) -> Result<Vec<Module>, Error> {
    let write =
        |Lowered { func, interface }, options: &Options| back::write(&func, interface, options);
    let mut modules = Vec::with_capacity(stages.len());
    for stage in stages {
        #[cfg(feature = "naga")]
        let reflection = stage.reflection.clone();
        let (module, _) = stage.finish(options, write)?;
        #[cfg(feature = "naga")]
        let module = back::naga::link(module, reflection, modules.last_mut());
        modules.push(module);
    }
    Ok(modules)
}
