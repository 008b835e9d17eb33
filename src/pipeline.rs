//! The order of the passes, and why.

use crate::front::amd;
use crate::ir::{self, Builder, Function, Level};
use crate::module::Interface;
use crate::passes::{lanes, lower::Lower};
use crate::{Error, GuestMemory, Key, Options, Plan, Program, Shader, Strategy};

/// A function of host operations alone, ready for a writer or the interpreter.
pub struct Lowered {
    pub func: Function,
    pub interface: Interface,
}

/// Everything that depends on the program alone.
pub fn lift(program: &Program, memory: &dyn GuestMemory) -> Result<Shader, Error> {
    let amd::Lifted { source, mut func, notes } = amd::lift(program, memory)?;
    // Most masks and old register values are dead, and would only mislead the analyses.
    ir::remove_dead_code(&mut func);
    check(&func, "lift", Level::Guest);
    let lanes = lanes::analyse(&func);
    Ok(Shader { source, func, lanes, plan: Plan::new(), notes })
}

/// Everything that depends on the key and the host.
pub fn lower(shader: &Shader, _key: &Key, options: &Options) -> Result<Lowered, Error> {
    let mut notes = shader.notes.clone();
    let alone = shader.lanes.needs_wave().is_none() && !options.force_waves;

    // One copy lowers every guest operation, so that the builder folds across all of them.
    let b = Builder::new(shader.func.setup, shader.func.len() * 3 / 2);
    ir::rewrite(&shader.func, &b, &mut Lower::new(&b, shader, options, alone, &mut notes))?;
    let mut func = b.finish();
    ir::remove_dead_code(&mut func);
    check(&func, "lower", Level::Host);

    let interface = Interface {
        stage: shader.source.stage,
        group_size: func.setup.group_size,
        strategy: if alone { Strategy::Lane } else { Strategy::Native },
        forced_by: shader.lanes.needs_wave().map(|offset| shader.source.location(offset)),
        subgroup_size: None,
        bindings: Vec::new(),
        constants: Default::default(),
        notes,
    };
    Ok(Lowered { func, interface })
}

/// Runs the verifier in debug builds.
fn check(func: &Function, pass: &str, level: Level) {
    if cfg!(any(test, debug_assertions))
        && let Err(flaw) = ir::verify(func, level)
    {
        panic!("{func}\nafter `{pass}`, at {:#x}, {flaw}", func.offset(flaw.value));
    }
}
