//! The image operations, lane by lane.

use std::array::from_fn;

use super::memory::{Memories, update};
use super::registers::{Registers, Words, split};
use crate::exec::texture::{Detail, Lookup, Sampling, Texel};
use crate::exec::{Bound, Dispatch};
use crate::ir::{ImageCall, Inst, Op, Operand};

/// One operation in one lane.
pub struct Lane<'a> {
    pub inst: &'a Inst,
    pub call: &'a ImageCall,
    pub registers: &'a Registers<'a>,
    pub lane: usize,
}

impl Lane<'_> {
    /// What it gives, or else what it wrongly reaches for.
    pub fn run(&self, memories: &mut Memories) -> Result<Words, String> {
        let Dispatch { bindings, images, .. } = memories.dispatch;
        let (op, call) = (self.inst.op, self.call);
        let Some(bound @ (Bound::Images(views) | Bound::TexelBuffers(views))) =
            bindings.get(usize::from(call.image))
        else {
            return Err("an image that is not bound".into());
        };
        let view = self.element(views, Operand::ImageIndex)?;
        let image = &mut images[view.image];
        let (coordinates, level) = (self.vector(Operand::Coordinates), self.word(Operand::Level));
        let axes = view.view_type.axes();
        let texel = Texel {
            position: from_fn(|axis| if axis < axes { coordinates[axis] } else { 0 }),
            layer: coordinates[axes],
            level,
            sample: self.word(Operand::Sample),
        };
        let is_unchecked = matches!(bound, Bound::TexelBuffers(_)) && !memories.robustness.buffers;
        if is_unchecked && view.bits(image, texel).is_none() {
            return Err(format!("texel {} of a buffer of {}", coordinates[0], image.size[0]));
        }
        let needs_level = op == Op::ImageSize || op == Op::ImageLoad && !memories.robustness.levels;
        if needs_level && level as usize >= view.levels.len() {
            return Err(format!("level {level} of {}", view.levels.len()));
        }
        Ok(match op {
            _ if call.residency => [1; 4],
            Op::ImageLoad => view.load(image, texel),
            Op::ImageStore => {
                view.store(image, texel, self.vector(Operand::Data));
                [0; 4]
            }
            Op::ImageAtomic => view.bits(image, texel).map_or([0; 4], |old| {
                let [data, expected] = [Operand::Data, Operand::Expected].map(|it| self.bits(it));
                let new = update(call.atomic, self.inst.ty, old as u64, data, expected);
                view.set_bits(image, texel, new.into());
                split(old as u64)
            }),
            Op::ImageSize => {
                let [x, y, z] = view.size(image, level).unwrap_or_default();
                [x, y, z, 0]
            }
            Op::ImageLevels => [image.samples.max(view.levels.len() as u32); 4],
            _ => {
                let Some(Bound::Samplers(samplers)) = bindings.get(usize::from(call.sampler))
                else {
                    return Err("a sampler that is not bound".into());
                };
                let sampler = self.element(samplers, Operand::SamplerIndex)?;
                let sampling = Sampling::new(image, view, sampler, self.lookup());
                match op {
                    Op::ImageSample => sampling.sample(),
                    Op::ImageGather => sampling.gather(call.component.into()),
                    _ => [sampling.level(), sampling.raw_level(), 0.0, 0.0].map(f32::to_bits),
                }
            }
        })
    }

    fn lookup(&self) -> Lookup {
        let floats = |operand| self.vector(operand).map(f32::from_bits);
        let float = |operand| self.call[operand].map(|_| f32::from_bits(self.word(operand)));
        let gradients = if self.call[Operand::GradientX].is_some() {
            [Operand::GradientX, Operand::GradientY].map(floats)
        } else {
            let at = |corner| {
                let lane = Lane { lane: self.lane & !3 | corner, ..*self };
                lane.vector(Operand::Coordinates).map(f32::from_bits)
            };
            let first = at(0);
            [at(1), at(2)].map(|other| from_fn(|axis| other[axis] - first[axis]))
        };
        let gradients = Detail::Gradients(gradients.map(|[x, y, z, _]| [x, y, z]));
        let offset = self.vector(Operand::Offset);
        Lookup {
            coordinates: floats(Operand::Coordinates),
            detail: float(Operand::Level).map_or(gradients, Detail::Level),
            bias: float(Operand::Bias).unwrap_or(0.0),
            min_level: float(Operand::MinLevel).unwrap_or(0.0),
            offset: from_fn(|axis| offset[axis] as i32),
            reference: float(Operand::Reference),
        }
    }

    fn element<'t, T>(&self, array: &'t [T], index: Operand) -> Result<&'t T, String> {
        let (index, count) = (self.word(index), array.len());
        array.get(index as usize).ok_or_else(|| format!("element {index} of {count} descriptors"))
    }

    /// Zero if the operand is absent, like the two below.
    fn bits(&self, operand: Operand) -> u64 {
        self.call[operand].map_or(0, |value| self.registers.read(value).at(self.lane))
    }

    fn word(&self, operand: Operand) -> u32 {
        self.bits(operand) as u32
    }

    fn vector(&self, operand: Operand) -> Words {
        let mut values = self.call.vector(operand);
        from_fn(|_| values.next().map_or(0, |it| self.registers.read(it).at(self.lane) as u32))
    }
}
