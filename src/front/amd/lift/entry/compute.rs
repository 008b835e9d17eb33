//! The entry state of a compute shader.

use super::{invalid, lds_words};
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::front::amd::lift::Lifter;
use crate::ir::{Op, Setup};
use crate::{ComputeState, Error, Isa};

const MAX_THREADS: u64 = 1024;

pub fn setup(state: &ComputeState) -> Result<Setup, Error> {
    let threads = state.threads.iter().fold(1u64, |all, &n| all.saturating_mul(n.into()));
    let reason = if !(1..=MAX_THREADS).contains(&threads) {
        format!("a workgroup has 1 to {MAX_THREADS} threads, not {:?}", state.threads)
    } else if !(1..=3).contains(&state.thread_id_dims) {
        format!("a thread id has 1 to 3 dimensions, not {}", state.thread_id_dims)
    } else {
        let shared_words = lds_words(state.lds_bytes)?;
        return Ok(Setup { group_size: state.threads, shared_words, ..Setup::default() });
    };
    Err(invalid(reason))
}

impl Lifter<'_> {
    pub(super) fn enter_compute(&mut self, state: &ComputeState, first_system: Sgpr) {
        let b = self.b;
        let Setup { lanes, .. } = b.func().setup;
        let threads: u32 = state.threads.iter().product();
        let group_ids = (0..3).filter(|&axis| state.group_id[axis]);
        let group_ids = group_ids.map(|axis| b.input(Op::GroupId, axis as u64));
        let group_info = state.tg_size.then(|| {
            let wave = b.input::<u32>(Op::WaveIndex, 0);
            // RDNA2 has the wave's index a second time.
            let places = if self.program.isa == Isa::Rdna2 { 1 << 6 | 1 << 20 } else { 1u32 << 6 };
            (wave * places) | threads.div_ceil(lanes) | wave.eq(0).select(1u32 << 31, 0)
        });
        for (value, register) in group_ids.chain(group_info).zip(first_system.0..) {
            self.set_sgpr(Sgpr(register), value);
        }
        for axis in
            (0..state.thread_id_dims as u8).filter(|&axis| state.threads[usize::from(axis)] > 1)
        {
            self.set_vgpr_where(b.lit(true), Vgpr(axis), b.input(Op::ThreadId, axis.into()));
        }
        self.set_mask(Sgpr::EXEC, self.launched());
    }
}
