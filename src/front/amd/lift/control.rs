//! What control instructions do to registers. The jumps themselves are edges of the graph.

use super::variables::Variable;
use super::{Lifter, pass_through, unsupported};
use crate::Error;
use crate::front::amd::flow::Step;
use crate::front::amd::isa::{BranchIf, Control, Operand, ScalarInst, Sgpr, Type};
use crate::ir::{Bool, Op, U32};

/// The stack pointer has three bits, and an entry takes four SGPRs: a mask and an address.
const FORK_ENTRIES: u8 = 8;

impl<'b> Lifter<'b> {
    pub(super) fn test(&self, test: BranchIf) -> Bool<'b> {
        match test {
            BranchIf::Always => self.b.lit(true),
            BranchIf::Debugging => self.b.lit(false),
            BranchIf::SccZero => !self.scc(),
            BranchIf::SccSet => self.scc(),
            BranchIf::VccZero => !self.mask(Sgpr::VCC).any(),
            BranchIf::VccNonZero => self.mask(Sgpr::VCC).any(),
            BranchIf::ExecZero => !self.exec().any(),
            BranchIf::ExecNonZero => self.exec().any(),
        }
    }

    pub(super) fn control(&mut self, step: &Step, inst: &ScalarInst<Control>) -> Result<(), Error> {
        let next = self.address(step.next_address());
        let target = self.address(step.branch_target().unwrap_or_default());
        let dst = inst.dst.unwrap_or(Sgpr::NULL);
        match inst.op {
            Control::Hint
            | Control::Wait
            | Control::End
            | Control::CodeEnd
            | Control::Branch(_)
            | Control::Kill => {}
            // Without a trap handler, which no game installs, the hardware passes over it.
            Control::Trap => {}
            Control::Halt if inst.immediate & 1 == 0 => {}
            Control::Halt | Control::SendMessageAndHalt => {
                return Err(unsupported("only a debugger can resume a wave that has halted"));
            }
            Control::ReturnFromTrap => return Err(unsupported("a host has no trap handlers")),
            Control::SendMessage => self.send_message(inst.immediate)?,
            Control::Barrier => _ = self.b.op(Op::Barrier, &[]),
            Control::GetPc | Control::Call => self.set_pair(dst, next),
            Control::SetPc | Control::SwapPc => {
                let address = self.pair(inst.src[0], inst.literal)?;
                self.jump_target = Some(address.map(|word| word.value));
                self.select_jump(address[0]);
                self.set_pair(dst, next);
            }
            Control::Fork => self.fork(inst, target, next)?,
            Control::ForkIndirect => {
                let target = self.pair(inst.src[1], inst.literal)?;
                self.jump_target = Some(target.map(|word| word.value));
                self.fork(inst, target, next)?;
            }
            Control::Join => self.join(inst, next[0])?,
            Control::SubvectorLoopBegin => self.begin_subvector_loop(dst, target[0], next[0]),
            Control::SubvectorLoopEnd => self.end_subvector_loop(dst, target[0], next[0]),
            Control::GetReg
            | Control::SetReg
            | Control::RoundMode
            | Control::DenormMode
            | Control::SetVskip => self.hardware_instruction(inst)?,
        }
        Ok(())
    }

    fn send_message(&mut self, message: u16) -> Result<(), Error> {
        const INTERRUPT: u16 = 1;
        const GEOMETRY: u16 = 2;
        const GEOMETRY_DONE: u16 = 3;
        const ORDERED_PIXELS_DONE: u16 = 7;
        const ALLOCATE: u16 = 9;
        let is_mesh = self.program.state.stage() == crate::Stage::Mesh;
        let ngg_domain = match &self.program.state {
            crate::StageState::Domain(domain) => domain.ngg.as_ref(),
            _ => None,
        };
        match message & 0xf {
            ALLOCATE if pass_through::is_claimed(self.program) => self.allocate_pass_through(),
            GEOMETRY | GEOMETRY_DONE if let Some(copy) = self.copy => {
                self.geometry_message(copy, message)
            }
            GEOMETRY_DONE if is_mesh || ngg_domain.is_some() => Ok(()),
            ALLOCATE if let Some(ngg) = ngg_domain => self.allocate_tessellated(ngg),
            ALLOCATE if is_mesh => {
                self.allocate_outputs();
                Ok(())
            }
            // The host's critical section lasts to the end.
            ORDERED_PIXELS_DONE if self.is_pixel() => Ok(()),
            // It goes to the driver's debugger or profiler.
            INTERRUPT => Ok(()),
            other => {
                let stage = self.program.state.stage();
                Err(unsupported(format!("message {other} has no meaning in a {stage} shader")))
            }
        }
    }

    fn address(&self, address: u64) -> [U32<'b>; 2] {
        [address as u32, (address >> 32) as u32].map(|word| self.b.lit(word))
    }

    /// A 64-bit scalar source.
    pub(super) fn pair(&mut self, operand: Operand, literal: u32) -> Result<[U32<'b>; 2], Error> {
        let wide = self.wide_operand(Type::B64, operand, literal)?;
        Ok([wide.low, wide.high])
    }

    fn set_pair(&mut self, first: Sgpr, [low, high]: [U32<'b>; 2]) {
        self.set_sgpr(first, low);
        self.set_sgpr(first.dword(1), high);
    }

    /// Picks, by the low word of its address, among the places that the block can lead to.
    fn select_jump(&mut self, address: U32) {
        self.variables.set(Variable::SELECTOR, address.value);
    }

    fn exec_words(&self) -> [U32<'b>; 2] {
        [self.sgpr(Sgpr::EXEC), self.sgpr(Sgpr::EXEC_HI)]
    }

    pub(super) fn fork_depth(&self) -> U32<'b> {
        self.b.val(self.variables.get(Variable::FORK_DEPTH))
    }

    /// The side with fewer lanes runs first, and the other waits on the stack.
    fn fork(
        &mut self,
        inst: &ScalarInst<Control>,
        target: [U32<'b>; 2],
        next: [U32<'b>; 2],
    ) -> Result<(), Error> {
        let (exec, mask) = (self.exec_words(), self.pair(inst.src[0], inst.literal)?);
        let (pass, fail) = ([0, 1].map(|n| exec[n] & mask[n]), [0, 1].map(|n| exec[n] & !mask[n]));
        let count = |[low, high]: [U32<'b>; 2]| {
            low.unary::<u32>(Op::BitCount) + high.unary::<u32>(Op::BitCount)
        };
        let (passes, failures) = (count(pass), count(fail));
        let splits = passes.ne(0) & failures.ne(0);
        let jumps = failures.eq(0) | splits & passes.le(failures);
        let pick = |a: [U32<'b>; 2], b: [U32<'b>; 2]| [0, 1].map(|n| jumps.select(a[n], b[n]));

        let depth = self.fork_depth();
        let waiting = [pick(fail, pass), pick(next, target)];
        for entry in 0..FORK_ENTRIES {
            let is_top = splits & depth.eq(u32::from(entry));
            for (&word, register) in waiting.as_flattened().iter().zip((4 * entry..).map(Sgpr)) {
                self.set_sgpr(register, is_top.select(word, self.sgpr(register)));
            }
        }
        let depth = (depth + splits.select(1, 0)) & u32::from(FORK_ENTRIES - 1);
        self.variables.set(Variable::FORK_DEPTH, depth.value);
        self.set_pair(Sgpr::EXEC, pick(pass, fail));
        self.select_jump(pick(target, next)[0]);
        Ok(())
    }

    /// Resumes the side that waits, unless the stack is back where it was before the fork.
    fn join(&mut self, inst: &ScalarInst<Control>, next: U32<'b>) -> Result<(), Error> {
        let depth = self.fork_depth();
        let resumes = depth.ne(self.operand(inst.src[0], inst.literal)?);
        let depth = (depth - resumes.select(1, 0)) & u32::from(FORK_ENTRIES - 1);
        let [low, high] = self.exec_words();
        let mut state = [low, high, next];
        for entry in 0..FORK_ENTRIES {
            let is_top = resumes & depth.eq(u32::from(entry));
            for (word, register) in state.iter_mut().zip((4 * entry..).map(Sgpr)) {
                *word = is_top.select(self.sgpr(register), *word);
            }
        }
        self.variables.set(Variable::FORK_DEPTH, depth.value);
        self.set_pair(Sgpr::EXEC, [state[0], state[1]]);
        self.select_jump(state[2]);
        Ok(())
    }

    /// Runs the low half of the wave first, and keeps the high half's EXEC in `saved`.
    fn begin_subvector_loop(&mut self, saved: Sgpr, skip: U32<'b>, next: U32<'b>) {
        let [low, high] = self.exec_words();
        let (none, high_only) = ((low | high).eq(0), low.eq(0));
        self.set_sgpr(saved, none.select(self.sgpr(saved), high_only.select(low, high)));
        self.set_sgpr(Sgpr::EXEC_HI, high_only.select(high, 0));
        self.select_jump(none.select(skip, next));
    }

    fn end_subvector_loop(&mut self, saved: Sgpr, start: U32<'b>, next: U32<'b>) {
        let ([low, high], other) = (self.exec_words(), self.sgpr(saved));
        let again = high.eq(0) & other.ne(0);
        self.set_sgpr(saved, again.select(low, other));
        self.set_pair(
            Sgpr::EXEC,
            [high.ne(0).select(other, again.select(0, low)), again.select(other, high)],
        );
        self.select_jump(again.select(start, next));
    }
}
