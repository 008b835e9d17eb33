//! Checked reads of one part of a container.

use crate::{Error, ErrorKind, Phase};

/// Longer than any name that a compiler makes. It keeps the search for a name's end short.
const MAX_NAME_BYTES: usize = 4096;

/// A part of a container. The offsets in it count from its first byte.
#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    pub tag: [u8; 4],
    pub bytes: &'a [u8],
}

impl<'a> Chunk<'a> {
    #[cold]
    pub fn invalid(self, reason: impl std::fmt::Display) -> Error {
        let reason = match &self.tag {
            b"DXBC" => format!("the container {reason}"),
            tag => format!("the {} chunk {reason}", tag.escape_ascii()),
        };
        Error::new(ErrorKind::Invalid, Phase::Decode, reason)
    }

    pub fn slice(self, offset: u32, length: u64) -> Result<&'a [u8], Error> {
        let (size, end) = (self.bytes.len(), u64::from(offset) + length);
        if end > size as u64 {
            let reason =
                format!("is cut short or damaged: it has {size} bytes, but refers to {end}");
            return Err(self.invalid(reason));
        }
        Ok(&self.bytes[offset as usize..end as usize])
    }

    pub fn words<const N: usize>(self, offset: u32) -> Result<[u32; N], Error> {
        self.slice(offset, 4 * N as u64).map(leading_words)
    }

    /// A table of `count` records of `size` bytes each.
    pub fn records(
        self,
        offset: u32,
        count: u32,
        size: usize,
    ) -> Result<std::slice::ChunksExact<'a, u8>, Error> {
        let offset = if count == 0 { 0 } else { offset };
        Ok(self.slice(offset, u64::from(count) * size as u64)?.chunks_exact(size))
    }

    pub fn name(self, offset: u32) -> Result<String, Error> {
        let rest = self.bytes.get(offset as usize..).unwrap_or_default();
        match rest.iter().take(MAX_NAME_BYTES + 1).position(|&byte| byte == 0) {
            Some(length) => Ok(String::from_utf8_lossy(&rest[..length]).into_owned()),
            None if rest.len() > MAX_NAME_BYTES => Err(self.invalid(format_args!(
                "has a name at byte {offset} that is past the limit of {MAX_NAME_BYTES} bytes"
            ))),
            None => Err(self.invalid(format_args!("has no name at byte {offset}"))),
        }
    }
}

/// The first words of a record, and zeros for those that it lacks.
pub fn leading_words<const N: usize>(record: &[u8]) -> [u32; N] {
    let (words, _) = record.as_chunks();
    std::array::from_fn(|at| words.get(at).map_or(0, |&word| u32::from_le_bytes(word)))
}

/// The two 16-bit fields of a word.
pub const fn halves(word: u32) -> [u32; 2] {
    [word & 0xffff, word >> 16]
}
