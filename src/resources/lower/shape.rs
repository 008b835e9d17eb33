//! Decodes a V# in shader code. Given the constants of a key, it all folds.

use crate::descriptor::field::{Field, buffer as field};
use crate::ir::{Bool, Builder, U32};
use crate::passes::formats;
use crate::resources::buffer::UNALIGNED;
use crate::{Format, Isa, Swizzle};

/// How a buffer is laid out and checked.
#[derive(Clone, Copy)]
pub struct Shape<'b> {
    pub isa: Isa,
    /// The second and fourth words.
    words: [U32<'b>; 2],
    pub stride: U32<'b>,
    pub swizzled: Bool<'b>,
    pub adds_lane: Bool<'b>,
    /// An access must end within the size.
    pub checks_bytes: Bool<'b>,
    /// There must be records.
    pub checks_index: Bool<'b>,
    /// Any index will do if there are.
    pub ignores_index: Bool<'b>,
    /// An access must start within the stride.
    pub checks_offset: Bool<'b>,
    /// The base is known not to be a multiple of four.
    pub unaligned: bool,
}

impl<'b> Shape<'b> {
    /// An array of bytes, with or without a size.
    pub fn plain(b: &'b Builder, isa: Isa, checks_bytes: bool) -> Self {
        let (zero, no) = (b.lit(0), b.lit(false));
        Self {
            isa,
            words: [zero; 2],
            stride: zero,
            swizzled: no,
            adds_lane: no,
            checks_bytes: b.lit(checks_bytes),
            checks_index: no,
            ignores_index: no,
            checks_offset: no,
            unaligned: false,
        }
    }

    pub fn from_key(b: &'b Builder, isa: Isa, words: [u32; 2]) -> Self {
        let shape = Self::decode(isa, b.lit(words[0]), b.lit(words[1]));
        Self { unaligned: words[0] & UNALIGNED != 0, ..shape }
    }

    /// The checks are those of [`BufferDescriptor::range_check`](crate::BufferDescriptor::range_check).
    pub fn decode(isa: Isa, second: U32<'b>, fourth: U32<'b>) -> Self {
        let plain = Self { words: [second, fourth], ..Self::plain(second.builder, isa, false) };
        let stride = plain.field(field::STRIDE);
        let swizzled = plain.field(field::SWIZZLE_ENABLE).ne(0);
        let adds_lane = plain.field(field::ADD_TID).ne(0);
        let shape = Self { stride, swizzled, adds_lane, ..plain };
        if isa != Isa::Rdna2 {
            let structured = stride.ne(0);
            return Self {
                checks_bytes: !structured,
                checks_index: structured,
                checks_offset: structured,
                ..shape
            };
        }
        let mode = plain.field(field::OOB_SELECT);
        let interleaved = mode.eq(3) & swizzled & stride.ne(0);
        let checks_bytes = mode.eq(3) & !interleaved;
        let checks_offset = mode.eq(0) | interleaved;
        Self {
            checks_bytes,
            checks_index: !checks_bytes,
            ignores_index: mode.eq(2),
            checks_offset,
            ..shape
        }
    }

    /// GCN2 has no field for the checks: an access without an index is checked against the size.
    pub fn without_index(self) -> Self {
        if self.isa == Isa::Rdna2 {
            return self;
        }
        let structured = self.checks_index & self.adds_lane;
        Self {
            checks_bytes: !structured,
            checks_index: structured,
            checks_offset: structured,
            ..self
        }
    }

    /// The same checks, only where `needed`.
    pub fn checked_where(self, needed: Bool<'b>) -> Self {
        let [checks_bytes, checks_index, checks_offset] =
            [self.checks_bytes, self.checks_index, self.checks_offset].map(|check| check & needed);
        Self { checks_bytes, checks_index, checks_offset, ..self }
    }

    pub fn with_format_of(self, other: &Self) -> Self {
        Self { words: other.words, unaligned: other.unaligned, ..self }
    }

    pub fn field(&self, field: Field) -> U32<'b> {
        let bits = field.bits(self.isa);
        let word = self.words[bits.word / 2];
        match word.constant() {
            Some(known) => word.like(known as u32 >> bits.shift & bits.mask()),
            None => word.field(bits.shift, bits.width),
        }
    }

    /// The format and `DST_SEL` of an access, if they are known here; the inner `None` is a format
    /// that means nothing. `own` is the code of the instruction's format, if it has one.
    pub fn selection(&self, own: Option<u16>) -> Option<Option<(Format, [Swizzle; 4])>> {
        if let Some(code) = own {
            return Some(Format::from_code(code).map(|own| (own, formats::identity(own))));
        }
        let known = |field| self.field(field).constant().map(|bits| bits as u32);
        let format = Format::decode(self.isa, known(field::FORMAT)?, known(field::NUMBER_FORMAT)?);
        Some(format.zip(Some(Swizzle::decode(known(field::DST_SEL)?))))
    }

    /// The byte at `offset` in record `index`, from the start of the buffer.
    pub fn position(&self, index: U32<'b>, offset: U32<'b>) -> U32<'b> {
        let linear = index * self.stride + offset;
        if self.swizzled.constant() == Some(0) {
            return linear;
        }
        let one = index.like(1);
        let index_bits = self.field(field::INDEX_STRIDE) + 3;
        let element_bits = match self.isa {
            Isa::Rdna2 => one.like(2),
            Isa::Gcn2 | Isa::Gcn2Neo => self.field(field::ELEMENT_SIZE) + 1,
        };
        let (in_group, in_element) =
            (index & ((one << index_bits) - 1), offset & ((one << element_bits) - 1));
        let row = (index >> index_bits) * self.stride + (offset - in_element);
        self.swizzled.select((row << index_bits) + (in_group << element_bits) + in_element, linear)
    }
}
