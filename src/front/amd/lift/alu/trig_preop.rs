//! `v_trig_preop_f64`: the piece of 2/π that the range reduction of a double needs.

use super::wide::Wide;
use crate::ir::{F64, Op, U32};

/// The first 1,201 bits after the point, most significant first.
const TWO_OVER_PI: [u32; 38] = [
    0xa2f9_836e,
    0x4e44_1529,
    0xfc27_57d1,
    0xf534_ddc0,
    0xdb62_9599,
    0x3c43_9041,
    0xfe51_63ab,
    0xdebb_c561,
    0xb724_6e3a,
    0x424d_d2e0,
    0x0649_2eea,
    0x09d1_921c,
    0xfe1d_eb1c,
    0xb129_a73e,
    0xe882_35f5,
    0x2ebb_4484,
    0xe99c_7026,
    0xb45f_7e41,
    0x3991_d639,
    0x8353_39f4,
    0x9c84_5f8b,
    0xbdf9_283b,
    0x1ff8_97ff,
    0xde05_980f,
    0xef2f_118b,
    0x5a0a_6d1f,
    0x6d36_7ecf,
    0x27cb_09b7,
    0x4f46_3f66,
    0x9e5f_ea2d,
    0x7527_bac7,
    0xebe5_f17b,
    0x3d07_39f7,
    0x8a52_92ea,
    0x6bfb_5fb1,
    0x1f8d_5d08,
    0x5603_3046,
    0xfc7b_0000,
];

/// 53 bits of 2/π at their own scale. The larger `a` is, the further on segment 0 starts.
pub fn trig_preop<'b>(a: F64<'b>, segment: U32<'b>) -> F64<'b> {
    let exponent = a.biased_exponent();
    let shift = (segment & 31) * 53 + (exponent - 1077).max(0).cast::<u32>();

    let word = |at: usize| TWO_OVER_PI.get(at).copied().unwrap_or(0);
    let [first, second, third] = (0..TWO_OVER_PI.len()).fold([shift.like(0); 3], |found, at| {
        let is_here = (shift >> 5).eq(at as u32);
        [0, 1, 2].map(|next| is_here.select(word(at + next), found[next]))
    });
    let shifted = |high: U32<'b>, low: U32<'b>| high << shift | low >> 1 >> !shift;
    let window = Wide { high: shifted(first, second), low: shifted(second, third) };
    let piece = window.shr(shift.like(11), false);
    let to_double = |word: U32<'b>| word.unary::<f64>(Op::UToF64);
    let piece = to_double(piece.high) * 2f64.powi(32) + to_double(piece.low);

    let scale = exponent.ge(1968).select(128 - 53, -53) - shift.cast::<i32>();
    // A denormal result rounds toward zero.
    let dropped = (scale.like(-1074) - scale).max(0).min(53);
    piece.times_power_of_two(scale.like(0) - dropped).unary::<f64>(Op::Trunc).ldexp(scale + dropped)
}
