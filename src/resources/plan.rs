//! The part of a shader that runs on the CPU, once per draw.

use std::ops::Range;

use super::buffer::{Buffer, BufferPlan};
use super::buffer_table::BufferTable;
use super::images::ImagePlan;
use super::tape::{Refused, Tape, gather};
use super::{Key, Resolved};
use crate::front::amd::{Guard, Pointer, address_in};
use crate::{BufferDescriptor, Error, ErrorKind, GuestMemory, Isa, Phase, Stage};

/// How to get a draw's descriptors, constants and key. It does not need its shader.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) isa: Isa,
    pub(super) stage: Stage,
    pub(super) hash: u64,
    pub(super) lanes: u32,
    pub(super) scratch_bytes: u32,
    pub(super) guards: Vec<Guard>,
    pub(super) tape: Tape,
    pub(super) buffers: Vec<BufferPlan>,
    pub(super) tables: Vec<BufferTable>,
    pub(super) images: ImagePlan,
    pub(super) default_key: Key,
    /// Where the key has a bit for each load, if the shader could overwrite what one reads.
    pub(super) overwritten_at: Option<usize>,
}

impl Plan {
    /// The key to compile with where there are no descriptors to resolve.
    pub fn default_key(&self) -> &Key {
        &self.default_key
    }

    /// Follows the user data through guest memory. After an error, `draw` is empty.
    pub fn resolve(
        &self,
        user_data: &[u32],
        memory: &dyn GuestMemory,
        draw: &mut Resolved,
    ) -> Result<(), Error> {
        draw.clear();
        self.fill(user_data, memory, draw).map_err(|error| {
            draw.clear();
            error.in_shader(self.stage, self.hash)
        })
    }

    fn fill(
        &self,
        user_data: &[u32],
        memory: &dyn GuestMemory,
        draw: &mut Resolved,
    ) -> Result<(), Error> {
        let count = self.tape.user_data_count;
        let user_data = user_data.get(..count).ok_or_else(|| {
            let reason = format!("it has {count} user SGPRs, but {} are given", user_data.len());
            Error::new(ErrorKind::Invalid, Phase::Resolve, reason)
        })?;
        draw.constants.extend_from_slice(&self.tape.initial);
        draw.constants[..count].copy_from_slice(user_data);
        draw.key.0.extend_from_slice(&self.default_key.0);

        // A failed guard comes first, since the rest may be another program's plan.
        self.guards.iter().try_for_each(|guard| check(guard, user_data, memory))?;
        self.tape.run(self.isa, memory, &mut draw.constants, &mut draw.reads).map_err(refused)?;
        // With a copy for each ISA, the places of all fields are constants.
        match self.isa {
            Isa::Gcn2 => self.read_descriptors(Isa::Gcn2, draw),
            Isa::Gcn2Neo => self.read_descriptors(Isa::Gcn2Neo, draw),
            Isa::Rdna2 => self.read_descriptors(Isa::Rdna2, draw),
        }
        self.tables.iter().for_each(|table| self.resolve_table(table, draw));
        if let Some(at) = self.overwritten_at {
            self.find_overwritten(at, draw);
        }
        if self.writes_what_it_reads(&draw.buffers) {
            draw.key.mark_overlap();
        }
        let guarded = |guard: &Guard| {
            let start = place(guard, user_data);
            start..start + 4 * guard.words.len() as u64
        };
        draw.reads.extend(self.guards.iter().map(guarded));
        Ok(())
    }

    #[inline(always)]
    fn read_descriptors(&self, isa: Isa, draw: &mut Resolved) {
        for buffer in &self.buffers {
            let descriptor = BufferDescriptor::new(isa, gather(&buffer.words, &draw.constants));
            if buffer.usage.vector {
                draw.key.0[buffer.shape_at..][..2].copy_from_slice(&buffer.shape(isa, descriptor));
            }
            let is_scratch = self.is_scratch(descriptor);
            draw.buffers.push(buffer.resolve(descriptor, is_scratch, &mut draw.constants));
        }
        self.images.resolve(isa, draw);
    }

