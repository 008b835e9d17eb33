//! The expression of each IR value, in whichever form a use asks for.

use cranelift_entity::EntityRef;
use naga::{BinaryOperator, Expression, Literal, LocalVariable, Scalar, Span, Statement};
use smallvec::SmallVec;

use super::types::word_of;
use super::{Expr, Ty, Writer};
use crate::back::forms::Form;
use crate::ir::{Inst, Op, Type, Value};

/// naga writes a value that is used once into its use. Compilers limit how deep that may go.
const MAX_DEPTH: u8 = 5;

pub type Exprs = SmallVec<[Expr; 4]>;

#[derive(Clone, Copy, Default)]
pub struct Slot {
    whole: Option<Expr>,
    /// Those that are read, of a value that exists only as its words.
    words: [Option<Expr>; 4],
    form: Form,
    /// How many operations are written into each other to give it.
    depth: u8,
}

impl Writer<'_> {
    pub(super) fn define(&mut self, value: Value, expr: Expr, form: Form) {
        self.slots[value.index()] = Slot { whole: Some(expr), form, ..Slot::default() };
    }

    pub(super) fn define_word(&mut self, value: Value, index: usize, word: Expr, form: Form) {
        if self.func[value].ty == Type::B32 {
            return self.define(value, word, form);
        }
        let slot = &mut self.slots[value.index()];
        (slot.words[index], slot.form) = (Some(word), form);
    }

    /// Gives a value a name of its own once its expression is deep.
    pub(super) fn limit_depth(&mut self, value: Value, inst: &Inst) {
        let depths = inst.operands().iter().map(|operand| self.slots[operand.index()].depth);
        let depth = depths.max().unwrap_or(0).saturating_add(1);
        let slot = &mut self.slots[value.index()];
        slot.depth = match slot.whole.map(|expr| (expr, &self.function.expressions[expr])) {
            _ if inst.ty == Type::Void || inst.op.is_predicated() => 0,
            Some((_, Expression::Load { .. })) => 0,
            Some((expr, expression)) if depth >= MAX_DEPTH && !expression.needs_pre_emit() => {
                self.function.named_expressions.insert(expr, "v".into());
                0
            }
            _ => depth,
        };
    }

    pub(super) fn operand(&mut self, value: Value, form: Form) -> Expr {
        let (inst, slot) = (&self.func[value], self.slots[value.index()]);
        let is_float = form == Form::Float && inst.ty != Type::Bool;
        let (expr, found) = match (slot.whole, inst.ty) {
            (Some(whole), _) => (whole, slot.form),
            (_, Type::Bool) => return self.add(Expression::Literal(Literal::Bool(inst.imm != 0))),
            // A compiler would fold a literal, and refuse the shader if that gives no number.
            (_, Type::B32) if inst.op == Op::Undef => (self.hidden(0), Form::Int),
            (_, Type::B32 | Type::B64) if is_float && let Some(literal) = float_literal(inst) => {
                return self.add(Expression::Literal(literal));
            }
            (_, Type::B32) if is_float => (self.hidden(inst.imm as u32), Form::Int),
            (_, Type::B32) => return self.word(inst.imm as u32),
            (_, Type::B64) if is_float && matches!(inst.op, Op::Const | Op::Undef) => {
                let words = [0, 32].map(|shift| self.hidden((inst.imm >> shift) as u32));
                (self.compose(Scalar::U32, &words), Form::Pair)
            }
            (_, ty) => {
                let form = if ty == Type::B64 { Form::Pair } else { form };
                let words: Exprs =
                    (0..ty.word_count()).map(|at| self.word_of(value, at, form)).collect();
                (self.compose(word_of(form), &words), form)
            }
        };
        if (found == Form::Float) == is_float {
            return expr;
        }
        let ty = self.ty(inst.ty, form);
        self.add(Expression::Bitcast { expr, ty })
    }

    /// An unsigned integer or a boolean.
    pub(super) fn int(&mut self, value: Value) -> Expr {
        self.operand(value, Form::Int)
    }

    /// A word in any type.
    pub(super) fn typed(&mut self, value: Value, scalar: Scalar) -> Expr {
        match (scalar, self.func.constant(value)) {
            (Scalar::F32, _) => self.operand(value, Form::Float),
            (Scalar::I32, Some(bits)) => self.add(Expression::Literal(Literal::I32(bits as i32))),
            _ => {
                let word = self.int(value);
                self.cast(word, Scalar::U32, scalar, 1)
            }
        }
    }

    /// One word of a value of any size.
    pub(super) fn word_of(&mut self, value: Value, index: usize, form: Form) -> Expr {
        let inst = &self.func[value];
        match (inst.op, inst.ty) {
            (_, Type::B32) => self.operand(value, form),
            (Op::Vector | Op::Join, _) => self.operand(inst.args[index], form),
            _ => {
                let (word, found) = self.take_word(value, index);
                self.cast(word, word_of(found), word_of(form), 1)
            }
        }
    }

    /// One word of a vector or a 64-bit value, in the form that it has.
    fn take_word(&mut self, value: Value, index: usize) -> (Expr, Form) {
        let (inst, slot) = (&self.func[value], self.slots[value.index()]);
        let form = if inst.ty == Type::B64 { Form::Int } else { slot.form };
        match (slot.words[index], slot.whole) {
            (Some(word), _) => (word, form),
            (_, Some(_)) => {
                let whole = self.operand(value, form);
                (self.part(whole, index as u32), form)
            }
            _ if inst.op == Op::Vector => (self.int(inst.args[index]), Form::Int),
            _ => (self.word((inst.imm >> (32 * (index & 1))) as u32), Form::Int),
        }
    }

    pub(super) fn extract(&mut self, value: Value, inst: &Inst) {
        let (word, form) = self.take_word(inst.args[0], inst.imm as usize);
        self.define(value, word, form);
    }

    pub(super) fn word(&mut self, bits: u32) -> Expr {
        self.add(Expression::Literal(Literal::U32(bits)))
    }

    /// A word that is no constant to the language, since it comes from a variable.
    pub(super) fn hidden(&mut self, bits: u32) -> Expr {
        let variable = self.hidden.get(&bits).copied().unwrap_or_else(|| {
            let (ty, init) = (self.vector_type(Scalar::U32, 1), self.word(bits));
            let variable = self.local("bits", ty, Some(init));
            *self.hidden.entry(bits).or_insert(variable)
        });
        self.read(variable)
    }

    /// A pointer to a new local variable.
    pub(super) fn local(&mut self, name: &str, ty: Ty, init: Option<Expr>) -> Expr {
        let variable = LocalVariable { name: Some(name.into()), ty, init };
        let variable = self.function.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable))
    }

    pub(super) fn read(&mut self, pointer: Expr) -> Expr {
        self.add(Expression::Load { pointer })
    }

    pub(super) fn assign(&mut self, pointer: Expr, value: Expr) {
        self.block.push(Statement::Store { pointer, value });
    }

    pub(super) fn part(&mut self, base: Expr, index: u32) -> Expr {
        self.add(Expression::AccessIndex { base, index })
    }

    /// An element of an array. WGSL refuses a constant past its length, even where nothing runs.
    pub(super) fn element(
        &mut self,
        base: Expr,
        index: Value,
        step: u32,
        length: Option<u32>,
    ) -> Expr {
        let low = self.func.defined_by(Op::Join, index).map_or(index, |halves| halves[0]);
        if let Some(index) = self.func.constant(low) {
            let last = length.map_or(i32::MAX as u32 / 4, |length| length.saturating_sub(1));
            return self.part(base, (index as u32).wrapping_add(step).min(last));
        }
        let mut index = self.word_of(index, 0, Form::Int);
        if step != 0 {
            let step = self.word(step);
            index = self.binary(BinaryOperator::Add, index, step);
        }
        self.add(Expression::Access { base, index })
    }

    pub(super) fn binary(&mut self, op: BinaryOperator, left: Expr, right: Expr) -> Expr {
        self.add(Expression::Binary { op, left, right })
    }

    /// A vector, or its one component.
    pub(super) fn compose(&mut self, scalar: Scalar, components: &[Expr]) -> Expr {
        if let [only] = components {
            return *only;
        }
        let ty = self.vector_type(scalar, components.len());
        self.add(Expression::Compose { ty, components: components.to_vec() })
    }

    /// The same bits as `count` components of another type.
    pub(super) fn cast(&mut self, expr: Expr, from: Scalar, to: Scalar, count: usize) -> Expr {
        if from == to {
            return expr;
        }
        let ty = self.vector_type(to, count);
        self.add(Expression::Bitcast { expr, ty })
    }
}

/// No literal is NaN or infinite. A compiler may flush one that is denormal, and take the digits
/// of the greatest float for too many.
fn float_literal(inst: &Inst) -> Option<Literal> {
    let (single, double) = (f32::from_bits(inst.imm as u32), f64::from_bits(inst.imm));
    match (inst.op, inst.ty) {
        (Op::Const, Type::B32)
            if single == 0.0 || single.is_normal() && single.abs() < f32::MAX =>
        {
            (inst.imm != 1 << 31).then_some(Literal::F32(single))
        }
        (Op::Const, Type::B64) if inst.imm == 0 || double.is_normal() => Some(Literal::F64(double)),
        _ => None,
    }
}
