//! The order of the passes, and why.

pub mod dxbc;
mod pairs;
pub mod portable;

pub use pairs::lower_all;

use crate::back;
use crate::front::amd;
use crate::ir::{self, Builder, Function, Level, Modes, Setup, Type};
use crate::module::Interface;
use crate::passes::{
    choices, lanes,
    lower::Lower,
    stages::{
        Stages, barycentrics, mesh,
        tessellation::{clear_stale_registers, pages},
    },
    sync,
    waves::{self, Placement},
};
use crate::resources::{self, Resources};
use crate::{
    Api, BindingKind, Debugging, Error, GuestMemory, Key, Module, Options, Place, Program, Shader,
    Stage, Strategy,
};

/// A function of host operations alone, ready for a writer or the interpreter.
pub struct Lowered {
    pub func: Function,
    pub interface: Interface,
}

impl Lowered {
    /// A stage that binds nothing, and was generated to serve the one with this interface.
    fn generated(func: Function, served: &Interface) -> Self {
        let interface = Interface { provenance: served.provenance, ..Interface::unbound(&func) };
        Self { func, interface }
    }
}

/// Everything that depends on the program alone.
pub fn lift(
    program: &Program,
    memory: &dyn GuestMemory,
    debugging: Option<&Debugging>,
) -> Result<Shader, Error> {
    let shader = analyse(program, amd::lift(program, memory, true, debugging)?)?;
    if shader.source.full_wave && shader.lanes.needs_wave().is_some() {
        return analyse(program, amd::lift(program, memory, false, debugging)?);
    }
    Ok(shader)
}

fn analyse(program: &Program, lifted: amd::Lifted) -> Result<Shader, Error> {
    let amd::Lifted { source, mut func, notes } = lifted;
    if has_geometry_half(source.stage, &func) {
        clear_stale_registers(&mut func);
    }
    // Most masks and old register values are dead, and would only mislead the analyses.
    ir::remove_dead_code(&mut func);
    check(&func, "lift", Level::Guest);
    let lanes = lanes::analyse(&func);
    let hazards = sync::Hazards::find(&func, &lanes);
    let (plan, trace) = resources::plan(&func, program, &source)?;
    Ok(Shader { source, func, lanes, hazards, plan, trace, notes })
}

fn has_geometry_half(stage: Stage, func: &Function) -> bool {
    matches!((stage, func.setup.modes), (Stage::Domain, Modes::Geometry(_)))
}

/// Everything that depends on the key and the host.
pub fn lower(shader: &Shader, key: &Key, options: &Options) -> Result<Lowered, Error> {
    match options.target.api {
        Api::Vulkan => lower_as(shader, shader.func.setup, key, options),
        _ => portable::lower(shader, key, options),
    }
}

