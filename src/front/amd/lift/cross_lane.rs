//! Instructions through which a lane reads another lane's registers.

use super::Lifter;
use crate::front::amd::isa::{Dpp, DppControl, Form, Half, Operand, Valu, ValuInst, Vgpr};
use crate::ir::{Bool, Op, U32, Value};
use crate::{Error, Isa};

/// Whether [`Lifter::cross_lane`] lifts it.
pub(super) fn is_cross_lane(op: Valu) -> bool {
    use Valu::{CountLanesBelow, Permlane16, PermlaneX16, ReadFirstLane, ReadLane, WriteLane};
    matches!(
        op,
        ReadFirstLane | ReadLane | WriteLane | Permlane16 | PermlaneX16 | CountLanesBelow(_)
    )
}

impl<'b> Lifter<'b> {
    pub(super) fn cross_lane(&mut self, inst: &ValuInst) -> Result<(), Error> {
        let first = self.operand(inst.src[0], inst.literal)?;
        let whole = match inst.src[0] {
            Operand::Vector(register) => self.whole_vgpr(register),
            _ => first,
        };
        let last_lane = self.program.wave_size.lanes() - 1;
        let source = |at: usize| self.operand(inst.src[at], inst.literal);
        match (inst.op, inst.dst) {
            (Valu::ReadFirstLane, Operand::Scalar(dst)) => {
                let exec = self.exec();
                let value = if exec.any().value == Value::TRUE { first } else { whole };
                self.set_sgpr(dst, value.binary(Op::ReadFirstLane, exec));
            }
            (Valu::ReadLane, Operand::Scalar(dst)) => {
                let lane = source(1)? & last_lane;
                self.set_sgpr(dst, whole.binary(Op::ReadLane, lane));
            }
            (Valu::WriteLane, Operand::Vector(dst)) => {
                let lane = source(1)? & last_lane;
                self.set_vgpr_where(self.lane_id().eq(lane), dst, first);
            }
            (Valu::Permlane16 | Valu::PermlaneX16, Operand::Vector(dst)) => {
                let selects = [source(1)?, source(2)?];
                self.permlane(inst, dst, whole, selects);
            }
            (Valu::CountLanesBelow(half), Operand::Vector(dst)) => {
                let addend = source(1)?;
                self.set_vgpr(dst, self.count_lanes_below(half, first, addend));
            }
            _ => unreachable!("the decoder gives each of these its kind of destination"),
        }
        Ok(())
    }

