//! Instructions on the local and the global data share.

use super::{Lifter, unsupported};
use crate::front::amd::isa::{
    Atomic, AtomicOp, Ds, DsInst, Element, Half, Pair, Sgpr, Transfer, Vgpr,
};
use crate::ir::{self, Access, Bool, Memory, Op, Type, U32, Update, Value};
use crate::{Error, Isa, NoteKind, Stage};

/// How far to look for a bound on an address. A check that goes saves a branch on the host.
const BOUND_DEPTH: u32 = 6;

/// The bytes of a data share that an instruction can reach.
#[derive(Clone, Copy)]
struct Window<'b> {
    memory: Memory,
    first_word: U32<'b>,
    bytes: U32<'b>,
}

/// Where an access goes. `active` is false in the lanes that are out of range.
#[derive(Clone, Copy)]
pub(super) struct Place<'b> {
    pub memory: Memory,
    pub active: Bool<'b>,
    pub index: U32<'b>,
}

impl<'b> Place<'b> {
    pub fn load(self, words: u8) -> Value {
        let ty = Type::words(words.into());
        self.index.builder.load(Access::new(self.memory), ty, self.active, self.index)
    }

    pub fn store(self, data: Value) {
        self.index.builder.store(Access::new(self.memory), self.active, self.index, data);
    }

    /// Stores `count` bits from bit `shift` on. Other lanes may write the rest of the word.
    pub fn store_bits(self, data: U32<'b>, shift: U32<'b>, count: u32) {
        let ones = data.like((1u32 << count) - 1);
        self.update(Update::MaskOr, &[(ones << shift).value, ((data & ones) << shift).value]);
    }

    /// An atomic whose one or two operands, and result, are each a word or a vector of two.
    pub fn update(self, update: Update, data: &[Value]) -> Value {
        let b = self.index.builder;
        let is_wide = b.inst(data[0]).ty == Type::Vec2;
        let whole = |words| match is_wide {
            true => b.op(Op::Join, &[b.extract(words, 0), b.extract(words, 1)]),
            false => words,
        };
        let operands = [data[0], data[data.len() - 1]].map(whole);
        let old = b.update(self.memory, update, self.active, self.index, &operands[..data.len()]);
        if is_wide { b.vector(&[Op::Low, Op::High].map(|half| b.op(half, &[old]))) } else { old }
    }
}

impl<'b> Window<'b> {
    /// The `size` bytes at `address + offset`, which is rounded down to a multiple of `alignment`.
    fn place(
        self,
        active: Bool<'b>,
        (address, offset): (U32<'b>, u32),
        size: u32,
        alignment: u32,
    ) -> Place<'b> {
        let b = address.builder;
        let bits = b.func().possible_bits_within(address.value, BOUND_DEPTH);
        let highest = bits.checked_add(offset);
        // Instructions that differ only in their offset share the shift, unless the sum may wrap.
        let mut index = match highest {
            Some(_) if offset.is_multiple_of(4) => (address >> 2) + offset / 4,
            _ => (address + offset) >> 2,
        };
        if alignment > 4 && (bits | offset) & (alignment - 1) != 0 {
            index = index & !(alignment / 4 - 1);
        }
        let end = highest.map(|highest| u64::from(highest & !(alignment - 1)) + u64::from(size));
        let fits = match (end, self.bytes.constant()) {
            (Some(end), Some(bytes)) if end <= bytes => b.lit(true),
            _ if size < 4 => (address + offset).lt(self.bytes & !(size - 1)),
            _ => index.lt((self.bytes >> 2).max(size / 4 - 1) - (size / 4 - 1)),
        };
        Place { memory: self.memory, active: active & fits, index: index + self.first_word }
    }
}

