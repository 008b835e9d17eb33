//! The address and the range check of an access, and the host accesses that make it.

use super::shape::Shape;
use super::{Request, Resources, address_of, for_each_word, select_words};
use crate::Isa;
use crate::descriptor::field::buffer as field;
use crate::ir::{self, Access, Bool, Cell, Flow, Memory, Op, Payload, Space, Type, U32, Value};
use crate::resources::PageTable;
use crate::resources::buffer::MAX_BYTES;

#[derive(Clone, Copy)]
pub enum Backing<'b> {
    /// A binding, padded as [`Buffer::range`](crate::Buffer::range) says.
    Bound {
        memory: Memory,
        /// Which of an array of bindings it is.
        element: Option<U32<'b>>,
        residual: U32<'b>,
    },
    /// Guest memory from this address on.
    Paged([U32<'b>; 2]),
    Private,
}

/// Where an access goes, in the guest's terms.
#[derive(Clone, Copy)]
pub struct Site<'b> {
    pub backing: Backing<'b>,
    pub shape: Shape<'b>,
    pub size: U32<'b>,
    pub records: U32<'b>,
    pub index: U32<'b>,
    pub offset: U32<'b>,
    /// It moves the base, and only the check of the size counts it.
    pub scalar_offset: U32<'b>,
    /// What must hold besides the shape's checks.
    pub allowed: Bool<'b>,
    /// The bits of the address that count.
    pub address_mask: u32,
    pub coherent: bool,
    /// It is one access for the whole wave.
    pub is_scalar: bool,
}

impl<'b> Site<'b> {
    fn new(backing: Backing<'b>, shape: Shape<'b>, size: U32<'b>, offset: U32<'b>) -> Self {
        let zero = size.like(0);
        Self {
            backing,
            shape,
            size,
            records: zero,
            index: zero,
            offset,
            scalar_offset: zero,
            allowed: size.builder.lit(true),
            address_mask: u32::MAX,
            coherent: false,
            is_scalar: false,
        }
    }

