//! Where buffer instructions go, and when they are out of range.

use super::{Case, DATA, ISAS, Way};
use crate::Isa;

#[test]
fn each_word_of_a_raw_access_is_checked_alone() {
    for isa in ISAS {
        let inputs = [[0], [32], [52], [-4i32 as u32]];
        Case::new(isa, "buffer_load_dwordx4 v[4:7], v4, s[8:11], 0 offen")
            .records(0, 60)
            .inputs(inputs)
            .gives([[100, 101, 102, 103], [108, 109, 110, 111], [113, 114, 0, 0], [0; 4]])
            .check();
        Case::new(isa, "buffer_store_dwordx3 v[5:7], v4, s[8:11], 0 offen")
            .records(0, 60)
            .inputs(inputs.map(|[offset]| [offset, 1, 2, 3]))
            .writes(&[(0, 1), (1, 2), (2, 3), (8, 1), (9, 2), (10, 3), (13, 1), (14, 2)])
            .check();
    }
}

#[test]
fn the_scalar_offset_counts_against_the_size() {
    for isa in ISAS {
        Case::new(
            isa,
            "s_add_u32 s12, s6, 8\n buffer_load_dword v4, v4, s[8:11], s12 offen offset:4",
        )
        .records(0, 24)
        .inputs([[0], [8], [12], [0x8000_0000]])
        .gives([[103], [105], [0], [0]])
        .check();
    }
}

#[test]
fn an_empty_or_unbound_buffer_reads_zero_and_drops_stores() {
    for isa in ISAS {
        let code = "buffer_store_dword v4, off, s[8:11], 0\n buffer_load_dword v4, off, s[8:11], 0";
        let case = Case::new(isa, code).inputs([[7]; 4]).gives([[0]; 4]);
        case.clone().records(0, 0).check();
        case.field(3, 12, 7, 0).check();
    }
}

#[test]
fn a_structured_buffer_checks_the_index_and_the_offset() {
    for isa in ISAS {
        Case::new(isa, "buffer_load_dwordx2 v[4:5], v[4:5], s[8:11], 0 idxen offen")
            .records(12, 3)
            .range_check(0)
            .inputs([[2, 4], [1, 8], [3, 0], [0, 12]])
            .gives([[107, 108], [105, 0], [0, 0], [0, 0]])
            .check();
        Case::new(isa, "buffer_load_dwordx2 v[4:5], v4, s[8:11], 0 idxen offset:8")
            .records(16, 3)
            .range_check(0)
            .inputs([[0], [2], [3], [0x1000_0000]])
            .gives([[102, 103], [110, 111], [0, 0], [0, 0]])
            .check();
    }
}

#[test]
fn rdna2_has_four_range_checks() {
    let case = Case::new(Isa::Rdna2, "buffer_load_dword v4, v[4:5], s[8:11], 0 idxen offen")
        .inputs([[1, 4], [1, 40], [8, 0], [0, 4]]);
    for (mode, records, results) in [
        (0, 8, [103, 0, 0, 101]),
        (1, 8, [103, 112, 0, 101]),
        (1, 2, [103, 112, 0, 101]),
        (2, 1, [103, 112, 116, 101]),
        (2, 0, [0; 4]),
        (3, 8, [0, 0, 0, 101]),
    ] {
        case.clone().records(8, records).range_check(mode).gives(results.map(|it| [it])).check();
    }
}

#[test]
fn the_lane_can_be_added_to_the_index() {
    for isa in ISAS {
        Case::new(isa, "buffer_load_dword v4, off, s[8:11], 0 offset:4")
            .records(8, 3)
            .range_check(0)
            .field(3, 23, 1, 1)
            .gives([[101], [103], [105], [0]])
            .check();
    }
}

#[test]
fn a_swizzled_buffer_interleaves_records() {
    let swizzled = |isa, code| Case::new(isa, code).records(8, 16).field(1, 31, 1, 1);
    let load = "buffer_load_dwordx2 v[4:5], v4, s[8:11], 0 idxen";
    let store = "buffer_store_dwordx2 v[5:6], v4, s[8:11], 0 idxen";
    let inputs = [[0, 1, 2], [7, 3, 4], [9, 5, 6], [16, 7, 8]];
    for isa in ISAS {
        let words = |case: Case| if isa == Isa::Gcn2 { case.field(3, 19, 2, 1) } else { case };
        let results = [[100, 108], [107, 115], [117, 125], [0, 0]];
        words(swizzled(isa, load)).inputs(inputs).gives(results).check();
        let changes = [(0, 1), (8, 2), (7, 3), (15, 4), (17, 5), (25, 6)];
        words(swizzled(isa, store)).inputs(inputs).writes(&changes).check();
    }
    // Elements of eight bytes, in records of sixteen.
    (swizzled(Isa::Gcn2, "buffer_load_dwordx4 v[4:7], v0, s[8:11], 0 idxen"))
        .field(1, 16, 14, 16)
        .field(2, 0, 32, 8)
        .field(3, 19, 2, 2)
        .gives([0, 2, 4, 6].map(|at| [100 + at, 101 + at, 116 + at, 117 + at]))
        .check();
}

