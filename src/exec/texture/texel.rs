//! Reads and writes the bytes of one texel.
//!
//! It shares no code with the conversions that shaders make, so that each can judge the other.

use crate::descriptor::{Encoding, Format, NumberKind, NumericClass};

/// The value of a component that a format lacks: 0, or 1 for w.
pub fn opaque_black(class: NumericClass) -> [u32; 4] {
    [0, 0, 0, if class == NumericClass::Float { 1f32.to_bits() } else { 1 }]
}

/// The components of a texel that has bits of its own.
pub fn decode(format: Format, block: u128) -> [u32; 4] {
    let mut components = opaque_black(format.numeric_class());
    for (at, place) in format.components().enumerate() {
        let (offset, width) = (place.offset, place.width);
        let bits = (block >> offset) as u32 & ones(width);
        components[at] = match format.encoding() {
            Encoding::SharedExponent => {
                (bits as f32 * 2f32.powi((block as u32 >> 27) as i32 - 24)).to_bits()
            }
            _ => decode_component(format.kind_of(at), bits, width),
        };
    }
    components
}

/// The bits of a texel whose components each have bits of their own.
pub fn encode(format: Format, components: [u32; 4]) -> u128 {
    format.components().enumerate().fold(0, |bits, (at, place)| {
        let component = encode_component(format.kind_of(at), components[at], place.width);
        bits | u128::from(component & ones(place.width)) << place.offset
    })
}

fn ones(width: u32) -> u32 {
    ((1u64 << width) - 1) as u32
}

/// How many digits a float of 10, 11 or 16 bits has after the point.
fn digits(width: u32) -> i32 {
    width.min(15) as i32 - 5
}

pub fn decode_component(kind: NumberKind, bits: u32, width: u32) -> u32 {
    if width == 32 {
        return bits;
    }
    let signed = (bits << (32 - width)) as i32 >> (32 - width);
    let (mask, unorm) = (f64::from(ones(width)), f64::from(bits) / f64::from(ones(width)));
    let centred = bits as i32 - (1 << (width - 1));
    let value = match kind {
        NumberKind::Uint => return bits,
        NumberKind::Sint => return signed as u32,
        NumberKind::Uscaled => bits.into(),
        NumberKind::Sscaled => signed.into(),
        NumberKind::Unorm => unorm,
        NumberKind::Snorm => (f64::from(signed) / f64::from(ones(width - 1).max(1))).max(-1.0),
        NumberKind::SnormNoZero => f64::from(2 * signed + 1) / mask,
        NumberKind::Ubint => return centred as u32,
        NumberKind::Ubscaled => centred.into(),
        NumberKind::Ubnorm => (f64::from(centred) / f64::from(ones(width - 1).max(1))).max(-1.0),
        NumberKind::UbnormNoZero => f64::from(2 * centred + 1) / mask,
        NumberKind::Srgb if unorm <= 0.04045 => unorm / 12.92,
        NumberKind::Srgb => ((unorm + 0.055) / 1.055).powf(2.4),
        NumberKind::Float => {
            let digits = digits(width);
            let fraction = f64::from(bits & ones(digits as u32)) / 2f64.powi(digits);
            let magnitude = match (bits >> digits & 31) as i32 {
                0 => fraction * 2f64.powi(-14),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
            };
            if bits >> 15 == 1 { -magnitude } else { magnitude }
        }
    };
    (value as f32).to_bits()
}

fn encode_component(kind: NumberKind, component: u32, width: u32) -> u32 {
    if width == 32 {
        return component;
    }
    let (mask, largest) = (ones(width), ones(width - 1) as i32);
    let value = f32::from_bits(component);
    let scaled = |x: f32, scale: f32| (x * scale).round_ties_even() as i32 as u32;
    let (unit, signed_unit) = (value.clamp(0.0, 1.0), value.clamp(-1.0, 1.0));
    let biased = |signed| encode_component(signed, component, width).wrapping_add(1 << (width - 1));
    match kind {
        NumberKind::Ubint => biased(NumberKind::Sint),
        NumberKind::Ubscaled => biased(NumberKind::Sscaled),
        NumberKind::Ubnorm => biased(NumberKind::Snorm),
        NumberKind::UbnormNoZero => biased(NumberKind::SnormNoZero),
        NumberKind::Uint => component.min(mask),
        NumberKind::Sint => (component as i32).clamp(!largest, largest) as u32,
        NumberKind::Uscaled => (value as u32).min(mask),
        NumberKind::Sscaled => (value as i32).clamp(!largest, largest) as u32,
        NumberKind::Unorm => scaled(unit, mask as f32),
        NumberKind::Snorm => scaled(signed_unit, largest as f32),
        NumberKind::SnormNoZero => scaled(signed_unit * mask as f32 - 1.0, 0.5),
        NumberKind::Srgb if unit <= 0.003_130_8 => scaled(unit * 12.92, mask as f32),
        NumberKind::Srgb => scaled(unit.powf(1.0 / 2.4) * 1.055 - 0.055, mask as f32),
        NumberKind::Float if width < 16 && value < 0.0 => 0,
        NumberKind::Float => {
            let digits = digits(width);
            let exponent = ((component >> 23 & 0xff) as i32 - 127).max(-14);
            let magnitude = match exponent {
                128 => 31 << digits | u32::from(value.is_nan()) << (digits - 1),
                16.. => (31 << digits) - 1,
                _ => {
                    let significand = value.abs() * 2f32.powi(digits - exponent);
                    (((exponent + 14) as u32) << digits) + significand as u32
                }
            };
            component >> 31 << 15 | magnitude
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Setup};
    use crate::passes::formats;

    #[test]
    fn shader_code_converts_every_format_alike() {
        let (mut seed, target) = (1u128, crate::Target::default());
        for format in (0..2048).filter_map(Format::from_code) {
            let b = Builder::new(Setup::default(), 0);
            for _ in 0..if formats::is_convertible(format) { 40 } else { 0 } {
                seed = seed.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645) + 1;
                let bits = seed.rotate_right(64);
                let words = [0, 32, 64, 96].map(|shift| (bits >> shift) as u32);
                let folded = |word: crate::ir::U32| word.constant().unwrap() as u32;

                let decoded = formats::decode(format, &words.map(|word| b.lit(word)), &target);
                for (got, want) in decoded.map(folded).into_iter().zip(decode(format, bits)) {
                    let (x, y) = (f32::from_bits(got), f32::from_bits(want));
                    let close = format.kind() == NumberKind::Srgb && (x - y).abs() < 1e-6;
                    assert!(got == want || close || x.is_nan() && y.is_nan(), "{format} {bits:x}");
                }

                if format.encoding() != Encoding::SharedExponent {
                    // Floats from 2^-31 to 2^32 reach every range of every format.
                    let values = words.map(|word| (word & 0x9fff_ffff) + 0x3000_0000);
                    let encoded = formats::encode(format, values.map(|word| b.lit(word)), &target);
                    let got = encoded.iter().rfold(0, |all, &w| all << 32 | u128::from(folded(w)));
                    assert_eq!(got, encode(format, values), "{format} {values:x?}");
                }
            }
        }
    }
}
