//! The images and samplers that a shader chooses while it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Geometry, Lookup, Shape};
use crate::ir::ImageForm;
use crate::{
    Error, ErrorKind, GuestMemory, ImageDescriptor, Phase, Plan, Resolved, SamplerDescriptor,
};

/// What the directory and shader code agree on.
///
/// The directory starts with two words for each lookup: the first word of its hash table, and the
/// number of rows less one. A row is an entry, then the words that name it. At least one row is
/// empty, with an entry of zero. A miss is the lookup's number plus one, then the name.
pub mod layout {
    use crate::descriptor::field::{Field, sampler};

    /// An entry has the element of its array from this bit up.
    pub const ELEMENT_SHIFT: u32 = 8;
    /// Below that, an image's entry has the number of its shape plus one, or this if it is null.
    pub const NULL: u32 = 0xff;
    /// A sampler's entry has bit 0 set, and the low bits of these fields: `(field, shift, width)`.
    pub const UNNORMALIZED: (Field, u32, u32) = (sampler::FORCE_UNNORMALIZED, 1, 1);
    pub const LINEAR: (Field, u32, u32) = (sampler::MAG_FILTER, 2, 1);
    pub const COMPARE: (Field, u32, u32) = (sampler::DEPTH_COMPARE, 3, 3);
    pub const TRUNCATES: (Field, u32, u32) = (sampler::TRUNC_COORD, 6, 1);

    pub const MISS_ROWS: u32 = 256;
    pub const MISS_ROW_WORDS: u32 = 9;
    /// The hash of a name starts as its first word. Each other word is mixed in by
    /// `(hash ^ hash >> 16) * MIX + word`.
    pub const MIX: u32 = 0x9e37_79b1;
}

/// An index in a table, or the words of a descriptor, padded with zeros.
type Name = [u32; 8];

/// The images and samplers that one shader chooses on the GPU, from a table or in any other way.
///
/// The shader looks each one up in [`words`](Self::words), and finds an element of a descriptor
/// array. One that is not there acts as null and is recorded, so that the next draw has it. Keep a
/// directory for each plan that [needs one](Plan::needs_directory).
#[derive(Clone, Debug, Default)]
pub struct Directory {
    read_ahead: u32,
    /// What has been missed, by lookup.
    wanted: BTreeSet<(u32, Name)>,
    words: Vec<u32>,
    /// [`Lookup::SHAPES`] lists for each lookup.
    images: Vec<Vec<ImageDescriptor>>,
    samplers: Vec<Vec<SamplerDescriptor>>,
}

impl Plan {
    /// Whether a draw has to [update](Directory::update) a directory before its key is used.
    pub fn needs_directory(&self, draw: &Resolved) -> bool {
        let lookups = &self.images.lookups;
        self.images.chooses || !lookups.is_empty() && self.is_overwritten(&draw.key)
    }
}

impl Directory {
    /// The size of the binding of kind [`DirectoryMisses`](crate::BindingKind::DirectoryMisses),
    /// which the host clears before each draw.
    pub const MISS_WORDS: usize = (layout::MISS_ROWS * layout::MISS_ROW_WORDS) as usize;

    /// One that lists up to `read_ahead` elements of each table before any is missed. A table
    /// whose end the shader does not show may be followed by rubbish.
    pub fn new(read_ahead: u32) -> Self {
        Self { read_ahead, ..Self::default() }
    }

    /// Takes what a draw left in the miss buffer, and says whether any of it is new. Misses may
    /// share a place there, so the next draw may give more.
    pub fn add_misses(&mut self, buffer: &[u32]) -> bool {
        let before = self.wanted.len();
        let (rows, _) = buffer.as_chunks::<{ layout::MISS_ROW_WORDS as usize }>();
        let misses = rows.iter().filter_map(|&[tag, name @ ..]| Some((tag.checked_sub(1)?, name)));
        self.wanted.extend(misses);
        self.wanted.len() > before
    }

