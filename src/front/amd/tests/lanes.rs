//! Which programs need their whole wave, and which instruction is blamed for it.

use crate::testing::assemble;
use crate::{ComputeState, Isa, NoMemory, Program, StageState, WaveSize, lift};

/// Runs `body` under a mask that varies, and then stores v1.
fn under_mask(body: &str, after: &str) -> String {
    format!(
        "v_cmp_gt_u32 vcc, s4, v0; s_and_saveexec_b64 s[8:9], vcc; s_cbranch_execz end
        {body}; end: s_mov_b64 exec, s[8:9]; {after}"
    )
}

fn blamed(source: &str) -> Option<&'static str> {
    let source = format!("{source}; buffer_store_dword v1, v0, s[0:3], 0 idxen; s_endpgm");
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, &source);
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    let program = Program { user_data_count: 6, ..Program::new(Isa::Rdna2, &code, state) };
    let shader = lift(&program, &NoMemory).unwrap();
    shader.lanes.needs_wave().map(|offset| shader.source.location(offset).mnemonic)
}

#[test]
fn a_scalar_may_change_under_a_mask_if_it_stays_there() {
    let change = "s_add_u32 s5, s5, 1; v_mov_b32 v1, s5";
    assert_eq!(blamed(&under_mask(change, "")), None);
    assert_eq!(blamed(&under_mask(change, "v_mov_b32 v1, s5")), Some("s_cbranch_execz"));
}

#[test]
fn what_a_mask_branch_skips_must_keep_to_the_mask() {
    let escape = "s_mov_b64 exec, -1; v_mov_b32 v1, 1";
    assert_eq!(blamed(&under_mask(escape, "")), Some("s_cbranch_execz"));
    assert_eq!(blamed(&under_mask("s_barrier", "")), Some("s_cbranch_execz"));
}

#[test]
fn a_test_of_vcc_is_a_vote_unless_the_lanes_agree() {
    let branch = "s_cbranch_vccz end; v_mov_b32 v1, 1; end:";
    assert_eq!(blamed(&format!("v_cmp_gt_u32 vcc, s4, v0; {branch}")), Some("s_cbranch_vccz"));
    assert_eq!(blamed(&format!("v_mov_b32 v2, s5; v_cmp_gt_u32 vcc, s4, v2; {branch}")), None);
}

#[test]
fn a_mask_that_is_counted_needs_the_wave() {
    let count = "v_cmp_gt_u32 vcc, s4, v0; s_bcnt1_i32_b64 s5, vcc";
    assert_eq!(blamed(&format!("{count}; v_mov_b32 v1, s5")), Some("s_bcnt1_i32_b64"));
    assert_eq!(blamed(count), None);
}

#[test]
fn the_first_lane_may_be_asked_what_all_active_lanes_hold() {
    let read = |value: &str| {
        let body = format!("v_mul_u32_u24 v2, 3, {value}; v_readfirstlane_b32 s6, v2");
        blamed(&under_mask(&format!("{body}; v_mov_b32 v1, s6"), ""))
    };
    assert_eq!(read("s5"), None);
    assert_eq!(read("v0"), Some("v_readfirstlane_b32"));
}

#[test]
fn a_waterfall_loop_must_not_count_its_rounds() {
    let waterfall = |body: &str| {
        blamed(&format!(
            "v_and_b32 v2, 3, v0; s_mov_b64 s[8:9], exec
            again: v_readfirstlane_b32 s6, v2; v_cmp_eq_u32 vcc, s6, v2
            s_and_saveexec_b64 s[10:11], vcc; {body}
            s_xor_b64 exec, exec, s[10:11]; s_cbranch_execnz again; s_mov_b64 exec, s[8:9]"
        ))
    };
    assert_eq!(waterfall("s_mul_i32 s7, s6, s5; v_mov_b32 v1, s7"), None);
    assert!(waterfall("s_add_u32 s5, s5, 1; v_mov_b32 v1, s5").is_some());
}