/// The same for any of the host stages that a program is spread over.
fn lower_as(shader: &Shader, setup: Setup, key: &Key, options: &Options) -> Result<Lowered, Error> {
    options.scale.check()?;
    let mut notes = shader.notes.clone();
    let hazard = shader.hazards.first().map(|access| shader.func.offset(access));
    let forced_by = shader.lanes.needs_wave().or(hazard);
    let needs_wave = forced_by.is_some() || options.force_waves && !shader.source.full_wave;
    let mesh = mesh::Shape::of(shader, options)?;
    let setup = mesh.map_or(setup, |shape| shape.setup);
    let placement = Placement::choose(setup, needs_wave, &options.target)?;

    // One copy lowers every guest operation, so that the builder folds across all of them.
    let b = Builder::new(placement.setup(), shader.func.len() * 3 / 2);
    let undefined = b.undef(Type::B32);
    let mut resources = Resources::new(&b, shader, key, options, placement.flow())?;
    let stages = match mesh {
        Some(shape) => {
            let (thread, binder) = (placement.thread(&b), &mut resources.binder);
            Stages::Mesh(Box::new(mesh::Mesh::begin(shader, shape, thread, binder, options)?))
        }
        None => Stages::begin(shader, || placement.launched(&b), options)?,
    };
    let mut lowering =
        Lower::new(&b, shader, options, placement, &stages, &mut resources, &mut notes);
    ir::rewrite(&shader.func, &b, &mut lowering)?;
    stages.end();
    let (mut binder, mut attributes) = resources.finish();
    let mut func = b.finish();
    // Only now are the votes gone that hide which branches exclude each other.
    choices::skip_decided(&mut func, undefined);
    match has_geometry_half(shader.stage(), &shader.func) {
        true => ir::remove_dead_code_and_loops(&mut func),
        false => ir::remove_dead_code(&mut func),
    }
    check(&func, "lower", placement.level());
    // The rest sees host operations alone, and most shaders need none of it.
    if let Some(fitted) = placement.fit(&func)? {
        func = tidy(fitted, "fit waves");
    }
    // After fitting, which may put the whole shader under a branch.
    if let Some(uniform) = sync::make_barriers_uniform(&func)? {
        func = tidy(uniform, "barriers");
    }
    if placement.strategy == Strategy::Emulated {
        func = tidy(waves::emulate(&func)?, "emulate waves");
    }

    if let Modes::Hull(_) = setup.modes {
        func = tidy(pages::publish(&func, &options.pipeline.tessellation)?, "publish the patch");
    }
    if let Some(private) = sync::make_share_private(&mut func, placement.share_copies())? {
        func = tidy(private, "private LDS");
    }
    // After the barriers, whose votes take shared memory too.
    if sync::needs_buffer(&func, &options.target) {
        let bind =
            |bytes_per_group| binder.bind(BindingKind::SharedMemory { bytes_per_group }, true);
        func = tidy(sync::move_to_buffer(&func, bind)?, "move LDS");
    }

    func.setup.buffers_overlap = key.has_overlap();
    let (bindings, constants) = binder.finish()?;
    if !attributes.is_empty() {
        let inputs = func.live_varyings().inputs;
        let is_read = |at| inputs.iter().any(|it| it.live && it.place == Place::Location(at));
        attributes.retain(|attribute| is_read(attribute.location));
    }
    let interface = Interface {
        stage: shader.source.stage,
        group_size: func.setup.group_size,
        strategy: placement.strategy,
        forced_by: forced_by.map(|offset| shader.source.location(offset)),
        subgroup_size: placement.subgroup_size(),
        bindings,
        constants,
        attributes,
        notes,
        provenance: Some(shader.source.provenance()),
        rules: <_>::default(),
    };
    Ok(Lowered { func, interface })
}

/// Writes a lowered function, after any stage that it needs before it on this host.
pub fn write(lowered: Lowered, options: &Options) -> Result<Vec<Module>, Error> {
    let Lowered { func, interface } = lowered;
    let Some(pair) = barycentrics::emulate(&func, options)? else {
        return Ok(vec![back::write(&func, interface, options)?]);
    };
    let [geometry, pixel] = pair.map(|func| tidy(func, "barycentrics"));
    let geometry = Lowered::generated(geometry, &interface);
    let generated = back::write(&geometry.func, geometry.interface, options)?;
    Ok(vec![generated, back::write(&pixel, interface, options)?])
}

/// Ends a pass that gives host operations.
fn tidy(mut func: Function, pass: &str) -> Function {
    ir::remove_dead_code(&mut func);
    check(&func, pass, Level::Host);
    func
}

/// Runs the verifier in debug builds, and shows the function to a replay.
fn check(func: &Function, pass: &str, level: Level) {
    #[cfg(feature = "cli")]
    if let Some(journal) = func.debug.as_ref().and_then(|debug| debug.journal.as_ref()) {
        journal.record(pass, func);
    }
    if cfg!(any(test, debug_assertions))
        && let Err(flaw) = ir::verify(func, level)
    {
        panic!("{func}\nafter `{pass}`, at {:#x}, {flaw}", func.offset(flaw.value));
    }
}
