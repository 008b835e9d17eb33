//! Follows one lane through a function, in its wave and alone.

use cranelift_entity::EntityRef;

use super::Lanes;
use super::formula::{Formula, Formulas};
use super::loops::{Ended, Guess, LoopFrame};
use super::quads::{self, Quads};
use crate::ir::{Access, Class, Function, Inst, Memory, Op, Type, Value};

const FALSE: Formula = Formula::FALSE;
const TRUE: Formula = Formula::TRUE;

/// The work that the proof may take for each instruction.
const BUDGET: usize = 200;
/// And for any function, since a short one with nested loops takes many looks.
const MIN_STEPS: usize = 200_000;
/// And in all, since each step may keep a node.
const MAX_STEPS: usize = 1 << 23;

/// A condition in both runs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Truth {
    /// When it is true in the wave.
    pub wave: Formula,
    /// When it may be true in the lane alone, and when it surely is.
    pub maybe: Formula,
    pub surely: Formula,
}

impl Truth {
    pub const fn same(truth: Formula) -> Self {
        Self { wave: truth, maybe: truth, surely: truth }
    }

    fn is_same(self) -> bool {
        self == Self::same(self.wave)
    }

    fn inverse(self) -> Self {
        Self { wave: !self.wave, maybe: !self.surely, surely: !self.maybe }
    }

    /// When the lane alone may pick, by this condition, one of two formulas that holds.
    #[inline]
    fn may_pick(self, f: &mut Formulas, then: Formula, otherwise: Formula) -> Formula {
        if self.maybe == self.surely {
            return f.choose(self.maybe, then, otherwise);
        }
        let (then, otherwise) = (f.and(self.maybe, then), f.and(!self.surely, otherwise));
        f.or(then, otherwise)
    }
}

/// What is known of a value.
#[derive(Clone, Copy)]
pub struct Fact {
    /// For a condition only.
    pub truth: Truth,
    /// When the lane alone may hold something else than in the wave.
    pub differs: Formula,
    /// When the lane may hold something else than the lanes of which this is false.
    pub varies: Formula,
    /// In the wave it equals `base` unless `changed` holds. The base is the value itself, or
    /// what a register held when the value's region began.
    pub base: Value,
    pub changed: Formula,
}

/// What becomes of a mask that enters a loop with other bits in the wave than alone.
///
/// It is nearly always what an earlier loop left in the register, and nothing reads it. Its
/// formula has that loop's history, and would make each later one dearer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leftovers {
    Forgettable,
    /// At least one has been taken for unknown.
    Forgotten,
    Kept,
}

pub struct Proof<'f> {
    pub func: &'f Function,
    pub formulas: Formulas,
    facts: Vec<Fact>,
    /// When the lane gets to the current instruction.
    pub reach: Truth,
    /// When the lane holds a thread.
    pub launched: Formula,
    pub has_idle_spares: bool,
    pub quads: Quads,
    /// `reach` outside each open `if`.
    outer_reach: Vec<Truth>,
    pub loops: Vec<LoopFrame>,
    pub guesses: Vec<Guess>,
    pub ended: Ended,
    leftovers: Leftovers,
    /// The first instruction at which the runs may part, and when they do.
    pub failure: Option<(Value, Formula)>,
}

pub fn prove(func: &Function) -> Lanes {
    match attempt(func, Leftovers::Forgettable) {
        (lanes, Leftovers::Forgotten) if lanes.needs_wave.is_some() => {
            attempt(func, Leftovers::Kept).0
        }
        (lanes, _) => lanes,
    }
}

fn attempt(func: &Function, leftovers: Leftovers) -> (Lanes, Leftovers) {
    let mut formulas =
        Formulas::new(func.len() + 1, MAX_STEPS.min(BUDGET * func.len() + MIN_STEPS));
    let is_full = func.setup.threads().is_multiple_of(func.setup.lanes);
    let launched = if is_full { TRUE } else { formulas.variable(1) };
    let blank = Fact {
        truth: Truth::default(),
        differs: FALSE,
        varies: FALSE,
        base: Value::ENTRY,
        changed: FALSE,
    };
    let mut proof = Proof {
        func,
        formulas,
        facts: vec![blank; func.len()],
        reach: Truth { wave: TRUE, maybe: launched, surely: launched },
        launched,
        has_idle_spares: true,
        quads: Quads::find(func),
        outer_reach: Vec::new(),
        loops: Vec::new(),
        guesses: vec![Guess::default(); func.len()],
        ended: Ended::default(),
        leftovers,
        failure: None,
    };
    let mut at = 0;
    while at < func.len() {
        let value = Value::new(at);
        at = proof.visit(value).map_or(at + 1, |header| header.index());
        // Within a loop, a failure may rest on a guess that is yet to be corrected.
        if proof.formulas.is_exhausted() || proof.failure.is_some() && proof.loops.is_empty() {
            let culprit = proof.blame(value);
            let lanes = Lanes { needs_wave: Some(func.offset(culprit)), ..Lanes::default() };
            return (lanes, proof.leftovers);
        }
    }
    (proof.conclude(), proof.leftovers)
}

