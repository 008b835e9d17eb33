//! Lowers the guest's arithmetic rules, as exactly as the caller's
//! [`Accuracy`](crate::Accuracy) asks.

mod cube;
mod division;
mod half;
mod rules;

pub use half::{f16_to_f32, f32_to_f16, f32_to_f16_toward_zero};

use crate::ir::{Builder, Float, Inst, Level, Op, Type, U32, Val, Value};
use crate::{Options, Target};
use cube::Cube;

/// The host operations for a pure guest operation or a clock. `None` for any other.
#[inline]
pub fn lower(b: &Builder, inst: &Inst, options: &Options) -> Option<Value> {
    if inst.op == Op::Clock {
        return Some(clock(b.val(inst.args[0]), &options.target));
    }
    if inst.op.level() == Level::Host || !inst.op.is_pure() {
        return None;
    }
    match b.inst(inst.args[0]).ty {
        Type::B64 => lower_any_width::<f64>(b, inst, options),
        _ => lower_single(b, inst, options).or_else(|| lower_any_width::<f32>(b, inst, options)),
    }
}

fn lower_single(b: &Builder, inst: &Inst, options: &Options) -> Option<Value> {
    let accuracy = options.accuracy;
    let arg = |at: usize| b.val::<f32>(inst.args[at]);
    let cube = || Cube::new(arg(0), arg(1), arg(2));
    // A host flushes what it computes, but not what it selects.
    let passed_on =
        |a| if accuracy.flush_denormals && !keeps_denormals(a) { rules::flush(a) } else { a };
    Some(match inst.op {
        Op::F16ToF32 if accuracy.half_conversions => {
            f16_to_f32(arg(0).cast(), &options.target).value
        }
        Op::F32ToF16 if accuracy.half_conversions => f32_to_f16(arg(0), &options.target).value,
        Op::F32ToF16TowardZero if accuracy.half_conversions => {
            f32_to_f16_toward_zero(arg(0), &options.target).value
        }
        Op::F16ToF32 => b.op(Op::UnpackHalf, inst.operands()),
        Op::F32ToF16 => b.op(Op::PackHalf, inst.operands()),
        Op::F32ToF16TowardZero => half::pack_finite(arg(0)).value,
        Op::AddToOdd if accuracy.half_fma => half::add_to_odd(arg(0), arg(1)).value,
        Op::AddToOdd => (arg(0) + arg(1)).value,
        Op::MulLegacy => rules::mul_legacy(arg(0), arg(1), accuracy).value,
        Op::SinTurns => rules::sin(arg(0), accuracy).value,
        Op::CosTurns => rules::cos(arg(0), accuracy).value,
        Op::Reciprocal => division::reciprocal(arg(0)).value,
        Op::CubeFace => cube().face().value,
        Op::CubeS => passed_on(cube().s()).value,
        Op::CubeT => passed_on(cube().t()).value,
        Op::CubeMajor => cube().twice_major_axis().value,
        _ => return None,
    })
}

fn lower_any_width<T: Float>(b: &Builder, inst: &Inst, options: &Options) -> Option<Value> {
    let accuracy = options.accuracy;
    // SPIR-V has ordered the zeros of a minimum only since the time of that extension.
    let orders_zeros = options.target.float_controls2 || options.target.ordered_zeros;
    let breaks_ties = accuracy.signed_zeros && !orders_zeros;
    let arg = |at: usize| b.val::<T>(inst.args[at]);
    let host = |op| b.op(op, inst.operands());
    Some(match inst.op {
        Op::FMinOrdered if breaks_ties => rules::min(arg(0), arg(1)).value,
        Op::FMaxOrdered if breaks_ties => rules::max(arg(0), arg(1)).value,
        Op::FMinOrdered => host(Op::FMin),
        Op::FMaxOrdered => host(Op::FMax),
        Op::FToUSaturate if accuracy.saturating_conversions => rules::to_unsigned(arg(0)).value,
        Op::FToSSaturate if accuracy.saturating_conversions => rules::to_signed(arg(0)).value,
        Op::FToUSaturate => host(Op::FToU),
        Op::FToSSaturate => host(Op::FToS),
        Op::Fract => rules::fract(arg(0), accuracy).value,
        Op::Flush if accuracy.flush_denormals => rules::flush(arg(0)).value,
        Op::Flush | Op::WantDenormals => inst.args[0],
        Op::Divide if accuracy.rounded_division => division::divide(arg(0), arg(1)).value,
        Op::Divide => host(Op::FDiv),
        Op::DivScale => division::Scaling::new(arg(1), arg(2)).apply(arg(0)).value,
        Op::DivScaleFlag => division::Scaling::new(arg(0), arg(1)).changes_quotient().value,
        Op::DivFmas => division::fmas(arg(0), arg(1), arg(2), b.val(inst.args[3])).value,
        _ => return None,
    })
}

/// Without a host clock each reading takes 256 ticks, so a loop that waits for a time soon ends.
fn clock(readings: U32, target: &Target) -> Value {
    let b = readings.builder;
    if target.subgroup_clock {
        return b.emit(Op::HostClock, Type::Vec2, &[], 0);
    }
    b.vector(&[(readings << 8).value, (readings >> 24).value])
}

/// Whether the function's arithmetic keeps denormals of this width.
fn keeps_denormals<T: Float>(a: Val<T>) -> bool {
    let denormals = a.builder.func().setup.denormals;
    if Val::<T>::IS_DOUBLE { denormals.keep_f64 } else { denormals.keep_f32 }
}
