//! Converts between the words of a texel or buffer element and its components, in shader code.
//!
//! A component is a word: a float, or an integer if the format's [`NumericClass`] says so. An
//! element of one or two bytes lies in the low bits of its word.

use crate::Target;
use crate::descriptor::{Component, Encoding, Format, NumberKind, NumericClass, Swizzle};
use crate::ir::{F32, Op, U32};
use crate::passes::arithmetic::{f16_to_f32, f32_to_f16, f32_to_f16_toward_zero};

/// Whether each element has bits of its own, as [`decode`] and [`encode`] need.
pub fn is_convertible(format: Format) -> bool {
    format.block_size() == [1, 1]
}

/// The components of an element. Those that the format lacks are 0, or 1 for w.
pub fn decode<'b>(format: Format, words: &[U32<'b>], target: &Target) -> [U32<'b>; 4] {
    let b = words[0].builder;
    let mut components = [b.lit(0), b.lit(0), b.lit(0), b.lit(one(format.numeric_class()))];
    for (at, place) in format.components().enumerate() {
        let word = words[place.offset as usize / 32];
        components[at] = match format.encoding() {
            Encoding::SharedExponent => {
                let scale = ((word >> 27) + (127 - 24)) << 23;
                (to_float(word.field(place.offset, place.width)) * scale.cast::<f32>()).cast()
            }
            _ => decode_component(format.kind_of(at), word, place, target),
        };
    }
    components
}

/// The words of an element. Values saturate, and bits past the element are zero.
pub fn encode<'b>(format: Format, components: [U32<'b>; 4], target: &Target) -> [U32<'b>; 4] {
    let mut words = [components[0].like(0); 4];
    if format.encoding() == Encoding::SharedExponent {
        words[0] = encode_shared_exponent(components);
        return words;
    }
    for (at, place) in format.components().enumerate() {
        let bits = encode_component(format.kind_of(at), components[at], place.width, target);
        let word = &mut words[place.offset as usize / 32];
        *word = *word | bits << (place.offset % 32);
    }
    words
}

/// The selection of a typed buffer instruction, which ignores the V#'s: X000, XY00, XYZ0 or XYZW.
pub fn identity(format: Format) -> [Swizzle; 4] {
    let count = format.components().len();
    std::array::from_fn(|at| if at < count { Swizzle::IDENTITY[at] } else { Swizzle::Zero })
}

/// What a load gives for decoded components.
pub fn swizzle<'b>(
    class: NumericClass,
    dst_sel: [Swizzle; 4],
    components: [U32<'b>; 4],
) -> [U32<'b>; 4] {
    dst_sel.map(|select| match select.component() {
        Some(at) => components[at],
        None => components[0].like(if select == Swizzle::One { one(class) } else { 0 }),
    })
}

/// The components that a store encodes: each is the first value that selects it, or else zero.
pub fn unswizzle<'b>(dst_sel: [Swizzle; 4], values: [U32<'b>; 4]) -> [U32<'b>; 4] {
    Swizzle::IDENTITY.map(|component| {
        let source = dst_sel.iter().position(|&select| select == component);
        source.map_or_else(|| values[0].like(0), |at| values[at])
    })
}

/// A component as a `d16` load gives it, in the low half of a word.
pub fn narrow<'b>(class: NumericClass, component: U32<'b>, target: &Target) -> U32<'b> {
    match class {
        NumericClass::Float => f32_to_f16(component.cast(), target),
        NumericClass::Uint | NumericClass::Sint => component & 0xffff,
    }
}

/// The component that a `d16` store takes from the low half of a word.
pub fn widen<'b>(class: NumericClass, half: U32<'b>, target: &Target) -> U32<'b> {
    match class {
        NumericClass::Float => f16_to_f32(half, target).cast(),
        NumericClass::Uint => half & 0xffff,
        NumericClass::Sint => half.signed_field(0, 16).cast(),
    }
}

pub fn one(class: NumericClass) -> u32 {
    if class == NumericClass::Float { 1f32.to_bits() } else { 1 }
}

const fn ones(width: u32) -> u32 {
    u32::MAX >> (32 - width)
}

fn to_float(integer: U32) -> F32 {
    integer.unary(Op::UToF32)
}

/// `x / (2^width - 1)`, correctly rounded, which a host's division is not.
fn normalize(x: F32, width: u32) -> F32 {
    if width == 1 {
        return x;
    }
    let step = 0.5f64.powi(width as i32);
    x * step as f32 + x * (step / f64::from(ones(width))) as f32
}

