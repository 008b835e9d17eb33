//! Reciprocals, and the instructions from which compilers build a division.

use super::float::quiet;
use crate::ir::{Float, Function, Op, SIGN, Val, Value};

/// Compilers build integer division on a reciprocal that is within one ULP, and some use the
/// plain opcode for it. Its operand then comes from integers.
pub fn reciprocal<T: Float>(a: Val<T>, of_integer: bool) -> Val<T> {
    let of_integer = of_integer || comes_from_integers(&a.builder.func(), a.value, 2);
    if of_integer { a.unary(Op::Reciprocal) } else { a.number(1.0).divided_by(a) }
}

fn comes_from_integers(func: &Function, value: Value, depth: u32) -> bool {
    let inst = &func[bare(func, value)];
    match inst.op {
        Op::UToF32 | Op::SToF32 => true,
        Op::FAdd | Op::FMul | Op::Fma if depth > 0 => inst
            .operands()
            .iter()
            .all(|&x| func.constant(x).is_some() || comes_from_integers(func, x, depth - 1)),
        _ => false,
    }
}

/// `v_div_fixup`: the quotient with its sign, or what the special cases of division give.
pub fn fix_up<'b, T: Float>(
    quotient: Val<'b, T>,
    denominator: Val<'b, T>,
    numerator: Val<'b, T>,
) -> Val<'b, T> {
    let (n, d) = (numerator, denominator);
    if is_whole_division::<T>(&n.builder.func(), quotient.value, d.value, n.value) {
        return n.binary(Op::Divide, d);
    }
    let underflow = -Val::<T>::BIAS - Val::<T>::FRACTION_BITS;
    let underflows = (n.biased_exponent() - d.biased_exponent()).lt(underflow);
    let infinity = n.number(f64::INFINITY);
    // The iteration makes a NaN of a quotient that overflows.
    let magnitude = quotient.is_nan().select(infinity, quotient);
    let magnitude = (d.is_infinite() | n.is_zero() | underflows).select(n.number(0.0), magnitude);
    let magnitude = (d.is_zero() | n.is_infinite()).select(infinity, magnitude);
    let signed = magnitude.with_sign_of(n.top_word() ^ d.top_word());

    let invalid = n.only_top_word(n.builder.lit(SIGN | Val::<T>::EXPONENT_MASK | Val::<T>::QUIET));
    let is_invalid = n.is_zero() & d.is_zero() | n.is_infinite() & d.is_infinite();
    n.is_nan().select(quiet(n), d.is_nan().select(quiet(d), is_invalid.select(invalid, signed)))
}

/// A value without the marks of the denormal mode.
fn bare(func: &Function, mut value: Value) -> Value {
    while matches!(func[value].op, Op::Flush | Op::WantDenormals) {
        value = func[value].args[0];
    }
    value
}

/// Whether `quotient` ends the sequence that AMD designed to round `numerator / denominator`
/// correctly. One operation then stands for it: shorter, and in no need of denormals on the way.
fn is_whole_division<T: Float>(
    func: &Function,
    quotient: Value,
    denominator: Value,
    numerator: Value,
) -> bool {
    let one = if Val::<T>::IS_DOUBLE { 1f64.to_bits() } else { 1f32.to_bits().into() };
    let [denominator, numerator] = [denominator, numerator].map(|value| bare(func, value));
    let sequence = Sequence { func, denominator, numerator, one };
    let (reciprocal_steps, quotient_steps) = if Val::<T>::IS_DOUBLE { (2, 0) } else { (1, 1) };
    sequence.operands(Op::DivFmas, quotient).is_some_and(|operands| {
        sequence.is_flag(operands[3])
            && sequence.refines_quotient(operands, reciprocal_steps, quotient_steps)
    })
}

/// The Newton-Raphson iteration of one division. Below, `n` and `d` are its scaled operands.
struct Sequence<'a> {
    func: &'a Function,
    denominator: Value,
    numerator: Value,
    one: u64,
}

/// Whether `test` holds for two factors in either order.
fn either_way(a: Value, b: Value, test: impl Fn(Value, Value) -> bool) -> bool {
    test(a, b) || test(b, a)
}

impl Sequence<'_> {
    fn operands(&self, op: Op, value: Value) -> Option<[Value; 4]> {
        let operands = self.func.defined_by(op, bare(self.func, value))?;
        Some(operands.map(|operand| bare(self.func, operand)))
    }

    fn is_one(&self, value: Value) -> bool {
        self.func.constant(value) == Some(self.one)
    }

    fn is_scaled(&self, value: Value, original: Value) -> bool {
        self.operands(Op::DivScale, value)
            .is_some_and(|operands| operands[..3] == [original, self.denominator, self.numerator])
    }

    /// The flag of `v_div_scale`, perhaps under EXEC.
    fn is_flag(&self, value: Value) -> bool {
        let [a, b, ..] = self.operands(Op::And, value).unwrap_or([value; 4]);
        [a, b]
            .into_iter()
            .filter_map(|part| self.operands(Op::DivScaleFlag, part))
            .any(|operands| operands[..2] == [self.denominator, self.numerator])
    }

    /// `fma(-d, estimate, target)`
    fn is_residual(
        &self,
        value: Value,
        estimate: Value,
        is_target: impl Fn(Value) -> bool,
    ) -> bool {
        let is_minus_d = |value| {
            self.operands(Op::FNeg, value)
                .is_some_and(|[d, ..]| self.is_scaled(d, self.denominator))
        };
        self.operands(Op::Fma, value).is_some_and(|[a, b, target, _]| {
            is_target(target) && either_way(a, b, |a, b| is_minus_d(a) && b == estimate)
        })
    }

    /// `1 / d`, and then `r = fma(1 - d * r, r, r)` so many times.
    fn is_reciprocal(&self, value: Value, steps: u32) -> bool {
        if steps == 0 {
            return self.operands(Op::FDiv, value).is_some_and(|[one, d, ..]| {
                self.is_one(one) && self.is_scaled(d, self.denominator)
            });
        }
        self.operands(Op::Fma, value).is_some_and(|[a, b, r, _]| {
            either_way(a, b, |e, b| b == r && self.is_residual(e, r, |one| self.is_one(one)))
                && self.is_reciprocal(r, steps - 1)
        })
    }

    /// The operands of `fma(n - d * q, r, q)`, where `q` is `n * r` after `steps` such steps.
    fn refines_quotient(
        &self,
        [a, b, q, _]: [Value; 4],
        reciprocal_steps: u32,
        steps: u32,
    ) -> bool {
        let is_n = |value| self.is_scaled(value, self.numerator);
        let is_r = |value| self.is_reciprocal(value, reciprocal_steps);
        either_way(a, b, |e, r| self.is_residual(e, q, is_n) && is_r(r))
            && match self.operands(if steps == 0 { Op::FMul } else { Op::Fma }, q) {
                Some([a, b, ..]) if steps == 0 => either_way(a, b, |n, r| is_n(n) && is_r(r)),
                Some(operands) => self.refines_quotient(operands, reciprocal_steps, steps - 1),
                None => false,
            }
    }
}
