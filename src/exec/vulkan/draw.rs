//! One draw: its targets and buffers, and the commands that use them.

use ash::{ext, vk};

use super::attachment::Attachment;
use super::buffer::Buffer;
use super::commands::Commands;
use super::graphics::{area, attachment_count, depth_format, format_of};
use super::{Device, Error};
use crate::exec::draw::Drawing;
use crate::request::Frame;
use crate::{NumericClass, Stage};

/// What a draw uses besides its pipeline and descriptors.
pub struct Pass<'d, 'a> {
    device: &'d Device,
    drawing: &'a Drawing<'a>,
    frame: &'a mut Frame,
    /// One for each of the frame's targets.
    colors: Vec<Attachment<'d>>,
    depth: Option<Attachment<'d>>,
    /// One for each of the frame's [`parts`](Frame::parts), stream-out buffers last.
    results: Vec<Buffer<'d>>,
    /// One for each of the draw's.
    attributes: Vec<Buffer<'d>>,
    indices: Buffer<'d>,
}

// SAFETY, for every call below: the handles are this device's, each info borrows what it points
// to, and the drawing has been checked. The device has the features that its modules need.
impl<'d, 'a> Pass<'d, 'a> {
    pub fn new(
        device: &'d Device,
        drawing: &'a Drawing,
        frame: &'a mut Frame,
    ) -> Result<Self, Error> {
        let (draw, limits) = (drawing.draw, &device.physical.graphics.mesh);
        let total = draw.groups.iter().fold(1, |total: u32, &count| total.saturating_mul(count));
        let fits = total <= limits.total_groups
            && draw.groups.iter().zip(limits.groups).all(|(&a, b)| a <= b);
        if !fits && drawing.module(Stage::Mesh).is_some() {
            return Err(Error::Draw(format!(
                "{:?} workgroups are more than the device's",
                draw.groups
            )));
        }
        let colors = (frame.targets.iter()).map(|it| {
            Attachment::new(device, draw, format_of(it.format), vk::ImageAspectFlags::COLOR)
        });
        let depth = depth_format(draw)
            .map(|(format, aspects)| Attachment::new(device, draw, format, aspects));
        let attributes = (draw.attributes.iter())
            .map(|attribute| Buffer::new(device, &attribute.words.iter().collect::<Vec<_>>()));
        Ok(Self {
            device,
            drawing,
            colors: colors.collect::<Result<_, _>>()?,
            depth: depth.transpose()?,
            results: frame
                .parts()
                .map(|words| Buffer::new(device, words))
                .collect::<Result<_, _>>()?,
            attributes: attributes.collect::<Result<_, _>>()?,
            indices: Buffer::new(device, &draw.indices)?,
            frame,
        })
    }

    /// Records the draw, with the pipeline that is bound, and the copies of its targets.
    pub fn record(&self, recording: &Commands) {
        use vk::ImageAspectFlags as Aspects;
        let (commands, frame) = (recording.raw, &*self.frame);
        self.colors.iter().chain(&self.depth).for_each(|attachment| attachment.prepare(commands));
        self.render(commands, |draw| draw());

        recording.barrier();
        let images = (self.colors.iter().map(|color| (color, Aspects::COLOR)))
            .chain(self.depth.iter().zip(frame.depth.as_ref().map(|_| Aspects::DEPTH)))
            .chain(self.depth.iter().zip(frame.stencil.as_ref().map(|_| Aspects::STENCIL)));
        for ((attachment, aspect), buffer) in images.zip(&self.results) {
            attachment.copy(commands, aspect, buffer.raw);
        }
    }

    /// Records a pass that clears the targets. `around` is given the draw itself to record.
    pub fn render(&self, commands: vk::CommandBuffer, around: impl FnOnce(&dyn Fn())) {
        self.begin_rendering(commands, self.frame);
        around(&|| self.with_stream_out(commands, || self.draw(commands)));
        unsafe { self.device.raw.cmd_end_rendering(commands) };
    }