    /// Whether a descriptor stands for each lane's own memory, wherever it points.
    pub(super) fn is_scratch(&self, descriptor: BufferDescriptor) -> bool {
        self.scratch_bytes > 0 && descriptor.is_swizzled() && descriptor.adds_thread_id()
    }

    /// Scalar loads do not count: the guest's cache for them misses such writes too.
    fn writes_what_it_reads(&self, buffers: &[Buffer]) -> bool {
        buffers.iter().filter(|buffer| buffer.is_written()).any(|written| {
            let mut all = self.buffers.iter().zip(buffers);
            all.any(|(BufferPlan { usage, .. }, read)| {
                usage.vector && !usage.written && overlap(&read.bytes(), &written.bytes())
            })
        })
    }

    /// Marks the loads that the shader must make itself, because it may write what they read.
    fn find_overwritten(&self, at: usize, draw: &mut Resolved) {
        for written in draw.buffers.iter().filter(|buffer| buffer.is_written()) {
            let written = written.bytes();
            for (number, ((_, load), read)) in self.tape.loads().zip(&draw.reads).enumerate() {
                if load.follows_write && overlap(read, &written) {
                    draw.key.0[at + number / 32] |= 1 << (number % 32);
                }
            }
        }
    }

    /// The bits of a key that mark loads which the shader may overwrite.
    fn overwritten<'k>(&self, key: &'k Key) -> &'k [u32] {
        self.overwritten_at.and_then(|at| key.0.get(at..)).unwrap_or_default()
    }

    pub(super) fn is_overwritten(&self, key: &Key) -> bool {
        self.overwritten(key).iter().any(|&word| word != 0)
    }

    /// Which slots may differ from what the shader would compute. Empty if none does.
    pub(super) fn stale_slots(&self, key: &Key) -> Vec<bool> {
        let bits = self.overwritten(key);
        if !self.is_overwritten(key) {
            return Vec::new();
        }
        let mut stale = vec![false; self.tape.initial.len()];
        for (number, (step, _)) in self.tape.loads().enumerate() {
            stale[step.results()].fill(bits[number / 32] >> (number % 32) & 1 != 0);
        }
        for step in &self.tape.steps {
            if step.operands().any(|slot| stale[slot.index()]) {
                stale[step.results()].fill(true);
            }
        }
        stale
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

/// Where a guard's words are in a draw.
fn place(guard: &Guard, user_data: &[u32]) -> u64 {
    let Some(Pointer::Anywhere(word) | Pointer::Fixed(word)) = guard.pointer else {
        return guard.address;
    };
    address_in([0, 1].map(|at| user_data.get(word as usize + at).copied().unwrap_or(0)))
}

fn check(guard: &Guard, user_data: &[u32], memory: &dyn GuestMemory) -> Result<(), Error> {
    let start = place(guard, user_data);
    if matches!(guard.pointer, Some(Pointer::Fixed(_))) && start != guard.address {
        let reason = format!("the fetch shader at {:#x} has moved to {start:#x}", guard.address);
        return Err(Error::new(ErrorKind::GuardFailed, Phase::Resolve, reason));
    }
    let mut found = [0; 64];
    let addresses = (start..).step_by(size_of_val(&found));
    for (expected, address) in guard.words.chunks(found.len()).zip(addresses) {
        let found = &mut found[..expected.len()];
        if !memory.read(address, found) || found != expected {
            let reason = format!("the code or table at {start:#x} has changed");
            return Err(Error::new(ErrorKind::GuardFailed, Phase::Resolve, reason));
        }
    }
    Ok(())
}

fn refused(Refused { range, at }: Refused) -> Error {
    let reason = format!("guest memory at {:#x}..{:#x} is unreadable", range.start, range.end);
    Error::new(ErrorKind::Unreadable, Phase::Resolve, reason).at(at)
}
