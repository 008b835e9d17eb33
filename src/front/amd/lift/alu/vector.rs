//! The vector ALU, less what looks at other lanes or indexes registers.

use super::float::Order;
use super::integer::{self, Integer};
use super::mode::{DenormalMode, Mode, Rounding};
use super::trig_preop::trig_preop;
use super::wide::{self, Wide};
use super::{bits, compare, convert, division, float, media, misrouted};
use crate::front::amd::isa::{Form, Half, Operand, Sgpr, Signature, Type, Valu, ValuInst};
use crate::front::amd::lift::{Lifter, masks, unsupported};
use crate::ir::{Bool, Denormals, F32, Op, U32, Value};
use crate::{Error, Isa, NoteKind};

/// A vector instruction, with the state that its sources and its result depend on.
pub(super) struct Vector<'b, 'i> {
    pub inst: &'i ValuInst,
    pub signature: &'i Signature,
    pub isa: Isa,
    pub mode: Mode,
    host_denormals: Denormals,
    /// The lanes that are written: EXEC, less those that DPP leaves out.
    pub lanes: Bool<'b>,
    /// The first source, where DPP takes it from another lane.
    pub permuted: Option<U32<'b>>,
    /// Nothing changes a 32-bit source or result: no modifier, and no mode unlike the function's.
    pub is_plain: bool,
}

impl Vector<'_, '_> {
    /// Whether the IR's arithmetic on f32 or f64 keeps denormals.
    pub fn host_keeps(&self, ty: Type) -> bool {
        if ty == Type::F64 { self.host_denormals.keep_f64 } else { self.host_denormals.keep_f32 }
    }

    /// What this instruction does with denormals of a type. Some ignore the mode.
    pub fn denormals(&self, ty: Type) -> DenormalMode {
        use Valu::*;
        match (self.inst.op, ty) {
            (Class { .. }, _) => DenormalMode::KEEP,
            (_, Type::F16) if self.isa == Isa::Gcn2 => DenormalMode::KEEP,
            (Mad | MadLegacy, _) => DenormalMode::FLUSH,
            (Exp | Log(_) | Rcp(_) | RcpInteger | Rsq(_) | Sqrt, Type::F32) => DenormalMode::FLUSH,
            (Mix { fused: false, .. } | Dot(_), Type::F32) => DenormalMode::FLUSH,
            _ => self.mode.denormals(ty),
        }
    }

    /// The integers of the result. Before RDNA, `clamp` does nothing to those of 32 bits.
    fn integer(&self) -> Integer {
        let ty = self.signature.result;
        let can_saturate = self.isa == Isa::Rdna2 || ty.element().is_16_bit();
        Integer::new(ty, self.inst.modifiers.clamp() && can_saturate)
    }
}

impl<'b> Lifter<'b> {
    pub fn vector_alu(&mut self, inst: &ValuInst, signature: &Signature) -> Result<(), Error> {
        let v = &self.prepare(inst, signature);
        let mut value = self.element(v, Half::Low)?;
        if signature.is_packed() {
            let high = self.element(v, Half::High)?;
            value = bits::pack(self.b.val(value), self.b.val(high)).value;
        }
        if let Operand::Vector(register) = inst.dst {
            self.write_result(v, register, value);
        }
        Ok(())
    }

