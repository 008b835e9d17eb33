//! Selections, loops and their phis.

use cranelift_entity::EntityRef;

use super::Writer;
use super::section::Id;
use super::spec::Spv;
use crate::ir::{Class, Function, Inst, Op, Type, Value};

/// A universal limit of SPIR-V.
const MAX_NESTING: u32 = 1023;

/// The length of a phi with two sources.
const PHI_WORDS: usize = 7;

pub struct Flow {
    /// The label of the block that is being written.
    pub block: Id,
    /// The last instruction that what is written now will dominate.
    pub dominated_until: u32,
    open: Vec<Construct>,
    /// What the first arm of each open selection to be finished gives to its merges.
    incoming: Vec<Id>,
}

enum Construct {
    Selection(Selection),
    Loop { header: Id, latch: Id, after: Id, first_phi: usize },
}

/// An arm without instructions has no block: the header branches straight to `after`.
#[derive(Clone, Copy)]
struct Selection {
    /// The block that the second arm starts with. If it has none, the arms are one.
    second: Option<Id>,
    /// Whether the only arm is the `else`.
    inverted: bool,
    after: Id,
    /// The block from which the values in `incoming` arrive.
    source: Id,
    outer_until: u32,
}

impl Flow {
    pub fn new(block: Id) -> Self {
        Self { block, dominated_until: u32::MAX, open: Vec::new(), incoming: Vec::new() }
    }
}

/// The instructions after a marker, less constants, which belong to no region.
fn following(func: &Function, marker: Value) -> impl Iterator<Item = (Value, &Inst)> {
    (marker.index() + 1..func.len())
        .map(|index| (Value::new(index), &func[Value::new(index)]))
        .filter(|(_, inst)| inst.op.class() != Class::Constant)
}

fn merges(func: &Function, end: Value) -> impl Iterator<Item = (Value, &Inst)> {
    following(func, end).take_while(|(_, inst)| inst.op == Op::Merge)
}

fn is_empty(func: &Function, opener: Value) -> bool {
    following(func, opener).next().is_some_and(|(next, _)| next == func[opener].closer())
}

