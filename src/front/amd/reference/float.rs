//! The vector ALU's float operations.
//!
//! They are worked in f64, which is wide enough that rounding a sum, a product, a quotient or a
//! root again to f32 or f16 changes nothing.

use std::f64::consts::TAU;

use super::model::{Context, Name, Operation, Value};
use super::number::{F16, F32, Format, Range, frexp, is_signaling, ldexp};
use crate::Isa;

pub fn inputs(x: &Context) -> [f64; 3] {
    let [a, b, c] = x.raw;
    [x.mode.input(x.from, a), x.mode.input(x.from, b), x.mode.input(x.from, c)]
}

pub fn fma(format: Format, [a, b, c]: [f64; 3]) -> f64 {
    if format == F32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) }
}

/// The unfused form flushes denormals in any mode.
fn mad(operands: [f64; 3], x: &Context) -> f64 {
    let [a, b, c] = operands.map(|operand| x.from.flush(operand));
    let round = |y| x.mode.flush(x.from, x.from.round(y));
    round(round(a * b) + c)
}

fn legacy_product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

/// The smaller or the larger, with minus zero below plus zero.
fn pick(x: &Context, a: f64, b: f64, larger: bool) -> f64 {
    match () {
        _ if x.mode.ieee && (is_signaling(a) || is_signaling(b)) => f64::NAN,
        _ if a.is_nan() => b,
        _ if b.is_nan() || a.total_cmp(&b).is_gt() == larger => a,
        _ => b,
    }
}

fn min(x: &Context, a: f64, b: f64) -> f64 {
    pick(x, a, b, false)
}

fn max(x: &Context, a: f64, b: f64) -> f64 {
    pick(x, a, b, true)
}

fn median(x: &Context, [a, b, c]: [f64; 3]) -> f64 {
    match max(x, max(x, a, b), c) {
        _ if a.is_nan() || b.is_nan() || c.is_nan() => min(x, min(x, a, b), c),
        largest if largest == a => max(x, b, c),
        largest if largest == b => max(x, a, c),
        _ => max(x, a, b),
    }
}

/// The face, the two coordinates on it, and the major axis.
fn cube([x, y, z]: [f64; 3]) -> [f64; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, z] } else { [4.0, x, -y, z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, y] } else { [2.0, x, z, y] }
    } else if x < 0.0 {
        [1.0, z, -y, x]
    } else {
        [0.0, -z, -y, x]
    }
}

/// The operations that have one right answer.
fn exact(stem: &str) -> Option<fn([f64; 3], &Context) -> f64> {
    Some(match stem {
        "add" => |[a, b, _], _| a + b,
        "sub" => |[a, b, _], _| a - b,
        "subrev" => |[a, b, _], _| b - a,
        "mul" => |[a, b, _], _| a * b,
        "mul_legacy" => |[a, b, _], _| legacy_product(a, b),
        // Only the RDNA4 manual spells out the rules.
        "mullit" => |[a, b, c], _| {
            let lowest = -F32.max_float();
            if b > lowest && c > 0.0 { legacy_product(a, b) } else { lowest }
        },
        "mad" | "mac" | "madmk" | "madak" | "mad_mix" | "mad_mixlo" | "mad_mixhi" => mad,
        "fma" | "fmac" | "fmamk" | "fmaak" | "fma_mix" | "fma_mixlo" | "fma_mixhi" => {
            |operands, x| fma(x.from, operands)
        }
        "ldexp" => |[a, ..], x| {
            ldexp(a, Format { letter: 'i', bits: x.from.bits.min(32) }.int(x.raw[1]) as i32)
        },
        "frexp_mant" => |[a, ..], _| frexp(a).0,

        "trunc" => |[a, ..], _| a.trunc(),
        "floor" => |[a, ..], _| a.floor(),
        "ceil" => |[a, ..], _| a.ceil(),
        "rndne" => |[a, ..], _| a.round_ties_even(),
        // The RDNA4 manual adds that the result stays below one.
        "fract" => |[a, ..], x| (a - a.floor()).clamp(0.0, 1.0 - x.to.ulp(0.5)),

        "min" => |[a, b, _], x| min(x, a, b),
        "max" => |[a, b, _], x| max(x, a, b),
        "min3" => |[a, b, c], x| min(x, min(x, a, b), c),
        "max3" => |[a, b, c], x| max(x, max(x, a, b), c),
        "med3" => |operands, x| median(x, operands),

        "cubeid" => |operands, _| cube(operands)[0],
        "cubesc" => |operands, _| cube(operands)[1],
        "cubetc" => |operands, _| cube(operands)[2],
        "cubema" => |operands, _| 2.0 * cube(operands)[3],
        _ => return None,
    })
}

/// `y`, within the manual's error, or within `vulkan` ULP of the type that a device works in.
///
/// A zero is one of the manual's special cases, so it is exact.
fn approximate(x: &Context, y: f64, vulkan: f64) -> Range {
    // The ends are rounded later, which adds half an ULP.
    let manual = match x.to.bits {
        16 => 0.01,
        32 => 0.5,
        _ => 2f64.powi(29),
    };
    let device = if x.mode.on_device && x.to.bits < 64 { vulkan * F32.ulp(y) } else { 0.0 };
    let range = Range::around(y, device.max(manual * x.to.ulp(y)));
    let signed = range.map(|end| if end * y.signum() > 0.0 { end } else { 0f64.copysign(y) });
    match x.to {
        _ if y == 0.0 || y.is_nan() => Range::exactly(y),
        F32 => signed.map(|end| x.mode.flush(F32, F32.round(end))),
        _ => signed,
    }
}

