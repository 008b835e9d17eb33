//! The operands of memory instructions and exports.

use crate::ImageType;
use crate::front::amd::isa::{Access, Ds, Image, ImageFlags, ImageKind, Operand, Sgpr, Smem, Vgpr};
pub use crate::ir::ExportTarget;

/// The cache bits of a memory instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CachePolicy {
    /// Globally coherent. On an atomic, it asks for the old value instead.
    pub glc: bool,
    pub slc: bool,
    pub dlc: bool,
}

/// An SMRD or SMEM instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SmemInst {
    pub op: Smem,
    /// The first register of both the data and the result.
    pub data: Sgpr,
    pub base: Sgpr,
    /// Holds a further offset in bytes.
    pub soffset: Option<Sgpr>,
    pub cache: CachePolicy,
    pub(in crate::front::amd::isa) immediate: u32,
    /// SMRD counts unsigned dwords, and SMEM signed bytes.
    pub(in crate::front::amd::isa) counts_dwords: bool,
}

impl SmemInst {
    /// The constant offset in bytes.
    pub fn offset(&self) -> i64 {
        if self.counts_dwords {
            i64::from(self.immediate) * 4
        } else {
            i64::from(self.immediate as i32)
        }
    }
}

/// An LDS or GDS instruction. [`Ds`] says which of the registers it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DsInst {
    pub op: Ds,
    pub dst: Vgpr,
    pub address: Vgpr,
    pub data: [Vgpr; 2],
    /// In bytes; for a [`Pair`](crate::front::amd::isa::Pair), one offset in each byte, the first one lowest.
    pub offset: u16,
    pub gds: bool,
}

/// A MUBUF or MTBUF instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferInst {
    pub op: Access,
    /// The first register of both the data and the result.
    pub data: Vgpr,
    /// The index if `idxen`, then the offset if `offen`; or a 64-bit address if `addr64`.
    pub address: Vgpr,
    pub resource: Sgpr,
    /// Never a literal.
    pub soffset: Operand,
    pub offset: u16,
    /// Replaces the V#'s format.
    pub format: Option<BufferFormat>,
    pub idxen: bool,
    pub offen: bool,
    pub addr64: bool,
    /// A load goes to LDS, not to registers.
    pub lds: bool,
    /// One more register, after the result, takes the fault status.
    pub tfe: bool,
    pub cache: CachePolicy,
}

impl BufferInst {
    pub fn address_dwords(&self) -> u8 {
        if self.addr64 { 2 } else { u8::from(self.idxen) + u8::from(self.offen) }
    }

    /// How many registers it writes, with the fault status.
    pub fn result_dwords(&self) -> u8 {
        match self.op {
            Access::Load(_) if self.lds => 0,
            Access::Load(transfer) => transfer.dwords() + u8::from(self.tfe),
            op => op.result_dwords(self.cache.glc),
        }
    }
}

/// The format of a typed buffer instruction, numbered as in the generation's V#.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferFormat {
    Gcn { data: u8, number: u8 },
    Rdna(u8),
}

/// A FLAT, GLOBAL or SCRATCH instruction. Its address is `base + address + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlatInst {
    pub op: Access,
    pub segment: Segment,
    pub dst: Vgpr,
    pub data: Vgpr,
    /// A global access without one adds four times the lane's index.
    pub address: Option<Vgpr>,
    pub base: Option<Sgpr>,
    pub offset: i16,
    /// A load goes to LDS, not to registers.
    pub lds: bool,
    pub cache: CachePolicy,
}

impl FlatInst {
    /// A pointer takes two registers; an offset from `base` or into scratch takes one.
    pub fn address_dwords(&self) -> u8 {
        if self.base.is_some() || self.segment == Segment::Scratch { 1 } else { 2 }
    }

    pub fn base_dwords(&self) -> u8 {
        if self.segment == Segment::Scratch { 1 } else { 2 }
    }

