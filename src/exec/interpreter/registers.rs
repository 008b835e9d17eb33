//! The values of one subgroup.

use super::POISON;
use super::allocation::Allocation;
use super::lanes::{LaneSet, Lanes, Mask, bits};
use crate::ir::{Function, Op, Type, Value};

/// The words of a value in one lane, as memory holds them.
pub type Words = [u32; 4];

pub struct Registers<'a> {
    func: &'a Function,
    allocation: &'a Allocation,
    /// Each is the contents of a [`Lanes`].
    file: Vec<Vec<u64>>,
    size: usize,
    /// Buffers for [`copy_all`](Self::copy_all).
    spare: Vec<Vec<u64>>,
}

impl<'a> Registers<'a> {
    pub fn new(func: &'a Function, allocation: &'a Allocation, size: usize) -> Self {
        Self { func, allocation, file: vec![vec![0]; allocation.count], size, spare: Vec::new() }
    }

    #[inline]
    fn register(&self, value: Value, word: usize) -> usize {
        self.allocation.first[value] as usize + word
    }

    #[inline]
    pub fn read(&self, value: Value) -> Lanes<'_> {
        self.read_word(value, 0)
    }

    /// A scalar, or one word of a vector.
    #[inline]
    pub fn read_word(&self, value: Value, word: usize) -> Lanes<'_> {
        let inst = &self.func[value];
        Lanes(match inst.op {
            Op::Const => std::slice::from_ref(&inst.imm),
            Op::Undef if inst.ty == Type::Bool => &[1],
            Op::Undef => &[POISON as u64],
            _ => &self.file[self.register(value, word)],
        })
    }

    pub fn read_words(&self, value: Value, lane: usize) -> Words {
        match self.func[value].ty {
            Type::B64 => split(self.read(value).at(lane)),
            ty => std::array::from_fn(|word| {
                if word < ty.word_count() { self.read_word(value, word).at(lane) as u32 } else { 0 }
            }),
        }
    }

    pub fn set_uniform(&mut self, value: Value, bits: u64) {
        self.replace(value, 0, |_, target| {
            target.clear();
            target.push(bits);
        });
    }

    pub fn set_each(&mut self, value: Value, lanes: &LaneSet, f: impl Fn(&Self, usize) -> u64) {
        self.replace(value, 0, |this, target| {
            target.resize(this.size, 0);
            lanes.iter().for_each(|lane| target[lane] = f(this, lane));
        });
    }

    /// Sets a value from its words in each lane, or from one entry for all lanes.
    pub fn set_words(&mut self, value: Value, lanes: &[Words]) {
        let ty = self.func[value].ty;
        for word in 0..if ty == Type::B64 { 1 } else { ty.word_count() } {
            let bits =
                |words: &Words| if ty == Type::B64 { join(words) } else { words[word].into() };
            self.replace(value, word, |_, target| {
                target.clear();
                target.extend(lanes.iter().map(bits));
            });
        }
    }

    /// Sets a value to a function of up to four others. Gives how often that was computed.
    #[inline]
    pub fn map(
        &mut self,
        value: Value,
        operands: &[Value],
        lanes: &LaneSet,
        f: impl Fn([u64; 4]) -> u64,
    ) -> usize {
        self.replace(value, 0, |this, target| {
            let mut sources = [Lanes(&[0]); 4];
            for (source, &operand) in sources.iter_mut().zip(operands) {
                *source = this.read(operand);
            }
            let [a, b, c, d] = sources;
            let compute = |lane| f([a.at(lane), b.at(lane), c.at(lane), d.at(lane)]);
            if a.0.len() | b.0.len() | c.0.len() | d.0.len() == 1 {
                target.clear();
                target.push(compute(0));
                return 1;
            }
            target.resize(this.size, 0);
            lanes.iter().for_each(|lane| target[lane] = compute(lane));
            lanes.len()
        })
    }

    pub fn copy(&mut self, (to, to_word): (Value, usize), (from, from_word): (Value, usize)) {
        self.replace(to, to_word, |this, target| {
            this.read_word(from, from_word).0.clone_into(target)
        });
    }

    /// Copies some lanes of a scalar, and keeps the others.
    pub fn copy_lanes(&mut self, to: Value, from: Value, mask: Mask) {
        self.replace(to, 0, |this, target| {
            let source = this.read(from);
            target.resize(this.size, target[0]);
            bits(mask).for_each(|lane| target[lane] = source.at(lane));
        });
    }

    /// Makes copies `(to, from)` as if at once.
    pub fn copy_all(&mut self, copies: impl Iterator<Item = (Value, Value)> + Clone) {
        let mut spare = std::mem::take(&mut self.spare);
        spare.resize_with(copies.clone().count().max(spare.len()), Vec::new);
        for ((_, from), buffer) in copies.clone().zip(&mut spare) {
            self.read(from).0.clone_into(buffer);
        }
        for ((to, _), buffer) in copies.zip(&mut spare) {
            self.replace(to, 0, |_, target| std::mem::swap(target, buffer));
        }
        self.spare = spare;
    }

    /// Lends a register out, while all others can still be read.
    #[inline]
    fn replace<R>(
        &mut self,
        value: Value,
        word: usize,
        f: impl FnOnce(&Self, &mut Vec<u64>) -> R,
    ) -> R {
        let register = self.register(value, word);
        let mut target = std::mem::take(&mut self.file[register]);
        let result = f(self, &mut target);
        self.file[register] = target;
        result
    }
}

pub fn split(bits: u64) -> Words {
    [bits as u32, (bits >> 32) as u32, 0, 0]
}

/// The number in the first one or two words.
pub fn join(words: &[u32]) -> u64 {
    u64::from(words[0]) | words.get(1).map_or(0, |&high| u64::from(high) << 32)
}
