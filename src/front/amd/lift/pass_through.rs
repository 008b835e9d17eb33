//! NGG programs that leave their primitives as they are, and so can be host vertex shaders.
//!
//! Such a program builds EXEC from the counts that it is given. It is first told of a full wave,
//! which folds those masks away. Only if its lanes then depend on each other is it told the truth:
//! that the wave has one vertex.

use super::{Lifter, unsupported};
use crate::front::amd::isa::Sgpr;
use crate::ir::{
    Access, Export, ExportTarget, Function, Memory, Op, Update, Value, VertexInput, evaluate,
};
use crate::{Error, Program, StageState};

/// The three indices of an exported primitive, and the bit that drops it. The rest are edge flags.
const PRIMITIVE_BITS: u64 = 0x9ff7_fdff;

pub fn is_claimed(program: &Program) -> bool {
    matches!(&program.state, StageState::Vertex(state) if state.ngg)
}

fn refusal(cause: &str) -> Error {
    unsupported(format!("this NGG program {cause}, so it must be lifted as a mesh shader"))
}

impl Lifter<'_> {
    /// How many vertices the wave and its group are said to have, and as many primitives.
    fn claimed_count(&self) -> u32 {
        if self.full_wave { self.program.wave_size.lanes() } else { 1 }
    }

    pub(super) fn enter_pass_through(&mut self) {
        let (b, count) = (self.b, self.claimed_count());
        self.set_sgpr(Sgpr(2), b.lit(count << 12 | count << 22));
        self.set_sgpr(Sgpr(3), b.lit(count | count << 8 | 1 << 28));
        if self.full_wave {
            self.set_mask(Sgpr::EXEC, b.lit(true));
        }
    }

    /// `GS_ALLOC_REQ`, which must ask for what came in.
    pub(super) fn allocate_pass_through(&self) -> Result<(), Error> {
        let count = u64::from(self.claimed_count());
        match self.sgpr(Sgpr::M0).constant() {
            Some(asked) if asked == count | count << 12 => Ok(()),
            _ => Err(refusal("changes the number of vertices or primitives")),
        }
    }
}

/// Refuses a function whose vertices share data, or which exports other primitives than it gets.
pub fn check(func: &Function) -> Result<(), Error> {
    for (value, inst) in func.iter() {
        let memory = match inst.op {
            op if op.has_access() => Some(Access::from_immediate(inst.imm).memory),
            Op::ShareAtomic => Some(Update::on_memory(inst.imm).1),
            _ => None,
        };
        let is_primitive = inst.op == Op::Export
            && Export::from_immediate(inst.imm).target == ExportTarget::Primitive;
        let cause = if memory == Some(Memory::Shared) {
            "passes data between its lanes through LDS"
        } else if is_primitive && !is_unchanged(func, inst.args[1]) {
            "changes its primitives"
        } else {
            continue;
        };
        return Err(refusal(cause).at(func.offset(value)));
    }
    Ok(())
}

/// Whether an export's first word is v0, or else packs the three offsets that v0 and v1 hold.
fn is_unchanged(func: &Function, data: Value) -> bool {
    let Some([word, ..]) = func.defined_by(Op::Vector, data) else { return false };
    let packs = |item_size: u64, [a, b, c]: [u64; 3]| {
        let registers = [(a | b << 16) * item_size, c * item_size];
        compute(func, word, registers, &mut 256)
            .is_some_and(|word| word & PRIMITIVE_BITS == a | b << 10 | c << 20)
    };
    let samples = [[0x55, 0xaa, 0xf0], [0xaa, 0x55, 0x0f], [0xff; 3], [0; 3]];
    let copies = |v0: u64| {
        compute(func, word, [v0, 0], &mut 256).map(|word| word & PRIMITIVE_BITS) == Some(v0)
    };
    samples.iter().all(|[a, b, c]| copies(a | b << 10 | c << 20))
        || [1, 4].iter().any(|&size| samples.iter().all(|&indices| packs(size, indices)))
}

/// A value that depends on v0 and v1 alone. `steps` bounds the work, and so the depth.
fn compute(func: &Function, value: Value, registers: [u64; 2], steps: &mut u32) -> Option<u64> {
    *steps = steps.checked_sub(1)?;
    let inst = &func[value];
    match inst.op {
        Op::Const => Some(inst.imm),
        Op::VertexInput => match VertexInput::from_immediate(inst.imm) {
            VertexInput::Indices0 => Some(registers[0]),
            VertexInput::Indices1 => Some(registers[1]),
            _ => None,
        },
        op if op.is_pure() => {
            let mut args = [0; 4];
            for (arg, &operand) in args.iter_mut().zip(inst.operands()) {
                *arg = compute(func, operand, registers, steps)?;
            }
            Some(evaluate(op, func[inst.args[0]].ty, args, func.setup.denormals))
        }
        _ => None,
    }
}
