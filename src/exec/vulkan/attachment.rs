//! An image that is drawn to, and then read back. It stays in the general layout.

use ash::vk;

use super::buffer::allocate;
use super::{Device, Error, failed};
use crate::request::draw::Draw;

/// A target and, if it is multisampled, the image that it is resolved to.
pub struct Attachment<'d> {
    drawn: Image<'d>,
    resolved: Option<Image<'d>>,
}

/// Its handles are null until they are made, so that it can be dropped half built.
struct Image<'d> {
    device: &'d Device,
    raw: vk::Image,
    memory: vk::DeviceMemory,
    view: vk::ImageView,
    whole: vk::ImageSubresourceRange,
    extent: vk::Extent3D,
}

const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

// SAFETY, for every call below: the handles are this device's, and each info borrows what it
// points to.
impl<'d> Attachment<'d> {
    pub fn new(
        device: &'d Device,
        draw: &Draw,
        format: vk::Format,
        aspects: vk::ImageAspectFlags,
    ) -> Result<Self, Error> {
        let image = |samples| Image::new(device, draw, format, aspects, samples);
        let resolved = (draw.samples > 1).then(|| image(1)).transpose()?;
        Ok(Self { drawn: image(draw.samples)?, resolved })
    }

    /// Records the change to the layout that all later commands use.
    pub fn prepare(&self, commands: vk::CommandBuffer) {
        for image in std::iter::once(&self.drawn).chain(&self.resolved) {
            let barrier = vk::ImageMemoryBarrier::default()
                .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
                .new_layout(LAYOUT)
                .image(image.raw)
                .subresource_range(image.whole);
            let (vulkan, all) = (&image.device.raw, vk::PipelineStageFlags::ALL_COMMANDS);
            unsafe {
                vulkan.cmd_pipeline_barrier(
                    commands,
                    all,
                    all,
                    <_>::default(),
                    &[],
                    &[],
                    &[barrier],
                )
            };
        }
    }

    pub fn info(
        &self,
        clear: vk::ClearValue,
        resolve: vk::ResolveModeFlags,
    ) -> vk::RenderingAttachmentInfo<'static> {
        let info = vk::RenderingAttachmentInfo::default()
            .image_view(self.drawn.view)
            .image_layout(LAYOUT)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(clear);
        self.resolved.as_ref().map_or(info, |image| {
            info.resolve_mode(resolve).resolve_image_view(image.view).resolve_image_layout(LAYOUT)
        })
    }

    /// Records a copy of one aspect to the start of a buffer that is large enough.
    pub fn copy(
        &self,
        commands: vk::CommandBuffer,
        aspect: vk::ImageAspectFlags,
        buffer: vk::Buffer,
    ) {
        let image = self.resolved.as_ref().unwrap_or(&self.drawn);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(aspect)
            .layer_count(image.whole.layer_count);
        let region =
            vk::BufferImageCopy::default().image_subresource(layers).image_extent(image.extent);
        unsafe {
            image.device.raw.cmd_copy_image_to_buffer(
                commands,
                image.raw,
                LAYOUT,
                buffer,
                &[region],
            )
        };
    }
}

impl<'d> Image<'d> {
    fn new(
        device: &'d Device,
        draw: &Draw,
        format: vk::Format,
        aspects: vk::ImageAspectFlags,
        samples: u32,
    ) -> Result<Self, Error> {
        let usage = vk::ImageUsageFlags::TRANSFER_SRC
            | match aspects {
                vk::ImageAspectFlags::COLOR => vk::ImageUsageFlags::COLOR_ATTACHMENT,
                _ => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
            };
        let extent = vk::Extent3D { width: draw.size[0], height: draw.size[1], depth: 1 };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(draw.layers)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        let support = unsafe {
            device.instance.raw.get_physical_device_image_format_properties(
                device.physical.raw,
                format,
                info.image_type,
                info.tiling,
                usage,
                info.flags,
            )
        };
        if !support.is_ok_and(|support| support.sample_counts.contains(info.samples)) {
            return Err(Error::Draw(format!(
                "the device has no {format:?} target of {samples} samples"
            )));
        }

        let vulkan = &device.raw;
        let raw = unsafe { vulkan.create_image(&info, None) }.map_err(failed("vkCreateImage"))?;
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspects)
            .level_count(1)
            .layer_count(draw.layers);
        let mut image =
            Self { device, raw, memory: <_>::default(), view: <_>::default(), whole, extent };
        let needs = unsafe { vulkan.get_image_memory_requirements(raw) };
        image.memory = allocate(device, needs)?;
        unsafe { vulkan.bind_image_memory(raw, image.memory, 0) }
            .map_err(failed("vkBindImageMemory"))?;
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
            .format(format)
            .subresource_range(whole);
        image.view = unsafe { vulkan.create_image_view(&info, None) }
            .map_err(failed("vkCreateImageView"))?;
        Ok(image)
    }
}

impl Drop for Image<'_> {
    fn drop(&mut self) {
        // SAFETY: the device has finished with them, and a null handle is ignored.
        unsafe {
            self.device.raw.destroy_image_view(self.view, None);
            self.device.raw.destroy_image(self.raw, None);
            self.device.raw.free_memory(self.memory, None);
        }
    }
}
