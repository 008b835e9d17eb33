//! Finds where a jump to an address in registers can go, from the IR that computes the address.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, Site, Step};
use crate::ir::{Function, Inst, Op, Type, Value, evaluate};

/// The most entries in a jump table.
pub const MAX_TABLE_ENTRIES: usize = 1024;
const MAX_COMBINATIONS: usize = 64 * MAX_TABLE_ENTRIES;
const MAX_DEPTH: u32 = 24;

pub struct IndirectJump {
    pub site: Site,
    pub step: Step,
    pub address: [Value; 2],
    /// The region that it is in, whose conditions may bound a table's index.
    pub region: Value,
}

/// All that a value can be, sorted; `None` if that is unknown or too much.
type Set = Option<Rc<[u64]>>;

struct Search<'a, 'c> {
    func: &'a Function,
    code: &'a mut Code<'c>,
    sets: FxHashMap<Value, Set>,
    /// The most that each index can be, by the branches round the jump.
    bounds: FxHashMap<Value, u64>,
    budget: &'a mut usize,
}

/// Every address that the jump can reach, and perhaps some more.
///
/// It takes its steps from `budget`. Once that is zero, the result means nothing.
pub fn possible_targets(
    func: &Function,
    jump: &IndirectJump,
    code: &mut Code,
    budget: &mut usize,
) -> Option<Vec<u64>> {
    let mut search = Search { func, code, sets: <_>::default(), bounds: <_>::default(), budget };
    search.assume_bounds(jump.region);
    let (lows, highs) = (search.values(jump.address[0], 0)?, search.values(jump.address[1], 0)?);
    // The halves are traced apart, so a carry leaves neighbouring high words to choose from.
    if highs.last()? - highs.first()? > 2 {
        return None;
    }
    let nearest = |&low: &u64| {
        let addresses = highs.iter().map(|high| (high << 32 | low) & 0xffff_ffff_fffc);
        addresses.min_by_key(|address| address.abs_diff(jump.step.address))
    };
    lows.iter().map(nearest).collect()
}

fn set(values: impl IntoIterator<Item = u64>) -> Set {
    let mut values: Vec<u64> = values.into_iter().collect();
    values.sort_unstable();
    values.dedup();
    (values.len() <= MAX_TABLE_ENTRIES).then(|| values.into())
}

fn up_to(bound: u64) -> Set {
    (bound < MAX_TABLE_ENTRIES as u64).then(|| (0..=bound).collect())
}

impl Search<'_, '_> {
    /// Bounds each index that a branch around `region` has compared with a constant.
    fn assume_bounds(&mut self, mut region: Value) {
        let func = self.func;
        while region != Value::ENTRY {
            let marker = &func[region];
            region = marker.region;
            let (mut condition, mut truth) = match marker.op {
                Op::If => (marker.args[0], true),
                Op::Else => (func[marker.args[0]].args[0], false),
                _ => continue,
            };
            if let Some([inverse, ..]) = func.defined_by(Op::Not, condition) {
                (condition, truth) = (inverse, !truth);
            }
            let Some([a, b, ..]) = func.defined_by(Op::ULt, condition) else { continue };
            let (index, bound) = match truth {
                true => (a, func.constant(b).and_then(|limit| limit.checked_sub(1))),
                false => (b, func.constant(a)),
            };
            if let Some(bound) = bound.filter(|&bound| bound < MAX_TABLE_ENTRIES as u64) {
                self.bounds.entry(index).or_insert(bound);
            }
        }
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        *self.budget = self.budget.saturating_sub(steps);
        (*self.budget > 0).then_some(())
    }

