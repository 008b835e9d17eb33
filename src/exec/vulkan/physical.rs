//! Chooses a device, describes it as a [`Target`], and enables what that promises.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use super::fma::FmaFeatures;
use super::graphics_support::GraphicsSupport;
use super::instance::Instance;
use super::{Error, Settings, failed};
use crate::{Feature, FloatControls, Target};

pub struct Physical {
    pub raw: vk::PhysicalDevice,
    pub name: String,
    pub queue_family: u32,
    /// Whether that family has graphics too.
    pub draws: bool,
    pub graphics: GraphicsSupport,
    pub target: Target,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// Whether pipelines have to name their subgroup size, because there are several.
    pub chooses_subgroup_size: bool,
    /// What textures, samplers and draws can use, and no module asks for.
    texture_features: (vk::PhysicalDeviceFeatures, vk::PhysicalDeviceVulkan12Features<'static>),
}

/// What a device reports. The chains that filled it are not followed again.
#[derive(Default)]
struct Report {
    core: vk::PhysicalDeviceProperties,
    v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    v13: vk::PhysicalDeviceVulkan13Properties<'static>,
    graphics: GraphicsSupport,
    features: vk::PhysicalDeviceFeatures,
    features12: vk::PhysicalDeviceVulkan12Features<'static>,
    robustness2: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    image_int64: vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT<'static>,
    float_controls2: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'static>,
    clock: vk::PhysicalDeviceShaderClockFeaturesKHR<'static>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    fma: FmaFeatures,
}

fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

fn rank(kind: vk::PhysicalDeviceType) -> u32 {
    match kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::VIRTUAL_GPU => 2,
        _ => 3,
    }
}

impl Physical {
    pub fn choose(instance: &Instance, settings: &Settings) -> Result<Self, Error> {
        let vulkan = &instance.raw;
        // SAFETY: here and below, the handles come from this instance.
        let devices = unsafe { vulkan.enumerate_physical_devices() }
            .map_err(failed("vkEnumeratePhysicalDevices"))?;
        let devices: Vec<_> = (devices.into_iter())
            .map(|raw| (raw, unsafe { vulkan.get_physical_device_properties(raw) }))
            .collect();
        let wanted = settings.name.as_deref().unwrap_or_default().to_lowercase();
        let usable = devices.iter().filter_map(|(raw, properties)| {
            let families = unsafe { vulkan.get_physical_device_queue_family_properties(*raw) };
            let with = |flags| families.iter().position(|it| it.queue_flags.contains(flags));
            let drawing = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS);
            let family = drawing.or(with(vk::QueueFlags::COMPUTE))?;
            let fits = properties.api_version >= vk::API_VERSION_1_3
                && name_of(properties).to_lowercase().contains(&wanted);
            fits.then_some((rank(properties.device_type), *raw, family as u32, drawing.is_some()))
        });
        let Some((_, raw, queue_family, draws)) = usable.min_by_key(|device| device.0) else {
            let named = settings.name.as_ref().map(|name| format!(" with `{name}` in its name"));
            let found: Vec<_> = devices.iter().map(|device| name_of(&device.1)).collect();
            let named = named.unwrap_or_default();
            return Err(Error::NoDevice(format!("no Vulkan 1.3 device{named}; found {found:?}")));
        };

