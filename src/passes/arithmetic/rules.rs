//! The guest's rules for zeros, limits and angles.

use std::f32::consts::TAU;

use super::keeps_denormals;
use crate::Accuracy;
use crate::ir::{F32, Float, I32, Op, SIGN, U32, Val};

pub fn mul_legacy<'b>(a: F32<'b>, b: F32<'b>, accuracy: Accuracy) -> F32<'b> {
    let is_harmless = b.is_nonzero_constant() && b.as_number().is_some_and(f64::is_finite);
    if !accuracy.legacy_multiply || is_harmless && !accuracy.signed_zeros {
        a * b
    } else if accuracy.signed_zeros {
        (a.is_zero() | b.is_zero()).select(0.0, a * b)
    } else {
        // Drivers for AMD's hardware turn this form back into one instruction.
        b.is_zero().select(0.0, a) * a.is_zero().select(0.0, b)
    }
}

/// The host's choice, except that a tie takes the sign in bit 31 of what `signs` gives.
fn break_tie<'b, T: Float>(
    chosen: Val<'b, T>,
    [a, b]: [Val<'b, T>; 2],
    signs: impl Fn(U32<'b>, U32<'b>) -> U32<'b>,
) -> Val<'b, T> {
    if b.is_nonzero_constant() {
        return chosen;
    }
    let both = signs(a.top_word(), b.top_word());
    // Equal operands differ at most in their sign, unless they are flushed denormals.
    let are_canonical = keeps_denormals(a) || a.is_canonical() && b.is_canonical();
    a.eq(b).select(
        if are_canonical { a.with_top_word(both) } else { chosen.with_sign_of(both) },
        chosen,
    )
}

pub fn min<'b, T: Float>(a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
    break_tie(a.min(b), [a, b], |a, b| a | b)
}

pub fn max<'b, T: Float>(a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
    if b.constant() == Some(0) { a.max(b).abs() } else { break_tie(a.max(b), [a, b], |a, b| a & b) }
}

/// Clamps to a range of integers, which ends before `end`. NaN becomes `start`.
fn clamp_below<T: Float>(a: Val<T>, start: f64, end: f64) -> Val<T> {
    let last = if Val::<T>::IS_DOUBLE { end - 1.0 } else { (end as f32).next_down().into() };
    a.max(a.number(start)).min(a.number(last))
}

pub fn to_unsigned<T: Float>(a: Val<T>) -> U32 {
    let end = 2f64.powi(32);
    if a.is_within(0.0, end / 2.0) {
        return a.unary(Op::FToU);
    }
    let in_range = clamp_below(a, 0.0, end).unary::<u32>(Op::FToU);
    let reaches_end = !Val::<T>::IS_DOUBLE && !a.is_within(f64::NEG_INFINITY, end / 2.0);
    if reaches_end { a.ge(a.number(end)).select(u32::MAX, in_range) } else { in_range }
}

pub fn to_signed<T: Float>(a: Val<T>) -> I32 {
    let end = 2f64.powi(31);
    if a.is_within(-end, end / 2.0) {
        return a.unary(Op::FToS);
    }
    let in_range = clamp_below(a, -end, end).unary::<i32>(Op::FToS);
    let number =
        if Val::<T>::IS_DOUBLE { in_range } else { a.ge(a.number(end)).select(i32::MAX, in_range) };
    if a.is_within(f64::NEG_INFINITY, f64::INFINITY) {
        number
    } else {
        a.is_nan().select(0, number)
    }
}

pub fn fract<T: Float>(a: Val<T>, accuracy: Accuracy) -> Val<T> {
    let fraction = a - a.apply(Op::Floor);
    if !accuracy.fract_below_one || a.is_within(0.0, f64::INFINITY) {
        return fraction;
    }
    let below_one = a.number(1.0 - 0.5f64.powi(Val::<T>::FRACTION_BITS + 1));
    fraction.gt(below_one).select(below_one, fraction)
}

pub fn flush<T: Float>(a: Val<T>) -> Val<T> {
    let top = a.top_word();
    (top & Val::<T>::EXPONENT_MASK).eq(0).select(a.only_top_word(top & SIGN), a)
}

/// The angle from minus to plus half a turn, without error. Adding zero keeps minus zero as it is.
fn within_one_turn(turns: F32) -> F32 {
    turns - (turns.apply(Op::RoundEven) + 0.0)
}

/// Undoes the guest's scaling from radians to turns, where there is one.
fn radians(turns: F32) -> F32 {
    let b = turns.builder;
    let factors = b.func().defined_by(Op::FMul, turns.value);
    match factors {
        Some([angle, scale, ..]) if scale == b.lit(TAU.recip()).value => b.val(angle),
        _ => turns * TAU,
    }
}

/// Mirrors the angle into a quarter turn about zero, so that each root is exactly zero.
pub fn sin(turns: F32, accuracy: Accuracy) -> F32 {
    if !accuracy.angle_reduction {
        return radians(turns).apply(Op::Sin);
    }
    let angle = within_one_turn(turns);
    let mirrored = angle.min(angle.like(0.5) - angle).max(angle.like(-0.5) - angle);
    (mirrored * TAU).apply(Op::Sin)
}

pub fn cos(turns: F32, accuracy: Accuracy) -> F32 {
    if !accuracy.angle_reduction {
        return radians(turns).apply(Op::Cos);
    }
    ((turns.like(0.25) - within_one_turn(turns).abs()) * TAU).apply(Op::Sin)
}
