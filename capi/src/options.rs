//! What compiling takes besides the key.

use wavelift::{Accuracy, Options};

use crate::boundary::{Growable, read_optional, write};
use crate::dxbc::WaveliftDxbcSettings;
use crate::error::{Result, WaveliftStatus, guard};
use crate::mirror::{Mirror, mirrors};
use crate::pipeline::WaveliftPipeline;
use crate::target::WaveliftTarget;

/// The host, and the caller's choices. A pointer that is NULL stands for the defaults.
#[repr(C)]
pub struct WaveliftOptions {
    size: usize,
    /// By default, "desktop".
    pub target: *const WaveliftTarget,
    pub pipeline: *const WaveliftPipeline,
    pub direct3d: *const WaveliftDxbcSettings,
    /// Bit n of these two words says that the draw's image n is scaled.
    scaled_images: [u64; 2],
    /// The multiple of the guest's resolution, from 1 to 8.
    scale_factor: u32,
    /// The descriptor set of an AMD shader's bindings.
    set: u32,
    /// The number of its first binding. The others follow without gaps.
    first_binding: u32,
    /// The first byte of the push constants that it may use, a multiple of four.
    push_start: u32,
    /// The end of those bytes. Constants that do not fit go to a binding.
    push_end: u32,
    /// A pixel shader's targets are scaled.
    scaled_targets: bool,
    /// Keeps whole waves together even where the lanes are independent.
    force_waves: bool,

    /// A product and a sum round separately, as in `v_mad_f32`. Off, the driver may fuse them.
    unfused_mad: bool,
    /// Zero times infinity or NaN is zero in the legacy multiplications.
    legacy_multiply: bool,
    /// Minus zero is below plus zero in a minimum or a maximum, and a legacy product with a zero
    /// factor is plus zero. Off, such a zero has either sign.
    signed_zeros: bool,
    /// A float that does not fit an integer becomes the nearest limit, and NaN becomes zero.
    saturating_conversions: bool,
    /// Conversions to and from f16 keep denormals and round as the guest does. Off, they are the
    /// host's own.
    half_conversions: bool,
    /// A fused multiply-add of f16 values rounds once. Off, it rounds to f32 first.
    half_fma: bool,
    /// The division sequence of a compiler rounds correctly. Off, it is the host's division.
    rounded_division: bool,
    /// The fraction of a tiny negative number stays below one.
    fract_below_one: bool,
    /// An angle is reduced without error before the host's sine sees it.
    angle_reduction: bool,
    /// An instruction flushes denormals where the guest does so and the host would not: where the
    /// mode at entry keeps them, or where an operand is only passed on.
    flush_denormals: bool,
    /// A colour that is exported as f16 is rounded toward zero. Off, the target gets the f32.
    export_rounding: bool,
}

unsafe impl Growable for WaveliftOptions {}

mirrors! {
    WaveliftOptions = Options {
        scale_factor = scale.factor, scaled_targets = scale.targets, set = layout.set,
        first_binding = layout.first_binding, push_start = layout.push_constants.start,
        push_end = layout.push_constants.end, force_waves,
    }
    WaveliftOptions = Accuracy {
        unfused_mad, legacy_multiply, signed_zeros, saturating_conversions, half_conversions,
        half_fma, rounded_division, fract_below_one, angle_reduction, flush_denormals,
        export_rounding,
    }
}

impl WaveliftOptions {
    pub unsafe fn read(pointer: *const Self) -> Result<Options> {
        let Some(given) = read_optional(pointer, "options")? else { return Ok(Options::default()) };
        let mut options = given.apply(Options::default())?;
        options.accuracy = given.apply(options.accuracy)?;
        let [low, high] = given.scaled_images.map(u128::from);
        options.scale.images = high << 64 | low;
        if let Some(target) = read_optional(given.target, "target")? {
            options.target = target.apply(options.target)?;
        }
        if let Some(pipeline) = read_optional(given.pipeline, "pipeline")? {
            options.pipeline = pipeline.state()?;
        }
        if let Some(direct3d) = read_optional(given.direct3d, "direct3d")? {
            options.direct3d = direct3d.settings()?;
        }
        Ok(options)
    }
}

/// Starts options at set 0, binding 0 and 128 bytes of push constants. They keep each of the
/// guest's float rules, or with `fast` only those without which a result can be far off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_options_init(
    options: *mut WaveliftOptions,
    fast: bool,
) -> WaveliftStatus {
    guard(|| {
        let mut fresh = WaveliftOptions::empty();
        fresh.show(&Options::default());
        fresh.show(&if fast { Accuracy::fast() } else { Accuracy::exact() });
        write(options, "options", &fresh)
    })
}
