//! Lets waves meet at different barriers, or end, as the hardware does.
//!
//! A guest barrier waits until each wave is at *some* barrier or has ended, while a host needs all
//! invocations at the same one. So the code goes into a loop that has the only barrier. In each
//! round, or *phase*, an invocation passes over the code up to where it stopped, runs on to its
//! next guest barrier, and passes over the rest.
//!
//! The guest barriers, and the markers round them, cut the code into *segments*. Each is run or
//! passed over as a whole, and hands its values on through private memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Access, AtomicOp, Bool, Builder, Class, Function, Inst, Memory, Op};
use crate::ir::{Setup, Type, U32, Value};
use crate::{Error, Phase};

/// An invocation's state is one of these, or else the index of the barrier that it goes on from.
const RUNNING: u32 = 0;
const ENDED: u32 = !STOPPED;
/// Joins the index of a barrier for the rest of the phase that has reached it.
const STOPPED: u32 = 1 << 31;

const PRIVATE: Access = Access::new(Memory::Private);

/// Runs all from `start` on, which lies in no region, in phases.
pub fn split(source: &Function, start: Value) -> Result<Function, Error> {
    let vote_word = source.setup.shared_words;
    let setup = Setup { shared_words: vote_word + 1, ..source.setup };
    let b = Builder::new(setup, source.len() * 3 / 2);
    b.inherit_varyings(source);
    // Even a reading is atomic, since a quicker invocation may be voting on the next phase.
    let vote = |op, active, phase: U32| -> U32 {
        let access = Access::atomic(Memory::Shared, op);
        b.val(b.atomic(access, active, b.lit(vote_word), &[phase.value]))
    };
    let (always, zero, one) = (b.lit(true), b.lit(0u32), b.lit(1u32));
    let mut splitter = Splitter {
        source,
        b: &b,
        start,
        is_cut: cuts(source),
        last_use: last_uses(source),
        copies: vec![Value::ENTRY; source.len()],
        homes: vec![0; source.len()],
        segment: 0,
        slots: FxHashMap::default(),
        taken_words: BinaryHeap::new(),
        state: zero,
        branches: Vec::new(),
        loops: Vec::new(),
    };
    splitter.copy(0..start.index());
    vote(AtomicOp::Swap, always, zero);
    b.op(Op::Barrier, &[]);

    b.begin_loop(Value::TRUE);
    let [state, phase] = [zero, one].map(|first| b.val::<u32>(b.param(first.value, false, 0)));
    splitter.state = state;
    splitter.copy_phase()?;
    let next = splitter.state.eq(RUNNING).select::<u32>(ENDED, splitter.state & !STOPPED);
    b.set_next(state.value, next.value);
    b.set_next(phase.value, (phase + 1).value);
    // A later phase's number is only stored if this one is not the last, so one barrier will do.
    vote(AtomicOp::UMax, next.ne(ENDED), phase);
    b.op(Op::Barrier, &[]);
    b.end_loop(vote(AtomicOp::UMax, always, zero).ge(phase).value);
    Ok(b.finish())
}

/// Marks the barriers, and the markers of each `if` and loop that holds one.
fn cuts(func: &Function) -> Vec<bool> {
    let mut is_cut = vec![false; func.len()];
    for (value, inst) in func.iter().rev() {
        if inst.op == Op::Barrier || is_cut[value.index()] && inst.op.opens_region() {
            is_cut[value.index()] = true;
            let mut marker = func.construct_of(inst.region);
            while func[marker].op.opens_region() {
                is_cut[marker.index()] = true;
                marker = func[marker].closer();
            }
            is_cut[marker.index()] = true;
        }
    }
    is_cut
}

/// Whether each segment that needs it builds it again from its parts.
fn is_rebuilt(inst: &Inst) -> bool {
    matches!(inst.op, Op::Vector | Op::Tuple) || inst.op.class() == Class::Constant
}

