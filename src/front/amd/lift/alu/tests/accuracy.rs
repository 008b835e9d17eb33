//! Each switch keeps a rule when it is on, and saves code when it is off.

use super::*;

/// The sequence that compilers emit for `v4 = v1 / v2`.
const DIVISION: &str = "
    v_div_scale_f32 v5, vcc, v2, v2, v1; v_rcp_f32 v6, v5; v_div_scale_f32 v7, vcc, v1, v2, v1
    s_denorm_mode 15
    v_fma_f32 v8, -v5, v6, 1.0; v_fma_f32 v6, v8, v6, v6; v_mul_f32 v8, v7, v6
    v_fma_f32 v9, -v5, v8, v7; v_fma_f32 v8, v9, v6, v8; v_fma_f32 v5, -v5, v8, v7
    s_denorm_mode 12
    v_div_fmas_f32 v5, v5, v6, v8; v_div_fixup_f32 v4, v5, v2, v1";

type Switch = fn(&mut Accuracy) -> &mut bool;

/// A switch, a case at the edge that it guards, and everyday inputs of that code with their result.
type Rule = (Switch, Case<'static>, (&'static [u32], u32));

const RULES: [Rule; 12] = [
    (
        |a| &mut a.unfused_mad,
        ("v_mad_f32 v4, v1, v1, v2", &[0x3f80_0001, 0xbf80_0002], 0),
        (&[f(3.0), f(1.0)], f(10.0)),
    ),
    (
        |a| &mut a.legacy_multiply,
        ("v_mul_legacy_f32 v4, v1, v2", &[0, INFINITY], 0),
        (&[f(2.0), f(3.0)], f(6.0)),
    ),
    (
        |a| &mut a.signed_zeros,
        ("v_min_f32 v4, v1, v2", &[0, MINUS_ZERO], MINUS_ZERO),
        (&[f(2.0), NAN], f(2.0)),
    ),
    (
        |a| &mut a.signed_zeros,
        ("v_max_f32 v4, v1, v2", &[0, MINUS_ZERO], 0),
        (&[f(2.0), f(3.0)], f(3.0)),
    ),
    (
        |a| &mut a.saturating_conversions,
        ("v_cvt_i32_f32 v4, v1", &[f(3e9)], 0x7fff_ffff),
        (&[f(7.5)], 7),
    ),
    (|a| &mut a.half_conversions, ("v_cvt_f16_f32 v4, v1", &[f(1e-7)], 2), (&[f(1.0)], 0x3c00)),
    (
        |a| &mut a.half_conversions,
        ("v_cvt_pkrtz_f16_f32 v4, v1, v2", &[f(1.0007), f(1e6)], 0x7bff_3c00),
        (&[f(1.0), f(1e6)], 0x7bff_3c00),
    ),
    (
        |a| &mut a.half_fma,
        // The product lies halfway between two halves, and f32 loses the addend.
        ("v_fma_f16 v4, v1, v2, v3", &[0x4a00, 0x3c03, 1], 0x4a05),
        (&[0x4000, 0x4000, 0x3c00], 0x4500),
    ),
    (
        |a| &mut a.rounded_division,
        (DIVISION, &[f(3e38), f(2e38)], f(3e38 / 2e38)),
        (&[f(6.0), f(2.0)], f(3.0)),
    ),
    (
        |a| &mut a.fract_below_one,
        ("v_fract_f32 v4, v1", &[f(-1e-10)], f(1.0) - 1),
        (&[f(-1.25)], f(0.75)),
    ),
    (|a| &mut a.angle_reduction, ("v_sin_f32 v4, v1", &[f(1000.5)], 0), (&[0], 0)),
    (
        |a| &mut a.flush_denormals,
        ("v_mad_f32 v4, v1, v2, 0", &[1, f(1e30)], 0),
        (&[f(2.0), f(3.0)], f(6.0)),
    ),
];

/// Keeps denormals only where that is what the switch is about.
fn guest(switch: Switch, accuracy: Accuracy) -> Guest {
    let mut without = Accuracy::exact();
    *switch(&mut without) = false;
    Guest { accuracy, float_mode: if without.flush_denormals { 0xc0 } else { 0xf0 }, ..RDNA2 }
}

#[test]
fn each_switch_keeps_its_rule_on_its_own() {
    for (switch, edge, _) in RULES {
        let mut alone = Accuracy::fast();
        *switch(&mut alone) = true;
        for accuracy in [Accuracy::exact(), alone] {
            guest(switch, accuracy).check(&[edge]);
        }
    }
}

#[test]
fn each_switch_saves_code_and_keeps_everyday_results() {
    let target = Target { float16: false, float_controls2: false, ..Target::default() };
    for (switch, (code, ..), (inputs, expected)) in RULES {
        let with = |mut accuracy, on| {
            *switch(&mut accuracy) = on;
            accuracy
        };
        let words = |on| {
            let guest = guest(switch, with(Accuracy::fast(), on));
            guest.compile(code, &target).unwrap().spirv().len()
        };
        assert!(words(false) < words(true), "{code}");
        for accuracy in [with(Accuracy::exact(), false), Accuracy::fast()] {
            guest(switch, accuracy).check(&[(code, inputs, expected)]);
        }
    }
}

#[test]
fn the_steps_before_a_sine_are_left_to_the_host() {
    let code = "v_mul_f32 v1, 0x3e22f983, v1; v_fract_f32 v1, v1; v_sin_f32 v4, v1";
    let fast = Guest { accuracy: Accuracy::fast(), ..GCN2 };
    let words = |code| fast.compile(code, &Target::default()).unwrap().spirv().len();
    assert!(words(code) <= words("v_sqrt_f32 v4, v1"));
    for guest in [GCN2, fast] {
        guest.interpret(&[(code, &[f(-std::f32::consts::FRAC_PI_2)], f(-1.0))]);
    }
    GCN2.interpret(&[
        ("v_sin_f32 v4, v1", &[f(300.25)], 0),
        ("v_fract_f32 v1, v1; v_sin_f32 v4, v1", &[f(300.25)], f(1.0)),
    ]);
}

#[test]
fn a_division_sequence_rounds_correctly_and_needs_no_denormals() {
    let values = [0.0, -0.0, 1.0, -3.0, 0.1, 7e-20, 1.2e-38, 9e19, f32::MAX, f32::INFINITY];
    let pairs: Vec<_> = values.iter().flat_map(|&n| values.map(|d| [f(n), f(d)])).collect();
    let quotient = |&[n, d]: &[u32; 2]| match f32::from_bits(n) / f32::from_bits(d) {
        quotient if quotient.is_nan() => NAN,
        quotient if quotient.is_subnormal() => f(0f32.copysign(quotient)),
        quotient => f(quotient),
    };
    let cases: Vec<Case> = pairs.iter().map(|pair| (DIVISION, &pair[..], quotient(pair))).collect();
    RDNA2.check(&cases);
    assert_eq!(RDNA2.notes(DIVISION), []);
}
