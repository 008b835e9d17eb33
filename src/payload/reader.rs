//! Takes a payload's fields in turn. They are little-endian and unaligned.

use super::PayloadError;

pub type Result<T> = std::result::Result<T, PayloadError>;

pub struct Reader<'a> {
    whole: &'a [u8],
    rest: &'a [u8],
    /// The layout that it follows.
    pub version: u32,
    /// What is being read, for an error.
    part: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { whole: bytes, rest: bytes, version: 0, part: "its version" }
    }

    pub fn enter(&mut self, part: &'static str) -> &mut Self {
        self.part = part;
        self
    }

    pub fn position(&self) -> usize {
        self.whole.len() - self.rest.len()
    }

    pub fn unknown(&self, what: &str, number: impl std::fmt::Display) -> PayloadError {
        PayloadError(format!("the payload has the unknown {what} {number} in {}", self.part))
    }

    fn cut_short(&self) -> PayloadError {
        let (length, part) = (self.whole.len(), self.part);
        PayloadError(format!(
            "the payload is cut short or damaged: its {length} bytes end in {part}"
        ))
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u8]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.rest.split_off(..count).ok_or_else(|| self.cut_short())
    }

    pub fn u8s<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N as u64).map(|bytes| std::array::from_fn(|at| bytes[at]))
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.u8s().map(u8::from_le_bytes)
    }

    pub fn bool(&mut self) -> Result<bool> {
        Ok(self.u8()? != 0)
    }

    pub fn bools<const N: usize>(&mut self) -> Result<[bool; N]> {
        Ok(self.u8s()?.map(|byte| byte != 0))
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.u8s().map(u32::from_le_bytes)
    }

    pub fn u32s<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, _) = self.take(4 * N as u64)?.as_chunks();
        Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at])))
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.u8s().map(u64::from_le_bytes)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.u64()?;
        self.take(length)
    }

    pub fn words(&mut self) -> Result<Vec<u32>> {
        self.list(Self::u32)
    }

    /// A count, and then that many items of at least a byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        match self.u64()? {
            count if count > self.rest.len() as u64 => Err(self.cut_short()),
            count => (0..count).map(|_| item(self)).collect(),
        }
    }

    /// A flag, and then the item if it is set.
    pub fn optional<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.bool()?.then(|| item(self)).transpose()
    }

    /// A field that came with a version.
    pub fn since<T>(
        &mut self,
        version: u32,
        item: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        (self.version >= version).then(|| item(self)).transpose()
    }

    /// A flag that came with a version, and is off before it.
    pub fn flag_since(&mut self, version: u32) -> Result<bool> {
        Ok(self.since(version, Self::bool)? == Some(true))
    }

    /// Passes over fields, each given by its first version and its size.
    pub fn skip(&mut self, fields: &[(u32, u64)]) -> Result<()> {
        let present = fields.iter().filter(|&&(version, _)| self.version >= version);
        self.take(present.map(|&(_, size)| size).sum()).map(drop)
    }
}
