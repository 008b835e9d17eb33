//! The accesses by which local, hull and domain programs hand a patch on.

use smallvec::SmallVec;

use super::{Lifter, unsupported};
use crate::front::amd::isa::{Access, BufferInst, Element, Transfer};
use crate::ir::{self, Builder, Cell, Flow, Function, Memory, Op, PatchMemory, Type, U32, Value};
use crate::{Error, Stage};

/// How many instructions may lie between an address and the entry register that it comes from.
const DEPTH: u32 = 8;

/// Whether an offset counts from the base of a ring.
fn is_in_ring(func: &Function, offset: Value, depth: u32) -> bool {
    let inst = &func[offset];
    let terms = match inst.op {
        Op::Tagged => return true,
        Op::IAdd | Op::Or | Op::Merge => &inst.args[..2],
        Op::ISub | Op::Param | Op::Exit | Op::ReadFirstLane | Op::ReadLane => &inst.args[..1],
        Op::Select => &inst.args[1..3],
        _ => &[],
    };
    depth > 0 && terms.iter().any(|&term| is_in_ring(func, term, depth - 1))
}

/// What `value` would be for another index in the group. An address that a loop moves along
/// differs from vertex to vertex as its first value does.
fn at_index(b: &Builder, value: Value, index: Value, depth: u32) -> Value {
    let inst = b.inst(value);
    match inst.op {
        Op::Tagged => index,
        _ if depth == 0 => value,
        Op::Param => at_index(b, inst.args[0], index, depth - 1),
        op if op.is_pure() => {
            let operands = inst.operands().iter().map(|&it| at_index(b, it, index, depth - 1));
            b.emit(op, inst.ty, &operands.collect::<SmallVec<[_; 4]>>(), inst.imm)
        }
        _ => value,
    }
}

impl<'b> Lifter<'b> {
    /// A local program is told that its vertex is the first, and reports how far on it would have
    /// stored the second.
    pub(super) fn report_stride(&self, address: U32<'b>) -> Result<(), Error> {
        let b = self.b;
        let [first, second] = [0u32, 1]
            .map(|index| b.val::<u32>(at_index(b, address.value, b.lit(index).value, DEPTH)));
        if first.value == second.value {
            return Err(unsupported("its address does not come from the vertex's index, in v1"));
        }
        b.write_output(
            b.declare_output(PatchMemory::stride()),
            0,
            self.exec(),
            (second - first).value,
        );
        Ok(())
    }

    /// Lifts a buffer instruction if it goes to the off-chip ring or the factor ring, which are
    /// known by their bases. Returns whether it did.
    pub(super) fn patch_access(&mut self, inst: &BufferInst) -> Result<bool, Error> {
        let (b, stage) = (self.b, self.program.state.stage());
        if !matches!(stage, Stage::Hull | Stage::Domain) || inst.addr64 {
            return Ok(false);
        }
        let scalar = self.operand(inst.soffset, 0)?;
        let vector = self.vector_offset(inst);
        if ![scalar, vector].iter().any(|offset| is_in_ring(&b.func(), offset.value, DEPTH)) {
            return Ok(false);
        }
        let (Access::Load(transfer) | Access::Store(transfer)) = inst.op else {
            return Err(unsupported("a tessellation ring takes no atomics"));
        };
        if inst.idxen || inst.lds || !self.is_unconverted(inst, transfer)? {
            return Err(unsupported("a tessellation ring has only plain data, at byte offsets"));
        }

        let byte = vector + scalar + u32::from(inst.offset);
        let (index, words) = (byte >> 2, u32::from(transfer.count));
        let active = self.exec() & index.le(PatchMemory::BYTES / 4 - words);
        let cell =
            Cell { access: ir::Access::new(Memory::Shared), active, index: index.value, byte };
        let payload = match transfer.element {
            Element::Format => ir::Payload::Words,
            _ => super::buffer::payload(transfer, None),
        };
        match (inst.op, stage) {
            (Access::Store(_), Stage::Hull) => {
                cell.store(Flow::Undecided, payload, self.data_to_write(inst.op, inst.data));
            }
            (Access::Store(_), _) => return Err(unsupported("only a hull program writes a ring")),
            (_, Stage::Hull) => {
                let loaded = cell.load(payload, Type::words(transfer.count.into()));
                self.set_loaded(transfer, inst.data, loaded);
            }
            _ => {
                let words = (0..words).map(|at| b.op(Op::PatchLoad, &[(index + at).value]));
                let loaded = cell.narrow(payload, b.vector(&words.collect::<SmallVec<[_; 4]>>()));
                self.set_loaded(transfer, inst.data, loaded);
            }
        }
        Ok(true)
    }

    /// A ring's own format has 32 bits to a component.
    fn is_unconverted(&self, inst: &BufferInst, transfer: Transfer) -> Result<bool, Error> {
        let format = inst.format.map(|format| self.typed_format(format)).transpose()?;
        let has_words = format
            .is_none_or(|format| format.block_bytes() as usize == 4 * format.components().len());
        Ok(transfer.element != Element::Format || has_words && transfer.half.is_none())
    }
}
