//! Traces the T# and the S# of each image instruction.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::plan::ImageUse;
use super::{ImagePlan, Lookup, Shape};
use crate::ir::{ImageAction, ImageForm, ImageOption, Inst, Value};
use crate::resources::planner::Planner;
use crate::resources::tape::{Slot, Tape};
use crate::{ImageDescriptor, Isa};

/// Where one descriptor of one instruction comes from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// The uses or samplers of the plan that it can be.
    pub candidates: SmallVec<[u32; 2]>,
    /// For a descriptor without candidates, or whose words the shader itself may have written.
    pub lookup: Option<u32>,
    /// The scalar load whose offset is its place in the lookup's table.
    pub table_load: Option<Value>,
}

/// The origins of the T# and the S# of each instruction.
#[derive(Debug, Default)]
pub struct ImageSites {
    /// By rising value.
    origins: Vec<(Value, [Origin; 2])>,
}

impl ImageSites {
    pub fn of(&self, access: Value) -> &[Origin; 2] {
        &self.origins[self.origins.partition_point(|(value, _)| *value < access)].1
    }
}

/// A list in which equal items have one place.
struct Distinct<T> {
    items: Vec<T>,
    places: FxHashMap<T, u32>,
}

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self { items: Vec::new(), places: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Distinct<T> {
    fn place(&mut self, item: T) -> u32 {
        *self.places.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        })
    }
}

#[derive(Default)]
pub struct ImagePlanner {
    images: Distinct<[Slot; 8]>,
    uses: Distinct<ImageUse>,
    samplers: Distinct<[Slot; 4]>,
    lookups: Distinct<Lookup>,
    chooses: bool,
}

impl Planner<'_> {
    pub(in crate::resources) fn image_access(&mut self, access: Value, inst: &Inst) {
        let form = ImageForm::from_immediate(inst.imm);
        let image = self.origin(access, 1, Some(form.usage()));
        let sampler = form.action.has_sampler().then(|| self.origin(access, 2, None));
        self.trace.images.origins.push((access, [image, sampler.unwrap_or_default()]));
    }

    fn origin(&mut self, access: Value, operand: usize, usage: Option<ImageForm>) -> Origin {
        let func = self.tracer.func;
        let all: SmallVec<[Value; 8]> = func.elements(func[access].args[operand]).collect();
        let is_short = all[4..].iter().all(|&word| word == Value::ZERO);
        let words = if is_short { &all[..4] } else { &all[..] };
        let mut lookup = Lookup { table: None, words: words.len() as u32, usage };
        let mut origin = Origin::default();

        for slots in self.tracer.candidates(&all).unwrap_or_default() {
            origin.candidates.push(match usage {
                Some(usage) => {
                    let image = self.images.images.place(std::array::from_fn(|at| slots[at]));
                    self.images.uses.place(ImageUse { image, usage })
                }
                None => self.images.samplers.place(std::array::from_fn(|at| slots[at])),
            });
        }
        if origin.candidates.is_empty()
            && let Some((table, load)) = self.tracer.table(words)
        {
            (lookup.table, origin.table_load) = (Some(table), Some(load));
            self.trace.add_table_load(func, load);
        }
        self.images.chooses |= origin.candidates.is_empty();
        if origin.candidates.is_empty() || self.tracer.follows_write {
            origin.lookup = Some(self.images.lookups.place(lookup));
        }
        if origin.candidates.len() == 1 || lookup.table.is_some() {
            self.trace.resolve_operand(access, operand);
        }
        origin
    }
}

impl ImagePlanner {
    /// How many resources it has.
    pub fn len(&self) -> usize {
        self.uses.items.len() + self.samplers.items.len() + self.lookups.items.len()
    }

    /// Appends its words to the default key.
    pub fn finish(self, isa: Isa, tape: &Tape, key: &mut Vec<u32>) -> ImagePlan {
        let mut plan = ImagePlan {
            images: self.images.items,
            uses: self.uses.items,
            samplers: self.samplers.items,
            lookups: self.lookups.items,
            chooses: self.chooses,
            key_start: key.len(),
        };
        see_own_writes(&mut plan);
        for used in &plan.uses {
            let words = plan.images[used.image as usize].map(|slot| tape.constant(slot));
            // What the shader builds from constants needs no guess.
            let shape = match words.contains(&None) {
                true => Shape::likeliest(used.usage),
                false => {
                    let words = words.map(Option::unwrap_or_default);
                    Shape::of(used.usage, &ImageDescriptor::new(isa, words))
                }
            };
            key.push(shape.word());
        }
        key.resize(plan.lookup_at(plan.lookups.len()).start, 0);
        for (index, lookup) in plan.lookups.iter().enumerate() {
            key[plan.lookup_at(index).start] =
                lookup.usage.map_or(0, |usage| Shape::likeliest(usage).word());
        }
        plan
    }
}

/// A lane sees its own stores on the guest. On a host it does so only through storage images.
fn see_own_writes(plan: &mut ImagePlan) {
    let written: FxHashSet<_> =
        plan.uses.iter().filter(|used| used.usage.action.writes()).map(|used| used.image).collect();
    let written_tables: FxHashSet<_> = (plan.lookups.iter())
        .filter(|lookup| lookup.usage.is_some_and(|usage| usage.action.writes()))
        .map(|lookup| lookup.table)
        .collect();
    let known = plan.uses.iter_mut().filter(|used| written.contains(&used.image));
    let looked_up = plan.lookups.iter_mut().filter(|it| written_tables.contains(&it.table));
    let usages = known.map(|used| &mut used.usage).chain(looked_up.flat_map(|it| &mut it.usage));
    for usage in usages.filter(|usage| usage.action == ImageAction::Load) {
        usage.set(ImageOption::Coherent, true);
    }
}
