//! The bind groups of a pipeline.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;

use wgpu::{BindingResource, BindingType, BufferUsages, ShaderStages, StorageTextureAccess};

use super::{Device, Error, formats};
use crate::exec::portable::{take_changes, update_level};
use crate::exec::{Dispatch, View};
use crate::{Binding, BindingKind, Module, Stage};

pub struct Bindings {
    pub layout: wgpu::PipelineLayout,
    groups: Vec<(u32, wgpu::BindGroup)>,
    written: Written,
}

#[derive(Default)]
struct Written {
    buffers: Vec<(Range<usize>, wgpu::Buffer)>,
    textures: Vec<(View, wgpu::Texture)>,
}

/// The elements of a binding. An array that is empty has none, and then nothing is bound.
enum Elements {
    Buffers(Vec<wgpu::Buffer>),
    Views(Vec<wgpu::TextureView>),
    Samplers(Vec<wgpu::Sampler>),
}

impl Bindings {
    pub fn new(device: &Device, modules: &[&Module], dispatch: &Dispatch) -> Result<Self, Error> {
        let (mut sets, mut written) = (BTreeMap::<u32, Vec<_>>::new(), Written::default());
        let bindings =
            modules.iter().flat_map(|&module| module.bindings().iter().map(move |it| (module, it)));
        for ((module, binding), bound) in bindings.zip(&dispatch.bindings) {
            let (ty, elements) = match (binding.kind, bound) {
                (BindingKind::Sampler(_), _) => device.samplers(binding, bound.samplers())?,
                (BindingKind::Image(_), _) => {
                    written.images(device, module, binding, bound.views(), dispatch)?
                }
                _ => written.buffers(device, binding, bound.buffers(), dispatch),
            };
            let visibility = match module.stage() {
                Stage::Compute => ShaderStages::COMPUTE,
                Stage::Pixel => ShaderStages::FRAGMENT,
                _ => ShaderStages::VERTEX,
            };
            let count = NonZeroU32::new(elements.len() as u32).filter(|_| binding.is_array());
            let entry =
                wgpu::BindGroupLayoutEntry { binding: binding.number, visibility, ty, count };
            sets.entry(binding.set).or_default().push((entry, elements));
        }

        let (last, most) =
            (sets.keys().last().map_or(0, |&set| set + 1), device.raw.limits().max_bind_groups);
        if last > most {
            return Err(Error::Lacks(format!("more than {most} bind groups")));
        }
        let (mut layouts, mut groups) = (vec![None; last as usize], Vec::new());
        for (set, members) in sets {
            let entries: Vec<_> = members.iter().map(|(entry, _)| *entry).collect();
            let layout = device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let borrowed: Vec<_> =
                members.iter().map(|(_, elements)| elements.borrowed()).collect();
            let entries: Vec<_> =
                entries.iter().zip(&borrowed).map(|(entry, it)| it.entry(entry)).collect();
            let descriptor =
                wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries };
            groups.push((set, device.raw.create_bind_group(&descriptor)));
            layouts[set as usize] = Some(layout);
        }
        let layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &layouts.iter().map(Option::as_ref).collect::<Vec<_>>(),
            ..<_>::default()
        });
        Ok(Self { layout, groups, written })
    }

    pub fn groups(&self) -> impl Iterator<Item = (u32, &wgpu::BindGroup)> {
        self.groups.iter().map(|(set, group)| (*set, group))
    }

    pub fn read_back(&self, device: &Device, dispatch: &mut Dispatch) -> Result<(), Error> {
        let (arena, images) = (dispatch.arena.clone(), dispatch.images.clone());
        for (words, buffer) in &self.written.buffers {
            let after = device.download(buffer.size(), |encoder, to| {
                encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)
            })?;
            let original = bytemuck::cast_slice_mut(&mut dispatch.arena[words.clone()]);
            take_changes(original, bytemuck::cast_slice(&arena[words.clone()]), &after);
        }
        for (view, texture) in &self.written.textures {
            let after = device.read_texture(texture, wgpu::TextureAspect::All)?;
            update_level(&mut dispatch.images[view.image], &images[view.image], view, &after);
        }
        Ok(())
    }
}

impl Written {
    fn buffers(
        &mut self,
        device: &Device,
        binding: &Binding,
        ranges: &[Range<usize>],
        dispatch: &Dispatch,
    ) -> (BindingType, Elements) {
        let (ty, usage, least) = match binding.kind.uniform_rows() {
            Some(rows) => {
                (wgpu::BufferBindingType::Uniform, BufferUsages::UNIFORM, 4 * rows as usize)
            }
            None => {
                let ty = wgpu::BufferBindingType::Storage { read_only: !binding.written };
                (ty, BufferUsages::STORAGE | BufferUsages::COPY_SRC, 0)
            }
        };
        let buffer = |range: &Range<usize>| {
            if let Some((_, shared)) =
                self.buffers.iter().find(|(known, _)| binding.written && known == range)
            {
                return shared.clone();
            }
            let mut words =
                dispatch.arena[range.start..range.end.min(dispatch.arena.len())].to_vec();
            words.resize(words.len().max(least), 0);
            let buffer = device.buffer(&words, usage);
            self.buffers.extend(binding.written.then(|| (range.clone(), buffer.clone())));
            buffer
        };
        let ty = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        (ty, Elements::Buffers(ranges.iter().map(buffer).collect()))
    }

