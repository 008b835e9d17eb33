//! The enums that have the variants of the library's. cbindgen expands no macros, so each is written
//! out and then paired.

use wavelift::dxbc::RegisterClass;
use wavelift::*;

use crate::mirror::choices;

/// A guest instruction set.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftIsa {
    /// The PS4 (gfx7).
    Gcn2,
    /// The PS4 Pro: GCN2 with SDWA, DPP, 16-bit and packed maths.
    Gcn2Neo,
    /// The PS5: gfx1013, plus the instructions that only gfx1030 has.
    Rdna2,
}

/// A stage of a pipeline.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftStage {
    /// A compute shader.
    Compute,
    /// A vertex shader.
    Vertex,
    /// A pixel shader, which Vulkan calls a fragment shader.
    Pixel,
    /// A guest's vertex program before tessellation. Its module is a vertex shader.
    Local,
    /// A hull shader, which Vulkan calls a tessellation control shader.
    Hull,
    /// A domain shader, which Vulkan calls a tessellation evaluation shader.
    Domain,
    /// A guest's vertex program before a geometry shader. Its module is a vertex shader.
    Export,
    /// A geometry shader.
    Geometry,
    /// A mesh shader, or a guest's NGG program.
    Mesh,
}

/// A kind of primitive.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftPrimitive {
    Points,
    Lines,
    Triangles,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
}

/// Which vertices the primitives of a draw share.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftJoining {
    List,
    Strip,
    Fan,
}

/// A guest's primitive type that Vulkan does not have.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftList {
    None,
    /// Three corners of each rectangle. The host draws a `TRIANGLE_LIST`.
    Rectangles,
    /// Four corners of each quad, in order around it. The host draws a `LINE_LIST_WITH_ADJACENCY`.
    Quads,
}

/// The type in which a shader sees components.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftClass {
    None,
    Float,
    Uint,
    Sint,
}

/// How a shader fills a target whose format the host lacks. With any but `NONE`, the output is
/// unsigned.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftPacking {
    /// The host converts the components.
    None,
    /// One word, for an `R32_UINT` target. Components round to nearest.
    Unorm10_11_11,
    /// The same under `CB_COLOR_INFO.ROUND_MODE`, which rounds down.
    Unorm10_11_11Truncated,
    /// One word of unsigned floats, for an `R32_UINT` target.
    Float11_11_10,
    /// Sixteen bits, for an `R16_UINT` target.
    Unorm4_4_4_4,
    /// Each component's bits.
    Uint,
    /// Each component, or 255 if it is larger.
    UintClamp8,
    /// Each component, or 65535 if it is larger.
    UintClamp16,
    /// The low 8 bits of each component.
    UintMask8,
    /// The low 16 bits of each component.
    UintMask16,
}

/// How the lanes of a guest wave are laid on the host's invocations.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftStrategy {
    /// No lane can observe another: ordinary branches, and no subgroup operation.
    Lane,
    /// A wave is one quad of pixels or one vertex, with quad operations at most.
    Small,
    /// A wave is a subgroup, or a part of one.
    Native,
    /// A wave is a narrower subgroup, whose invocations carry several lanes each.
    Packed,
}

/// How a host's sampler differs from its S#. Its coordinates are always normalised.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftSamplerMode {
    /// It makes no comparison.
    Plain,
    /// It makes the S#'s comparison.
    Compare,
    /// Its filters are nearest.
    Nearest,
    /// It reads integers: its filters are nearest, and its border colour is an integer one.
    Integer,
}

/// One of Direct3D's four kinds of binding.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftRegisterKind {
    None,
    /// `cb`: a constant buffer.
    ConstantBuffer,
    /// `t`: a shader resource view.
    Resource,
    /// `s`: a sampler.
    Sampler,
    /// `u`: an unordered access view.
    Uav,
}

/// An input or output that the fixed-function stages give or take.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftBuiltIn {
    None,
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    ViewportIndex,
    VertexIndex,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    PrimitiveId,
    InvocationId,
    TessCoord,
    TessLevelOuter,
    TessLevelInner,
    PrimitiveIndices,
    CullPrimitive,
    FragCoord,
    PointCoord,
    FrontFacing,
    SampleId,
    SamplePosition,
    SampleMask,
    FullyCovered,
    Barycentric,
    BarycentricLinear,
    Depth,
    StencilReference,
}

