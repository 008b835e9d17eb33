//! Which scalar registers may still be read, and whether as numbers or as lane masks.
//!
//! The lifter merges only those forms. A wrong form costs a conversion, never a wrong result.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::{Flow, Step};
use crate::front::amd::isa::{
    Control, HardwareField, HardwareRegister, Instruction, Kind, Operand, Registers, Salu,
    ScalarInst, Sgpr, Smem, Special, Type, Usage, Valu, Vgpr,
};
use crate::front::amd::probes::{Probes, Register};
use crate::front::amd::variables::{Bits, Live, Variable};
use crate::front::structure::{Block, Role, Statement};
use crate::{Isa, WaveSize};

/// The registers that a fork's stack can reach.
const FORK_STACK: Range<u8> = 0..32;

/// Which side results of an instruction may be read later.
#[derive(Clone, Copy, Default)]
pub struct Needed {
    pub scc: bool,
    pub scalar_result: bool,
}

/// The registers that some code may change.
#[derive(Clone, Copy, Default)]
pub struct Writes {
    pub scalars: Bits,
    pub vectors: Bits,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    ReadNumber,
    ReadMask,
    /// A move or bitwise operation needs its sources in the forms that its result is needed in.
    ReadForResult,
    Write,
    PartialWrite,
    WriteScc,
}

/// What a step does with some registers that lie in one word of a set.
#[derive(Clone, Copy)]
struct Use {
    step: u32,
    action: Action,
    word: u8,
    registers: u64,
}

#[derive(Clone, Default)]
struct Summary {
    uses: Range<usize>,
    writes: Writes,
    live_in: Live,
    live_out: Option<Live>,
}

pub struct Liveness {
    blocks: SecondaryMap<Block, Summary>,
    needed: Vec<Needed>,
    /// One past the highest vector register that an instruction names.
    pub vector_count: usize,
}

/// Lists what the instructions of one block after another do with registers.
struct Scan {
    wave: WaveSize,
    uses: Vec<Use>,
    writes: Writes,
    step: u32,
    vector_count: usize,
    /// Whether a vector instruction may be skipped, and so leave its scalar results as they were.
    may_skip: bool,
}

impl Liveness {
    /// `order` has the reachable blocks, with few edges going back.
    pub fn new(flow: &Flow, order: &[Block], wave: WaveSize, probes: Option<&Probes>) -> Self {
        let uses = Vec::with_capacity(flow.steps.len() * 3 / 2);
        let may_skip = flow.steps.iter().any(may_start_skipping);
        let mut scan =
            Scan { may_skip, wave, uses, writes: Writes::default(), step: 0, vector_count: 3 };
        let mut blocks: SecondaryMap<Block, Summary> =
            SecondaryMap::with_capacity(flow.graph.nodes.len());
        for &block in order {
            let first = scan.uses.len();
            scan.block(flow, block, probes);
            blocks[block].uses = first..scan.uses.len();
            blocks[block].writes = std::mem::take(&mut scan.writes);
        }
        let needed = vec![Needed::default(); flow.steps.len() + 1];
        let mut liveness = Self { blocks, needed, vector_count: scan.vector_count };
        let always = Live::always(wave);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in order.iter().rev() {
                let successors = flow.graph.successors(block).iter();
                let live =
                    successors.fold(always, |live, &next| live | liveness.blocks[next].live_in);
                let summary = &mut liveness.blocks[block];
                if summary.live_out.replace(live) != Some(live) {
                    let live = transfer(
                        &scan.uses[summary.uses.clone()],
                        live,
                        always,
                        &mut liveness.needed,
                    );
                    summary.live_in = summary.live_in | live;
                    changed = true;
                }
            }
        }
        liveness
    }

    pub fn live_in(&self, block: Block) -> Live {
        self.blocks[block].live_in
    }

    pub fn live_out(&self, block: Block) -> Live {
        self.blocks[block].live_out.unwrap_or_default()
    }

    pub fn writes(&self, block: Block) -> Writes {
        self.blocks[block].writes
    }

    /// What each loop may change, by its header.
    pub fn loop_writes(&self, statements: &[Statement]) -> SecondaryMap<Block, Writes> {
        let mut loops: SecondaryMap<Block, Writes> = SecondaryMap::new();
        let mut headers = Vec::new();
        for &statement in statements {
            let writes = match statement {
                Statement::Run(block) => self.writes(block),
                Statement::Repeat(_) => loops[headers.pop().unwrap_or_default()],
                Statement::Loop(header) => {
                    headers.push(header);
                    continue;
                }
                _ => continue,
            };
            if let Some(&header) = headers.last() {
                loops[header].scalars |= writes.scalars;
                loops[header].vectors |= writes.vectors;
            }
        }
        loops
    }

    #[inline]
    pub fn needed(&self, step: usize) -> Needed {
        self.needed[step]
    }
}

