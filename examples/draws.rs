//! An emulator's use of the library: one lift, a resolve for each draw, and a compile for each key.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use wavelift::{ComputeState, Error, Isa, Options, Program, Resolved, StageState};

/// `y += a * x`, where the user data has a pointer to the two buffer descriptors, and then `a`.
#[rustfmt::skip]
const CODE: &[u32] = &[
    0xc0c2_0100,              // s_load_dwordx8 s[4:11], s[0:1], 0
    0xe000_2000, 0x8001_0100, // buffer_load_format_x v1, v0, s[4:7], 0 idxen
    0xe030_2000, 0x8002_0200, // buffer_load_dword v2, v0, s[8:11], 0 idxen
    0x3e04_0202,              // v_mac_f32 v2, s2, v1
    0xe070_2000, 0x8002_0200, // buffer_store_dword v2, v0, s[8:11], 0 idxen
    0xbf81_0000,              // s_endpgm
];
const TABLE: u32 = 0x1000;
const FLOATS: u32 = 0x2_7fac;
const BYTES: u32 = 0xafac;

fn main() -> Result<(), Error> {
    let mut program =
        Program::new(Isa::Gcn2, CODE, StageState::Compute(ComputeState::new([64, 1, 1])));
    program.user_data_count = 3;
    let shader = wavelift::lift(&program, &wavelift::NoMemory)?;

    let (mut draw, mut variants) = (Resolved::new(), HashMap::new());
    let options = Options::default();
    for (x, stride, format) in [(0x4000, 4, FLOATS), (0x5000, 4, FLOATS), (0x6000, 1, BYTES)] {
        let table = [x, stride << 16, 64, format, 0x8000, 4 << 16, 64, FLOATS];
        let memory = |address: u64, words: &mut [u32]| {
            let first = address.wrapping_sub(TABLE.into()) as usize / 4;
            table.get(first..first + words.len()).map(|it| words.copy_from_slice(it)).is_some()
        };
        shader.plan().resolve(&[TABLE, 0, 2.5_f32.to_bits()], &memory, &mut draw)?;

        let modules = match variants.entry(draw.key().clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(shader.compile(draw.key(), &options)?),
        };
        println!("a module of {} words", modules[0].spirv().len());
        for binding in modules[0].bindings() {
            for index in binding.kind.buffers() {
                let range = draw.buffers()[index as usize].range(&options.target);
                println!(
                    "  binding {} is guest memory {:#x}..{:#x}",
                    binding.number, range.start, range.end
                );
            }
        }
    }
    assert_eq!(variants.len(), 2, "a format makes a variant, and an address does not");
    Ok(())
}
