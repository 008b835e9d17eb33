//! One draw with a vertex shader and any pixel shader.

use wgpu::{BufferUsages, TextureAspect, TextureFormat, TextureUsages};

use super::bindings::Bindings;
use super::textures::flat;
use super::{Device, Error, formats};
use crate::exec::Dispatch;
use crate::exec::draw::Drawing;
use crate::request::Frame;
use crate::request::draw::{Blend, BlendOp, Cull, Draw, FrontFace, StencilOp, Topology};
use crate::{CompareOp, Stage};

/// A pipeline whose other states are the defaults.
pub fn pipeline<'a>(
    vertex: &'a wgpu::ShaderModule,
    buffers: &'a [Option<wgpu::VertexBufferLayout>],
    pixel: Option<&'a wgpu::ShaderModule>,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::RenderPipelineDescriptor<'a> {
    let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
    wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: vertex,
            entry_point,
            compilation_options: options(),
            buffers,
        },
        fragment: pixel.map(|module| wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: options(),
            targets,
        }),
        primitive: <_>::default(),
        depth_stencil: None,
        multisample: <_>::default(),
        multiview_mask: None,
        cache: None,
    }
}

impl Device {
    pub fn draw(
        &self,
        drawing: &Drawing,
        dispatch: &mut Dispatch,
        frame: &mut Frame,
    ) -> Result<(), Error> {
        let draw = drawing.draw;
        let lacks = [
            (
                "tessellation and geometry stages",
                drawing
                    .modules
                    .iter()
                    .any(|it| !matches!(it.stage(), Stage::Vertex | Stage::Pixel)),
            ),
            ("layered targets", draw.layers > 1),
            ("a resolve of depths or stencils", draw.samples > 1 && tests(draw).is_some()),
            ("a way to cull both faces", draw.cull == Cull::FrontAndBack),
        ];
        if let Some((what, _)) = lacks.into_iter().find(|&(_, lacks)| lacks) {
            return Err(Error::Lacks(what.into()));
        }
        self.checked(|| {
            let bindings = Bindings::new(self, drawing.modules, dispatch)?;
            let pipeline = self.render_pipeline(drawing, frame, &bindings.layout)?;
            let attachment = |format, sample_count| {
                let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
                let descriptor =
                    wgpu::TextureDescriptor { sample_count, ..flat(format, draw.size, usage) };
                self.raw.create_texture(&descriptor).create_view(&<_>::default())
            };
            let mut colors = Vec::new();
            for surface in &frame.targets {
                let format = formats::texture(surface.format.vulkan)?;
                let samples = (draw.samples > 1).then(|| attachment(format, draw.samples));
                colors.push((surface.index, attachment(format, 1), samples));
            }
            let depths = tests(draw).map(|tests| attachment(tests.format, 1));

            let mut encoder = self.raw.create_command_encoder(&<_>::default());
            let mut pass = begin_pass(&mut encoder, draw, &colors, depths.as_ref());
            pass.set_pipeline(&pipeline);
            bindings.groups().for_each(|(set, group)| pass.set_bind_group(set, group, &[]));
            self.record(&mut pass, drawing);
            drop(pass);
            self.complete(encoder)?;

            let aspects = [
                frame.depth.as_ref().map(|_| TextureAspect::DepthOnly),
                frame.stencil.as_ref().map(|_| TextureAspect::StencilOnly),
            ];
            let tested = aspects.into_iter().filter_map(|aspect| depths.as_ref().zip(aspect));
            let sources =
                colors.iter().map(|(_, view, _)| (view, TextureAspect::All)).chain(tested);
            for ((view, aspect), words) in sources.zip(frame.parts()) {
                let bytes = self.read_texture(view.texture(), aspect)?;
                bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(&bytes);
            }
            bindings.read_back(self, dispatch)
        })
    }

