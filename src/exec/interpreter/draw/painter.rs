//! Takes a triangle through the pixel shader to the targets.

use super::super::POISON;
use super::fragments::{Face, Fragment, Fragments};
use super::invocations::{Invocations, Source};
use super::merger::Merger;
use super::raster::{mix, sample_position};
use super::{Fault, Mask, Shader, entry_of};
use crate::exec::draw::Drawing;
use crate::ir::{BuiltIn, Modes, PixelModes, Place};

pub struct Painter<'a, 'd, 's> {
    drawing: &'a Drawing<'d>,
    shader: &'a mut Shader<'s>,
    merger: &'a mut Merger<'d>,
    per_sample: bool,
    early_tests: bool,
}

impl<'a, 'd, 's> Painter<'a, 'd, 's> {
    pub fn new(
        drawing: &'a Drawing<'d>,
        shader: &'a mut Shader<'s>,
        merger: &'a mut Merger<'d>,
    ) -> Self {
        let PixelModes { per_sample, early_tests, .. } = match shader.func.setup.modes {
            Modes::Pixel(modes) => modes,
            _ => PixelModes::default(),
        };
        let per_sample = per_sample || shader.func.live_varyings().is_per_sample();
        Self { drawing, shader, merger, per_sample, early_tests }
    }

    pub fn paint(&mut self, face: &Face) -> Result<(), Fault> {
        let (draw, triangle) = (self.drawing.draw, &face.triangle);
        let covers = |point: [f64; 2]| {
            point[0] < draw.size[0].into()
                && point[1] < draw.size[1].into()
                && triangle.covers(point)
                && (draw.depth_clamp || (0.0..=1.0).contains(&triangle.depth(point)))
                && face
                    .clip_distances
                    .iter()
                    .all(|&values| mix(triangle.weights(point), values) >= 0.0)
        };
        let [columns, rows] = [0, 1].map(|axis| {
            let [least, most] = triangle.bounds[axis];
            (least as u32 & !1..draw.size[axis].min(most.ceil() as u32)).step_by(2)
        });
        let passes = if self.per_sample { draw.samples } else { 1 };
        let mut lanes = Vec::new();
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            for pass in 0..passes {
                let sample = self.per_sample.then_some(pass);
                let quad = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].map(|pixel| {
                    let mut fragment = Fragment { pixel, coverage: 0, sample };
                    for at in sample.map_or(0..draw.samples, |only| only..only + 1) {
                        let point = fragment.at(sample_position(draw.samples, at));
                        fragment.coverage |= u32::from(covers(point)) << at;
                    }
                    fragment
                });
                self.shader.group.steps += 16 * u64::from(draw.samples / passes);
                if quad.iter().any(|fragment| fragment.coverage != 0) {
                    lanes.extend(quad);
                }
                if lanes.len() == self.shader.size {
                    self.shade(face, std::mem::take(&mut lanes))?;
                }
            }
        }
        // Even with no lanes to shade, a draw that is past its steps has to stop.
        if !lanes.is_empty() || self.shader.group.steps > self.shader.group.max_steps {
            lanes.resize(lanes.len().max(4), Fragment { pixel: [0; 2], coverage: 0, sample: None });
            self.shade(face, lanes)?;
        }
        Ok(())
    }

    /// The place in the merger of each sample in `coverage`, with its number.
    fn samples(&self, face: &Face, fragment: &Fragment, coverage: u32) -> Vec<(u32, usize)> {
        let (draw, [x, y]) = (self.drawing.draw, fragment.pixel);
        let texel = (face.layer * draw.size[1] + y) * draw.size[0] + x;
        let covered = (0..draw.samples).filter(|sample| coverage >> sample & 1 != 0);
        covered.map(|sample| (sample, (texel * draw.samples + sample) as usize)).collect()
    }

    /// Gives those of the fragment's samples that pass the depth and stencil tests.
    fn test(
        &mut self,
        face: &Face,
        fragment: &Fragment,
        depth: Option<f32>,
        reference: Option<u8>,
    ) -> u32 {
        let draw = self.drawing.draw;
        let [near, far] = if draw.depth_clamp { face.depth_range } else { [0.0, 1.0] };
        let mut passed = 0;
        for (sample, at) in self.samples(face, fragment, fragment.coverage) {
            let own = || face.depth(fragment.at(sample_position(draw.samples, sample)));
            let depth =
                depth.unwrap_or_else(own).max(near.min(far) as f32).min(near.max(far) as f32);
            passed |= u32::from(self.merger.test(at, depth, reference)) << sample;
        }
        passed
    }

    fn shade(&mut self, face: &Face, mut lanes: Vec<Fragment>) -> Result<(), Fault> {
        if self.early_tests {
            for fragment in &mut lanes {
                fragment.coverage = self.test(face, fragment, None, None);
            }
        }
        let helpers = lanes.iter().rfold(0, |mask, it| mask << 1 | Mask::from(it.coverage == 0));
        let samples = self.drawing.draw.samples;
        let fragments = Fragments { face: face.clone(), samples, lanes: lanes.clone() };
        let source = (Source::Fragments(fragments.into()), lanes.len());
        let first = || format!("pixel {:?} of primitive {}", lanes[0].pixel, face.id);
        let Invocations { helpers, outputs, .. } = self.shader.run(source, helpers, first)?;

        let table = &self.shader.func.varyings.outputs;
        for (lane, (mut fragment, values)) in lanes.into_iter().zip(outputs).enumerate() {
            let written = |which| entry_of(table, which).map(|entry| values[entry][0]);
            let is_kept = helpers >> lane & 1 == 0;
            fragment.coverage &=
                if is_kept { written(BuiltIn::SampleMask).unwrap_or(!0) } else { 0 };
            if !self.early_tests {
                let depth = written(BuiltIn::Depth).map(f32::from_bits);
                let reference = written(BuiltIn::StencilReference).map(|word| word as u8);
                fragment.coverage = self.test(face, &fragment, depth, reference);
            }
            let color = |target: u32, blend_index: u8| {
                let mut channels = [POISON; 4];
                for (output, words) in table.iter().zip(&values) {
                    if (output.place, output.blend_index) == (Place::Location(target), blend_index)
                    {
                        let count = usize::from(output.components);
                        channels[output.first_component.into()..][..count]
                            .copy_from_slice(&words[..count]);
                    }
                }
                channels
            };
            for (_, at) in self.samples(face, &fragment, fragment.coverage) {
                self.merger.write(at, color);
            }
        }
        Ok(())
    }
}
