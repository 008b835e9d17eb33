//! The passes for Direct3D shaders. They have no waves and no plan, and the target is known from
//! the start, so the lifter gives host operations at once.

use std::borrow::Cow;

use super::portable::{self, Numbers};
use super::{Lowered, tidy};
use crate::front::dxbc::{
    self, Bindable, Code, Container, Lifted, Neighbours, Probes, Rule, Unplaced,
};
use crate::module::Interface;
use crate::passes::{arithmetic, sync};
use crate::{
    Api, Debugging, Error, ErrorKind, Modes, Options, Phase, Provenance, SourceFormat, Stage,
    Strategy,
};

/// The stages in the order in which they run.
const ORDER: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

/// One shader of a pipeline, ready for a writer or the interpreter.
pub struct LoweredShader {
    pub lowered: Lowered,
    /// The names for a naga module. A container whose reflection is broken has none.
    #[cfg(feature = "naga")]
    pub reflection: Option<dxbc::Reflection>,
    code: Code,
    bindables: Vec<Bindable>,
    is_precise: bool,
}

/// Gives the shaders in the pipeline's order.
pub fn lower(shaders: &[&[u8]], options: &Options) -> Result<Vec<LoweredShader>, Error> {
    lower_debugging(shaders, options, None)
}

/// The same, where the first of `shaders` may print.
pub fn lower_debugging(
    shaders: &[&[u8]],
    options: &Options,
    debugging: Option<&Debugging>,
) -> Result<Vec<LoweredShader>, Error> {
    let mut containers: Vec<_> =
        shaders.iter().copied().map(Container::parse).collect::<Result<_, _>>()?;
    let first = containers.first().map(|container| container.profile().stage);
    let silent = debugging.map(Debugging::silent);
    containers.sort_by_key(|it| ORDER.iter().position(|&stage| stage == it.profile().stage));
    let stated = options.pipeline.previous.as_ref().map(|previous| &previous.varyings[..]);
    let mut stages: Vec<LoweredShader> = Vec::with_capacity(containers.len());
    for (at, container) in containers.iter().enumerate() {
        let next = containers.get(at + 1).map(|next| next.profile().stage);
        check_sequence(container.profile().stage, next)?;
        let previous = stages.last().map(|stage| &stage.lowered.func);
        let neighbours = Neighbours {
            previous: previous.map(|func| &func.varyings.outputs[..]).or(stated),
            makes_points: previous
                .is_some_and(|func| matches!(func.setup.modes, Modes::Hull(it) if it.point_mode)),
            feeds_rasterizer: next.is_none_or(|next| next == Stage::Pixel),
        };
        let is_first = Some(container.profile().stage) == first;
        let debugging = if is_first { debugging } else { silent.as_ref() };
        let stage = lower_one(container, neighbours, options, debugging);
        stages.push(
            stage.map_err(|error| error.in_shader(container.profile().stage, container.hash()))?,
        );
    }

    let waiting = stages.iter_mut().flat_map(|LoweredShader { lowered, bindables, .. }| {
        let Interface { stage, ref mut bindings, .. } = lowered.interface;
        bindings.iter_mut().zip(bindables).map(move |(binding, &mut what)| Unplaced {
            stage,
            what,
            binding,
        })
    });
    dxbc::assign(waiting.collect(), &options.direct3d)?;

    if options.target.api != Api::Vulkan {
        let mut numbers =
            Numbers::after(stages.iter().flat_map(|it| &it.lowered.interface.bindings), 0);
        for LoweredShader { lowered, code, .. } in &mut stages {
            let hash = hash_of(lowered);
            portable::adapt(lowered, options, &mut numbers)
                .map_err(|error| locate(error, code, hash))?;
        }
    }
    Ok(stages)
}

fn check_sequence(stage: Stage, next: Option<Stage>) -> Result<(), Error> {
    let Some(next) = next else { return Ok(()) };
    if stage == next || next == Stage::Compute || (stage == Stage::Hull) != (next == Stage::Domain)
    {
        let reason = format!("a {stage} shader cannot be linked to a {next} shader");
        return Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason));
    }
    Ok(())
}

fn lower_one(
    container: &Container,
    neighbours: Neighbours,
    options: &Options,
    debugging: Option<&Debugging>,
) -> Result<LoweredShader, Error> {
    let code = container.decode()?;
    let probes = debugging.map(|it| Probes::new(it, container, &code)).transpose()?;
    let Lifted { func, bindings, bindables, rules, notes, is_precise } =
        dxbc::lift(&code, container.signatures()?, neighbours, options, arithmetic::lower, probes)?;
    let mut func = tidy(func, "lift");
    // The shader's own barriers are in uniform control flow, but the added ones may not be.
    if rules.contains(Rule::LockStep)
        && let Some(uniform) = sync::make_barriers_uniform(&func)?
    {
        func = tidy(uniform, "barriers");
    }
    let format = SourceFormat::Dxbc(code.profile);
    let interface = Interface {
        attributes: Vec::new(),
        stage: code.profile.stage,
        group_size: func.setup.group_size,
        strategy: Strategy::Lane,
        forced_by: None,
        subgroup_size: None,
        bindings,
        constants: <_>::default(),
        notes,
        provenance: Some(Provenance::new(format, container.hash(), code.instruction_count())),
        rules,
    };
    Ok(LoweredShader {
        lowered: Lowered { func, interface },
        #[cfg(feature = "naga")]
        reflection: (options.target.api != Api::Vulkan)
            .then(|| container.reflection().ok())
            .flatten(),
        code,
        bindables,
        is_precise,
    })
}

impl LoweredShader {
    /// Hands it to a back end, and names the instruction in any refusal. Gives its program too.
    pub fn finish<T>(
        self,
        options: &Options,
        back_end: impl FnOnce(Lowered, &Options) -> Result<T, Error>,
    ) -> Result<(T, Code), Error> {
        let Self { lowered, code, is_precise, .. } = self;
        let mut options = Cow::Borrowed(options);
        if is_precise && !options.accuracy.unfused_mad {
            options.to_mut().accuracy.unfused_mad = true;
        }
        let hash = hash_of(&lowered);
        let result = back_end(lowered, &options).map_err(|error| locate(error, &code, hash));
        Ok((result?, code))
    }
}

fn hash_of(lowered: &Lowered) -> u64 {
    lowered.interface.provenance.map_or(0, |provenance| provenance.hash)
}

fn locate(error: Error, code: &Code, hash: u64) -> Error {
    let error = error.in_shader(code.profile.stage, hash);
    match error.offset() {
        Some(offset) => error.at_word(offset / 4).in_instruction(code.location(offset).mnemonic),
        None => error,
    }
}
