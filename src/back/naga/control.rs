//! Branches, loops and predicates. What passes through a marker does so in a local variable.

use cranelift_entity::EntityRef;
use naga::{BinaryOperator, Block, Expression, Scalar, Statement};
use rustc_hash::FxHashMap;

use super::values::Exprs;
use super::{Expr, Result, Ty, Writer, check_limit};
use crate::Api;
use crate::ir::{Class, Function, Inst, Op, Value};
use crate::passes::sync::find_varying;

/// WGSL allows 127 levels of statements, and Chromium counts two for each of these.
const MAX_NESTING: u32 = 60;

pub struct Flow {
    /// For each open region: the block around it, an `if`'s condition, and its finished first arm.
    open: Vec<(Vec<Statement>, Option<Expr>, Block)>,
    /// The variable of each merge, parameter and exit.
    carriers: FxHashMap<Value, Expr>,
    /// By marker: whether it holds a barrier, and WGSL cannot see that its condition is uniform.
    needs_proof: Vec<bool>,
}

impl Flow {
    pub fn new(func: &Function, api: Api) -> Self {
        let mut needs_proof = vec![false; func.len()];
        for (value, inst) in func.iter().rev().filter(|_| api == Api::WebGpu) {
            if inst.op == Op::Barrier || needs_proof[value.index()] {
                needs_proof[func.construct_of(inst.region).index()] = true;
            }
        }
        if needs_proof[1..].contains(&true) {
            let varies = find_varying(func, |inst| match inst.op.class() {
                Class::LaneInput
                | Class::Read
                | Class::Effect
                | Class::Reduction
                | Class::Exchange => true,
                // Some constants come from variables, and a length may be that of a written buffer.
                _ => matches!(inst.op, Op::WaveIndex | Op::BufferLength | Op::TableRow),
            });
            needs_proof.iter_mut().zip(varies).for_each(|(needs, varies)| *needs &= varies);
        }
        Self { open: Vec::new(), carriers: <_>::default(), needs_proof }
    }
}

