//! Edge values, and the sets of operands that are drawn from them.

use std::sync::LazyLock;

use super::model::Operands;
use super::number::{F16, F32, F64, Format, ldexp, ones};
use crate::front::amd::isa::Type;

/// Seeded random numbers (xorshift).
pub struct Dice(u64);

impl Dice {
    pub(super) fn new() -> Self {
        Self(0x9e37_79b9_7f4a_7c15)
    }

    pub fn seeded(seed: u64) -> Self {
        Self(twox_hash::XxHash3_64::oneshot(&seed.to_le_bytes()) | 1)
    }

    pub fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 32) as u32
    }

    fn bits(&mut self, count: u32) -> u128 {
        (0..count.div_ceil(32)).fold(0, |bits, _| bits << 32 | u128::from(self.word()))
            & ones(count)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.word() % limit
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.word() as usize % choices.len()]
    }

    /// An f32, two f16 or else an integer, which is often an edge value.
    pub fn value(&mut self, ty: Type) -> u32 {
        static POOLS: LazyLock<[Pool; 3]> =
            LazyLock::new(|| [Type::F32, Type::F16, Type::U32].map(Pool::new));
        let pool = &POOLS[[Type::F32, Type::F16].iter().position(|&it| it == ty).unwrap_or(2)];
        pool.fill(pool.random(self), self) as u32
    }
}

/// The values of one type.
struct Pool {
    format: Format,
    /// Every pair of these is tried.
    edges: Vec<u128>,
    /// Each of these is tried at least once.
    extras: Vec<u128>,
}

impl Pool {
    fn new(ty: Type) -> Self {
        match ty {
            Type::F16 => Self::floats(F16),
            Type::F32 => Self::floats(F32),
            Type::F64 => Self::floats(F64),
            Type::U16 => Self::integers(16),
            Type::U32 => Self::integers(32),
            Type::U64 => Self::integers(64),
            _ => Self { format: Format { letter: 'b', bits: 128 }, edges: vec![], extras: vec![] },
        }
    }

    fn floats(format: Format) -> Self {
        let (infinity, one) = (format.encode(f64::INFINITY), format.encode(1.0));
        let normal = 1 << format.fraction_bits();
        let (quiet_nan, signaling_nan) = (infinity | normal >> 1, infinity | 1);
        let small = [0, 1, normal - 1, normal, one - 1, one, one + 1, format.encode(2.5)];
        let edges = [&small[..], &[infinity - 1, infinity, quiet_nan, signaling_nan]].concat();
        // Ties, quarter turns, and the limits of bytes, halves, integers and exponents.
        let limits = [0.25, 0.5, 0.75, 1.5, 126.0, 128.0, 150.0, 254.5, 255.5, 65504.0, 65520.0];
        let powers = [-150, -126, -25, -24, -14, 15, 16, 23, 24, 31, 32, 52, 55, 126, 128, 945];
        let extras = limits.into_iter().chain(powers.map(|power| ldexp(1.0, power)));
        let extras = extras.map(|x| format.encode(x)).filter(|bits| (1..infinity).contains(bits));
        let extras = extras.flat_map(|bits| [bits - 1, bits, bits + 1]).collect();
        let both_signs = |values: Vec<u128>| {
            values.iter().flat_map(|&bits| [bits, bits | 1 << (format.bits - 1)]).collect()
        };
        Self { format, edges: both_signs(edges), extras: both_signs(extras) }
    }

    fn integers(bits: u32) -> Self {
        let sign = 1 << (bits - 1);
        let counts = [0, 1, 2, 15, 16, 31, 32, 33, 63, 64];
        let limits = [sign - 1, sign, sign + 1, ones(bits) - 1, ones(bits)];
        let narrower = [0xff, 0x8000, 0xffff, 0x80_0000, 0xff_ffff, 0x8000_0000, 0xffff_ffff];
        let narrower = narrower.into_iter().filter(|&limit| limit < sign);
        let edges = counts.into_iter().chain(limits).chain(narrower).collect();
        let extras = (0..bits).flat_map(|i| [1 << i, ones(i), ones(bits) ^ ones(i)]).collect();
        Self { format: Format { letter: 'u', bits }, edges, extras }
    }

    fn random(&self, dice: &mut Dice) -> u128 {
        let (format, bits) = (self.format, dice.bits(self.format.bits));
        match dice.word() % 8 {
            _ if self.edges.is_empty() => bits,
            0 => dice.pick(&self.edges),
            1 => dice.pick(&self.extras),
            2 | 3 => bits,
            // Floats near enough to each other that their sums round.
            _ if format.is_float() => {
                let fraction = f64::from(dice.word() as i32) + f64::from(dice.word()) / 2e9;
                format.encode(ldexp(fraction, (dice.word() % 12) as i32 - 36))
            }
            // Byte selectors, the fields of `s_bfe`, and exponents of either sign.
            4 => bits & 0x0f0f_0f0f,
            5 => bits & 0x3f_003f,
            6 => bits & 0x7f_003f,
            _ => {
                let small = i128::from(dice.word() as i32 >> (20 + dice.word() % 8));
                small as u128 & ones(format.bits)
            }
        }
    }

    /// Gives a 16-bit value an upper half.
    fn fill(&self, value: u128, dice: &mut Dice) -> u128 {
        if self.format.bits == 16 { value | self.random(dice) << 16 } else { value }
    }
}

/// Sets of operands for whole waves, given the types of the sources and the destination.
///
/// They are every pair of edge values in the first two typed operands, then each extra value, then
/// random sets. Only some of the last have an inactive lane.
pub(super) fn sets(types: [Type; 4], lanes: u32) -> Vec<Operands> {
    let (pools, dice) = (types.map(Pool::new), &mut Dice::new());
    let typed: Vec<_> = (0..4).filter(|&i| !pools[i].edges.is_empty()).collect();
    let mut fixed: Vec<Vec<(usize, u128)>> = vec![vec![]];
    for &i in typed.iter().take(2) {
        let with = |set: &Vec<_>, edge| [&set[..], &[(i, edge)]].concat();
        let edges = &pools[i].edges;
        fixed = fixed.iter().flat_map(|set| edges.iter().map(|&edge| with(set, edge))).collect();
    }
    if let Some(&i) = typed.first() {
        fixed.extend(pools[i].extras.iter().map(|&extra| vec![(i, extra)]));
    }
    let count = (fixed.len() + 128 * typed.len()).next_multiple_of(64);
    let set = |index: usize| {
        let mut values = [0, 1, 2, 3].map(|i| pools[i].random(dice));
        let mut exec = dice.bits(64) as u64 | 1 << (dice.word() % 64);
        match fixed.get(index) {
            Some(fixed) => fixed.iter().for_each(|&(i, value)| values[i] = value),
            None => match dice.word() % 8 {
                0 => exec = 0,
                1 => exec = u64::MAX,
                // Equal operands are edges too.
                2..4 if types[0] == types[1] => values[0] = values[1],
                4..6 if types[0] == types[2] => values[0] = values[2],
                _ => {}
            },
        }
        let [a, b, c, destination] = [0, 1, 2, 3].map(|i| pools[i].fill(values[i], dice));
        let (flag, lane) = (dice.word() & 1 != 0, index as u32 % lanes);
        Operands { sources: [a, b, c], destination, flag, exec, lane }
    };
    (0..count).map(set).collect()
}