/// For each value, the last instruction that needs it.
fn last_uses(func: &Function) -> Vec<Value> {
    let mut last_use = vec![Value::ENTRY; func.len()];
    for (value, inst) in func.iter().rev() {
        let user = match inst.op {
            Op::Param => func[inst.region].closer(),
            _ if is_rebuilt(inst) => last_use[value.index()],
            _ => value,
        };
        for operand in inst.operands() {
            last_use[operand.index()] = last_use[operand.index()].max(user);
        }
    }
    last_use
}

struct Splitter<'a> {
    source: &'a Function,
    b: &'a Builder,
    start: Value,
    is_cut: Vec<bool>,
    last_use: Vec<Value>,
    copies: Vec<Value>,
    /// The segment in which each copy is visible. Segments are named by where they begin.
    homes: Vec<usize>,
    segment: usize,
    /// The words of private memory that hold a value.
    slots: FxHashMap<Value, SmallVec<[u32; 4]>>,
    /// Each with the last use of what it holds.
    taken_words: BinaryHeap<Reverse<(Value, u32)>>,
    state: U32<'a>,
    /// For each open `if`, the state into its `else`, and later the state out of its first arm.
    branches: Vec<U32<'a>>,
    /// For each open loop, its marker and the parameter that carries the state.
    loops: Vec<(Value, Value)>,
}

impl<'a> Splitter<'a> {
    fn copy_phase(&mut self) -> Result<(), Error> {
        let (source, b) = (self.source, self.b);
        self.segment = self.start.index();
        loop {
            let cut = (self.segment..source.len()).find(|&at| self.is_cut[at]).map(Value::new);
            b.begin_if(self.state.eq(RUNNING).value);
            self.copy_segment(cut.map_or(source.len(), Value::index));
            let condition = cut.map_or(Value::FALSE, |cut| self.hand_over(cut));
            b.begin_else();
            let condition = b.val(b.merge(b.end_if(), condition, Value::FALSE));
            b.check_size(Phase::Compile)?;
            let Some(cut) = cut else { return Ok(()) };
            b.set_offset(source.offset(cut));
            self.cross(cut, condition);
            let passed = match source[cut].op {
                Op::Loop => source.params(cut).count(),
                Op::EndIf | Op::Repeat => source.results(cut).count(),
                _ => 0,
            };
            self.segment = cut.index() + 1 + passed;
        }
    }

    fn copy_segment(&mut self, end: usize) {
        let (source, first) = (self.source, self.segment);
        let values = (first..end).map(Value::new);
        for &operand in values.clone().flat_map(|value| source[value].operands()) {
            if operand.index() < first {
                self.fetch(operand);
            }
        }
        self.copy(first..end);
        for value in values.filter(|&value| !is_rebuilt(&source[value])) {
            let region = source[value].region;
            let is_visible = region.index() < first && source[value].ty != Type::Void;
            if is_visible && self.last_use[value.index()].index() > end {
                self.save(value, self.copies[value.index()]);
            }
        }
    }

    fn copy(&mut self, range: Range<usize>) {
        let (source, b) = (self.source, self.b);
        for value in range.map(Value::new) {
            let inst = &source[value];
            b.set_offset(source.offset(value));
            if inst.op == Op::Repeat {
                for param in source.params(inst.args[1]) {
                    let next = source[param].args[1];
                    b.set_next(self.copies[param.index()], self.copies[next.index()]);
                }
            }
            self.copies[value.index()] =
                b.copy(inst, inst.args.map(|arg| self.copies[arg.index()]));
            self.homes[value.index()] = self.segment;
        }
    }

    /// Ends a segment with the values that pass through `cut`. Gives its condition, if it has one.
    fn hand_over(&mut self, cut: Value) -> Value {
        let (source, [x, y, ..]) = (self.source, self.source[cut].args);
        let results = |closer| source.results(closer).filter(|&at| !is_rebuilt(&source[at]));
        let from = |operand: usize| move |value: Value| (value, source[value].args[operand]);
        let moves: Vec<_> = match source[cut].op {
            Op::Else => results(source[cut].closer()).map(from(0)).collect(),
            Op::EndIf => results(cut).map(from(1)).collect(),
            Op::Loop => source.params(cut).map(from(0)).collect(),
            Op::Repeat => results(cut).map(from(0)).chain(source.params(y).map(from(1))).collect(),
            _ => Vec::new(),
        };
        let has_condition = matches!(source[cut].op, Op::If | Op::Repeat);
        let condition = if has_condition { self.fetch(x) } else { Value::FALSE };
        // All are read first, since one parameter may take another's value.
        let moves: Vec<_> = moves.into_iter().map(|(to, from)| (to, self.fetch(from))).collect();
        moves.into_iter().for_each(|(to, copy)| self.save(to, copy));
        condition
    }

