//! The proof for loops: guess what holds in every iteration, and weaken the guess until it does.
//!
//! Lanes go round a loop *together* if alone they would make the same choice as their wave.
//! Otherwise the loop is *divergent*: a lane alone leaves once its EXEC bit is clear, and is *gone*
//! for the iterations that the wave still runs. Those must then do nothing to it.

use cranelift_entity::EntityRef;

use super::Lanes;
use super::formula::Formula;
use super::proof::{Fact, Proof, Truth};
use crate::ir::{Op, Type, Value};

const FALSE: Formula = Formula::FALSE;
const TRUE: Formula = Formula::TRUE;

/// The lanes in which a carried value may differ, or vary.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    /// Those in which it did at first.
    #[default]
    AsAtFirst,
    /// Also those that are switched off.
    Inactive,
    All,
}

/// What has been given up about a loop or one of its parameters. It starts at nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Guess {
    /// The loop is divergent.
    diverges: bool,
    /// A condition changes in lanes that entered the loop switched off.
    changes_outside: bool,
    /// A condition changes in lanes that are still in the loop.
    changes_inside: bool,
    /// In lanes that are gone, a condition does not say so, as a mask of finished lanes does.
    unsettled: bool,
    differs: Spread,
    varies: Spread,
    /// Not a guess, but kept with them: a `read_first` picks the lanes that an iteration serves.
    pub heads_waterfall: bool,
    /// Nor is this: an `any` stays a vote, of the quad.
    pub votes_in_quad: bool,
}

pub struct LoopFrame {
    header: Value,
    outer_reach: Truth,
    /// EXEC at entry.
    entered: Formula,
    /// The lane is not gone yet.
    present: Formula,
    /// The lane is in a waterfall loop, and its turn is yet to come.
    waits: Formula,
}

