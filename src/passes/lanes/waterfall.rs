//! Waterfall loops, which serve the lanes that share a value with the first one, then the next.
//!
//! A lane alone is always served at once. Its one iteration stands for that of the wave in which
//! it is its *turn*; the iterations before must leave it as it is.

use super::formula::Formula;
use super::proof::{Fact, Proof, Truth};
use crate::ir::{Class, Function, Op, Value};

/// The `read_first`s of a comparison that asks whether the first lane's value is this lane's.
fn compared_reads(func: &Function, compare: Value) -> Option<[Value; 2]> {
    let [a, b, ..] = func.defined_by(Op::IEq, compare)?;
    let read = |a: Value, b: Value| {
        let is_read_of = |read: Value, own: Value| {
            func.defined_by(Op::ReadFirstLane, read).is_some_and(|args| args[0] == own)
        };
        [(a, b), (b, a)]
            .into_iter()
            .find(|&(read, own)| is_read_of(read, own))
            .map(|(read, _)| read)
    };
    match (func.defined_by(Op::Join, a), func.defined_by(Op::Join, b)) {
        (Some(a), Some(b)) => Some([read(a[0], b[0])?, read(a[1], b[1])?]),
        _ => Some([read(a, b)?; 2]),
    }
}

impl Proof<'_> {
    /// When it is the lane's turn: always, unless the loop starts like a waterfall.
    pub fn turn(&mut self, header: Value) -> Formula {
        let func = self.func;
        let rest = func.after(header);
        let start =
            rest.take_while(|(_, inst)| inst.op == Op::Param || inst.op.class() != Class::Control);
        let mut turn = Formula::TRUE;
        for read in start.filter_map(|(value, _)| compared_reads(func, value)).flatten() {
            if func[read].region == header {
                self.guesses[read.as_u32() as usize].heads_waterfall = true;
                let matches = self.unknown(read);
                turn = self.formulas.and(turn, matches);
            }
        }
        turn
    }

    /// What is known of a waterfall's `read_first` or of its comparison, if `value` is either.
    pub fn waterfall(&mut self, value: Value) -> Option<Fact> {
        let func = self.func;
        let is_read = func[value].op == Op::ReadFirstLane;
        let reads = if is_read { [value; 2] } else { compared_reads(func, value)? };
        let (mut matches, mut differs) = (Formula::TRUE, Formula::FALSE);
        for read in reads {
            if !self.guesses[read.as_u32() as usize].heads_waterfall {
                return None;
            }
            let this_matches = self.unknown(read);
            matches = self.formulas.and(matches, this_matches);
            differs = self.formulas.or(differs, self.fact(func[read].args[0]).differs);
        }
        Some(if is_read {
            let differs = self.formulas.or(differs, !matches);
            self.data(value, differs, Formula::FALSE)
        } else {
            self.condition(
                value,
                Truth { wave: matches, ..Truth::same(Formula::TRUE) },
                Formula::TRUE,
            )
        })
    }
}
