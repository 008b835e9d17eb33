//! The text of operands and literals.

use std::fmt::{self, Formatter, Write};

use super::named;
use crate::front::dxbc::code::Code;
use crate::front::dxbc::operand::{File, Index, Operand, Selection};

const PRECISIONS: &[&str] = &["def32", "min16f", "min2_8f", "", "min16i", "min16u"];

/// Names of components.
pub struct Letters {
    swizzle: u8,
    mask: u8,
}

impl Letters {
    pub const fn of_mask(mask: u8) -> Self {
        Self { swizzle: crate::front::dxbc::code::IN_PLACE, mask }
    }
}

impl fmt::Display for Letters {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut shown = (0..4).filter(|at| self.mask >> at & 1 != 0);
        shown.try_for_each(|at| {
            f.write_char(b"xyzw"[usize::from(self.swizzle >> (2 * at) & 3)].into())
        })
    }
}

/// A word, as an operand with this letter in the opcode table shows it.
pub struct Literal(pub u32, pub u8);

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(bits, kind) = *self;
        let (float, signed) = (f32::from_bits(bits), bits as i32);
        match kind {
            b'f' if float.is_finite() => decimal(f, float.into()),
            b'b' if float.is_normal() || bits == 1 << 31 => decimal(f, float.into()),
            b'i' | b'u' | b'b' if signed.unsigned_abs() <= 10000 => write!(f, "{signed}"),
            _ => write!(f, "{bits:#010x}"),
        }
    }
}

/// Six decimals, with ties away from zero.
fn decimal(f: &mut Formatter, number: f64) -> fmt::Result {
    let is_tie = (number * 128.0).fract() == 0.0 && (number * 64.0).fract() != 0.0;
    write!(f, "{:.6}", if is_tie { number + 1e-7f64.copysign(number) } else { number })
}

pub struct Text<'a> {
    pub code: &'a Code,
    pub operand: &'a Operand,
    /// Its letter in the opcode table.
    pub kind: u8,
    /// The precision that the instruction computes in.
    pub wanted: Option<u16>,
}

impl<'a> Text<'a> {
    pub const fn new(code: &'a Code, operand: &'a Operand, kind: u8) -> Self {
        Self { code, operand, kind, wanted: None }
    }

    fn literal(&self, f: &mut Formatter) -> fmt::Result {
        let words = self.code.literal(self.operand);
        write!(f, "{}(", self.operand.file.name())?;
        if self.operand.file == File::DoubleLiteral {
            for (at, &[low, high]) in words.as_chunks().0.iter().enumerate() {
                f.write_str(if at == 0 { "" } else { ", " })?;
                match u64::from(high) << 32 | u64::from(low) {
                    bits if f64::from_bits(bits).is_finite() => decimal(f, f64::from_bits(bits))?,
                    bits => write!(f, "{bits:#018x}")?,
                }
                f.write_char('l')?;
            }
        } else {
            let comma = if self.kind == b'b' { "," } else { ", " };
            for (at, &word) in words.iter().enumerate() {
                write!(f, "{}{}", if at == 0 { "" } else { comma }, Literal(word, self.kind))?;
            }
        }
        f.write_char(')')
    }

    fn index(&self, f: &mut Formatter, index: Index) -> fmt::Result {
        match self.code.relative(index) {
            Some(register) => {
                write!(f, "[{} + {}]", Text::new(self.code, register, b'i'), index.offset)
            }
            None => write!(f, "[{}]", index.offset),
        }
    }

    fn register(&self, f: &mut Formatter) -> fmt::Result {
        use File::*;
        let Operand { file, selection, mask, swizzle, index_count, indices, .. } = *self.operand;
        match file {
            ConstantBuffer | Resource | Sampler | Uav if self.code.profile.has_ranges() => {
                f.write_str(&file.name().to_uppercase())?;
            }
            _ => f.write_str(file.name())?,
        }
        let has_number = match file {
            ImmediateConstants | This | InputControlPoint | OutputControlPoint => false,
            _ => !indices[0].is_relative() && (file, index_count) != (Input, 2),
        };
        for (axis, &index) in indices[..index_count.into()].iter().enumerate() {
            match axis == 0 && has_number {
                true => write!(f, "{}", index.offset)?,
                false => self.index(f, index)?,
            }
        }
        match selection {
            Selection::Mask if mask != 0 => write!(f, ".{}", Letters::of_mask(mask)),
            Selection::Swizzle | Selection::One => write!(f, ".{}", Letters { swizzle, mask }),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let operand = self.operand;
        let bar = if operand.is_absolute() { "|" } else { "" };
        write!(f, "{}{bar}", if operand.is_negated() { "-" } else { "" })?;
        match operand.file {
            File::Literal | File::DoubleLiteral => self.literal(f)?,
            _ => self.register(f)?,
        }
        let name = |precision: u16| named(PRECISIONS, precision.into());
        match (operand.precision(), self.wanted) {
            (own, Some(wanted)) if own != wanted => {
                write!(f, " {{{} as {}}}", name(own), name(wanted))?
            }
            (0, _) => {}
            (own, _) => write!(f, " {{{}}}", name(own))?,
        }
        write!(f, "{bar}{}", if operand.is_non_uniform() { " { nonuniform }" } else { "" })
    }
}
