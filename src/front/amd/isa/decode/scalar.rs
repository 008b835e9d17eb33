//! The SOP encodings.

use super::{Decoded, Decoder};
use crate::front::amd::isa::{Encoding, Operand, Salu, ScalarInst, Trait, Type};

impl Decoder<'_> {
    #[inline]
    pub(super) fn salu(&mut self, op: Salu) -> Decoded<ScalarInst<Salu>> {
        let mut inst = self.scalar(op)?;
        if self.encoding == Encoding::Sopk {
            let signature = &self.row.signature;
            let last = signature.written_sources() - 1;
            inst.src[last] = Operand::Literal;
            inst.literal = match signature.sources[last] {
                Type::U32 => inst.immediate.into(),
                _ => inst.immediate as i16 as u32,
            };
        }
        Ok(inst)
    }

    #[inline]
    pub(super) fn scalar<Op>(&mut self, op: Op) -> Decoded<ScalarInst<Op>> {
        let (word, signature) = (self.first, &self.row.signature);
        let mut inst =
            ScalarInst { op, dst: None, src: [Operand::None; 2], immediate: 0, literal: 0 };
        let register = word.field(16, 7);
        if signature.result != Type::Void {
            inst.dst = Some(self.sgprs(register, signature.result.dwords())?);
        }
        let written = signature.written_sources();
        if matches!(self.encoding, Encoding::Sopk | Encoding::Sopp) {
            inst.immediate = word.0 as u16;
            if signature.has(Trait::LiteralLast) {
                inst.src[0] = Operand::Literal;
            } else if written > 0 {
                inst.src[0] = self.source(register, signature.sources[0].dwords())?;
            }
        } else {
            for i in 0..written.min(2) {
                let code = word.field(8 * i as u32, 8);
                inst.src[i] = self.scalar_source(code, signature.sources[i].dwords())?;
            }
        }
        if let Some(dst) = inst.dst
            && signature.has(Trait::ReadsDst)
        {
            inst.src[written] = Operand::Scalar(dst);
        }
        inst.literal = self.literal(&inst.src);
        Ok(inst)
    }
}
