//! Branches, loops and switches.
//!
//! The IR has no jumps. So `break`, `continue` and `ret` set flags, and what they skip stands in
//! the `else` of a guard that lasts to the end of its block. Where a jump is all that an arm can
//! end in, its own branch is the guard and the builder folds the flags away.

use super::Lifter;
use super::calls::{Labels, Routine};
use super::stage::emits;
use super::variables::{EMITTED, Variable};
use crate::ErrorKind;
use crate::front::dxbc::code::{Code, Instruction};
use crate::front::dxbc::opcode::Opcode;
use crate::ir::{Bool, U32, Value};

/// As deep as SPIR-V nests. Direct3D promises 64 levels in each subroutine.
const MAX_DEPTH: usize = 1023;
/// A block's guards nest, which needs few merges, until this many are replaced by one.
const MAX_GUARDS: usize = 8;

/// An open construct.
#[derive(Clone, Copy)]
pub enum Frame<'a> {
    If {
        opener: &'a Instruction,
        has_else: bool,
    },
    /// The rest of the block runs unless a jump is under way.
    Guard,
    /// Its variables are those of the flow's list from `carried` on.
    Loop {
        opener: &'a Instruction,
        carried: usize,
    },
    Switch {
        opener: &'a Instruction,
        selector: Value,
        cases: usize,
        in_arm: bool,
    },
    Routine(Routine<'a>),
}

impl Frame<'_> {
    /// Whether a jump can have it as its target.
    const fn is_scope(&self) -> bool {
        !matches!(self, Self::If { .. } | Self::Guard)
    }
}

#[derive(Default)]
pub struct Flow<'a> {
    /// The place of the instruction to lift next.
    pub next: usize,
    pub steps: usize,
    pub frames: Vec<Frame<'a>>,
    pub labels: Labels,
    /// How many frames are scopes.
    scopes: usize,
    /// What the open loops change, each with its parameter.
    carried: Vec<(Variable, Value)>,
}

impl Flow<'_> {
    pub const fn is_running(&self) -> bool {
        !self.frames.is_empty()
    }

    /// The next instruction, unless the routine has ended.
    #[inline]
    pub fn peek<'c>(&self, code: &'c Code) -> Option<&'c Instruction> {
        code.instructions.get(self.next).filter(|it| !ends_routine(it.opcode))
    }
}

const fn ends_routine(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::Label) || opcode.starts_phase()
}

/// The instructions from `start` to the end of the construct that holds it, each with how deep in
/// other constructs it lies.
fn rest_of_construct(code: &Code, start: usize) -> impl Iterator<Item = (&Instruction, u32)> {
    use Opcode::*;
    code.instructions[start..].iter().scan(0u32, |depth, instruction| {
        let here = *depth;
        match instruction.opcode {
            If | Loop | Switch => *depth += 1,
            EndIf | EndLoop | EndSwitch => *depth = depth.checked_sub(1)?,
            opcode if ends_routine(opcode) => return None,
            _ => {}
        }
        Some((instruction, here))
    })
}

/// The flags of a scope.
#[derive(Clone, Copy)]
enum Flag {
    /// The jump that is under way goes past the scope's end.
    Past = 1,
    /// A loop does not go round again, or a case falls through.
    Onward = 2,
}

impl<'a> Lifter<'a> {
    pub(super) fn control_flow(&mut self, instruction: &'a Instruction) {
        use Opcode::*;
        match instruction.opcode {
            If => {
                let condition = self.condition(instruction);
                self.variables.begin_if(self.b, condition.value);
                self.open(Frame::If { opener: instruction, has_else: false });
            }
            Else => self.begin_else(),
            EndIf => self.end_if(),
            Loop => self.begin_loop(instruction),
            EndLoop => self.end_loop(),
            Switch => {
                let (selector, cases) = (self.scalar(0).value, self.flow.next);
                self.open(Frame::Switch { opener: instruction, selector, cases, in_arm: false });
                self.skip_block();
            }
            Case | Default => self.begin_case(),
            EndSwitch => {
                if self.end_case().is_some() {
                    self.close_scope();
                }
            }
            Break | Continue | Ret => self.leave_block(instruction.opcode),
            BreakC => self.test_and_jump(instruction, Break),
            ContinueC => self.test_and_jump(instruction, Continue),
            RetC => self.test_and_jump(instruction, Ret),
            _ => self.call(instruction),
        }
    }

