//! The fixed-function state of a graphics pipeline.

use ash::vk;

use super::pipeline::Pipeline;
use super::{Device, Error, failed};
use crate::exec::draw::{Drawing, located};
use crate::request::Frame;
use crate::request::draw::{Blend, Draw, MAX_VIEWPORTS, PlainFormat};
use crate::{BuiltIn, Feature, Module, Stage};

pub fn format_of(format: PlainFormat) -> vk::Format {
    vk::Format::from_raw(format.vulkan.number())
}

/// The format and aspects of the depth and stencil target, if there is one.
pub fn depth_format(draw: &Draw) -> Option<(vk::Format, vk::ImageAspectFlags)> {
    use vk::ImageAspectFlags as Aspects;
    match (&draw.depth, &draw.stencil) {
        (_, Some(_)) => Some((vk::Format::D32_SFLOAT_S8_UINT, Aspects::DEPTH | Aspects::STENCIL)),
        (Some(_), None) => Some((vk::Format::D32_SFLOAT, Aspects::DEPTH)),
        (None, None) => None,
    }
}

/// How many colour attachments there are, with the gaps between the targets.
pub fn attachment_count(frame: &Frame) -> u32 {
    frame.targets.last().map_or(0, |surface| surface.index + 1)
}

/// Makes the pipeline. A vertex input at location n reads vertex buffer n.
pub fn compile(pipeline: &mut Pipeline, drawing: &Drawing, frame: &Frame) -> Result<(), Error> {
    let (device, draw) = (pipeline.device, drawing.draw);
    let mut sizes = vec![<_>::default(); drawing.modules.len()];
    let stages = (drawing.modules.iter().zip(&mut sizes))
        .map(|(module, size)| pipeline.stage(module, size))
        .collect::<Result<Vec<_>, _>>()?;

    let (bindings, attributes) = vertex_inputs(device, drawing)?;
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::from_raw(drawing.topology as i32))
        .primitive_restart_enable(draw.primitive_restart);
    let tessellation =
        vk::PipelineTessellationStateCreateInfo::default().patch_control_points(drawing.patch_size);

    let count = if drawing.writes(BuiltIn::ViewportIndex) { MAX_VIEWPORTS } else { 1 };
    let viewports: Vec<_> = (0..count)
        .map(|index| {
            let [x, y, width, height, min_depth, max_depth] = draw.viewport(index);
            vk::Viewport { x, y, width, height, min_depth, max_depth }
        })
        .collect();
    let scissors = vec![area(draw); count];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(!drawing.writes(BuiltIn::Position))
        .depth_clamp_enable(draw.depth_clamp)
        .cull_mode(vk::CullModeFlags::from_raw(draw.cull as u32))
        .front_face(vk::FrontFace::from_raw(draw.front_face as i32))
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(draw.samples));

    let indices = 0..attachment_count(frame);
    let blends = indices.clone().map(|index| blend_state(device, drawing, frame, index));
    let blends = blends.collect::<Result<Vec<_>, _>>()?;
    let blend = vk::PipelineColorBlendStateCreateInfo::default()
        .attachments(&blends)
        .blend_constants(draw.blend_constant);
    let formats: Vec<_> = indices
        .map(|index| frame.target(index).map_or(vk::Format::UNDEFINED, |it| format_of(it.format)))
        .collect();
    let format_if = |used: bool| depth_format(draw).filter(|_| used).unwrap_or_default().0;
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(format_if(draw.depth.is_some()))
        .stencil_attachment_format(format_if(draw.stencil.is_some()));
    let depth_stencil = depth_stencil_state(draw);

    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .tessellation_state(&tessellation)
        .viewport_state(&viewport)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth_stencil)
        .color_blend_state(&blend)
        .layout(pipeline.layout)
        .push_next(&mut rendering);
    if drawing.module(Stage::Vertex).is_some() {
        info = info.vertex_input_state(&vertex_input).input_assembly_state(&assembly);
    }
    // SAFETY: the handles are this device's, and `info` borrows all that it points to.
    pipeline.raw =
        unsafe { device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
            .map_err(|(_, result)| failed("vkCreateGraphicsPipelines")(result))?[0];
    Ok(())
}

