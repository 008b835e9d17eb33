//! Reads one texel of a compressed block.

use super::texel::{decode_component, opaque_black};
use crate::descriptor::{Format, NumberKind, NumericClass};

/// The components of texel `at`, counted row by row, in a block of BC1 to BC7.
pub fn decode(format: Format, number: u8, block: u128, at: usize) -> [u32; 4] {
    let (block, signed) = (block.to_le_bytes(), format.kind() == NumberKind::Snorm);
    let (count, mut floats, mut bytes) = (format.components().len(), [0.0; 48], [0; 64]);
    match number {
        1 => bcdec_rs::bc1(&block, &mut bytes, 16),
        2 => bcdec_rs::bc2(&block, &mut bytes, 16),
        3 => bcdec_rs::bc3(&block, &mut bytes, 16),
        4 => bcdec_rs::bc4_float(&block, &mut floats, 4, signed),
        5 => bcdec_rs::bc5_float(&block, &mut floats, 8, signed),
        6 => bcdec_rs::bc6h_float(&block, &mut floats, 12, signed),
        _ => bcdec_rs::bc7(&block, &mut bytes, 16),
    }
    let mut components = opaque_black(NumericClass::Float);
    for (index, component) in components[..count].iter_mut().enumerate() {
        *component = match number {
            4..=6 => floats[at * count + index].to_bits(),
            _ => decode_component(format.kind_of(index), bytes[at * 4 + index].into(), 8),
        };
    }
    components
}
