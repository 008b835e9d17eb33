//! Runs a wave on a narrower subgroup.
//!
//! The wave is cut into parts as wide as the subgroup, and each invocation carries one lane of
//! every part. What is the same in all lanes is computed once, and the rest once per part, in lane
//! order. The wave's branches stay as they are. A region that lanes take on their own, such as a
//! compare-and-swap loop, is repeated for each part.

use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::pattern::Pattern;
use super::spare::Spare;
use crate::ir::{Access, Builder, Class, Function, Inst, Memory, Op, Setup, U32, Value};
use crate::{Error, ErrorKind, Phase};

/// Bounds the table of copies, which has room for those that are never made too.
const MAX_COPIES: usize = 1 << 26;

/// `spare` is for a wave whose threads are all in its first parts.
pub fn pack(source: &Function, subgroup: u32, spare: Option<Spare>) -> Result<Function, Error> {
    let parts = source.setup.lanes / subgroup;
    let setup = Setup {
        group_size: [source.setup.threads() / parts, 1, 1],
        lanes: subgroup,
        private_words: source.setup.private_words * parts,
        ..source.setup
    };
    let parts = parts as usize;
    if source.len() * parts > MAX_COPIES {
        let reason = format!("its waves take more than {MAX_COPIES} values in all their parts");
        return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason));
    }
    let b = Builder::new(setup, source.len() * if spare.is_some() { 2 } else { parts });
    b.inherit_varyings(source);
    let mut packer = Packer {
        source,
        b: &b,
        subgroup,
        parts,
        spare,
        is_scalar: scalars(source),
        copies: vec![Value::ENTRY; source.len() * parts],
        routes: FxHashMap::default(),
    };
    packer.copy_all()?;
    Ok(b.finish())
}

/// Which values are the same in all lanes, and which effects need happen only once.
///
/// [`Inst::uniform`] would not do, since it is clear for what a scalar load was lowered to.
fn scalars(func: &Function) -> Vec<bool> {
    let mut is_scalar = Vec::with_capacity(func.len());
    for (_, inst) in func.iter() {
        let operands = || inst.operands().iter().all(|operand| is_scalar[operand.index()]);
        let scalar = match inst.op.class() {
            _ if inst.op == Op::Param => inst.uniform,
            _ if inst.op == Op::Loop => true,
            _ if is_private(inst) => false,
            Class::Reduction => true,
            Class::LaneInput | Class::Exchange => false,
            Class::Effect if inst.op != Op::Store => inst.operands().is_empty(),
            _ => operands(),
        };
        is_scalar.push(scalar);
    }
    is_scalar
}

fn is_private(inst: &Inst) -> bool {
    inst.op.has_access() && Access::from_immediate(inst.imm).memory == Memory::Private
}

/// Where the lanes of one part get their values in a shuffle.
#[derive(Clone, Copy, Default)]
struct Route {
    /// A bit for each part that they may read.
    sources: u64,
    /// Each reads a lane of its own invocation.
    is_local: bool,
}

struct Packer<'a> {
    source: &'a Function,
    b: &'a Builder,
    subgroup: u32,
    parts: usize,
    spare: Option<Spare>,
    is_scalar: Vec<bool>,
    /// For each value of the source, its copy in each part.
    copies: Vec<Value>,
    /// By the value that names the lanes.
    routes: FxHashMap<Value, Vec<Route>>,
}

impl<'a> Packer<'a> {
    fn copy_all(&mut self) -> Result<(), Error> {
        let mut at = 0;
        while at < self.source.len() {
            self.b.check_size(Phase::Compile)?;
            let Some(region) = self.lane_region(Value::new(at)) else {
                self.copy(Value::new(at), 0..self.parts);
                at += 1;
                continue;
            };
            let values = || region.clone().map(Value::new);
            let crosses = |&value: &Value| {
                matches!(self.source[value].op.class(), Class::Reduction | Class::Exchange)
            };
            if let Some(value) = values().find(crosses) {
                let reason = "a wave operation lies under a branch that is not the wave's";
                let error = Error::new(ErrorKind::Internal, Phase::Compile, reason);
                return Err(error.at(self.source.offset(value)));
            }
            for part in 0..self.parts {
                values().for_each(|value| self.copy(value, part..part + 1));
                self.b.check_size(Phase::Compile)?;
            }
            at = region.end;
        }
        Ok(())
    }

