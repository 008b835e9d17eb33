//! The rules in which Direct3D defines what Vulkan leaves open.

use std::fmt;

/// A rule of Direct3D's that a module keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// An integer division by zero gives all ones, as its quotient and as its remainder.
    DivisionByZero,
    /// A float that does not fit an integer becomes the nearest limit, and NaN becomes zero.
    FloatToInteger,
    /// A minimum or a maximum ignores a NaN, and a saturated NaN is zero.
    MinMaxNan,
    /// Only the low five bits of a shift's count, or of a field's width and offset, count.
    ShiftCount,
    /// Conversions to f16 round toward zero, and those to and from it keep its denormals.
    HalfConversion,
    /// A read out of range gives zero, and a write out of range is dropped.
    OutOfRange,
    /// [`Settings::lock_step`](super::Settings::lock_step) added barriers.
    LockStep,
}

impl Rule {
    const ALL: [(Self, &str); 7] = [
        (Self::DivisionByZero, "division by zero"),
        (Self::FloatToInteger, "float to integer"),
        (Self::MinMaxNan, "NaN in min and max"),
        (Self::ShiftCount, "shift counts"),
        (Self::HalfConversion, "half conversion"),
        (Self::OutOfRange, "out-of-range access"),
        (Self::LockStep, "lock step"),
    ];
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules(u8);

impl Rules {
    #[inline]
    pub const fn add(&mut self, rule: Rule) {
        self.0 |= 1 << rule as u8;
    }

    pub const fn contains(self, rule: Rule) -> bool {
        self.0 >> rule as u8 & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Rule> {
        Rule::ALL.into_iter().map(|(rule, _)| rule).filter(move |&rule| self.contains(rule))
    }
}
