//! Memory that knows who has touched each byte, and so finds races.

use std::fmt::Write;

use super::{Doubt, Word};
use crate::front::amd::isa::Atomic;

/// Accesses of one kind may come in any order, unless they are writes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Use {
    #[default]
    Read,
    /// One that commutes, and whose result is not asked for.
    Update(Atomic),
    Write,
}

/// Within a span of time, only the accesses of one party are in order.
#[derive(Clone, Copy, Default)]
pub struct Party {
    pub span: u16,
    pub id: u16,
}

/// What has been done to a byte in the latest span.
#[derive(Clone, Copy, Default)]
struct Touch {
    party: Party,
    is_shared: bool,
    kind: Use,
}

impl Touch {
    /// Returns false on a race.
    fn add(&mut self, party: Party, kind: Use) -> bool {
        if self.party.span != party.span {
            *self = Self { party, is_shared: false, kind };
        }
        self.is_shared |= self.party.id != party.id;
        self.kind = if self.kind == kind { kind } else { Use::Write };
        !self.is_shared || self.kind != Use::Write
    }
}

#[derive(Clone, Copy, Default)]
struct Byte {
    bits: u8,
    doubt: Doubt,
    touches: [Touch; 2],
}

pub struct Space {
    pub base: u64,
    bytes: Vec<Byte>,
}

impl Space {
    pub fn new(base: u64, words: &[u32]) -> Self {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        Self { base, bytes: bytes.map(|bits| Byte { bits, ..Byte::default() }).collect() }
    }

    pub fn unset(size: u32) -> Self {
        Self {
            base: 0,
            bytes: vec![Byte { doubt: Doubt::Unset, ..Byte::default() }; size as usize],
        }
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn has(&self, address: u64, size: u32) -> bool {
        let end = address.saturating_add(size.into());
        address >= self.base && end <= self.base + self.size()
    }

    fn range(&self, address: u64, size: u32) -> std::ops::Range<usize> {
        let first = (address - self.base) as usize;
        first..first + size as usize
    }

    /// Records an access, which is one of each of the `parties`. Returns false on a race.
    pub fn touch(&mut self, address: u64, size: u32, parties: &[Party], kind: Use) -> bool {
        let range = self.range(address, size);
        self.bytes[range].iter_mut().all(|byte| {
            byte.touches.iter_mut().zip(parties).all(|(touch, &party)| touch.add(party, kind))
        })
    }

    pub(super) fn read(&self, address: u64, size: u32) -> Word {
        self.bytes[self.range(address, size)].iter().rfold(Word::default(), |high, byte| Word {
            bits: high.bits << 8 | u32::from(byte.bits),
            doubt: high.doubt.with(byte.doubt),
        })
    }

    pub(super) fn write(&mut self, address: u64, size: u32, word: Word) {
        let range = self.range(address, size);
        for (byte, bits) in self.bytes[range].iter_mut().zip(word.bits.to_le_bytes()) {
            (byte.bits, byte.doubt) = (bits, word.doubt);
        }
    }

    /// Its words, as `expect` has them.
    pub fn pattern(&self) -> String {
        let mut text = String::new();
        for offset in (0..self.size()).step_by(4) {
            match self.read(self.base + offset, 4) {
                Word { bits, doubt: Doubt::None } => write!(text, "{bits:x} ").unwrap(),
                _ => text += "???????? ",
            }
        }
        text
    }
}
