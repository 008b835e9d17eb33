//! One command buffer, from recording it to waiting for it.

use ash::vk;

use super::{Device, Error, failed};

pub struct Commands<'d> {
    device: &'d Device,
    pool: vk::CommandPool,
    pub raw: vk::CommandBuffer,
    fence: vk::Fence,
}

// SAFETY, for every call below: the handles are this device's, each info borrows what it points
// to, and the caller holds the queue's lock.
impl<'d> Commands<'d> {
    pub fn begin(device: &'d Device) -> Result<Self, Error> {
        let vulkan = &device.raw;
        let info =
            vk::CommandPoolCreateInfo::default().queue_family_index(device.physical.queue_family);
        let pool = unsafe { vulkan.create_command_pool(&info, None) }
            .map_err(failed("vkCreateCommandPool"))?;
        let mut commands = Self { device, pool, raw: <_>::default(), fence: <_>::default() };
        commands.fence = unsafe { vulkan.create_fence(&<_>::default(), None) }
            .map_err(failed("vkCreateFence"))?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        commands.raw = unsafe { vulkan.allocate_command_buffers(&info) }
            .map_err(failed("vkAllocateCommandBuffers"))?[0];
        unsafe { vulkan.begin_command_buffer(commands.raw, &<_>::default()) }
            .map_err(failed("vkBeginCommandBuffer"))?;
        Ok(commands)
    }

    pub fn dispatch(&self, [x, y, z]: [u32; 3]) {
        unsafe { self.device.raw.cmd_dispatch(self.raw, x, y, z) };
    }

    pub fn copy(&self, from: vk::Buffer, to: vk::Buffer, words: usize) {
        if words > 0 {
            let region = vk::BufferCopy::default().size(4 * words as u64);
            unsafe { self.device.raw.cmd_copy_buffer(self.raw, from, to, &[region]) };
        }
    }

    /// Makes all later commands wait for the earlier ones, and see what they wrote.
    pub fn barrier(&self) {
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)];
        let (vulkan, all) = (&self.device.raw, vk::PipelineStageFlags::ALL_COMMANDS);
        unsafe {
            vulkan.cmd_pipeline_barrier(self.raw, all, all, <_>::default(), &barrier, &[], &[])
        };
    }

    /// Runs the commands, unless the validation layer objects, and shows the host their writes.
    pub fn submit(&self, queue: vk::Queue) -> Result<(), Error> {
        let (vulkan, timeout) = (&self.device.raw, self.device.timeout);
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (from, to) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        unsafe {
            vulkan.cmd_pipeline_barrier(self.raw, from, to, <_>::default(), &barrier, &[], &[])
        };
        unsafe { vulkan.end_command_buffer(self.raw) }.map_err(failed("vkEndCommandBuffer"))?;
        self.device.instance.check()?;

        let submit = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&self.raw));
        unsafe { vulkan.queue_submit(queue, &[submit], self.fence) }
            .map_err(failed("vkQueueSubmit"))?;
        let nanoseconds = timeout.as_nanos().try_into().unwrap_or(u64::MAX);
        match unsafe { vulkan.wait_for_fences(&[self.fence], true, nanoseconds) } {
            Err(vk::Result::TIMEOUT) => Err(Error::Timeout(timeout)),
            result => result.map_err(failed("vkWaitForFences")),
        }
    }
}

impl Drop for Commands<'_> {
    fn drop(&mut self) {
        // SAFETY: the device has finished with them, and a null handle is ignored.
        unsafe {
            self.device.raw.destroy_fence(self.fence, None);
            self.device.raw.destroy_command_pool(self.pool, None);
        }
    }
}
