//! The loader, the instance and the validation layer.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, PoisonError};

use ash::ext::debug_utils;
use ash::vk;

use super::{Error, Validation, failed};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type Log = Mutex<Vec<String>>;

pub struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// The layer's errors and the loader's library, which must both outlive `raw`.
    kept: ManuallyDrop<(Arc<Log>, ash::Entry)>,
    leaked: bool,
}

impl Instance {
    pub fn new(validation: Validation) -> Result<Self, Error> {
        // SAFETY: the system's loader is trusted, and stays loaded for as long as the instance.
        let entry = unsafe { ash::Entry::load() }?;
        let validate = validation != Validation::Off && has_layer(&entry)?;
        if validation == Validation::Required && !validate {
            return Err(Error::NoValidation);
        }

        // Without a messenger at every moment, the layer would print to standard output.
        let log = Arc::new(Log::default());
        let messages = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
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
        let errors =
            std::mem::take(&mut *self.kept.0.lock().unwrap_or_else(PoisonError::into_inner));
        if errors.is_empty() { Ok(()) } else { Err(Error::Validation(errors)) }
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

fn has_layer(entry: &ash::Entry) -> Result<bool, Error> {
    // SAFETY: the call takes no handle.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }
        .map_err(failed("vkEnumerateInstanceLayerProperties"))?;
    Ok(layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(LAYER)))
}

unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user pointer is the instance's log.
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Log>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    log.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    vk::FALSE
}
