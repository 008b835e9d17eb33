//! Textures and samplers.

use wgpu::{TextureAspect, TextureFormat, TextureUsages};

use super::{Device, Error, formats};
use crate::exec::portable::level_of;
use crate::exec::{Sampler, View};
use crate::request::Image;
use crate::{AddressMode, BorderColor, Filter, Reduction, SamplerMode, Swizzle, ViewType};

/// Draws a layer of floats into a depth texture, since wgpu copies none there.
const DEPTH_COPY: &str = "
    @group(0) @binding(0) var depths: texture_2d<f32>;
    @vertex fn cover(@builtin(vertex_index) at: u32) -> @builtin(position) vec4f {
        return vec4f(f32(at & 1) * 4 - 1, f32(at & 2) * 2 - 1, 0, 1);
    }
    @fragment fn copy(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
        return textureLoad(depths, vec2u(at.xy), 0).r;
    }";

pub fn flat(
    format: TextureFormat,
    [width, height]: [u32; 2],
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

impl Device {
    /// A texture of just what a view shows.
    pub(super) fn texture(
        &self,
        image: &Image,
        view: &View,
    ) -> Result<(wgpu::Texture, wgpu::TextureView), Error> {
        if image.samples > 1 {
            return Err(Error::Lacks("a way to fill a multisampled image".into()));
        }
        let (format, [width, height, depth]) =
            (formats::texture(view.vulkan_format)?, image.level_size(view.levels.start));
        let mut usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        usage.set(TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC, view.storage);
        usage.set(TextureUsages::RENDER_ATTACHMENT, format == TextureFormat::Depth32Float);
        let mut descriptor = flat(format, [width, height], usage);
        descriptor.size.depth_or_array_layers = depth * view.layers.len() as u32;
        descriptor.mip_level_count = view.levels.len() as u32;
        if view.view_type == ViewType::D3 {
            descriptor.dimension = wgpu::TextureDimension::D3;
        }
        let texture = self.raw.create_texture(&descriptor);
        for (own, level) in (0..).zip(view.levels.clone()) {
            match format {
                TextureFormat::Depth32Float => {
                    self.draw_depths(&texture, own, level_of(image, view, level))
                }
                _ => self.fill(&texture, own, level_of(image, view, level)),
            }
        }
        let [r, g, b, a] = view.swizzle.map(|select| match select {
            Swizzle::Zero => wgpu::ComponentSwizzle::Zero,
            Swizzle::One => wgpu::ComponentSwizzle::One,
            Swizzle::X => wgpu::ComponentSwizzle::R,
            Swizzle::Y => wgpu::ComponentSwizzle::G,
            Swizzle::Z => wgpu::ComponentSwizzle::B,
            Swizzle::W => wgpu::ComponentSwizzle::A,
        });
        let whole = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(formats::dimension(view.view_type)),
            swizzle: wgpu::TextureComponentSwizzle { r, g, b, a },
            ..<_>::default()
        });
        Ok((texture, whole))
    }

    fn fill(&self, texture: &wgpu::Texture, mip_level: u32, texels: &[u8]) {
        let format = texture.format();
        let size =
            texture.size().mip_level_size(mip_level, texture.dimension()).physical_size(format);
        let rows = size.height / format.block_dimensions().1;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(texels.len() as u32 / (rows * size.depth_or_array_layers)),
            rows_per_image: Some(rows),
        };
        let target = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        self.queue.write_texture(target, texels, layout, size);
    }

    fn draw_depths(&self, texture: &wgpu::Texture, level: u32, texels: &[u8]) {
        let source = wgpu::ShaderSource::Wgsl(DEPTH_COPY.into());
        let module =
            &self.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let tests = wgpu::DepthStencilState {
            format: texture.format(),
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: <_>::default(),
            bias: <_>::default(),
        };
        let pipeline = self.raw.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            depth_stencil: Some(tests),
            ..super::draw::pipeline(module, &[], Some(module), &[])
        });
        let size = texture.size().mip_level_size(level, texture.dimension());
        for (layer, texels) in (0..).zip(texels.chunks((4 * size.width * size.height) as usize)) {
            let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
            let floats = self.raw.create_texture(&flat(
                TextureFormat::R32Float,
                [size.width, size.height],
                usage,
            ));
            self.fill(&floats, 0, texels);
            let resource = wgpu::BindingResource::TextureView(&floats.create_view(&<_>::default()));
            let group = self.raw.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
            });
            let view = &texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_mip_level: level,
                mip_level_count: Some(1),
                base_array_layer: layer,
                array_layer_count: Some(1),
                ..<_>::default()
            });
            let depths = wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(<_>::default()),
                stencil_ops: None,
            };
            let mut encoder = self.raw.create_command_encoder(&<_>::default());
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depths),
                ..<_>::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            self.queue.submit([encoder.finish()]);
        }
    }

    /// The first level, tightly packed.
    pub(super) fn read_texture(
        &self,
        texture: &wgpu::Texture,
        aspect: TextureAspect,
    ) -> Result<Vec<u8>, Error> {
        let (size, texel) =
            (texture.size(), texture.format().block_copy_size(Some(aspect)).unwrap_or(0));
        let pitch = (size.width * texel).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let rows = u64::from(size.height) * u64::from(size.depth_or_array_layers);
        let padded = self.download(u64::from(pitch) * rows, |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(pitch),
                rows_per_image: Some(size.height),
            };
            let source = wgpu::TexelCopyTextureInfo { aspect, ..texture.as_image_copy() };
            encoder.copy_texture_to_buffer(
                source,
                wgpu::TexelCopyBufferInfo { buffer, layout },
                size,
            );
        })?;
        Ok(padded
            .chunks(pitch as usize)
            .flat_map(|row| &row[..(size.width * texel) as usize])
            .copied()
            .collect())
    }

    pub(super) fn sampler(&self, sampler: &Sampler) -> Result<wgpu::Sampler, Error> {
        let (state, lacks) =
            (sampler.descriptor, |what: &str| Error::Lacks(format!("a sampler's {what}")));
        if sampler.reduction() != Reduction::Average {
            return Err(lacks("minimum and maximum filters"));
        }
        if state.lod_bias() != 0.0 {
            return Err(lacks("bias"));
        }
        let [u, v, w] = state.address_modes().map(|mode| match mode {
            AddressMode::Wrap => Ok(wgpu::AddressMode::Repeat),
            AddressMode::Mirror => Ok(wgpu::AddressMode::MirrorRepeat),
            AddressMode::ClampToEdge => Ok(wgpu::AddressMode::ClampToEdge),
            AddressMode::ClampToBorder => Ok(wgpu::AddressMode::ClampToBorder),
            other => Err(lacks(&format!("address mode {other:?}"))),
        });
        let is_linear = |filter| sampler.allowed(filter) == Filter::Linear;
        let [mag_filter, min_filter] = [state.mag_filter(), state.min_filter()].map(|it| {
            if is_linear(it) { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest }
        });
        let blends_levels = state.mip_filter().is_some_and(is_linear);
        let is_trilinear =
            blends_levels && is_linear(state.mag_filter()) && is_linear(state.min_filter());
        Ok(self.raw.create_sampler(&wgpu::SamplerDescriptor {
            label: None,
            address_mode_u: u?,
            address_mode_v: v?,
            address_mode_w: w?,
            mag_filter,
            min_filter,
            mipmap_filter: if blends_levels {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            lod_min_clamp: state.min_lod().min(sampler.max_lod()),
            lod_max_clamp: sampler.max_lod(),
            compare: (sampler.mode == SamplerMode::Compare)
                .then(|| formats::comparison(state.compare_op())),
            anisotropy_clamp: if is_trilinear { state.max_anisotropy() as u16 } else { 1 },
            border_color: state.address_modes().contains(&AddressMode::ClampToBorder).then(|| {
                match state.border_color() {
                    BorderColor::OpaqueBlack => wgpu::SamplerBorderColor::OpaqueBlack,
                    BorderColor::OpaqueWhite => wgpu::SamplerBorderColor::OpaqueWhite,
                    _ => wgpu::SamplerBorderColor::TransparentBlack,
                }
            }),
        }))
    }
}
