//! The three calls as an emulator makes them, against memory that changes from draw to draw.

use std::collections::BTreeMap;

use wavelift::{
    ComputeState, ErrorKind, GuestMemory, Isa, Key, Options, Program, Resolved, Shader, StageState,
};

const ROOT: u64 = 0x1_0000_1000;
const TABLE: u64 = 0x2_0000_2000;
const CALLEE: u64 = 0x5_0000;
const FOUR_FLOATS: u32 = 0x1104_dfac;
const ONE_BYTE: u32 = 0x1100_5fac;
const RAW: u32 = 0x3101_6fac;

#[rustfmt::skip]
const CODE: &[u32] = &[
    0xf404_0100, 0xfa00_0008, // s_load_dwordx2 s[4:5], s[0:1], 8
    0xf40c_0202, 0xfa00_0000, // s_load_dwordx8 s[8:15], s[4:5], 0
    0xf400_0182, 0xfa00_0020, // s_load_dword s6, s[4:5], 32
    0xe000_2000, 0x8002_0100, // buffer_load_format_x v1, v0, s[8:11], 0 idxen
    0x4a02_0206,              // v_add_nc_u32 v1, s6, v1
    0xe070_1000, 0x8003_0100, // buffer_store_dword v1, v0, s[12:15], 0 offen
    0xbf06_8002,              // s_cmp_eq_u32 s2, 0
    0xbf85_0004,              // s_cbranch_scc1 end
    0xf408_0201, 0xfa00_0000, // s_load_dwordx4 s[8:11], s[2:3], 0
    0xe070_1000, 0x8002_0100, // buffer_store_dword v1, v0, s[8:11], 0 offen
    0xbf81_0000,              // end: s_endpgm
];

#[derive(Default)]
struct Memory(BTreeMap<u64, u32>);

impl Memory {
    /// The first user SGPRs point to a pointer to two descriptors and a constant.
    fn new() -> Self {
        let mut memory = Self::default();
        memory.write(ROOT + 8, &[TABLE as u32, (TABLE >> 32) as u32]);
        memory.write(TABLE, &[0x4000, 16 << 16, 64, FOUR_FLOATS, 0x8000, 0, 256, RAW, 1234]);
        memory
    }

    fn write(&mut self, address: u64, words: &[u32]) {
        self.0.extend((address..).step_by(4).zip(words.iter().copied()));
    }
}

impl GuestMemory for Memory {
    fn read(&self, address: u64, words: &mut [u32]) -> bool {
        let mut places = words.iter_mut().zip((address..).step_by(4));
        places.all(|(word, at)| self.0.get(&at).map(|&found| *word = found).is_some())
    }
}

const USER_DATA: [u32; 4] = [ROOT as u32, (ROOT >> 32) as u32, 0, 0];

fn program(code: &[u32]) -> Program<'_> {
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    let mut program = Program::new(Isa::Rdna2, code, state);
    program.user_data_count = 4;
    program
}

fn shader() -> Shader {
    wavelift::lift(&program(CODE), &wavelift::NoMemory).unwrap()
}

fn resolve(shader: &Shader, memory: &Memory) -> Resolved {
    let mut draw = Resolved::new();
    shader.plan().resolve(&USER_DATA, memory, &mut draw).unwrap();
    draw
}

/// The key after a change to the table.
fn key_after(word: u64, words: &[u32]) -> Key {
    let mut memory = Memory::new();
    memory.write(TABLE + 4 * word, words);
    resolve(&shader(), &memory).key().clone()
}

#[test]
fn resolve_reports_buffers_constants_and_what_it_read() {
    let shader = shader();
    let draw = resolve(&shader, &Memory::new());
    let buffers: Vec<_> = draw.buffers().iter().map(|it| (it.bytes(), it.is_written())).collect();
    assert_eq!(buffers, [(0x4000..0x4400, false), (0x8000..0x8100, true), (0..0, true)]);
    assert_eq!(draw.reads()[..2], [ROOT + 8..ROOT + 16, TABLE..TABLE + 36]);

    let module = shader.compile(draw.key(), &Options::default()).unwrap().remove(0);
    assert!(module.constants().pushed(&draw).any(|word| word == 1234));
}

#[test]
fn resolve_allocates_nothing_after_the_first_draw() {
    let (shader, mut memory) = (shader(), Memory::new());
    let mut draw = resolve(&shader, &memory);
    for round in 0..8 {
        let format = [FOUR_FLOATS, ONE_BYTE, 0][round as usize % 3];
        memory.write(TABLE, &[0x4000 * round, round << 16, round, format]);
        let user_data = [USER_DATA[0], USER_DATA[1], TABLE as u32 * (round % 2), 2];
        let allocations = allocation_counter::measure(|| {
            shader.plan().resolve(&user_data, &memory, &mut draw).unwrap();
        });
        assert_eq!(allocations.count_total, 0);
        assert_eq!(draw.buffers()[0].descriptor().records(), round);
    }
}

