//! Random changes to what all formats are made of.

use std::ops::Range;

use crate::front::amd::isa::Dice;
use crate::stored::Stored;
use crate::{Feature, Options, Target};

pub fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub struct Mutator(pub Dice);

impl Mutator {
    pub fn new(seed: u32) -> Self {
        Self(Dice((u64::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    /// Zero if `limit` is.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0.word() as usize % limit.max(1)
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn pick_mut<'a, T>(&mut self, items: &'a mut [T]) -> Option<&'a mut T> {
        let at = self.below(items.len());
        items.get_mut(at)
    }

    /// Mostly a short one.
    pub fn range(&mut self, length: usize) -> Range<usize> {
        let start = self.below(length);
        let longest = if self.one_in(4) { length } else { 3 };
        start..length.min(start + 1 + self.below(longest))
    }

    /// A number of `bits` that is near `old`, or small, or at the edge of some field.
    pub fn number(&mut self, old: u64, bits: usize) -> u64 {
        let (shift, step) = (self.below(bits), self.below(9) as u64);
        let new = match self.below(8) {
            0 | 1 => old ^ 1 << shift,
            2 => old ^ (self.below(256) as u64) << shift,
            3 => old.wrapping_add(step).wrapping_sub(4),
            4 => step,
            5 => (1 << shift) + step % 3 - 1,
            6 => !step,
            _ => (u64::from(self.0.word()) << 32 | u64::from(self.0.word())) >> (64 - bits + shift),
        };
        new & u64::MAX >> (64 - bits)
    }

    pub fn word(&mut self, words: &mut [u32]) {
        if let Some(word) = self.pick_mut(words) {
            *word = self.number((*word).into(), 32) as u32;
        }
    }

    /// Drops some items, or adds some of the donor's, or puts those in the place of others.
    pub fn list<T: Clone>(&mut self, items: &mut Vec<T>, donor: &[T]) {
        let (old, new) = (self.range(items.len()), &donor[self.range(donor.len())]);
        match self.below(3) {
            0 => drop(items.drain(old)),
            1 => drop(items.splice(old.start..old.start, new.iter().cloned())),
            _ => drop(items.splice(old, new.iter().cloned())),
        }
    }

    pub fn words(&mut self, words: &mut Vec<u32>, donor: &[u32]) {
        if self.one_in(6) { self.list(words, donor) } else { self.word(words) }
    }

    /// Mostly changes one little-endian field.
    pub fn bytes(&mut self, bytes: &[u8], donor: &[u8]) -> Vec<u8> {
        let (mut bytes, size) = (bytes.to_vec(), 1 << self.below(4));
        let at = self.below(bytes.len()) & !(if self.one_in(3) { 0 } else { size - 1 });
        match (self.below(12), bytes.get_mut(at..at + size)) {
            (0, _) => bytes.truncate(at),
            (1 | 2, _) | (_, None) => self.list(&mut bytes, donor),
            (_, Some(field)) => {
                let old = field.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
                field.copy_from_slice(&self.number(old, 8 * size).to_le_bytes()[..size]);
            }
        }
        bytes
    }

    /// Changes any one field, by way of the bytes that the cache would store.
    pub fn field<T: Stored>(&mut self, value: &mut T) {
        let stored = value.to_stored();
        let changed = (0..32).find_map(|_| {
            let bytes = self.stored_number(&stored)?;
            let input = &mut &bytes[..];
            T::read(input).filter(|_| input.is_empty() && bytes != stored)
        });
        if let Some(changed) = changed {
            *value = changed;
        }
    }

    fn stored_number(&mut self, stored: &[u8]) -> Option<Vec<u8>> {
        let (before, mut after) = stored.split_at(self.below(stored.len()));
        let (old, bits) = (u64::read(&mut after)?, if self.one_in(8) { 64 } else { 32 });
        let new = match self.below(6) {
            // One item more, or one less, in an option or a list of numbers.
            0 => (old.wrapping_add(1), self.number(0, bits)).to_stored(),
            1 => u64::read(&mut after).map(|_| old.wrapping_sub(1).to_stored())?,
            _ => self.number(old, bits).to_stored(),
        };
        Some([before, &new, after].concat())
    }

    pub fn options(&mut self, options: &mut Options, donor: &Options) {
        let Options { target, pipeline, .. } = options;
        match self.below(12) {
            0 => {
                let names = if self.one_in(3) { Target::PORTABLE_NAMES } else { Target::NAMES };
                *target = self.pick(names).and_then(|name| Target::named(name)).unwrap_or_default();
            }
            1 => target.subgroup_size = 4 << self.below(6),
            2 => {
                let features = &mut target.graphics.features;
                if let Some(feature) = Feature::read(&mut &[self.below(32) as u8][..]) {
                    *features = features.with(feature, !features.contains(feature));
                }
            }
            3 | 4 => self.field(target),
            5 => pipeline.clone_from(&donor.pipeline),
            6 => self.field(&mut pipeline.vertex),
            7 => self.field(&mut pipeline.pixel),
            8 => options.force_waves ^= true,
            9 => self.field(&mut options.scale),
            _ => self.field(options),
        }
    }
}
