//! The reference host: binds a request's memory to a module through the public API alone.

use std::ops::Range;

use super::draw::MeshCall;
use super::host_images::Descriptors;
use super::{Bound, Dispatch};
use crate::request::State;
use crate::{
    Api, BindingKind, Directory, Error, ErrorKind, Module, PageTable, Phase, Resolved, Target,
};

const PAGE: u64 = PageTable::PAGE_BYTES as u64;
/// The most that is bound of a buffer. Every device allows 128 MiB, padding included.
const MAX_BUFFER_BYTES: u64 = (128 << 20) - 2 * PAGE;
const MAX_ARENA_WORDS: u64 = 256 << 20;
/// No target needs bindings aligned to more.
const ALIGNMENT_WORDS: usize = 64;

/// Whole guest pages that lie together in the arena.
struct Run {
    guest: Range<u64>,
    first_word: usize,
}

/// A program of a run: its resolved draw, and its modules in pipeline order.
pub struct Part<'a> {
    pub draw: Resolved,
    pub descriptors: &'a Descriptors,
    pub modules: Vec<Module>,
    /// The draw, if the program is a mesh shader that assembles it.
    pub mesh: Option<MeshCall>,
}

/// Remembers where a [`Dispatch`] has the guest's state.
#[derive(Default)]
pub struct Host {
    /// By rising address.
    runs: Vec<Run>,
    gds: Option<Range<usize>>,
    misses: Range<usize>,
    /// For each part.
    directory_misses: Vec<Range<usize>>,
}

impl Host {
    /// Lays the guest's state out for a device. What the request lacks of a page or of a buffer
    /// reads as zero.
    pub fn bind(
        state: &State,
        parts: &mut [Part],
        target: &Target,
        groups: [u32; 3],
    ) -> Result<(Self, Dispatch), Error> {
        let mut ranges: Vec<_> =
            state.regions.iter().map(|region| region.address..region.end()).collect();
        let mut push_constants = Vec::new();
        for Part { draw, modules, .. } in parts.iter_mut() {
            let bindings = modules.iter().flat_map(Module::bindings);
            for index in bindings.flat_map(|binding| binding.kind.buffers()) {
                let bytes = backed_bytes(state, draw.buffers()[index as usize].bytes());
                draw.truncate_buffer(index, bytes);
                ranges.push(draw.buffers()[index as usize].range(target));
            }
            push_constants
                .extend(modules.iter().flat_map(|module| module.constants().pushed(draw)));
        }
        let mut host = Self::default();
        let mut dispatch = Dispatch { groups, push_constants, ..Dispatch::default() };
        dispatch.images.clone_from(&state.images);
        host.map(ranges, &mut dispatch)?;
        for region in &state.regions {
            dispatch.arena[host.words(region.address..region.end())].copy_from_slice(&region.words);
        }

        for part in parts {
            host.directory_misses.push(0..0);
            for module in &part.modules {
                host.fill_bindings(state, part, module, target, &mut dispatch)?;
            }
        }
        Ok((host, dispatch))
    }

    /// What all modules have in common is laid out for the first that binds it.
    fn fill_bindings(
        &mut self,
        state: &State,
        Part { draw, descriptors, mesh, .. }: &Part,
        module: &Module,
        target: &Target,
        dispatch: &mut Dispatch,
    ) -> Result<(), Error> {
        let groups = dispatch.groups;
        for binding in module.bindings() {
            let words = match binding.kind.viewed() {
                BindingKind::Buffer { index } => {
                    self.words(draw.buffers()[index as usize].range(target))
                }
                BindingKind::Buffers { .. } => {
                    let range = |index| draw.buffers()[index as usize].range(target);
                    let elements = binding.kind.buffers().map(|index| self.words(range(index)));
                    dispatch.bindings.push(Bound::Buffers(elements.collect()));
                    continue;
                }
                BindingKind::Image(image) => {
                    dispatch.bindings.push(descriptors.images(image, draw, state));
                    continue;
                }
                BindingKind::Sampler(sampler) => {
                    dispatch.bindings.push(descriptors.samplers(sampler, draw));
                    continue;
                }
                BindingKind::Directory => append(dispatch, descriptors.directory.words())?,
                BindingKind::DirectoryMisses => {
                    let misses = self.directory_misses.last_mut().expect("each part has one");
                    once(misses, || allocate(dispatch, Directory::MISS_WORDS as u64))?
                }
                BindingKind::Constants => {
                    append(dispatch, &module.constants().overflow(draw).collect::<Vec<_>>())?
                }
                BindingKind::PageTable => self.build_page_table(target, dispatch)?,
                BindingKind::Pages => match self.runs.last() {
                    Some(last) => {
                        0..last.first_word + (last.guest.end - last.guest.start) as usize / 4
                    }
                    None => allocate(dispatch, 1)?,
                },
                BindingKind::DrawParameters | BindingKind::Probe => 0..0,
                BindingKind::Misses => {
                    once(&mut self.misses, || allocate(dispatch, PageTable::MISS_WORDS as u64))?
                }
                BindingKind::Gds => {
                    once(self.gds.get_or_insert_default(), || append(dispatch, &state.gds))?
                }
                BindingKind::DrawCommand(_) if let Some(mesh) = mesh => {
                    append(dispatch, &mesh.command)?
                }
                BindingKind::Indices if let Some(mesh) = mesh => append(dispatch, &mesh.indices)?,
                BindingKind::SharedMemory { bytes_per_group } => {
                    let times =
                        |words: u64, &count: &u32| words.saturating_mul(count.max(1).into());
                    allocate(dispatch, groups.iter().fold((bytes_per_group / 4).into(), times))?
                }
                kind => unreachable!("only a Direct3D shader has a {kind:?}"),
            };
            dispatch.bindings.push(Bound::Buffer(words));
        }
        Ok(())
    }

