//! Boolean formulas as binary decision diagrams, so that equal ones are the same number.
//!
//! The newest variable is at the top. Nested masks then share their parents' nodes, and narrowing
//! or restoring a mask takes constant time.

use std::ops::Not;

/// Bounds the stack, also in a debug build as long as nothing here is forced inline. Only formulas
/// that depend on this many variables at once go deeper.
const MAX_DEPTH: u32 = 400;
/// How many nodes of a crowded bucket can be passed for the price of one step.
const NODES_PER_STEP: usize = 16;

/// A node's index, doubled, plus one for its complement.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Formula(u32);

impl Formula {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub const fn constant(value: bool) -> Self {
        Self(value as u32)
    }

    const fn is_complement(self) -> bool {
        self.0 & 1 == 1
    }

    const fn flipped_if(self, flip: bool) -> Self {
        Self(self.0 ^ flip as u32)
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        self.flipped_if(true)
    }
}

/// `variable ? high : low`, where `low` is never a complement.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Node {
    variable: u32,
    high: Formula,
    low: Formula,
}

pub struct Formulas {
    /// Each with the index of the one before it in its bucket, or 0.
    nodes: Vec<(Node, u32)>,
    /// The index of the newest node of each bucket. A variable's buckets lie near its number, since
    /// work moves through a function, and a table that scattered it would miss the cache each time.
    buckets: Vec<u32>,
    /// Over how many buckets the nodes of one variable are spread.
    spread: usize,
    /// Recent results of `choose`. A collision forgets one.
    recent: Vec<([Formula; 3], Formula)>,
    /// The steps that are left. At zero, results mean nothing.
    budget: usize,
}