impl Writer<'_> {
    pub(super) fn control(&mut self, value: Value, inst: &Inst) {
        match inst.op {
            Op::If => self.begin_if(value, inst),
            Op::Else => self.begin_else(inst),
            Op::EndIf => self.end_if(value),
            Op::Loop => self.begin_loop(value),
            Op::Repeat => self.end_loop(inst),
            // The body runs at least once and leaves at its end, so it dominates what follows.
            Op::Exit => self.alias(value, inst.args[0]),
            // Merges and params are written with their markers.
            _ => {}
        }
    }

    #[inline]
    pub(super) fn begin_block(&mut self, label: Id) {
        self.code.put(Spv::Label, [label]);
        self.flow.block = label;
    }

    /// Ends the current block with the header of a selection.
    pub(super) fn begin_selection(&mut self, condition: Value, then: Id, otherwise: Id, after: Id) {
        self.check_nesting();
        let condition = self.int(condition);
        self.code.put(Spv::SelectionMerge, [after, 0]);
        self.code.put(Spv::BranchConditional, [condition, then, otherwise]);
    }

    fn check_nesting(&mut self) {
        self.check_limit(
            "levels of nested control flow",
            self.flow.open.len() as u64 + 1,
            MAX_NESTING,
        );
    }

    /// Fetches what one arm gives to the merges, since a cast cannot stand among phis.
    fn leave_arm(&mut self, end: Value, arm: usize) {
        for (merge, inst) in merges(self.func, end) {
            let id = self.operand(inst.args[arm], self.forms.of(merge));
            self.flow.incoming.push(id);
        }
    }

    fn begin_if(&mut self, value: Value, inst: &Inst) {
        let middle = inst.closer();
        let end = self.func[middle].closer();
        let has_else = !is_empty(self.func, middle);
        let inverted = has_else && is_empty(self.func, value);
        let second = (has_else && !inverted).then(|| self.id());
        if second.is_none() {
            self.leave_arm(end, usize::from(!inverted));
        }
        let (first, after) = (self.id(), self.id());
        let other = second.unwrap_or(after);
        let (then, otherwise) = if inverted { (other, first) } else { (first, other) };
        self.begin_selection(inst.args[0], then, otherwise, after);
        let (source, outer_until) = (self.flow.block, self.flow.dominated_until);
        let selection = Selection { second, inverted, after, source, outer_until };
        self.flow.open.push(Construct::Selection(selection));
        self.flow.dominated_until = if second.is_some() { middle } else { end }.as_u32();
        self.begin_block(first);
    }

    fn begin_else(&mut self, inst: &Inst) {
        let Some(Construct::Selection(selection)) = self.flow.open.last_mut() else {
            unreachable!("the builder pairs its markers")
        };
        let Selection { second: Some(second), after, .. } = *selection else { return };
        selection.source = self.flow.block;
        self.leave_arm(inst.closer(), 0);
        self.code.put(Spv::Branch, [after]);
        self.flow.dominated_until = inst.closer().as_u32();
        self.begin_block(second);
    }

    fn end_if(&mut self, end: Value) {
        let Some(Construct::Selection(selection)) = self.flow.open.pop() else {
            unreachable!("the builder pairs its markers")
        };
        let (block, middle) = (self.flow.block, self.flow.incoming.len());
        self.leave_arm(end, usize::from(selection.second.is_some() || selection.inverted));
        self.code.put(Spv::Branch, [selection.after]);
        self.begin_block(selection.after);
        self.flow.dominated_until = selection.outer_until;

        let start = middle - (self.flow.incoming.len() - middle);
        for (index, (merge, inst)) in merges(self.func, end).enumerate() {
            let form = self.forms.of(merge);
            let ty = self.ty(inst.ty, form);
            let [early, late] = [start, middle].map(|from| self.flow.incoming[from + index]);
            let id = self.emit(Spv::Phi, ty, [early, selection.source, late, block]);
            self.define(merge, id, form);
        }
        self.flow.incoming.truncate(start);
    }

    fn begin_loop(&mut self, marker: Value) {
        self.check_nesting();
        let (func, start) = (self.func, self.flow.incoming.len());
        for param in func.params(marker) {
            let id = self.operand(func[param].args[0], self.forms.of(param));
            self.flow.incoming.push(id);
        }
        let before = self.flow.block;
        let [header, body, latch, after] = [(); 4].map(|()| self.id());
        self.code.put(Spv::Branch, [header]);
        self.begin_block(header);
        let first_phi = self.code.0.len();
        for (index, param) in func.params(marker).enumerate() {
            let form = self.forms.of(param);
            let ty = self.ty(func[param].ty, form);
            let id = self.emit(Spv::Phi, ty, [self.flow.incoming[start + index], before, 0, latch]);
            self.define(param, id, form);
        }
        self.flow.incoming.truncate(start);
        self.code.put(Spv::LoopMerge, [after, latch, 0]);
        self.code.put(Spv::Branch, [body]);
        self.begin_block(body);
        self.flow.open.push(Construct::Loop { header, latch, after, first_phi });
    }

    fn end_loop(&mut self, inst: &Inst) {
        let Some(Construct::Loop { header, latch, after, first_phi }) = self.flow.open.pop() else {
            unreachable!("the builder pairs its markers")
        };
        let func = self.func;
        for (index, param) in func.params(inst.args[1]).enumerate() {
            let (given, form) = (func[param].args[1], self.forms.of(param));
            let mut next = self.operand(given, form);
            // NVIDIA's driver crashes where a condition comes round a loop's end without being
            // computed in it: one from before the loop, or another phi.
            if func[param].ty == Type::Bool && func[given].op != Op::Const {
                let ty = self.ty(Type::Bool, form);
                next = self.emit(Spv::CopyObject, ty, [next]);
            }
            self.code.0[first_phi + (index + 1) * PHI_WORDS - 2] = next;
        }
        let again = self.int(inst.args[0]);
        self.code.put(Spv::Branch, [latch]);
        self.begin_block(latch);
        self.code.put(Spv::BranchConditional, [again, header, after]);
        self.begin_block(after);
    }
}
