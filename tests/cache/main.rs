//! The disk cache as an emulator uses it.

mod faults;

use std::path::{Path, PathBuf};

use wavelift::cache::Cache;
use wavelift::{
    ComputeState, ErrorKind, Isa, Module, NoMemory, Options, Program, Resolved, Stage, StageState,
    VertexState, dxbc,
};

const LIMIT: u64 = 1 << 24;
const END: u32 = 0xbf81_0000;
/// `buffer_store_dword v1, v0, s[0:3], 0 offen`
const STORE: [u32; 2] = [0xe070_1000, 0x8000_0100];

/// A shader that stores its number.
fn code(number: u32) -> [u32; 5] {
    [0x7e02_02ff, number, STORE[0], STORE[1], END]
}

fn program(code: &[u32]) -> Program<'_> {
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    let mut program = Program::new(Isa::Rdna2, code, state);
    program.user_data_count = 4;
    program
}

fn through(cache: &Cache, program: &Program, options: &Options) -> Vec<Module> {
    let shader = cache.lift(program, &NoMemory).unwrap();
    shader.compile(shader.plan().default_key(), options).unwrap()
}

/// Checks that the cache gives for a program all that the library gives without it.
fn check_program(cache: &Cache, program: &Program, options: &Options) {
    let shader = wavelift::lift(program, &NoMemory).unwrap();
    let expected = shader.compile(shader.plan().default_key(), options).unwrap();
    assert_eq!(format!("{:?}", through(cache, program, options)), format!("{expected:?}"));
}

fn check(cache: &Cache, numbers: impl IntoIterator<Item = u32>) {
    for number in numbers {
        check_program(cache, &program(&code(number)), &Options::default());
    }
}

/// How many lifts and compiles it has made.
fn work(cache: &Cache) -> (u64, u64) {
    (cache.statistics().lifts, cache.statistics().compiles)
}

fn open(folder: impl AsRef<Path>) -> Cache {
    Cache::open(folder, LIMIT).unwrap()
}

fn file(folder: impl AsRef<Path>) -> PathBuf {
    folder.as_ref().join("wavelift-1.redb")
}

#[test]
fn a_warm_start_lifts_and_compiles_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let shaders = ["cover.vs_5_0", "reordered.ps_5_0"].map(|name| {
        std::fs::read(format!("{}/tests/dxbc/shaders/{name}.dxbc", env!("CARGO_MANIFEST_DIR")))
    });
    let shaders = shaders.each_ref().map(|bytes| &bytes.as_ref().unwrap()[..]);
    let linked = format!("{:?}", dxbc::link(&shaders, &Options::default()).unwrap());
    for expected in [(3, 4), (0, 0)] {
        let cache = open(&folder);
        check(&cache, [1, 2, 3, 2]);
        assert_eq!(format!("{:?}", cache.link_dxbc(&shaders, &<_>::default()).unwrap()), linked);
        assert_eq!(work(&cache), expected);
    }
}

#[test]
fn state_key_and_options_each_make_another_entry() {
    let folder = tempfile::tempdir().unwrap();
    check(&open(&folder), [1]);
    let (cache, code, mut options) = (open(&folder), code(1), Options::default());

    options.target.robust_buffer_access2 = false;
    check_program(&cache, &program(&code), &options);
    assert_eq!(work(&cache), (1, 1), "a new variant needs its shader lifted");

    let (shader, mut draw) = (cache.lift(&program(&code), &NoMemory).unwrap(), Resolved::new());
    shader.plan().resolve(&[0x1000, 16 << 16, 64, 0x1101_6fac], &NoMemory, &mut draw).unwrap();
    shader.compile(draw.key(), &options).unwrap();
    assert_eq!(work(&cache), (2, 2));

    let mut smaller = program(&code);
    smaller.state = StageState::Compute(ComputeState::new([32, 1, 1]));
    check_program(&cache, &smaller, &options);
    assert_eq!((work(&cache), cache.entries().count()), ((3, 3), 4));
}

#[test]
fn a_shader_that_has_moved_is_lifted_again_only_if_it_reads_its_address() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(&folder);
    // `s_getpc_b64 s[4:5]`, or `s_call_b64 s[4:5], 0`; then `v_mov_b32 v1, s4`.
    let leaking = [0xbe84_1f00, 0xbb04_0000].map(|it| [it, 0x7e02_0204, STORE[0], STORE[1], END]);
    for (code, lifts) in [(code(1), 1), (leaking[0], 3), (leaking[1], 5)] {
        for address in [0x1_0000, 0x2_0345_6700, 0x1_0000] {
            let mut program = program(&code);
            program.address = address;
            check_program(&cache, &program, &Options::default());
        }
        assert_eq!(work(&cache), (lifts, lifts));
    }
}

