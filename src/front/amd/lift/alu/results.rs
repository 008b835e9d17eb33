//! Turns the value of a vector operation into what its destination gets.
//!
//! In order: the denormal mode, `omod`, `clamp`, rounding to f16, and the place in the register.

use super::mode::Rounding;
use super::vector::Vector;
use super::wide::Wide;
use super::{bits, convert, float};
use crate::front::amd::isa::{
    Form, Half, Interp, InterpInst, Part, Sdwa, Type, Unused, Valu, Vgpr,
};
use crate::front::amd::lift::Lifter;
use crate::ir::{F32, Float, Op, U32, Val, Value};
use crate::{Isa, NoteKind};

impl<'b> Vector<'b, '_> {
    /// The factor of `omod`, unless the mode for `ty` makes the hardware ignore it.
    fn output_factor(&self, ty: Type) -> Option<f32> {
        let is_unfused = matches!(self.inst.op, Valu::Mad | Valu::MadLegacy);
        let scales = !self.mode.ieee() && (is_unfused || !self.mode.denormals(ty).keeps_results);
        self.inst.modifiers.omod().filter(|_| scales)
    }

    /// Applies `omod` and `clamp`.
    fn scale_and_clamp<T: Float>(&self, mut a: Val<'b, T>, ty: Type) -> Val<'b, T> {
        if let Some(factor) = self.output_factor(ty) {
            // It also makes minus zero positive.
            a = self.flush_result(a * a.number(factor.into()), ty) + a.number(0.0);
        }
        if self.inst.modifiers.clamp() { float::clamp(a, self.mode.dx10_clamp()) } else { a }
    }

    /// Flushes an f32 or f64 result where the guest does and the function would not.
    pub(super) fn flush_result<T: Float>(&self, a: Val<'b, T>, ty: Type) -> Val<'b, T> {
        let flushes = ty != Type::F16 && self.host_keeps(ty) && !self.denormals(ty).keeps_results;
        if flushes { a.unary(Op::Flush) } else { a }
    }

    /// The bits of an f16 result.
    pub(super) fn round_to_half(&self, a: F32<'b>, rounding: Rounding) -> U32<'b> {
        let a = if self.mode.limits_halves() { convert::limit_to_half(a) } else { a };
        let bits = convert::to_half(a, rounding);
        if self.denormals(Type::F16).keeps_results { bits } else { convert::flush_half(bits) }
    }

    /// The type whose rounding mode applies, if the result may be inexact.
    fn rounds_as(&self) -> Option<Type> {
        use Valu::*;
        let result = self.signature.result.element();
        match (self.inst.op, self.signature.sources[0]) {
            (Convert, Type::U32 | Type::I32 | Type::F64) | (Dot(_), _) => {
                (result == Type::F32).then_some(result)
            }
            (Mix { .. } | PackByte, _) => Some(Type::F32),
            // These are exact in f32, and the one rounding to f16 follows the mode.
            (FMul | Ldexp, _) if result == Type::F16 => None,
            (FAdd | FSub | FSubRev | FMul | Fma | Mad | Fract | Ldexp | DivFmas, _) => Some(result),
            (MulLegacy | MadLegacy | Mullit, _) => Some(result),
            _ => None,
        }
    }

    /// Whether the guest keeps denormals here that the function flushes.
    fn loses_denormals(&self) -> bool {
        let (source, result) = (self.signature.sources[0], self.signature.result);
        let is_lost = |ty| matches!(ty, Type::F32 | Type::F64) && !self.host_keeps(ty);
        !matches!(self.inst.op, Valu::Class { .. } | Valu::FrexpExp | Valu::FrexpMant)
            && (is_lost(source) && self.denormals(source).keeps_inputs
                || is_lost(result) && self.denormals(result).keeps_results)
    }
}

impl<'b> Lifter<'b> {
    /// Applies the modes and the output modifiers. An f16 becomes its bits.
    #[inline]
    pub(super) fn finish(&mut self, v: &Vector<'b, '_>, value: Value) -> Value {
        let ty = v.signature.result.element();
        if v.is_plain && ty != Type::F16 { value } else { self.finish_float(v, ty, value) }
    }

    fn finish_float(&mut self, v: &Vector<'b, '_>, ty: Type, mut value: Value) -> Value {
        let b = self.b;
        if v.rounds_as().is_some_and(|ty| v.mode.rounding(ty) != Rounding::NearestEven) {
            self.note(NoteKind::DirectedRounding);
        }
        if v.loses_denormals() {
            // The mark becomes the note, unless the value turns out to be a step of a division.
            if matches!(ty, Type::F32 | Type::F64) && b.func().constant(value).is_none() {
                value = b.op(Op::WantDenormals, &[value]);
            } else {
                self.note(NoteKind::DenormalModeChange);
            }
        }
        match ty {
            Type::F32 => v.scale_and_clamp(v.flush_result(b.val::<f32>(value), ty), ty).value,
            Type::F64 => v.scale_and_clamp(v.flush_result(b.val::<f64>(value), ty), ty).value,
            Type::F16 if !matches!(v.inst.op, Valu::Pack | Valu::PackRtz) => {
                let governed_by = if v.isa == Isa::Gcn2 { Type::F32 } else { Type::F16 };
                let scaled = v.scale_and_clamp(b.val(value), governed_by);
                let bits = v.round_to_half(scaled, v.mode.rounding(governed_by));
                match v.output_factor(governed_by) {
                    // What underflows only now becomes plus zero too.
                    Some(_) => (bits & 0x7c00).eq(0).select(0, bits).value,
                    None => bits.value,
                }
            }
            _ => value,
        }
    }

    /// Finishes and writes an interpolated value, as it would that of a multiply-add.
    pub fn write_interpolated(&mut self, interp: &InterpInst, value: F32<'b>) {
        let (mode, modifiers, is_half) =
            (self.float_mode(), interp.modifiers, interp.op == Interp::P2Half);
        let ty = if is_half { Type::F16 } else { Type::F32 };
        let scales = !mode.ieee() && !mode.denormals(ty).keeps_results;
        let value =
            modifiers.omod().filter(|_| scales).map_or(value, |factor| value * factor + 0.0);
        let value = if modifiers.clamp() { float::clamp(value, mode.dx10_clamp()) } else { value };
        let word = if is_half {
            let half = if modifiers.op_sel_dst() { Half::High } else { Half::Low };
            bits::with_half(self.vgpr(interp.dst), half, convert::to_half(value, mode.rounding(ty)))
        } else {
            value.cast()
        };
        self.set_vgpr(interp.dst, word);
    }

    /// Writes a finished value to the lanes of `v`.
    #[inline]
    pub(super) fn write_result(&mut self, v: &Vector<'b, '_>, register: Vgpr, value: Value) {
        let (b, ty) = (self.b, v.signature.result);
        let old = || b.val(b.under(v.lanes.value, self.whole_vgpr(register).value));
        let word = match v.inst.form {
            _ if ty.dwords() == 2 => {
                let wide = Wide::from(b.val::<u64>(value));
                self.set_vgpr_where(v.lanes, register.dword(1), wide.high);
                wide.low
            }
            Form::Sdwa(sdwa) if ty.is_16_bit() => place_part(b.val(value) & 0xffff, sdwa, old),
            Form::Sdwa(sdwa) => place_part(b.val(value), sdwa, old),
            _ if ty.is_16_bit() => match destination_half(v) {
                Some(half) => bits::with_half(old(), half, b.val(value)),
                None => b.val(value),
            },
            _ => b.val(value),
        };
        self.set_vgpr_where(v.lanes, register, word);
    }
}

/// The half that a 16-bit result replaces. GCN2's only one clears the rest of its register,
/// and Neo, which runs the same code, must too.
fn destination_half(v: &Vector) -> Option<Half> {
    match (v.inst.op, v.signature.sources[0]) {
        (Valu::Mix { half, .. }, _) => half,
        _ if v.inst.modifiers.op_sel_dst() => Some(Half::High),
        (Valu::Convert, Type::F32) if v.isa != Isa::Rdna2 => None,
        _ => Some(Half::Low),
    }
}

fn place_part<'b>(word: U32<'b>, sdwa: Sdwa, old: impl Fn() -> U32<'b>) -> U32<'b> {
    let (offset, count) = sdwa.dst.bits();
    match (sdwa.dst, sdwa.unused) {
        (Part::Dword, _) => word,
        (Part::Word0, Unused::Preserve) => bits::with_half(old(), Half::Low, word),
        (Part::Word1, Unused::Preserve) => bits::with_half(old(), Half::High, word),
        (_, Unused::Preserve) => old().with_field(word, offset, count),
        (_, unused) => bits::extract(word, 0, count, unused == Unused::SignExtend) << offset,
    }
}
