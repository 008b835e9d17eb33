//! Puts several waves side by side in a subgroup that is wider than they are.
//!
//! Waves of one subgroup may take different branches. That does no harm, since each looks only at
//! its own lanes, and those stay together.

use crate::Error;
use crate::ir::{self, Bool, Builder, Function, Inst, Lowering, Op, Setup, U32, Value};

pub fn share(source: &Function, subgroup: u32) -> Result<Function, Error> {
    let (lanes, threads) = (source.setup.lanes, source.setup.threads());
    let invocations = threads.next_multiple_of(subgroup);
    let setup = Setup { group_size: [invocations, 1, 1], lanes: subgroup, ..source.setup };
    let b = Builder::new(setup, source.len() * 5 / 4);
    let place = b.input::<u32>(Op::LaneId, 0);
    let mut wave = place >> lanes.ilog2();
    if invocations > subgroup {
        wave = wave + b.input::<u32>(Op::WaveIndex, 0) * (subgroup / lanes);
    }
    let mut share = Share { lanes, subgroup, place, wave, is_only_wave: threads == lanes };

    // The last subgroup may have room for waves that the guest does not launch.
    let has_spare_waves = invocations > threads;
    if has_spare_waves {
        b.begin_if(wave.lt(threads / lanes).value);
    }
    ir::rewrite(source, &b, &mut share)?;
    if has_spare_waves {
        b.begin_else();
        b.end_if();
    }
    Ok(b.finish())
}

struct Share<'b> {
    lanes: u32,
    subgroup: u32,
    /// The invocation's index in its subgroup.
    place: U32<'b>,
    wave: U32<'b>,
    /// No other invocation of the subgroup is active, so subgroup operations need no change.
    is_only_wave: bool,
}

impl<'b> Share<'b> {
    /// Word `word` of this wave's part of the subgroup's ballot.
    fn ballot(&self, condition: Bool<'b>, word: u32) -> U32<'b> {
        let others = (self.lanes..self.subgroup).step_by(self.lanes as usize);
        others.fold(condition.ballot(word), |earlier, first| {
            self.place.lt(first).select(earlier, condition.ballot(first / 32 + word))
        })
    }
}

impl Lowering for Share<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        let b = self.place.builder;
        let [x, y, ..] = inst.args;
        Ok(Some(match inst.op {
            _ if self.is_only_wave => return Ok(None),
            Op::LaneId => (self.place & (self.lanes - 1)).value,
            Op::WaveIndex => self.wave.value,
            Op::Ballot => self.ballot(b.val(x), inst.imm as u32).value,
            Op::Any => {
                let words = (0..self.lanes / 32).map(|word| self.ballot(b.val(x), word));
                words.fold(b.lit(0), |all, word| all | word).ne(0).value
            }
            Op::ReadLane | Op::Shuffle => {
                let from = (self.place & !(self.lanes - 1)) | b.val::<u32>(y);
                b.op(Op::Shuffle, &[x, from.value])
            }
            _ => return Ok(None),
        }))
    }
}
