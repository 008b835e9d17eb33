//! What needs the inside: other releases' entries, and stored bytes that are not what they were.
//! `tests/cache` has the rest.

use std::fs;

use super::*;
use crate::testing::assemble;
use crate::{ComputeState, Directory, Isa, PixelState, Resolved, StageState, WaveSize};

const DXBC: &[u8] = include_bytes!("../../tests/dxbc/shaders/colour.ps_4_0.dxbc");
/// Written by `fill` in the first release. It never changes.
const FIRST_RELEASE: &[u8] = include_bytes!("../../tests/cache/wavelift-1.redb");
const LIMIT: u64 = 1 << 24;
const CALLEE: u64 = 0x5_0000;

/// Has a guard, arithmetic, buffers and a table of them, an image, a sampler and a table of images.
const RICH: &str = "
    s_mov_b32 s4, 0x50000; s_mov_b32 s5, 0; s_swappc_b64 s[6:7], s[4:5]
    s_load_dwordx4 s[8:11], s[0:1], 0
    s_add_u32 s8, s8, s2
    s_load_dwordx8 s[12:19], s[0:1], 32
    s_load_dwordx4 s[20:23], s[0:1], 16
    image_sample_lz v2, v[0:1], s[12:19], s[20:23] dmask:1 dim:SQ_RSRC_IMG_2D
    buffer_store_format_x v2, v0, s[8:11], 0 idxen
    v_readfirstlane_b32 s3, v2
    s_lshl_b32 s3, s3, 5
    s_load_dwordx8 s[12:19], s[0:1], s3
    image_load v3, v[0:1], s[12:19] dmask:1 dim:SQ_RSRC_IMG_2D
    s_and_b32 s3, s3, 0x20
    s_load_dwordx4 s[8:11], s[0:1], s3
    buffer_store_dword v3, v0, s[8:11], 0 offen
    s_endpgm";

/// A callee that only returns, and elsewhere words that pass for any descriptor.
fn memory(address: u64, words: &mut [u32]) -> bool {
    let descriptor = [0x1000, 56 << 20, 0x40, 0x9101_6fac, 0, 0, 0, 0];
    for (word, at) in words.iter_mut().zip(address as usize / 4..) {
        *word = if address == CALLEE { 0xbe80_2006 } else { descriptor[at % 8] };
    }
    true
}

fn rich(code: &[u32]) -> Program<'_> {
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    Program { user_data_count: 3, ..Program::new(Isa::Rdna2, code, state) }
}

fn draw(plan: &Plan) -> Result<Resolved, Error> {
    let mut draw = Resolved::new();
    plan.resolve(&[0x8000, 0, 4], &memory, &mut draw)?;
    Directory::new(2).update(plan, &mut draw, &memory, |_| true)?;
    Ok(draw)
}

/// Asks for four variants of three shaders, each in a descriptor set of its own.
fn fill(cache: &Cache) {
    let in_set = |set| {
        let mut options = Options::default();
        (options.layout.set, options.direct3d.sets[0]) = (set, set);
        options.pipeline.pixel.targets[0].order = [2, 1, 0, 3];
        options
    };
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, RICH);
    let shader = cache.lift(&rich(&code), &memory).unwrap();
    for set in [0, 1] {
        shader.compile(draw(shader.plan()).unwrap().key(), &in_set(set)).unwrap();
    }
    let code = assemble(Isa::Gcn2, WaveSize::Wave64, "exp mrt0 v0, v1, v0, v1 done vm; s_endpgm");
    let pixel = Program::new(Isa::Gcn2, &code, StageState::Pixel(PixelState::new(2)));
    let shader = cache.lift(&pixel, &memory).unwrap();
    shader.compile(shader.plan().default_key(), &in_set(2)).unwrap();
    cache.link_dxbc(&[DXBC], &in_set(3)).unwrap();
}

fn sets(cache: &Cache) -> Vec<u32> {
    let mut sets: Vec<_> = cache.entries().map(|entry| entry.options.layout.set).collect();
    sets.sort_unstable();
    sets
}

#[test]
fn after_an_upgrade_a_rebuild_makes_the_next_start_warm() {
    let folder = tempfile::tempdir().unwrap();
    fill(&Cache::open_as(Release::new(0), folder.path(), LIMIT).unwrap());
    let cache = Cache::open(folder.path(), LIMIT).unwrap();
    assert!(sets(&cache).is_empty(), "another release's modules are never served");

    let mut told = Vec::new();
    cache.rebuild(|done, total| {
        told.push((done, total));
        done < 1
    });
    std::thread::scope(|threads| {
        threads.spawn(|| {
            cache.rebuild(|done, total| {
                told.push((done, total));
                true
            });
        });
    });
    assert_eq!(told, [(0, 3), (1, 3), (0, 2), (1, 2)]);
    assert_eq!(cache.0.store.names(&[]).len(), 3 + 4, "the old entries are gone");
    drop(cache);

    let cache = Cache::open(folder.path(), LIMIT).unwrap();
    fill(&cache);
    assert_eq!(cache.statistics(), Statistics { hits: 6, ..Statistics::default() });
}

#[test]
fn the_first_release_s_file_still_opens_and_rebuilds() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(file::FILE_NAME), FIRST_RELEASE).unwrap();
    let cache = Cache::open(folder.path(), LIMIT).unwrap();
    cache.rebuild(|_, _| true);
    assert_eq!((sets(&cache), cache.statistics().resets), (vec![0, 1, 2, 3], 0));
    assert!(cache.entries().all(|it| it.options.pipeline.pixel.targets[0].order == [2, 1, 0, 3]));
}

/// Each byte of `bytes` changed in several ways, and each of its prefixes.
fn mutants(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).flat_map(move |at| {
        let changed = [0, 1, 0x7f, 0xff, bytes[at].wrapping_add(1), bytes[at] ^ 0x20];
        let with = move |byte| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
        changed.map(with).into_iter().chain([bytes[..at].to_vec()])
    })
}

#[test]
fn a_plan_comes_back_whole_and_no_other_bytes_make_it_panic() {
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, RICH);
    let plan = crate::lift(&rich(&code), &memory).unwrap().plan;
    let bytes = plan.to_stored();
    let read = |bytes: &[u8]| Plan::read(&mut &bytes[..]).filter(Plan::is_whole);
    assert_eq!(format!("{:?}", read(&bytes).unwrap()), format!("{plan:?}"));
    let accepted = mutants(&bytes).filter_map(|bytes| read(&bytes));
    assert!(accepted.filter(|plan| draw(plan).is_ok()).count() > 100);
}

#[test]
fn modules_come_back_whole_and_no_other_bytes_make_them_panic() {
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, RICH);
    let shader = crate::lift(&rich(&code), &memory).unwrap();
    let draw = draw(shader.plan()).unwrap();
    let mut modules = shader.compile(draw.key(), &Options::default()).unwrap();
    modules.push(dxbc::compile(DXBC, &Options::default()).unwrap());
    modules.iter_mut().for_each(|module| module.spirv.truncate(5));
    assert!(modules[0].forced_by().is_some());
    let bytes = modules.to_stored();
    assert_eq!(format!("{:?}", read_modules(&mut &bytes[..]).unwrap()), format!("{modules:?}"));
    for module in mutants(&bytes).filter_map(|bytes| read_modules(&mut &bytes[..])).flatten() {
        let constants = module.constants();
        assert_eq!(constants.push_range().len(), 4 * constants.pushed(&draw).len());
        assert!(module.provenance().to_string().contains("shader"));
    }
}
