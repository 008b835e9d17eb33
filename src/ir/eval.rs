//! What each pure operation computes. Folding, `resolve` and the interpreter all come here.

use std::f64::consts::TAU;

use half::f16;

use super::{Denormals, Op, Type};

/// The result of a [pure](Op::is_pure) operation whose first operand has type `ty`.
///
/// Values are zero-extended to 64 bits, and the `args` past its operands are zero. Where the IR
/// leaves a result open, this picks one.
#[inline]
pub fn evaluate(op: Op, ty: Type, args: [u64; 4], denormals: Denormals) -> u64 {
    let [a, b, c, d] = args;
    let wide = ty == Type::B64;
    let signed = |x: u64| if wide { x as i64 } else { i64::from(x as i32) };
    let count = b & if wide { 63 } else { 31 };
    let ones = |count: u64| (1u64 << count.min(32)) - 1;
    let bits = match op {
        Op::Select => return if a != 0 { b } else { c },
        Op::Join => return a | b << 32,
        Op::Low => a & 0xffff_ffff,
        Op::High => a >> 32,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Not => !a,
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UMulHigh => (a * b) >> 32,
        Op::SMulHigh => ((signed(a) * signed(b)) >> 32) as u64,
        Op::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        Op::URem => a.checked_rem(b).unwrap_or(u64::MAX),
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => signed(a).min(signed(b)) as u64,
        Op::SMax => signed(a).max(signed(b)) as u64,
        Op::Shl => a << count,
        Op::UShr => a >> count,
        Op::SShr => (signed(a) >> count) as u64,
        Op::UField => a >> b.min(32) & ones(c),
        Op::SField => {
            let field = a >> b.min(32) & ones(c);
            let sign = (ones(c) + 1) >> 1;
            (field ^ sign).wrapping_sub(sign)
        }
        Op::InsertField => {
            let field = ones(d) << c.min(32);
            a & !field | b << c.min(32) & field
        }
        Op::BitCount => a.count_ones().into(),
        Op::BitReverse => (a as u32).reverse_bits().into(),
        Op::LowestBit if a == 0 => u64::MAX,
        Op::LowestBit => a.trailing_zeros().into(),
        Op::HighestBit => a.checked_ilog2().map_or(u64::MAX, u64::from),
        Op::IEq => (a == b).into(),
        Op::ULt => (a < b).into(),
        Op::SLt => (signed(a) < signed(b)).into(),
        _ => return evaluate_float(op, wide, args, denormals),
    };
    bits & ty.mask()
}

