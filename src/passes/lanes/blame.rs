//! Names the instruction that keeps a shader's lanes together.

use super::formula::Formula;
use super::proof::Proof;
use crate::ir::{Class, Op, Value};

impl Proof<'_> {
    /// Walks back from where the proof failed, along values that differ in just that case, to an
    /// operation across lanes. `current` is where the proof stopped.
    pub fn blame(&mut self, current: Value) -> Value {
        let func = self.func;
        let crosses =
            |value: Value| matches!(func[value].op.class(), Class::Reduction | Class::Exchange);
        let (failed, wrong) = self.failure.unwrap_or((current, Formula::TRUE));
        let mut seen = vec![false; func.len()];
        let mut pending = vec![failed];
        while let Some(value) = pending.pop() {
            if crosses(value) {
                return value;
            }
            let inst = &func[value];
            let around = (value == failed || inst.op.opens_region()).then_some(inst.region);
            let branch = (inst.op == Op::Merge).then(|| func.condition_of(inst));
            let repeat = (inst.op == Op::Loop).then(|| func[inst.closer()].args[0]);
            // The last is looked at first: a value that is wrong explains more than a branch.
            for source in around
                .into_iter()
                .chain(branch)
                .chain(repeat)
                .chain(inst.operands().iter().copied())
            {
                let differs = self.fact(source).differs;
                let is_marker = func[source].op.opens_region() || func[source].op == Op::Repeat;
                // A carried value may have gone wrong in an earlier iteration, under other unknowns.
                let matters = differs != Formula::FALSE
                    && (value > failed || !self.formulas.excludes(differs, wrong));
                if (is_marker || matters)
                    && !std::mem::replace(&mut seen[source.as_u32() as usize], true)
                {
                    pending.push(source);
                }
            }
        }
        let earlier = func.iter().rev().map(|(value, _)| value).filter(|&value| value < failed);
        earlier.into_iter().find(|&value| crosses(value)).unwrap_or(failed)
    }
}
