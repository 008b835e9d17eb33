//! Unformatted loads, stores and integer atomics, on buffers, pointers and LDS.
//!
//! An access that is unaligned, or on whose range check the generations differ, counts as open.

use super::space::{Party, Space, Use};
use super::{Determined, Doubt, Machine, Undetermined, Wave, Word, unknown};
use crate::Isa;
use crate::front::amd::isa::{
    Access, Atomic, AtomicOp, Base, BufferInst, Ds, DsInst, Element, FlatInst, Half, Instruction,
    Kind, Sgpr, Smem, SmemInst, Transfer, Type, Vgpr,
};

/// Where a part of an access goes.
#[derive(Clone, Copy)]
enum Place {
    Global(u64),
    Lds(u64),
    OutOfRange,
}

/// What each lane does at its place.
#[derive(Clone, Copy)]
struct Action {
    access: Access,
    dst: Option<Vgpr>,
    data: [Vgpr; 2],
}

/// The fields of a V#.
struct Buffer {
    base: u64,
    stride: u64,
    records: u64,
}

impl Buffer {
    fn new(wave: &Wave, first: Sgpr) -> Self {
        let (low, records) = (wave.scalar(first, 2), wave.scalar(first.dword(2), 1));
        Self { base: low & ((1 << 48) - 1), stride: low >> 48 & 0x3fff, records }
    }

    /// `extra` is the scalar offset, which not every generation checks.
    fn place(&self, index: Option<u64>, offset: u64, extra: u64, size: u64) -> Option<Place> {
        let end = offset + extra + size;
        let (is_inside, is_outside) = match (index, self.stride) {
            (None, 0) => (end <= self.records, (self.records..1 << 31).contains(&offset)),
            (Some(index), 1..) if end <= self.stride => (index < self.records, true),
            _ => return None,
        };
        let address = self.base + index.unwrap_or(0) * self.stride + offset + extra;
        if is_inside {
            Some(Place::Global(address))
        } else {
            is_outside.then_some(Place::OutOfRange)
        }
    }
}

/// The size of each part of an access, and how many there are.
fn parts(access: Access) -> (u32, u8) {
    match access {
        Access::Load(transfer) | Access::Store(transfer) => match transfer.element {
            Element::UByte | Element::SByte => (1, 1),
            Element::UShort | Element::SShort => (2, 1),
            Element::Dword => (4, transfer.count),
            Element::Format => panic!("the model has no formats"),
        },
        Access::Atomic(atomic) => (4 * u32::from(atomic.ty.dwords()), 1),
        Access::Cache => (4, 0),
    }
}

