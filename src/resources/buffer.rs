//! Buffers whose descriptors are known at draw time.

use std::ops::Range;

use super::tape::Slot;
use crate::descriptor::field::{Field, buffer as field};
use crate::{BufferDescriptor, Format, Isa, RangeCheck, Target};

/// The most that is bound of one buffer, so that offsets into it cannot overflow.
pub const MAX_BYTES: u64 = (1 << 31) - (1 << 16);
/// The widest access. A load whose first word is in range is made whole, and trimmed afterwards.
const PADDING: u64 = 16;

/// No binding can be empty, so an empty buffer starts at the end of a binding of this size.
const EMPTY_START: u32 = 4;

/// In the first word of a shape: the elements may straddle words.
pub const UNALIGNED: u32 = 1;

/// What a shader does with a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub written: bool,
    pub scalar: bool,
    pub vector: bool,
    pub indexed: bool,
    /// An instruction moves a byte, a short or a formatted element.
    pub partial: bool,
    /// An instruction takes its format from the descriptor.
    pub own_format: bool,
    /// An instruction has a format of its own for which [`may_straddle`] holds.
    pub small_components: bool,
}

/// Whether an element can lie across two words, since only its components need be aligned.
pub fn may_straddle(format: Format) -> bool {
    let mut components = format.components();
    components.len() > 1 && components.all(|component| matches!(component.width, 8 | 16))
}

/// The words that `resolve` derives for a buffer.
#[derive(Clone, Copy)]
pub enum Derived {
    /// The low word of its address.
    Start,
    /// In bytes, for vector instructions.
    Size,
    Records,
    ScalarSize,
}

/// What a plan knows of a buffer.
#[derive(Clone, Copy, Debug)]
pub struct BufferPlan {
    pub words: [Slot; 4],
    pub usage: Usage,
    /// The first of the four [`Derived`] words.
    pub derived: Slot,
    /// Where the key has its shape, if vector instructions use it.
    pub shape_at: usize,
}

impl BufferPlan {
    /// It has no places yet, and no use.
    pub fn new(words: [Slot; 4]) -> Self {
        Self { words, usage: Usage::default(), derived: Slot::default(), shape_at: 0 }
    }

    pub fn slot(&self, word: Derived) -> Slot {
        self.derived.plus(word as usize)
    }

    /// The second and fourth words of a descriptor, less all that does not change the code.
    #[inline(always)]
    pub fn shape(&self, isa: Isa, descriptor: BufferDescriptor) -> [u32; 2] {
        let descriptor = self.or_stand_in(descriptor);
        let usage = self.usage;
        let mut keep = [0; 4];
        let mut keep_if = |needed: bool, fields: &[Field]| {
            for bits in fields.iter().map(|field| field.bits(isa)).filter(|_| needed) {
                keep[bits.word] |= bits.mask() << bits.shift;
            }
        };
        let has_index = usage.indexed || descriptor.adds_thread_id() || descriptor.is_swizzled();
        let checks_stride = isa == Isa::Rdna2 && descriptor.range_check() != RangeCheck::Bytes;
        keep_if(true, &[field::SWIZZLE_ENABLE, field::ADD_TID, field::OOB_SELECT]);
        keep_if(has_index || checks_stride, &[field::STRIDE]);
        keep_if(descriptor.is_swizzled(), &[field::INDEX_STRIDE, field::ELEMENT_SIZE]);
        keep_if(usage.own_format, &[field::FORMAT, field::NUMBER_FORMAT, field::DST_SEL]);

        let words = descriptor.words();
        let unaligned = !words[0].is_multiple_of(4)
            && (usage.small_components
                || usage.own_format && descriptor.format().is_some_and(may_straddle));
        [words[1] & keep[1] | if unaligned { UNALIGNED } else { 0 }, words[3] & keep[3]]
    }

    /// Whether a whole word is in range only if it is within the buffer's size, and nothing smaller
    /// is accessed. Then the end of a binding can stand for the check. A shape is enough to tell.
    #[inline]
    pub fn is_tight(&self, descriptor: BufferDescriptor) -> bool {
        let check = descriptor.range_check();
        let is_bounded = matches!(check, RangeCheck::Bytes | RangeCheck::IndexAndOffset);
        let is_plain = is_bounded && !descriptor.is_swizzled();
        !self.usage.partial && (!self.usage.vector || is_plain)
    }

