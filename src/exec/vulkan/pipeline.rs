//! Modules as a pipeline, with their descriptors.

use std::ops::Range;

use ash::vk;

use super::buffer::Buffer;
use super::{Device, Error, failed};
use crate::exec::Bound;
use crate::{Binding, BindingKind, DescriptorSource, ImageBinding, Module, SamplerBinding, Stage};

/// Its handles are null until they are made, so that it can be dropped half built.
pub struct Pipeline<'d> {
    pub device: &'d Device,
    /// The stages that see the descriptors and push constants: all that it has.
    stages: vk::ShaderStageFlags,
    slots: Vec<Slot>,
    /// The bytes of push constants of each module.
    push_ranges: Vec<Range<u32>>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    pub layout: vk::PipelineLayout,
    shaders: Vec<vk::ShaderModule>,
    pub raw: vk::Pipeline,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
}

/// A binding, which several modules may share.
struct Slot {
    binding: Binding,
    /// Its first place among the bindings of all modules.
    place: usize,
    ty: vk::DescriptorType,
    count: u32,
}

fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    match stage {
        Stage::Compute => vk::ShaderStageFlags::COMPUTE,
        Stage::Vertex | Stage::Local | Stage::Export => vk::ShaderStageFlags::VERTEX,
        Stage::Hull => vk::ShaderStageFlags::TESSELLATION_CONTROL,
        Stage::Domain => vk::ShaderStageFlags::TESSELLATION_EVALUATION,
        Stage::Geometry => vk::ShaderStageFlags::GEOMETRY,
        Stage::Mesh => vk::ShaderStageFlags::MESH_EXT,
        Stage::Pixel => vk::ShaderStageFlags::FRAGMENT,
    }
}

fn descriptor_type(binding: &Binding, bound: Option<&Bound>) -> vk::DescriptorType {
    match binding.kind {
        _ if matches!(bound, Some(Bound::Combined(..))) => {
            vk::DescriptorType::COMBINED_IMAGE_SAMPLER
        }
        BindingKind::Image(image) if image.storage => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Image(_) => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::Sampler(_) => vk::DescriptorType::SAMPLER,
        BindingKind::TexelBuffer(texels) if texels.storage => {
            vk::DescriptorType::STORAGE_TEXEL_BUFFER
        }
        BindingKind::TexelBuffer(_) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        BindingKind::UniformBuffer { .. } | BindingKind::ClassInstances { .. } => {
            vk::DescriptorType::UNIFORM_BUFFER
        }
        _ => vk::DescriptorType::STORAGE_BUFFER,
    }
}

/// An empty array has one element, which stays unbound.
fn descriptor_count(bound: &Bound) -> u32 {
    match bound {
        Bound::Buffer(_) | Bound::Buffers(_) => bound.buffers().len() as u32,
        Bound::Images(views) | Bound::TexelBuffers(views) | Bound::Combined(views, _) => {
            views.len().max(1) as u32
        }
        Bound::Samplers(samplers) => samplers.len().max(1) as u32,
    }
}

fn binding_flags(binding: &Binding) -> vk::DescriptorBindingFlags {
    match binding.kind {
        BindingKind::Image(ImageBinding { source: DescriptorSource::Directory(_), .. })
        | BindingKind::Sampler(SamplerBinding { source: DescriptorSource::Directory(_), .. }) => {
            vk::DescriptorBindingFlags::PARTIALLY_BOUND
        }
        _ => vk::DescriptorBindingFlags::empty(),
    }
}

fn slots(modules: &[&Module], bound: &[Bound]) -> Result<Vec<Slot>, Error> {
    let bindings = modules.iter().flat_map(|module| module.bindings()).enumerate();
    let mut slots: Vec<_> = bindings
        .map(|(place, &binding)| Slot {
            binding,
            place,
            ty: descriptor_type(&binding, bound.get(place)),
            count: bound
                .get(place)
                .map_or(binding.registers.and_then(|it| it.count).unwrap_or(1), descriptor_count),
        })
        .collect();
    let address = |slot: &Slot| (slot.binding.set, slot.binding.number);
    slots.sort_by_key(address);
    slots.dedup_by_key(|slot| (address(slot), slot.binding.kind));
    match slots.array_windows().find(|[a, b]| address(a) == address(b)) {
        Some([slot, _]) => {
            Err(Error::Draw(format!("two stages use set and binding {:?}", address(slot))))
        }
        None => Ok(slots),
    }
}

