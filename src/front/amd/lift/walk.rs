//! Lifts a structured program, turning the guest's variables into SSA values on the way.

use cranelift_entity::SecondaryMap;

use super::Lifter;
use super::variables::{ABSENT, Checkpoint, Variable};
use crate::front::amd::flow::{Flow, IndirectJump, Liveness, Writes};
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::front::amd::variables::{Bits, Live};
use crate::front::structure::{Block, Flag, Role, Statement, Structure};
use crate::ir::{Op, Type, Value};
use crate::{Error, NoteKind, Phase};

/// An `if` or a loop that is being lifted.
enum Frame {
    /// The condition is a constant, so only one arm is lifted.
    Decided,
    /// `other_live` is for the start of the `else` arm, and then for the end of the first arm.
    If {
        checkpoint: Checkpoint,
        first_change: usize,
        other_live: Live,
    },
    Loop {
        checkpoint: Checkpoint,
        first_param: usize,
        mode: Value,
    },
}

/// A variable that a loop carries. If it is the bit of a pair, so is the next.
struct Carried {
    variable: Variable,
    is_pair: bool,
    value: Value,
}

pub struct Walk<'a, 'b> {
    lifter: &'a mut Lifter<'b>,
    flow: &'a Flow,
    structure: &'a Structure,
    liveness: &'a Liveness,
    /// What each loop may change, by its header.
    loop_writes: SecondaryMap<Block, Writes>,
    statements: std::slice::Iter<'a, Statement>,
    frames: Vec<Frame>,
    changes: Vec<(Variable, Value)>,
    carried: Vec<Carried>,
    /// What is live at the targets of the jumps that are under way.
    live: Live,
    /// Registers with a form that was merged for only some of those targets.
    half_valid: Bits,
    indirect: Vec<IndirectJump>,
}

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(
        lifter: &'a mut Lifter<'b>,
        flow: &'a Flow,
        structure: &'a Structure,
        liveness: &'a Liveness,
    ) -> Self {
        Self {
            lifter,
            flow,
            structure,
            liveness,
            loop_writes: liveness.loop_writes(&structure.statements),
            statements: structure.statements.iter(),
            frames: Vec::new(),
            changes: Vec::new(),
            carried: Vec::new(),
            live: Live::default(),
            half_valid: Bits::default(),
            indirect: Vec::new(),
        }
    }

    /// Returns the jumps to addresses in registers that it came across.
    pub fn run(mut self) -> Result<Vec<IndirectJump>, Error> {
        self.lifter.enter();
        self.lifter.settle_vgprs();
        if let Some(probes) = self.lifter.probes {
            self.lifter.trace_entry(probes);
        }
        while let Some(&statement) = self.statements.next() {
            match statement {
                Statement::Run(block) => self.block(block)?,
                Statement::If(block) => self.begin_if(self.test(block)),
                Statement::Guard(flag) => {
                    let condition = self.take_flag(flag);
                    self.begin_if(condition);
                }
                Statement::Else => self.begin_else(),
                Statement::EndIf => self.end_if(),
                Statement::Loop(header) => self.begin_loop(header),
                Statement::Repeat(flag) => self.end_loop(flag),
                Statement::Jump { target, back } => {
                    self.live = self.liveness.live_in(target);
                    if let Some(flag) = self.structure.flag(target, back) {
                        self.lifter.variables.set(Variable::flag(flag), Value::TRUE);
                    }
                }
                Statement::Stop => self.live = Live::always(self.lifter.program.wave_size),
            }
            self.lifter.b.check_size(Phase::Lift)?;
        }
        self.lifter.leave();
        Ok(self.indirect)
    }

    fn block(&mut self, block: Block) -> Result<(), Error> {
        let lifter = &mut *self.lifter;
        if self.half_valid != Bits::default() {
            lifter.drop_dead_forms(self.half_valid, self.liveness.live_in(block));
        }
        let body = &self.flow.bodies[block];
        for index in body.steps.clone() {
            lifter.needed = self.liveness.needed(index);
            match lifter.probes {
                None => lifter.step(&self.flow.steps[index])?,
                Some(probes) => lifter.probed_step(&self.flow.steps[index], probes)?,
            }
            lifter.b.check_size(Phase::Lift)?;
        }
        lifter.settle_vgprs();
        if let Some((site, address)) = body.site.zip(lifter.jump_target.take()) {
            let step = self.flow.steps[body.steps.end - 1];
            self.indirect.push(IndirectJump { site, step, address, region: lifter.b.region() });
        }
        if let Role::Choose(case) = self.flow.graph.nodes[block].role {
            lifter.variables.set(Variable::SELECTOR, lifter.b.lit(case).value);
        }
        let written = if block == Block::ENTRY {
            !Bits::default()
        } else {
            self.liveness.writes(block).scalars
        };
        lifter.make_live_forms(written, self.liveness.live_out(block));
        Ok(())
    }

    fn test(&self, block: Block) -> Value {
        match (self.flow.graph.nodes[block].role, self.flow.bodies[block].test) {
            (Role::Below(bound), _) => {
                self.lifter.sgpr(Sgpr(Variable::SELECTOR.0 as u8)).lt(bound).value
            }
            (_, test) => test.map_or(Value::TRUE, |test| self.lifter.test(test).value),
        }
    }

    fn take_flag(&mut self, flag: Flag) -> Value {
        let condition = self.lifter.variables.get(Variable::flag(flag));
        self.lifter.variables.set(Variable::flag(flag), Value::FALSE);
        condition
    }

    fn begin_if(&mut self, condition: Value) {
        let frame = match self.lifter.b.resolve(condition) {
            Value::TRUE => Frame::Decided,
            Value::FALSE => {
                self.skip_arm();
                Frame::Decided
            }
            _ => {
                self.lifter.b.begin_if(condition);
                let checkpoint = self.lifter.variables.checkpoint();
                Frame::If { checkpoint, first_change: self.changes.len(), other_live: self.live }
            }
        };
        self.frames.push(frame);
    }

    /// Passes over statements, up to and including the end of the current arm.
    fn skip_arm(&mut self) {
        let mut depth = 0;
        for statement in self.statements.by_ref() {
            match statement {
                Statement::If(_) | Statement::Guard(_) => depth += 1,
                Statement::Else | Statement::EndIf if depth == 0 => return,
                Statement::EndIf => depth -= 1,
                _ => {}
            }
        }
    }

    fn begin_else(&mut self) {
        let Some(Frame::If { checkpoint, other_live, .. }) = self.frames.last_mut() else {
            self.frames.pop();
            return self.skip_arm();
        };
        self.lifter.variables.roll_back(*checkpoint, &mut self.changes);
        *checkpoint = self.lifter.variables.checkpoint();
        std::mem::swap(other_live, &mut self.live);
        self.lifter.b.begin_else();
    }

    fn end_if(&mut self) {
        let Some(Frame::If { checkpoint, first_change, other_live }) = self.frames.pop() else {
            return;
        };
        let (b, variables) = (self.lifter.b, &mut self.lifter.variables);
        let split = self.changes.len();
        variables.roll_back(checkpoint, &mut self.changes);
        let end = b.end_if();
        let lives = [other_live, self.live];
        let mut arms = [&self.changes[first_change..split], &self.changes[split..]];
        // The halves of a mask come one after the other, and share a merge.
        let mut last = ([ABSENT; 2], ABSENT);
        while let Some(variable) = arms.iter().filter_map(|arm| Some(arm.first()?.0)).min() {
            let values = [0, 1].map(|arm| {
                let change = arms[arm].first().filter(|change| change.0 == variable);
                arms[arm] = &arms[arm][usize::from(change.is_some())..];
                let value = change.map_or(variables.get(variable), |change| change.1);
                if lives[arm].contains(variable) { value } else { ABSENT }
            });
            if values != last.0 {
                let ty = b.inst(values[0].max(values[1])).ty;
                let [then, otherwise] = values.map(|value| {
                    if value == ABSENT && ty != Type::Void { b.undef(ty) } else { value }
                });
                last = (values, b.merge(end, then, otherwise));
            }
            let other_form = Variable(variable.0 ^ Variable::SCALARS);
            if last.1 != ABSENT
                && (0..2).any(|arm| values[arm] == ABSENT && lives[arm].contains(other_form))
            {
                self.half_valid.insert(variable.0 as u8);
            }
            variables.set(variable, last.1);
        }
        self.changes.truncate(first_change);
        self.live = lives[0] | lives[1];
    }

    fn begin_loop(&mut self, header: Block) {
        let lifter = &mut *self.lifter;
        let (writes, live) = (self.loop_writes[header], self.liveness.live_in(header));
        let first_param = self.carried.len();
        let mut carry =
            |variable, is_pair, value| self.carried.push(Carried { variable, is_pair, value });
        for register in (writes.scalars & live.numbers).iter().map(Sgpr) {
            let is_scc = Variable::number(register) == Variable::SCC;
            carry(
                Variable::number(register),
                false,
                if is_scc { lifter.scc().value } else { lifter.sgpr(register).value },
            );
        }
        for (register, is_pair) in lifter.masks_among(writes.scalars, live) {
            carry(Variable::bit(register), is_pair, lifter.mask_or_half(register, is_pair));
        }
        for register in writes
            .vectors
            .iter()
            .map(Vgpr)
            .take_while(|register| register.index() < lifter.vector_count)
        {
            carry(Variable::vector(register), false, lifter.whole_vgpr(register).value);
        }
        if lifter.is_pixel() {
            carry(Variable::KILLED, false, lifter.variables.get(Variable::KILLED));
        }
        for counter in Variable::EMITTED.into_iter().filter(|_| lifter.copy.is_some()) {
            carry(counter, false, lifter.variables.get(counter));
        }

        lifter.b.begin_loop(lifter.exec().value);
        let checkpoint = lifter.variables.checkpoint();
        for register in writes.scalars.iter().map(Sgpr) {
            lifter.set_forms(register, ABSENT, ABSENT);
        }
        for Carried { variable, is_pair, value } in &mut self.carried[first_param..] {
            let is_exec = *variable == Variable::bit(Sgpr::EXEC);
            *value = lifter.b.param(*value, variable.0 < Variable::SCALARS, is_exec.into());
            lifter.variables.set(*variable, *value);
            lifter.variables.set(Variable(variable.0 + u32::from(*is_pair)), *value);
        }
        self.frames.push(Frame::Loop {
            checkpoint,
            first_param,
            mode: lifter.variables.get(Variable::MODE),
        });
    }

    fn end_loop(&mut self, flag: Flag) {
        let again = self.take_flag(flag);
        let Some(Frame::Loop { checkpoint, first_param, mode }) = self.frames.pop() else { return };
        let (b, lifter) = (self.lifter.b, &mut *self.lifter);
        // The mode is not carried, so that it stays a constant where a loop only toggles it.
        if lifter.variables.get(Variable::MODE) != mode {
            lifter.note(NoteKind::VaryingFloatMode);
        }
        for Carried { variable, is_pair, value } in self.carried.drain(first_param..) {
            match lifter.variables.get(variable) {
                ABSENT => {}
                _ if is_pair => b.set_next(value, lifter.mask(Sgpr(variable.0 as u8)).value),
                next => b.set_next(value, next),
            }
        }
        let first_change = self.changes.len();
        lifter.variables.roll_back(checkpoint, &mut self.changes);
        let (body, repeat) = (b.region(), b.end_loop(again));
        let mut last = (ABSENT, ABSENT);
        for (variable, value) in self.changes.drain(first_change..) {
            let value = if self.live.contains(variable) { value } else { ABSENT };
            if value != last.0 {
                let inst = b.inst(value);
                let [first, next, ..] = inst.args;
                let never_changes =
                    inst.op == Op::Param && inst.region == body && (next == value || next == first);
                last = (value, if never_changes { first } else { b.exit(repeat, value) });
            }
            lifter.variables.set(variable, last.1);
        }
    }
}
