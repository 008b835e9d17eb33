//! The pure operations.

use naga::{BinaryOperator, Expression, Literal, MathFunction, Scalar, UnaryOperator};

use super::values::Exprs;
use super::{Expr, Result, Writer, unlowered};
use crate::NoteKind;
use crate::back::forms::{Form, operand_form};
use crate::ir::{Inst, Op, Type, Value};

/// How an operation is written.
#[derive(Clone, Copy)]
enum Recipe {
    Binary(BinaryOperator),
    Math(MathFunction),
    /// The same on a first operand, or two, with signs.
    SignedMath(MathFunction, usize),
    Convert(Scalar),
    Other,
}

#[rustfmt::skip]
const fn recipe(op: Op) -> Recipe {
    use {BinaryOperator as B, MathFunction as M, Recipe::*};
    match op {
        Op::And             => Binary(B::And),
        Op::Or              => Binary(B::InclusiveOr),
        Op::Xor             => Binary(B::ExclusiveOr),
        Op::IAdd | Op::FAdd => Binary(B::Add),
        Op::ISub | Op::FSub => Binary(B::Subtract),
        Op::IMul | Op::FMul => Binary(B::Multiply),
        Op::UDiv | Op::FDiv => Binary(B::Divide),
        Op::URem            => Binary(B::Modulo),
        Op::IEq | Op::FEq   => Binary(B::Equal),
        Op::ULt | Op::FLt   => Binary(B::Less),
        Op::FLe             => Binary(B::LessEqual),
        Op::UMin | Op::FMin => Math(M::Min),
        Op::UMax | Op::FMax => Math(M::Max),
        Op::SMin            => SignedMath(M::Min, 2),
        Op::SMax            => SignedMath(M::Max, 2),
        Op::UField          => Math(M::ExtractBits),
        Op::SField          => SignedMath(M::ExtractBits, 1),
        Op::InsertField     => Math(M::InsertBits),
        Op::BitCount        => Math(M::CountOneBits),
        Op::BitReverse      => Math(M::ReverseBits),
        Op::LowestBit       => Math(M::FirstTrailingBit),
        Op::HighestBit      => Math(M::FirstLeadingBit),
        Op::Fma             => Math(M::Fma),
        Op::Dot             => Math(M::Dot),
        Op::Sqrt            => Math(M::Sqrt),
        Op::InverseSqrt     => Math(M::InverseSqrt),
        Op::Exp2            => Math(M::Exp2),
        Op::Log2            => Math(M::Log2),
        Op::Sin             => Math(M::Sin),
        Op::Cos             => Math(M::Cos),
        Op::FAbs            => Math(M::Abs),
        Op::FClamp          => Math(M::Clamp),
        Op::Floor           => Math(M::Floor),
        Op::Ceil            => Math(M::Ceil),
        Op::Trunc           => Math(M::Trunc),
        Op::RoundEven       => Math(M::Round),
        Op::UToF32 | Op::F64ToF32 => Convert(Scalar::F32),
        Op::UToF64 | Op::F32ToF64 => Convert(Scalar::F64),
        Op::FToU            => Convert(Scalar::U32),
        _                   => Other,
    }
}

