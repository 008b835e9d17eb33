//! A request's image on the device. It is always in the general layout.

use ash::vk;

use super::buffer::{Buffer, allocate};
use super::commands::Commands;
use super::multisample::{self, SampleCopy};
use super::{Device, Error, failed};
use crate::exec::View;
use crate::ir::Op;
use crate::request::Image;
use crate::{Swizzle, ViewType};

/// A multiple of the size of every texel and block.
const LEVEL_ALIGNMENT_WORDS: usize = 12;

/// What views must agree on to share a Vulkan image.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub image: usize,
    image_type: vk::ImageType,
    /// Depth and compressed formats have no other views.
    only_format: Option<vk::Format>,
}

impl Kind {
    pub fn of(view: &View) -> Self {
        let image_type = match view.view_type {
            ViewType::D1 | ViewType::D1Array => vk::ImageType::TYPE_1D,
            ViewType::D3 => vk::ImageType::TYPE_3D,
            _ => vk::ImageType::TYPE_2D,
        };
        let stands_alone = is_depth(view) || view.format.block_size() != [1, 1];
        Self { image: view.image, image_type, only_format: stands_alone.then(|| format(view)) }
    }
}

fn format(view: &View) -> vk::Format {
    vk::Format::from_raw(view.vulkan_format.number())
}

fn is_depth(view: &View) -> bool {
    view.format.vulkan_depth() == Some(view.vulkan_format)
}

fn usage(view: &View) -> vk::ImageUsageFlags {
    if view.storage { vk::ImageUsageFlags::STORAGE } else { vk::ImageUsageFlags::SAMPLED }
}

pub struct Texture<'d> {
    device: &'d Device,
    pub kind: Kind,
    raw: vk::Image,
    memory: vk::DeviceMemory,
    views: Vec<vk::ImageView>,
    whole: vk::ImageSubresourceRange,
    staging: Buffer<'d>,
    levels: Vec<vk::BufferImageCopy>,
    /// For a multisampled image, what stands in for the copies there and back.
    sample_copies: Option<[SampleCopy<'d>; 2]>,
    /// Whether a storage image shows it.
    pub may_change: bool,
}

// SAFETY, for every call below: the handles are this device's, each info borrows what it points
// to, and the host has checked each view against its image.
impl<'d> Texture<'d> {
    /// An image for some views of one kind.
    pub fn new(device: &'d Device, image: &Image, views: &[&View]) -> Result<Self, Error> {
        let may_change = views.iter().any(|view| view.storage);
        let bits_view = multisample::bits_view(image, views[0]).filter(|_| image.samples > 1);
        let views: Vec<_> = views.iter().copied().chain(&bits_view).collect();
        let first = views.iter().find(|view| view.storage).unwrap_or(&views[0]);
        let kind = Kind::of(first);
        let aspect_mask =
            if is_depth(first) { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let extent = |[width, height, depth]: [u32; 3]| vk::Extent3D { width, height, depth };
        let (mut words, mut levels) = (Vec::new(), Vec::new());
        for (mip_level, level) in (0..).zip(&image.mips) {
            words.resize(words.len().next_multiple_of(LEVEL_ALIGNMENT_WORDS), 0);
            let layers = vk::ImageSubresourceLayers::default().aspect_mask(aspect_mask);
            levels.push(
                vk::BufferImageCopy::default()
                    .buffer_offset(4 * words.len() as u64)
                    .image_subresource(layers.mip_level(mip_level).layer_count(image.layers))
                    .image_extent(extent(image.level_size(mip_level))),
            );
            words.extend_from_slice(level);
        }
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect_mask)
            .level_count(levels.len() as u32)
            .layer_count(image.layers);

        let mut info = vk::ImageCreateInfo::default()
            .image_type(kind.image_type)
            .format(format(first))
            .extent(extent(image.size))
            .mip_levels(whole.level_count)
            .array_layers(image.layers)
            .samples(vk::SampleCountFlags::from_raw(image.samples))
            .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        for view in &views {
            info.usage |= usage(view);
            if format(view) != info.format {
                info.flags |=
                    vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE;
            }
            if view.view_type.is_cube() {
                info.flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
            }
        }
        if let Some(view) = views.iter().find(|view| !is_supported(device, &info, view)) {
            let (address, format) = (image.address, view.vulkan_format);
            let reason = format!("the device cannot use the image at {address:#x} as {format}");
            return Err(Error::Dispatch(reason));
        }

        if bits_view.is_some() {
            words = multisample::spread(image);
        }
        let staging = Buffer::new(device, &words)?;
        let raw =
            unsafe { device.raw.create_image(&info, None) }.map_err(failed("vkCreateImage"))?;
        let (memory, views, sample_copies) = (vk::DeviceMemory::null(), Vec::new(), None);
        let mut texture = Self {
            device,
            kind,
            raw,
            memory,
            views,
            whole,
            staging,
            levels,
            sample_copies,
            may_change,
        };
        let needs = unsafe { device.raw.get_image_memory_requirements(raw) };
        texture.memory = allocate(device, needs)?;
        unsafe { device.raw.bind_image_memory(raw, texture.memory, 0) }
            .map_err(failed("vkBindImageMemory"))?;
        if let Some(view) = &bits_view {
            let view = texture.view(view)?;
            let mut copy = |op| SampleCopy::new(device, image, view, &mut texture.staging, op);
            texture.sample_copies = Some([copy(Op::ImageStore)?, copy(Op::ImageLoad)?]);
        }
        Ok(texture)
    }

