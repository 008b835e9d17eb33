//! Works out, for each lane, what can be known of a value before the shader runs.

use crate::ir::{Function, Op, Type, Value, evaluate};

/// Deep enough for the index of any DPP, swizzle or permlane instruction.
const DEPTH: u32 = 8;
/// How many instructions one pattern may look at.
const BUDGET: u32 = 32;

/// A word in each lane of a wave, of which some bits are known.
#[derive(Clone)]
pub struct Pattern {
    /// The unknown bits are clear.
    words: [u32; 64],
    unknown: u32,
}

impl Pattern {
    pub fn of(func: &Function, value: Value) -> Self {
        Self::within(func, value, DEPTH, &mut { BUDGET })
    }

    fn within(func: &Function, value: Value, depth: u32, budget: &mut u32) -> Self {
        let inst = &func[value];
        let open = || Self { words: [0; 64], unknown: func.possible_bits(value) };
        match inst.op {
            _ if !matches!(inst.ty, Type::B32 | Type::Bool) => return open(),
            Op::Const => return Self { words: [inst.imm as u32; 64], unknown: 0 },
            Op::LaneId => return Self { words: std::array::from_fn(|at| at as u32), unknown: 0 },
            op if !op.is_pure() || depth == 0 || *budget == 0 => return open(),
            _ => *budget -= 1,
        }
        let operands = [0, 1, 2, 3].map(|at| match inst.operands().get(at) {
            Some(&operand) => Self::within(func, operand, depth - 1, budget),
            None => Self { words: [0; 64], unknown: 0 },
        });
        let [a, b, ..] = &operands;
        let unknown = match inst.op {
            _ if operands.iter().all(|operand| operand.unknown == 0) => 0,
            Op::And => (a.unknown | b.unknown) & a.possible_bits() & b.possible_bits(),
            Op::Or | Op::Xor => a.unknown | b.unknown,
            _ => return open(),
        };
        let ty = func[inst.args[0]].ty;
        let words = std::array::from_fn(|lane| {
            let args = operands.each_ref().map(|operand| operand.words[lane].into());
            evaluate(inst.op, ty, args, func.setup.denormals) as u32 & !unknown
        });
        Self { words, unknown }
    }

    fn possible_bits(&self) -> u32 {
        self.words.iter().fold(self.unknown, |all, word| all | word)
    }

    /// Whether the bits of `mask` may be those of `bits` in a lane.
    pub fn may_match(&self, lane: u32, bits: u32, mask: u32) -> bool {
        (self.words[lane as usize] ^ bits) & mask & !self.unknown == 0
    }

    /// Whether they surely are.
    pub fn matches(&self, lane: u32, bits: u32, mask: u32) -> bool {
        self.unknown & mask == 0 && self.may_match(lane, bits, mask)
    }
}
