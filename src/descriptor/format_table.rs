//! Every guest format, with its number in each generation and its Vulkan equivalent.
//!
//! The unified numbers are gfx1013's. gfx1030 has the same ones, less 30 to 35, 37 to 42, 46 and 47.

use super::format::Encoding::{self, *};
use super::format::NumberKind::{self, *};
use super::format::Swizzle::{self, *};
use super::format::VulkanFormat;

/// A layout of bits, which a number kind completes to a format.
pub(super) struct DataFormat {
    /// GCN2's data format, or from 64 up a layout that GCN2 lacks.
    pub(super) number: u8,
    /// AMD's name, which lists the widths from the high bits down.
    pub(super) name: &'static str,
    pub(super) bytes: u8,
    /// The width of each component, from x in the low bits up.
    pub(super) widths: &'static [u8],
    pub(super) encoding: Encoding,
    /// Which component of the Vulkan format holds x, y, z and w.
    pub(super) vulkan_order: [Swizzle; 4],
    pub(super) variants: &'static [Variant],
}

pub(super) struct Variant {
    pub(super) kind: NumberKind,
    /// RDNA2's number for the format.
    pub(super) unified: Option<u8>,
    pub(super) vulkan: Option<VulkanFormat>,
}

impl DataFormat {
    pub(super) fn variant(&self, kind: NumberKind) -> Option<&'static Variant> {
        self.variants.iter().find(|variant| variant.kind == kind)
    }
}

macro_rules! vulkan {
    ($name:ident $number:literal) => {
        VulkanFormat { number: $number, name: stringify!($name) }
    };
}

macro_rules! data_formats {
    ($($number:literal $name:literal $bytes:literal $widths:tt $encoding:ident $(($level:literal))?
        $(, $order:tt)? { $($kind:ident $unified:tt $(=> $vulkan:ident $value:literal)?),* $(,)? }
    )*) => {
        pub(super) static DATA_FORMATS: &[DataFormat] = &[$(DataFormat {
            number: $number,
            name: $name,
            bytes: $bytes,
            widths: &$widths,
            encoding: $encoding $(($level))?,
            vulkan_order: data_formats!(@order $($order)?),
            variants: &[$(Variant {
                kind: $kind,
                unified: data_formats!(@option $unified),
                vulkan: data_formats!(@option $(vulkan!($vulkan $value))?),
            }),*],
        }),*];
    };
    (@order) => { [X, Y, Z, W] };
    (@order $order:expr) => { $order };
    (@option $(_)?) => { None };
    (@option $value:expr) => { Some($value) };
}

