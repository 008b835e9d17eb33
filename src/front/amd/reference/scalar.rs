//! The scalar ALU.

use super::case::Case;
use super::model::{Expected, Model, Name, Operands};
use super::number::{Format, ones};
use super::{compare, integer};

/// An instruction's operands, as integers of its type.
#[derive(Clone, Copy)]
struct In {
    a: i128,
    b: i128,
    /// The destination's old value.
    d: i128,
    scc: i128,
    bits: u32,
}

impl In {
    /// The part of `x` that numbers a bit.
    fn index(self, x: i128) -> u32 {
        x as u32 % self.bits
    }

    fn quad_is_set(self, quad: u32) -> bool {
        self.a >> (4 * quad) & 15 != 0
    }

    /// A number from its bits.
    fn gather(self, bit: impl Fn(u32) -> bool) -> i128 {
        (0..64).map(|i| i128::from(bit(i)) << i).sum()
    }
}

#[derive(Clone, Copy)]
enum Scc {
    Kept,
    NonZero,
    /// The true result does not fit the type.
    Overflow,
    Is(fn(In) -> bool),
}

/// Gives the true result, however large.
type Function = fn(In) -> i128;

fn logic(stem: &str) -> Option<Function> {
    Some(match stem {
        "and" => |x| x.a & x.b,
        "or" => |x| x.a | x.b,
        "xor" => |x| x.a ^ x.b,
        "andn1" => |x| !x.a & x.b,
        "andn2" => |x| x.a & !x.b,
        "orn1" => |x| !x.a | x.b,
        "orn2" => |x| x.a | !x.b,
        "nand" => |x| !(x.a & x.b),
        "nor" => |x| !(x.a | x.b),
        "xnor" => |x| !(x.a ^ x.b),
        _ => return None,
    })
}

fn operation(name: &Name) -> Option<(Scc, Function)> {
    use Scc::*;
    let is_signed = name.from.letter == 'i';
    Some(match name.stem.as_str() {
        // The error injection and the debug read change nothing that a program sees.
        "mov" | "movk" | "mov_fed" | "mov_regrd" | "sext" => (Kept, |x| x.a),
        "cmov" | "cmovk" => (Kept, |x| if x.scc != 0 { x.a } else { x.d }),
        "cselect" => (Kept, |x| if x.scc != 0 { x.a } else { x.b }),
        "add" | "addk" => (Overflow, |x| x.a + x.b),
        "addc" => (Overflow, |x| x.a + x.b + x.scc),
        "sub" => (Overflow, |x| x.a - x.b),
        "subb" => (Overflow, |x| x.a - x.b - x.scc),
        "lshl1_add" => (Overflow, |x| x.a * 2 + x.b),
        "lshl2_add" => (Overflow, |x| x.a * 4 + x.b),
        "lshl3_add" => (Overflow, |x| x.a * 8 + x.b),
        "lshl4_add" => (Overflow, |x| x.a * 16 + x.b),
        "mul" | "mulk" => (Kept, |x| x.a * x.b),
        "mul_hi" => (Kept, |x| (x.a * x.b) >> 32),
        "min" => (Is(|x| x.a < x.b), |x| x.a.min(x.b)),
        "max" => (Is(|x| x.a > x.b), |x| x.a.max(x.b)),
        "abs" => (NonZero, |x| x.a.abs()),
        "absdiff" => (NonZero, |x| i128::from((x.a - x.b) as i32).abs()),
        "not" => (NonZero, |x| !x.a),
        "lshl" => (NonZero, |x| x.a << x.index(x.b)),
        "lshr" | "ashr" => (NonZero, |x| x.a >> x.index(x.b)),
        "bfm" => (Kept, |x| ((1 << x.index(x.a)) - 1) << x.index(x.b)),
        "bfe" if is_signed => (NonZero, |x| integer::field('i', x.a >> x.index(x.b), x.b >> 16)),
        "bfe" => (NonZero, |x| integer::field('u', x.a >> x.index(x.b), x.b >> 16)),
        "pack_ll" => (Kept, |x| x.b << 16 | x.a & 0xffff),
        "pack_lh" => (Kept, |x| x.b >> 16 << 16 | x.a & 0xffff),
        "pack_hh" => (Kept, |x| x.b >> 16 << 16 | x.a >> 16),
        "wqm" => (NonZero, |x| x.gather(|i| x.quad_is_set(i / 4))),
        "quadmask" => (NonZero, |x| x.gather(|i| i < 16 && x.quad_is_set(i))),
        "bitreplicate" => (Kept, |x| x.gather(|i| x.a >> (i / 2) & 1 != 0)),
        "brev" => (Kept, |x| x.gather(|i| i < x.bits && x.a >> (x.bits - 1 - i) & 1 != 0)),
        "bcnt0" => (NonZero, |x| (x.bits - x.a.count_ones()).into()),
        "bcnt1" => (NonZero, |x| x.a.count_ones().into()),
        "ff0" => (Kept, |x| integer::lowest_one(!x.a, x.bits)),
        "ff1" => (Kept, |x| integer::lowest_one(x.a, x.bits)),
        "flbit" => (Kept, |x| integer::leading_run(x.a, x.bits)),
        "bitset0" => (Kept, |x| x.d & !(1 << x.index(x.a))),
        "bitset1" => (Kept, |x| x.d | 1 << x.index(x.a)),
        "bitcmp0" => (Is(|x| x.a >> x.index(x.b) & 1 == 0), |x| x.d),
        "bitcmp1" => (Is(|x| x.a >> x.index(x.b) & 1 == 1), |x| x.d),
        stem => (NonZero, logic(stem)?),
    })
}

