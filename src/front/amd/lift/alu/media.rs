//! Integer operations on the elements of a word: averages, absolute differences and dot products.

use super::bits::{extract, pack};
use super::integer::Integer;
use super::wide::Wide;
use crate::ir::U32;

/// The sum of `term` over the pairs of elements of two words that have `count` each.
fn sum_over<'b>(
    [a, b]: [U32<'b>; 2],
    count: u8,
    signed: bool,
    term: impl Fn(U32<'b>, U32<'b>) -> U32<'b>,
) -> U32<'b> {
    let width = 32 / u32::from(count);
    (0..32).step_by(width as usize).fold(a.like(0), |sum, offset| {
        sum + term(extract(a, offset, width, signed), extract(b, offset, width, signed))
    })
}

fn distance<'b>(a: U32<'b>, b: U32<'b>) -> U32<'b> {
    a.max(b) - a.min(b)
}

/// The sum of absolute differences.
pub fn sad<'b>(a: U32<'b>, b: U32<'b>, count: u8) -> U32<'b> {
    sum_over([a, b], count, false, distance)
}

/// The same for bytes, less those that are zero in `reference`.
pub fn masked_sad<'b>(a: U32<'b>, reference: U32<'b>) -> U32<'b> {
    sum_over([a, reference], 4, false, |a, b| b.eq(0).select(0, distance(a, b)))
}

/// The sums for the four words that start at the first four bytes of `window`.
pub fn quad_sad<'b>(window: Wide<'b>, reference: U32<'b>, masked: bool) -> [U32<'b>; 4] {
    [0, 8, 16, 24].map(|offset| {
        let word = window.align(reference.like(offset));
        if masked { masked_sad(word, reference) } else { sad(word, reference, 4) }
    })
}

/// Adds each of four sums to a half of `totals`.
pub fn accumulate_halves<'b>(sums: [U32<'b>; 4], totals: Wide<'b>, saturates: bool) -> Wide<'b> {
    let integer = Integer { signed: false, is_16_bit: true, saturates };
    let add = |sum, word, offset| integer.add(sum, extract(word, offset, 16, false));
    let pair = |low, high, word| pack(add(low, word, 0), add(high, word, 16));
    Wide { low: pair(sums[0], sums[1], totals.low), high: pair(sums[2], sums[3], totals.high) }
}

/// The dot product of bytes or nibbles, which cannot overflow.
pub fn dot<'b>(a: U32<'b>, b: U32<'b>, count: u8, signed: bool) -> U32<'b> {
    sum_over([a, b], count, signed, |a, b| a * b)
}

/// `c` plus the dot product of two pairs of halves. It saturates once, at the end.
pub fn dot_halves<'b>(a: [U32<'b>; 2], b: [U32<'b>; 2], c: U32<'b>, integer: Integer) -> U32<'b> {
    if !integer.saturates {
        return a[0] * b[0] + a[1] * b[1] + c;
    }
    let products = [0, 1].map(|at| Wide::product(a[at], b[at], integer.signed));
    integer.saturate(products[0].add(products[1]).add(integer.widen(c)))
}

/// The average of each pair of bytes, rounded up where that byte of `rounding` is odd.
pub fn average_bytes<'b>(a: U32<'b>, b: U32<'b>, rounding: U32<'b>) -> U32<'b> {
    let differing = a ^ b;
    (a & b) + (differing >> 1 & 0x7f7f_7f7f) + (differing & rounding & 0x0101_0101)
}
