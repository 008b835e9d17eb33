//! MUBUF and MTBUF instructions, and what they share with the other accesses to guest memory.

use smallvec::SmallVec;

use super::Lifter;
use crate::descriptor::Format;
use crate::front::amd::isa::{
    Access, BufferFormat, BufferInst, Element, Half, Sgpr, Transfer, Vgpr,
};
use crate::ir::{self, Bool, Flow, GuestAccess, Op, Payload, Space, Type, U32, Value};
use crate::{Error, ErrorKind, Phase};

/// Where an access goes: see [`Space`].
pub(super) struct Place {
    pub space: Space,
    pub base: Value,
    pub place: Value,
    /// The instruction's own.
    pub format: Option<Format>,
    pub coherent: bool,
}

/// What a load or a store moves.
pub(super) fn payload(transfer: Transfer, format: Option<Format>) -> Payload {
    match transfer.element {
        Element::UByte | Element::SByte => Payload::Byte,
        Element::UShort | Element::SShort => Payload::Short,
        Element::Dword => Payload::Words,
        Element::Format => {
            Payload::Formatted { format: format.map(Format::code), d16: transfer.half.is_some() }
        }
    }
}

/// Replaces the open bits above a byte or a short that was loaded.
fn extend(element: Element, loaded: U32) -> U32 {
    match element {
        Element::UByte => loaded & 0xff,
        Element::UShort => loaded & 0xffff,
        Element::SByte => loaded.signed_field(0, 8).cast(),
        Element::SShort => loaded.signed_field(0, 16).cast(),
        Element::Dword | Element::Format => loaded,
    }
}

/// The register of element `at` of a `d16` transfer, and the element's first bit there.
fn half_of(first: Vgpr, half: Half, at: u8) -> (Vgpr, u32) {
    let at = at + u8::from(half == Half::High);
    (first.dword(at / 2), 16 * u32::from(at % 2))
}

impl<'b> Lifter<'b> {
    pub(super) fn buffer(&mut self, inst: &BufferInst) -> Result<(), Error> {
        if inst.op == Access::Cache {
            self.b.op(Op::Fence, &[]);
            return Ok(());
        }
        if self.stream_out_store(inst)? || self.ring_access(inst)? || self.patch_access(inst)? {
            return Ok(());
        }
        let place = self.buffer_place(inst)?;
        let data = self.data_to_write(inst.op, inst.data);
        let result = self.access_memory(inst.op, self.exec(), &place, data);
        match inst.op {
            Access::Load(transfer) if inst.lds => {
                self.load_to_lds(transfer, result, inst.offset.into());
            }
            Access::Load(transfer) => {
                self.set_loaded(transfer, inst.data, result);
                // No page is ever partly resident, so the status says that all went well.
                if inst.tfe {
                    self.set_vgpr(inst.data.dword(transfer.dwords()), self.b.lit(0));
                }
            }
            _ => self.set_words(inst.data, result, inst.result_dwords()),
        }
        Ok(())
    }