    fn render_pipeline(
        &self,
        drawing: &Drawing,
        frame: &Frame,
        layout: &wgpu::PipelineLayout,
    ) -> Result<wgpu::RenderPipeline, Error> {
        let (draw, mut vertex, pixel) =
            (drawing.draw, drawing.modules[0].clone(), drawing.module(Stage::Pixel));
        pixel.inspect(|pixel| vertex.link_to(pixel));

        let mut targets =
            vec![None; frame.targets.last().map_or(0, |last| last.index as usize + 1)];
        for surface in &frame.targets {
            let blend = draw.target(surface.index).blends().map(|blends| blends.map(blend));
            targets[surface.index as usize] = Some(wgpu::ColorTargetState {
                format: formats::texture(surface.format.vulkan)?,
                blend: blend
                    .map(|[color, alpha]| Ok(wgpu::BlendState { color: color?, alpha: alpha? }))
                    .transpose()?,
                write_mask: wgpu::ColorWrites::from_bits_truncate(
                    drawing.write_mask(surface.index).into(),
                ),
            });
        }
        let attributes = draw.attributes.iter().map(|it| {
            let format = formats::attribute(it.format.vulkan)?;
            Ok([wgpu::VertexAttribute { format, offset: 0, shader_location: it.location }])
        });
        let attributes: Vec<_> = attributes.collect::<Result<_, Error>>()?;
        let buffers: Vec<_> = (draw.attributes.iter().zip(&attributes))
            .map(|(it, attributes)| {
                let step_mode = if it.per_instance {
                    wgpu::VertexStepMode::Instance
                } else {
                    wgpu::VertexStepMode::Vertex
                };
                Some(wgpu::VertexBufferLayout {
                    array_stride: it.stride().into(),
                    step_mode,
                    attributes,
                })
            })
            .collect();
        let (vertex, pixel) = (self.shader(&vertex), pixel.map(|module| self.shader(module)));
        Ok(self.raw.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            layout: Some(layout),
            primitive: primitive(drawing)?,
            depth_stencil: tests(draw),
            multisample: wgpu::MultisampleState { count: draw.samples, ..<_>::default() },
            ..pipeline(&vertex, &buffers, pixel.as_ref(), &targets)
        }))
    }

    fn record(&self, pass: &mut wgpu::RenderPass, drawing: &Drawing) {
        let (draw, count) = (drawing.draw, drawing.vertices);
        let ([x, y, width, height, near, far], [r, g, b, a]) =
            (draw.viewport(0), draw.blend_constant.map(f64::from));
        pass.set_viewport(x, y, width, height, near, far);
        pass.set_blend_constant(wgpu::Color { r, g, b, a });
        pass.set_stencil_reference(draw.stencil.as_ref().map_or(0, |test| test.reference.into()));
        for (slot, attribute) in (0..).zip(&draw.attributes) {
            let buffer =
                self.buffer(&attribute.words.iter().collect::<Vec<_>>(), BufferUsages::VERTEX);
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        let from = |first: u32, count| first..first.saturating_add(count);
        let instances = from(draw.base_instance, draw.instances);
        if draw.indices.is_empty() {
            return pass.draw(from(draw.base_vertex as u32, count), instances);
        }
        pass.set_index_buffer(
            self.buffer(&draw.indices, BufferUsages::INDEX).slice(..),
            wgpu::IndexFormat::Uint32,
        );
        pass.draw_indexed(0..count, draw.base_vertex, instances);
    }
}

/// Each colour has its index, its texels, and any samples that are resolved to them.
fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    draw: &Draw,
    colors: &[(u32, wgpu::TextureView, Option<wgpu::TextureView>)],
    depths: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    fn clear<T>(value: T) -> wgpu::Operations<T> {
        wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
    }
    let mut attachments = vec![None; colors.last().map_or(0, |last| last.0 as usize + 1)];
    for (index, texels, samples) in colors {
        let [r, g, b, a] = draw.target(*index).clear;
        attachments[*index as usize] = Some(wgpu::RenderPassColorAttachment {
            view: samples.as_ref().unwrap_or(texels),
            depth_slice: None,
            resolve_target: samples.as_ref().map(|_| texels),
            ops: clear(wgpu::Color { r, g, b, a }),
        });
    }
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &attachments,
        depth_stencil_attachment: depths.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(clear(draw.depth.as_ref().map_or(0.0, |test| test.clear))),
            stencil_ops: draw.stencil.as_ref().map(|test| clear(test.clear.into())),
        }),
        ..<_>::default()
    })
}

