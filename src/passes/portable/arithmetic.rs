//! Does without 64-bit integers, wide products and the host's word on NaN.

use super::{Context, builder_for, replace};
use crate::ir::{Bool, Builder, Float, Function, Inst, Op, Type, U32, Val, Value};
use crate::{Accuracy, Error};

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    let (b, keeps_nan_rules) = (builder_for(source), cx.options.accuracy != Accuracy::fast());
    replace(source, &b, |inst| {
        let [x, y, ..] = inst.args;
        Ok(match (inst.op, b.inst(x).ty) {
            (Op::UMulHigh, _) => Some(mul_high(b.val(x), b.val(y)).value),
            (Op::SMulHigh, _) => Some(signed_mul_high(b.val(x), b.val(y)).value),
            (Op::FMin | Op::FMax | Op::FClamp, _) if !keeps_nan_rules => None,
            (_, Type::B32) => on_floats::<f32>(&b, inst),
            (_, Type::B64) => on_floats::<f64>(&b, inst).or_else(|| on_halves(&b, inst)),
            _ => None,
        })
    })?;
    Ok(Some(b.finish()))
}

fn mul_high<'b>(x: U32<'b>, y: U32<'b>) -> U32<'b> {
    let [(x_low, x_high), (y_low, y_high)] = [x, y].map(|word| (word & 0xffff, word >> 16));
    let middle = x_high * y_low + ((x_low * y_low) >> 16);
    x_high * y_high + (middle >> 16) + ((x_low * y_high + (middle & 0xffff)) >> 16)
}

fn signed_mul_high<'b>(x: U32<'b>, y: U32<'b>) -> U32<'b> {
    mul_high(x, y) - (sign_of(x) & y) - (sign_of(y) & x)
}

fn sign_of(word: U32) -> U32 {
    (word.cast::<i32>() >> 31).cast()
}

/// WGSL has no `isnan`, and lets a compiler take `x != x` for false.
fn is_nan<T: Float>(x: Val<T>) -> Bool {
    let mut magnitude = x.magnitude_word();
    if Val::<T>::IS_DOUBLE {
        magnitude = magnitude | x.unary::<u32>(Op::Low).min(1);
    }
    magnitude.gt(Val::<T>::EXPONENT_MASK)
}

/// A host's minimum and maximum may give either operand if one is NaN.
fn on_floats<T: Float>(b: &Builder, inst: &Inst) -> Option<Value> {
    let arg = |at: usize| b.val::<T>(inst.args[at]);
    let unless_nan = |at: usize| is_nan(arg(at)).select::<T>(arg(1 - at), arg(at)).value;
    Some(match inst.op {
        Op::IsNan => is_nan(arg(0)).value,
        Op::FMin | Op::FMax => b.op(inst.op, &[unless_nan(0), unless_nan(1)]),
        Op::FClamp => b.op(inst.op, &[unless_nan(0), inst.args[1], inst.args[2]]),
        _ => return None,
    })
}

fn on_halves(b: &Builder, inst: &Inst) -> Option<Value> {
    let halves = |at: usize| {
        let whole = b.val::<u64>(inst.args[at]);
        (whole.low(), whole.high())
    };
    let is_less = |signed: bool| {
        let ((x_low, x_high), (y_low, y_high)) = (halves(0), halves(1));
        let by_high: Bool = x_high.binary(if signed { Op::SLt } else { Op::ULt }, y_high);
        by_high | x_high.eq(y_high) & x_low.lt(y_low)
    };
    let [x, y, ..] = inst.args;
    Some(match inst.op {
        Op::IAdd | Op::ISub | Op::IMul | Op::IEq => {
            let ((x_low, x_high), (y_low, y_high)) = (halves(0), halves(1));
            let carry = |a: U32<'_>, c: U32<'_>| b.val::<bool>(a.lt(c).value).select::<u32>(1, 0);
            match inst.op {
                Op::IAdd => (x_low + y_low).join(x_high + y_high + carry(x_low + y_low, x_low)),
                Op::ISub => (x_low - y_low).join(x_high - y_high - carry(x_low, y_low)),
                Op::IMul => {
                    (x_low * y_low).join(mul_high(x_low, y_low) + x_low * y_high + x_high * y_low)
                }
                _ => return Some((x_low.eq(y_low) & x_high.eq(y_high)).value),
            }
            .value
        }
        Op::ULt | Op::SLt => is_less(inst.op == Op::SLt).value,
        Op::UMin | Op::SMin => b.op(Op::Select, &[is_less(inst.op == Op::SMin).value, x, y]),
        Op::UMax | Op::SMax => b.op(Op::Select, &[is_less(inst.op == Op::SMax).value, y, x]),
        Op::Shl => {
            let ((low, high), count) = (halves(0), b.val::<u32>(y));
            let (low, high) = (low << count, high << count | low >> 1 >> !count);
            count.bit(5).select::<u32>(0, low).join(count.bit(5).select::<u32>(low, high)).value
        }
        Op::UShr | Op::SShr => {
            let ((low, high), count) = (halves(0), b.val::<u32>(y));
            let fill = if inst.op == Op::SShr { sign_of(high) } else { b.lit(0) };
            let (low, high): (_, U32) =
                (low >> count | high << 1 << !count, high.binary(inst.op, count));
            count.bit(5).select::<u32>(high, low).join(count.bit(5).select::<u32>(fill, high)).value
        }
        _ => return None,
    })
}
