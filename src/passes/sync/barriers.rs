//! Takes barriers out of control flow that may differ within the workgroup.
//!
//! A guest wave may end early or skip a barrier, but a host needs every invocation to attend. So
//! a branch around a barrier is opened: it becomes a guard on the accesses of its arms. A loop
//! around one goes on while any invocation needs it, and the others idle with their guard false.

use cranelift_entity::EntityRef;

use crate::NoteKind;
use crate::ir::{
    Access, AtomicOp, Bool, Builder, Class, Function, Inst, Memory, Op, Setup, U32, Value,
};
use crate::note::Notes;

/// After this many sweeps, all that loops carry is taken to vary.
const MAX_SWEEPS: u32 = 6;

/// Gives `None` if all barriers are surely in uniform control flow.
pub fn make_barriers_uniform(source: &Function, notes: &mut Notes) -> Option<Function> {
    let barriers = || source.iter().filter(|(_, inst)| inst.op == Op::Barrier);
    barriers().find(|(_, inst)| inst.region != Value::ENTRY)?;
    let varies = varying(source);
    let mut is_opened = vec![false; source.len()];
    let mut is_seen = vec![false; source.len()];
    for (_, barrier) in barriers() {
        let mut opener = construct(source, barrier.region);
        while opener != Value::ENTRY && !std::mem::replace(&mut is_seen[opener.index()], true) {
            is_opened[opener.index()] = varies[opener.index()];
            opener = construct(source, source[opener].region);
        }
    }
    if !is_opened.contains(&true) {
        return None;
    }
    if let Some(barrier) = skipped_barrier(source, &varies) {
        notes.add(NoteKind::SkippedBarrier, Some(source.offset(barrier)));
    }

    let votes = source.iter().filter(|(at, inst)| inst.op == Op::Loop && is_opened[at.index()]);
    let shared_words = source.setup.shared_words + votes.count() as u32;
    let b = Builder::new(Setup { shared_words, ..source.setup }, source.len() * 3 / 2);
    b.inherit_varyings(source);
    let mut copier = Copier {
        source,
        b: &b,
        is_opened,
        copies: vec![Value::ENTRY; source.len()],
        guard: b.lit(true),
        outer_guards: Vec::new(),
        votes: Vec::new(),
        next_vote: source.setup.shared_words,
    };
    source.iter().for_each(|(value, inst)| copier.copy(value, inst));
    Some(b.finish())
}

/// The `if` or `loop` that a region belongs to.
fn construct(func: &Function, region: Value) -> Value {
    if func[region].op == Op::Else { func[region].args[0] } else { region }
}

fn memory(inst: &Inst) -> Memory {
    Access::from_immediate(inst.imm).memory
}

/// Push constants are safe to read in an idle invocation, which keeps them uniform.
fn is_guarded(inst: &Inst) -> bool {
    inst.op.is_predicated() && !(inst.op == Op::Load && memory(inst) == Memory::PushConstants)
}

/// Which values may differ within the workgroup, once the branches are opened. For a marker:
/// whether its condition may.
fn varying(func: &Function) -> Vec<bool> {
    let mut written = Vec::new();
    for (_, inst) in func.iter().filter(|(_, inst)| matches!(inst.op, Op::Store | Op::Atomic)) {
        if !written.contains(&memory(inst)) {
            written.push(memory(inst));
        }
    }
    let mut varies = vec![false; func.len()];
    // For a region: whether only some invocations may be in it.
    let mut is_partial = vec![false; func.len()];
    for sweep in 0.. {
        let mut changed = false;
        for (value, inst) in func.iter() {
            let operands = || inst.operands().iter().any(|operand| varies[operand.index()]);
            let in_partial = is_partial[inst.region.index()];
            let now = match inst.op {
                Op::Param if sweep >= MAX_SWEEPS => true,
                Op::Loop => varies[inst.closer().index()] || in_partial,
                Op::Load => {
                    operands() || in_partial && is_guarded(inst) || written.contains(&memory(inst))
                }
                Op::WaveIndex => true,
                op => match op.class() {
                    Class::LaneInput | Class::Reduction | Class::Exchange => true,
                    Class::Read | Class::Effect => true,
                    _ => operands(),
                },
            };
            changed |= std::mem::replace(&mut varies[value.index()], now) != now;
            is_partial[value.index()] = inst.op.opens_region() && (now || in_partial);
        }
        // Without a loop, nothing depends on what comes later.
        if !changed || sweep == 0 && func.iter().all(|(_, inst)| inst.op != Op::Loop) {
            break;
        }
    }
    varies
}

/// A barrier that some waves may skip and then reach another, which the hardware would pair it with.
fn skipped_barrier(func: &Function, varies: &[bool]) -> Option<Value> {
    let (mut last, mut skipped) = (None, None);
    for (value, inst) in func.iter() {
        let [x, y, ..] = inst.args;
        let opener = match inst.op {
            Op::Barrier if skipped.is_some() => return skipped,
            Op::Barrier => {
                last = Some(value);
                continue;
            }
            Op::Else | Op::EndIf => construct(func, x),
            Op::Repeat if skipped > Some(y) => return skipped,
            Op::Repeat => y,
            _ => continue,
        };
        if varies[x.index()] && last > Some(opener) {
            skipped = last;
        }
    }
    None
}

