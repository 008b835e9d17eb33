//! What the host offers.

use crate::{Api, Feature, Features, Modes};

/// The abilities and limits of a host device.
///
/// Start from what every device has, and add what is enabled on yours:
///
/// ```
/// use wavelift::{Feature, Options, Target};
///
/// let mut target = Target::named("vulkan1.3").unwrap();
/// (target.subgroup_size, target.subgroup_operations) = (64, true);
/// target.graphics.features = target.graphics.features.with(Feature::GeometryShader, true);
///
/// let options = Options::new(target);
/// assert!(options.target.supports(Feature::SubgroupBallot));
/// assert!(!options.target.supports(Feature::Float64));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// What kind of module it takes. The other fields have the names that Vulkan gives them.
    pub api: Api,
    /// The subgroup size that compute pipelines run at: a power of two from 4 to 128. With any
    /// [`Api`] but Vulkan, it is 0 if the host has no subgroups of one known size.
    pub subgroup_size: u32,
    /// `maxComputeSharedMemorySize`.
    pub shared_memory_bytes: u32,
    /// `maxComputeWorkGroupInvocations`.
    pub max_invocations: u32,
    /// What the graphics stages offer.
    pub graphics: Graphics,
    /// `shaderInt64`.
    pub int64: bool,
    /// `shaderFloat64`. Metal ignores it.
    pub float64: bool,
    /// `shaderFloat16`, with denormals kept and rounding to nearest even.
    pub float16: bool,
    /// `shaderFmaFloat32`, and `shaderFmaFloat64` too if the device has `float64`.
    pub fma: bool,
    /// `shaderBufferInt64Atomics`.
    pub buffer_int64_atomics: bool,
    /// `bufferDeviceAddress`.
    pub device_addresses: bool,
    /// Run-time arrays of descriptors that are partly bound, with non-uniform indices. OpenGL ignores it.
    pub descriptor_indexing: bool,
    /// `robustBufferAccess2`, enabled on the device.
    pub robust_buffer_access2: bool,
    /// `robustImageAccess2`.
    pub robust_image_access2: bool,
    /// `imageCubeArray`.
    pub cube_arrays: bool,
    /// `shaderResourceMinLod`.
    pub min_lod: bool,
    /// `shaderStorageImageMultisample`.
    pub multisampled_storage: bool,
    /// `shaderImageInt64Atomics`.
    pub image_int64_atomics: bool,
    /// `minStorageBufferOffsetAlignment`.
    pub storage_buffer_alignment: u32,
    /// `maxComputeWorkGroupSize`.
    pub max_group_size: [u32; 3],
    /// `maxPushConstantsSize`.
    pub push_constant_bytes: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    pub max_storage_buffers: u32,
    /// The vote, ballot and shuffle bits of `subgroupSupportedOperations`, and
    /// `subgroupBroadcastDynamicId`.
    pub subgroup_operations: bool,
    /// The invocations of a subgroup run in step, so a memory barrier is enough to order them.
    /// Lavapipe needs this: it takes a subgroup's control barrier for one of the workgroup.
    pub lockstep_subgroups: bool,
    /// `shaderSubgroupClock`.
    pub subgroup_clock: bool,
    /// `shaderMaximalReconvergence`.
    pub maximal_reconvergence: bool,
    /// `shaderFloatControls2`, on a device that can keep special values at every float width.
    pub float_controls2: bool,
    /// A minimum or a maximum puts minus zero below plus zero, even without `float_controls2`.
    /// AMD's hardware does.
    pub ordered_zeros: bool,
    /// What can be asked of 32-bit float arithmetic.
    pub float32_controls: FloatControls,
    /// What can be asked of 64-bit float arithmetic.
    pub float64_controls: FloatControls,
}

/// The abilities and limits of a device's graphics stages.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Graphics {
    /// The [`Feature`]s that have no field of their own in [`Target`].
    pub features: Features,
    /// `maxMeshWorkGroupInvocations`.
    pub max_mesh_invocations: u32,
    /// `maxMeshOutputVertices`.
    pub max_mesh_vertices: u32,
    /// `maxMeshOutputPrimitives`.
    pub max_mesh_primitives: u32,
    /// `maxMeshSharedMemorySize`.
    pub mesh_shared_memory_bytes: u32,
    /// `maxGeometryOutputVertices`.
    pub max_geometry_vertices: u32,
}

