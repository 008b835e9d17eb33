//! The image descriptor (T#).

use super::field::{Field, image as field, level_of_detail};
use super::{Format, Swizzle};
use crate::program::Isa;

/// The shape of a guest image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageType {
    /// A row of texels.
    D1 = 8,
    /// A rectangle.
    D2,
    /// A volume.
    D3,
    /// One or more cubes of six layers each.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of rectangles.
    D2Array,
    /// A multisampled rectangle.
    D2Multisampled,
    /// Layers of multisampled rectangles.
    D2MultisampledArray,
}

impl ImageType {
    /// In the order of their numbers, which is also that of an RDNA instruction's `dim`.
    pub(crate) const ALL: [Self; 8] = {
        use ImageType::*;
        [D1, D2, D3, Cube, D1Array, D2Array, D2Multisampled, D2MultisampledArray]
    };

    /// Decodes a T#'s type field. Values below 8 are buffers or reserved.
    #[inline]
    pub(crate) fn decode(field: u32) -> Option<Self> {
        Self::ALL.get(field.wrapping_sub(Self::D1 as u32) as usize).copied()
    }

    /// How many coordinates an instruction gives, with the face, layer and sample.
    pub(crate) fn coordinates(self) -> u8 {
        self.axes() + u8::from(self.is_layered()) + u8::from(self.is_multisampled())
    }

    /// How many of them have derivatives.
    pub(crate) fn axes(self) -> u8 {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    /// Whether an image of this type has layers. A cube's faces are layers.
    #[inline]
    pub fn is_layered(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MultisampledArray)
    }

    /// Whether an image of this type has samples in place of mip levels.
    #[inline]
    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::D2Multisampled | Self::D2MultisampledArray)
    }
}

/// The type of a host image view. Its value, `as i32`, is the `VkImageViewType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewType {
    /// A row of texels.
    D1,
    /// A rectangle.
    D2,
    /// A volume.
    D3,
    /// One cube.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of rectangles.
    D2Array,
    /// Several cubes.
    CubeArray,
}

impl ViewType {
    /// How many axes a level has. Those of a cube are its faces'.
    pub(crate) fn axes(self) -> usize {
        match self {
            Self::D1 | Self::D1Array => 1,
            Self::D3 => 3,
            _ => 2,
        }
    }

    /// Whether coordinates end with the number of a layer or of a cube.
    pub(crate) fn is_array(self) -> bool {
        matches!(self, Self::D1Array | Self::D2Array | Self::CubeArray)
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::Cube | Self::CubeArray)
    }
}

/// For each face of a cube, the axis and the sign of its s, its t and its outward direction.
pub(crate) const CUBE_FACES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// An image descriptor (T#).
///
/// It describes an image and a view of some of its levels and layers. Untiling the texels is the
/// host's job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageDescriptor {
    isa: Isa,
    words: [u32; 8],
}

impl ImageDescriptor {
    /// Wraps the words of a 256-bit descriptor.
    #[inline]
    pub const fn new(isa: Isa, words: [u32; 8]) -> Self {
        Self { isa, words }
    }

    /// Wraps the words of a 128-bit descriptor, whose upper half reads as zero.
    #[inline]
    pub const fn new_128(isa: Isa, [a, b, c, d]: [u32; 4]) -> Self {
        Self::new(isa, [a, b, c, d, 0, 0, 0, 0])
    }

    #[inline]
    pub(crate) fn get(&self, field: Field) -> u32 {
        field.get(self.isa, &self.words)
    }

    #[inline]
    fn is(&self, test: impl FnOnce(ImageType) -> bool) -> bool {
        self.image_type().is_some_and(test)
    }

    /// The descriptor as the guest wrote it.
    #[inline]
    pub const fn words(&self) -> [u32; 8] {
        self.words
    }

