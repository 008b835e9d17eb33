//! The entry state of a pixel shader, and the end of its pixels.

use super::{invalid, lds_words};
use crate::front::amd::isa::{Sgpr, Vgpr};
use crate::front::amd::lift::Lifter;
use crate::front::amd::lift::interpolate::PARAMETER_WORDS;
use crate::front::amd::lift::variables::Variable;
use crate::ir::{Modes, Op, PixelInput, Sampling, Setup, Weights};
use crate::{Error, PixelState};

pub fn setup(state: &PixelState) -> Result<Setup, Error> {
    let PixelState { input_ena, input_addr, .. } = *state;
    if input_ena & !input_addr & 0xffff != 0 {
        return Err(invalid(format!(
            "SPI_PS_INPUT_ENA {input_ena:#x} has inputs that SPI_PS_INPUT_ADDR {input_addr:#x} \
             gives no register"
        )));
    }
    Ok(Setup {
        modes: Modes::Pixel(<_>::default()),
        group_size: [4, 1, 1],
        shared_words: lds_words(state.lds_bytes)? + PARAMETER_WORDS,
        ..Setup::default()
    })
}

/// How many registers a bit of `SPI_PS_INPUT_ADDR` takes.
const fn register_count(bit: u8) -> u8 {
    match bit {
        3 => 3,
        ..7 => 2,
        _ => 1,
    }
}

/// What one of them holds.
const fn input(bit: u8, at: u8) -> Option<PixelInput> {
    Some(match bit {
        3 => PixelInput::PullModel(at),
        ..7 => {
            let sampling =
                [Sampling::Sample, Sampling::Center, Sampling::Centroid][bit as usize % 4];
            PixelInput::Barycentric(Weights { linear: bit > 3, sampling }, at)
        }
        // A host has no stipple coordinate.
        7 => return None,
        8..12 => PixelInput::Position(bit - 8),
        12 => PixelInput::FrontFace,
        13 => PixelInput::Ancillary,
        14 => PixelInput::Coverage,
        _ => PixelInput::FixedPosition,
    })
}

impl Lifter<'_> {
    /// The first system SGPR says that the wave has one primitive, whose parameters follow the
    /// shader's own LDS. The others stay zero: this is the first wave, and it overlaps none.
    pub(super) fn enter_pixel(&mut self, state: &PixelState, first_system: Sgpr) {
        let b = self.b;
        self.set_sgpr(first_system, b.lit(state.lds_bytes.next_multiple_of(4) & 0xffff));
        let bits = (0..16).filter(|bit| state.input_addr >> bit & 1 != 0);
        let registers = bits.flat_map(|bit| (0..register_count(bit)).map(move |at| (bit, at)));
        for ((bit, at), register) in registers.zip((0..).map(Vgpr)) {
            if let Some(input) = input(bit, at).filter(|_| state.input_ena >> bit & 1 != 0) {
                let value = b.input(Op::PixelInput, input.to_immediate());
                self.set_vgpr_where(b.lit(true), register, value);
            } else if bit == 7 && state.input_ena >> bit & 1 != 0 {
                self.note(crate::NoteKind::LineStipple);
            }
            self.vector_count = self.vector_count.max(register.index() + 1);
        }
        self.covered = (self.launched() & !b.input::<bool>(Op::Helper, 0)).value;
        self.set_mask(Sgpr::EXEC, self.covered());
    }

    /// Only the last valid mask counts, and the pixels that it leaves out still have their stores.
    pub(super) fn leave_pixel(&mut self) {
        self.b.demote(self.b.val(self.variables.get(Variable::KILLED)));
    }
}