    /// Lists the descriptors of a resolved draw, and puts their shapes in its key. An image that
    /// the host cannot `supply` acts as null.
    pub fn update(
        &mut self,
        plan: &Plan,
        draw: &mut Resolved,
        memory: &dyn GuestMemory,
        mut supply: impl FnMut(&ImageDescriptor) -> bool,
    ) -> Result<(), Error> {
        let error = |kind, reason| {
            Error::new(kind, Phase::Resolve, reason).in_shader(plan.stage, plan.hash)
        };
        if draw.key.0.len() != plan.default_key.0.len()
            || draw.constants.len() != plan.tape.initial.len()
        {
            return Err(error(ErrorKind::Invalid, "this plan has not resolved the draw".into()));
        }
        let lookups = &plan.images.lookups;
        self.words = vec![0; 2 * lookups.len()];
        self.images.clear();
        self.samplers.clear();
        for (index, lookup) in lookups.iter().enumerate() {
            let found = self.find(plan, index, draw, memory);
            let key = &mut draw.key.0[plan.images.lookup_at(index)];
            self.images.resize((index + 1) * Lookup::SHAPES, Vec::new());
            self.samplers.resize(index + 1, Vec::new());
            let entries = match lookup.usage {
                Some(usage) => {
                    let images = found.values().map(|&words| ImageDescriptor::new(plan.isa, words));
                    let lists = &mut self.images[index * Lookup::SHAPES..];
                    list_images(usage, images, &mut supply, key, lists).map_err(|count| {
                        let most = Lookup::SHAPES;
                        let reason = format!(
                            "one instruction chooses among {count} kinds of image; the limit is {most}"
                        );
                        error(ErrorKind::Limit, reason)
                    })?
                }
                None => {
                    let samplers = found
                        .values()
                        .map(|&[a, b, c, d, ..]| SamplerDescriptor::new(plan.isa, [a, b, c, d]));
                    list_samplers(samplers, key, &mut self.samplers[index])
                }
            };
            let names = found.keys().map(|name| &name[..lookup.name_words()]);
            self.append_table(index, 1 + lookup.name_words(), names.zip(entries));
        }
        Ok(())
    }

    /// The contents of the binding of kind [`Directory`](crate::BindingKind::Directory).
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The elements of an image binding whose source is this list.
    pub fn images(&self, list: u32) -> &[ImageDescriptor] {
        self.images.get(list as usize).map_or(&[], Vec::as_slice)
    }

    /// The elements of a sampler binding whose source is this list.
    pub fn samplers(&self, list: u32) -> &[SamplerDescriptor] {
        self.samplers.get(list as usize).map_or(&[], Vec::as_slice)
    }

    /// The descriptors of a lookup, by name. An element that cannot be read is all zeros.
    fn find(
        &self,
        plan: &Plan,
        index: usize,
        draw: &mut Resolved,
        memory: &dyn GuestMemory,
    ) -> BTreeMap<Name, [u32; 8]> {
        let (lookup, index) = (plan.images.lookups[index], index as u32);
        let wanted = self.wanted.range((index, [0; 8])..(index + 1, [0; 8])).map(|(_, name)| *name);
        let Some(table) = lookup.table else {
            // What the shader may have overwritten is most often as it was.
            let images = draw.images.iter().map(ImageDescriptor::words);
            let samplers = draw.samplers.iter().map(|sampler| name_of(&sampler.words()));
            let known: Vec<_> = match (plan.is_overwritten(&draw.key), lookup.usage) {
                (false, _) => Vec::new(),
                (true, Some(_)) => images.collect(),
                (true, None) => samplers.collect(),
            };
            let names = wanted.chain(known).map(|name| name_of(&name[..lookup.name_words()]));
            return names.map(|name| (name, name)).collect();
        };
        let (first, count) = table.locate(plan.isa, &draw.constants, lookup.words);
        let mut read = |element: u32| {
            let address = first + u64::from(element) * u64::from(table.stride);
            let mut words = [0; 8];
            let exists = u64::from(element) < count
                && memory.read(address, &mut words[..lookup.words as usize]);
            draw.reads.extend(exists.then(|| address..address + 4 * u64::from(lookup.words)));
            exists.then_some(words)
        };
        let mut found: BTreeMap<_, _> =
            (0..self.read_ahead).map_while(|at| Some((name_of(&[at]), read(at)?))).collect();
        for [element, ..] in wanted {
            found.entry(name_of(&[element])).or_insert_with(|| read(element).unwrap_or_default());
        }
        found
    }

