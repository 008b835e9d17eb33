//! Runs a wave of one quad or one vertex.
//!
//! Hardware may launch such a wave, so a correct shader works in one. It is [packed](super::pack)
//! as if the quad or the vertex were a subgroup, which makes the lanes that hold nothing extra
//! values. What is left of the wave operations then concerns the quad or the vertex alone.

use std::convert::Infallible;

use super::spare::Spare;
use super::{pack, quads};
use crate::Error;
use crate::ir::{self, Builder, Function, Inst, Lowering, Op, Setup, Value};

/// `threads` is 4 or 1.
pub fn fit(source: &Function, threads: u32) -> Result<Function, Error> {
    let packed = pack::pack(source, threads, Some(Spare::find(source, threads)))?;
    let b = Builder::new(Setup { lanes: 0, ..packed.setup }, packed.len() * 5 / 4);
    let Ok(()) = ir::rewrite(&packed, &b, &mut Small { b: &b, is_quad: threads == 4 });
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
    type Error = Infallible;

    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Infallible> {
        Ok(match inst.op {
            Op::WaveBarrier => Some(Value::ENTRY),
            _ if self.is_quad => self.in_quad(inst),
            _ => self.in_vertex(inst),
        })
    }
}