    fn values(&mut self, value: Value, depth: u32) -> Set {
        if let Some(known) = self.sets.get(&value) {
            return known.clone();
        }
        // What a loop computes from itself finds this, and is unknown.
        self.sets.insert(value, None);
        let traced = match self.bounds.get(&value) {
            Some(&bound) => up_to(bound),
            None if depth < MAX_DEPTH => self.trace(value, depth + 1),
            None => None,
        };
        let values = traced.or_else(|| self.by_bits(value));
        self.spend(values.as_ref().map_or(1, |values| values.len()))?;
        self.sets.insert(value, values.clone());
        values
    }

    fn trace(&mut self, value: Value, depth: u32) -> Set {
        let func = self.func;
        let inst = &func[value];
        match inst.op {
            Op::Const => set([inst.imm]),
            Op::Merge | Op::Param | Op::Exit => self.alternatives(value, depth),
            Op::ScalarLoad if inst.ty == Type::B32 => self.table(inst, 0, depth),
            Op::Extract if func[inst.args[0]].op == Op::ScalarLoad => {
                self.table(&func[inst.args[0]], inst.imm, depth)
            }
            Op::UMin if self.values(inst.args[0], depth).is_none() => {
                up_to(func.constant(inst.args[1])?)
            }
            op if op.is_pure() => {
                let ty = func[inst.args[0]].ty;
                set(self
                    .combinations(inst, depth)?
                    .map(|args| evaluate(op, ty, args, func.setup.denormals)))
            }
            _ => None,
        }
    }

    /// Every choice of the bits that may be set, if they are few.
    fn by_bits(&self, value: Value) -> Set {
        let bits = match self.func[value].ty {
            Type::Bool => 1,
            Type::B32 => u64::from(self.func.possible_bits(value)),
            _ => return None,
        };
        if 1 << bits.count_ones() > MAX_TABLE_ENTRIES as u64 {
            return None;
        }
        let subsets =
            std::iter::successors(Some(bits), |&subset| Some(subset.checked_sub(1)? & bits));
        set(subsets)
    }

    /// The union of all that control flow can bring to a value unchanged.
    fn alternatives(&mut self, value: Value, depth: u32) -> Set {
        let (mut seen, mut pending, mut all) = (FxHashSet::default(), vec![value], Vec::new());
        while let Some(next) = pending.pop() {
            self.spend(1)?;
            let inst = &self.func[next];
            match inst.op {
                _ if !seen.insert(next) => {}
                Op::Undef => {}
                Op::Merge | Op::Param => pending.extend(&inst.args[..2]),
                Op::Exit => pending.push(inst.args[0]),
                _ => all.extend(self.values(next, depth)?.iter()),
            }
            if all.len() > MAX_COMBINATIONS {
                return None;
            }
        }
        self.spend(all.len())?;
        set(all)
    }

    /// Word `index` of what a load can give.
    fn table(&mut self, load: &Inst, index: u64, depth: u32) -> Set {
        let displacement = i64::from(load.imm as i32) & !3;
        let words = self.combinations(load, depth)?.map(|[low, high, offset, _]| {
            let address = ((high << 32 | low) & !3).wrapping_add((offset & !3) + 4 * index);
            self.code
                .word(address.wrapping_add_signed(displacement) & 0xffff_ffff_ffff)
                .map(u64::from)
        });
        set(words.collect::<Option<Vec<_>>>()?)
    }

    /// Every combination of the values of an instruction's operands.
    fn combinations(
        &mut self,
        inst: &Inst,
        depth: u32,
    ) -> Option<impl Iterator<Item = [u64; 4]> + use<>> {
        let sets = inst
            .operands()
            .iter()
            .map(|&operand| self.values(operand, depth))
            .collect::<Option<Vec<_>>>()?;
        let count = sets.iter().map(|set| set.len()).product::<usize>();
        (count <= MAX_COMBINATIONS && self.spend(count).is_some()).then(|| {
            (0..count).map(move |mut rest| {
                let mut args = [0; 4];
                for (arg, set) in args.iter_mut().zip(&sets) {
                    (*arg, rest) = (set[rest % set.len()], rest / set.len());
                }
                args
            })
        })
    }
}
