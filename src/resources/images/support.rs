//! What desktop devices can do with the Vulkan equivalent of a format.

use std::sync::LazyLock;

use crate::descriptor::{Encoding, Format, NumberKind};

#[derive(Clone, Copy, Default)]
pub struct Support {
    pub samples: bool,
    pub compares: bool,
    /// It is one of Vulkan's basic or extended storage formats.
    pub stores: bool,
}

/// By a format's code. Each image of each draw asks, so the rules are applied beforehand.
static SUPPORT: LazyLock<[Support; Format::CODES]> = LazyLock::new(|| {
    std::array::from_fn(|code| Format::from_code(code as u16).map(by_rule).unwrap_or_default())
});

impl Support {
    #[inline]
    pub fn of(format: Format) -> Self {
        SUPPORT[usize::from(format.code())]
    }
}

fn by_rule(format: Format) -> Support {
    let last_width = format.components().last().map(|component| component.width);
    let rare = match format.kind() {
        NumberKind::Uscaled | NumberKind::Sscaled => true,
        NumberKind::Snorm | NumberKind::Sint => last_width == Some(2),
        _ => format.block_bytes() == 1 && last_width == Some(4),
    };
    let needs_more = matches!(format.encoding(), Encoding::DepthStencil | Encoding::Subsampled);
    let samples = format.vulkan().is_some() && !needs_more && !rare;
    let is_plain = format.encoding() == Encoding::Plain;
    Support {
        samples,
        compares: is_plain && format.vulkan_depth().is_some(),
        stores: samples
            && is_plain
            && format.kind() != NumberKind::Srgb
            && format.block_bytes() != 12
            && format.components().all(|component| component.width >= 8 || component.offset == 30),
    }
}
