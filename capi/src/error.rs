//! Statuses, and the last error of each thread.

use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, ptr};

use wavelift::ErrorKind;

use crate::boundary::Owned;

/// How a call ended.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum WaveliftStatus {
    Ok,
    /// An argument is wrong, or the program is not something that the hardware would run.
    Invalid,
    /// The program is valid, but wavelift cannot express it.
    Unsupported,
    /// The target lacks a feature that the program needs.
    MissingFeature,
    /// The program is past a stated limit.
    Limit,
    /// Guest memory refused a read that the program is sure to make. Skip the draw.
    Unreadable,
    /// Code or a table that lifting read from guest memory has changed. Lift the program again.
    GuardFailed,
    /// A bug in wavelift.
    Internal,
    /// The cache's folder or file cannot be used.
    Io,
}

/// Why a call failed.
#[repr(C)]
pub struct WaveliftError {
    size: usize,
    status: WaveliftStatus,
    /// All that is known, in one line.
    pub message: *const c_char,
    /// The hash of the shader at fault, or 0.
    shader_hash: u64,
    /// The byte offset of the guest instruction at fault, or -1.
    offset: i64,
    /// Its mnemonic, or NULL.
    instruction: *const c_char,
}

pub enum Failure {
    Shader(wavelift::Error),
    Other(WaveliftStatus, String),
}

pub type Result<T = ()> = std::result::Result<T, Failure>;

impl From<wavelift::Error> for Failure {
    fn from(error: wavelift::Error) -> Self {
        Self::Shader(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(WaveliftStatus::Io, error.to_string())
    }
}

pub fn invalid(reason: String) -> Failure {
    Failure::Other(WaveliftStatus::Invalid, reason)
}

thread_local! {
    static LAST: Cell<Option<Box<Owned<WaveliftError>>>> = const { Cell::new(None) };
}

/// Runs the body of a C function.
pub fn guard(body: impl FnOnce() -> Result) -> WaveliftStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => WaveliftStatus::Ok,
        Ok(Err(failure)) => record(failure),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("a panic");
            record(Failure::Other(WaveliftStatus::Internal, format!("a bug in wavelift: {text}")))
        }
    }
}

#[cold]
fn record(failure: Failure) -> WaveliftStatus {
    let (status, message, error) = match failure {
        Failure::Shader(error) => (status_of(error.kind()), error.to_string(), Some(error)),
        Failure::Other(status, message) => (status, message, None),
    };
    let error = error.as_ref();
    let last = Owned::new(|arena| WaveliftError {
        size: size_of::<WaveliftError>(),
        status,
        message: arena.text(&message),
        shader_hash: error.and_then(|it| it.shader_hash()).unwrap_or(0),
        offset: error.and_then(|it| it.offset()).map_or(-1, i64::from),
        instruction: error.and_then(|it| it.instruction()).map_or(ptr::null(), |it| arena.text(it)),
    });
    // A thread's destructors may call in after its own storage has gone.
    _ = LAST.try_with(|place| place.set(Some(Box::new(last))));
    status
}

fn status_of(kind: ErrorKind) -> WaveliftStatus {
    match kind {
        ErrorKind::Invalid => WaveliftStatus::Invalid,
        ErrorKind::Unsupported => WaveliftStatus::Unsupported,
        ErrorKind::MissingFeature => WaveliftStatus::MissingFeature,
        ErrorKind::Limit => WaveliftStatus::Limit,
        ErrorKind::Unreadable => WaveliftStatus::Unreadable,
        ErrorKind::GuardFailed => WaveliftStatus::GuardFailed,
        _ => WaveliftStatus::Internal,
    }
}

/// The last failure on this thread, or NULL. The library owns it, until this thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_last_error() -> *const WaveliftError {
    let found =
        LAST.try_with(|place| unsafe { &*place.as_ptr() }.as_ref().map(|it| &raw const it.view));
    found.ok().flatten().unwrap_or(ptr::null())
}
