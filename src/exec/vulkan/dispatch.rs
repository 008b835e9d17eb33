//! One dispatch or draw: checked, copied to the device, run, and copied back.

use std::time::Instant;

use ash::vk;

use super::buffer::Mirrored;
use super::commands::Commands;
use super::draw::Pass;
use super::pipeline::Pipeline;
use super::stopwatch::{Stopwatch, Timing};
use super::texel_buffers::TexelBuffers;
use super::textures::Textures;
use super::{Device, Error, graphics};
use crate::exec::draw::Drawing;
use crate::exec::{Bound, Dispatch};
use crate::request::Frame;
use crate::{Feature, Module, Stage};

pub enum Work<'a> {
    Compute(&'a Module),
    Draw(&'a Drawing<'a>, &'a mut Frame),
}

/// Checks modules against the device, lays them out, and has `finish` make their pipeline.
pub fn compile<'d>(
    device: &'d Device,
    modules: &[&Module],
    bound: &[Bound],
    finish: impl FnOnce(&mut Pipeline) -> Result<(), Error>,
) -> Result<Pipeline<'d>, Error> {
    for module in modules {
        if let Some(feature) =
            module.features().iter().find(|&need| !device.target().supports(need))
        {
            return Err(Error::MissingFeature(feature));
        }
        check_module(device, module).map_err(Error::Dispatch)?;
    }
    let mut pipeline = Pipeline::new(device, modules, bound)?;
    finish(&mut pipeline)?;
    Ok(pipeline)
}

/// There is a timing if the device has timed runs.
pub fn run(
    device: &Device,
    queue: vk::Queue,
    work: Work,
    dispatch: &mut Dispatch,
) -> Result<Option<Timing>, Error> {
    let modules = match &work {
        Work::Compute(module) => &[*module][..],
        Work::Draw(drawing, _) => drawing.modules,
    };
    check(device, modules, dispatch).map_err(Error::Dispatch)?;
    let start = Instant::now();
    let mut pipeline = compile(device, modules, &dispatch.bindings, |pipeline| match &work {
        Work::Compute(module) => pipeline.compile_compute(module),
        Work::Draw(drawing, frame) => graphics::compile(pipeline, drawing, frame),
    })?;
    let pipeline_time = start.elapsed();
    let mut pass = match work {
        Work::Compute(_) => None,
        Work::Draw(drawing, frame) => Some(Pass::new(device, drawing, frame)?),
    };

    let mut arena = Mirrored::new(device, &dispatch.arena)?;
    let base = arena.resident.address();
    if !dispatch.pointers.is_empty() {
        let base = base.ok_or(Error::MissingFeature(Feature::DeviceAddresses))?;
        relocate(arena.staging.words(), &dispatch.pointers, base);
    }
    let mut textures = Textures::new(device, &dispatch.bindings, &dispatch.images)?;
    let mut texel_buffers = TexelBuffers::new(device, &dispatch.bindings, &dispatch.images)?;
    let (images, views) = (&textures.descriptors, &texel_buffers.views);
    pipeline.write_sets(&dispatch.bindings, &arena.resident, images, views)?;
    let stopwatch = (device.timed_runs > 0).then(|| Stopwatch::new(device)).transpose()?;

    let commands = Commands::begin(device)?;
    arena.upload(&commands);
    texel_buffers.upload(&commands);
    textures.upload(&commands);
    commands.barrier();
    pipeline.bind(commands.raw, &dispatch.push_constants);
    match &pass {
        Some(pass) => pass.record(&commands),
        None => commands.dispatch(dispatch.groups),
    }
    commands.barrier();
    arena.download(&commands);
    texel_buffers.download(&commands);
    textures.download(&commands);
    if let Some(stopwatch) = &stopwatch {
        // Copying a multisampled image binds another pipeline.
        pipeline.bind(commands.raw, &dispatch.push_constants);
        stopwatch.record(&commands, |lap| match &pass {
            Some(pass) => pass.render(commands.raw, lap),
            None => lap(&|| commands.dispatch(dispatch.groups)),
        });
    }
    if let Err(error) = commands.submit(queue) {
        if matches!(error, Error::Timeout(_)) {
            // The device is still using them.
            std::mem::forget((commands, pipeline, pass, textures, texel_buffers, arena, stopwatch));
        }
        return Err(error);
    }

    pass.iter_mut().for_each(Pass::read_back);
    textures.read_back(&mut dispatch.images);
    texel_buffers.read_back(&mut dispatch.images);
    dispatch.arena.copy_from_slice(arena.staging.words());
    relocate(&mut dispatch.arena, &dispatch.pointers, base.unwrap_or(0).wrapping_neg());
    stopwatch.map(|it| Ok(Timing { pipeline: pipeline_time, run: it.least()? })).transpose()
}

/// Adds `distance` to the 64-bit number at each of `places`.
fn relocate(arena: &mut [u32], places: &[usize], distance: u64) {
    for &at in places {
        let pointer =
            (u64::from(arena[at]) | u64::from(arena[at + 1]) << 32).wrapping_add(distance);
        (arena[at], arena[at + 1]) = (pointer as u32, (pointer >> 32) as u32);
    }
}

fn check_module(device: &Device, module: &Module) -> Result<(), String> {
    let (limits, target) = (&device.physical.limits, device.target());
    if let Some(size) = module.subgroup_size().filter(|&size| size != target.subgroup_size) {
        return Err(format!("the module needs subgroups of {size}, not {}", target.subgroup_size));
    }
    if module.bindings().iter().any(|binding| binding.set >= limits.max_bound_descriptor_sets) {
        return Err(format!("the device has {} descriptor sets", limits.max_bound_descriptor_sets));
    }
    if module.stage() != Stage::Compute && !device.physical.draws {
        return Err(format!("{} has no queue for graphics", device.name()));
    }
    Ok(())
}

/// Refuses what Vulkan leaves undefined, since the validation layer may be absent.
fn check(device: &Device, modules: &[&Module], dispatch: &Dispatch) -> Result<(), String> {
    let limits = &device.physical.limits;
    let (groups, most) = (dispatch.groups, limits.max_compute_work_group_count);
    if groups.iter().zip(most).any(|(&count, most)| count > most) {
        return Err(format!("{groups:?} workgroups are more than the device's {most:?}"));
    }
    let given = (dispatch.bindings.len(), 4 * dispatch.push_constants.len());
    let needed = modules.iter().fold((0, 0), |(bindings, bytes), module| {
        (bindings + module.bindings().len(), bytes + module.constants().push_range().len())
    });
    if given != needed {
        return Err(format!("bindings and bytes of push constants are {given:?}, not {needed:?}"));
    }
    if dispatch.pointers.iter().any(|&at| at >= dispatch.arena.len().saturating_sub(1)) {
        return Err("a pointer lies outside the arena".into());
    }
    for words in dispatch.bindings.iter().flat_map(Bound::buffers) {
        if words.is_empty() || words.end > dispatch.arena.len() {
            return Err(format!("words {words:?} are no part of the arena"));
        }
        if 4 * words.len() > limits.max_storage_buffer_range as usize {
            let most = limits.max_storage_buffer_range;
            return Err(format!("a buffer is larger than the device's {most} bytes"));
        }
    }
    Ok(())
}
