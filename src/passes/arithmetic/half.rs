//! Conversions to and from f16, whose bits are the low half of a word.
//!
//! A host's own conversions may flush denormals and round either way, unless it has
//! [`Target::float16`]. The code for the others never makes an f32 denormal.

use crate::Target;
use crate::ir::{F32, Op, SIGN, U32};

const INFINITY: u32 = 0x7c00;
/// How many more fraction bits an f32 has.
const EXTRA_BITS: u32 = 13;
/// The difference of the exponents' biases, in the place of an f32's exponent.
const REBIAS: u32 = (127 - 15) << 23;
/// The least normal f16, as the bits of an f32.
const LEAST_NORMAL: u32 = REBIAS + (1 << 23);
/// How many of the least denormal make one.
const STEPS: f32 = (1 << 24) as f32;

/// The high half of `bits` is ignored.
pub fn f16_to_f32<'b>(bits: U32<'b>, target: &Target) -> F32<'b> {
    if target.float16 {
        return bits.unary(Op::UnpackHalf);
    }
    let magnitude = bits & 0x7fff;
    let denormal = magnitude.unary::<f32>(Op::UToF32) * STEPS.recip();
    let normal = (magnitude << EXTRA_BITS) + magnitude.lt(INFINITY).select(REBIAS, 2 * REBIAS);
    (magnitude.lt(0x400).select(denormal.cast(), normal) | bits << 16 & SIGN).cast()
}

/// Rounds to nearest even.
pub fn f32_to_f16<'b>(a: F32<'b>, target: &Target) -> U32<'b> {
    if target.float16 {
        return a.unary(Op::PackHalf);
    }
    let magnitude = a.magnitude_word();
    // The last place of a half is the least denormal, so this sum does the rounding.
    let denormal = (a.abs() + 0.5).cast() - 0.5f32.to_bits();
    let rounded = magnitude - (REBIAS - 0xfff) + magnitude.field(EXTRA_BITS, 1);
    assemble(a, denormal, (rounded >> EXTRA_BITS).min(INFINITY))
}

pub fn f32_to_f16_toward_zero<'b>(a: F32<'b>, target: &Target) -> U32<'b> {
    if target.float16 {
        let nearest = a.unary::<u32>(Op::PackHalf);
        return nearest - nearest.unary::<f32>(Op::UnpackHalf).abs().gt(a.abs()).select(1, 0);
    }
    let magnitude = a.magnitude_word();
    let denormal = (a.abs() * STEPS).unary(Op::FToU);
    let limit = magnitude.eq(F32::EXPONENT_MASK).select(INFINITY, INFINITY - 1);
    assemble(a, denormal, ((magnitude - REBIAS) >> EXTRA_BITS).min(limit))
}

/// Picks the magnitude by the class of `a`, and adds the sign.
fn assemble<'b>(a: F32<'b>, denormal: U32<'b>, normal: U32<'b>) -> U32<'b> {
    let magnitude = a.magnitude_word();
    let nan = magnitude.field(EXTRA_BITS, 10) | (INFINITY | 0x200);
    let number = magnitude.lt(LEAST_NORMAL).select(denormal, normal);
    magnitude.gt(F32::EXPONENT_MASK).select(nan, number) | a.top_word() >> 16 & 0x8000
}

/// The host's rounding, except that a large value stays finite, as it does toward zero.
pub fn pack_finite(a: F32) -> U32 {
    a.is_nan().select(a, a.max(-65504.0).min(65504.0)).unary(Op::PackHalf)
}

/// Knuth's two-sum finds the error of the sum, which says where the odd neighbour is.
pub fn add_to_odd<'b>(a: F32<'b>, b: F32<'b>) -> F32<'b> {
    let sum = a + b;
    let b_part = sum - a;
    let error = (a - (sum - b_part)) + (b - b_part);
    let bits = sum.top_word();
    let truncated = bits - ((bits ^ error.top_word()) >> 31);
    error.binary::<bool, f32>(Op::FLessOrMore, 0.0).select((truncated | 1).cast(), sum)
}
