//! Float arithmetic. An f16 is held as the f32 of the same value.

use crate::front::amd::isa::Infinity;
use crate::ir::{Bool, F32, Float, Op, Val};

/// The rules of `v_min` and `v_max`: a NaN loses, and minus zero is below plus zero.
#[derive(Clone, Copy)]
pub struct Order {
    /// A signalling NaN wins instead, and becomes quiet.
    pub ieee: bool,
}

impl Order {
    fn pick<'b, T: Float>(self, op: Op, a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
        let picked = a.binary(op, b);
        if !self.ieee {
            return picked;
        }
        let suspects = [b, a].into_iter().filter(|x| !x.is_canonical());
        suspects.fold(picked, |picked, x| is_signalling(x).select(quiet(x), picked))
    }

    pub fn min<'b, T: Float>(self, a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
        self.pick(Op::FMinOrdered, a, b)
    }

    pub fn max<'b, T: Float>(self, a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
        self.pick(Op::FMaxOrdered, a, b)
    }

    /// With a NaN among the three, their minimum.
    pub fn median<'b>(self, a: F32<'b>, b: F32<'b>, c: F32<'b>) -> F32<'b> {
        let as_clamp = [[a, b, c], [c, a, b], [b, a, c]].into_iter().find_map(|[x, p, q]| {
            let (low, high) = if p.as_number()? < q.as_number()? { (p, q) } else { (q, p) };
            // A clamp breaks a tie between zeros the other way.
            let is_clamp = low.as_number()? < high.as_number()? && high.is_nonzero_constant();
            (is_clamp && !self.ieee).then_some([x, low, high])
        });
        if let Some([x, low, high]) = as_clamp {
            return self.min(self.max(x, low), high);
        }
        let largest = a.max(b).max(c);
        let (drops_a, drops_b) = (largest.eq(a), largest.eq(b));
        let median: F32 =
            drops_a.select(b, a).binary(Op::FMaxOrdered, (drops_a | drops_b).select(c, b));
        (a.is_nan() | b.is_nan() | c.is_nan()).select(self.min(self.min(a, b), c), median)
    }
}

fn is_signalling<T: Float>(a: Val<T>) -> Bool {
    (a.magnitude_word() - (Val::<T>::EXPONENT_MASK + 1)).lt(Val::<T>::QUIET - 1)
}

pub fn quiet<T: Float>(nan: Val<T>) -> Val<T> {
    nan.with_top_word(nan.top_word() | Val::<T>::QUIET)
}

/// The clamp modifier. NaN becomes zero under `dx10_clamp`, and minus zero always does.
pub fn clamp<T: Float>(a: Val<T>, dx10_clamp: bool) -> Val<T> {
    let clamped = Order { ieee: false }.max(a, a.number(0.0)).min(a.number(1.0));
    if dx10_clamp { clamped } else { a.is_nan().select(a, clamped) }
}

pub fn mul_legacy<'b>(a: F32<'b>, b: F32<'b>) -> F32<'b> {
    a.binary(Op::MulLegacy, b)
}

/// The specular term of Direct3D 9's `lit`, before its exponential.
pub fn mullit<'b>(power: F32<'b>, logarithm: F32<'b>, diffuse: F32<'b>) -> F32<'b> {
    (logarithm.gt(f32::MIN) & diffuse.gt(0.0)).select(mul_legacy(power, logarithm), f32::MIN)
}

/// The product of two halves is exact in f32, and a sum that is rounded to odd can be rounded again.
pub fn half_fma<'b>(a: F32<'b>, b: F32<'b>, c: F32<'b>) -> F32<'b> {
    (a * b).binary(Op::AddToOdd, c)
}

/// The fraction, kept below what would round to one as an f16.
pub fn half_fract(a: F32) -> F32 {
    const BELOW_ONE: f32 = 1.0 - 1.0 / 2048.0;
    let fraction = a.unary::<f32>(Op::Fract);
    fraction.gt(BELOW_ONE).select(BELOW_ONE, fraction)
}

pub fn limit_infinity<T: Float>(a: Val<T>, rule: Infinity) -> Val<T> {
    let limit = match rule {
        Infinity::Kept => return a,
        Infinity::Clamped => Val::<T>::LARGEST,
        Infinity::Zeroed => 0.0,
    };
    a.is_infinite().select(a.number(limit).with_sign_of(a.top_word()), a)
}

/// The angle of a sine or a cosine. If it `is_limited`, as on GCN, a finite one of more than 256
/// turns counts as zero. Compilers avoid that with a `v_fract`, which a host does not need.
pub fn angle(turns: F32, is_limited: bool) -> F32 {
    let fraction_of = turns.builder.func().defined_by(Op::Fract, turns.value);
    match fraction_of {
        Some([whole, ..]) => turns.builder.val(whole),
        None if is_limited => turns.abs().gt(256.0).select(turns.abs() * 0.0, turns),
        None => turns,
    }
}