#[test]
fn a_vertex_program_has_an_entry_for_each_fetch_shader_wherever_they_lie() {
    // `s_swappc_b64 s[0:1], s[0:1]`, `exp pos0 v4, v4, v4, v4 done`
    let code = [0xbe80_2100, 0xf800_08cf, 0x0404_0404, END];
    let folder = tempfile::tempdir().unwrap();
    for (base, expected) in [(0x10_0000_u32, (2, 2)), (0x7654_3200, (0, 0))] {
        let cache = open(&folder);
        for (literal, at) in [(1_f32, 0x1000), (2.0, 0x2000), (1.0, 0x3004)] {
            // `v_mov_b32 v4, literal`, `s_setpc_b64 s[0:1]`
            let fetch = [0x7e08_02ff, literal.to_bits(), 0xbe80_2000];
            let user_data = [2 * base + at, 0];
            let memory = |address: u64, words: &mut [u32]| {
                let first = address.wrapping_sub(user_data[0].into()) as usize / 4;
                fetch.get(first..first + words.len()).map(|it| words.copy_from_slice(it)).is_some()
            };
            let state = StageState::Vertex(VertexState::default());
            let mut program = Program::new(Isa::Gcn2, &code, state);
            (program.address, program.user_data_count) = (base.into(), 2);
            program.fetch_shader = program.find_fetch_shader(&user_data);

            let (shader, mut draw) = (cache.lift(&program, &memory).unwrap(), Resolved::new());
            shader.plan().resolve(&user_data, &memory, &mut draw).unwrap();
            let modules = shader.compile(draw.key(), &Options::default()).unwrap();
            let direct = wavelift::recompile(&program, &user_data, &memory, &<_>::default());
            assert_eq!(modules[0].spirv(), direct.unwrap().modules[0].spirv());
        }
        assert_eq!(work(&cache), expected);
    }
}

#[test]
fn a_refusal_is_the_library_s_own() {
    let folder = tempfile::tempdir().unwrap();
    let error = open(&folder).lift(&program(&code(1)[..4]), &NoMemory).unwrap_err();
    assert_eq!(error, wavelift::lift(&program(&code(1)[..4]), &NoMemory).unwrap_err());
}

#[test]
fn a_replacement_stands_for_its_shader_alone_and_is_not_stored() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(&folder);
    let spirv =
        |number| through(&cache, &program(&code(number)), &<_>::default())[0].spirv().to_vec();
    let (hash, other) = (cache.lift(&program(&code(1)), &NoMemory).unwrap().hash(), spirv(2));

    cache.replace(hash, Stage::Compute, Some(&other)).unwrap();
    assert_eq!(spirv(1), other);
    assert!(cache.entries().all(|entry| entry.modules[0].spirv() == other));
    check(&cache, [3]);

    let refusal = cache.replace(hash, Stage::Compute, Some(&other[1..])).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Invalid);
    cache.replace(hash, Stage::Compute, None).unwrap();
    check(&cache, [1]);
    assert_eq!(cache.statistics().compiles, 3);
}

#[test]
fn the_file_keeps_to_its_limit_and_the_entries_in_use_stay() {
    const SMALL: u64 = 256 << 10;
    let folder = tempfile::tempdir().unwrap();
    for round in 0..4 {
        let cache = Cache::open(&folder, SMALL).unwrap();
        for number in 0..100 {
            check(&cache, [0, 1000 + 100 * round + number]);
        }
        assert_eq!(work(&cache).1, 100 + u64::from(round == 0));
        drop(cache);
        let bytes = file(&folder).metadata().unwrap().len();
        assert!(bytes <= SMALL, "{bytes}");
    }
    let cache = Cache::open(&folder, SMALL).unwrap();
    check(&cache, 1380..1400);
    assert_eq!(work(&cache), (0, 0));
    check(&cache, [1000]);
    assert_eq!(work(&cache), (1, 1));
}

#[test]
fn threads_share_a_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cache = open(&folder);
    std::thread::scope(|threads| {
        for first in [0, 0, 10, 20] {
            let cache = &cache;
            threads.spawn(move || {
                check(cache, first..first + 20);
                cache.flush().unwrap();
            });
        }
    });
    assert_eq!(open(&folder).entries().count(), 40);
}

#[test]
fn a_path_that_is_not_a_folder_is_named_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save.dat");
    std::fs::write(&path, "progress").unwrap();
    assert!(Cache::open(&path, LIMIT).unwrap_err().to_string().contains("save.dat"));
    assert_eq!(std::fs::read(path).unwrap(), b"progress");
}