/// Works in `f64`, where rounding a second time to `f32` is harmless for all but `fma`.
fn evaluate_float(op: Op, wide: bool, args: [u64; 4], denormals: Denormals) -> u64 {
    let single =
        |x: f32| if x.is_subnormal() && !denormals.keep_f32 { 0f32.copysign(x) } else { x };
    let double =
        |x: f64| if x.is_subnormal() && !denormals.keep_f64 { 0f64.copysign(x) } else { x };
    let to_f32 = |x: f64| u64::from(single(x as f32).to_bits());
    let to_f64 = |x: f64| double(x).to_bits();
    let [a, b, c, _] = args.map(|bits| {
        if wide { double(f64::from_bits(bits)) } else { single(f32::from_bits(bits as u32)).into() }
    });
    let integer = args[0] as u32;
    let sign = if wide { 1 << 63 } else { 1 << 31 };
    let infinity = if wide { f64::INFINITY.to_bits() } else { f32::INFINITY.to_bits().into() };
    let result = match op {
        Op::FNeg => return args[0] ^ sign,
        Op::FAbs => return args[0] & !sign,
        Op::FEq => return (a == b).into(),
        Op::FLt => return (a < b).into(),
        Op::FLe => return (a <= b).into(),
        Op::FLessOrMore => return a.partial_cmp(&b).is_some_and(|order| order.is_ne()).into(),
        Op::IsNan => return a.is_nan().into(),
        Op::FToU | Op::FToUSaturate => return (a as u32).into(),
        Op::FToS | Op::FToSSaturate => return (a as i32 as u32).into(),
        Op::UToF64 => return to_f64(integer.into()),
        Op::SToF64 => return to_f64((integer as i32).into()),
        Op::F32ToF64 => return to_f64(a),
        Op::F64ToF32 => return to_f32(a),
        Op::PackHalf | Op::F32ToF16 => {
            return f16::from_f32(f32::from_bits(integer)).to_bits().into();
        }
        Op::F32ToF16TowardZero => {
            let nearest = f16::from_f32(f32::from_bits(integer));
            return (nearest.to_bits() - u16::from(nearest.to_f64().abs() > a.abs())).into();
        }
        Op::Flush if args[0] & infinity == 0 => return args[0] & sign,
        Op::Flush | Op::WantDenormals => return args[0],
        Op::DivScaleFlag => return DivisionLimits::new(wide).scale(a, a, b).1.into(),
        Op::UnpackHalf | Op::F16ToF32 => {
            return f16::from_bits(integer as u16).to_f32().to_bits().into();
        }
        Op::UToF32 => integer.into(),
        Op::SToF32 => (integer as i32).into(),
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::Fma if wide => a.mul_add(b, c),
        Op::Fma => (a as f32).mul_add(b as f32, c as f32).into(),
        Op::AddToOdd => add_to_odd(a as f32, b as f32).into(),
        Op::MulLegacy if a == 0.0 || b == 0.0 => 0.0,
        Op::MulLegacy => a * b,
        Op::FDiv | Op::Divide => a / b,
        Op::Reciprocal => a.recip(),
        Op::DivScale => DivisionLimits::new(wide).scale(a, b, c).0,
        Op::DivFmas => DivisionLimits::new(wide).fmas(a, b, c, args[3] != 0),
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => a.sqrt().recip(),
        Op::Exp2 => a.exp2(),
        Op::Log2 => a.log2(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::SinTurns => sin_turns(a),
        Op::CosTurns => sin_turns(0.25 - (a - a.round()).abs()),
        Op::CubeFace => cube(a, b, c)[0],
        Op::CubeS => cube(a, b, c)[1],
        Op::CubeT => cube(a, b, c)[2],
        Op::CubeMajor => 2.0 * cube(a, b, c)[3],
        Op::FMin | Op::FMax | Op::FMinOrdered | Op::FMaxOrdered if a.is_nan() => b,
        Op::FMin | Op::FMax | Op::FMinOrdered | Op::FMaxOrdered if b.is_nan() => a,
        Op::FMin | Op::FMinOrdered => std::cmp::min_by(a, b, f64::total_cmp),
        Op::FMax | Op::FMaxOrdered => std::cmp::max_by(a, b, f64::total_cmp),
        Op::FClamp if a.is_nan() => b,
        Op::FClamp => std::cmp::min_by(std::cmp::max_by(a, b, f64::total_cmp), c, f64::total_cmp),
        Op::Fract => {
            let below_one = if wide { 1f64.next_down() } else { 1f32.next_down().into() };
            (a - a.floor()).clamp(0.0, below_one)
        }
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::RoundEven => a.round_ties_even(),
        _ => unreachable!("`{}` is not pure", op.name()),
    };
    if result.is_nan() {
        // As on AMD's hardware, and whatever the machine that compiles would give.
        let quiet = (infinity >> 1) & !infinity;
        let operand = args.into_iter().find(|bits| bits & !sign > infinity);
        return operand.unwrap_or(sign | infinity) | quiet;
    }
    if wide { to_f64(result) } else { to_f32(result) }
}

fn add_to_odd(a: f32, b: f32) -> f32 {
    let (large, small) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
    let sum = large + small;
    match small - (sum - large) {
        _ if sum.to_bits() % 2 == 1 || !sum.is_finite() => sum,
        error if error > 0.0 => sum.next_up(),
        error if error < 0.0 => sum.next_down(),
        _ => sum,
    }
}

/// Exact at each quarter turn.
fn sin_turns(turns: f64) -> f64 {
    let angle = if turns.abs() <= 0.5 { turns } else { turns - turns.round() };
    let angle = if angle.abs() > 0.25 { 0.5f64.copysign(angle) - angle } else { angle };
    (angle * TAU).sin()
}

/// The face, the two coordinates and the major axis.
fn cube(x: f64, y: f64, z: f64) -> [f64; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}

/// The constants of [`Op::DivScale`] and [`Op::DivFmas`] for one width.
///
/// AMD's manuals scale a huge denominator up, where it would overflow, and give `v_div_fmas` a
/// factor that does not undo the scaling. What stands here makes the sequence divide.
#[derive(Clone, Copy)]
pub struct DivisionLimits {
    wide: bool,
    /// The power of two that scales.
    pub step: i32,
    /// From this difference of exponents on, a quotient is near overflow.
    pub huge_gap: i32,
    /// Up to this biased exponent, a numerator's residual would be denormal.
    pub tiny_exponent: i32,
}

impl DivisionLimits {
    pub const fn new(wide: bool) -> Self {
        let (step, huge_gap, tiny_exponent) = if wide { (128, 768, 53) } else { (64, 96, 23) };
        Self { wide, step, huge_gap, tiny_exponent }
    }

    fn least_normal(self) -> f64 {
        if self.wide { f64::MIN_POSITIVE } else { f32::MIN_POSITIVE.into() }
    }

    fn exponent(self, x: f64) -> i32 {
        if self.wide {
            (x.abs().to_bits() >> 52) as i32
        } else {
            ((x.abs() as f32).to_bits() >> 23) as i32
        }
    }

    /// The scaled `x`, and whether the quotient of `n` and `d` changes.
    fn scale(self, x: f64, d: f64, n: f64) -> (f64, bool) {
        let (up, least_normal) = (2f64.powi(self.step), self.least_normal());
        let only = |which: f64, factor: f64| (if x == which { x * factor } else { x }, true);
        let tiny_quotient = n.abs() / least_normal < d.abs();
        let huge_denominator = d.abs() > least_normal.recip();
        match () {
            () if n == 0.0 || d == 0.0 => (f64::NAN, false),
            () if self.exponent(n) - self.exponent(d) >= self.huge_gap => only(d, up),
            () if d.abs() < least_normal => (x * up, false),
            () if huge_denominator && tiny_quotient => only(d, up.recip()),
            () if huge_denominator => (x / up, false),
            () if tiny_quotient => only(n, up),
            () if self.exponent(n) <= self.tiny_exponent => (x * up, false),
            () => (x, false),
        }
    }

    fn fmas(self, a: f64, b: f64, c: f64, scales: bool) -> f64 {
        let fma = |c: f64| {
            if self.wide { a.mul_add(b, c) } else { (a as f32).mul_add(b as f32, c as f32).into() }
        };
        let sum = fma(c);
        if !scales {
            return sum;
        }
        let factor = 2f64.powi(if c.abs() >= 2.0 { self.step } else { -self.step });
        // A sum that lands halfway between two denormals goes the way of the part that it lost.
        let epsilon = if self.wide { f64::EPSILON } else { f32::EPSILON.into() };
        let units = sum * (factor / self.least_normal()) / epsilon;
        let round = |x: f64| if self.wide { x } else { (x as f32).into() };
        let gap = round(c - sum);
        let back = round(gap - c);
        let rest_of_gap = round(c - round(gap - back)) - round(sum + back);
        // A product far below `c` would underflow.
        let lost = if gap == 0.0 && a != 0.0 { a.signum() * b } else { fma(gap) + rest_of_gap };
        let nearest = match lost {
            lost if units.fract().abs() == 0.5 && lost > 0.0 => units.ceil(),
            lost if units.fract().abs() == 0.5 && lost < 0.0 => units.floor(),
            _ => return sum * factor,
        };
        nearest * epsilon * self.least_normal()
    }
}
