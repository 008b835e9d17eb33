//! How the cache stores a plan.

use super::buffer::{BufferPlan, Usage};
use super::buffer_table::BufferTable;
use super::images::{ImagePlan, ImageUse, Lookup};
use super::origin::Table;
use super::tape::{Action, Address, Computation, Load, Slot, Step, Tape};
use super::{ConstantBlock, Key, Plan};
use crate::front::amd::{Guard, Pointer};
use crate::ir::{Denormals, ImageForm, Op, Type};
use crate::stored::{choices, records, stored_as};

records! {
    Plan {
        isa, stage, hash, lanes, scratch_bytes, guards, tape, buffers, tables, images, default_key,
        overwritten_at,
    }
    Guard { address, words, pointer }
    Tape { initial, user_data_count, steps, denormals }
    Denormals { keep_f32, keep_f64 }
    Step { action, result, words }
    Computation { op, operands, types }
    Load { address, certain, follows_write, at }
    Address { base, records, offset, displacement }
    BufferPlan { words, usage, derived, shape_at }
    Usage { written, scalar, vector, indexed, partial, own_format, small_components }
    BufferTable { buffers, stride }
    ImagePlan { images, uses, samplers, lookups, chooses, key_start }
    ImageUse { image, usage }
    Lookup { table, words, usage }
    Table { first, stride, last_index }
    ConstantBlock { sources, push_offset, push_words }
}

choices! {
    Pointer { Anywhere(word) = 0, Fixed(word) = 1 }
    Action { Compute(computation) = 0, Load(load) = 1 }
    Type { Void = 0, Bool = 1, B32 = 2, B64 = 3, Vec2 = 4, Vec3 = 5, Vec4 = 6, Tuple = 7 }
}

stored_as! {
    Key as Vec<u32>: |key| key.0, |words| Some(Self(words));
    Slot as u32: |slot| slot.0, |index| Some(Self(index));
    ImageForm as u64: |form| form.to_immediate(), |bits| Some(Self::from_immediate(bits));
    Op as String: |op| op.name().into(), |name| {
        Self::ALL.iter().copied().find(|op| op.name() == name)
    };
}

impl Plan {
    /// The hash of its shader's code, and that shader's stage.
    pub(crate) fn shader(&self) -> (u64, crate::Stage) {
        (self.hash, self.stage)
    }

    /// Whether everything that `resolve` indexes is there. People pass cache files around, so a
    /// checksum does not prove that a plan came from the planner.
    pub(crate) fn is_whole(&self) -> bool {
        let Self { tape, buffers, tables, images, guards, .. } = self;
        let fits = |slot: Slot, words: usize| slot.index() + words <= tape.initial.len();
        let all_fit = |slots: &[Slot]| slots.iter().all(|&slot| fits(slot, 1));
        let address_fits =
            |it: Address| all_fit(&it.base) && all_fit(it.records.as_slice()) && fits(it.offset, 1);
        let in_key = |at: usize, words| at.saturating_add(words) <= self.default_key.0.len();
        let step_fits = |step: &Step| match step.action {
            Action::Load(load) => address_fits(load.address),
            Action::Compute(Computation { op, operands, types }) => {
                let operand_fits = |(slot, ty)| match ty {
                    Type::Void => true,
                    _ => fits(slot, 1 + usize::from(ty == Type::B64)),
                };
                op.is_pure() && operands.into_iter().zip(types).all(operand_fits)
            }
        };
        let buffer_fits = |it: &BufferPlan| {
            all_fit(&it.words)
                && fits(it.derived, 4)
                && (!it.usage.vector || in_key(it.shape_at, 2))
        };
        let lookup_fits = |it: &Lookup| {
            (1..=8).contains(&it.words)
                && it.table.is_none_or(|table| address_fits(table.first) && table.stride >= 4)
        };
        let image_words =
            images.uses.len() + images.samplers.len() + images.lookups.len() * Lookup::SHAPES;

        self.default_key.is_current()
            && tape.user_data_count <= tape.initial.len()
            && guards.iter().all(|guard| guard.address >> 48 == 0)
            && tape
                .steps
                .iter()
                .all(|it| fits(it.result, it.words.max(1) as usize) && step_fits(it))
            && buffers.iter().all(buffer_fits)
            && tables.iter().all(|it| !it.buffers.is_empty() && it.buffers.end <= buffers.len())
            && all_fit(images.images.as_flattened())
            && all_fit(images.samplers.as_flattened())
            && images.uses.iter().all(|used| (used.image as usize) < images.images.len())
            && images.lookups.iter().all(lookup_fits)
            && in_key(images.key_start, image_words)
            && self.overwritten_at.is_none_or(|at| in_key(at, tape.loads().count().div_ceil(32)))
    }
}

impl ConstantBlock {
    pub(crate) fn is_whole(&self) -> bool {
        self.push_words <= self.sources.len()
            && self.push_offset.checked_add(4 * self.push_words as u32).is_some()
    }
}