// SAFETY, for every call below: the handles are this device's, and each info borrows what it
// points to. The caller has checked `bound` against the modules and the arena.
impl<'d> Pipeline<'d> {
    /// Makes the layout alone. `bound` sizes the arrays of descriptors, and may be empty.
    pub fn new(device: &'d Device, modules: &[&Module], bound: &[Bound]) -> Result<Self, Error> {
        let flags = modules.iter().map(|module| stage_flag(module.stage()));
        let mut pipeline = Self {
            device,
            stages: flags.fold(<_>::default(), |all, flag| all | flag),
            slots: slots(modules, bound)?,
            push_ranges: modules.iter().map(|module| module.constants().push_range()).collect(),
            set_layouts: Vec::new(),
            layout: vk::PipelineLayout::null(),
            shaders: Vec::new(),
            raw: vk::Pipeline::null(),
            pool: vk::DescriptorPool::null(),
            sets: Vec::new(),
        };
        pipeline.lay_out()?;
        Ok(pipeline)
    }

    fn lay_out(&mut self) -> Result<(), Error> {
        let vulkan = &self.device.raw;
        for set in 0..self.slots.last().map_or(0, |slot| slot.binding.set + 1) {
            let (bindings, flags): (Vec<_>, Vec<_>) = (self.slots.iter())
                .filter(|slot| slot.binding.set == set)
                .map(|Slot { binding, ty, count, .. }| {
                    let entry = vk::DescriptorSetLayoutBinding::default()
                        .binding(binding.number)
                        .descriptor_type(*ty)
                        .descriptor_count(*count)
                        .stage_flags(self.stages);
                    (entry, binding_flags(binding))
                })
                .unzip();
            let mut flags =
                vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
            let info = vk::DescriptorSetLayoutCreateInfo::default()
                .bindings(&bindings)
                .push_next(&mut flags);
            let layout = unsafe { vulkan.create_descriptor_set_layout(&info, None) };
            self.set_layouts.push(layout.map_err(failed("vkCreateDescriptorSetLayout"))?);
        }
        let used = self.push_ranges.iter().filter(|bytes| !bytes.is_empty());
        let range = (used.map(|bytes| bytes.end).max()).map(|size| vk::PushConstantRange {
            stage_flags: self.stages,
            offset: 0,
            size,
        });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.set_layouts)
            .push_constant_ranges(range.as_slice());
        self.layout = unsafe { vulkan.create_pipeline_layout(&info, None) }
            .map_err(failed("vkCreatePipelineLayout"))?;
        Ok(())
    }

    /// Hands a module to the driver.
    pub fn stage<'a>(
        &mut self,
        module: &Module,
        required: &'a mut vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'static>,
    ) -> Result<vk::PipelineShaderStageCreateInfo<'a>, Error> {
        let info = vk::ShaderModuleCreateInfo::default().code(module.spirv());
        let shader = unsafe { self.device.raw.create_shader_module(&info, None) }
            .map_err(failed("vkCreateShaderModule"))?;
        self.shaders.push(shader);
        // A driver may crash on an invalid module, so it does not get one.
        self.device.instance.check()?;

        let (flag, physical) = (stage_flag(module.stage()), &self.device.physical);
        let mut stage =
            vk::PipelineShaderStageCreateInfo::default().stage(flag).module(shader).name(c"main");
        if let Some(size) = module.subgroup_size() {
            if module.modes().has_workgroups() {
                stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            }
            if physical.chooses_subgroup_size && physical.graphics.sized_stages.contains(flag) {
                required.required_subgroup_size = size;
                stage = stage.push_next(required);
            }
        }
        Ok(stage)
    }

    pub fn compile_compute(&mut self, module: &Module) -> Result<(), Error> {
        let (vulkan, mut required) = (&self.device.raw, <_>::default());
        let stage = self.stage(module, &mut required)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        self.raw =
            unsafe { vulkan.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
                .map_err(|(_, result)| failed("vkCreateComputePipelines")(result))?[0];
        Ok(())
    }

    fn allocate_sets(&mut self) -> Result<(), Error> {
        let vulkan = &self.device.raw;
        let size =
            |slot: &Slot| vk::DescriptorPoolSize { ty: slot.ty, descriptor_count: slot.count };
        let sizes: Vec<_> = self.slots.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(self.set_layouts.len() as u32)
            .pool_sizes(&sizes);
        self.pool = unsafe { vulkan.create_descriptor_pool(&info, None) }
            .map_err(failed("vkCreateDescriptorPool"))?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pool)
            .set_layouts(&self.set_layouts);
        self.sets = unsafe { vulkan.allocate_descriptor_sets(&info) }
            .map_err(failed("vkAllocateDescriptorSets"))?;
        Ok(())
    }

    pub fn write_sets(
        &mut self,
        bound: &[Bound],
        arena: &Buffer,
        images: &[Vec<vk::DescriptorImageInfo>],
        texel_buffers: &[Vec<vk::BufferView>],
    ) -> Result<(), Error> {
        if !self.slots.is_empty() {
            self.allocate_sets()?;
        }
        let update = |write: vk::WriteDescriptorSet| unsafe {
            self.device.raw.update_descriptor_sets(&[write], &[])
        };
        for Slot { binding, place, ty, .. } in &self.slots {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(self.sets[binding.set as usize])
                .dst_binding(binding.number)
                .descriptor_type(*ty);
            match &bound[*place] {
                bound @ (Bound::Buffer(_) | Bound::Buffers(_)) => {
                    let info = bound.buffers().iter().map(|words| vk::DescriptorBufferInfo {
                        buffer: arena.raw,
                        offset: 4 * words.start as u64,
                        range: 4 * words.len() as u64,
                    });
                    update(write.buffer_info(&info.collect::<Vec<_>>()));
                }
                Bound::TexelBuffers(_) => update(write.texel_buffer_view(&texel_buffers[*place])),
                _ if images[*place].is_empty() => {}
                _ => update(write.image_info(&images[*place])),
            }
        }
        Ok(())
    }

    /// Records all that a dispatch or a draw needs of it.
    pub fn bind(&self, commands: vk::CommandBuffer, push_constants: &[u32]) {
        let point = match self.stages {
            vk::ShaderStageFlags::COMPUTE => vk::PipelineBindPoint::COMPUTE,
            _ => vk::PipelineBindPoint::GRAPHICS,
        };
        let (vulkan, mut rest) = (&self.device.raw, bytemuck::cast_slice(push_constants));
        unsafe {
            vulkan.cmd_bind_pipeline(commands, point, self.raw);
            if !self.sets.is_empty() {
                vulkan.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            for range in self.push_ranges.iter().filter(|range| !range.is_empty()) {
                let bytes;
                (bytes, rest) = rest.split_at(range.len());
                vulkan.cmd_push_constants(commands, self.layout, self.stages, range.start, bytes);
            }
        }
    }
}

impl Drop for Pipeline<'_> {
    fn drop(&mut self) {
        let vulkan = &self.device.raw;
        // SAFETY: the device has finished with them, and a null handle is ignored.
        unsafe {
            vulkan.destroy_descriptor_pool(self.pool, None);
            vulkan.destroy_pipeline(self.raw, None);
            for &shader in &self.shaders {
                vulkan.destroy_shader_module(shader, None);
            }
            vulkan.destroy_pipeline_layout(self.layout, None);
            for &layout in &self.set_layouts {
                vulkan.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}
