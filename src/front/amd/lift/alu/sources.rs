//! Turns the operands of a vector instruction into the values that its operation works on.
//!
//! In order: the lane that DPP picks, the part that SDWA picks, the half that `op_sel` picks,
//! `abs`, `neg`, and the denormal mode. A 16-bit value then widens to 32 bits.

use super::vector::Vector;
use super::{bits, convert};
use crate::front::amd::isa::{Form, Half, Type, Valu};
use crate::front::amd::lift::Lifter;
use crate::ir::{Float, Op, SIGN, U32, Val, Value};
use crate::{Error, Isa};

/// The `abs` and `neg` of one source.
#[derive(Clone, Copy)]
struct Sign {
    abs: bool,
    neg: bool,
}

impl Sign {
    /// On any type, they act on the top bit.
    fn on_bits(self, word: U32, sign_bit: u32) -> U32 {
        let word = if self.abs { word & !sign_bit } else { word };
        if self.neg { word ^ sign_bit } else { word }
    }

    fn on_float<T: Float>(self, a: Val<T>) -> Val<T> {
        let a = if self.abs { a.abs() } else { a };
        if self.neg { -a } else { a }
    }
}

impl Vector<'_, '_> {
    fn source_type(&self, index: usize) -> Type {
        match self.inst.op {
            Valu::Mix { .. } if self.inst.modifiers.op_sel_hi(index) => Type::F16,
            // So that `op_sel` can pick the half that has the count.
            Valu::AlignBit | Valu::AlignByte if index == 2 => Type::U16,
            Valu::SaturateBytes if index == 0 => Type::B32,
            _ => self.signature.sources[index],
        }
    }

    /// Whether the operation tells apart floats that a host's negation may not keep apart.
    fn inspects_bits(&self) -> bool {
        use Valu::*;
        match self.inst.op {
            Class { .. } | Pack | FrexpExp | FrexpMant => true,
            FMin | FMax | FMin3 | FMax3 | FMed3 => self.mode.ieee(),
            _ => false,
        }
    }

    /// Whether the low half of the result depends only on the low halves of the sources.
    fn wraps_at_16_bits(&self) -> bool {
        use Valu::*;
        matches!(self.inst.op, IAdd | ISub | IMul | IMad | ShlRev)
            && self.signature.result.element().is_16_bit()
            && !self.inst.modifiers.clamp()
    }
}

impl<'b> Lifter<'b> {
    /// All three sources. Of pairs, what goes into `half` of the result.
    #[inline]
    pub(super) fn sources(&self, v: &Vector<'b, '_>, half: Half) -> Result<[Value; 3], Error> {
        let mut values = [Value::ZERO; 3];
        for (index, value) in values.iter_mut().enumerate().take(v.signature.source_count()) {
            let ty = v.signature.sources[index];
            *value = match ty {
                Type::B32 | Type::U32 | Type::I32 | Type::F32 if v.is_plain => {
                    self.operand(v.inst.src[index], v.inst.literal)?.value
                }
                _ => self.source(v, index, half)?,
            };
        }
        Ok(values)
    }

    fn source(&self, v: &Vector<'b, '_>, index: usize, half: Half) -> Result<Value, Error> {
        let (operand, literal, modifiers) = (v.inst.src[index], v.inst.literal, v.inst.modifiers);
        let ty = v.source_type(index);
        let (is_high, neg) = match half {
            Half::High if ty.is_pair() => (modifiers.op_sel_hi(index), modifiers.neg_hi(index)),
            _ => (modifiers.op_sel(index), modifiers.neg(index)),
        };
        let sign = Sign { abs: modifiers.abs(index), neg };
        Ok(match ty.element() {
            // The one operation on four words reads them itself.
            Type::Void | Type::B128 => Value::ZERO,
            Type::Mask => self.lane_of_operand(operand, literal)?.value,
            Type::B64 | Type::U64 | Type::I64 => {
                let wide = self.wide_operand(ty, operand, literal)?;
                wide.low.join(sign.on_bits(wide.high, SIGN)).value
            }
            Type::F64 => {
                let double = self.wide_operand(ty, operand, literal)?.join().cast::<f64>();
                float_source(v, double, ty, sign)
            }
            Type::F32 => float_source(v, self.source_word(v, index, ty)?.cast::<f32>(), ty, sign),
            Type::B32 | Type::U32 | Type::I32 => {
                let word = self.source_word(v, index, ty)?;
                // On the result of float arithmetic, the float forms are as exact and need no casts.
                match word.cast::<f32>() {
                    float if float.is_canonical() => sign.on_float(float).value,
                    _ => sign.on_bits(word, SIGN).value,
                }
            }
            element => {
                let word = self.source_word(v, index, ty)?;
                let bits = bits::half_of(word, if is_high { Half::High } else { Half::Low });
                match element {
                    Type::F16 => half_source(v, bits, sign),
                    _ if v.wraps_at_16_bits() => sign.on_bits(bits, 0x8000).value,
                    _ => bits::extract(sign.on_bits(bits, 0x8000), 0, 16, ty.is_signed()).value,
                }
            }
        })
    }

    /// A 32-bit source, from the lane that DPP picks and the part that SDWA picks.
    fn source_word(&self, v: &Vector<'b, '_>, index: usize, ty: Type) -> Result<U32<'b>, Error> {
        // GCN2 has no 16-bit constants.
        let ty = if self.program.isa == Isa::Gcn2 { Type::B32 } else { ty };
        let word = match v.permuted {
            Some(permuted) if index == 0 => permuted,
            _ => self.operand_as(ty, v.inst.src[index], v.inst.literal)?,
        };
        Ok(match v.inst.form {
            Form::Sdwa(sdwa) if index < 2 => {
                let (offset, count) = sdwa.src[index].bits();
                bits::extract(word, offset, count, v.inst.modifiers.sext(index))
            }
            _ => word,
        })
    }
}

fn float_source<T: Float>(v: &Vector, a: Val<T>, ty: Type, sign: Sign) -> Value {
    let a = match v.inspects_bits() {
        true => a.with_top_word(sign.on_bits(a.top_word(), SIGN)),
        false => sign.on_float(a),
    };
    let flushes = v.host_keeps(ty) && !v.denormals(ty).keeps_inputs;
    if flushes { a.unary::<T>(Op::Flush).value } else { a.value }
}

fn half_source(v: &Vector, bits: U32, sign: Sign) -> Value {
    let bits = if v.denormals(Type::F16).keeps_inputs { bits } else { convert::flush_half(bits) };
    match v.inst.op {
        Valu::Class { .. } | Valu::Pack => sign.on_bits(bits, 0x8000).value,
        _ if v.inspects_bits() => convert::from_half_unquieted(sign.on_bits(bits, 0x8000)).value,
        _ => sign.on_float(convert::from_half(bits)).value,
    }
}
