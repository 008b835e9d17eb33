//! The device that tests share.

use std::fmt::Display;
use std::io::Write;
use std::sync::LazyLock;

use super::{Device, Error, Settings, Validation};

fn in_ci() -> bool {
    std::env::var_os("CI").is_some_and(|value| value == "true")
}

/// Says that the running test is skipped. In CI, where all of them can run, it fails instead.
pub fn skip(reason: impl Display) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(!in_ci(), "{test} cannot run: {reason}");
    // The harness would swallow `eprintln!`.
    writeln!(std::io::stderr(), "skipped {test}: {reason}").expect("standard error is open");
}

/// The default device, or else `None` after [`skip`].
pub fn device() -> Option<&'static Device> {
    static DEVICE: LazyLock<Result<Device, Error>> = LazyLock::new(|| {
        let validation = if in_ci() { Validation::Required } else { Validation::IfInstalled };
        Device::open(&Settings { validation, ..Settings::default() })
    });
    DEVICE.as_ref().inspect_err(|error| skip(error)).ok()
}
