//! The pure operations.

use super::section::Id;
use super::spec::{Glsl, Spv, capability, decoration};
use super::{GLSL, Writer};
use crate::back::forms::{Form, low_bits_kept, operand_form};
use crate::ir::{Inst, Op, Type, Value};
use crate::{Feature, NoteKind};

/// What the header must declare for the arithmetic that was written.
#[derive(Default)]
pub struct Usage {
    pub glsl: bool,
    pub float16: bool,
    pub float32: bool,
    pub float64: bool,
}

/// How an operation is written.
#[derive(Clone, Copy)]
enum Recipe {
    Core(Spv),
    Extended(Glsl),
    Round(Glsl),
    /// The instruction, and the one that gives its inverse.
    Compare(Spv, Spv),
    /// For integers, and for booleans.
    Bitwise(Spv, Spv),
    Shift(Spv),
    MulHigh(Spv),
    Select,
    Fma,
    /// A word of a 64-bit value.
    Half(usize),
    UnpackHalf,
    PackHalf,
    Unlowered,
}

#[rustfmt::skip]
#[inline]
const fn recipe(op: Op) -> Recipe {
    use Recipe::*;
    match op {
        Op::Select      => Select,
        Op::And         => Bitwise(Spv::BitwiseAnd, Spv::LogicalAnd),
        Op::Or          => Bitwise(Spv::BitwiseOr, Spv::LogicalOr),
        Op::Xor         => Bitwise(Spv::BitwiseXor, Spv::LogicalNotEqual),
        Op::Not         => Bitwise(Spv::Not, Spv::LogicalNot),
        Op::IAdd        => Core(Spv::IAdd),
        Op::ISub        => Core(Spv::ISub),
        Op::IMul        => Core(Spv::IMul),
        Op::UMulHigh    => MulHigh(Spv::UMulExtended),
        Op::SMulHigh    => MulHigh(Spv::SMulExtended),
        Op::UDiv        => Core(Spv::UDiv),
        Op::URem        => Core(Spv::UMod),
        Op::UMin        => Extended(Glsl::UMin),
        Op::UMax        => Extended(Glsl::UMax),
        Op::SMin        => Extended(Glsl::SMin),
        Op::SMax        => Extended(Glsl::SMax),
        Op::Shl         => Shift(Spv::ShiftLeftLogical),
        Op::UShr        => Shift(Spv::ShiftRightLogical),
        Op::SShr        => Shift(Spv::ShiftRightArithmetic),
        Op::UField      => Core(Spv::BitFieldUExtract),
        Op::SField      => Core(Spv::BitFieldSExtract),
        Op::InsertField => Core(Spv::BitFieldInsert),
        Op::BitCount    => Core(Spv::BitCount),
        Op::BitReverse  => Core(Spv::BitReverse),
        Op::LowestBit   => Extended(Glsl::FindILsb),
        Op::HighestBit  => Extended(Glsl::FindUMsb),
        Op::IEq         => Compare(Spv::IEqual, Spv::INotEqual),
        Op::ULt         => Compare(Spv::ULessThan, Spv::UGreaterThanEqual),
        Op::SLt         => Compare(Spv::SLessThan, Spv::SGreaterThanEqual),
        Op::Join        => Core(Spv::CompositeConstruct),
        Op::Low         => Half(0),
        Op::High        => Half(1),
        Op::FAdd        => Core(Spv::FAdd),
        Op::FSub        => Core(Spv::FSub),
        Op::FMul        => Core(Spv::FMul),
        Op::Fma         => Fma,
        Op::Dot         => Core(Spv::Dot),
        Op::FDiv        => Core(Spv::FDiv),
        Op::Sqrt        => Extended(Glsl::Sqrt),
        Op::InverseSqrt => Extended(Glsl::InverseSqrt),
        Op::Exp2        => Extended(Glsl::Exp2),
        Op::Log2        => Extended(Glsl::Log2),
        Op::Sin         => Extended(Glsl::Sin),
        Op::Cos         => Extended(Glsl::Cos),
        Op::FNeg        => Core(Spv::FNegate),
        Op::FAbs        => Extended(Glsl::FAbs),
        Op::FMin        => Extended(Glsl::NMin),
        Op::FMax        => Extended(Glsl::NMax),
        Op::FClamp      => Extended(Glsl::NClamp),
        Op::Floor       => Round(Glsl::Floor),
        Op::Ceil        => Round(Glsl::Ceil),
        Op::Trunc       => Round(Glsl::Trunc),
        Op::RoundEven   => Round(Glsl::RoundEven),
        Op::FEq         => Compare(Spv::FOrdEqual, Spv::FUnordNotEqual),
        Op::FLt         => Compare(Spv::FOrdLessThan, Spv::FUnordGreaterThanEqual),
        Op::FLe         => Compare(Spv::FOrdLessThanEqual, Spv::FUnordGreaterThan),
        Op::FLessOrMore => Compare(Spv::FOrdNotEqual, Spv::FUnordEqual),
        Op::IsNan       => Core(Spv::IsNan),
        Op::UToF32      => Core(Spv::ConvertUToF),
        Op::SToF32      => Core(Spv::ConvertSToF),
        Op::UToF64      => Core(Spv::ConvertUToF),
        Op::SToF64      => Core(Spv::ConvertSToF),
        Op::FToU        => Core(Spv::ConvertFToU),
        Op::FToS        => Core(Spv::ConvertFToS),
        Op::F32ToF64    => Core(Spv::FConvert),
        Op::F64ToF32    => Core(Spv::FConvert),
        Op::UnpackHalf  => UnpackHalf,
        Op::PackHalf    => PackHalf,
        _               => Unlowered,
    }
}