/// What is live before `uses`, given what is live after.
fn transfer(uses: &[Use], mut live: Live, mut always: Live, needed: &mut [Needed]) -> Live {
    // The forms in which the results of the current step are needed.
    let (mut step, mut as_number, mut as_mask) = (u32::MAX, false, false);
    for &Use { step: at, action, word, registers } in uses.iter().rev() {
        if at != step {
            (step, as_number, as_mask) = (at, false, false);
        }
        let needed = &mut needed[at as usize];
        let (numbers, masks) = (live.numbers.word_mut(word), live.masks.word_mut(word));
        match action {
            Action::ReadNumber => *numbers |= registers,
            Action::ReadMask => *masks |= registers,
            Action::ReadForResult => {
                if as_mask {
                    *masks |= registers;
                }
                if as_number || needed.scc && !as_mask {
                    *numbers |= registers;
                }
            }
            Action::WriteScc => {
                needed.scc = *numbers & registers != 0;
                *numbers &= !registers;
            }
            Action::Write | Action::PartialWrite => {
                as_number |= *numbers & registers != 0;
                as_mask |= *masks & registers != 0;
                needed.scalar_result = as_number || as_mask;
                if action == Action::Write {
                    *numbers &= !registers;
                    *masks &= !registers | *always.masks.word_mut(word);
                }
            }
        }
    }
    live
}

impl Scan {
    fn block(&mut self, flow: &Flow, block: Block, probes: Option<&Probes>) {
        self.step = flow.steps.len() as u32;
        match flow.graph.nodes[block].role {
            Role::Choose(_) => self.hidden(Variable::SELECTOR, Action::Write),
            Role::Below(_) => self.hidden(Variable::SELECTOR, Action::ReadNumber),
            Role::Code if let Some(probes) = probes => {
                for index in flow.bodies[block].steps.clone() {
                    self.step = index as u32;
                    self.probed(&flow.steps[index], probes);
                }
            }
            Role::Code => {
                for index in flow.bodies[block].steps.clone() {
                    self.step = index as u32;
                    self.instruction(&flow.steps[index]);
                }
            }
        }
    }

    /// An instruction, and the reads of what is printed before it and after it.
    #[cold]
    fn probed(&mut self, step: &Step, probes: &Probes) {
        let read = |scan: &mut Self, register: &Register| match *register {
            Register::Scalar(sgpr) => scan.record(Action::ReadNumber, sgpr.0, 1),
            Register::Scc => scan.hidden(Variable::SCC, Action::ReadNumber),
            Register::Vector(vgpr) => scan.vector_count = scan.vector_count.max(vgpr.index() + 1),
        };
        probes.before(step).flatten().for_each(|register| read(self, register));
        self.instruction(step);
        probes.after(step).iter().for_each(|register| read(self, register));
    }

    #[inline]
    fn record(&mut self, action: Action, first: u8, count: u8) {
        let run = ((1u128 << count) - 1) << (first % 64);
        self.record_word(action, first / 64, run as u64);
        if run >> 64 != 0 {
            self.record_word(action, first / 64 + 1, (run >> 64) as u64);
        }
    }

    #[inline]
    fn record_word(&mut self, action: Action, word: u8, registers: u64) {
        if matches!(action, Action::Write | Action::PartialWrite | Action::WriteScc) {
            *self.writes.scalars.word_mut(word) |= registers;
        }
        self.uses.push(Use { step: self.step, action, word, registers });
    }

    fn hidden(&mut self, variable: Variable, action: Action) {
        self.record(action, variable.0 as u8, 1);
    }

    fn read_and_change(&mut self, registers: Range<u8>) {
        for action in [Action::ReadNumber, Action::PartialWrite] {
            registers.clone().for_each(|register| self.record(action, register, 1));
        }
    }

    fn instruction(&mut self, Step { inst, .. }: &Step) {
        let (action, mask_source) = self.read_forms(inst);
        self.implicit(inst);
        inst.for_each_register(
            self.wave,
            #[inline(always)]
            |registers, usage| match (registers, usage) {
                (Registers::Vector { first, count }, _) => {
                    self.vector_count = self.vector_count.max(first.index() + usize::from(count));
                    if usage != Usage::Read {
                        (0..count).for_each(|n| self.writes.vectors.insert(first.0 + n));
                    }
                }
                // EXEC is always live.
                (Registers::Scalar { first: Sgpr::EXEC, count }, Usage::Read)
                    if u32::from(count) * 32 <= self.wave.lanes() => {}
                (Registers::Scalar { first, count }, Usage::Read) => {
                    let is_mask = Some(first) == mask_source;
                    self.record(if is_mask { Action::ReadMask } else { action }, first.0, count);
                }
                (Registers::Scalar { first, count }, Usage::Write) if !self.may_skip => {
                    self.record(Action::Write, first.0, count)
                }
                (Registers::Scalar { first, count }, _) => {
                    self.record(Action::PartialWrite, first.0, count)
                }
                (Registers::Scc, Usage::Read) => self.hidden(Variable::SCC, Action::ReadNumber),
                (Registers::Scc, _) => self.hidden(Variable::SCC, Action::WriteScc),
            },
        );
    }

