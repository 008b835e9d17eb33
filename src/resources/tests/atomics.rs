//! Each atomic, with a place of its own for each lane.

use super::{Case, ISAS, Way};
use crate::Isa;

const fn float(value: f32) -> u32 {
    value.to_bits()
}

/// The name, what memory holds, the data, what is compared, and what memory holds afterwards.
type Row<T> = (&'static str, [T; 4], T, T, [T; 4]);

const INTEGERS: [u32; 4] = [0, 5, 9, !0];
const FLOATS: [u32; 4] = [float(-3.0), float(2.0), float(7.0), 0x7fc0_0000];
const ROWS: [Row<u32>; 16] = [
    ("swap", INTEGERS, 5, 0, [5; 4]),
    ("cmpswap", INTEGERS, 1, 9, [0, 5, 1, !0]),
    ("add", INTEGERS, 5, 0, [5, 10, 14, 4]),
    ("sub", INTEGERS, 5, 0, [!4, 0, 4, !5]),
    ("smin", INTEGERS, 5, 0, [0, 5, 5, !0]),
    ("umin", INTEGERS, 5, 0, [0, 5, 5, 5]),
    ("smax", INTEGERS, 5, 0, [5, 5, 9, 5]),
    ("umax", INTEGERS, 5, 0, [5, 5, 9, !0]),
    ("and", INTEGERS, 5, 0, [0, 5, 1, 5]),
    ("or", INTEGERS, 5, 0, [5, 5, 13, !0]),
    ("xor", INTEGERS, 5, 0, [5, 0, 12, !5]),
    ("inc", INTEGERS, 9, 0, [1, 6, 0, 0]),
    ("dec", INTEGERS, 9, 0, [9, 4, 8, 9]),
    ("fmin", FLOATS, float(2.5), 0, [float(-3.0), float(2.0), float(2.5), float(2.5)]),
    ("fmax", FLOATS, float(2.5), 0, [float(2.5), float(2.5), float(7.0), float(2.5)]),
    ("fcmpswap", [1 << 31, 0, 1, float(1.0)], 77, 0, [77, 77, 1, float(1.0)]),
];

/// `words` gives the words of a value. Lane n works on those at byte 16 n.
fn case<T: Copy>(isa: Isa, code: &str, row: Row<T>, words: impl Fn(T) -> Vec<u32>) -> Case {
    let (_, before, data, compared, after) = row;
    let fill = |first: Vec<u32>, rest: [u32; 4]| {
        std::array::from_fn(|at| *first.get(at).unwrap_or(&rest[at]))
    };
    let memory = |values: [T; 4]| values.map(|value| fill(words(value), [1; 4])).concat();
    let input: [u32; 4] = fill([words(data), words(compared)].concat(), [0; 4]);
    let changes: Vec<_> = memory(after).into_iter().enumerate().collect();
    let results = before.map(|old| fill(words(old), input));
    Case::new(isa, code).data(&memory(before)).inputs([input; 4]).gives(results).writes(&changes)
}

/// The instruction through a descriptor, and through a pointer.
fn check<T: Copy>(isa: Isa, suffix: &str, row: Row<T>, words: impl Fn(T) -> Vec<u32>) {
    let (name, count) = (row.0, words(row.2).len());
    let [old, data] = [count, if name.contains("cmp") { 2 * count } else { count }]
        .map(|count| format!("v[4:{}]", 3 + count));
    let buffer = format!("buffer_atomic_{name}{suffix} {data}, v20, s[8:11], 0 offen glc");
    case(isa, &buffer, row, &words).check_in(&[Way::Known]);
    let flat = format!(
        "v_mov_b32 v1, 1\n v_mad_u32_u24 v2, v20, v1, s8\n v_mov_b32 v3, 0
        flat_atomic_{name}{suffix} {old}, v[2:3], {data} glc"
    );
    case(isa, &flat, row, &words).check_in(&[Way::Known]);
}

#[test]
fn atomics_of_32_bits() {
    for (row, isa) in ROWS.into_iter().zip(ISAS.into_iter().rev().cycle()) {
        check(isa, "", row, |word| vec![word]);
    }
}

#[test]
fn atomics_of_64_bits() {
    const HIGH: u64 = 1 << 32;
    let integers = [0, HIGH - 1, HIGH, !0];
    let floats = |values: [f64; 4]| values.map(f64::to_bits);
    let (doubles, half) = (floats([-3.0, 0.25, 7.0, f64::NAN]), 0.5f64.to_bits());
    let rows: [Row<u64>; 16] = [
        ("swap", integers, HIGH, 0, [HIGH; 4]),
        ("cmpswap", integers, 3, HIGH, [0, HIGH - 1, 3, !0]),
        ("add", integers, 1, 0, [1, HIGH, HIGH + 1, 0]),
        ("sub", integers, 1, 0, [!0, HIGH - 2, HIGH - 1, !1]),
        ("smin", integers, 7, 0, [0, 7, 7, !0]),
        ("umin", integers, 7, 0, [0, 7, 7, 7]),
        ("smax", integers, 7, 0, [7, HIGH - 1, HIGH, 7]),
        ("umax", integers, 7, 0, [7, HIGH - 1, HIGH, !0]),
        ("and", integers, HIGH + 1, 0, [0, 1, HIGH, HIGH + 1]),
        ("or", integers, HIGH, 0, [HIGH, 2 * HIGH - 1, HIGH, !0]),
        ("xor", integers, HIGH, 0, [HIGH, 2 * HIGH - 1, 0, !HIGH]),
        ("inc", integers, HIGH, 0, [1, HIGH, 0, 0]),
        ("dec", integers, HIGH, 0, [HIGH, HIGH - 2, HIGH - 1, HIGH]),
        ("fmin", doubles, half, 0, floats([-3.0, 0.25, 0.5, 0.5])),
        ("fmax", doubles, half, 0, floats([0.5, 0.5, 7.0, 0.5])),
        ("fcmpswap", [1 << 63, 0, 1, half], 77, 0, [77, 77, 1, half]),
    ];
    for (row, isa) in rows.into_iter().zip(ISAS.into_iter().cycle()) {
        check(isa, "_x2", row, |value| vec![value as u32, (value >> 32) as u32]);
    }
}

#[test]
fn a_clamped_subtraction_stops_at_zero() {
    let code = "global_atomic_csub v4, v20, v4, s[8:9] glc";
    let row = ("csub", INTEGERS, 6, 0, [0, 0, 3, !6]);
    case(Isa::Rdna2, code, row, |word| vec![word]).check_in(&[Way::Known]);
}

#[test]
fn lanes_that_share_a_word_all_count_and_those_out_of_range_get_zero() {
    for isa in ISAS {
        let code = "buffer_atomic_inc v6, off, s[8:11], 0\n buffer_atomic_add v4, v5, s[8:11], 0 offen glc";
        Case::new(isa, code)
            .records(0, 12)
            .inputs([[1, 4, !0], [2, 8, !0], [3, 12, !0], [4, !3, !0]])
            .gives([[101], [102], [0], [0]])
            .writes(&[(0, 104), (1, 102), (2, 104)])
            .check();
    }
}
