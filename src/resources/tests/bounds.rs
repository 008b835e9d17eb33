//! Extreme indices. The interpreter stops at any access that leaves a host's buffer or array.

use serde_json::{Value, json};

use super::{DATA, ISAS, fourth_word};
use crate::exec::testing::{self, words};
use crate::{Isa, Options, Target, WaveSize};

const EXTREMES: u32 = 0x10_0000;
/// Around the end of 48 bytes, and where sums and products wrap.
const VALUES: [u32; 8] = [0, 2, 42, 47, 48, 0x2000_0000, 0x7fff_ffff, 0xffff_fffc];
/// The words on each side of a buffer, and what they hold.
const MARGIN: usize = 16;
const UNTOUCHED: u32 = 0x5eed_5eed;

/// A program whose lanes have each pair of [`VALUES`] in `v1` and `v2`. They store `v[4:7]`.
fn program(isa: Isa, body: &str) -> Value {
    let source = format!(
        "v_and_b32 v1, 7, v0; v_lshlrev_b32 v1, 2, v1; v_lshrrev_b32 v2, 1, v0; v_and_b32 v2, 28, v2
        buffer_load_dword v1, v1, s[0:3], 0 offen; buffer_load_dword v2, v2, s[0:3], 0 offen
        {body}
        v_lshlrev_b32 v0, 4, v0; buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 offen offset:32
        s_endpgm"
    );
    json!({
        "isa": isa.to_string(),
        "code": words(&crate::testing::assemble(isa, WaveSize::Wave64, &source)),
        "memory": [
            { "address": EXTREMES, "words": words(&VALUES) + "0*256" },
            { "address": DATA - 4 * MARGIN as u32, "words": format!("{UNTOUCHED:x}*256") },
        ],
    })
}

/// Runs it with a V# in `s[4:7]` and an offset in `s8`, with and without the device's checks.
#[track_caller]
fn run(isa: Isa, mut program: Value, descriptor: [u32; 4], offset: u32) {
    let extremes = [EXTREMES, 0, 32 + 16 * 64, fourth_word(isa)];
    program["user_data"] = words(&[&extremes[..], &descriptor, &[offset]].concat()).into();
    let size = crate::BufferDescriptor::new(isa, descriptor).size() as usize;
    let reach = (size + 3 + 19).div_ceil(4);
    let margin = format!("{UNTOUCHED:x}*{MARGIN} ");
    let contents = format!("{margin} ????????*{reach} {margin}");
    program["expect"] =
        json!({ "memory": [{ "address": DATA - 4 * MARGIN as u32, "words": contents }] });
    let request = testing::request(program);
    for robust_buffer_access2 in [false, true] {
        // With device addresses, an access that may pass the records takes the page table.
        let target = Target { robust_buffer_access2, device_addresses: false, ..Target::default() };
        if let Err(error) = testing::try_interpret(&request, &Options::new(target)) {
            panic!(
                "{isa}, {descriptor:x?} + {offset:#x}, robust: {robust_buffer_access2}: {error}"
            );
        }
    }
}

/// Every range check, with strides and sizes that are and are not whole words, swizzled or not.
fn descriptors(isa: Isa) -> impl Iterator<Item = [u32; 4]> {
    const SWIZZLED: u32 = 1 << 31;
    const ADDS_LANE: u32 = 1 << 23;
    let layouts = [
        (0, 0, 48, 0),
        (3, 0, 47, 0),
        (0, 0, 1, 0),
        (0, 16 << 16, 3, 0),
        (4, 4 << 16, 3, ADDS_LANE),
        (2, 6 << 16, 3, 0),
        (0, 12 << 16 | SWIZZLED, 3, ADDS_LANE),
    ];
    let checks = if isa == Isa::Rdna2 { 0..4 } else { 0..1 };
    checks.flat_map(move |check: u32| {
        let fourth = fourth_word(isa) & !(3 << 28) | check << 28;
        layouts.map(|(skew, second, records, more)| [DATA + skew, second, records, fourth | more])
    })
}

/// A buffer's uses decide how it is checked, so each set of instructions is a shader of its own.
#[track_caller]
fn sweep(instructions: &[&str]) {
    let addresses =
        ["v2, s[4:7], s8 offen", "v[1:2], s[4:7], 0 idxen offen", "v1, s[4:7], 0 idxen offset:2"];
    for isa in ISAS {
        let lines = instructions.iter().flat_map(|line| addresses.map(|it| line.replace('@', it)));
        let keep = "; v_xor_b32 v4, v4, v8; v_xor_b32 v5, v5, v9; v_xor_b32 v7, v7, v11\n";
        let program = program(isa, &lines.map(|line| line + keep).collect::<String>());
        for (descriptor, offset) in descriptors(isa).zip([0, 44, 0xffff_ffff].into_iter().cycle()) {
            run(isa, program.clone(), descriptor, offset);
        }
    }
}

#[test]
fn loads_stay_within_their_binding() {
    sweep(&["buffer_load_dwordx4 v[8:11], @"]);
    sweep(&[
        "buffer_load_dword v8, @; s_buffer_load_dwordx4 s[12:15], s[4:7], s8; v_mov_b32 v9, s15",
    ]);
}

#[test]
fn stores_and_atomics_stay_within_their_binding() {
    sweep(&[
        "buffer_store_dwordx3 v[4:6], @",
        "buffer_atomic_add v8, @ glc",
        "buffer_atomic_inc_x2 v[8:9], @ glc",
    ]);
}

#[test]
fn parts_and_elements_stay_within_their_binding() {
    sweep(&[
        "buffer_store_short v4, @",
        "buffer_load_format_xyzw v[8:11], @",
        "buffer_store_format_xyzw v[4:7], @",
    ]);
}

#[test]
fn scratch_and_the_shares_have_no_way_out() {
    let common = "s_mov_b32 m0, s8; v_movreld_b32 v20, v1; v_movrels_b32 v4, v20
        ds_write_b128 v1, v[4:7] offset:65532; ds_read2_b64 v[4:7], v2 offset0:5 offset1:255
        ds_write_b8 v2, v4 offset:1; ds_add_rtn_u64 v[4:5], v1, v[6:7]; ds_read_b96 v[5:7], v2
        ds_write_b64 v2, v[4:5] offset:4 gds; ds_inc_rtn_u32 v4, v1, v4 gds; ds_append v8 gds
        ds_ordered_count v9, v1 offset:0xfc gds; buffer_load_dword v2, s[0:3], 0 offen lds
        s_mov_b32 s12, 0; s_mov_b32 s13, 0x800000f0; s_mov_b32 s14, -1; s_mov_b32 s15, FOURTH
        buffer_store_dwordx4 v[4:7], v1, s[12:15], s8 offen
        buffer_atomic_add_x2 v[4:5], v2, s[12:15], 0 offen glc
        buffer_load_format_xyzw v[4:7], v2, s[12:15], 0 offen";
    // Four bytes, whose element can start in the last word and end past it.
    for (isa, fourth) in [(Isa::Gcn2, 0x00ed_0fac), (Isa::Rdna2, 0x30e3_8fac)] {
        let mut program = program(isa, &common.replace("FOURTH", &fourth.to_string()));
        program["scratch_bytes"] = 48.into();
        program["compute"] = json!({ "threads": [64, 1, 1], "lds_bytes": 48 });
        for m0 in [0, 47, 235, 236, 0xfffc_ffff, u32::MAX] {
            run(isa, program.clone(), [DATA, 0, 0, 0], m0);
        }
    }
}
