//! The text of memory instructions and exports.

use std::fmt;

use super::Line;
use crate::front::amd::isa::{
    Access, Base, BufferFormat, BufferInst, CachePolicy, Ds, DsInst, ExportInst, ExportTarget,
    FlatInst, ImageBits, ImageInst, ImageKind, Op, Segment, Smem, SmemInst, Type, Vgpr,
};
use crate::{Format, ImageType, Isa};

impl Line<'_, '_> {
    fn cache_policy(&mut self, cache: CachePolicy) -> fmt::Result {
        self.flag(cache.glc, "glc")?;
        self.flag(cache.slc, "slc")?;
        self.flag(cache.dlc, "dlc")
    }

    fn vgprs_or_off(&mut self, first: Option<Vgpr>, count: u8) -> fmt::Result {
        match first {
            Some(first) if count > 0 => self.vgprs(first, count),
            _ => self.item("off"),
        }
    }

    pub(super) fn smem(&mut self, inst: &SmemInst) -> fmt::Result {
        if matches!(inst.op, Smem::Probe(_)) {
            self.item(inst.data.0)?;
        }
        self.sgprs(inst.data, inst.op.data_dwords().max(inst.op.result_dwords(false)))?;
        let Some(base) = inst.op.base() else { return Ok(()) };
        self.sgprs(inst.base, Base::dwords(base))?;
        let immediate = if inst.counts_dwords { inst.immediate.into() } else { inst.offset() };
        let sign = if immediate < 0 { "-" } else { "" };
        let offset = format_args!("{sign}{:#x}", immediate.abs());
        match inst.soffset {
            Some(soffset) => {
                self.sgprs(soffset, 1)?;
                self.flag(immediate != 0, format_args!("offset:{offset}"))?;
            }
            None => self.item(offset)?,
        }
        self.cache_policy(inst.cache)
    }

    pub(super) fn ds(&mut self, inst: &DsInst) -> fmt::Result {
        self.vgprs(inst.dst, inst.op.result_dwords())?;
        self.vgprs(inst.address, inst.op.has_address().into())?;
        for (first, count) in inst.data.into_iter().zip(inst.op.data_dwords()) {
            self.vgprs(first, count)?;
        }
        let [low, high] = inst.offset.to_le_bytes();
        match inst.op {
            Ds::Nop => return Ok(()),
            Ds::Read2(_) | Ds::Write2(_) | Ds::Swap2(_) => {
                self.number("offset0", low)?;
                self.number("offset1", high)?;
            }
            Ds::Swizzle if high == 0x80 => {
                let [a, b, c, d] = [0, 2, 4, 6].map(|shift| low >> shift & 3);
                write!(self.out, " offset:swizzle(QUAD_PERM,{a},{b},{c},{d})")?;
            }
            _ => self.number("offset", inst.offset)?,
        }
        self.flag(inst.gds, "gds")
    }

    pub(super) fn buffer(&mut self, inst: &BufferInst) -> fmt::Result {
        if inst.op == Access::Cache {
            return Ok(());
        }
        self.vgprs(inst.data, inst.op.data_dwords().max(inst.result_dwords()))?;
        self.vgprs_or_off(Some(inst.address), inst.address_dwords())?;
        self.sgprs(inst.resource, 4)?;
        self.operand(inst.soffset, Type::U32, 0)?;
        inst.format.map_or(Ok(()), |format| self.buffer_format(format))?;
        self.flag(inst.idxen, "idxen")?;
        self.flag(inst.offen, "offen")?;
        self.flag(inst.addr64, "addr64")?;
        self.number("offset", inst.offset)?;
        self.cache_policy(inst.cache)?;
        self.flag(inst.lds, "lds")?;
        self.flag(inst.tfe, "tfe")
    }

