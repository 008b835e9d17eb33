//! Appends instructions to a function, folding and sharing them on the way.

use std::cell::{Ref, RefCell, RefMut};

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Class, Function, Inst, Modes, Op, Setup, Slot, Type, Value, Varyings, evaluate};

/// How many merges [`Builder::under_branches`] looks past.
const BRANCH_DEPTH: u32 = 6;

/// Builds a [`Function`]. It is shared by reference, so that expressions can nest.
pub struct Builder(RefCell<State>);

pub(super) struct State {
    pub(super) func: Function,
    region: Value,
    offset: u32,
    small_constants: [Value; 65],
    constants: FxHashMap<(Type, u64), Value>,
    /// Recent instructions by hash. A collision forgets one, which costs only a duplicate.
    recent: Vec<Value>,
    /// The constants that conditions are known to equal here; [`Value::ENTRY`] where unknown.
    known: SecondaryMap<Value, Value>,
    /// The keys of `known`, each with the region in which it holds.
    assumptions: Vec<(Value, Value)>,
}

impl Builder {
    /// `capacity` is a guess at the number of instructions.
    pub fn new(setup: Setup, capacity: usize) -> Self {
        let capacity = capacity.min(super::MAX_OPERATIONS);
        let func = Function {
            setup,
            varyings: Varyings::default(),
            table: Vec::new(),
            debug: None,
            insts: PrimaryMap::with_capacity(capacity),
            offsets: PrimaryMap::with_capacity(capacity),
        };
        let mut state = State {
            func,
            region: Value::ENTRY,
            offset: 0,
            small_constants: [Value::ENTRY; 65],
            constants: FxHashMap::with_capacity_and_hasher(capacity.min(2048) / 16, <_>::default()),
            recent: vec![Value::ENTRY; (2 * capacity).clamp(64, 4096).next_power_of_two()],
            known: SecondaryMap::with_default(Value::ENTRY),
            assumptions: Vec::new(),
        };
        state.push(Op::Entry, Type::Void, &[], 0, true);
        state.push(Op::Const, Type::Bool, &[], 0, true);
        state.push(Op::Const, Type::Bool, &[], 1, true);
        state.constant(Type::B32, 0);
        Self(RefCell::new(state))
    }

    pub fn finish(self) -> Function {
        self.0.into_inner().func
    }

