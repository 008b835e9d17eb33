//! Lifts a program to per-invocation IR in one walk.
//!
//! Each component of a register is an SSA variable, and subroutines are inlined. No step of the
//! walk fails: the first reason to refuse the program is kept, and ends the walk.

mod arithmetic;
mod calls;
mod constants;
mod declarations;
mod double;
mod flow;
mod hull;
mod inputs;
mod memory;
mod operands;
mod outputs;
mod print;
mod queries;
mod resources;
mod stage;
mod texture;
mod variables;

use self::declarations::Declarations;
use super::code::{Code, Instruction};
use super::opcode::Group;
use super::operand::Operand;
use super::rule::Rules;
use super::{Bindable, Settings, Signatures};
use crate::ir::{Builder, Function, Inst, Op, Value};
use crate::note::Notes;
use crate::{Binding, Error, ErrorKind, Modes, NoteKind, Options, Phase, Stage, Varying};
pub use print::Probes;

/// The most instructions that are walked, counting each time that one is inlined or looked over.
const MAX_STEPS: usize = 1 << 24;

/// Gives the host operations for a guest rule's operation.
pub type LowerRule = fn(&Builder, &Inst, &Options) -> Option<Value>;

/// What a shader knows of its pipeline.
#[derive(Clone, Copy)]
pub struct Neighbours<'a> {
    /// The outputs of the stage before it, which it finds by their semantics.
    pub previous: Option<&'a [Varying]>,
    /// That stage is a hull shader whose tessellator makes points.
    pub makes_points: bool,
    /// No later stage but a pixel shader follows.
    pub feeds_rasterizer: bool,
}

pub struct Lifted {
    /// It has host operations alone.
    pub func: Function,
    /// Their sets and numbers are still to be chosen.
    pub bindings: Vec<Binding>,
    /// What each of them is for.
    pub bindables: Vec<Bindable>,
    pub rules: Rules,
    pub notes: Notes,
    /// Some arithmetic must be done as it is written.
    pub is_precise: bool,
}

pub fn lift(
    code: &Code,
    signatures: Signatures,
    neighbours: Neighbours,
    options: &Options,
    lower_rule: LowerRule,
    probes: Option<Probes>,
) -> Result<Lifted, Error> {
    let (declared, ranges) = Declarations::read(code)?;
    let b = Builder::new(declared.setup, 4 * code.instructions.len() + 64);
    let mut lifter = Lifter {
        b: &b,
        code,
        options,
        settings: &options.direct3d,
        lower_rule,
        probes: probes.as_ref(),
        stage: code.profile.stage,
        declared: &declared,
        instruction: None,
        operands: &[],
        variables: variables::Variables::new(declared.temps),
        flow: flow::Flow::default(),
        resources: resources::Resources::new(ranges)?,
        recent_rows: constants::RecentRows::new(code.instructions.len()),
        inputs: inputs::Inputs::default(),
        outputs: outputs::Outputs::default(),
        rules: Rules::default(),
        notes: Notes::default(),
        is_precise: !declared.may_refactor,
        error: None,
    };
    lifter.program(signatures, neighbours)?;
    let Lifter { resources, rules, notes, is_precise, .. } = lifter;
    let (bindings, bindables) = resources.finish();
    let mut func = b.finish();
    func.debug = probes.map(|probes| probes.printer.finish());
    Ok(Lifted { func, bindings, bindables, rules, notes, is_precise })
}

struct Lifter<'a> {
    b: &'a Builder,
    code: &'a Code,
    options: &'a Options,
    settings: &'a Settings,
    lower_rule: LowerRule,
    probes: Option<&'a Probes<'a>>,
    stage: Stage,
    declared: &'a Declarations<'a>,

    /// The instruction that is being lifted, and its operands.
    instruction: Option<&'a Instruction>,
    operands: &'a [Operand],
    variables: variables::Variables,
    flow: flow::Flow<'a>,
    resources: resources::Resources,
    recent_rows: constants::RecentRows,
    inputs: inputs::Inputs,
    outputs: outputs::Outputs,

    rules: Rules,
    notes: Notes,
    is_precise: bool,
    error: Option<Error>,
}

