//! The straight-line program that a plan runs over an array of words.

use std::ops::Range;

use crate::ir::{Denormals, Op, Type, evaluate};
use crate::{BufferDescriptor, GuestMemory, Isa};

const ADDRESS_MASK: u64 = (1 << 48) - 1;

/// The place of a word among a draw's constants. A 64-bit value takes the next one too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn plus(self, words: usize) -> Self {
        Self(self.0 + words as u32)
    }
}

/// The words in some slots. `array::map` would stay a call.
#[inline(always)]
pub fn gather<const N: usize>(slots: &[Slot; N], words: &[u32]) -> [u32; N] {
    let mut gathered = [0; N];
    for (word, slot) in gathered.iter_mut().zip(slots) {
        *word = words[slot.index()];
    }
    gathered
}

/// A pure operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Computation {
    pub op: Op,
    pub operands: [Slot; 4],
    /// Those of the operands, and `Void` past the last.
    pub types: [Type; 4],
}

/// Where a run of words lies in guest memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The two words of a pointer, or of a V#.
    pub base: [Slot; 2],
    /// The third word of a V#.
    pub records: Option<Slot>,
    pub offset: Slot,
    pub displacement: i32,
}

/// A copy of a run of words.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    pub address: Address,
    /// The shader is sure to make it, so the memory must be readable.
    pub certain: bool,
    /// The shader may have written to memory by then.
    pub follows_write: bool,
    /// The guest instruction.
    pub at: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Action {
    Compute(Computation),
    Load(Load),
}

/// Fills `words` slots from `result` on.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub action: Action,
    pub result: Slot,
    pub words: u32,
}

impl Step {
    pub fn results(&self) -> Range<usize> {
        self.result.index()..self.result.index() + self.words as usize
    }

    /// The slots that it reads.
    pub fn operands(&self) -> impl Iterator<Item = Slot> + use<> {
        let slots = match self.action {
            Action::Compute(Computation { operands, types, .. }) => {
                std::array::from_fn(|at| (types[at] != Type::Void).then_some(operands[at]))
            }
            Action::Load(Load { address: Address { base, records, offset, .. }, .. }) => {
                [Some(base[0]), Some(base[1]), records, Some(offset)]
            }
        };
        slots.into_iter().flatten()
    }
}

/// A load that was certain, and that guest memory refused.
pub struct Refused {
    pub range: Range<u64>,
    pub at: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Tape {
    /// The words before the first step: room for the user data, then constants and room for results.
    pub initial: Vec<u32>,
    pub user_data_count: usize,
    /// By rising result.
    pub steps: Vec<Step>,
    pub denormals: Denormals,
}

impl Tape {
    /// Runs the steps. Appends the range that each load read, which may be empty, to `reads`.
    pub fn run(
        &self,
        isa: Isa,
        memory: &dyn GuestMemory,
        words: &mut [u32],
        reads: &mut Vec<Range<u64>>,
    ) -> Result<(), Refused> {
        for step in &self.steps {
            match &step.action {
                Action::Compute(computation) => {
                    let bits = computation.run(words, self.denormals);
                    words[step.result.index()] = bits as u32;
                    if step.words == 2 {
                        words[step.result.index() + 1] = (bits >> 32) as u32;
                    }
                }
                Action::Load(load) => {
                    let (start, available) = load.address.locate(isa, words);
                    let count = available.min(step.words.into()) as usize;
                    let range = start..start + 4 * count as u64;
                    let run = &mut words[step.result.index()..][..count];
                    if count > 0 && !memory.read(start, run) {
                        if load.certain {
                            return Err(Refused { range, at: load.at });
                        }
                        read_what_is_there(memory, start, run);
                    }
                    reads.push(range);
                }
            }
        }
        Ok(())
    }

    pub fn loads(&self) -> impl Iterator<Item = (&Step, &Load)> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Load(load) => Some((step, load)),
            Action::Compute(_) => None,
        })
    }

    /// The word in a slot of a value, if it is the same for every draw.
    pub fn constant(&self, slot: Slot) -> Option<u32> {
        let varies = slot.index() < self.user_data_count || self.step_of(slot).is_some();
        (!varies).then(|| self.initial[slot.index()])
    }

    /// The step that fills a slot, unless it holds user data or a constant.
    pub fn step_of(&self, slot: Slot) -> Option<&Step> {
        let after = self.steps.partition_point(|step| step.result <= slot);
        self.steps[..after].last().filter(|step| step.results().contains(&slot.index()))
    }
}

/// A run may join loads of which the shader makes only some.
#[cold]
fn read_what_is_there(memory: &dyn GuestMemory, start: u64, run: &mut [u32]) {
    for (word, address) in run.chunks_mut(1).zip((start..).step_by(4)) {
        if !memory.read(address, word) {
            word[0] = 0;
        }
    }
}

impl Computation {
    #[inline]
    fn run(&self, words: &[u32], denormals: Denormals) -> u64 {
        let operands = std::array::from_fn(|at| {
            let word = |slot: Slot| u64::from(words[slot.index()]);
            match (self.types[at], self.operands[at]) {
                (Type::Void, _) => 0,
                (Type::B64, slot) => word(slot) | word(slot.plus(1)) << 32,
                (_, slot) => word(slot),
            }
        });
        evaluate(self.op, self.types[0], operands, denormals)
    }
}

impl Address {
    /// The first byte, and how many words from there on are in bounds.
    #[inline(always)]
    pub fn locate(&self, isa: Isa, words: &[u32]) -> (u64, u64) {
        let [low, high] = gather(&self.base, words);
        let base = u64::from(high) << 32 | u64::from(low & !3);
        let offset = words[self.offset.index()] & !3;
        let Some(records) = self.records else {
            let address =
                base.wrapping_add_signed(i64::from(offset) + i64::from(self.displacement));
            return (address & ADDRESS_MASK, u64::MAX);
        };
        let offset = u64::from(offset.wrapping_add_signed(self.displacement));
        let size = BufferDescriptor::new(isa, [low, high, words[records.index()], 0]).scalar_size();
        (base.wrapping_add(offset) & ADDRESS_MASK, size.saturating_sub(offset) / 4)
    }
}
