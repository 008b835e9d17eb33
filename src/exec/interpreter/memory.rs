//! The memory of a dispatch, with every access checked.

use std::ops::Range;

use super::registers::{Words, join, split};
use super::{POISON, Robustness};
use crate::exec::{Bound, Dispatch};
use crate::ir::{AtomicOp, Denormals, Function, Inst, Memory, Op, Setup, Type, evaluate};

/// Just below a multiple of 4 GiB, so that a lost carry in an address shows.
const ARENA_ADDRESS: u64 = 0x5a_ffff_f000;

pub struct Memories<'a> {
    pub dispatch: &'a mut Dispatch,
    shared: Vec<u32>,
    /// That of each thread of the workgroup in turn.
    private: Vec<u32>,
    private_words: usize,
    pub robustness: Robustness,
}

impl<'a> Memories<'a> {
    pub fn new(dispatch: &'a mut Dispatch, setup: Setup, robustness: Robustness) -> Self {
        for &place in &dispatch.pointers {
            let pointer = &mut dispatch.arena[place..place + 2];
            pointer.copy_from_slice(&split(join(pointer) + ARENA_ADDRESS)[..2]);
        }
        let private_words = setup.private_words as usize;
        let private = vec![0; private_words * setup.threads() as usize];
        Self {
            dispatch,
            shared: vec![0; setup.shared_words as usize],
            private,
            private_words,
            robustness,
        }
    }

    /// Forgets what the last workgroup left. Gives how many words that was.
    pub fn start_group(&mut self) -> usize {
        self.shared.fill(POISON);
        self.private.fill(POISON);
        self.shared.len() + self.private.len()
    }

    /// The place of a value of type `ty`, as a thread of the workgroup sees it.
    #[inline]
    pub fn place(
        &mut self,
        op: Op,
        memory: Memory,
        thread: usize,
        index: u64,
        ty: Type,
    ) -> Result<&mut [u32], String> {
        let Dispatch { arena, bindings, push_constants, .. } = &mut *self.dispatch;
        let (words, start) = match memory {
            Memory::Shared => (&mut self.shared[..], index),
            Memory::Private => {
                (&mut self.private[thread * self.private_words..][..self.private_words], index)
            }
            Memory::PushConstants => (&mut push_constants[..], index),
            Memory::Buffer(slot) => {
                let words = buffer(bindings, slot.into(), (index >> 32) as u32)?;
                (&mut arena[words], index & u64::from(u32::MAX))
            }
            Memory::Device if index.is_multiple_of(4) => {
                (&mut arena[..], index.wrapping_sub(ARENA_ADDRESS) / 4)
            }
            Memory::Device => return Err(format!("the unaligned address {index:#x}")),
            _ => return Err(format!("{memory}, which is not bound")),
        };
        let (count, length) = (ty.word_count(), words.len());
        match start + count as u64 {
            end if end <= length as u64 => Ok(&mut words[start as usize..end as usize]),
            _ if self.robustness.buffers
                && op != Op::Atomic
                && matches!(memory, Memory::Buffer(_)) =>
            {
                // A device may compute the byte offset in 32 bits.
                let rest = (start < 1 << 30).then(|| &mut words[length.min(start as usize)..]);
                rest.ok_or_else(|| format!("word {start} of {memory}, whose offset may wrap"))
            }
            _ if memory == Memory::Device => Err(format!("the unmapped address {index:#x}")),
            end => Err(format!("words {start}..{end} of {memory}, which has {length}")),
        }
    }

    /// What `buffer_length`, `uniform_row` or `table_row` gives for its operands.
    pub fn fixed(&self, func: &Function, inst: &Inst, [x, y]: [u32; 2]) -> Result<Words, String> {
        let words = |element| {
            Ok::<_, String>(
                &self.dispatch.arena[buffer(&self.dispatch.bindings, inst.imm, element)?],
            )
        };
        let rows = match inst.op {
            Op::BufferLength => return Ok(split(words(x)?.len() as u64)),
            Op::UniformRow => words(y)?.as_chunks().0,
            _ => &func.table[..],
        };
        rows.get(x as usize).copied().ok_or_else(|| format!("row {x} of {}", rows.len()))
    }
}

/// The place in the arena of one element of a binding.
fn buffer(bindings: &[Bound], slot: u64, element: u32) -> Result<Range<usize>, String> {
    let words = bindings.get(slot as usize).and_then(|bound| bound.buffers().get(element as usize));
    words.cloned().ok_or_else(|| format!("element {element} of buffer{slot}, which is not bound"))
}

/// What an atomic leaves in memory.
pub fn update(atomic: AtomicOp, ty: Type, old: u64, operand: u64, expected: u64) -> u64 {
    let op = match atomic {
        AtomicOp::Swap => return operand,
        AtomicOp::CompareSwap => return if old == expected { operand } else { old },
        AtomicOp::Add => Op::IAdd,
        AtomicOp::Sub => Op::ISub,
        AtomicOp::SMin => Op::SMin,
        AtomicOp::UMin => Op::UMin,
        AtomicOp::SMax => Op::SMax,
        AtomicOp::UMax => Op::UMax,
        AtomicOp::And => Op::And,
        AtomicOp::Or => Op::Or,
        AtomicOp::Xor => Op::Xor,
    };
    evaluate(op, ty, [old, operand, 0, 0], Denormals::default())
}

/// Fills a place with the first of `words`.
pub fn store(place: &mut [u32], words: Words) {
    place.iter_mut().zip(words).for_each(|(place, word)| *place = word);
}
