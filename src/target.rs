//! What the host offers.

/// The abilities and limits of a host device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Target {
    /// The subgroup size that compute pipelines run at: a power of two from 4 to 128.
    pub subgroup_size: u32,
    /// `maxComputeSharedMemorySize`.
    pub shared_memory_bytes: u32,
    /// `maxComputeWorkGroupInvocations`.
    pub max_invocations: u32,
    /// `shaderInt64`.
    pub int64: bool,
    /// `shaderFloat64`.
    pub float64: bool,
    /// `shaderFloat16`, with denormals kept and rounding to nearest even.
    pub float16: bool,
    /// `shaderBufferInt64Atomics`.
    pub buffer_int64_atomics: bool,
    /// `bufferDeviceAddress`.
    pub device_addresses: bool,
    /// Run-time arrays of descriptors that are partly bound, with non-uniform indices.
    pub descriptor_indexing: bool,
    /// `robustBufferAccess2`, enabled on the device.
    pub robust_buffer_access2: bool,
    /// `minStorageBufferOffsetAlignment`.
    pub storage_buffer_alignment: u32,
}

impl Default for Target {
    /// A current desktop Vulkan 1.3 device with subgroups of 32.
    fn default() -> Self {
        Self {
            subgroup_size: 32,
            shared_memory_bytes: 32 << 10,
            max_invocations: 1024,
            int64: true,
            float64: true,
            float16: true,
            buffer_int64_atomics: true,
            device_addresses: true,
            descriptor_indexing: true,
            robust_buffer_access2: false,
            storage_buffer_alignment: 64,
        }
    }
}