    /// LLVM leaves out a part that has its default: `8` or `UNORM`.
    fn buffer_format(&mut self, format: BufferFormat) -> fmt::Result {
        const NUMBER_FORMATS: [&str; 8] =
            ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "SNORM_OGL", "FLOAT"];
        const LAST_UNIFIED: u8 = 77;
        let names = match format {
            BufferFormat::Gcn { data: 1, number: 0 } | BufferFormat::Rdna(1) => return Ok(()),
            BufferFormat::Gcn { data, number } => {
                let unnamed = if data == 0 { "INVALID" } else { "RESERVED_15" };
                let data_name = Format::data_format_name(data).unwrap_or(unnamed);
                let number_name = NUMBER_FORMATS[usize::from(number)];
                match (data, number) {
                    (1, _) => format!("BUF_NUM_FORMAT_{number_name}"),
                    (_, 0) => format!("BUF_DATA_FORMAT_{data_name}"),
                    _ => format!("BUF_DATA_FORMAT_{data_name},BUF_NUM_FORMAT_{number_name}"),
                }
            }
            BufferFormat::Rdna(number @ ..=LAST_UNIFIED) => {
                let format = Format::decode(Isa::Rdna2, number.into(), 0);
                format.map_or("BUF_FMT_INVALID".into(), |format| format!("BUF_FMT_{format}"))
            }
            BufferFormat::Rdna(number) => return write!(self.out, " format:{number}"),
        };
        write!(self.out, " format:[{names}]")
    }

    pub(super) fn flat(&mut self, inst: &FlatInst) -> fmt::Result {
        self.vgprs(inst.dst, inst.result_dwords())?;
        if !matches!(self.inst.row().op, Op::FlatAddTid(_)) {
            self.vgprs_or_off(inst.address, inst.address_dwords())?;
        }
        self.vgprs(inst.data, inst.op.data_dwords())?;
        match inst.base {
            Some(base) => self.sgprs(base, inst.base_dwords())?,
            None if inst.segment != Segment::Flat => self.item("off")?,
            None => {}
        }
        self.number("offset", inst.offset)?;
        self.cache_policy(inst.cache)?;
        self.flag(inst.lds, "lds")
    }

    pub(super) fn image(&mut self, inst: &ImageInst) -> fmt::Result {
        // LLVM counts a status register for `tfe`, but not for `lwe`.
        self.vgprs(inst.data, inst.component_dwords() + u8::from(inst.has(ImageBits::TFE)))?;
        self.image_address(inst)?;
        // LLVM names eight registers even with `r128`.
        let traces_ray =
            matches!(inst.op.kind, ImageKind::IntersectRay | ImageKind::IntersectRay64);
        self.sgprs(inst.resource, if traces_ray { 4 } else { 8 })?;
        if inst.op.kind.has_sampler() {
            self.sgprs(inst.sampler, 4)?;
        }
        if traces_ray {
            return self.flag(inst.has(ImageBits::A16), "a16");
        }
        self.flag(inst.dmask != 0, format_args!("dmask:{:#x}", inst.dmask))?;
        if let Some(image_type) = inst.image_type {
            let names =
                ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
            write!(
                self.out,
                " dim:SQ_RSRC_IMG_{}",
                names[image_type as usize - ImageType::D1 as usize]
            )?;
        }
        let flags = [
            (ImageBits::UNORM, "unorm"),
            (ImageBits::GLC, "glc"),
            (ImageBits::SLC, "slc"),
            (ImageBits::DLC, "dlc"),
            (ImageBits::R128, "r128"),
            (ImageBits::A16, "a16"),
            (ImageBits::TFE, "tfe"),
            (ImageBits::LWE, "lwe"),
            (ImageBits::ARRAY, "da"),
            (ImageBits::D16, "d16"),
        ];
        flags.into_iter().try_for_each(|(bit, name)| self.flag(inst.has(bit), name))
    }

    fn image_address(&mut self, inst: &ImageInst) -> fmt::Result {
        let [first, rest @ ..] = inst.address() else { return self.item("off") };
        if self.inst.words == 2 || rest.is_empty() {
            // GCN2's code does not say how many there are, so show the fewest.
            return self
                .vgprs(*first, inst.address_dwords_for(inst.image_type.unwrap_or(ImageType::D1)));
        }
        self.item(format_args!("[v{}", first.0))?;
        rest.iter().try_for_each(|&register| self.vgprs(register, 1))?;
        self.out.write_str("]")
    }

    pub(super) fn export(&mut self, inst: &ExportInst) -> fmt::Result {
        match inst.target {
            ExportTarget::Color(index) => write!(self.out, " mrt{index}"),
            ExportTarget::Depth => self.out.write_str(" mrtz"),
            ExportTarget::Null => self.out.write_str(" null"),
            ExportTarget::Position(index) => write!(self.out, " pos{index}"),
            ExportTarget::Primitive => self.out.write_str(" prim"),
            ExportTarget::Parameter(index) => write!(self.out, " param{index}"),
        }?;
        (0..4).try_for_each(|index| self.vgprs_or_off(inst.component(index), 1))?;
        self.flag(inst.done, "done")?;
        self.flag(inst.compressed, "compr")?;
        self.flag(inst.valid_mask, "vm")
    }
}
