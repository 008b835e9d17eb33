//! Which bits of a word can be set: a cheap bound on its range and its alignment.

use super::{Function, Op, Type, Value};

/// All bits up to the highest one of `bound`.
fn up_to(bound: u64) -> u32 {
    u64::MAX.checked_shr(bound.leading_zeros()).map_or(0, |bits| bits.min(u32::MAX.into()) as u32)
}

impl Function {
    /// A mask of the bits that may be set in a 32-bit value, and so its upper bound too.
    #[inline]
    pub fn possible_bits(&self, value: Value) -> u32 {
        self.possible_bits_within(value, 3)
    }

    /// The same, looking at most `depth` instructions up.
    pub fn possible_bits_within(&self, value: Value, depth: u32) -> u32 {
        let inst = &self[value];
        let operand = |at: usize| self.possible_bits_within(inst.args[at], depth - 1);
        let constant = |at: usize| self.constant(inst.args[at]).map(|bits| bits as u32);
        let below = |count: u32| up_to(count.saturating_sub(1).into());
        let aligned = |zeros: u32| u32::MAX.checked_shl(zeros).unwrap_or(0);
        // Lanes that hold no thread have ids too, up to a whole wave past the last.
        let lanes = self.setup.threads().next_multiple_of(self.setup.lanes.max(1));
        match inst.op {
            _ if inst.ty != Type::B32 => u32::MAX,
            Op::Const => inst.imm as u32,
            Op::ThreadId => below(self.setup.group_size[inst.imm as usize % 3]),
            Op::ThreadIndex => below(lanes),
            Op::LaneId if self.setup.lanes > 0 => below(self.setup.lanes),
            Op::BitCount => 63,
            Op::PackHalf | Op::F32ToF16 | Op::F32ToF16TowardZero => 0xffff,
            _ if depth == 0 => u32::MAX,
            Op::And => operand(0) & operand(1),
            Op::Or | Op::Xor | Op::UMax => operand(0) | operand(1),
            Op::Select => operand(1) | operand(2),
            Op::Merge => operand(0) | operand(1),
            Op::UMin => {
                let (a, b) = (operand(0), operand(1));
                up_to(a.min(b).into()) & (a | b)
            }
            Op::Shl => constant(1).map_or(u32::MAX, |count| operand(0) << (count & 31)),
            Op::UShr => constant(1).map_or(u32::MAX, |count| operand(0) >> (count & 31)),
            Op::UField => constant(2).map_or(u32::MAX, |count| !aligned(count)),
            Op::URem => below(operand(1)),
            Op::IAdd => {
                let (a, b) = (operand(0), operand(1));
                up_to(u64::from(a) + u64::from(b)) & aligned((a | b).trailing_zeros())
            }
            Op::ISub => aligned((operand(0) | operand(1)).trailing_zeros()),
            Op::IMul => {
                let (a, b) = (operand(0), operand(1));
                up_to(u64::from(a) * u64::from(b))
                    & aligned(a.trailing_zeros() + b.trailing_zeros())
            }
            _ => u32::MAX,
        }
    }
}
