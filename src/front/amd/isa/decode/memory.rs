//! The memory encodings and exports.

use super::{Decoded, Decoder, Fault, vgprs};
use crate::ImageType;
use crate::Isa;
use crate::front::amd::isa::{
    Access, Base, BufferFormat, BufferInst, CachePolicy, Ds, DsInst, Encoding, ExportInst,
    ExportTarget, FlatInst, Image, ImageBits, ImageInst, Op, Operand, Segment, Sgpr, Smem,
    SmemInst, Vgpr,
};

impl Decoder<'_> {
    pub(super) fn smem(&mut self, op: Smem) -> Decoded<SmemInst> {
        let (word, rdna) = (self.first, self.is_rdna());
        let cache =
            CachePolicy { glc: rdna && word.bit(16), slc: false, dlc: rdna && word.bit(14) };
        let (data, base) = if rdna {
            (word.field(6, 7), word.field(0, 6))
        } else {
            (word.field(15, 7), word.field(9, 6))
        };
        let (immediate, soffset) = if rdna {
            let second = self.next_word();
            let soffset = Some(second.field(25, 7)).filter(|&code| code != u32::from(Sgpr::NULL.0));
            (second.signed(21) as u32, soffset)
        } else {
            match word.field(0, 8) {
                offset if word.bit(8) || op.base().is_none() => (offset, None),
                255 => (self.next_word().0, None),
                code => (0, Some(code)),
            }
        };
        Ok(SmemInst {
            op,
            data: self.sgprs(data, op.data_dwords().max(op.result_dwords(cache.glc)))?,
            base: self.sgprs(2 * base, op.base().map_or(0, Base::dwords))?,
            soffset: op.base().and(soffset).map(|code| self.sgprs(code, 1)).transpose()?,
            cache,
            immediate,
            counts_dwords: !rdna,
        })
    }

    pub(super) fn ds(&mut self, op: Ds) -> Decoded<DsInst> {
        let (word, second) = (self.first, self.next_word());
        let [data0, data1] = op.data_dwords();
        Ok(DsInst {
            op,
            dst: vgprs(second.byte(24), op.result_dwords())?,
            address: Vgpr(second.byte(0)),
            data: [vgprs(second.byte(8), data0)?, vgprs(second.byte(16), data1)?],
            offset: word.0 as u16,
            gds: word.bit(17),
        })
    }

    pub(super) fn buffer(&mut self, op: Access) -> Decoded<BufferInst> {
        let (word, second, rdna) = (self.first, self.next_word(), self.is_rdna());
        let typed = self.encoding == Encoding::Mtbuf;
        let format = typed.then(|| match rdna {
            true => BufferFormat::Rdna(word.field(19, 7) as u8),
            false => {
                BufferFormat::Gcn { data: word.field(19, 4) as u8, number: word.field(23, 3) as u8 }
            }
        });
        let mut inst = BufferInst {
            op,
            data: Vgpr(second.byte(8)),
            address: Vgpr(second.byte(0)),
            resource: Sgpr(4 * second.field(16, 5) as u8),
            soffset: Operand::None,
            offset: word.field(0, 12) as u16,
            format,
            offen: word.bit(12),
            idxen: word.bit(13),
            addr64: !rdna && word.bit(15),
            lds: !typed && word.bit(16) && matches!(op, Access::Load(_)),
            tfe: second.bit(23),
            cache: CachePolicy {
                glc: word.bit(14),
                slc: second.bit(22),
                dlc: rdna && word.bit(15),
            },
        };
        if op == Access::Cache {
            return Ok(inst);
        }
        inst.soffset = self.scalar_source(second.field(24, 8), 1)?;
        if inst.soffset == Operand::Literal {
            return Err(Fault::Illegal("a buffer offset cannot be a literal"));
        }
        if inst.addr64 && (inst.offen || inst.idxen) {
            return Err(Fault::Illegal("addr64 cannot go with offen or idxen"));
        }
        vgprs(inst.data.0, op.data_dwords().max(inst.result_dwords()))?;
        vgprs(inst.address.0, inst.address_dwords())?;
        Ok(inst)
    }

    pub(super) fn flat(&mut self, op: Access) -> Decoded<FlatInst> {
        let (word, second, rdna) = (self.first, self.next_word(), self.is_rdna());
        let (segment, offset) = match self.encoding {
            Encoding::Scratch => (Segment::Scratch, word.signed(12)),
            Encoding::Global => (Segment::Global, word.signed(12)),
            _ => (Segment::Flat, if rdna { word.field(0, 11) as i32 } else { 0 }),
        };
        // NULL and EXEC_HI both mean "no base"; for scratch, the latter drops the address too.
        let base = Sgpr(second.field(16, 7) as u8);
        let has_base = segment != Segment::Flat && base != Sgpr::NULL && base != Sgpr::EXEC_HI;
        let has_address = match segment {
            Segment::Scratch => base == Sgpr::NULL,
            _ => !matches!(self.row.op, Op::FlatAddTid(_)),
        };
        let inst = FlatInst {
            op,
            segment,
            dst: Vgpr(second.byte(24)),
            data: vgprs(second.byte(8), op.data_dwords())?,
            address: has_address.then_some(Vgpr(second.byte(0))),
            base: has_base.then_some(base),
            offset: offset as i16,
            lds: rdna && word.bit(13) && matches!(op, Access::Load(_)),
            cache: CachePolicy { glc: word.bit(16), slc: word.bit(17), dlc: rdna && word.bit(12) },
        };
        vgprs(inst.dst.0, inst.result_dwords())?;
        if let Some(address) = inst.address {
            vgprs(address.0, inst.address_dwords())?;
        }
        Ok(inst)
    }

    pub(super) fn image(&mut self, op: Image) -> Decoded<ImageInst> {
        let (word, second, rdna) = (self.first, self.next_word(), self.is_rdna());
        let extended = self.isa != Isa::Gcn2;
        let bits = [
            (ImageBits::UNORM, word.bit(12)),
            (ImageBits::GLC, word.bit(13)),
            (ImageBits::SLC, word.bit(25)),
            (ImageBits::DLC, rdna && word.bit(7)),
            (ImageBits::ARRAY, !rdna && word.bit(14)),
            (ImageBits::R128, word.bit(15)),
            (ImageBits::TFE, word.bit(16)),
            (ImageBits::LWE, word.bit(17)),
            (ImageBits::A16, extended && second.bit(30)),
            (ImageBits::D16, extended && second.bit(31)),
        ];
        let first = second.byte(0);
        let mut inst = ImageInst {
            op,
            data: Vgpr(second.byte(8)),
            resource: Sgpr(4 * second.field(16, 5) as u8),
            sampler: Sgpr(4 * second.field(21, 5) as u8),
            dmask: word.field(8, 4) as u8,
            image_type: rdna.then_some(ImageType::ALL[word.field(3, 3) as usize]),
            address: std::array::from_fn(|i| Vgpr(first.wrapping_add(i as u8))),
            address_dwords: 0,
            bits: ImageBits(bits.iter().map(|&(bit, set)| bit.0 * u16::from(set)).sum()),
        };
        // Each further word names four more address registers.
        let listed_words = if rdna { word.field(1, 2) as usize } else { 0 };
        for registers in inst.address[1..].chunks_exact_mut(4).take(listed_words) {
            registers.copy_from_slice(&self.next_word().0.to_le_bytes().map(Vgpr));
        }
        inst.address_dwords = match inst.image_type {
            Some(image_type) => inst.address_dwords_for(image_type),
            None => {
                vgprs(first, inst.address_dwords_for(ImageType::D1))?;
                let largest = if op.kind.has_sampler() {
                    ImageType::D3
                } else {
                    ImageType::D2MultisampledArray
                };
                inst.address_dwords_for(largest).min((u8::MAX - first).saturating_add(1))
            }
        };
        if listed_words == 0 {
            vgprs(first, inst.address_dwords)?;
        } else if usize::from(inst.address_dwords) > 1 + 4 * listed_words {
            return Err(Fault::Illegal("it lists too few address registers"));
        }
        vgprs(inst.data.0, inst.data_dwords().max(inst.result_dwords()))?;
        self.sgprs(inst.resource.0.into(), inst.resource_dwords())?;
        Ok(inst)
    }

    pub(super) fn export(&mut self) -> Decoded<ExportInst> {
        let (word, second, rdna) = (self.first, self.next_word(), self.is_rdna());
        let target = match word.field(4, 6) as u8 {
            index @ 0..=7 => ExportTarget::Color(index),
            8 => ExportTarget::Depth,
            9 => ExportTarget::Null,
            code @ 12..=15 => ExportTarget::Position(code - 12),
            16 if rdna => ExportTarget::Position(4),
            20 if rdna => ExportTarget::Primitive,
            code @ 32.. => ExportTarget::Parameter(code - 32),
            code => return Err(Fault::Field("export target", code.into())),
        };
        Ok(ExportInst {
            target,
            enable: word.field(0, 4) as u8,
            src: second.0.to_le_bytes().map(Vgpr),
            compressed: word.bit(10),
            done: word.bit(11),
            valid_mask: word.bit(12),
        })
    }
}
