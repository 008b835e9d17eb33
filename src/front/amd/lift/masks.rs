//! The scalar moves and bitwise operations, which work on numbers and on lane masks alike.

use super::Lifter;
use super::variables::{ABSENT, Variable};
use crate::Error;
use crate::front::amd::isa::{
    BitOp, Condition, Instruction, Operand, Salu, ScalarInst, Sgpr, Type,
};
use crate::ir::{Bool, Op, Scalar, U32, Val, Value};

pub(super) fn bitwise<'b, T: Scalar>(op: BitOp, a: Val<'b, T>, b: Val<'b, T>) -> Val<'b, T> {
    match op {
        BitOp::And => a & b,
        BitOp::Or => a | b,
        BitOp::Xor => a ^ b,
        BitOp::Nand => !(a & b),
        BitOp::Nor => !(a | b),
        BitOp::Xnor => !(a ^ b),
        BitOp::AndN1 => !a & b,
        BitOp::AndN2 => a & !b,
        BitOp::OrN1 => !a | b,
        BitOp::OrN2 => a | !b,
    }
}

/// Sets each group of four bits that has any set.
fn whole_quads(mask: U32) -> U32 {
    let pairs = mask | mask >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111) * 15
}

/// A source of one or two registers.
#[derive(Clone, Copy)]
struct Source {
    operand: Operand,
    constant: Option<u64>,
    dwords: u8,
}

/// A value of one or two registers in the forms that are at hand. The others are [`ABSENT`].
#[derive(Clone, Copy)]
struct Forms {
    numbers: [Value; 2],
    bit: Value,
}