pub fn decode_component<'b>(
    kind: NumberKind,
    word: U32<'b>,
    place: Component,
    target: &Target,
) -> U32<'b> {
    let (offset, width) = (place.offset % 32, place.width);
    if width == 32 {
        return word;
    }
    let unsigned = || word.field(offset, width);
    let signed = || word.signed_field(offset, width);
    let value: F32 = match kind {
        NumberKind::Uint => return unsigned(),
        NumberKind::Sint => return signed().cast(),
        NumberKind::Uscaled => to_float(unsigned()),
        NumberKind::Sscaled => signed().unary(Op::SToF32),
        NumberKind::Unorm => normalize(to_float(unsigned()), width),
        NumberKind::Snorm => normalize(signed().unary(Op::SToF32), (width - 1).max(1)).max(-1.0),
        NumberKind::SnormNoZero => normalize((signed() << 1 | 1).unary(Op::SToF32), width),
        NumberKind::Srgb => srgb_to_linear(normalize(to_float(unsigned()), width)),
        NumberKind::Float if width == 16 => f16_to_f32(word >> offset, target),
        // The small floats are halves without a sign or the last digits.
        NumberKind::Float => f16_to_f32(unsigned() << (15 - width), target),
        biased => {
            let flipped = word ^ 1u32 << (offset + width - 1);
            return decode_component(unbiased(biased), flipped, place, target);
        }
    };
    value.cast()
}

/// Floats round toward zero, and all else that rounds goes to the nearest even number.
pub fn encode_component<'b>(
    kind: NumberKind,
    component: U32<'b>,
    width: u32,
    target: &Target,
) -> U32<'b> {
    if width == 32 {
        return component;
    }
    let (mask, x) = (ones(width), component.cast::<f32>());
    let (largest, least) = ((mask >> 1) as i32, !(mask >> 1) as i32);
    let number = || x.is_nan().select(0.0, x);
    let signed: F32 = match kind {
        NumberKind::Uint => return component.min(mask),
        NumberKind::Sint => return component.cast::<i32>().max(least).min(largest).cast() & mask,
        NumberKind::Uscaled => return x.max(0.0).min(mask as f32).unary(Op::FToU),
        NumberKind::Unorm => return round(saturate(x) * mask as f32).unary(Op::FToU),
        NumberKind::Srgb => {
            return round(linear_to_srgb(saturate(x)) * mask as f32).unary(Op::FToU);
        }
        NumberKind::Float if width == 16 => return f32_to_f16_toward_zero(x, target),
        NumberKind::Float => {
            return f32_to_f16_toward_zero(x.lt(0.0).select(0.0, x), target)
                .field(15 - width, width);
        }
        NumberKind::Sscaled => number().max(least as f32).min(largest as f32),
        NumberKind::Snorm => round(number().max(-1.0).min(1.0) * largest as f32),
        NumberKind::SnormNoZero => round(number().max(-1.0).min(1.0) * (mask as f32 / 2.0) - 0.5),
        biased => {
            return encode_component(unbiased(biased), component, width, target)
                ^ 1u32 << (width - 1);
        }
    };
    signed.unary::<u32>(Op::FToS) & mask
}

fn unbiased(kind: NumberKind) -> NumberKind {
    kind.unbiased().expect("the other kinds have conversions of their own")
}

fn saturate(x: F32) -> F32 {
    x.max(0.0).min(1.0)
}

fn round(x: F32) -> F32 {
    x.unary(Op::RoundEven)
}

fn power(x: F32, exponent: f32) -> F32 {
    (x.unary::<f32>(Op::Log2) * exponent).unary(Op::Exp2)
}

fn srgb_to_linear(x: F32) -> F32 {
    x.le(0.04045).select(x * (1.0 / 12.92), power((x + 0.055) * (1.0 / 1.055), 2.4))
}

fn linear_to_srgb(x: F32) -> F32 {
    x.le(0.003_130_8).select(x * 12.92, power(x, 1.0 / 2.4) * 1.055 - 0.055)
}

