//! The SOP encodings.

use super::{Decoded, Decoder, LITERAL};
use crate::front::amd::isa::{Encoding, Operand, Salu, ScalarInst, Sgpr, Trait, Type};

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn salu(&mut self, op: Salu) -> Decoded<ScalarInst<Salu>> {
        let inst = self.scalar(op)?;
        if self.encoding != Encoding::Sopk {
            return Ok(inst);
        }
        let signature = &self.row.signature;
        let (src, ty) = match signature.written_sources() {
            1 => ([Operand::Literal, inst.src[1]], signature.sources[0]),
            _ => ([inst.src[0], Operand::Literal], signature.sources[1]),
        };
        let literal =
            if ty == Type::U32 { inst.immediate.into() } else { inst.immediate as i16 as u32 };
        Ok(ScalarInst { src, literal, ..inst })
    }

    #[inline(always)]
    pub(super) fn scalar<Op>(&mut self, op: Op) -> Decoded<ScalarInst<Op>> {
        let (word, signature) = (self.first, &self.row.signature);
        let register = word.field(16, 7);
        let dst = match signature.result {
            Type::Void => None,
            ty => Some(self.sgprs(register, ty.dwords())?),
        };
        let (codes, immediate) = match self.encoding {
            _ if signature.has(Trait::LiteralLast) => ([LITERAL; 2], word.0 as u16),
            Encoding::Sopk | Encoding::Sopp => ([register; 2], word.0 as u16),
            _ => ([word.field(0, 8), word.field(8, 8)], 0),
        };
        let src = [self.sop_source(0, codes[0], dst)?, self.sop_source(1, codes[1], dst)?];
        Ok(ScalarInst { op, dst, src, immediate, literal: self.literal(&src) })
    }

    #[inline(always)]
    fn sop_source(&self, index: usize, code: u32, dst: Option<Sgpr>) -> Decoded<Operand> {
        let signature = &self.row.signature;
        match (signature.sources[index], dst) {
            (Type::Void, _) => Ok(Operand::None),
            (_, Some(dst)) if index == signature.written_sources() => Ok(Operand::Scalar(dst)),
            (ty, _) => self.scalar_source(code, ty.dwords()),
        }
    }
}