fn primitive(drawing: &Drawing) -> Result<wgpu::PrimitiveState, Error> {
    use wgpu::PrimitiveTopology::*;
    let draw = drawing.draw;
    let topology = match drawing.topology {
        Topology::PointList => PointList,
        Topology::LineList => LineList,
        Topology::LineStrip => LineStrip,
        Topology::TriangleList => TriangleList,
        Topology::TriangleStrip => TriangleStrip,
        other => return Err(Error::Lacks(format!("the topology {other:?}"))),
    };
    Ok(wgpu::PrimitiveState {
        topology,
        strip_index_format: topology.is_strip().then_some(wgpu::IndexFormat::Uint32),
        front_face: if draw.front_face == FrontFace::Clockwise {
            wgpu::FrontFace::Cw
        } else {
            wgpu::FrontFace::Ccw
        },
        cull_mode: match draw.cull {
            Cull::Front => Some(wgpu::Face::Front),
            Cull::Back => Some(wgpu::Face::Back),
            _ => None,
        },
        unclipped_depth: draw.depth_clamp,
        ..<_>::default()
    })
}

fn tests(draw: &Draw) -> Option<wgpu::DepthStencilState> {
    let operation = |op: StencilOp| {
        use wgpu::StencilOperation::*;
        [Keep, Zero, Replace, IncrementClamp, DecrementClamp, Invert, IncrementWrap, DecrementWrap]
            [op as usize]
    };
    let stencil = draw.stencil.as_ref().map(|test| {
        let face = wgpu::StencilFaceState {
            compare: formats::comparison(test.compare),
            fail_op: operation(test.fail),
            depth_fail_op: operation(test.depth_fail),
            pass_op: operation(test.pass),
        };
        wgpu::StencilState { front: face, back: face, read_mask: 0xff, write_mask: 0xff }
    });
    (draw.depth.is_some() || stencil.is_some()).then(|| wgpu::DepthStencilState {
        format: if stencil.is_some() {
            TextureFormat::Depth32FloatStencil8
        } else {
            TextureFormat::Depth32Float
        },
        depth_write_enabled: Some(draw.depth.as_ref().is_some_and(|test| test.write)),
        depth_compare: Some(formats::comparison(
            draw.depth.as_ref().map_or(CompareOp::Always, |test| test.compare),
        )),
        stencil: stencil.unwrap_or_default(),
        bias: <_>::default(),
    })
}

fn blend(Blend { src, dst, op }: Blend) -> Result<wgpu::BlendComponent, Error> {
    use {crate::request::draw::BlendFactor as Own, wgpu::BlendFactor::*, wgpu::BlendOperation::*};
    let factor = |factor| {
        Ok(match factor {
            // Vulkan ignores the factors of these, and WebGPU wants them to be one.
            _ if matches!(op, BlendOp::Min | BlendOp::Max) => One,
            Own::Zero => Zero,
            Own::One => One,
            Own::SrcColor => Src,
            Own::OneMinusSrcColor => OneMinusSrc,
            Own::DstColor => Dst,
            Own::OneMinusDstColor => OneMinusDst,
            Own::SrcAlpha => SrcAlpha,
            Own::OneMinusSrcAlpha => OneMinusSrcAlpha,
            Own::DstAlpha => DstAlpha,
            Own::OneMinusDstAlpha => OneMinusDstAlpha,
            Own::ConstantColor => Constant,
            Own::OneMinusConstantColor => OneMinusConstant,
            Own::SrcAlphaSaturate => SrcAlphaSaturated,
            Own::Src1Color => Src1,
            Own::OneMinusSrc1Color => OneMinusSrc1,
            Own::Src1Alpha => Src1Alpha,
            Own::OneMinusSrc1Alpha => OneMinusSrc1Alpha,
            Own::ConstantAlpha | Own::OneMinusConstantAlpha => {
                return Err(Error::Lacks(format!("the blend factor {factor:?}")));
            }
        })
    };
    let operation = [Add, Subtract, ReverseSubtract, Min, Max][op as usize];
    Ok(wgpu::BlendComponent { src_factor: factor(src)?, dst_factor: factor(dst)?, operation })
}
