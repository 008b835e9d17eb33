//! The sizes of textures, and the number and the places of samples.

use super::Lifter;
use super::operands::ZEROS;
use super::texture::Texture;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::operand::File;
use crate::ir::{Op, Operand, Type, U32, Value};
use crate::{NoteKind, Stage};

/// The standard patterns of 1, 2, 4, 8 and 16 samples, each from the place that its count gives.
/// They count sixteenths of a pixel from its centre.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl<'a> Lifter<'a> {
    /// A word for each axis of a level that exists, and one for any layers.
    pub(super) fn size(&self, texture: &Texture, level: Option<Value>) -> Value {
        let words =
            texture.axes() - usize::from(texture.is_cube()) + usize::from(texture.is_layered());
        let mut call = texture.call;
        call[Operand::Level] = level;
        call.emit(Op::ImageSize, Type::words(words), self.b.lit(true))
    }

    /// For a multisampled texture, its samples.
    pub(super) fn levels(&self, texture: &Texture) -> U32<'a> {
        self.b.val(texture.call.emit(Op::ImageLevels, Type::B32, self.b.lit(true)))
    }

    /// A level that does not exist has a size of zero.
    pub(super) fn texture_size(&mut self, instruction: &Instruction) -> Option<()> {
        let (b, resource) = (self.b, &self.operands[2]);
        let named = self.resource(resource)?;
        let texture = self.texture_of(&named, |it| it.texels.view.is_some())?;
        let level = self.scalar(1);
        let levels = if texture.has_levels() { self.levels(&texture) } else { b.lit(1) };
        let exists =
            if level.value == Value::ZERO { b.lit(true) } else { self.is_in_range(level, levels) };
        let size =
            self.size(&texture, texture.has_levels().then(|| exists.select::<u32>(level, 0).value));

        let (words, axes) =
            (b.inst(size).ty.word_count(), texture.axes() - usize::from(texture.is_cube()));
        self.write_swizzled(resource, |at| {
            let number = match at {
                3 => levels,
                _ if at < words => exists.select(b.val::<u32>(b.extract(size, at)), 0),
                _ => b.lit(0),
            };
            let float = number.unary::<f32>(Op::UToF32);
            match instruction.controls(11, 2) {
                1 if at < axes => float.like(1.0).divided_by(float).value,
                2 => number.value,
                _ => float.value,
            }
        });
        Some(())
    }

    /// How many samples the resource in operand 1 has, or the rasteriser.
    fn samples(&mut self) -> Option<U32<'a>> {
        if self.operands[1].file == File::Rasterizer {
            self.note(NoteKind::RasterizerSamples);
            return self.is_in(Stage::Pixel).then(|| self.b.lit(self.settings.rasterizer_samples));
        }
        let named = self.resource(&self.operands[1])?;
        let texture = self.texture_of(&named, |it| it.texels.view.is_some())?;
        Some(if texture.texels.multisampled { self.levels(&texture) } else { self.b.lit(1) })
    }

    pub(super) fn sample_count(&mut self, instruction: &Instruction) -> Option<()> {
        let (count, mut words) = (self.samples()?, ZEROS);
        words[0] =
            if instruction.controls(11, 2) == 1 { count } else { count.unary(Op::UToF32) }.value;
        self.write_swizzled(&self.operands[1], |at| words[at]);
        Some(())
    }

    /// A sample that does not exist is at the centre.
    pub(super) fn sample_position(&mut self) -> Option<()> {
        let (count, sample, mut words) = (self.samples()?, self.scalar(2), ZEROS);
        self.note(NoteKind::StandardSamplePositions);
        let place = (sample.lt(count) & count.le(16)).select::<u32>(count + sample, 0);
        for (axis, word) in words[..2].iter_mut().enumerate() {
            // Eight coordinates of four bits fill a word.
            let mut packed = place.like(0);
            for (row, positions) in (0..).zip(SAMPLE_POSITIONS.as_chunks::<8>().0) {
                let bits = positions.iter().rfold(0, |bits, it| bits << 4 | it[axis] as u32 & 15);
                packed = (place >> 3).eq(row).select(bits, packed);
            }
            let sixteenths = packed.signed_field((place & 7) << 2, 4).unary::<f32>(Op::SToF32);
            *word = (sixteenths * 0.0625).value;
        }
        self.write_swizzled(&self.operands[1], |at| words[at]);
        Some(())
    }
}
