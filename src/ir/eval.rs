//! What each pure operation computes. Folding, `resolve` and the interpreter all come here.

use super::{Denormals, Op, Type};

/// The result of a [pure](Op::is_pure) operation whose first operand has type `ty`.
///
/// Values are zero-extended to 64 bits. Where the IR leaves a result open, this picks one.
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
    let result = match op {
        Op::FNeg => return args[0] ^ sign,
        Op::FAbs => return args[0] & !sign,
        Op::FEq => return (a == b).into(),
        Op::FLt => return (a < b).into(),
        Op::FLe => return (a <= b).into(),
        Op::FLessOrMore => return a.partial_cmp(&b).is_some_and(|order| order.is_ne()).into(),
        Op::IsNan => return a.is_nan().into(),
        Op::FToU => return (a as u32).into(),
        Op::FToS => return (a as i32 as u32).into(),
        Op::UToF64 => return to_f64(integer.into()),
        Op::SToF64 => return to_f64((integer as i32).into()),
        Op::F32ToF64 => return to_f64(a),
        Op::F64ToF32 => return to_f32(a),
        Op::UToF32 => integer.into(),
        Op::SToF32 => (integer as i32).into(),
        Op::FAdd => a + b,
        Op::FSub => a - b,
        Op::FMul => a * b,
        Op::Fma if wide => a.mul_add(b, c),
        Op::Fma => (a as f32).mul_add(b as f32, c as f32).into(),
        Op::FDiv => a / b,
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => a.sqrt().recip(),
        Op::Exp2 => a.exp2(),
        Op::Log2 => a.log2(),
        Op::Sin => a.sin(),
        Op::Cos => a.cos(),
        Op::FMin | Op::FMax if a.is_nan() => b,
        Op::FMin | Op::FMax if b.is_nan() => a,
        Op::FMin => std::cmp::min_by(a, b, f64::total_cmp),
        Op::FMax => std::cmp::max_by(a, b, f64::total_cmp),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::RoundEven => a.round_ties_even(),
        _ => unreachable!("`{}` is not pure", op.name()),
    };
    // One NaN for all, so that output does not depend on the machine that compiles.
    let result = if result.is_nan() { f64::from_bits(0x7ff8 << 48) } else { result };
    if wide { to_f64(result) } else { to_f32(result) }
}