        let report = Report::query(vulkan, raw)?;
        let subgroup_size = report.subgroup_size(settings.subgroup_size)?;
        Ok(Self {
            raw,
            name: name_of(&report.core),
            queue_family,
            draws,
            graphics: report.graphics.clone(),
            target: report.target(subgroup_size),
            limits: report.core.limits,
            memory: unsafe { vulkan.get_physical_device_memory_properties(raw) },
            chooses_subgroup_size: report.chooses_subgroup_size(),
            texture_features: report.texture_features(),
        })
    }

    /// Makes a logical device with one queue, and the features of the target.
    pub fn open(&self, instance: &Instance, settings: &Settings) -> Result<ash::Device, Error> {
        let target = &self.target;
        let (features, features12) = self.texture_features;
        let features = features
            .image_cube_array(target.cube_arrays)
            .shader_resource_min_lod(target.min_lod)
            .shader_storage_image_multisample(target.multisampled_storage)
            .robust_buffer_access(target.robust_buffer_access2)
            .shader_int64(target.int64)
            .shader_float64(target.float64);
        let mut features12 = features12
            .shader_output_layer(target.supports(Feature::OutputLayer))
            .shader_output_viewport_index(target.supports(Feature::OutputViewportIndex))
            .vulkan_memory_model(true)
            .subgroup_broadcast_dynamic_id(target.subgroup_operations)
            // Ours must do without it, but they are timed against glslang's modules.
            .vulkan_memory_model_device_scope(settings.timed_runs > 0)
            .timeline_semaphore(cfg!(test))
            .shader_float16(target.float16)
            .shader_buffer_int64_atomics(target.buffer_int64_atomics)
            .buffer_device_address(target.device_addresses)
            .runtime_descriptor_array(target.descriptor_indexing)
            .descriptor_binding_partially_bound(target.descriptor_indexing)
            .shader_sampled_image_array_non_uniform_indexing(target.descriptor_indexing)
            .shader_storage_buffer_array_non_uniform_indexing(target.descriptor_indexing)
            .shader_uniform_buffer_array_non_uniform_indexing(target.descriptor_indexing)
            .shader_uniform_texel_buffer_array_non_uniform_indexing(target.descriptor_indexing)
            .shader_storage_texel_buffer_array_non_uniform_indexing(target.descriptor_indexing)
            .shader_storage_image_array_non_uniform_indexing(target.descriptor_indexing);
        let mut features13 = vk::PhysicalDeviceVulkan13Features::default()
            .robust_image_access(true)
            .dynamic_rendering(true)
            .maintenance4(true)
            .shader_demote_to_helper_invocation(true)
            .subgroup_size_control(true)
            .compute_full_subgroups(true);
        let mut float_controls2 = vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::default()
            .shader_float_controls2(true);
        let mut robustness2 = vk::PhysicalDeviceRobustness2FeaturesEXT::default()
            .robust_buffer_access2(target.robust_buffer_access2)
            .robust_image_access2(target.robust_image_access2);
        let mut image_int64 = vk::PhysicalDeviceShaderImageAtomicInt64FeaturesEXT::default()
            .shader_image_int64_atomics(true);
        let mut clock =
            vk::PhysicalDeviceShaderClockFeaturesKHR::default().shader_subgroup_clock(true);
        let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default()
            .shader_maximal_reconvergence(true);
        let mut fma = FmaFeatures::new(target.fma, target.fma && target.float64);

        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(self.queue_family)
            .queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_features(&features)
            .push_next(&mut features12)
            .push_next(&mut features13);
        let mut extensions = Vec::new();
        if target.float_controls2 {
            extensions.push(khr::shader_float_controls2::NAME.as_ptr());
            info = info.push_next(&mut float_controls2);
        }
        if target.fma {
            extensions.push(FmaFeatures::EXTENSION.as_ptr());
            info = info.push_next(&mut fma);
        }
        if target.robust_buffer_access2 || target.robust_image_access2 {
            extensions.push(ext::robustness2::NAME.as_ptr());
            info = info.push_next(&mut robustness2);
        }
        if target.image_int64_atomics {
            extensions.push(ext::shader_image_atomic_int64::NAME.as_ptr());
            info = info.push_next(&mut image_int64);
        }
        if target.subgroup_clock {
            extensions.push(khr::shader_clock::NAME.as_ptr());
            info = info.push_next(&mut clock);
        }
        if target.maximal_reconvergence {
            extensions.push(khr::shader_maximal_reconvergence::NAME.as_ptr());
            info = info.push_next(&mut reconvergence);
        }
        let mut graphics = <_>::default();
        let info = self.graphics.enable(info, &mut graphics, &mut extensions);
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: `info` borrows all that it points to.
        unsafe { instance.raw.create_device(self.raw, &info, None) }
            .map_err(failed("vkCreateDevice"))
    }
}

