//! Runs a wave of one quad, one vertex or one patch.
//!
//! Hardware may launch such a wave, so a correct shader works in one. It is [packed](super::pack)
//! as if the quad or the vertex were a subgroup, which makes the lanes that hold nothing extra
//! values. What is left of the wave operations then concerns the quad or the vertex alone.
//! One invocation carries all lanes of a patch.

use super::spare::Spare;
use super::{pack, quads};
use crate::Error;
use crate::ir::{self, Builder, Function, Inst, Lowering, Op, Setup, Value};

/// `invocations` is 4 or 1.
pub fn fit(source: &Function, invocations: u32, threads: u32) -> Result<Function, Error> {
    let packed = pack::pack(source, invocations, Some(Spare::find(source, threads)))?;
    let b = Builder::new(Setup { lanes: 0, ..packed.setup }, packed.len() * 5 / 4);
    ir::rewrite(&packed, &b, &mut Small { b: &b, is_quad: invocations == 4 })?;
    Ok(b.finish())
}

struct Small<'b> {
    b: &'b Builder,
    is_quad: bool,
}

impl Small<'_> {
    fn in_vertex(&self, inst: &Inst) -> Option<Value> {
        let x = inst.args[0];
        Some(match inst.op {
            Op::LaneId => Value::ZERO,
            Op::Any | Op::ReadLane | Op::ReadFirstLane | Op::Shuffle => x,
            Op::Ballot => self.b.val::<bool>(x).select(1u32, 0).value,
            _ => return None,
        })
    }

    fn in_quad(&self, inst: &Inst) -> Option<Value> {
        let (b, [x, y, ..]) = (self.b, inst.args);
        Some(match inst.op {
            Op::LaneId => quads::lane(b).value,
            Op::Any if b.inst(x).uniform => x,
            Op::Any => quads::any(b.val(x)).value,
            Op::Ballot if b.inst(x).uniform => b.val::<bool>(x).select(0xfu32, 0).value,
            Op::Ballot => {
                quads::or(b.val::<bool>(x).select(b.lit(1u32) << quads::lane(b), 0)).value
            }
            Op::ReadLane | Op::Shuffle => quads::shuffle(b.val(x), b.val(y)).value,
            Op::ReadFirstLane => {
                let (word, on) = (b.val::<u32>(x), b.val::<bool>(y).select(1u32, 0));
                let lanes = (0..4).rev().map(|at| (on.quad_broadcast(at), word.quad_broadcast(at)));
                lanes
                    .fold(word.quad_broadcast(0), |later, (on, own)| on.ne(0).select(own, later))
                    .value
            }
            _ => return None,
        })
    }
}

impl Lowering for Small<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        Ok(match inst.op {
            Op::WaveBarrier => Some(Value::ENTRY),
            _ if self.is_quad => self.in_quad(inst),
            _ => self.in_vertex(inst),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::NumericClass;
    use crate::ir::{Modes, U32, Varying};

    /// Fits a vertex shader whose outputs are `words`, which is given the lane's number.
    fn fitted(words: impl for<'b> Fn(U32<'b>) -> Vec<U32<'b>>) -> Function {
        let modes = Modes::Vertex;
        let b =
            Builder::new(Setup { modes, group_size: [64, 1, 1], lanes: 64, ..Setup::default() }, 0);
        let lane = b.input::<u32>(Op::LaneId, 0);
        let output = b.declare_output(Varying::location(0, NumericClass::Uint, 4));
        for (word, at) in words(lane).into_iter().zip(0..) {
            b.write_output(output, at, lane.lt(1), word.value);
        }
        let mut func = fit(&b.finish(), 1, 1).unwrap();
        ir::remove_dead_code(&mut func);
        assert!(ir::verify(&func, ir::Level::Host).is_ok(), "{func}");
        func
    }

    #[test]
    fn whole_wave_code_folds_around_one_vertex() {
        let func = fitted(|lane| {
            let mut sum = lane.lt(1).select::<u32>(5, 1);
            for bit in 0..6 {
                sum = sum + sum.binary::<u32, u32>(Op::Shuffle, lane ^ 1 << bit);
            }
            let mask = lane.lt(1) | lane.eq(33);
            let first = (lane + 7).binary(Op::ReadFirstLane, lane.ge(40));
            vec![sum.binary(Op::ReadLane, 63u32), mask.ballot(0), mask.ballot(1), first]
        });
        let outputs = func.iter().filter(|(_, inst)| inst.op == Op::Output);
        let words: Vec<_> = outputs.map(|(_, inst)| func.constant(inst.args[2])).collect();
        assert_eq!(words, [68, 1, 2, 47].map(Some), "{func}");
    }

    #[test]
    fn a_loop_carries_nothing_for_lanes_that_stay_off() {
        let func = fitted(|lane| {
            let (b, launched) = (lane.builder, lane.lt(1));
            let limit = b.read_built_in(ir::BuiltIn::VertexIndex, 0);
            b.begin_loop(Value::TRUE);
            let count = b.val::<u32>(b.param(Value::ZERO, false, 0));
            let exec = b.val::<bool>(b.param(launched.value, false, 1));
            let (next, stays) = (exec.select::<u32>(count + 1, count), exec & count.lt(limit));
            b.set_next(count.value, next.value);
            b.set_next(exec.value, stays.value);
            vec![b.val(b.exit(b.end_loop(stays.any().value), next.value))]
        });
        assert_eq!(func.iter().filter(|(_, inst)| inst.op == Op::Param).count(), 2, "{func}");
    }
}
