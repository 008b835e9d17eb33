//! The reference host: binds a request's memory to a module through the public API alone.

use std::ops::Range;

use super::host_images::Descriptors;
use super::{Bound, Dispatch};
use crate::request::State;
use crate::{BindingKind, Directory, Error, ErrorKind, Module, PageTable, Phase, Resolved, Target};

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

/// Remembers where a [`Dispatch`] has the guest's state.
#[derive(Default)]
pub struct Host {
    /// By rising address.
    runs: Vec<Run>,
    gds: Option<Range<usize>>,
    misses: Range<usize>,
    directory_misses: Range<usize>,
}

impl Host {
    /// Lays the guest's state out for a device. What the request lacks of a page or of a buffer
    /// reads as zero.
    pub fn bind(
        state: &State,
        draw: &mut Resolved,
        descriptors: &Descriptors,
        module: &Module,
        target: &Target,
        groups: [u32; 3],
    ) -> Result<(Self, Dispatch), Error> {
        let mut ranges: Vec<_> =
            state.regions.iter().map(|region| region.address..region.end()).collect();
        for binding in module.bindings() {
            if let BindingKind::Buffer { index } = binding.kind {
                draw.truncate_buffer(
                    index,
                    backed_bytes(state, draw.buffers()[index as usize].bytes()),
                );
                ranges.push(draw.buffers()[index as usize].range(target));
            }
        }
        let mut host = Self::default();
        let push_constants = module.constants().pushed(draw).collect();
        let mut dispatch = Dispatch { groups, push_constants, ..Dispatch::default() };
        dispatch.images.clone_from(&state.images);
        host.map(ranges, &mut dispatch)?;
        for region in &state.regions {
            dispatch.arena[host.words(region.address..region.end())].copy_from_slice(&region.words);
        }

        for binding in module.bindings() {
            let words = match binding.kind {
                BindingKind::Buffer { index } => {
                    host.words(draw.buffers()[index as usize].range(target))
                }
                BindingKind::Image(image) => {
                    dispatch.bindings.push(descriptors.images(image, draw, state));
                    continue;
                }
                BindingKind::Sampler(sampler) => {
                    dispatch.bindings.push(descriptors.samplers(sampler, draw));
                    continue;
                }
                BindingKind::Directory => append(&mut dispatch, descriptors.directory.words())?,
                BindingKind::DirectoryMisses => {
                    host.directory_misses = allocate(&mut dispatch, Directory::MISS_WORDS as u64)?;
                    host.directory_misses.clone()
                }
                BindingKind::Constants => {
                    append(&mut dispatch, &module.constants().overflow(draw).collect::<Vec<_>>())?
                }
                BindingKind::PageTable => host.build_page_table(&mut dispatch)?,
                BindingKind::Misses => {
                    host.misses = allocate(&mut dispatch, PageTable::MISS_WORDS as u64)?;
                    host.misses.clone()
                }
                BindingKind::Gds => host.gds.insert(append(&mut dispatch, &state.gds)?).clone(),
                BindingKind::SharedMemory { bytes_per_group } => {
                    let times =
                        |words: u64, &count: &u32| words.saturating_mul(count.max(1).into());
                    allocate(
                        &mut dispatch,
                        groups.iter().fold((bytes_per_group / 4).into(), times),
                    )?
                }
            };
            dispatch.bindings.push(Bound::Buffer(words));
        }
        Ok((host, dispatch))
    }

    /// Whether a run missed descriptors that the next attempt will have.
    pub fn learn_descriptors(&self, dispatch: &Dispatch, descriptors: &mut Descriptors) -> bool {
        descriptors.directory.add_misses(&dispatch.arena[self.directory_misses.clone()])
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

    fn build_page_table(&self, dispatch: &mut Dispatch) -> Result<Range<usize>, Error> {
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
            dispatch.pointers.push(entry);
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

/// Appends zeros to the arena.
fn allocate(dispatch: &mut Dispatch, words: u64) -> Result<Range<usize>, Error> {
    let start = dispatch.arena.len().next_multiple_of(ALIGNMENT_WORDS);
    if words.saturating_add(start as u64) > MAX_ARENA_WORDS {
        let reason =
            format!("the run needs more than {} MiB of device memory", MAX_ARENA_WORDS >> 18);
        return Err(Error::new(ErrorKind::Limit, Phase::Resolve, reason));
    }
    dispatch.arena.extend_from_slice(&vec![0; start + words as usize - dispatch.arena.len()]);
    Ok(start..dispatch.arena.len())
}

fn append(dispatch: &mut Dispatch, words: &[u32]) -> Result<Range<usize>, Error> {
    let place = allocate(dispatch, words.len() as u64)?;
    dispatch.arena[place.clone()].copy_from_slice(words);
    Ok(place)
}