fn slot(key: [u32; 3], table_size: usize) -> usize {
    let [a, b, c] = key.map(u64::from);
    ((a ^ b << 21 ^ c << 42).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & (table_size - 1)
}

/// `a && b`, where that takes no look at their nodes.
#[inline]
fn plain_and(a: Formula, b: Formula) -> Option<Formula> {
    let (a, b) = (a.max(b), a.min(b));
    match b {
        Formula::FALSE => Some(b),
        Formula::TRUE => Some(a),
        _ if a == b => Some(a),
        _ => (a == !b).then_some(Formula::FALSE),
    }
}

impl Formulas {
    /// Variables have numbers up to `last_variable`.
    pub fn new(last_variable: usize, budget: usize) -> Self {
        let spread = (last_variable / 2).clamp(32, 4096).next_power_of_two();
        let mut nodes = Vec::with_capacity(last_variable / 2);
        nodes.push(Default::default());
        Self {
            nodes,
            buckets: vec![0; last_variable + spread],
            spread,
            recent: vec![Default::default(); spread],
            budget,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// Counts work that the caller has done against the same budget.
    pub fn spend(&mut self, steps: usize) {
        self.budget = self.budget.saturating_sub(steps);
    }

    /// The variable with this number, which is above zero.
    pub fn variable(&mut self, variable: u32) -> Formula {
        self.node(variable, Formula::TRUE, Formula::FALSE)
    }

    #[inline]
    pub fn and(&mut self, a: Formula, b: Formula) -> Formula {
        self.and_at(a, b, 0)
    }

    #[inline]
    pub fn or(&mut self, a: Formula, b: Formula) -> Formula {
        match (a, b) {
            (Formula::FALSE, other) | (other, Formula::FALSE) => other,
            _ => !self.and(!a, !b),
        }
    }

    pub fn xor(&mut self, a: Formula, b: Formula) -> Formula {
        self.choose(a, !b, b)
    }

    /// Whether `and` would give false. It builds nothing, and stops at the first case against it.
    #[inline]
    pub fn excludes(&mut self, a: Formula, b: Formula) -> bool {
        self.excludes_at(a, b, 0)
    }

    #[inline]
    pub fn implies(&mut self, a: Formula, b: Formula) -> bool {
        self.excludes(a, !b)
    }

    /// `condition ? then : otherwise`.
    #[inline]
    pub fn choose(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        self.choose_at(condition, then, otherwise, 0)
    }

    #[inline]
    fn and_at(&mut self, a: Formula, b: Formula, depth: u32) -> Formula {
        match plain_and(a, b) {
            Some(both) => both,
            None => self.and_by_cases(a.max(b), a.min(b), depth),
        }
    }

    fn and_by_cases(&mut self, a: Formula, b: Formula, depth: u32) -> Formula {
        let key = [a, b, Formula::FALSE];
        if let Some(known) = self.recall(key, depth) {
            return known;
        }
        let (top, [a, b]) = self.cases([a, b]);
        let high = self.and_at(a.0, b.0, depth + 1);
        let low = self.and_at(a.1, b.1, depth + 1);
        let result = self.node(top, high, low);
        self.remember(key, result)
    }

    #[inline]
    fn excludes_at(&mut self, a: Formula, b: Formula, depth: u32) -> bool {
        match plain_and(a, b) {
            Some(both) => both == Formula::FALSE,
            None => self.excludes_by_cases(a.max(b), a.min(b), depth),
        }
    }

    fn excludes_by_cases(&mut self, a: Formula, b: Formula, depth: u32) -> bool {
        let key = [a, b, Formula::FALSE];
        if let Some(known) = self.recall(key, depth) {
            return known == Formula::FALSE;
        }
        let (_, [a, b]) = self.cases([a, b]);
        let excludes =
            self.excludes_at(a.0, b.0, depth + 1) && self.excludes_at(a.1, b.1, depth + 1);
        if excludes {
            self.remember(key, Formula::FALSE);
        }
        excludes
    }

    #[inline]
    fn choose_at(
        &mut self,
        condition: Formula,
        then: Formula,
        otherwise: Formula,
        depth: u32,
    ) -> Formula {
        let known = |arm: Formula, truth: bool| {
            if arm.0 >> 1 == condition.0 >> 1 {
                Formula::constant((arm == condition) == truth)
            } else {
                arm
            }
        };
        let (a, b, flip) = match (condition, known(then, true), known(otherwise, false)) {
            (Formula::TRUE, ..) => return then,
            (Formula::FALSE, ..) => return otherwise,
            (_, then, otherwise) if then == otherwise => return then,
            (_, then, Formula::FALSE) => (condition, then, false),
            (_, then, Formula::TRUE) => (condition, !then, true),
            (_, Formula::FALSE, otherwise) => (!condition, otherwise, false),
            (_, Formula::TRUE, otherwise) => (!condition, !otherwise, true),
            (_, then, otherwise) => {
                return self.choose_by_cases([condition, then, otherwise], depth);
            }
        };
        self.and_at(a, b, depth).flipped_if(flip)
    }

    fn choose_by_cases(&mut self, key: [Formula; 3], depth: u32) -> Formula {
        if let Some(known) = self.recall(key, depth) {
            return known;
        }
        let (top, [condition, then, otherwise]) = self.cases(key);
        let high = self.choose_at(condition.0, then.0, otherwise.0, depth + 1);
        let low = self.choose_at(condition.1, then.1, otherwise.1, depth + 1);
        let result = self.node(top, high, low);
        self.remember(key, result)
    }

    /// A recent result of `choose`. Without one it pays for a step, and gives false if it cannot.
    #[inline]
    fn recall(&mut self, key: [Formula; 3], depth: u32) -> Option<Formula> {
        let (known, result) = *self.recent_at(key);
        if known == key {
            return Some(result);
        }
        self.budget = if depth > MAX_DEPTH { 0 } else { self.budget.saturating_sub(1) };
        self.is_exhausted().then_some(Formula::FALSE)
    }

    #[inline]
    fn remember(&mut self, key: [Formula; 3], result: Formula) -> Formula {
        *self.recent_at(key) = (key, result);
        result
    }

    #[inline]
    fn recent_at(&mut self, key: [Formula; 3]) -> &mut ([Formula; 3], Formula) {
        let slot = slot(key.map(|formula| formula.0), self.recent.len());
        &mut self.recent[slot]
    }

    /// The top variable of some formulas, and what each is when that is true and when it is false.
    #[inline]
    fn cases<const N: usize>(&self, formulas: [Formula; N]) -> (u32, [(Formula, Formula); N]) {
        let nodes = formulas.map(|formula| self.nodes[formula.0 as usize >> 1].0);
        let top = nodes.iter().fold(0, |top, node| top.max(node.variable));
        let cases = |at: usize| {
            let (Node { variable, high, low }, whole) = (nodes[at], formulas[at]);
            let flip = whole.is_complement();
            if variable == top {
                (high.flipped_if(flip), low.flipped_if(flip))
            } else {
                (whole, whole)
            }
        };
        (top, std::array::from_fn(cases))
    }

    #[inline]
    fn node(&mut self, variable: u32, high: Formula, low: Formula) -> Formula {
        if high == low {
            return low;
        }
        let flip = low.is_complement();
        let node = Node { variable, high: high.flipped_if(flip), low: low.flipped_if(flip) };
        let bucket = variable as usize + slot([variable, node.high.0, node.low.0], self.spread);
        let (mut index, mut passed) = (self.buckets[bucket], 0);
        while index != 0 && self.nodes[index as usize].0 != node {
            (index, passed) = (self.nodes[index as usize].1, passed + 1);
        }
        self.spend(passed / NODES_PER_STEP);
        if index == 0 {
            index = self.nodes.len() as u32;
            self.nodes.push((node, std::mem::replace(&mut self.buckets[bucket], index)));
        }
        Formula(2 * index).flipped_if(flip)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

        /// Six variables fit a truth table in a `u64`.
        #[test]
        fn formulas_are_equal_exactly_when_their_truth_tables_are(picks: Vec<[usize; 3]>) {
            let mut formulas = Formulas::new(6, usize::MAX);
            let column = |variable: u32| (0..64u64).map(|row| (row >> variable & 1) << row).sum();
            let mut all: Vec<(Formula, u64)> = (0..6).map(|n| (formulas.variable(n + 1), column(n))).collect();
            all.push((Formula::FALSE, 0));
            for pick in picks {
                let [a, b, c] = pick.map(|n| match all[n / 2 % all.len()] {
                    (formula, table) if n % 2 == 1 => (!formula, !table),
                    plain => plain,
                });
                all.push((formulas.choose(a.0, b.0, c.0), a.1 & b.1 | !a.1 & c.1));
                prop_assert_eq!(formulas.excludes(a.0, b.0), a.1 & b.1 == 0);
                all.push((formulas.and(a.0, b.0), a.1 & b.1));
            }
            for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                prop_assert_eq!(a.0 == b.0, a.1 == b.1);
            }
        }
    }
}
