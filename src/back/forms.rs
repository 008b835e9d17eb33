//! Gives IR values, which have only sizes, the types that a typed language needs.
//!
//! Most operations fix the form of their operands and result. Those that only move bits take the
//! form that most of their neighbours have, so that few casts are left. A form is chosen only if
//! a neighbour has it, so moving a value never calls for a feature of the host.

use cranelift_entity::EntityRef;

use crate::NumericClass;
use crate::ir::{Class, Function, ImageCall, Inst, Op, Type, Value};

/// How the bits of a value are typed. In a tie, the first that fits wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// 64 bits as a vector of two words, which every host has.
    Pair,
    /// An unsigned integer, a vector of them, or a boolean.
    #[default]
    Int,
    Float,
}

impl Form {
    /// That of an input's or output's components.
    pub const fn of_class(class: NumericClass) -> Self {
        if matches!(class, NumericClass::Float) { Self::Float } else { Self::Int }
    }
}

/// The form in which an operation reads its operands, if it cares.
#[inline]
pub const fn operand_form(op: Op) -> Option<Form> {
    signature(op).0
}

/// The form of an operation's result, if it fixes one.
#[cfg(test)]
pub const fn result_form(op: Op) -> Option<Form> {
    signature(op).1
}

/// The forms of an operation's operands and result, where it fixes them.
#[inline]
const fn signature(op: Op) -> (Option<Form>, Option<Form>) {
    use Form::{Float, Int, Pair};
    use Op::*;
    let (operands, result) = match op {
        Select | Merge | Param | Exit | Const | Undef | Extract | Vector | Tuple => {
            return (None, None);
        }
        FAdd | FSub | FMul | Fma | Dot | FDiv | Sqrt | InverseSqrt | Exp2 | Log2 | Sin | Cos
        | FNeg | FAbs | FMin | FMax | FClamp | Floor | Ceil | Trunc | RoundEven | F32ToF64
        | F64ToF32 => (Float, Float),
        FEq | FLt | FLe | FLessOrMore | IsNan | FToU | FToS | PackHalf => (Float, Int),
        UToF32 | SToF32 | UToF64 | SToF64 | UnpackHalf => (Int, Float),
        Derivative | AtOffset => (Float, Float),
        AtCentroid | AtSample => (Int, Float),
        Join => (Int, Pair),
        Low | High => (Pair, Int),
        _ => (Int, Int),
    };
    (Some(operands), Some(result))
}

/// The same for an instruction. Bitwise operations and memory need no 64-bit integers.
#[inline]
fn signature_of(func: &Function, inst: &Inst) -> (Option<Form>, Option<Form>) {
    match (inst.op, inst.ty) {
        (Op::And | Op::Or | Op::Xor | Op::Not, Type::B64) => (None, None),
        (Op::Load, Type::B64) => (None, Some(Form::Pair)),
        (Op::Load, _) => (None, Some(Form::Int)),
        (Op::UniformRow, _) => (Some(Form::Int), Some(Form::Float)),
        (Op::Input | Op::InputWord | Op::ReadOutput, _) => {
            (Some(Form::Int), Some(Form::of_class(func.varying(inst).class)))
        }
        (Op::Output, _) => (Some(Form::of_class(func.varying(inst).class)), Some(Form::Int)),
        (op, _) if op.is_image_call() => {
            let texel = if ImageCall::is_float(inst) { Form::Float } else { Form::Int };
            match op {
                Op::ImageSample | Op::ImageGather => (Some(Form::Float), Some(texel)),
                Op::ImageDetail => (Some(Form::Float), Some(Form::Float)),
                Op::ImageLoad => (Some(Form::Int), Some(texel)),
                Op::ImageStore => (None, Some(Form::Int)),
                _ => (Some(Form::Int), Some(Form::Int)),
            }
        }
        (op, _) => signature(op),
    }
}

/// How many bits an `and` keeps, if they are the lowest of a word.
#[inline]
pub fn low_bits_kept(func: &Function, and: &Inst) -> Option<u32> {
    let mask = func.constant(and.args[1]).filter(|_| and.ty == Type::B32)?;
    (mask + 1).is_power_of_two().then_some(mask.count_ones())
}

