//! Image and sampler descriptors, in Vulkan's terms.

use std::ffi::c_void;

use wavelift::{BindingKind, BorderColor, Format, ImageDescriptor, Isa, SamplerDescriptor};

use crate::boundary::{Growable, borrow, borrow_mut, write};
use crate::draw::{WaveliftDraw, element};
use crate::error::{WaveliftStatus, guard, invalid};
use crate::module::WaveliftModule;
use crate::shader::WaveliftShader;

/// A T#. Untiling the texels is the host's job.
#[repr(C)]
pub struct WaveliftImage {
    size: usize,
    /// The guest address of the texels.
    address: u64,
    words: [u32; 8],
    /// The `VkImageViewType` of the descriptor's own shape, or -1 if no image is bound.
    view_type: i32,
    /// The `VkFormat` that has the bits of its texels, or `VK_FORMAT_UNDEFINED`.
    format: i32,
    /// The width, height and depth of level 0.
    extent: [u32; 3],
    /// How many mip levels the whole image has. GCN2 tells only of those up to the view's last.
    levels: u32,
    /// How many layers it has, up to the view's last. A cube counts as six.
    layers: u32,
    samples: u32,
    /// `TILING_INDEX` on GCN2, `SW_MODE` on RDNA2.
    tiling: u32,
    /// The length of a row of level 0 in texels, or 0 where the width and the tiling decide.
    pitch: u32,
    /// The least level of detail that sampling may use.
    min_lod: f32,
}

/// All that a `VkImageView` needs besides the image.
#[repr(C)]
pub struct WaveliftImageView {
    size: usize,
    /// A `VkImageViewType`.
    view_type: i32,
    /// A `VkFormat`.
    format: i32,
    /// Four of `VkComponentSwizzle`.
    swizzle: [i32; 4],
    base_level: u32,
    level_count: u32,
    base_layer: u32,
    layer_count: u32,
}

/// An S#. Its binding's `sampler_mode` says how the host's sampler differs.
#[repr(C)]
pub struct WaveliftSampler {
    size: usize,
    words: [u32; 4],
    /// A `VkFilter`.
    mag_filter: i32,
    /// A `VkFilter`.
    min_filter: i32,
    /// A `VkSamplerMipmapMode`, or -1 if only the view's first level is read.
    mip_filter: i32,
    /// Three of `VkSamplerAddressMode`.
    address_modes: [i32; 3],
    /// A `VkCompareOp`.
    compare_op: i32,
    /// A `VkSamplerReductionMode`.
    reduction: i32,
    /// A float `VkBorderColor`, or -1 for entry `border_index` of the guest's table.
    border_color: i32,
    border_index: u32,
    /// From 1, which is off, to 16.
    max_anisotropy: u32,
    min_lod: f32,
    max_lod: f32,
    lod_bias: f32,
    /// 1 or 0 if it says whether texels are sRGB, or -1 if the image's format does.
    srgb_override: i32,
    /// Whether filtering crosses the edges between a cube's faces.
    seamless: bool,
}

unsafe impl Growable for WaveliftImage {}
unsafe impl Growable for WaveliftImageView {}
unsafe impl Growable for WaveliftSampler {}

impl WaveliftImage {
    pub fn of(image: &ImageDescriptor) -> Self {
        Self {
            size: size_of::<Self>(),
            address: image.address(),
            words: image.words(),
            view_type: image.view_type().filter(|_| !image.is_null()).map_or(-1, |it| it as i32),
            format: image.format().and_then(Format::vulkan).map_or(0, |it| it.number()),
            extent: image.size(),
            levels: image.image_level_count(),
            layers: image.base_layer() + image.layer_count(),
            samples: image.samples(),
            tiling: image.tiling(),
            pitch: image.pitch().unwrap_or(0),
            min_lod: image.min_lod(),
        }
    }
}

