//! 64-bit integers as two words, so that a half which nobody reads costs nothing.

use super::bits;
use super::integer::{Integer, add_overflows, add_with_carry, signed_limit};
use crate::ir::{Bool, Op, U32, U64};

#[derive(Clone, Copy)]
pub struct Wide<'b> {
    pub low: U32<'b>,
    pub high: U32<'b>,
}

impl<'b> From<U32<'b>> for Wide<'b> {
    fn from(low: U32<'b>) -> Self {
        Self { low, high: low.like(0) }
    }
}

impl<'b> From<U64<'b>> for Wide<'b> {
    fn from(whole: U64<'b>) -> Self {
        Self { low: whole.low(), high: whole.high() }
    }
}

impl<'b> Wide<'b> {
    pub fn join(self) -> U64<'b> {
        self.low.join(self.high)
    }

    pub fn map(self, each: impl Fn(U32<'b>) -> U32<'b>) -> Self {
        Self { low: each(self.low), high: each(self.high) }
    }

    pub fn select(condition: Bool<'b>, then: Self, otherwise: Self) -> Self {
        Self {
            low: condition.select(then.low, otherwise.low),
            high: condition.select(then.high, otherwise.high),
        }
    }

    pub fn is_nonzero(self) -> Bool<'b> {
        (self.low | self.high).ne(0)
    }

    pub fn is_negative(self) -> Bool<'b> {
        self.high.cast::<i32>().lt(0)
    }

    pub fn eq(self, other: Self) -> Bool<'b> {
        self.low.eq(other.low) & self.high.eq(other.high)
    }

    pub fn lt(self, other: Self, signed: bool) -> Bool<'b> {
        let by_high = Integer::word(signed).lt(self.high, other.high);
        self.high.eq(other.high).select(self.low.lt(other.low), by_high)
    }

    pub fn add(self, other: Self) -> Self {
        let low = self.low + other.low;
        Self { low, high: add_with_carry(self.high, other.high, low.lt(other.low)) }
    }

    pub fn product(a: U32<'b>, b: U32<'b>, signed: bool) -> Self {
        Self { low: a * b, high: Integer::word(signed).mul_high(a, b) }
    }

    /// Both shifts take their count modulo 64. They need no 64-bit integers of the host, whose
    /// shifts crash lavapipe at 16 lanes.
    pub fn shl(self, count: U32<'b>) -> Self {
        let carried = match count.constant().map(|count| count as u32 % 32) {
            Some(0) => count.like(0),
            Some(count) => self.low >> (32 - count),
            None => self.low >> 1 >> !count,
        };
        let (low, high) = (self.low << count, self.high << count | carried);
        Self::select(count.bit(5), Self { low: count.like(0), high: low }, Self { low, high })
    }

    pub fn shr(self, count: U32<'b>, signed: bool) -> Self {
        let high = Integer::word(signed).shr(self.high, count);
        let fill = if signed { bits::sign_fill(self.high) } else { count.like(0) };
        let near = Self { low: self.align(count), high };
        Self::select(count.bit(5), Self { low: high, high: fill }, near)
    }

    /// The word that starts at bit `offset`, modulo 32.
    pub fn align(self, offset: U32<'b>) -> U32<'b> {
        match offset.constant().map(|offset| offset as u32 % 32) {
            Some(0) => self.low,
            Some(offset) => self.low >> offset | self.high << (32 - offset),
            None => self.low >> offset | self.high << 1 << !offset,
        }
    }

    /// The word that holds bit `index`, modulo 64.
    pub fn word_with_bit(self, index: U32<'b>) -> U32<'b> {
        index.bit(5).select(self.high, self.low)
    }

    /// `count` ones, modulo 64, from bit `offset` on.
    pub fn mask(count: U32<'b>, offset: U32<'b>) -> Self {
        let ones = count.like(u32::MAX);
        Self { low: ones, high: ones }.shl(count).map(|word| !word).shl(offset)
    }

    /// `count` bits from `offset`, modulo 64, on. A field may reach past the top.
    pub fn field(self, offset: U32<'b>, count: U32<'b>, signed: bool) -> Self {
        let spare = count.like(64) - count.min(64);
        let field = self.shr(offset, signed).shl(spare).shr(spare, signed);
        Self::select(count.eq(0), count.like(0).into(), field)
    }

    /// The index of the lowest one, or -1.
    pub fn lowest_bit(self) -> U32<'b> {
        let index = |word: U32<'b>| word.unary::<u32>(Op::LowestBit);
        index(self.low).min(index(self.high) | 32)
    }

    /// As [`bits::leading_bits`].
    pub fn leading_bits(self, signed: bool) -> U32<'b> {
        let Self { low, high } =
            if signed { self.map(|word| word ^ bits::sign_fill(self.high)) } else { self };
        bits::leading_bits(high, false).min(bits::leading_bits(low, false) | 32)
    }
}

/// `a * b + c`, and a way to get bit 64 of the sum.
pub fn mad<'b>(
    a: U32<'b>,
    b: U32<'b>,
    c: Wide<'b>,
    integer: Integer,
) -> (Wide<'b>, impl Fn() -> Bool<'b>) {
    let product = Wide::product(a, b, integer.signed);
    let sum = product.add(c);
    let overflows = move || match integer.signed {
        true => add_overflows(product.high, c.high, sum.high),
        false => sum.lt(c, false),
    };
    let carry = move || if integer.signed { sum.is_negative() ^ overflows() } else { overflows() };
    if !integer.saturates {
        return (sum, carry);
    }
    let limit = match integer.signed {
        true => Wide { low: !bits::sign_fill(c.high), high: signed_limit(c.high) },
        false => sum.map(|word| word.like(u32::MAX)),
    };
    (Wide::select(overflows(), limit, sum), carry)
}
