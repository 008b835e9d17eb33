//! Arithmetic on doubles, each of which takes two components.

use super::Lifter;
use super::operands::{ZEROS, to_mask, with_modifiers};
use crate::front::dxbc::Rule;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::ir::{F64, Op, U32, Value};

impl<'a> Lifter<'a> {
    pub(super) fn double(&mut self, instruction: &Instruction) {
        use Opcode::*;
        self.is_precise |= instruction.precise() != 0;
        let (destination, mut words) = (&self.operands[0], ZEROS);
        if let DEq | DNe | DLt | DGe | DToF | DToI | DToU = instruction.opcode {
            // The results are packed into the mask's components.
            for (half, at) in destination.written().take(2).enumerate() {
                words[at] = self.narrowed(instruction.opcode, half);
            }
            return self.write_floats(instruction, words);
        }
        let halves = (0..2).filter(|half| destination.mask >> (2 * half) & 3 != 0);
        for (rank, half) in halves.enumerate() {
            let result = self.wide(instruction.opcode, half, rank);
            let result = if instruction.saturates() { self.saturate(result) } else { result };
            let bits = result.cast::<u64>();
            (words[2 * half], words[2 * half + 1]) = (bits.low().value, bits.high().value);
        }
        self.write(0, words);
    }

    /// The first or the second double of a source.
    fn double_source(&mut self, at: usize, half: usize) -> F64<'a> {
        let operand = &self.operands[at];
        let words = self.read(operand, 3 << (2 * half)).map(|word| self.b.val::<u32>(word));
        with_modifiers(operand, words[2 * half].join(words[2 * half + 1]).cast())
    }

    /// The double in one half of the destination, which is the `rank`th that is written.
    fn wide(&mut self, opcode: Opcode, half: usize, rank: usize) -> F64<'a> {
        use Opcode::*;
        let b = self.b;
        if let FToD | IToD | UToD | DMovC = opcode {
            // A condition belongs to its half, while conversions are taken in turn.
            let at = if opcode == DMovC { half } else { rank };
            let word: U32 = b.val(self.source(1, 1 << at)[at]);
            return match opcode {
                FToD => word.unary(Op::F32ToF64),
                IToD => word.unary(Op::SToF64),
                UToD => word.unary(Op::UToF64),
                _ => word.eq(0).select(self.double_source(3, half), self.double_source(2, half)),
            };
        }
        if let DMin | DMax = opcode {
            self.rules.add(Rule::MinMaxNan);
        }
        let last = self.operands.len() - 1;
        let [x, y, z] = [1, 2, 3].map(|at| self.double_source(at.min(last), half));
        match opcode {
            DMov => x,
            DAdd => x + y,
            DMul => x * y,
            DFma => x.fma(y, z),
            DMin => x.min(y),
            DMax => x.max(y),
            DDiv => b.val(self.guest_rule(Op::Divide, &[x.value, y.value])),
            DRcp => b.val(self.guest_rule(Op::Divide, &[x.like(1.0).value, x.value])),
            _ => unreachable!("`{}` gives no double", opcode.name()),
        }
    }

    /// The 32-bit result for one half of the sources.
    fn narrowed(&mut self, opcode: Opcode, half: usize) -> Value {
        use Opcode::*;
        let [x, y] = [1, self.operands.len() - 1].map(|at| self.double_source(at, half));
        if matches!(opcode, DToI | DToU) && self.options.accuracy.saturating_conversions {
            self.rules.add(Rule::FloatToInteger);
        }
        match opcode {
            DEq => to_mask(x.eq(y)).value,
            DNe => to_mask(x.ne(y)).value,
            DLt => to_mask(x.lt(y)).value,
            DGe => to_mask(x.ge(y)).value,
            DToI => self.guest_rule(Op::FToSSaturate, &[x.value]),
            DToU => self.guest_rule(Op::FToUSaturate, &[x.value]),
            _ => self.b.op(Op::F64ToF32, &[x.value]),
        }
    }
}
