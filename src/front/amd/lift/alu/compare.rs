//! Comparisons and float classes.

use super::integer::Integer;
use super::wide::Wide;
use crate::front::amd::isa::Condition;
use crate::ir::{Bool, Float, Op, U32, Val};

pub fn floats<'b, T: Float>(condition: Condition, a: Val<'b, T>, b: Val<'b, T>) -> Bool<'b> {
    use Condition::*;
    let unordered = || a.is_nan() | b.is_nan();
    let less_or_more = || a.binary::<bool, T>(Op::FLessOrMore, b);
    match condition {
        Never | Always => a.builder.lit(condition == Always),
        Lt => a.lt(b),
        Eq => a.eq(b),
        Le => a.le(b),
        Gt => a.gt(b),
        Lg => less_or_more(),
        Ge => a.ge(b),
        Ordered => !unordered(),
        Unordered => unordered(),
        NotGe => !a.ge(b),
        NotLg => !less_or_more(),
        NotGt => !a.gt(b),
        NotLe => !a.le(b),
        NotEq => !a.eq(b),
        NotLt => !a.lt(b),
    }
}

/// A comparison in an order that leaves nothing unordered.
fn ordered<'b, T: Copy>(
    condition: Condition,
    [a, b]: [T; 2],
    eq: impl Fn(T, T) -> Bool<'b>,
    lt: impl Fn(T, T) -> Bool<'b>,
) -> Bool<'b> {
    use Condition::*;
    match condition {
        Never | Unordered => !eq(a, a),
        Lt | NotGe => lt(a, b),
        Eq | NotLg => eq(a, b),
        Le | NotGt => !lt(b, a),
        Gt | NotLe => lt(b, a),
        Lg | NotEq => !eq(a, b),
        Ge | NotLt => !lt(a, b),
        Always | Ordered => eq(a, a),
    }
}

pub fn words<'b>(condition: Condition, a: U32<'b>, b: U32<'b>, signed: bool) -> Bool<'b> {
    ordered(condition, [a, b], |a, b| a.eq(b), |a, b| Integer::word(signed).lt(a, b))
}

pub fn wide<'b>(condition: Condition, a: Wide<'b>, b: Wide<'b>, signed: bool) -> Bool<'b> {
    ordered(condition, [a, b], Wide::eq, |a, b| a.lt(b, signed))
}

/// Whether a float is in one of `classes`: signalling NaN, quiet NaN, and then the eight from
/// minus to plus infinity.
pub fn class<'b, T: Float>(a: Val<'b, T>, classes: U32<'b>) -> Bool<'b> {
    let is_negative = a.top_word().cast::<i32>().lt(0);
    class_by_bits(a.magnitude_word(), is_negative, Val::<T>::EXPONENT_MASK, classes)
}

/// [`class`] of the bits of an f16.
pub fn half_class<'b>(a: U32<'b>, classes: U32<'b>) -> Bool<'b> {
    class_by_bits(a & 0x7fff, a.bit(15), 0x7c00, classes)
}

/// With constant `classes`, most of these steps fold away.
fn class_by_bits<'b>(
    magnitude: U32<'b>,
    is_negative: Bool<'b>,
    infinity: u32,
    classes: U32<'b>,
) -> Bool<'b> {
    let least_normal = 1 << infinity.trailing_zeros();
    let signed =
        |negative: u32| is_negative.select(classes.bit(negative), classes.bit(11 - negative));
    let from_each_start = [
        (1, signed(4)),
        (least_normal, signed(3)),
        (infinity, signed(2)),
        (infinity + 1, classes.bit(0)),
        (infinity + least_normal / 2, classes.bit(1)),
    ];
    let (mut result, mut previous) = (signed(5), signed(5));
    for (start, wanted) in from_each_start {
        if wanted.value != previous.value {
            result = magnitude.lt(start).select(result, wanted);
        }
        previous = wanted;
    }
    result
}
