//! What a draw writes: its targets and its stream-out buffers.

use serde::{Deserialize, Serialize};

use super::draw::{ColorTarget, Draw, MAX_TARGETS, PlainFormat};
use super::schema::{Results, tolerance};
use super::value::{Number, Pattern, Words};
use super::{RequestError, invalid};
use crate::NumericClass;

/// The images are tightly packed, layer after layer and row after row, then padded to a word.
/// A multisampled one is held resolved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The width, the height and the number of layers.
    pub size: [u32; 3],
    /// By rising index.
    pub targets: Vec<Surface>,
    /// A float for each texel, if the draw has a depth test.
    pub depth: Option<Vec<u32>>,
    /// A byte for each texel, if it has a stencil test.
    pub stencil: Option<Vec<u32>>,
    pub stream_out: Vec<Vec<u32>>,
}

/// The texels of a colour target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Surface {
    pub index: u32,
    pub format: PlainFormat,
    pub words: Vec<u32>,
}

/// The words of a target or a buffer, in `expect` or in the printed state.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub(super) struct FrameResult {
    #[serde(default)]
    pub index: Number<u32>,
    pub words: Words<Pattern>,
    #[serde(default, deserialize_with = "tolerance", skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

impl PlainFormat {
    /// Four 32-bit components.
    pub fn widest(class: NumericClass) -> Self {
        let name = match class {
            NumericClass::Float => "R32G32B32A32_SFLOAT",
            NumericClass::Uint => "R32G32B32A32_UINT",
            NumericClass::Sint => "R32G32B32A32_SINT",
        };
        Self::named(name).expect("the table of formats has these")
    }
}

impl Frame {
    /// It has the targets that `draw` lists. A run adds those that the shader writes.
    pub fn new(draw: &Draw) -> Self {
        let mut frame = Self {
            size: [draw.size[0], draw.size[1], draw.layers],
            targets: Vec::new(),
            depth: draw.depth.as_ref().map(|_| vec![0; draw.texels()]),
            stencil: draw.stencil.as_ref().map(|_| vec![0; draw.texels().div_ceil(4)]),
            stream_out: draw.stream_out.iter().map(|words| words.iter().collect()).collect(),
        };
        for target in &draw.targets {
            frame.add_target(draw, target.index, NumericClass::Float);
        }
        frame
    }

    /// Checks a request's draw, and adds the targets that it expects.
    pub(super) fn of_request(draw: &Draw, expect: Option<&Results>) -> Result<Self, RequestError> {
        draw.validate()?;
        let mut frame = Self::new(draw);
        for (at, target) in expect.iter().flat_map(|expect| &expect.targets).enumerate() {
            if target.index.0 >= MAX_TARGETS {
                let reason = format!("there are {MAX_TARGETS} targets");
                return Err(invalid(format!("expect.targets[{at}].index"), reason));
            }
            frame.add_target(draw, target.index.0, NumericClass::Float);
        }
        Ok(frame)
    }

    /// Adds or replaces a target. Unless `draw` names its format, it takes numbers of `class`.
    pub fn add_target(&mut self, draw: &Draw, index: u32, class: NumericClass) {
        let format = draw.target(index).format.unwrap_or(PlainFormat::widest(class));
        let words = vec![0; (draw.texels() * format.bits.block_bytes() as usize).div_ceil(4)];
        self.targets.retain(|surface| surface.index != index);
        self.targets.push(Surface { index, format, words });
        self.targets.sort_by_key(|surface| surface.index);
    }

    pub fn target(&self, index: u32) -> Option<&Surface> {
        self.targets.iter().find(|surface| surface.index == index)
    }

    /// The words of the targets, the depth, the stencil and the stream-out buffers, in that order.
    pub fn parts(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        let targets = self.targets.iter_mut().map(|surface| &mut surface.words);
        targets.chain(&mut self.depth).chain(&mut self.stencil).chain(&mut self.stream_out)
    }

    /// Fills in the draw's part of the printed state.
    pub(super) fn report(&self, results: &mut Results) {
        let exactly = |index, words: &Vec<u32>| FrameResult {
            index: Number(index),
            words: words.iter().copied().map(Some).collect(),
            tolerance: None,
        };
        results.targets = self.targets.iter().map(|it| exactly(it.index, &it.words)).collect();
        results.depth = self.depth.as_ref().map(|words| exactly(0, words));
        results.stencil = self.stencil.as_ref().map(|words| exactly(0, words));
        results.stream_out = (0..).zip(&self.stream_out).map(|(at, it)| exactly(at, it)).collect();
    }

    /// Each part of `expect` that is about the draw: its field, and the words in that place.
    pub(super) fn expected<'a>(
        &'a self,
        expect: &'a Results,
    ) -> impl Iterator<Item = (&'static str, &'a FrameResult, Option<&'a Vec<u32>>)> {
        let targets = (expect.targets.iter())
            .map(|want| ("targets", want, self.target(want.index.0).map(|it| &it.words)));
        let buffers = (expect.stream_out.iter())
            .map(|want| ("stream_out", want, self.stream_out.get(want.index.0 as usize)));
        targets
            .chain(expect.depth.iter().map(|want| ("depth", want, self.depth.as_ref())))
            .chain(expect.stencil.iter().map(|want| ("stencil", want, self.stencil.as_ref())))
            .chain(buffers)
    }
}

impl Draw {
    /// The state of a target, listed or not.
    pub fn target(&self, index: u32) -> ColorTarget {
        let listed = self.targets.iter().find(|target| target.index == index);
        listed.cloned().unwrap_or(ColorTarget { index, ..ColorTarget::default() })
    }
}

impl ColorTarget {
    /// The bits of each channel's clear value.
    pub fn clear_words(&self, format: PlainFormat) -> [u32; 4] {
        self.clear.map(|value| match format.bits.numeric_class() {
            NumericClass::Float => (value as f32).to_bits(),
            NumericClass::Uint => value as u32,
            NumericClass::Sint => value as i32 as u32,
        })
    }
}