    pub fn global(isa: Isa, address: [U32<'b>; 2], coherent: bool) -> Self {
        let zero = address[0].like(0);
        let shape = Shape::plain(zero.builder, isa, false);
        Self { coherent, ..Self::new(Backing::Paged(address), shape, zero, zero) }
    }

    pub fn scratch(isa: Isa, offset: U32<'b>, bytes: u32) -> Self {
        let size = offset.like(bytes.next_multiple_of(4));
        Self::new(Backing::Private, Shape::plain(offset.builder, isa, true), size, offset)
    }

    /// An access through a V#. The caller gives it its backing.
    pub fn buffer(
        shape: Shape<'b>,
        size: U32<'b>,
        records: U32<'b>,
        request: &Request<'b>,
    ) -> Self {
        let (b, space) = (size.builder, request.access.space);
        let plain = Shape::plain(b, shape.isa, true);
        let site = Self {
            coherent: request.access.coherent,
            is_scalar: space == Space::ScalarBuffer,
            ..Self::new(Backing::Private, plain, size, size)
        };
        let part = |at| b.val::<u32>(b.extract(request.place, at));
        let shape = match space {
            Space::IndexedBuffer => shape,
            Space::Buffer => shape.without_index(),
            _ => return Self { offset: part(0), ..site },
        };
        let index = part(3) + shape.adds_lane.select(part(2), 0u32);
        Self { shape, records, index, offset: part(0), scalar_offset: part(1), ..site }
    }

    /// An access through the page table, with the V# in `words`.
    pub fn paged(words: [U32<'b>; 4], shape: Shape<'b>, request: &Request<'b>) -> Self {
        let (isa, space, records) = (shape.isa, request.access.space, words[2]);
        // A key leaves out fields that only `resolve` needs otherwise.
        let whole = Shape::decode(isa, words[1], words[3]);
        let allowed = whole.field(field::FORMAT).ne(0);
        if space == Space::Global {
            let site = Self::global(isa, address_of(request), request.access.coherent);
            return Self { allowed, ..site.with_format_of(&shape) };
        }
        let is_scalar = space == Space::ScalarBuffer;
        let mut size = records;
        if is_scalar || isa != Isa::Rdna2 {
            let unit = whole.stride.max(1);
            let fits = records.binary::<u32, u32>(Op::UMulHigh, unit).eq(0);
            size = fits.select(records * unit, u32::MAX);
        }
        let site = Self::buffer(shape, size, records, request);
        let low = if is_scalar { words[0] & !3 } else { words[0] };
        let backing = Backing::Paged(ir::offset_address([low, words[1]], site.scalar_offset));
        Self { backing, allowed: if is_scalar { site.allowed } else { allowed }, ..site }
    }

    pub fn with_format_of(self, shape: &Shape<'b>) -> Self {
        Self { shape: self.shape.with_format_of(shape), ..self }
    }

    /// The same for an atomic, which is aligned to its size.
    pub fn aligned(&self, ty: Type) -> Self {
        Self { address_mask: if ty == Type::B32 { u32::MAX } else { !7 }, ..*self }
    }

    pub fn advanced(&self, bytes: U32<'b>) -> Self {
        Self { offset: self.offset + bytes, ..*self }
    }

    /// Checks all `bytes` at once, so that the parts of an element pass or fail together.
    pub fn all_or_nothing(&self, bytes: U32<'b>) -> Self {
        let allowed = self.in_range(0, bytes);
        // The first check does not reach the parts of a swizzled element, which lie apart. And
        // scratch has no padding for those that GCN2 lets pass its end.
        let checks_parts = self.shape.swizzled | matches!(self.backing, Backing::Private);
        Self { allowed, shape: self.shape.checked_where(checks_parts), ..*self }
    }

    /// The same without checks, if just those of `bytes` are out of range that lie past the size.
    /// It only keeps the position from wrapping round.
    pub fn left_to_device(&self, bytes: u32) -> Option<Self> {
        let limit = |x: U32<'b>, most: u32| if x.possible_bits() > most { x.min(most) } else { x };
        let (shape, most) = (&self.shape, MAX_BYTES as u32);
        let position = if shape.checks_bytes.value == Value::TRUE {
            limit(self.position(), most) + limit(self.scalar_offset, most)
        } else {
            let stride = shape.stride.constant()? as u32;
            if !self.is_within_record(bytes) {
                return None;
            }
            shape.position(limit(self.index, most.div_ceil(stride)), self.offset)
        };
        let shape = Shape::plain(position.builder, shape.isa, false);
        Some(Self {
            coherent: self.coherent,
            ..Self::new(self.backing, shape, self.size, position)
        })
    }

    /// Whether `bytes` bytes surely end within the record that they start in.
    pub fn is_within_record(&self, bytes: u32) -> bool {
        let end = u64::from(self.offset.possible_bits()) + u64::from(bytes);
        self.scalar_offset.value == Value::ZERO && Some(end) <= self.shape.stride.constant()
    }

    /// Whether the hardware might allow it although it lies past the records.
    pub fn may_escape(&self) -> bool {
        let is_set = |flag: Bool| flag.value == Value::TRUE;
        let (shape, scalar_offset) = (&self.shape, self.scalar_offset.possible_bits());
        if is_set(shape.checks_bytes) || is_set(shape.checks_offset) && scalar_offset == 0 {
            return false;
        }
        // From within a record, the padding of the binding covers the widest access.
        let reach = u64::from(self.offset.possible_bits()) + u64::from(scalar_offset);
        is_set(shape.ignores_index)
            || is_set(shape.swizzled)
            || Some(reach) >= shape.stride.constant()
    }

    /// Whether the address is surely a multiple of `bytes`, which is at most four.
    pub fn is_aligned(&self, bytes: u32) -> bool {
        let base = match self.backing {
            Backing::Paged([low, _]) => low.possible_bits(),
            _ => u32::from(self.shape.unaligned) | self.scalar_offset.possible_bits(),
        };
        (base | self.position().possible_bits()).is_multiple_of(bytes)
    }

    pub fn position(&self) -> U32<'b> {
        match (self.index.value, self.shape.swizzled.value) {
            (Value::ZERO, Value::FALSE) => self.offset,
            _ => self.shape.position(self.index, self.offset),
        }
    }

    fn is_unchecked(&self) -> bool {
        let checks = [self.shape.checks_bytes, self.shape.checks_index].map(|check| check.value);
        self.allowed.value == Value::TRUE && checks == [Value::FALSE; 2]
    }

    /// Whether `bytes` bytes are in range, `skip` bytes on.
    fn in_range(&self, skip: u32, bytes: U32<'b>) -> Bool<'b> {
        let shape = &self.shape;
        // Whether `x + margin < limit`, without overflow.
        let below =
            |x: U32<'b>, margin: U32<'b>, limit: U32<'b>| match (x.constant(), margin.constant()) {
                (Some(x), Some(margin)) => limit.gt((x as u32).saturating_add(margin as u32)),
                _ => x.lt(limit.saturating_sub(margin)),
            };
        let mut ok = self.allowed;
        if shape.checks_bytes.value != Value::FALSE {
            // GCN2 looks only at the first byte of the last word.
            let last = if shape.isa == Isa::Rdna2 { bytes - 1 } else { (bytes - 1) & !3 };
            let fits = match self.scalar_offset.constant() {
                Some(..0x8000_0000) => {
                    below(self.position(), self.scalar_offset + last + skip, self.size)
                }
                _ => below(
                    self.position(),
                    last + skip,
                    self.size.saturating_sub(self.scalar_offset),
                ),
            };
            ok = ok & (fits | !shape.checks_bytes);
        }
        if shape.checks_index.value != Value::FALSE {
            let exists = shape.ignores_index.select(0u32, self.index).lt(self.records);
            let within = below(self.offset, bytes.like(skip), shape.stride);
            ok = ok & (exists | !shape.checks_index) & (within | !shape.checks_offset);
        }
        ok
    }

    /// The word of a binding that holds the first byte, and that byte's place.
    fn bound_place(&self, residual: U32<'b>) -> (U32<'b>, U32<'b>) {
        let position = self.position() + self.scalar_offset;
        let byte = (position + residual) & self.address_mask;
        // The residual's part of a constant's index is the same for all of them.
        let is_whole = position.constant().is_some_and(|bytes| bytes % 4 == 0);
        let splits = is_whole && self.address_mask == u32::MAX;
        (if splits { (residual >> 2) + (position >> 2) } else { byte >> 2 }, byte)
    }

    fn access(&self, memory: Memory) -> Access {
        Access { coherent: self.coherent, ..Access::new(memory) }
    }

    /// Its place in a binding or in private memory. Unless it `exists`, that is the first word.
    fn array_cell(&self, active: Bool<'b>, exists: Bool<'b>) -> Cell<'b> {
        let (access, element, residual) = match self.backing {
            Backing::Bound { memory, element, residual } => {
                (self.access(memory), element, residual)
            }
            _ => (Access::new(Memory::Private), None, self.size.like(0)),
        };
        let (word, byte) = self.bound_place(residual);
        let word = exists.select(word, 0u32);
        let index = element.map_or(word.value, |element| word.join(element).value);
        Cell { access, active, index, byte }
    }

