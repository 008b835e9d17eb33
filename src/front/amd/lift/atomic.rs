//! The IR's name for each guest atomic.

use crate::front::amd::isa::{Atomic, AtomicOp};
use crate::ir::{self, Update};

impl From<Atomic> for Update {
    fn from(Atomic { op, ty }: Atomic) -> Self {
        Self::Native(match op {
            AtomicOp::CompareSwap if ty.is_float() => return Self::FCompareSwap,
            AtomicOp::Add if ty.is_float() => return Self::FAdd,
            AtomicOp::Min if ty.is_float() => return Self::FMin,
            AtomicOp::Max if ty.is_float() => return Self::FMax,
            AtomicOp::SubRev => return Self::SubRev,
            AtomicOp::SubClamp => return Self::SubClamp,
            AtomicOp::Inc => return Self::Inc,
            AtomicOp::Dec => return Self::Dec,
            AtomicOp::MaskOr => return Self::MaskOr,
            AtomicOp::Wrap => return Self::Wrap,
            AtomicOp::ConditionalSwap => return Self::ConditionalSwap,
            AtomicOp::Swap => ir::AtomicOp::Swap,
            AtomicOp::CompareSwap => ir::AtomicOp::CompareSwap,
            AtomicOp::Add => ir::AtomicOp::Add,
            AtomicOp::Sub => ir::AtomicOp::Sub,
            AtomicOp::Min if ty.is_signed() => ir::AtomicOp::SMin,
            AtomicOp::Min => ir::AtomicOp::UMin,
            AtomicOp::Max if ty.is_signed() => ir::AtomicOp::SMax,
            AtomicOp::Max => ir::AtomicOp::UMax,
            AtomicOp::And => ir::AtomicOp::And,
            AtomicOp::Or => ir::AtomicOp::Or,
            AtomicOp::Xor => ir::AtomicOp::Xor,
        })
    }
}
