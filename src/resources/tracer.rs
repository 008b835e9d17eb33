//! Finds the values that are known at draw time, and writes the tape that computes them.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::tape::{Action, Address, Computation, Load, Slot, Step, Tape};
use crate::ir::{Class, Function, Inst, Op, ScalarAccess, Type, Value};

/// How many loops deep a parameter that never changes is still recognised.
const INVARIANCE_DEPTH: u32 = 8;

#[derive(Clone, Copy)]
enum Knowledge {
    RunTime,
    /// It could be computed at draw time.
    DrawTime,
    /// The tape computes it.
    Taped(Slot),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    Constant(u64, Type),
    Compute(Computation),
    Load(Address, Type),
}

/// What a value is made of, as far as a tape cares.
#[derive(Clone, Copy)]
pub(super) enum Derivation {
    /// It equals another value.
    Same(Value),
    /// A tape can compute it from the first `count` of these.
    From([Value; 4], usize),
    Opaque,
}

/// Walks a function in order. The tape gets only what is asked for, and each thing once.
pub struct Tracer<'f> {
    pub(super) func: &'f Function,
    pub(super) tape: Tape,
    knowledge: Vec<Knowledge>,
    results: FxHashMap<Recipe, Slot>,
    pending: Vec<Value>,
    /// The region of the last load on the tape.
    last_region: Value,
    /// Whether the shader may have written to memory before the current instruction.
    pub(super) follows_write: bool,
    /// Scalar loads from here on may see writes whose place is not known at draw time.
    pub(super) volatile: bool,
}

impl<'f> Tracer<'f> {
    pub(super) fn new(func: &'f Function, user_data_count: u32) -> Self {
        let user_data_count = user_data_count as usize;
        let mut initial = Vec::with_capacity(user_data_count + 96);
        initial.resize(user_data_count, 0);
        Self {
            func,
            tape: Tape {
                initial,
                user_data_count,
                steps: Vec::new(),
                denormals: func.setup.denormals,
            },
            knowledge: vec![Knowledge::RunTime; func.len()],
            results: FxHashMap::default(),
            pending: Vec::new(),
            last_region: Value::ENTRY,
            follows_write: false,
            volatile: false,
        }
    }

    /// Works out whether the next value is known.
    #[inline]
    pub(super) fn visit(&mut self, value: Value, inst: &Inst) {
        let known = match inst.op.class() {
            Class::Constant => true,
            Class::Pure | Class::Commutative | Class::Aggregate => self.all_known(inst.operands()),
            _ => match self.derivation(value) {
                Derivation::Same(other) => self.is_known(other),
                Derivation::From(parts, count) => self.all_known(&parts[..count]),
                Derivation::Opaque => false,
            },
        };
        if known {
            self.knowledge[value.index()] = Knowledge::DrawTime;
        }
    }

    /// Whether a value that has been visited is known at draw time.
    #[inline]
    pub fn is_known(&self, value: Value) -> bool {
        !matches!(self.knowledge[value.index()], Knowledge::RunTime)
    }

    #[inline]
    fn all_known(&self, values: &[Value]) -> bool {
        values.iter().all(|&value| self.is_known(value))
    }

    pub(super) fn derivation(&self, value: Value) -> Derivation {
        let func = self.func;
        let inst = &func[value];
        let [x, y, ..] = inst.args;
        let is_undef = |value: Value| func[value].op == Op::Undef;
        match inst.op {
            Op::Const | Op::Undef | Op::UserData => Derivation::From(inst.args, 0),
            Op::Merge if is_undef(y) => Derivation::Same(x),
            Op::Merge if is_undef(x) => Derivation::Same(y),
            Op::Merge => Derivation::From([func.condition_of(inst), x, y, y], 3),
            Op::Param if self.never_changes(value, INVARIANCE_DEPTH) => Derivation::Same(x),
            Op::Exit => Derivation::Same(x),
            Op::Any | Op::ReadLane | Op::ReadFirstLane if self.is_known(x) => Derivation::Same(x),
            Op::ScalarLoad | Op::ScalarBufferLoad if self.is_volatile(value) => Derivation::Opaque,
            Op::ScalarBufferLoad if func[x].op == Op::Vector => {
                let [low, high, records, _] = func[x].args;
                Derivation::From([low, high, records, y], 4)
            }
            op if op.is_pure()
                || matches!(op, Op::Extract | Op::ScalarLoad | Op::ScalarBufferLoad) =>
            {
                Derivation::From(inst.args, inst.operands().len())
            }
            _ => Derivation::Opaque,
        }
    }

    pub(super) fn is_volatile(&self, load: Value) -> bool {
        !self.is_known(load)
            && (self.volatile || ScalarAccess::from_immediate(self.func[load].imm).coherent)
    }

    fn never_changes(&self, param: Value, depth: u32) -> bool {
        let [first, mut next, ..] = self.func[param].args;
        for depth in (0..depth).rev() {
            let inst = &self.func[next];
            match inst.op {
                _ if next == param || next == first => return true,
                Op::Undef => return true,
                Op::Exit => next = inst.args[0],
                Op::Param if next > param && self.never_changes(next, depth) => next = inst.args[0],
                _ => break,
            }
        }
        false
    }