/// The f32 transcendentals flush denormals in any mode.
fn flushed(x: &Context, a: f64) -> f64 {
    if x.from == F32 { F32.flush(a) } else { a }
}

fn rcp(x: &Context, a: f64) -> Range {
    approximate(x, 1.0 / flushed(x, a), 2.5)
}

fn rsq(x: &Context, a: f64) -> Range {
    approximate(x, 1.0 / flushed(x, a).sqrt(), 2.0)
}

fn log(x: &Context, a: f64) -> Range {
    let y = flushed(x, a).log2();
    if x.mode.on_device && (0.5..=2.0).contains(&a) {
        return Range::around(y, 2f64.powi(-21));
    }
    approximate(x, y, 3.0)
}

fn clamp_infinity(x: &Context, y: Range) -> Range {
    y.map(|end| end.clamp(-x.to.max_float(), x.to.max_float()))
}

fn zero_infinity(y: Range) -> Range {
    y.map(|end| if end.is_infinite() { 0f64.copysign(end) } else { end })
}

/// The manuals give no error, so this allows four ULP of the largest f32 results, or Vulkan's error.
fn sinusoid(x: &Context, turns: f64, f: fn(f64) -> f64) -> Range {
    // CLRX: on GCN an angle out of range counts as zero. Mesa gives the range.
    let is_too_large = x.mode.isa != Isa::Rdna2 && turns.is_finite() && turns.abs() > 256.0;
    let angle = if is_too_large { 0.0 } else { turns % 1.0 };
    let y = f(angle * TAU);
    match angle {
        _ if x.mode.on_device => Range::around(y, 2f64.powi(-11)),
        // The manual's examples.
        _ if turns == 0.0 => Range::exactly(y),
        0.0 | 0.25 => Range::exactly(y.round() + 0.0),
        _ => Range::around(y, 2f64.powi(-22)),
    }
}

/// No manual says how the sums round, so each of the two may lose half an ULP. The CDNA2
/// manual adds that denormals are flushed in any mode, which LLVM takes to mean those of f32.
fn dot(x: &Context) -> Range {
    let half = |source: usize, shift: u32| x.mode.input(F16, x.raw[source] >> shift);
    let terms =
        [half(0, 0) * half(1, 0), half(0, 16) * half(1, 16), F32.flush(F32.float(x.raw[2]))];
    let size: f64 = terms.iter().map(|term| term.abs()).sum();
    Range::around(terms.iter().sum(), F32.ulp(size)).map(|end| F32.flush(end))
}

/// The second operand unless `first`. The manuals differ on which of two zeros that is.
fn legacy_pick(x: &Context, first: fn(&f64, &f64) -> bool) -> Value {
    let [a, b, _] = inputs(x);
    let picked = if first(&a, &b) { a } else { b };
    let is_tiny = picked.abs() < f32::MIN_POSITIVE.into();
    let has_denormal = x.raw[..2].iter().any(|&raw| F32.is_denormal(F32.float(raw)));
    match () {
        // The manuals would flush it. LLVM has it that before Vega a minimum ignores the mode.
        _ if is_tiny && has_denormal && x.mode.guest_denormals(F32) != 3 => Value::Unspecified,
        _ if a == b && a.to_bits() != b.to_bits() => Value::Float(Range(-0.0, 0.0)),
        _ => Value::Float(Range::exactly(picked)),
    }
}

/// The operations that have a range of right answers.
fn bounded(stem: &str) -> Option<fn([f64; 3], &Context) -> Range> {
    Some(match stem {
        "rcp" | "rcp_iflag" => |[a, ..], x| rcp(x, a),
        "rcp_clamp" => |[a, ..], x| clamp_infinity(x, rcp(x, a)),
        "rcp_legacy" => |[a, ..], x| zero_infinity(rcp(x, a)),
        "rsq" => |[a, ..], x| rsq(x, a),
        "rsq_clamp" => |[a, ..], x| clamp_infinity(x, rsq(x, a)),
        "rsq_legacy" => |[a, ..], x| zero_infinity(rsq(x, a)),
        "log" | "log_legacy" => |[a, ..], x| log(x, a),
        "log_clamp" => |[a, ..], x| clamp_infinity(x, log(x, a)),
        // Vulkan's error is that of a reciprocal of `inversesqrt`.
        "sqrt" => |[a, ..], x| approximate(x, flushed(x, a).sqrt(), 6.5),
        "exp" | "exp_legacy" => |[a, ..], x| approximate(x, a.exp2(), 3.0 + 2.0 * a.abs()),
        "sin" => |[a, ..], x| sinusoid(x, a, f64::sin),
        "cos" => |[a, ..], x| sinusoid(x, a, f64::cos),
        "dot2" | "dot2c" => |_, x| dot(x),
        // With a zero factor, CLRX gives the addend and the RDNA manual adds plus zero to it.
        "mad_legacy" | "mac_legacy" => |operands, x| match operands.map(|it| F32.flush(it)) {
            [0.0, _, c] | [_, 0.0, c] => Range(c, c + 0.0),
            operands => Range::exactly(mad(operands, x)),
        },
        _ => return None,
    })
}

pub fn operation(name: &Name) -> Option<Operation> {
    Some(match (name.stem.as_str(), exact(&name.stem)) {
        ("min_legacy", _) => Box::new(|x| legacy_pick(x, f64::lt)),
        ("max_legacy", _) => Box::new(|x| legacy_pick(x, f64::gt)),
        (_, Some(f)) => Box::new(move |x| Value::Float(Range::exactly(f(inputs(x), x)))),
        (stem, None) => {
            let f = bounded(stem)?;
            Box::new(move |x| Value::Float(f(inputs(x), x)))
        }
    })
}