impl<'b> Lifter<'b> {
    pub(super) fn data_share(&mut self, inst: &DsInst) -> Result<(), Error> {
        let offset = u32::from(inst.offset);
        let address = if inst.op.has_address() { self.vgpr(inst.address) } else { self.b.lit(0) };
        let window = if inst.gds { self.gds_window() } else { self.lds_window() };
        let by_lane = |this: &Self| (this.sgpr(Sgpr::M0) & 0xffff) + (this.lane_id() << 2);
        let dword = Transfer { element: Element::Dword, count: 1, half: None };
        let writes_lds = matches!(inst.op, Ds::Write(_) | Ds::Write2(_)) && !inst.gds;
        if writes_lds && self.program.state.stage() == Stage::Local {
            self.report_stride(address)?;
        }
        match inst.op {
            Ds::Read(transfer) => self.share_read(inst, window, address, transfer),
            Ds::Write(transfer) => self.share_write(inst, window, address, transfer),
            Ds::ReadAddTid => self.share_read(inst, window, by_lane(self), dword),
            Ds::WriteAddTid => self.share_write(inst, window, by_lane(self), dword),
            Ds::Read2(pair) | Ds::Write2(pair) | Ds::Swap2(pair) => {
                self.share_pair(inst, window, address, pair);
            }
            Ds::Atomic { atomic, returns } => self.share_atomic(inst, window, atomic, returns)?,
            Ds::AtomicFromMemory(atomic) => self.share_atomic_from_memory(inst, window, atomic),
            Ds::Swizzle => self.set_vgpr(inst.dst, self.swizzle(address, offset)),
            Ds::Permute => {
                self.set_vgpr(inst.dst, self.scatter(self.vgpr(inst.data[0]), address + offset));
            }
            Ds::BackwardPermute => {
                self.set_vgpr(inst.dst, self.gather(self.vgpr(inst.data[0]), address + offset));
            }
            Ds::Append => self.count_lanes(inst, window, ir::AtomicOp::Add),
            Ds::Consume => self.count_lanes(inst, window, ir::AtomicOp::Sub),
            Ds::OrderedCount => self.ordered_count(inst),
            Ds::Gws(_) => {
                return Err(unsupported("a host cannot make one workgroup wait for another"));
            }
            Ds::Nop => {}
        }
        Ok(())
    }

