//! Checks that the lanes of a wave meet in shared memory only across a barrier.
//!
//! The interpreter runs lanes in step, so a missing wave barrier would never change its results.
//! A device that schedules each invocation on its own is less kind.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::lanes::Mask;
use crate::ir::{Function, Op, Value};

/// So many neighbours in a subgroup always belong to one guest wave.
const LANES: usize = 32;

/// What one guest instruction did to one word.
struct Touch {
    offset: u32,
    op: Op,
    lanes: u32,
}

/// The accesses of one subgroup since its last barrier.
pub struct Order<'a> {
    func: &'a Function,
    /// The offsets of the guest's atomics, which may start with a plain load as a guess.
    atomics: FxHashSet<u32>,
    /// By run of [`LANES`] lanes, and by word.
    touches: [FxHashMap<u64, SmallVec<[Touch; 2]>>; Mask::BITS as usize / LANES],
}

impl<'a> Order<'a> {
    pub fn new(func: &'a Function) -> Self {
        let atomics = func.iter().filter(|(_, inst)| inst.op == Op::Atomic);
        let atomics = atomics.map(|(value, _)| func.offset(value)).collect();
        Self { func, atomics, touches: Default::default() }
    }

    pub fn barrier(&mut self, lanes: Mask) {
        for (run, touches) in self.touches.iter_mut().enumerate() {
            if (lanes >> (run * LANES)) as u32 != 0 {
                touches.clear();
            }
        }
    }

    /// The hardware gives the lanes of one instruction no order either, so those may meet.
    pub fn access(&mut self, access: Value, lane: usize, word: u64) -> Result<(), String> {
        let (offset, bit) = (self.func.offset(access), 1 << (lane % LANES));
        let op = if self.atomics.contains(&offset) { Op::Atomic } else { self.func[access].op };
        let touches = self.touches[lane / LANES].entry(word).or_default();
        let races = |earlier: &&Touch| {
            earlier.offset != offset
                && earlier.lanes & !bit != 0
                && (earlier.op != op || op == Op::Store)
        };
        if let Some(Touch { offset, .. }) = touches.iter().find(races) {
            return Err(format!(
                "no barrier orders shared word {word} after another lane's access at {offset:#x}"
            ));
        }
        match touches.iter_mut().find(|touch| touch.offset == offset) {
            Some(touch) => touch.lanes |= bit,
            None => touches.push(Touch { offset, op, lanes: bit }),
        }
        Ok(())
    }
}
