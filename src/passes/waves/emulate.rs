//! Runs a wave on a host that has no subgroups. Its lanes meet in shared memory, at barriers.
//!
//! Each wave takes branches of its own, so those barriers may have to be made uniform. Waves then
//! run on from *any* barrier, and one of the guest's must count who has come to it.

use crate::Error;
use crate::ir::{self, Access, AtomicOp, Bool, Builder, Function, Inst, Lowering, Memory, Op};
use crate::ir::{Setup, Type, U32, Value};
use crate::passes::sync;

const SHARED: Access = Access::new(Memory::Shared);

/// `source` takes a subgroup for a wave, and its own barriers are uniform.
pub fn emulate(source: &Function) -> Result<Function, Error> {
    let in_step = lower(source, false)?;
    if source.setup.threads() == source.setup.lanes || sync::has_uniform_barriers(&in_step) {
        return Ok(in_step);
    }
    let counting = lower(source, true)?;
    Ok(sync::make_barriers_uniform(&counting)?.unwrap_or(counting))
}

fn lower(source: &Function, counts: bool) -> Result<Function, Error> {
    let (lanes, threads) = (source.setup.lanes, source.setup.threads());
    let has = |ops: &[Op]| source.iter().any(|(_, inst)| ops.contains(&inst.op));
    let b = Builder::new(Setup { lanes: 0, ..source.setup }, source.len() * 3 / 2);
    let thread = b.input::<u32>(Op::ThreadIndex, 0);
    let votes = b.reserve_shared(threads / 32 + 1);
    b.store(SHARED, thread.le(threads / 32), thread + votes, Value::ZERO);
    b.op(Op::Barrier, &[]);
    let mut wave = Wave {
        lanes,
        threads,
        thread,
        first: if threads == lanes { b.lit(0) } else { thread & !(lanes - 1) },
        votes,
        words: b.reserve_shared(if has(&[Op::ReadLane, Op::Shuffle]) { threads } else { 0 }),
        arrivals: counts.then_some(votes + threads / 32),
    };
    ir::rewrite(source, &b, &mut wave)?;
    let mut func = b.finish();
    ir::remove_dead_code(&mut func);
    Ok(func)
}

struct Wave<'b> {
    lanes: u32,
    threads: u32,
    thread: U32<'b>,
    /// The thread of lane 0.
    first: U32<'b>,
    /// Where shared memory has a bit for each thread, and a word for each.
    votes: u32,
    words: u32,
    /// Where it counts the arrivals at the guest's barriers, if they need that.
    arrivals: Option<u32>,
}

impl<'b> Wave<'b> {
    /// Reads what the lanes have written, and waits until all have.
    fn receive(&self, ty: Type, index: U32<'b>) -> Value {
        let b = self.thread.builder;
        b.op(Op::Barrier, &[]);
        let words = b.load(SHARED, ty, b.lit(true), index);
        b.op(Op::Barrier, &[]);
        words
    }

    /// Each lane sets or clears its own bit, so that nothing has to be cleared for the next vote.
    fn vote(&self, condition: Bool<'b>) -> [U32<'b>; 2] {
        let b = self.thread.builder;
        let (word, bit) = ((self.thread >> 5) + self.votes, b.lit(1u32) << self.thread);
        b.atomic(Access::atomic(Memory::Shared, AtomicOp::Or), condition, word, &[bit.value]);
        b.atomic(Access::atomic(Memory::Shared, AtomicOp::And), !condition, word, &[(!bit).value]);
        let count = self.lanes as usize / 32;
        let mask = self.receive(Type::words(count), (self.first >> 5) + self.votes);
        [0, 1].map(|at| if at < count { b.val(b.extract(mask, at)) } else { b.lit(0) })
    }

    fn any(&self, condition: Bool<'b>) -> Bool<'b> {
        let [low, high] = self.vote(condition);
        (low | high).ne(0)
    }

    /// The lanes vote on when to stop waiting, since each may see another count.
    fn wait_for_all(&self, arrivals: u32) {
        let b = self.thread.builder;
        let add = |step: u32| {
            let access = Access::atomic(Memory::Shared, AtomicOp::Add);
            b.val::<u32>(b.atomic(access, b.lit(true), b.lit(arrivals), &[b.lit(step).value]))
        };
        let complete = (add(1).binary::<u32, _>(Op::UDiv, self.threads) + 1) * self.threads;
        b.begin_loop(Value::TRUE);
        b.end_loop(self.any(add(0).lt(complete)).value);
    }
}

impl Lowering for Wave<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, [x, y, ..]) = (self.thread.builder, inst.args);
        Ok(Some(match (inst.op, self.arrivals) {
            (Op::LaneId, _) => (self.thread & (self.lanes - 1)).value,
            (Op::WaveIndex, _) => (self.thread >> self.lanes.ilog2()).value,
            (Op::Any, _) => self.any(b.val(x)).value,
            (Op::Ballot, _) => self.vote(b.val(x))[inst.imm as usize & 1].value,
            (Op::ReadLane | Op::Shuffle, _) => {
                b.store(SHARED, b.lit(true), self.thread + self.words, x);
                self.receive(Type::B32, self.first + b.val::<u32>(y) + self.words)
            }
            (Op::WaveBarrier, _) => b.op(Op::Barrier, &[]),
            (Op::Barrier, Some(arrivals)) => {
                self.wait_for_all(arrivals);
                Value::ENTRY
            }
            _ => return Ok(None),
        }))
    }
}
