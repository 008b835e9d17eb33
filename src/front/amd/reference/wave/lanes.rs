//! The instructions that move values between lanes, or between registers that M0 picks.

use super::{Determined, Undetermined, VGPRS, Wave, Word};
use crate::Isa;
use crate::front::amd::isa::{
    DppControl, Ds, DsInst, Form, Operand, Relative, Sgpr, Type, Valu, ValuInst, Vgpr,
};

impl Wave {
    /// Writes the lanes of EXEC for which there is a result.
    fn write(&mut self, dst: Vgpr, result: impl Fn(&Self, usize) -> Option<Word>) {
        let mut register = self.vectors[dst.index()];
        for lane in self.active() {
            register[lane] = result(self, lane).unwrap_or(register[lane]);
        }
        self.vectors[dst.index()] = register;
    }

    /// Nothing, if `from` cannot be read and does not count as zero.
    fn fetch(&self, a: Vgpr, from: Option<usize>, inactive: bool, or_zero: bool) -> Option<Word> {
        let from = from.filter(|&from| inactive || self.is_active(from));
        from.map(|from| self.vector(a, from)).or(or_zero.then_some(0.into()))
    }

    /// Nothing for a lane that DPP leaves out; otherwise what it fetches, if there is DPP.
    pub(super) fn first_source(&self, valu: &ValuInst, lane: usize) -> Option<Option<Word>> {
        let fetched = match (valu.form, valu.src[0]) {
            (Form::Dpp(dpp), Operand::Vector(a)) => {
                let is_on = dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 == 1;
                let from = dpp_lane(dpp.control, lane);
                self.fetch(a, from, dpp.fetch_inactive, dpp.bound_control).filter(|_| is_on)
            }
            (Form::Dpp8(dpp), Operand::Vector(a)) => {
                let from = lane / 8 * 8 + (dpp.selects() >> (lane % 8 * 3)) as usize % 8;
                self.fetch(a, Some(from), dpp.fetch_inactive, true)
            }
            _ => return Some(None),
        };
        fetched.map(Some)
    }

    /// Runs the instruction if it is one of these.
    pub(super) fn moves_lanes(&mut self, valu: &ValuInst) -> Determined<bool> {
        let number = |at: usize| self.uniform(valu.src[at], Type::U32, valu.literal);
        match (valu.op, valu.dst, valu.src[0]) {
            (Valu::ReadFirstLane | Valu::ReadLane, Operand::Scalar(dst), Operand::Vector(a)) => {
                let lane = match valu.op {
                    Valu::ReadLane => number(1) as usize % self.lanes,
                    _ => self.active().next().unwrap_or(0),
                };
                self.set_scalar(dst, 1, self.certain(self.vector(a, lane))?.into());
            }
            (Valu::WriteLane, Operand::Vector(dst), _) => {
                let (lane, value) = (number(1) as usize % self.lanes, number(0) as u32);
                self.vectors[dst.index()][lane] = value.into();
            }
            (Valu::Permlane16 | Valu::PermlaneX16, Operand::Vector(dst), Operand::Vector(a)) => {
                let (selects, given) = (number(1) | number(2) << 32, valu.modifiers);
                self.write(dst, |wave, lane| {
                    let row = (lane / 16) ^ usize::from(valu.op == Valu::PermlaneX16);
                    let from = row * 16 + (selects >> (lane % 16 * 4)) as usize % 16;
                    wave.fetch(a, Some(from), given.op_sel(0), given.op_sel(1))
                });
            }
            (Valu::MoveRelative(relative), Operand::Vector(dst), Operand::Vector(a)) => {
                let indexed = |register: Vgpr, unless| match self.scalar(Sgpr::M0, 1) as usize {
                    _ if relative == unless => Ok(register),
                    by if register.index() + by < VGPRS => Ok(register.dword(by as u8)),
                    _ => Err(Undetermined::At(self.pc)),
                };
                let (dst, a) =
                    (indexed(dst, Relative::Source)?, indexed(a, Relative::Destination)?);
                self.write(dst, |wave, lane| Some(wave.vector(a, lane)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The same for the DS instructions that reach no memory.
    pub(super) fn permutes(&mut self, isa: Isa, ds: &DsInst) -> Determined<bool> {
        let mut named = [0; 64];
        if matches!(ds.op, Ds::Permute | Ds::BackwardPermute) {
            for lane in self.active() {
                let address = self.certain(self.vector(ds.address, lane))? as usize;
                named[lane] = lane / 32 * 32 + (address + usize::from(ds.offset)) / 4 % 32;
            }
        }
        match ds.op {
            Ds::Swizzle => self.write(ds.dst, |wave, lane| {
                wave.fetch(ds.address, Some(swizzle(isa, ds.offset.into(), lane)), false, true)
            }),
            Ds::BackwardPermute => self
                .write(ds.dst, |wave, lane| wave.fetch(ds.data[0], Some(named[lane]), false, true)),
            Ds::Permute => self.write(ds.dst, |wave, lane| {
                let sender = wave.active().rfind(|&sender| named[sender] == lane);
                wave.fetch(ds.data[0], sender, false, true)
            }),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn in_quad(selects: usize, lane: usize) -> usize {
    lane / 4 * 4 + (selects >> (lane % 4 * 2)) % 4
}

fn dpp_lane(control: DppControl, lane: usize) -> Option<usize> {
    use DppControl::*;
    let (row, at) = (lane / 16 * 16, lane % 16);
    match control {
        QuadPermute(selects) => Some(in_quad(selects.into(), lane)),
        RowShiftLeft(by) => (at + usize::from(by) < 16).then(|| lane + usize::from(by)),
        RowShiftRight(by) => at.checked_sub(by.into()).map(|at| row + at),
        RowRotateRight(by) => Some(row + (at + 16 - usize::from(by)) % 16),
        RowMirror => Some(row + 15 - at),
        RowHalfMirror => Some(lane / 8 * 8 + 7 - lane % 8),
        RowShare(from) => Some(row + usize::from(from)),
        RowXor(mask) => Some(lane ^ usize::from(mask)),
        WaveShiftLeft => (lane < 63).then_some(lane + 1),
        WaveRotateLeft => Some((lane + 1) % 64),
        WaveShiftRight => lane.checked_sub(1),
        WaveRotateRight => Some((lane + 63) % 64),
        RowBroadcast15 => row.checked_sub(1),
        RowBroadcast31 => (lane >= 32).then_some(31),
    }
}

fn swizzle(isa: Isa, pattern: usize, lane: usize) -> usize {
    let (half, at, mask, middle) = (lane / 32 * 32, lane % 32, pattern % 32, pattern / 32 % 32);
    half + match (pattern, isa) {
        (0xe000.., Isa::Rdna2) => {
            usize::from((at as u8).reverse_bits() >> 3 >> mask.count_ones()) | at & mask
        }
        (0xc000.., Isa::Rdna2) => {
            let step = if pattern & 0x400 == 0 { middle } else { 32 - middle };
            at & mask | ((at + step) % 32) & !mask
        }
        (0x8000.., _) => in_quad(pattern, at),
        _ => (at & mask | middle) ^ (pattern >> 10),
    }
}
