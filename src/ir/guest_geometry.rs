//! The immediates of the operations of geometry programs and of stream-out.

use super::Capture;

/// The immediate of `geometry_input`: what a lane knows of its primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeometryInput {
    PrimitiveId,
    Invocation,
    /// Which of its NGG group's vertices is at a corner.
    Corner(u8),
}

impl GeometryInput {
    pub fn to_immediate(self) -> u64 {
        match self {
            Self::PrimitiveId => 0,
            Self::Invocation => 1,
            Self::Corner(corner) => 2 + u64::from(corner),
        }
    }

    pub const fn from_immediate(imm: u64) -> Self {
        match imm {
            0 => Self::PrimitiveId,
            1 => Self::Invocation,
            _ => Self::Corner(imm as u8 - 2),
        }
    }
}

/// The immediate of `group_size`: what an NGG group has a number of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupSize {
    Vertices,
    /// Each instance of a geometry shader counts as one.
    Primitives,
    Waves,
}

impl GroupSize {
    pub const fn from_immediate(imm: u64) -> Self {
        [Self::Vertices, Self::Primitives, Self::Waves][imm as usize % 3]
    }
}

/// The immediate of `capture`. Immediates sort by stream, then by buffer and offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StreamPlace {
    pub stream: u8,
    /// Its offset and its stride have 16 bits.
    pub capture: Capture,
}

impl StreamPlace {
    pub fn to_immediate(self) -> u64 {
        let Capture { buffer, offset, stride } = self.capture;
        u64::from(u32::from(self.stream) << 8 | buffer) << 32 | u64::from(offset << 16 | stride)
    }

    pub const fn from_immediate(imm: u64) -> Self {
        let (buffer, offset, stride) =
            ((imm >> 32) as u32 & 0xff, imm as u32 >> 16, imm as u32 & 0xffff);
        Self { stream: (imm >> 40) as u8, capture: Capture { buffer, offset, stride } }
    }
}
