//! The immediate of `guest_image_read` and `guest_image_write`.

use super::{AtomicOp, Update};

/// What a guest's image instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageAction {
    Load,
    /// One component of four samples.
    LoadSamples,
    Store,
    Atomic(Update),
    Sample,
    Gather,
    /// One component of four texels in a row.
    GatherRow,
    /// The level of detail that a sample would use.
    QueryLevel,
}

impl ImageAction {
    const PLAIN: [Self; 7] = [
        Self::Load,
        Self::LoadSamples,
        Self::Store,
        Self::Sample,
        Self::Gather,
        Self::GatherRow,
        Self::QueryLevel,
    ];

    pub const fn has_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::Gather | Self::GatherRow | Self::QueryLevel)
    }

    pub const fn writes(self) -> bool {
        matches!(self, Self::Store | Self::Atomic(_))
    }

    fn code(self) -> u64 {
        match self {
            Self::Atomic(update) => 32 | update.code(),
            _ => Self::PLAIN.iter().take_while(|&&other| other != self).count() as u64,
        }
    }

    fn from_code(code: u64) -> Self {
        match code & 32 {
            0 => Self::PLAIN[code as usize % Self::PLAIN.len()],
            _ => Self::Atomic(Update::from_code(code)),
        }
    }
}

/// A variation of an image instruction. The first six add to its address, in this order, with the
/// coordinates before the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageOption {
    /// Three floats: the vector that the cube coordinates were made from.
    Direction,
    Offset,
    Bias,
    Compare,
    Gradients,
    Level,
    /// The least level of detail, in place of `Level`.
    Clamp,
    LevelZero,
    /// Where the instruction leaves the shape to the T#: the address has a layer.
    Layered,
    Unnormalized,
    HalfAddress,
    HalfGradients,
    HalfData,
    /// The data are a texel's words, or for an atomic, two of them.
    Words,
    /// A texel smaller than a word is sign-extended.
    Signed,
    Coherent,
}

/// All that an image instruction says besides its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageForm {
    pub action: ImageAction,
    /// The T# type that the address is laid out for, or 0 if that is the T#'s own.
    pub layout: u8,
    /// A bit for each component that moves.
    pub mask: u8,
    /// A bit for each [`ImageOption`].
    pub options: u16,
}

impl ImageForm {
    pub const fn has(self, option: ImageOption) -> bool {
        self.options >> option as u8 & 1 != 0
    }

    pub const fn set(&mut self, option: ImageOption, on: bool) {
        self.options = self.options & !(1 << option as u8) | (on as u16) << option as u8;
    }

    /// Whether it leaves its level of detail to the hardware.
    pub fn is_implicit(self) -> bool {
        use ImageOption::*;
        self.action.has_sampler()
            && ![Level, LevelZero, Gradients].into_iter().any(|it| self.has(it))
    }

    /// The numbers of the components that move.
    pub fn components(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |at| self.mask >> at & 1 != 0)
    }

    /// Leaves out all that has no bearing on which view the instruction needs.
    pub fn usage(self) -> Self {
        use ImageOption::*;
        let (action, relevant): (_, &[_]) = match self.action {
            ImageAction::Load | ImageAction::LoadSamples => {
                (ImageAction::Load, &[Layered, Words, Level, Coherent])
            }
            ImageAction::Store => (ImageAction::Store, &[Layered, Words, Level]),
            ImageAction::Atomic(_) => {
                (ImageAction::Atomic(Update::Native(AtomicOp::Swap)), &[Layered, Words])
            }
            _ => (ImageAction::Sample, &[Layered, Compare]),
        };
        let relevant = relevant.iter().fold(0, |all, &option| all | 1 << option as u8);
        Self { action, layout: self.layout, mask: 0, options: self.options & relevant }
    }

    pub fn to_immediate(self) -> u64 {
        self.action.code()
            | u64::from(self.layout) << 8
            | u64::from(self.mask) << 12
            | u64::from(self.options) << 16
    }

    pub fn from_immediate(imm: u64) -> Self {
        Self {
            action: ImageAction::from_code(imm & 63),
            layout: (imm >> 8 & 15) as u8,
            mask: (imm >> 12 & 15) as u8,
            options: (imm >> 16) as u16,
        }
    }
}
