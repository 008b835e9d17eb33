//! Makes a Vulkan sampler of an S#.

use ash::vk;

use super::{Device, Error, failed};
use crate::exec::Sampler;
use crate::{BorderColor, Filter, Reduction, SamplerMode};

/// The caller destroys it.
pub fn create(device: &Device, sampler: &Sampler) -> Result<vk::Sampler, Error> {
    let (state, limits) = (sampler.descriptor, &device.physical.limits);
    let filter = |filter| sampler.allowed(filter) as i32;
    let [u, v, w] = state.address_modes().map(|it| vk::SamplerAddressMode::from_raw(it.vulkan()));
    let max_lod = sampler.max_lod();
    let filters = [state.mag_filter(), state.min_filter()].map(|it| sampler.allowed(it));
    let anisotropy = (state.max_anisotropy() as f32).min(limits.max_sampler_anisotropy);
    // An integer colour follows each float one. A request has no table of colours.
    let border = match state.border_color() {
        BorderColor::OpaqueBlack => vk::BorderColor::FLOAT_OPAQUE_BLACK,
        BorderColor::OpaqueWhite => vk::BorderColor::FLOAT_OPAQUE_WHITE,
        _ => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
    };
    let border = border.as_raw() + i32::from(sampler.mode == SamplerMode::Integer);
    let mut info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::from_raw(filter(state.mag_filter())))
        .min_filter(vk::Filter::from_raw(filter(state.min_filter())))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(state.mip_filter().map_or(0, filter)))
        .address_mode_u(u)
        .address_mode_v(v)
        .address_mode_w(w)
        .mip_lod_bias(
            state.lod_bias().clamp(-limits.max_sampler_lod_bias, limits.max_sampler_lod_bias),
        )
        .anisotropy_enable(anisotropy > 1.0 && filters == [Filter::Linear; 2])
        .max_anisotropy(anisotropy)
        .compare_enable(sampler.mode == SamplerMode::Compare)
        .compare_op(vk::CompareOp::from_raw(state.compare_op() as i32))
        .min_lod(state.min_lod().min(max_lod))
        .max_lod(max_lod)
        .border_color(vk::BorderColor::from_raw(border));
    let mut reduction = vk::SamplerReductionModeCreateInfo::default()
        .reduction_mode(vk::SamplerReductionMode::from_raw(sampler.reduction() as i32));
    if sampler.reduction() != Reduction::Average {
        info = info.push_next(&mut reduction);
    }
    // SAFETY: `info` borrows all that it points to.
    unsafe { device.raw.create_sampler(&info, None) }.map_err(failed("vkCreateSampler"))
}
