//! Turns colour and depth exports into host outputs.

use super::{Pixel, db, packing};
use crate::descriptor::{Component, NumberKind};
use crate::ir::{Bool, BuiltIn, Export, ExportTarget, F32, Op, U32, Value, Varying};
use crate::passes::arithmetic::{f16_to_f32, f32_to_f16_toward_zero};
use crate::passes::formats;
use crate::passes::stages::invalid;
use crate::{ColorTarget, Error, NumericClass, Packing};

/// The place of the depth export among those of the colours.
const DEPTH: usize = 8;

/// What all the exports to each target do together.
#[derive(Default)]
pub struct Exports {
    masks: [u8; DEPTH + 1],
    /// One may follow another, so each must keep to its own lanes.
    is_repeated: [bool; DEPTH + 1],
}

fn slot(target: ExportTarget) -> usize {
    if let ExportTarget::Color(index) = target { index.into() } else { DEPTH }
}

impl Exports {
    pub fn add(&mut self, export: Export, in_loop: bool) {
        let slot = slot(export.target);
        self.is_repeated[slot] |= in_loop || self.masks[slot] != 0;
        self.masks[slot] |= export.mask;
    }
}

/// A nibble of `SPI_SHADER_COL_FORMAT`, other than zero.
#[derive(Clone, Copy)]
enum Format {
    /// Words, for the components that the bits stand for.
    Words(u8),
    Halves(NumberKind),
}

impl Format {
    const ALL: [Self; 9] = [
        Self::Words(0b0001),
        Self::Words(0b0011),
        Self::Words(0b1001),
        Self::Halves(NumberKind::Float),
        Self::Halves(NumberKind::Unorm),
        Self::Halves(NumberKind::Snorm),
        Self::Halves(NumberKind::Uint),
        Self::Halves(NumberKind::Sint),
        Self::Words(0b1111),
    ];

    const fn class(self) -> Option<NumericClass> {
        match self {
            Self::Words(_) => None,
            Self::Halves(NumberKind::Uint) => Some(NumericClass::Uint),
            Self::Halves(NumberKind::Sint) => Some(NumericClass::Sint),
            Self::Halves(_) => Some(NumericClass::Float),
        }
    }
}

impl<'a> Pixel<'a> {
    /// Where the exports to an MRT go, and in what format, if anywhere.
    fn color_target(&self, index: usize) -> Result<Option<(ColorTarget, Format)>, Error> {
        let state = self.state;
        let index = match index {
            _ if !state.dual_source => index,
            ..2 => 0,
            _ => return Ok(None),
        };
        let code = state.col_format >> (4 * index) & 15;
        let Some(at) = code.checked_sub(1) else { return Ok(None) };
        match Format::ALL.get(at as usize) {
            Some(&format) => Ok(Some((state.targets[index], format))),
            None => {
                Err(invalid(format!("MRT{index} has the export format {code}, which is reserved")))
            }
        }
    }

    pub(super) fn check_targets(&self) -> Result<(), Error> {
        let state = self.state;
        if state.dual_source && state.targets[..2].iter().any(|it| it.packing != Packing::None) {
            return Err(invalid("a source of a dual-source blend cannot be packed"));
        }
        let mut taken = 0u8;
        for index in (0..DEPTH).filter(|&index| self.exports.masks[index] != 0) {
            let Some((target, format)) = self.color_target(index)? else { continue };
            let is_float = |class: Option<_>| class.map(|class| class == NumericClass::Float);
            let takes_floats = packing::takes_floats(target.packing).or(is_float(target.class));
            let gives_floats = is_float(format.class());
            let reason = if target.location >= 8 {
                format!("has the location {}, and the last is 7", target.location)
            } else if target.order.iter().any(|&component| component > 3) {
                format!("has the order {:?}, and the last component is 3", target.order)
            } else if target.packing != Packing::None && is_float(target.class) == Some(true) {
                "is packed, so its target cannot hold floats".to_owned()
            } else if takes_floats.zip(gives_floats).is_some_and(|(takes, gives)| takes != gives) {
                "is exported as floats to a target of integers, or the reverse".to_owned()
            } else if state.dual_source && takes_floats.or(gives_floats) == Some(false) {
                "holds integers, which cannot be blended".to_owned()
            } else if state.dual_source && target.location != 0 {
                "is a source of a dual-source blend, which needs location 0".to_owned()
            } else if !state.dual_source && taken >> target.location & 1 != 0 {
                format!("shares the location {} with another", target.location)
            } else {
                taken |= 1 << target.location;
                continue;
            };
            return Err(invalid(format!("MRT{index} {reason}")));
        }
        Ok(())
    }

    pub(super) fn export(&self, export: Export, exec: Bool<'a>, data: Value) -> Result<(), Error> {
        // A pixel that misses its only export has no value there, so it may as well have this one.
        let slot = slot(export.target);
        let active =
            if self.exports.is_repeated[slot] { self.launched & exec } else { self.launched };
        let words = [0, 1, 2, 3].map(|at| self.b.val(self.b.extract(data, at)));
        if slot == DEPTH {
            self.export_depth(export, active, words);
        } else if let Some((target, format)) = self.color_target(slot)? {
            self.export_color(export, active, words, target, format)?;
        }
        Ok(())
    }

