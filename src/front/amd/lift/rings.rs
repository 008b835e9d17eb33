//! The rings through which a PS4's export, geometry and copy programs hand on vertices.
//!
//! Word c of the first ring is component c % 4 of parameter c / 4. Of the second, each lane keeps
//! its own words in private memory, and the copy shader is inlined wherever a vertex is emitted.

use super::variables::Variable;
use super::{Lifter, unsupported};
use crate::front::amd::isa::{Access, BufferInst, Element, Transfer};
use crate::ir::{
    self, Bool, Class, Export, ExportTarget, Function, Inst, Lowering, Memory, Op, StreamPlace,
    Type, U32, Value,
};
use crate::{Error, GeometryState, Phase, Stage, StageState};

/// The words of a vertex in the first ring.
const MAX_INPUT_WORDS: u64 = 128;
/// `VGT_GSVS_RING_ITEMSIZE` has 15 bits.
const MAX_OUTPUT_WORDS: u64 = 1 << 15;
/// The first ring interleaves the words of 64 lanes, and the second those of 16.
const INPUT_WORD_BYTES: u32 = 4 * 64;
const OUTPUT_WORD_BYTES: u64 = 4 * 16;

const PRIVATE: ir::Access = ir::Access::new(Memory::Private);

/// Lifts one of the words of an access.
type LiftWord<'b> = fn(&mut Lifter<'b>, &BufferInst, u8) -> Result<(), Error>;

/// A lifted copy shader. Its `ring_input`s count words from its own vertex's first.
pub struct CopyShader {
    func: Function,
    last_word: u32,
}

impl CopyShader {
    pub fn new(mut func: Function) -> Result<Self, Error> {
        ir::remove_dead_code(&mut func);
        let mut last_word = 0;
        for (value, inst) in func.iter() {
            match inst.op {
                Op::RingInput => last_word = last_word.max(inst.imm as u32),
                Op::Export | Op::Capture => {}
                op if op == Op::UserData || matches!(op.class(), Class::Read | Class::Effect) => {
                    let reason =
                        "it may use no user data or memory, but for its ring and stream-out";
                    return Err(unsupported(reason).at(func.offset(value)));
                }
                _ => {}
            }
        }
        Ok(Self { func, last_word })
    }
}

/// Where a lane's part of the second ring is in its private memory.
#[derive(Clone, Copy, Default)]
pub struct Ring {
    first: u32,
    words: u32,
}

impl<'b> Lifter<'b> {
    /// A copy shader is lifted as a geometry program that has none.
    pub(super) fn is_copy_shader(&self) -> bool {
        matches!(self.program.state, StageState::Geometry(_)) && self.copy.is_none()
    }

    /// The ring ends with the last word that the copy shader can read.
    pub(super) fn open_ring(&mut self, state: &GeometryState) {
        let words = self.copy.map_or(0, |copy| copy.last_word) + state.max_vertices;
        self.ring = Ring { first: self.b.reserve_private(words), words };
    }

    /// Whether an access moves whole words unchanged.
    pub(super) fn moves_words(&self, inst: &BufferInst, transfer: Transfer) -> bool {
        let format = inst.format.and_then(|format| self.typed_format(format).ok());
        let has_words = format.is_some_and(|it| it.block_bytes() == 4 * u32::from(transfer.count));
        transfer.half.is_none() && (transfer.element == Element::Dword || has_words)
    }

