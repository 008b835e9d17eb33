//! Stream-out, which a guest's last vertex program does with stores of its own.
//!
//! A host keeps the order and the counts itself, so only a store's place within a vertex matters.
//! That is its address in the first vertex of an empty buffer.

use smallvec::SmallVec;

use super::entry::invalid;
use super::{Lifter, unsupported};
use crate::front::amd::isa::{Access, BufferInst, Sgpr};
use crate::ir::{Capture, Function, Op, StreamPlace, Type, Value, evaluate};
use crate::{Error, Program, Stage, StageState};

/// `VGT_STRMOUT_VTX_STRIDE_n` has ten bits.
const MAX_STRIDE: u32 = 1023;
/// How many operations of an address are looked at.
const MAX_OPERATIONS: usize = 128;

pub(super) fn check(program: &Program) -> Result<(), Error> {
    let stage = program.state.stage();
    let reason = if !program.stream_out.is_on() {
        return Ok(());
    } else if program.stream_out.strides.iter().any(|&stride| stride > MAX_STRIDE) {
        format!("a stream-out stride is at most {MAX_STRIDE} words")
    } else if !matches!(stage, Stage::Vertex | Stage::Domain | Stage::Geometry) {
        format!("a {stage} shader has no stream-out registers")
    } else if matches!(&program.state, StageState::Domain(it) if it.feeds_geometry || it.ngg.is_some())
    {
        "a domain program has stream-out registers only in the vertex stage".to_owned()
    } else {
        return Ok(());
    };
    Err(invalid(reason))
}

impl Lifter<'_> {
    /// A geometry program leaves it to its copy shader.
    fn streams_out(&self) -> bool {
        let is_last =
            self.is_copy_shader() || !matches!(self.program.state, StageState::Geometry(_));
        self.program.stream_out.is_on() && is_last
    }

    /// The configuration, the index of the wave's first vertex, then each buffer's offset.
    pub(super) fn enter_stream_out(&mut self, first_system: Sgpr) {
        if !self.streams_out() {
            return;
        }
        let b = self.b;
        let stream = if self.is_copy_shader() { b.input(Op::Stream, 0) } else { b.lit(0u32) };
        // There is room for the vertices of a whole wave.
        self.set_sgpr(first_system, stream << 24 | 64 << 16);
        self.set_sgpr(first_system.dword(1), b.lit(0));
        let buffers = (0..).zip(self.program.stream_out.strides).filter(|&(_, stride)| stride != 0);
        for ((buffer, _), at) in buffers.zip(2..) {
            self.set_sgpr(first_system.dword(at), b.input(Op::StreamOffset, buffer));
        }
    }

    /// Lifts an access if it is a store whose address comes from a stream-out buffer's offset.
    pub(super) fn stream_out_store(&mut self, inst: &BufferInst) -> Result<bool, Error> {
        let (Access::Store(transfer), true) = (inst.op, self.streams_out()) else {
            return Ok(false);
        };
        // The first vertex has the index zero, so the stride does not matter.
        let index = if inst.idxen { self.vgpr(inst.address) } else { self.b.lit(0) };
        let address = self.operand(inst.soffset, 0)? + self.lane_offset(inst) + index;
        let (Some(buffer), offset) = in_first_vertex(&self.b.func(), address.value) else {
            return Ok(false);
        };
        let stride = 4 * self.program.stream_out.strides[buffer as usize];
        let fits = |offset: &u64| {
            offset.is_multiple_of(4) && offset + 4 * u64::from(transfer.count) <= stride.into()
        };
        let offset = offset.filter(fits).filter(|_| self.moves_words(inst, transfer));
        let offset = offset.ok_or_else(|| {
            unsupported(format!(
                "stream-out must store whole words at a fixed place in the {stride} bytes of a \
                 vertex of buffer {buffer}"
            ))
        })?;
        for at in 0..transfer.count {
            let capture = Capture { buffer, offset: offset as u32 + 4 * u32::from(at), stride };
            let operands = [self.exec().value, self.vgpr(inst.data.dword(at)).value];
            let place = StreamPlace { stream: 0, capture };
            self.b.emit(Op::Capture, Type::Void, &operands, place.to_immediate());
        }
        Ok(true)
    }
}

/// The buffer whose offset `address` is made from, and what it is in lane 0 if that offset is 0.
fn in_first_vertex(func: &Function, address: Value) -> (Option<u32>, Option<u64>) {
    let mut slice: SmallVec<[Value; 16]> = smallvec::smallvec![address];
    for at in 0..MAX_OPERATIONS {
        let Some(&value) = slice.get(at) else { break };
        let inst = &func[value];
        if inst.op.is_pure() || matches!(inst.op, Op::Merge | Op::LaneBit) {
            for operand in inst.operands() {
                if !slice.contains(operand) {
                    slice.push(*operand);
                }
            }
        }
    }
    let offset = slice.iter().map(|&value| &func[value]).find(|inst| inst.op == Op::StreamOffset);

    slice.sort_unstable();
    let mut known: SmallVec<[Option<u64>; 16]> = SmallVec::new();
    for &value in &slice {
        let inst = &func[value];
        let operand = |at: usize| *known.get(slice.binary_search(&inst.args[at]).ok()?)?;
        let result = match inst.op {
            Op::Const => Some(inst.imm),
            Op::LaneId | Op::StreamOffset => Some(0),
            Op::Launched => Some(1),
            Op::LaneBit => operand(0).map(|mask| mask & 1),
            Op::Select => operand(0).and_then(|taken| operand(if taken != 0 { 1 } else { 2 })),
            Op::Merge => operand(0).filter(|&then| Some(then) == operand(1)),
            op if op.is_pure() => (0..inst.operands().len())
                .try_fold([0; 4], |mut args, at| {
                    args[at] = operand(at)?;
                    Some(args)
                })
                .map(|args| evaluate(op, func[inst.args[0]].ty, args, func.setup.denormals)),
            _ => None,
        };
        known.push(result);
    }
    let at = slice.partition_point(|&value| value < address);
    (offset.map(|inst| inst.imm as u32), known[at])
}
