//! Each way for a lane to read another, with the manual's examples where it has some.

use super::{GCN, WAVE32, WAVE64, run_everywhere};
use crate::exec::testing;
use crate::front::amd::reference::wave;

/// Whether lanes that are off can be read, and whether one that cannot gives zero.
const RULES: [[u8; 2]; 4] = [[0, 0], [0, 1], [1, 0], [1, 1]];

/// Runs instructions that write `v1` with some lanes switched off, sums what they give in `v2`,
/// and compares that with the model.
fn check_under_a_mask(lines: impl Iterator<Item = String>) {
    let body: String = lines.map(|line| line + "; v_mad_u32_u24 v2, v2, 5, v1;").collect();
    let code = format!(
        "v_and_b32 v10, 0xff, v4; v_cmp_gt_u32 VCC, 180, v10; s_and_mask EXEC, EXEC, VCC; {body}"
    );
    let input = |thread: u32| {
        [0, 1, 2, 3].map(|at| twox_hash::XxHash3_64::oneshot(&[thread as u8, at]) as u32)
    };
    for kernel in [WAVE64.threads(100), WAVE32.threads(70)] {
        let mut json = kernel.json(&code, &kernel.each_thread(input));
        json["expect"] = wave::expect(&testing::request(json.clone()), false).unwrap();
        run_everywhere(json);
    }
}

#[test]
fn dpp_follows_its_control_its_masks_and_its_rules() {
    let controls = "quad_perm:[3,2,1,0] row_shl:3 row_shr:9 row_ror:5 row_mirror row_half_mirror \
                    row_share:6 row_xmask:10";
    let masks = [[15, 15], [0b1010, 15], [15, 0b0110]].into_iter().cycle();
    let cases = controls.split(' ').flat_map(|control| RULES.map(|rules| (control, rules)));
    check_under_a_mask(cases.zip(masks).map(|((control, [inactive, zero]), [rows, banks])| {
        let bound = if zero == 1 { "bound_ctrl:1" } else { "" };
        let masks = format!("row_mask:{rows} bank_mask:{banks}");
        format!("v_add_nc_u32_dpp v1, v3, v1 {control} {masks} {bound} fi:{inactive}")
    }));
}

#[test]
fn dpp8_and_permlane_follow_their_selects_and_their_rules() {
    let selects = "s_mov_b32 s12, 0x8765432f; s_mov_b32 s13, 0x0fed33a9";
    let permlanes = RULES.into_iter().flat_map(|rules| {
        ["", "x"]
            .map(|x| format!("{selects}; v_permlane{x}16_b32 v1, v3, s12, s13 op_sel:{rules:?}"))
    });
    let dpp8 = [0, 1].map(|fi| format!("v_mov_b32_dpp v1, v3 dpp8:[2,4,5,7,7,1,0,3] fi:{fi}"));
    check_under_a_mask(permlanes.chain(dpp8));
}

#[test]
fn swizzles_and_permutes_read_zero_from_lanes_that_are_off() {
    let swizzles = [0x801b, 0x7c1f, 0x00b8, 0xc0a0, 0xc421, 0xe003]
        .map(|pattern| format!("ds_swizzle_b32 v1, v3 offset:{pattern}"));
    let permutes =
        ["bpermute", "permute"].map(|name| format!("ds_{name}_b32 v1, v2, v3 offset:12"));
    check_under_a_mask(swizzles.into_iter().chain(permutes));
}