    fn export_color(
        &self,
        export: Export,
        active: Bool,
        words: [U32<'a>; 4],
        target: ColorTarget,
        format: Format,
    ) -> Result<(), Error> {
        let (b, slot) = (self.b, slot(export.target));
        let class = match packing::takes_floats(target.packing) {
            Some(true) => NumericClass::Float,
            Some(false) => NumericClass::Uint,
            None => target.class.or(format.class()).unwrap_or(NumericClass::Float),
        };
        // `None` where it is left to another export.
        let components = target.order.map(|component| {
            let at = match format {
                Format::Words(has) if !export.compressed && has >> component & 1 == 0 => {
                    return Some(b.lit(if component == 3 { formats::one(class) } else { 0 }));
                }
                Format::Words(0b1001) if component == 3 && self.alpha_is_second => 1,
                _ => usize::from(component),
            };
            if export.mask >> at & 1 == 0 {
                return (self.exports.masks[slot] >> at & 1 == 0).then(|| b.lit(0));
            }
            Some(self.component(export, at, words[at], format))
        });

        let (class, values) = if target.packing == Packing::None {
            (class, components)
        } else {
            let packed = packing::pack(target.packing, components, &self.options.target);
            let reason = || format!("MRT{slot} is packed, but no one export has all of its colour");
            (NumericClass::Uint, packed.ok_or_else(|| invalid(reason()))?)
        };
        let output = b.declare_output(Varying {
            blend_index: u8::from(self.state.dual_source && slot == 1),
            ..Varying::location(target.location.into(), class, 4)
        });
        for (value, at) in values.into_iter().zip(0..) {
            if let Some(value) = value {
                b.write_output(output, at, active, value.value);
            }
        }
        Ok(())
    }

    /// An exported component as 32 bits.
    fn component(&self, export: Export, at: usize, word: U32<'a>, format: Format) -> U32<'a> {
        let (target, is_exact) = (&self.options.target, self.options.accuracy.export_rounding);
        let is_unrounded = export.unrounded >> at & 1 != 0;
        match format {
            _ if !export.compressed => word,
            Format::Words(_) | Format::Halves(NumberKind::Float) => match is_unrounded {
                true if is_exact => round_to_half(word.cast()).cast(),
                true => word,
                false => f16_to_f32(word, target).cast(),
            },
            Format::Halves(kind) => {
                let place = Component { offset: 0, width: 16 };
                formats::decode_component(kind, self.bits(export, at, word), place, target)
            }
        }
    }

    /// An exported component as the guest's register held it.
    fn bits(&self, export: Export, at: usize, word: U32<'a>) -> U32<'a> {
        match export.unrounded >> at & 1 {
            0 => word,
            _ => f32_to_f16_toward_zero(word.cast(), &self.options.target),
        }
    }

    /// The second component has the stencil's test value, and above that its operation's. A host
    /// has one reference for both.
    fn export_depth(&self, export: Export, active: Bool, words: [U32<'a>; 4]) {
        let (b, control) = (self.b, self.state.db_shader_control);
        let stencil_shift = if control & db::STENCIL_TEST_EXPORT == 0 { 8 } else { 0 };
        let parts = [
            (BuiltIn::Depth, db::Z_EXPORT, 0, 32),
            (
                BuiltIn::StencilReference,
                db::STENCIL_TEST_EXPORT | db::STENCIL_OP_EXPORT,
                stencil_shift,
                8,
            ),
            (BuiltIn::SampleMask, db::MASK_EXPORT, 0, 16),
        ];
        for (at, (built_in, enable, offset, count)) in parts.into_iter().enumerate() {
            if self.state.z_format != 0 && control & enable != 0 && export.mask >> at & 1 != 0 {
                let value = self.bits(export, at, words[at]).field(offset, count);
                b.write_output(
                    b.declare_output(Varying::built_in(built_in)),
                    0,
                    active,
                    value.value,
                );
            }
        }
    }
}

/// The nearest f16 toward zero, without leaving f32.
fn round_to_half(x: F32) -> F32 {
    const LARGEST: f32 = 65504.0;
    const STEPS: f32 = (1 << 24) as f32;
    let finite = match x.is_within((-LARGEST).into(), LARGEST.into()) {
        true => x,
        // The product brings back an infinity or a NaN. Any other is too small to survive the mask.
        false => x.may_fuse(f32::MIN_POSITIVE, x.max(-LARGEST).min(LARGEST)),
    };
    let eleven_bits = (finite.cast::<u32>() & !0x1fff).cast::<f32>();
    // Only a denormal is not yet a whole number of steps.
    (eleven_bits * STEPS).unary::<f32>(Op::Trunc) * STEPS.recip()
}