    /// If `opener` starts a region that lanes take on their own: all of it, with its results.
    fn lane_region(&self, opener: Value) -> Option<Range<usize>> {
        let (source, inst) = (self.source, &self.source[opener]);
        let closer = match inst.op {
            Op::If => source[inst.closer()].closer(),
            Op::Loop => inst.closer(),
            _ => return None,
        };
        if self.is_scalar[closer.index()] {
            return None;
        }
        Some(opener.index()..closer.index() + 1 + source.results(closer).count())
    }

    fn of(&self, value: Value, part: usize) -> Value {
        self.copies[value.index() * self.parts + part]
    }

    fn set(&mut self, value: Value, parts: Range<usize>, copy: Value) {
        self.copies[value.index() * self.parts..][parts].fill(copy);
    }

    /// Copies an instruction for all parts, or for one.
    fn copy(&mut self, value: Value, parts: Range<usize>) {
        let inst = &self.source[value];
        self.b.set_offset(self.source.offset(value));
        if inst.op == Op::Repeat {
            self.carry(inst.args[1], parts.clone());
        }
        if self.is_scalar[value.index()] {
            let copy = self.copy_part(inst, parts.start);
            return self.set(value, parts, copy);
        }
        let computed = self.computed(value, parts.clone());
        if let Some(truth) = self.spare.as_ref().and_then(|spare| spare.truth(value)) {
            self.set(value, computed.end..parts.end, Value::from_bool(truth));
        }
        for part in computed {
            let copy = self.copy_part(inst, part);
            self.set(value, part..part + 1, copy);
        }
    }

    /// Those of `parts` in which a value that is not a scalar is computed.
    fn computed(&self, value: Value, parts: Range<usize>) -> Range<usize> {
        match &self.spare {
            Some(spare) if !spare.is_needed(value) => {
                let used = spare.threads.div_ceil(self.subgroup) as usize;
                parts.start..used.clamp(parts.start, parts.end)
            }
            _ => parts,
        }
    }

    fn carry(&self, header: Value, parts: Range<usize>) {
        for param in self.source.params(header) {
            let copies = if self.is_scalar[param.index()] { 1 } else { parts.len() };
            for part in self.computed(param, parts.clone()).take(copies) {
                self.b.set_next(self.of(param, part), self.of(self.source[param].args[1], part));
            }
        }
    }

    fn copy_part(&mut self, inst: &Inst, part: usize) -> Value {
        let mut args = inst.args.map(|arg| self.of(arg, part));
        // The operands that these ignore may not have been computed.
        match (inst.op, args[0]) {
            (Op::Select, Value::TRUE) => return args[1],
            (Op::Select, Value::FALSE) => return args[2],
            (op, Value::FALSE) if op.is_predicated() => {
                return self.b.emit(op, inst.ty, &args[..1], 0);
            }
            _ => {}
        }
        if is_private(inst) {
            let first = part as u32 * self.source.setup.private_words;
            args[1] = (self.b.val::<u32>(args[1]) + first).value;
        }
        self.wave_operation(inst, part).unwrap_or_else(|| self.b.copy(inst, args))
    }

    fn first_lane(&self, part: usize) -> u32 {
        part as u32 * self.subgroup
    }

