//! The registers that the hardware fills before a wave starts, with a file for each stage.
//!
//! A stage without workgroups is lifted as the least wave that the hardware may launch: its
//! `group_size` is one quad or one vertex, and the other lanes hold no thread.

mod compute;
mod geometry;
mod pixel;
mod tessellation;
mod vertex;

use super::Lifter;
use super::variables::Variable;
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::ir::{Denormals, Op, Setup, U32, VertexInput};
use crate::{Error, ErrorKind, Isa, Part, Phase, Program, StageState, WaveSize};

const MAX_LDS_BYTES: u32 = 64 << 10;
const MAX_USER_SGPRS: u32 = 32;
/// `TMPRING_SIZE.WAVESIZE` has 13 bits and counts KiB for 64 lanes.
const MAX_SCRATCH_BYTES: u32 = 128 << 10;

pub(super) fn invalid(reason: String) -> Error {
    Error::new(ErrorKind::Invalid, Phase::Lift, reason)
}

/// The words of the user data that the host's draw stands in for.
fn draw_inputs(state: &StageState) -> impl Iterator<Item = (u32, VertexInput)> {
    use StageState::{Export, Hull, Local, Mesh, Vertex};
    use VertexInput::{BaseInstance, BaseVertex, DrawIndex};
    let words = match state {
        Vertex(it) | Local(it) | Export(it) => it.draw_words,
        Hull(it) => it.draw_words,
        Mesh(it) => it.draw_words,
        _ => <_>::default(),
    };
    let words = [words.base_vertex, words.base_instance, words.draw_index];
    let named = words.into_iter().zip([BaseVertex, BaseInstance, DrawIndex]);
    named.filter_map(|(word, input)| Some((word?, input)))
}

/// Checks the state of a program, and says what its function runs in.
pub(super) fn setup(program: &Program) -> Result<Setup, Error> {
    let stage = match &program.state {
        StageState::Compute(state) => compute::setup(state)?,
        StageState::Vertex(state) => vertex::setup(program, state)?,
        StageState::Export(state) => vertex::unmerged_setup(program, state)?,
        StageState::Local(state) => {
            tessellation::local_setup(vertex::unmerged_setup(program, state)?)
        }
        StageState::Pixel(state) => pixel::setup(state)?,
        StageState::Hull(state) => tessellation::hull_setup(program.isa, state)?,
        StageState::Domain(state) => tessellation::domain_setup(program, state)?,
        StageState::Geometry(state) => geometry::setup(state)?,
        StageState::Mesh(state) => geometry::ngg_setup(state, program.isa)?,
    };
    super::stream_out::check(program)?;
    let front = Part::new(program.code, program.address);
    let addresses = program.back.iter().chain(&program.copy).map(|part| part.address);
    let misplaced =
        addresses.chain([program.address]).find(|at| !at.is_multiple_of(4) || at >> 48 != 0);
    let count = program.user_data_count;
    let reason = if program.wave_size == WaveSize::Wave32 && program.isa != Isa::Rdna2 {
        format!("{} has no wave32, which only rdna2 has", program.isa)
    } else if program.scratch_bytes > MAX_SCRATCH_BYTES {
        format!(
            "a lane has at most {MAX_SCRATCH_BYTES} bytes of scratch, not {}",
            program.scratch_bytes
        )
    } else if program.user_data_count.max(program.user_data_base) > MAX_USER_SGPRS {
        format!(
            "there are at most {MAX_USER_SGPRS} user SGPRs, from s{MAX_USER_SGPRS} at the latest"
        )
    } else if let Some((word, input)) = draw_inputs(&program.state).find(|it| it.0 >= count) {
        format!("{input:?} is in word {word} of the user data, which has {count}")
    } else if let Some(address) = misplaced {
        format!("{address:#x} is not a 48-bit address of a word")
    } else if program.back.is_some_and(|back| back.code.is_empty() || back.overlaps(front)) {
        "the back half is empty, or overlaps the front half".to_owned()
    } else {
        return Ok(Setup {
            lanes: program.wave_size.lanes(),
            private_words: program.scratch_bytes.div_ceil(4),
            denormals: Denormals {
                keep_f32: program.float_mode & 0x30 != 0,
                keep_f64: program.float_mode & 0xc0 != 0,
            },
            ..stage
        });
    };
    Err(invalid(reason))
}

fn lds_words(bytes: u32) -> Result<u32, Error> {
    if bytes > MAX_LDS_BYTES {
        return Err(invalid(format!("LDS has at most {MAX_LDS_BYTES} bytes, not {bytes}")));
    }
    Ok(bytes.div_ceil(4))
}

impl<'b> Lifter<'b> {
    /// The `MODE` register at entry.
    pub(super) fn entry_mode(&self) -> u32 {
        let program = self.program;
        u32::from(program.float_mode)
            | u32::from(program.dx10_clamp) << 8
            | u32::from(program.ieee_mode) << 9
    }

    /// The wave's scratch offset follows the other system SGPRs. It stays zero, since each
    /// lane's scratch is private on the host.
    pub(super) fn enter(&mut self) {
        let (b, program) = (self.b, self.program);
        self.variables.set(Variable::MODE, b.lit(self.entry_mode()).value);
        for index in 0..program.user_data_count {
            let register = Sgpr((program.user_data_base + index) as u8);
            self.set_sgpr(register, b.input(Op::UserData, index.into()));
        }
        for (word, input) in draw_inputs(&program.state) {
            let register = Sgpr((program.user_data_base + word) as u8);
            self.set_sgpr(register, b.input(Op::DrawInput, input.to_immediate()));
        }
        let setup = b.func().setup;
        if !setup.threads().is_multiple_of(setup.lanes) {
            self.launched = b.input::<bool>(Op::Launched, 0).value;
        }
        let first_system = Sgpr((program.user_data_base + program.user_data_count) as u8);
        match &program.state {
            StageState::Compute(state) => self.enter_compute(state, first_system),
            StageState::Vertex(state) | StageState::Export(state) => self.enter_vertex(state),
            StageState::Local(state) => self.enter_local(state),
            StageState::Pixel(state) => self.enter_pixel(state, first_system),
            StageState::Hull(state) => self.enter_hull(state, first_system),
            StageState::Domain(state) => self.enter_domain(state, first_system),
            StageState::Geometry(state) => self.enter_geometry(state),
            StageState::Mesh(state) => self.enter_ngg_group(state),
        }
        self.enter_stream_out(first_system);
    }

    /// Fills registers in every lane, launched or not.
    fn set_entry_vgprs(&mut self, values: impl IntoIterator<Item = (u8, U32<'b>)>) {
        for (register, value) in values {
            self.set_vgpr_where(self.b.lit(true), Vgpr(register), value);
            self.vector_count = self.vector_count.max(usize::from(register) + 1);
        }
    }

    /// What the hardware does once the wave has ended.
    pub(super) fn leave(&mut self) {
        if self.is_pixel() {
            self.leave_pixel();
        }
    }
}
