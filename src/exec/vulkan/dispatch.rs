//! One dispatch: checked, copied to the device, run, and copied back.

use ash::vk;

use super::buffer::Buffer;
use super::commands::Commands;
use super::pipeline::Pipeline;
use super::textures::Textures;
use super::{Device, Error};
use crate::exec::{Bound, Dispatch};
use crate::{Feature, Module};

pub fn run(
    device: &Device,
    queue: vk::Queue,
    module: &Module,
    dispatch: &mut Dispatch,
) -> Result<(), Error> {
    if let Some(feature) = module.features().iter().find(|&need| !device.target().supports(need)) {
        return Err(Error::MissingFeature(feature));
    }
    check(device, module, dispatch).map_err(Error::Dispatch)?;

    let mut arena = Buffer::new(device, &dispatch.arena)?;
    if !dispatch.pointers.is_empty() {
        let base = arena.address().ok_or(Error::MissingFeature(Feature::DeviceAddresses))?;
        relocate(arena.words(), &dispatch.pointers, base);
    }
    let mut textures = Textures::new(device, &dispatch.bindings, &dispatch.images)?;
    let pipeline =
        Pipeline::new(device, module, &dispatch.bindings, &arena, &textures.descriptors)?;
    let commands = Commands::begin(device)?;
    textures.upload(&commands);
    pipeline.bind(commands.raw, &dispatch.push_constants);
    commands.dispatch(dispatch.groups);
    textures.download(&commands);
    if let Err(error) = commands.submit(queue) {
        if matches!(error, Error::Timeout(_)) {
            // The device is still using them.
            std::mem::forget((commands, pipeline, textures, arena));
        }
        return Err(error);
    }

    textures.read_back(&mut dispatch.images);
    dispatch.arena.copy_from_slice(arena.words());
    relocate(&mut dispatch.arena, &dispatch.pointers, arena.address().unwrap_or(0).wrapping_neg());
    Ok(())
}

/// Adds `distance` to the 64-bit number at each of `places`.
fn relocate(arena: &mut [u32], places: &[usize], distance: u64) {
    for &at in places {
        let pointer =
            (u64::from(arena[at]) | u64::from(arena[at + 1]) << 32).wrapping_add(distance);
        (arena[at], arena[at + 1]) = (pointer as u32, (pointer >> 32) as u32);
    }
}

/// Refuses what Vulkan leaves undefined, since the validation layer may be absent.
fn check(device: &Device, module: &Module, dispatch: &Dispatch) -> Result<(), String> {
    let (limits, target) = (&device.physical.limits, device.target());
    let (groups, most) = (dispatch.groups, limits.max_compute_work_group_count);
    if groups.iter().zip(most).any(|(&count, most)| count > most) {
        return Err(format!("{groups:?} workgroups are more than the device's {most:?}"));
    }
    if let Some(size) = module.subgroup_size().filter(|&size| size != target.subgroup_size) {
        return Err(format!("the module needs subgroups of {size}, not {}", target.subgroup_size));
    }
    if module.bindings().iter().any(|binding| binding.set >= limits.max_bound_descriptor_sets) {
        return Err(format!("the device has {} descriptor sets", limits.max_bound_descriptor_sets));
    }
    let given = (dispatch.bindings.len(), 4 * dispatch.push_constants.len());
    let needed = (module.bindings().len(), module.constants().push_range().len());
    if given != needed {
        return Err(format!("bindings and bytes of push constants are {given:?}, not {needed:?}"));
    }
    if dispatch.pointers.iter().any(|&at| at >= dispatch.arena.len().saturating_sub(1)) {
        return Err("a pointer lies outside the arena".into());
    }
    for bound in &dispatch.bindings {
        match bound {
            Bound::Buffer(words) if words.is_empty() || words.end > dispatch.arena.len() => {
                return Err(format!("words {words:?} are no part of the arena"));
            }
            Bound::Buffer(words) if 4 * words.len() > limits.max_storage_buffer_range as usize => {
                let most = limits.max_storage_buffer_range;
                return Err(format!("a buffer is larger than the device's {most} bytes"));
            }
            _ => {}
        }
    }
    Ok(())
}
