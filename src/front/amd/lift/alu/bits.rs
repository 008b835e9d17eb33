//! Fields, counts and shuffles of the bits of a word.

use super::integer::Integer;
use super::wide::Wide;
use crate::front::amd::isa::Half;
use crate::ir::{Op, U32};

/// Every bit a copy of the sign.
pub fn sign_fill(a: U32) -> U32 {
    (a.cast::<i32>() >> 31).cast()
}

/// A field that was put into a word at a constant place.
struct Insertion<'b> {
    base: U32<'b>,
    bits: U32<'b>,
    offset: u32,
    count: u32,
}

fn insertion(word: U32) -> Option<Insertion> {
    let b = word.builder;
    let operands = b.func().defined_by(Op::InsertField, word.value)?;
    let [base, bits, offset, count] = operands.map(|value| b.val::<u32>(value));
    Some(Insertion {
        base,
        bits,
        offset: offset.constant()? as u32,
        count: count.constant()? as u32,
    })
}

/// A word that has a field of `word` at the returned offset. It looks through the writes of
/// halves and bytes, so that 16-bit code does not pack and unpack at each step.
fn locate(mut word: U32, offset: u32, count: u32) -> (U32, u32) {
    for _ in 0..4 {
        let Some(part) = insertion(word) else { break };
        if part.offset <= offset && offset + count <= part.offset + part.count {
            return (part.bits, offset - part.offset);
        }
        if offset < part.offset + part.count && part.offset < offset + count {
            break;
        }
        word = part.base;
    }
    (word, offset)
}

/// A field at a constant place, extended.
pub fn extract(word: U32, offset: u32, count: u32, signed: bool) -> U32 {
    let (word, offset) = locate(word, offset, count);
    if signed { word.signed_field(offset, count).cast() } else { word.field(offset, count) }
}

pub fn offset_of(half: Half) -> u32 {
    if half == Half::High { 16 } else { 0 }
}

/// A word whose low half is that half of `word`. The rest is open.
pub fn half_of(word: U32, half: Half) -> U32 {
    let (word, offset) = locate(word, offset_of(half), 16);
    word >> offset
}

/// `word` with one half replaced by the low half of `bits`.
pub fn with_half<'b>(word: U32<'b>, half: Half, bits: U32<'b>) -> U32<'b> {
    let kept = 16 - offset_of(half);
    let base = match locate(word, kept, 16) {
        (base, offset) if offset == kept => base,
        (high, 0) => return pack(bits, high),
        _ => word,
    };
    if base.constant() == Some(0) && half == Half::Low {
        return bits & 0xffff;
    }
    base.with_field(bits, offset_of(half), 16)
}

/// The low halves of two words.
pub fn pack<'b>(low: U32<'b>, high: U32<'b>) -> U32<'b> {
    low.with_field(high, 16, 16)
}

/// `count` bits from `offset`, modulo 32, on. A field may reach past the top.
pub fn field<'b>(a: U32<'b>, offset: U32<'b>, count: U32<'b>, signed: bool) -> U32<'b> {
    let offset = offset & 31;
    let count = count.min(offset.like(32) - offset);
    match (offset.constant(), count.constant()) {
        (Some(offset), Some(count)) => extract(a, offset as u32, count as u32, signed),
        _ if signed => a.signed_field(offset, count).cast(),
        _ => a.field(offset, count),
    }
}

/// `count` ones from bit `offset` on, both modulo 32.
pub fn mask<'b>(count: U32<'b>, offset: U32<'b>) -> U32<'b> {
    ((count.like(1) << count) - 1) << offset
}

/// The bits of `ones` where `mask` is set, and elsewhere those of `zeros`.
pub fn blend<'b>(mask: U32<'b>, ones: U32<'b>, zeros: U32<'b>) -> U32<'b> {
    mask & ones | !mask & zeros
}

pub fn count(a: U32) -> U32 {
    a.unary(Op::BitCount)
}

pub fn reverse(a: U32) -> U32 {
    a.unary(Op::BitReverse)
}

/// The distance from the top to the first one (signed: the first bit unlike the sign), or -1.
pub fn leading_bits(a: U32, signed: bool) -> U32 {
    let a = if signed { a ^ sign_fill(a) } else { a };
    let index = a.unary::<u32>(Op::HighestBit);
    a.eq(0).select(u32::MAX, a.like(31) - index)
}

/// A bit for each group of four, set if any of them is.
pub fn quad_mask(a: U32) -> U32 {
    let pairs = a | a >> 1;
    let spread = (pairs | pairs >> 2) & 0x1111_1111;
    [(3, 0x0303_0303), (6, 0x000f_000f), (12, 0xff)]
        .into_iter()
        .fold(spread, |bits, (shift, kept)| (bits | bits >> shift) & kept)
}

/// Each of the low 16 bits, twice.
pub fn replicate(a: U32) -> U32 {
    let spread = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
        .into_iter()
        .fold(a & 0xffff, |bits, (shift, kept)| (bits | bits << shift) & kept);
    spread | spread << 1
}

/// Each byte of `selectors` picks a byte of `bytes` (0 to 7), the sign of one of its four halves
/// (8 to 11), zero (12) or ones.
pub fn permute<'b>(bytes: Wide<'b>, selectors: U32<'b>) -> U32<'b> {
    let byte_at = |offset| {
        let selector = selectors.field(offset, 8);
        match selector.constant().map(|selector| selector as u32) {
            Some(byte @ ..8) => {
                let word = if byte < 4 { bytes.low } else { bytes.high };
                extract(word, byte % 4 * 8, 8, false)
            }
            _ => {
                let byte = bytes.word_with_bit(selector << 3) >> (selector << 3);
                let sign_bit = selector << 4 | 15;
                let sign = sign_fill(bytes.word_with_bit(sign_bit) << !sign_bit);
                let fixed = selector.eq(12).select(0, u32::MAX);
                selector.lt(8).select(byte, selector.lt(12).select(sign, fixed)) & 0xff
            }
        }
    };
    [8, 16, 24].into_iter().fold(byte_at(0), |word, offset| word | byte_at(offset) << offset)
}

/// Two signed halves, each as the nearest unsigned byte.
pub fn saturate_bytes(pair: U32) -> U32 {
    let signed = Integer::word(true);
    let byte = |offset| signed.max(extract(pair, offset, 16, true), pair.like(0)).min(0xff);
    byte(0) | byte(16) << 8
}