impl Proof<'_> {
    #[inline]
    pub fn fact(&self, value: Value) -> &Fact {
        &self.facts[value.index()]
    }

    /// An unknown that belongs to a value.
    pub fn unknown(&mut self, value: Value) -> Formula {
        self.formulas.variable(value.as_u32() + 2)
    }

    /// Returns the loop to go through again, if this ends one and a guess about it was wrong.
    #[inline]
    fn visit(&mut self, value: Value) -> Option<Value> {
        let inst = &self.func[value];
        let [x, y, z, _] = inst.args;
        let mut fact = match inst.op {
            Op::If | Op::Else | Op::EndIf => {
                self.branch(inst);
                return None;
            }
            Op::Loop => {
                self.begin_loop(value);
                return None;
            }
            Op::Repeat => return self.end_loop(value),
            Op::Param => {
                self.forget_leftover(x);
                self.param(value)
            }
            Op::Exit => self.exit(value),
            Op::Const => {
                self.condition(value, Truth::same(Formula::constant(inst.imm != 0)), FALSE)
            }
            Op::Launched => self.condition(value, Truth::same(self.launched), TRUE),
            Op::Select => self.select(value, x, [y, z]),
            Op::Merge => self.merge(value),
            Op::Not | Op::And | Op::Or | Op::Xor if inst.ty == Type::Bool => self.logic(value),
            Op::Any => {
                let alone = self.any(value);
                self.vote_in_quad(value, alone)
            }
            Op::ReadFirstLane | Op::IEq if let Some(fact) = self.waterfall(value) => fact,
            op if op.is_pure() && inst.ty != Type::Bool => {
                let (differs, varies) = self.of_operands(inst);
                self.data(value, differs, varies)
            }
            _ => self.other(value),
        };
        if inst.uniform {
            fact.varies = FALSE;
        }
        self.facts[value.index()] = fact;
        None
    }

    fn forget_leftover(&mut self, mask: Value) {
        let is_leftover = self.func[mask].ty == Type::Bool && self.fact(mask).differs != FALSE;
        if is_leftover && self.leftovers != Leftovers::Kept {
            self.facts[mask.index()] = self.opaque(mask, |proof| proof.unknown(mask), TRUE, TRUE);
            self.leftovers = Leftovers::Forgotten;
        }
    }

    pub fn data(&self, value: Value, differs: Formula, varies: Formula) -> Fact {
        Fact { truth: Truth::default(), differs, varies, base: value, changed: FALSE }
    }

    pub fn condition(&mut self, value: Value, truth: Truth, varies: Formula) -> Fact {
        let differs = if truth.is_same() {
            FALSE
        } else {
            self.formulas.choose(truth.wave, !truth.surely, truth.maybe)
        };
        Fact { truth, ..self.data(value, differs, varies) }
    }

    /// A value of any type. If it is a condition, `wave` says when it is true in the wave.
    pub fn opaque(
        &mut self,
        value: Value,
        wave: impl FnOnce(&mut Self) -> Formula,
        differs: Formula,
        varies: Formula,
    ) -> Fact {
        let mut fact = self.data(value, differs, varies);
        if self.func[value].ty == Type::Bool {
            let wave = wave(self);
            fact.truth = Truth {
                wave,
                maybe: self.formulas.or(wave, differs),
                surely: self.formulas.and(wave, !differs),
            };
        }
        fact
    }

    pub fn both(&mut self, a: Truth, b: Truth) -> Truth {
        let wave = self.formulas.and(a.wave, b.wave);
        let maybe = if (a.maybe, b.maybe) == (a.wave, b.wave) {
            wave
        } else {
            self.formulas.and(a.maybe, b.maybe)
        };
        let surely = if (a.surely, b.surely) == (a.maybe, b.maybe) {
            maybe
        } else {
            self.formulas.and(a.surely, b.surely)
        };
        Truth { wave, maybe, surely }
    }

    fn either(&mut self, a: Truth, b: Truth) -> Truth {
        self.both(a.inverse(), b.inverse()).inverse()
    }

    fn pick(&mut self, condition: Truth, a: Truth, b: Truth) -> Truth {
        let f = &mut self.formulas;
        let wave = f.choose(condition.wave, a.wave, b.wave);
        if condition.is_same() && a.is_same() && b.is_same() {
            return Truth::same(wave);
        }
        let maybe = condition.may_pick(f, a.maybe, b.maybe);
        Truth { wave, maybe, surely: !condition.may_pick(f, !a.surely, !b.surely) }
    }

    fn branch(&mut self, marker: &Inst) {
        match marker.op {
            Op::If => {
                self.outer_reach.push(self.reach);
                self.reach = self.both(self.reach, self.fact(marker.args[0]).truth);
            }
            // An empty arm needs no formula.
            Op::Else
                if marker.closer().index() == self.func[marker.args[0]].closer().index() + 1 => {}
            Op::Else => {
                let outer = self.outer_reach.last().copied().unwrap_or_default();
                self.reach =
                    self.both(outer, self.fact(self.func[marker.args[0]].args[0]).truth.inverse());
            }
            _ => self.reach = self.outer_reach.pop().unwrap_or_default(),
        }
    }

    fn logic(&mut self, value: Value) -> Fact {
        let inst = &self.func[value];
        let (a, b) = (*self.fact(inst.args[0]), *self.fact(inst.args[1]));
        let mut varies = self.formulas.or(a.varies, b.varies);
        let truth = match inst.op {
            Op::Not => return Fact { truth: a.truth.inverse(), base: value, ..a },
            Op::And => self.both(a.truth, b.truth),
            Op::Or => self.either(a.truth, b.truth),
            _ => self.pick(a.truth, b.truth.inverse(), b.truth),
        };
        // Under a mask that varies, the lanes of the mask may still agree.
        if inst.op == Op::And && varies == TRUE {
            for (mask, other) in [(a, b), (b, a)] {
                if other.varies != TRUE && self.formulas.excludes(mask.truth.wave, other.varies) {
                    varies = !mask.truth.wave;
                }
            }
        }
        self.condition(value, truth, varies)
    }

    /// A lane knows the outcome of a vote if it votes yes, or if it agrees with all that can.
    fn any(&mut self, value: Value) -> Fact {
        let mask = *self.fact(self.func[value].args[0]);
        let agrees = mask.varies != TRUE && self.formulas.excludes(mask.varies, mask.truth.wave);
        let others = self.unknown(value);
        let others = if agrees { self.formulas.and(others, mask.varies) } else { others };
        let wave = self.formulas.or(mask.truth.wave, others);
        self.condition(value, Truth { wave, ..mask.truth }, FALSE)
    }

    /// What `value` was when `region` began, and when it has changed since.
    #[inline]
    pub fn origin(&self, value: Value, region: Value) -> (Value, Formula) {
        if value < region {
            (value, FALSE)
        } else {
            (self.fact(value).base, self.fact(value).changed)
        }
    }

    /// Records that `fact` is of `older` unless `changed` holds.
    pub fn derive(&mut self, fact: &mut Fact, older: Value, changed: Formula) {
        let region = self.func[fact.base].region;
        if region != Value::ENTRY {
            let (base, earlier) = self.origin(older, region);
            (fact.base, fact.changed) = (base, self.formulas.or(changed, earlier));
        }
    }

    /// A choice between two values, which are not the same in the wave where `unlike` holds.
    #[inline]
    fn choice(
        &mut self,
        value: Value,
        condition: Value,
        arms: [Value; 2],
        unlike: impl FnOnce(&mut Self) -> Formula,
    ) -> Fact {
        let (c, a, b) = (*self.fact(condition), *self.fact(arms[0]), *self.fact(arms[1]));
        let f = &mut self.formulas;
        let varies = if c.varies == TRUE {
            f.or(!c.truth.wave, a.varies)
        } else {
            let of_arm = f.choose(c.truth.wave, a.varies, b.varies);
            f.or(c.varies, of_arm)
        };
        if self.func[value].ty == Type::Bool {
            let truth = self.pick(c.truth, a.truth, b.truth);
            return self.condition(value, truth, varies);
        }
        let mut differs = c.truth.may_pick(f, a.differs, b.differs);
        if c.differs != FALSE {
            let unlike = unlike(self);
            let parted = self.formulas.and(c.differs, unlike);
            differs = self.formulas.or(differs, parted);
        }
        self.data(value, differs, varies)
    }

    fn select(&mut self, value: Value, condition: Value, arms: [Value; 2]) -> Fact {
        let mut fact = self.choice(value, condition, arms, |_| TRUE);
        self.derive(&mut fact, arms[1], self.fact(condition).truth.wave);
        fact
    }

    fn merge(&mut self, value: Value) -> Fact {
        let inst = &self.func[value];
        let branch = self.func.branch_of(inst);
        let condition = self.func[branch].args[0];
        // Nothing reads the value after an arm that leaves it undefined.
        let defined =
            |arm: usize| inst.args[arm ^ usize::from(self.func[inst.args[arm]].op == Op::Undef)];
        let arms = [defined(0), defined(1)];
        let [(base, then), (other_base, otherwise)] = arms.map(|arm| self.origin(arm, branch));
        let mut fact = self.choice(value, condition, arms, |proof| match base == other_base {
            _ if arms[0] == arms[1] => FALSE,
            true => proof.formulas.or(then, otherwise),
            false => TRUE,
        });
        if base == other_base
            && (base < branch || self.func[base].op == Op::Const)
            && inst.ty != Type::Bool
        {
            // An arm that a lane only enters with its wave has left it unchanged otherwise.
            let changed = self.formulas.choose(self.fact(condition).truth.wave, then, otherwise);
            self.derive(&mut fact, base, changed);
        }
        fact
    }

    /// When any operand differs, and when any varies.
    #[inline]
    fn of_operands(&mut self, inst: &Inst) -> (Formula, Formula) {
        let (mut differs, mut varies) = (FALSE, FALSE);
        for &operand in inst.operands() {
            let fact = &self.facts[operand.index()];
            differs = self.formulas.or(differs, fact.differs);
            varies = self.formulas.or(varies, fact.varies);
        }
        (differs, varies)
    }

    fn other(&mut self, value: Value) -> Fact {
        let inst = &self.func[value];
        let (mut differs, mut varies) = self.of_operands(inst);
        let is_of_quad = self.check_quad_operation(value);
        match inst.op.class() {
            Class::Exchange if is_of_quad => (differs, varies) = (FALSE, TRUE),
            Class::Reduction | Class::Exchange => differs = self.across_lanes(inst, differs),
            Class::Effect => {
                self.effect(value, differs);
                varies = TRUE;
            }
            Class::Read if inst.op.is_predicated() => {
                self.note_spare_reader(inst);
                varies = self.read_varies(inst);
            }
            Class::LaneInput if !quads::is_of_primitive(inst) => varies = TRUE,
            _ => {}
        }
        self.opaque(value, |proof| proof.unknown(value), differs, varies)
    }

    /// When a lane would be wrong to take its own value for another lane's.
    fn across_lanes(&mut self, inst: &Inst, differs: Formula) -> Formula {
        let varies = self.fact(inst.args[0]).varies;
        let exec = self.fact(inst.args[1]).truth.wave;
        match inst.op {
            Op::Ballot => TRUE,
            _ if varies == FALSE => differs,
            Op::ReadFirstLane if self.formulas.excludes(exec, varies) => {
                self.formulas.or(differs, !exec)
            }
            _ => TRUE,
        }
    }

    /// A read is no effect, so the proof can hold though lanes without a thread make it.
    fn note_spare_reader(&mut self, inst: &Inst) {
        let active = self.fact(inst.args[0]).truth.wave;
        self.has_idle_spares &=
            !is_shared_load(inst) || self.formulas.implies(active, self.launched);
    }

    /// Lanes that read one place get one value, unless each has a memory of its own.
    fn read_varies(&mut self, inst: &Inst) -> Formula {
        if !is_shared_load(inst) {
            return TRUE;
        }
        self.formulas.or(!self.fact(inst.args[0]).truth.wave, self.fact(inst.args[1]).varies)
    }

    /// An effect must happen in both runs or in neither, and with the same operands.
    fn effect(&mut self, value: Value, differs: Formula) {
        let inst = &self.func[value];
        let active = match inst.op {
            Op::Fence => return,
            _ if inst.op.is_predicated() => self.fact(inst.args[0]).truth,
            _ => Truth::same(self.launched),
        };
        self.require_effect(value, active, differs);
    }

    pub fn require_effect(&mut self, value: Value, active: Truth, differs: Formula) {
        let happens = self.both(self.reach, active);
        let agreed = self.formulas.and(happens.surely, !differs);
        let wrong = self.formulas.choose(happens.wave, !agreed, happens.maybe);
        self.require_never(value, wrong);
    }

    pub fn require_never(&mut self, value: Value, wrong: Formula) {
        if wrong != FALSE && self.failure.is_none() {
            self.failure = Some((value, wrong));
        }
    }
}

/// Whether it loads from memory that other lanes have too.
fn is_shared_load(inst: &Inst) -> bool {
    inst.op == Op::Load && Access::from_immediate(inst.imm).memory != Memory::Private
}
