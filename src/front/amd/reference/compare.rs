//! Conditions, and the vector compares.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::model::{Context, Name, Operation, Value};
use super::number::is_signaling;

/// A test of how two numbers are ordered. A NaN leaves them unordered.
pub fn condition(name: &str) -> Option<fn(Option<Ordering>) -> bool> {
    Some(match name {
        "f" => |_| false,
        "lt" => |order| order == Some(Less),
        "eq" => |order| order == Some(Equal),
        "le" => |order| matches!(order, Some(Less | Equal)),
        "gt" => |order| order == Some(Greater),
        "lg" | "ne" => |order| matches!(order, Some(Less | Greater)),
        "ge" => |order| matches!(order, Some(Greater | Equal)),
        "o" => |order| order.is_some(),
        "u" => |order| order.is_none(),
        "nge" => |order| !matches!(order, Some(Greater | Equal)),
        "nlg" => |order| !matches!(order, Some(Less | Greater)),
        "ngt" => |order| order != Some(Greater),
        "nle" => |order| !matches!(order, Some(Less | Equal)),
        "neq" => |order| order != Some(Equal),
        "nlt" => |order| order != Some(Less),
        "t" | "tru" => |_| true,
        _ => return None,
    })
}

/// The bit of the second operand that selects the first one's class. Nothing is flushed.
fn class(x: &Context) -> u32 {
    let a = x.from.float(x.raw[0]);
    let size = match a {
        _ if a.is_nan() => return (!is_signaling(a)).into(),
        _ if a.is_infinite() => 3,
        _ if x.from.is_denormal(a) => 1,
        0.0 => 0,
        _ => 2,
    };
    if a.is_sign_negative() { 5 - size } else { 6 + size }
}

pub fn operation(name: &Name) -> Option<Operation> {
    let ("cmp" | "cmpx" | "cmps" | "cmpsx", test) = name.stem.split_once('_')? else { return None };
    if test == "class" {
        return Some(Box::new(|x| Value::Int((x.raw[1] >> class(x) & 1) as i128)));
    }
    let holds = condition(test)?;
    Some(Box::new(move |x| {
        let [a, b, _] = x.raw;
        let order = match x.from.is_float() {
            true => x.mode.input(x.from, a).partial_cmp(&x.mode.input(x.from, b)),
            false => Some(x.from.int(a).cmp(&x.from.int(b))),
        };
        Value::Int(holds(order).into())
    }))
}
