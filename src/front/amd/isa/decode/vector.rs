//! The vector ALU encodings and interpolation.

use super::{Decoded, Decoder, FIRST_VGPR, Fault, LITERAL, Word, vgprs};
use crate::Isa;
use crate::front::amd::isa::{
    Dpp, Dpp8, DppControl, Encoding, Form, Interp, InterpInst, Kind, Modifiers, Operand, Part,
    Relative, Sdwa, Sgpr, Trait, Type, Unused, Valu, ValuInst, Vgpr,
};

// Codes of the first source that announce a second word.
const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const SDWA: u32 = 249;
const DPP: u32 = 250;

const VCC: u32 = Sgpr::VCC.0 as u32;

/// The fields that every form has, with operands still as codes.
struct Fields {
    dst: u8,
    sdst: u32,
    src: [u32; 3],
    modifiers: Modifiers,
    form: Form,
}

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn valu(&mut self, op: Valu, kind: &mut Kind) -> Decoded<()> {
        // The common forms each get a copy of `finish`, which keeps their fields in registers.
        let fields = match self.encoding {
            Encoding::Vop3 => {
                let fields = self.vop3();
                return self.finish(op, fields, kind);
            }
            Encoding::Vop3p => self.vop3p(op),
            _ if self.is_extended() => self.extended(op)?,
            _ => return self.finish(op, self.short(op), kind),
        };
        self.finish(op, fields, kind)
    }

    /// Turns codes into operands.
    #[inline(always)]
    fn finish(&mut self, op: Valu, fields: Fields, kind: &mut Kind) -> Decoded<()> {
        let signature = &self.row.signature;
        let Fields { dst, sdst, src: codes, modifiers, form } = fields;
        let dst = match signature.result {
            Type::Void | Type::Mask => Operand::None,
            _ if matches!(op, Valu::ReadLane | Valu::ReadFirstLane) => {
                Operand::Scalar(self.sgprs(dst.into(), 1)?)
            }
            ty => Operand::Vector(vgprs(dst, ty.dwords())?),
        };
        let has_sdst = match op {
            Valu::Compare { writes_exec, .. } | Valu::Class { writes_exec } => {
                !(writes_exec && self.is_rdna())
            }
            _ => signature.has(Trait::CarryOut),
        };
        // The wave size is not known here, so a mask must have room for 64 lanes.
        let sdst = if has_sdst { Some(self.sgprs(sdst, 2)?) } else { None };
        let src = [
            self.valu_source(0, codes[0], dst)?,
            self.valu_source(1, codes[1], dst)?,
            self.valu_source(2, codes[2], dst)?,
        ];
        check_lane_operands(op, &src)?;
        let base_length = self.length;
        let literal = self.literal(&src);
        if self.length > base_length {
            match form {
                Form::Short => {}
                Form::Long if self.is_rdna() => {}
                _ => return Err(Fault::Illegal("this encoding cannot have a literal")),
            }
        }
        *kind = Kind::Valu(ValuInst { op, dst, sdst, src, modifiers, form, literal });
        Ok(())
    }

    #[inline(always)]
    fn valu_source(&self, index: usize, code: u32, dst: Operand) -> Decoded<Operand> {
        let signature = &self.row.signature;
        match signature.sources[index] {
            Type::Void => Ok(Operand::None),
            _ if index == signature.written_sources() => Ok(dst),
            Type::Mask => self.scalar_source(code, 2),
            ty => self.source(code, ty.dwords()),
        }
    }

    /// A bit for each source that the instruction has.
    fn source_bits(&self) -> u32 {
        (1 << self.row.signature.source_count()) - 1
    }

    /// VOP1, VOP2 and VOPC.
    #[inline(always)]
    fn short(&self, op: Valu) -> Fields {
        let (word, signature) = (self.first, &self.row.signature);
        let (src0, src1) = (word.field(0, 9), word.field(9, 8));
        let src = match op {
            Valu::ReadLane | Valu::WriteLane => [src0, src1, 0],
            _ if signature.has(Trait::LiteralFactor) => [src0, LITERAL, FIRST_VGPR + src1],
            _ if signature.has(Trait::LiteralLast) => [src0, FIRST_VGPR + src1, LITERAL],
            _ => [src0, FIRST_VGPR + src1, VCC],
        };
        let op_sel_hi = if signature.sources[1].is_pair() { 7 } else { 0 };
        let modifiers = Modifiers::default().with(Modifiers::OP_SEL_HI, op_sel_hi);
        Fields { dst: word.byte(17), sdst: VCC, src, modifiers, form: Form::Short }
    }

    #[inline(always)]
    fn is_extended(&self) -> bool {
        matches!(self.first.field(0, 9), DPP8 | DPP8_FETCH_INACTIVE | SDWA | DPP)
            && self.source_bits() != 0
    }

    /// A short encoding with an SDWA or DPP word.
    fn extended(&mut self, op: Valu) -> Decoded<Fields> {
        let mut fields = self.short(op);
        let code = fields.src[0];
        if self.isa == Isa::Gcn2 || matches!(code, DPP8 | DPP8_FETCH_INACTIVE) && !self.is_rdna() {
            return Err(Fault::Field("source operand", code));
        }
        let (word, signature) = (self.next_word(), &self.row.signature);
        let is_wide = signature.result.dwords() > 1 || signature.sources[0].dwords() > 1;
        let moves_lanes = matches!(op, Valu::ReadFirstLane | Valu::ReadLane | Valu::WriteLane);
        if is_wide || moves_lanes || matches!(op, Valu::Swap | Valu::SwapRelative) {
            return Err(Fault::Illegal("this opcode has no SDWA or DPP form"));
        }
        fields.src[0] = FIRST_VGPR + word.field(0, 8);
        fields.form = match code {
            SDWA => Form::Sdwa(self.sdwa(word, &mut fields)?),
            DPP => {
                fields.modifiers = fields
                    .modifiers
                    .with(Modifiers::NEG, self.source_pair(word, 20, 22))
                    .with(Modifiers::ABS, self.source_pair(word, 21, 23));
                Form::Dpp(Dpp {
                    control: self.dpp_control(word.field(8, 9))?,
                    row_mask: word.field(28, 4) as u8,
                    bank_mask: word.field(24, 4) as u8,
                    bound_control: word.bit(19),
                    fetch_inactive: word.bit(18),
                })
            }
            _ => Form::Dpp8(Dpp8 {
                selects: [word.byte(8), word.byte(16), word.byte(24)],
                fetch_inactive: code == DPP8_FETCH_INACTIVE,
            }),
        };
        Ok(fields)
    }

    /// Gathers a modifier's bits for the first two sources.
    fn source_pair(&self, word: Word, first: u32, second: u32) -> u32 {
        (word.field(first, 1) | word.field(second, 1) << 1) & self.source_bits()
    }

    fn sdwa(&self, word: Word, fields: &mut Fields) -> Decoded<Sdwa> {
        let part = |first| {
            use Part::*;
            let code = word.field(first, 3);
            let parts = [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword];
            parts.get(code as usize).copied().ok_or(Fault::Field("SDWA selector", code))
        };
        let mut sdwa = Sdwa { src: [Part::Dword; 2], dst: Part::Dword, unused: Unused::Zero };
        for i in 0..self.row.signature.source_count().min(2) {
            let first = 16 + 8 * i as u32;
            sdwa.src[i] = part(first)?;
            if word.bit(first + 7) {
                fields.src[i] %= FIRST_VGPR;
            }
        }
        fields.modifiers = fields
            .modifiers
            .with(Modifiers::SEXT, self.source_pair(word, 19, 27))
            .with(Modifiers::NEG, self.source_pair(word, 20, 28))
            .with(Modifiers::ABS, self.source_pair(word, 21, 29));
        if self.encoding == Encoding::Vopc {
            if word.bit(15) {
                fields.sdst = word.field(8, 7);
            }
            return Ok(sdwa);
        }
        sdwa.dst = part(8)?;
        sdwa.unused = match word.field(11, 2) {
            0 => Unused::Zero,
            1 => Unused::SignExtend,
            2 => Unused::Preserve,
            code => return Err(Fault::Field("SDWA rule for unused bits", code)),
        };
        fields.modifiers = fields
            .modifiers
            .with(Modifiers::CLAMP, word.field(13, 1))
            .with(Modifiers::OMOD, word.field(14, 2));
        Ok(sdwa)
    }

    fn dpp_control(&self, code: u32) -> Decoded<DppControl> {
        let (low, rdna) = (code as u8 & 15, self.is_rdna());
        Ok(match code {
            0..=0xff => DppControl::QuadPermute(code as u8),
            0x101..=0x10f => DppControl::RowShiftLeft(low),
            0x111..=0x11f => DppControl::RowShiftRight(low),
            0x121..=0x12f => DppControl::RowRotateRight(low),
            0x130 if !rdna => DppControl::WaveShiftLeft,
            0x134 if !rdna => DppControl::WaveRotateLeft,
            0x138 if !rdna => DppControl::WaveShiftRight,
            0x13c if !rdna => DppControl::WaveRotateRight,
            0x140 => DppControl::RowMirror,
            0x141 => DppControl::RowHalfMirror,
            0x142 if !rdna => DppControl::RowBroadcast15,
            0x143 if !rdna => DppControl::RowBroadcast31,
            0x150..=0x15f if rdna => DppControl::RowShare(low),
            0x160..=0x16f if rdna => DppControl::RowXor(low),
            _ => return Err(Fault::Field("DPP control", code)),
        })
    }

    /// The fields that VOP3 and VOP3P share.
    #[inline(always)]
    fn long(&mut self, modifiers: Modifiers) -> Fields {
        let word = self.next_word();
        Fields {
            dst: self.first.byte(0),
            sdst: self.first.field(0, 8),
            src: [word.field(0, 9), word.field(9, 9), word.field(18, 9)],
            modifiers: modifiers.with(Modifiers::NEG, word.field(29, 3) & self.source_bits()),
            form: Form::Long,
        }
    }

    #[inline(always)]
    fn vop3(&mut self) -> Fields {
        let (word, sources) = (self.first, self.source_bits());
        let modifiers = Modifiers::default().with(Modifiers::OMOD, self.second.field(27, 2));
        if self.row.signature.has(Trait::CarryOut) {
            let clamp = self.is_rdna() && word.bit(15);
            let fields = self.long(modifiers.with(Modifiers::CLAMP, clamp.into()));
            return Fields { sdst: word.field(8, 7), ..fields };
        }
        let (clamp, op_sel) = match self.isa {
            Isa::Gcn2 => (word.field(11, 1), 0),
            Isa::Gcn2Neo => (word.field(11, 1), word.field(12, 4)),
            Isa::Rdna2 => (word.field(15, 1), word.field(11, 4)),
        };
        self.long(
            modifiers
                .with(Modifiers::ABS, word.field(8, 3) & sources)
                .with(Modifiers::OP_SEL, op_sel & (sources | 8))
                .with(Modifiers::CLAMP, clamp),
        )
    }

    fn vop3p(&mut self, op: Valu) -> Fields {
        let (word, sources) = (self.first, self.source_bits());
        let op_sel_hi = self.second.field(27, 2) | word.field(14, 1) << 2;
        let is_mix = matches!(op, Valu::Mix { .. });
        self.long(
            Modifiers::default()
                .with(
                    if is_mix { Modifiers::ABS } else { Modifiers::NEG_HI },
                    word.field(8, 3) & sources,
                )
                .with(Modifiers::OP_SEL, word.field(11, 3) & sources)
                .with(Modifiers::OP_SEL_HI, op_sel_hi & sources)
                .with(Modifiers::CLAMP, word.field(15, 1)),
        )
    }

    pub(super) fn interp(&mut self, op: Interp) -> Decoded<InterpInst> {
        let (word, signature) = (self.first, &self.row.signature);
        let mut modifiers = Modifiers::default();
        let (dst, code, attribute, channel, high);
        if self.encoding == Encoding::Vintrp {
            (dst, code) = (word.byte(18), FIRST_VGPR + word.field(0, 8));
            (attribute, channel, high) = (word.field(10, 6), word.field(8, 2), false);
        } else {
            let second = self.next_word();
            (dst, code) = (word.byte(0), second.field(9, 9));
            (attribute, channel) = (second.field(0, 6), second.field(6, 2));
            high = second.bit(8) && self.row.encoding == Encoding::Vop3;
            let sources = self.source_bits() << 1;
            modifiers = modifiers
                .with(Modifiers::NEG, second.field(29, 3) & sources)
                .with(Modifiers::ABS, word.field(8, 3) & sources)
                .with(Modifiers::OP_SEL_DST, word.field(14, 1))
                .with(Modifiers::CLAMP, word.field(15, 1))
                .with(Modifiers::OMOD, second.field(27, 2));
        }
        let src = match (op, code % FIRST_VGPR) {
            (Interp::Mov, parameter @ 0..=2) => Operand::Int(parameter as i8),
            (Interp::Mov, other) => return Err(Fault::Field("interpolation parameter", other)),
            _ => self.source(code, 1)?,
        };
        let addend = match signature.source_count() {
            1 => Operand::None,
            _ if signature.has(Trait::ReadsDst) => Operand::Vector(Vgpr(dst)),
            _ => self.source(self.second.field(18, 9), 1)?,
        };
        if [src, addend].contains(&Operand::Literal) {
            return Err(Fault::Illegal("interpolation cannot have a literal"));
        }
        let (attribute, channel) = (attribute as u8, channel as u8);
        Ok(InterpInst { op, dst: Vgpr(dst), src, addend, attribute, channel, high, modifiers })
    }
}

/// Operations on lanes and on register numbers need each source in the right register file.
#[inline(always)]
fn check_lane_operands(op: Valu, src: &[Operand; 3]) -> Decoded<()> {
    let is_vector = |i: usize| matches!(src[i], Operand::Vector(_));
    let legal = match op {
        Valu::ReadLane => !is_vector(1),
        Valu::WriteLane => !is_vector(0) && !is_vector(1),
        Valu::Permlane16 | Valu::PermlaneX16 => is_vector(0) && !is_vector(1) && !is_vector(2),
        Valu::MoveRelative(Relative::Destination) => true,
        Valu::MoveRelative(_) | Valu::Swap | Valu::SwapRelative => is_vector(0),
        _ => true,
    };
    if legal { Ok(()) } else { Err(Fault::Illegal("a source is in the wrong register file")) }
}
