//! Fetches the sources of instructions.

use super::{Lifter, unsupported};
use crate::Error;
use crate::front::amd::isa::{Operand, Type};
use crate::ir::U32;

impl<'b> Lifter<'b> {
    /// Any 32-bit source.
    pub(super) fn operand(&mut self, operand: Operand, literal: u32) -> Result<U32<'b>, Error> {
        match (operand, operand.constant(Type::B32, literal)) {
            (_, Some(bits)) => Ok(self.b.lit(bits as u32)),
            (Operand::Scalar(register), _) => Ok(self.sgpr(register)),
            (Operand::Vector(register), _) => Ok(self.vgpr(register)),
            _ => Err(unsupported("special operands")),
        }
    }
}