    /// What has been built so far. Drop it before building more.
    #[inline]
    pub fn func(&self) -> Ref<'_, Function> {
        Ref::map(self.0.borrow(), |state| &state.func)
    }

    #[inline]
    pub fn inst(&self, value: Value) -> Inst {
        self.0.borrow().func[value]
    }

    /// Whether what is built now can use a value.
    #[inline]
    pub fn is_visible(&self, value: Value) -> bool {
        self.0.borrow().is_visible(value)
    }

    /// The innermost open region.
    pub fn region(&self) -> Value {
        self.0.borrow().region
    }

    /// Adds words to each lane's private memory, and returns the index of the first.
    pub fn reserve_private(&self, words: u32) -> u32 {
        let setup = &mut self.0.borrow_mut().func.setup;
        setup.private_words += words;
        setup.private_words - words
    }

    /// The same for shared memory.
    pub fn reserve_shared(&self, words: u32) -> u32 {
        let setup = &mut self.0.borrow_mut().func.setup;
        setup.shared_words += words;
        setup.shared_words - words
    }

    /// The declared inputs and outputs. Drop it before building more.
    pub fn varyings(&self) -> RefMut<'_, Varyings> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.func.varyings)
    }

    /// Starts a copy of `source` with its table, and with its inputs and outputs unless this has
    /// declared its own.
    pub fn inherit_varyings(&self, source: &Function) {
        self.set_table(source.table.clone());
        self.0.borrow_mut().func.debug.clone_from(&source.debug);
        let mut varyings = self.varyings();
        if *varyings == Varyings::default() {
            varyings.clone_from(&source.varyings);
        }
    }

    pub fn set_table(&self, rows: Vec<[u32; 4]>) {
        self.0.borrow_mut().func.table = rows;
    }

    pub fn set_modes(&self, modes: Modes) {
        self.0.borrow_mut().func.setup.modes = modes;
    }

    /// The guest offset of the instructions to come.
    pub fn offset(&self) -> u32 {
        self.0.borrow().offset
    }

    /// Sets the guest offset of the instructions to come.
    #[inline]
    pub fn set_offset(&self, offset: u32) {
        self.0.borrow_mut().offset = offset;
    }

    #[inline]
    pub fn constant(&self, ty: Type, bits: u64) -> Value {
        self.0.borrow_mut().constant(ty, bits)
    }

    pub fn undef(&self, ty: Type) -> Value {
        self.0.borrow_mut().push(Op::Undef, ty, &[], 0, true)
    }

    /// An operation with no immediate, whose type the opcode table gives.
    #[inline]
    pub fn op(&self, op: Op, args: &[Value]) -> Value {
        self.0.borrow_mut().op(op, args)
    }

    /// Any operation but a marker or a constant. An access that is switched off gives a zero.
    #[inline]
    pub fn emit(&self, op: Op, ty: Type, args: &[Value], imm: u64) -> Value {
        self.0.borrow_mut().emit(op, ty, args, imm)
    }

    /// One to four words as one value.
    pub fn vector(&self, words: &[Value]) -> Value {
        self.0.borrow_mut().vector(words)
    }

    /// Word `index` of what [`vector`](Self::vector) or a load gave.
    pub fn extract(&self, vector: Value, index: usize) -> Value {
        let state = &mut *self.0.borrow_mut();
        match state.func[vector] {
            Inst { ty: Type::B32, .. } => vector,
            Inst { op: Op::Vector, args, .. } => args[index],
            _ => state.emit(Op::Extract, Type::B32, &[vector], index as u64),
        }
    }

    /// Any number of values as one operand, for [`Function::elements`] to take apart.
    pub fn tuple(&self, values: &[Value]) -> Value {
        match *values {
            [a, b, c, _, ..] => self.op(Op::Tuple, &[a, b, c, self.tuple(&values[3..])]),
            _ => self.op(Op::Tuple, values),
        }
    }

    /// The constant that `condition` is known to equal here, or else itself.
    pub fn resolve(&self, condition: Value) -> Value {
        self.0.borrow().resolve(condition)
    }

    /// A simpler value that equals `value` in the lanes where `mask` is true.
    #[inline]
    pub fn under(&self, mask: Value, value: Value) -> Value {
        self.0.borrow().under(mask, true, value)
    }

    /// The same, but it also looks past branches that leave those lanes alone, which takes longer.
    pub fn under_branches(&self, mask: Value, value: Value) -> Value {
        self.0.borrow().under_branches(mask, value, BRANCH_DEPTH)
    }

    pub fn begin_if(&self, condition: Value) {
        let state = &mut *self.0.borrow_mut();
        state.region = state.push(Op::If, Type::Void, &[condition], 0, true);
        state.assume(condition, true, 0);
    }

    pub fn begin_else(&self) {
        let state = &mut *self.0.borrow_mut();
        let branch = state.region;
        state.region = state.close(Op::Else, &[branch]);
        state.assume(state.func[branch].args[0], false, 0);
    }

    /// Gives the marker for [`merge`](Self::merge).
    pub fn end_if(&self) -> Value {
        let state = &mut *self.0.borrow_mut();
        state.close(Op::EndIf, &[state.region])
    }

    /// The value of the arm that ran. All merges come right after their `end_if`.
    pub fn merge(&self, end: Value, then: Value, otherwise: Value) -> Value {
        let state = &mut *self.0.borrow_mut();
        state.fold_merge(end, then, otherwise).unwrap_or_else(|| {
            let func = &state.func;
            let condition = func[func[func[end].args[0]].args[0]].args[0];
            let uniform = [condition, then, otherwise].iter().all(|&value| func[value].uniform);
            state.push(Op::Merge, func[then].ty, &[then, otherwise, end], 0, uniform)
        })
    }

    pub fn begin_loop(&self, exec: Value) {
        let state = &mut *self.0.borrow_mut();
        state.region = state.push(Op::Loop, Type::Void, &[exec], 0, true);
    }

    /// A value that the loop carries. All come right after `begin_loop`, so make `first` before.
    pub fn param(&self, first: Value, uniform: bool, imm: u64) -> Value {
        let state = &mut *self.0.borrow_mut();
        let param = state.func.insts.next_key();
        state.push(Op::Param, state.func[first].ty, &[first, param], imm, uniform)
    }

    /// Sets what a parameter holds in the next iteration; by default it does not change.
    pub fn set_next(&self, param: Value, next: Value) {
        self.0.borrow_mut().func.insts[param].args[1] = next;
    }

    /// Gives the marker for [`exit`](Self::exit).
    pub fn end_loop(&self, again: Value) -> Value {
        let state = &mut *self.0.borrow_mut();
        state.close(Op::Repeat, &[state.resolve(again), state.region])
    }

    /// Appends an instruction of another function, even a marker, with `args` as its operands.
    /// A `param` still needs its [`set_next`](Self::set_next).
    pub fn copy(&self, inst: &Inst, args: [Value; 4]) -> Value {
        let [x, y, z, _] = args;
        match inst.op {
            Op::Entry => {}
            Op::If => self.begin_if(x),
            Op::Else => self.begin_else(),
            Op::Loop => self.begin_loop(Value::TRUE),
            Op::EndIf => return self.end_if(),
            Op::Merge => return self.merge(z, x, y),
            Op::Param => return self.param(x, inst.uniform, inst.imm),
            Op::Repeat => return self.end_loop(x),
            Op::Exit => return self.exit(y, x),
            Op::Const => return self.constant(inst.ty, inst.imm),
            Op::Undef => return self.undef(inst.ty),
            op => return self.emit(op, inst.ty, &args[..inst.operands().len()], inst.imm),
        }
        Value::ENTRY
    }

    /// Takes a value out of the loop. All exits come right after their `end_loop`.
    pub fn exit(&self, repeat: Value, value: Value) -> Value {
        let state = &mut *self.0.borrow_mut();
        if state.is_visible(value) {
            return value;
        }
        state.fold_exit(repeat, value).unwrap_or_else(|| {
            let Inst { ty, uniform, .. } = state.func[value];
            let uniform = uniform && state.func[state.func[repeat].args[0]].uniform;
            state.push(Op::Exit, ty, &[value, repeat], 0, uniform)
        })
    }
}