    fn wave_operation(&mut self, inst: &Inst, part: usize) -> Option<Value> {
        let (b, subgroup) = (self.b, self.subgroup);
        let [x, y, ..] = inst.args;
        Some(match inst.op {
            Op::LaneId if subgroup == 1 => b.lit(part as u32).value,
            Op::LaneId => (b.input::<u32>(Op::LaneId, 0) + self.first_lane(part)).value,
            Op::IEq | Op::ULt if self.source[x].op == Op::LaneId => {
                let bound = self.source.constant(y)?.checked_sub(self.first_lane(part).into());
                match bound {
                    None => Value::FALSE,
                    Some(bound) if bound >= subgroup.into() => Value::from_bool(inst.op == Op::ULt),
                    Some(bound) => b.op(inst.op, &[self.of(x, 0), b.lit(bound as u32).value]),
                }
            }
            Op::Any => {
                let parts = (0..self.parts).map(|part| b.val::<bool>(self.of(x, part)));
                parts.reduce(|any, part| any | part)?.any().value
            }
            Op::Ballot => {
                let per_word = 32 / subgroup as usize;
                let parts = (inst.imm as usize * per_word..self.parts).take(per_word);
                let bits = |part| b.val::<bool>(self.of(x, part)).ballot(0);
                let placed = parts.map(|part| bits(part) << (self.first_lane(part) % 32));
                placed.fold(b.lit(0), |word, bits| word | bits).value
            }
            Op::ReadLane => {
                let lane = b.val::<u32>(self.of(y, 0));
                let parts = lane.constant().map_or(u64::MAX, |lane| 1 << (lane as u32 / subgroup));
                let value = self.choose(parts, lane, |part| b.val(self.of(x, part)))?;
                b.op(Op::ReadLane, &[value.value, (lane & (subgroup - 1)).value])
            }
            Op::ReadFirstLane => {
                let first = |part| b.op(inst.op, &[self.of(x, part), self.of(y, part)]);
                let is_on = |part| b.val::<bool>(self.of(y, part)).any().value;
                let parts = (0..self.parts).rev().filter(|&part| self.of(y, part) != Value::FALSE);
                parts.fold(first(0), |later, part| {
                    b.op(Op::Select, &[is_on(part), first(part), later])
                })
            }
            Op::Shuffle => {
                let route = self.route(y, part);
                let lane = b.val::<u32>(self.of(y, part));
                let fetch = |from| match b.val::<u32>(self.of(x, from)) {
                    value if route.is_local => value,
                    value => value.binary(Op::Shuffle, lane & (subgroup - 1)),
                };
                self.choose(route.sources, lane, fetch)?.value
            }
            _ => return None,
        })
    }

    /// What `value` gives for the part that holds `lane`, which is one of the bits of `parts`.
    fn choose(
        &self,
        parts: u64,
        lane: U32<'a>,
        value: impl Fn(usize) -> U32<'a>,
    ) -> Option<U32<'a>> {
        let mut parts = (0..self.parts).filter(|part| parts >> part & 1 != 0);
        let first = value(parts.next()?);
        Some(
            parts.fold(first, |lower, part| {
                lane.lt(self.first_lane(part)).select(lower, value(part))
            }),
        )
    }

    fn route(&mut self, index: Value, part: usize) -> Route {
        let (source, subgroup, parts) = (self.source, self.subgroup, self.parts as u32);
        let routes = self.routes.entry(index).or_insert_with(|| {
            let pattern = Pattern::of(source, index);
            let (low, high) = (subgroup - 1, source.setup.lanes - subgroup);
            let mut routes = vec![Route::default(); parts as usize];
            for (route, part) in routes.iter_mut().zip(0..parts) {
                let lanes = || part * subgroup..(part + 1) * subgroup;
                let reads =
                    |from: &u32| lanes().any(|lane| pattern.may_match(lane, from * subgroup, high));
                route.sources = (0..parts).filter(reads).fold(0, |all, from| all | 1 << from);
                route.is_local = lanes().all(|lane| pattern.matches(lane, lane, low));
            }
            routes
        });
        routes[part]
    }
}
