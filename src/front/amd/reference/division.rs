//! The helpers for division and for the reduction of angles.

use super::float::{fma, inputs};
use super::model::{Context, Name, Operation, Value};
use super::number::{F16, F32, F64, Range, ldexp};

/// The first 1,201 bits of the fraction of 2/π.
const TWO_OVER_PI: &[u8] = b"\
    a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424d\
    d2e006492eea09d1921cfe1deb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639\
    835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b5a0a6d1f6d367ecf27cb09b74f46\
    3f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b0";

/// The power of two by which the sequence scales.
fn step(x: &Context) -> i32 {
    if x.to == F32 { 64 } else { 128 }
}

fn scale(x: &Context) -> Value {
    let (format, [a, denominator, numerator]) = (x.to, inputs(x));
    if numerator == 0.0 || denominator == 0.0 {
        return Value::Flagged(f64::NAN, false);
    }
    // The manual wants the first operand to be one of the others, and `v_div_fixup` deals with
    // infinities and NaN.
    if !(numerator.is_finite() && denominator.is_finite() && (a == numerator || a == denominator)) {
        return Value::Unspecified;
    }
    let (step, (far_apart, tiny)) = (step(x), if format == F32 { (96, 23) } else { (768, 53) });
    let is_small = |top: f64| ldexp(top.abs(), format.bias() - 1) < denominator.abs();
    let only = |operand: f64, by: i32| if a == operand { by } else { 0 };
    let (by, rescale) = match (is_small(1.0), is_small(numerator)) {
        _ if format.exponent(numerator) - format.exponent(denominator) >= far_apart => {
            (only(denominator, step), true)
        }
        _ if format.is_denormal(denominator) => (step, false),
        // The manual scales up here, which could only overflow.
        (true, true) => (only(denominator, -step), true),
        (true, false) => (-step, false),
        (false, true) => (only(numerator, step), true),
        _ if format.exponent(numerator) <= tiny => (step, false),
        _ => (0, false),
    };
    Value::Flagged(ldexp(a, by), rescale)
}

/// An inexact sum goes to its odd neighbour, which a narrower format can round again.
fn sum_to_odd(a: f64, b: f64) -> f64 {
    let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
    let sum = large + small;
    match small - (sum - large) {
        _ if sum.to_bits() & 1 == 1 => sum,
        lost if lost > 0.0 => sum.next_up(),
        lost if lost < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// The manual's factor would not undo `v_div_scale`. This is the one that CLRX found.
fn scaled_fma(x: &Context) -> Range {
    let (format, [a, b, c]) = (x.to, inputs(x));
    let unscaled = fma(format, [a, b, c]);
    if !x.flag || unscaled.is_infinite() {
        return Range::exactly(unscaled);
    }
    let by = if c.abs() >= 2.0 { step(x) } else { -step(x) };
    // To round once, scale the operands where that loses nothing.
    let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
    let (scaled, other) = if by < 0 { (large, small) } else { (small, large) };
    let survives = |operand: f64| ldexp(format.round(ldexp(operand, by)), -by) == operand;
    if survives(scaled) && survives(c) {
        return Range::exactly(fma(format, [ldexp(scaled, by), other, ldexp(c, by)]));
    }
    let sum = if format == F32 { sum_to_odd(a * b, c) } else { a.mul_add(b, c) };
    match ldexp(sum, by) {
        y if y != 0.0 && F64.exponent(y) == 0 => Range::around(y, format.ulp(y)),
        y => Range::exactly(y),
    }
}

fn fixup(x: &Context) -> f64 {
    let (format, [quotient, denominator, numerator]) = (x.to, inputs(x));
    let sign = denominator.signum() * numerator.signum();
    let gap = format.exponent(numerator) - format.exponent(denominator);
    sign * match (numerator.abs(), denominator.abs()) {
        (0.0, 0.0) | (f64::INFINITY, f64::INFINITY) => f64::NAN,
        (_, 0.0) | (f64::INFINITY, _) => f64::INFINITY,
        (0.0, _) | (_, f64::INFINITY) => 0.0,
        _ if format != F16 && gap < -(format.bias() + format.fraction_bits()) => 0.0,
        // The manual tests the denominator's exponent here, where it can never be all ones. CLRX
        // tests the quotient.
        _ if quotient.is_nan() => f64::INFINITY,
        _ => quotient.abs(),
    }
}

fn trig_preop(x: &Context) -> f64 {
    let exponent = (x.raw[0] >> 52 & 0x7ff) as i32;
    let shift = (x.raw[1] & 31) as i32 * 53 + (exponent - 1077).max(0);
    let bit = |i: i32| {
        let digit = TWO_OVER_PI.get(i as usize / 4).and_then(|&c| char::from(c).to_digit(16));
        u64::from(digit.unwrap_or(0) >> (3 - i % 4) & 1)
    };
    let scale = -53 - shift + if exponent >= 1968 { 128 } else { 0 };
    // The bits below the least denormal are dropped, which rounds toward zero.
    let kept = |i: i32| scale + 52 - i >= -1074;
    let segment = (0..53).filter(|&i| kept(i)).map(|i| bit(shift + i) << (52 - i)).sum::<u64>();
    ldexp(segment as f64, scale)
}

pub fn operation(name: &Name) -> Option<Operation> {
    Some(match name.stem.as_str() {
        "div_scale" => Box::new(scale),
        "div_fmas" => Box::new(|x| Value::Float(scaled_fma(x))),
        "div_fixup" => Box::new(|x| Value::Float(Range::exactly(fixup(x)))),
        "trig_preop" => Box::new(|x| Value::Float(Range::exactly(trig_preop(x)))),
        _ => return None,
    })
}
