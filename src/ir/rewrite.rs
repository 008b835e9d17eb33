//! Copies a function through a builder, so that a pass only says what it replaces.

use cranelift_entity::EntityRef;

use super::{Builder, Class, Function, Inst, Op, Value};
use crate::{Error, Phase};

/// What a pass changes. Control flow and folding are done for it.
pub trait Lowering {
    /// The replacement of `value`, or `None` to copy it. `inst` already has the new operands.
    fn lower(&mut self, value: Value, inst: &Inst) -> Result<Option<Value>, Error>;

    /// Whether a loop parameter is known to keep its first value.
    fn is_invariant(&self, _param: Value) -> bool {
        false
    }

    /// A value of the source that must also be true for the loop of `repeat` to go on.
    fn extra_condition(&self, _repeat: Value) -> Option<Value> {
        None
    }
}

/// Appends a lowered copy of `source`. An `if` whose condition becomes constant leaves one arm.
pub fn rewrite<L: Lowering>(source: &Function, b: &Builder, lowering: &mut L) -> Result<(), Error> {
    b.inherit_varyings(source);
    let mut copies = Copies { source, b, values: vec![Value::ENTRY; source.len()] };
    let mut at = Value::FIRST_FREE.index();
    while at < source.len() {
        let value = Value::new(at);
        let inst = &source[value];
        at += 1;
        b.set_offset(source.offset(value));
        copies.values[value.index()] = match inst.op.class() {
            Class::Constant => continue,
            Class::Control => copies.control(value, lowering, &mut at),
            _ => {
                let mut inst = *inst;
                for arg in &mut inst.args[..usize::from(inst.arg_count)] {
                    *arg = copies.of(*arg);
                }
                match lowering.lower(value, &inst)? {
                    Some(replacement) => replacement,
                    None => b.emit(inst.op, inst.ty, inst.operands(), inst.imm),
                }
            }
        };
        b.check_size(Phase::Compile)?;
    }
    Ok(())
}

/// The copy of each value. That of a marker is the constant condition, if its `if` is gone.
struct Copies<'a> {
    source: &'a Function,
    b: &'a Builder,
    values: Vec<Value>,
}

impl Copies<'_> {
    /// Constants are copied on first use, since they may stand in an arm that is left out.
    #[inline]
    fn of(&mut self, value: Value) -> Value {
        let copy = &mut self.values[value.index()];
        if *copy == Value::ENTRY {
            let inst = &self.source[value];
            *copy = match inst.op {
                Op::Const => self.b.constant(inst.ty, inst.imm),
                _ => self.b.undef(inst.ty),
            };
        }
        *copy
    }

    /// Copies a marker or a value that passes through one. `next` is where the walk goes on.
    fn control(&mut self, value: Value, lowering: &impl Lowering, next: &mut usize) -> Value {
        let (source, b) = (self.source, self.b);
        let inst = &source[value];
        let [x, y, z, _] = inst.args;
        match inst.op {
            Op::If => {
                let condition = b.resolve(self.of(x));
                match condition {
                    Value::TRUE => {}
                    Value::FALSE => *next = inst.closer().index(),
                    _ => b.begin_if(condition),
                }
                condition
            }
            Op::Else => {
                let condition = self.of(x);
                match condition {
                    Value::TRUE => *next = inst.closer().index(),
                    Value::FALSE => {}
                    _ => b.begin_else(),
                }
                condition
            }
            Op::EndIf => match self.of(x) {
                decided @ (Value::TRUE | Value::FALSE) => decided,
                _ => b.end_if(),
            },
            Op::Merge => match self.of(z) {
                Value::TRUE => self.of(x),
                Value::FALSE => self.of(y),
                end => b.merge(end, self.of(x), self.of(y)),
            },
            Op::Loop => {
                for param in source.params(value) {
                    self.of(source[param].args[0]);
                }
                b.begin_loop(Value::TRUE);
                Value::TRUE
            }
            Op::Param if y == value || y == x || lowering.is_invariant(value) => self.of(x),
            Op::Param => b.param(b.resolve(self.of(x)), inst.uniform, inst.imm),
            Op::Repeat => {
                for param in source.params(y) {
                    let [first, next, ..] = source[param].args;
                    if self.of(param) != self.of(first) {
                        b.set_next(self.of(param), self.of(next));
                    }
                }
                let extra = lowering.extra_condition(value).unwrap_or(Value::TRUE);
                b.end_loop(b.op(Op::And, &[self.of(x), self.of(extra)]))
            }
            Op::Exit => b.exit(self.of(y), self.of(x)),
            _ => Value::ENTRY,
        }
    }
}
