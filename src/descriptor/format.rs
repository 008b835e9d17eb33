//! The formats of buffer elements and texels.

use std::fmt;

use super::format_table::{ALIASES, DATA_FORMATS, DataFormat};
use crate::program::Isa;

/// How a component's bits are read. The values are GCN2's number formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NumberKind {
    Unorm = 0,
    Snorm = 1,
    Uscaled = 2,
    Sscaled = 3,
    Uint = 4,
    Sint = 5,
    /// `(2x + 1) / (2^n - 1)`, as in old OpenGL. GCN2 only.
    SnormNoZero = 6,
    /// Components of 10 and 11 bits have no sign.
    Float = 7,
    /// As `Unorm`, then the sRGB curve on all but the fourth component.
    Srgb = 9,
    /// The last four are [biased](Self::unbiased), and only GCN2's images have them.
    Ubnorm = 10,
    UbnormNoZero = 11,
    Ubint = 12,
    Ubscaled = 13,
}

impl NumberKind {
    const fn decode(number_format: u32) -> Option<Self> {
        Some(match number_format {
            0 => Self::Unorm,
            1 => Self::Snorm,
            2 => Self::Uscaled,
            3 => Self::Sscaled,
            4 => Self::Uint,
            5 => Self::Sint,
            6 => Self::SnormNoZero,
            7 => Self::Float,
            9 => Self::Srgb,
            10 => Self::Ubnorm,
            11 => Self::UbnormNoZero,
            12 => Self::Ubint,
            13 => Self::Ubscaled,
            _ => return None,
        })
    }

    /// For a kind whose zero lies halfway up, the one that reads the same with the top bit flipped.
    pub(crate) const fn unbiased(self) -> Option<Self> {
        match self {
            Self::Ubnorm => Some(Self::Snorm),
            Self::UbnormNoZero => Some(Self::SnormNoZero),
            Self::Ubint => Some(Self::Sint),
            Self::Ubscaled => Some(Self::Sscaled),
            _ => None,
        }
    }
}

/// How the bits of an element or block make components.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    /// Each component has its own bits.
    Plain,
    /// Three mantissas, with their exponent in the top five bits.
    SharedExponent,
    /// Depth, and a stencil value that is an integer whatever the number kind.
    DepthStencil,
    /// Two texels that share their first and third components.
    Subsampled,
    /// Eight texels in a byte.
    Bitmap,
    /// BC1 to BC7: 4×4 texels.
    Compressed(u8),
    /// For each sample of a multisampled texel, the fragment that holds its colour.
    Fmask,
}

/// Where a component lies in its element, in bits from the lowest of the first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Component {
    pub(crate) offset: u32,
    pub(crate) width: u32,
}

/// The type in which a shader sees the components of a format, an input or an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NumericClass {
    /// Floats, also for normalised and scaled formats.
    Float,
    /// Unsigned integers.
    Uint,
    /// Signed integers.
    Sint,
}

/// Where one component of a result comes from. Its value, `as i32`, is the `VkComponentSwizzle`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Swizzle {
    /// The constant 0.
    Zero = 1,
    /// The constant 1.
    One,
    /// The format's first component, or red.
    X,
    /// The second, or green.
    Y,
    /// The third, or blue.
    Z,
    /// The fourth, or alpha.
    W,
}

impl Swizzle {
    pub(crate) const IDENTITY: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    /// Decodes the four `DST_SEL` fields. The two reserved values read as zero.
    #[inline]
    pub(crate) fn decode(fields: u32) -> [Self; 4] {
        use Swizzle::*;
        [0, 3, 6, 9]
            .map(|shift| [Zero, One, Zero, Zero, X, Y, Z, W][(fields >> shift & 7) as usize])
    }

    /// The number of the selected component, unless this is a constant.
    #[inline]
    pub(crate) fn component(self) -> Option<usize> {
        (self as usize).checked_sub(Self::X as usize)
    }
}

/// A `VkFormat` that has the bits of some guest format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VulkanFormat {
    pub(super) number: i32,
    pub(super) name: &'static str,
}

impl VulkanFormat {
    /// No guest format has these bits, but 64-bit atomics need it.
    pub(crate) const R64_UINT: Self = Self { number: 110, name: "R64_UINT" };