    /// An unbound buffer is an empty one of any shape.
    #[inline]
    fn or_stand_in(&self, descriptor: BufferDescriptor) -> BufferDescriptor {
        if descriptor.is_null() { self.stand_in(descriptor.isa()) } else { descriptor }
    }

    /// A descriptor of four floats that lets any access through.
    pub fn stand_in(&self, isa: Isa) -> BufferDescriptor {
        let stride = if self.usage.indexed { 256 << 16 } else { 0 };
        let format = if isa == Isa::Rdna2 { 3 << 28 | 77 << 12 } else { 14 << 15 | 7 << 12 };
        BufferDescriptor::new(isa, [0, stride, 0, format | 0xfac])
    }

    #[inline(always)]
    pub fn resolve(
        &self,
        descriptor: BufferDescriptor,
        is_scratch: bool,
        words: &mut [u32],
    ) -> Buffer {
        let Usage { written, scalar, vector, .. } = self.usage;
        let has_records = vector && !is_scratch && !descriptor.is_null();
        let (size, records) =
            if has_records { (descriptor.size(), descriptor.records()) } else { (0, 0) };
        let scalar_size = if scalar { descriptor.scalar_size() } else { 0 };
        let [size_word, scalar_word] = [size, scalar_size].map(|size| size.min(MAX_BYTES) as u32);
        let derived = [descriptor.address() as u32, size_word, records, scalar_word];
        words[self.derived.index()..][..4].copy_from_slice(&derived);

        let size = size.max(scalar_size);
        let is_tight = self.is_tight(self.or_stand_in(descriptor));
        let mut buffer = Buffer { descriptor, size, written, is_tight, derived: self.derived };
        buffer.truncate(MAX_BYTES, words);
        buffer
    }
}

/// A buffer whose descriptor is known at draw time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    descriptor: BufferDescriptor,
    size: u64,
    written: bool,
    is_tight: bool,
    derived: Slot,
}

impl Buffer {
    /// The descriptor. If the shader might not use it, it may be rubbish.
    pub fn descriptor(&self) -> BufferDescriptor {
        self.descriptor
    }

    /// Whether the shader may write to it.
    pub fn is_written(&self) -> bool {
        self.written
    }

    /// The guest bytes that the shader can reach. It is empty for an unbound buffer.
    pub fn bytes(&self) -> Range<u64> {
        self.descriptor.address()..self.descriptor.address() + self.size
    }

    /// The guest bytes to bind, for a module that was compiled for `target`.
    ///
    /// It starts at an aligned address, may end in a few bytes of padding, and is never empty. The
    /// binding must have just this length, but outside [`bytes`](Self::bytes) it may hold anything.
    pub fn range(&self, target: &Target) -> Range<u64> {
        let start = self.descriptor.address() & !u64::from(alignment(target) - 1);
        if self.is_tight && target.robust_buffer_access2 {
            start..self.end_of_words().unwrap_or(start + u64::from(EMPTY_START))
        } else {
            start..self.bytes().end.next_multiple_of(4) + PADDING
        }
    }

    /// The end of the last word that is in range, if any is.
    #[inline]
    fn end_of_words(&self) -> Option<u64> {
        // GCN2 looks only at the first byte of a word.
        let least = if self.descriptor.isa() == Isa::Rdna2 { 4 } else { 1 };
        (self.size >= least).then(|| (self.bytes().end + 4 - least) & !3)
    }

    #[inline]
    pub(super) fn truncate(&mut self, bytes: u64, words: &mut [u32]) {
        if bytes < self.size {
            self.shorten(bytes, words);
        }
        if self.is_tight && self.end_of_words().is_none() {
            words[self.derived.plus(Derived::Start as usize).index()] = EMPTY_START;
        }
    }

    #[cold]
    fn shorten(&mut self, bytes: u64, words: &mut [u32]) {
        self.size = bytes;
        let mut limit = |word: Derived, most: u64| {
            let word = &mut words[self.derived.plus(word as usize).index()];
            *word = most.min((*word).into()) as u32;
        };
        limit(Derived::Size, bytes);
        limit(Derived::ScalarSize, bytes);
        limit(Derived::Records, self.descriptor.records_within(bytes));
    }
}

/// What the start of a binding is a multiple of. It is enough for 64-bit atomics.
pub fn alignment(target: &Target) -> u32 {
    target.storage_buffer_alignment.clamp(8, 256).next_power_of_two()
}
