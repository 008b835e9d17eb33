//! A texture unit in software, for the interpreter. It follows Vulkan's rules.

mod block;
mod cube;
mod filter;
pub mod texel;

pub use filter::{Detail, Lookup, Sampling};

use super::View;
use crate::descriptor::{Encoding, Swizzle, ViewType};
use crate::request::Image;

/// One sample of one texel. The level and the layer count from the view's first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Texel {
    pub position: [u32; 3],
    pub layer: u32,
    pub level: u32,
    pub sample: u32,
}

impl View {
    /// The width, height and depth of one of its levels.
    fn level_size(&self, image: &Image, level: u32) -> [u32; 3] {
        image.level_size(self.levels.start + level)
    }

    /// The size of a level along each axis, followed by the number of layers or cubes.
    pub fn size(&self, image: &Image, level: u32) -> Option<[u32; 3]> {
        (level < self.levels.len() as u32).then(|| {
            let ([width, height, depth], layers) =
                (self.level_size(image, level), self.layers.len() as u32);
            match self.view_type {
                ViewType::D1Array => [width, layers, 0],
                ViewType::D2Array => [width, height, layers],
                ViewType::CubeArray => [width, height, layers / 6],
                _ => [width, height, depth],
            }
        })
    }

    /// The image's level and the bytes in it of the block that holds a texel, if there is one.
    fn locate(&self, image: &Image, texel: Texel) -> Option<(usize, std::ops::Range<usize>)> {
        let level = self.levels.clone().nth(texel.level as usize)?;
        let layer = self.layers.clone().nth(texel.layer as usize)?;
        let ([x, y, z], [width, height, depth]) = (texel.position, image.level_size(level));
        if x >= width || y >= height || z >= depth || texel.sample >= image.samples {
            return None;
        }
        let [across, down] = self.format.block_size();
        let digits = [
            (z, depth),
            (y / down, height.div_ceil(down)),
            (x / across, width.div_ceil(across)),
            (texel.sample, image.samples),
            (0, self.format.block_bytes()),
        ];
        let start = digits
            .into_iter()
            .fold(layer as usize, |index, (digit, base)| index * base as usize + digit as usize);
        Some((level as usize, start..start + self.format.block_bytes() as usize))
    }

    /// The bits of a texel, unless it is out of range.
    pub fn bits(&self, image: &Image, texel: Texel) -> Option<u128> {
        let (level, bytes) = self.locate(image, texel)?;
        let byte = |at: usize| image.mips[level][at / 4].to_le_bytes()[at % 4];
        Some(bytes.rfold(0, |bits, at| bits << 8 | u128::from(byte(at))))
    }

    /// Replaces the bits of a texel, unless it is out of range.
    pub fn set_bits(&self, image: &mut Image, texel: Texel, bits: u128) {
        let Some((level, bytes)) = self.locate(image, texel) else { return };
        for (at, byte) in bytes.zip(bits.to_le_bytes()) {
            let word = &mut image.mips[level][at / 4];
            let mut word_bytes = word.to_le_bytes();
            word_bytes[at % 4] = byte;
            *word = u32::from_le_bytes(word_bytes);
        }
    }

    /// The components of a texel, before the swizzle.
    fn components(&self, image: &Image, texel: Texel) -> Option<[u32; 4]> {
        let (bits, [x, y, _]) = (self.bits(image, texel)?, texel.position);
        Some(match self.format.encoding() {
            Encoding::Compressed(number) => {
                block::decode(self.format, number, bits, (y % 4 * 4 + x % 4) as usize)
            }
            _ => texel::decode(self.format, bits),
        })
    }

    fn swizzled(&self, components: [u32; 4]) -> [u32; 4] {
        let [zero, .., one] = texel::opaque_black(self.format.numeric_class());
        self.dst_sel.map(|select| match select.component() {
            Some(at) => components[at],
            None if select == Swizzle::One => one,
            None => zero,
        })
    }

    /// Out of range, the components that the format has are zero.
    pub fn load(&self, image: &Image, texel: Texel) -> [u32; 4] {
        self.swizzled(self.components(image, texel).unwrap_or_else(|| self.filled([0; 4])))
    }

    /// Replaces the components that the format lacks.
    fn filled(&self, color: [u32; 4]) -> [u32; 4] {
        let black = texel::opaque_black(self.format.numeric_class());
        let count = self.format.components().len();
        std::array::from_fn(|at| if at < count { color[at] } else { black[at] })
    }

    pub fn store(&self, image: &mut Image, texel: Texel, components: [u32; 4]) {
        let mut ordered = components;
        for (select, value) in self.dst_sel.into_iter().zip(components) {
            if let Some(at) = select.component() {
                ordered[at] = value;
            }
        }
        self.set_bits(image, texel, texel::encode(self.format, ordered));
    }
}
