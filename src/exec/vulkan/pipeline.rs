//! A module as a compute pipeline, with its descriptors.

use ash::vk;

use super::buffer::Buffer;
use super::{Device, Error, failed};
use crate::exec::Bound;
use crate::{Binding, BindingKind, DescriptorSource, ImageBinding, Module, SamplerBinding};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// Its handles are null until they are made, so that it can be dropped half built.
pub struct Pipeline<'d> {
    device: &'d Device,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    layout: vk::PipelineLayout,
    shader: vk::ShaderModule,
    raw: vk::Pipeline,
    pool: vk::DescriptorPool,
    sets: Vec<vk::DescriptorSet>,
    push_offset: u32,
}

fn descriptor_type(binding: &Binding) -> vk::DescriptorType {
    match binding.kind {
        BindingKind::Image(image) if image.storage => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Image(_) => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::Sampler(_) => vk::DescriptorType::SAMPLER,
        _ => vk::DescriptorType::STORAGE_BUFFER,
    }
}

/// An empty array has one element, which stays unbound.
fn descriptor_count(bound: &Bound) -> u32 {
    match bound {
        Bound::Buffer(_) => 1,
        Bound::Images(views) => views.len().max(1) as u32,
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

// SAFETY, for every call below: the handles are this device's, and each info borrows what it
// points to. The caller has checked `bound` against the module and the arena.
impl<'d> Pipeline<'d> {
    pub fn new(
        device: &'d Device,
        module: &Module,
        bound: &[Bound],
        arena: &Buffer,
        images: &[Vec<vk::DescriptorImageInfo>],
    ) -> Result<Self, Error> {
        let mut pipeline = Self {
            device,
            set_layouts: Vec::new(),
            layout: vk::PipelineLayout::null(),
            shader: vk::ShaderModule::null(),
            raw: vk::Pipeline::null(),
            pool: vk::DescriptorPool::null(),
            sets: Vec::new(),
            push_offset: module.constants().push_range().start,
        };
        pipeline.lay_out(module, bound)?;
        pipeline.compile(module)?;
        if !bound.is_empty() {
            pipeline.allocate_sets(module, bound)?;
            pipeline.write_sets(module, bound, arena, images);
        }
        Ok(pipeline)
    }

    fn lay_out(&mut self, module: &Module, bound: &[Bound]) -> Result<(), Error> {
        let vulkan = &self.device.raw;
        let sets = module.bindings().iter().map(|binding| binding.set + 1).max().unwrap_or(0);
        for set in 0..sets {
            let bindings: Vec<_> = (module.bindings().iter().zip(bound))
                .filter(|(binding, _)| binding.set == set)
                .map(|(binding, bound)| {
                    vk::DescriptorSetLayoutBinding::default()
                        .binding(binding.number)
                        .descriptor_type(descriptor_type(binding))
                        .descriptor_count(descriptor_count(bound))
                        .stage_flags(COMPUTE)
                })
                .collect();
            let in_set = module.bindings().iter().filter(|binding| binding.set == set);
            let flags: Vec<_> = in_set.map(binding_flags).collect();
            let mut flags =
                vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
            let info = vk::DescriptorSetLayoutCreateInfo::default()
                .bindings(&bindings)
                .push_next(&mut flags);
            let layout = unsafe { vulkan.create_descriptor_set_layout(&info, None) };
            self.set_layouts.push(layout.map_err(failed("vkCreateDescriptorSetLayout"))?);
        }
        let bytes = module.constants().push_range();
        let range = vk::PushConstantRange {
            stage_flags: COMPUTE,
            offset: bytes.start,
            size: bytes.len() as u32,
        };
        let range = (!bytes.is_empty()).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&self.set_layouts)
            .push_constant_ranges(range.as_slice());
        self.layout = unsafe { vulkan.create_pipeline_layout(&info, None) }
            .map_err(failed("vkCreatePipelineLayout"))?;
        Ok(())
    }

    fn compile(&mut self, module: &Module) -> Result<(), Error> {
        let vulkan = &self.device.raw;
        let info = vk::ShaderModuleCreateInfo::default().code(module.spirv());
        self.shader = unsafe { vulkan.create_shader_module(&info, None) }
            .map_err(failed("vkCreateShaderModule"))?;
        // A driver may crash on an invalid module, so it does not get one.
        self.device.instance.check()?;

        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(COMPUTE)
            .module(self.shader)
            .name(c"main");
        let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
        if let Some(size) = module.subgroup_size() {
            stage.flags = vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
            if self.device.physical.chooses_subgroup_size {
                required.required_subgroup_size = size;
                stage = stage.push_next(&mut required);
            }
        }
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
        self.raw =
            unsafe { vulkan.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }
                .map_err(|(_, result)| failed("vkCreateComputePipelines")(result))?[0];
        Ok(())
    }

    fn allocate_sets(&mut self, module: &Module, bound: &[Bound]) -> Result<(), Error> {
        let vulkan = &self.device.raw;
        let size = |(binding, bound)| vk::DescriptorPoolSize {
            ty: descriptor_type(binding),
            descriptor_count: descriptor_count(bound),
        };
        let sizes: Vec<_> = module.bindings().iter().zip(bound).map(size).collect();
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

    fn write_sets(
        &self,
        module: &Module,
        bound: &[Bound],
        arena: &Buffer,
        images: &[Vec<vk::DescriptorImageInfo>],
    ) {
        for ((binding, bound), images) in module.bindings().iter().zip(bound).zip(images) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(self.sets[binding.set as usize])
                .dst_binding(binding.number)
                .descriptor_type(descriptor_type(binding));
            match bound {
                Bound::Buffer(words) => {
                    let (offset, range) = (4 * words.start as u64, 4 * words.len() as u64);
                    let info = [vk::DescriptorBufferInfo { buffer: arena.raw, offset, range }];
                    unsafe {
                        self.device.raw.update_descriptor_sets(&[write.buffer_info(&info)], &[])
                    };
                }
                _ if images.is_empty() => {}
                _ => unsafe {
                    self.device.raw.update_descriptor_sets(&[write.image_info(images)], &[])
                },
            }
        }
    }

    /// Records all that a dispatch needs.
    pub fn bind(&self, commands: vk::CommandBuffer, push_constants: &[u32]) {
        let (vulkan, point) = (&self.device.raw, vk::PipelineBindPoint::COMPUTE);
        let bytes: Vec<_> = push_constants.iter().flat_map(|word| word.to_ne_bytes()).collect();
        unsafe {
            vulkan.cmd_bind_pipeline(commands, point, self.raw);
            if !self.sets.is_empty() {
                vulkan.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &self.sets, &[]);
            }
            if !bytes.is_empty() {
                vulkan.cmd_push_constants(commands, self.layout, COMPUTE, self.push_offset, &bytes);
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
            vulkan.destroy_shader_module(self.shader, None);
            vulkan.destroy_pipeline_layout(self.layout, None);
            for &layout in &self.set_layouts {
                vulkan.destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}
