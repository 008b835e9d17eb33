//! What is known of an address: how it varies over the lanes of a wave, and where it lies.

use std::ops::RangeInclusive;

use crate::ir::{Function, Op, Setup, Type, Value};

/// How many instructions one question may look at.
const BUDGET: u32 = 48;
/// The place of the lane's own index among the scales, after the three thread ids.
const LANE: usize = 3;

/// A word whose low `bits` bits are those of `constant + scales · (x, y, z, lane) + symbol`.
///
/// A term that is not understood costs only the bits that it can reach. So an address that a loop
/// steps by whole waves still tells the lanes apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    scales: [u32; 4],
    constant: u32,
    /// An unknown number that all lanes share, named by the value that it comes from; and its
    /// factor, which is 0 if there is none.
    symbol: (Value, u32),
    bits: u32,
}

impl Affine {
    pub const UNKNOWN: Self = Self { bits: 0, ..Self::constant(0) };

    const fn constant(constant: u32) -> Self {
        Self { scales: [0; 4], constant, symbol: (Value::ENTRY, 0), bits: 32 }
    }

    /// Some multiple of two to the power of `zeros`.
    fn multiple(func: &Function, value: Value, zeros: u32) -> Self {
        let shared = Self { symbol: (value, 1u32.unbounded_shl(zeros)), ..Self::constant(0) };
        if func[value].uniform { shared } else { shared.without_symbol() }
    }

    fn limited(self, bits: u32) -> Self {
        Self { bits: self.bits.min(bits), ..self }
    }

    fn without_symbol(self) -> Self {
        Self { symbol: (Value::ENTRY, 0), ..self.limited(self.symbol.1.trailing_zeros()) }
    }

    /// What still holds of it in another iteration of the loop that starts at `header`.
    pub fn in_any_iteration(self, header: Value) -> Self {
        if self.symbol.0 > header { self.without_symbol() } else { self }
    }

    fn map(self, term: impl Fn(u32) -> u32, bits: u32) -> Self {
        let symbol = (self.symbol.0, term(self.symbol.1));
        Self { scales: self.scales.map(&term), constant: term(self.constant), symbol, bits }
    }

    fn times(self, factor: u32) -> Self {
        self.map(|term| term.wrapping_mul(factor), (self.bits + factor.trailing_zeros()).min(32))
    }

    fn plus(self, other: Self) -> Self {
        // Of two symbols, the one that reaches lower bits is worth more.
        let reach = |form: Self| form.symbol.1.trailing_zeros();
        let (a, b) = if reach(self) <= reach(other) { (self, other) } else { (other, self) };
        let b = if a.symbol.0 == b.symbol.0 { b } else { b.without_symbol() };
        Self {
            scales: std::array::from_fn(|at| a.scales[at].wrapping_add(b.scales[at])),
            constant: a.constant.wrapping_add(b.constant),
            symbol: (a.symbol.0, a.symbol.1.wrapping_add(b.symbol.1)),
            bits: a.bits.min(b.bits),
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(u32::MAX))
    }

    /// What holds of both.
    pub fn either(self, other: Self) -> Self {
        let gap = self.minus(other);
        self.limited(gap.fixed_bits().min(gap.constant.trailing_zeros()))
    }

    /// How many low bits are those of the constant.
    fn fixed_bits(self) -> u32 {
        let varying = self.scales.iter().fold(self.symbol.1, |all, scale| all | scale);
        varying.trailing_zeros().min(self.bits)
    }

    fn shifted_right(self, count: u32) -> Option<Self> {
        (self.fixed_bits() >= count).then(|| self.map(|term| term >> count, self.bits - count))
    }

    /// Whether `self` in one lane, less `other` in another of its wave, may be among `distances`.
    pub fn may_meet(self, other: Self, mut distances: RangeInclusive<i32>, setup: &Setup) -> bool {
        let gap = self.minus(other);
        distances.any(|distance| {
            let rest = (distance as u32).wrapping_sub(gap.constant);
            lanes_differ_by(self.scales, rest, gap.fixed_bits(), setup)
        })
    }
}

