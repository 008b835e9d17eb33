//! Number formats, as mnemonics name them. Every float is held in an `f64`.

/// A format such as `i24` or `f16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// `b`, `u`, `i` or `f`.
    pub letter: char,
    pub bits: u32,
}

pub const F16: Format = Format { letter: 'f', bits: 16 };
pub const F32: Format = Format { letter: 'f', bits: 32 };
pub const F64: Format = Format { letter: 'f', bits: 64 };
pub const U32: Format = Format { letter: 'u', bits: 32 };

const QUIET_BIT: u64 = 1 << 51;

pub fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

pub fn is_signaling(x: f64) -> bool {
    x.is_nan() && x.to_bits() & QUIET_BIT == 0
}

/// `x` times two to the `n`, rounded once.
pub fn ldexp(x: f64, n: i32) -> f64 {
    if x == 0.0 || !x.is_finite() {
        return x;
    }
    let power = |n: i32| f64::from_bits(((n + 1023) as u64) << 52);
    let (mantissa, exponent) = frexp(x);
    let n = exponent.saturating_add(n).clamp(-2000, 2000);
    mantissa * power(n / 2) * power(n - n / 2)
}

/// As in C. Zero, infinity and NaN come back with an exponent of zero.
pub fn frexp(x: f64) -> (f64, i32) {
    if x == 0.0 || !x.is_finite() {
        return (x, 0);
    }
    let (bits, bias) =
        if x.is_normal() { (x.to_bits(), 1022) } else { ((x * 2f64.powi(64)).to_bits(), 1086) };
    (f64::from_bits(bits & !(0x7ff << 52) | 1022 << 52), (bits >> 52 & 0x7ff) as i32 - bias)
}

impl Format {
    pub fn parse(word: &str) -> Option<Self> {
        let letter = word.chars().next().filter(|&letter| "buif".contains(letter))?;
        Some(Self { letter, bits: word[1..].parse().ok()? })
    }

    pub fn is_float(self) -> bool {
        self.letter == 'f'
    }

    /// The integer in the low bits of `raw`.
    pub fn int(self, raw: u128) -> i128 {
        let (top, unused) = (raw << (128 - self.bits), 128 - self.bits);
        if self.letter == 'i' { top as i128 >> unused } else { (top >> unused) as i128 }
    }

    /// Element `index` of a packed operand.
    pub fn element(self, raw: u128, index: u32) -> i128 {
        self.int(raw >> (index * self.bits))
    }

    pub fn max_int(self) -> i128 {
        ones(self.bits - u32::from(self.letter == 'i')) as i128
    }

    pub fn saturate(self, x: i128) -> i128 {
        x.clamp(if self.letter == 'i' { !self.max_int() } else { 0 }, self.max_int())
    }

    pub fn fraction_bits(self) -> i32 {
        match self.bits {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }

    pub fn bias(self) -> i32 {
        (1 << (self.bits as i32 - self.fraction_bits() - 2)) - 1
    }

    /// The float in the low bits of `raw`. A signaling NaN stays one.
    pub fn float(self, raw: u128) -> f64 {
        let x = match self.bits {
            16 => half::f16::from_bits(raw as u16).to_f64(),
            32 => f32::from_bits(raw as u32).into(),
            _ => f64::from_bits(raw as u64),
        };
        let signals = x.is_nan() && raw >> (self.fraction_bits() - 1) & 1 == 0;
        if signals { f64::from_bits(x.to_bits() & !QUIET_BIT) } else { x }
    }

    /// The bits of the float nearest to `x`.
    pub fn encode(self, x: f64) -> u128 {
        match self.bits {
            16 => half::f16::from_f64(self.round(x)).to_bits().into(),
            32 => (x as f32).to_bits().into(),
            _ => x.to_bits().into(),
        }
    }

    /// The exponent field of a finite `x`.
    pub fn exponent(self, x: f64) -> i32 {
        if x == 0.0 { 0 } else { (frexp(x).1 - 1 + self.bias()).max(0) }
    }

    pub fn is_denormal(self, x: f64) -> bool {
        x != 0.0 && x.is_finite() && self.exponent(x) == 0
    }

    pub fn flush(self, x: f64) -> f64 {
        if self.is_denormal(x) { 0f64.copysign(x) } else { x }
    }

    pub fn ulp(self, x: f64) -> f64 {
        ldexp(1.0, self.exponent(x).max(1) - self.bias() - self.fraction_bits())
    }

    pub fn max_float(self) -> f64 {
        ldexp(2.0 - self.ulp(1.0), self.bias())
    }

    /// To the nearest, and to even on a tie.
    pub fn round(self, x: f64) -> f64 {
        match self.bits {
            16 => match (x / self.ulp(x)).round_ties_even() * self.ulp(x) {
                large if large.abs() > 65504.0 => f64::INFINITY.copysign(x),
                rounded => rounded,
            },
            32 => (x as f32).into(),
            _ => x,
        }
    }

    pub fn round_toward_zero(self, x: f64) -> f64 {
        if !x.is_finite() {
            return x;
        }
        ((x / self.ulp(x)).trunc() * self.ulp(x)).clamp(-self.max_float(), self.max_float())
    }
}

/// The floats that a result may be, with minus zero below plus zero. NaN stands for any NaN.
#[derive(Clone, Copy, Debug)]
pub struct Range(pub f64, pub f64);

impl Range {
    pub fn exactly(x: f64) -> Self {
        Self(x, x)
    }

    pub fn around(x: f64, error: f64) -> Self {
        if x.is_finite() { Self(x - error, x + error) } else { Self::exactly(x) }
    }

    /// `f` must not decrease.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self(f(self.0), f(self.1))
    }

    pub fn contains(self, x: f64) -> bool {
        if self.0.is_nan() {
            return x.is_nan();
        }
        self.0.total_cmp(&x).is_le() && x.total_cmp(&self.1).is_le()
    }
}
