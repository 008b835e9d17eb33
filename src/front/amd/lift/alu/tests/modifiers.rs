//! `abs`, `neg`, `omod` and `clamp`.

use super::*;

#[test]
fn abs_comes_before_neg() {
    for guest in [GCN2, RDNA2] {
        guest.check(&[
            ("v_add_f32 v4, -|v1|, |v2|", &[f(-3.0), f(-1.0)], f(-2.0)),
            ("v_mad_f32 v4, v1, -v2, -v3", &[f(2.0), f(3.0), f(1.0)], f(-7.0)),
            ("v_mul_f32_e64 v4, -v1, v2", &[0, f(1.0)], MINUS_ZERO),
            ("v_cvt_i32_f32_e64 v4, -v1", &[f(2.5)], -2i32 as u32),
            ("v_cvt_f32_f64_e64 v4, -|v[1:2]|", &[0, 0x4000_0000], f(-2.0)),
            ("v_cmp_class_f32_e64 vcc, -v1, 32; v_cndmask_b32 v4, 0, 1, vcc", &[0], 1),
        ]);
    }
}

#[test]
fn a_select_changes_only_the_sign_bit() {
    RDNA2.check(&[
        ("s_mov_b64 vcc, 0; v_cndmask_b32_e64 v4, -v1, v2, vcc", &[1], MINUS_ZERO | 1),
        ("v_add_f32 v1, v1, v1; v_cndmask_b32_e64 v4, -v1, v2, vcc", &[0], MINUS_ZERO),
        ("s_mov_b64 vcc, -1; v_cndmask_b32_e64 v4, v1, |v2|, vcc", &[0, 0xff80_0001], SIGNALLING),
    ]);
}

#[test]
fn omod_comes_before_clamp() {
    for guest in [GCN2, RDNA2] {
        guest.check(&[
            ("v_add_f32 v4, v1, v2 mul:2", &[f(1.0), f(2.0)], f(6.0)),
            ("v_add_f32 v4, v1, v2 mul:4", &[f(1.0), f(2.0)], f(12.0)),
            ("v_add_f32 v4, v1, v2 clamp div:2", &[f(1.0), f(0.5)], f(0.75)),
            ("v_mul_f32 v4, v1, v2 mul:2", &[MINUS_ZERO, f(1.0)], 0),
            ("v_cvt_f32_u32 v4, v1 div:2", &[3], f(1.5)),
        ]);
    }
}

#[test]
fn omod_is_ignored_in_ieee_mode_and_where_denormals_are_kept() {
    let unscaled: Case = ("v_add_f32 v4, v1, v2 mul:2", &[f(1.0), f(2.0)], f(3.0));
    Guest { ieee_mode: true, ..RDNA2 }.check(&[unscaled]);
    Guest { float_mode: 0xf0, ..RDNA2 }.check(&[unscaled]);
    RDNA2.check(&[
        ("v_add_f16_e64 v4, v1, v1 mul:2", &[0x3c00], 0x4000),
        ("s_denorm_mode 0; v_add_f16_e64 v4, v1, v1 mul:2", &[0x3c00], 0x4400),
    ]);
}

#[test]
fn clamp_keeps_a_float_from_zero_to_one() {
    let code = "v_mul_f32 v4, v1, 1.0 clamp";
    RDNA2.check(&[
        (code, &[f(0.25)], f(0.25)),
        (code, &[f(-0.25)], 0),
        (code, &[MINUS_ZERO], 0),
        (code, &[INFINITY], f(1.0)),
        (code, &[NAN], 0),
        ("v_add_f64 v[3:4], v[1:2], 1.0 clamp", &[0, 0x4000_0000], 0x3ff0_0000),
        ("v_pk_add_f16 v4, v1, v1 clamp", &[0xbc00_3c00], 0x3c00),
    ]);
    Guest { dx10_clamp: false, ..RDNA2 }.check(&[(code, &[NAN], NAN), (code, &[f(2.0)], f(1.0))]);
}

#[test]
fn clamp_saturates_an_integer() {
    RDNA2.check(&[
        ("v_add_nc_u32 v4, v1, v2 clamp", &[u32::MAX - 1, 5], u32::MAX),
        ("v_sub_nc_u32 v4, v1, v2 clamp", &[1, 5], 0),
        ("v_add_nc_i32 v4, v1, v2 clamp", &[0x7fff_fffe, 5], 0x7fff_ffff),
        ("v_sub_nc_i32 v4, v1, v2 clamp", &[0x8000_0001, 5], 0x8000_0000),
        ("v_add_co_u32 v4, vcc, v1, v2 clamp", &[u32::MAX, 2], u32::MAX),
        ("v_mad_u32_u24 v4, v1, v1, v2 clamp", &[0xff_ffff, 0], u32::MAX),
        ("v_mad_i32_i24 v4, v1, v2, v3 clamp", &[0x80_0000, 0x7f_ffff, 0], 0x8000_0000),
        ("v_add_nc_u16 v4, v1, v2 clamp", &[0xfffe, 5], 0xffff),
        ("v_pk_sub_i16 v4, v1, v2 clamp", &[0x7fff_8000, 0xffff_0001], 0x7fff_8000),
        ("v_pk_mad_u16 v4, v1, v1, v1 clamp", &[0x0002_ffff], 0x0006_ffff),
        ("v_mad_u64_u32 v[3:4], vcc, v1, v1, -1 clamp", &[2], u32::MAX),
    ]);
}
