//! Finds where the lanes of a wave may talk through memory with no barrier in between.
//!
//! A wave's accesses happen in program order, so guests need no barrier within a wave, and
//! compilers drop those of a group that is one wave. Host invocations have no such order.

use cranelift_entity::EntityRef;

use super::address::{Affine, Reader};
use crate::ir::{
    Access, AtomicOp, Class, Function, GuestAccess, ImageForm, ImageOption, Inst, Memory, Op,
    Space, Type, Update, Value,
};
use crate::passes::lanes::Lanes;

/// Past this many accesses in one list, they are summed up, which keeps the cost linear.
const MAX_TOUCHES: usize = 48;

/// The accesses that must wait for earlier ones of other lanes.
#[derive(Debug, Default)]
pub struct Hazards {
    /// In order.
    waits: Vec<Value>,
}

impl Hazards {
    pub fn find(func: &Function, lanes: &Lanes) -> Self {
        // In a larger group, the compiler has left every barrier that buffers need.
        let is_one_wave = func.setup.modes.has_workgroups()
            && (2..=func.setup.lanes).contains(&func.setup.threads());
        let matters = |inst: &Inst| share(inst).is_some() || is_one_wave && synchronises(inst);
        if !func.iter().any(|(_, inst)| matters(inst)) {
            return Self::default();
        }
        let mut is_used = vec![false; func.len()];
        for operand in func.iter().flat_map(|(_, inst)| inst.args) {
            is_used[operand.index()] = true;
        }
        let mut search = Search {
            func,
            reader: Reader::new(func, lanes.has_idle_spares()),
            is_one_wave,
            is_used,
            path: Path::default(),
            branches: Vec::new(),
            loops: Vec::new(),
            waits: Vec::new(),
        };
        func.iter().for_each(|(value, inst)| search.visit(value, inst));
        search.waits.sort_unstable();
        Self { waits: search.waits }
    }

    /// The first of them. If there is one, the shader needs its waves.
    pub fn first(&self) -> Option<Value> {
        self.waits.first().copied()
    }

    /// Whether a wave barrier must come before `value`.
    #[inline]
    pub fn waits(&self, value: Value) -> bool {
        self.waits.binary_search(&value).is_ok()
    }
}

/// The data share that an instruction touches.
#[inline]
fn share(inst: &Inst) -> Option<Memory> {
    let memory = match inst.op {
        Op::Load | Op::Store | Op::Atomic => Access::from_immediate(inst.imm).memory,
        Op::ShareAtomic => Update::on_memory(inst.imm).1,
        _ => return None,
    };
    matches!(memory, Memory::Shared | Memory::Gds).then_some(memory)
}

/// Whether it is how a compiler has a wave see what its other lanes wrote to a buffer.
#[inline]
fn synchronises(inst: &Inst) -> bool {
    let access = || GuestAccess::from_immediate(inst.imm);
    inst.op == Op::Fence
        || inst.op == Op::GuestLoad && access().coherent && access().space != Space::Scratch
        || inst.op == Op::GuestImageRead
            && ImageForm::from_immediate(inst.imm).has(ImageOption::Coherent)
}

