//! One subgroup, whose lanes run in step and reconverge after each `if` and loop.

use cranelift_entity::EntityRef;

use super::allocation::{Allocation, exits};
use super::images::Lane;
use super::lanes::{LaneSet, Mask, bits};
use super::memory::{store, update};
use super::order::Order;
use super::registers::{Registers, Words, join, split};
use super::{POISON, Workgroup};
use crate::ir::{Access, Class, Function, ImageCall, Inst, Memory, Op, Type, Value, evaluate};

/// What it costs to fetch an instruction, and to reach memory in one lane.
const STEPS_PER_INSTRUCTION: usize = 4;
const STEPS_PER_ACCESS: usize = 4;
const STEPS_PER_TEXEL: usize = 64;
/// It also bounds the memory that a loop without end can fill with lines.
const STEPS_PER_LINE: usize = 2048;

pub struct Subgroup<'a> {
    func: &'a Function,
    index: u32,
    size: u32,
    registers: Registers<'a>,
    /// The lanes that hold a thread.
    launched: Mask,
    /// Never empty.
    active: LaneSet,
    next: usize,
    regions: Vec<Region>,
    /// What a memory operation gives, lane by lane.
    results: Vec<Words>,
    order: Option<Order<'a>>,
}

/// An `if` or a loop that is being run.
struct Region {
    /// The lanes that entered it, and go on together after it.
    entered: Mask,
    /// The lanes that wait for the `else`.
    waiting: Mask,
}

impl<'a> Subgroup<'a> {
    pub fn new(
        func: &'a Function,
        allocation: &'a Allocation,
        index: u32,
        size: u32,
        checks_order: bool,
    ) -> Self {
        let threads = (func.setup.threads() - index * size).clamp(1, size);
        Self {
            func,
            index,
            size,
            registers: Registers::new(func, allocation, size as usize),
            launched: Mask::MAX >> (Mask::BITS - threads),
            active: LaneSet::default(),
            next: 0,
            regions: Vec::new(),
            results: Vec::new(),
            order: (checks_order && func.setup.shared_words > 0).then(|| Order::new(func)),
        }
    }

    /// Sets how many lanes hold a vertex or a pixel.
    pub fn launch(&mut self, lanes: u32) {
        self.launched = Mask::MAX >> (Mask::BITS - lanes);
    }

    pub fn start(&mut self) {
        self.next = 0;
        self.active.set(self.launched);
        self.pass_barrier();
    }

    fn pass_barrier(&mut self) -> usize {
        if let Some(order) = &mut self.order {
            order.barrier(self.active.mask());
        }
        0
    }

