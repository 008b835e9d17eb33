//! Flat, global and scratch addresses, and scalar loads through pointers.

use serde_json::json;

use super::{Case, DATA, ISAS, Way, check, fourth_word, interpret_on, testing};
use crate::{Isa, Target};

#[test]
fn a_wide_access_may_cross_a_page() {
    let code = "global_load_dwordx4 v[8:11], v20, s[8:9]\n global_store_dwordx4 v20, v[4:7], s[8:9]
        v_mov_b32 v4, v8\n v_mov_b32 v5, v11";
    let changes: Vec<_> = (0..16).map(|at| (at, at as u32 % 4)).collect();
    Case::new(Isa::Rdna2, code)
        .inputs([[0, 1, 2, 3]; 4])
        .gives([[100, 103], [104, 107], [108, 111], [112, 115]])
        .writes(&changes)
        .check_in(&[Way::Known]);
}

#[test]
fn offsets_are_signed_and_carry() {
    let code =
        "s_add_u32 s12, s8, 16\n s_mov_b32 s13, -1\n s_add_u32 s14, s8, 16\n s_mov_b32 s15, 0
        s_add_u32 s12, s12, 8\n v_mov_b32 v1, -8
        global_load_dword v4, v1, s[12:13] offset:-12\n s_load_dword s16, s[14:15], -8
        v_mov_b32 v5, s16";
    Case::new(Isa::Rdna2, code).gives([[101, 102]; 4]).check();
}

#[test]
fn gcn2_adds_a_64_bit_address_to_the_base_and_checks_nothing() {
    let code = "v_mov_b32 v21, 0\n buffer_load_dword v4, v[20:21], s[8:11], 4 addr64 offset:8";
    Case::new(Isa::Gcn2, code).records(0, 0).gives([[103], [107], [111], [115]]).check();
}

#[test]
fn lanes_chase_pointers() {
    for isa in ISAS {
        let code = "v_mov_b32 v5, 0\n flat_load_dword v4, v[4:5]\n flat_load_dword v4, v[4:5]";
        Case::new(isa, code)
            .data(&[DATA + 8, DATA, 55, DATA + 12])
            .inputs([[DATA], [DATA + 4], [DATA + 12], [DATA]])
            .gives([[55], [DATA + 8], [DATA + 12], [55]])
            .check_in(&[Way::Known]);
    }
}

#[test]
fn a_whole_wave_branches_on_the_pointers_that_it_chases() {
    for isa in ISAS {
        let code = "s_mov_b32 s12, s8\n s_mov_b32 s13, 0\n next:
            s_load_dwordx2 s[12:13], s[12:13], 0\n v_readlane_b32 s14, v4, 3\n v_or_b32 v4, s14, v4
            s_cmp_lg_u32 s12, 0\n s_cbranch_scc1 next";
        Case::new(isa, code)
            .data(&[DATA + 8, 0, 0, 0])
            .inputs([[1], [2], [4], [8]])
            .gives([[9], [10], [12], [8]])
            .check_in(&[Way::Known]);
    }
}

#[test]
fn a_miss_reads_zero_and_is_recorded() {
    let code = "flat_load_dword v6, v[4:5]\n flat_store_dword v[4:5], v6";
    let request = Case::new(Isa::Gcn2, code)
        .inputs([[DATA, 0, 1], [0x7000_4004, 0, 1], [0x8008, 0xabcd, 1], [DATA, 1 << 16, 1]])
        .gives([[DATA, 0, 100], [0x7000_4004, 0, 0], [0x8008, 0xabcd, 0], [DATA, 1 << 16, 100]])
        .request(Way::Known);
    check(&request);
    let outcome = interpret_on(&request, Target::default());
    assert_eq!(outcome.missed_pages, [0x7000_4000, 0xabcd_0000_8000]);
}

#[test]
fn scratch_is_each_lanes_own_by_any_road() {
    let descriptor = format!(
        "s_mov_b32 s12, 0\n s_mov_b32 s13, 0x800000f0\n s_mov_b32 s14, -1\n s_mov_b32 s15, {}",
        fourth_word(Isa::Rdna2) | 7 << 21
    );
    let code = descriptor
        + "\n scratch_store_dwordx2 v0, v[4:5], off offset:64\n s_movk_i32 s16, 64 * 64
        v_and_b32 v1, -4, v0\n buffer_load_dword v6, v1, s[12:15], s16 offen offset:4
        buffer_store_byte v0, v1, s[12:15], 0 offen offset:65
        s_mov_b64 s[16:17], src_private_base\n v_mov_b32 v2, 64\n v_mov_b32 v3, s17
        flat_load_dword v7, v[2:3]";
    let mut json = Case::new(Isa::Rdna2, &code)
        .inputs([[1, 5], [2, 6], [3, 7], [4, 8]])
        .gives([[1, 5, 5, 1], [2, 6, 6, 0x102], [3, 7, 7, 0x203], [4, 8, 8, 0x304]])
        .json(Way::OneOfTwo);
    json["scratch_bytes"] = 128.into();
    check(&testing::request(json));
}

#[test]
fn a_flat_address_can_lie_in_lds() {
    let code = "s_mov_b64 s[16:17], src_shared_base\n v_mov_b32 v21, s17
        flat_store_dword v[20:21], v4\n flat_atomic_add v5, v[20:21], v4 glc\n ds_read_b32 v6, v20";
    let mut json = Case::new(Isa::Rdna2, code)
        .inputs([[1], [2], [3], [4]])
        .gives([1, 2, 3, 4].map(|it| [it, it, 2 * it]))
        .json(Way::Known);
    json["compute"]["lds_bytes"] = json!(512);
    check(&testing::request(json));
}

#[test]
fn a_wave_makes_a_scalar_store_or_atomic_once() {
    let code = "s_mov_b32 s12, 7\n s_buffer_store_dword s12, s[8:11], 4
        s_atomic_add s12, s[8:9], 8 glc\n v_mov_b32 v4, s12";
    Case::new(Isa::Rdna2, code).gives([[102]; 4]).writes(&[(1, 7), (2, 109)]).check();
}

#[test]
fn a_scalar_load_sees_what_the_shader_has_stored() {
    for (isa, store) in [
        (Isa::Gcn2, "buffer_store_dword v4, off, s[8:11], 0"),
        (Isa::Gcn2, "v_mov_b32 v2, s8\n v_mov_b32 v3, 0\n flat_store_dword v[2:3], v4"),
        (Isa::Rdna2, "buffer_store_dword v4, off, s[8:11], 0"),
    ] {
        let code = format!(
            "s_load_dword s12, s[8:9], 0\n {store}\n s_waitcnt vmcnt(0)\n s_dcache_inv
            s_load_dword s13, s[8:9], 0\n v_mov_b32 v4, s12\n v_mov_b32 v5, s13"
        );
        Case::new(isa, &code).inputs([[7]; 4]).gives([[100, 7]; 4]).writes(&[(0, 7)]).check();
    }
}
