//! The vector ALU's conversions to and from floats.

use super::model::{Context, Name, Operation, Value};
use super::number::{F32, Format, Range, U32, frexp};
use crate::Isa;

fn float(x: f64) -> Value {
    Value::Float(Range::exactly(x))
}

/// Truncates and saturates. NaN becomes zero.
fn int(format: Format, x: f64) -> Value {
    Value::Int(format.saturate(x as i128))
}

/// CLRX found that NaN gives a limit here, by its sign. The RDNA manuals say nothing of it.
fn floor(x: &Context, a: f64, offset: f64) -> Value {
    match a.is_nan() {
        false => int(x.to, (a + offset).floor()),
        true if x.mode.isa == Isa::Rdna2 => Value::Unspecified,
        true => int(x.to, f64::INFINITY.copysign(a)),
    }
}

/// From f16 the manual promises half an ULP. From f32 it does not, and CLRX has an f32 product.
fn normalise(x: &Context, a: f64) -> Value {
    let product = a.clamp(-1.0, 1.0) * x.to.max_int() as f64;
    int(x.to, if x.from == F32 { F32.round(product) } else { product }.round_ties_even())
}

fn byte(x: &Context, index: u32) -> Value {
    float((x.raw[0] >> (8 * index) & 0xff) as f64)
}

fn insert_byte(x: &Context, a: f64) -> Value {
    let shift = 8 * (x.raw[1] & 3);
    Value::Int(
        U32.int(x.raw[2]) & !(0xff << shift) | i128::from(a.round_ties_even() as u8) << shift,
    )
}

fn function(stem: &str) -> Option<fn(f64, &Context) -> Value> {
    Some(match stem {
        "cvt" => |a, x| if x.to.is_float() { float(a) } else { int(x.to, a) },
        "pack" => |a, _| float(a),
        "cvt_pkrtz" => |a, x| float(x.to.round_toward_zero(a)),
        "cvt_rpi" => |a, x| floor(x, a, 0.5),
        "cvt_flr" => |a, x| floor(x, a, 0.0),
        "cvt_norm" | "cvt_pknorm" => |a, x| normalise(x, a),
        "cvt_off" => |a, _| float(a / 16.0),
        "cvt_ubyte0" => |_, x| byte(x, 0),
        "cvt_ubyte1" => |_, x| byte(x, 1),
        "cvt_ubyte2" => |_, x| byte(x, 2),
        "cvt_ubyte3" => |_, x| byte(x, 3),
        "cvt_pk" | "cvt_pkaccum" => |a, x| insert_byte(x, a),
        "frexp_exp" => |a, _| Value::Int(frexp(a).1.into()),
        _ => return None,
    })
}

pub fn operation(name: &Name) -> Option<Operation> {
    let convert = function(&name.stem)?;
    Some(Box::new(move |x| match x.from.is_float() {
        true => convert(x.mode.input(x.from, x.raw[0]), x),
        false => convert(x.from.int(x.raw[0]) as f64, x),
    }))
}