    /// Runs up to a barrier, which it gives, or to the end. An error comes with its instruction.
    pub fn run(&mut self, group: &mut Workgroup) -> Result<Option<Value>, (Value, String)> {
        while self.next < self.func.len() {
            let value = Value::new(self.next);
            let inst = &self.func[value];
            self.next += 1;
            let steps = self.execute(value, inst, group).map_err(|reason| (value, reason))?;
            group.steps += (STEPS_PER_INSTRUCTION + steps) as u64;
            if group.steps > group.max_steps {
                let cause = "a loop never ends, or there is too much work";
                let limit = group.max_steps;
                return Err((
                    value,
                    format!("the run is past the limit of {limit} steps: {cause}"),
                ));
            }
            if inst.op == Op::Barrier {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Gives the steps that it took, beyond those of any instruction.
    #[inline]
    fn execute(
        &mut self,
        value: Value,
        inst: &Inst,
        group: &mut Workgroup,
    ) -> Result<usize, String> {
        match inst.op.class() {
            Class::Constant => return Ok(0),
            Class::Pure | Class::Commutative => return self.compute(value, inst),
            Class::Control => return Ok(self.control(value, inst)),
            Class::Vectorwise => self.dot(value, inst),
            Class::Aggregate => self.aggregate(value, inst),
            _ if inst.op.is_of_stage() => {
                group.invocations.execute(self.func, &mut self.registers, &self.active, value)?;
            }
            _ if matches!(inst.op, Op::BufferLength | Op::UniformRow | Op::TableRow) => {
                self.fixed(value, inst, group)?
            }
            Class::WaveInput | Class::LaneInput => self.input(value, inst, group)?,
            Class::Reduction | Class::Exchange => self.cross_lane(value, inst)?,
            Class::Read | Class::Effect => return self.effect(value, inst, group),
        }
        Ok(self.active.len() / 2)
    }

    fn compute(&mut self, value: Value, inst: &Inst) -> Result<usize, String> {
        let (op, ty, denormals) = (inst.op, self.func[inst.args[0]].ty, self.func.setup.denormals);
        if matches!(op, Op::UDiv | Op::URem) {
            let divisor = self.registers.read(inst.args[1]);
            if let Some(lane) = self.active.iter().find(|&lane| divisor.at(lane) == 0) {
                return Err(format!("thread {} divides by zero", self.thread(lane)));
            }
        }
        if let (Op::UField | Op::SField | Op::InsertField, &[.., offset, count]) =
            (op, inst.operands())
        {
            let [offset, count] = [offset, count].map(|it| self.registers.read(it));
            if let Some(lane) = self.active.iter().find(|&at| offset.at(at) + count.at(at) > 32) {
                return Err(format!("thread {} has a field past its word", self.thread(lane)));
            }
        }
        let compute = |args| evaluate(op, ty, args, denormals);
        Ok(self.registers.map(value, inst.operands(), &self.active, compute))
    }

    fn control(&mut self, value: Value, inst: &Inst) -> usize {
        let (func, [a, b, ..], active) = (self.func, inst.args, self.active.mask());
        match inst.op {
            Op::If => {
                let taken = self.active.filter(self.registers.read(a));
                self.regions.push(Region { entered: active, waiting: active & !taken });
                self.enter_arm(inst, taken);
            }
            Op::Else => self.enter_arm(inst, self.innermost().waiting),
            Op::EndIf => self.reconverge(),
            Op::Merge => {
                let operands = [func.condition_of(inst), a, b];
                let select = |args| evaluate(Op::Select, Type::Bool, args, func.setup.denormals);
                return self.registers.map(value, &operands, &self.active, select);
            }
            Op::Loop => {
                self.regions.push(Region { entered: active, waiting: 0 });
                self.enter_body(value, 0);
            }
            Op::Repeat => {
                let again = self.active.filter(self.registers.read(a));
                self.take_exits(value, active & !again);
                if again == 0 {
                    self.reconverge();
                } else {
                    self.active.set(again);
                    self.enter_body(b, 1);
                }
            }
            // The markers have set params and exits.
            _ => return 0,
        }
        self.active.len() / 2
    }

    fn innermost(&self) -> &Region {
        self.regions.last().expect("the verifier pairs the markers")
    }

    fn enter_arm(&mut self, marker: &Inst, lanes: Mask) {
        match lanes {
            0 => self.next = marker.closer().index(),
            _ => self.active.set(lanes),
        }
    }

    /// Starts an iteration, with each param set to one of its two operands.
    fn enter_body(&mut self, header: Value, operand: usize) {
        let func = self.func;
        self.registers.copy_all(func.params(header).map(|it| (it, func[it].args[operand])));
        self.next = header.index() + 1;
    }

    fn take_exits(&mut self, repeat: Value, leaving: Mask) {
        for exit in exits(self.func, repeat).take_while(|_| leaving != 0) {
            let source = self.func[exit].args[0];
            if leaving == self.innermost().entered {
                self.registers.copy((exit, 0), (source, 0));
            } else {
                self.registers.copy_lanes(exit, source, leaving);
            }
        }
    }

    fn reconverge(&mut self) {
        self.active.set(self.innermost().entered);
        self.regions.pop();
    }

    fn dot(&mut self, value: Value, inst: &Inst) {
        let (length, denormals) =
            (self.func[inst.args[0]].ty.word_count(), self.func.setup.denormals);
        self.registers.set_each(value, &self.active, |registers, lane| {
            let [x, y] = [0, 1].map(|at| registers.read_words(inst.args[at], lane).map(u64::from));
            let step =
                |op, at: usize, sum| evaluate(op, Type::B32, [x[at], y[at], sum, 0], denormals);
            (1..length).fold(step(Op::FMul, 0, 0), |sum, at| step(Op::Fma, at, sum))
        });
    }

    fn aggregate(&mut self, value: Value, inst: &Inst) {
        match inst.op {
            Op::Extract => self.registers.copy((value, 0), (inst.args[0], inst.imm as usize)),
            Op::Vector => {
                for (word, &operand) in inst.operands().iter().enumerate() {
                    self.registers.copy((value, word), (operand, 0));
                }
            }
            _ => {}
        }
    }

    /// The index of a lane's thread in the workgroup.
    fn thread(&self, lane: usize) -> usize {
        (self.index * self.size) as usize + lane
    }

    fn input(&mut self, value: Value, inst: &Inst, group: &Workgroup) -> Result<(), String> {
        let (axis, first) = (inst.imm as usize, self.thread(0) as u64);
        let (registers, active) = (&mut self.registers, &self.active);
        match inst.op {
            Op::GroupId => registers.set_uniform(value, group.id[axis].into()),
            Op::GroupCount => registers.set_uniform(value, group.count[axis].into()),
            Op::WaveIndex => registers.set_uniform(value, self.index.into()),
            Op::LaneId => registers.set_each(value, active, |_, lane| lane as u64),
            Op::ThreadIndex => registers.set_each(value, active, |_, lane| first + lane as u64),
            Op::ThreadId => {
                let size = self.func.setup.group_size.map(u64::from);
                let stride: u64 = size[..axis].iter().product();
                let id = |lane| (first + lane as u64) / stride % size[axis];
                registers.set_each(value, active, |_, lane| id(lane));
            }
            op => return Err(unknown(op)),
        }
        Ok(())
    }

    fn fixed(&mut self, value: Value, inst: &Inst, group: &Workgroup) -> Result<(), String> {
        self.results.clear();
        self.results.resize(self.size as usize, [0; 4]);
        for lane in bits(self.active.mask()) {
            let operands = [0, inst.operands().len() - 1]
                .map(|at| self.registers.read(inst.args[at]).at(lane) as u32);
            self.results[lane] = (group.memories.fixed(self.func, inst, operands))
                .map_err(|place| format!("thread {} accesses {place}", self.thread(lane)))?;
        }
        self.registers.set_words(value, &self.results);
        Ok(())
    }

    fn cross_lane(&mut self, value: Value, inst: &Inst) -> Result<(), String> {
        let (registers, active, [a, b, ..]) = (&mut self.registers, &self.active, inst.args);
        let result = match inst.op {
            Op::Any => (active.filter(registers.read(a)) != 0).into(),
            Op::Ballot => ((active.filter(registers.read(a)) >> (32 * inst.imm)) as u32).into(),
            Op::ReadLane => {
                let named = registers.read(b);
                let lane = named.at(active.mask().trailing_zeros() as usize);
                if active.iter().any(|other| named.at(other) != lane) {
                    return Err("the lanes of a subgroup disagree on which one to read".into());
                }
                if !active.contains(lane) {
                    return Err(format!("subgroup {} reads its inactive lane {lane}", self.index));
                }
                registers.read(a).at(lane as usize)
            }
            Op::Shuffle => {
                registers.set_each(value, active, |registers, lane| {
                    match registers.read(b).at(lane) {
                        source if active.contains(source) => registers.read(a).at(source as usize),
                        _ => POISON.into(),
                    }
                });
                return Ok(());
            }
            op => return Err(unknown(op)),
        };
        registers.set_uniform(value, result);
        Ok(())
    }

    fn effect(
        &mut self,
        value: Value,
        inst: &Inst,
        group: &mut Workgroup,
    ) -> Result<usize, String> {
        let missing = self.launched & !self.active.mask();
        // Waves of 32 that share a wider subgroup go their own ways.
        let splits_a_wave = || {
            let wave = |mask: Mask, first: u32| (mask >> first) as u32;
            let mut firsts = (0..self.size).step_by(32);
            firsts.any(|first| wave(missing, first) != 0 && wave(self.active.mask(), first) != 0)
        };
        match inst.op {
            Op::Load | Op::Store | Op::Atomic => self.access(value, inst, group),
            Op::Barrier if missing == 0 => Ok(self.pass_barrier()),
            Op::WaveBarrier if !splits_a_wave() => Ok(self.pass_barrier()),
            op if op.is_image_call() => self.image(value, inst, group),
            Op::Barrier | Op::WaveBarrier => {
                let thread = self.thread(missing.trailing_zeros() as usize);
                Err(format!("thread {thread} does not reach this barrier with its subgroup"))
            }
            Op::Fence => Ok(0),
            Op::Print => self.print(inst, group),
            Op::HostClock => {
                self.registers.set_words(value, &[split(group.steps)]);
                Ok(0)
            }
            op => Err(unknown(op)),
        }
    }

    fn print(&self, inst: &Inst, group: &mut Workgroup) -> Result<usize, String> {
        let message = self.func.debug.as_ref().and_then(|it| it.messages.get(inst.imm as usize));
        let (message, [active, words, ..]) = (message.ok_or_else(|| unknown(inst.op))?, inst.args);
        let lanes =
            self.active.filter(self.registers.read(active)) & group.invocations.allowed(true);
        for lane in bits(lanes) {
            let words = self.func.elements(words).map(|it| self.registers.read(it).at(lane) as u32);
            group.memories.dispatch.printed.push(message.render(&words.collect::<Vec<_>>()));
        }
        Ok(STEPS_PER_LINE * lanes.count_ones() as usize)
    }

    fn image(&mut self, value: Value, inst: &Inst, group: &mut Workgroup) -> Result<usize, String> {
        let (call, registers) = (&ImageCall::of(self.func, inst), &self.registers);
        let writes = inst.op.class() == Class::Effect;
        let lanes =
            self.active.filter(registers.read(inst.args[0])) & group.invocations.allowed(writes);
        self.results.clear();
        self.results.resize(self.size as usize, [0; 4]);
        for lane in bits(lanes) {
            self.results[lane] = (Lane { inst, call, registers, lane }.run(&mut group.memories))
                .map_err(|place| format!("thread {} accesses {place}", self.thread(lane)))?;
        }
        self.registers.set_words(value, &self.results);
        Ok(STEPS_PER_TEXEL * lanes.count_ones() as usize)
    }

    fn access(
        &mut self,
        value: Value,
        inst: &Inst,
        group: &mut Workgroup,
    ) -> Result<usize, String> {
        let Access { memory, atomic, .. } = Access::from_immediate(inst.imm);
        let (registers, [predicate, index, data, _]) = (&self.registers, inst.args);
        let (predicate, index) = (registers.read(predicate), registers.read(index));
        let ty = if inst.op == Op::Store { self.func[data].ty } else { inst.ty };
        let is_uniform = inst.op == Op::Load
            && memory != Memory::Private
            && predicate.uniform().and(index.uniform()).is_some();
        let writes = inst.op != Op::Load && memory != Memory::Private;
        let lanes = self.active.filter(predicate) & group.invocations.allowed(writes);
        if let (Some(order), Memory::Shared) = (&mut self.order, memory) {
            for lane in bits(lanes) {
                let mut words = (index.at(lane)..).take(ty.word_count());
                words.try_for_each(|word| order.access(value, lane, word))?;
            }
        }
        let width = if is_uniform { 1 } else { self.size as usize };
        self.results.clear();
        self.results.resize(width, [0; 4]);
        for lane in bits(lanes).take(width) {
            let thread = self.thread(lane);
            let place = (group.memories.place(inst.op, memory, thread, index.at(lane), ty))
                .map_err(|place| format!("thread {thread} accesses {place}"))?;
            let result = &mut self.results[lane & (width - 1)];
            result.iter_mut().zip(&*place).for_each(|(result, word)| *result = *word);
            if inst.op == Op::Store {
                store(place, registers.read_words(data, lane));
            } else if inst.op == Op::Atomic {
                let operand = registers.read(data).at(lane);
                let expected = inst.operands().get(3).map_or(0, |&it| registers.read(it).at(lane));
                store(place, split(update(atomic, ty, join(place), operand, expected)));
            }
        }
        self.registers.set_words(value, &self.results);
        Ok(width + STEPS_PER_ACCESS * width.min(lanes.count_ones() as usize))
    }
}

fn unknown(op: Op) -> String {
    format!("`{}` is not an operation of the host", op.name())
}
