//! The sampler descriptor (S#).

use super::field::{Field, level_of_detail, sampler as field};
use crate::program::Isa;

/// How neighbouring texels or levels combine. Its value, `as i32`, is the `VkFilter` and the
/// `VkSamplerMipmapMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// The nearest two on each axis are weighted.
    Linear,
}

/// What a coordinate outside the image reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AddressMode {
    /// The image repeats.
    Wrap,
    /// The image repeats, every other copy mirrored.
    Mirror,
    /// The texel at the edge.
    ClampToEdge,
    /// Mirrored about zero, then as `ClampToEdge`.
    MirrorOnceToEdge,
    /// The coordinate stops at the edge, where a linear filter sees half of the border.
    ClampToHalfBorder,
    /// Mirrored about zero, then as `ClampToHalfBorder`.
    MirrorOnceToHalfBorder,
    /// The border colour.
    ClampToBorder,
    /// Mirrored about zero, then as `ClampToBorder`.
    MirrorOnceToBorder,
}

impl AddressMode {
    /// The nearest `VkSamplerAddressMode`. Vulkan has no half border and no mirrored border, so
    /// those modes read the edge.
    pub fn vulkan(self) -> i32 {
        match self {
            Self::Wrap => 0,
            Self::Mirror => 1,
            Self::ClampToEdge | Self::ClampToHalfBorder => 2,
            Self::ClampToBorder => 3,
            Self::MirrorOnceToEdge | Self::MirrorOnceToHalfBorder | Self::MirrorOnceToBorder => 4,
        }
    }
}

/// When a depth comparison passes. Its value, `as i32`, is the `VkCompareOp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CompareOp {
    /// Never.
    Never,
    /// The reference is less than the texel.
    Less,
    /// The reference equals the texel.
    Equal,
    /// The reference is at most the texel.
    LessOrEqual,
    /// The reference is greater than the texel.
    Greater,
    /// The reference differs from the texel.
    NotEqual,
    /// The reference is at least the texel.
    GreaterOrEqual,
    /// Always.
    Always,
}

/// What a filter makes of its texels. Its value, `as i32`, is the `VkSamplerReductionMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// Their weighted average.
    Average,
    /// The least of each component.
    Min,
    /// The greatest of each component.
    Max,
}

/// The colour outside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BorderColor {
    /// (0, 0, 0, 0).
    TransparentBlack,
    /// (0, 0, 0, 1).
    OpaqueBlack,
    /// (1, 1, 1, 1).
    OpaqueWhite,
    /// This entry of the guest's border colour table (`TA_BC_BASE_ADDR`).
    Table(u32),
}

/// A sampler descriptor (S#).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerDescriptor {
    isa: Isa,
    words: [u32; 4],
}

impl SamplerDescriptor {
    /// Wraps a descriptor's words.
    #[inline]
    pub const fn new(isa: Isa, words: [u32; 4]) -> Self {
        Self { isa, words }
    }

    #[inline]
    pub(crate) fn get(&self, field: Field) -> u32 {
        field.get(self.isa, &self.words)
    }

    #[inline]
    fn planar_filter(&self, field: Field) -> Filter {
        if self.get(field) & 1 == 0 { Filter::Nearest } else { Filter::Linear }
    }

    #[inline]
    fn optional_filter(&self, field: Field) -> Option<Filter> {
        match self.get(field) {
            0 => None,
            1 => Some(Filter::Nearest),
            _ => Some(Filter::Linear),
        }
    }

    /// The descriptor as the guest wrote it.
    #[inline]
    pub const fn words(&self) -> [u32; 4] {
        self.words
    }

    /// The filter for magnification.
    #[inline]
    pub fn mag_filter(&self) -> Filter {
        self.planar_filter(field::MAG_FILTER)
    }

    /// The filter for minification.
    #[inline]
    pub fn min_filter(&self) -> Filter {
        self.planar_filter(field::MIN_FILTER)
    }

    /// The filter between the slices of a volume, if it is not that of the other two axes.
    #[inline]
    pub fn depth_filter(&self) -> Option<Filter> {
        self.optional_filter(field::Z_FILTER)
    }

    /// The filter between mip levels. Without one, only the view's first level is read.
    #[inline]
    pub fn mip_filter(&self) -> Option<Filter> {
        self.optional_filter(field::MIP_FILTER)
    }

    /// The greatest ratio of anisotropy, from 1 (off) to 16.
    #[inline]
    pub fn max_anisotropy(&self) -> u32 {
        let anisotropic = (self.get(field::MAG_FILTER) | self.get(field::MIN_FILTER)) & 2 != 0;
        if anisotropic { 1 << self.get(field::MAX_ANISO_RATIO).min(4) } else { 1 }
    }