// A row is: number, name, bytes, widths, encoding, and Vulkan's order if it differs. A variant is:
// number kind, unified number, and the Vulkan format if there is one. Where several packed Vulkan
// formats fit, the row prefers one that every device can sample. BC6 takes its sign from the kind.
data_formats! {
    1 "8" 1 [8] Plain {
        Unorm 1 => R8_UNORM 9, Snorm 2 => R8_SNORM 10, Uscaled 3 => R8_USCALED 11,
        Sscaled 4 => R8_SSCALED 12, Uint 5 => R8_UINT 13, Sint 6 => R8_SINT 14,
        Srgb 128 => R8_SRGB 15,
    }
    2 "16" 2 [16] Plain {
        Unorm 7 => R16_UNORM 70, Snorm 8 => R16_SNORM 71, Uscaled 9 => R16_USCALED 72,
        Sscaled 10 => R16_SSCALED 73, Uint 11 => R16_UINT 74, Sint 12 => R16_SINT 75,
        Float 13 => R16_SFLOAT 76,
    }
    3 "8_8" 2 [8, 8] Plain {
        Unorm 14 => R8G8_UNORM 16, Snorm 15 => R8G8_SNORM 17, Uscaled 16 => R8G8_USCALED 18,
        Sscaled 17 => R8G8_SSCALED 19, Uint 18 => R8G8_UINT 20, Sint 19 => R8G8_SINT 21,
        Srgb 129 => R8G8_SRGB 22,
    }
    4 "32" 4 [32] Plain {
        Uint 20 => R32_UINT 98, Sint 21 => R32_SINT 99, Float 22 => R32_SFLOAT 100,
    }
    5 "16_16" 4 [16, 16] Plain {
        Unorm 23 => R16G16_UNORM 77, Snorm 24 => R16G16_SNORM 78, Uscaled 25 => R16G16_USCALED 79,
        Sscaled 26 => R16G16_SSCALED 80, Uint 27 => R16G16_UINT 81, Sint 28 => R16G16_SINT 82,
        Float 29 => R16G16_SFLOAT 83,
    }
    6 "10_11_11" 4 [11, 11, 10] Plain {
        Unorm 30, Snorm 31, Uscaled 32, Sscaled 33, Uint 34, Sint 35,
        Float 36 => B10G11R11_UFLOAT_PACK32 122,
    }
    7 "11_11_10" 4 [10, 11, 11] Plain {
        Unorm 37, Snorm 38, Uscaled 39, Sscaled 40, Uint 41, Sint 42, Float 43,
    }
    8 "10_10_10_2" 4 [2, 10, 10, 10] Plain {
        Unorm 44, Snorm 45, Uscaled 46, Sscaled 47, Uint 48, Sint 49,
    }
    9 "2_10_10_10" 4 [10, 10, 10, 2] Plain {
        Unorm 50 => A2B10G10R10_UNORM_PACK32 64, Snorm 51 => A2B10G10R10_SNORM_PACK32 65,
        Uscaled 52 => A2B10G10R10_USCALED_PACK32 66, Sscaled 53 => A2B10G10R10_SSCALED_PACK32 67,
        Uint 54 => A2B10G10R10_UINT_PACK32 68, Sint 55 => A2B10G10R10_SINT_PACK32 69,
    }
    10 "8_8_8_8" 4 [8, 8, 8, 8] Plain {
        Unorm 56 => R8G8B8A8_UNORM 37, Snorm 57 => R8G8B8A8_SNORM 38,
        Uscaled 58 => R8G8B8A8_USCALED 39, Sscaled 59 => R8G8B8A8_SSCALED 40,
        Uint 60 => R8G8B8A8_UINT 41, Sint 61 => R8G8B8A8_SINT 42, Srgb 130 => R8G8B8A8_SRGB 43,
    }
    11 "32_32" 8 [32, 32] Plain {
        Uint 62 => R32G32_UINT 101, Sint 63 => R32G32_SINT 102, Float 64 => R32G32_SFLOAT 103,
    }
    12 "16_16_16_16" 8 [16, 16, 16, 16] Plain {
        Unorm 65 => R16G16B16A16_UNORM 91, Snorm 66 => R16G16B16A16_SNORM 92,
        Uscaled 67 => R16G16B16A16_USCALED 93, Sscaled 68 => R16G16B16A16_SSCALED 94,
        Uint 69 => R16G16B16A16_UINT 95, Sint 70 => R16G16B16A16_SINT 96,
        Float 71 => R16G16B16A16_SFLOAT 97,
    }
    13 "32_32_32" 12 [32, 32, 32] Plain {
        Uint 72 => R32G32B32_UINT 104, Sint 73 => R32G32B32_SINT 105,
        Float 74 => R32G32B32_SFLOAT 106,
    }
    14 "32_32_32_32" 16 [32, 32, 32, 32] Plain {
        Uint 75 => R32G32B32A32_UINT 107, Sint 76 => R32G32B32A32_SINT 108,
        Float 77 => R32G32B32A32_SFLOAT 109,
    }
    16 "5_6_5" 2 [5, 6, 5] Plain, [Z, Y, X, W] { Unorm 133 => R5G6B5_UNORM_PACK16 4 }
    17 "1_5_5_5" 2 [5, 5, 5, 1] Plain, [Z, Y, X, W] { Unorm 134 => A1R5G5B5_UNORM_PACK16 8 }
    18 "5_5_5_1" 2 [1, 5, 5, 5] Plain, [W, Z, Y, X] { Unorm 135 => R5G5B5A1_UNORM_PACK16 6 }
    19 "4_4_4_4" 2 [4, 4, 4, 4] Plain, [W, X, Y, Z] { Unorm 136 => B4G4R4A4_UNORM_PACK16 3 }
    20 "8_24" 4 [24, 8] DepthStencil { Unorm 141 => D24_UNORM_S8_UINT 129, Uint 142 }
    21 "24_8" 4 [8, 24] DepthStencil { Unorm 143, Uint 144 }
    22 "X24_8_32" 8 [32, 8] DepthStencil { Uint 145, Float 146 => D32_SFLOAT_S8_UINT 130 }
    32 "GB_GR" 4 [0, 0, 0] Subsampled, [Z, Y, X, W] {
        Unorm 147 => B8G8R8G8_422_UNORM 1000156001, Snorm 148, Uint 149, Srgb 150,
    }
    33 "BG_RG" 4 [0, 0, 0] Subsampled, [Z, Y, X, W] {
        Unorm 151 => G8B8G8R8_422_UNORM 1000156000, Snorm 152, Uint 153, Srgb 154,
    }
    34 "5_9_9_9" 4 [9, 9, 9] SharedExponent { Float 132 => E5B9G9R9_UFLOAT_PACK32 123 }
    35 "BC1" 8 [0, 0, 0, 0] Compressed(1) {
        Unorm 169 => BC1_RGBA_UNORM_BLOCK 133, Srgb 170 => BC1_RGBA_SRGB_BLOCK 134,
    }
    36 "BC2" 16 [0, 0, 0, 0] Compressed(2) {
        Unorm 171 => BC2_UNORM_BLOCK 135, Srgb 172 => BC2_SRGB_BLOCK 136,
    }
    37 "BC3" 16 [0, 0, 0, 0] Compressed(3) {
        Unorm 173 => BC3_UNORM_BLOCK 137, Srgb 174 => BC3_SRGB_BLOCK 138,
    }
    38 "BC4" 8 [0] Compressed(4) {
        Unorm 175 => BC4_UNORM_BLOCK 139, Snorm 176 => BC4_SNORM_BLOCK 140,
    }
    39 "BC5" 16 [0, 0] Compressed(5) {
        Unorm 177 => BC5_UNORM_BLOCK 141, Snorm 178 => BC5_SNORM_BLOCK 142,
    }
    40 "BC6" 16 [0, 0, 0] Compressed(6) {
        Unorm 179 => BC6H_UFLOAT_BLOCK 143, Snorm 180 => BC6H_SFLOAT_BLOCK 144,
    }
    41 "BC7" 16 [0, 0, 0, 0] Compressed(7) {
        Unorm 181 => BC7_UNORM_BLOCK 145, Srgb 182 => BC7_SRGB_BLOCK 146,
    }
    44 "FMASK8_S2_F1" 1 [8] Fmask { Uint 156 }
    45 "FMASK8_S4_F1" 1 [8] Fmask { Uint 157 }
    46 "FMASK8_S8_F1" 1 [8] Fmask { Uint 158 }
    47 "FMASK8_S2_F2" 1 [8] Fmask { Uint 159 }
    48 "FMASK8_S4_F2" 1 [8] Fmask { Uint 160 }
    49 "FMASK8_S4_F4" 1 [8] Fmask { Uint 161 }
    50 "FMASK16_S16_F1" 2 [16] Fmask { Uint 162 }
    51 "FMASK16_S8_F2" 2 [16] Fmask { Uint 163 }
    52 "FMASK32_S16_F2" 4 [32] Fmask { Uint 164 }
    53 "FMASK32_S8_F4" 4 [32] Fmask { Uint 165 }
    54 "FMASK32_S8_F8" 4 [32] Fmask { Uint 166 }
    55 "FMASK64_S16_F4" 8 [32, 32] Fmask { Uint 167 }
    56 "FMASK64_S16_F8" 8 [32, 32] Fmask { Uint 168 }
    57 "4_4" 1 [4, 4] Plain, [Y, X, Z, W] { Unorm 137 => R4G4_UNORM_PACK8 1 }
    58 "6_5_5" 2 [5, 5, 6] Plain { Unorm _ }
    59 "1" 1 [0] Bitmap { Unorm 138 }
    60 "1_REVERSED" 1 [0] Bitmap { Unorm 139 }
    64 "32_CLAMP" 4 [32] Plain { Float 140 => R32_SFLOAT 100 }
}

