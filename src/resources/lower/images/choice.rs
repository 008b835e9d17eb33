//! Which views and samplers an instruction may use, and in which lanes it uses each.

use smallvec::SmallVec;

use super::Resources;
use crate::descriptor::field::Field;
use crate::ir::{Access, AtomicOp, Bool, F32, ImageForm, Op, Type, U32, Value};
use crate::resources::images::{Lookup, Origin, Shape, layout};
use crate::resources::tape::Slot;
use crate::{BindingKind, DescriptorSource, Error, ErrorKind, Feature, Phase};

/// An S# has its levels in fixed point.
const LEVEL_STEP: f32 = 1.0 / 256.0;

#[derive(Clone, Copy)]
pub struct View<'b> {
    pub shape: Shape,
    pub source: DescriptorSource,
    pub element: Option<Value>,
    pub chosen: Bool<'b>,
}

#[derive(Clone, Copy)]
pub struct Sampler<'b> {
    pub source: DescriptorSource,
    pub element: Option<Value>,
    pub chosen: Bool<'b>,
    pub unnormalized: Bool<'b>,
    state: SamplerState<'b>,
}

#[derive(Clone, Copy)]
enum SamplerState<'b> {
    Known([Slot; 4]),
    Entry(U32<'b>),
}

impl<'b> Resources<'b> {
    pub(super) fn views(
        &mut self,
        origin: &Origin,
        form: ImageForm,
        words: &[Value],
        active: Bool<'b>,
    ) -> Result<SmallVec<[View<'b>; 2]>, Error> {
        let (plan, key) = (&self.plan.images, &self.key.0);
        let shape = |word| {
            let reason = "the key gives an image a shape that its instruction cannot have";
            Shape::from_word(form, word)
                .ok_or_else(|| Error::new(ErrorKind::Invalid, Phase::Compile, reason))
        };
        let image = |&used: &u32| plan.uses[used as usize].image;
        let slots: SmallVec<[_; 2]> =
            origin.candidates.iter().map(|used| &plan.images[image(used) as usize][..]).collect();
        if let Some(lookup) = self.lookup_for(origin, &slots) {
            let entry = self.look_up(lookup, origin, words, active)?;
            let element = Some((entry >> layout::ELEMENT_SHIFT).value);
            let shapes = (0..).zip(&key[plan.lookup_at(lookup)]).filter(|&(_, &word)| word != 0);
            let view = |(number, &word): (u32, _)| {
                let source = DescriptorSource::Directory((lookup * Lookup::SHAPES) as u32 + number);
                let chosen = (entry & layout::NULL).eq(number + 1);
                Ok(View { shape: shape(word)?, source, element, chosen })
            };
            return shapes.map(view).collect();
        }
        let view = |(used, chosen)| {
            let source = DescriptorSource::Resolved(image(used));
            Ok(View {
                shape: shape(key[plan.use_at(*used as usize)])?,
                source,
                element: None,
                chosen,
            })
        };
        origin.candidates.iter().zip(self.choose(words, &slots)).map(view).collect()
    }

    pub(super) fn samplers(
        &mut self,
        origin: &Origin,
        words: &[Value],
        active: Bool<'b>,
    ) -> Result<SmallVec<[Sampler<'b>; 2]>, Error> {
        let (b, plan, key) = (self.b, &self.plan.images, &self.key.0);
        let slots: SmallVec<[_; 2]> =
            origin.candidates.iter().map(|&index| &plan.samplers[index as usize][..]).collect();
        if let Some(lookup) = self.lookup_for(origin, &slots) {
            let entry = self.look_up(lookup, origin, words, active)?;
            let may_be_unnormalized = b.lit(key[plan.lookup_at(lookup).start] != 0);
            return Ok(SmallVec::from_slice(&[Sampler {
                source: DescriptorSource::Directory(lookup as u32),
                element: Some((entry >> layout::ELEMENT_SHIFT).value),
                chosen: entry.ne(0),
                unnormalized: may_be_unnormalized & entry.bit(layout::UNNORMALIZED.1),
                state: SamplerState::Entry(entry),
            }]));
        }
        let sampler = |(&index, chosen): (&u32, _)| Sampler {
            source: DescriptorSource::Resolved(index),
            element: None,
            chosen,
            unnormalized: b.lit(key[plan.sampler_at(index as usize)] != 0),
            state: SamplerState::Known(plan.samplers[index as usize]),
        };
        Ok(origin.candidates.iter().zip(self.choose(words, &slots)).map(sampler).collect())
    }

