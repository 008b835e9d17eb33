//! Lays guest waves on host invocations.
//!
//! [`Placement::lower`] is a part of the one lowering pass. Unless lanes run alone, what it leaves
//! still takes a subgroup for a wave, and [`Placement::fit`] then adapts that to the real size.

mod emulate;
mod pack;
mod pattern;
pub mod quads;
mod share;
mod small;
mod spare;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::cmp::Ordering;

pub use emulate::emulate;

use crate::ir::{Bool, Builder, Flow, Function, Inst, Level, Op, Setup, U32, Value};
use crate::{Api, Error, ErrorKind, Phase, Strategy, Target};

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
        if !guest.modes.has_workgroups() {
            let subgroup = if guest.modes.stage().has_quads() { threads } else { 1 };
            let (strategy, lanes) = if needs_wave || threads > subgroup {
                (Strategy::Small, guest.lanes)
            } else {
                (Strategy::Lane, 1)
            };
            return Ok(Self { strategy, guest, group_size: [lanes, 1, 1], subgroup });
        }
        let fits = |size: [u32; 3]| {
            size.iter().product::<u32>() <= target.max_invocations
                && size.iter().zip(target.max_group_size).all(|(&size, limit)| size <= limit)
        };
        let alone = [guest.group_size, [threads, 1, 1]].into_iter().find(|&size| fits(size));
        if let Some(group_size) = alone.filter(|_| !needs_wave) {
            return Ok(Self { strategy: Strategy::Lane, guest, group_size, subgroup });
        }
        let is_emulated = subgroup == 0 && target.api != Api::Vulkan;
        if !(is_emulated || (4..=128).contains(&subgroup) && subgroup.is_power_of_two()) {
            let reason = format!("a subgroup size is a power of two from 4 to 128, not {subgroup}");
            return Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason));
        }
        let lanes = threads.next_multiple_of(guest.lanes);
        let (strategy, invocations) = if is_emulated {
            (Strategy::Emulated, lanes)
        } else if subgroup < guest.lanes {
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
        matches!(self.strategy, Strategy::Native | Strategy::Packed).then_some(self.subgroup)
    }

    /// What [`fit`](Self::fit) is handed. It finds the first lane of a small wave itself.
    pub fn level(&self) -> Level {
        if self.strategy == Strategy::Small { Level::Guest } else { Level::Host }
    }

    /// How many invocations can see each other's LDS, in a stage without workgroups.
    pub fn share_copies(&self) -> u32 {
        if self.is_alone() { 1 } else { self.subgroup }
    }

    /// Whether the lane holds a thread.
    pub fn launched<'b>(&self, b: &'b Builder) -> Bool<'b> {
        if self.is_alone() { b.lit(true) } else { self.thread_in_wave(b).lt(self.guest.threads()) }
    }

    /// The number of the lane's thread in its workgroup.
    pub fn thread<'b>(&self, b: &'b Builder) -> U32<'b> {
        if self.is_alone() { b.input(Op::ThreadIndex, 0) } else { self.thread_in_wave(b) }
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
        if self.strategy == Strategy::Small {
            return small::fit(func, self.subgroup, self.guest.threads()).map(Some);
        }
        match self.subgroup_size().map(|subgroup| subgroup.cmp(&self.guest.lanes)) {
            Some(Ordering::Less) => pack::pack(func, self.subgroup, None).map(Some),
            Some(Ordering::Greater) => share::share(func, self.subgroup).map(Some),
            Some(Ordering::Equal) | None => Ok(None),
        }
    }

    /// What a wave operation gives in a lane that has no neighbours.
    #[inline]
    fn lower_alone(&self, b: &Builder, inst: &Inst) -> Option<Value> {
        let lanes = self.guest.lanes;
        let thread = || match self.guest.threads() {
            _ if self.guest.modes.has_workgroups() => b.input::<u32>(Op::ThreadIndex, 0),
            1 => b.lit(0),
            _ => quads::lane(b),
        };
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::Launched => Value::TRUE,
            Op::Barrier if !self.guest.modes.has_workgroups() => Value::ENTRY,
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
    fn thread_in_wave<'b>(&self, b: &'b Builder) -> U32<'b> {
        let lane = b.input::<u32>(Op::LaneId, 0);
        match self.group_size[0] == self.guest.lanes {
            true => lane,
            false => (b.input::<u32>(Op::WaveIndex, 0) << self.guest.lanes.ilog2()) + lane,
        }
    }

    #[inline]
    fn lower_in_wave(&self, b: &Builder, inst: &Inst) -> Option<Value> {
        let is_one_wave = self.group_size[0] == self.guest.lanes;
        let lane = || b.input::<u32>(Op::LaneId, 0);
        let thread = || self.thread_in_wave(b);
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::Launched => self.launched(b).value,
            Op::ThreadIndex => thread().value,
            Op::ThreadId => self.thread_id(thread(), inst.imm as usize),
            Op::WaveIndex if is_one_wave => Value::ZERO,
            Op::LaneBit => lane_bit(lane(), b.val(x), b.val(y)),
            Op::ReadFirstLane if self.strategy == Strategy::Small => return None,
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
