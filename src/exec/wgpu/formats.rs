//! wgpu's names for Vulkan's formats and states.

use wgpu::{CompareFunction, TextureFormat, TextureViewDimension, VertexFormat};

use super::Error;
use crate::{CompareOp, ViewType, VulkanFormat};

macro_rules! formats {
    ($function:ident, $ty:ident, $what:literal: $($vulkan:ident $wgpu:ident)*) => {
        pub fn $function(format: VulkanFormat) -> Result<$ty, Error> {
            match format.name() {
                $(stringify!($vulkan) => Ok($ty::$wgpu),)*
                _ => Err(Error::Lacks(format!("{} of {format}", $what))),
            }
        }
    };
}

formats! { texture, TextureFormat, "textures":
    R8_UNORM R8Unorm  R8_SNORM R8Snorm  R8_UINT R8Uint  R8_SINT R8Sint
    R8G8_UNORM Rg8Unorm  R8G8_SNORM Rg8Snorm  R8G8_UINT Rg8Uint  R8G8_SINT Rg8Sint
    R8G8B8A8_UNORM Rgba8Unorm  R8G8B8A8_SNORM Rgba8Snorm  R8G8B8A8_SRGB Rgba8UnormSrgb
    R8G8B8A8_UINT Rgba8Uint  R8G8B8A8_SINT Rgba8Sint
    B8G8R8A8_UNORM Bgra8Unorm  B8G8R8A8_SRGB Bgra8UnormSrgb
    R16_UNORM R16Unorm  R16_SNORM R16Snorm  R16_UINT R16Uint  R16_SINT R16Sint  R16_SFLOAT R16Float
    R16G16_UNORM Rg16Unorm  R16G16_SNORM Rg16Snorm  R16G16_UINT Rg16Uint  R16G16_SINT Rg16Sint
    R16G16_SFLOAT Rg16Float  R16G16B16A16_UNORM Rgba16Unorm  R16G16B16A16_SNORM Rgba16Snorm
    R16G16B16A16_UINT Rgba16Uint  R16G16B16A16_SINT Rgba16Sint  R16G16B16A16_SFLOAT Rgba16Float
    R32_UINT R32Uint  R32_SINT R32Sint  R32_SFLOAT R32Float
    R32G32_UINT Rg32Uint  R32G32_SINT Rg32Sint  R32G32_SFLOAT Rg32Float
    R32G32B32A32_UINT Rgba32Uint  R32G32B32A32_SINT Rgba32Sint  R32G32B32A32_SFLOAT Rgba32Float
    A2B10G10R10_UNORM_PACK32 Rgb10a2Unorm  A2B10G10R10_UINT_PACK32 Rgb10a2Uint
    B10G11R11_UFLOAT_PACK32 Rg11b10Ufloat  E5B9G9R9_UFLOAT_PACK32 Rgb9e5Ufloat
    D16_UNORM Depth16Unorm  D32_SFLOAT Depth32Float
    BC1_RGBA_UNORM_BLOCK Bc1RgbaUnorm  BC1_RGBA_SRGB_BLOCK Bc1RgbaUnormSrgb
    BC2_UNORM_BLOCK Bc2RgbaUnorm  BC2_SRGB_BLOCK Bc2RgbaUnormSrgb
    BC3_UNORM_BLOCK Bc3RgbaUnorm  BC3_SRGB_BLOCK Bc3RgbaUnormSrgb
    BC4_UNORM_BLOCK Bc4RUnorm  BC4_SNORM_BLOCK Bc4RSnorm
    BC5_UNORM_BLOCK Bc5RgUnorm  BC5_SNORM_BLOCK Bc5RgSnorm
    BC6H_UFLOAT_BLOCK Bc6hRgbUfloat  BC6H_SFLOAT_BLOCK Bc6hRgbFloat
    BC7_UNORM_BLOCK Bc7RgbaUnorm  BC7_SRGB_BLOCK Bc7RgbaUnormSrgb
}

formats! { attribute, VertexFormat, "attributes":
    R8_UNORM Unorm8  R8_SNORM Snorm8  R8_UINT Uint8  R8_SINT Sint8
    R8G8_UNORM Unorm8x2  R8G8_SNORM Snorm8x2  R8G8_UINT Uint8x2  R8G8_SINT Sint8x2
    R8G8B8A8_UNORM Unorm8x4  R8G8B8A8_SNORM Snorm8x4  R8G8B8A8_UINT Uint8x4  R8G8B8A8_SINT Sint8x4
    R16_UNORM Unorm16  R16_SNORM Snorm16  R16_UINT Uint16  R16_SINT Sint16  R16_SFLOAT Float16
    R16G16_UNORM Unorm16x2  R16G16_SNORM Snorm16x2  R16G16_UINT Uint16x2  R16G16_SINT Sint16x2
    R16G16_SFLOAT Float16x2  R16G16B16A16_UNORM Unorm16x4  R16G16B16A16_SNORM Snorm16x4
    R16G16B16A16_UINT Uint16x4  R16G16B16A16_SINT Sint16x4  R16G16B16A16_SFLOAT Float16x4
    R32_UINT Uint32  R32_SINT Sint32  R32_SFLOAT Float32
    R32G32_UINT Uint32x2  R32G32_SINT Sint32x2  R32G32_SFLOAT Float32x2
    R32G32B32_UINT Uint32x3  R32G32B32_SINT Sint32x3  R32G32B32_SFLOAT Float32x3
    R32G32B32A32_UINT Uint32x4  R32G32B32A32_SINT Sint32x4  R32G32B32A32_SFLOAT Float32x4
    A2B10G10R10_UNORM_PACK32 Unorm10_10_10_2  B8G8R8A8_UNORM Unorm8x4Bgra
}

/// No module has a view of one axis.
pub fn dimension(view_type: ViewType) -> TextureViewDimension {
    match view_type {
        ViewType::D1 | ViewType::D2 => TextureViewDimension::D2,
        ViewType::D1Array | ViewType::D2Array => TextureViewDimension::D2Array,
        ViewType::D3 => TextureViewDimension::D3,
        ViewType::Cube => TextureViewDimension::Cube,
        ViewType::CubeArray => TextureViewDimension::CubeArray,
    }
}

pub fn comparison(op: CompareOp) -> CompareFunction {
    use CompareFunction::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always][op as usize]
}
