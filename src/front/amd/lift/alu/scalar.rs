//! The scalar ALU, less the moves and the bitwise operations, which may be on masks.

use super::integer::{self, Integer};
use super::wide::Wide;
use super::{bits, compare, misrouted};
use crate::Error;
use crate::front::amd::isa::{Operand, Salu, ScalarInst, Signature, Trait};
use crate::front::amd::lift::Lifter;
use crate::ir::{Bool, Op, U32};

impl<'b> Lifter<'b> {
    pub fn scalar_alu(
        &mut self,
        inst: &ScalarInst<Salu>,
        signature: &Signature,
    ) -> Result<(), Error> {
        let source = |index: usize| match (signature.sources[index], inst.src[index]) {
            (_, Operand::None) => Ok(Wide::from(self.b.lit(0u32))),
            (ty, operand) if ty.dwords() == 2 => self.wide_operand(ty, operand, inst.literal),
            (_, operand) => self.operand(operand, inst.literal).map(Wide::from),
        };
        let (a, b) = (source(0)?, source(1)?);
        let result = self.scalar_operation(inst.op, signature, a, b)?;
        if let Some(register) = inst.dst {
            self.set_sgpr(register, result.low);
            if signature.result.dwords() == 2 {
                self.set_sgpr(register.dword(1), result.high);
            }
        }
        Ok(())
    }

    /// Sets SCC, and gives the result. The high word of a 32-bit value is zero.
    fn scalar_operation(
        &mut self,
        op: Salu,
        signature: &Signature,
        wide_a: Wide<'b>,
        wide_b: Wide<'b>,
    ) -> Result<Wide<'b>, Error> {
        let (a, b) = (wide_a.low, wide_b.low);
        let is_wide = signature.result.dwords() == 2 || signature.sources[0].dwords() == 2;
        let signed = signature.sources[0].is_signed();
        let integer = Integer::word(signed);
        let invert_unless = |value: bool, word: U32<'b>| if value { word } else { !word };
        let result: Wide = match op {
            Salu::Add if signed => {
                return self.with_scc(a + b, |sum| integer::add_overflows(a, b, sum));
            }
            Salu::Add => return self.with_scc(a + b, |sum| sum.lt(a)),
            Salu::Sub if signed => {
                return self.with_scc(a - b, |rest| integer::sub_overflows(a, b, rest));
            }
            Salu::Sub => return self.with_scc(a - b, |_| a.lt(b)),
            Salu::AddCarry => {
                let carry = self.scc();
                let sum = integer::add_with_carry(a, b, carry);
                return self.with_scc(sum, |sum| integer::carries(a, carry, sum));
            }
            Salu::SubBorrow => {
                let borrow = self.scc();
                let rest = integer::sub_with_borrow(a, b, borrow);
                return self.with_scc(rest, |_| integer::borrows(a, b, borrow));
            }
            Salu::ShlAdd(count) => {
                let count = u32::from(count);
                return self
                    .with_scc((a << count) + b, |sum| (a >> (32 - count)).ne(0) | sum.lt(b));
            }
            Salu::Min => return self.with_scc(integer.min(a, b), |_| integer.lt(a, b)),
            Salu::Max => return self.with_scc(integer.max(a, b), |_| integer.lt(b, a)),
            Salu::Compare(test) if is_wide => {
                return self.with_scc(a, |_| compare::wide(test, wide_a, wide_b, signed));
            }
            Salu::Compare(test) => return self.with_scc(a, |_| compare::words(test, a, b, signed)),
            Salu::TestBit(value) => {
                let word = if is_wide { wide_a.word_with_bit(b) } else { a };
                return self.with_scc(a, |_| (invert_unless(value, word) & a.like(1) << b).ne(0));
            }

            Salu::Mul => (a * b).into(),
            Salu::MulHi => integer.mul_high(a, b).into(),
            Salu::Abs => integer::abs(a).into(),
            Salu::AbsDiff => integer::abs(a - b).into(),
            Salu::Shl if is_wide => wide_a.shl(b),
            Salu::Shl => (a << b).into(),
            Salu::Shr if is_wide => wide_a.shr(b, signed),
            Salu::Shr => integer.shr(a, b).into(),
            Salu::Bfm if is_wide => Wide::mask(a, b),
            Salu::Bfm => bits::mask(a, b).into(),
            Salu::Bfe if is_wide => wide_a.field(b, b.field(16, 7), signed),
            Salu::Bfe => bits::field(a, b, b.field(16, 7), signed).into(),
            Salu::Pack(low, high) => {
                bits::pack(bits::half_of(a, low), bits::half_of(b, high)).into()
            }
            Salu::QuadMask => (bits::quad_mask(a) | bits::quad_mask(wide_a.high) << 8).into(),
            Salu::BitReverse if is_wide => Wide { low: wide_a.high, high: a }.map(bits::reverse),
            Salu::BitReverse => bits::reverse(a).into(),
            Salu::BitReplicate => Wide { low: a, high: a >> 16 }.map(bits::replicate),
            Salu::CountBits(value) => {
                let count = |word| bits::count(invert_unless(value, word));
                if is_wide { count(a) + count(wide_a.high) } else { count(a) }.into()
            }
            Salu::FindLowest(value) if is_wide => {
                wide_a.map(|word| invert_unless(value, word)).lowest_bit().into()
            }
            Salu::FindLowest(value) => invert_unless(value, a).unary::<u32>(Op::LowestBit).into(),
            Salu::FindHighest if is_wide => wide_a.leading_bits(signed).into(),
            Salu::FindHighest => bits::leading_bits(a, signed).into(),
            Salu::SignExtend(count) => bits::extract(a, 0, count.into(), true).into(),
            Salu::SetBit(value) => {
                let bit = a.like(1) << a;
                let set = |word: U32<'b>| if value { word | bit } else { word & !bit };
                let in_high = if is_wide { a.bit(5) } else { self.b.lit(false) };
                Wide::select(
                    in_high,
                    Wide { high: set(wide_b.high), ..wide_b },
                    Wide { low: set(b), ..wide_b },
                )
            }

            Salu::Mov
            | Salu::Select
            | Salu::Not
            | Salu::Bitwise(_)
            | Salu::Wqm
            | Salu::SaveExec(_)
            | Salu::WriteExec(_)
            | Salu::MoveRelative(_) => return Err(misrouted()),
        };
        if signature.has(Trait::SetsScc) {
            self.set_scc(|| result.is_nonzero());
        }
        Ok(result)
    }

    /// A result whose SCC has a rule of its own.
    #[inline]
    fn with_scc(
        &mut self,
        result: U32<'b>,
        scc: impl FnOnce(U32<'b>) -> Bool<'b>,
    ) -> Result<Wide<'b>, Error> {
        self.set_scc(|| scc(result));
        Ok(result.into())
    }
}