    fn guest_address(&self, base: [U32<'b>; 2]) -> [U32<'b>; 2] {
        let [low, high] = ir::offset_address(base, self.position());
        [low & self.address_mask, high]
    }

    /// Whether `count` words from here on are next to each other on the host too.
    fn is_contiguous(&self, count: u32) -> Bool<'b> {
        let together = !self.shape.swizzled;
        let Backing::Paged(base) = self.backing else { return together };
        let in_page = self.guest_address(base)[0] & (PageTable::PAGE_BYTES - 4);
        together & in_page.lt(PageTable::PAGE_BYTES - 4 * (count - 1))
    }
}

impl<'b> Resources<'b> {
    /// The host's place of `bytes` bytes that lie together.
    pub(super) fn cell(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        bytes: u32,
        write: bool,
    ) -> Cell<'b> {
        self.unchecked_cell(site, active & site.in_range(0, self.b.lit(bytes)), write)
    }

    fn unchecked_cell(&mut self, site: &Site<'b>, active: Bool<'b>, write: bool) -> Cell<'b> {
        let Backing::Paged(base) = site.backing else {
            return site.array_cell(active, self.b.lit(true));
        };
        let address = site.guest_address(base);
        let (active, index) = self.translate(active, address, write);
        Cell { access: site.access(Memory::Device), active, index, byte: address[0] }
    }

    /// Loads a byte or a short.
    pub(super) fn load_part(&mut self, site: &Site<'b>, active: Bool<'b>, part: Payload) -> Value {
        self.cell(site, active, part.bytes(), false).load(part, Type::B32)
    }

    /// Loads words, each of which is zero if it is out of range.
    pub(super) fn load_words(&mut self, site: &Site<'b>, active: Bool<'b>, ty: Type) -> Value {
        let (b, count) = (self.b, ty.word_count());
        let (Backing::Bound { .. }, Value::FALSE) = (site.backing, site.shape.swizzled.value)
        else {
            return self.transfer_words(site, active, ty, None);
        };
        if site.is_unchecked() {
            return site.array_cell(active, site.allowed).load(Payload::Words, ty);
        }
        // The padding makes any load safe that starts in range, so this needs no branch.
        let in_range = |word: usize| site.in_range(4 * word as u32, b.lit(4));
        let loaded = site.array_cell(active, in_range(0)).load(Payload::Words, ty);
        let mut words = [Value::ZERO; 4];
        for (at, word) in words[..count].iter_mut().enumerate() {
            *word = in_range(at).select(b.val::<u32>(b.extract(loaded, at)), 0u32).value;
        }
        b.vector(&words[..count])
    }

    /// Stores a byte, a short, or those of some words that are in range.
    pub(super) fn store(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        payload: Payload,
        data: Value,
    ) {
        if payload == Payload::Words {
            self.transfer_words(site, active, self.b.inst(data).ty, Some(data));
        } else {
            self.cell(site, active, payload.bytes(), true).store(self.flow, payload, data);
        }
    }

    /// Moves all words at once where it can, and one by one where they are apart or cut short.
    fn transfer_words(
        &mut self,
        site: &Site<'b>,
        active: Bool<'b>,
        ty: Type,
        data: Option<Value>,
    ) -> Value {
        let (b, count) = (self.b, ty.word_count() as u32);
        let last_in_range = site.in_range(4 * (count - 1), b.lit(4));
        let contiguous = if count == 1 { b.lit(true) } else { site.is_contiguous(count) };
        let whole = last_in_range & contiguous;
        let cell = self.unchecked_cell(site, active & whole, data.is_some());
        let loaded = self.transfer_cell(cell, ty, data);

        let broken = active & (site.in_range(0, b.lit(4)) & !whole);
        if broken.value == Value::FALSE || matches!(site.backing, Backing::Private) {
            return loaded;
        }
        b.begin_if(self.flow.branch(broken));
        let uniform = site.is_scalar && self.flow == Flow::Lockstep;
        let pieces = for_each_word(b, count, uniform, |at| {
            let word = data.map(|data| {
                let pick = |word, other: u32| {
                    select_words(at.eq(other), b.extract(data, other as usize), word)
                };
                (1..count).fold(b.extract(data, 0), pick)
            });
            let cell = self.cell(&site.advanced(at << 2), broken, 4, data.is_some());
            b.val(self.transfer_cell(cell, Type::B32, word))
        });
        b.begin_else();
        let end = b.end_if();
        let pieces = pieces.map(|piece| b.merge(end, piece.value, Value::ZERO));
        match data {
            Some(_) => Value::ZERO,
            None => select_words(broken, b.vector(&pieces[..count as usize]), loaded),
        }
    }

    fn transfer_cell(&self, cell: Cell<'b>, ty: Type, data: Option<Value>) -> Value {
        let Some(data) = data else { return cell.load(Payload::Words, ty) };
        cell.store(self.flow, Payload::Words, data);
        Value::ZERO
    }
}