    /// Takes the state through a barrier or a marker. `condition` is false unless it is running.
    fn cross(&mut self, cut: Value, condition: Bool<'a>) {
        let (b, inst, state) = (self.b, &self.source[cut], self.state);
        let place = cut.as_u32();
        self.state = match inst.op {
            Op::If => {
                let goes_on_inside = (state - place).lt(inst.closer().as_u32() - place);
                b.begin_if((condition | goes_on_inside).value);
                self.branches.push(state);
                state
            }
            Op::Else => {
                b.begin_else();
                std::mem::replace(self.branches.last_mut().expect("regions nest"), state)
            }
            Op::EndIf => {
                let first_arm = self.branches.pop().expect("regions nest");
                b.val(b.merge(b.end_if(), first_arm.value, state.value))
            }
            Op::Loop => {
                b.begin_loop(Value::TRUE);
                let param = b.param(state.value, false, 0);
                self.loops.push((cut, param));
                b.val(param)
            }
            Op::Repeat => {
                b.set_next(self.loops.pop().expect("regions nest").1, state.value);
                b.val(b.exit(b.end_loop(condition.value), state.value))
            }
            _ => {
                let resumed = state.eq(place).select::<u32>(RUNNING, state);
                state.eq(RUNNING).select(place | STOPPED, resumed)
            }
        };
    }

    /// Makes a value visible in the current segment.
    fn fetch(&mut self, value: Value) -> Value {
        let (b, inst) = (self.b, &self.source[value]);
        if value < self.start || self.homes[value.index()] == self.segment {
            return self.copies[value.index()];
        }
        let copy = if is_rebuilt(inst) {
            b.copy(inst, inst.args.map(|arg| self.fetch(arg)))
        } else {
            let load = |&word: &u32| b.load(PRIVATE, Type::B32, b.lit(true), b.lit(word));
            let words: SmallVec<[Value; 4]> = self.slots[&value].iter().map(load).collect();
            match inst.ty {
                Type::Bool => b.val::<u32>(words[0]).ne(0).value,
                Type::B64 => b.op(Op::Join, &words),
                _ => b.vector(&words),
            }
        };
        (self.copies[value.index()], self.homes[value.index()]) = (copy, self.segment);
        copy
    }

    fn save(&mut self, value: Value, copy: Value) {
        let (b, ty) = (self.b, self.source[value].ty);
        if !self.slots.contains_key(&value) {
            let words = (0..ty.word_count().max(1)).map(|_| self.take_word(value)).collect();
            self.slots.insert(value, words);
        }
        for (at, &word) in self.slots[&value].iter().enumerate() {
            let data = match ty {
                Type::Bool => b.val::<bool>(copy).select::<u32>(1, 0).value,
                Type::B64 => b.op([Op::Low, Op::High][at], &[copy]),
                _ => b.extract(copy, at),
            };
            b.store(PRIVATE, b.lit(true), b.lit(word), data);
        }
    }

    /// Words are used again, since a driver keeps each in a register through all phases.
    fn take_word(&mut self, holder: Value) -> u32 {
        let horizon = self.loops.first().map_or(self.segment, |(header, _)| header.index());
        let word = match self.taken_words.peek() {
            Some(&Reverse((last_use, word))) if last_use.index() < horizon => {
                self.taken_words.pop();
                word
            }
            _ => self.b.reserve_private(1),
        };
        self.taken_words.push(Reverse((self.last_use[holder.index()], word)));
        word
    }
}