pub fn model(case: &Case) -> Option<Model> {
    let name = Name::parse(case.row.mnemonic);
    let (to, stem) = (name.to, name.stem.clone());
    let from = if stem.starts_with("pack") { to } else { name.from };
    let constant = Format { bits: 16, ..from }.int(case.constant.into());
    let inputs = move |operands: &Operands| {
        let [a, b, _] = operands.sources.map(|raw| from.int(raw));
        let d = to.int(operands.destination);
        let (a, b) = match stem.split('_').next() {
            Some("movk" | "cmovk") => (constant, 0),
            Some("cmpk" | "addk" | "mulk") => (d, constant),
            Some(_) if stem.ends_with("exec") => (a, from.int(operands.exec.into())),
            _ => (a, b),
        };
        let before = operands.destination & ones(64) | u128::from(operands.exec) << 64;
        let x = In { a, b, d, scc: operands.flag.into(), bits: from.bits };
        (x, Expected::new(before, operands.flag, true))
    };
    Some(match name.stem.split_once('_') {
        Some(("cmp" | "cmpk", condition)) => {
            let holds = compare::condition(condition)?;
            Box::new(move |operands, _| {
                let (x, mut after) = inputs(operands);
                after.results.flag = holds(Some(x.a.cmp(&x.b)));
                after
            })
        }
        Some((stem, kind @ ("saveexec" | "wrexec"))) => {
            let (combine, saves) = (logic(stem)?, kind == "saveexec");
            Box::new(move |operands, _| {
                let (x, mut after) = inputs(operands);
                let exec = to.int(combine(x) as u128);
                after.set(0, to.bits, if saves { x.b } else { exec } as u128);
                after.set(64, to.bits, exec as u128);
                after.results.flag = exec != 0;
                after
            })
        }
        _ => {
            let (scc, compute) = operation(&name)?;
            Box::new(move |operands, _| {
                let (x, mut after) = inputs(operands);
                let exact = compute(x);
                after.set(0, to.bits, exact as u128);
                after.results.flag = match scc {
                    Scc::Kept => operands.flag,
                    Scc::NonZero => to.int(exact as u128) != 0,
                    Scc::Overflow => to.int(exact as u128) != exact,
                    Scc::Is(holds) => holds(x),
                };
                after
            })
        }
    })
}
