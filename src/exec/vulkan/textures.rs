//! All the images and samplers of one run.

use ash::vk;

use super::commands::Commands;
use super::image::{Kind, Texture};
use super::{Device, Error, sampler};
use crate::exec::{Bound, View};
use crate::request::Image;

pub struct Textures<'d> {
    device: &'d Device,
    textures: Vec<Texture<'d>>,
    /// For each binding, the elements to write to it. A buffer has none.
    pub descriptors: Vec<Vec<vk::DescriptorImageInfo>>,
}

impl<'d> Textures<'d> {
    pub fn new(device: &'d Device, bindings: &[Bound], images: &[Image]) -> Result<Self, Error> {
        let mut groups: Vec<(Kind, Vec<&View>)> = Vec::new();
        for view in bindings.iter().flat_map(Bound::views) {
            match groups.iter_mut().find(|(kind, _)| *kind == Kind::of(view)) {
                Some((_, views)) => views.push(view),
                None => groups.push((Kind::of(view), vec![view])),
            }
        }
        let textures = (groups.iter())
            .map(|(kind, views)| Texture::new(device, &images[kind.image], views))
            .collect::<Result<_, _>>()?;
        let mut all = Self { device, textures, descriptors: vec![Vec::new(); bindings.len()] };
        let info = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        for (bound, descriptors) in bindings.iter().zip(&mut all.descriptors) {
            for view in bound.views() {
                for texture in all.textures.iter_mut().filter(|it| it.kind == Kind::of(view)) {
                    descriptors.push(info.image_view(texture.view(view)?));
                }
            }
            for (at, state) in bound.samplers().iter().enumerate() {
                // A combined descriptor has its view already.
                descriptors.resize(descriptors.len().max(at + 1), info);
                descriptors[at].sampler = sampler::create(device, state)?;
            }
        }
        Ok(all)
    }

    pub fn upload(&self, commands: &Commands) {
        self.textures.iter().for_each(|texture| texture.upload(commands));
    }

    pub fn download(&self, commands: &Commands) {
        for texture in self.textures.iter().filter(|texture| texture.may_change) {
            texture.download(commands);
        }
    }

    /// Call it once the commands have run.
    pub fn read_back(&mut self, images: &mut [Image]) {
        for texture in self.textures.iter_mut().filter(|texture| texture.may_change) {
            texture.read_back(&mut images[texture.kind.image]);
        }
    }
}

impl Drop for Textures<'_> {
    fn drop(&mut self) {
        for descriptor in self.descriptors.iter().flatten() {
            // SAFETY: the device has finished with it, and a null handle is ignored.
            unsafe { self.device.raw.destroy_sampler(descriptor.sampler, None) };
        }
    }
}