/// More Vulkan formats with the bits of a (data format, number kind), in any order of components.
pub(super) static ALIASES: &[(VulkanFormat, u8, NumberKind)] = &[
    (vulkan!(D16_UNORM 124), 2, Unorm),
    (vulkan!(D32_SFLOAT 126), 4, Float),
    (vulkan!(S8_UINT 127), 1, Uint),
    (vulkan!(X8_D24_UNORM_PACK32 125), 20, Unorm),
    (vulkan!(B8G8R8A8_UNORM 44), 10, Unorm),
    (vulkan!(B8G8R8A8_SRGB 50), 10, Srgb),
    (vulkan!(A2R10G10B10_UNORM_PACK32 58), 9, Unorm),
    (vulkan!(A2R10G10B10_UINT_PACK32 62), 9, Uint),
    (vulkan!(B5G6R5_UNORM_PACK16 5), 16, Unorm),
    (vulkan!(B5G5R5A1_UNORM_PACK16 7), 18, Unorm),
    (vulkan!(R4G4B4A4_UNORM_PACK16 2), 19, Unorm),
    (vulkan!(BC1_RGB_UNORM_BLOCK 131), 35, Unorm),
    (vulkan!(BC1_RGB_SRGB_BLOCK 132), 35, Srgb),
];