    /// Its register follows the index, if there is one.
    pub(super) fn vector_offset(&self, inst: &BufferInst) -> U32<'b> {
        if inst.offen { self.vgpr(inst.address.dword(inst.idxen.into())) } else { self.b.lit(0) }
    }

    fn buffer_place(&mut self, inst: &BufferInst) -> Result<Place, Error> {
        let b = self.b;
        let format = inst.format.map(|format| self.typed_format(format)).transpose()?;
        let scalar_offset = self.operand(inst.soffset, 0)?;
        let descriptor = self.buffer_descriptor(inst.resource);
        let address = |word: u8| self.vgpr(inst.address.dword(word));
        let (space, base, place) = if inst.addr64 {
            let base = [self.sgpr(inst.resource), self.sgpr(inst.resource.dword(1))];
            let base = ir::offset_address(base, scalar_offset);
            let [low, high] = ir::displace_address(base, inst.offset.into());
            let sum = ir::offset_address([low, high + address(1)], address(0));
            let needs_format = matches!(inst.op, Access::Load(transfer) | Access::Store(transfer)
                if transfer.element == Element::Format && format.is_none());
            let base = if needs_format { descriptor } else { Value::ZERO };
            (Space::Global, base, b.vector(&sum.map(|half| half.value)))
        } else {
            let offset = self.vector_offset(inst);
            let index = if inst.idxen { address(0) } else { b.lit(0) };
            let place = [offset + u32::from(inst.offset), scalar_offset, self.lane_id(), index];
            let space = if inst.idxen { Space::IndexedBuffer } else { Space::Buffer };
            (space, descriptor, b.vector(&place.map(|part| part.value)))
        };
        Ok(Place { space, base, place, format, coherent: inst.cache.glc || inst.cache.dlc })
    }

    pub(super) fn typed_format(&self, format: BufferFormat) -> Result<Format, Error> {
        let (data, number) = match format {
            BufferFormat::Gcn { data, number } => (data, number),
            BufferFormat::Rdna(unified) => (unified, 0),
        };
        Format::decode(self.program.isa, data.into(), number.into()).ok_or_else(|| {
            Error::new(ErrorKind::Invalid, Phase::Lift, "its format is not one that buffers have")
        })
    }

    /// What a store or an atomic takes from registers, with each element in a word of its own.
    pub(super) fn data_to_write(&self, access: Access, first: Vgpr) -> Value {
        let words: SmallVec<[Value; 4]> = match access {
            Access::Load(_) | Access::Cache => return Value::ZERO,
            Access::Store(Transfer { count, half: Some(half), .. }) => (0..count)
                .map(|at| half_of(first, half, at))
                .map(|(register, shift)| (self.vgpr(register) >> shift).value)
                .collect(),
            _ => (0..access.data_dwords()).map(|at| self.vgpr(first.dword(at)).value).collect(),
        };
        self.b.vector(&words)
    }

    /// Gives what a load or an atomic read.
    pub(super) fn access_memory(
        &self,
        access: Access,
        active: Bool,
        at: &Place,
        data: Value,
    ) -> Value {
        let (op, ty, payload) = match access {
            Access::Load(transfer) => {
                (Op::GuestLoad, Type::words(transfer.count.into()), payload(transfer, at.format))
            }
            Access::Store(transfer) => (Op::GuestStore, Type::Void, payload(transfer, at.format)),
            Access::Atomic(atomic) => {
                let ty = Type::words(atomic.ty.dwords().into());
                (Op::GuestAtomic, ty, Payload::Atomic(atomic.into()))
            }
            Access::Cache => return self.b.op(Op::Fence, &[]),
        };
        let coherent = at.coherent && op != Op::GuestAtomic;
        let imm = GuestAccess { space: at.space, payload, coherent }.to_immediate();
        let operands = [active.value, at.base, at.place, data];
        self.b.emit(op, ty, &operands[..op.operands().len()], imm)
    }

    pub(super) fn set_words(&mut self, first: Vgpr, words: Value, count: u8) {
        for at in 0..count {
            self.set_vgpr(first.dword(at), self.b.val(self.b.extract(words, at.into())));
        }
    }

    /// Writes the elements that a load read to their registers, or halves of registers.
    pub(super) fn set_loaded(&mut self, transfer: Transfer, first: Vgpr, loaded: Value) {
        for at in 0..transfer.count {
            let element = extend(transfer.element, self.b.val(self.b.extract(loaded, at.into())));
            match transfer.half.map(|half| half_of(first, half, at)) {
                Some((register, shift)) => {
                    self.set_vgpr(register, self.vgpr(register).with_field(element, shift, 16));
                }
                None => self.set_vgpr(first.dword(at), element),
            }
        }
    }

    /// Each lane puts what it loaded in a word of its own, from M0 plus `offset` on.
    pub(super) fn load_to_lds(&mut self, transfer: Transfer, loaded: Value, offset: i32) {
        let b = self.b;
        let first = (self.sgpr(Sgpr::M0) & 0xffff) + offset as u32;
        let word = extend(transfer.element, b.val(b.extract(loaded, 0)));
        let cell = self.lds_cell(self.exec(), first + (self.lane_id() << 2), 1);
        cell.store(Flow::Undecided, Payload::Words, word.value);
    }
}