impl Machine<'_> {
    pub(super) fn access(&mut self, wave: &mut Wave, inst: &Instruction) -> Determined<()> {
        match &inst.kind {
            Kind::Smem(smem @ SmemInst { op: Smem::Memory(base, Access::Load(load)), .. }) => {
                self.scalar_load(wave, smem, *base, load.count)
            }
            Kind::Buffer(buffer) => self.buffer(wave, buffer),
            Kind::Flat(flat) => self.flat(wave, flat),
            Kind::Ds(ds) => self.data_share(wave, inst, ds),
            _ => unknown(inst),
        }
    }

    /// The scalar cache does not see vector stores, so it is a party of its own.
    fn scalar_load(
        &mut self,
        wave: &mut Wave,
        smem: &SmemInst,
        base: Base,
        count: u8,
    ) -> Determined<()> {
        let first = smem.offset() as u64 + smem.soffset.map_or(0, |it| wave.scalar(it, 1));
        let mut words = Vec::new();
        for offset in (first..).step_by(4).take(count.into()) {
            let place = match base {
                Base::Descriptor => Buffer::new(wave, smem.base).place(None, offset, 0, 4),
                _ => Some(Place::Global(wave.scalar(smem.base, 2).saturating_add(offset))),
            };
            let found = self.reach(wave, u16::MAX, place, 4, Use::Read)?;
            words.push(wave.certain(found.map_or(0.into(), |(space, at)| space.read(at, 4)))?);
        }
        wave.scalars[smem.data.index()..][..words.len()].copy_from_slice(&words);
        Ok(())
    }

    fn buffer(&mut self, wave: &mut Wave, inst: &BufferInst) -> Determined<()> {
        let (buffer, size) = (Buffer::new(wave, inst.resource), u64::from(parts(inst.op).0));
        let extra = wave.uniform(inst.soffset, Type::U32, 0);
        let action = Action::new(inst.op, inst.data, inst.data, inst.cache.glc);
        self.perform(wave, &[action], |wave, lane, _, part| {
            let word = |n: bool| wave.certain(wave.vector(inst.address.dword(n.into()), lane));
            let index = inst.idxen.then(|| word(false)).transpose()?.map(u64::from);
            let offset = inst.offen.then(|| word(inst.idxen)).transpose()?.unwrap_or(0);
            Ok(buffer.place(index, u64::from(offset) + u64::from(inst.offset) + part, extra, size))
        })
    }

    fn flat(&mut self, wave: &mut Wave, inst: &FlatInst) -> Determined<()> {
        let action = Action::new(inst.op, inst.dst, inst.data, inst.cache.glc);
        self.perform(wave, &[action], |wave, lane, _, part| {
            let word = |n| wave.certain(wave.vector(inst.address.unwrap().dword(n), lane));
            let base = match inst.base {
                Some(base) => wave.scalar(base, 2),
                None => u64::from(word(1)?) << 32,
            };
            let offset = i64::from(word(0)?) + i64::from(inst.offset) + part as i64;
            Ok(base.checked_add_signed(offset).map(Place::Global))
        })
    }

    fn data_share(&mut self, wave: &mut Wave, inst: &Instruction, ds: &DsInst) -> Determined<()> {
        let action = |access, dst| Action { access, dst, data: ds.data };
        let dwords = |count| Transfer { element: Element::Dword, count, half: None };
        let (mut offsets, [a, b]) = ([u64::from(ds.offset); 2], ds.data);
        let actions = match ds.op {
            Ds::Read(transfer) => vec![action(Access::Load(transfer), Some(ds.dst))],
            Ds::Write(transfer) => vec![action(Access::Store(transfer), None)],
            Ds::Atomic { atomic, returns } => {
                let data = if atomic.op == AtomicOp::CompareSwap { [b, a] } else { [a, b] };
                vec![Action { data, ..action(Access::Atomic(atomic), returns.then_some(ds.dst)) }]
            }
            Ds::Read2(pair) | Ds::Write2(pair) => {
                let step = 4 * u64::from(pair.dwords) * u64::from(pair.stride);
                offsets = ds.offset.to_le_bytes().map(|steps| u64::from(steps) * step);
                let each = |n: u8| match ds.op {
                    Ds::Read2(_) => action(
                        Access::Load(dwords(pair.dwords)),
                        Some(ds.dst.dword(n * pair.dwords)),
                    ),
                    _ => Action::new(
                        Access::Store(dwords(pair.dwords)),
                        a,
                        [a, b][n as usize],
                        false,
                    ),
                };
                // With equal offsets, the first data is what stays.
                offsets.reverse();
                vec![each(1), each(0)]
            }
            _ => unknown(inst),
        };
        let (size, count) = parts(actions[0].access);
        let size = size * u32::from(count);
        let is_limited = self.mode.isa != Isa::Rdna2 && wave.scalars[Sgpr::M0.index()] != u32::MAX;
        let lds = self.lds.size();
        self.perform(wave, &actions, |wave, lane, action, part| {
            let address = u64::from(wave.certain(wave.vector(ds.address, lane))?) + offsets[action];
            let is_plain = address.is_multiple_of(size.next_power_of_two().into())
                && address < 1 << 16
                && !is_limited;
            let is_inside = address + u64::from(size) <= lds;
            Ok(is_plain.then_some(if is_inside {
                Place::Lds(address + part)
            } else {
                Place::OutOfRange
            }))
        })
    }

    /// `place` is given the lane, the number of the action, and the offset of a part.
    fn perform(
        &mut self,
        wave: &mut Wave,
        actions: &[Action],
        place: impl Fn(&Wave, usize, usize, u64) -> Determined<Option<Place>>,
    ) -> Determined<()> {
        let mut results = Vec::new();
        for lane in wave.active() {
            for (at, action) in actions.iter().enumerate() {
                let (size, count) = parts(action.access);
                for n in 0..count {
                    let place = place(wave, lane, at, 4 * u64::from(n))?;
                    let found = self.reach(wave, lane as u16, place, size, action.kind())?;
                    action.apply(wave, (lane, n), found, &mut results);
                }
            }
            for (register, word) in results.drain(..) {
                wave.vectors[register.index()][lane] = wave.seen(word);
            }
        }
        Ok(())
    }

    /// Threads never meet in global memory. In LDS, the instructions of a wave are in order, and
    /// so are those of a group across a barrier.
    fn reach(
        &mut self,
        wave: &Wave,
        lane: u16,
        place: Option<Place>,
        size: u32,
        kind: Use,
    ) -> Determined<Option<(&mut Space, u64)>> {
        let open = Undetermined::At(wave.pc);
        let thread = [Party { span: 1, id: lane.saturating_add(64 * wave.index) }];
        let in_group =
            [Party { span: self.phase, id: wave.index }, Party { span: self.steps, id: lane }];
        let (space, address, parties): (_, _, &[_]) = match place.ok_or(open)? {
            Place::OutOfRange => return Ok(None),
            Place::Lds(address) => (&mut self.lds, address, &in_group),
            Place::Global(address) => {
                let space = self.memory.iter_mut().find(|space| space.has(address, size));
                (space.ok_or(open)?, address, &thread)
            }
        };
        let is_sound =
            address.is_multiple_of(size.into()) && space.touch(address, size, parties, kind);
        is_sound.then_some(Some((space, address))).ok_or(open)
    }
}