impl Writer<'_> {
    pub(super) fn pure(&mut self, value: Value, inst: &Inst) -> Result {
        let form = self.forms.of(value);
        let reads = operand_form(inst.op).filter(|_| inst.op != Op::Select).unwrap_or(form);
        if (inst.op, inst.imm) == (Op::Fma, 0) {
            self.interface.notes.add(NoteKind::HostFma, Some(self.func.offset(value)));
        }
        let expr = match recipe(inst.op) {
            Recipe::Binary(op) => {
                let [left, right] = [0, 1].map(|at| self.operand(inst.args[at], reads));
                match (op, inst.ty) {
                    (BinaryOperator::ExclusiveOr, Type::Bool) => {
                        self.binary(BinaryOperator::NotEqual, left, right)
                    }
                    // WGSL refuses to divide by a literal zero, even where nothing runs.
                    _ if matches!(inst.op, Op::UDiv | Op::URem) && inst.args[1] == Value::ZERO => {
                        left
                    }
                    _ => self.binary(op, left, right),
                }
            }
            Recipe::Math(fun) => {
                let operands: Exprs =
                    inst.operands().iter().map(|&it| self.operand(it, reads)).collect();
                self.math(fun, &operands)
            }
            Recipe::SignedMath(fun, signed) => {
                let scalar = |at| if at < signed { Scalar::I32 } else { Scalar::U32 };
                let operands = inst.operands().iter().enumerate();
                let operands: Exprs =
                    operands.map(|(at, &it)| self.typed(it, scalar(at))).collect();
                let result = self.math(fun, &operands);
                self.unsigned(result)
            }
            Recipe::Convert(target) => {
                let expr = self.operand(inst.args[0], reads);
                self.add(Expression::As { expr, target })
            }
            Recipe::Other => self.other(inst, reads).ok_or_else(|| unlowered(inst.op))?,
        };
        self.define(value, expr, form);
        Ok(())
    }

    fn other(&mut self, inst: &Inst, form: Form) -> Option<Expr> {
        let [x, y, z, _] = inst.args;
        Some(match inst.op {
            Op::Select => {
                let (condition, accept, reject) =
                    (self.int(x), self.operand(y, form), self.operand(z, form));
                self.add(Expression::Select { condition, accept, reject })
            }
            Op::Not | Op::FNeg => {
                let op = match (inst.op, inst.ty) {
                    (Op::FNeg, _) => UnaryOperator::Negate,
                    (_, Type::Bool) => UnaryOperator::LogicalNot,
                    _ => UnaryOperator::BitwiseNot,
                };
                let expr = self.operand(x, form);
                self.add(Expression::Unary { op, expr })
            }
            Op::Shl | Op::UShr => {
                let op = if inst.op == Op::Shl {
                    BinaryOperator::ShiftLeft
                } else {
                    BinaryOperator::ShiftRight
                };
                let (word, count) = (self.int(x), self.shift_count(y));
                self.binary(op, word, count)
            }
            Op::SShr => {
                let (word, count) = (self.typed(x, Scalar::I32), self.shift_count(y));
                let shifted = self.binary(BinaryOperator::ShiftRight, word, count);
                self.unsigned(shifted)
            }
            Op::SLt => {
                let [left, right] = [x, y].map(|it| self.typed(it, Scalar::I32));
                self.binary(BinaryOperator::Less, left, right)
            }
            // naga's writers disagree on what `!=` gives for NaN.
            Op::FLessOrMore => {
                let [left, right] = [x, y].map(|it| self.operand(it, form));
                let [less, more] = [BinaryOperator::Less, BinaryOperator::Greater]
                    .map(|op| self.binary(op, left, right));
                self.binary(BinaryOperator::InclusiveOr, less, more)
            }
            Op::Low | Op::High => self.word_of(x, usize::from(inst.op == Op::High), Form::Int),
            Op::SToF32 | Op::SToF64 => {
                let target = if inst.ty == Type::B64 { Scalar::F64 } else { Scalar::F32 };
                let expr = self.typed(x, Scalar::I32);
                self.add(Expression::As { expr, target })
            }
            Op::FToS => {
                let expr = self.operand(x, form);
                let number = self.add(Expression::As { expr, target: Scalar::I32 });
                self.unsigned(number)
            }
            Op::UnpackHalf => {
                let word = self.int(x);
                let both = self.math(MathFunction::Unpack2x16float, &[word]);
                self.part(both, 0)
            }
            Op::PackHalf => {
                let halves =
                    [self.operand(x, form), self.add(Expression::Literal(Literal::F32(0.0)))];
                let both = self.compose(Scalar::F32, &halves);
                self.math(MathFunction::Pack2x16float, &[both])
            }
            _ => return None,
        })
    }

    pub(super) fn math(&mut self, fun: MathFunction, operands: &[Expr]) -> Expr {
        let [arg1, arg2, arg3] = [1, 2, 3].map(|at| operands.get(at).copied());
        self.add(Expression::Math { fun, arg: operands[0], arg1, arg2, arg3 })
    }

    fn unsigned(&mut self, signed: Expr) -> Expr {
        self.cast(signed, Scalar::I32, Scalar::U32, 1)
    }

    /// Only WGSL takes a count modulo the width, and not even it a constant one.
    fn shift_count(&mut self, count: Value) -> Expr {
        if let Some(count) = self.func.constant(count) {
            return self.word(count as u32 & 31);
        }
        let word = self.int(count);
        if self.func.possible_bits(count) < 32 {
            return word;
        }
        let mask = self.word(31);
        self.binary(BinaryOperator::And, word, mask)
    }
}