fn encode_shared_exponent([x, y, z, _]: [U32; 4]) -> U32 {
    const LARGEST: f32 = 511.0 * 128.0;
    let [x, y, z] = [x, y, z].map(|component| component.cast::<f32>().max(0.0).min(LARGEST));
    // Adding half of the ninth digit lets rounding carry into the exponent.
    let greatest = (x.max(y).max(z).cast::<u32>() & 0x7fff_ffff) + (1 << 14);
    let exponent = (greatest >> 23).max(127 - 16) - (127 - 16);
    let scale = ((exponent.like(127 + 24) - exponent) << 23).cast::<f32>();
    let [x, y, z] = [x, y, z].map(|value| (value * scale + 0.5).unary::<u32>(Op::FToU));
    x | y << 9 | z << 18 | exponent << 27
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Isa;
    use crate::ir::{Builder, Setup};

    fn format(data_format: u32, kind: NumberKind) -> Format {
        Format::decode(Isa::Gcn2, data_format, kind as u32).unwrap()
    }

    /// The builder folds a conversion of constants to its result.
    fn folded(input: [u32; 4], convert: impl for<'b> Fn([U32<'b>; 4]) -> [U32<'b>; 4]) -> [u32; 4] {
        let b = Builder::new(Setup::default(), 0);
        convert(input.map(|word| b.lit(word))).map(|word| word.constant().unwrap() as u32)
    }

    fn decoded(format: Format, word: u32) -> [f32; 4] {
        folded([word, 0, 0, 0], |words| decode(format, &words, &Target::default()))
            .map(f32::from_bits)
    }

    fn encoded(format: Format, values: [f32; 4]) -> u32 {
        folded(values.map(f32::to_bits), |values| encode(format, values, &Target::default()))[0]
    }

    #[test]
    fn normalising_rounds_as_division_does() {
        for width in [1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 15, 16, 24] {
            let b = Builder::new(Setup::default(), 0);
            for x in (0..=ones(width)).rev().step_by(if width == 24 { 1009 } else { 1 }) {
                let quotient = normalize(b.lit(x as f32), width).constant().unwrap() as u32;
                assert_eq!(f32::from_bits(quotient), x as f32 / ones(width) as f32, "{x}/{width}");
            }
        }
    }

    #[test]
    fn every_format_round_trips() {
        // One bit is too few for a signed fraction.
        let lossy = |f: Format| {
            matches!(f.kind(), NumberKind::Snorm | NumberKind::Ubnorm)
                && f.components().any(|c| c.width == 1)
        };
        let formats = (0..2048).filter_map(Format::from_code);
        for format in formats.filter(|&format| is_convertible(format) && !lossy(format)) {
            let bits: u32 = format.components().map(|component| component.width).sum();
            let pattern = [0x4a35_6b53_u32, 0x1234_5678, 0x3f80_0001, 0x4049_0fdb];
            let words = std::array::from_fn(|at| match bits.saturating_sub(32 * at as u32) {
                _ if format.encoding() == Encoding::SharedExponent && at == 0 => pattern[0],
                0 => 0,
                left => pattern[at] & ones(left.min(32)),
            });
            let there = folded(words, |words| decode(format, &words, &Target::default()));
            assert_eq!(
                folded(there, |values| encode(format, values, &Target::default())),
                words,
                "{format}"
            );
        }
    }

    #[test]
    fn decodes_known_elements() {
        use NumberKind::*;
        assert_eq!(decoded(format(3, Snorm), 0x7f80), [-1.0, 1.0, 0.0, 1.0]);
        assert_eq!(decoded(format(1, SnormNoZero), 0xff)[0], -1.0 / 255.0);
        assert_eq!(decoded(format(10, Ubnorm), 0xff80_0100), [-1.0, -1.0, 0.0, 1.0]);
        assert_eq!(decoded(format(3, UbnormNoZero), 0x8000), [-1.0, 1.0 / 255.0, 0.0, 1.0]);
        assert_eq!(decoded(format(3, Ubscaled), 0x8300), [-128.0, 3.0, 0.0, 1.0]);
        assert_eq!(decoded(format(9, Sscaled), 0x8000_0bff), [-1.0, 2.0, 0.0, -2.0]);
        assert_eq!(decoded(format(5, Float), 0xc000_0001), [2f32.powi(-24), -2.0, 0.0, 1.0]);
        assert_eq!(decoded(format(6, Float), 0xf820_03e0), [1.5, 2.0, f32::INFINITY, 1.0]);
        assert_eq!(decoded(format(34, Float), 0x8001_0100), [1.0, 0.5, 0.0, 1.0]);
    }

    #[test]
    fn stores_saturate() {
        use NumberKind::*;
        let values = [f32::NAN, -7.0, 0.5, 1e9];
        assert_eq!(encoded(format(10, Unorm), values), 0xff80_0000);
        assert_eq!(encoded(format(10, Snorm), values), 0x7f40_8100);
        assert_eq!(encoded(format(10, Sscaled), values), 0x7f00_f900);
        assert_eq!(encoded(format(6, Float), [1e9, -7.0, 0.5, 0.0]), 0x7000_07bf);
        let integers = [300, -300, -1, 5].map(|x: i32| f32::from_bits(x as u32));
        assert_eq!(encoded(format(10, Sint), integers), 0x05ff_807f);
        assert_eq!(encoded(format(10, Uint), integers), 0x05ff_ffff);
    }

    #[test]
    fn a_store_undoes_the_selection() {
        use Swizzle::*;
        let dst_sel = [Z, X, X, One];
        assert_eq!(folded([5, 6, 7, 8], |x| swizzle(NumericClass::Uint, dst_sel, x)), [7, 5, 5, 1]);
        assert_eq!(folded([5, 6, 7, 8], |x| unswizzle(dst_sel, x)), [6, 0, 5, 0]);
    }
}
