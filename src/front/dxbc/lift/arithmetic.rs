//! Arithmetic on 32-bit components.

use super::Lifter;
use super::operands::{Words, ZEROS, components, first, to_mask};
use crate::front::dxbc::Rule;
use crate::front::dxbc::code::Instruction;
use crate::front::dxbc::opcode::Opcode;
use crate::ir::{Bool, F32, I32, Op, U32, Value};

impl<'a> Lifter<'a> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode;
        self.is_precise |= instruction.precise() != 0;
        if let Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4 = opcode {
            return self.dot_product(instruction, opcode as usize - Opcode::Dp2 as usize + 2);
        }
        let (destinations, sources) = self.operands.split_at(opcode.destinations());
        let mask = destinations.iter().fold(0, |mask, destination| mask | destination.mask);
        let mut words = [ZEROS; 4];
        for (at, source) in (destinations.len()..).zip(&mut words[..sources.len()]) {
            *source = self.source(at, mask);
        }
        let mut results = [ZEROS; 2];
        for at in components(mask) {
            let operands = words.map(|source| source[at]);
            if destinations.len() == 1 {
                results[0][at] =
                    self.component(opcode, operands, instruction.precise() >> at & 1 != 0);
            } else {
                [results[0][at], results[1][at]] = self.pair(instruction, operands);
            }
        }
        if destinations.len() == 1 {
            return self.write_floats(instruction, results[0]);
        }
        self.write(0, results[0]);
        self.write(1, results[1]);
    }

    fn dot_product(&mut self, instruction: &Instruction, length: usize) {
        let (b, is_precise) = (self.b, instruction.precise() != 0);
        let sources = [1, 2].map(|at| self.source(at, first(length)));
        // Two terms are shorter as scalars.
        let sum = if is_precise || length == 2 {
            let [left, right] = sources.map(|words| words.map(|word| self.float(word)));
            let add_term = |sum, at: usize| multiply_add(left[at], right[at], sum, is_precise);
            (1..length).fold(left[0] * right[0], add_term).value
        } else {
            b.op(Op::Dot, &sources.map(|words| b.vector(&words[..length])))
        };
        self.write_floats(instruction, [sum; 4]);
    }

    /// One component of an instruction that has one result.
    #[inline]
    fn component(&mut self, opcode: Opcode, operands: Words, is_precise: bool) -> Value {
        use Opcode::*;
        let (b, accuracy) = (self.b, self.options.accuracy);
        let [x, y, z, w] = operands.map(|word| b.val::<u32>(word));
        let (fx, fy, fz): (F32, F32, F32) = (x.cast(), y.cast(), z.cast());
        let (sx, sy): (I32, I32) = (x.cast(), y.cast());
        let host = |op| b.op(op, &operands[..1]);
        match opcode {
            Min | Max => self.rules.add(Rule::MinMaxNan),
            IShl | IShr | UShr | UBfe | IBfe | Bfi => self.rules.add(Rule::ShiftCount),
            FToI | FToU if accuracy.saturating_conversions => self.rules.add(Rule::FloatToInteger),
            F32ToF16 | F16ToF32 if accuracy.half_conversions => {
                self.rules.add(Rule::HalfConversion)
            }
            _ => {}
        }
        match opcode {
            Mov => x.value,
            MovC => x.eq(0).select(z, y).value,

            Add => add(fx, fy).value,
            Mul => (fx * fy).value,
            Mad => multiply_add(fx, fy, fz, is_precise).value,
            Div => fx.divided_by(fy).value,
            Rcp => fx.like(1.0).divided_by(fx).value,
            Min => fx.min(fy).value,
            Max => fx.max(fy).value,
            Sqrt => host(Op::Sqrt),
            Rsq => host(Op::InverseSqrt),
            Exp => host(Op::Exp2),
            Log => host(Op::Log2),
            Frc => self.guest_rule(Op::Fract, &[x.value]),
            RoundNe => host(Op::RoundEven),
            RoundNi => host(Op::Floor),
            RoundPi => host(Op::Ceil),
            RoundZ => host(Op::Trunc),

            Eq => to_mask(fx.eq(fy)).value,
            Ne => to_mask(fx.ne(fy)).value,
            Lt => to_mask(fx.lt(fy)).value,
            Ge => to_mask(fx.ge(fy)).value,
            IEq => to_mask(x.eq(y)).value,
            INe => to_mask(x.ne(y)).value,
            ILt => to_mask(sx.lt(sy)).value,
            IGe => to_mask(sx.ge(sy)).value,
            ULt => to_mask(x.lt(y)).value,
            UGe => to_mask(x.ge(y)).value,

            IAdd => add_integers(x, y).value,
            INeg => (x.like(0) - x).value,
            IMad | UMad => add_integers(x * y, z).value,
            IMin => sx.min(sy).value,
            IMax => sx.max(sy).value,
            UMin => x.min(y).value,
            UMax => x.max(y).value,
            MSad => masked_differences(x, y, z).value,

            And => bitwise(Op::And, x, y).value,
            Or => bitwise(Op::Or, x, y).value,
            Xor => bitwise(Op::Xor, x, y).value,
            Not => bitwise(Op::Xor, x, x.like(u32::MAX)).value,
            IShl => (x << count(y)).value,
            IShr => (sx >> count(y)).value,
            UShr => (x >> count(y)).value,
            UBfe => z.field(y & 31, width(x, y)).value,
            IBfe => z.signed_field(y & 31, width(x, y)).value,
            Bfi => w.with_field(z, y & 31, width(x, y)).value,
            BfRev => host(Op::BitReverse),
            CountBits => host(Op::BitCount),
            FirstBitLo => host(Op::LowestBit),
            FirstBitHi => leading_zeros(x).value,
            FirstBitShi => leading_zeros(x ^ (sx >> 31).cast::<u32>()).value,

            IToF => host(Op::SToF32),
            UToF => host(Op::UToF32),
            FToI => self.guest_rule(Op::FToSSaturate, &[x.value]),
            FToU => self.guest_rule(Op::FToUSaturate, &[x.value]),
            F32ToF16 => self.guest_rule(Op::F32ToF16TowardZero, &[x.value]),
            F16ToF32 => self.guest_rule(Op::F16ToF32, &[x.value]),
            _ => unreachable!("`{}` is not arithmetic with one result", opcode.name()),
        }
    }

    /// One component of an instruction that has two results.
    fn pair(&mut self, instruction: &Instruction, operands: Words) -> [Value; 2] {
        use Opcode::*;
        let [x, y, z, _] = operands.map(|word| self.b.val::<u32>(word));
        let results = match instruction.opcode {
            IMul => [x.binary(Op::SMulHigh, y), x * y],
            UMul => [x.binary(Op::UMulHigh, y), x * y],
            UDiv => {
                self.rules.add(Rule::DivisionByZero);
                let divided = |op| x.binary::<u32, _>(op, y.max(1));
                [Op::UDiv, Op::URem].map(|op| y.eq(0).select(u32::MAX, divided(op)))
            }
            UAddC => [x + y, (x + y).lt(x).select(1, 0)],
            USubB => [x - y, x.lt(y).select(1, 0)],
            SwapC => [x.eq(0).select(y, z), x.eq(0).select(z, y)],
            SinCos => [Op::Sin, Op::Cos].map(|op| match x.unary::<f32>(op) {
                result if instruction.saturates() => self.saturate(result).cast(),
                result => result.cast(),
            }),
            opcode => unreachable!("`{}` is not arithmetic with two results", opcode.name()),
        };
        results.map(|result| result.value)
    }
}