    /// The slot of a [known](Self::is_known) scalar, or the first one of a load.
    pub fn slot(&mut self, value: Value) -> Slot {
        loop {
            let next = self.pending.last().copied().unwrap_or(value);
            if let Knowledge::Taped(slot) = self.knowledge[next.index()] {
                if self.pending.pop().is_none() {
                    return slot;
                }
                continue;
            }
            let derivation = self.derivation(next);
            let parts = match &derivation {
                Derivation::Same(other) => std::slice::from_ref(other),
                Derivation::From(parts, count) => &parts[..*count],
                Derivation::Opaque => &[],
            };
            let mut slots = [Slot::default(); 4];
            let waiting = self.pending.len();
            for (slot, &part) in slots.iter_mut().zip(parts) {
                match self.knowledge[part.index()] {
                    Knowledge::Taped(taped) => *slot = taped,
                    _ => self.pending.push(part),
                }
            }
            if self.pending.len() == waiting {
                let certain = self.func[next].region == Value::ENTRY;
                self.knowledge[next.index()] = Knowledge::Taped(match derivation {
                    Derivation::Same(_) => slots[0],
                    _ => self.record(next, slots, certain),
                });
            }
        }
    }

    /// Puts `value` on the tape, given the slots of the parts of its [`Derivation`].
    pub(super) fn record(&mut self, value: Value, parts: [Slot; 4], certain: bool) -> Slot {
        let func = self.func;
        let inst = &func[value];
        let [a, b, c, d] = parts;
        let displacement = ScalarAccess::from_immediate(inst.imm).offset;
        let compute = |op, types| Recipe::Compute(Computation { op, operands: parts, types });
        let load = |base, records, offset| {
            Recipe::Load(Address { base, records, offset, displacement }, inst.ty)
        };
        let recipe = match inst.op {
            Op::UserData => return Slot(inst.imm as u32),
            Op::Extract => return a.plus(inst.imm as usize),
            Op::Const | Op::Undef => Recipe::Constant(inst.imm, inst.ty),
            Op::Merge => compute(Op::Select, [Type::Bool, inst.ty, inst.ty, Type::Void]),
            Op::ScalarLoad => load([a, b], None, c),
            Op::ScalarBufferLoad if func[inst.args[0]].op == Op::Vector => load([a, b], Some(c), d),
            Op::ScalarBufferLoad => load([a, a.plus(1)], Some(a.plus(2)), b),
            op => compute(op, inst.args.map(|operand| func[operand].ty)),
        };
        self.follow(recipe, value, inst.ty, certain)
    }

    /// Puts on the tape one of the loads that `load` might make.
    pub(super) fn record_load(&mut self, load: Value, address: Address, ty: Type) -> Slot {
        self.follow(Recipe::Load(address, ty), load, ty, false)
    }

    /// The slot of the result of a recipe that stands for `value`.
    fn follow(&mut self, recipe: Recipe, value: Value, ty: Type, certain: bool) -> Slot {
        let func = self.func;
        if let Some(&slot) = self.results.get(&recipe)
            && self.reuse(slot, certain)
        {
            return slot;
        }
        let words = ty.word_count().max(1);
        let result = self.reserve(words);
        self.results.insert(recipe, result);
        let step = |action| Step { action, result, words: words as u32 };
        match recipe {
            Recipe::Constant(bits, _) => {
                let halves = [bits as u32, (bits >> 32) as u32];
                self.tape.initial[result.index()..].copy_from_slice(&halves[..words]);
            }
            Recipe::Compute(computation) => {
                self.tape.steps.push(step(Action::Compute(computation)))
            }
            Recipe::Load(address, _) => {
                let (follows_write, at) = (self.follows_write, func.offset(value));
                let load = Load { address, certain, follows_write, at };
                if !self.extend_run(func[value].region, &load, result, words as u32) {
                    self.tape.steps.push(step(Action::Load(load)));
                }
            }
        }
        result
    }

    /// Whether the step that fills `slot` can serve once more.
    fn reuse(&mut self, slot: Slot, certain: bool) -> bool {
        let steps = &mut self.tape.steps;
        let after = steps.partition_point(|step| step.result <= slot);
        match steps[..after].last_mut().filter(|step| step.results().contains(&slot.index())) {
            Some(Step { action: Action::Load(load), .. }) => {
                load.follows_write |= self.follows_write;
                load.certain || !certain
            }
            _ => true,
        }
    }

    /// Makes the last step copy `words` more, if `load` goes on where it ends.
    fn extend_run(&mut self, region: Value, load: &Load, result: Slot, words: u32) -> bool {
        let same_region = std::mem::replace(&mut self.last_region, region) == region;
        let Some(Step { action: Action::Load(last), result: first, words: length }) =
            self.tape.steps.last_mut()
        else {
            return false;
        };
        let displacement = last.address.displacement.wrapping_add_unsigned(4 * *length);
        let goes_on = load.address == Address { displacement, ..last.address }
            && first.plus(*length as usize) == result
            && (last.certain, last.follows_write) == (load.certain, load.follows_write)
            && (same_region && last.address.displacement >= 0);
        *length += if goes_on { words } else { 0 };
        goes_on
    }

    /// Slots that no step fills. They start as zero.
    pub fn reserve(&mut self, words: usize) -> Slot {
        let first = self.tape.initial.len();
        self.tape.initial.resize(first + words, 0);
        Slot(first as u32)
    }
}
