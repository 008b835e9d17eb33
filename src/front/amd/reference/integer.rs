//! The vector ALU's integer operations. Each gives its true result, however large.

use super::model::{Context, Name, Operation, Value};
use super::number::{Format, U32, ones};

const U8: Format = Format { letter: 'u', bits: 8 };

/// The low `width % 128` bits of `x`, extended as `letter` says.
pub fn field(letter: char, x: i128, width: i128) -> i128 {
    match width as u32 % 128 {
        0 => 0,
        bits => Format { letter, bits }.int(x as u128),
    }
}

pub fn lowest_one(x: i128, bits: u32) -> i128 {
    (0..bits).find(|i| x >> i & 1 == 1).map_or(-1, i128::from)
}

/// How many of the top bits equal the sign, unless all do.
pub fn leading_run(x: i128, bits: u32) -> i128 {
    (0..bits).find(|i| (x >> (bits - 1 - i) & 1 == 1) != (x < 0)).map_or(-1, i128::from)
}

fn count(x: &Context, operand: i128) -> u32 {
    operand as u32 % x.to.bits
}

fn median(mut operands: [i128; 3]) -> i128 {
    operands.sort_unstable();
    operands[1]
}

/// The sum of `f` over the pairs of elements of two words.
fn sum(format: Format, a: u128, b: u128, f: impl Fn(i128, i128) -> i128) -> i128 {
    (0..32 / format.bits).map(|i| f(format.element(a, i), format.element(b, i))).sum()
}

fn distance(a: i128, b: i128) -> i128 {
    (a - b).abs()
}

fn masked_distance(a: i128, b: i128) -> i128 {
    if b == 0 { 0 } else { distance(a, b) }
}

/// A sum of distances at each of four byte offsets into the first source.
fn quad_sad(x: &Context, distance: fn(i128, i128) -> i128) -> i128 {
    let [a, b, c] = x.raw;
    (0..4).fold(0, |packed, i| {
        let total = sum(U8, a >> (8 * i), b, distance) + x.to.element(c, i);
        packed | x.to.int(total as u128) << (i * x.to.bits)
    })
}

fn bytes(byte: impl Fn(u32) -> i128) -> i128 {
    (0..4).map(|i| byte(i) << (8 * i)).sum()
}

