//! The buffer descriptor (V#).

use super::field::{Field, buffer as field};
use super::{Format, Swizzle};
use crate::program::Isa;

/// Which buffer accesses are out of range. Such a load gives zero, and such a store is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RangeCheck {
    /// The index is past the records, or the offset is past the stride. GCN2 checks the offset
    /// only in an access that has an index.
    IndexAndOffset,
    /// The index is past the records.
    Index,
    /// All of them if there are no records, and otherwise none.
    Empty,
    /// The records count bytes, and the access is past them.
    Bytes,
}

/// A buffer descriptor (V#).
///
/// ```
/// use wavelift::{BufferDescriptor, Isa};
///
/// let buffer = BufferDescriptor::new(Isa::Rdna2, [0x10_0000, 0, 0x100, 0x3101_6fac]);
/// assert_eq!((buffer.address(), buffer.size()), (0x10_0000, 0x100));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferDescriptor {
    isa: Isa,
    words: [u32; 4],
}

impl BufferDescriptor {
    /// Wraps a descriptor's words.
    #[inline]
    pub const fn new(isa: Isa, words: [u32; 4]) -> Self {
        Self { isa, words }
    }

    #[inline]
    fn get(&self, field: Field) -> u32 {
        field.get(self.isa, &self.words)
    }

    #[inline]
    pub(crate) const fn isa(&self) -> Isa {
        self.isa
    }

    /// The descriptor as the guest wrote it.
    #[inline]
    pub const fn words(&self) -> [u32; 4] {
        self.words
    }

