//! Where the words of a descriptor or an address come from.

use smallvec::SmallVec;

use super::tape::{Address, Slot};
use super::tracer::{Derivation, Tracer};
use crate::Isa;
use crate::ir::{Op, ScalarAccess, Type, Value};

/// How many candidates a choice may have.
const MAX_CANDIDATES: usize = 8;
/// How many values the search for them may look at. It bounds the depth of recursion too.
const SEARCH_BUDGET: u32 = 512;

/// The slots of the words of one candidate.
pub type Words = SmallVec<[Slot; 8]>;

/// A table of descriptors in guest memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Where the first element is.
    pub(super) first: Address,
    /// The index of an element is the offset operand of its load, divided by this.
    pub stride: u32,
    /// The largest index that the shader can compute.
    pub last_index: u32,
}

impl Table {
    /// The guest address of the first element, and how many of `words` words are in bounds.
    pub(super) fn locate(&self, isa: Isa, constants: &[u32], words: u32) -> (u64, u64) {
        let (address, available) = self.first.locate(isa, constants);
        let last =
            available.checked_sub(words.into()).map(|rest| rest / u64::from(self.stride / 4));
        (address, last.map_or(0, |last| last.min(self.last_index.into()) + 1))
    }
}

/// The ways taken at some selects, merges and loop headers; each is named by its condition or
/// its marker.
type Choices = SmallVec<[(Value, bool); 4]>;

/// Why a value is not known under some choices.
enum Obstacle {
    Undecided(Value),
    /// No execution that makes these choices looks at it.
    Undefined,
    RunTime,
}