    fn images(
        &mut self,
        device: &Device,
        module: &Module,
        binding: &Binding,
        views: &[View],
        dispatch: &Dispatch,
    ) -> Result<(BindingType, Elements), Error> {
        let Some(first) = views.first() else {
            return Err(Error::Lacks("empty arrays of images".into()));
        };
        let mut elements = Vec::new();
        for view in views {
            let (texture, element) = device.texture(&dispatch.images[view.image], view)?;
            self.textures.extend(binding.written.then(|| (view.clone(), texture)));
            elements.push(element);
        }
        let (format, view_dimension) =
            (formats::texture(first.vulkan_format)?, formats::dimension(first.view_type));
        let ty = if first.storage {
            BindingType::StorageTexture {
                access: storage_access(module, binding),
                format,
                view_dimension,
            }
        } else {
            let sample_type = format.sample_type(None, Some(device.raw.features()));
            let sample_type =
                sample_type.ok_or_else(|| Error::Lacks(format!("samples of {format:?}")))?;
            BindingType::Texture { sample_type, view_dimension, multisampled: false }
        };
        Ok((ty, Elements::Views(elements)))
    }
}

/// A layout must say just what the module does.
fn storage_access(module: &Module, binding: &Binding) -> StorageTextureAccess {
    use naga::{ImageClass, StorageAccess, TypeInner};
    let place = Some(naga::ResourceBinding { group: binding.set, binding: binding.number });
    let module = module.naga().expect("the target is not Vulkan's");
    let mut variables = module.global_variables.iter().map(|(_, variable)| variable);
    let mut ty = variables.find(|it| it.binding == place).expect("each binding is used").ty;
    if let TypeInner::BindingArray { base, .. } = module.types[ty].inner {
        ty = base;
    }
    match module.types[ty].inner {
        TypeInner::Image {
            class: ImageClass::Storage { access: StorageAccess::LOAD, .. }, ..
        } => StorageTextureAccess::ReadOnly,
        TypeInner::Image {
            class: ImageClass::Storage { access: StorageAccess::STORE, .. },
            ..
        } => StorageTextureAccess::WriteOnly,
        _ => StorageTextureAccess::ReadWrite,
    }
}

/// [`Elements`], as wgpu takes them.
enum Borrowed<'a> {
    Buffers(Vec<wgpu::BufferBinding<'a>>),
    Views(Vec<&'a wgpu::TextureView>),
    Samplers(Vec<&'a wgpu::Sampler>),
}

impl Elements {
    fn len(&self) -> usize {
        match self {
            Self::Buffers(all) => all.len(),
            Self::Views(all) => all.len(),
            Self::Samplers(all) => all.len(),
        }
    }

    fn borrowed(&self) -> Borrowed<'_> {
        match self {
            Self::Buffers(all) => {
                Borrowed::Buffers(all.iter().map(wgpu::Buffer::as_entire_buffer_binding).collect())
            }
            Self::Views(all) => Borrowed::Views(all.iter().collect()),
            Self::Samplers(all) => Borrowed::Samplers(all.iter().collect()),
        }
    }
}

impl Borrowed<'_> {
    fn entry(&self, layout: &wgpu::BindGroupLayoutEntry) -> wgpu::BindGroupEntry<'_> {
        let resource = match (self, layout.count) {
            (Self::Buffers(all), Some(_)) => BindingResource::BufferArray(all),
            (Self::Views(all), Some(_)) => BindingResource::TextureViewArray(all),
            (Self::Samplers(all), Some(_)) => BindingResource::SamplerArray(all),
            (Self::Buffers(all), None) => BindingResource::Buffer(all[0].clone()),
            (Self::Views(all), None) => BindingResource::TextureView(all[0]),
            (Self::Samplers(all), None) => BindingResource::Sampler(all[0]),
        };
        wgpu::BindGroupEntry { binding: layout.binding, resource }
    }
}

impl Device {
    fn samplers(
        &self,
        binding: &Binding,
        samplers: &[crate::exec::Sampler],
    ) -> Result<(BindingType, Elements), Error> {
        use {crate::SamplerMode, wgpu::SamplerBindingType};
        let BindingKind::Sampler(declared) = binding.kind else { unreachable!("it is one") };
        let ty = match declared.mode {
            SamplerMode::Plain => SamplerBindingType::Filtering,
            SamplerMode::Compare => SamplerBindingType::Comparison,
            _ => SamplerBindingType::NonFiltering,
        };
        // An array is empty until the shader has asked for an element, and is not read until then.
        let stand_in = crate::exec::Sampler {
            descriptor: crate::request::registers::plain_sampler(0, 0, 0),
            mode: declared.mode,
        };
        let samplers = if samplers.is_empty() { &[stand_in] } else { samplers };
        let elements =
            samplers.iter().map(|sampler| self.sampler(sampler)).collect::<Result<_, _>>()?;
        Ok((BindingType::Sampler(ty), Elements::Samplers(elements)))
    }
}