    /// Whether a conditional instruction acts.
    pub(super) fn condition(&mut self, instruction: &Instruction) -> Bool<'a> {
        let is_zero = self.scalar(0).eq(0);
        if instruction.tests_nonzero() { !is_zero } else { is_zero }
    }

    pub(super) fn open(&mut self, frame: Frame<'a>) {
        self.flow.scopes += usize::from(frame.is_scope());
        self.flow.frames.push(frame);
        if self.flow.frames.len() > MAX_DEPTH {
            self.refuse(ErrorKind::Limit, format!("it is nested over {MAX_DEPTH} deep"));
        }
    }

    /// Says that a jump is under way.
    fn skipping(&mut self) -> Variable {
        self.variables.flag(0)
    }

    /// `scope` counts from the outermost.
    fn flag(&mut self, scope: usize, flag: Flag) -> Variable {
        self.variables.flag(2 * scope + flag as usize)
    }

    /// Clears a flag, and gives what it was.
    fn take(&mut self, flag: Variable) -> Bool<'a> {
        let value = self.variables[flag];
        if value != Value::FALSE {
            self.variables.set(flag, Value::FALSE);
        }
        self.b.val(value)
    }

    /// Ends the innermost branch, which has had its `else`.
    pub(super) fn merge(&mut self) {
        self.flow.steps += self.variables.end_if(self.b);
    }

    /// Ends the current block. Gives the construct that holds it.
    pub(super) fn end_block(&mut self) -> Frame<'a> {
        while self.flow.frames.pop_if(|frame| matches!(frame, Frame::Guard)).is_some() {
            self.merge();
        }
        self.flow.frames[self.flow.frames.len() - 1]
    }

    fn replace_frame(&mut self, frame: Frame<'a>) {
        self.flow.frames.pop();
        self.flow.frames.push(frame);
    }

    /// Refuses an instruction that does not belong to the innermost construct.
    fn misplaced(&mut self, innermost: Frame, wanted: &str) {
        self.invalid(match innermost {
            Frame::If { opener, .. }
            | Frame::Loop { opener, .. }
            | Frame::Switch { opener, .. } => {
                let (name, word) = (opener.opcode.name(), opener.offset);
                format!("it does not belong to the `{name}` at word {word}, which is still open")
            }
            _ => format!("no `{wanted}` is open"),
        });
    }

    /// Goes on after a construct, which a jump may have left.
    fn resume(&mut self) {
        let skipping = self.skipping();
        match self.variables[skipping] {
            Value::FALSE => {}
            Value::TRUE => self.skip_block(),
            condition => {
                self.variables.begin_if(self.b, condition);
                self.begin_guard();
                self.variables.set(skipping, Value::FALSE);
            }
        }
    }

    /// Makes the `else` of the innermost branch hold the rest of the block.
    fn begin_guard(&mut self) {
        self.variables.begin_else(self.b);
        self.open(Frame::Guard);
    }

    fn has_too_many_guards(&self) -> bool {
        let guards = self.flow.frames.iter().rev().take_while(|it| matches!(it, Frame::Guard));
        guards.count() > MAX_GUARDS
    }

    /// Called after a guard may have been opened.
    fn limit_guards(&mut self) {
        if self.has_too_many_guards() {
            self.end_block();
            self.resume();
        }
    }

    /// Passes over code that cannot be reached.
    fn skip_block(&mut self) {
        let in_block = |&(instruction, depth): &(&Instruction, u32)| {
            depth > 0
                || !matches!(instruction.opcode, Opcode::Else | Opcode::Case | Opcode::Default)
        };
        let count = rest_of_construct(self.code, self.flow.next).take_while(in_block).count();
        self.flow.next += count;
        self.flow.steps += count;
    }

    fn begin_else(&mut self) {
        match self.end_block() {
            Frame::If { opener, has_else: false } => {
                self.variables.begin_else(self.b);
                self.replace_frame(Frame::If { opener, has_else: true });
            }
            other => self.misplaced(other, "if"),
        }
    }

    fn end_if(&mut self) {
        let frame = self.end_block();
        let Frame::If { has_else, .. } = frame else { return self.misplaced(frame, "if") };
        self.flow.frames.pop();
        let skipping = self.skipping();
        if !has_else && self.variables[skipping] == Value::TRUE {
            self.begin_guard();
        } else {
            if !has_else {
                self.variables.begin_else(self.b);
            }
            self.merge();
            self.resume();
        }
        self.limit_guards();
    }

    /// Sets the flags for a `break`, a `continue` or a `ret`.
    fn jump(&mut self, kind: Opcode) {
        let mut scope = self.flow.scopes;
        for at in (0..self.flow.frames.len()).rev() {
            let frame = self.flow.frames[at];
            if !frame.is_scope() {
                continue;
            }
            scope -= 1;
            let is_target = match (frame, kind) {
                (Frame::Routine(_), Opcode::Ret) | (Frame::Switch { .. }, Opcode::Break) => true,
                (Frame::Loop { .. }, Opcode::Break | Opcode::Continue) => true,
                (Frame::Routine(_), _) => return self.invalid("no `loop` is open"),
                _ => false,
            };
            let leaves_loop = matches!(frame, Frame::Loop { .. }) && kind != Opcode::Continue;
            for (flag, is_set) in [(Flag::Past, !is_target), (Flag::Onward, leaves_loop)] {
                if is_set {
                    let flag = self.flag(scope, flag);
                    self.variables.set(flag, Value::TRUE);
                }
            }
            if is_target {
                break;
            }
        }
        let skipping = self.skipping();
        self.variables.set(skipping, Value::TRUE);
    }

    pub(super) fn leave_block(&mut self, kind: Opcode) {
        self.jump(kind);
        self.skip_block();
    }

    fn test_and_jump(&mut self, instruction: &Instruction, kind: Opcode) {
        let condition = self.condition(instruction);
        self.jump_if(condition, kind);
    }

    pub(super) fn jump_if(&mut self, condition: Bool, kind: Opcode) {
        self.variables.begin_if(self.b, condition.value);
        self.jump(kind);
        self.begin_guard();
        self.limit_guards();
    }

    /// Ends the innermost scope, and with it any jump that goes no further.
    pub(super) fn close_scope(&mut self) {
        self.flow.frames.pop();
        self.flow.scopes -= 1;
        let [past, onward] = [Flag::Past, Flag::Onward].map(|it| self.flag(self.flow.scopes, it));
        let (skipping, goes_on) = (self.skipping(), self.take(past));
        self.take(onward);
        if self.variables[skipping] != goes_on.value {
            self.variables.set(skipping, goes_on.value);
        }
        self.resume();
        self.limit_guards();
    }

    /// Each register that the body may write becomes a parameter. Flags are clear at the start of
    /// every round, so they need none.
    fn begin_loop(&mut self, opener: &'a Instruction) {
        let (b, code, carried) = (self.b, self.code, self.flow.carried.len());
        b.begin_loop(Value::TRUE);
        let header = b.region();
        for (instruction, _) in rest_of_construct(code, self.flow.next) {
            self.flow.steps += 1;
            let mut carry = |variables: &mut super::variables::Variables, variable: Variable| {
                if variables[variable] < header {
                    let param = b.param(variables[variable], false, 0);
                    variables.set(variable, param);
                    self.flow.carried.push((variable, param));
                }
            };
            if matches!(instruction.opcode, Opcode::Call | Opcode::CallC | Opcode::FCall) {
                self.variables.registers().for_each(|it| carry(&mut self.variables, it));
                break;
            }
            if emits(instruction.opcode) {
                carry(&mut self.variables, EMITTED);
            }
            for operand in &code.operands(instruction)[..instruction.opcode.destinations()] {
                for first in super::operands::reach(operand, &self.variables).step_by(4) {
                    operand.written().for_each(|it| carry(&mut self.variables, first + it));
                }
            }
        }
        self.open(Frame::Loop { opener, carried });
    }

    fn end_loop(&mut self) {
        let frame = self.end_block();
        let Frame::Loop { carried, .. } = frame else { return self.misplaced(frame, "loop") };
        let (b, leaves) = (self.b, self.flag(self.flow.scopes - 1, Flag::Onward));
        for &(variable, param) in &self.flow.carried[carried..] {
            b.set_next(param, self.variables[variable]);
        }
        let repeat = b.end_loop((!b.val::<bool>(self.variables[leaves])).value);
        let flags = self.variables.flags();
        self.flow.steps += flags.len();
        for variable in self.flow.carried.drain(carried..).map(|it| it.0).chain(flags) {
            let (inside, outside) =
                (self.variables[variable], b.exit(repeat, self.variables[variable]));
            if inside != outside {
                self.variables.set(variable, outside);
            }
        }
        self.close_scope();
    }

    /// Ends the current arm of a switch, if it has one. Gives its selector, and where its cases
    /// start.
    fn end_case(&mut self) -> Option<(U32<'a>, usize)> {
        let frame = self.end_block();
        let Frame::Switch { opener, selector, cases, in_arm } = frame else {
            self.misplaced(frame, "switch");
            return None;
        };
        if in_arm {
            let (skipping, falls) =
                (self.skipping(), self.flag(self.flow.scopes - 1, Flag::Onward));
            let has_jumped = self.take(skipping);
            self.variables.set(falls, (!has_jumped).value);
            self.variables.begin_else(self.b);
            self.merge();
        }
        self.replace_frame(Frame::Switch { opener, selector, cases, in_arm: true });
        Some((self.b.val(selector), cases))
    }

    /// Each run of labels starts a branch of its own, so a long switch does not nest deeply.
    fn begin_case(&mut self) {
        let Some((selector, cases)) = self.end_case() else { return };
        let (code, falls) = (self.code, self.flag(self.flow.scopes - 1, Flag::Onward));
        let mut enters = self.take(falls);
        let is_label = |it: &&Instruction| matches!(it.opcode, Opcode::Case | Opcode::Default);
        self.flow.next -= 1;
        while let Some(label) = self.flow.peek(code).filter(is_label) {
            self.flow.next += 1;
            if label.opcode == Opcode::Case {
                enters = enters | self.matches(selector, label);
                continue;
            }
            let mut any = self.b.lit(false);
            for (other, depth) in rest_of_construct(code, cases) {
                self.flow.steps += 1;
                match (other.opcode, depth) {
                    (Opcode::Case, 0) => any = any | self.matches(selector, other),
                    (Opcode::Default, 0) if other.offset != label.offset => {
                        return self.invalid("its switch has another `default`");
                    }
                    _ => {}
                }
            }
            enters = enters | !any;
        }
        self.variables.begin_if(self.b, enters.value);
    }

    fn matches(&mut self, selector: U32<'a>, case: &Instruction) -> Bool<'a> {
        let [label, ..] = self.read(&self.code.operands(case)[0], 1);
        selector.eq(self.b.val::<u32>(label))
    }
}
