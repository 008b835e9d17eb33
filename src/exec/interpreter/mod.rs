//! Runs a lowered function as a strict Vulkan device would, at any subgroup size.
//!
//! What a device leaves undefined is a [`Fault`] here, or else reads as [`POISON`]. Workgroups run
//! one after the other, and so do the subgroups of one, each as far as its next barrier. That is
//! the order in which a missing barrier shows.

mod allocation;
mod draw;
mod images;
mod lanes;
mod memory;
mod order;
mod registers;
mod subgroup;
#[cfg(test)]
mod tests;

use allocation::Allocation;
use draw::Invocations;
use memory::Memories;
use subgroup::Subgroup;

use super::Dispatch;
use crate::Stage;
use crate::ir::{Function, Value};

/// What memory and values hold before they are defined. As a float it is near -2.3e18.
const POISON: u32 = 0xde00_beef;

/// Runs dispatches on the CPU.
#[derive(Clone, Copy, Debug)]
pub struct Interpreter {
    /// A step is about the work of one operation in one lane.
    pub max_steps: u64,
    /// Also finds the barriers that a wave lacks, which would be a fault of the recompiler.
    pub checks_order: bool,
    pub robustness: Robustness,
}

/// What a device checks besides a texel's coordinates. Any other access out of range is a fault.
#[derive(Clone, Copy, Debug, Default)]
pub struct Robustness {
    /// `robustBufferAccess2`: past a buffer's end, a word or a texel reads as zero and is not stored.
    pub buffers: bool,
    /// `robustImageAccess2`: so does a level that does not exist.
    pub levels: bool,
}

/// Why a dispatch was stopped.
#[derive(Debug, thiserror::Error)]
#[error("{reason} ({place})")]
pub struct Fault {
    /// The byte offset of the guest instruction.
    pub offset: u32,
    pub stage: Stage,
    /// The workgroup, vertex or pixel.
    pub place: String,
    pub reason: String,
    /// What the shaders had printed by then.
    pub printed: Vec<String>,
}

/// All that the subgroups of a workgroup have in common.
struct Workgroup<'a> {
    id: [u32; 3],
    count: [u32; 3],
    memories: Memories<'a>,
    invocations: Invocations,
    steps: u64,
    max_steps: u64,
}

impl Default for Interpreter {
    /// Gives up after some seconds.
    fn default() -> Self {
        Self {
            max_steps: 1_000_000_000,
            checks_order: cfg!(any(test, debug_assertions)),
            robustness: Robustness::default(),
        }
    }
}

impl Interpreter {
    /// Takes on what a target has enabled.
    pub fn playing(self, target: &crate::Target) -> Self {
        let (buffers, levels) = (target.robust_buffer_access2, target.robust_image_access2);
        Self { robustness: Robustness { buffers, levels }, ..self }
    }

    /// Runs a function that passes the verifier at [`Level::Host`](crate::ir::Level::Host).
    pub fn run(
        &self,
        func: &Function,
        subgroup_size: u32,
        dispatch: &mut Dispatch,
    ) -> Result<(), Fault> {
        let allocation = Allocation::new(func);
        let mut subgroups: Vec<_> = (0..func.setup.threads().div_ceil(subgroup_size))
            .map(|index| Subgroup::new(func, &allocation, index, subgroup_size, self.checks_order))
            .collect();
        let count @ [width, height, depth] = dispatch.groups;
        if count.contains(&0) {
            return Ok(());
        }
        let memories = Memories::new(dispatch, func.setup, self.robustness);
        let mut group = Workgroup::new(memories, count, self.max_steps);
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (y, z)));
        for id in rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])) {
            group.id = id;
            group.run(func, &mut subgroups).map_err(|(value, reason)| Fault {
                offset: func.offset(value),
                stage: Stage::Compute,
                place: format!("workgroup {id:?}"),
                reason,
                printed: std::mem::take(&mut group.memories.dispatch.printed),
            })?;
        }
        Ok(())
    }
}

impl<'a> Workgroup<'a> {
    fn new(memories: Memories<'a>, count: [u32; 3], max_steps: u64) -> Self {
        Self { id: [0; 3], count, memories, invocations: <_>::default(), steps: 0, max_steps }
    }

    fn run(&mut self, func: &Function, subgroups: &mut [Subgroup]) -> Result<(), (Value, String)> {
        self.steps += self.memories.start_group() as u64 / 16;
        subgroups.iter_mut().for_each(Subgroup::start);
        loop {
            let mut first = None;
            for (index, subgroup) in subgroups.iter_mut().enumerate() {
                let stop = subgroup.run(self)?;
                match (*first.get_or_insert(stop), stop) {
                    (Some(a), Some(b)) if a != b => {
                        let other = format!("subgroup 0 at the one at {:#x}", func.offset(a));
                        return Err((
                            b,
                            format!("subgroup {index} waits at this barrier, {other}"),
                        ));
                    }
                    (Some(barrier), None) | (None, Some(barrier)) => {
                        let ended = if stop.is_none() { index } else { 0 };
                        return Err((
                            barrier,
                            format!("subgroup {ended} ends without this barrier"),
                        ));
                    }
                    _ => {}
                }
            }
            if first.flatten().is_none() {
                return Ok(());
            }
        }
    }
}