impl Report {
    fn query(vulkan: &ash::Instance, device: vk::PhysicalDevice) -> Result<Self, Error> {
        // SAFETY: here and below, the device has Vulkan 1.3 and each extension that is chained.
        let extensions = unsafe { vulkan.enumerate_device_extension_properties(device) }
            .map_err(failed("vkEnumerateDeviceExtensionProperties"))?;
        let has = |name: &CStr| extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        let mut report =
            Self { graphics: GraphicsSupport::query(vulkan, device, has), ..Self::default() };

        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut report.v11)
            .push_next(&mut report.v12)
            .push_next(&mut report.v13);
        unsafe { vulkan.get_physical_device_properties2(device, &mut properties) };
        report.core = properties.properties;

        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut report.features12);
        if has(khr::shader_float_controls2::NAME) {
            features = features.push_next(&mut report.float_controls2);
        }
        if has(FmaFeatures::EXTENSION) {
            features = features.push_next(&mut report.fma);
        }
        if has(ext::robustness2::NAME) {
            features = features.push_next(&mut report.robustness2);
        }
        if has(ext::shader_image_atomic_int64::NAME) {
            features = features.push_next(&mut report.image_int64);
        }
        if has(khr::shader_clock::NAME) {
            features = features.push_next(&mut report.clock);
        }
        if has(khr::shader_maximal_reconvergence::NAME) {
            features = features.push_next(&mut report.reconvergence);
        }
        unsafe { vulkan.get_physical_device_features2(device, &mut features) };
        report.features = features.features;
        Ok(report)
    }

    fn texture_features(
        &self,
    ) -> (vk::PhysicalDeviceFeatures, vk::PhysicalDeviceVulkan12Features<'static>) {
        let (has, has12) = (&self.features, &self.features12);
        let features = vk::PhysicalDeviceFeatures {
            sampler_anisotropy: has.sampler_anisotropy,
            texture_compression_bc: has.texture_compression_bc,
            ..self.graphics.core_features()
        };
        let features12 = vk::PhysicalDeviceVulkan12Features {
            sampler_mirror_clamp_to_edge: has12.sampler_mirror_clamp_to_edge,
            sampler_filter_minmax: has12.sampler_filter_minmax,
            ..<_>::default()
        };
        (features, features12)
    }

    fn chooses_subgroup_size(&self) -> bool {
        self.v13.min_subgroup_size < self.v13.max_subgroup_size
            && self.v13.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
    }

    fn subgroup_size(&self, wanted: Option<u32>) -> Result<u32, Error> {
        let size = wanted.unwrap_or(self.v11.subgroup_size);
        let (least, most) = if self.chooses_subgroup_size() {
            (self.v13.min_subgroup_size, self.v13.max_subgroup_size)
        } else {
            (self.v11.subgroup_size, self.v11.subgroup_size)
        };
        if size.is_power_of_two() && (least..=most).contains(&size) {
            return Ok(size);
        }
        let sizes = if least == most { least.to_string() } else { format!("{least} to {most}") };
        let hint = match self.v12.driver_id {
            vk::DriverId::MESA_LLVMPIPE => {
                " (LP_NATIVE_VECTOR_WIDTH=128, 256 or 512 gives 4, 8 or 16)"
            }
            _ => "",
        };
        let name = name_of(&self.core);
        Err(Error::NoDevice(format!("{name} has subgroups of {sizes}, not {size}{hint}")))
    }

    fn target(&self, subgroup_size: u32) -> Target {
        let (limits, v12, features12) = (&self.core.limits, &self.v12, &self.features12);
        let all = |flags: &[vk::Bool32]| flags.iter().all(|&flag| flag == vk::TRUE);
        // Widths that share one denormal mode can all keep them, but one alone cannot flush.
        let sharing = v12.denorm_behavior_independence;
        let float32_controls = FloatControls {
            keep_denormals: all(&[v12.shader_denorm_preserve_float32]),
            flush_denormals: all(&[v12.shader_denorm_flush_to_zero_float32])
                && sharing != vk::ShaderFloatControlsIndependence::NONE,
            round_to_even: all(&[v12.shader_rounding_mode_rte_float32]),
            keep_special_values: all(&[v12.shader_signed_zero_inf_nan_preserve_float32]),
        };
        let float64_controls = FloatControls {
            keep_denormals: all(&[v12.shader_denorm_preserve_float64]),
            flush_denormals: all(&[v12.shader_denorm_flush_to_zero_float64])
                && sharing == vk::ShaderFloatControlsIndependence::ALL,
            round_to_even: all(&[v12.shader_rounding_mode_rte_float64]),
            keep_special_values: all(&[v12.shader_signed_zero_inf_nan_preserve_float64]),
        };
        let float64 = all(&[self.features.shader_float64]);
        let operations = vk::SubgroupFeatureFlags::VOTE
            | vk::SubgroupFeatureFlags::BALLOT
            | vk::SubgroupFeatureFlags::SHUFFLE;
        Target {
            api: crate::Api::Vulkan,
            subgroup_size,
            graphics: self.graphics.target(),
            shared_memory_bytes: limits.max_compute_shared_memory_size,
            max_invocations: limits.max_compute_work_group_invocations,
            int64: all(&[self.features.shader_int64]),
            float64,
            float16: all(&[
                features12.shader_float16,
                v12.shader_denorm_preserve_float16,
                v12.shader_rounding_mode_rte_float16,
                v12.shader_signed_zero_inf_nan_preserve_float16,
            ]),
            fma: all(&[self.fma.float32]) && (all(&[self.fma.float64]) || !float64),
            buffer_int64_atomics: all(&[features12.shader_buffer_int64_atomics]),
            device_addresses: all(&[features12.buffer_device_address]),
            descriptor_indexing: all(&[
                features12.runtime_descriptor_array,
                features12.descriptor_binding_partially_bound,
                features12.shader_sampled_image_array_non_uniform_indexing,
                features12.shader_storage_buffer_array_non_uniform_indexing,
                features12.shader_storage_image_array_non_uniform_indexing,
                features12.shader_uniform_buffer_array_non_uniform_indexing,
                features12.shader_uniform_texel_buffer_array_non_uniform_indexing,
                features12.shader_storage_texel_buffer_array_non_uniform_indexing,
            ]),
            robust_buffer_access2: all(&[self.robustness2.robust_buffer_access2]),
            robust_image_access2: all(&[self.robustness2.robust_image_access2]),
            cube_arrays: all(&[self.features.image_cube_array]),
            min_lod: all(&[self.features.shader_resource_min_lod]),
            multisampled_storage: all(&[self.features.shader_storage_image_multisample]),
            image_int64_atomics: all(&[self.image_int64.shader_image_int64_atomics]),
            storage_buffer_alignment: limits.min_storage_buffer_offset_alignment as u32,
            max_group_size: limits.max_compute_work_group_size,
            push_constant_bytes: limits.max_push_constants_size,
            max_storage_buffers: limits.max_per_stage_descriptor_storage_buffers,
            subgroup_operations: self.v11.subgroup_supported_operations.contains(operations),
            lockstep_subgroups: v12.driver_id == vk::DriverId::MESA_LLVMPIPE,
            subgroup_clock: all(&[self.clock.shader_subgroup_clock]),
            maximal_reconvergence: all(&[self.reconvergence.shader_maximal_reconvergence]),
            float_controls2: all(&[self.float_controls2.shader_float_controls2])
                && float32_controls.keep_special_values
                && (float64_controls.keep_special_values || !float64),
            ordered_zeros: v12.driver_id == vk::DriverId::MESA_RADV,
            float32_controls,
            float64_controls,
        }
    }
}