    fn begin_rendering(&self, commands: vk::CommandBuffer, frame: &Frame) {
        use vk::ResolveModeFlags as Resolve;
        let draw = self.drawing.draw;
        let mut colors =
            vec![vk::RenderingAttachmentInfo::default(); attachment_count(frame) as usize];
        for (surface, attachment) in frame.targets.iter().zip(&self.colors) {
            let color = vk::ClearColorValue {
                uint32: draw.target(surface.index).clear_words(surface.format),
            };
            let is_float = surface.format.bits.numeric_class() == NumericClass::Float;
            let resolve = if is_float { Resolve::AVERAGE } else { Resolve::SAMPLE_ZERO };
            colors[surface.index as usize] = attachment.info(vk::ClearValue { color }, resolve);
        }
        let depth_stencil = vk::ClearDepthStencilValue {
            depth: draw.depth.as_ref().map_or(0.0, |test| test.clear),
            stencil: draw.stencil.as_ref().map_or(0, |test| test.clear.into()),
        };
        let tests = self
            .depth
            .as_ref()
            .map(|it| it.info(vk::ClearValue { depth_stencil }, Resolve::SAMPLE_ZERO));
        let mut info = vk::RenderingInfo::default()
            .render_area(area(draw))
            .layer_count(draw.layers)
            .color_attachments(&colors);
        if let Some(tests) = tests.as_ref().filter(|_| draw.depth.is_some()) {
            info = info.depth_attachment(tests);
        }
        if let Some(tests) = tests.as_ref().filter(|_| draw.stencil.is_some()) {
            info = info.stencil_attachment(tests);
        }
        unsafe { self.device.raw.cmd_begin_rendering(commands, &info) };
    }

    fn with_stream_out(&self, commands: vk::CommandBuffer, draw: impl FnOnce()) {
        let count = self.drawing.draw.stream_out.len();
        if count == 0 || self.drawing.vertex_outputs().iter().all(|output| output.capture.is_none())
        {
            return draw();
        }
        let buffers: Vec<_> =
            self.results[self.results.len() - count..].iter().map(|it| it.raw).collect();
        let extension =
            ext::transform_feedback::Device::new(&self.device.instance.raw, &self.device.raw);
        let (calls, offsets) = (extension.fp(), vec![0; count]);
        use std::ptr::null;
        unsafe {
            let bind = calls.cmd_bind_transform_feedback_buffers_ext;
            bind(commands, 0, count as u32, buffers.as_ptr(), offsets.as_ptr(), null());
            (calls.cmd_begin_transform_feedback_ext)(commands, 0, 0, null(), null());
            draw();
            (calls.cmd_end_transform_feedback_ext)(commands, 0, 0, null(), null());
        }
    }

    fn draw(&self, commands: vk::CommandBuffer) {
        let (vulkan, draw, count) = (&self.device.raw, self.drawing.draw, self.drawing.vertices);
        if self.drawing.module(Stage::Mesh).is_some() {
            let extension = ext::mesh_shader::Device::new(&self.device.instance.raw, vulkan);
            let [x, y, z] = draw.groups;
            return unsafe { extension.cmd_draw_mesh_tasks(commands, x, y, z) };
        }
        for (attribute, buffer) in draw.attributes.iter().zip(&self.attributes) {
            unsafe {
                vulkan.cmd_bind_vertex_buffers(commands, attribute.location, &[buffer.raw], &[0])
            };
        }
        let (instances, base, first) = (draw.instances, draw.base_vertex, draw.base_instance);
        if draw.indices.is_empty() {
            return unsafe { vulkan.cmd_draw(commands, count, instances, base as u32, first) };
        }
        unsafe {
            vulkan.cmd_bind_index_buffer(commands, self.indices.raw, 0, vk::IndexType::UINT32);
            vulkan.cmd_draw_indexed(commands, count, instances, 0, base, first);
        }
    }

    pub fn read_back(&mut self) {
        for (words, buffer) in self.frame.parts().zip(&mut self.results) {
            words.copy_from_slice(buffer.words());
        }
    }
}