/// Stands for a use by `not`.
const NEGATED: u8 = 0x1f;
/// Stands for a use by an `and` that keeps the low bits of a word.
const MASKED: u8 = 0x2f;

#[derive(Clone, Copy, Default)]
struct Facts {
    form: Option<Form>,
    /// A bit for each form that a use asks for.
    wanted: u8,
    /// A bit for each word that an `extract` takes, [`NEGATED`], [`MASKED`], or else all bits.
    uses: u8,
}

/// The form of each value, and how it is used.
pub struct Forms(Vec<Facts>);

impl Forms {
    pub fn infer(func: &Function) -> Self {
        let mut forms = Self(vec![Facts::default(); func.len()]);
        let mut open = Vec::new();
        for (value, inst) in func.iter().rev() {
            let (operands, result) = signature_of(func, inst);
            let facts = &mut forms.0[value.index()];
            facts.form = result;
            let wanted = match (operands, inst.op) {
                (Some(_), Op::Store) if func[inst.args[2]].ty == Type::B64 => 0,
                (Some(form), _) => 1 << form as u8,
                (None, Op::Load) if func[inst.args[1]].ty == Type::B32 => 1 << Form::Int as u8,
                (None, _) if result.is_none() && facts.wanted.is_power_of_two() => facts.wanted,
                (None, _) => 0,
            };
            if result.is_none() && inst.op.class() != Class::Constant {
                open.push(value);
            }
            let uses = match inst.op {
                Op::Extract => 1 << (inst.imm & 3),
                Op::Not => NEGATED,
                Op::And if low_bits_kept(func, inst).is_some() => MASKED,
                _ => u8::MAX,
            };
            for operand in inst.operands() {
                let facts = &mut forms.0[operand.index()];
                facts.wanted |= wanted;
                facts.uses |= uses;
            }
        }
        for value in open.into_iter().rev() {
            forms.decide(&func[value], value);
        }
        forms
    }

    /// Chooses the form of an instruction that only moves bits.
    fn decide(&mut self, inst: &Inst, value: Value) {
        let [x, y, z, _] = inst.args;
        let form = match (inst.op, inst.ty) {
            (Op::Exit | Op::Extract, _) => self.of(x),
            (Op::Select, Type::B32 | Type::B64) => self.vote(inst, value, &[y, z]),
            (Op::Not, Type::B64) => self.vote(inst, value, &[x]),
            (_, Type::B32 | Type::B64) => self.vote(inst, value, &[x, y]),
            _ => Form::Int,
        };
        self.0[value.index()].form = Some(form);
        if inst.op == Op::Param {
            self.0[y.index()].wanted |= 1 << form as u8;
        }
    }

    fn vote(&self, inst: &Inst, value: Value, sources: &[Value]) -> Form {
        let wanted = self.0[value.index()].wanted;
        let mut votes = [wanted & 1, wanted >> 1 & 1, wanted >> 2 & 1];
        for form in sources.iter().filter_map(|source| self.0[source.index()].form) {
            votes[form as usize] += 1;
        }
        let [pair, int, float] = votes;
        let moves = matches!(inst.op, Op::Select | Op::Merge | Op::Param);
        if moves && float > int.max(pair) {
            Form::Float
        } else if inst.ty == Type::B64 && pair >= int {
            Form::Pair
        } else {
            Form::Int
        }
    }

    /// The form in which a value is best made. A constant has whichever is asked for.
    #[inline]
    pub fn of(&self, value: Value) -> Form {
        self.0[value.index()].form.unwrap_or_default()
    }

    /// Whether nothing but `not` reads a value.
    #[inline]
    pub fn is_only_negated(&self, value: Value) -> bool {
        self.0[value.index()].uses == NEGATED
    }

    /// Whether nothing reads a value but to keep its low bits.
    #[inline]
    pub fn is_only_masked(&self, value: Value) -> bool {
        self.0[value.index()].uses == MASKED
    }

    /// A bit for each word of a vector that is read.
    #[inline]
    pub fn used_words(&self, value: Value) -> u8 {
        self.0[value.index()].uses
    }
}
