//! Every module that a test makes goes through `spirv-val`.

#[cfg(feature = "cli")]
mod behaviour;
#[cfg(feature = "cli")]
mod operations;
#[cfg(feature = "cli")]
mod random;
mod shape;

use std::process::Command;

use crate::ir::{Function, Level, verify};
use crate::module::Interface;
use crate::testing::pipe;
use crate::{Binding, BindingKind, ConstantBlock, Error, Module, Options, Stage, Strategy, Target};

/// Writes a function that has two buffers, and two words of push constants.
pub fn compile(func: &Function, target: &Target) -> Result<Module, Error> {
    verify(func, Level::Host).unwrap();
    let binding = |index| Binding {
        set: 1,
        number: 2 + index,
        kind: BindingKind::Buffer { index },
        written: true,
        registers: None,
    };
    let interface = Interface {
        attributes: Vec::new(),
        stage: Stage::Compute,
        group_size: func.setup.group_size,
        strategy: Strategy::Lane,
        forced_by: None,
        subgroup_size: Some(func.setup.lanes).filter(|&lanes| lanes > 0),
        bindings: vec![binding(0), binding(1)],
        constants: ConstantBlock::pushing(16..24),
        notes: <_>::default(),
        provenance: None,
        rules: <_>::default(),
    };
    let module = super::write(func, interface, &Options::new(target.clone()))?;
    let (_, errors) = tool(Command::new("spirv-val").args(["--target-env", "vulkan1.3"]), &module);
    assert!(errors.is_empty(), "{errors}\n{func}\n{}", listing(&module));
    Ok(module)
}

pub fn parse(text: &str) -> Function {
    text.parse().unwrap()
}

fn tool(command: &mut Command, module: &Module) -> (Vec<u8>, String) {
    let bytes: Vec<_> = module.spirv().iter().flat_map(|word| word.to_le_bytes()).collect();
    pipe(command.arg("-"), &bytes)
}

fn listing(module: &Module) -> String {
    let (text, _) = tool(Command::new("spirv-dis").args(["--no-header", "--no-indent"]), module);
    String::from_utf8(text).unwrap()
}
