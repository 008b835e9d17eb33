//! What happens to a sample after its shader: the depth and stencil tests, and blending.

use crate::descriptor::NumberKind;
use crate::exec::draw::Drawing;
use crate::exec::texels::{pack, unpack, write_texel};
use crate::request::Frame;
use crate::request::draw::{
    Blend, BlendFactor, BlendOp, ColorTarget, Draw, PlainFormat, StencilOp,
};
use crate::{CompareOp, NumericClass};

/// The samples of all targets. Those of one texel lie together.
pub struct Merger<'a> {
    draw: &'a Draw,
    colors: Vec<Color>,
    depth: Vec<f32>,
    stencil: Vec<u8>,
}

struct Color {
    state: ColorTarget,
    format: PlainFormat,
    write_mask: u8,
    samples: Vec<u128>,
}

fn passes<T: PartialOrd>(compare: CompareOp, new: T, stored: T) -> bool {
    // Vulkan numbers the comparisons by these bits.
    let outcome =
        u8::from(new < stored) | u8::from(new == stored) << 1 | u8::from(new > stored) << 2;
    compare == CompareOp::Always || compare as u8 & outcome != 0
}

impl<'a> Merger<'a> {
    /// The targets start cleared.
    pub fn new(drawing: &Drawing<'a>, frame: &Frame) -> Self {
        let draw = drawing.draw;
        let count = draw.texels() * draw.samples as usize;
        let colors = frame.targets.iter().map(|surface| {
            let (state, format) = (draw.target(surface.index), surface.format);
            let samples = vec![pack(format, state.clear_words(format)); count];
            Color { state, format, write_mask: drawing.write_mask(surface.index), samples }
        });
        Self {
            draw,
            colors: colors.collect(),
            depth: draw.depth.as_ref().map_or(Vec::new(), |test| vec![test.clear; count]),
            stencil: draw.stencil.as_ref().map_or(Vec::new(), |test| vec![test.clear; count]),
        }
    }

    /// Runs both tests on a sample, and updates its depth and stencil values.
    pub fn test(&mut self, at: usize, depth: f32, reference: Option<u8>) -> bool {
        let depth_test = self.draw.depth.as_ref();
        let mut passed = depth_test.is_none_or(|test| passes(test.compare, depth, self.depth[at]));
        if let Some(test) = &self.draw.stencil {
            let (reference, stored) = (reference.unwrap_or(test.reference), self.stencil[at]);
            let stencil_passed = passes(test.compare, reference, stored);
            let op = match (stencil_passed, passed) {
                (false, _) => test.fail,
                (true, false) => test.depth_fail,
                (true, true) => test.pass,
            };
            passed &= stencil_passed;
            self.stencil[at] = match op {
                StencilOp::Keep => stored,
                StencilOp::Zero => 0,
                StencilOp::Replace => reference,
                StencilOp::IncrementAndClamp => stored.saturating_add(1),
                StencilOp::DecrementAndClamp => stored.saturating_sub(1),
                StencilOp::Invert => !stored,
                StencilOp::IncrementAndWrap => stored.wrapping_add(1),
                StencilOp::DecrementAndWrap => stored.wrapping_sub(1),
            };
        }
        if passed && depth_test.is_some_and(|test| test.write) {
            self.depth[at] = depth;
        }
        passed
    }

    /// Writes a sample of each target. `output` gives the channels by target and blend index.
    pub fn write(&mut self, at: usize, output: impl Fn(u32, u8) -> [u32; 4]) {
        for Color { state, format, write_mask, samples } in &mut self.colors {
            let (old, mut new) = (unpack(*format, samples[at]), output(state.index, 0));
            if let Some(blends) = state.blends() {
                let least = match format.bits.kind() {
                    NumberKind::Unorm | NumberKind::Srgb => Some(0.0),
                    NumberKind::Snorm => Some(-1.0),
                    _ => None,
                };
                let limited = |x: f32| least.map_or(x, |least| x.max(least).min(1.0));
                let floats = |words: [u32; 4]| words.map(f32::from_bits).map(limited);
                let terms = Terms {
                    src: floats(new),
                    src1: floats(output(state.index, 1)),
                    dst: floats(old),
                    constant: self.draw.blend_constant.map(limited),
                };
                new =
                    [0, 1, 2, 3].map(|channel| terms.blend(blends[channel / 3], channel).to_bits());
            }
            let kept =
                [0, 1, 2, 3].map(|at| if *write_mask >> at & 1 == 1 { new[at] } else { old[at] });
            samples[at] = pack(*format, kept);
        }
    }

