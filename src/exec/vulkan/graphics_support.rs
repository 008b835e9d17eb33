//! What a device offers to the graphics stages. All of it is enabled.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use crate::{Feature, Features, Graphics};

/// The extensions that are enabled wherever they are present.
const EXTENSIONS: [&CStr; 7] = [
    ext::mesh_shader::NAME,
    ext::transform_feedback::NAME,
    ext::fragment_shader_interlock::NAME,
    khr::fragment_shader_barycentric::NAME,
    ext::shader_stencil_export::NAME,
    ext::conservative_rasterization::NAME,
    // With it, points have a size even if no shader writes one.
    khr::maintenance5::NAME,
];

#[derive(Clone, Default)]
pub struct GraphicsSupport {
    pub features: Features,
    extensions: Vec<&'static CStr>,
    core: vk::PhysicalDeviceFeatures,
    pub mesh: MeshLimits,
    max_geometry_vertices: u32,
    /// The stages whose subgroup size a pipeline can choose.
    pub sized_stages: vk::ShaderStageFlags,
}

#[derive(Clone, Default)]
pub struct MeshLimits {
    pub groups: [u32; 3],
    pub total_groups: u32,
    invocations: u32,
    vertices: u32,
    primitives: u32,
    shared_memory_bytes: u32,
}

/// The structures that ask for the features of extensions, and of Vulkan 1.1.
#[derive(Default)]
pub struct Chain {
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
    feedback: vk::PhysicalDeviceTransformFeedbackFeaturesEXT<'static>,
    interlock: vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'static>,
    barycentric: vk::PhysicalDeviceFragmentShaderBarycentricFeaturesKHR<'static>,
    maintenance5: vk::PhysicalDeviceMaintenance5FeaturesKHR<'static>,
}

/// Appends the structures of a [`Chain`] whose extensions are present.
macro_rules! link {
    ($head:expr, $chain:expr, $extensions:expr) => {{
        let mut head = $head.push_next(&mut $chain.v11);
        link!(@each head, $chain, $extensions, mesh 0, feedback 1, interlock 2, barycentric 3, maintenance5 6);
        head
    }};
    (@each $head:ident, $chain:expr, $extensions:expr, $($field:ident $at:literal),*) => {$(
        if $extensions.contains(&EXTENSIONS[$at]) {
            $head = $head.push_next(&mut $chain.$field);
        }
    )*};
}

impl GraphicsSupport {
    /// The device has Vulkan 1.3, and `has` knows its extensions.
    pub fn query(
        vulkan: &ash::Instance,
        device: vk::PhysicalDevice,
        has: impl Fn(&CStr) -> bool,
    ) -> Self {
        let extensions: Vec<_> = EXTENSIONS.into_iter().filter(|name| has(name)).collect();
        let (mut chain, mut v12) =
            (Chain::default(), vk::PhysicalDeviceVulkan12Features::default());
        let mut all =
            link!(vk::PhysicalDeviceFeatures2::default(), chain, extensions).push_next(&mut v12);
        // SAFETY: here and below, the device has each extension that is chained.
        unsafe { vulkan.get_physical_device_features2(device, &mut all) };
        let core = all.features;

        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT::default();
        let mut conservative = vk::PhysicalDeviceConservativeRasterizationPropertiesEXT::default();
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut all = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut driver)
            .push_next(&mut subgroups)
            .push_next(&mut sizes);
        if has(ext::mesh_shader::NAME) {
            all = all.push_next(&mut mesh);
        }
        if has(ext::conservative_rasterization::NAME) {
            all = all.push_next(&mut conservative);
        }
        unsafe { vulkan.get_physical_device_properties2(device, &mut all) };
        let max_geometry_vertices = all.properties.limits.max_geometry_output_vertices;

        // Lavapipe 26 crashes when it is asked whether a sampled texel is resident.
        let residency = core.shader_resource_residency
            & u32::from(driver.driver_id != vk::DriverId::MESA_LLVMPIPE);