    /// Whether a run missed descriptors that the next attempt will have.
    pub fn learn_descriptors<'a>(
        &self,
        dispatch: &Dispatch,
        parts: impl Iterator<Item = &'a mut Descriptors>,
    ) -> bool {
        parts.zip(&self.directory_misses).fold(false, |learnt, (descriptors, misses)| {
            descriptors.directory.add_misses(&dispatch.arena[misses.clone()]) | learnt
        })
    }

    /// Copies the results of a run back, and gives the addresses of the pages that it missed.
    pub fn read_back(&self, dispatch: &Dispatch, state: &mut State) -> Vec<u64> {
        for region in &mut state.regions {
            let words = self.words(region.address..region.end());
            region.words.copy_from_slice(&dispatch.arena[words]);
        }
        state.images.clone_from(&dispatch.images);
        if let Some(gds) = self.gds.clone() {
            state.gds.copy_from_slice(&dispatch.arena[gds]);
        }
        PageTable::misses(&dispatch.arena[self.misses.clone()]).map(|(page, _)| page).collect()
    }

    /// Gives the pages of `ranges` a place. Ranges that touch stay together, so aliases do.
    fn map(&mut self, mut ranges: Vec<Range<u64>>, dispatch: &mut Dispatch) -> Result<(), Error> {
        ranges.sort_by_key(|range| range.start);
        for range in ranges {
            let guest = range.start / PAGE * PAGE..range.end.next_multiple_of(PAGE);
            match self.runs.last_mut().filter(|run| guest.start <= run.guest.end) {
                Some(run) => run.guest.end = run.guest.end.max(guest.end),
                None => self.runs.push(Run { guest, first_word: 0 }),
            }
        }
        for run in &mut self.runs {
            run.first_word = allocate(dispatch, (run.guest.end - run.guest.start) / 4)?.start;
        }
        Ok(())
    }

    /// The place in the arena of guest words that were mapped.
    fn words(&self, guest: Range<u64>) -> Range<usize> {
        let run = &self.runs[self.runs.partition_point(|run| run.guest.end <= guest.start)];
        let word = |address: u64| run.first_word + ((address - run.guest.start) / 4) as usize;
        word(guest.start)..word(guest.end)
    }

    fn build_page_table(
        &self,
        target: &Target,
        dispatch: &mut Dispatch,
    ) -> Result<Range<usize>, Error> {
        let root = allocate(dispatch, PageTable::ROOT_WORDS as u64)?.start;
        let pages = self.runs.iter().flat_map(|run| run.guest.clone().step_by(PAGE as usize));
        for page in pages.filter(|page| page >> 48 == 0) {
            let (zone, in_leaf) = PageTable::indices(page);
            if dispatch.arena[root + zone] == 0 {
                let leaf = allocate(dispatch, PageTable::LEAF_WORDS as u64)?.start;
                dispatch.arena[root + zone] = (leaf - root) as u32;
            }
            let entry = root + dispatch.arena[root + zone] as usize + in_leaf;
            let offset = 4 * self.words(page..page).start as u32;
            dispatch.arena[entry] = offset | PageTable::READABLE | PageTable::WRITABLE;
            dispatch.pointers.extend((target.api == Api::Vulkan).then_some(entry));
        }
        Ok(root..dispatch.arena.len())
    }
}

/// How much of a buffer to bind: up to the last of the request's memory in it, and the rest of
/// any record that starts there.
fn backed_bytes(state: &State, buffer: Range<u64>) -> u64 {
    let end = buffer.end.min(buffer.start + MAX_BUFFER_BYTES);
    let before_end = &state.regions[..state.regions.partition_point(|region| region.address < end)];
    let last = before_end.last().filter(|region| region.end() > buffer.start);
    last.map_or(0, |region| (region.end() - buffer.start + 64 * PAGE).min(MAX_BUFFER_BYTES))
}

/// Sets a place that is still empty.
fn once(
    place: &mut Range<usize>,
    make: impl FnOnce() -> Result<Range<usize>, Error>,
) -> Result<Range<usize>, Error> {
    if place.start == place.end {
        *place = make()?;
    }
    Ok(place.clone())
}

/// Appends zeros to the arena.
pub(super) fn allocate(dispatch: &mut Dispatch, words: u64) -> Result<Range<usize>, Error> {
    let start = dispatch.arena.len().next_multiple_of(ALIGNMENT_WORDS);
    if words.saturating_add(start as u64) > MAX_ARENA_WORDS {
        let reason =
            format!("the run needs more than {} MiB of device memory", MAX_ARENA_WORDS >> 18);
        return Err(Error::new(ErrorKind::Limit, Phase::Resolve, reason));
    }
    dispatch.arena.extend_from_slice(&vec![0; start + words as usize - dispatch.arena.len()]);
    Ok(start..dispatch.arena.len())
}

pub(super) fn append(dispatch: &mut Dispatch, words: &[u32]) -> Result<Range<usize>, Error> {
    let place = allocate(dispatch, words.len() as u64)?;
    dispatch.arena[place.clone()].copy_from_slice(words);
    Ok(place)
}