impl Graphics {
    /// Vulkan's least limits, which a device with mesh or geometry shaders has.
    const VULKAN_1_3: Self = Self {
        features: Features::of(&[Feature::Demote]),
        max_mesh_invocations: 128,
        max_mesh_vertices: 256,
        max_mesh_primitives: 256,
        mesh_shared_memory_bytes: 28 << 10,
        max_geometry_vertices: 256,
    };

    /// AMD's own driver has no interlock, and NVIDIA's no stencil export. Shaders that use them
    /// have no other form, so they are let through, and the module says that it needs them. The
    /// same goes for a geometry shader of more vertices than RADV's 256.
    const DESKTOP: Self = {
        use Feature::*;
        let features = Features::of(&[
            GeometryShader,
            TessellationShader,
            MeshShader,
            DualSourceBlend,
            SampleRateShading,
            ClipDistance,
            CullDistance,
            MultiViewport,
            OutputLayer,
            OutputViewportIndex,
            LatePointSize,
            DrawParameters,
            VertexStores,
            PixelStores,
            Demote,
            Barycentrics,
            PixelInterlock,
            SampleInterlock,
            StencilExport,
            FullyCovered,
            TransformFeedback,
            GeometryStreams,
            SubgroupQuad,
            PixelSubgroups,
            MeshSubgroups,
            VertexSubgroups,
            GatherOffsets,
            SparseResidency,
        ]);
        Self { features, max_geometry_vertices: 1024, ..Self::VULKAN_1_3 }
    };

    const LAVAPIPE: Self = Self {
        features: (Self::DESKTOP.features.with(Feature::Barycentrics, false))
            .with(Feature::FullyCovered, false)
            .with(Feature::SparseResidency, false)
            .with(Feature::VertexSubgroups, false),
        max_mesh_invocations: 1024,
        ..Self::DESKTOP
    };

    const RADV_22_3: Self = Self {
        features: (Self::DESKTOP.features.with(Feature::Barycentrics, false))
            .with(Feature::FullyCovered, false)
            .with(Feature::PixelInterlock, false)
            .with(Feature::SampleInterlock, false),
        max_geometry_vertices: 256,
        ..Self::DESKTOP
    };
}

/// The modes that a device offers for floats of one width, whatever the other widths are set to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FloatControls {
    /// `shaderDenormPreserveFloat*`.
    pub keep_denormals: bool,
    /// `shaderDenormFlushToZeroFloat*`.
    pub flush_denormals: bool,
    /// `shaderRoundingModeRTEFloat*`.
    pub round_to_even: bool,
    /// `shaderSignedZeroInfNanPreserveFloat*`.
    pub keep_special_values: bool,
}

impl FloatControls {
    /// What [`Target::float16`] promises.
    pub(crate) const OF_FLOAT16: Self = Self { keep_denormals: true, ..Self::BUT_DENORMALS };
    const NONE: Self = Self {
        keep_denormals: false,
        flush_denormals: false,
        round_to_even: false,
        keep_special_values: false,
    };
    const BUT_DENORMALS: Self =
        Self { round_to_even: true, keep_special_values: true, ..Self::NONE };
    const ALL: Self = Self { keep_denormals: true, flush_denormals: true, ..Self::BUT_DENORMALS };
}

/// Only what the specification guarantees.
const VULKAN_1_3: Target = Target {
    api: Api::Vulkan,
    subgroup_size: 32,
    shared_memory_bytes: 16 << 10,
    max_invocations: 128,
    graphics: Graphics::VULKAN_1_3,
    int64: false,
    float64: false,
    float16: false,
    fma: false,
    buffer_int64_atomics: false,
    device_addresses: true,
    descriptor_indexing: false,
    robust_buffer_access2: false,
    robust_image_access2: false,
    cube_arrays: false,
    min_lod: false,
    multisampled_storage: false,
    image_int64_atomics: false,
    storage_buffer_alignment: 256,
    max_group_size: [128, 128, 64],
    push_constant_bytes: 128,
    max_storage_buffers: 4,
    subgroup_operations: false,
    lockstep_subgroups: false,
    subgroup_clock: false,
    maximal_reconvergence: false,
    float_controls2: false,
    ordered_zeros: false,
    float32_controls: FloatControls::NONE,
    float64_controls: FloatControls::NONE,
};

