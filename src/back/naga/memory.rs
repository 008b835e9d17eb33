//! Loads, stores, atomics and barriers.

use naga::{
    AtomicFunction, Barrier, BinaryOperator, Block, Expression, PredeclaredType, Scalar, Statement,
};
use smallvec::smallvec;

use super::{Expr, Result, Writer, unlowered};
use crate::back::forms::Form;
use crate::ir::{Access, AtomicOp, Inst, Op, Type, Value};
use crate::passes::portable::lacks;
use crate::{BindingKind, Feature};

impl Writer<'_> {
    pub(super) fn load(&mut self, value: Value, inst: &Inst) -> Result {
        let (memory, [active, index, ..]) = (Access::from_immediate(inst.imm).memory, inst.args);
        let (used, word) = (self.forms.used_words(value), self.vector_type(Scalar::U32, 1));
        let steps = (0..inst.ty.word_count()).filter(|step| used >> step & 1 != 0);
        let words = self.guarded(active, Some(word), |writer| {
            let mut read =
                |step| writer.word_pointer(memory, index, step as u32).map(|it| writer.read(it));
            steps.clone().map(&mut read).collect()
        })?;
        steps.zip(words).for_each(|(step, word)| self.define_word(value, step, word, Form::Int));
        Ok(())
    }

    pub(super) fn store(&mut self, inst: &Inst) -> Result {
        let (memory, [active, index, data, _]) =
            (Access::from_immediate(inst.imm).memory, inst.args);
        self.only_if(active, |writer| {
            for step in 0..writer.func[data].ty.word_count() {
                let pointer = writer.word_pointer(memory, index, step as u32)?;
                let word = writer.word_of(data, step, Form::Int);
                writer.assign(pointer, word);
            }
            Ok(())
        })
    }

    pub(super) fn atomic(&mut self, value: Value, inst: &Inst) -> Result {
        let (access, [active, index, data, expected]) =
            (Access::from_immediate(inst.imm), inst.args);
        if inst.ty == Type::B64 {
            return Err(lacks(Feature::BufferInt64Atomics));
        }
        let fun = match access.atomic {
            AtomicOp::Swap | AtomicOp::CompareSwap => AtomicFunction::Exchange { compare: None },
            AtomicOp::Add => AtomicFunction::Add,
            AtomicOp::Sub => AtomicFunction::Subtract,
            AtomicOp::UMin => AtomicFunction::Min,
            AtomicOp::UMax => AtomicFunction::Max,
            AtomicOp::And => AtomicFunction::And,
            AtomicOp::Or => AtomicFunction::InclusiveOr,
            AtomicOp::Xor => AtomicFunction::ExclusiveOr,
            AtomicOp::SMin | AtomicOp::SMax => return Err(unlowered(inst.op)),
        };
        let (ty, is_used) = (self.vector_type(Scalar::U32, 1), self.forms.used_words(value) != 0);
        let old = self.guarded(active, is_used.then_some(ty), |writer| {
            let (pointer, value) =
                (writer.word_pointer(access.memory, index, 0)?, writer.int(data));
            Ok(smallvec![match access.atomic {
                AtomicOp::CompareSwap => writer.compare_swap(pointer, value, expected),
                _ => writer.perform(Expression::AtomicResult { ty, comparison: false }, |result| {
                    Statement::Atomic { pointer, fun, value, result: Some(result) }
                }),
            }])
        })?;
        old.into_iter().for_each(|old| self.define(value, old, Form::Int));
        Ok(())
    }

    /// WGSL's may fail though the word is as expected, and is then tried again.
    fn compare_swap(&mut self, pointer: Expr, value: Expr, expected: Value) -> Expr {
        let outcome = PredeclaredType::AtomicCompareExchangeWeakResult(Scalar::U32);
        let (ty, word) =
            (self.module.generate_predeclared_type(outcome), self.vector_type(Scalar::U32, 1));
        let (carrier, expected) = (self.scratch(word, 1), self.int(expected));
        let (body, ()) = self.nested(|writer| {
            let fun = AtomicFunction::Exchange { compare: Some(expected) };
            let outcome = writer
                .perform(Expression::AtomicResult { ty, comparison: true }, |result| {
                    Statement::Atomic { pointer, fun, value, result: Some(result) }
                });
            let [old, has_swapped] = [0, 1].map(|member| writer.part(outcome, member));
            writer.assign(carrier, old);
            let differs = writer.binary(BinaryOperator::NotEqual, old, expected);
            let condition = writer.binary(BinaryOperator::InclusiveOr, has_swapped, differs);
            let accept = Block::from_vec(vec![Statement::Break]);
            writer.block.push(Statement::If { condition, accept, reject: Block::new() });
        });
        self.block.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        self.read(carrier)
    }

    pub(super) fn buffer_length(&mut self, value: Value, inst: &Inst) -> Result {
        let array = self.descriptor(inst.imm as u16, inst.args[0])?;
        let length = self.add(Expression::ArrayLength(array));
        self.define(value, length, Form::Int);
        Ok(())
    }

    /// A row of a uniform buffer, or of the function's table.
    pub(super) fn row(&mut self, value: Value, inst: &Inst) -> Result {
        let (array, rows, form) = if inst.op == Op::TableRow {
            (self.table(), Some(self.func.table.len() as u32), Form::Int)
        } else {
            let rows = self.interface.bindings[inst.imm as usize].kind.uniform_rows();
            (self.descriptor(inst.imm as u16, inst.args[1])?, rows, Form::Float)
        };
        let pointer = self.element(array, inst.args[0], 0, rows);
        let row = self.read(pointer);
        self.define(value, row, form);
        Ok(())
    }

    /// It orders only the kinds of memory that can carry something from one invocation to another.
    pub(super) fn barrier(&mut self) {
        let mut flags = Barrier::WORK_GROUP;
        for (binding, usage) in self.interface.bindings.iter().zip(&self.usages) {
            match binding.kind {
                _ if !usage.written => {}
                BindingKind::Image(_) => {
                    flags.set(Barrier::TEXTURE, usage.read || flags.contains(Barrier::TEXTURE))
                }
                _ => flags |= Barrier::STORAGE,
            }
        }
        self.block.push(Statement::ControlBarrier(flags));
    }
}
