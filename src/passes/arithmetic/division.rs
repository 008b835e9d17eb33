//! Division, which Vulkan lets a host get wrong by 2.5 ULP.

use super::keeps_denormals;
use crate::ir::{Bool, DivisionLimits, F32, Float, I32, Op, Val};

/// A step of Newton's method toward `numerator / denominator`.
fn refine<'b, T: Float>(
    estimate: Val<'b, T>,
    numerator: Val<'b, T>,
    denominator: Val<'b, T>,
    reciprocal: Val<'b, T>,
) -> Val<'b, T> {
    (-denominator).fma(estimate, numerator).fma(reciprocal, estimate)
}

pub fn reciprocal(a: F32) -> F32 {
    let estimate = a.like(1.0).divided_by(a);
    let refined = refine(estimate, a.like(1.0), a, estimate);
    // Zero and infinity are exact already, and the step makes a NaN of them.
    refined.abs().lt(f32::INFINITY).select(refined, estimate)
}

/// Divides the mantissas, so that no step leaves the normal range, and scales once at the end.
pub fn divide<'b, T: Float>(numerator: Val<'b, T>, denominator: Val<'b, T>) -> Val<'b, T> {
    let [top, bottom] = [numerator, denominator].map(|x| x.frexp(keeps_denormals(x)));
    let (n, d, one) = (top.mantissa, bottom.mantissa, numerator.number(1.0));
    let estimate = one.divided_by(d);
    // A host's f64 division need be no better than its f32 one.
    let steps = if Val::<T>::IS_DOUBLE { 2 } else { 1 };
    let r = (0..steps).fold(estimate, |r, _| refine(r, one, d, r));
    let quotient = (0..2).fold(n * r, |q, _| refine(q, n, d, r));
    let excess = || (-d).fma(quotient, n) * d;
    let scaled = scale_once(quotient, top.exponent - bottom.exponent, excess);
    (top.is_regular & bottom.is_regular).select(scaled, n * estimate)
}

/// `a * 2^exponent`, where `a` is itself rounded and `excess` has the sign of what it lacks.
///
/// A denormal result is rounded for a second time, which only goes wrong on a tie.
fn scale_once<'b, T: Float>(
    a: Val<'b, T>,
    exponent: I32<'b>,
    excess: impl FnOnce() -> Val<'b, T>,
) -> Val<'b, T> {
    if !keeps_denormals(a) {
        return a.ldexp(exponent);
    }
    // In units of the least denormal, a tie has a fraction of one half.
    let units = a.ldexp(exponent + (Val::<T>::BIAS - 1 + Val::<T>::FRACTION_BITS));
    let below = units.apply(Op::Floor);
    let (excess, zero) = (excess(), a.number(0.0));
    let is_false_tie =
        (units - below).eq(a.number(0.5)) & excess.binary::<bool, T>(Op::FLessOrMore, zero);
    let nearest = excess.gt(zero).select(units.apply(Op::Ceil), below);
    let least_normal = a.number(2f64.powi(1 - Val::<T>::BIAS));
    let denormal = nearest * a.number(0.5f64.powi(Val::<T>::FRACTION_BITS)) * least_normal;
    is_false_tie.select(denormal, a.ldexp(exponent))
}

/// The cases of [`Op::DivScale`], of which at most one holds.
pub struct Scaling<'b, T> {
    denominator: Val<'b, T>,
    numerator: Val<'b, T>,
    huge_quotient: Bool<'b>,
    tiny_quotient: Bool<'b>,
    tiny_denominator: Bool<'b>,
}

impl<'b, T: Float> Scaling<'b, T> {
    const LIMITS: DivisionLimits = DivisionLimits::new(Val::<T>::IS_DOUBLE);

    pub fn new(denominator: Val<'b, T>, numerator: Val<'b, T>) -> Self {
        let (d, n) = (denominator, numerator);
        let huge_quotient = (n.biased_exponent() - d.biased_exponent()).ge(Self::LIMITS.huge_gap);
        let tiny_denominator = d.biased_exponent().eq(0);
        let is_denormal = (n.abs() * Self::huge(n)).lt(d.abs());
        let tiny_quotient = is_denormal & !tiny_denominator;
        Self { denominator, numerator, huge_quotient, tiny_quotient, tiny_denominator }
    }

    /// The reciprocal of the least normal float.
    fn huge(like: Val<'b, T>) -> Val<'b, T> {
        like.number(2f64.powi(Val::<T>::BIAS - 1))
    }

    fn has_zero(&self) -> Bool<'b> {
        self.denominator.is_zero() | self.numerator.is_zero()
    }

    pub fn changes_quotient(&self) -> Bool<'b> {
        (self.huge_quotient | self.tiny_quotient) & !self.has_zero()
    }

    pub fn apply(&self, a: Val<'b, T>) -> Val<'b, T> {
        let (d, n, step) = (self.denominator, self.numerator, Self::LIMITS.step);
        let huge_denominator = d.abs().gt(Self::huge(d));
        let tiny_numerator = n.biased_exponent().le(Self::LIMITS.tiny_exponent);
        let both = huge_denominator.select(-step, tiny_numerator.select(step, 0));
        let one = huge_denominator.select(a.eq(d).select(-step, 0), a.eq(n).select(step, 0));
        let exponent = self.tiny_denominator.select(step, self.tiny_quotient.select(one, both));
        let exponent = self.huge_quotient.select(a.eq(d).select(step, 0), exponent);
        self.has_zero().select(a.number(f64::NAN), a.times_power_of_two(exponent))
    }
}

pub fn fmas<'b, T: Float>(
    a: Val<'b, T>,
    b: Val<'b, T>,
    c: Val<'b, T>,
    scales: Bool<'b>,
) -> Val<'b, T> {
    let step = Scaling::<T>::LIMITS.step;
    let sum = a.fma(b, c);
    let exponent = c.abs().ge(c.number(2.0)).select(step, -step);
    scales.select(scale_once(sum, exponent, || lost_by_fma([a, b, c], sum)), sum)
}

/// A number with the sign of `a * b + c - sum`, though either term may be far below the other.
fn lost_by_fma<'b, T: Float>([a, b, c]: [Val<'b, T>; 3], sum: Val<'b, T>) -> Val<'b, T> {
    let gap = c - sum;
    let back = gap - c;
    let rest_of_gap = (c - (gap - back)) - (sum + back);
    let like_product = a.is_zero().select(a, a.number(1.0).with_sign_of(a.top_word())) * b;
    gap.is_zero().select(like_product, a.fma(b, gap) + rest_of_gap)
}
