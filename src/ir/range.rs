//! Which numbers a float can be: a cheap bound that also rules out NaN.

use super::{BuiltIn, Function, Op, Port, Type, Value};

/// How far up its operands the bound of a value looks.
const DEPTH: u32 = 5;
/// More than a host's rounding can add to one step, fused or not, in relation to its terms.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
/// No target has this many pixels along an axis.
const PIXELS: f64 = (1 << 20) as f64;

/// The limits of an f32 that is not NaN. They may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    pub fn is_within(self, low: f64, high: f64) -> bool {
        low <= self.low && self.high <= high
    }

    fn finite(self) -> Option<Self> {
        self.is_within(f32::MIN.into(), f32::MAX.into()).then_some(self)
    }

    /// With room for rounding, and for a denormal that is flushed. A limit keeps its sign.
    fn rounded(self) -> Option<Self> {
        let below = |x: f64| match x - x.abs() * ROUNDING {
            x if x.abs() >= f32::MIN_POSITIVE.into() => x,
            x if x < 0.0 => -f64::from(f32::MIN_POSITIVE),
            _ => 0.0,
        };
        Self::new(below(self.low), -below(-self.high)).finite()
    }

    fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    fn plus(self, other: Self) -> Option<Self> {
        let (a, b) = (self.rounded()?, other.rounded()?);
        Self::new(a.low + b.low, a.high + b.high).rounded()
    }

    fn times(self, other: Self) -> Option<Self> {
        let (a, b) = (self.rounded()?, other.rounded()?);
        let ends = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
        let extreme = |pick: fn(f64, f64) -> f64| ends.into_iter().fold(ends[0], pick);
        Self::new(extreme(f64::min), extreme(f64::max)).rounded()
    }

    /// An operand that may be NaN loses then, and may be anything otherwise.
    fn max(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) => Some(Self::new(a.low.max(b.low), a.high.max(b.high))),
            _ => Some(Self::new(a.or(b)?.low, f64::INFINITY)),
        }
    }

    fn min(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        Self::max(a.map(Self::negated), b.map(Self::negated)).map(Self::negated)
    }
}

impl Function {
    /// `None` if the value may be NaN, or is no f32.
    pub fn bounds(&self, value: Value) -> Option<Bounds> {
        self.bounds_within(value, DEPTH)
    }

    fn bounds_within(&self, value: Value, depth: u32) -> Option<Bounds> {
        let inst = &self[value];
        let operand = |at: usize| self.bounds_within(inst.args[at], depth - 1);
        match inst.op {
            _ if inst.ty != Type::B32 => None,
            Op::Const => {
                let number = f32::from_bits(inst.imm as u32);
                (!number.is_nan()).then(|| Bounds::new(number.into(), number.into()))
            }
            Op::Input => {
                let is_place = Port::from_immediate(inst.imm).component < 2;
                (is_place && self.varying(inst).is(BuiltIn::FragCoord))
                    .then_some(Bounds::new(0.0, PIXELS))
            }
            Op::UToF32 | Op::SToF32 => match self.possible_bits(inst.args[0]) {
                0x8000_0000.. if inst.op == Op::SToF32 => {
                    Bounds::new(i32::MIN.into(), i32::MAX.into()).rounded()
                }
                most => Bounds::new(0.0, most.into()).rounded(),
            },
            _ if depth == 0 => None,
            Op::Select => {
                let (a, b) = (operand(1)?, operand(2)?);
                Some(Bounds::new(a.low.min(b.low), a.high.max(b.high)))
            }
            Op::FNeg => Some(operand(0)?.negated()),
            Op::FAbs => operand(0).map(|it| Bounds::new(0.0, it.high.max(-it.low))),
            Op::FMax => Bounds::max(operand(0), operand(1)),
            Op::FMin => Bounds::min(operand(0), operand(1)),
            Op::FClamp => Bounds::min(Bounds::max(operand(0), operand(1)), operand(2)),
            Op::Floor | Op::Ceil | Op::Trunc | Op::RoundEven => {
                operand(0).map(|it| Bounds::new(it.low.floor(), it.high.ceil()))
            }
            Op::FAdd => operand(0)?.plus(operand(1)?),
            Op::FSub => operand(0)?.plus(operand(1)?.negated()),
            Op::FMul => operand(0)?.times(operand(1)?),
            Op::Fma => operand(0)?.times(operand(1)?)?.plus(operand(2)?),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ir::{Builder, Denormals, Setup, evaluate};

    const EDGES: [f32; 12] =
        [0.0, -0.0, 0.1, 1.0, -1.0, 255.0, -3e9, 1e-30, 1e-40, f32::MAX, f32::INFINITY, f32::NAN];
    const OPS: [Op; 13] = {
        use Op::*;
        [FNeg, FAbs, FMax, FMin, Floor, Ceil, Trunc, FAdd, FSub, FMul, Fma, UToF32, SToF32]
    };

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        #[test]
        fn a_value_lies_within_its_bounds(
            inputs in prop::array::uniform3(prop::sample::select(&EDGES[..])),
            steps: Vec<[usize; 4]>,
            keep_f32: bool,
        ) {
            let denormals = Denormals { keep_f32, keep_f64: true };
            let b = Builder::new(Setup { denormals, ..Setup::default() }, 0);
            let mut all: Vec<_> = EDGES.map(|it| (b.lit(it).value, it)).into();
            all.extend((0..).zip(inputs).map(|(at, it)| (b.input::<f32>(Op::UserData, at).value, it)));
            for [op, picks @ ..] in steps {
                let (op, args) = (OPS[op % OPS.len()], picks.map(|at| all[at % all.len()]));
                let count = op.operands().len();
                let value = b.op(op, &args.map(|it| it.0)[..count]);
                let bits = std::array::from_fn(|at| args[..count].get(at).map_or(0, |it| it.1.to_bits().into()));
                let number = f32::from_bits(evaluate(op, Type::B32, bits, denormals) as u32);
                if let Some(Bounds { low, high }) = b.func().bounds(value) {
                    // A minimum or a maximum may flush what it passes on.
                    let slack = f64::from(f32::MIN_POSITIVE);
                    prop_assert!((low - slack..=high + slack).contains(&number.into()), "{op:?} {number}");
                }
                all.push((value, number));
            }
        }
    }

    #[test]
    fn a_scaled_colour_is_bounded() {
        let b = Builder::new(Setup::default(), 0);
        let unknown = b.input::<f32>(Op::UserData, 0);
        let scaled = unknown.max(0.0).min(1.0).fma(255.0, 0.5);
        assert!(b.func().bounds(scaled.value).unwrap().is_within(0.0, 256.0));
        assert_eq!(b.func().bounds(unknown.value), None);
    }
}
