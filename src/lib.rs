//! Recompiles PS4, PS5 and Direct3D shader binaries to Vulkan SPIR-V, or through naga.
//!
//! An emulator meets a shader once, draws with it millions of times, and sees a few variants of it.
//! There is a call for each:
//!
//! | once per | call | takes | gives |
//! | --- | --- | --- | --- |
//! | shader | [`lift`] | a [`Program`] | a [`Shader`] |
//! | draw | [`Plan::resolve`] | user data and [`GuestMemory`] | descriptors, constants and a [`Key`] |
//! | key | [`Shader::compile`] | [`Options`], with the host's [`Target`] | a [`Module`] for each host stage |
//!
//! ```
//! use wavelift::{ComputeState, Isa, NoMemory, Options, Program, Resolved, StageState};
//!
//! let code = [
//!     0xe070_2000, 0x8000_0000, // buffer_store_dword v0, v0, s[0:3], 0 idxen
//!     0xbf81_0000,              // s_endpgm
//! ];
//! let state = StageState::Compute(ComputeState::new([64, 1, 1]));
//! let mut program = Program::new(Isa::Gcn2, &code, state);
//! program.user_data_count = 4;
//! let shader = wavelift::lift(&program, &NoMemory)?;
//!
//! // This draw's user data is a buffer descriptor: 64 records of 4 bytes, at 0x8000.
//! let mut draw = Resolved::new();
//! shader.plan().resolve(&[0x8000, 4 << 16, 64, 0x2_7fac], &NoMemory, &mut draw)?;
//! assert_eq!(draw.buffers()[0].bytes(), 0x8000..0x8100);
//!
//! let modules = shader.compile(draw.key(), &Options::default())?;
//! assert_eq!(modules[0].spirv()[0], 0x0723_0203);
//! assert_eq!(modules[0].bindings()[0].kind.buffers(), 0..1);
//! # Ok::<(), wavelift::Error>(())
//! ```
//!
//! [`recompile`] makes all three calls at once, and [`dxbc`] has the one call that Direct3D shaders
//! need. A shader that cannot be compiled gives an [`Error`] that names the instruction. Where a
//! result may differ from the hardware's, its module has a [`Note`].
//!
//! There is no global state. Shaders, plans and modules never change, so threads may share them.
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `cli`, the default | the `wavelift` command. A program that only uses the library turns it off |
//! | `naga` | modules for wgpu, and WGSL, Metal, HLSL and GLSL, for a [`Target`] whose [`Api`] is not Vulkan |
//! | `cache` | the `cache` module, which keeps plans and modules on disk |

// With the command it is denied, and only `exec::vulkan` allows it.
#![cfg_attr(not(feature = "cli"), forbid(unsafe_code))]
// Without the command, what only it calls is unused.
#![cfg_attr(fuzzing, allow(dead_code, unused_imports))]

mod accuracy;
mod assembly;
mod back;
#[cfg(feature = "cache")]
pub mod cache;
mod capture;
#[cfg(all(feature = "cli", not(fuzzing)))]
mod cli;
#[cfg(feature = "cli")]
mod container;
mod debugging;
mod descriptor;
#[cfg(all(test, feature = "cli"))]
mod differential;
pub mod dxbc;
mod error;
#[cfg(all(feature = "cli", not(fuzzing)))]
mod exec;
mod feature;
mod front;
#[cfg(all(any(test, fuzzing), feature = "cli", feature = "cache"))]
#[doc(hidden)]
pub mod fuzzing;
mod geometry_state;
mod ir;
mod module;
mod note;
mod options;
mod passes;
#[cfg(feature = "cli")]
mod payload;
mod pipeline;
mod pipeline_state;
mod portable;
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
#[cfg(feature = "naga")]
pub use back::naga::Language;
pub use capture::capture;
#[cfg(all(feature = "cli", not(fuzzing)))]
#[doc(hidden)]
pub use cli::command_main;
pub use debugging::{Debugging, Printf, Thread};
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
pub use portable::{Api, Portable};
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
pub use vertex_state::{DrawWords, PrimitiveList, VertexAttribute, VertexPipeline, VertexState};