    fn append_table<'a>(
        &mut self,
        lookup: usize,
        row_words: usize,
        rows: impl ExactSizeIterator<Item = (&'a [u32], u32)>,
    ) {
        let (start, count) = (self.words.len(), (2 * rows.len()).next_power_of_two());
        self.words[2 * lookup..][..2].copy_from_slice(&[start as u32, count as u32 - 1]);
        self.words.resize(start + count * row_words, 0);
        for (name, entry) in rows {
            let mix =
                |hash: u32, word| (hash ^ hash >> 16).wrapping_mul(layout::MIX).wrapping_add(word);
            let mut row = name.iter().copied().reduce(mix).unwrap_or(0) as usize % count;
            while self.words[start + row * row_words] != 0 {
                row = (row + 1) % count;
            }
            let row = &mut self.words[start + row * row_words..][..row_words];
            row[0] = entry;
            row[1..].copy_from_slice(name);
        }
    }
}

fn name_of(words: &[u32]) -> Name {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))
}

/// The place of a descriptor in its list, as an entry has it.
fn element<T: Copy + Eq + Hash>(item: T, list: &mut Vec<T>, places: &mut FxHashMap<T, u32>) -> u32 {
    *places.entry(item).or_insert_with(|| {
        list.push(item);
        (list.len() as u32 - 1) << layout::ELEMENT_SHIFT
    })
}

/// Sorts images into a list for each shape, and gives their entries, or else the number of shapes.
fn list_images(
    usage: ImageForm,
    images: impl Iterator<Item = ImageDescriptor>,
    supply: &mut impl FnMut(&ImageDescriptor) -> bool,
    key: &mut [u32],
    lists: &mut [Vec<ImageDescriptor>],
) -> Result<Vec<u32>, usize> {
    let shaped = images.map(|image| {
        let shape = Shape::of(usage, &image);
        let exists =
            shape.geometry == Geometry::Fmask || shape.geometry != Geometry::Null && supply(&image);
        exists.then(|| (shape.word(), image))
    });
    let shaped: Vec<_> = shaped.collect();
    let shapes = Vec::from_iter(BTreeSet::from_iter(shaped.iter().flatten().map(|it| it.0)));
    key.get_mut(..shapes.len()).ok_or(shapes.len())?.copy_from_slice(&shapes);
    key[shapes.len().max(1)..].fill(0);
    let mut places = FxHashMap::default();
    let mut entry = |(shape, image)| {
        let number = shapes.partition_point(|&other| other < shape);
        element(image, &mut lists[number], &mut places) | (number as u32 + 1)
    };
    Ok(shaped.into_iter().map(|image| image.map_or(layout::NULL, &mut entry)).collect())
}

fn list_samplers(
    samplers: impl Iterator<Item = SamplerDescriptor>,
    key: &mut [u32],
    list: &mut Vec<SamplerDescriptor>,
) -> Vec<u32> {
    let mut places = FxHashMap::default();
    let entries = samplers.map(|sampler| {
        let traits = [layout::UNNORMALIZED, layout::LINEAR, layout::COMPARE, layout::TRUNCATES]
            .map(|(field, shift, width)| (sampler.get(field) % (1 << width)) << shift);
        element(sampler, list, &mut places) | traits.iter().sum::<u32>() | 1
    });
    let entries = entries.collect();
    key[0] = list.iter().any(SamplerDescriptor::is_unnormalized).into();
    entries
}
