//! `VK_KHR_shader_fma`, which is newer than `ash`.

use std::ffi::{CStr, c_void};

use ash::vk;

/// `VkPhysicalDeviceShaderFmaFeaturesKHR`
#[repr(C)]
pub struct FmaFeatures {
    structure_type: vk::StructureType,
    next: *mut c_void,
    float16: vk::Bool32,
    pub float32: vk::Bool32,
    pub float64: vk::Bool32,
}

impl FmaFeatures {
    pub const EXTENSION: &CStr = c"VK_KHR_shader_fma";

    pub fn new(float32: bool, float64: bool) -> Self {
        Self {
            structure_type: vk::StructureType::from_raw(1_000_579_000),
            next: std::ptr::null_mut(),
            float16: vk::FALSE,
            float32: float32.into(),
            float64: float64.into(),
        }
    }
}

impl Default for FmaFeatures {
    fn default() -> Self {
        Self::new(false, false)
    }
}

// SAFETY: it has the specification's layout, which lists it as extending both.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for FmaFeatures {}
unsafe impl vk::ExtendsDeviceCreateInfo for FmaFeatures {}
