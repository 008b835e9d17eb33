//! Conversions between the types of number.

use super::bits::{self, extract};
use super::integer::Integer;
use super::mode::Rounding;
use crate::front::amd::isa::Type;
use crate::ir::{Builder, F32, Inst, Op, SIGN, U32, Value};

/// The largest finite f16.
const HALF_MAX: f32 = 65504.0;

/// To an integer, it truncates and saturates, and NaN becomes zero.
pub fn convert(b: &Builder, a: Value, from: Type, to: Type) -> Value {
    let op = match (from, to) {
        (Type::F64, Type::F32) => Op::F64ToF32,
        (Type::F32, Type::F64) => Op::F32ToF64,
        (Type::F16, Type::F32) | (Type::F32, Type::F16) => return a,
        (Type::I32, Type::F64) => Op::SToF64,
        (_, Type::F64) => Op::UToF64,
        (Type::I32 | Type::I16, _) => Op::SToF32,
        (Type::U32 | Type::U16, _) => Op::UToF32,
        _ if to.is_signed() => Op::FToSSaturate,
        _ => Op::FToUSaturate,
    };
    let converted = b.op(op, &[a]);
    match to {
        Type::I16 | Type::U16 => Integer::new(to, true).narrow(b.val(converted)).value,
        _ => converted,
    }
}

/// Rounds down and saturates. GCN makes a NaN the limit of its sign, and RDNA makes it zero.
pub fn floor_to_integer(a: F32, nan_saturates: bool) -> U32 {
    let integer = a.unary::<f32>(Op::Floor).unary(Op::FToSSaturate);
    if !nan_saturates {
        return integer;
    }
    a.is_nan().select(super::integer::signed_limit(sign_of(a)), integer)
}

/// A word with the sign of `a`. A host's negation or absolute value may lose that of a NaN.
fn sign_of(a: F32) -> U32 {
    let Inst { op, args: [operand, ..], .. } = a.builder.func()[a.value];
    match op {
        Op::FNeg => !sign_of(a.builder.val(operand)),
        Op::FAbs => a.builder.lit(0),
        _ => a.cast(),
    }
}

/// Like [`floor_to_integer`] of `a + 0.5`, without the rounding of that sum.
pub fn round_to_integer(a: F32, nan_saturates: bool) -> U32 {
    floor_to_integer(a, nan_saturates) + (a - a.apply(Op::Floor)).ge(0.5).select(1, 0)
}

/// The low four bits, signed, in sixteenths.
pub fn offset_to_float(a: U32) -> F32 {
    a.signed_field(0, 4).unary::<f32>(Op::SToF32) * (1.0 / 16.0)
}

pub fn byte_to_float(a: U32, byte: u8) -> F32 {
    extract(a, 8 * u32::from(byte), 8, false).unary(Op::UToF32)
}

/// To a 16-bit integer whose largest value stands for one.
pub fn to_normalised(a: F32, from: Type, signed: bool) -> U32 {
    let (a, lowest, scale) =
        if signed { (a.is_nan().select(0.0, a), -1.0, 32767.0) } else { (a, 0.0, 65535.0) };
    let a = a.max(lowest).min(1.0);
    if from != Type::F16 {
        return (a * scale).apply(Op::RoundEven).unary(Op::FToS);
    }
    // From a half the result is the nearest, so the product is taken in two exact parts.
    let shifted = a * (scale + 1.0);
    let whole = shifted.apply(Op::RoundEven);
    (whole + (shifted - whole - a).apply(Op::RoundEven)).unary(Op::FToS)
}

/// `word` with byte `index`, modulo four, replaced by the nearest byte to `a`.
pub fn insert_byte<'b>(a: F32<'b>, index: U32<'b>, word: U32<'b>) -> U32<'b> {
    let byte = a.max(0.0).min(255.0).unary::<f32>(Op::RoundEven).unary(Op::FToU);
    word.with_field(byte, (index & 3) << 3, 8)
}

/// The bits of an f16, in the low half of a word.
pub fn to_half(a: F32, rounding: Rounding) -> U32 {
    let truncated = || a.unary::<u32>(Op::F32ToF16TowardZero);
    let value = || from_half(truncated());
    match rounding {
        Rounding::NearestEven => a.unary(Op::F32ToF16),
        Rounding::TowardZero => truncated(),
        Rounding::Up => truncated() + value().lt(a).select(1, 0),
        Rounding::Down => truncated() + value().gt(a).select(1, 0),
    }
}

pub fn from_half(bits: U32) -> F32 {
    bits.unary(Op::F16ToF32)
}

/// Like [`from_half`], and a signalling NaN stays one.
pub fn from_half_unquieted(bits: U32) -> F32 {
    let nan = bits << 16 & SIGN | (bits & 0x3ff) << 13 | F32::EXPONENT_MASK;
    (bits & 0x7fff).gt(0x7c00).select(nan.cast(), from_half(bits))
}

/// The bits of an f16, with a denormal made a zero.
pub fn flush_half(bits: U32) -> U32 {
    (bits & 0x7c00).eq(0).select(bits & 0x8000, bits)
}

/// Keeps a finite value from becoming an infinite f16.
pub fn limit_to_half(a: F32) -> F32 {
    a.abs().lt(f32::INFINITY).select(a.max(-HALF_MAX).min(HALF_MAX), a)
}

pub fn pack_saturated<'b>(low: U32<'b>, high: U32<'b>, integer: Integer) -> U32<'b> {
    bits::pack(integer.narrow(low), integer.narrow(high))
}