impl State {
    #[inline]
    fn push(&mut self, op: Op, ty: Type, operands: &[Value], imm: u64, uniform: bool) -> Value {
        let args = std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Value::ENTRY));
        let region = if op.class() == Class::Constant { Value::ENTRY } else { self.region };
        self.append(Inst { op, ty, uniform, arg_count: operands.len() as u8, region, args, imm })
    }

    #[inline]
    fn append(&mut self, inst: Inst) -> Value {
        self.func.offsets.push(self.offset);
        self.func.insts.push(inst)
    }

    /// Ends the current region with a marker.
    fn close(&mut self, op: Op, operands: &[Value]) -> Value {
        let opener = self.region;
        while let Some((condition, _)) = self.assumptions.pop_if(|(_, region)| *region == opener) {
            self.known[condition] = Value::ENTRY;
        }
        self.region = self.func[opener].region;
        let closer = self.push(op, Type::Void, operands, 0, true);
        self.func.insts[opener].imm = closer.index() as u64;
        closer
    }

    #[inline]
    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let next = self.func.insts.next_key();
        let value = match (ty, self.small_constants.get_mut(bits.min(1 << 16) as usize)) {
            (Type::Bool, _) => return Value::from_bool(bits != 0),
            (Type::B32, Some(slot)) if *slot != Value::ENTRY => return *slot,
            (Type::B32, Some(slot)) => {
                *slot = next;
                next
            }
            _ => *self.constants.entry((ty, bits)).or_insert(next),
        };
        if value == next { self.push(Op::Const, ty, &[], bits, true) } else { value }
    }

    pub(super) fn vector(&mut self, words: &[Value]) -> Value {
        match *words {
            [word] => word,
            _ => self.emit(Op::Vector, Type::words(words.len()), words, 0),
        }
    }

    #[inline]
    pub(super) fn op(&mut self, op: Op, args: &[Value]) -> Value {
        let ty = match op.result() {
            Slot::Bool => Type::Bool,
            Slot::B32 => Type::B32,
            Slot::B64 => Type::B64,
            Slot::Tuple => Type::Tuple,
            Slot::N | Slot::T => self.func[args[usize::from(op == Op::Select)]].ty,
            Slot::Void | Slot::Free | Slot::Rest => Type::Void,
        };
        self.emit(op, ty, args, 0)
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type, operands: &[Value], imm: u64) -> Value {
        let class = op.class();
        let mut args = [Value::ENTRY; 4];
        let mut uniform = true;
        let mut constants = 0;
        for (at, arg) in args.iter_mut().enumerate() {
            let Some(&operand) = operands.get(at) else { break };
            let mut inst = &self.func[operand];
            *arg = operand;
            if inst.ty == Type::Bool {
                *arg = self.resolve(operand);
                inst = &self.func[*arg];
            }
            uniform &= inst.uniform;
            constants |= u32::from(inst.op == Op::Const) << at;
        }
        match class {
            Class::Pure | Class::Commutative if constants + 1 == 1 << operands.len() => {
                let bits = args.map(|arg| self.func[arg].imm);
                let bits = evaluate(op, self.func[args[0]].ty, bits, self.func.setup.denormals);
                return self.constant(ty, bits);
            }
            // A constant goes second, so that rules look for it there alone.
            Class::Commutative if (constants & 1, args[0]) > (constants >> 1 & 1, args[1]) => {
                args.swap(0, 1);
            }
            Class::Reduction => uniform = true,
            Class::LaneInput | Class::Exchange => uniform = false,
            Class::Read | Class::Effect => {
                if op.is_predicated() && args[0] == Value::FALSE {
                    return self.zero(ty);
                }
                // A wave-wide read has no predicate; any other may see memory of the lane's own.
                uniform &= class == Class::Read && !op.is_predicated();
                return self.push(op, ty, &args[..operands.len()], imm, uniform);
            }
            _ => {}
        }
        let arg_count = operands.len() as u8;
        let inst = Inst { op, ty, uniform, arg_count, region: self.region, args, imm };
        match self.fold(&inst) {
            Some(value) => value,
            None => self.share(inst),
        }
    }

    fn zero(&mut self, ty: Type) -> Value {
        match ty {
            Type::Void | Type::Tuple => Value::ENTRY,
            Type::Bool | Type::B32 | Type::B64 => self.constant(ty, 0),
            _ => self.vector(&[Value::ZERO; 4][..ty.word_count()]),
        }
    }

    /// An equal instruction that is visible here, or else a new one.
    #[inline]
    fn share(&mut self, inst: Inst) -> Value {
        let [a, b, c, d] = inst.args.map(|arg| u64::from(arg.as_u32()));
        let key = (a ^ b << 14 ^ c << 28 ^ d << 36 ^ (inst.op as u64) << 48)
            .wrapping_add(inst.imm.wrapping_mul(0x2545_f491));
        let slot =
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize & (self.recent.len() - 1);
        let candidate = self.recent[slot];
        let other = &self.func[candidate];
        let same = other.args == inst.args
            && (other.op, other.ty, other.imm) == (inst.op, inst.ty, inst.imm);
        if same && self.is_visible(candidate) {
            return self.resolve(candidate);
        }
        let value = self.append(inst);
        self.recent[slot] = value;
        value
    }

    /// A region is open until its marker knows its closer.
    #[inline]
    pub(super) fn is_visible(&self, value: Value) -> bool {
        self.func[self.func[value].region].imm == 0
    }

    #[inline]
    pub(super) fn resolve(&self, condition: Value) -> Value {
        match self.known[condition] {
            Value::ENTRY => condition,
            constant => constant,
        }
    }

    /// Records what holds in the current region.
    fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        let Inst { op, args: [a, b, ..], .. } = self.func[condition];
        if depth > 4 || op == Op::Const || self.known[condition] != Value::ENTRY {
            return;
        }
        self.known[condition] = Value::from_bool(truth);
        self.assumptions.push((condition, self.region));
        match (op, truth) {
            (Op::Not, _) => self.assume(a, !truth, depth + 1),
            (Op::And, true) | (Op::Or, false) => {
                self.assume(a, truth, depth + 1);
                self.assume(b, truth, depth + 1);
            }
            _ => {}
        }
    }
}