fn permute(pair: i128, selector: i128) -> i128 {
    match selector {
        0..8 => pair >> (8 * selector) & 0xff,
        8..12 => (pair >> (16 * (selector - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

fn lanes_below(x: &Context, mask: i128) -> i128 {
    (mask as u128 & ones(x.lane)).count_ones().into()
}

/// The first two operands have the source type, and the third has the result's.
fn function(stem: &str) -> Option<fn([i128; 3], &Context) -> i128> {
    Some(match stem {
        "mov" | "mov_fed" => |[a, ..], _| a,
        "cndmask" => |[a, b, _], x| if x.flag { b } else { a },

        "add" | "add_nc" | "add_co" => |[a, b, _], _| a + b,
        "sub" | "sub_nc" | "sub_co" => |[a, b, _], _| a - b,
        "subrev" | "subrev_nc" | "subrev_co" => |[a, b, _], _| b - a,
        "addc" | "add_co_ci" => |[a, b, _], x| a + b + i128::from(x.flag),
        "subb" | "sub_co_ci" => |[a, b, _], x| a - b - i128::from(x.flag),
        "subbrev" | "subrev_co_ci" => |[a, b, _], x| b - a - i128::from(x.flag),
        "add3" => |[a, b, c], _| a + b + c,
        "mul" | "mul_lo" => |[a, b, _], _| a * b,
        "mul_hi" => |[a, b, _], _| (a * b) >> 32,
        "mad" => |[a, b, c], _| a * b + c,
        "dot2" | "dot4" | "dot4c" | "dot8" => {
            |[.., c], x| sum(x.from, x.raw[0], x.raw[1], |a, b| a * b) + c
        }

        "min" => |[a, b, _], _| a.min(b),
        "max" => |[a, b, _], _| a.max(b),
        "min3" => |[a, b, c], _| a.min(b).min(c),
        "max3" => |[a, b, c], _| a.max(b).max(c),
        "med3" => |operands, _| median(operands),
        "cvt_pk" => |[a, ..], x| x.to.saturate(a),
        "sat_pk" => {
            |_, x| bytes(|i| if i < 2 { U8.saturate(x.from.element(x.raw[0], i)) } else { 0 })
        }

        "not" => |[a, ..], _| !a,
        "and" => |[a, b, _], _| a & b,
        "or" => |[a, b, _], _| a | b,
        "xor" => |[a, b, _], _| a ^ b,
        "xnor" => |[a, b, _], _| !(a ^ b),
        "or3" => |[a, b, c], _| a | b | c,
        "xor3" => |[a, b, c], _| a ^ b ^ c,
        "and_or" => |[a, b, c], _| a & b | c,
        "xad" => |[a, b, c], _| (a ^ b) + c,
        "bfi" => |[a, b, c], _| a & b | !a & c,

        "lshl" => |[a, b, _], x| a << count(x, b),
        "lshr" | "ashr" => |[a, b, _], x| a >> count(x, b),
        "lshlrev" => |[a, b, _], x| b << count(x, a),
        "lshrrev" | "ashrrev" => |[a, b, _], x| b >> count(x, a),
        "lshl_add" => |[a, b, c], x| (a << count(x, b)) + c,
        "lshl_or" => |[a, b, c], x| a << count(x, b) | c,
        "add_lshl" => |[a, b, c], x| (a + b) << count(x, c),
        "alignbit" => |[a, b, c], x| (a << 32 | b) >> count(x, c),
        // The manual takes five bits of the count. Mesa and CLRX found that it is two.
        "alignbyte" => |[a, b, c], _| (a << 32 | b) >> (8 * (c & 3)),
        "bfm" => |[a, b, _], x| ((1 << count(x, a)) - 1) << count(x, b),
        // The manual leaves out the sign extension, which CLRX has.
        "bfe" => |[a, b, c], x| field(x.to.letter, a >> count(x, b), c & 31),

        "bfrev" => |[a, ..], _| (a as u32).reverse_bits().into(),
        "ffbl" => |[a, ..], _| lowest_one(a, 32),
        "ffbh" => |[a, ..], _| leading_run(a, 32),
        "bcnt" => |[a, b, _], _| i128::from(a.count_ones()) + b,
        "mbcnt_lo" => |[a, b, _], x| lanes_below(x, a) + b,
        "mbcnt_hi" => |[a, b, _], x| lanes_below(x, a << 32) + b,

        "perm" => |[a, b, _], x| bytes(|i| permute(a << 32 | b, U8.element(x.raw[2], i))),
        "lerp" => |_, x| {
            let byte = |source: usize, i| U8.element(x.raw[source], i);
            bytes(|i| (byte(0, i) + byte(1, i) + (byte(2, i) & 1)) >> 1)
        },
        "sad" => |_, x| sum(x.from, x.raw[0], x.raw[1], distance) + U32.int(x.raw[2]),
        "sad_hi" => |_, x| (sum(U8, x.raw[0], x.raw[1], distance) << 16) + U32.int(x.raw[2]),
        "msad" => |_, x| sum(U8, x.raw[0], x.raw[1], masked_distance) + U32.int(x.raw[2]),
        "qsad_pk" => |_, x| quad_sad(x, distance),
        "mqsad_pk" | "mqsad" => |_, x| quad_sad(x, masked_distance),
        _ => return None,
    })
}

pub fn operation(name: &Name) -> Option<Operation> {
    let compute = function(&name.stem)?;
    Some(Box::new(move |x| {
        let [a, b, c] = x.raw;
        Value::Int(compute([x.from.int(a), x.from.int(b), x.to.int(c)], x))
    }))
}