/// Direct3D lets the two round together, unless the result is `precise`.
fn multiply_add<'b>(x: F32<'b>, y: F32<'b>, z: F32<'b>, is_precise: bool) -> F32<'b> {
    if is_precise { add(x * y, z) } else { x.may_fuse(y, z) }
}

/// A difference is written as a sum with a negated operand.
fn add<'b>(x: F32<'b>, y: F32<'b>) -> F32<'b> {
    let is_negated = |it: F32| it.builder.inst(it.value).op == Op::FNeg;
    match (is_negated(x), is_negated(y)) {
        (_, true) => x - -y,
        (true, _) => y - -x,
        _ => x + y,
    }
}

fn add_integers<'b>(x: U32<'b>, y: U32<'b>) -> U32<'b> {
    let negated = |it: U32<'b>| {
        let operands = it.builder.func().defined_by(Op::ISub, it.value);
        operands.filter(|args| args[0] == Value::ZERO).map(|args| it.builder.val::<u32>(args[1]))
    };
    match (negated(x), negated(y)) {
        (_, Some(y)) => x - y,
        (Some(x), _) => y - x,
        _ => x + y,
    }
}

/// The condition that a word is the result of.
fn condition_of(word: U32) -> Option<Bool> {
    let (b, all) = (word.builder, Some(u64::from(u32::MAX)));
    let func = b.func();
    match func.defined_by(Op::Select, word.value) {
        Some([condition, then, Value::ZERO, _]) if func.constant(then) == all => {
            Some(b.val(condition))
        }
        _ => (func.constant(word.value) == all).then(|| b.val(Value::TRUE)),
    }
}

/// Logic on the results of comparisons stays logic on conditions.
fn bitwise<'b>(op: Op, x: U32<'b>, y: U32<'b>) -> U32<'b> {
    match (op, condition_of(x), condition_of(y)) {
        (_, Some(x), Some(y)) => to_mask(x.binary(op, y)),
        (Op::And, Some(condition), _) => condition.select(y, 0),
        (Op::And, _, Some(condition)) => condition.select(x, 0),
        _ => x.binary(op, y),
    }
}

/// The IR's shifts wrap their counts too, but a literal is better wrapped here.
fn count(bits: U32) -> U32 {
    if bits.constant().is_some() { bits & 31 } else { bits }
}

/// The part of a bit field that lies within the word.
fn width<'b>(width: U32<'b>, offset: U32<'b>) -> U32<'b> {
    (width & 31).min(width.like(32) - (offset & 31))
}

/// All ones for zero.
fn leading_zeros(x: U32) -> U32 {
    x.eq(0).select(u32::MAX, x.like(31) - x.unary::<u32>(Op::HighestBit))
}

/// Adds the differences of the bytes, but of those that are zero in the reference. It saturates.
fn masked_differences<'b>(reference: U32<'b>, source: U32<'b>, total: U32<'b>) -> U32<'b> {
    let sum = [0, 8, 16, 24].into_iter().fold(total, |sum, offset| {
        let (x, y) = (reference.field(offset, 8), source.field(offset, 8));
        sum + x.eq(0).select::<u32>(0, x.max(y) - x.min(y))
    });
    sum.lt(total).select(u32::MAX, sum)
}