    /// How an instruction reads its scalar sources, and one that it reads as a mask regardless.
    #[inline]
    fn read_forms(&self, inst: &Instruction) -> (Action, Option<Sgpr>) {
        match &inst.kind {
            Kind::Valu(valu) => match valu.src[2] {
                _ if valu.op == Valu::DivFmas => (Action::ReadNumber, Some(Sgpr::VCC)),
                Operand::Scalar(mask) if inst.signature().sources[2] == Type::Mask => {
                    (Action::ReadNumber, Some(mask))
                }
                _ => (Action::ReadNumber, None),
            },
            Kind::Salu(salu) => {
                let is_mask_wide =
                    u32::from(inst.signature().result.dwords()) * 32 == self.wave.lanes();
                let action = match salu.op {
                    Salu::Mov | Salu::Select => Action::ReadForResult,
                    Salu::Bitwise(_)
                        if is_mask_wide && salu.src.contains(&Operand::Scalar(Sgpr::EXEC)) =>
                    {
                        Action::ReadMask
                    }
                    Salu::Wqm if is_mask_wide => Action::ReadMask,
                    Salu::Bitwise(_) | Salu::Not | Salu::SaveExec(_) | Salu::WriteExec(_)
                        if is_mask_wide =>
                    {
                        Action::ReadForResult
                    }
                    _ => Action::ReadNumber,
                };
                (
                    action,
                    salu.src.contains(&Operand::Special(Special::VccZero)).then_some(Sgpr::VCC),
                )
            }
            Kind::Control(control) if matches!(control.op, Control::Branch(_)) => {
                (Action::ReadMask, None)
            }
            _ => (Action::ReadNumber, None),
        }
    }

    /// Hidden state, and the registers that an index may reach.
    #[inline]
    fn implicit(&mut self, inst: &Instruction) {
        match &inst.kind {
            Kind::Control(control) => match control.op {
                Control::Fork | Control::ForkIndirect | Control::Join => {
                    self.read_and_change(FORK_STACK);
                    self.hidden(Variable::FORK_DEPTH, Action::PartialWrite);
                    self.hidden(Variable::SELECTOR, Action::Write);
                }
                Control::SetPc
                | Control::SwapPc
                | Control::SubvectorLoopBegin
                | Control::SubvectorLoopEnd => {
                    self.hidden(Variable::SELECTOR, Action::Write);
                }
                Control::GetReg | Control::SetReg => self.hardware_register(inst.isa(), control),
                Control::SetVskip => self.hidden(Variable::VSKIP, Action::PartialWrite),
                _ => {}
            },
            Kind::Smem(smem) if matches!(smem.op, Smem::Time | Smem::RealTime) => {
                self.hidden(Variable::CLOCK_READINGS, Action::PartialWrite);
            }
            Kind::Salu(_) if inst.relative().is_some() => self.read_and_change(0..Sgpr::VCC.0),
            Kind::Valu(valu) if inst.relative().is_some() => {
                for operand in [valu.dst, valu.src[0]] {
                    let Operand::Vector(first) = operand else { continue };
                    self.vector_count = self.vector_count.max(first.index() + 1);
                    (first.index()..Vgpr::COUNT)
                        .for_each(|index| self.writes.vectors.insert(index as u8));
                }
            }
            _ => {}
        }
    }

    fn hardware_register(&mut self, isa: Isa, inst: &ScalarInst<Control>) {
        use HardwareRegister::*;
        let register = HardwareRegister::new(isa, HardwareField::new(inst.immediate).register);
        let changed: &[Variable] = match (inst.op, register) {
            (Control::SetReg, Some(FlatScratchLow | FlatScratchHigh)) => &Variable::FLAT_SCRATCH,
            _ if sets_top_of_mode(isa, inst) => &[Variable::VSKIP, Variable::FORK_DEPTH],
            (Control::GetReg, Some(ShaderCycles)) => &[Variable::CLOCK_READINGS],
            (Control::GetReg, Some(Status)) => {
                self.hidden(Variable::SCC, Action::ReadNumber);
                return self.record(Action::ReadMask, Sgpr::VCC.0, (self.wave.lanes() / 32) as u8);
            }
            _ => &[],
        };
        changed.iter().for_each(|&variable| self.hidden(variable, Action::PartialWrite));
    }
}

/// Whether an instruction writes the bits of GCN's `MODE` that hold `VSKIP` and the fork depth.
fn sets_top_of_mode(isa: Isa, inst: &ScalarInst<Control>) -> bool {
    let HardwareField { register, offset, width } = HardwareField::new(inst.immediate);
    let is_mode = HardwareRegister::new(isa, register) == Some(HardwareRegister::Mode);
    isa != Isa::Rdna2 && inst.op == Control::SetReg && is_mode && offset + width > 28
}

/// Whether an instruction can switch the vector instructions after it off.
fn may_start_skipping(Step { inst, .. }: &Step) -> bool {
    matches!(&inst.kind, Kind::Control(control)
        if control.op == Control::SetVskip || sets_top_of_mode(inst.isa(), control))
}