/// Whether it writes a buffer or an image.
fn writes_device(inst: &Inst) -> bool {
    match inst.op {
        Op::GuestStore | Op::GuestAtomic => {
            GuestAccess::from_immediate(inst.imm).space != Space::Scratch
        }
        Op::Print => false,
        op => op.class() == Class::Effect && op.is_predicated() && !op.has_access(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    /// An atomic whose result is unused, and which commutes with others like it.
    Tally(Update, Type),
}

/// An access, or the sum of several.
#[derive(Clone, Copy, PartialEq)]
struct Touch {
    /// The first and the last of the instructions.
    values: [Value; 2],
    /// [`Memory::Device`] stands for all buffers and images.
    memory: Memory,
    kind: Kind,
    index: Affine,
    words: i32,
    /// The first and the last word that any lane may touch.
    range: [u32; 2],
    /// A condition of the access that holds in one lane at most.
    only_if: Option<Value>,
}

impl Touch {
    fn conflicts(&self, later: &Self, func: &Function) -> bool {
        let order_matters = match self.memory {
            Memory::Device => (self.kind, later.kind) == (Kind::Write, Kind::Read),
            _ => self.kind != later.kind || self.kind == Kind::Write,
        };
        order_matters
            && self.memory == later.memory
            && self.range[0] <= later.range[1]
            && later.range[0] <= self.range[1]
            && (self.only_if.is_none() || self.only_if != later.only_if)
            && self.index.may_meet(later.index, 1 - self.words..=later.words - 1, &func.setup)
    }

    fn in_any_iteration(self, header: Value) -> Self {
        let only_if = self.only_if.filter(|&condition| condition < header);
        Self { index: self.index.in_any_iteration(header), only_if, ..self }
    }
}

fn hull<T: Ord + Copy>(a: [T; 2], b: [T; 2]) -> [T; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Adds a touch to a list. A full list has room for just one more of each memory and kind.
fn record(list: &mut Vec<Touch>, touch: Touch) {
    let place = |touch: &Touch| Touch { values: [Value::ENTRY; 2], ..*touch };
    if let Some(same) = list.iter_mut().find(|known| place(known) == place(&touch)) {
        same.values = hull(same.values, touch.values);
        return;
    }
    let mut sums = list.iter_mut().skip(MAX_TOUCHES);
    match sums.find(|sum| (sum.memory, sum.kind) == (touch.memory, touch.kind)) {
        Some(sum) => {
            (sum.values, sum.range) =
                (hull(sum.values, touch.values), hull(sum.range, touch.range));
            (sum.index, sum.only_if) = (sum.index.either(touch.index), None);
            sum.words = sum.words.max(touch.words);
        }
        None => list.push(touch),
    }
}

/// What has happened since the last barrier, on any path to a place.
#[derive(Clone, Default)]
struct Path {
    touches: Vec<Touch>,
    /// The start of the innermost loop is among it.
    is_from_header: bool,
}

impl Path {
    fn clear(&mut self) {
        self.touches.clear();
        self.is_from_header = false;
    }
}

struct Loop {
    /// The accesses that an iteration can reach before its first barrier.
    leading: Vec<Touch>,
    was_from_header: bool,
}

struct Search<'a> {
    func: &'a Function,
    reader: Reader<'a>,
    is_one_wave: bool,
    is_used: Vec<bool>,
    path: Path,
    /// For each open `if`, the path into its `else`, and later the path out of its first arm.
    branches: Vec<Path>,
    loops: Vec<Loop>,
    waits: Vec<Value>,
}

impl Search<'_> {
    fn visit(&mut self, value: Value, inst: &Inst) {
        match inst.op {
            Op::If => self.branches.push(self.path.clone()),
            Op::Else => {
                std::mem::swap(self.branches.last_mut().expect("regions nest"), &mut self.path)
            }
            Op::EndIf => {
                let other = self.branches.pop().expect("regions nest");
                self.path.is_from_header |= other.is_from_header;
                other.touches.into_iter().for_each(|touch| record(&mut self.path.touches, touch));
            }
            Op::Loop => {
                let was_from_header = std::mem::replace(&mut self.path.is_from_header, true);
                self.loops.push(Loop { leading: Vec::new(), was_from_header });
            }
            Op::Repeat => self.close_loop(inst.args[1]),
            Op::Barrier => self.path.clear(),
            _ => self.touch(value, inst).into_iter().for_each(|touch| self.access(touch)),
        }
    }

    fn access(&mut self, touch: Touch) {
        if self.path.touches.iter().any(|earlier| earlier.conflicts(&touch, self.func)) {
            self.waits.push(touch.values[0]);
            self.path.clear();
        }
        if let Some(innermost) = self.loops.last_mut().filter(|_| self.path.is_from_header) {
            record(&mut innermost.leading, touch);
        }
        record(&mut self.path.touches, touch);
    }

    /// Sets what the end of an iteration leaves against the start of the next.
    fn close_loop(&mut self, header: Value) {
        let func = self.func;
        let Loop { mut leading, was_from_header } = self.loops.pop().expect("regions nest");
        // What a wait comes before, on every path. Only the first of those needs one.
        let mut covered = 0..0;
        leading.retain(|later| {
            let mut inside = self.path.touches.iter().filter(|touch| touch.values[1] > header);
            if !inside.any(|earlier| earlier.in_any_iteration(header).conflicts(later, func)) {
                return true;
            }
            for value in (later.values[0].index()..=later.values[1].index()).map(Value::new) {
                let inst = &func[value];
                if !covered.contains(&value.index())
                    && (inst.op.is_predicated() || inst.op == Op::Fence)
                {
                    self.waits.push(value);
                    covered = value.index()..func[inst.region].closer().index();
                }
            }
            false
        });
        self.path.is_from_header &= was_from_header;
        if let Some(outer) = self.loops.last_mut().filter(|_| was_from_header) {
            leading.into_iter().for_each(|touch| record(&mut outer.leading, touch));
        }
    }

    #[inline]
    fn touch(&self, value: Value, inst: &Inst) -> Option<Touch> {
        let anywhere = |memory, kind| Touch {
            values: [value; 2],
            memory,
            kind,
            index: Affine::UNKNOWN,
            words: 1,
            range: [0, u32::MAX],
            only_if: None,
        };
        let Some(memory) = share(inst) else {
            let is_read = synchronises(inst);
            return (self.is_one_wave && (is_read || writes_device(inst)))
                .then(|| anywhere(Memory::Device, if is_read { Kind::Read } else { Kind::Write }));
        };
        let (func, [active, index, data, _]) = (self.func, inst.args);
        let words = if inst.op == Op::Load { inst.ty } else { func[data].ty }.word_count() as u32;
        let [first, last] = self.reader.range_of(index);
        Some(Touch {
            index: self.reader.affine_of(index),
            words: words as i32,
            range: [first, last.saturating_add(words - 1)],
            only_if: self.one_lane_condition(active, 4),
            ..anywhere(memory, self.kind(value, inst))
        })
    }

    fn kind(&self, value: Value, inst: &Inst) -> Kind {
        use AtomicOp::{Add, CompareSwap, Sub, Swap};
        match inst.op {
            Op::Load => Kind::Read,
            Op::ShareAtomic if !self.is_used[value.index()] => {
                match Update::on_memory(inst.imm).0 {
                    Update::Native(Swap | CompareSwap) => Kind::Write,
                    Update::Native(Sub) => Kind::Tally(Update::Native(Add), inst.ty),
                    update @ (Update::Native(_) | Update::FMin | Update::FMax) => {
                        Kind::Tally(update, inst.ty)
                    }
                    _ => Kind::Write,
                }
            }
            _ => Kind::Write,
        }
    }

    /// A condition that `active` implies and that picks out one lane, such as `thread == 0`.
    fn one_lane_condition(&self, active: Value, depth: u32) -> Option<Value> {
        let (func, [x, y, ..]) = (self.func, self.func[active].args);
        match func[active].op {
            Op::And if depth > 0 => {
                [x, y].into_iter().find_map(|part| self.one_lane_condition(part, depth - 1))
            }
            Op::Launched => (func.setup.threads() == 1).then_some(active),
            Op::IEq if func[x].ty == Type::B32 => {
                let gap = self.reader.affine_of(x).minus(self.reader.affine_of(y));
                (!gap.may_meet(gap, 0..=0, &func.setup)).then_some(active)
            }
            _ => None,
        }
    }
}