    /// Whether the format is zero, which marks an unbound buffer.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.get(field::FORMAT) == 0
    }

    /// The guest address of the first byte.
    #[inline]
    pub fn address(&self) -> u64 {
        u64::from(self.get(field::BASE_HIGH)) << 32 | u64::from(self.get(field::BASE_LOW))
    }

    /// The size of a record in bytes, or 0 for a raw buffer.
    #[inline]
    pub fn stride(&self) -> u32 {
        self.get(field::STRIDE)
    }

    /// `NUM_RECORDS`, whose unit depends on the [`range_check`](Self::range_check).
    #[inline]
    pub fn records(&self) -> u32 {
        self.get(field::RECORDS)
    }

    /// The number of bytes that the records span.
    ///
    /// Where the [`range_check`](Self::range_check) leaves the offset free, an access can lie
    /// past them and still be in range.
    #[inline]
    pub fn size(&self) -> u64 {
        let (records, stride) = (u64::from(self.records()), u64::from(self.stride()));
        if stride == 0 || self.range_check() == RangeCheck::Bytes {
            records
        } else if self.is_swizzled() {
            records.next_multiple_of(self.index_stride().into())
                * stride.next_multiple_of(self.element_size().into())
        } else {
            records * stride
        }
    }

    /// The number of bytes that scalar instructions can reach. They ignore the fourth word.
    #[inline]
    pub fn scalar_size(&self) -> u64 {
        u64::from(self.records()) * u64::from(self.stride().max(1))
    }

    /// The most records whose [`size`](Self::size) is within `bytes`.
    pub(crate) fn records_within(&self, bytes: u64) -> u64 {
        let group = if self.is_swizzled() { self.index_stride() } else { 1 };
        let [low, second, _, fourth] = self.words;
        bytes / Self::new(self.isa, [low, second, group, fourth]).size() * u64::from(group)
    }

    /// Which accesses are out of range. RDNA2 has a field for it; on GCN2 the stride decides.
    #[inline]
    pub fn range_check(&self) -> RangeCheck {
        use RangeCheck::*;
        match self.isa {
            Isa::Gcn2 | Isa::Gcn2Neo if self.stride() == 0 => Bytes,
            Isa::Gcn2 | Isa::Gcn2Neo => IndexAndOffset,
            Isa::Rdna2 => match self.get(field::OOB_SELECT) {
                3 if self.is_swizzled() && self.stride() != 0 => IndexAndOffset,
                mode => [IndexAndOffset, Index, Empty, Bytes][mode as usize],
            },
        }
    }

    /// Whether records are interleaved: [`index_stride`](Self::index_stride) of them at a time,
    /// in pieces of [`element_size`](Self::element_size) bytes.
    #[inline]
    pub fn is_swizzled(&self) -> bool {
        self.get(field::SWIZZLE_ENABLE) != 0
    }

    /// How many bytes of a record stay together in a swizzled buffer.
    #[inline]
    pub fn element_size(&self) -> u32 {
        match self.isa {
            Isa::Gcn2 | Isa::Gcn2Neo => 2 << self.get(field::ELEMENT_SIZE),
            Isa::Rdna2 => 4,
        }
    }

    /// How many records a swizzled buffer interleaves.
    #[inline]
    pub fn index_stride(&self) -> u32 {
        8 << self.get(field::INDEX_STRIDE)
    }

    /// `ADD_TID_ENABLE`: whether the lane's number is added to the index.
    #[inline]
    pub fn adds_thread_id(&self) -> bool {
        self.get(field::ADD_TID) != 0
    }

    /// The format of an element, unless it is null or reserved.
    #[inline]
    pub fn format(&self) -> Option<Format> {
        Format::decode(self.isa, self.get(field::FORMAT), self.get(field::NUMBER_FORMAT))
    }

    /// Where x, y, z and w of a formatted load come from.
    #[inline]
    pub fn dst_sel(&self) -> [Swizzle; 4] {
        Swizzle::decode(self.get(field::DST_SEL))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gcn2_structured_buffer() {
        let buffer = BufferDescriptor::new(Isa::Gcn2, [0x1000, 0x0010_8001, 3, 0x0007_7f2e]);
        assert_eq!(buffer.address(), 0x8001_0000_1000);
        assert_eq!((buffer.stride(), buffer.records(), buffer.size()), (16, 3, 48));
        assert_eq!(buffer.range_check(), RangeCheck::IndexAndOffset);
        assert_eq!(buffer.format().unwrap().to_string(), "32_32_32_32_FLOAT");
        assert_eq!(buffer.dst_sel(), [Swizzle::Z, Swizzle::Y, Swizzle::X, Swizzle::W]);
        assert!(!buffer.is_null() && !buffer.is_swizzled() && !buffer.adds_thread_id());
    }

    #[test]
    fn rdna2_range_check_decides_the_unit_of_records() {
        let sized = |mode: u32| {
            let buffer = BufferDescriptor::new(Isa::Rdna2, [0, 8 << 16, 5, mode << 28 | 0x1_6fac]);
            (buffer.range_check(), buffer.size())
        };
        assert_eq!(sized(0), (RangeCheck::IndexAndOffset, 40));
        assert_eq!(sized(1), (RangeCheck::Index, 40));
        assert_eq!(sized(2), (RangeCheck::Empty, 40));
        assert_eq!(sized(3), (RangeCheck::Bytes, 5));
    }

    #[test]
    fn swizzled_buffer_spans_whole_groups_of_records() {
        let words = [0, 1 << 31 | 24 << 16, 33, 1 << 23 | 2 << 21 | 2 << 19];
        let buffer = BufferDescriptor::new(Isa::Gcn2Neo, words);
        assert_eq!((buffer.element_size(), buffer.index_stride()), (8, 32));
        assert_eq!(buffer.size(), 64 * 24);
        assert!(buffer.adds_thread_id());
        assert_eq!(BufferDescriptor::new(Isa::Rdna2, words).element_size(), 4);
    }

    #[test]
    fn extreme_words_decode() {
        let null = BufferDescriptor::new(Isa::Rdna2, [0; 4]);
        assert_eq!((null.is_null(), null.size(), null.format()), (true, 0, None));
        let full = BufferDescriptor::new(Isa::Gcn2, [!0; 4]);
        assert_eq!((full.address(), full.size(), full.format()), ((1 << 48) - 1, 1 << 46, None));
    }
}
