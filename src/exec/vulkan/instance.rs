//! The loader, the instance and the validation layer.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, PoisonError};

use ash::ext::debug_utils;
use ash::vk::{self, DebugUtilsMessageSeverityFlagsEXT as Severity};

use super::{Error, Validation, failed};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What a shader can print in one dispatch or draw.
const PRINTF_BYTES: u32 = 16 << 20;

#[derive(Default)]
struct Log {
    errors: Mutex<Vec<String>>,
    printed: Mutex<Vec<String>>,
}

fn take(messages: &Mutex<Vec<String>>) -> Vec<String> {
    std::mem::take(&mut messages.lock().unwrap_or_else(PoisonError::into_inner))
}

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The layer's errors and the loader's library, which must both outlive `raw`.
    kept: ManuallyDrop<(Arc<Log>, ash::Entry)>,
    leaked: bool,
}

impl Instance {
    /// With `printf`, the layer also runs the shaders' debug printf.
    pub fn new(validation: Validation, printf: bool) -> Result<Self, Error> {
        let validation = if printf { Validation::Required } else { validation };
        // SAFETY: the system's loader is trusted, and stays loaded for as long as the instance.
        let entry = unsafe { ash::Entry::load() }?;
        let validate = validation != Validation::Off && has_layer(&entry)?;
        if validation == Validation::Required && !validate {
            return Err(Error::NoValidation);
        }

        // Without a messenger at every moment, the layer would print to standard output.
        let log = Arc::new(Log::default());
        let messages = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(if printf {
                Severity::ERROR | Severity::WARNING | Severity::INFO
            } else {
                Severity::ERROR
            })
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record))
            .user_data(Arc::as_ptr(&log).cast_mut().cast());
        let mut early_messages = messages;
        let (layers, extensions) = ([LAYER.as_ptr()], [debug_utils::NAME.as_ptr()]);
        let application = vk::ApplicationInfo::default()
            .application_name(c"wavelift")
            .api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            info = (info.enabled_layer_names(&layers).enabled_extension_names(&extensions))
                .push_next(&mut early_messages);
        }
        let settings = [
            setting(c"printf_enable", vk::LayerSettingTypeEXT::BOOL32, &vk::TRUE),
            setting(c"printf_buffer_size", vk::LayerSettingTypeEXT::UINT32, &PRINTF_BYTES),
        ];
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        if printf {
            info = info.push_next(&mut settings);
        }
        // SAFETY: `info` borrows all that it points to but the log, which is kept below.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
                Error::NoDevice("no Vulkan driver is installed".into())
            }
            _ => Error::Call("vkCreateInstance", result),
        })?;

        let kept = ManuallyDrop::new((log, entry));
        let mut instance = Self { raw, messenger: None, kept, leaked: false };
        if validate {
            let utils = debug_utils::Instance::new(&instance.kept.1, &instance.raw);
            // SAFETY: the extension is enabled, and the messenger is destroyed before the log.
            let messenger = unsafe { utils.create_debug_utils_messenger(&messages, None) }
                .map_err(failed("vkCreateDebugUtilsMessengerEXT"))?;
            instance.messenger = Some((utils, messenger));
        }
        Ok(instance)
    }

    /// Fails with what the validation layer has reported since the last call.
    pub fn check(&self) -> Result<(), Error> {
        let errors = take(&self.kept.0.errors);
        if errors.is_empty() { Ok(()) } else { Err(Error::Validation(errors)) }
    }

    /// What shaders have printed since the last call.
    pub fn printed(&self) -> Vec<String> {
        take(&self.kept.0.printed)
    }

    /// Keeps the driver loaded for ever, because it is still running something.
    pub fn leak(&mut self) {
        self.leaked = true;
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.leaked {
            return;
        }
        // SAFETY: the device is gone, and nothing is used after this.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
            ManuallyDrop::drop(&mut self.kept);
        }
    }
}

fn setting(
    name: &'static CStr,
    ty: vk::LayerSettingTypeEXT,
    value: &'static u32,
) -> vk::LayerSettingEXT<'static> {
    let setting = vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name).ty(ty);
    // The builder would count the bytes, where Vulkan wants the values.
    vk::LayerSettingEXT { value_count: 1, ..setting.values(bytemuck::bytes_of(value)) }
}

fn has_layer(entry: &ash::Entry) -> Result<bool, Error> {
    // SAFETY: the call takes no handle.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }
        .map_err(failed("vkEnumerateInstanceLayerProperties"))?;
    Ok(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(LAYER)))
}

unsafe extern "system" fn record(
    severity: Severity,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user pointer is the instance's log.
    let (name, message, log) = unsafe {
        ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Log>())
    };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    let (list, message) = match severity {
        Severity::ERROR => (&log.errors, message),
        // The layer may put lines of its own before the shader's.
        _ if name.is_some_and(|name| name.to_bytes().ends_with(b"DEBUG-PRINTF")) => {
            (&log.printed, message.lines().last().unwrap_or_default().to_owned())
        }
        _ => return vk::FALSE,
    };
    list.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}