impl Writer<'_> {
    pub(super) fn control(&mut self, value: Value, inst: &Inst) -> Result {
        let (func, [x, y, ..]) = (self.func, inst.args);
        match inst.op {
            Op::If => {
                let condition = self.condition(value, x);
                self.open(Some(condition))?;
            }
            Op::Else => {
                self.pass(func.results(inst.closer()), 0);
                let arm = Block::from_vec(std::mem::take(&mut self.block));
                self.flow.open.last_mut().expect("the builder pairs its markers").2 = arm;
            }
            Op::EndIf => {
                self.pass(func.results(value), 1);
                let (reject, condition, accept) = self.close();
                let condition = condition.expect("an `if` has one");
                self.block.push(Statement::If { condition, accept, reject });
            }
            Op::Loop => {
                self.pass(func.params(value), 0);
                self.open(None)?;
            }
            Op::Repeat => {
                let condition = self.condition(y, x);
                let (accept, ()) = self.nested(|writer| writer.pass(func.params(y), 1));
                let (reject, ()) = self.nested(|writer| {
                    writer.pass(func.results(value), 0);
                    writer.block.push(Statement::Break);
                });
                self.block.push(Statement::If { condition, accept, reject });
                let (body, ..) = self.close();
                self.block.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
            }
            Op::Merge | Op::Param | Op::Exit => {
                let carrier = self.carrier(value);
                let expr = self.read(carrier);
                self.define(value, expr, self.forms.of(value));
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, condition: Option<Expr>) -> Result {
        self.flow.open.push((std::mem::take(&mut self.block), condition, Block::new()));
        check_limit("levels of nested control flow", self.flow.open.len() as u64, MAX_NESTING)
    }

    fn close(&mut self) -> (Block, Option<Expr>, Block) {
        let (outer, condition, first_arm) =
            self.flow.open.pop().expect("the builder pairs its markers");
        (Block::from_vec(std::mem::replace(&mut self.block, outer)), condition, first_arm)
    }

    /// The statements that `write` appends, as a block.
    pub(super) fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = std::mem::take(&mut self.block);
        let result = write(self);
        (Block::from_vec(std::mem::replace(&mut self.block, outer)), result)
    }

    fn carrier(&mut self, value: Value) -> Expr {
        self.flow.carriers.get(&value).copied().unwrap_or_else(|| {
            let ty = self.ty(self.func[value].ty, self.forms.of(value));
            let variable = self.local("carried", ty, None);
            *self.flow.carriers.entry(value).or_insert(variable)
        })
    }

    /// Gives each of `values` one of its operands. naga keeps a load apart from later stores, so
    /// one parameter can take another's value.
    fn pass(&mut self, values: impl Iterator<Item = Value>, operand: usize) {
        let func = self.func;
        for value in values.filter(|&value| func[value].op.class() == Class::Control) {
            let source = func[value].args[operand];
            let (carrier, expr) = (self.carrier(value), self.operand(source, self.forms.of(value)));
            self.assign(carrier, expr);
        }
    }

    /// A condition that leads to a barrier is the same for the whole workgroup. WGSL believes that
    /// of what `workgroupUniformLoad` gives.
    fn condition(&mut self, marker: Value, condition: Value) -> Expr {
        let condition = self.int(condition);
        if !self.flow.needs_proof[marker.index()] {
            return condition;
        }
        let (pointer, ty) = (self.uniform_word(), self.vector_type(Scalar::U32, 1));
        let (thread, zero) = (self.thread_index(), self.word(0));
        let is_first = self.binary(BinaryOperator::Equal, thread, zero);
        let (accept, ()) = self.nested(|writer| {
            let word = writer.add(Expression::As { expr: condition, target: Scalar::U32 });
            writer.assign(pointer, word);
        });
        self.block.push(Statement::If { condition: is_first, accept, reject: Block::new() });
        let word = self.perform(Expression::WorkGroupUniformLoadResult { ty }, |result| {
            Statement::WorkGroupUniformLoad { pointer, result }
        });
        self.binary(BinaryOperator::NotEqual, word, zero)
    }

    /// Runs what `write` appends only if `active`. Its results have one type, and else are zeros.
    pub(super) fn guarded(
        &mut self,
        active: Value,
        ty: Option<Ty>,
        write: impl FnOnce(&mut Self) -> Result<Exprs>,
    ) -> Result<Exprs> {
        if active == Value::TRUE {
            return write(self);
        }
        let condition = self.int(active);
        let (accept, carriers) = self.nested(|writer| {
            let results = write(writer)?.into_iter().zip(ty.into_iter().cycle()).enumerate();
            Ok(results
                .map(|(at, (result, ty))| {
                    let carrier = writer.scratch(ty, at);
                    writer.assign(carrier, result);
                    carrier
                })
                .collect::<Exprs>())
        });
        let carriers = carriers?;
        let (reject, ()) = self.nested(|writer| {
            for (&carrier, ty) in carriers.iter().zip(ty.into_iter().cycle()) {
                let zero = writer.add(Expression::ZeroValue(ty));
                writer.assign(carrier, zero);
            }
        });
        self.block.push(Statement::If { condition, accept, reject });
        Ok(carriers.into_iter().map(|carrier| self.read(carrier)).collect())
    }

    /// The same for what has no result.
    pub(super) fn only_if(
        &mut self,
        active: Value,
        write: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        self.guarded(active, None, |writer| write(writer).map(|()| Exprs::new())).map(drop)
    }

    pub(super) fn scratch(&mut self, ty: Ty, number: usize) -> Expr {
        self.scratch.get(&(ty, number)).copied().unwrap_or_else(|| {
            let variable = self.local("result", ty, None);
            *self.scratch.entry((ty, number)).or_insert(variable)
        })
    }
}
