//! Images and samplers, from their descriptors to what a host binds.

mod binding;
mod directory;
mod plan;
mod planner;
mod shape;
mod support;
#[cfg(all(test, feature = "cli"))]
mod tests;

pub use binding::{
    DescriptorSource, ImageBinding, ImageView, SamplerBinding, SamplerMode, ViewFormat,
};
pub use directory::{Directory, layout};
#[cfg(feature = "cache")]
pub use plan::ImageUse;
pub use plan::{ImagePlan, Lookup};
pub use planner::{ImagePlanner, ImageSites, Origin};
pub use shape::{Geometry, Shape, Texels};
pub use support::Support;