    /// One of the fields of an S# that a directory's entry has too.
    pub(super) fn sampler_field(
        &mut self,
        sampler: &Sampler<'b>,
        (field, shift, width): (Field, u32, u32),
    ) -> U32<'b> {
        let bits = field.bits(self.plan.isa);
        match sampler.state {
            SamplerState::Known(slots) => self.word(slots[bits.word]).field(bits.shift, width),
            SamplerState::Entry(entry) => entry.field(shift, width),
        }
    }

    /// The least and the greatest level that a sampler reads. The directory does not tell.
    pub(super) fn sampler_levels(&mut self, sampler: &Sampler<'b>) -> Option<[F32<'b>; 2]> {
        use crate::descriptor::field::sampler::{MAX_LOD, MIN_LOD, MIP_FILTER};
        let SamplerState::Known(slots) = sampler.state else { return None };
        let [least, most, filter] = [MIN_LOD, MAX_LOD, MIP_FILTER].map(|field| {
            let bits = field.bits(self.plan.isa);
            self.word(slots[bits.word]).field(bits.shift, bits.width)
        });
        let level =
            |fixed| filter.ne(0).select::<u32>(fixed, 0).unary::<f32>(Op::UToF32) * LEVEL_STEP;
        Some([least, most].map(level))
    }

    /// What a sampler adds to each level. The directory does not tell, and WebGPU and Metal have none.
    pub(super) fn sampler_bias(&mut self, sampler: &Sampler<'b>) -> Option<F32<'b>> {
        let SamplerState::Known(slots) = sampler.state else { return None };
        let bits = crate::descriptor::field::sampler::LOD_BIAS.bits(self.plan.isa);
        (self.target.api == crate::Api::Vulkan).then(|| {
            let fixed = self.word(slots[bits.word]).signed_field(bits.shift, bits.width);
            fixed.unary::<f32>(Op::SToF32) * LEVEL_STEP
        })
    }

    fn lookup_for(&self, origin: &Origin, candidates: &[&[Slot]]) -> Option<usize> {
        let is_known = !candidates.is_empty() && !candidates.iter().any(|it| self.is_stale(it));
        origin.lookup.filter(|_| !is_known).map(|lookup| lookup as usize)
    }

    /// The directory's entry for a descriptor. Where it has none, gives zero and records a miss.
    fn look_up(
        &mut self,
        number: usize,
        origin: &Origin,
        words: &[Value],
        active: Bool<'b>,
    ) -> Result<U32<'b>, Error> {
        if !self.target.supports(Feature::DescriptorIndexing) {
            let reason = format!(
                "the shader chooses an image or a sampler as it runs, and the target lacks {}",
                Feature::DescriptorIndexing
            );
            return Err(Error::new(ErrorKind::MissingFeature, Phase::Compile, reason));
        }
        let (b, lookup, number) = (self.b, self.plan.images.lookups[number], number as u32);
        let name: SmallVec<[U32; 8]> = match lookup.table.zip(origin.table_load) {
            Some((table, load)) => {
                let offset = b.val::<u32>(self.table_offsets[&load]);
                SmallVec::from_slice(&[offset.binary(Op::UDiv, table.stride)])
            }
            None => words[..lookup.name_words()].iter().map(|&word| b.val(word)).collect(),
        };
        let mix = |hash: U32<'b>, &word| (hash ^ hash >> 16) * layout::MIX + word;
        let hash = name[1..].iter().fold(name[0], mix);
        let directory = Access::new(self.binder.bind_once(BindingKind::Directory, false));
        let read = |index: U32<'b>| b.val::<u32>(b.load(directory, Type::B32, b.lit(true), index));
        let [start, last_row] = [0, 1].map(|at| read(b.lit(2 * number + at)));

        b.begin_loop(Value::TRUE);
        let probe = b.val::<u32>(b.param(hash.value, false, 0));
        let row = start + (probe & last_row) * (1 + name.len() as u32);
        let entry = read(row);
        let differences = (1..).zip(&name).map(|(at, &word)| read(row + at) ^ word);
        let is_other = entry.ne(0) & differences.fold(b.lit(0), |all, bits| all | bits).ne(0);
        b.set_next(probe.value, is_other.select(probe + 1, probe).value);
        let repeat = b.end_loop(self.flow.branch(is_other));
        let entry = b.val::<u32>(b.exit(repeat, entry.value));

        // The first lane to claim a row fills it, so that two names never mix.
        let misses = self.binder.bind_once(BindingKind::DirectoryMisses, true);
        let missed = active & entry.eq(0);
        let row = ((hash + number * 61) & (layout::MISS_ROWS - 1)) * layout::MISS_ROW_WORDS;
        let claim = [b.lit(number + 1).value, Value::ZERO];
        let owner = b.atomic(Access::atomic(misses, AtomicOp::CompareSwap), missed, row, &claim);
        let claimed = missed & b.val::<u32>(owner).eq(0);
        for (at, word) in (1..).zip(&name) {
            b.store(Access::new(misses), claimed, row + at, word.value);
        }
        Ok(entry)
    }
}