    /// Looks up a name such as `R8G8B8A8_UNORM`.
    pub fn from_name(name: &str) -> Option<Self> {
        Format::from_vulkan_name(name).map(|(vulkan, _)| vulkan)
    }

    /// The value of the `VkFormat`.
    pub const fn number(self) -> i32 {
        self.number
    }

    /// The name, without `VK_FORMAT_`.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

impl fmt::Display for VulkanFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The format of a buffer element or a texel. Equal formats of different ISAs compare equal.
///
/// It prints under AMD's name, such as `8_8_8_8_UNORM`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    /// An index into `DATA_FORMATS`.
    row: u8,
    kind: NumberKind,
}

/// The table's rows by data format number, and its formats by unified number.
struct Index {
    rows: [Option<u8>; 128],
    unified: [Option<Format>; 256],
}

static INDEX: Index = {
    let mut index = Index { rows: [None; _], unified: [None; _] };
    let mut row = 0;
    while row < DATA_FORMATS.len() {
        let data = &DATA_FORMATS[row];
        assert!(index.rows[data.number as usize].replace(row as u8).is_none());
        let mut column = 0;
        while column < data.variants.len() {
            let variant = &data.variants[column];
            let format = Format { row: row as u8, kind: variant.kind };
            if let Some(number) = variant.unified {
                assert!(index.unified[number as usize].replace(format).is_none());
            }
            column += 1;
        }
        row += 1;
    }
    index
};

impl Format {
    /// Every [`code`](Self::code) is below this.
    pub(crate) const CODES: usize = 128 << 4;

    /// Decodes the format fields of a descriptor or of a typed buffer instruction.
    ///
    /// On RDNA2, `format` is the unified number and `number_format` is ignored.
    #[inline]
    pub(crate) fn decode(isa: Isa, format: u32, number_format: u32) -> Option<Self> {
        match isa {
            Isa::Gcn2 | Isa::Gcn2Neo => Self::from_pair(format, number_format),
            Isa::Rdna2 => *INDEX.unified.get(format as usize)?,
        }
    }