    /// Whether no image is bound: the type is not an image's, or the format is zero.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.image_type().is_none() || self.get(field::FORMAT) == 0
    }

    /// The guest address of the texels, a multiple of 256.
    #[inline]
    pub fn address(&self) -> u64 {
        u64::from(self.get(field::BASE_HIGH)) << 40 | u64::from(self.get(field::BASE_LOW)) << 8
    }

    /// The image's shape, unless the words are not an image's.
    #[inline]
    pub fn image_type(&self) -> Option<ImageType> {
        ImageType::decode(self.get(field::TYPE))
    }

    /// The host view that has the descriptor's shape. A shader's binding may ask for another.
    #[inline]
    pub fn view_type(&self) -> Option<ViewType> {
        Some(match self.image_type()? {
            ImageType::D1 => ViewType::D1,
            ImageType::D2 | ImageType::D2Multisampled => ViewType::D2,
            ImageType::D3 => ViewType::D3,
            ImageType::Cube if self.layer_count() > 6 => ViewType::CubeArray,
            ImageType::Cube => ViewType::Cube,
            ImageType::D1Array => ViewType::D1Array,
            ImageType::D2Array | ImageType::D2MultisampledArray => ViewType::D2Array,
        })
    }

    /// The format of a texel, unless it is null or reserved.
    #[inline]
    pub fn format(&self) -> Option<Format> {
        Format::decode(self.isa, self.get(field::FORMAT), self.get(field::NUMBER_FORMAT))
    }

    /// Which of the guest format's components x, y, z and w come from.
    #[inline]
    pub fn dst_sel(&self) -> [Swizzle; 4] {
        Swizzle::decode(self.get(field::DST_SEL))
    }

    /// The component mapping that gives [`dst_sel`](Self::dst_sel) on a view of the format's
    /// [Vulkan equivalent](Format::vulkan).
    #[inline]
    pub fn view_swizzle(&self) -> [Swizzle; 4] {
        let dst_sel = self.dst_sel();
        self.format().map_or(dst_sel, |format| format.view_swizzle(dst_sel))
    }

    /// The width, height and depth of level 0, in texels. An axis that the type lacks is 1.
    ///
    /// An RDNA2 view of some slices of a 3D image tells only the least depth that has them.
    #[inline]
    pub fn size(&self) -> [u32; 3] {
        let low_width = field::WIDTH_LOW.bits(self.isa).width;
        let width = self.get(field::WIDTH_HIGH) << low_width | self.get(field::WIDTH_LOW);
        let [height, depth] = match self.image_type() {
            Some(ImageType::D1 | ImageType::D1Array) => [0, 0],
            Some(ImageType::D3) if self.get(field::SLICES) != 0 => {
                [self.get(field::HEIGHT), ((self.get(field::DEPTH) + 1) << self.base_level()) - 1]
            }
            Some(ImageType::D3) => [self.get(field::HEIGHT), self.get(field::DEPTH)],
            _ => [self.get(field::HEIGHT), 0],
        };
        [width + 1, height + 1, depth + 1]
    }

    /// The view's first mip level.
    #[inline]
    pub fn base_level(&self) -> u32 {
        if self.is(ImageType::is_multisampled) { 0 } else { self.get(field::BASE_LEVEL) }
    }

    /// How many mip levels the view has: at least 1.
    #[inline]
    pub fn level_count(&self) -> u32 {
        if self.is(ImageType::is_multisampled) {
            return 1;
        }
        self.get(field::LAST_LEVEL).saturating_sub(self.get(field::BASE_LEVEL)) + 1
    }

    /// How many mip levels the whole image has. GCN2 tells only of those up to the view's last.
    #[inline]
    pub fn image_level_count(&self) -> u32 {
        if self.is(ImageType::is_multisampled) {
            return 1;
        }
        (self.get(field::MAX_MIP) + 1).max(self.base_level() + self.level_count())
    }

    /// The view's first layer.
    #[inline]
    pub fn base_layer(&self) -> u32 {
        if self.image_type() == Some(ImageType::D3) { 0 } else { self.get(field::BASE_ARRAY) }
    }

    /// How many layers the view has: at least 1. A cube counts as six.
    #[inline]
    pub fn layer_count(&self) -> u32 {
        if !self.is(ImageType::is_layered) {
            return 1;
        }
        self.get(field::LAST_ARRAY).saturating_sub(self.get(field::BASE_ARRAY)) + 1
    }

    /// The number of samples in a texel.
    #[inline]
    pub fn samples(&self) -> u32 {
        if self.is(ImageType::is_multisampled) { 1 << self.get(field::LAST_LEVEL) } else { 1 }
    }

    /// The least level of detail that sampling may use, counted from the image's level 0.
    #[inline]
    pub fn min_lod(&self) -> f32 {
        level_of_detail(self.get(field::MIN_LOD).cast_signed())
    }

    /// How the texels are tiled: `TILING_INDEX` on GCN2, `SW_MODE` on RDNA2.
    #[inline]
    pub fn tiling(&self) -> u32 {
        self.get(field::TILING)
    }

    /// The length of a row of level 0 in texels. On RDNA2 it follows from the width and tiling.
    #[inline]
    pub fn pitch(&self) -> Option<u32> {
        (self.isa != Isa::Rdna2).then(|| self.get(field::PITCH) + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Mesa's descriptors for one image: an 8×8 half-float cube with two levels.
    #[test]
    fn both_generations_describe_the_same_cube() {
        let gcn2 = [0x1310, 0x1cc0_0000, 0x4001_c007, 0xb281_0fac, 0xe000, 0xa000, 0, 0];
        let rdna2 = [0x1310, 0xc470_0000, 0x8001_c001, 0xb001_0fac, 5, 0x40_0010, 0, 0];
        for (isa, words, pitch) in [(Isa::Gcn2, gcn2, Some(8)), (Isa::Rdna2, rdna2, None)] {
            let image = ImageDescriptor::new(isa, words);
            assert_eq!(
                (image.address(), image.size(), image.pitch()),
                (0x13_1000, [8, 8, 1], pitch)
            );
            assert_eq!(image.view_type(), Some(ViewType::Cube));
            assert_eq!(image.format().unwrap().vulkan().unwrap().name(), "R16G16B16A16_SFLOAT");
            assert_eq!(
                (image.base_level(), image.level_count(), image.image_level_count()),
                (0, 2, 2)
            );
            assert_eq!((image.base_layer(), image.layer_count(), image.samples()), (0, 6, 1));
            assert!(!image.is_null());
        }
    }

    #[test]
    fn rdna2_depth_field_depends_on_the_type() {
        let shape = |image_type: ImageType| {
            let words = [0, 0xc4d0_0000, 0x8000_c001, (image_type as u32) << 28, 0x2_000d, 0, 0, 0];
            let image = ImageDescriptor::new(Isa::Rdna2, words);
            (image.size(), image.layer_count(), image.view_type().unwrap())
        };
        assert_eq!(shape(ImageType::D1), ([8, 1, 1], 1, ViewType::D1));
        assert_eq!(shape(ImageType::D2), ([8, 4, 1], 1, ViewType::D2));
        assert_eq!(shape(ImageType::D3), ([8, 4, 14], 1, ViewType::D3));
        assert_eq!(shape(ImageType::D2Array), ([8, 4, 1], 12, ViewType::D2Array));
        assert_eq!(shape(ImageType::Cube), ([8, 4, 1], 12, ViewType::CubeArray));
    }

    #[test]
    fn last_level_of_a_multisampled_image_counts_samples() {
        let image = ImageDescriptor::new_128(Isa::Gcn2, [0, 0x00a1_8000, 0, 0xe002_0fac]);
        assert_eq!((image.samples(), image.level_count(), image.min_lod()), (4, 1, 1.5));
    }

    #[test]
    fn zeros_and_buffers_are_null() {
        assert!(ImageDescriptor::new(Isa::Gcn2, [0; 8]).is_null());
        assert!(ImageDescriptor::new_128(Isa::Rdna2, [0, 1 << 20, 4, 0x3101_6fac]).is_null());
    }
}
