//! The float modes, and the notes for what a host cannot follow.

use super::*;

const KEEPING: Guest = Guest { float_mode: 0xf0, ..RDNA2 };
const ADD: &str = "v_add_f32 v4, v1, v2";
const LEAST_NORMAL: u32 = 0x80_0000;

#[test]
fn the_denormal_mode_governs_inputs_and_results_apart() {
    let add_in = |mode| format!("s_denorm_mode {mode}; {ADD}");
    let [neither, inputs, results, both] = [0, 1, 2, 3].map(add_in);
    let from_denormals: &[u32] = &[LEAST_NORMAL - 1, 1];
    let to_denormal: &[u32] = &[LEAST_NORMAL + 1, MINUS_ZERO | LEAST_NORMAL];
    KEEPING.interpret(&[
        (&neither, from_denormals, 0),
        (&neither, to_denormal, 0),
        (&inputs, from_denormals, LEAST_NORMAL),
        (&inputs, to_denormal, 0),
        (&results, from_denormals, 0),
        (&results, to_denormal, 1),
        (&both, from_denormals, LEAST_NORMAL),
        (&both, to_denormal, 1),
    ]);
    RDNA2.interpret(&[(ADD, from_denormals, 0), (ADD, to_denormal, 0)]);
}

#[test]
fn some_instructions_flush_in_any_mode() {
    KEEPING.check(&[
        ("v_mad_f32 v4, v1, v2, 0", &[1, f(1e30)], 0),
        ("v_mad_f32 v4, v1, 0.5, 0", &[LEAST_NORMAL], 0),
        ("v_rcp_f32 v4, v1", &[LEAST_NORMAL - 1], INFINITY),
        ("v_sqrt_f32 v4, v1", &[MINUS_ZERO | 1], MINUS_ZERO),
    ]);
}

#[test]
fn a_flushed_bound_of_a_median_is_a_zero() {
    RDNA2.interpret(&[("v_med3_f32 v4, v1, -1.0, 20", &[MINUS_ZERO], 0)]);
}

#[test]
fn a_scaled_fma_rounds_once_though_one_term_is_tiny() {
    let code = "s_mov_b32 vcc_lo, -1; v_div_fmas_f32 v4, v1, v2, v3";
    // Scaled by 2^-64, this lies halfway between two denormals, of which the lower is even.
    let tie = 0x2051_3801;
    KEEPING.interpret(&[
        (code, &[0, 1, tie], 0x68_9c00),
        (code, &[1, 1, tie], 0x68_9c01),
        (code, &[MINUS_ZERO | 1, 1, tie], 0x68_9c00),
        (code, &[tie, f(1.0), 0], 0x68_9c00),
        (code, &[tie, f(1.0), 1], 0x68_9c01),
    ]);
}

#[test]
fn halves_keep_their_denormals_on_any_host() {
    let tiny = f(1.0 / (1 << 24) as f32);
    RDNA2.check(&[
        ("v_add_f16 v4, v1, v1", &[1], 2),
        ("v_cvt_f32_f16 v4, v1", &[1], tiny),
        ("v_cvt_f16_f32 v4, v1", &[tiny], 1),
        ("s_denorm_mode 0; v_add_f16 v4, v1, v1", &[0x200], 0),
        ("s_denorm_mode 4; v_add_f16 v4, v1, v1", &[0x200], 0x400),
        ("s_denorm_mode 4; v_add_f16 v4, v1, v1", &[0x8001], 0x8000),
    ]);
    Guest { float_mode: 0, ..GCN2 }.check(&[("v_cvt_f32_f16 v4, v1", &[1], tiny)]);
}

#[test]
fn a_conversion_to_f16_follows_the_rounding_mode() {
    let convert_in = |mode: u32| format!("s_round_mode {}; v_cvt_f16_f32 v4, v1", mode << 2);
    let [nearest, up, down, toward_zero] = [0, 1, 2, 3].map(convert_in);
    let limited = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_cvt_f16_f32 v4, v1";
    RDNA2.check(&[
        (&nearest, &[f(1.0007)], 0x3c01),
        (&up, &[f(1.0001)], 0x3c01),
        (&up, &[f(-1.0007)], 0xbc00),
        (&up, &[f(1e6)], 0x7c00),
        (&down, &[f(-1.0001)], 0xbc01),
        (&down, &[f(1e6)], 0x7bff),
        (&toward_zero, &[f(1.0007)], 0x3c00),
        (limited, &[f(-1e6)], 0xfbff),
        (limited, &[INFINITY], 0x7c00),
    ]);
    assert_eq!(RDNA2.notes(&up), []);
}

#[test]
fn a_signalling_nan_wins_a_minimum_only_in_ieee_mode() {
    let min = "v_min_f32 v4, v1, v2";
    RDNA2.check(&[(min, &[SIGNALLING, f(1.0)], f(1.0))]);
    Guest { ieee_mode: true, ..RDNA2 }.check(&[
        (min, &[SIGNALLING, f(1.0)], NAN | 1),
        ("v_max_f32 v4, v1, -v2", &[f(1.0), SIGNALLING], MINUS_ZERO | NAN | 1),
        (min, &[NAN, f(1.0)], f(1.0)),
    ]);
}

#[test]
fn the_interpreter_gives_the_nan_of_the_hardware() {
    RDNA2.interpret(&[
        ("v_log_f32 v4, v1", &[f(-1.0)], 0xffc0_0000),
        ("v_log_f16 v4, v1", &[0xbc00], 0xfe00),
        (ADD, &[f(1.0), SIGNALLING], NAN | 1),
    ]);
}

#[test]
fn a_mode_that_the_host_cannot_follow_leaves_a_note() {
    let in_one_arm = "v_cmp_eq_u32 vcc, 0, v3; s_cbranch_vccz 1f; s_round_mode 3; 1:";
    let in_loop = |body| format!("1: {body}; s_lshr_b32 s2, s2, 1; s_cbranch_scc1 1b");
    let restored =
        "s_getreg_b32 s8, hwreg(HW_REG_MODE); s_round_mode 1; s_setreg_b32 hwreg(HW_REG_MODE), s8";
    let cases = [
        ("", vec![]),
        ("s_round_mode 1", vec![NoteKind::DirectedRounding]),
        ("s_round_mode 4", vec![]),
        ("s_denorm_mode 15", vec![NoteKind::DenormalModeChange]),
        ("s_denorm_mode 15; s_denorm_mode 12", vec![]),
        (&in_loop("s_denorm_mode 15; s_denorm_mode 12"), vec![]),
        (&in_loop("s_round_mode 4"), vec![NoteKind::VaryingFloatMode]),
        (restored, vec![]),
        (in_one_arm, vec![NoteKind::VaryingFloatMode]),
    ];
    for (change, notes) in cases {
        assert_eq!(RDNA2.notes(&format!("{change}; {ADD}")), notes, "{change}");
    }
}

#[test]
fn what_the_host_does_not_promise_leaves_a_note() {
    let lavapipe = Target::named("lavapipe").unwrap();
    for guest in [RDNA2, KEEPING] {
        assert_eq!(guest.notes(ADD), []);
        assert_eq!(guest.notes_for(ADD, &lavapipe), [NoteKind::HostDenormals]);
        assert_eq!(guest.notes_for("v_add_nc_u32 v4, v1, v2", &lavapipe), []);
    }
    let (fma, unfused) = ("v_fma_f32 v4, v1, v2, v3", Target { fma: false, ..ideal_target() });
    assert_eq!(RDNA2.notes(fma), []);
    assert_eq!(RDNA2.notes_for(fma, &unfused), [NoteKind::HostFma]);
}