pub fn area(draw: &Draw) -> vk::Rect2D {
    vk::Extent2D { width: draw.size[0], height: draw.size[1] }.into()
}

fn properties(device: &Device, format: PlainFormat) -> vk::FormatProperties {
    let (vulkan, physical) = (&device.instance.raw, device.physical.raw);
    // SAFETY: the device is this instance's.
    unsafe { vulkan.get_physical_device_format_properties(physical, format_of(format)) }
}

/// An input without an attribute, which only a pipeline that never draws has, gets a likely one.
fn vertex_inputs(
    device: &Device,
    drawing: &Drawing,
) -> Result<(Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>), Error>
{
    let mut inputs: Vec<_> =
        located(drawing.module(Stage::Vertex).map_or(&[], Module::inputs)).collect();
    inputs.sort_by_key(|input| input.0);
    inputs.dedup_by_key(|input| input.0);
    let describe = |(location, input): (u32, &crate::Varying)| {
        let given = drawing.draw.attributes.iter().find(|it| it.location == location);
        let format = given.map_or(PlainFormat::widest(input.class), |it| it.format);
        if !properties(device, format)
            .buffer_features
            .contains(vk::FormatFeatureFlags::VERTEX_BUFFER)
        {
            return Err(Error::Draw(format!("the device has no {} attributes", format.vulkan)));
        }
        let per_instance = given.is_some_and(|it| it.per_instance);
        let binding = vk::VertexInputBindingDescription::default()
            .binding(location)
            .stride(given.map_or(0, |it| it.stride()))
            .input_rate(vk::VertexInputRate::from_raw(per_instance.into()));
        let format = format_of(format);
        Ok((
            binding,
            vk::VertexInputAttributeDescription { location, binding: location, format, offset: 0 },
        ))
    };
    inputs.into_iter().map(describe).collect()
}

fn blend_state(
    device: &Device,
    drawing: &Drawing,
    frame: &Frame,
    index: u32,
) -> Result<vk::PipelineColorBlendAttachmentState, Error> {
    let target = drawing.draw.target(index);
    let mask = vk::ColorComponentFlags::from_raw(drawing.write_mask(index).into());
    let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let (Some([color, alpha]), Some(surface)) = (target.blends(), frame.target(index)) else {
        return Ok(state);
    };
    let features = properties(device, surface.format).optimal_tiling_features;
    if !features.contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND) {
        return Err(Error::Draw(format!("the device cannot blend {}", surface.format.vulkan)));
    }
    if target.has_second_source() && !device.target().supports(Feature::DualSourceBlend) {
        return Err(Error::MissingFeature(Feature::DualSourceBlend));
    }
    let factors =
        |blend: Blend| [blend.src, blend.dst].map(|it| vk::BlendFactor::from_raw(it as i32));
    let ([src, dst], [src_alpha, dst_alpha]) = (factors(color), factors(alpha));
    Ok(state
        .blend_enable(true)
        .src_color_blend_factor(src)
        .dst_color_blend_factor(dst)
        .color_blend_op(vk::BlendOp::from_raw(color.op as i32))
        .src_alpha_blend_factor(src_alpha)
        .dst_alpha_blend_factor(dst_alpha)
        .alpha_blend_op(vk::BlendOp::from_raw(alpha.op as i32)))
}

fn depth_stencil_state(draw: &Draw) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let mut state = vk::PipelineDepthStencilStateCreateInfo::default();
    if let Some(test) = &draw.depth {
        let compare = vk::CompareOp::from_raw(test.compare as i32);
        state =
            state.depth_test_enable(true).depth_write_enable(test.write).depth_compare_op(compare);
    }
    if let Some(test) = &draw.stencil {
        let face = vk::StencilOpState {
            fail_op: vk::StencilOp::from_raw(test.fail as i32),
            pass_op: vk::StencilOp::from_raw(test.pass as i32),
            depth_fail_op: vk::StencilOp::from_raw(test.depth_fail as i32),
            compare_op: vk::CompareOp::from_raw(test.compare as i32),
            compare_mask: 0xff,
            write_mask: 0xff,
            reference: test.reference.into(),
        };
        state = state.stencil_test_enable(true).front(face).back(face);
    }
    state
}
