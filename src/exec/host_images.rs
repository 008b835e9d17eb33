//! The reference host's images and samplers.

use super::{Bound, Sampler, View};
use crate::request::State;
use crate::{
    DescriptorSource, Directory, Error, ImageBinding, ImageDescriptor, ImageType, Plan, Resolved,
    SamplerBinding,
};

/// How many elements of a table are listed before the shader has asked for any.
const READ_AHEAD: u32 = 256;

/// Finds the request's images for a shader's descriptors, from one attempt at a run to the next.
pub struct Descriptors {
    pub directory: Directory,
    /// Why images of the draw act as null.
    pub complaints: Vec<String>,
}

impl Default for Descriptors {
    fn default() -> Self {
        Self { directory: Directory::new(READ_AHEAD), complaints: Vec::new() }
    }
}

impl Descriptors {
    /// Completes the key of a resolved draw.
    pub fn update(&mut self, plan: &Plan, draw: &mut Resolved, state: &State) -> Result<(), Error> {
        plan.retain_images(draw, |image| {
            let Err(complaint) = find(state, image) else { return true };
            if !self.complaints.contains(&complaint) {
                self.complaints.push(complaint);
            }
            false
        });
        if plan.needs_directory(draw) {
            self.directory.update(plan, draw, state, |image| find(state, image).is_ok())?;
        }
        Ok(())
    }

    pub fn images(&self, binding: ImageBinding, draw: &Resolved, state: &State) -> Bound {
        let images = match binding.source {
            DescriptorSource::Resolved(index) => &draw.images()[index as usize..][..1],
            DescriptorSource::Directory(list) => self.directory.images(list),
            DescriptorSource::Registers => &[],
        };
        let view = |image| {
            let image_index = find(state, image).expect("`update` has left out the others");
            let view = binding.view(image).expect("the descriptor gave the key");
            View { image: image_index, storage: binding.storage, view }
        };
        Bound::Images(images.iter().map(view).collect())
    }

    pub fn samplers(&self, binding: SamplerBinding, draw: &Resolved) -> Bound {
        let samplers = match binding.source {
            DescriptorSource::Resolved(index) => &draw.samplers()[index as usize..][..1],
            DescriptorSource::Directory(list) => self.directory.samplers(list),
            DescriptorSource::Registers => &[],
        };
        let mode = binding.mode;
        Bound::Samplers(samplers.iter().map(|&descriptor| Sampler { descriptor, mode }).collect())
    }
}

/// The place of the request's image that a T# shows.
pub fn find(state: &State, descriptor: &ImageDescriptor) -> Result<usize, String> {
    let address = descriptor.address();
    let index = state
        .image_index(address)
        .ok_or_else(|| format!("`images` has nothing at {address:#x}"))?;
    let image = &state.images[index];
    let block = |format: crate::Format| (format.block_bytes(), format.block_size());
    let [width, height, depth] = image.size;
    let has_shape = match descriptor.image_type() {
        Some(ImageType::D1 | ImageType::D1Array) => (height, depth) == (1, 1),
        Some(ImageType::D3) => image.layers == 1,
        Some(ImageType::Cube) => (width, depth) == (height, 1),
        _ => depth == 1,
    };
    let lacks = [
        ("texel size", descriptor.format().map(block) != Some(block(image.format))),
        ("shape", !has_shape),
        ("levels", descriptor.base_level() + descriptor.level_count() > image.mips.len() as u32),
        ("layers", descriptor.base_layer() + descriptor.layer_count() > image.layers),
        ("samples", descriptor.samples() != image.samples),
    ];
    match lacks.into_iter().find(|&(_, lacks)| lacks) {
        Some((what, _)) => Err(format!("the image at {address:#x} lacks the {what} of its T#")),
        None => Ok(index),
    }
}
