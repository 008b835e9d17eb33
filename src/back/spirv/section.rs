//! A run of encoded instructions.

use super::spec::Spv;

/// A result id. Zero stands for none.
pub type Id = u32;

#[derive(Default)]
pub struct Section(pub Vec<u32>);

/// The first word of an instruction.
#[inline]
pub const fn head(op: Spv, operands: usize) -> u32 {
    (operands as u32 + 1) << 16 | op as u32
}

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self(Vec::with_capacity(words))
    }

    #[inline]
    pub fn put<const N: usize>(&mut self, op: Spv, operands: [u32; N]) {
        self.0.reserve(N + 1);
        self.0.push(head(op, N));
        self.0.extend_from_slice(&operands);
    }

    /// An instruction that ends in a list.
    #[inline]
    pub fn put_list<const N: usize>(&mut self, op: Spv, operands: [u32; N], list: &[u32]) {
        self.0.reserve(N + list.len() + 1);
        self.0.push(head(op, N + list.len()));
        self.0.extend_from_slice(&operands);
        self.0.extend(list.iter().copied());
    }

    /// The operands of each instruction with an opcode.
    pub fn instructions(&self, op: Spv) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.0[..];
        let all = std::iter::from_fn(move || rest.split_off(..*rest.first()? as usize >> 16));
        all.filter(move |words| words[0] as u16 == op as u16).map(|words| &words[1..])
    }

    /// An instruction with a string among its operands.
    pub fn put_text(&mut self, op: Spv, before: &[u32], text: &str, after: &[u32]) {
        let (words, rest) = text.as_bytes().as_chunks::<4>();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        self.0.push(head(op, before.len() + words.len() + 1 + after.len()));
        self.0.extend_from_slice(before);
        self.0.extend(words.iter().chain([&last]).map(|&word| u32::from_le_bytes(word)));
        self.0.extend_from_slice(after);
    }
}
