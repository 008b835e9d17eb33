//! `spirv-val --target-env vulkan1.3`, without a process for each module.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr;

#[repr(C)]
struct Binary {
    code: *const u32,
    words: usize,
}

#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    error: *const c_char,
}

// As in `spirv-tools/libspirv.h`.
unsafe extern "C" {
    fn spvParseTargetEnv(name: *const c_char, environment: *mut c_int) -> bool;
    fn spvContextCreate(environment: c_int) -> *mut c_void;
    fn spvValidatorOptionsCreate() -> *mut c_void;
    fn spvValidatorOptionsSetFriendlyNames(options: *mut c_void, on: bool);
    fn spvValidateWithOptions(
        context: *mut c_void,
        options: *mut c_void,
        binary: *const Binary,
        diagnostic: *mut *mut Diagnostic,
    ) -> c_int;
    fn spvDiagnosticDestroy(diagnostic: *mut Diagnostic);
}

pub struct Validator {
    context: *mut c_void,
    options: *mut c_void,
}

impl Validator {
    /// What it allocates lasts as long as the process.
    pub fn new() -> Self {
        let mut environment = 0;
        // SAFETY: the name ends in a zero, and the options are the library's own.
        unsafe {
            assert!(spvParseTargetEnv(c"vulkan1.3".as_ptr(), &mut environment));
            let options = spvValidatorOptionsCreate();
            spvValidatorOptionsSetFriendlyNames(options, false);
            Self { context: spvContextCreate(environment), options }
        }
    }

    pub fn complaint(&self, spirv: &[u32]) -> Option<String> {
        let binary = Binary { code: spirv.as_ptr(), words: spirv.len() };
        let mut diagnostic = ptr::null_mut();
        // SAFETY: the words outlive the call, and the text is copied before it is freed.
        unsafe {
            let status =
                spvValidateWithOptions(self.context, self.options, &binary, &mut diagnostic);
            let text =
                diagnostic.as_ref().map(|it| CStr::from_ptr(it.error).to_string_lossy().into());
            spvDiagnosticDestroy(diagnostic);
            (status != 0).then(|| text.unwrap_or_default())
        }
    }
}