    /// Floats are averaged over their samples. Everything else takes the first.
    pub fn resolve(self, frame: &mut Frame) {
        let samples = self.draw.samples as usize;
        for (Color { format, samples: all, .. }, surface) in
            self.colors.iter().zip(&mut frame.targets)
        {
            for (at, texel) in all.chunks(samples).enumerate() {
                let mean = |channel: usize| {
                    let values =
                        texel.iter().map(|&bits| f32::from_bits(unpack(*format, bits)[channel]));
                    (values.sum::<f32>() / samples as f32).to_bits()
                };
                let averages = samples > 1 && format.bits.numeric_class() == NumericClass::Float;
                let bits = if averages { pack(*format, [0, 1, 2, 3].map(mean)) } else { texel[0] };
                write_texel(&mut surface.words, at, *format, bits);
            }
        }
        for (word, depth) in
            frame.depth.iter_mut().flatten().zip(self.depth.iter().step_by(samples))
        {
            *word = depth.to_bits();
        }
        let bytes =
            frame.stencil.iter_mut().flat_map(|words| bytemuck::cast_slice_mut::<_, u8>(words));
        bytes.zip(self.stencil.iter().step_by(samples)).for_each(|(byte, value)| *byte = *value);
    }
}

/// The colours that a blend draws on.
struct Terms {
    src: [f32; 4],
    src1: [f32; 4],
    dst: [f32; 4],
    constant: [f32; 4],
}

impl Terms {
    fn blend(&self, blend: Blend, channel: usize) -> f32 {
        let (src, dst) = (self.src[channel], self.dst[channel]);
        let scaled = |value: f32, factor| match factor {
            BlendFactor::Zero => 0.0,
            _ => value * self.factor(factor, channel),
        };
        match blend.op {
            BlendOp::Add => scaled(src, blend.src) + scaled(dst, blend.dst),
            BlendOp::Subtract => scaled(src, blend.src) - scaled(dst, blend.dst),
            BlendOp::ReverseSubtract => scaled(dst, blend.dst) - scaled(src, blend.src),
            BlendOp::Min => src.min(dst),
            BlendOp::Max => src.max(dst),
        }
    }

    fn factor(&self, factor: BlendFactor, channel: usize) -> f32 {
        use BlendFactor::*;
        match factor {
            Zero => 0.0,
            One => 1.0,
            SrcColor => self.src[channel],
            OneMinusSrcColor => 1.0 - self.src[channel],
            DstColor => self.dst[channel],
            OneMinusDstColor => 1.0 - self.dst[channel],
            SrcAlpha => self.src[3],
            OneMinusSrcAlpha => 1.0 - self.src[3],
            DstAlpha => self.dst[3],
            OneMinusDstAlpha => 1.0 - self.dst[3],
            ConstantColor => self.constant[channel],
            OneMinusConstantColor => 1.0 - self.constant[channel],
            ConstantAlpha => self.constant[3],
            OneMinusConstantAlpha => 1.0 - self.constant[3],
            SrcAlphaSaturate if channel == 3 => 1.0,
            SrcAlphaSaturate => self.src[3].min(1.0 - self.dst[3]),
            Src1Color => self.src1[channel],
            OneMinusSrc1Color => 1.0 - self.src1[channel],
            Src1Alpha => self.src1[3],
            OneMinusSrc1Alpha => 1.0 - self.src1[3],
        }
    }
}
