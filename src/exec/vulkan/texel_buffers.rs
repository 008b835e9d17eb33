//! The typed buffers of one run.

use ash::vk;

use super::buffer::Mirrored;
use super::commands::Commands;
use super::{Device, Error, failed};
use crate::exec::{Bound, View};
use crate::request::Image;

pub struct TexelBuffers<'d> {
    device: &'d Device,
    /// Each with its place among the run's images.
    buffers: Vec<(usize, Mirrored<'d>)>,
    /// For each binding, the elements to write to it.
    pub views: Vec<Vec<vk::BufferView>>,
}

impl<'d> TexelBuffers<'d> {
    pub fn new(device: &'d Device, bindings: &[Bound], images: &[Image]) -> Result<Self, Error> {
        let mut all = Self { device, buffers: Vec::new(), views: vec![Vec::new(); bindings.len()] };
        for (place, bound) in bindings.iter().enumerate() {
            let Bound::TexelBuffers(views) = bound else { continue };
            for view in views {
                let raw = all.view(view, &images[view.image])?;
                all.views[place].push(raw);
            }
        }
        Ok(all)
    }

    fn view(&mut self, view: &View, row: &Image) -> Result<vk::BufferView, Error> {
        let (device, format) = (self.device, vk::Format::from_raw(view.vulkan_format.number()));
        let needed = match view.storage {
            true => vk::FormatFeatureFlags::STORAGE_TEXEL_BUFFER,
            false => vk::FormatFeatureFlags::UNIFORM_TEXEL_BUFFER,
        };
        // SAFETY: here and below, the handles are this device's.
        let offered = unsafe {
            device.instance.raw.get_physical_device_format_properties(device.physical.raw, format)
        };
        if !offered.buffer_features.contains(needed)
            || row.size[0] > device.physical.limits.max_texel_buffer_elements
        {
            let (count, name) = (row.size[0], view.vulkan_format);
            return Err(Error::Dispatch(format!(
                "the device has no such buffer of {count} {name} texels"
            )));
        }
        let known = self.buffers.iter().position(|&(image, _)| image == view.image);
        let at = known.unwrap_or(self.buffers.len());
        if known.is_none() {
            self.buffers.push((view.image, Mirrored::new(device, &row.mips[0])?));
        }
        let info = vk::BufferViewCreateInfo::default()
            .buffer(self.buffers[at].1.resident.raw)
            .format(format)
            .range(row.level_bytes(0));
        unsafe { device.raw.create_buffer_view(&info, None) }.map_err(failed("vkCreateBufferView"))
    }

    pub fn upload(&self, commands: &Commands) {
        self.buffers.iter().for_each(|(_, buffer)| buffer.upload(commands));
    }

    pub fn download(&self, commands: &Commands) {
        self.buffers.iter().for_each(|(_, buffer)| buffer.download(commands));
    }

    /// Call it once the commands have run.
    pub fn read_back(&mut self, images: &mut [Image]) {
        for (image, buffer) in &mut self.buffers {
            images[*image].mips[0].copy_from_slice(buffer.staging.words());
        }
    }
}

impl Drop for TexelBuffers<'_> {
    fn drop(&mut self) {
        for &view in self.views.iter().flatten() {
            // SAFETY: the device has finished with it.
            unsafe { self.device.raw.destroy_buffer_view(view, None) };
        }
    }
}