impl Action {
    /// The second operand of an atomic follows the first.
    fn new(access: Access, dst: Vgpr, data: Vgpr, glc: bool) -> Self {
        let dst = (access.result_dwords(glc) > 0).then_some(dst);
        Self { access, dst, data: [data, data.dword(parts(access).0 as u8 / 4)] }
    }

    fn kind(&self) -> Use {
        use AtomicOp::*;
        match (self.access, self.dst) {
            (Access::Load(_), _) => Use::Read,
            (
                Access::Atomic(it @ Atomic { op: Add | Sub | Min | Max | And | Or | Xor, .. }),
                None,
            ) => Use::Update(it),
            _ => Use::Write,
        }
    }

    /// Does part `n` in one lane, and adds what its registers get to `results`.
    fn apply(
        &self,
        wave: &Wave,
        (lane, n): (usize, u8),
        found: Option<(&mut Space, u64)>,
        results: &mut Vec<(Vgpr, Word)>,
    ) {
        let size = parts(self.access).0;
        let read = |n: u8| {
            let at =
                |(space, at): &(&mut Space, u64)| space.read(at + 4 * u64::from(n), size.min(4));
            wave.seen(found.as_ref().map_or(0.into(), at))
        };
        match self.access {
            Access::Load(transfer) => {
                let dst = self.dst.unwrap().dword(n);
                results.push((dst, widen(transfer, read(0), wave.vector(dst, lane))));
            }
            Access::Store(transfer) => {
                let word = wave.vector(self.data[0].dword(n), lane);
                let bits = word.bits >> if transfer.half == Some(Half::High) { 16 } else { 0 };
                if let Some((space, at)) = found {
                    space.write(at, size, Word { bits, ..word });
                }
            }
            Access::Atomic(atomic) => {
                let (mut values, mut doubt) = ([0; 3], Doubt::None);
                for n in 0..atomic.ty.dwords() {
                    let [a, b] = self.data.map(|first| wave.vector(first.dword(n), lane));
                    let words = [read(n), a, b].into_iter().take(1 + atomic.op.operands() as usize);
                    for (value, word) in values.iter_mut().zip(words) {
                        *value |= u64::from(word.bits) << (32 * n);
                        doubt = doubt.with(word.doubt);
                    }
                    results.extend(self.dst.map(|dst| (dst.dword(n), read(n))));
                }
                let (Some((space, at)), new) = (found, update(atomic, values)) else { return };
                for n in 0..u64::from(atomic.ty.dwords()) {
                    space.write(at + 4 * n, 4, Word { bits: (new >> (32 * n)) as u32, doubt });
                }
            }
            Access::Cache => {}
        }
    }
}

/// What a load leaves in a register that held `old`.
fn widen(transfer: Transfer, loaded: Word, old: Word) -> Word {
    let bits = match transfer.element {
        Element::SByte => loaded.bits as i8 as u32,
        Element::SShort => loaded.bits as i16 as u32,
        _ => loaded.bits,
    };
    let bits = match transfer.half {
        None => return Word { bits, ..loaded },
        Some(Half::Low) => old.bits & 0xffff_0000 | bits & 0xffff,
        Some(Half::High) => bits << 16 | old.bits & 0xffff,
    };
    Word { bits, doubt: loaded.doubt.with(old.doubt) }
}

/// What an atomic makes of `m`.
fn update(Atomic { op, ty }: Atomic, [m, a, b]: [u64; 3]) -> u64 {
    assert!(!ty.is_float(), "the model has no float atomics");
    let sign = u64::from(ty.is_signed()) << (32 * ty.dwords() - 1);
    match op {
        AtomicOp::Swap => a,
        AtomicOp::CompareSwap if m == b => a,
        AtomicOp::CompareSwap => m,
        AtomicOp::Add => m.wrapping_add(a),
        AtomicOp::Sub => m.wrapping_sub(a),
        AtomicOp::SubRev => a.wrapping_sub(m),
        AtomicOp::SubClamp => m.saturating_sub(a),
        AtomicOp::Min => (m ^ sign).min(a ^ sign) ^ sign,
        AtomicOp::Max => (m ^ sign).max(a ^ sign) ^ sign,
        AtomicOp::And => m & a,
        AtomicOp::Or => m | a,
        AtomicOp::Xor => m ^ a,
        AtomicOp::Inc if m >= a => 0,
        AtomicOp::Inc => m + 1,
        AtomicOp::Dec if m == 0 || m > a => a,
        AtomicOp::Dec => m - 1,
        AtomicOp::MaskOr => m & !a | b,
        AtomicOp::Wrap => m.checked_sub(a).unwrap_or(m.wrapping_add(b)),
        AtomicOp::ConditionalSwap => panic!("the model has no conditional swap"),
    }
}