impl Tracer<'_> {
    /// What some scalars can be, if that is one of a few things known at draw time.
    ///
    /// Given one candidate, the shader needs no code for them. Given more, it compares the
    /// scalars with each.
    pub fn candidates(&mut self, values: &[Value]) -> Option<SmallVec<[Words; 1]>> {
        let mut candidates = SmallVec::<[Words; 1]>::new();
        if values.iter().all(|&value| self.is_known(value)) {
            candidates.push(values.iter().map(|&value| self.slot(value)).collect());
            return Some(candidates);
        }
        for choices in self.enumerate(values)? {
            let words = values.iter().map(|&value| self.slot_under(value, &choices)).collect();
            if !candidates.contains(&words) {
                candidates.push(words);
            }
        }
        (!candidates.is_empty()).then_some(candidates)
    }

    /// The [`candidates`](Self::candidates) of a vector of four words.
    pub(super) fn vector_candidates(&mut self, vector: Value) -> SmallVec<[[Slot; 4]; 2]> {
        if self.is_known(vector) {
            return SmallVec::from_slice(&[self.vector_slots(vector)]);
        }
        let words = self.func.defined_by(Op::Vector, vector);
        let found = match words {
            Some(words) => self.candidates(&words),
            None => self.candidates(&[vector]),
        };
        let slots = |found: &Words| match words {
            Some(_) => [0, 1, 2, 3].map(|at| found[at]),
            None => [0, 1, 2, 3].map(|at| found[0].plus(at)),
        };
        found.iter().flatten().map(slots).collect()
    }

    /// All sets of choices that make the values known.
    fn enumerate(&self, values: &[Value]) -> Option<Vec<Choices>> {
        let mut budget = SEARCH_BUDGET;
        let mut complete = Vec::new();
        let mut open = SmallVec::<[Choices; 4]>::from_elem(Choices::new(), 1);
        while let Some(choices) = open.pop() {
            match values.iter().try_for_each(|&value| self.probe(value, &choices, &mut budget)) {
                Ok(()) if complete.len() < MAX_CANDIDATES => complete.push(choices),
                Err(Obstacle::Undefined) => {}
                Err(Obstacle::Undecided(decider)) => open.extend([false, true].map(|way| {
                    choices.iter().copied().chain([(decider, way)]).collect::<Choices>()
                })),
                Ok(()) | Err(Obstacle::RunTime) => return None,
            }
        }
        Some(complete)
    }

    /// What a value that is not known is made of, under some choices.
    fn derivation_under(&self, value: Value, choices: &Choices) -> Result<Derivation, Obstacle> {
        let inst = &self.func[value];
        let [x, y, z, _] = inst.args;
        let (decider, arms) = match (inst.op, self.derivation(value)) {
            (Op::Select, _) if !self.is_known(x) => (x, [z, y]),
            (Op::Merge, Derivation::From([condition, ..], _)) if !self.is_known(condition) => {
                (condition, [y, x])
            }
            // An earlier iteration may have made other choices, so what it left must need none.
            (Op::Param, Derivation::Opaque) if self.is_known(y) => (inst.region, [x, y]),
            (_, derivation) => return Ok(derivation),
        };
        let way = choices.iter().find(|(other, _)| *other == decider);
        match arms[usize::from(way.ok_or(Obstacle::Undecided(decider))?.1)] {
            arm if self.func[arm].op == Op::Undef => Err(Obstacle::Undefined),
            arm => Ok(Derivation::Same(arm)),
        }
    }

    fn probe(&self, value: Value, choices: &Choices, budget: &mut u32) -> Result<(), Obstacle> {
        if self.is_known(value) {
            return Ok(());
        }
        *budget = budget.checked_sub(1).ok_or(Obstacle::RunTime)?;
        match self.derivation_under(value, choices)? {
            Derivation::Same(other) => self.probe(other, choices, budget),
            Derivation::From(parts, count) => {
                parts[..count].iter().try_for_each(|&part| self.probe(part, choices, budget))
            }
            Derivation::Opaque => Err(Obstacle::RunTime),
        }
    }

    /// The slot of a value that [`probe`](Self::probe) accepts.
    fn slot_under(&mut self, value: Value, choices: &Choices) -> Slot {
        if self.is_known(value) {
            return self.slot(value);
        }
        let mut slots = [Slot::default(); 4];
        match self.derivation_under(value, choices) {
            Ok(Derivation::Same(other)) => return self.slot_under(other, choices),
            Ok(Derivation::From(parts, count)) => {
                for (slot, &part) in slots.iter_mut().zip(&parts[..count]) {
                    *slot = self.slot_under(part, choices);
                }
            }
            Ok(Derivation::Opaque) | Err(_) => unreachable!("the value was probed"),
        }
        self.record(value, slots, false)
    }

    /// The table that `words` are an element of, and the load of the first of them.
    pub fn table(&mut self, words: &[Value]) -> Option<(Table, Value)> {
        let func = self.func;
        let source = |word: Value| {
            let [load, ..] = func.defined_by(Op::Extract, word)?;
            let first = ScalarAccess::from_immediate(func[load].imm).offset;
            Some((load, first.wrapping_add(4 * func[word].imm as i32)))
        };
        let (load, displacement) = source(*words.first()?)?;
        let inst = &func[load];
        let in_order = words.iter().zip(0..).all(|(&word, at)| {
            source(word).is_some_and(|(other, place)| {
                (func[other].op, func[other].args) == (inst.op, inst.args)
                    && place == displacement.wrapping_add(4 * at)
            })
        });
        in_order.then(|| self.table_of(load, displacement))?
    }

    /// The same for a vector of four words.
    pub(super) fn vector_table(&mut self, vector: Value) -> Option<(Table, Value)> {
        match self.func.defined_by(Op::Vector, vector) {
            Some(words) => self.table(&words),
            None => {
                self.table_of(vector, ScalarAccess::from_immediate(self.func[vector].imm).offset)
            }
        }
    }

    /// Has the tape read a descriptor of four words from a table, on behalf of `load`.
    pub(super) fn element(&mut self, table: &Table, index: u32, load: Value) -> [Slot; 4] {
        let displacement = table.first.displacement.wrapping_add_unsigned(index * table.stride);
        let first = self.record_load(load, Address { displacement, ..table.first }, Type::Vec4);
        [0, 1, 2, 3].map(|at| first.plus(at))
    }

    fn table_of(&mut self, load: Value, displacement: i32) -> Option<(Table, Value)> {
        let (func, inst) = (self.func, &self.func[load]);
        let (&offset, base) = inst.operands().split_last()?;
        let is_scalar_load = matches!(inst.op, Op::ScalarLoad | Op::ScalarBufferLoad);
        if !(is_scalar_load && base.iter().all(|&value| self.is_known(value))) {
            return None;
        }
        let (base, records) = match *base {
            [low, high] => ([self.slot(low), self.slot(high)], None),
            _ => {
                let [low, high, records, _] = self.vector_slots(base[0]);
                ([low, high], Some(records))
            }
        };
        let (stride, remainder) = self.stride_of(offset);
        let displacement = displacement.wrapping_add_unsigned(remainder);
        let first = Address { base, records, offset: self.slot(Value::ZERO), displacement };
        Some((Table { first, stride, last_index: func.possible_bits(offset) / stride }, load))
    }

    /// The slots of a known vector of four words.
    pub(super) fn vector_slots(&mut self, vector: Value) -> [Slot; 4] {
        match self.func.defined_by(Op::Vector, vector) {
            Some(words) => words.map(|word| self.slot(word)),
            None => [0, 1, 2, 3].map(|at| self.slot(vector).plus(at)),
        }
    }

    /// The step between the values that an offset takes, and the least of them.
    fn stride_of(&self, offset: Value) -> (u32, u32) {
        let func = self.func;
        let with_constant = |op, value| {
            let [x, k, ..] = func.defined_by(op, value)?;
            Some((x, func.constant(k)? as u32))
        };
        let (scaled, constant) = with_constant(Op::IAdd, offset).unwrap_or((offset, 0));
        let stride = match with_constant(Op::IMul, scaled) {
            Some((_, factor @ 1..0x8000_0000)) if factor % 4 == 0 => factor,
            _ => 1 << func.possible_bits(scaled).trailing_zeros().clamp(2, 31),
        };
        (stride, i64::from(constant as i32).rem_euclid(stride.into()) as u32 & !3)
    }
}