    fn count_lanes_below(&self, half: Half, mask: U32<'b>, addend: U32<'b>) -> U32<'b> {
        let lane = self.lane_id();
        if half == Half::High && !self.is_wave64() {
            return addend;
        }
        if mask.constant() == Some(u32::MAX.into()) {
            let low = lane.min(32);
            let high = lane - low;
            let (own, other) = if half == Half::Low { (low, high) } else { (high, low) };
            return if addend.value == other.value { lane } else { own + addend };
        }
        let below = !(self.b.lit(u32::MAX) << lane);
        let counted = match half {
            Half::Low => lane.lt(32).select(mask & below, mask),
            Half::High => lane.lt(32).select(0, mask & below),
        };
        counted.unary::<u32>(Op::BitCount) + addend
    }

    fn permlane(&mut self, inst: &ValuInst, dst: Vgpr, source: U32<'b>, [low, high]: [U32<'b>; 2]) {
        let lane = self.lane_id();
        let select = (lane.bit(3).select::<u32>(high, low) >> (lane << 2)) & 15;
        let row = if inst.op == Valu::PermlaneX16 { (lane & 48) ^ 16 } else { lane & 48 };
        let rules =
            Fetch { inactive: inst.modifiers.op_sel(0), zero_if_invalid: inst.modifiers.op_sel(1) };
        let (value, valid) = self.fetch(source, row | select, None, rules);
        self.set_vgpr_where(self.exec() & valid, dst, value);
    }

    /// The first source of a DPP instruction, and the lanes that are written: a part of EXEC.
    pub(super) fn dpp_source(&self, inst: &ValuInst) -> (U32<'b>, Bool<'b>) {
        let Operand::Vector(register) = inst.src[0] else {
            unreachable!("DPP has room only for a vector register")
        };
        let (source, lane) = (self.whole_vgpr(register), self.lane_id());
        let (value, written) = match inst.form {
            Form::Dpp(dpp @ Dpp { control: DppControl::QuadPermute(selects), .. })
                if self.is_pixel() =>
            {
                let (value, readable) = self.quad_fetch(source, selects, dpp.fetch_inactive);
                (value, (readable | dpp.bound_control) & self.dpp_enabled(dpp))
            }
            Form::Dpp(dpp) => {
                let (from, in_range) = dpp_lane(dpp.control, lane);
                let rules =
                    Fetch { inactive: dpp.fetch_inactive, zero_if_invalid: dpp.bound_control };
                let (value, valid) = self.fetch(source, from, in_range, rules);
                (value, valid & self.dpp_enabled(dpp))
            }
            Form::Dpp8(dpp) => {
                let select = (self.b.lit(dpp.selects()) >> ((lane & 7) * 3)) & 7;
                let rules = Fetch { inactive: dpp.fetch_inactive, zero_if_invalid: true };
                self.fetch(source, (lane & 56) | select, None, rules)
            }
            _ => (source, self.b.lit(true)),
        };
        (value, self.exec() & written)
    }

    /// The lanes whose row and bank are both switched on.
    fn dpp_enabled(&self, dpp: Dpp) -> Bool<'b> {
        let rows = self.program.wave_size.lanes() / 16;
        let quads = (0..rows)
            .filter(|row| dpp.row_mask >> row & 1 != 0)
            .fold(0, |quads, row| quads | u32::from(dpp.bank_mask) << (4 * row));
        if quads.count_ones() == 4 * rows {
            return self.b.lit(true);
        }
        (self.b.lit(quads) >> (self.lane_id() >> 2)).bit(0)
    }

    /// `source` in the lane `from`, and whether the result is to be written.
    fn fetch(
        &self,
        source: U32<'b>,
        from: U32<'b>,
        in_range: Option<Bool<'b>>,
        rules: Fetch,
    ) -> (U32<'b>, Bool<'b>) {
        let (b, always) = (self.b, self.b.lit(true));
        let in_range = in_range.unwrap_or(always);
        let readable = if rules.inactive { always } else { self.exec() };
        let source = b.val(b.under(readable.value, source.value));
        if rules.zero_if_invalid {
            return (in_range.select(shuffle_or_zero(source, readable, from), 0), always);
        }
        let is_readable = shuffle_or_zero(self.b.lit(1), readable, from).ne(0);
        (source.binary(Op::Shuffle, from), in_range & is_readable)
    }

    /// `ds_swizzle_b32`, whose offset is the pattern.
    pub(super) fn swizzle(&self, source: U32<'b>, pattern: u32) -> U32<'b> {
        let lane = self.lane_id();
        let [low, middle, high] = [0, 5, 10].map(|shift| pattern >> shift & 31);
        let has_fft_and_rotate = self.program.isa == Isa::Rdna2;
        let from = match pattern {
            ..0x8000 => ((lane & (low | 32)) | middle) ^ high,
            0xe000.. if has_fft_and_rotate => {
                let reversed = lane.unary::<u32>(Op::BitReverse) >> 27;
                (reversed >> low.count_ones()) | (lane & (low | 32))
            }
            0xc000.. if has_fft_and_rotate => {
                let step = if high & 1 == 0 { middle } else { middle.wrapping_neg() };
                (lane & (low | 32)) | ((lane + step) & (!low & 31))
            }
            _ if self.is_pixel() => return self.quad_fetch(source, pattern as u8, false).0,
            _ => quad_permute(lane, pattern as u8),
        };
        shuffle_or_zero(source, self.exec(), from)
    }

    /// `ds_bpermute_b32`. Each half of a wave64 is on its own.
    pub(super) fn gather(&self, source: U32<'b>, address: U32<'b>) -> U32<'b> {
        shuffle_or_zero(source, self.exec(), (self.lane_id() & 32) | address.field(2, 5))
    }

    /// `ds_permute_b32`: each lane finds the highest one of its half that names it.
    pub(super) fn scatter(&self, source: U32<'b>, address: U32<'b>) -> U32<'b> {
        let lane = self.lane_id();
        let in_own_half = |bit: Bool<'b>| match self.is_wave64() {
            true => lane.lt(32).select(bit.ballot(0), bit.ballot(1)),
            false => bit.ballot(0),
        };
        let senders = (0..5).fold(in_own_half(self.exec()), |senders, bit| {
            let set = in_own_half(address.bit(bit + 2));
            senders & lane.bit(bit).select(set, !set)
        });
        let from = (lane & 32) | (senders.unary::<u32>(Op::HighestBit) & 31);
        senders.eq(0).select(0, source.binary::<u32, _>(Op::Shuffle, from))
    }
}

/// What a lane makes of a source lane that is switched off or out of range.
#[derive(Clone, Copy)]
struct Fetch {
    /// Lanes outside EXEC can be read.
    inactive: bool,
    /// It reads zero. Otherwise its result is not written.
    zero_if_invalid: bool,
}

fn shuffle_or_zero<'b>(source: U32<'b>, readable: Bool<'b>, from: U32<'b>) -> U32<'b> {
    readable.select::<u32>(source, 0).binary(Op::Shuffle, from)
}

fn quad_permute(lane: U32, selects: u8) -> U32 {
    (lane & 60) | ((lane.like(u32::from(selects)) >> ((lane & 3) << 1)) & 3)
}

/// The lane that `lane` reads, and whether that is in range. Out of range it still names a lane.
fn dpp_lane<'b>(control: DppControl, lane: U32<'b>) -> (U32<'b>, Option<Bool<'b>>) {
    let in_row = |step: i32| (lane & 48) | ((lane + step as u32) & 15);
    let in_wave = |step: i32| (lane + step as u32) & 63;
    match control {
        DppControl::QuadPermute(selects) => (quad_permute(lane, selects), None),
        DppControl::RowShiftLeft(count) => {
            (in_row(count.into()), Some((lane & 15).lt(16 - u32::from(count))))
        }
        DppControl::RowShiftRight(count) => {
            (in_row(-i32::from(count)), Some((lane & 15).ge(u32::from(count))))
        }
        DppControl::RowRotateRight(count) => (in_row(-i32::from(count)), None),
        DppControl::RowMirror => (lane ^ 15, None),
        DppControl::RowHalfMirror => (lane ^ 7, None),
        DppControl::RowShare(index) => ((lane & 48) | u32::from(index), None),
        DppControl::RowXor(mask) => (lane ^ u32::from(mask), None),
        DppControl::WaveShiftLeft => (in_wave(1), Some(lane.lt(63))),
        DppControl::WaveRotateLeft => (in_wave(1), None),
        DppControl::WaveShiftRight => (in_wave(-1), Some(lane.ge(1))),
        DppControl::WaveRotateRight => (in_wave(-1), None),
        DppControl::RowBroadcast15 => ((lane & 48).max(16) - 1, Some(lane.ge(16))),
        DppControl::RowBroadcast31 => (lane.like(31), Some(lane.ge(32))),
    }
}
