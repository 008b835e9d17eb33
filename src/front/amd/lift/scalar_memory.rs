//! SMRD and SMEM instructions.

use smallvec::SmallVec;

use super::Lifter;
use super::buffer::Place;
use crate::Error;
use crate::front::amd::isa::{Access, Base, Sgpr, Smem, SmemInst};
use crate::ir::{self, Op, ScalarAccess, Space, Type, U32, Value};

impl<'b> Lifter<'b> {
    pub(super) fn scalar_memory(&mut self, inst: &SmemInst) -> Result<(), Error> {
        let b = self.b;
        match inst.op {
            Smem::Memory(base, Access::Load(transfer)) => {
                self.scalar_load(inst, base, transfer.count);
            }
            Smem::Memory(base, access) => self.scalar_write(inst, base, access),
            Smem::Cache => _ = b.emit(Op::Fence, Type::Void, &[], ScalarAccess::FENCE),
            Smem::Time | Smem::RealTime => {
                let [low, high] = self.clock();
                self.set_sgpr(inst.data, low);
                self.set_sgpr(inst.data.dword(1), high);
            }
            Smem::WaveId => self.set_sgpr(inst.data, b.input(Op::WaveIndex, 0)),
            Smem::Probe(_) | Smem::Discard => {}
        }
        Ok(())
    }

    /// The four words of a V#, as one value.
    pub(super) fn buffer_descriptor(&self, first: Sgpr) -> Value {
        self.b.vector(&[0, 1, 2, 3].map(|word| self.sgpr(first.dword(word)).value))
    }

    /// The offset of an instruction as a register's part and a constant, which takes all it can.
    fn scalar_offset(&self, inst: &SmemInst, base: Base) -> (U32<'b>, i32) {
        let register = inst.soffset.map_or(self.b.lit(0), |register| self.sgpr(register));
        let register = if base == Base::Scratch { register << 6 } else { register };
        let immediate = inst.offset() & !3;
        let sum = register.constant().map(|bytes| immediate + (bytes & !3) as i64);
        match (sum, immediate) {
            (Some(sum @ ..0x7fff_0000), _) => (register.like(0), sum as i32),
            (_, ..0x7fff_0000) => (register, immediate as i32),
            _ => (register + immediate as u32, 0),
        }
    }

    fn scalar_load(&mut self, inst: &SmemInst, base: Base, count: u8) {
        let b = self.b;
        let (offset, constant) = self.scalar_offset(inst, base);
        let (op, operands): (_, &[Value]) = match base {
            Base::Descriptor => {
                (Op::ScalarBufferLoad, &[self.buffer_descriptor(inst.base), offset.value])
            }
            _ => {
                let [low, high] = [0, 1].map(|word| self.sgpr(inst.base.dword(word)).value);
                (Op::ScalarLoad, &[low, high, offset.value])
            }
        };
        for first in (0..count).step_by(4) {
            let offset = constant + 4 * i32::from(first);
            let access = ScalarAccess { offset, coherent: inst.cache.glc };
            let length = count.min(4);
            let words = b.emit(op, Type::words(length.into()), operands, access.to_immediate());
            for at in 0..length {
                self.set_sgpr(inst.data.dword(first + at), b.val(b.extract(words, at.into())));
            }
        }
    }

    /// A wave makes a scalar store or atomic once, so its first lane stands in for it.
    fn scalar_write(&mut self, inst: &SmemInst, base: Base, access: Access) {
        let b = self.b;
        let (offset, constant) = self.scalar_offset(inst, base);
        let (space, base, place) = if base == Base::Descriptor {
            let offset = (offset & !3) + constant as u32;
            (Space::ScalarBuffer, self.buffer_descriptor(inst.base), offset.value)
        } else {
            let pointer = [self.sgpr(inst.base) & !3, self.sgpr(inst.base.dword(1))];
            let address = ir::displace_address(ir::offset_address(pointer, offset & !3), constant);
            (Space::Global, Value::ZERO, b.vector(&address.map(|half| half.value)))
        };
        let data = (0..access.data_dwords()).map(|word| self.sgpr(inst.data.dword(word)).value);
        let data = b.vector(&data.collect::<SmallVec<[Value; 4]>>());
        let place = Place { space, base, place, format: None, coherent: inst.cache.glc };
        let leader = self.leader();
        let old = self.access_memory(access, self.lane_id().eq(leader), &place, data);
        for word in 0..access.result_dwords(inst.cache.glc) {
            let old = b.val::<u32>(b.extract(old, word.into()));
            self.set_sgpr(inst.data.dword(word), old.binary(Op::ReadLane, leader));
        }
    }
}
