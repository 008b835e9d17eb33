//! Lifting, compiling and capturing.

use std::ffi::{CString, c_char, c_void};
use std::ptr;

use wavelift::cache::CachedShader;
use wavelift::{Key, Plan, Shader};

use crate::boundary::{borrow, free, give, items, put};
use crate::cache::WaveliftCache;
use crate::error::{WaveliftStatus, guard};
use crate::module::WaveliftModules;
use crate::options::WaveliftOptions;
use crate::program::{Memory, WaveliftProgram, WaveliftRead};

/// A lifted program. It depends on neither descriptor values nor the host.
pub struct WaveliftShader(Lifted);

enum Lifted {
    Alone(Box<Shader>),
    Cached(Box<CachedShader>),
}

impl From<Shader> for WaveliftShader {
    fn from(shader: Shader) -> Self {
        Self(Lifted::Alone(shader.into()))
    }
}

impl WaveliftShader {
    pub fn plan(&self) -> &Plan {
        match &self.0 {
            Lifted::Alone(shader) => shader.plan(),
            Lifted::Cached(shader) => shader.plan(),
        }
    }
}

/// Once per shader: decodes a program and lifts it. Memory is read only for callees and jump
/// tables. With a `cache`, which may be NULL, stored results stand in for lifting and compiling,
/// and the shader keeps the cache open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_lift(
    cache: *const WaveliftCache,
    program: *const WaveliftProgram,
    read: WaveliftRead,
    context: *mut c_void,
    shader: *mut *mut WaveliftShader,
) -> WaveliftStatus {
    guard(|| {
        give(shader, "shader", || {
            let (program, memory) = (WaveliftProgram::read(program)?, Memory(read, context));
            Ok(match cache.as_ref() {
                Some(cache) => {
                    WaveliftShader(Lifted::Cached(cache.0.lift(&program, &memory)?.into()))
                }
                None => wavelift::lift(&program, &memory)?.into(),
            })
        })
    })
}

/// Its draws and modules stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_shader_free(shader: *mut WaveliftShader) {
    free(shader);
}

/// The hash of its code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_shader_hash(shader: *const WaveliftShader) -> u64 {
    shader.as_ref().map_or(0, |shader| match &shader.0 {
        Lifted::Alone(shader) => shader.hash(),
        Lifted::Cached(shader) => shader.hash(),
    })
}

/// Once per key: writes the modules of one variant. A NULL `key` serves a shader that comes without
/// its descriptors, and NULL `options` are the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_compile(
    shader: *const WaveliftShader,
    key: *const u32,
    key_count: usize,
    options: *const WaveliftOptions,
    modules: *mut *mut WaveliftModules,
) -> WaveliftStatus {
    guard(|| {
        WaveliftModules::give(modules, || {
            let (shader, options) = (borrow(shader, "shader")?, WaveliftOptions::read(options)?);
            let key = match key.is_null() {
                true => shader.plan().default_key().clone(),
                false => Key::from_words(items(key, key_count, "key")?),
            };
            let modules = match &shader.0 {
                Lifted::Alone(shader) => shader.compile(&key, &options)?,
                Lifted::Cached(shader) => shader.compile(&key, &options)?,
            };
            Ok(WaveliftModules::new(modules, &key, &options))
        })
    })
}

/// Gives the text of a request file that reproduces a draw's shader, for a bug report and for
/// `wavelift replay`. It succeeds for a shader that does not compile, too. Of guest memory, the
/// file has only the words that were read. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_capture(
    program: *const WaveliftProgram,
    user_data: *const u32,
    count: usize,
    read: WaveliftRead,
    context: *mut c_void,
    options: *const WaveliftOptions,
    text: *mut *mut c_char,
) -> WaveliftStatus {
    guard(|| {
        put(text, "text", ptr::null_mut())?;
        let (program, options) = (WaveliftProgram::read(program)?, WaveliftOptions::read(options)?);
        let user_data = items(user_data, count, "user_data")?;
        let request = wavelift::capture(&program, user_data, &Memory(read, context), &options);
        put(text, "text", CString::new(request).expect("JSON has no NUL").into_raw())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_text_free(text: *mut c_char) {
    if !text.is_null() {
        drop(CString::from_raw(text));
    }
}