impl<'a> Lifter<'a> {
    fn program(&mut self, signatures: Signatures, neighbours: Neighbours) -> Result<(), Error> {
        let Signatures { inputs, outputs, patch_constants } = signatures;
        if self.stage != Stage::Compute {
            self.declare_inputs(inputs, neighbours);
            self.declare_outputs(outputs, neighbours);
        }
        match self.stage {
            Stage::Hull => self.hull(patch_constants)?,
            Stage::Domain => {
                self.declare_patch_inputs(patch_constants, neighbours);
                self.main()?;
            }
            _ => self.main()?,
        }
        self.error.take().map_or(Ok(()), Err)
    }

    /// The whole of any stage but a hull shader.
    fn main(&mut self) -> Result<(), Error> {
        // The critical section may not be under a branch, so it is the whole shader.
        let interlocks =
            matches!(self.declared.setup.modes, Modes::Pixel(modes) if modes.interlock.is_some());
        if interlocks {
            self.b.op(Op::BeginInterlock, &[]);
        }
        self.run(0)?;
        if interlocks {
            self.b.op(Op::EndInterlock, &[]);
        }
        if self.stage != Stage::Geometry {
            self.write_outputs(outputs::Group::Stream(0));
        }
        Ok(())
    }

    /// Lifts the routine that starts at an instruction, with all that it calls.
    fn run(&mut self, start: usize) -> Result<(), Error> {
        self.begin_outermost_routine(start);
        while self.flow.is_running() {
            match self.flow.peek(self.code) {
                Some(instruction) => {
                    self.flow.next += 1;
                    match self.probes {
                        None => self.instruction(instruction),
                        Some(probes) => self.probed_instruction(instruction, probes),
                    }
                }
                None => self.end_routine(),
            }
            if let Some(error) = self.error.take() {
                return Err(error);
            }
            self.flow.steps += 1;
            self.b.check_size(Phase::Lift)?;
            if self.flow.steps > MAX_STEPS {
                let reason =
                    format!("with its calls inlined, it takes more than {MAX_STEPS} steps to lift");
                return Err(Error::new(ErrorKind::Limit, Phase::Lift, reason));
            }
        }
        self.instruction = None;
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, instruction: &'a Instruction) {
        (self.instruction, self.operands) = (Some(instruction), self.code.operands(instruction));
        self.b.set_offset(4 * instruction.offset);
        match instruction.opcode.group() {
            Group::Declaration | Group::Debug => {}
            Group::Flow => self.control_flow(instruction),
            Group::Arithmetic => self.arithmetic(instruction),
            Group::Double => self.double(instruction),
            Group::Memory => self.memory(instruction),
            Group::Texture => self.texture(instruction),
            Group::Stage => self.stage_instruction(instruction),
        }
    }

    /// An operation that stands for a guest's rule, lowered at once.
    fn guest_rule(&self, op: Op, operands: &[Value]) -> Value {
        let value = self.b.op(op, operands);
        (self.lower_rule)(self.b, &self.b.inst(value), self.options).unwrap_or(value)
    }

    fn note(&mut self, kind: NoteKind) {
        self.notes.add(kind, self.instruction.map(|instruction| 4 * instruction.offset));
    }

    /// Refuses the program at the current instruction.
    #[cold]
    fn invalid(&mut self, reason: impl Into<String>) {
        self.refuse(ErrorKind::Invalid, reason);
    }

    #[cold]
    fn refuse(&mut self, kind: ErrorKind, reason: impl Into<String>) {
        self.error.get_or_insert(match self.instruction {
            Some(instruction) => instruction.refusal(kind, reason),
            None => Error::new(kind, Phase::Lift, reason),
        });
    }

    /// Refuses the instruction unless this is the stage that has it.
    fn is_in(&mut self, stage: Stage) -> bool {
        if self.stage != stage {
            self.invalid(format!("only a {stage} shader has it"));
        }
        self.stage == stage
    }
}