/// Something that a device must offer, and that the host must enable if it is a feature.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
pub enum WaveliftFeature {
    GeometryShader,
    TessellationShader,
    MeshShader,
    DualSourceBlend,
    SampleRateShading,
    ClipDistance,
    CullDistance,
    MultiViewport,
    OutputLayer,
    OutputViewportIndex,
    LatePointSize,
    DrawParameters,
    VertexStores,
    PixelStores,
    Demote,
    Barycentrics,
    PixelInterlock,
    SampleInterlock,
    StencilExport,
    FullyCovered,
    TransformFeedback,
    GeometryStreams,
    SubgroupQuad,
    PixelSubgroups,
    MeshSubgroups,
    VertexSubgroups,
    Int64,
    Float64,
    Float16,
    FmaFloat32,
    FmaFloat64,
    BufferInt64Atomics,
    DeviceAddresses,
    MemoryModel,
    FloatControls2,
    MaximalReconvergence,
    SubgroupClock,
    DescriptorIndexing,
    RobustImageAccess,
    RobustImageAccess2,
    CubeArrays,
    MinLod,
    GatherOffsets,
    SparseResidency,
    MultisampledStorage,
    ImageInt64Atomics,
    SubgroupVote,
    SubgroupBallot,
    SubgroupShuffle,
    DynamicBroadcast,
}

choices! {
    WaveliftIsa = Isa { Gcn2, Gcn2Neo, Rdna2 }
    WaveliftStage = Stage { Compute, Vertex, Pixel, Local, Hull, Domain, Export, Geometry, Mesh }
    WaveliftPrimitive = Primitive {
        Points, Lines, Triangles, LinesWithAdjacency, TrianglesWithAdjacency,
    }
    WaveliftJoining = Joining { List, Strip, Fan }
    WaveliftList = PrimitiveList as Option { Rectangles, Quads }
    WaveliftClass = NumericClass as Option { Float, Uint, Sint }
    WaveliftPacking = Packing {
        None, Unorm10_11_11, Unorm10_11_11Truncated, Float11_11_10, Unorm4_4_4_4, Uint, UintClamp8,
        UintClamp16, UintMask8, UintMask16,
    }
    WaveliftStrategy = Strategy { Lane, Small, Native, Packed }
    WaveliftSamplerMode = SamplerMode { Plain, Compare, Nearest, Integer }
    WaveliftRegisterKind = RegisterClass as Option { ConstantBuffer, Resource, Sampler, Uav }
    WaveliftBuiltIn = BuiltIn as Option {
        Position, PointSize, ClipDistance, CullDistance, Layer, ViewportIndex, VertexIndex,
        InstanceIndex, BaseVertex, BaseInstance, DrawIndex, PrimitiveId, InvocationId, TessCoord,
        TessLevelOuter, TessLevelInner, PrimitiveIndices, CullPrimitive, FragCoord, PointCoord,
        FrontFacing, SampleId, SamplePosition, SampleMask, FullyCovered, Barycentric,
        BarycentricLinear, Depth, StencilReference,
    }
    WaveliftFeature = Feature {
        GeometryShader, TessellationShader, MeshShader, DualSourceBlend, SampleRateShading,
        ClipDistance, CullDistance, MultiViewport, OutputLayer, OutputViewportIndex, LatePointSize,
        DrawParameters, VertexStores, PixelStores, Demote, Barycentrics, PixelInterlock,
        SampleInterlock, StencilExport, FullyCovered, TransformFeedback, GeometryStreams,
        SubgroupQuad, PixelSubgroups, MeshSubgroups, VertexSubgroups, Int64, Float64, Float16,
        FmaFloat32, FmaFloat64, BufferInt64Atomics, DeviceAddresses, MemoryModel, FloatControls2,
        MaximalReconvergence, SubgroupClock, DescriptorIndexing, RobustImageAccess,
        RobustImageAccess2, CubeArrays, MinLod, GatherOffsets, SparseResidency, MultisampledStorage,
        ImageInt64Atomics, SubgroupVote, SubgroupBallot, SubgroupShuffle, DynamicBroadcast,
    }
}
