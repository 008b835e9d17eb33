//! Times a dispatch or a draw with the device's timestamps.

use std::time::Duration;

use ash::vk;

use super::commands::Commands;
use super::{Device, Error, failed};

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// What the driver took to make the pipeline, by the host's clock.
    pub pipeline: Duration,
    /// The least of the timed runs, by the device's.
    pub run: Duration,
}

/// A pair of timestamps for each of the device's timed runs.
pub struct Stopwatch<'d> {
    device: &'d Device,
    pool: vk::QueryPool,
}

// SAFETY, for every call below: the handles are this device's, and its queue has timestamps.
impl<'d> Stopwatch<'d> {
    pub fn new(device: &'d Device) -> Result<Self, Error> {
        // With this, a queue's timestamps also have 36 bits or more.
        if device.physical.limits.timestamp_compute_and_graphics == vk::FALSE {
            return Err(Error::Dispatch(format!("{} has no timestamps", device.name())));
        }
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(2 * device.timed_runs);
        let pool = unsafe { device.raw.create_query_pool(&info, None) }
            .map_err(failed("vkCreateQueryPool"))?;
        Ok(Self { device, pool })
    }

    /// Has `run` record each run, which starts on an idle device. It must pass the part that
    /// counts to the function that it is given.
    pub fn record(&self, commands: &Commands, run: impl Fn(&dyn Fn(&dyn Fn()))) {
        let (vulkan, runs) = (&self.device.raw, self.device.timed_runs);
        let stamp = |query| unsafe {
            let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
            vulkan.cmd_write_timestamp(commands.raw, stage, self.pool, query);
        };
        unsafe { vulkan.cmd_reset_query_pool(commands.raw, self.pool, 0, 2 * runs) };
        for at in 0..runs {
            commands.barrier();
            run(&|work| {
                stamp(2 * at);
                work();
                stamp(2 * at + 1);
            });
        }
    }

    /// Call it once the commands have run.
    pub fn least(&self) -> Result<Duration, Error> {
        const VALID_BITS: u64 = (1 << 36) - 1;
        let mut stamps = vec![0u64; 2 * self.device.timed_runs as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        unsafe { self.device.raw.get_query_pool_results(self.pool, 0, &mut stamps, flags) }
            .map_err(failed("vkGetQueryPoolResults"))?;
        let laps = stamps.chunks(2).map(|pair| pair[1].wrapping_sub(pair[0]) & VALID_BITS);
        let tick = f64::from(self.device.physical.limits.timestamp_period);
        Ok(Duration::from_nanos((laps.min().unwrap_or(0) as f64 * tick) as u64))
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        // SAFETY: the device has finished with it.
        unsafe { self.device.raw.destroy_query_pool(self.pool, None) };
    }
}
