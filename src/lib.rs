//! Recompiles PS4, PS5 and Direct3D shader binaries to Vulkan SPIR-V.

mod accuracy;
mod assembly;
mod back;
#[cfg(feature = "cache")]
pub mod cache;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod container;
mod descriptor;
pub mod dxbc;
mod error;
#[cfg(feature = "cli")]
mod exec;
mod feature;
mod front;
mod geometry_state;
mod ir;
mod module;
mod note;
mod options;
mod passes;
mod pipeline;
mod pipeline_state;
mod program;
mod provenance;
#[cfg(feature = "cli")]
mod request;
mod resources;
mod scale;
mod shader;
#[cfg(feature = "cache")]
mod stored;
mod target;
mod tessellation_state;
#[cfg(test)]
mod testing;
mod vertex_state;

pub use accuracy::Accuracy;
pub use assembly::{Assembly, Joining, MeshDraw};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::command_main;
pub use descriptor::{
    AddressMode, BorderColor, BufferDescriptor, CompareOp, Filter, Format, ImageDescriptor,
    ImageType, NumericClass, RangeCheck, Reduction, SamplerDescriptor, Swizzle, ViewType,
    VulkanFormat,
};
pub use error::{Error, ErrorKind, Phase};
pub use feature::{Feature, Features};
pub use front::amd::{Extent, measure};
pub use geometry_state::{GeometryState, NggState, StreamOut};
pub use ir::{
    BuiltIn, Capture, DepthPromise, Domain, GeometryModes, Interlock, Interpolation, MeshModes,
    Modes, PixelModes, Place, Primitive, Rate, Sampling, Semantic, Spacing, Tessellation, Varying,
    Winding,
};
pub use module::{Location, Module};
pub use note::{Note, NoteKind};
pub use options::{Options, Strategy};
pub use pipeline_state::{ColorTarget, Neighbour, Packing, PipelineState, PixelPipeline};
pub use program::{
    ComputeState, GuestMemory, Isa, NoMemory, Part, PixelState, Program, Stage, StageState,
    WaveSize,
};
pub use provenance::{OUTPUT_VERSION, Provenance, SourceFormat};
pub use resources::{
    Binding, BindingKind, Buffer, ConstantBlock, DescriptorSource, Directory, ImageBinding,
    ImageView, Key, Layout, PageTable, Plan, Resolved, SamplerBinding, SamplerMode, ViewFormat,
};
pub use scale::ResolutionScale;
pub use shader::{Recompiled, Shader, lift, recompile};
pub use target::{FloatControls, Graphics, Target};
pub use tessellation_state::{DomainState, HullState, TessellationPipeline};
pub use vertex_state::{PrimitiveList, VertexAttribute, VertexPipeline, VertexState};
