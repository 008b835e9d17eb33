//! Rendering at a multiple of the guest's resolution.

use crate::{DescriptorSource, Error, ErrorKind, Phase};

/// Which of the host's targets and images are larger than the guest's, and by how much.
///
/// The shader still sees the guest's positions and sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ResolutionScale {
    /// The multiple of both width and height, from 1 to 8.
    pub factor: u32,
    /// A pixel shader's targets are scaled.
    pub targets: bool,
    /// Bit n says that the image at n in [`Resolved::images`](crate::Resolved::images) is scaled.
    pub images: u128,
}

impl ResolutionScale {
    const MAX_FACTOR: u32 = 8;

    /// Scaled targets, and no scaled image.
    pub const fn new(factor: u32) -> Self {
        Self { factor, targets: true, images: 0 }
    }

    pub(crate) fn check(self) -> Result<(), Error> {
        if (1..=Self::MAX_FACTOR).contains(&self.factor) {
            return Ok(());
        }
        let reason =
            format!("a resolution scale is 1 to {}, not {}", Self::MAX_FACTOR, self.factor);
        Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason))
    }

    pub(crate) const fn of_targets(self) -> u32 {
        if self.targets { self.factor } else { 1 }
    }

    pub(crate) const fn of_image(self, source: DescriptorSource) -> u32 {
        match source {
            DescriptorSource::Resolved(at @ ..128) if self.images >> at & 1 != 0 => self.factor,
            _ => 1,
        }
    }
}

impl Default for ResolutionScale {
    fn default() -> Self {
        Self::new(1)
    }
}
