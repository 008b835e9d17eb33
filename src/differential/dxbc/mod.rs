//! Random Direct3D compute shaders, and a direct reading of their statements for one thread.

mod flow;
mod steps;

use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value, json};

use crate::exec::testing::words;
use crate::front::amd::isa::Type;
use crate::front::amd::reference::operands::Dice;
use crate::front::dxbc::tests::assemble::assemble;
use crate::front::dxbc::tests::request;
use flow::{Statement, Stop};

/// The rows of the constant buffer, of the raw buffer and of the indexable temporary.
const ROWS: usize = 4;

type Row = [u32; 4];

/// `r0` has two words that steer, and the count of iterations. `r1` is for one statement to use.
/// `r2` and `r3` hold integers, and `r4` floats.
pub struct Thread {
    temps: [Row; 5],
    indexable: [Row; ROWS],
    /// Its own part of shared memory.
    shared: Row,
    /// What both buffers hold.
    input: [Row; ROWS],
}

#[derive(Clone)]
pub struct Program {
    routines: Vec<Vec<Statement>>,
    threads: u32,
    data_seed: u64,
}

impl Program {
    /// Keeps the statements that `keeps` likes. It sees each one before those that it holds.
    fn retain(&mut self, mut keeps: impl FnMut(&Statement) -> bool) {
        self.routines.iter_mut().for_each(|block| flow::retain(block, &mut keeps));
    }

    fn source(&self) -> String {
        let routine =
            |(at, body): (usize, &Vec<_>)| format!("label label{at}; {} ret;", flow::text(body));
        let each = |line: &dyn Fn(usize) -> String, count| (0..count).map(line).collect::<String>();
        let (threads, own) = (self.threads, "vThreadID.x");
        format!(
            "dcl_constantbuffer cb0[{ROWS}]; dcl_resource_raw t0; dcl_uav_structured u0, 64; \
             dcl_temps 5; dcl_indexableTemp 0, {ROWS}, 4; dcl_tgsm_structured g0, 16, {threads}; \
             dcl_thread_group {threads}, 1, 1; {} {} store_structured g0.xyzw, {own}, l(0), r3.xyzw; \
             mov r0.z, l(0); itof r4.xyzw, r4.xyzw; call label0; \
             mul r4.xyzw, r4.xyzw, l(256.0); ftoi r4.xyzw, r4.xyzw; {} ret; {}",
            each(
                &|at| format!("ld_structured r{}.xyzw, {own}, l({}), u0.xyzw;", KEPT[at], 16 * at),
                4
            ),
            each(&|at| format!("mov x0[{at}].xyzw, r{}.xyzw;", 2 + at % 2), ROWS),
            each(
                &|at| format!(
                    "store_structured u0.xyzw, {own}, l({}), r{}.xyzw;",
                    16 * at,
                    KEPT[at]
                ),
                4
            ),
            self.routines.iter().enumerate().map(routine).collect::<String>()
        )
    }

    /// What a thread makes of its record.
    fn run(&self, record: [Row; 4], input: [Row; ROWS]) -> Result<[Row; 4], Stop> {
        let [[x, y, _, w], a, b, numbers] = record;
        let floats = numbers.map(|number| (number as i32 as f32).to_bits());
        let temps = [[x, y, 0, w], [0; 4], a, b, floats];
        let mut thread = Thread { temps, indexable: [a, b, a, b], shared: b, input };
        flow::call(0, &self.routines, &mut thread)?;
        // A driver may lose the sign of a zero, and this does too.
        thread.temps[4] = thread.temps[4].map(|bits| (f32::from_bits(bits) * 256.0) as i32 as u32);
        Ok(KEPT.map(|at| thread.temps[at]))
    }
}

/// The registers that a thread loads from its record, and stores back.
const KEPT: [usize; 4] = [0, 2, 3, 4];

impl super::Program for Program {
    fn generate(seed: u64) -> Self {
        let mut dice = Dice::seeded(seed);
        let (threads, data_seed) = (dice.pick(&[3, 8, 16]), dice.word().into());
        Self { routines: flow::routines(&mut dice), threads, data_seed }
    }

    fn class(&self) -> String {
        "dxbc".into()
    }

    fn len(&self) -> usize {
        let mut count = 0;
        self.clone().retain(|_| {
            count += 1;
            true
        });
        count
    }

    fn remove(&mut self, parts: Range<usize>) {
        let mut numbers = 0..;
        self.retain(|_| !parts.contains(&numbers.next().unwrap()));
    }

    fn with_threads(&self, at_most: u32) -> Self {
        Self { threads: self.threads.min(at_most), ..self.clone() }
    }

    fn settle(&mut self, _: bool) -> Option<Value> {
        let dice = &mut Dice::seeded(self.data_seed);
        let input = [[(); 4]; ROWS].map(|row| row.map(|()| dice.value(Type::U32)));
        let mut word = |register| match register {
            0 => dice.word(),
            4 => dice.below(41).wrapping_sub(20),
            _ => dice.value(Type::U32),
        };
        let records: Vec<_> =
            (0..self.threads).map(|_| KEPT.map(|at| [at; 4].map(&mut word))).collect();
        let results = loop {
            match records.iter().map(|&it| self.run(it, input)).collect::<Result<Vec<_>, _>>() {
                Ok(results) => break results,
                Err(Stop::Open(open)) => self
                    .retain(|it| !matches!(it, Statement::Step(step) if Rc::ptr_eq(step, &open))),
                Err(Stop::Jump(_)) => unreachable!("a call ends every jump"),
            }
        };
        let bind = |register, rows: &[Row]| json!({ "register": register, "words": words(rows.as_flattened()) });
        let fields = json!({
            "bindings": [bind("cb0", &input), bind("t0", &input), bind("u0", records.as_flattened())],
            "dispatch": [1, 1, 1],
            "expect": { "bindings": [bind("u0", results.as_flattened())] },
        });
        Some(request(&[assemble(&self.source())], fields))
    }

    fn listing(&self) -> String {
        let source = self.source();
        let lines = source.split(';').map(str::trim).filter(|line| !line.is_empty());
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}