/// What AMD, Intel and NVIDIA have in common. NVIDIA has no control of denormals.
const DESKTOP: Target = Target {
    shared_memory_bytes: 32 << 10,
    max_invocations: 1024,
    graphics: Graphics::DESKTOP,
    int64: true,
    float64: true,
    float16: true,
    buffer_int64_atomics: true,
    descriptor_indexing: true,
    robust_buffer_access2: true,
    robust_image_access2: true,
    cube_arrays: true,
    min_lod: true,
    multisampled_storage: true,
    image_int64_atomics: true,
    storage_buffer_alignment: 64,
    max_group_size: [1024, 1024, 64],
    max_storage_buffers: 1 << 16,
    subgroup_operations: true,
    subgroup_clock: true,
    maximal_reconvergence: true,
    float_controls2: true,
    float32_controls: FloatControls::BUT_DENORMALS,
    float64_controls: FloatControls::BUT_DENORMALS,
    ..VULKAN_1_3
};

/// Mesa 26 at its default vector width.
const LAVAPIPE: Target = Target {
    subgroup_size: 8,
    lockstep_subgroups: true,
    graphics: Graphics::LAVAPIPE,
    float16: false,
    max_storage_buffers: 1_015_808,
    storage_buffer_alignment: 16,
    max_group_size: [1024; 3],
    push_constant_bytes: 256,
    ..DESKTOP
};

/// Debian 12's driver on the consoles' generations. GCN2 has no f16.
const RADV_22_3: Target = Target {
    subgroup_size: 64,
    shared_memory_bytes: 64 << 10,
    graphics: Graphics::RADV_22_3,
    float16: false,
    storage_buffer_alignment: 4,
    max_group_size: [1024; 3],
    push_constant_bytes: 256,
    maximal_reconvergence: false,
    float_controls2: false,
    ordered_zeros: true,
    float32_controls: FloatControls::ALL,
    float64_controls: FloatControls::ALL,
    ..DESKTOP
};

impl Target {
    /// The names of Vulkan's targets that [`named`](Self::named) knows. The first is the default.
    pub const NAMES: &[&str] = &["desktop", "vulkan1.3", "lavapipe", "radv-22.3"];
    /// Those of the others, whose modules need the `naga` feature.
    pub const PORTABLE_NAMES: &[&str] = &["webgpu", "wgpu", "metal", "d3d12", "opengl"];

    /// A current `desktop` device, any `vulkan1.3` device, or Mesa's `lavapipe` or `radv-22.3`.
    /// Or, through naga: `webgpu`, `wgpu` with its native features, `metal`, `d3d12` or `opengl`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "desktop" => Some(DESKTOP),
            "vulkan1.3" => Some(VULKAN_1_3),
            "lavapipe" => Some(LAVAPIPE),
            "radv-22.3" => Some(RADV_22_3),
            _ => Self::portable(name, VULKAN_1_3),
        }
    }

    /// The shared memory that a workgroup of a stage has.
    pub(crate) fn shared_bytes_in(&self, modes: Modes) -> u32 {
        match modes {
            Modes::Mesh(_) => self.graphics.mesh_shared_memory_bytes,
            _ => self.shared_memory_bytes,
        }
    }

    /// Whether modules for this target may use `feature`.
    pub fn supports(&self, feature: Feature) -> bool {
        match feature {
            _ if self.api.never_has().contains(&feature) => false,
            Feature::Int64 => self.int64,
            Feature::Float64 => self.float64,
            Feature::Float16 => self.float16,
            Feature::FmaFloat32 => self.fma,
            Feature::FmaFloat64 => self.fma && self.float64,
            Feature::BufferInt64Atomics => self.buffer_int64_atomics,
            Feature::DeviceAddresses => self.device_addresses,
            Feature::DescriptorIndexing => self.descriptor_indexing,
            Feature::RobustImageAccess2 => self.robust_image_access2,
            Feature::CubeArrays => self.cube_arrays,
            Feature::MinLod => self.min_lod,
            Feature::MultisampledStorage => self.multisampled_storage,
            Feature::ImageInt64Atomics => self.image_int64_atomics,
            // Vulkan 1.3 requires these.
            Feature::MemoryModel | Feature::RobustImageAccess => true,
            Feature::FloatControls2 => self.float_controls2,
            Feature::SubgroupClock => self.subgroup_clock,
            Feature::MaximalReconvergence => self.maximal_reconvergence,
            Feature::SubgroupVote
            | Feature::SubgroupBallot
            | Feature::SubgroupShuffle
            | Feature::DynamicBroadcast => self.subgroup_operations,
            _ => self.graphics.features.contains(feature),
        }
    }
}

impl Default for Target {
    /// A current desktop Vulkan 1.3 device with subgroups of 32.
    fn default() -> Self {
        DESKTOP
    }
}
