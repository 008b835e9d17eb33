//! The parts of a float, and what is built from them, for both widths.
//!
//! A double is taken apart in 32-bit words, so none of this needs 64-bit integers.

use super::{Bool, Float, I32, Op, Type, U32, Val};

/// The sign bit of a float's top word.
pub const SIGN: u32 = 1 << 31;

/// What C's `frexp` gives.
#[derive(Clone, Copy)]
pub struct Frexp<'b, T> {
    /// From a half up to one in magnitude. A zero, an infinity or a NaN is left as it is.
    pub mantissa: Val<'b, T>,
    /// Open unless `is_regular`.
    pub exponent: I32<'b>,
    /// Whether it is finite and not zero.
    pub is_regular: Bool<'b>,
}

impl<'b, T: Float> Val<'b, T> {
    pub const IS_DOUBLE: bool = matches!(T::TYPE, Type::B64);
    pub const BIAS: i32 = if Self::IS_DOUBLE { 1023 } else { 127 };
    pub const FRACTION_BITS: i32 = if Self::IS_DOUBLE { 52 } else { 23 };
    /// Where the exponent starts in the top word.
    pub const EXPONENT_SHIFT: u32 = Self::FRACTION_BITS as u32 % 32;
    /// The exponent field in its place, and so the top word of infinity.
    pub const EXPONENT_MASK: u32 = !SIGN >> Self::EXPONENT_SHIFT << Self::EXPONENT_SHIFT;
    /// The bit of the top word that makes a NaN quiet.
    pub const QUIET: u32 = 1 << (Self::EXPONENT_SHIFT - 1);
    pub const LARGEST: f64 = if Self::IS_DOUBLE { f64::MAX } else { f32::MAX as f64 };

    /// A constant of this type.
    pub fn number(self, number: f64) -> Self {
        let bits =
            if Self::IS_DOUBLE { number.to_bits() } else { (number as f32).to_bits().into() };
        self.builder.val(self.builder.constant(T::TYPE, bits))
    }

    /// Its value, if it is a constant.
    pub fn as_number(self) -> Option<f64> {
        let bits = self.constant()?;
        Some(if Self::IS_DOUBLE {
            f64::from_bits(bits)
        } else {
            f32::from_bits(bits as u32).into()
        })
    }

    /// Whether it is a constant that no mode takes for zero, as one may a denormal.
    pub fn is_nonzero_constant(self) -> bool {
        self.as_number().is_some_and(|number| number.abs() >= f32::MIN_POSITIVE.into())
    }

    /// An operation whose result has the type of its one operand.
    pub fn apply(self, op: Op) -> Self {
        self.unary(op)
    }

    /// Whether it is known to be no signalling NaN, and to have been through the denormal mode.
    pub fn is_canonical(self) -> bool {
        let op = self.builder.inst(self.value).op;
        self.as_number() == Some(0.0)
            || matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FDiv)
    }

    /// Whether it is known to be a number in this range. See [`Function::bounds`](super::Function::bounds).
    pub fn is_within(self, low: f64, high: f64) -> bool {
        self.builder.func().bounds(self.value).is_some_and(|bounds| bounds.is_within(low, high))
    }

    pub fn is_zero(self) -> Bool<'b> {
        self.eq(self.number(0.0))
    }

    pub fn is_infinite(self) -> Bool<'b> {
        self.abs().eq(self.number(f64::INFINITY))
    }

    pub fn divided_by(self, divisor: Self) -> Self {
        self.binary(Op::FDiv, divisor)
    }

    /// The word that has the sign and the exponent.
    pub fn top_word(self) -> U32<'b> {
        if Self::IS_DOUBLE { self.unary(Op::High) } else { self.builder.val(self.value) }
    }

    pub fn with_top_word(self, top: U32<'b>) -> Self {
        let whole =
            if Self::IS_DOUBLE { self.unary::<u32>(Op::Low).join(top).value } else { top.value };
        self.builder.val(whole)
    }

    /// A float of this type with no bits set outside its top word.
    pub fn only_top_word(self, top: U32<'b>) -> Self {
        self.number(0.0).with_top_word(top)
    }

    /// The top word less the sign, and odd if any lower bit is set: enough to tell its class.
    pub fn magnitude_word(self) -> U32<'b> {
        let top = self.top_word() & !SIGN;
        if Self::IS_DOUBLE { top | self.unary::<u32>(Op::Low).min(1) } else { top }
    }

    /// The exponent field, with its bias.
    pub fn biased_exponent(self) -> I32<'b> {
        self.top_word().field(Self::EXPONENT_SHIFT, 31 - Self::EXPONENT_SHIFT).cast()
    }

    /// Its magnitude, with the sign in bit 31 of `word`.
    pub fn with_sign_of(self, word: U32<'b>) -> Self {
        self.with_top_word(self.top_word() & !SIGN | word & SIGN)
    }

    /// `self * 2^exponent`, where that power is a normal float.
    pub fn times_power_of_two(self, exponent: I32<'b>) -> Self {
        self * self.only_top_word((exponent + Self::BIAS).cast() << Self::EXPONENT_SHIFT)
    }

    /// `self * 2^exponent` for any exponent, rounded once.
    pub fn ldexp(self, exponent: I32<'b>) -> Self {
        let reach = 2 * Self::BIAS + Self::FRACTION_BITS + 2;
        // The largest step comes last: if an earlier one has to round, the result is zero anyway.
        let last = exponent.max(1 - Self::BIAS).min(Self::BIAS);
        if last.value == exponent.value {
            return self.times_power_of_two(last);
        }
        let rest = exponent.max(-reach).min(reach) - last;
        let first = rest >> 1;
        self.times_power_of_two(first).times_power_of_two(rest - first).times_power_of_two(last)
    }

    /// Takes it apart without arithmetic on a denormal, which is a zero unless `keep_denormals`.
    pub fn frexp(self, keep_denormals: bool) -> Frexp<'b, T> {
        let exponent_of = |power: i32| ((Self::BIAS + power) as u32) << Self::EXPONENT_SHIFT;
        let (top, field) = (self.top_word(), self.biased_exponent());
        let (is_tiny, is_finite) = (field.eq(0), field.ne(2 * Self::BIAS + 1));
        let (normal, exponent, is_zero) = if keep_denormals {
            // 1.fraction - 1 is the fraction, normalised.
            let one = self.only_top_word(top & SIGN | exponent_of(0));
            let fraction = self.with_top_word(top | exponent_of(0)) - one;
            let exponent = is_tiny.select(fraction.biased_exponent() + (1 - Self::BIAS), field);
            (is_tiny.select(fraction, self), exponent, self.magnitude_word().eq(0))
        } else {
            (self, field, is_tiny)
        };
        let scaled =
            normal.with_top_word(normal.top_word() & !Self::EXPONENT_MASK | exponent_of(-1));
        let finite = is_zero.select(self.only_top_word(top & SIGN), scaled);
        Frexp {
            mantissa: is_finite.select(finite, self),
            exponent: exponent + (1 - Self::BIAS),
            is_regular: is_finite & !is_zero,
        }
    }
}