    /// AMD's name for a data format of GCN2.
    pub(crate) fn data_format_name(number: u8) -> Option<&'static str> {
        DATA_FORMATS.iter().find(|data| data.number == number).map(|data| data.name)
    }

    /// GCN2 can pair any data format with any number format; not every pair means something.
    #[inline]
    fn from_pair(data_format: u32, number_format: u32) -> Option<Self> {
        use NumberKind::*;
        let row = (*INDEX.rows.get(data_format as usize)?)?;
        let data = &DATA_FORMATS[usize::from(row)];
        let kind = match (NumberKind::decode(number_format)?, data.encoding, data.widths[0]) {
            (_, Encoding::Fmask, _) => Uint,
            // The hardware does not convert 32-bit components.
            (Unorm | Snorm | Uscaled | Sscaled | SnormNoZero, Encoding::Plain, 32) => Float,
            (kind, _, 32) if kind.unbiased().is_some() => return None,
            // Games read stencil in this way, for its bits.
            (Float, Encoding::Plain, 8) if data.bytes == 1 => Uint,
            (Srgb, Encoding::Compressed(4..=6), _) => Unorm,
            (kind, ..) => kind,
        };
        let converts_any_width = data.encoding == Encoding::Plain && !matches!(kind, Float | Srgb);
        (converts_any_width || data.variant(kind).is_some()).then_some(Self { row, kind })
    }

    /// The unsigned integers that fill an element or a block of this one.
    pub(crate) fn raw(self) -> Self {
        Self::unsigned(self.block_bytes())
    }

    /// The unsigned format of 1, 2, 4, 8, 12 or 16 bytes whose components are widest.
    pub(crate) fn unsigned(bytes: u32) -> Self {
        let data_format = match bytes {
            8 => 11,
            12 => 13,
            16 => 14,
            _ => bytes,
        };
        Self::from_pair(data_format, NumberKind::Uint as u32).expect("an element has such a size")
    }

    /// A Vulkan format by its name, and the guest format that has the same bits.
    pub(crate) fn from_vulkan_name(name: &str) -> Option<(VulkanFormat, Self)> {
        let listed = DATA_FORMATS.iter().flat_map(|data| {
            data.variants
                .iter()
                .filter_map(|variant| Some((variant.vulkan?, data.number, variant.kind)))
        });
        let (vulkan, data, kind) =
            listed.chain(ALIASES.iter().copied()).find(|(vulkan, ..)| vulkan.name == name)?;
        Some((vulkan, Self::from_pair(data.into(), kind as u32)?))
    }

    /// A number below 2048 that names the format in every version: for keys and for IR text.
    #[inline]
    pub(crate) fn code(self) -> u16 {
        u16::from(self.data().number) << 4 | self.kind as u16
    }

    /// The inverse of [`code`](Self::code).
    pub(crate) fn from_code(code: u16) -> Option<Self> {
        Self::from_pair((code >> 4).into(), (code & 15).into())
    }

    #[inline]
    fn data(self) -> &'static DataFormat {
        &DATA_FORMATS[usize::from(self.row)]
    }

    #[inline]
    pub(crate) fn kind(self) -> NumberKind {
        self.kind
    }

    /// How one component is read: stencil is an integer, and sRGB leaves alpha alone.
    pub(crate) fn kind_of(self, component: usize) -> NumberKind {
        match (self.encoding(), self.kind) {
            (Encoding::DepthStencil, _) if self.data().widths[component] == 8 => NumberKind::Uint,
            (_, NumberKind::Srgb) if component == 3 => NumberKind::Unorm,
            (_, kind) => kind,
        }
    }

    #[inline]
    pub(crate) fn encoding(self) -> Encoding {
        self.data().encoding
    }

    /// The components from x on. Those of a block of several texels have a width of 0.
    pub(crate) fn components(self) -> impl ExactSizeIterator<Item = Component> {
        let mut next = 0;
        self.data().widths.iter().map(move |&width| {
            let component = Component { offset: next, width: width.into() };
            next += component.width;
            component
        })
    }

    /// The type in which a shader sees the components.
    #[inline]
    pub fn numeric_class(self) -> NumericClass {
        match self.kind {
            NumberKind::Uint => NumericClass::Uint,
            NumberKind::Sint | NumberKind::Ubint => NumericClass::Sint,
            _ => NumericClass::Float,
        }
    }

    /// The size in bytes of an element, or of a block of texels.
    #[inline]
    pub fn block_bytes(self) -> u32 {
        self.data().bytes.into()
    }

    /// The width and height of a block in texels: 1×1 unless texels share their bits.
    #[inline]
    pub fn block_size(self) -> [u32; 2] {
        match self.encoding() {
            Encoding::Compressed(_) => [4, 4],
            Encoding::Subsampled => [2, 1],
            Encoding::Bitmap => [8, 1],
            _ => [1, 1],
        }
    }

    /// Whether this is the format of a multisampled image's fragment mask.
    #[inline]
    pub fn is_fmask(self) -> bool {
        self.encoding() == Encoding::Fmask
    }

    /// The Vulkan format with the same bits and meaning, if there is one. Its components may be
    /// in another order: see [`view_swizzle`](Self::view_swizzle).
    pub fn vulkan(self) -> Option<VulkanFormat> {
        self.data().variant(self.kind)?.vulkan
    }

    /// The Vulkan depth format with the same bits, which a depth comparison needs.
    pub fn vulkan_depth(self) -> Option<VulkanFormat> {
        let aliases = ALIASES
            .iter()
            .filter(|&&(_, data, kind)| (data, kind) == (self.data().number, self.kind));
        let mut same_bits = self.vulkan().into_iter().chain(aliases.map(|&(vulkan, ..)| vulkan));
        same_bits.find(|vulkan| vulkan.name.starts_with('D'))
    }

    /// Whether a depth comparison keeps its reference between 0 and 1.
    pub(crate) fn clamps_reference(self) -> bool {
        self.kind == NumberKind::Unorm || self.data().name == "32_CLAMP"
    }

    /// Turns a selection of the guest's components into one of the [Vulkan format](Self::vulkan)'s.
    #[inline]
    pub fn view_swizzle(self, dst_sel: [Swizzle; 4]) -> [Swizzle; 4] {
        dst_sel.map(|select| select.component().map_or(select, |at| self.data().vulkan_order[at]))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.data().name, format!("{:?}", self.kind).to_uppercase())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all() -> impl Iterator<Item = Format> {
        (0..2048).filter_map(Format::from_code)
    }

    fn unified(number: u32) -> Format {
        Format::decode(Isa::Rdna2, number, 0).unwrap()
    }

    #[test]
    fn both_generations_reach_the_same_formats() {
        for (data, number, rdna2, name) in [
            (1, 0, 1, "8_UNORM"),
            (4, 7, 22, "32_FLOAT"),
            (4, 0, 22, "32_FLOAT"),
            (6, 7, 36, "10_11_11_FLOAT"),
            (8, 2, 46, "10_10_10_2_USCALED"),
            (14, 5, 76, "32_32_32_32_SINT"),
            (10, 9, 130, "8_8_8_8_SRGB"),
            (40, 1, 180, "BC6_SNORM"),
            (41, 9, 182, "BC7_SRGB"),
        ] {
            assert_eq!(Format::decode(Isa::Gcn2, data, number), Some(unified(rdna2)));
            assert_eq!(unified(rdna2).to_string(), name);
        }
    }

    #[test]
    fn reserved_and_meaningless_formats_are_none() {
        for (data, number) in [(0, 0), (15, 0), (3, 7), (4, 9), (35, 4), (1, 8), (!0, !0)] {
            assert_eq!(Format::decode(Isa::Gcn2, data, number), None, "{data} {number}");
        }
        for number in [0, 78, 127, 183, 511] {
            assert_eq!(Format::decode(Isa::Rdna2, number, 0), None, "{number}");
        }
    }

    #[test]
    fn codes_are_stable_and_round_trip() {
        assert_eq!([22, 56, 182].map(|number| unified(number).code()), [0x47, 0xa0, 0x299]);
        for format in all().chain(INDEX.unified.into_iter().flatten()) {
            assert_eq!(Format::from_code(format.code()), Some(format));
        }
    }

    #[test]
    fn components_start_at_the_low_bits_and_fill_the_element() {
        let places: Vec<_> = unified(36).components().map(|c| (c.offset, c.width)).collect();
        assert_eq!(places, [(0, 11), (11, 11), (22, 10)]);
        for format in all().filter(|format| format.encoding() == Encoding::Plain) {
            let bits: u32 = format.components().map(|component| component.width).sum();
            assert_eq!(bits, format.block_bytes() * 8, "{format}");
        }
    }

    /// A packed Vulkan name lists its components from the high bits down, with their widths.
    #[test]
    fn swizzles_agree_with_packed_vulkan_names() {
        use Swizzle::*;
        for format in all().filter(|format| format.encoding() == Encoding::Plain) {
            let Some(vulkan) = format.vulkan().filter(|v| v.name.contains("PACK")) else {
                continue;
            };
            let channels = format.view_swizzle([X, Y, Z, W]);
            let name =
                format.components().zip(channels).fold(String::new(), |low, (c, channel)| {
                    format!(
                        "{}{}{low}",
                        ["R", "G", "B", "A"][channel.component().unwrap()],
                        c.width
                    )
                });
            assert!(vulkan.name.starts_with(&name), "{format} is {name}, not {vulkan}");
        }
        assert_eq!(unified(133).view_swizzle([Z, X, Zero, One]), [X, Z, Zero, One]);
    }

    #[test]
    fn depth_formats_alias_colour_formats() {
        let depth = |number| unified(number).vulkan_depth().map(VulkanFormat::name);
        assert_eq!(depth(7), Some("D16_UNORM"));
        assert_eq!(depth(22), Some("D32_SFLOAT"));
        assert_eq!(depth(141), Some("D24_UNORM_S8_UINT"));
        assert_eq!(depth(56), None);
        assert_eq!(Format::from_vulkan_name("D32_SFLOAT").unwrap().1, unified(22));
        assert_eq!(VulkanFormat::from_name("R8_FLOAT"), None);
    }

    #[cfg(feature = "cli")]
    #[test]
    fn vulkan_numbers_are_those_of_the_registry() {
        for vulkan in all().filter_map(Format::vulkan).chain(ALIASES.iter().map(|alias| alias.0)) {
            assert_eq!(format!("{:?}", ash::vk::Format::from_raw(vulkan.number)), vulkan.name);
            assert_eq!(VulkanFormat::from_name(vulkan.name), Some(vulkan));
        }
    }
}