/// Whether `scales · (x, y, z, lane)` may differ by `distance` between two lanes, in its low bits.
fn lanes_differ_by(scales: [u32; 4], distance: u32, bits: u32, setup: &Setup) -> bool {
    let [width, height, depth] = setup.group_size.map(|size| size as i32);
    let farthest = setup.lanes as i32 - 1;
    if scales[..LANE] == [0; 3] || height * depth == 1 {
        let step = scales[0].wrapping_add(scales[LANE]);
        return has_solution(step, distance, bits, -farthest..=farthest, false);
    }
    let bits = bits.min(scales[LANE].trailing_zeros());
    // The steps along one axis that can keep two threads within a wave, given the outer axes.
    let steps = |count: i32, stride: i32, so_far: i32| {
        let [low, high] = [-farthest - so_far, farthest + stride - 1 - so_far];
        low.div_euclid(stride).max(1 - count)..=high.div_euclid(stride).min(count - 1)
    };
    steps(depth, width * height, 0).any(|z| {
        steps(height, width, z * width * height).any(|y| {
            let rows = scales[1].wrapping_mul(y as u32);
            let rest = distance.wrapping_sub(rows).wrapping_sub(scales[2].wrapping_mul(z as u32));
            let columns = steps(width, 1, (y + z * height) * width);
            has_solution(scales[0], rest, bits, columns, (y, z) != (0, 0))
        })
    })
}

/// Whether `step * n` has the low `bits` bits of `target` for some `n` in `range`.
fn has_solution(
    step: u32,
    target: u32,
    bits: u32,
    range: RangeInclusive<i32>,
    zero_counts: bool,
) -> bool {
    let zeros = step.trailing_zeros().min(bits);
    if target.trailing_zeros() < zeros {
        return false;
    }
    let odd = step.unbounded_shr(zeros) | 1;
    // Each round of Newton's method doubles the correct bits of the inverse, from three.
    let inverse = (0..4).fold(odd, |x, _| x.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(x))));
    let solution = i64::from(target.unbounded_shr(zeros).wrapping_mul(inverse));
    let (start, period) = (i64::from(*range.start()), 1i64 << (bits - zeros));
    let first = start + ((solution - start) & (period - 1));
    (if first == 0 && !zero_counts { period } else { first }) <= i64::from(*range.end())
}

/// Each question is put to a copy, which spends its own budget.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    func: &'a Function,
    /// The lanes that hold no thread touch no memory, so their addresses do not count.
    has_idle_spares: bool,
    budget: u32,
}

impl<'a> Reader<'a> {
    pub fn new(func: &'a Function, has_idle_spares: bool) -> Self {
        Self { func, has_idle_spares, budget: BUDGET }
    }

    pub fn affine_of(mut self, value: Value) -> Affine {
        self.affine(value)
    }

    /// The least and the greatest that a word can be.
    pub fn range_of(mut self, value: Value) -> [u32; 2] {
        self.range(value)
    }

    fn holds_where_it_counts(&self, mask: Value) -> bool {
        self.has_idle_spares && self.func[mask].op == Op::Launched
    }

