//! Runs a request: on the interpreter, or on a Vulkan device.

mod draw;
mod dxbc;
pub mod host;
mod host_images;
mod interpreter;
pub mod native;
mod portable;
mod runner;
pub mod stages;
#[cfg(test)]
pub mod testing;
pub mod texels;
mod texture;
pub mod vulkan;
pub mod wgpu;

use std::ops::{Deref, Range};

pub use interpreter::Interpreter;
pub use runner::{Outcome, RunError, Runner, in_pipeline_order};

use crate::request::Image;
use crate::{Filter, ImageView, Reduction, SamplerDescriptor, SamplerMode};

/// One dispatch, or the resources of one draw, as a device sees it.
///
/// Both runners take this, so they are bound alike.
#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    pub groups: [u32; 3],
    /// All the memory that the shader can reach. It is one allocation, so aliases stay aliases.
    pub arena: Vec<u32>,
    /// The places in `arena` of 64-bit byte offsets, to which the runner adds the arena's address.
    pub pointers: Vec<usize>,
    pub push_constants: Vec<u32>,
    pub images: Vec<Image>,
    /// What is bound to each binding. Like the push constants, it goes module by module.
    pub bindings: Vec<Bound>,
    /// The lines that the shaders have printed.
    pub printed: Vec<String>,
}

/// The contents of a binding.
#[derive(Clone, Debug)]
pub enum Bound {
    /// These words of the arena, which are aligned as the target needs. Never empty.
    Buffer(Range<usize>),
    Buffers(Vec<Range<usize>>),
    /// One, or any number for an array.
    Images(Vec<View>),
    Samplers(Vec<Sampler>),
    /// Each image with its sampler. Only a native module has these.
    Combined(Vec<View>, Vec<Sampler>),
    /// Each image is one row.
    TexelBuffers(Vec<View>),
}

impl Bound {
    pub fn buffers(&self) -> &[Range<usize>] {
        match self {
            Self::Buffer(words) => std::slice::from_ref(words),
            Self::Buffers(elements) => elements,
            _ => &[],
        }
    }

    pub fn samplers(&self) -> &[Sampler] {
        if let Self::Samplers(samplers) | Self::Combined(_, samplers) = self {
            samplers
        } else {
            &[]
        }
    }

    pub fn views(&self) -> &[View] {
        if let Self::Images(views) | Self::Combined(views, _) = self { views } else { &[] }
    }
}

/// A view of one of a dispatch's images.
#[derive(Clone, Debug)]
pub struct View {
    pub image: usize,
    pub storage: bool,
    pub view: ImageView,
}

impl Deref for View {
    type Target = ImageView;

    fn deref(&self) -> &ImageView {
        &self.view
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub descriptor: SamplerDescriptor,
    pub mode: SamplerMode,
}

impl Sampler {
    /// What the mode makes of one of the descriptor's filters.
    pub fn allowed(&self, filter: Filter) -> Filter {
        match self.mode {
            SamplerMode::Plain | SamplerMode::Compare => filter,
            _ => Filter::Nearest,
        }
    }

    /// With nearest levels, a quarter reads the first level and still tells minification apart.
    pub fn max_lod(&self) -> f32 {
        self.descriptor.max_lod().min(self.descriptor.mip_filter().map_or(0.25, |_| f32::MAX))
    }

    pub fn reduction(&self) -> Reduction {
        match self.mode {
            SamplerMode::Plain => self.descriptor.reduction(),
            _ => Reduction::Average,
        }
    }
}
