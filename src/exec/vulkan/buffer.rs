//! Buffers in the host's memory and in the device's.

use std::ptr::NonNull;

use ash::vk::{self, MemoryPropertyFlags as Properties};

use super::commands::Commands;
use super::{Device, Error, failed};

pub struct Buffer<'d> {
    device: &'d Device,
    pub raw: vk::Buffer,
    memory: vk::DeviceMemory,
    words: NonNull<[u32]>,
}

impl<'d> Buffer<'d> {
    /// A buffer for any use, which starts as a copy of `contents`. The host sees it too.
    pub fn new(device: &'d Device, contents: &[u32]) -> Result<Self, Error> {
        let visible = Properties::HOST_VISIBLE | Properties::HOST_COHERENT;
        let mut buffer = Self::unmapped(device, contents.len(), visible, Properties::HOST_CACHED)?;
        // SAFETY: the memory is this device's, and the host may map it.
        let start =
            unsafe { device.raw.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, <_>::default()) }
                .and_then(|start| NonNull::new(start).ok_or(vk::Result::ERROR_MEMORY_MAP_FAILED))
                .map_err(failed("vkMapMemory"))?;
        buffer.words = NonNull::slice_from_raw_parts(start.cast(), contents.len());
        buffer.words().copy_from_slice(contents);
        Ok(buffer)
    }

    fn unmapped(
        device: &'d Device,
        words: usize,
        required: Properties,
        preferred: Properties,
    ) -> Result<Self, Error> {
        let addressable = device.target().device_addresses;
        let mut usage = vk::BufferUsageFlags::STORAGE_BUFFER
            | vk::BufferUsageFlags::UNIFORM_BUFFER
            | vk::BufferUsageFlags::UNIFORM_TEXEL_BUFFER
            | vk::BufferUsageFlags::STORAGE_TEXEL_BUFFER
            | vk::BufferUsageFlags::TRANSFER_SRC
            | vk::BufferUsageFlags::TRANSFER_DST;
        usage |= vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
        if device.target().supports(crate::Feature::TransformFeedback) {
            usage |= vk::BufferUsageFlags::TRANSFORM_FEEDBACK_BUFFER_EXT;
        }
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if addressable {
            usage |= vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let size = 4 * words.max(1) as u64;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: here and below, the handles are this device's, and `buffer` destroys them.
        let raw =
            unsafe { device.raw.create_buffer(&info, None) }.map_err(failed("vkCreateBuffer"))?;
        let words = NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
        let mut buffer = Self { device, raw, memory: vk::DeviceMemory::null(), words };

        let needs = unsafe { device.raw.get_buffer_memory_requirements(raw) };
        buffer.memory = allocate_with(device, needs, required, preferred, flags)?;
        unsafe { device.raw.bind_buffer_memory(raw, buffer.memory, 0) }
            .map_err(failed("vkBindBufferMemory"))?;
        Ok(buffer)
    }

    /// The contents, which the device must not be using.
    pub fn words(&mut self) -> &mut [u32] {
        // SAFETY: the mapping is aligned to 64 bytes or more, and lasts as long as `self`.
        unsafe { self.words.as_mut() }
    }

    /// Where shaders find it, on a device that has addresses.
    pub fn address(&self) -> Option<u64> {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: on such a device, the buffer and its memory were made for this.
        (self.device.target().device_addresses)
            .then(|| unsafe { self.device.raw.get_buffer_device_address(&info) })
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the device has finished with them, and a null handle is ignored.
        unsafe {
            self.device.raw.destroy_buffer(self.raw, None);
            self.device.raw.free_memory(self.memory, None);
        }
    }
}

/// A buffer in the device's own memory, as a game has it, and the host's copy of that.
pub struct Mirrored<'d> {
    pub resident: Buffer<'d>,
    pub staging: Buffer<'d>,
}

impl<'d> Mirrored<'d> {
    pub fn new(device: &'d Device, contents: &[u32]) -> Result<Self, Error> {
        let (any, local) = (Properties::empty(), Properties::DEVICE_LOCAL);
        let resident = Buffer::unmapped(device, contents.len(), any, local)?;
        Ok(Self { resident, staging: Buffer::new(device, contents)? })
    }

    pub fn upload(&self, commands: &Commands) {
        commands.copy(self.staging.raw, self.resident.raw, self.staging.words.len());
    }

    pub fn download(&self, commands: &Commands) {
        commands.copy(self.resident.raw, self.staging.raw, self.staging.words.len());
    }
}

/// Memory for an image: the device's own, while that has room.
pub fn allocate(device: &Device, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory, Error> {
    allocate_with(device, needs, Properties::empty(), Properties::DEVICE_LOCAL, <_>::default())
}

fn allocate_with(
    device: &Device,
    needs: vk::MemoryRequirements,
    required: Properties,
    preferred: Properties,
    mut flags: vk::MemoryAllocateFlagsInfo,
) -> Result<vk::DeviceMemory, Error> {
    let mut types: Vec<_> = (0..)
        .zip(device.physical.memory.memory_types_as_slice())
        .filter(|(at, ty)| {
            needs.memory_type_bits >> at & 1 != 0 && ty.property_flags.contains(required)
        })
        .collect();
    types.sort_by_key(|(_, ty)| !ty.property_flags.contains(preferred));
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut flags);
    let mut result = Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
    for (index, _) in types {
        // SAFETY: the type is one of this device's.
        result = unsafe { device.raw.allocate_memory(&info.memory_type_index(index), None) };
        if result != Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) {
            break;
        }
    }
    result.map_err(failed("vkAllocateMemory"))
}
