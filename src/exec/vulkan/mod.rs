//! Runs modules on a Vulkan device. It sees them only through the public API, as any host does.
//!
//! Robust buffer access stays off, so that a missing bounds check is not hidden.

#![allow(unsafe_code)]

mod attachment;
mod buffer;
mod commands;
mod dispatch;
mod draw;
mod fma;
mod graphics;
mod graphics_support;
mod image;
mod instance;
mod multisample;
mod physical;
mod pipeline;
mod sampler;
mod stopwatch;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod texel_buffers;
mod textures;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use ash::vk;

use self::dispatch::Work;
use self::instance::Instance;
use self::physical::Physical;
pub use self::stopwatch::Timing;
use super::Dispatch;
use super::draw::Drawing;
use crate::request::Frame;
use crate::{Feature, Module, Target};

/// Whether the Khronos validation layer checks each call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Validation {
    #[default]
    IfInstalled,
    Off,
    Required,
}

/// Which device to open, and how.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A part of the device's name, in either case. Without it, a discrete GPU comes first.
    pub name: Option<String>,
    /// By default, the size that the device prefers.
    pub subgroup_size: Option<u32>,
    pub validation: Validation,
    /// Whether shaders can print, which takes the validation layer.
    pub printf: bool,
    /// How long one dispatch may take.
    pub timeout: Duration,
    /// How often a dispatch or a draw is repeated for its [`Timing`], once its results are saved.
    pub timed_runs: u32,
}

impl Default for Settings {
    fn default() -> Self {
        let timeout = Duration::from_secs(120);
        Self {
            name: None,
            subgroup_size: None,
            validation: Validation::default(),
            printf: false,
            timeout,
            timed_runs: 0,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot load Vulkan: {0}")]
    Loader(#[from] ash::LoadingError),
    #[error("the Vulkan validation layer is not installed")]
    NoValidation,
    /// No device is what the settings ask for.
    #[error("{0}")]
    NoDevice(String),
    #[error("the module needs {0}, which the device lacks")]
    MissingFeature(Feature),
    /// The dispatch does not fit the module or the device.
    #[error("cannot dispatch: {0}")]
    Dispatch(String),
    #[error("cannot draw: {0}")]
    Draw(String),
    #[error("the validation layer reports: {}", .0.join("\n"))]
    Validation(Vec<String>),
    #[error("the dispatch did not finish within {0:?}")]
    Timeout(Duration),
    #[error("the device is still busy with a dispatch that timed out")]
    Busy,
    #[error("the device was lost")]
    Lost,
    #[error("{0} failed with {1:?}")]
    Call(&'static str, vk::Result),
}

/// Names the call that a Vulkan error comes from.
fn failed(call: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| match result {
        vk::Result::ERROR_DEVICE_LOST => Error::Lost,
        _ => Error::Call(call, result),
    }
}

/// An open device.
pub struct Device {
    raw: ash::Device,
    /// It is taken away when a dispatch times out: what that one uses can never be freed.
    queue: Mutex<Option<vk::Queue>>,
    physical: Physical,
    timeout: Duration,
    timed_runs: u32,
    last_timing: Mutex<Option<Timing>>,
    instance: Instance,
}

impl Device {
    pub fn open(settings: &Settings) -> Result<Self, Error> {
        let instance = Instance::new(settings.validation, settings.printf)?;
        let physical = Physical::choose(&instance, settings)?;
        let raw = physical.open(&instance, settings)?;
        // SAFETY: the device was made with one queue of this family.
        let queue = Mutex::new(Some(unsafe { raw.get_device_queue(physical.queue_family, 0) }));
        let Settings { timeout, timed_runs, .. } = *settings;
        let last_timing = Mutex::default();
        let device = Self { raw, queue, physical, timeout, timed_runs, last_timing, instance };
        device.instance.check()?;
        Ok(device)
    }

    pub fn name(&self) -> &str {
        &self.physical.name
    }

    /// What to compile for.
    pub fn target(&self) -> &Target {
        &self.physical.target
    }

    /// Runs a compute module, and writes what it leaves in memory back to the arena.
    pub fn run(&self, module: &Module, dispatch: &mut Dispatch) -> Result<(), Error> {
        self.submit(Work::Compute(module), dispatch)
    }

    /// The same for a draw, which also fills the frame.
    pub fn draw(
        &self,
        drawing: &Drawing,
        dispatch: &mut Dispatch,
        frame: &mut Frame,
    ) -> Result<(), Error> {
        self.submit(Work::Draw(drawing, frame), dispatch)
    }

    /// That of the last dispatch or draw, if it succeeded and the settings have timed runs.
    pub fn last_timing(&self) -> Option<Timing> {
        *self.last_timing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a pipeline, and destroys it again.
    pub fn compile_compute(&self, module: &Module) -> Result<(), Error> {
        let result = dispatch::compile(self, &[module], &[], |it| it.compile_compute(module));
        self.instance.check().and(result.map(drop))
    }

    pub fn compile_graphics(&self, drawing: &Drawing, frame: &Frame) -> Result<(), Error> {
        let result = dispatch::compile(self, drawing.modules, &[], |it| {
            graphics::compile(it, drawing, frame)
        });
        self.instance.check().and(result.map(drop))
    }

    fn submit(&self, work: Work, dispatch: &mut Dispatch) -> Result<(), Error> {
        let mut slot = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let queue = slot.ok_or(Error::Busy)?;
        let result = dispatch::run(self, queue, work, dispatch);
        if matches!(result, Err(Error::Timeout(_))) {
            *slot = None;
        }
        dispatch.printed = self.instance.printed();
        *self.last_timing.lock().unwrap_or_else(PoisonError::into_inner) =
            result.as_ref().ok().copied().flatten();
        // What the layer says explains a failed call better than its code does.
        self.instance.check().and(result.map(drop))
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if self.queue.get_mut().unwrap_or_else(PoisonError::into_inner).is_none() {
            return self.instance.leak();
        }
        // SAFETY: every dispatch has finished, and has destroyed its objects.
        unsafe { self.raw.destroy_device(None) };
    }
}
