//! Connects a pixel shader to its parameters and its targets.

mod attributes;
mod entry;
mod outputs;
mod packing;
#[cfg(all(test, feature = "cli"))]
mod tests;

use crate::ir::{
    Attribute, Bool, Builder, DepthPromise, Export, Inst, Interlock, Modes, Op, PixelInput,
    PixelModes, Value,
};
use crate::{Error, Isa, Options, PixelPipeline, Shader};
use attributes::Uses;
use outputs::Exports;

/// The fields of `DB_SHADER_CONTROL`.
mod db {
    pub const Z_EXPORT: u32 = 1 << 0;
    pub const STENCIL_TEST_EXPORT: u32 = 1 << 1;
    pub const STENCIL_OP_EXPORT: u32 = 1 << 2;
    pub const MASK_EXPORT: u32 = 1 << 8;
    pub const DEPTH_BEFORE_SHADER: u32 = 1 << 12;
    pub const CONSERVATIVE_Z_SHIFT: u32 = 13;
    pub const ORDERED: u32 = 1 << 16;
    pub const OVERLAP_SAMPLES: u32 = 7 << 20;
}

pub struct Pixel<'a> {
    b: &'a Builder,
    options: &'a Options,
    state: &'a PixelPipeline,
    launched: Bool<'a>,
    modes: PixelModes,
    /// The export format of red and alpha takes the second word as alpha, not the fourth.
    alpha_is_second: bool,
    /// By parameter.
    uses: [Uses; 32],
    exports: Exports,
}

impl<'a> Pixel<'a> {
    pub fn begin(shader: &Shader, launched: Bool<'a>, options: &'a Options) -> Result<Self, Error> {
        let (b, state) = (launched.builder, &options.pipeline.pixel);
        let alpha_is_second = shader.source.isa == Isa::Rdna2;
        let (uses, exports) = Default::default();
        let mut pixel = Self {
            b,
            options,
            state,
            launched,
            modes: modes(state),
            alpha_is_second,
            uses,
            exports,
        };
        let mut loops = 0;
        for (_, inst) in shader.func.iter() {
            match inst.op {
                Op::Loop => loops += 1,
                Op::Repeat => loops -= 1,
                Op::Attribute | Op::Interpolate => {
                    pixel.note_use(Attribute::from_immediate(inst.imm))
                }
                Op::Export => pixel.exports.add(Export::from_immediate(inst.imm), loops > 0),
                _ => {}
            }
        }
        pixel.check_targets()?;
        b.set_modes(Modes::Pixel(pixel.modes));
        // The guest's wave overlaps no other, so its own wait never runs.
        if pixel.modes.interlock.is_some() {
            b.op(Op::BeginInterlock, &[]);
        }
        Ok(pixel)
    }

    #[inline]
    pub fn lower(&self, inst: &Inst) -> Result<Option<Value>, Error> {
        let (b, [x, y, ..]) = (self.b, inst.args);
        Ok(Some(match inst.op {
            Op::PixelInput => self.entry_register(PixelInput::from_immediate(inst.imm)),
            Op::Attribute => self.attribute(Attribute::from_immediate(inst.imm)).value,
            Op::Interpolate => match self.attribute(Attribute::from_immediate(inst.imm)) {
                // A flat attribute need not be a float, and needs no barycentrics.
                slope if slope.value == Value::ZERO => y,
                slope => slope.fma(b.val::<f32>(x), b.val::<f32>(y)).value,
            },
            Op::Export => {
                self.export(Export::from_immediate(inst.imm), b.val(x), y)?;
                Value::ENTRY
            }
            Op::Demote => b.op(Op::Demote, &[(self.launched & b.val(x)).value]),
            _ => return Ok(None),
        }))
    }

    pub fn end(&self) {
        if self.modes.interlock.is_some() {
            self.b.op(Op::EndInterlock, &[]);
        }
    }
}

fn modes(state: &PixelPipeline) -> PixelModes {
    let control = state.db_shader_control;
    let depth = match control >> db::CONSERVATIVE_Z_SHIFT & 3 {
        _ if control & db::Z_EXPORT == 0 => None,
        1 => Some(DepthPromise::Less),
        2 => Some(DepthPromise::Greater),
        _ => None,
    };
    let by_sample = control & db::OVERLAP_SAMPLES != 0;
    PixelModes {
        early_tests: control & db::DEPTH_BEFORE_SHADER != 0,
        per_sample: state.per_sample,
        depth,
        interlock: (control & db::ORDERED != 0).then_some(if by_sample {
            Interlock::Sample
        } else {
            Interlock::Pixel
        }),
    }
}
