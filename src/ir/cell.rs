//! Accesses of any size to memory that hosts see as an array of words.

use super::{Access, Bool, Flow, Op, Payload, Type, U32, Update, Value};

/// The place of an access that is in bounds wherever it is active.
#[derive(Clone, Copy)]
pub struct Cell<'b> {
    pub access: Access,
    pub active: Bool<'b>,
    /// As `load` takes it.
    pub index: Value,
    /// Its two lowest bits are the place of a byte within the word.
    pub byte: U32<'b>,
}

impl<'b> Cell<'b> {
    /// The lowest bit of a part of the word, which is aligned to its size.
    fn shift(self, payload: Payload) -> U32<'b> {
        (self.byte & if payload == Payload::Byte { 3 } else { 2 }) << 3
    }

    /// Loads words, or a byte or a short with open bits above it.
    pub fn load(self, payload: Payload, ty: Type) -> Value {
        let b = self.active.builder;
        let args = [self.active.value, self.index];
        self.narrow(payload, b.emit(Op::Load, ty, &args, self.access.to_immediate()))
    }

    /// What such a load makes of the words in memory.
    pub fn narrow(self, payload: Payload, words: Value) -> Value {
        let b = self.active.builder;
        match payload {
            Payload::Byte | Payload::Short => (b.val::<u32>(words) >> self.shift(payload)).value,
            _ => words,
        }
    }

    /// Stores words, or the low byte or short of one. Other lanes may store the rest of the word.
    pub fn store(self, flow: Flow, payload: Payload, data: Value) {
        let b = self.active.builder;
        if let Payload::Byte | Payload::Short = payload {
            let mask = b.lit::<u32>(if payload == Payload::Byte { 0xff } else { 0xffff });
            self.store_bits(flow, mask, b.val(data), self.shift(payload));
        } else {
            let args = [self.active.value, self.index, data];
            b.emit(Op::Store, Type::Void, &args, self.access.to_immediate());
        }
    }

    /// Stores `data & mask` at bit `shift` of the word, and leaves the other bits to other lanes.
    pub fn store_bits(self, flow: Flow, mask: U32<'b>, data: U32<'b>, shift: U32<'b>) {
        self.perform(flow, Update::MaskOr, &[mask, mask & data].map(|bits| (bits << shift).value));
    }

    /// Applies an atomic whose operands are the words of `data`. Gives the old words, as `ty`.
    pub fn update(self, flow: Flow, update: Update, ty: Type, data: Value) -> Value {
        let b = self.active.builder;
        let operands = b.inst(data).ty.word_count() / ty.word_count();
        let operand = |at: usize| match ty {
            Type::B32 => b.extract(data, at),
            _ => b.op(Op::Join, &[b.extract(data, 2 * at), b.extract(data, 2 * at + 1)]),
        };
        let old = self.perform(flow, update, &[operand(0), operand(operands - 1)][..operands]);
        match ty {
            Type::B32 => old,
            _ => b.vector(&[Op::Low, Op::High].map(|half| b.op(half, &[old]))),
        }
    }

    fn perform(self, flow: Flow, update: Update, data: &[Value]) -> Value {
        let (b, memory) = (self.active.builder, self.access.memory);
        match b.inst(self.index).ty {
            _ if flow == Flow::Undecided => {
                b.update(memory, update, self.active, b.val(self.index), data)
            }
            Type::B64 => update.perform::<u64>(flow, memory, self.active, b.val(self.index), data),
            _ => update.perform::<u32>(flow, memory, self.active, b.val(self.index), data),
        }
    }
}

impl<'b> U32<'b> {
    /// `self - other`, or zero if that would be negative.
    pub fn saturating_sub(self, other: Self) -> Self {
        self.max(other) - other
    }
}

/// Adds a word to the two words of an address.
pub fn offset_address<'b>([low, high]: [U32<'b>; 2], offset: U32<'b>) -> [U32<'b>; 2] {
    let sum = low + offset;
    [sum, high + sum.lt(offset).select(1u32, 0)]
}

/// Adds a signed constant to the two words of an address.
pub fn displace_address<'b>([low, high]: [U32<'b>; 2], offset: i32) -> [U32<'b>; 2] {
    offset_address([low, high + (offset >> 31) as u32], low.like(offset as u32))
}
