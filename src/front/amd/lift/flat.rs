//! FLAT, GLOBAL and SCRATCH instructions.

use smallvec::SmallVec;

use super::Lifter;
use super::alu::{PRIVATE_APERTURE, SHARED_APERTURE};
use super::buffer::{Place, payload};
use crate::Error;
use crate::front::amd::isa::{Access, FlatInst, Segment};
use crate::ir::{self, Bool, Cell, Flow, Memory, Op, Setup, Space, Type, U32, Value};

impl<'b> Lifter<'b> {
    pub(super) fn flat(&mut self, inst: &FlatInst) -> Result<(), Error> {
        let data = self.data_to_write(inst.op, inst.data);
        let address = self.flat_address(inst);
        let result = match inst.segment {
            Segment::Global => self.access_segment(inst, self.exec(), &address, data),
            Segment::Scratch => self.access_segment(inst, self.exec(), &address[..1], data),
            Segment::Flat => self.access_apertures(inst, address, data),
        };
        match inst.op {
            Access::Load(transfer) if inst.lds => {
                self.load_to_lds(transfer, result, inst.offset.into());
            }
            Access::Load(transfer) => self.set_loaded(transfer, inst.dst, result),
            _ => self.set_words(inst.dst, result, inst.result_dwords()),
        }
        Ok(())
    }

    fn flat_address(&self, inst: &FlatInst) -> [U32<'b>; 2] {
        let zero = self.b.lit(0);
        let base = |word| inst.base.map_or(zero, |first| self.sgpr(first.dword(word)));
        let address = |word| inst.address.map(|first| self.vgpr(first.dword(word)));
        if inst.segment == Segment::Scratch {
            return [base(0) + address(0).unwrap_or(zero) + inst.offset as u32, zero];
        }
        let low = address(0).unwrap_or_else(|| self.lane_id() << 2);
        if inst.base.is_none() {
            return ir::displace_address([low, address(1).unwrap_or(zero)], inst.offset.into());
        }
        ir::offset_address(ir::displace_address([base(0), base(1)], inst.offset.into()), low)
    }

    /// An address of two words is global, and one of a single word is in scratch.
    fn access_segment(&self, inst: &FlatInst, active: Bool, address: &[U32], data: Value) -> Value {
        let (space, place) = match address {
            [low, high] => (Space::Global, self.b.vector(&[low.value, high.value])),
            _ => (Space::Scratch, address[0].value),
        };
        let coherent = inst.cache.glc || inst.cache.dlc;
        let place = Place { space, base: Value::ZERO, place, format: None, coherent };
        self.access_memory(inst.op, active, &place, data)
    }

    /// Sends each lane to the memory that its address lies in, of those that the program has.
    fn access_apertures(&self, inst: &FlatInst, address: [U32<'b>; 2], data: Value) -> Value {
        let (b, exec, [low, high]) = (self.b, self.exec(), address);
        let Setup { shared_words, private_words, .. } = b.func().setup;
        let within = |aperture, words| if words > 0 { high.eq(aperture) } else { b.lit(false) };
        let shared = within(SHARED_APERTURE, shared_words);
        let private = within(PRIVATE_APERTURE, private_words);
        let results = [
            self.access_segment(inst, exec & !(shared | private), &address, data),
            self.access_segment(inst, exec & private, &[low], data),
            self.access_lds(inst.op, exec & shared, low, data),
        ];
        let words = (0..b.inst(results[0]).ty.word_count()).map(|word| {
            let [global, scratch, lds] = results.map(|result| b.extract(result, word));
            b.op(
                Op::Select,
                &[shared.value, lds, b.op(Op::Select, &[private.value, scratch, global])],
            )
        });
        match words.collect::<SmallVec<[Value; 4]>>().as_slice() {
            [] => Value::ZERO,
            words => b.vector(words),
        }
    }

    fn access_lds(&self, access: Access, active: Bool<'b>, address: U32<'b>, data: Value) -> Value {
        match access {
            Access::Load(transfer) => {
                let cell = self.lds_cell(active, address, transfer.count);
                cell.load(payload(transfer, None), Type::words(transfer.count.into()))
            }
            Access::Store(transfer) => {
                let cell = self.lds_cell(active, address, transfer.count);
                cell.store(Flow::Undecided, payload(transfer, None), data);
                Value::ZERO
            }
            Access::Atomic(atomic) => {
                let words = atomic.ty.dwords();
                let cell = self.lds_cell(active, address & !(4 * u32::from(words) - 1), words);
                cell.update(Flow::Undecided, atomic.into(), Type::words(words.into()), data)
            }
            Access::Cache => Value::ZERO,
        }
    }

    pub(super) fn lds_cell(&self, active: Bool<'b>, address: U32<'b>, words: u8) -> Cell<'b> {
        let limit = (self.b.func().setup.shared_words + 1).saturating_sub(words.into());
        let index = address >> 2;
        let access = ir::Access::new(Memory::Shared);
        Cell { access, active: active & index.lt(limit), index: index.value, byte: address }
    }
}