#[test]
fn bytes_and_shorts_are_extended_and_leave_their_neighbours() {
    for isa in ISAS {
        let code = "v_mov_b32 v1, v4\n buffer_load_ubyte v4, v1, s[8:11], 0 offen offset:1
            buffer_load_sbyte v5, v1, s[8:11], 0 offen\n buffer_load_ushort v6, v1, s[8:11], 0 offen
            buffer_load_sshort v7, v1, s[8:11], 0 offen";
        Case::new(isa, code)
            .data(&[0x7fff_8081, 0x1234_0102])
            .records(0, 6)
            .inputs([[0], [2], [4], [6]])
            .gives([
                [0x80, 0xffff_ff81, 0x8081, 0xffff_8081],
                [0x7f, 0xffff_ffff, 0x7fff, 0x7fff],
                [1, 2, 0x102, 0x102],
                [0; 4],
            ])
            .check();
        let code = "buffer_store_byte v4, v0, s[8:11], 0 offen
            buffer_store_short v4, v5, s[8:11], 0 offen";
        Case::new(isa, code)
            .data(&[!0; 4])
            .field(0, 0, 32, DATA + 2)
            .records(0, 12)
            .inputs([[0xaa01, 6], [0xbb02, 8], [0xcc03, 10], [0xdd04, 12]])
            .writes(&[(0, 0x0201_ffff), (1, 0xffff_0403), (2, 0xbb02_aa01), (3, 0xffff_cc03)])
            .check();
    }
}

#[test]
fn d16_moves_half_a_register() {
    let code = "buffer_load_sbyte_d16 v4, off, s[8:11], 0
        buffer_load_short_d16_hi v5, off, s[8:11], 0 offset:2
        buffer_store_short_d16_hi v6, off, s[8:11], 0 offset:4
        buffer_store_byte_d16_hi v6, off, s[8:11], 0 offset:7";
    Case::new(Isa::Rdna2, code)
        .data(&[0x1234_5680, 0])
        .inputs([[0xaaaa_bbbb, 0xcccc_dddd, 0x9876_0000]; 4])
        .gives([[0xaaaa_ff80, 0x1234_dddd]; 4])
        .writes(&[(1, 0x7600_9876)])
        .check();
}

#[test]
fn scalar_loads_stop_at_the_end_of_the_buffer() {
    for isa in ISAS {
        let code = "s_add_u32 s12, s6, 14\n s_buffer_load_dwordx8 s[16:23], s[8:11], s12
            v_mov_b32 v4, s16\n v_mov_b32 v5, s20\n v_mov_b32 v6, s21\n v_mov_b32 v7, s23";
        let case = Case::new(isa, code).gives([[103, 107, 0, 0]; 4]);
        case.clone().records(0, 32).check();
        case.records(16, 2).field(3, 0, 32, 0).check();
    }
}

#[test]
fn a_store_shows_through_another_descriptor() {
    for isa in ISAS {
        let code = "s_add_u32 s12, s8, 8\n s_mov_b32 s13, s9\n s_mov_b64 s[14:15], s[10:11]
            buffer_load_dword v4, v20, s[12:15], 0 offen
            buffer_store_dword v0, v20, s[8:11], 0 offen offset:8
            buffer_load_dword v5, v20, s[12:15], 0 offen";
        Case::new(isa, code)
            .gives([[102, 0], [106, 1], [110, 2], [114, 3]])
            .writes(&[(2, 0), (6, 1), (10, 2), (14, 3)])
            .check();
    }
}

#[test]
fn a_load_can_go_to_lds() {
    let code = "s_mov_b32 m0, 16\n buffer_load_dword v20, s[8:11], 0 offen lds\n s_waitcnt vmcnt(0)
        v_lshlrev_b32 v1, 2, v0\n s_mov_b32 m0, -1\n ds_read_b32 v4, v1 offset:16";
    for isa in ISAS {
        let mut json = Case::new(isa, code).gives([[100], [104], [108], [112]]).json(Way::Known);
        json["compute"]["lds_bytes"] = 512.into();
        super::check(&super::testing::request(json));
    }
}