        use {Feature::*, vk::ShaderStageFlags as Stages};
        let has_subgroups = |stages| subgroups.supported_stages.contains(stages).into();
        let offered = [
            (GeometryShader, core.geometry_shader),
            (TessellationShader, core.tessellation_shader),
            (MeshShader, chain.mesh.mesh_shader),
            (DualSourceBlend, core.dual_src_blend),
            (SampleRateShading, core.sample_rate_shading),
            (ClipDistance, core.shader_clip_distance),
            (CullDistance, core.shader_cull_distance),
            (MultiViewport, core.multi_viewport),
            (OutputLayer, v12.shader_output_layer),
            (OutputViewportIndex, v12.shader_output_viewport_index),
            (LatePointSize, core.shader_tessellation_and_geometry_point_size),
            (DrawParameters, chain.v11.shader_draw_parameters),
            (VertexStores, core.vertex_pipeline_stores_and_atomics),
            (PixelStores, core.fragment_stores_and_atomics),
            (GatherOffsets, core.shader_image_gather_extended),
            (SparseResidency, residency),
            (Demote, vk::TRUE),
            (Barycentrics, chain.barycentric.fragment_shader_barycentric),
            (PixelInterlock, chain.interlock.fragment_shader_pixel_interlock),
            (SampleInterlock, chain.interlock.fragment_shader_sample_interlock),
            (StencilExport, has(ext::shader_stencil_export::NAME).into()),
            (FullyCovered, conservative.fully_covered_fragment_shader_input_variable),
            (TransformFeedback, chain.feedback.transform_feedback),
            (GeometryStreams, chain.feedback.geometry_streams),
            (
                SubgroupQuad,
                subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::QUAD).into(),
            ),
            (PixelSubgroups, has_subgroups(Stages::FRAGMENT)),
            (MeshSubgroups, has_subgroups(Stages::MESH_EXT)),
            (VertexSubgroups, has_subgroups(Stages::ALL_GRAPHICS & !Stages::FRAGMENT)),
        ];
        let add = |set: Features, (feature, flag)| set.with(feature, flag == vk::TRUE);
        Self {
            features: offered.into_iter().fold(Features::default(), add),
            extensions,
            core,
            mesh: MeshLimits {
                groups: mesh.max_mesh_work_group_count,
                total_groups: mesh.max_mesh_work_group_total_count,
                invocations: mesh.max_mesh_work_group_invocations,
                vertices: mesh.max_mesh_output_vertices,
                primitives: mesh.max_mesh_output_primitives,
                shared_memory_bytes: mesh.max_mesh_shared_memory_size,
            },
            max_geometry_vertices,
            sized_stages: sizes.required_subgroup_size_stages,
        }
    }

    pub fn target(&self) -> Graphics {
        Graphics {
            features: self.features,
            max_mesh_invocations: self.mesh.invocations,
            max_mesh_vertices: self.mesh.vertices,
            max_mesh_primitives: self.mesh.primitives,
            mesh_shared_memory_bytes: self.mesh.shared_memory_bytes,
            max_geometry_vertices: self.max_geometry_vertices,
        }
    }

    /// The features of Vulkan 1.0 that draws use, and no others.
    pub fn core_features(&self) -> vk::PhysicalDeviceFeatures {
        macro_rules! only {
            ($($field:ident)*) => {
                vk::PhysicalDeviceFeatures { $($field: self.core.$field,)* ..<_>::default() }
            };
        }
        only! {
            geometry_shader tessellation_shader dual_src_blend sample_rate_shading
            shader_clip_distance shader_cull_distance multi_viewport independent_blend depth_clamp
            large_points shader_tessellation_and_geometry_point_size full_draw_index_uint32
            vertex_pipeline_stores_and_atomics fragment_stores_and_atomics
            shader_image_gather_extended shader_resource_residency
        }
    }

    /// Asks for the extensions and their features.
    pub fn enable<'a>(
        &self,
        info: vk::DeviceCreateInfo<'a>,
        chain: &'a mut Chain,
        extensions: &mut Vec<*const c_char>,
    ) -> vk::DeviceCreateInfo<'a> {
        let has = |feature| self.features.contains(feature).into();
        chain.v11.shader_draw_parameters = has(Feature::DrawParameters);
        chain.mesh.mesh_shader = has(Feature::MeshShader);
        chain.feedback.transform_feedback = has(Feature::TransformFeedback);
        chain.feedback.geometry_streams = has(Feature::GeometryStreams);
        chain.interlock.fragment_shader_pixel_interlock = has(Feature::PixelInterlock);
        chain.interlock.fragment_shader_sample_interlock = has(Feature::SampleInterlock);
        chain.barycentric.fragment_shader_barycentric = has(Feature::Barycentrics);
        chain.maintenance5.maintenance5 = vk::TRUE;
        extensions.extend(self.extensions.iter().map(|name| name.as_ptr()));
        link!(info, chain, self.extensions)
    }
}