    /// The address mode of each axis.
    #[inline]
    pub fn address_modes(&self) -> [AddressMode; 3] {
        use AddressMode::*;
        const MODES: [AddressMode; 8] = [
            Wrap,
            Mirror,
            ClampToEdge,
            MirrorOnceToEdge,
            ClampToHalfBorder,
            MirrorOnceToHalfBorder,
            ClampToBorder,
            MirrorOnceToBorder,
        ];
        [field::CLAMP_X, field::CLAMP_Y, field::CLAMP_Z].map(|axis| MODES[self.get(axis) as usize])
    }

    /// The depth comparison. The instruction, not the sampler, says whether one is made.
    #[inline]
    pub fn compare_op(&self) -> CompareOp {
        use CompareOp::*;
        let ops = [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always];
        ops[self.get(field::DEPTH_COMPARE) as usize]
    }

    /// What a filter makes of its texels.
    #[inline]
    pub fn reduction(&self) -> Reduction {
        match self.get(field::FILTER_MODE) {
            1 => Reduction::Min,
            2 => Reduction::Max,
            _ => Reduction::Average,
        }
    }

    /// The colour outside the image.
    #[inline]
    pub fn border_color(&self) -> BorderColor {
        match self.get(field::BORDER_COLOR_TYPE) {
            0 => BorderColor::TransparentBlack,
            1 => BorderColor::OpaqueBlack,
            2 => BorderColor::OpaqueWhite,
            _ => BorderColor::Table(self.get(field::BORDER_COLOR_INDEX)),
        }
    }

    /// The least level of detail, counted from the view's first level.
    #[inline]
    pub fn min_lod(&self) -> f32 {
        level_of_detail(self.get(field::MIN_LOD).cast_signed())
    }

    /// The greatest level of detail, counted from the view's first level.
    #[inline]
    pub fn max_lod(&self) -> f32 {
        level_of_detail(self.get(field::MAX_LOD).cast_signed())
    }

    /// What is added to the level of detail.
    #[inline]
    pub fn lod_bias(&self) -> f32 {
        let unused = 32 - field::LOD_BIAS.bits(self.isa).width;
        level_of_detail(self.get(field::LOD_BIAS).cast_signed() << unused >> unused)
    }

    /// Whether coordinates count texels rather than run from 0 to 1.
    #[inline]
    pub fn is_unnormalized(&self) -> bool {
        self.get(field::FORCE_UNNORMALIZED) != 0
    }

    /// Whether filtering crosses the edges between a cube's faces.
    #[inline]
    pub fn is_seamless(&self) -> bool {
        self.get(field::DISABLE_CUBE_WRAP) == 0
    }

    /// Whether texels are decoded as sRGB, if the sampler overrides the image's format.
    #[inline]
    pub fn srgb_override(&self) -> Option<bool> {
        if self.get(field::SKIP_DEGAMMA) != 0 {
            return Some(false);
        }
        (self.get(field::FORCE_DEGAMMA) != 0).then_some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_a_busy_sampler() {
        let words = [0x5010_b7d1, 0x00c4_0080, 0x09e0_3e80, 0xc000_0007];
        for isa in [Isa::Gcn2, Isa::Rdna2] {
            let sampler = SamplerDescriptor::new(isa, words);
            assert_eq!(sampler.address_modes().map(AddressMode::vulkan), [1, 2, 4]);
            assert_eq!(
                (sampler.mag_filter(), sampler.min_filter()),
                (Filter::Nearest, Filter::Linear)
            );
            assert_eq!(sampler.depth_filter(), Some(Filter::Nearest));
            assert_eq!(sampler.mip_filter(), Some(Filter::Linear));
            assert_eq!(sampler.max_anisotropy(), 8);
            assert_eq!(sampler.compare_op(), CompareOp::LessOrEqual);
            assert_eq!(sampler.reduction(), Reduction::Max);
            assert_eq!(sampler.border_color(), BorderColor::Table(7));
            assert_eq!(
                [sampler.min_lod(), sampler.max_lod(), sampler.lod_bias()],
                [0.5, 12.25, -1.5]
            );
            assert!(sampler.is_unnormalized() && !sampler.is_seamless());
            assert_eq!(sampler.srgb_override(), Some(true));
        }
    }

    #[test]
    fn anisotropy_needs_an_anisotropic_filter() {
        let sampler = SamplerDescriptor::new(Isa::Rdna2, [4 << 9, 0, 0x0050_0000, 0]);
        assert_eq!((sampler.max_anisotropy(), sampler.mip_filter()), (1, None));
    }
}