    /// The offset that an access takes from its instruction and its vector register.
    pub(super) fn lane_offset(&self, inst: &BufferInst) -> U32<'b> {
        self.vector_offset(inst) + u32::from(inst.offset)
    }

    /// Lifts an access if it is to a ring, which compilers mark with both `glc` and `slc`.
    pub(super) fn ring_access(&mut self, inst: &BufferInst) -> Result<bool, Error> {
        if !(inst.cache.glc && inst.cache.slc) || inst.idxen || inst.addr64 || inst.lds {
            return Ok(false);
        }
        let stage = match &self.program.state {
            StageState::Domain(domain) if domain.feeds_geometry => Stage::Export,
            state => state.stage(),
        };
        let (transfer, lift): (_, LiftWord<'b>) = match (stage, inst.op) {
            (Stage::Export, Access::Store(transfer)) => (transfer, Self::store_export_word),
            (Stage::Geometry, Access::Load(transfer)) if self.is_copy_shader() => {
                (transfer, Self::load_emitted_word)
            }
            (Stage::Geometry, Access::Load(transfer)) => (transfer, Self::load_export_word),
            (Stage::Geometry, Access::Store(transfer)) if !self.is_copy_shader() => {
                (transfer, Self::store_emitted_word)
            }
            _ => return Ok(false),
        };
        if !self.moves_words(inst, transfer) {
            return Err(unsupported("a ring holds whole words"));
        }
        // Backwards, since a load's first register is often its address.
        (0..transfer.count).rev().try_for_each(|at| lift(self, inst, at))?;
        Ok(true)
    }

    /// The scalar offset of a store only says where its wave's part of the ring is.
    fn store_export_word(&mut self, inst: &BufferInst, at: u8) -> Result<(), Error> {
        let word = self.lane_offset(inst).constant().map(|offset| offset / 4 + u64::from(at));
        let word = word.filter(|&word| word < MAX_INPUT_WORDS).ok_or_else(|| {
            unsupported(format!(
                "it must store one fixed word of the ring's first {MAX_INPUT_WORDS}"
            ))
        })?;
        let target = ExportTarget::Parameter((word / 4) as u8);
        let export = Export { target, mask: 1 << (word % 4), compressed: false, unrounded: 0 };
        let data = self.b.vector(&[self.vgpr(inst.data.dword(at)).value; 4]);
        self.b.emit(Op::Export, Type::Void, &[self.exec().value, data], export.to_immediate());
        Ok(())
    }

    fn load_export_word(&mut self, inst: &BufferInst, at: u8) -> Result<(), Error> {
        let b = self.b;
        let of_lane = if inst.offen { self.vgpr(inst.address) } else { b.lit(0) };
        let of_wave = self.operand(inst.soffset, 0)? + (u32::from(inst.offset) + 4 * u32::from(at));
        // What is fixed stays apart, so that it is known even if the vertex is not.
        let (fixed, rest) = match of_wave.constant() {
            Some(fixed) => (fixed as u32, of_lane + fixed as u32 % INPUT_WORD_BYTES),
            None => (0, of_lane + of_wave),
        };
        let further = match rest.possible_bits() {
            ..INPUT_WORD_BYTES => b.lit(0),
            _ => rest >> INPUT_WORD_BYTES.ilog2(),
        };
        let place = [rest.field(2, 6).value, further.value];
        let word = b.emit(Op::RingInput, Type::B32, &place, (fixed / INPUT_WORD_BYTES).into());
        self.set_vgpr(inst.data.dword(at), b.val(word));
        Ok(())
    }

    fn store_emitted_word(&mut self, inst: &BufferInst, at: u8) -> Result<(), Error> {
        let word = (self.lane_offset(inst) >> 2) + u32::from(at);
        let (active, data) =
            (self.exec() & word.lt(self.ring.words), self.vgpr(inst.data.dword(at)));
        self.b.store(PRIVATE, active, word + self.ring.first, data.value);
        Ok(())
    }

    fn load_emitted_word(&mut self, inst: &BufferInst, at: u8) -> Result<(), Error> {
        let offset = self.operand(inst.soffset, 0)? + self.lane_offset(inst) + 4 * u32::from(at);
        let offset = offset.constant().filter(|offset| offset.is_multiple_of(OUTPUT_WORD_BYTES));
        let word = offset.map(|offset| offset / OUTPUT_WORD_BYTES);
        let word = (word.filter(|&word| word < MAX_OUTPUT_WORDS))
            .ok_or_else(|| unsupported("it must load one fixed word of its own vertex"))?;
        let word = self.b.emit(Op::RingInput, Type::B32, &[Value::ZERO; 2], word);
        self.set_vgpr(inst.data.dword(at), self.b.val(word));
        Ok(())
    }

    /// `MSG_GS` and `MSG_GS_DONE`, which emit a vertex, end a strip, or do both.
    pub(super) fn geometry_message(
        &mut self,
        copy: &CopyShader,
        message: u16,
    ) -> Result<(), Error> {
        let (b, exec) = (self.b, self.exec());
        let (cuts, emits, stream) =
            (message & 0x10 != 0, message & 0x20 != 0, (message >> 8 & 3) as u8);
        if emits {
            let counter = Variable::EMITTED[usize::from(stream)];
            let emitted = b.val::<u32>(self.variables.get(counter));
            let vertex = b.val::<u32>(b.under(exec.value, emitted.value));
            // A host has one limit for all streams together.
            let counts = Variable::EMITTED.map(|it| b.under(exec.value, self.variables.get(it)));
            let total = counts.into_iter().fold(b.lit(0), |sum, it| sum + b.val::<u32>(it));
            let active = exec & total.lt(self.ring.words - copy.last_word);
            let first_word = vertex + self.ring.first;
            let mut inliner = AtVertex { active, first_word, stream, offset: self.offset };
            ir::rewrite(&copy.func, b, &mut inliner).map_err(|_| ir::too_large(Phase::Lift))?;
            b.set_offset(self.offset);
            b.emit_vertex(active, stream);
            self.variables.set(counter, exec.select::<u32>(vertex + 1, emitted).value);
        }
        if cuts {
            b.end_primitive(exec, stream);
        }
        Ok(())
    }
}

/// Makes a copy shader run for the vertex that each lane emits.
struct AtVertex<'b> {
    active: Bool<'b>,
    first_word: U32<'b>,
    stream: u8,
    /// That of the message.
    offset: u32,
}

impl Lowering for AtVertex<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, stream) = (self.active.builder, self.stream);
        b.set_offset(self.offset);
        Ok(Some(match inst.op {
            Op::Launched => self.active.value,
            Op::Stream => b.lit(u32::from(stream)).value,
            Op::RingInput => {
                b.load(PRIVATE, Type::B32, self.active, self.first_word + inst.imm as u32)
            }
            // Only the first stream is rasterised.
            Op::Export if stream != 0 => Value::ENTRY,
            Op::Capture => {
                let place = StreamPlace { stream, ..StreamPlace::from_immediate(inst.imm) };
                b.emit(inst.op, inst.ty, inst.operands(), place.to_immediate())
            }
            _ => return Ok(None),
        }))
    }
}
