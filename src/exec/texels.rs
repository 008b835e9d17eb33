//! The texels of colour targets and the elements of vertex buffers, as red, green, blue and alpha.

use super::texture::texel;
use crate::request::draw::PlainFormat;

/// What a format lacks reads as 0, or as 1 for alpha.
pub fn unpack(format: PlainFormat, bits: u128) -> [u32; 4] {
    let mut channels = texel::opaque_black(format.bits.numeric_class());
    for (channel, component) in format.channels().zip(texel::decode(format.bits, bits)) {
        channels[channel] = component;
    }
    channels
}

pub fn pack(format: PlainFormat, channels: [u32; 4]) -> u128 {
    let mut order = format.channels();
    texel::encode(format.bits, [(); 4].map(|()| order.next().map_or(0, |at| channels[at])))
}

/// The bits of the texel that starts at a byte.
pub fn read_texel(words: &[u32], start: usize, format: PlainFormat) -> u128 {
    let bytes =
        &bytemuck::cast_slice::<_, u8>(words)[start..][..format.bits.block_bytes() as usize];
    bytes.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Sets the texel with a number.
pub fn write_texel(words: &mut [u32], at: usize, format: PlainFormat, bits: u128) {
    let size = format.bits.block_bytes() as usize;
    bytemuck::cast_slice_mut(words)[at * size..][..size]
        .copy_from_slice(&bits.to_le_bytes()[..size]);
}
