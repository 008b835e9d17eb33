//! The registers that the hardware fills before a wave starts.

use super::Lifter;
use super::variables::Variable;
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::ir::{Denormals, Modes, Op, Setup};
use crate::{ComputeState, Error, ErrorKind, Isa, Phase, Program, StageState, WaveSize};

const MAX_THREADS: u64 = 1024;
const MAX_LDS_BYTES: u32 = 64 << 10;
const MAX_USER_SGPRS: u32 = 32;
/// `TMPRING_SIZE.WAVESIZE` has 13 bits and counts KiB for 64 lanes.
const MAX_SCRATCH_BYTES: u32 = 128 << 10;

/// Checks the state of a program, and says what its function runs in.
pub(super) fn setup(program: &Program) -> Result<Setup, Error> {
    let StageState::Compute(state) = &program.state;
    let threads = state.threads.iter().fold(1u64, |all, &n| all.saturating_mul(n.into()));
    let reason = if program.wave_size == WaveSize::Wave32 && program.isa != Isa::Rdna2 {
        format!("{} has no wave32", program.isa)
    } else if !(1..=MAX_THREADS).contains(&threads) {
        format!("a workgroup has 1 to {MAX_THREADS} threads, not {:?}", state.threads)
    } else if !(1..=3).contains(&state.thread_id_dims) {
        format!("a thread id has 1 to 3 dimensions, not {}", state.thread_id_dims)
    } else if state.lds_bytes > MAX_LDS_BYTES {
        format!("LDS has at most {MAX_LDS_BYTES} bytes, not {}", state.lds_bytes)
    } else if program.scratch_bytes > MAX_SCRATCH_BYTES {
        format!(
            "a lane has at most {MAX_SCRATCH_BYTES} bytes of scratch, not {}",
            program.scratch_bytes
        )
    } else if program.user_data_count.max(program.user_data_base) > MAX_USER_SGPRS {
        format!(
            "there are at most {MAX_USER_SGPRS} user SGPRs, from s{MAX_USER_SGPRS} at the latest"
        )
    } else if !program.address.is_multiple_of(4) || program.address >> 48 != 0 {
        format!("{:#x} is not a 48-bit address of a word", program.address)
    } else {
        return Ok(Setup {
            modes: Modes::Compute,
            group_size: state.threads,
            lanes: program.wave_size.lanes(),
            shared_words: state.lds_bytes.div_ceil(4),
            private_words: program.scratch_bytes.div_ceil(4),
            denormals: Denormals {
                keep_f32: program.float_mode & 0x30 != 0,
                keep_f64: program.float_mode & 0xc0 != 0,
            },
        });
    };
    Err(Error::new(ErrorKind::Invalid, Phase::Lift, reason))
}

impl Lifter<'_> {
    /// The `MODE` register at entry.
    pub(super) fn entry_mode(&self) -> u32 {
        let program = self.program;
        u32::from(program.float_mode)
            | u32::from(program.dx10_clamp) << 8
            | u32::from(program.ieee_mode) << 9
    }

    pub(super) fn enter(&mut self) {
        let (b, program) = (self.b, self.program);
        self.variables.set(Variable::MODE, b.lit(self.entry_mode()).value);
        for index in 0..program.user_data_count {
            let register = Sgpr((program.user_data_base + index) as u8);
            self.set_sgpr(register, b.input(Op::UserData, index.into()));
        }
        let StageState::Compute(state) = &program.state;
        self.enter_compute(state, program.user_data_base + program.user_data_count);
    }

    /// The wave's scratch offset follows the other system SGPRs. It stays zero, since each
    /// lane's scratch is private on the host.
    fn enter_compute(&mut self, state: &ComputeState, first_system_sgpr: u32) {
        let b = self.b;
        let Setup { lanes, .. } = b.func().setup;
        let threads: u32 = state.threads.iter().product();
        let group_ids = (0..3).filter(|&axis| state.group_id[axis]);
        let group_ids = group_ids.map(|axis| b.input(Op::GroupId, axis as u64));
        let group_info = state.tg_size.then(|| {
            let wave = b.input::<u32>(Op::WaveIndex, 0);
            wave << 6 | threads.div_ceil(lanes) | wave.eq(0).select(1u32 << 31, 0)
        });
        for (value, register) in group_ids.chain(group_info).zip(first_system_sgpr as u8..) {
            self.set_sgpr(Sgpr(register), value);
        }
        for axis in
            (0..state.thread_id_dims as u8).filter(|&axis| state.threads[usize::from(axis)] > 1)
        {
            self.set_vgpr_where(b.lit(true), Vgpr(axis), b.input(Op::ThreadId, axis.into()));
        }
        let whole_waves = threads.is_multiple_of(lanes);
        self.set_mask(Sgpr::EXEC, if whole_waves { b.lit(true) } else { b.input(Op::Launched, 0) });
    }
}
