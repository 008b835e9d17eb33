//! Lays guest waves on host invocations.
//!
//! [`Placement::lower`] is a part of the one lowering pass. Unless lanes run alone, what it leaves
//! still takes a subgroup for a wave, and [`Placement::fit`] then adapts that to the real size.

mod pack;
mod pattern;
mod share;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::cmp::Ordering;

use crate::ir::{Builder, Flow, Function, Inst, Op, Setup, U32, Value};
use crate::{Error, ErrorKind, Phase, Strategy, Target};

/// How the threads of a guest workgroup map to the invocations of a host one.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub strategy: Strategy,
    guest: Setup,
    /// The host's workgroup, before [`fit`](Self::fit).
    group_size: [u32; 3],
    subgroup: u32,
}

impl Placement {
    /// Prefers lanes that run alone. Packing may still fit a group that is too large for that.
    pub fn choose(guest: Setup, needs_wave: bool, target: &Target) -> Result<Self, Error> {
        let (threads, subgroup) = (guest.threads(), target.subgroup_size);
        let fits = |size: [u32; 3]| {
            size.iter().product::<u32>() <= target.max_invocations
                && size.iter().zip(target.max_group_size).all(|(&size, limit)| size <= limit)
        };
        let alone = [guest.group_size, [threads, 1, 1]].into_iter().find(|&size| fits(size));
        if let Some(group_size) = alone.filter(|_| !needs_wave) {
            return Ok(Self { strategy: Strategy::Lane, guest, group_size, subgroup });
        }
        if !(4..=128).contains(&subgroup) || !subgroup.is_power_of_two() {
            let reason = format!("a subgroup size is a power of two from 4 to 128, not {subgroup}");
            return Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason));
        }
        let lanes = threads.next_multiple_of(guest.lanes);
        let (strategy, invocations) = if subgroup < guest.lanes {
            (Strategy::Packed, lanes / guest.lanes * subgroup)
        } else {
            (Strategy::Native, lanes.next_multiple_of(subgroup))
        };
        if !fits([invocations, 1, 1]) {
            let limit = target.max_invocations.min(target.max_group_size[0]);
            let reason = format!(
                "a workgroup of {threads} threads takes {invocations} invocations, \
                 and the target has {limit}"
            );
            return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason));
        }
        Ok(Self { strategy, guest, group_size: [lanes, 1, 1], subgroup })
    }

    /// Whether each lane runs on its own, rather than in a whole wave.
    pub fn is_alone(&self) -> bool {
        self.strategy == Strategy::Lane
    }

    pub fn flow(&self) -> Flow {
        if self.is_alone() { Flow::Divergent } else { Flow::Lockstep }
    }

    /// The subgroup size that the result needs.
    pub fn subgroup_size(&self) -> Option<u32> {
        (!self.is_alone()).then_some(self.subgroup)
    }

    /// What the lowered function runs in.
    pub fn setup(&self) -> Setup {
        let lanes = if self.is_alone() { 0 } else { self.guest.lanes };
        Setup { group_size: self.group_size, lanes, ..self.guest }
    }

    /// The replacement of an operation that concerns the wave or the lane's place in it.
    #[inline]
    pub fn lower(&self, b: &Builder, inst: &Inst) -> Option<Value> {
        if self.is_alone() { self.lower_alone(b, inst) } else { self.lower_in_wave(b, inst) }
    }

    /// Makes a lowered function run on subgroups that are not as wide as its waves.
    pub fn fit(&self, func: &Function) -> Result<Option<Function>, Error> {
        match self.subgroup_size().map(|subgroup| subgroup.cmp(&self.guest.lanes)) {
            Some(Ordering::Less) => pack::pack(func, self.subgroup).map(Some),
            Some(Ordering::Greater) => Ok(Some(share::share(func, self.subgroup))),
            Some(Ordering::Equal) | None => Ok(None),
        }
    }

    /// What a wave operation gives in a lane that has no neighbours.
    #[inline]
    fn lower_alone(&self, b: &Builder, inst: &Inst) -> Option<Value> {
        let lanes = self.guest.lanes;
        let thread = || b.input::<u32>(Op::ThreadIndex, 0);
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::Launched => Value::TRUE,
            Op::Any | Op::ReadFirstLane | Op::ReadLane | Op::Shuffle => x,
            // The analysis has shown that nothing depends on this number.
            Op::Ballot => Value::ZERO,
            Op::LaneId => (thread() & (lanes - 1)).value,
            Op::WaveIndex => (thread() >> lanes.ilog2()).value,
            Op::LaneBit => lane_bit(thread() & (lanes - 1), b.val(x), b.val(y)),
            Op::ThreadId if self.group_size != self.guest.group_size => {
                self.thread_id(thread(), inst.imm as usize)
            }
            _ => return None,
        })
    }

    /// Threads are numbered by subgroup, since a host may order its invocations as it likes.
    #[inline]
    fn lower_in_wave(&self, b: &Builder, inst: &Inst) -> Option<Value> {
        let is_one_wave = self.group_size[0] == self.guest.lanes;
        let lane = || b.input::<u32>(Op::LaneId, 0);
        let thread = || match is_one_wave {
            true => lane(),
            false => (b.input::<u32>(Op::WaveIndex, 0) << self.guest.lanes.ilog2()) + lane(),
        };
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::Launched => thread().lt(self.guest.threads()).value,
            Op::ThreadIndex => thread().value,
            Op::ThreadId => self.thread_id(thread(), inst.imm as usize),
            Op::WaveIndex if is_one_wave => Value::ZERO,
            Op::LaneBit => lane_bit(lane(), b.val(x), b.val(y)),
            Op::ReadFirstLane => b.op(Op::ReadLane, &[x, self.first_lane(b, y)]),
            Op::Barrier if is_one_wave => b.op(Op::WaveBarrier, &[]),
            _ => return None,
        })
    }

    /// Lanes past the last thread keep within the bits that the lifter took an id to have.
    fn thread_id(&self, thread: U32, axis: usize) -> Value {
        let size = self.guest.group_size;
        let (inner, outer) = size.split_at(axis);
        let rest: U32 = thread.binary(Op::UDiv, inner.iter().product::<u32>());
        if outer[1..].iter().all(|&size| size == 1) {
            (rest & (size[axis].next_power_of_two() - 1)).value
        } else {
            rest.binary::<u32, _>(Op::URem, size[axis]).value
        }
    }

    /// The first lane where `exec` is true, or else 0.
    fn first_lane(&self, b: &Builder, exec: Value) -> Value {
        if b.inst(exec).uniform {
            return Value::ZERO;
        }
        let lowest = |word| b.val::<bool>(exec).ballot(word).unary::<u32>(Op::LowestBit);
        // An empty word gives -1, which is last as an unsigned number and first as a signed one.
        let first = match self.guest.lanes {
            32 => lowest(0),
            _ => lowest(0).min(lowest(1) | 32),
        };
        first.cast::<i32>().max(0).value
    }
}

fn lane_bit(lane: U32, low: U32, high: U32) -> Value {
    (lane.lt(32).select::<u32>(low, high) >> lane).bit(0).value
}