    pub fn result_dwords(&self) -> u8 {
        if self.lds { 0 } else { self.op.result_dwords(self.cache.glc) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment {
    /// The address says whether it is in LDS, scratch or global memory.
    Flat,
    Scratch,
    Global,
}

/// A MIMG instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageInst {
    pub op: Image,
    /// The first register of both the data and the result.
    pub data: Vgpr,
    pub resource: Sgpr,
    pub sampler: Sgpr,
    pub dmask: u8,
    /// GCN2 leaves it to the T#.
    pub image_type: Option<ImageType>,
    pub(in crate::front::amd::isa) address: [Vgpr; Self::MAX_ADDRESS],
    pub(in crate::front::amd::isa) address_dwords: u8,
    pub(in crate::front::amd::isa) bits: ImageBits,
}

/// The one-bit fields of an image instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageBits(pub(in crate::front::amd::isa) u16);

impl ImageBits {
    pub const UNORM: Self = Self(1);
    pub const GLC: Self = Self(1 << 1);
    pub const SLC: Self = Self(1 << 2);
    pub const DLC: Self = Self(1 << 3);
    /// GCN2's `da`: the address has an array index.
    pub const ARRAY: Self = Self(1 << 4);
    /// The T# has four dwords.
    pub const R128: Self = Self(1 << 5);
    pub const TFE: Self = Self(1 << 6);
    pub const LWE: Self = Self(1 << 7);
    /// The coordinates, with the level, LOD or clamp, are 16 bits each.
    pub const A16: Self = Self(1 << 8);
    /// The data are 16 bits each.
    pub const D16: Self = Self(1 << 9);
}

impl ImageInst {
    pub(in crate::front::amd::isa) const MAX_ADDRESS: usize = 13;

    pub fn has(&self, bit: ImageBits) -> bool {
        self.bits.0 & bit.0 != 0
    }

    /// The address registers: see [`ImageFlags`]. On GCN2, as many as any T# could call for.
    pub fn address(&self) -> &[Vgpr] {
        &self.address[..self.address_dwords.into()]
    }

    /// How many address registers it reads from an image of this shape.
    pub fn address_dwords_for(&self, image_type: ImageType) -> u8 {
        use ImageFlags as F;
        let a16 = self.has(ImageBits::A16);
        let flags = self.op.flags;
        let count = |flag| u8::from(flags.has(flag));
        let coordinates = match self.op.kind {
            ImageKind::IntersectRay => return if a16 { 8 } else { 11 },
            ImageKind::IntersectRay64 => return if a16 { 9 } else { 12 },
            ImageKind::ResInfo => 0,
            _ => image_type.coordinates(),
        };
        let body = coordinates + count(F::of(&[F::MIP, F::LOD, F::CLAMP]));
        let halved = |count: u8, halve| if halve { count.div_ceil(2) } else { count };
        let derivatives = count(F::DERIVATIVES) * 2 * halved(image_type.axes(), flags.has(F::G16));
        count(F::OFFSET) + count(F::BIAS) + count(F::COMPARE) + derivatives + halved(body, a16)
    }

    pub fn resource_dwords(&self) -> u8 {
        if self.has(ImageBits::R128) { 4 } else { 8 }
    }

    /// How many components it moves.
    pub fn components(&self) -> u8 {
        match self.op.kind {
            ImageKind::Gather | ImageKind::GatherHorizontal => 4,
            _ => self.dmask.count_ones().max(1) as u8,
        }
    }

    pub(in crate::front::amd::isa) fn component_dwords(&self) -> u8 {
        if self.has(ImageBits::D16) { self.components().div_ceil(2) } else { self.components() }
    }

    /// How many data registers it reads.
    pub fn data_dwords(&self) -> u8 {
        match self.op.kind {
            ImageKind::Store | ImageKind::Atomic(_) => self.component_dwords(),
            _ => 0,
        }
    }

    /// How many registers it writes, with the status that `tfe` or `lwe` asks for.
    pub fn result_dwords(&self) -> u8 {
        let status = u8::from(self.has(ImageBits::TFE) || self.has(ImageBits::LWE));
        match self.op.kind {
            ImageKind::Atomic(atomic) if self.has(ImageBits::GLC) => {
                self.component_dwords().div_ceil(atomic.op.operands()) + status
            }
            ImageKind::Store | ImageKind::Atomic(_) => 0,
            _ => self.component_dwords() + status,
        }
    }
}

/// An export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExportInst {
    pub target: ExportTarget,
    /// A bit per component.
    pub enable: u8,
    pub src: [Vgpr; 4],
    /// The first two sources hold two 16-bit components each.
    pub compressed: bool,
    pub done: bool,
    /// EXEC says which pixels live.
    pub valid_mask: bool,
}

impl ExportInst {
    /// The register that holds a component, if that is enabled.
    pub fn component(&self, index: usize) -> Option<Vgpr> {
        (self.enable >> index & 1 != 0).then(|| self.src[index >> u8::from(self.compressed)])
    }
}