    pub fn view(&mut self, view: &View) -> Result<vk::ImageView, Error> {
        let [r, g, b, a] = std::array::from_fn(|at| match view.swizzle[at] {
            same if same == Swizzle::IDENTITY[at] => vk::ComponentSwizzle::IDENTITY,
            other => vk::ComponentSwizzle::from_raw(other as i32),
        });
        let range = (self.whole.base_mip_level(view.levels.start))
            .level_count(view.levels.len() as u32)
            .base_array_layer(view.layers.start)
            .layer_count(view.layers.len() as u32);
        let mut only = vk::ImageViewUsageCreateInfo::default().usage(usage(view));
        let info = vk::ImageViewCreateInfo::default()
            .image(self.raw)
            .view_type(vk::ImageViewType::from_raw(view.view_type as i32))
            .format(format(view))
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(range)
            .push_next(&mut only);
        let made = unsafe { self.device.raw.create_image_view(&info, None) }
            .map_err(failed("vkCreateImageView"))?;
        self.views.push(made);
        Ok(made)
    }

    /// Records the first layout transition and the copy to the device.
    pub fn upload(&self, commands: &Commands) {
        let (vulkan, raw, general) = (&self.device.raw, commands.raw, vk::ImageLayout::GENERAL);
        let barrier = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .new_layout(general)
            .image(self.raw)
            .subresource_range(self.whole);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        unsafe { vulkan.cmd_pipeline_barrier(raw, all, all, <_>::default(), &[], &[], &[barrier]) };
        match &self.sample_copies {
            Some([there, _]) => there.record(commands),
            None => unsafe {
                vulkan.cmd_copy_buffer_to_image(
                    raw,
                    self.staging.raw,
                    self.raw,
                    general,
                    &self.levels,
                )
            },
        }
    }

    /// Records the copy that [`read_back`](Self::read_back) needs.
    pub fn download(&self, commands: &Commands) {
        let (vulkan, raw, general) = (&self.device.raw, commands.raw, vk::ImageLayout::GENERAL);
        match &self.sample_copies {
            Some([_, back]) => back.record(commands),
            None => unsafe {
                vulkan.cmd_copy_image_to_buffer(
                    raw,
                    self.raw,
                    general,
                    self.staging.raw,
                    &self.levels,
                )
            },
        }
    }

    pub fn read_back(&mut self, image: &mut Image) {
        if self.sample_copies.is_some() {
            return multisample::collect(self.staging.words(), image);
        }
        for (level, copy) in image.mips.iter_mut().zip(&self.levels) {
            let count = level.len();
            level
                .copy_from_slice(&self.staging.words()[copy.buffer_offset as usize / 4..][..count]);
        }
    }
}

fn is_supported(device: &Device, info: &vk::ImageCreateInfo, view: &View) -> bool {
    let flags = info.flags & vk::ImageCreateFlags::CUBE_COMPATIBLE;
    // SAFETY: the device is this instance's.
    let limits = unsafe {
        device.instance.raw.get_physical_device_image_format_properties(
            device.physical.raw,
            format(view),
            info.image_type,
            info.tiling,
            usage(view),
            flags,
        )
    };
    limits.is_ok_and(|limits| {
        let (size, most) = (info.extent, limits.max_extent);
        limits.sample_counts.contains(info.samples)
            && info.array_layers <= limits.max_array_layers
            && size.width <= most.width
            && size.height <= most.height
            && size.depth <= most.depth
    })
}

impl Drop for Texture<'_> {
    fn drop(&mut self) {
        let vulkan = &self.device.raw;
        // SAFETY: the device has finished with them, and a null handle is ignored.
        unsafe {
            self.views.iter().for_each(|&view| vulkan.destroy_image_view(view, None));
            vulkan.destroy_image(self.raw, None);
            vulkan.free_memory(self.memory, None);
        }
    }
}
