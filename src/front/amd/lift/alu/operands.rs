//! Reads registers, constants and special sources as bits.

use super::misrouted;
use super::wide::Wide;
use crate::Error;
use crate::front::amd::isa::{Operand, Sgpr, Special, Type};
use crate::front::amd::lift::{Lifter, unsupported};
use crate::ir::{Bool, U32};

/// The high words of the flat addresses of LDS and of scratch. No guest memory lies that high.
pub const SHARED_APERTURE: u32 = 1 << 16;
pub const PRIVATE_APERTURE: u32 = 2 << 16;

impl<'b> Lifter<'b> {
    /// Any 32-bit source. A vector register is open outside EXEC.
    #[inline]
    pub fn operand(&self, operand: Operand, literal: u32) -> Result<U32<'b>, Error> {
        self.operand_as(Type::B32, operand, literal)
    }

    /// The first word of a source. The type decides the bits of an inline float.
    #[inline]
    pub(super) fn operand_as(
        &self,
        ty: Type,
        operand: Operand,
        literal: u32,
    ) -> Result<U32<'b>, Error> {
        match operand {
            Operand::Vector(register) => Ok(self.vgpr(register)),
            Operand::Scalar(register) => Ok(self.sgpr(register)),
            Operand::Special(special) => Ok(self.special(special)?.low),
            _ => Ok(self.b.lit(operand.constant(ty, literal).ok_or_else(misrouted)? as u32)),
        }
    }

    /// Any 64-bit source.
    pub fn wide_operand(
        &self,
        ty: Type,
        operand: Operand,
        literal: u32,
    ) -> Result<Wide<'b>, Error> {
        let [low, high] = match operand {
            Operand::Vector(first) => [0, 1].map(|word| self.vgpr(first.dword(word))),
            Operand::Scalar(first) => [0, 1].map(|word| self.sgpr(first.dword(word))),
            Operand::Special(special) => return self.special(special),
            _ => {
                let bits = operand.constant(ty, literal).ok_or_else(misrouted)?;
                [bits, bits >> 32].map(|word| self.b.lit(word as u32))
            }
        };
        Ok(Wide { low, high })
    }

    /// This lane's bit of a source that is a mask.
    pub(super) fn lane_of_operand(
        &self,
        operand: Operand,
        literal: u32,
    ) -> Result<Bool<'b>, Error> {
        if let Operand::Scalar(register) = operand {
            return Ok(self.mask(register));
        }
        let Wide { low, high } = self.wide_operand(Type::Mask, operand, literal)?;
        Ok(self.lane_bit(low, high))
    }

    fn special(&self, special: Special) -> Result<Wide<'b>, Error> {
        let flag = |flag: Bool<'b>| Wide::from(flag.select(1u32, 0));
        let address = |high: u32, low: u32| Wide { low: self.b.lit(low), high: self.b.lit(high) };
        Ok(match special {
            Special::Scc => flag(self.scc()),
            Special::VccZero => flag(!self.mask(Sgpr::VCC).any()),
            Special::ExecZero => flag(!self.exec().any()),
            Special::SharedBase => address(SHARED_APERTURE, 0),
            Special::SharedLimit => address(SHARED_APERTURE, u32::MAX),
            Special::PrivateBase => address(PRIVATE_APERTURE, 0),
            Special::PrivateLimit => address(PRIVATE_APERTURE, u32::MAX),
            Special::LdsDirect => self.lds_direct().into(),
            // No wave waits for this, since none overlaps another.
            Special::PopsExitingWaveId if self.is_pixel() => address(0, 0),
            Special::PopsExitingWaveId => {
                return Err(unsupported("`pops_exiting_wave_id` needs ordered pixel shading"));
            }
        })
    }
}
