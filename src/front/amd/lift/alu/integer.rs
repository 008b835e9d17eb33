//! Integer arithmetic. A 16-bit value is held in a word, extended as its type says.

use super::bits;
use super::wide::Wide;
use crate::front::amd::isa::Type;
use crate::ir::{Bool, Op, U32};

/// The kind of integer that an instruction works on.
#[derive(Clone, Copy)]
pub struct Integer {
    pub signed: bool,
    pub is_16_bit: bool,
    /// A result that does not fit becomes the nearest one that does.
    pub saturates: bool,
}

impl Integer {
    pub fn new(ty: Type, saturates: bool) -> Self {
        Self { signed: ty.is_signed(), is_16_bit: ty.element().is_16_bit(), saturates }
    }

    pub fn word(signed: bool) -> Self {
        Self { signed, is_16_bit: false, saturates: false }
    }

    fn pick(self, unsigned: Op, signed: Op) -> Op {
        if self.signed { signed } else { unsigned }
    }

    pub fn lt<'b>(self, a: U32<'b>, b: U32<'b>) -> Bool<'b> {
        a.binary(self.pick(Op::ULt, Op::SLt), b)
    }

    pub fn min<'b>(self, a: U32<'b>, b: U32<'b>) -> U32<'b> {
        a.binary(self.pick(Op::UMin, Op::SMin), b)
    }

    pub fn max<'b>(self, a: U32<'b>, b: U32<'b>) -> U32<'b> {
        a.binary(self.pick(Op::UMax, Op::SMax), b)
    }

    pub fn median<'b>(self, a: U32<'b>, b: U32<'b>, c: U32<'b>) -> U32<'b> {
        // Two constant bounds fold if they are paired, which leaves a clamp.
        let (a, b, c) = if a.constant().is_some() { (a, b, c) } else { (c, b, a) };
        self.min(self.max(c, self.min(a, b)), self.max(a, b))
    }

    pub fn mul_high<'b>(self, a: U32<'b>, b: U32<'b>) -> U32<'b> {
        a.binary(self.pick(Op::UMulHigh, Op::SMulHigh), b)
    }

    fn shift_count(self, count: U32) -> U32 {
        if self.is_16_bit { count & 15 } else { count }
    }

    pub fn shl<'b>(self, a: U32<'b>, count: U32<'b>) -> U32<'b> {
        a << self.shift_count(count)
    }

    pub fn shr<'b>(self, a: U32<'b>, count: U32<'b>) -> U32<'b> {
        a.binary(self.pick(Op::UShr, Op::SShr), self.shift_count(count))
    }

    /// The nearest 16-bit value.
    pub fn narrow(self, a: U32) -> U32 {
        if self.signed { a.cast::<i32>().max(-0x8000).min(0x7fff).cast() } else { a.min(0xffff) }
    }

    /// The low 24 bits, extended.
    pub fn low_24(self, a: U32) -> U32 {
        if a.possible_bits() >> 23 == 0 { a } else { bits::extract(a, 0, 24, self.signed) }
    }

    pub fn add<'b>(self, a: U32<'b>, b: U32<'b>) -> U32<'b> {
        let sum = a + b;
        match self {
            Self { saturates: false, .. } => sum,
            Self { is_16_bit: true, .. } => self.narrow(sum),
            Self { signed: true, .. } => add_overflows(a, b, sum).select(signed_limit(a), sum),
            Self { signed: false, .. } => sum.lt(a).select(u32::MAX, sum),
        }
    }

    pub fn sub<'b>(self, a: U32<'b>, b: U32<'b>) -> U32<'b> {
        match self {
            Self { saturates: false, .. } => a - b,
            Self { signed: false, .. } => a.max(b) - b,
            Self { is_16_bit: true, .. } => self.narrow(a - b),
            Self { .. } => sub_overflows(a, b, a - b).select(signed_limit(a), a - b),
        }
    }

    pub fn mad<'b>(self, a: U32<'b>, b: U32<'b>, c: U32<'b>) -> U32<'b> {
        if !self.saturates {
            return a * b + c;
        }
        if self.is_16_bit {
            return self.narrow(a * b + c);
        }
        self.saturate(Wide::product(a, b, self.signed).add(self.widen(c)))
    }

    pub fn widen(self, low: U32) -> Wide {
        if self.signed { Wide { low, high: bits::sign_fill(low) } } else { low.into() }
    }

    /// The nearest word.
    pub fn saturate(self, a: Wide) -> U32 {
        let limit = if self.signed { signed_limit(a.high) } else { a.low.like(u32::MAX) };
        a.high.eq(self.widen(a.low).high).select(a.low, limit)
    }
}

/// The most negative or the most positive word, by the sign of `a`.
pub fn signed_limit(a: U32) -> U32 {
    bits::sign_fill(a) ^ u32::MAX >> 1
}

pub fn add_overflows<'b>(a: U32<'b>, b: U32<'b>, sum: U32<'b>) -> Bool<'b> {
    ((sum ^ a) & (sum ^ b)).cast::<i32>().lt(0)
}

pub fn sub_overflows<'b>(a: U32<'b>, b: U32<'b>, difference: U32<'b>) -> Bool<'b> {
    ((a ^ b) & (a ^ difference)).cast::<i32>().lt(0)
}

pub fn add_with_carry<'b>(a: U32<'b>, b: U32<'b>, carry: Bool<'b>) -> U32<'b> {
    a + b + carry.select(1, 0)
}

/// Whether `sum`, which is `a` plus a word plus `carry`, has wrapped.
pub fn carries<'b>(a: U32<'b>, carry: Bool<'b>, sum: U32<'b>) -> Bool<'b> {
    below_or_tied(sum, a, carry)
}

pub fn sub_with_borrow<'b>(a: U32<'b>, b: U32<'b>, borrow: Bool<'b>) -> U32<'b> {
    a - b - borrow.select(1, 0)
}

/// Whether `a - b - borrow` wraps.
pub fn borrows<'b>(a: U32<'b>, b: U32<'b>, borrow: Bool<'b>) -> Bool<'b> {
    below_or_tied(a, b, borrow)
}

fn below_or_tied<'b>(a: U32<'b>, b: U32<'b>, on_tie: Bool<'b>) -> Bool<'b> {
    if on_tie.constant() == Some(0) { a.lt(b) } else { a.eq(b).select(on_tie, a.lt(b)) }
}

/// The most negative word stays as it is.
pub fn abs(a: U32) -> U32 {
    Integer::word(true).max(a, a.like(0) - a)
}
