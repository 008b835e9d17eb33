//! Random nests of regions, in which values change form and accesses share predicates, on a
//! device and on the interpreter.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::compile;
use crate::exec::Interpreter;
use crate::exec::vulkan::testing;
use crate::exec::{Bound, Dispatch};
use crate::ir::{Access, Builder, Function, Memory, Op, Setup, Type, Value};

const THREADS: u32 = 16;
/// The words of the buffer that each thread has to itself.
const OWN_WORDS: u32 = 16;

/// The pools of values. Only the floats go into float arithmetic, so that it is exact everywhere.
const WORDS: usize = 0;
const FLOATS: usize = 1;
const WIDE: usize = 2;
const DOUBLES: usize = 3;
const CONDITIONS: usize = 4;

struct Generator<'a> {
    b: &'a Builder,
    choices: std::slice::Iter<'a, u8>,
    pools: [Vec<Value>; 5],
}

impl Generator<'_> {
    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.next().copied().unwrap_or(0)) % count
    }

    /// A recent value of a pool. A float may stand in for raw bits.
    fn pick(&mut self, pool: usize) -> Value {
        let pool = pool + if matches!(pool, WORDS | WIDE) { self.choose(2) } else { 0 };
        let back = self.choose(self.pools[pool].len().min(4));
        self.pools[pool][self.pools[pool].len() - 1 - back]
    }

    fn apply(&mut self, op: Op, from: &[usize], to: usize) {
        let args: Vec<_> = from.iter().map(|&pool| self.pick(pool)).collect();
        self.pools[to].push(self.b.op(op, &args));
    }

    /// Runs `last` at the end of a region, while the region's values are still visible.
    fn region<T>(&mut self, depth: u32, last: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.pools.clone();
        for _ in 0..self.choose(3) * 3 {
            self.statement(depth + 1);
        }
        let result = last(self);
        self.pools = outer;
        result
    }

    fn statement(&mut self, depth: u32) {
        let pool = self.choose(5);
        match self.choose(if depth < 3 { 22 } else { 18 }) {
            0 => self.apply(Op::IAdd, &[WORDS, WORDS], WORDS),
            1 => self.apply(Op::UToF32, &[WORDS], FLOATS),
            2 => self.apply(Op::FAdd, &[FLOATS, FLOATS], FLOATS),
            3 => self.apply(Op::Join, &[WORDS, WORDS], WIDE),
            4 => self.apply(Op::High, &[WIDE], WORDS),
            5 => self.apply(Op::IAdd, &[WIDE, WIDE], WIDE),
            6 => self.apply(Op::Xor, &[WIDE, WIDE], WIDE),
            7 => self.apply(Op::UToF64, &[WORDS], DOUBLES),
            8 => self.apply(Op::FAdd, &[DOUBLES, DOUBLES], DOUBLES),
            9 => self.apply(Op::ULt, &[WORDS, WORDS], CONDITIONS),
            10 => self.apply(Op::FLt, &[FLOATS, FLOATS], CONDITIONS),
            11 => self.apply(Op::Not, &[CONDITIONS], CONDITIONS),
            12 => self.apply(Op::Select, &[CONDITIONS, pool, pool], pool),
            13..=17 => self.access(),
            18..=20 => self.branch(depth, [pool, (pool + 2) % 5]),
            _ => self.repeat(depth, [pool, (pool + 1) % 5]),
        }
    }

    fn access(&mut self) {
        let b = self.b;
        let access = Access::new(Memory::Buffer(self.choose(2) as u16));
        let active = b.val(self.pick(CONDITIONS));
        let index = b.input::<u32>(Op::ThreadIndex, 0) * OWN_WORDS + self.choose(12) as u32;
        match self.choose(6) {
            0 => b.store(access, active, index, self.pick(WORDS)),
            1 => b.store(access, active, index, self.pick(WIDE)),
            2 => b.store(access, active, index, b.vector(&[(); 4].map(|()| self.pick(WORDS)))),
            3 => self.pools[WIDE].push(b.load(access, Type::B64, active, index)),
            _ => {
                let count = 1 + self.choose(4);
                let word = b
                    .extract(b.load(access, Type::words(count), active, index), self.choose(count));
                self.pools[WORDS].push(word);
            }
        }
    }

    fn branch(&mut self, depth: u32, pools: [usize; 2]) {
        self.b.begin_if(self.pick(CONDITIONS));
        let then = self.region(depth, |this| pools.map(|pool| this.pick(pool)));
        self.b.begin_else();
        let otherwise = self.region(depth, |this| pools.map(|pool| this.pick(pool)));
        let end = self.b.end_if();
        for at in 0..2 {
            self.pools[pools[at]].push(self.b.merge(end, then[at], otherwise[at]));
        }
    }

    fn repeat(&mut self, depth: u32, pools: [usize; 2]) {
        let b = self.b;
        let (outer, firsts) = (self.pools.clone(), pools.map(|pool| self.pick(pool)));
        b.begin_loop(Value::TRUE);
        let round = b.param(Value::ZERO, false, 0);
        let params = firsts.map(|first| b.param(first, false, 0));
        (0..2).for_each(|at| self.pools[pools[at]].push(params[at]));
        let (end, leaving) = self.region(depth, |this| {
            (0..2).for_each(|at| b.set_next(params[at], this.pick(pools[at])));
            b.set_next(round, (b.val::<u32>(round) + 1).value);
            let again = b.val::<u32>(round).lt(b.val::<u32>(this.pick(WORDS)) & 3);
            (b.end_loop(again.value), pools.map(|pool| this.pick(pool)))
        });
        self.pools = outer;
        (0..2).for_each(|at| self.pools[pools[at]].push(b.exit(end, leaving[at])));
    }
}

fn function(choices: &[u8]) -> Function {
    let b = Builder::new(Setup { group_size: [THREADS, 1, 1], ..Setup::default() }, 256);
    let thread = b.input::<u32>(Op::ThreadIndex, 0);
    let pools = [
        vec![b.lit(7u32).value, thread.value],
        vec![b.lit(1.5f32).value, thread.unary::<f32>(Op::UToF32).value],
        vec![b.lit(1u64 << 40).value],
        vec![b.lit(2.5f64).value],
        vec![Value::TRUE, thread.bit(1).value],
    ];
    let mut generator = Generator { b: &b, choices: choices.iter(), pools };
    while generator.choices.len() > 0 {
        generator.statement(0);
    }
    b.finish()
}

#[test]
fn random_functions_agree_with_the_interpreter() {
    let Some(device) = testing::device() else { return };
    let words = THREADS * OWN_WORDS;
    let start = Dispatch {
        groups: [1; 3],
        arena: (0..words).map(|at| at.wrapping_mul(0x9e37_79b9)).collect(),
        push_constants: vec![0; 2],
        bindings: vec![Bound::Buffer(0..words as usize); 2],
        ..Dispatch::default()
    };
    let config = Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome =
        TestRunner::new(config).run(&prop::collection::vec(any::<u8>(), 0..1000), |choices| {
            let (func, mut expected, mut found) =
                (function(&choices), start.clone(), start.clone());
            Interpreter::default().run(&func, THREADS, &mut expected).unwrap();
            device.run(&compile(&func, device.target()).unwrap(), &mut found).unwrap();
            prop_assert_eq!(found.arena, expected.arena, "{}", func);
            Ok(())
        });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}