impl<'b> Lifter<'b> {
    /// Lifts a scalar instruction if it is one that masks pass through. Returns whether it was.
    pub(super) fn mask_instruction(
        &mut self,
        inst: &Instruction,
        salu: &ScalarInst<Salu>,
    ) -> Result<bool, Error> {
        let signature = inst.signature();
        let [a, b] = [0, 1].map(|at| {
            let (operand, ty) = (salu.src[at], signature.sources[at]);
            Source { operand, constant: operand.constant(ty, salu.literal), dwords: ty.dwords() }
        });
        let (dst, dwords) = (salu.dst.unwrap_or(Sgpr::NULL), a.dwords);
        let exec = Source { operand: Operand::Scalar(Sgpr::EXEC), constant: None, dwords };
        let result = match salu.op {
            Salu::Mov => return self.scalar_move(dst, a).map(|()| true),
            Salu::Select => {
                let scc = self.scc();
                let select = |x: Value, y: Value| self.b.op(Op::Select, &[scc.value, x, y]);
                let result = self.combine(
                    [a, b],
                    |x, y| self.b.val(select(x.value, y.value)),
                    |x, y| scc.select(x, y),
                )?;
                self.write(dst, dwords, result);
                return Ok(true);
            }
            Salu::Not => self.combine([a, a], |x, _| !x, |x, _| !x)?,
            Salu::Bitwise(op) => {
                self.combine([a, b], |x, y| bitwise(op, x, y), |x, y| bitwise(op, x, y))?
            }
            Salu::SaveExec(op) | Salu::WriteExec(op) => {
                let old = self.forms(exec)?;
                let new =
                    self.combine([a, exec], |x, y| bitwise(op, x, y), |x, y| bitwise(op, x, y))?;
                self.write(dst, dwords, if salu.op == Salu::SaveExec(op) { old } else { new });
                self.write(Sgpr::EXEC, dwords, new);
                self.set_scc_from(new);
                return Ok(true);
            }
            Salu::Wqm if self.is_pixel() && self.forms(a)?.bit != ABSENT => {
                let mask = self.b.val(self.forms(a)?.bit);
                Forms { numbers: [ABSENT; 2], bit: self.whole_quad(mask).value }
            }
            Salu::Wqm => {
                Forms { numbers: self.numbers(a)?.map(|mask| whole_quads(mask).value), bit: ABSENT }
            }
            Salu::Compare(condition @ (Condition::Eq | Condition::Lg)) if b.constant == Some(0) => {
                let forms = self.forms(a)?;
                if forms.numbers[0] != ABSENT {
                    return Ok(false);
                }
                let any = self.b.val::<bool>(forms.bit).any();
                self.set_scc(|| if condition == Condition::Eq { !any } else { any });
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.write(dst, dwords, result);
        self.set_scc_from(result);
        Ok(true)
    }

    /// Moves each register by itself, so that half of a mask stays half of a mask.
    fn scalar_move(&mut self, dst: Sgpr, source: Source) -> Result<(), Error> {
        match source.operand {
            Operand::Scalar(from)
                if from != Sgpr::NULL && (!self.is_wave64() || (from.0 ^ dst.0) & 1 == 0) =>
            {
                let halves = [from, from.dword(source.dwords - 1)].map(|half| {
                    [Variable::number(half), Variable::bit(half)]
                        .map(|form| self.variables.get(form))
                });
                for (n, [number, bit]) in (0..source.dwords).zip(halves) {
                    self.set_forms(dst.dword(n), number, bit);
                }
            }
            _ => {
                for (n, number) in (0..source.dwords).zip(self.numbers(source)?) {
                    self.set_forms(
                        dst.dword(n),
                        number.value,
                        uniform_bit(number.constant(), Type::B32),
                    );
                }
            }
        }
        Ok(())
    }

    /// The words of a source; the second is zero if it has one only.
    fn numbers(&mut self, source: Source) -> Result<[U32<'b>; 2], Error> {
        let zero = self.b.lit(0);
        Ok(match (source.constant, source.operand) {
            (Some(bits), _) if source.dwords == 1 => [self.b.lit(bits as u32), zero],
            (Some(bits), _) => [bits as u32, (bits >> 32) as u32].map(|word| self.b.lit(word)),
            (_, operand) if source.dwords == 1 => [self.operand(operand, 0)?, zero],
            (_, operand) => self.pair(operand, 0)?,
        })
    }

    /// A source as it is held. It has a bit only if it is as wide as a mask.
    fn forms(&mut self, source: Source) -> Result<Forms, Error> {
        let is_mask_wide = u32::from(source.dwords) * 32 == self.program.wave_size.lanes();
        let mut bit = ABSENT;
        match source.operand {
            _ if !is_mask_wide => {}
            Operand::Scalar(first) => {
                let has = |form: fn(Sgpr) -> Variable| {
                    (0..source.dwords).all(|n| self.variables.get(form(first.dword(n))) != ABSENT)
                };
                if !has(Variable::number) {
                    return Ok(Forms { numbers: [ABSENT; 2], bit: self.mask(first).value });
                }
                if has(Variable::bit) {
                    bit = self.mask(first).value;
                }
            }
            _ => {
                bit = uniform_bit(
                    source.constant,
                    if source.dwords == 1 { Type::B32 } else { Type::B64 },
                )
            }
        }
        Ok(Forms { numbers: self.numbers(source)?.map(|word| word.value), bit })
    }

    /// Applies an operation to the forms that both sources have, or else to their bits.
    fn combine(
        &mut self,
        sources: [Source; 2],
        on_numbers: impl Fn(U32<'b>, U32<'b>) -> U32<'b>,
        on_bits: impl Fn(Bool<'b>, Bool<'b>) -> Bool<'b>,
    ) -> Result<Forms, Error> {
        let (b, x, y) = (self.b, self.forms(sources[0])?, self.forms(sources[1])?);
        let mut result = Forms { numbers: [ABSENT; 2], bit: ABSENT };
        let has_numbers = x.numbers[0] != ABSENT && y.numbers[0] != ABSENT;
        if has_numbers {
            result.numbers[1] = Value::ZERO;
            for n in 0..usize::from(sources[0].dwords) {
                result.numbers[n] = on_numbers(b.val(x.numbers[n]), b.val(y.numbers[n])).value;
            }
        }
        if !has_numbers || x.bit != ABSENT && y.bit != ABSENT {
            let bit = |forms: Forms| match forms.bit {
                ABSENT => self.lane_bit(b.val(forms.numbers[0]), b.val(forms.numbers[1])),
                bit => b.val(bit),
            };
            result.bit = on_bits(bit(x), bit(y)).value;
        }
        Ok(result)
    }

    fn write(&mut self, dst: Sgpr, dwords: u8, forms: Forms) {
        if forms.numbers[0] == ABSENT {
            return self.set_mask(dst, self.b.val(forms.bit));
        }
        let bit = if self.is_wave64() && dst.0 & 1 == 1 { ABSENT } else { forms.bit };
        for (n, number) in (0..dwords).zip(forms.numbers) {
            self.set_forms(dst.dword(n), number, bit);
        }
    }

    /// SCC is whether the result is not zero. A number may be made of ballots, so the bit
    /// comes first.
    fn set_scc_from(&mut self, forms: Forms) {
        let b = self.b;
        self.set_scc(|| match forms.bit {
            ABSENT => (b.val::<u32>(forms.numbers[0]) | b.val(forms.numbers[1])).ne(0),
            bit => b.val::<bool>(bit).any(),
        });
    }
}

/// The bit that all lanes have in a constant of no ones or all ones, or else [`ABSENT`].
fn uniform_bit(constant: Option<u64>, ty: Type) -> Value {
    let ones = u64::MAX >> (64 - 32 * u32::from(ty.dwords()));
    match constant.map(|bits| bits & ones) {
        Some(0) => Value::FALSE,
        Some(bits) if bits == ones => Value::TRUE,
        _ => ABSENT,
    }
}
