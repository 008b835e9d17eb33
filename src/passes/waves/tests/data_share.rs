//! The LDS and GDS instructions, with values worked out from the manual.

use serde_json::json;

use super::{GCN, Kernel, WAVE32, WAVE64, run_everywhere, subgroups_of, words};
use crate::{BindingKind, ErrorKind, NoteKind};

const ONE: u64 = 0x3f80_0000;
const TWO: u64 = 0x4000_0000;
const MINUS: u64 = 1 << 31;
const NAN: u64 = 0x7fc0_0000;
const MAX: u64 = u32::MAX as u64;
const HIGH: u64 = 1 << 32;

/// An atomic, with `?` for where its name has `_rtn`. Each case is what memory holds, the first
/// data, the second if it has one, and what memory is left with.
type Atomic = (&'static str, &'static [&'static [u64]]);

const NARROW: &[Atomic] = &[
    ("add?_u32", &[&[5, 7, 12], &[MAX, 2, 1]]),
    ("sub?_u32", &[&[5, 7, MAX - 1]]),
    ("rsub?_u32", &[&[5, 7, 2]]),
    ("inc?_u32", &[&[5, 7, 6], &[7, 7, 0], &[MAX, 7, 0]]),
    ("dec?_u32", &[&[5, 7, 4], &[0, 7, 7], &[7, 7, 6], &[8, 7, 7]]),
    ("min?_i32", &[&[5, MAX, MAX]]),
    ("max?_i32", &[&[MAX, 5, 5]]),
    ("min?_u32", &[&[MAX, 5, 5]]),
    ("max?_u32", &[&[5, MAX, MAX]]),
    ("and?_b32", &[&[12, 10, 8]]),
    ("or?_b32", &[&[12, 10, 14]]),
    ("xor?_b32", &[&[12, 10, 6]]),
    ("mskor?_b32", &[&[0xabcd, 0x0ff0, 0x1200, 0xb20d]]),
    ("cmpst?_b32", &[&[5, 5, 9, 9], &[5, 9, 6, 5]]),
    ("cmpst?_f32", &[&[MINUS, 0, TWO, TWO], &[NAN, NAN, TWO, NAN], &[ONE, TWO, 0, ONE]]),
    ("min?_f32", &[&[ONE, MINUS | TWO, MINUS | TWO], &[NAN, ONE, ONE], &[ONE, NAN, ONE]]),
    ("max?_f32", &[&[MINUS | TWO, MINUS | ONE, MINUS | ONE], &[NAN, ONE, ONE], &[TWO, ONE, TWO]]),
    ("wrxchg_rtn_b32", &[&[5, 7, 7]]),
    ("wrap_rtn_b32", &[&[9, 7, 100, 2], &[7, 7, 100, 0], &[5, 7, 100, 105]]),
];

const WIDE: &[Atomic] = &[
    ("add?_u64", &[&[MAX, 2, HIGH + 1]]),
    ("sub?_u64", &[&[HIGH, 1, MAX]]),
    ("rsub?_u64", &[&[1, HIGH, MAX]]),
    ("inc?_u64", &[&[MAX, HIGH, HIGH], &[HIGH, HIGH, 0]]),
    ("dec?_u64", &[&[HIGH, HIGH, MAX], &[0, HIGH, HIGH]]),
    ("min?_i64", &[&[MAX, !0, !0]]),
    ("max?_i64", &[&[!0, MAX, MAX]]),
    ("min?_u64", &[&[HIGH, MAX, MAX]]),
    ("max?_u64", &[&[MAX, HIGH, HIGH]]),
    ("and?_b64", &[&[12 << 30, 10 << 30, 8 << 30]]),
    ("or?_b64", &[&[12 << 30, 10 << 30, 14 << 30]]),
    ("xor?_b64", &[&[12 << 30, 10 << 30, 6 << 30]]),
    ("mskor?_b64", &[&[0xabcd << 24, 0x0ff0 << 24, 0x1200 << 24, 0xb20d << 24]]),
    ("cmpst?_b64", &[&[HIGH, HIGH, 9, 9], &[HIGH, 0, 9, HIGH]]),
    ("cmpst?_f64", &[&[MINUS << 32, 0, TWO << 32, TWO << 32], &[!0, !0, 0, !0]]),
    ("min?_f64", &[&[TWO << 32, (MINUS | TWO) << 32, (MINUS | TWO) << 32], &[!0, 0, 0]]),
    ("max?_f64", &[&[TWO << 32, TWO << 32 | 1, TWO << 32 | 1], &[TWO << 32, !0, TWO << 32]]),
    ("wrxchg_rtn_b64", &[&[5, HIGH, HIGH]]),
    ("condxchg32_rtn_b64", &[&[HIGH | 2, (MINUS | 7) << 32 | 9, 7 << 32 | 2]]),
];

/// Gives each case a thread, which ends with what memory holds and what the atomic returned.
fn check_atomics(kernel: Kernel, atomics: &[Atomic], dwords: usize, share: &str) {
    let register = |first: usize| format!("v[{first}:{}]", first + dwords - 1);
    let (bits, mut outputs) = (32 * dwords, Vec::new());
    let mut code = "v_lshlrev_b32 v10, 3, v0; s_mov_b32 m0, 0x2000\n".to_owned();
    for (name, cases) in atomics {
        let forms: &[_] = if name.contains('?') { &["", "_rtn"] } else { &[""] };
        for (form, case) in forms.iter().flat_map(|form| cases.iter().map(move |case| (form, case)))
        {
            let (name, (&new, operands)) = (name.replace('?', form), case.split_last().unwrap());
            code += &format!("v_cmp_eq_u32 VCC, {}, v0; s_mov_mask EXEC, VCC;", outputs.len());
            for (at, half) in (12..).zip(operands.iter().flat_map(|&all| [all, all >> 32])) {
                code += &format!("v_mov_b32 v{at}, {};", half as u32);
            }
            let (dst, old) = match name.contains("_rtn") {
                true => (register(3) + ",", case[0]),
                false => (String::new(), 0),
            };
            code += &format!(
                "ds_write_b{bits} v10, {} {share}; ds_{name} {dst} v10, {} {share}
                 ds_read_b{bits} {}, v10 {share}; s_mov_mask EXEC, S[8]\n",
                register(12),
                [register(14), register(16)][..operands.len() - 1].join(", "),
                register(1),
            );
            outputs.push([new, new >> 32, old, old >> 32].map(|word| word as u32));
        }
    }
    kernel.threads(outputs.len() as u32).check(&code, |_| [0; 4], |at| outputs[at as usize]);
}

#[test]
fn each_32_bit_atomic_updates_and_returns() {
    check_atomics(GCN, NARROW, 1, "");
    check_atomics(WAVE32, NARROW, 1, "gds");
    check_atomics(WAVE32, &[("add?_f32", &[&[ONE, ONE, TWO]])], 1, "");
}

#[test]
fn each_64_bit_atomic_updates_and_returns() {
    check_atomics(WAVE32, WIDE, 2, "");
    check_atomics(GCN, WIDE, 2, "gds");
}

#[test]
fn no_update_is_lost_when_all_threads_contend() {
    let code = "v_mov_b32 v10, 0; v_mov_b32 v11, 0; ds_write2_b64 v10, v[10:11], v[10:11] offset1:1
                s_barrier; ds_inc_u32 v10, v1; ds_add_f32 v10, v2 offset:4
                ds_add_u64 v10, v[3:4] offset:8; s_barrier; ds_read_b128 v[1:4], v10";
    let output = [150 % 41, 150f32.to_bits(), 0, 75];
    WAVE64.threads(150).check(code, |_| [40, ONE as u32, 1 << 31, 0], |_| output);
}

#[test]
fn an_atomic_can_take_its_data_from_memory() {
    // The second form keeps the distance, here -1, in the top of the address.
    let code = "v_lshlrev_b32 v10, 4, v0; ds_write_b128 v10, v[1:4]; ds_add_src2_u32 v10 offset:2
                v_or_b32 v11, 0xfffe000c, v10; ds_write_src2_b32 v11 offset:0x8000
                ds_read_b128 v[1:4], v10";
    GCN.check(code, |lane| [lane, 20, 300, 4], |lane| [lane + 300, 20, 300, 300]);
}

#[test]
fn lanes_write_the_bytes_and_halves_of_one_word() {
    let code = "ds_write_b8 v0, v1; v_lshlrev_b32 v10, 1, v0; ds_write_b16 v10, v1 offset:256
                v_xor_b32 v11, 1, v0; v_xor_b32 v10, 2, v10; ds_read_u8 v1, v11; ds_read_i8 v2, v11
                ds_read_u16 v3, v10 offset:256; ds_read_i16 v4, v10 offset:256";
    let output = |lane: u32| [0x80, 0xffff_ff80, 0x9a80, 0xffff_9a80].map(|base| base + (lane ^ 1));
    for kernel in [GCN, WAVE32] {
        kernel.check(code, |lane| [0x1234_9a80 + lane, 0, 0, 0], output);
    }
}

#[test]
fn d16_accesses_move_one_half_of_a_register() {
    let code = "v_lshlrev_b32 v10, 2, v0; ds_write_b16_d16_hi v10, v1
                ds_write_b8_d16_hi v10, v2 offset:2; ds_write_b8 v10, v2 offset:3
                ds_read_u16_d16 v1, v10 offset:2; ds_read_i8_d16_hi v2, v10 offset:1
                ds_read_u8_d16_hi v3, v10 offset:1; ds_read_i8_d16 v3, v10 offset:2
                ds_read_u16_d16_hi v4, v10; ds_read_u8_d16 v4, v10 offset:2";
    let output = [0x8182_94a2, 0xff81_9394, 0x0081_ffa2, 0x8182_00a2];
    WAVE32.check(code, |_| [0x8182_8384, 0x91a2_9394, !0, !0], |_| output);
}

#[test]
fn pairs_have_two_offsets_and_a_stride() {
    let code = "v_lshlrev_b32 v10, 3, v0; ds_write2st64_b64 v10, v[1:2], v[3:4] offset0:1 offset1:3
                ds_wrxchg2st64_rtn_b32 v[5:6], v10, v2, v4 offset0:6 offset1:2
                ds_read2_b32 v[1:2], v10 offset0:129 offset1:128
                ds_write2_b32 v10, v5, v6 offset0:1 offset1:1; ds_read_b32 v3, v10 offset:4
                ds_read_b32 v4, v10 offset:1536";
    for kernel in [GCN, WAVE32] {
        let input = |lane| [100, 200, 300, 400].map(|base| base + lane);
        kernel.check(code, input, |lane| [200, 400, 300, 200].map(|base| base + lane));
    }
}

#[test]
fn addtid_adds_the_lane_and_m0() {
    let code = "s_lshl_b32 m0, s6, 10; ds_write_addtid_b32 v1 offset:8; s_barrier
                s_xor_b32 m0, m0, 1024; ds_read_addtid_b32 v2 offset:8";
    for kernel in [WAVE64.threads(128), WAVE32.threads(64)] {
        kernel.check(code, |thread| [thread, 0, 0, 0], |at| [at, at ^ kernel.lanes, 0, 0]);
    }
}

#[test]
fn a_direct_read_gives_all_lanes_one_value() {
    let code = "v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, v1
                s_mov_b32 m0, 0x20008; v_mov_b32 v1, lds_direct; s_mov_b32 m0, 8; v_mov_b32 v2, lds_direct
                s_mov_b32 m0, 0x50008; v_mov_b32 v3, lds_direct";
    GCN.check(code, |lane| [0x1234_8680 + lane, 0, 0, 0], |_| [0x1234_8682, 0x82, 0xffff_8682, 0]);
}

#[test]
fn past_the_end_of_lds_writes_are_dropped_and_reads_give_zero() {
    // The address wraps round before it is checked.
    let code = "v_mad_i32_i24 v10, v0, 4, -16; ds_write_b32 v10, v1 offset:16
                ds_add_rtn_u32 v2, v10, v1 offset:16; ds_read_b32 v3, v10 offset:16
                s_mov_b32 m0, 40; ds_read_b32 v4, v10 offset:16";
    for (kernel, limit_of_m0) in [(GCN, 10), (WAVE64, 50)] {
        let below = |lane: u32, limit: u32, value: u32| if lane < limit { value } else { 0 };
        Kernel { lds_bytes: 200, ..kernel }.check(
            code,
            |_| [7, 1, 1, 1],
            |lane| [7, below(lane, 50, 7), below(lane, 50, 14), below(lane, limit_of_m0, 14)],
        );
    }
    let code = "ds_write_b32 v0, v1; ds_read_b32 v1, v0";
    Kernel { lds_bytes: 0, ..GCN }.check(code, |_| [7; 4], |_| [0, 7, 7, 7]);
}

#[test]
fn lds_that_the_host_cannot_hold_is_a_part_of_a_buffer_for_each_group() {
    let kernel = Kernel { lds_bytes: 64 << 10, groups: 5, ..GCN.threads(128) };
    let code = "v_lshlrev_b32 v10, 9, v0; ds_write_b32 v10, v1 offset:508; s_barrier
                v_xor_b32 v10, 127 << 9, v10; ds_read_b32 v2, v10 offset:508";
    kernel.check(code, |thread| [thread, 0, 0, 0], |thread| [thread, thread ^ 127, 0, 0]);

    let mut options = subgroups_of(32);
    for (shared_memory_bytes, is_moved) in [(48 << 10, true), (64 << 10, false)] {
        options.target.shared_memory_bytes = shared_memory_bytes;
        let module = kernel.compile(code, &options).unwrap();
        let kind = BindingKind::SharedMemory { bytes_per_group: 64 << 10 };
        assert_eq!(module.bindings().iter().any(|binding| binding.kind == kind), is_moved);
    }
}

/// Runs one wave on a GDS that starts with `before`.
fn check_gds(
    kernel: Kernel,
    code: &str,
    output: fn(u32) -> [u32; 4],
    before: &[u32],
    after: &[u32],
) {
    let mut json = kernel.expecting(code, |lane| [lane + 1, 0, 0, 0], output);
    json["gds"] = json!(words(before));
    json["expect"]["gds"] = json!(words(after));
    run_everywhere(json);
}

#[test]
fn m0_places_a_window_on_gds() {
    let code = "s_mov_b32 m0, 0x8000c; v_lshlrev_b32 v10, 2, v0; ds_read_b32 v2, v10 gds
                ds_write_b32 v10, v1 gds; s_mov_b32 m0, 0xfffcffff; ds_add_rtn_u32 v3, v10, v1 gds";
    let output = |lane| [lane + 1, if lane < 3 { 12 + lane } else { 0 }, 0, 0];
    check_gds(GCN, code, output, &[10, 11, 12, 13, 14, 15], &[10, 11, 1, 2, 3, 15]);
}

#[test]
fn append_and_consume_count_the_active_lanes() {
    let code = "s_mov_b32 m0, 0x40008; v_cmp_lt_u32 VCC, 9, v0; ds_append v2 gds
                s_mov_mask EXEC, VCC; ds_consume v3 gds; ds_append v4 offset:4 gds";
    let output = |lane| if lane > 9 { [lane + 1, 100, 150, 7] } else { [lane + 1, 100, 0, 0] };
    check_gds(GCN.threads(50), code, output, &[1, 100, 7], &[1, 110, 47]);

    let code =
        "v_mov_b32 v10, 0; ds_write_b32 v10, v10 offset:12; s_barrier; ds_append v5 offset:12
                s_barrier; ds_read_b32 v1, v10 offset:12";
    WAVE32.threads(70).check(code, |_| [0; 4], |_| [70, 0, 0, 0]);
}

#[test]
fn an_ordered_count_adds_or_swaps_the_data_of_the_first_lane() {
    let code = "s_mov_b32 m0, 0x40000; v_cmp_lt_u32 VCC, 3, v0; s_mov_mask EXEC, VCC
                ds_ordered_count v2, v1 offset:4 gds; ds_ordered_count v3, v1 offset:0x1308 gds";
    let output = |lane| if lane > 3 { [lane + 1, 20, 30, 0] } else { [lane + 1, 0, 0, 0] };
    for kernel in [GCN, WAVE32] {
        check_gds(kernel, code, output, &[0, 10, 20, 30], &[0, 10, 25, 5]);
        let module = kernel.compile(code, &subgroups_of(32)).unwrap();
        assert!(module.notes().iter().any(|note| note.kind == NoteKind::UnorderedCount));
    }
}

#[test]
fn waiting_for_another_workgroup_is_refused_by_name() {
    let error = GCN.compile("ds_gws_barrier v1 gds", &subgroups_of(32)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("ds_gws_barrier"), "{error}");
}

#[test]
fn a_lane_without_a_thread_reads_what_its_wave_has_written() {
    let code = "s_mov_mask EXEC, -1; v_mov_b32 v10, 0; s_mov_mask EXEC, S[8]
                v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, v1
                s_wqm_mask EXEC, EXEC; ds_read_b32 v5, v10
                s_mov_mask EXEC, S[8]; v_readlane_b32 s10, v5, 3; v_mov_b32 v2, s10";
    GCN.threads(2).check(code, |lane| [7 + lane, 0, 0, 0], |lane| [7 + lane, 7, 0, 0]);
}

#[test]
fn an_unused_read_of_a_lane_without_a_thread_is_no_race() {
    let code = "v_lshlrev_b32 v10, 2, v0; ds_write_b32 v10, v1
                s_mov_mask EXEC, -1; ds_read_b32 v2, v10";
    GCN.threads(2).check(code, |lane| [7 + lane, 0, 0, 0], |lane| [7 + lane, 7 + lane, 0, 0]);
}
