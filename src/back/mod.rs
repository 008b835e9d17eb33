//! The writers. They take lowered IR, and know no guest.

mod forms;
#[cfg(feature = "naga")]
pub mod naga;
pub mod spirv;

use crate::ir::Function;
use crate::module::Interface;
use crate::{Api, Error, Module, Options, Target};

/// Writes a function that has only host operations, in the form that the target takes.
pub fn write(func: &Function, interface: Interface, options: &Options) -> Result<Module, Error> {
    match options.target.api {
        Api::Vulkan => spirv::write(func, interface, options),
        #[cfg(feature = "naga")]
        _ => naga::write(func, interface, options),
        #[cfg(not(feature = "naga"))]
        api => {
            let reason = format!("a module for {api:?} needs wavelift's `naga` feature");
            Err(Error::new(crate::ErrorKind::Unsupported, crate::Phase::Compile, reason))
        }
    }
}

/// The reason to refuse a shader, if it needs more of something than there is.
fn past_limit(what: &str, needed: u64, limit: u32) -> Option<String> {
    (needed > limit.into()).then(|| format!("it needs {needed} {what}; the limit is {limit}"))
}

/// Each thing that a target limits of a workgroup, with what this one needs and the limit.
fn group_limits(size: [u32; 3], target: &Target) -> impl Iterator<Item = (&'static str, u64, u32)> {
    let threads = size.iter().fold(1, |product: u64, &axis| product.saturating_mul(axis.into()));
    let axes = size.into_iter().zip(target.max_group_size);
    let axes =
        axes.map(|(axis, limit)| ("invocations along one axis of a workgroup", axis.into(), limit));
    std::iter::once(("invocations in a workgroup", threads, target.max_invocations)).chain(axes)
}