#[test]
fn addresses_sizes_and_constants_leave_the_key_alone() {
    let key = key_after(0, &[]);
    assert_eq!(key_after(0, &[0x7654_3214, 16 << 16 | 0xbeef, 3]), key);
    assert_eq!(key_after(2, &[0]), key);
    assert_eq!(key_after(4, &[0x9001, 7, u32::MAX]), key);
    assert_eq!(key_after(8, &[99]), key);
    // No instruction uses the format or the stride of the raw buffer, and it may be unbound.
    assert_eq!(key_after(5, &[12 << 16, 256, 0x3104_d000]), key);
    assert_eq!(key_after(4, &[0; 4]), key);
}

#[test]
fn the_key_changes_where_the_code_does() {
    let shader = shader();
    let keys = [
        key_after(0, &[]),
        key_after(1, &[32 << 16]),
        key_after(1, &[16 << 16 | 1 << 31]),
        key_after(3, &[ONE_BYTE]),
        key_after(3, &[FOUR_FLOATS + 1]),
        key_after(3, &[FOUR_FLOATS | 1 << 23]),
        key_after(3, &[FOUR_FLOATS | 3 << 28]),
        // The shader may overwrite the descriptor that it loads last.
        {
            let mut draw = Resolved::new();
            let user_data = [USER_DATA[0], USER_DATA[1], 0x8010, 0];
            shader.plan().resolve(&user_data, &Memory::new(), &mut draw).unwrap();
            draw.key().clone()
        },
    ];
    let compile = |key| shader.compile(key, &Options::default()).unwrap().remove(0);
    let modules = keys.each_ref().map(compile);
    for (a, b) in (0..keys.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        assert_ne!(keys[a], keys[b]);
        assert_ne!(modules[a].spirv(), modules[b].spirv(), "{a} and {b}");
    }
}

#[test]
fn unreadable_memory_names_the_load_and_leaves_nothing_to_use() {
    let (shader, mut memory) = (shader(), Memory::new());
    let mut draw = resolve(&shader, &memory);
    memory.write(ROOT + 8, &[0x7000, 0]);
    let error = shader.plan().resolve(&USER_DATA, &memory, &mut draw).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Unreadable, Some(8)));
    assert_eq!((error.shader_hash(), error.stage()), (Some(shader.hash()), Some(shader.stage())));
    assert!(draw.buffers().is_empty() && draw.constants().is_empty());
    let refusal = shader.compile(draw.key(), &Options::default()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Invalid);
}

#[test]
fn too_little_user_data_is_refused() {
    let error = shader().plan().resolve(&[0], &Memory::new(), &mut Resolved::new()).unwrap_err();
    assert_eq!(error.reason(), "it has 4 user SGPRs, but 1 are given");
}

#[test]
fn a_changed_callee_fails_its_guard() {
    #[rustfmt::skip]
    let caller = [
        0xbe84_03ff, CALLEE as u32, // s_mov_b32 s4, CALLEE
        0xbe85_0380,                // s_mov_b32 s5, 0
        0xbe86_2104,                // s_swappc_b64 s[6:7], s[4:5]
        0xbf81_0000,                // s_endpgm
    ];
    let (mov, nop, back) = (0x7e02_0281, 0xbf80_0000, 0xbe80_2006);
    let mut memory = Memory::default();
    memory.write(CALLEE, &[mov, back]);
    let shader = wavelift::lift(&program(&caller), &memory).unwrap();
    let mut draw = resolve(&shader, &memory);
    assert!(draw.reads().contains(&(CALLEE..CALLEE + 8)));

    memory.write(CALLEE, &[nop]);
    let error = shader.plan().resolve(&USER_DATA, &memory, &mut draw).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::GuardFailed);
}

#[test]
fn one_call_gives_what_three_do() {
    let (memory, options) = (Memory::new(), Options::default());
    let once = wavelift::recompile(&program(CODE), &USER_DATA, &memory, &options).unwrap();
    let modules = shader().compile(resolve(&shader(), &memory).key(), &options).unwrap();
    assert_eq!(once.modules[0].spirv(), modules[0].spirv());
    assert_eq!(once.draw.buffers()[1].bytes(), 0x8000..0x8100);
}
