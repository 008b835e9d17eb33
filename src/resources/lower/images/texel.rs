//! Loads, stores and atomics, which name a texel by whole numbers.

use super::{Texels, Unit, select_words};
use crate::ir::{AtomicOp, Bool, ImageCall, ImageOption, Op, Operand, Type, U32, Update, Value};
use crate::passes::formats;

impl<'b> Unit<'_, 'b> {
    pub(super) fn load(&mut self) -> Value {
        let texel = self.fetch(self.address.sample);
        self.pack(match self.view.shape.texels {
            Texels::Shader(format) if self.form.has(ImageOption::Words) => {
                let (bytes, zero) = (format.block_bytes(), self.b.lit(0));
                let mut words =
                    [0, 1, 2, 3].map(|at| if 4 * at < bytes { texel[at as usize] } else { zero });
                if bytes < 4 && self.form.has(ImageOption::Signed) {
                    words[0] = words[0].signed_field(0, 8 * bytes).cast();
                }
                words
            }
            _ => self.components(texel),
        })
    }

    /// The mask picks samples, from the one in the address on, and each gives its first component.
    pub(super) fn load_samples(&mut self) -> Value {
        let samples = [0, 1, 2, 3].map(|step| {
            let texel = self.fetch(self.address.sample + step);
            self.components(texel)[0]
        });
        self.pack(samples)
    }

    pub(super) fn store(&mut self, data: &[Value]) {
        let (b, shape, target) = (self.b, self.view.shape, self.resources.target);
        let mut values = [b.lit(0); 4];
        for (place, at) in self.form.components().enumerate() {
            values[at] = if self.form.has(ImageOption::HalfData) {
                let half = b.val::<u32>(data[place / 2]) >> (place as u32 % 2 * 16);
                formats::widen(shape.texels.class(), half, target)
            } else {
                b.val(data[place])
            };
        }
        let components = formats::unswizzle(shape.swizzle(), values);
        let texel = match shape.texels {
            Texels::Host(_) => components,
            Texels::Shader(format) if self.form.has(ImageOption::Words) => {
                values.map(|word| word & u32::MAX >> (32 - 8 * format.block_bytes().min(4)))
            }
            Texels::Shader(format) => formats::encode(format, components, target),
        };
        for level in 0..shape.levels {
            let mut call = self.texel_call(level, self.address.sample);
            call.set_vector(Operand::Data, texel.map(|word| word.value));
            call.emit(Op::ImageStore, Type::Void, self.active_in(level));
        }
    }

    pub(super) fn atomic(&mut self, update: Update, data: &[Value]) -> Value {
        let (b, wide) = (self.b, self.form.has(ImageOption::Words));
        let ty = if wide { Type::B64 } else { Type::B32 };
        let operand = |words: &[Value]| if wide { b.op(Op::Join, words) } else { words[0] };
        let data: smallvec::SmallVec<[_; 2]> = data.chunks(ty.word_count()).map(operand).collect();
        let mut call = self.texel_call(0, self.address.sample);
        let mut perform = |atomic, active, value, expected| {
            (call.atomic, call[Operand::Data], call[Operand::Expected]) =
                (atomic, Some(value), expected);
            call.emit(Op::ImageAtomic, ty, active)
        };
        let old = match update {
            Update::Native(atomic) => perform(atomic, self.active, data[0], data.get(1).copied()),
            _ => {
                let swap =
                    |pending, new, old| perform(AtomicOp::CompareSwap, pending, new, Some(old));
                update.retry(self.resources.flow, self.active, b.constant(ty, 0), &data, swap)
            }
        };
        let [low, high] = match wide {
            true => [Op::Low, Op::High].map(|half| b.op(half, &[old])),
            false => [old, Value::ZERO],
        };
        b.vector(&[low, high, Value::ZERO, Value::ZERO])
    }

    /// The texel as the view gives it.
    fn fetch(&mut self, sample: U32<'b>) -> [U32<'b>; 4] {
        let (b, shape) = (self.b, self.view.shape);
        let mut texel = b.vector(&[Value::ZERO; 4]);
        if shape.storage {
            for level in 0..shape.levels {
                let active = self.active_in(level);
                let loaded = self.texel_call(level, sample).emit(Op::ImageLoad, Type::Vec4, active);
                texel = if level == 0 { loaded } else { select_words(active, loaded, texel) };
            }
            return self.split(texel);
        }
        let mut call = self.texel_call(0, sample);
        if !self.binding.multisampled {
            let mut level = self.address.level.unwrap_or(b.lit(0));
            if level.value != Value::ZERO && !self.resources.target.robust_image_access2 {
                let exists = level.lt(self.level_count());
                call[Operand::Coordinates] =
                    Some(exists.select(self.address.position[0], u32::MAX).value);
                level = exists.select(level, 0);
            }
            call[Operand::Level] = Some(level.value);
        }
        self.split(call.emit(Op::ImageLoad, Type::Vec4, self.active))
    }

    /// The lanes that use the storage image of a level.
    fn active_in(&self, level: u32) -> Bool<'b> {
        self.address.level.map_or(self.active, |wanted| self.active & wanted.eq(level))
    }

    fn texel_call(&mut self, level: u32, sample: U32<'b>) -> ImageCall {
        let (mut call, view_type) = (self.call(level), self.view_type());
        let layer = view_type.is_array().then_some(&self.address.layer);
        let coordinates = self.address.position[..view_type.axes()].iter().chain(layer);
        call.set_vector(Operand::Coordinates, coordinates.map(|it| it.value));
        call[Operand::Sample] = self.binding.multisampled.then_some(sample.value);
        call.coherent = self.binding.storage && self.form.has(ImageOption::Coherent);
        call
    }
}