impl WaveliftSampler {
    pub fn of(sampler: &SamplerDescriptor) -> Self {
        let (border_color, border_index) = match sampler.border_color() {
            BorderColor::Table(index) => (-1, index),
            BorderColor::OpaqueBlack => (2, 0),
            BorderColor::OpaqueWhite => (4, 0),
            _ => (0, 0),
        };
        Self {
            size: size_of::<Self>(),
            words: sampler.words(),
            mag_filter: sampler.mag_filter() as i32,
            min_filter: sampler.min_filter() as i32,
            mip_filter: sampler.mip_filter().map_or(-1, |it| it as i32),
            address_modes: sampler.address_modes().map(|it| it.vulkan()),
            compare_op: sampler.compare_op() as i32,
            reduction: sampler.reduction() as i32,
            border_color,
            border_index,
            max_anisotropy: sampler.max_anisotropy(),
            min_lod: sampler.min_lod(),
            max_lod: sampler.max_lod(),
            lod_bias: sampler.lod_bias(),
            srgb_override: sampler.srgb_override().map_or(-1, i32::from),
            seamless: sampler.is_seamless(),
        }
    }
}

/// Says whether the host can bind an image. NULL says that it can bind any.
pub type WaveliftSupply =
    Option<unsafe extern "C" fn(context: *mut c_void, image: *const WaveliftImage) -> bool>;

pub unsafe fn asking(
    supply: WaveliftSupply,
    context: *mut c_void,
) -> impl FnMut(&ImageDescriptor) -> bool {
    move |image| supply.is_none_or(|supply| supply(context, &WaveliftImage::of(image)))
}

/// Describes one of a draw's images. One that no binding names may be rubbish.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_image(
    draw: *const WaveliftDraw,
    index: u32,
    image: *mut WaveliftImage,
) -> WaveliftStatus {
    guard(|| {
        let found = element(borrow(draw, "draw")?.resolved.images(), index, "image")?;
        write(image, "image", &WaveliftImage::of(found))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_sampler(
    draw: *const WaveliftDraw,
    index: u32,
    sampler: *mut WaveliftSampler,
) -> WaveliftStatus {
    guard(|| {
        let found = element(borrow(draw, "draw")?.resolved.samplers(), index, "sampler")?;
        write(sampler, "sampler", &WaveliftSampler::of(found))
    })
}

/// Changes a draw's key so that each image that the host cannot supply acts as null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_retain_images(
    draw: *mut WaveliftDraw,
    shader: *const WaveliftShader,
    supply: WaveliftSupply,
    context: *mut c_void,
) -> WaveliftStatus {
    guard(|| {
        let (plan, draw) = (borrow(shader, "shader")?.plan(), borrow_mut(draw, "draw")?);
        plan.retain_images(&mut draw.resolved, asking(supply, context));
        Ok(())
    })
}

/// Gives the view of an image to bind at `module->bindings[binding]`. Its type and format follow
/// the shader's use, so they need not be the image's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_image_view(
    module: *const WaveliftModule,
    binding: u32,
    image: *const WaveliftImage,
    view: *mut WaveliftImageView,
) -> WaveliftStatus {
    guard(|| {
        let module = &WaveliftModule::data(module)?.module;
        let kind = element(module.bindings(), binding, "binding")?.kind;
        let (BindingKind::Image(wanted), Some(isa)) = (kind, isa_of(module)) else {
            return Err(invalid(format!("binding {binding} does not take a T#")));
        };
        let image = ImageDescriptor::new(isa, crate::boundary::read(image, "image")?.words);
        let found = wanted.view(&image);
        let found = found.ok_or_else(|| invalid("the image is not of this module's key".into()))?;
        let found = WaveliftImageView {
            size: 0,
            view_type: found.view_type as i32,
            format: found.vulkan_format.number(),
            swizzle: found.swizzle.map(|it| it as i32),
            base_level: found.levels.start,
            level_count: found.levels.len() as u32,
            base_layer: found.layers.start,
            layer_count: found.layers.len() as u32,
        };
        write(view, "view", &found)
    })
}

fn isa_of(module: &wavelift::Module) -> Option<Isa> {
    match module.provenance().format {
        wavelift::SourceFormat::Amd(isa, _) => Some(isa),
        _ => None,
    }
}
