//! The image views and samplers that a host binds.

use std::ops::Range;

use super::shape::{Geometry, Shape, Texels};
use crate::ir::{ImageAction, ImageForm, ImageOption};
use crate::{Format, ImageDescriptor, NumericClass, Swizzle, ViewType, VulkanFormat};

/// Where a host finds the guest's descriptors for an image or a sampler binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DescriptorSource {
    /// At this place in [`Resolved::images`](crate::Resolved::images) or
    /// [`Resolved::samplers`](crate::Resolved::samplers).
    Resolved(u32),
    /// The binding is a partly bound array. Its elements are this list of
    /// [`Directory::images`](crate::Directory::images) or
    /// [`Directory::samplers`](crate::Directory::samplers).
    Directory(u32),
    /// In the binding's [`registers`](crate::Binding::registers).
    Registers,
}

/// Which format a view has, given its T#'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewFormat {
    /// The [equivalent](Format::vulkan).
    Own,
    /// The [depth format](Format::vulkan_depth) with the same bits.
    Depth,
    /// Unsigned integers of the same size, which the shader converts.
    Bits,
    /// `R32_UINT`, for atomics; or `R32_SINT` or `R32_SFLOAT`, where the class says so.
    Atomic32,
    /// `R64_UINT`, for atomics.
    Atomic64,
    /// Like `Own`, for a shader that applies the T#'s selection itself.
    Unswizzled,
    /// This one, which a module for a target that is not Vulkan's names in its code.
    Stated(VulkanFormat),
}

/// A sampled image or a storage image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageBinding {
    /// Where its T# is.
    pub source: DescriptorSource,
    /// Whether it is a storage image.
    pub storage: bool,
    /// The type of the view, which need not be the T#'s.
    pub view_type: ViewType,
    /// Whether the image has several samples in a texel.
    pub multisampled: bool,
    /// The format of the view.
    pub format: ViewFormat,
    /// The type in which the shader sees the view's components.
    pub class: NumericClass,
    /// The one level that a storage image shows, counted from the T#'s first.
    pub level: u32,
}

/// All that a `VkImageView` needs besides the image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ImageView {
    /// The guest address of the image.
    pub address: u64,
    /// The type of the view.
    pub view_type: ViewType,
    /// Its format.
    pub vulkan_format: VulkanFormat,
    /// Its component mapping.
    pub swizzle: [Swizzle; 4],
    /// The guest's name for `vulkan_format`.
    pub format: Format,
    /// What `swizzle` selects from the components of `format`.
    pub dst_sel: [Swizzle; 4],
    /// The image's levels that it shows.
    pub levels: Range<u32>,
    /// The image's layers that it shows.
    pub layers: Range<u32>,
}

impl ImageBinding {
    /// The binding of the first level, unless the shape needs none.
    pub(crate) fn new(source: DescriptorSource, form: ImageForm, shape: Shape) -> Option<Self> {
        let (format, class) = match (form.action, shape.texels) {
            (ImageAction::Atomic(_), _) if form.has(ImageOption::Words) => {
                (ViewFormat::Atomic64, NumericClass::Uint)
            }
            (ImageAction::Atomic(_), _) => (ViewFormat::Atomic32, NumericClass::Uint),
            (_, Texels::Shader(_)) => (ViewFormat::Bits, NumericClass::Uint),
            (_, Texels::Host(class)) if form.has(ImageOption::Compare) => {
                (ViewFormat::Depth, class)
            }
            (_, Texels::Host(class)) => (ViewFormat::Own, class),
        };
        Some(Self {
            source,
            storage: shape.storage,
            view_type: shape.geometry.view_type()?,
            multisampled: matches!(shape.geometry, Geometry::Multisampled(_)),
            format,
            class,
            level: 0,
        })
    }

    /// The view to bind for a T#. There is one for each T# that gives the module's key.
    pub fn view(&self, image: &ImageDescriptor) -> Option<ImageView> {
        let own = image.format().filter(|_| !image.is_null())?;
        let (format, vulkan_format) = match self.format {
            ViewFormat::Own | ViewFormat::Unswizzled => (own, own.vulkan()?),
            ViewFormat::Stated(stated) => (Format::from_vulkan_name(stated.name())?.1, stated),
            ViewFormat::Depth => (own, own.vulkan_depth()?),
            ViewFormat::Bits | ViewFormat::Atomic32 => (own.raw(), own.raw().vulkan()?),
            ViewFormat::Atomic64 => (own.raw(), VulkanFormat::R64_UINT),
        };
        let swizzled = self.format == ViewFormat::Own && !self.storage;
        let dst_sel = if swizzled { image.dst_sel() } else { Swizzle::IDENTITY };
        let first_level = image.base_level() + self.level;
        let layers = match self.view_type {
            ViewType::D1 | ViewType::D2 | ViewType::D3 => 1,
            ViewType::D1Array | ViewType::D2Array => image.layer_count(),
            ViewType::Cube => 6,
            ViewType::CubeArray => image.layer_count() / 6 * 6,
        };
        Some(ImageView {
            address: image.address(),
            view_type: self.view_type,
            vulkan_format,
            swizzle: format.view_swizzle(dst_sel),
            format,
            dst_sel,
            levels: first_level..first_level + if self.storage { 1 } else { image.level_count() },
            layers: image.base_layer()..image.base_layer() + layers,
        })
    }
}

/// How a host's sampler differs from its S#. Its coordinates are always normalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SamplerMode {
    /// It makes no comparison.
    Plain,
    /// It makes the S#'s comparison.
    Compare,
    /// Its filters are nearest.
    Nearest,
    /// It reads integers: its filters are nearest, and its border colour is an integer one.
    Integer,
}

/// A sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct SamplerBinding {
    /// Where its S# is.
    pub source: DescriptorSource,
    /// What to make of the S#.
    pub mode: SamplerMode,
}