impl Writer<'_> {
    #[inline]
    pub(super) fn pure(&mut self, value: Value, inst: &Inst) {
        let form = self.forms.of(value);
        let reads = operand_form(inst.op).unwrap_or(form);
        let ty = self.ty(inst.ty, form);
        let [x, y, z, _] = inst.args;
        let id = match recipe(inst.op) {
            Recipe::Core(op) => self.apply(op, ty, inst, reads),
            Recipe::Round(_) if self.rounds_by_sums(inst) => self.round_by_sums(inst),
            Recipe::Extended(op) | Recipe::Round(op) => {
                let operands = self.operands(inst, reads);
                self.extended(op, ty, &operands[..inst.operands().len()])
            }
            Recipe::Compare(_, inverse) if self.forms.is_only_negated(value) => {
                self.apply(inverse, ty, inst, reads)
            }
            Recipe::Compare(op, _) => self.apply(op, ty, inst, reads),
            Recipe::Bitwise(Spv::Not, _) if self.is_written_inverted(x) => self.int(x),
            Recipe::Bitwise(Spv::BitwiseAnd, _) if let Some((word, start)) = self.field_at(x) => {
                let count = low_bits_kept(self.func, inst).unwrap_or(32).min(32 - start);
                let operands = [self.int(word), self.word(start), self.word(count)];
                self.emit(Spv::BitFieldUExtract, ty, operands)
            }
            Recipe::Shift(_) if self.field_at(value).is_some() => return,
            Recipe::Bitwise(_, op) if inst.ty == Type::Bool => self.apply(op, ty, inst, form),
            Recipe::Bitwise(op, _) => self.apply(op, ty, inst, form),
            Recipe::Shift(op) => {
                let operands = [self.int(x), self.shift_count(y, inst.ty)];
                self.emit(op, ty, operands)
            }
            Recipe::MulHigh(op) => {
                let halves = self.shared_type(Spv::TypeStruct, &[ty, ty]);
                let product = self.apply(op, halves, inst, reads);
                self.emit(Spv::CompositeExtract, ty, [product, 1])
            }
            Recipe::Select => {
                let operands = [self.int(x), self.operand(y, form), self.operand(z, form)];
                self.emit(Spv::Select, ty, operands)
            }
            Recipe::Fma => self.fma(value, ty, inst),
            Recipe::Half(index) => self.take_word(x, index).0,
            Recipe::UnpackHalf => self.unpack_half(x),
            Recipe::PackHalf => self.pack_half(x),
            Recipe::Unlowered => return self.unlowered(inst.op),
        };
        if reads == Form::Float && inst.op != Op::Select {
            self.control_float(id, inst);
        }
        self.define(value, id, form);
    }

    /// Vulkan lets GLSL's `Fma` round twice.
    fn fma(&mut self, value: Value, ty: Id, inst: &Inst) -> Id {
        let must_fuse = inst.imm == 0;
        if must_fuse && self.options.target.fma {
            let wide = inst.ty == Type::B64;
            let feature = if wide { Feature::FmaFloat64 } else { Feature::FmaFloat32 };
            self.require(feature, capability::FMA);
            return self.apply(Spv::FmaKHR, ty, inst, Form::Float);
        }
        if must_fuse {
            self.interface.notes.add(NoteKind::HostFma, Some(self.func.offset(value)));
        }
        let operands = self.operands(inst, Form::Float);
        self.extended(Glsl::Fma, ty, &operands[..3])
    }

    /// Whether a compare was written as its inverse, for the `not` that is its only use.
    fn is_written_inverted(&self, value: Value) -> bool {
        self.forms.is_only_negated(value)
            && matches!(recipe(self.func[value].op), Recipe::Compare(..))
    }

    /// The word and the count of a shift that is left to its masks, each of which extracts a field.
    #[inline]
    fn field_at(&self, shift: Value) -> Option<(Value, u32)> {
        if !self.forms.is_only_masked(shift) {
            return None;
        }
        let [word, count, ..] = self.func.defined_by(Op::UShr, shift)?;
        Some((word, self.func.constant(count)? as u32 % 32))
    }

    #[inline]
    fn operands(&mut self, inst: &Inst, form: Form) -> [Id; 4] {
        let mut ids = [0; 4];
        for (id, &operand) in ids.iter_mut().zip(inst.operands()) {
            *id = self.operand(operand, form);
        }
        ids
    }

    /// Writes `op` with the operands of `inst`.
    #[inline]
    fn apply(&mut self, op: Spv, ty: Id, inst: &Inst, form: Form) -> Id {
        if let [x, y] = *inst.operands() {
            let operands = [self.operand(x, form), self.operand(y, form)];
            return self.emit(op, ty, operands);
        }
        let operands = self.operands(inst, form);
        self.emit_list(op, ty, &operands[..inst.operands().len()])
    }

    #[inline]
    pub(super) fn extended(&mut self, op: Glsl, ty: Id, operands: &[Id]) -> Id {
        self.arithmetic.glsl = true;
        let id = self.id();
        self.code.put_list(Spv::ExtInst, [ty, id, GLSL, op as u32], operands);
        id
    }

    /// SPIR-V leaves a shift by the width or more undefined.
    fn shift_count(&mut self, count: Value, shifted: Type) -> Id {
        let last = shifted.mask().count_ones() - 1;
        let id = self.int(count);
        if self.func.possible_bits(count) <= last {
            return id;
        }
        let (ty, mask) = (self.word_type(), self.word(last));
        self.emit(Spv::BitwiseAnd, ty, [id, mask])
    }

    /// Keeps the driver to the IR's rules for an operation on floats.
    #[inline]
    fn control_float(&mut self, id: Id, inst: &Inst) {
        let wide = self.func[inst.args[0]].ty == Type::B64;
        self.arithmetic.float32 |= !wide || inst.op == Op::F64ToF32;
        self.arithmetic.float64 |= wide;
        let fusable = matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::Fma | Op::FDiv);
        if fusable && !self.options.target.float_controls2 && !self.may_contract() {
            self.decorations.put(Spv::Decorate, [id, decoration::NO_CONTRACTION]);
        }
    }

    pub(super) fn may_contract(&self) -> bool {
        let accuracy = self.options.accuracy;
        // Without `float_controls2`, a driver that may contract may also reassociate.
        !accuracy.unfused_mad && (self.options.target.float_controls2 || !accuracy.tracks_errors())
    }
}
