//! The immediates of the guest's graphics operations.

use super::{Derivative, Sampling, Varying};
use crate::NumericClass;

/// One range of byte addresses for all that a hull program writes about a patch. LDS comes first.
pub struct PatchMemory;

impl PatchMemory {
    /// Where the patch's part of the off-chip ring starts.
    pub const OFF_CHIP: u32 = 64 << 10;
    /// Where its part of the factor ring does.
    pub const FACTORS: u32 = Self::BYTES - 256;
    pub const BYTES: u32 = 128 << 10;

    /// The output of a local program that has the bytes from one of its vertices to the next.
    pub const fn stride() -> Varying {
        Varying::location(0, NumericClass::Uint, 1)
    }
}

/// Where an export goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportTarget {
    Color(u8),
    Depth,
    Null,
    Position(u8),
    Primitive,
    Parameter(u8),
}

/// The immediate of `export`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    pub target: ExportTarget,
    /// A bit for each component that is sent.
    pub mask: u8,
    /// Each component is the low half of its word, and the high half is open.
    pub compressed: bool,
    /// A bit for each compressed component that is instead an f32, yet to be rounded toward zero.
    pub unrounded: u8,
}

impl Export {
    pub fn to_immediate(self) -> u64 {
        let (kind, index) = match self.target {
            ExportTarget::Color(index) => (0, index),
            ExportTarget::Depth => (1, 0),
            ExportTarget::Null => (2, 0),
            ExportTarget::Position(index) => (3, index),
            ExportTarget::Primitive => (4, 0),
            ExportTarget::Parameter(index) => (5, index),
        };
        u64::from_le_bytes([
            index,
            kind,
            self.mask,
            self.compressed.into(),
            self.unrounded,
            0,
            0,
            0,
        ])
    }

    pub fn from_immediate(imm: u64) -> Self {
        let [index, kind, mask, compressed, unrounded, ..] = imm.to_le_bytes();
        let target = match kind {
            0 => ExportTarget::Color(index),
            1 => ExportTarget::Depth,
            2 => ExportTarget::Null,
            3 => ExportTarget::Position(index),
            4 => ExportTarget::Primitive,
            _ => ExportTarget::Parameter(index),
        };
        Self { target, mask, compressed: compressed != 0, unrounded }
    }
}

/// A pair of barycentric coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weights {
    /// In screen space, without perspective correction.
    pub linear: bool,
    pub sampling: Sampling,
}

impl Weights {
    const fn code(self) -> u8 {
        (self.sampling as u8) << 1 | self.linear as u8
    }

    const fn from_code(code: u8) -> Self {
        let samplings = [Sampling::Center, Sampling::Centroid, Sampling::Sample];
        Self { linear: code & 1 != 0, sampling: samplings[(code >> 1) as usize % 3] }
    }
}

/// The immediate of `pixel_input`: a vector register at entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelInput {
    /// I, then J: the weight of the second vertex and of the third.
    Barycentric(Weights, u8),
    /// I/W, J/W, then 1/W, at the centre.
    PullModel(u8),
    /// X, Y, Z, then W.
    Position(u8),
    FrontFace,
    /// The kind of primitive, the sample and the layer.
    Ancillary,
    Coverage,
    /// X and Y as 16-bit integers.
    FixedPosition,
}

impl PixelInput {
    pub fn to_immediate(self) -> u64 {
        let (kind, component) = match self {
            Self::Barycentric(weights, component) => (weights.code(), component),
            Self::PullModel(component) => (6, component),
            Self::Position(component) => (7, component),
            Self::FrontFace => (8, 0),
            Self::Ancillary => (9, 0),
            Self::Coverage => (10, 0),
            Self::FixedPosition => (11, 0),
        };
        u64::from(kind << 4 | component)
    }

    pub const fn from_immediate(imm: u64) -> Self {
        let component = imm as u8 & 3;
        match imm as u8 >> 4 {
            code @ ..6 => Self::Barycentric(Weights::from_code(code), component),
            6 => Self::PullModel(component),
            7 => Self::Position(component),
            8 => Self::FrontFace,
            9 => Self::Ancillary,
            10 => Self::Coverage,
            _ => Self::FixedPosition,
        }
    }
}

/// What is read of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// P0, P10, then P20: the value at the first vertex, and how it differs at the other two.
    Vertex(u8),
    Interpolated(Weights),
}

/// The immediate of `attribute` and `interpolate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// Below 32.
    pub index: u8,
    pub channel: u8,
    /// The channel is two f16, of which this one is read as an f32.
    pub half: Option<u8>,
    pub term: Term,
}

impl Attribute {
    pub fn to_immediate(self) -> u64 {
        let term = match self.term {
            Term::Vertex(vertex) => vertex,
            Term::Interpolated(weights) => 3 + weights.code(),
        };
        let half = self.half.map_or(0, |half| half + 1);
        u32::from_le_bytes([self.channel, self.index, term, half]).into()
    }

    pub fn from_immediate(imm: u64) -> Self {
        let [channel, index, term, half, ..] = imm.to_le_bytes();
        let term = match term {
            ..3 => Term::Vertex(term),
            _ => Term::Interpolated(Weights::from_code(term - 3)),
        };
        Self { index, channel, half: half.checked_sub(1), term }
    }
}

impl Derivative {
    /// The one that is the difference of two `quad_permute`s of a value.
    pub(super) const fn between(minuend: u64, subtrahend: u64) -> Option<Self> {
        match (minuend, subtrahend) {
            (0b01_01_01_01, 0) => Some(Self::CoarseX),
            (0b10_10_10_10, 0) => Some(Self::CoarseY),
            (0b11_11_01_01, 0b10_10_00_00) => Some(Self::FineX),
            (0b11_10_11_10, 0b01_00_01_00) => Some(Self::FineY),
            _ => None,
        }
    }
}

/// The immediate of `vertex_input` and `draw_input`: a register at a vertex program's entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexInput {
    Vertex,
    Instance,
    /// The instance, divided by the first step rate and by the second.
    Stepped0,
    Stepped1,
    /// The two words that name the vertices of an NGG lane's primitive.
    Indices0,
    Indices1,
    BaseVertex,
    BaseInstance,
    DrawIndex,
}

impl VertexInput {
    pub const fn to_immediate(self) -> u64 {
        self as u64
    }

    pub const fn from_immediate(imm: u64) -> Self {
        match imm {
            0 => Self::Vertex,
            1 => Self::Instance,
            2 => Self::Stepped0,
            3 => Self::Stepped1,
            4 => Self::Indices0,
            5 => Self::Indices1,
            6 => Self::BaseVertex,
            7 => Self::BaseInstance,
            _ => Self::DrawIndex,
        }
    }
}