    /// Where `size` bytes at `address` lie in LDS, for instructions of other kinds that reach it.
    pub(super) fn lds_place(&self, active: Bool<'b>, address: U32<'b>, size: u32) -> Place<'b> {
        self.whole_lds().place(active, (address, 0), size, size.min(4))
    }

    /// The `LDS_DIRECT` source: M0 holds its address, and above that its type.
    pub(super) fn lds_direct(&self) -> U32<'b> {
        let m0 = self.sgpr(Sgpr::M0);
        let load = || self.b.val(self.lds_place(self.exec(), m0 & 0xffff, 4).load(1));
        let word = self.direct_parameter().unwrap_or_else(load);
        let bits = self.b.lit(8u32) << m0.field(16, 2).min(2);
        m0.bit(18).select(word.signed_field(0, bits).cast::<u32>(), word.field(0, bits))
    }

    fn whole_lds(&self) -> Window<'b> {
        let bytes = self.b.func().setup.shared_words * 4;
        Window { memory: Memory::Shared, first_word: self.b.lit(0), bytes: self.b.lit(bytes) }
    }

    /// Before RDNA, M0 limits what the DS instructions reach.
    fn lds_window(&self) -> Window<'b> {
        let whole = self.whole_lds();
        match self.program.isa {
            Isa::Rdna2 => whole,
            _ => Window { bytes: whole.bytes.min(self.sgpr(Sgpr::M0) & 0x1_ffff), ..whole },
        }
    }

    /// M0 holds the size, and above that the base.
    fn gds_window(&self) -> Window<'b> {
        let m0 = self.sgpr(Sgpr::M0);
        let first_word = m0 >> 18;
        let room = (self.b.lit(Memory::GDS_WORDS) - first_word) << 2;
        Window { memory: Memory::Gds, first_word, bytes: (m0 & 0xffff).min(room) }
    }

    /// GCN aligns an access to its size. RDNA needs no more than a dword.
    fn share_place(&self, window: Window<'b>, address: (U32<'b>, u32), size: u32) -> Place<'b> {
        let natural = size.next_power_of_two();
        let alignment = if self.program.isa == Isa::Rdna2 { natural.min(4) } else { natural };
        window.place(self.exec(), address, size, alignment)
    }

    fn share_read(&mut self, inst: &DsInst, window: Window<'b>, at: U32<'b>, transfer: Transfer) {
        let (offset, size) = (inst.offset.into(), size_in_memory(transfer));
        let loaded = self.share_place(window, (at, offset), size).load(transfer.count);
        if size >= 4 {
            return self.set_share_result(inst.dst, loaded, transfer.count);
        }
        let (word, shift) = (self.b.val::<u32>(loaded), ((at + offset) & (4 - size)) << 3);
        let value = match transfer.element {
            Element::SByte | Element::SShort => word.signed_field(shift, size * 8).cast(),
            _ => word.field(shift, size * 8),
        };
        let value = match transfer.half {
            Some(half) => self.vgpr(inst.dst).with_field(value, half as u32 * 16, 16),
            None => value,
        };
        self.set_vgpr(inst.dst, value);
    }

    fn share_write(&self, inst: &DsInst, window: Window<'b>, at: U32<'b>, transfer: Transfer) {
        let (offset, size) = (inst.offset.into(), size_in_memory(transfer));
        let place = self.share_place(window, (at, offset), size);
        if size >= 4 {
            return place.store(self.share_data(inst.data[0], transfer.count));
        }
        let data =
            self.vgpr(inst.data[0]) >> if transfer.half == Some(Half::High) { 16 } else { 0 };
        let shift = ((at + offset) & (4 - size)) << 3;
        place.store_bits(data, shift, size * 8);
    }

    fn share_pair(&mut self, inst: &DsInst, window: Window<'b>, address: U32<'b>, pair: Pair) {
        let size = u32::from(pair.dwords) * 4;
        let steps = inst.offset.to_le_bytes();
        let mut results = [Value::ZERO; 2];
        for (at, step) in steps.into_iter().enumerate() {
            // Equal offsets make one access, with the first data.
            if at == 1 && steps[0] == step {
                results[1] = results[0];
                break;
            }
            let address = (address, u32::from(step) * u32::from(pair.stride) * size);
            let data = |this: &Self| this.share_data(inst.data[at], pair.dwords);
            match inst.op {
                Ds::Read2(_) => {
                    results[at] = self.share_place(window, address, size).load(pair.dwords)
                }
                Ds::Write2(_) => self.share_place(window, address, size).store(data(self)),
                _ => {
                    let place = window.place(self.exec(), address, size, size);
                    results[at] = place.update(Update::Native(ir::AtomicOp::Swap), &[data(self)]);
                }
            }
        }
        if !matches!(inst.op, Ds::Write2(_)) {
            self.set_share_result(inst.dst, results[0], pair.dwords);
            self.set_share_result(inst.dst.dword(pair.dwords), results[1], pair.dwords);
        }
    }

    fn share_atomic(
        &mut self,
        inst: &DsInst,
        window: Window<'b>,
        atomic: Atomic,
        returns: bool,
    ) -> Result<(), Error> {
        let (dwords, size) = (atomic.ty.dwords(), u32::from(atomic.ty.dwords()) * 4);
        if dwords > 2 {
            return Err(unsupported("no manual says what it does"));
        }
        let address = (self.vgpr(inst.address), inst.offset.into());
        let place = window.place(self.exec(), address, size, size);
        let first = self.share_data(inst.data[0], dwords);
        let data = match atomic.op {
            AtomicOp::CompareSwap => [self.share_data(inst.data[1], dwords), first],
            op if op.operands() == 2 => [first, self.share_data(inst.data[1], dwords)],
            _ => [first; 2],
        };
        let old = place.update(atomic.into(), &data[..atomic.op.operands().into()]);
        if returns {
            self.set_share_result(inst.dst, old, dwords);
        }
        Ok(())
    }

    /// The data is a signed number of dwords away, which the offset or the address's top gives.
    fn share_atomic_from_memory(&mut self, inst: &DsInst, window: Window<'b>, atomic: Atomic) {
        let register = self.vgpr(inst.address);
        let (target, distance) = match inst.offset {
            0x8000.. => (register & 0x1_ffff, register.signed_field(17, 15)),
            offset => (register, self.b.lit(u32::from(offset)).signed_field(0, 15)),
        };
        let size = u32::from(atomic.ty.dwords()) * 4;
        let place = |address| window.place(self.exec(), (address, 0), size, size);
        let data = place(target + (distance << 2).cast::<u32>()).load(atomic.ty.dwords());
        place(target).update(atomic.into(), &[data]);
    }

    /// Append and consume: the wave moves a counter once, by its number of active lanes.
    fn count_lanes(&mut self, inst: &DsInst, window: Window<'b>, op: ir::AtomicOp) {
        let words = 0..self.program.wave_size.lanes() / 32;
        let counts = words.map(|word| self.exec().ballot(word).unary::<u32>(Op::BitCount));
        let count = counts.fold(self.b.lit(0), |sum, count| sum + count);
        let leader = self.leader();
        let place =
            window.place(self.lane_id().eq(leader), (self.b.lit(0), inst.offset.into()), 4, 4);
        let old = self.b.val::<u32>(place.update(Update::Native(op), &[count.value]));
        self.set_vgpr(inst.dst, old.binary(Op::ReadLane, leader));
    }

    /// The offset's low byte picks the counter. Its high byte says whether to swap rather than
    /// add, and on RDNA how many counters the first lanes move side by side.
    fn ordered_count(&mut self, inst: &DsInst) {
        self.note(NoteKind::UnorderedCount);
        let [counter, control] = inst.offset.to_le_bytes().map(u32::from);
        let counters = if self.program.isa == Isa::Rdna2 { (control >> 6) + 1 } else { 1 };
        let op = if control & 0x10 == 0 { ir::AtomicOp::Add } else { ir::AtomicOp::Swap };
        let (lane, exec, data) = (self.lane_id(), self.exec(), self.vgpr(inst.address));
        let first = (self.sgpr(Sgpr::M0) >> 18) + counter / 4;
        let update = |active: Bool<'b>, index: U32<'b>, data: U32<'b>| {
            let active = active & index.lt(Memory::GDS_WORDS);
            let place = Place { memory: Memory::Gds, active, index };
            self.b.val::<u32>(place.update(Update::Native(op), &[data.value]))
        };
        let old = if counters == 1 {
            let data = data.binary(Op::ReadFirstLane, exec);
            let leader = self.leader();
            update(lane.eq(leader) & exec.any(), first, data).binary(Op::ReadLane, leader)
        } else {
            update(lane.lt(counters) & exec, first + lane, data)
        };
        self.set_vgpr(inst.dst, old);
    }

    fn share_data(&self, first: Vgpr, count: u8) -> Value {
        let mut words = [Value::ZERO; 4];
        for word in 0..count {
            words[usize::from(word)] = self.vgpr(first.dword(word)).value;
        }
        self.b.vector(&words[..count.into()])
    }

    fn set_share_result(&mut self, first: Vgpr, words: Value, count: u8) {
        for word in 0..count {
            self.set_vgpr(first.dword(word), self.b.val(self.b.extract(words, word.into())));
        }
    }
}

fn size_in_memory(transfer: Transfer) -> u32 {
    match transfer.element {
        Element::UByte | Element::SByte => 1,
        Element::UShort | Element::SShort => 2,
        Element::Dword | Element::Format => 4 * u32::from(transfer.count),
    }
}
