//! Reads little-endian fields, and says which one a short file lacks.

use super::{Result, refuse};

#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    /// The `length` bytes at `at`, which hold `what`.
    pub fn part(self, what: &str, at: usize, length: usize) -> Result<Self> {
        match self.0.get(at..).and_then(|rest| rest.get(..length)) {
            Some(part) => Ok(Self(part)),
            None => refuse(format!(
                "the file is cut short or damaged: it has {} bytes, and {what} needs {length} \
                 from {at:#x}",
                self.0.len()
            )),
        }
    }

    pub fn has_at(self, at: usize, signature: &[u8]) -> bool {
        self.0.get(at..).is_some_and(|rest| rest.starts_with(signature))
    }

    /// A field at a fixed place in a [`part`](Self::part).
    fn field<const N: usize>(self, at: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[at + index])
    }

    pub fn u8(self, at: usize) -> u8 {
        self.0[at]
    }

    pub fn u16(self, at: usize) -> u16 {
        u16::from_le_bytes(self.field(at))
    }

    pub fn u32(self, at: usize) -> u32 {
        u32::from_le_bytes(self.field(at))
    }

    pub fn u64(self, at: usize) -> u64 {
        u64::from_le_bytes(self.field(at))
    }

    pub fn words(self) -> impl Iterator<Item = u32> + 'a {
        self.0.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
    }

    /// Bytes after the last whole word are padding, or else the lifter will miss them.
    pub fn code(self) -> Result<Vec<u32>> {
        if self.0.len() < 4 { refuse("it holds no code") } else { Ok(self.words().collect()) }
    }
}

/// The `count` bits of `word` from bit `first`.
pub const fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}
