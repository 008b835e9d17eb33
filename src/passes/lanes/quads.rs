//! The rules for a pixel shader, whose wave is one quad.
//!
//! A derivative, a sample that picks its own level, and a quad permute need all four lanes to
//! arrive, with the operands that they have in the wave. To the proof they are effects. So that
//! it can hold, the votes that they depend on stay votes, of the quad. Such a vote is exact, and
//! needs its whole quad in turn. Which votes stay is only a choice; the proof judges the result.

use cranelift_entity::EntityRef;

use super::formula::Formula;
use super::proof::{Fact, Proof, Truth};
use crate::ir::{Attribute, Class, Function, ImageForm, Inst, Modes, Op, Term, Type, Value};

/// What a quad operation asks of a value.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    #[default]
    Nothing,
    /// The operation depends on it in some way.
    Influence,
    /// It flows into an operand.
    Operand,
    /// It decides whether the operation is reached.
    Control,
}

#[derive(Default)]
pub struct Quads {
    /// Empty unless there is a quad operation.
    needs: Vec<Need>,
    /// It matters which lanes are helpers.
    pub needs_helpers: bool,
}

/// The operand that an instruction reads in the other lanes of its quad.
fn shared_operand(inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::Derivative | Op::QuadPermute => Some(inst.args[0]),
        Op::GuestImageRead if ImageForm::from_immediate(inst.imm).is_implicit() => {
            Some(inst.args[3])
        }
        _ => None,
    }
}

impl Quads {
    pub fn find(func: &Function) -> Self {
        let mut quads = Self::default();
        if !matches!(func.setup.modes, Modes::Pixel(_)) {
            return quads;
        }
        let mut pending = Vec::new();
        for (_, inst) in func.iter() {
            if let Some(operand) = shared_operand(inst) {
                pending.extend([(operand, Need::Operand), (inst.region, Need::Control)]);
            }
            // A helper that took itself for a pixel might wait for an atomic that never happens.
            quads.needs_helpers |=
                inst.op.class() == Class::Effect && !matches!(inst.op, Op::Export | Op::Demote);
        }
        if !pending.is_empty() {
            quads.needs.resize(func.len(), Need::Nothing);
        }
        while let Some((value, need)) = pending.pop() {
            if quads.needs[value.index()] < need {
                quads.needs[value.index()] = need;
                quads.needs_helpers |= func[value].op == Op::Helper;
                pass_on(func, &func[value], need, |source, need| {
                    if quads.needs[source.index()] < need {
                        pending.push((source, need));
                    }
                });
            }
        }
        quads
    }

    fn need(&self, value: Value) -> Need {
        self.needs.get(value.index()).copied().unwrap_or_default()
    }

    /// Whether the quad is to go round a loop together.
    pub fn holds_together(&self, header: Value) -> bool {
        self.need(header) == Need::Control
    }
}

/// Says what is asked of the values that an instruction depends on.
fn pass_on(func: &Function, inst: &Inst, need: Need, mut ask: impl FnMut(Value, Need)) {
    let of_markers = if need == Need::Control { need } else { Need::Influence };
    match inst.op {
        Op::Any if need >= Need::Operand => {
            ask(inst.args[0], Need::Operand);
            return ask(inst.region, Need::Control);
        }
        Op::Loop => {
            ask(inst.closer(), need);
            return ask(inst.region, need);
        }
        Op::If | Op::Param => ask(inst.region, of_markers),
        _ => {}
    }
    for &operand in inst.operands() {
        let is_marker = inst.op.class() == Class::Control && func[operand].ty == Type::Void;
        ask(operand, if is_marker { of_markers } else { need });
    }
}

impl Proof<'_> {
    /// Checks a quad operation. What it gives is then like any other function of its operands.
    #[inline]
    pub fn check_quad_operation(&mut self, value: Value) -> bool {
        if self.quads.needs.is_empty() {
            return false;
        }
        let Some(operand) = shared_operand(&self.func[value]) else { return false };
        self.require_effect(value, Truth::same(self.launched), self.fact(operand).differs);
        true
    }

    /// Makes a vote one of the quad, if that is wanted and a lane alone cannot know the outcome.
    pub fn vote_in_quad(&mut self, vote: Value, alone: Fact) -> Fact {
        if self.quads.need(vote) < Need::Operand {
            return alone;
        }
        let mask = *self.fact(self.func[vote].args[0]);
        let arrives = self.formulas.and(self.reach.wave, self.launched);
        let is_kept = !self.formulas.excludes(arrives, alone.differs);
        self.guesses[vote.index()].votes_in_quad = is_kept;
        if !is_kept {
            return alone;
        }
        self.require_effect(vote, Truth::same(self.launched), mask.differs);
        // The lanes that hold no pixel have no say on the host.
        let spare = self.formulas.and(self.reach.wave, !self.launched);
        let is_counted = self.formulas.and(spare, mask.truth.wave);
        self.require_never(vote, is_counted);
        self.condition(vote, Truth::same(alone.truth.wave), Formula::FALSE)
    }
}

/// Whether an input is the same in the whole quad, because that has one primitive.
pub fn is_of_primitive(inst: &Inst) -> bool {
    inst.op == Op::Attribute && matches!(Attribute::from_immediate(inst.imm).term, Term::Vertex(_))
}