    #[inline]
    fn prepare<'i>(&mut self, inst: &'i ValuInst, signature: &'i Signature) -> Vector<'b, 'i> {
        let (permuted, lanes) = match inst.form {
            Form::Dpp(_) | Form::Dpp8(_) => {
                let (permuted, lanes) = self.dpp_source(inst);
                (Some(permuted), lanes)
            }
            _ => (None, self.exec()),
        };
        let host_denormals = self.b.func().setup.denormals;
        let has_floats = signature.result.is_float() || signature.sources[0].is_float();
        let mode = if has_floats { self.float_mode() } else { Mode(self.entry_mode()) };
        let is_plain = inst.modifiers.is_empty()
            && matches!(inst.form, Form::Short | Form::Long)
            && (!has_floats || mode.is_usual(host_denormals));
        let isa = self.program.isa;
        Vector { inst, signature, isa, mode, host_denormals, lanes, permuted, is_plain }
    }

    /// The whole result, or one half of a packed one.
    #[inline]
    fn element(&mut self, v: &Vector<'b, '_>, half: Half) -> Result<Value, Error> {
        let sources = self.sources(v, half)?;
        let value = self.vector_operation(v, sources)?;
        Ok(self.finish(v, value))
    }

    /// Writes any mask, and gives the value for the vector destination.
    fn vector_operation(
        &mut self,
        v: &Vector<'b, '_>,
        sources: [Value; 3],
    ) -> Result<Value, Error> {
        use Valu::*;
        let builder = self.b;
        let (op, from, to) = (v.inst.op, v.signature.sources[0].element(), v.signature.result);

        // Each binds the sources in order, with the types that its body needs.
        macro_rules! typed {
            (|$($name:ident: $ty:ty),*| $body:expr) => {{
                let [$($name,)* ..] = sources;
                $(let $name = builder.val::<$ty>($name);)*
                $body.value
            }};
        }
        macro_rules! words {
            (|$($name:ident),*| $body:expr) => { typed!(|$($name: u32),*| $body) };
        }
        macro_rules! singles {
            (|$($name:ident),*| $body:expr) => { typed!(|$($name: f32),*| $body) };
        }
        macro_rules! floats {
            (|$($name:ident),*| $body:expr) => {
                if from == Type::F64 { typed!(|$($name: f64),*| $body) } else { singles!(|$($name),*| $body) }
            };
        }
        let unary = |op| builder.op(op, &sources[..1]);
        let word = |index: usize| builder.val::<u32>(sources[index]);
        let wide = |index: usize| Wide::from(builder.val::<u64>(sources[index]));
        let (integer, order) = (v.integer(), Order { ieee: v.mode.ieee() });
        let (signed, is_wide, is_half) = (integer.signed, to.dwords() == 2, from == Type::F16);
        let turns = |a| float::angle(a, v.isa != Isa::Rdna2);
        let keeps_inputs = || !is_half && v.denormals(from).keeps_inputs;

        Ok(match op {
            Nop => Value::ZERO,
            Mov => sources[0],
            Cndmask => typed!(|a: u32, b: u32, c: bool| c.select(b, a)),
            Swap => {
                let Operand::Vector(register) = v.inst.src[0] else { return Err(misrouted()) };
                self.set_vgpr(register, word(1));
                sources[0]
            }

            Compare { condition, writes_exec } => {
                let outcome = match from {
                    _ if from.is_float() => floats!(|a, b| compare::floats(condition, a, b)),
                    Type::U64 | Type::I64 => {
                        compare::wide(condition, wide(0), wide(1), from.is_signed()).value
                    }
                    _ => words!(|a, b| compare::words(condition, a, b, from.is_signed())),
                };
                self.write_comparison(v, outcome, writes_exec)
            }
            Class { writes_exec } => {
                let outcome = match from {
                    Type::F16 => words!(|a, classes| compare::half_class(a, classes)),
                    _ => floats!(|a| compare::class(a, word(1))),
                };
                self.write_comparison(v, outcome, writes_exec)
            }

            Convert => convert::convert(builder, sources[0], from, to),
            ConvertRound => singles!(|a| convert::round_to_integer(a, v.isa != Isa::Rdna2)),
            ConvertFloor => singles!(|a| convert::floor_to_integer(a, v.isa != Isa::Rdna2)),
            ConvertOffset => words!(|a| convert::offset_to_float(a)),
            ConvertByte(byte) => words!(|a| convert::byte_to_float(a, byte)),
            ConvertNorm => singles!(|a| convert::to_normalised(a, from, signed)),
            PackNorm => singles!(|a, b| {
                bits::pack(
                    convert::to_normalised(a, from, signed),
                    convert::to_normalised(b, from, signed),
                )
            }),
            PackRtz => {
                let half = |a: F32<'b>| {
                    let clamp = v.inst.modifiers.clamp();
                    let a = if clamp { float::clamp(a, v.mode.dx10_clamp()) } else { a };
                    v.round_to_half(a, Rounding::TowardZero)
                };
                singles!(|a, b| bits::pack(half(a), half(b)))
            }
            PackSaturate => words!(|a, b| convert::pack_saturated(a, b, integer)),
            Pack => words!(|a, b| bits::pack(a, b)),
            PackByte => typed!(|a: f32, index: u32, c: u32| convert::insert_byte(a, index, c)),
            SaturateBytes => words!(|a| bits::saturate_bytes(a)),

            FAdd => floats!(|a, b| a + b),
            FSub => floats!(|a, b| a - b),
            FSubRev => floats!(|a, b| b - a),
            FMul => floats!(|a, b| a * b),
            MulLegacy => singles!(|a, b| float::mul_legacy(a, b)),
            Mad if is_half => singles!(|a, b, c| {
                convert::from_half(v.round_to_half(a * b, v.mode.rounding(from))) + c
            }),
            Mad | Mix { fused: false, .. } => singles!(|a, b, c| v.flush_result(a * b, from) + c),
            MadLegacy => singles!(|a, b, c| v.flush_result(float::mul_legacy(a, b), from) + c),
            Fma if is_half => singles!(|a, b, c| float::half_fma(a, b, c)),
            Fma | Mix { fused: true, .. } => floats!(|a, b, c| a.fma(b, c)),
            Mullit => singles!(|a, b, c| float::mullit(a, b, c)),
            FMin => floats!(|a, b| order.min(a, b)),
            FMax => floats!(|a, b| order.max(a, b)),
            MinLegacy => singles!(|a, b| a.lt(b).select(a, b)),
            MaxLegacy => singles!(|a, b| a.ge(b).select(a, b)),
            FMin3 => singles!(|a, b, c| order.min(order.min(a, b), c)),
            FMax3 => singles!(|a, b, c| order.max(order.max(a, b), c)),
            FMed3 => singles!(|a, b, c| order.median(a, b, c)),
            Fract if is_half => singles!(|a| float::half_fract(a)),
            Fract => unary(Op::Fract),
            Trunc => unary(Op::Trunc),
            Ceil => unary(Op::Ceil),
            Floor => unary(Op::Floor),
            RoundEven => unary(Op::RoundEven),
            Exp => unary(Op::Exp2),
            Log(rule) => singles!(|a| float::limit_infinity(a.unary::<f32>(Op::Log2), rule)),
            Rcp(rule) => floats!(|a| float::limit_infinity(division::reciprocal(a, false), rule)),
            RcpInteger => singles!(|a| division::reciprocal(a, true)),
            Rsq(rule) => floats!(|a| float::limit_infinity(a.apply(Op::InverseSqrt), rule)),
            Sqrt => unary(Op::Sqrt),
            Sin => singles!(|a| turns(a).apply(Op::SinTurns)),
            Cos => singles!(|a| turns(a).apply(Op::CosTurns)),
            Ldexp if is_half => typed!(|a: f32, n: i32| a.times_power_of_two(n.max(-64).min(64))),
            Ldexp => floats!(|a| a.ldexp(word(1).cast())),
            FrexpExp => floats!(|a| {
                let parts = a.frexp(keeps_inputs());
                parts.is_regular.select(parts.exponent, 0)
            }),
            FrexpMant => floats!(|a| a.frexp(keeps_inputs()).mantissa),
            CubeId => builder.op(Op::CubeFace, &sources),
            CubeSc => builder.op(Op::CubeS, &sources),
            CubeTc => builder.op(Op::CubeT, &sources),
            CubeMa => builder.op(Op::CubeMajor, &sources),
            DivScale => {
                self.write_carry(v, || builder.val(builder.op(Op::DivScaleFlag, &sources[1..])));
                builder.op(Op::DivScale, &sources)
            }
            DivFmas => {
                let [a, b, c] = sources;
                builder.op(Op::DivFmas, &[a, b, c, self.mask(Sgpr::VCC).value])
            }
            // The quotient meets no arithmetic that would flush it.
            DivFixup if !is_half && !v.host_keeps(from) => {
                floats!(|quotient, d, n| division::fix_up(quotient.apply(Op::Flush), d, n))
            }
            DivFixup => floats!(|quotient, d, n| division::fix_up(quotient, d, n)),
            TrigPreop => typed!(|a: f64, segment: u32| trig_preop(a, segment)),

            IAdd => words!(|a, b| integer.add(a, b)),
            ISub => words!(|a, b| integer.sub(a, b)),
            ISubRev => words!(|a, b| integer.sub(b, a)),
            AddCarry | SubBorrow | SubRevBorrow => self.with_carry(v, sources).value,
            IMul if integer.is_16_bit => words!(|a, b| integer.mad(a, b, a.like(0))),
            IMul => words!(|a, b| a * b),
            MulHi => words!(|a, b| integer.mul_high(a, b)),
            IMad => words!(|a, b, c| integer.mad(a, b, c)),
            Mad64 => {
                let (sum, carry) = wide::mad(word(0), word(1), wide(2), integer);
                self.write_carry(v, carry);
                sum.join().value
            }
            // A missing third source is zero.
            Mul24 | Mad24 => words!(|a, b, c| integer.mad(integer.low_24(a), integer.low_24(b), c)),
            MulHi24 => words!(|a, b| integer.mul_high(integer.low_24(a), integer.low_24(b))),
            IMin => words!(|a, b| integer.min(a, b)),
            IMax => words!(|a, b| integer.max(a, b)),
            IMin3 => words!(|a, b, c| integer.min(integer.min(a, b), c)),
            IMax3 => words!(|a, b, c| integer.max(integer.max(a, b), c)),
            IMed3 => words!(|a, b, c| integer.median(a, b, c)),
            Add3 => words!(|a, b, c| a + b + c),
            ShlAdd => words!(|a, b, c| (a << b) + c),
            AddShl => words!(|a, b, c| (a + b) << c),
            XorAdd => words!(|a, b, c| (a ^ b) + c),
            Dot(2) => self.dot_halves(v, sources)?,
            Dot(count) => words!(|a, b, c| integer.add(media::dot(a, b, count, signed), c)),
            Lerp => words!(|a, b, c| media::average_bytes(a, b, c)),
            Sad(count) => words!(|a, b, c| integer.add(media::sad(a, b, count), c)),
            SadHi => words!(|a, b, c| integer.add(media::sad(a, b, 4) << 16, c)),
            MaskedSad => words!(|a, b, c| integer.add(media::masked_sad(a, b), c)),
            QuadSad | MaskedQuadSad => {
                let sums = media::quad_sad(wide(0), word(1), op == MaskedQuadSad);
                match to {
                    Type::B128 => self.accumulate_words(v, sums)?.value,
                    _ => media::accumulate_halves(sums, wide(2), integer.saturates).join().value,
                }
            }

            Not => unary(Op::Not),
            Bitwise(op) => words!(|a, b| masks::bitwise(op, a, b)),
            AndOr => words!(|a, b, c| a & b | c),
            Or3 => words!(|a, b, c| a | b | c),
            Xor3 => words!(|a, b, c| a ^ b ^ c),
            ShlOr => words!(|a, b, c| a << b | c),
            Shl if is_wide => wide(0).shl(word(1)).join().value,
            ShlRev if is_wide => wide(1).shl(word(0)).join().value,
            Shr if is_wide => wide(0).shr(word(1), signed).join().value,
            ShrRev if is_wide => wide(1).shr(word(0), signed).join().value,
            Shl => words!(|a, count| integer.shl(a, count)),
            ShlRev => words!(|count, a| integer.shl(a, count)),
            Shr => words!(|a, count| integer.shr(a, count)),
            ShrRev => words!(|count, a| integer.shr(a, count)),
            Bfe => words!(|a, offset, count| bits::field(a, offset, count & 31, signed)),
            Bfi => words!(|mask, ones, zeros| bits::blend(mask, ones, zeros)),
            Bfm => words!(|count, offset| bits::mask(count, offset)),
            AlignBit => words!(|high, low, offset| Wide { low, high }.align(offset)),
            AlignByte => words!(|high, low, bytes| Wide { low, high }.align(bytes << 3)),
            Perm => words!(|high, low, selectors| bits::permute(Wide { low, high }, selectors)),
            BitReverse => unary(Op::BitReverse),
            CountBits => words!(|a, b| bits::count(a) + b),
            FindLowest => unary(Op::LowestBit),
            FindHighest => words!(|a| bits::leading_bits(a, from.is_signed())),

            MoveRelative(_) | SwapRelative | ReadFirstLane | ReadLane | WriteLane | Permlane16
            | PermlaneX16 | CountLanesBelow(_) => return Err(misrouted()),
        })
    }

    fn write_comparison(&mut self, v: &Vector<'b, '_>, outcome: Value, writes_exec: bool) -> Value {
        let mask = v.lanes & self.b.val::<bool>(outcome);
        for register in v.inst.sdst.into_iter().chain(writes_exec.then_some(Sgpr::EXEC)) {
            self.set_mask(register, mask);
        }
        outcome
    }

    #[inline]
    fn write_carry(&mut self, v: &Vector<'b, '_>, carry: impl FnOnce() -> Bool<'b>) {
        if let Some(register) = v.inst.sdst {
            self.set_carry(register, || {
                if v.permuted.is_some() { v.lanes & carry() } else { carry() }
            });
        }
    }

    /// An addition or a subtraction that gives a carry, and may take one.
    fn with_carry(&mut self, v: &Vector<'b, '_>, [a, b, carry]: [Value; 3]) -> U32<'b> {
        let (a, b) = if v.inst.op == Valu::SubRevBorrow { (b, a) } else { (a, b) };
        let (a, b) = (self.b.val(a), self.b.val(b));
        let carry = (v.signature.source_count() == 3).then(|| self.b.val(carry));
        let adds = v.inst.op == Valu::AddCarry;
        let result = match carry {
            Some(carry) if adds => integer::add_with_carry(a, b, carry),
            Some(borrow) => integer::sub_with_borrow(a, b, borrow),
            None if adds => a + b,
            None => a - b,
        };
        let carry = carry.unwrap_or(self.b.val(Value::FALSE));
        let wraps = || {
            if adds { integer::carries(a, carry, result) } else { integer::borrows(a, b, carry) }
        };
        self.write_carry(v, wraps);
        if v.integer().saturates {
            wraps().select(if adds { u32::MAX } else { 0 }, result)
        } else {
            result
        }
    }

    /// A dot product of pairs, given the sources for the low halves.
    fn dot_halves(&mut self, v: &Vector<'b, '_>, [a, b, c]: [Value; 3]) -> Result<Value, Error> {
        let [a_high, b_high, _] = self.sources(v, Half::High)?;
        let [a, b, a_high, b_high, c] = [a, b, a_high, b_high, c].map(|x| self.b.val::<u32>(x));
        if v.signature.result != Type::F32 {
            return Ok(media::dot_halves([a, a_high], [b, b_high], c, v.integer()).value);
        }
        self.note(NoteKind::DotProductRounding);
        let product = |a: U32<'b>, b: U32<'b>| a.cast::<f32>() * b.cast::<f32>();
        Ok((product(a, b) + product(a_high, b_high) + c.cast::<f32>()).value)
    }

    /// Adds four sums to the four words of the last source. Writes three, and gives the first.
    fn accumulate_words(
        &mut self,
        v: &Vector<'b, '_>,
        sums: [U32<'b>; 4],
    ) -> Result<U32<'b>, Error> {
        let (Operand::Vector(totals), Operand::Vector(dst)) = (v.inst.src[2], v.inst.dst) else {
            return Err(unsupported("the four sums to add to must be in vector registers"));
        };
        let totals = [0, 1, 2, 3].map(|at| self.vgpr(totals.dword(at)));
        let [first, rest @ ..] = [0, 1, 2, 3].map(|at| v.integer().add(sums[at], totals[at]));
        for (total, at) in rest.into_iter().zip(1..) {
            self.set_vgpr(dst.dword(at), total);
        }
        Ok(first)
    }
}
