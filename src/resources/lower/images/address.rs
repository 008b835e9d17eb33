//! Takes apart the address registers of an image instruction.

use super::Geometry;
use crate::ir::{Builder, F32, ImageForm, ImageOption, U32, Value};
use crate::passes::arithmetic::f16_to_f32;
use crate::{ImageType, Target};

/// The parts of an address, at full width. Those of the body are floats if there is a sampler.
#[derive(Clone, Copy)]
pub struct Address<'b> {
    pub direction: Option<[F32<'b>; 3]>,
    pub offset: Option<U32<'b>>,
    pub bias: Option<F32<'b>>,
    pub reference: Option<F32<'b>>,
    pub gradients: Option<[[F32<'b>; 3]; 2]>,
    /// What the address lacks is zero. A layer stands in for a depth, and a depth for a layer.
    pub position: [U32<'b>; 3],
    pub layer: U32<'b>,
    pub sample: U32<'b>,
    pub level: Option<U32<'b>>,
    pub min_level: Option<F32<'b>>,
}

struct Reader<'a, 'b> {
    b: &'b Builder,
    words: &'a [Value],
    target: &'a Target,
    float: bool,
    /// How many halves of words have been read.
    halves: usize,
}

impl<'b> Reader<'_, 'b> {
    /// The next component, from a word or from half of one.
    fn next(&mut self, is_half: bool) -> U32<'b> {
        let word = self.b.val::<u32>(self.words.get(self.halves / 2).map_or(Value::ZERO, |&it| it));
        let shift = self.halves as u32 % 2 * 16;
        self.halves += if is_half { 1 } else { 2 };
        match (is_half, self.float) {
            (false, _) => word,
            (true, false) => word.field(shift, 16),
            (true, true) => f16_to_f32(word >> shift, self.target).cast(),
        }
    }

    /// Up to three components, which leave the rest of their last word unused.
    fn group(&mut self, count: u8, is_half: bool) -> [F32<'b>; 3] {
        let zero = self.b.lit(0.0);
        let group = [0, 1, 2].map(|at| if at < count { self.next(is_half).cast() } else { zero });
        self.halves = self.halves.next_multiple_of(2);
        group
    }
}

impl<'b> Address<'b> {
    pub fn parse(
        b: &'b Builder,
        form: ImageForm,
        geometry: Geometry,
        words: &[Value],
        target: &Target,
    ) -> Self {
        use ImageOption::*;
        let layout = ImageType::decode(form.layout.into()).unwrap_or(geometry.layout());
        let mut reader = Reader { b, words, target, float: form.action.has_sampler(), halves: 0 };
        let (axes, is_half, zero) = (layout.axes(), form.has(HalfAddress), b.lit(0));

        let direction = form.has(Direction).then(|| reader.group(3, false));
        let offset = form.has(Offset).then(|| reader.next(false));
        let bias = form.has(Bias).then(|| reader.group(1, is_half)[0]);
        let reference = form.has(Compare).then(|| reader.next(false).cast());
        let gradients = form
            .has(Gradients)
            .then(|| [(); 2].map(|()| reader.group(axes, form.has(HalfGradients))));

        let mut next_if = |present: bool| present.then(|| reader.next(is_half));
        let [x, y, z] = [0, 1, 2].map(|axis| next_if(axis < axes));
        let layer = next_if(layout.is_layered()).or(z).unwrap_or(zero);
        Self {
            direction,
            offset,
            bias,
            reference,
            gradients,
            position: [x.unwrap_or(zero), y.unwrap_or(zero), layer],
            layer,
            sample: next_if(layout.is_multisampled()).unwrap_or(zero),
            level: next_if(form.has(Level)),
            min_level: next_if(form.has(Clamp)).map(U32::cast),
        }
    }
}