impl Proof<'_> {
    fn guess(&self, value: Value) -> Guess {
        self.guesses[value.index()]
    }

    /// The parameter that carries EXEC.
    fn exec_param(&self, header: Value) -> Option<Value> {
        self.func.params(header).find(|&param| self.func[param].imm == 1)
    }

    pub fn begin_loop(&mut self, header: Value) {
        let func = self.func;
        let exec = self.exec_param(header).filter(|_| !self.quads.holds_together(header));
        let next_exec = exec.map(|param| func[param].args[1]);
        let mut again = func[func[header].closer()].args[0];
        while let Op::Not | Op::Any = func[again].op {
            again = func[again].args[0];
        }
        let turn = if next_exec.is_some() { self.turn(header) } else { TRUE };
        self.guesses[header.index()].diverges |= Some(again) == next_exec || turn != TRUE;

        // A lane alone must never run a loop that its wave skips, since it might not end.
        let Truth { wave, maybe, surely } = self.reach;
        let coupled = self.formulas.and(wave, surely);
        let stray = self.formulas.and(maybe, !coupled);
        self.require_never(header, stray);

        let entered = self.fact(func[header].args[0]).truth.wave;
        let present = if self.guess(header).diverges { self.unknown(header) } else { TRUE };
        let active = self.formulas.and(entered, present);
        let waits = self.formulas.and(active, !turn);
        self.loops.push(LoopFrame { header, outer_reach: self.reach, entered, present, waits });
        let runs = self.formulas.and(present, !waits);
        let alone = self.formulas.and(maybe, runs);
        self.reach = Truth { wave, maybe: alone, surely: alone };
    }

    fn spread(&mut self, spread: Spread, at_first: Formula, active: Formula) -> Formula {
        match spread {
            Spread::AsAtFirst => at_first,
            Spread::Inactive => self.formulas.or(at_first, !active),
            Spread::All => TRUE,
        }
    }

    /// What a carried condition is taken to be in lanes that are gone.
    fn settled(&self, param: Value) -> Formula {
        Formula::constant(self.func[param].args[0] == Value::FALSE)
    }

    pub fn param(&mut self, param: Value) -> Fact {
        let &LoopFrame { entered, present, .. } = &self.loops[self.loops.len() - 1];
        let (guess, first) = (self.guess(param), *self.fact(self.func[param].args[0]));
        let active = self.formulas.and(entered, present);
        let differs = self.spread(guess.differs, first.differs, entered);
        let differs = self.formulas.and(differs, present);
        let varies = self.spread(guess.varies, first.varies, active);
        let wave = |proof: &mut Self| {
            let unknown = proof.unknown(param);
            let unless =
                |given_up: bool, guessed: Formula| if given_up { unknown } else { guessed };
            let (inside, gone) = (
                unless(guess.changes_inside, first.truth.wave),
                unless(guess.unsettled, proof.settled(param)),
            );
            let within = proof.formulas.choose(present, inside, gone);
            proof.formulas.choose(entered, within, unless(guess.changes_outside, first.truth.wave))
        };
        self.opaque(param, wave, differs, varies)
    }

    /// When the lane runs the next iteration without being gone.
    fn stays(&mut self, header: Value) -> Truth {
        let again = self.fact(self.func[self.func[header].closer()].args[0]).truth;
        match self.exec_param(header).filter(|_| self.guess(header).diverges) {
            Some(exec) => self.both(again, self.fact(self.func[exec].args[1]).truth),
            None => again,
        }
    }

    /// Checks the guesses. Returns the header if the loop needs another look.
    pub fn end_loop(&mut self, repeat: Value) -> Option<Value> {
        let frame = self.loops.pop()?;
        let (func, header) = (self.func, frame.header);
        let stays = self.stays(header);
        let parts = self.condition(repeat, stays, FALSE).differs;
        let mut wrong = self.formulas.and(self.reach.maybe, parts);
        let is_divergent = self.guess(header).diverges;
        let mut weakened = wrong != FALSE && !is_divergent && self.exec_param(header).is_some();
        if weakened {
            // What was given up for lanes that go round together may hold after all.
            self.guesses[header.index()..repeat.index()].fill(Guess::default());
            self.guesses[header.index()].diverges = true;
        } else {
            let again =
                self.formulas.and(self.reach.wave, self.fact(func[repeat].args[0]).truth.wave);
            let stays = self.formulas.and(again, stays.wave);
            for param in func.params(header) {
                let guess = self.revised_guess(param, &frame, again, stays);
                weakened |= std::mem::replace(&mut self.guesses[param.index()], guess) != guess;
            }
            if is_divergent {
                let active = self.formulas.and(frame.entered, frame.present);
                let returns = self.formulas.and(stays, !active);
                let waits = self.formulas.and(self.reach.wave, frame.waits);
                let misses_turn = self.formulas.and(waits, !stays);
                let misled = self.formulas.or(returns, misses_turn);
                wrong = self.formulas.or(wrong, misled);
            }
        }
        self.reach = frame.outer_reach;
        if weakened {
            self.formulas.spend(repeat.index() - header.index());
            self.failure.take_if(|(at, _)| *at >= header);
            return Some(header);
        }
        self.require_never(repeat, wrong);
        self.note_results(&frame);
        None
    }

    /// Gives up what a parameter's next value does not bear out.
    fn revised_guess(
        &mut self,
        param: Value,
        frame: &LoopFrame,
        again: Formula,
        stays: Formula,
    ) -> Guess {
        let inst = &self.func[param];
        let (first, next) = (*self.fact(inst.args[0]), *self.fact(inst.args[1]));
        let mut guess = self.guess(param);
        let active = self.formulas.and(frame.entered, stays);
        if inst.ty == Type::Bool {
            let settled = self.settled(param);
            let f = &mut self.formulas;
            let changed = f.xor(first.truth.wave, next.truth.wave);
            let (outside, inside) = (f.and(again, !frame.entered), f.and(again, frame.entered));
            let (gone, astray) = (f.and(inside, !stays), f.xor(next.truth.wave, settled));
            guess.changes_outside |= !f.excludes(outside, changed);
            guess.changes_inside |= !f.excludes(active, changed);
            guess.unsettled |= !f.excludes(gone, astray);
        }
        if next.differs != FALSE {
            let coupled = self.formulas.and(self.reach.maybe, stays);
            let differs = self.formulas.and(coupled, next.differs);
            guess.differs = self.narrowest(guess.differs, differs, first.differs, frame.entered);
        }
        if frame.waits != FALSE {
            let (waits, changed) = (self.formulas.and(again, frame.waits), self.changed(param));
            if !self.formulas.excludes(waits, changed) {
                guess.differs = Spread::All;
            }
        }
        if first.varies != TRUE && guess.varies != Spread::All {
            let varies = self.formulas.and(again, next.varies);
            guess.varies = self.narrowest(guess.varies, varies, first.varies, active);
        }
        guess
    }

    /// The least spread from `least` up that covers `lanes`.
    fn narrowest(
        &mut self,
        least: Spread,
        lanes: Formula,
        at_first: Formula,
        active: Formula,
    ) -> Spread {
        let covers = |&spread: &Spread| {
            let bound = self.spread(spread, at_first, active);
            spread >= least && self.formulas.implies(lanes, bound)
        };
        [Spread::AsAtFirst, Spread::Inactive].into_iter().find(covers).unwrap_or(Spread::All)
    }

    /// When an iteration of the wave may change a parameter.
    fn changed(&mut self, param: Value) -> Formula {
        let inst = &self.func[param];
        let next = inst.args[1];
        match self.origin(next, inst.region) {
            _ if inst.ty == Type::Bool => {
                self.formulas.xor(self.fact(param).truth.wave, self.fact(next).truth.wave)
            }
            (base, changed) if base == param => changed,
            _ => TRUE,
        }
    }

    /// Works out what the loop's exits need to know of the values that it carries.
    fn note_results(&mut self, frame: &LoopFrame) {
        let func = self.func;
        let gone = self.formulas.and(self.reach.wave, !frame.present);
        let outside = self.formulas.and(self.reach.wave, !frame.entered);
        let stays = self.stays(frame.header);
        self.ended = Ended {
            last: self.formulas.and(frame.present, !stays.wave),
            entered: frame.entered,
            results: std::mem::take(&mut self.ended.results),
        };
        self.ended.results.clear();
        for param in func.params(frame.header) {
            let [first, next, ..] = func[param].args;
            let changed = self.changed(param);
            let rests = self.formulas.excludes(changed, gone);
            let kept_outside =
                func[param].ty != Type::Bool && self.formulas.excludes(changed, outside);
            self.ended.results.push(Carried {
                next,
                rests,
                outside: kept_outside.then_some(first),
            });
        }
        self.ended.results.sort_unstable_by_key(|carried| (carried.next, !carried.rests));
    }

    /// Outside a loop, its unknowns are those of the last iteration that the lane runs alone.
    pub fn exit(&mut self, value: Value) -> Fact {
        let func = self.func;
        let [inner, repeat, ..] = func[value].args;
        let [again, header, ..] = func[repeat].args;
        let (fact, again, last) = (*self.fact(inner), *self.fact(again), self.ended.last);
        let results = &self.ended.results;
        let carried = results
            .get(results.partition_point(|carried| carried.next < inner))
            .filter(|carried| carried.next == inner)
            .copied();
        let diverges = self.guess(header).diverges;
        // Where the wave goes on without the lane, and may change the value.
        let overwritten = if diverges && !carried.is_some_and(|carried| carried.rests) {
            again.truth.wave
        } else {
            FALSE
        };
        let varies = if diverges || again.varies != FALSE { TRUE } else { fact.varies };
        if func[value].ty == Type::Bool {
            let later = if overwritten == FALSE { FALSE } else { self.unknown(value) };
            let wave = self.formulas.choose(overwritten, later, fact.truth.wave);
            let [maybe, surely] = [fact.truth.maybe, fact.truth.surely]
                .map(|alone| self.formulas.choose(last, alone, wave));
            return self.condition(value, Truth { wave, maybe, surely }, varies);
        }
        let differs = self.formulas.or(fact.differs, overwritten);
        let differs = self.formulas.and(differs, last);
        let mut fact = self.data(value, differs, varies);
        if let Some(first) = carried.and_then(|carried| carried.outside) {
            self.derive(&mut fact, first, self.ended.entered);
        }
        fact
    }

    /// What lowering can use, once the proof holds.
    pub fn conclude(&self) -> Lanes {
        let (needs_helpers, has_idle_spares) = (self.quads.needs_helpers, self.has_idle_spares);
        let mut lanes = Lanes { needs_helpers, has_idle_spares, ..Lanes::default() };
        for (value, inst) in self.func.iter() {
            match inst.op {
                Op::Param if inst.ty == Type::Bool => {
                    let guess = self.guess(value);
                    let lingers = guess.changes_outside && !self.guess(inst.region).diverges;
                    if !guess.changes_inside && !lingers {
                        lanes.invariant_params.push(value);
                    }
                }
                Op::Any if self.guess(value).votes_in_quad => lanes.quad_votes.push(value),
                Op::Demote => lanes.never_kills = self.fact(inst.args[0]).truth.wave == FALSE,
                Op::Repeat if self.guess(inst.args[1]).diverges => {
                    let exec = self.exec_param(inst.args[1]);
                    lanes.divergent_loops.extend(exec.map(|exec| (value, self.func[exec].args[1])));
                }
                _ => {}
            }
        }
        lanes
    }
}

/// The loop that has just ended.
#[derive(Default)]
pub struct Ended {
    /// The iteration is the last that the lane runs alone.
    last: Formula,
    entered: Formula,
    /// Sorted by `next`.
    results: Vec<Carried>,
}

#[derive(Clone, Copy)]
struct Carried {
    next: Value,
    /// Iterations leave it as it is in lanes that are gone.
    rests: bool,
    /// What it still equals in lanes that entered the loop switched off.
    outside: Option<Value>,
}
