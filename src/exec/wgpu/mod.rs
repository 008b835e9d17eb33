//! Runs naga modules through wgpu.
//!
//! WebGPU lets no written resource be bound twice, so each binding gets a copy of what it shows.
//! wgpu validates every call, and its complaint is the reason for a refusal.

mod bindings;
mod draw;
mod formats;
mod textures;

use std::borrow::Cow;
use std::time::Duration;

use pollster::block_on;
use wgpu::{BufferUsages, ErrorFilter, Features};

use self::bindings::Bindings;
use super::Dispatch;
use crate::{Api, Feature, Module, Target};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot open a wgpu device: {0}")]
    Open(String),
    #[error("wgpu lacks {0}")]
    Lacks(String),
    #[error("wgpu refuses the run: {0}")]
    Refused(String),
    #[error("the wgpu device gave no result: {0}")]
    Lost(String),
    #[error("the run did not finish within {0:?}")]
    Timeout(Duration),
}

pub struct Device {
    raw: wgpu::Device,
    queue: wgpu::Queue,
    target: Target,
    timeout: Duration,
}

impl Device {
    /// Takes the fastest adapter whose name contains `name`, with all its features and limits.
    pub fn open(name: Option<&str>, timeout: Duration) -> Result<Self, Error> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let name = name.unwrap_or_default();
        let adapter = block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .filter(|it| it.get_info().name.to_lowercase().contains(&name.to_lowercase()))
            .min_by_key(|it| match it.get_info().device_type {
                wgpu::DeviceType::DiscreteGpu => 0,
                wgpu::DeviceType::Cpu => 2,
                _ => 1,
            })
            .ok_or_else(|| match name {
                "" => Error::Open("there is no Vulkan or Metal adapter".into()),
                _ => Error::Open(format!("no adapter has `{name}` in its name")),
            })?;
        let request = wgpu::DeviceDescriptor {
            required_features: adapter.features() - Features::all_experimental_mask(),
            required_limits: adapter.limits(),
            ..<_>::default()
        };
        let (raw, queue) = block_on(adapter.request_device(&request))
            .map_err(|error| Error::Open(error.to_string()))?;
        Ok(Self { raw, queue, target: target_of(&adapter), timeout })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn run(&self, module: &Module, dispatch: &mut Dispatch) -> Result<(), Error> {
        self.checked(|| {
            let bindings = Bindings::new(self, &[module], dispatch)?;
            let pipeline = self.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&bindings.layout),
                module: &self.shader(module),
                entry_point: None,
                compilation_options: <_>::default(),
                cache: None,
            });
            let mut encoder = self.raw.create_command_encoder(&<_>::default());
            let mut pass = encoder.begin_compute_pass(&<_>::default());
            pass.set_pipeline(&pipeline);
            bindings.groups().for_each(|(set, group)| pass.set_bind_group(set, group, &[]));
            let [x, y, z] = dispatch.groups;
            pass.dispatch_workgroups(x, y, z);
            drop(pass);
            self.complete(encoder)?;
            bindings.read_back(self, dispatch)
        })
    }

    /// Gives wgpu's first complaint about `work`, in the place of anything that follows from it.
    fn checked(&self, work: impl FnOnce() -> Result<(), Error>) -> Result<(), Error> {
        let filters = [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation];
        let scopes = filters.map(|filter| self.raw.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        match errors.first() {
            Some(error) => Err(Error::Refused(
                error.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
            )),
            None => result,
        }
    }

    fn shader(&self, module: &Module) -> wgpu::ShaderModule {
        let naga = module.naga().expect("the target is not Vulkan's").clone();
        let source = wgpu::ShaderSource::Naga(Cow::Owned(naga));
        self.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    fn buffer(&self, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let buffer = self.raw.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * words.len().max(1) as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
        buffer
    }

    /// Submits work and waits for it. A later submission might wait too, and with no timeout.
    fn complete(&self, encoder: wgpu::CommandEncoder) -> Result<(), Error> {
        let wait = || {
            let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(self.timeout) };
            self.raw.poll(wait).map(drop).map_err(|error| match error {
                wgpu::PollError::Timeout => {
                    // To drop the last handles would be to wait for the work.
                    std::mem::forget((self.raw.clone(), self.queue.clone()));
                    Error::Timeout(self.timeout)
                }
                error => Error::Lost(error.to_string()),
            })
        };
        // An earlier request's work may still be running.
        wait()?;
        self.queue.submit([encoder.finish()]);
        wait()
    }

    /// The bytes that `copy` puts in a buffer of this size.
    fn download(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>, Error> {
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let (buffer, mut encoder) =
            (self.raw.create_buffer(&descriptor), self.raw.create_command_encoder(&<_>::default()));
        copy(&mut encoder, &buffer);
        // If it cannot be mapped, reading it says so.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        self.complete(encoder)?;
        Ok(buffer.get_mapped_range(..).map_err(|error| Error::Lost(error.to_string()))?.to_vec())
    }
}

fn target_of(adapter: &wgpu::Adapter) -> Target {
    let (info, limits, has) = (adapter.get_info(), adapter.limits(), adapter.features());
    let has_one_size =
        has.contains(Features::SUBGROUP) && info.subgroup_min_size == info.subgroup_max_size;
    let mut target = Target {
        api: Api::WebGpu,
        subgroup_size: if has_one_size { info.subgroup_min_size } else { 0 },
        shared_memory_bytes: limits.max_compute_workgroup_storage_size,
        max_invocations: limits.max_compute_invocations_per_workgroup,
        max_group_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        max_storage_buffers: limits.max_storage_buffers_per_shader_stage,
        float64: has.contains(Features::SHADER_F64),
        descriptor_indexing: has.contains(
            Features::TEXTURE_BINDING_ARRAY
                | Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
        ),
        ..Target::named("wgpu").expect("it is one of the names")
    };
    for (feature, native) in [
        (Feature::VertexStores, Features::VERTEX_WRITABLE_STORAGE),
        (Feature::DualSourceBlend, Features::DUAL_SOURCE_BLENDING),
        (Feature::ClipDistance, Features::CLIP_DISTANCES),
    ] {
        target.graphics.features = target.graphics.features.with(feature, has.contains(native));
    }
    target
}