#[test]
fn swizzles_match_the_examples_of_the_manual() {
    let fft = b"\x01\x11\x09\x19\x05\x15\x0d\x1d\x03\x13\x0b\x1b\x07\x17\x0f\x1f\
                \x02\x12\x0a\x1a\x06\x16\x0e\x1e\x04\x14\x0c\x1c\x08\x18\x10\x20";
    WAVE64.check(
        "ds_swizzle_b32 v2, v1 offset:0xe000; ds_swizzle_b32 v3, v1 offset:0xc020
         ds_swizzle_b32 v4, v1 offset:0xc420; ds_swizzle_b32 v1, v1 offset:0x7c1f",
        |lane| [lane + 1, 0, 0, 0],
        |lane| {
            let (half, at) = (lane & 32, lane % 32);
            let fft = fft[at as usize].into();
            [32 - at, fft, (at + 1) % 32 + 1, (at + 31) % 32 + 1].map(|value| half + value)
        },
    );
}

#[test]
fn permutes_match_the_examples_of_the_manual() {
    let input = |lane: u32| [0xa + lane, [0, 0, 12, 4][lane as usize], 7, 7];
    let code = "ds_permute_b32 v3, v2, v1; ds_bpermute_b32 v4, v2, v1";
    for (exec, forward, backward) in
        [(0xf, [0xb, 0xd, 0, 0xc], [0xa, 0xa, 0xd, 0xb]), (0xa, [7, 0xd, 7, 0], [7, 0, 7, 0xb])]
    {
        WAVE32.threads(4).check(&format!("s_mov_b32 exec_lo, {exec}; {code}"), input, |lane| {
            [input(lane)[0], input(lane)[1], forward[lane as usize], backward[lane as usize]]
        });
    }
}

#[test]
fn a_ballot_has_the_bits_of_one_whole_wave() {
    let code = "v_cmp_ne_u32 VCC, 0, v1; s_bcnt1_i32_mask s10, VCC; v_mov_b32 v2, vcc_lo
                v_mov_b32 v3, s10; s_flbit_i32_mask s10, VCC; v_mov_b32 v4, s10";
    for kernel in [GCN.threads(150), WAVE32.threads(150)] {
        let votes = |thread: u32| thread < 150 && thread % 7 < 2;
        kernel.check(
            code,
            |thread| [votes(thread).into(), 0, 0, 0],
            |thread| {
                let first = thread / kernel.lanes * kernel.lanes;
                let mask: u64 =
                    (0..kernel.lanes).map(|at| u64::from(votes(first + at)) << at).sum();
                let zeros = mask.leading_zeros() + kernel.lanes - 64;
                [votes(thread).into(), mask as u32, mask.count_ones(), zeros]
            },
        );
    }
}

#[test]
fn lanes_without_a_thread_work_in_whole_wave_mode() {
    let code = "s_or_saveexec_b64 s[10:11], -1; v_mbcnt_lo_u32_b32 v5, -1, 0
                v_mbcnt_hi_u32_b32 v5, -1, v5; v_mul_u32_u24 v5, v5, v5; s_mov_b64 exec, s[10:11]
                v_readlane_b32 s10, v5, 63; v_mov_b32 v1, s10";
    GCN.threads(3).check(code, |_| [0; 4], |_| [63 * 63, 0, 0, 0]);
}

#[test]
fn the_first_lane_of_an_empty_mask_is_lane_0() {
    let code = "v_cmp_lt_u32 vcc, 140, v1; s_mov_b64 exec, vcc; v_readfirstlane_b32 s10, v1
                s_mov_b64 exec, 0; v_readfirstlane_b32 s11, v1; s_mov_b64 exec, -1
                v_mov_b32 v2, s10; v_mov_b32 v3, s11";
    GCN.check(code, |lane| [100 + lane, 0, 0, 0], |lane| [100 + lane, 141, 100, 0]);
}

#[test]
fn each_lane_of_a_packed_wave_has_its_own_private_memory() {
    let code = "s_mov_b32 m0, 40; v_movreld_b32 v10, v1; v_readlane_b32 s10, v2, 9
                s_mov_b32 m0, s10; v_movrels_b32 v3, v10";
    GCN.check(code, |lane| [3 * lane, 40, 0, 0], |lane| [3 * lane, 40, 3 * lane, 0]);
}
