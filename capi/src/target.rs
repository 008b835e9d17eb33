//! What the host offers.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::LazyLock;

use wavelift::{Features, FloatControls, Target};

use crate::boundary::{Growable, text, write};
use crate::enums::WaveliftFeature;
use crate::error::{Result, WaveliftStatus, guard, invalid};
use crate::mirror::{Choice, Field, Mirror, chosen, mirrors, nested};

/// A set that has bit `1ull << feature` for each of its WaveliftFeature values.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct WaveliftFeatures(u64);

impl WaveliftFeatures {
    pub fn of(features: Features) -> Self {
        Self(features.iter().fold(0, |set, it| set | 1 << WaveliftFeature::of(it).number()))
    }
}

impl Field for WaveliftFeatures {
    type Rust = Features;

    fn load(&mut self, features: &Features) {
        *self = Self::of(*features);
    }

    fn store(&self, features: &mut Features, _: &str) -> Result {
        for &(bit, feature) in WaveliftFeature::PAIRS {
            *features = features.with(feature, self.0 >> bit.number() & 1 != 0);
        }
        Ok(())
    }
}

/// A feature's name in the Vulkan specification, or NULL past the last. The text lasts forever.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_feature_name(feature: MaybeUninit<WaveliftFeature>) -> *const c_char {
    static NAMES: LazyLock<Vec<CString>> = LazyLock::new(|| {
        WaveliftFeature::PAIRS.iter().filter_map(|pair| CString::new(pair.1.name()).ok()).collect()
    });
    let name = chosen(&feature, "feature").map(|it| it.name().as_bytes()).unwrap_or_default();
    NAMES.iter().find(|known| known.as_bytes() == name).map_or(ptr::null(), |it| it.as_ptr())
}

/// The modes that a device offers for floats of one width, whatever the other widths are set to.
#[repr(C)]
pub struct WaveliftFloatControls {
    /// `shaderDenormPreserveFloat*`.
    keep_denormals: bool,
    /// `shaderDenormFlushToZeroFloat*`.
    flush_denormals: bool,
    /// `shaderRoundingModeRTEFloat*`.
    round_to_even: bool,
    /// `shaderSignedZeroInfNanPreserveFloat*`.
    keep_special_values: bool,
}

/// The abilities and limits of a host device.
#[repr(C)]
pub struct WaveliftTarget {
    size: usize,
    /// The features of the graphics stages: those that have no field of their own here.
    features: WaveliftFeatures,
    /// The subgroup size that compute pipelines run at: a power of two from 4 to 128.
    subgroup_size: u32,
    /// `maxComputeSharedMemorySize`.
    shared_memory_bytes: u32,
    /// `maxComputeWorkGroupInvocations`.
    max_invocations: u32,
    /// `minStorageBufferOffsetAlignment`.
    storage_buffer_alignment: u32,
    /// `maxComputeWorkGroupSize`.
    max_group_size: [u32; 3],
    /// `maxPushConstantsSize`.
    push_constant_bytes: u32,
    /// `maxPerStageDescriptorStorageBuffers`.
    max_storage_buffers: u32,
    /// `maxMeshWorkGroupInvocations`.
    max_mesh_invocations: u32,
    /// `maxMeshOutputVertices`.
    max_mesh_vertices: u32,
    /// `maxMeshOutputPrimitives`.
    max_mesh_primitives: u32,
    /// `maxMeshSharedMemorySize`.
    mesh_shared_memory_bytes: u32,
    /// `maxGeometryOutputVertices`.
    max_geometry_vertices: u32,
    /// `shaderInt64`.
    int64: bool,
    /// `shaderFloat64`.
    float64: bool,
    /// `shaderFloat16`, with denormals kept and rounding to nearest even.
    float16: bool,
    /// `shaderFmaFloat32`, and `shaderFmaFloat64` too if the device has `float64`.
    fma: bool,
    /// `shaderBufferInt64Atomics`.
    buffer_int64_atomics: bool,
    /// `bufferDeviceAddress`.
    device_addresses: bool,
    /// Run-time arrays of descriptors that are partly bound, with non-uniform indices.
    descriptor_indexing: bool,
    /// `robustBufferAccess2`, enabled on the device.
    robust_buffer_access2: bool,
    /// `robustImageAccess2`.
    robust_image_access2: bool,
    /// `imageCubeArray`.
    cube_arrays: bool,
    /// `shaderResourceMinLod`.
    min_lod: bool,
    /// `shaderStorageImageMultisample`.
    multisampled_storage: bool,
    /// `shaderImageInt64Atomics`.
    image_int64_atomics: bool,
    /// The vote, ballot and shuffle bits of `subgroupSupportedOperations`.
    subgroup_operations: bool,
    /// The invocations of a subgroup run in step, so a memory barrier is enough to order them.
    /// Lavapipe needs this: it takes a subgroup's control barrier for one of the workgroup.
    lockstep_subgroups: bool,
    /// `shaderSubgroupClock`.
    subgroup_clock: bool,
    /// `shaderMaximalReconvergence`.
    maximal_reconvergence: bool,
    /// `shaderFloatControls2`, on a device that can keep special values at every float width.
    float_controls2: bool,
    /// A minimum or a maximum puts minus zero below plus zero, even without `float_controls2`.
    /// AMD's hardware does.
    ordered_zeros: bool,
    /// What can be asked of 32-bit float arithmetic.
    float32_controls: WaveliftFloatControls,
    /// What can be asked of 64-bit float arithmetic.
    float64_controls: WaveliftFloatControls,
}

unsafe impl Growable for WaveliftTarget {}

nested!(WaveliftFloatControls = FloatControls);

mirrors! {
    WaveliftFloatControls = FloatControls {
        keep_denormals, flush_denormals, round_to_even, keep_special_values,
    }
    WaveliftTarget = Target {
        subgroup_size, shared_memory_bytes, max_invocations, int64, float64, float16, fma,
        buffer_int64_atomics, device_addresses, descriptor_indexing, robust_buffer_access2,
        robust_image_access2, cube_arrays, min_lod, multisampled_storage, image_int64_atomics,
        storage_buffer_alignment, max_group_size, push_constant_bytes, max_storage_buffers,
        subgroup_operations, lockstep_subgroups, subgroup_clock, maximal_reconvergence,
        float_controls2, ordered_zeros, float32_controls, float64_controls,
        features = graphics.features,
        max_mesh_invocations = graphics.max_mesh_invocations,
        max_mesh_vertices = graphics.max_mesh_vertices,
        max_mesh_primitives = graphics.max_mesh_primitives,
        mesh_shared_memory_bytes = graphics.mesh_shared_memory_bytes,
        max_geometry_vertices = graphics.max_geometry_vertices,
    }
}

/// Starts a target as a current "desktop" device, any "vulkan1.3" device, or Mesa's "lavapipe".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_target_init(
    target: *mut WaveliftTarget,
    name: *const c_char,
) -> WaveliftStatus {
    guard(|| {
        let name = text(name, "name")?;
        let named =
            Target::named(name).filter(|it| it.api == wavelift::Api::Vulkan).ok_or_else(|| {
                invalid(format!("the targets are {}, not `{name}`", Target::NAMES.join(", ")))
            })?;
        let mut fresh = WaveliftTarget::empty();
        fresh.show(&named);
        write(target, "target", &fresh)
    })
}