    fn spend(&mut self) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0
    }

    fn is_sum(&self, value: Value) -> bool {
        let (func, [x, y, ..]) = (self.func, self.func[value].args);
        match func[value].op {
            Op::Or | Op::Xor => func.possible_bits(x) & func.possible_bits(y) == 0,
            op => op == Op::IAdd,
        }
    }

    fn affine(&mut self, value: Value) -> Affine {
        let (func, inst) = (self.func, &self.func[value]);
        if !self.spend() {
            return Affine::UNKNOWN;
        }
        if inst.op == Op::Param {
            let kept = Self { budget: BUDGET, ..*self }.kept_bits(inst.args[1], value);
            return self.affine(inst.args[0]).plus(Affine::multiple(func, value, kept));
        }
        // A symbol of its own says more of a uniform value than a few of its bits do.
        let form = self.understand(value).filter(|form| !inst.uniform || form.bits >= 16);
        form.unwrap_or_else(|| {
            Affine::multiple(func, value, func.possible_bits(value).trailing_zeros())
        })
    }

    fn understand(&mut self, value: Value) -> Option<Affine> {
        let (func, inst) = (self.func, &self.func[value]);
        let [x, y, ..] = inst.args;
        let constant = func.constant(y).map(|bits| bits as u32);
        let along = |axis: usize| Affine {
            scales: std::array::from_fn(|at| u32::from(at == axis)),
            ..Affine::constant(0)
        };
        Some(match (inst.op, constant) {
            _ if inst.ty != Type::B32 => return None,
            (Op::Const, _) => Affine::constant(inst.imm as u32),
            (Op::ThreadId, _) => along(inst.imm as usize),
            (Op::LaneId, _) => along(LANE),
            _ if self.is_sum(value) => self.affine(x).plus(self.affine(y)),
            (Op::ISub, _) => self.affine(x).minus(self.affine(y)),
            (Op::IMul, Some(factor)) => self.affine(x).times(factor),
            (Op::Shl, Some(count)) => self.affine(x).times(1 << (count & 31)),
            (Op::UShr, Some(count)) => self.affine(x).shifted_right(count & 31)?,
            (Op::And, Some(mask)) if mask & 1 == 1 || func.possible_bits(x) & 1 == 0 => {
                self.affine(x).limited((!mask & func.possible_bits(x)).trailing_zeros())
            }
            (Op::Select, _) if self.holds_where_it_counts(x) => self.affine(y),
            _ => return None,
        })
    }

    /// How many low bits `value` has in common with `param`.
    fn kept_bits(&mut self, value: Value, param: Value) -> u32 {
        let (func, inst) = (self.func, &self.func[value]);
        let [x, y, z, _] = inst.args;
        let zeros = |step| func.possible_bits(step).trailing_zeros();
        match inst.op {
            _ if value == param => 32,
            _ if value < param || !self.spend() => 0,
            Op::Select => self.kept_bits(y, param).min(self.kept_bits(z, param)),
            Op::Merge => self.kept_bits(x, param).min(self.kept_bits(y, param)),
            Op::IAdd if zeros(x) > zeros(y) => self.kept_bits(y, param).min(zeros(x)),
            Op::IAdd | Op::ISub => self.kept_bits(x, param).min(zeros(y)),
            _ => 0,
        }
    }

    fn range(&mut self, value: Value) -> [u32; 2] {
        let (func, inst) = (self.func, &self.func[value]);
        let [x, y, ..] = inst.args;
        let known = match (inst.op, func.constant(y)) {
            (Op::Const, _) => Some([inst.imm as u32; 2]),
            (Op::ThreadId, _) => Some([0, func.setup.group_size[inst.imm as usize] - 1]),
            _ if !self.spend() => None,
            _ if self.is_sum(value) => self.combine(x, y, |a, b| a + b),
            (Op::IMul, _) => self.combine(x, y, |a, b| a * b),
            (Op::Shl, Some(_)) => self.combine(x, y, |a, count| a << (count & 31)),
            (Op::UShr, Some(_)) => self.combine(x, y, |a, count| a >> (count & 31)),
            (Op::Select, _) if self.holds_where_it_counts(x) => Some(self.range(y)),
            _ => None,
        };
        known.unwrap_or_else(|| [0, func.possible_bits(value)])
    }

    /// The range of a rule that grows with its operands, unless it may overflow.
    fn combine(&mut self, x: Value, y: Value, rule: fn(u64, u64) -> u64) -> Option<[u32; 2]> {
        let (x, y) = (self.range(x), self.range(y));
        let bound = |end: usize| u32::try_from(rule(x[end].into(), y[end].into())).ok();
        Some([bound(0)?, bound(1)?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_meet_exactly_where_a_search_finds_it() {
        let shapes = [[64, 1, 1], [16, 8, 1], [5, 7, 3], [1, 40, 2], [4, 4, 8], [100, 2, 1]];
        let scales = [[1, 16, 0], [1, 17, 200], [4, 1, 64], [0, 2, 1], [3, 15, 105], [!0, 8, 0]];
        for (size, scale) in shapes.into_iter().flat_map(|size| scales.map(|scale| (size, scale))) {
            let setup = Setup { group_size: size, lanes: 32, ..Setup::default() };
            let address = |thread: u32| {
                let row = thread / size[0];
                let ids = [thread % size[0], row % size[1], row / size[1]];
                (0..3).fold(0u32, |sum, axis| sum.wrapping_add(ids[axis].wrapping_mul(scale[axis])))
            };
            for (bits, distance) in [(30, 0), (30, 1), (30, 33), (30, 640), (5, 0), (7, 96)] {
                let meet = |a: u32, b: u32| {
                    let miss = address(a).wrapping_sub(address(b)).wrapping_sub(distance);
                    a != b && a.abs_diff(b) < 32 && miss << (32 - bits) == 0
                };
                let threads = || 0..setup.threads();
                assert_eq!(
                    lanes_differ_by([scale[0], scale[1], scale[2], 0], distance, bits, &setup),
                    threads().any(|a| threads().any(|b| meet(a, b))),
                    "{size:?} {scale:?} {bits} {distance}"
                );
            }
        }
    }
}