/// A loop that the whole workgroup goes round.
struct Vote<'b> {
    /// The word of shared memory that holds the last round after which anyone wanted another.
    word: u32,
    round: U32<'b>,
    /// Each `exit` of the loop, and the parameter that keeps its value once the invocation is done.
    kept: Vec<(Value, Value)>,
}

/// Even a reading is atomic, since a quicker invocation may be voting on the next round.
fn update_vote<'b>(op: AtomicOp, active: Bool<'b>, word: u32, round: U32<'b>) -> U32<'b> {
    let b = round.builder;
    b.val(b.atomic(Access::atomic(Memory::Shared, op), active, b.lit(word), &[round.value]))
}

struct Copier<'a> {
    source: &'a Function,
    b: &'a Builder,
    /// For each `if` and `loop`: whether it holds a barrier, and its condition may vary.
    is_opened: Vec<bool>,
    /// That of an opened branch's marker is its condition.
    copies: Vec<Value>,
    /// Whether the source would have this invocation be here.
    guard: Bool<'a>,
    outer_guards: Vec<Bool<'a>>,
    votes: Vec<Vote<'a>>,
    next_vote: u32,
}

impl<'a> Copier<'a> {
    fn copy(&mut self, value: Value, inst: &Inst) {
        let (source, b) = (self.source, self.b);
        b.set_offset(source.offset(value));
        let mut args = inst.args.map(|arg| self.copies[arg.index()]);
        let [x, y, z, _] = args;
        let is_opened = |region: Value| self.is_opened[construct(source, region).index()];
        self.copies[value.index()] = match inst.op {
            Op::If if is_opened(value) => {
                self.enter_guard(self.guard & b.val::<bool>(x));
                x
            }
            Op::Else if is_opened(value) => {
                self.leave_guard();
                self.enter_guard(self.guard & !b.val::<bool>(x));
                x
            }
            Op::EndIf if is_opened(inst.args[0]) => {
                self.leave_guard();
                x
            }
            Op::Merge if is_opened(source.branch_of(inst)) => b.op(Op::Select, &[z, x, y]),
            Op::Loop if is_opened(value) => self.begin_vote(value),
            Op::Repeat => {
                let header = inst.args[1];
                for param in source.params(header) {
                    let next = source[param].args[1];
                    b.set_next(self.copies[param.index()], self.copies[next.index()]);
                }
                // An idle invocation works on zeros, which might never end the loop.
                let again = self.guard & b.val::<bool>(x);
                if is_opened(header) { self.end_vote(again) } else { b.end_loop(again.value) }
            }
            Op::Exit if is_opened(source[inst.args[1]].args[1]) => {
                b.exit(y, self.copies[value.index()])
            }
            _ => {
                if is_guarded(inst) {
                    args[0] = (self.guard & b.val::<bool>(x)).value;
                }
                b.copy(inst, args)
            }
        };
    }

    fn enter_guard(&mut self, guard: Bool<'a>) {
        self.outer_guards.push(std::mem::replace(&mut self.guard, guard));
    }

    fn leave_guard(&mut self) {
        self.guard = self.outer_guards.pop().expect("regions nest");
    }

    fn begin_vote(&mut self, header: Value) -> Value {
        let (source, b) = (self.source, self.b);
        let word = self.next_vote;
        self.next_vote += 1;
        update_vote(AtomicOp::Swap, b.lit(true), word, b.lit(0));
        b.op(Op::Barrier, &[]);

        let exits = source.results(source[header].closer()).filter(|&at| source[at].op == Op::Exit);
        let mut kept: Vec<_> = exits.map(|exit| (exit, b.constant(source[exit].ty, 0))).collect();
        let first_round = b.lit(1u32).value;
        b.begin_loop(Value::TRUE);
        kept.iter_mut().for_each(|(_, held)| *held = b.param(*held, false, 0));
        let round = b.val(b.param(first_round, false, 0));
        self.enter_guard(b.val(b.param(self.guard.value, false, 0)));
        self.votes.push(Vote { word, round, kept });
        Value::ENTRY
    }

    /// One barrier a round is enough: a later round's number is only stored if this one goes on.
    fn end_vote(&mut self, again: Bool<'a>) -> Value {
        let b = self.b;
        let Vote { word, round, kept } = self.votes.pop().expect("regions nest");
        for (exit, held) in kept {
            let fresh = self.copies[self.source[exit].args[0].index()];
            let result = b.op(Op::Select, &[self.guard.value, fresh, held]);
            b.set_next(held, result);
            self.copies[exit.index()] = result;
        }
        b.set_next(self.guard.value, again.value);
        b.set_next(round.value, (round + 1).value);
        self.leave_guard();

        update_vote(AtomicOp::UMax, again, word, round);
        b.op(Op::Barrier, &[]);
        let wanted = update_vote(AtomicOp::UMax, b.lit(true), word, b.lit(0));
        b.end_loop(wanted.ge(round).value)
    }
}
