//! How the cache stores what a caller gives and gets. [`crate::stored`] says how these may change.

use crate::dxbc::{Bindable, BoundSize, Placement, Profile, Rule, Settings, StreamOutput};
use crate::front::amd::Source;
use crate::front::dxbc::Rules;
use crate::ir::Varyings;
use crate::module::Interface;
use crate::note::Notes;
use crate::resources::{Register, RegisterClass, Registers};
use crate::stored::{choices, records, stored_as};
use crate::*;

// A program. Its code is stored apart, by whoever can own it.

records! {
    Program<'static> {
        isa, code, address, back, copy, fetch_shader, state, wave_size, user_data_base,
        user_data_count, float_mode, dx10_clamp, ieee_mode, scratch_bytes, stream_out,
    }
    Part<'static> { code, address }
    ComputeState { threads, group_id, tg_size, thread_id_dims, lds_bytes }
    VertexState { vgpr_comp_cnt, ngg, draw_words }
    PixelState { input_ena, input_addr, lds_bytes }
    HullState { input_points, output_points, off_chip, draw_words }
    DomainState { ngg, off_chip, feeds_geometry }
    GeometryState { output, max_vertices, instances }
    NggState { geometry, group_vertices, group_primitives, item_size, lds_bytes, draw_words }
    DrawWords { base_vertex, base_instance, draw_index }
    StreamOut { strides, copy_user_sgprs }
}

choices! {
    Isa { Gcn2 = 0, Gcn2Neo = 1, Rdna2 = 2 }
    WaveSize { Wave32 = 0, Wave64 = 1 }
    Stage {
        Compute = 0, Vertex = 1, Pixel = 2, Local = 3, Hull = 4, Domain = 5, Export = 6,
        Geometry = 7, Mesh = 8,
    }
    StageState {
        Compute(state) = 0, Vertex(state) = 1, Pixel(state) = 2, Local(state) = 3, Hull(state) = 4,
        Domain(state) = 5, Export(state) = 6, Geometry(state) = 7, Mesh(state) = 8,
    }
    Primitive {
        Points = 0, Lines = 1, Triangles = 2, LinesWithAdjacency = 3, TrianglesWithAdjacency = 4,
    }
}

stored_as! {
    &'static [u32] as u8: |_code| 0, |_zero| Some(&[]);
}

// Options.

records! {
    Options {
        target, layout, accuracy, pipeline, scale, force_waves, direct3d,
        portable = Portable::default(),
    }
    Target {
        subgroup_size, shared_memory_bytes, max_invocations, graphics, int64, float64, float16, fma,
        buffer_int64_atomics, device_addresses, descriptor_indexing, robust_buffer_access2,
        robust_image_access2, cube_arrays, min_lod, multisampled_storage, image_int64_atomics,
        storage_buffer_alignment, max_group_size, push_constant_bytes, max_storage_buffers,
        subgroup_operations, lockstep_subgroups, subgroup_clock, maximal_reconvergence,
        float_controls2, float32_controls, float64_controls, api = Api::Vulkan,
        ordered_zeros = false,
    }
    Graphics {
        features, max_mesh_invocations, max_mesh_vertices, max_mesh_primitives,
        mesh_shared_memory_bytes, max_geometry_vertices,
    }
    FloatControls { keep_denormals, flush_denormals, round_to_even, keep_special_values }
    Layout { set, first_binding, push_constants }
    Accuracy {
        unfused_mad, legacy_multiply, signed_zeros, saturating_conversions, half_conversions,
        half_fma, rounded_division, fract_below_one, angle_reduction, flush_denormals,
        export_rounding,
    }
    ResolutionScale { factor, targets, images }
    PipelineState { primitive, assembly, previous, vertex, tessellation, pixel }
    Assembly { primitive, joining, index_bytes }
    Neighbour { stage, varyings }
    VertexPipeline { step_rates, host_inputs, list, out_cntl, point_size, depth_from_minus_one }
    TessellationPipeline { tf_param, min_level, max_level, control_word }
    PixelPipeline {
        input_cntl, baryc_cntl, col_format, z_format, db_shader_control, targets, dual_source,
        per_sample,
    }
    ColorTarget { location, order, class, packing }
    Varying {
        place, first_component, components, class, rate, interpolation, sampling, blend_index,
        stream, capture, invariant, semantic, live,
    }
    Capture { buffer, offset, stride }
    Semantic { name, index }
    Settings {
        sets, first_bindings, placements, bound_sizes, lock_step, rasterizer_samples, stream_output,
        rasterized_stream, unbounded_length = None,
    }
    Placement { stage, what, set, number }
    BoundSize { stage, register, bytes }
    StreamOutput { stream, semantic, components, capture }
    Register { class, space, index }
}

choices! {
    Feature {
        GeometryShader = 0, TessellationShader = 1, MeshShader = 2, DualSourceBlend = 3,
        SampleRateShading = 4, ClipDistance = 5, CullDistance = 6, MultiViewport = 7,
        OutputLayer = 8, OutputViewportIndex = 9, LatePointSize = 10, DrawParameters = 11,
        VertexStores = 12, PixelStores = 13, Demote = 14, Barycentrics = 15, PixelInterlock = 16,
        SampleInterlock = 17, StencilExport = 18, FullyCovered = 19, TransformFeedback = 20,
        GeometryStreams = 21, SubgroupQuad = 22, PixelSubgroups = 23, MeshSubgroups = 24,
        VertexSubgroups = 25, Int64 = 26, Float64 = 27, Float16 = 28, FmaFloat32 = 29,
        FmaFloat64 = 30, BufferInt64Atomics = 31, DeviceAddresses = 32, MemoryModel = 33,
        FloatControls2 = 34, MaximalReconvergence = 35, SubgroupClock = 36, DescriptorIndexing = 37,
        RobustImageAccess = 38, RobustImageAccess2 = 39, CubeArrays = 40, MinLod = 41,
        GatherOffsets = 42, SparseResidency = 43, MultisampledStorage = 44, ImageInt64Atomics = 45,
        SubgroupVote = 46, SubgroupBallot = 47, SubgroupShuffle = 48, DynamicBroadcast = 49,
    }
    Api { Vulkan = 0, WebGpu = 1, Metal = 2, Direct3D12 = 3, OpenGl = 4 }
    Joining { List = 0, Strip = 1, Fan = 2 }
    PrimitiveList { Rectangles = 0, Quads = 1 }
    NumericClass { Float = 0, Uint = 1, Sint = 2 }
    Packing {
        None = 0, Unorm10_11_11 = 1, Unorm10_11_11Truncated = 2, Float11_11_10 = 3,
        Unorm4_4_4_4 = 4, Uint = 5, UintClamp8 = 6, UintClamp16 = 7, UintMask8 = 8, UintMask16 = 9,
    }
    Place { BuiltIn(which) = 0, Location(number) = 1 }
    BuiltIn {
        Position = 0, PointSize = 1, ClipDistance = 2, CullDistance = 3, Layer = 4,
        ViewportIndex = 5, VertexIndex = 6, InstanceIndex = 7, BaseVertex = 8, BaseInstance = 9,
        DrawIndex = 10, PrimitiveId = 11, InvocationId = 12, TessCoord = 13, TessLevelOuter = 14,
        TessLevelInner = 15, PrimitiveIndices = 16, CullPrimitive = 17, FragCoord = 18,
        PointCoord = 19, FrontFacing = 20, SampleId = 21, SamplePosition = 22, SampleMask = 23,
        FullyCovered = 24, Barycentric = 25, BarycentricLinear = 26, Depth = 27,
        StencilReference = 28,
    }
    Rate { Vertex = 0, Patch = 1, Primitive = 2 }
    Interpolation { Perspective = 0, Linear = 1, Flat = 2, PerVertex = 3 }
    Sampling { Center = 0, Centroid = 1, Sample = 2 }
    Bindable {
        Register(register) = 0, Counter(register) = 1, ClassInstances = 2,
        ClassMembers(class, number) = 3,
    }
    RegisterClass { ConstantBuffer = 0, Resource = 1, Sampler = 2, Uav = 3 }
}

stored_as! {
    Features as Vec<Feature>: |set| set.iter().collect(), |list| Some(Self::of(&list));
    // Only Vulkan's modules are stored, and they do not depend on it.
    Portable as u8: |_unused| 0, |_zero| Some(Self::default());
}

// A module. Only the release that wrote one reads it.

#[cfg(not(feature = "naga"))]
records! {
    Module { spirv, features, modes, varyings, interface }
}

#[cfg(feature = "naga")]
records! {
    Module { spirv, features, modes, varyings, interface, naga = None }
}

#[cfg(feature = "naga")]
stored_as! {
    Box<naga::Module> as u8: |_never_stored| 0, |_zero| None;
}

records! {
    Varyings { inputs, outputs }
    Interface {
        stage, group_size, strategy, forced_by, subgroup_size, bindings, attributes, constants,
        notes, provenance, rules,
    }
    Tessellation { input_points, output_points, domain, spacing, winding, point_mode }
    GeometryModes { input, output, max_vertices, invocations }
    MeshModes { output, max_vertices, max_primitives }
    PixelModes { early_tests, per_sample, depth, interlock }
    Binding { set, number, kind, written, registers }
    Registers { first, count }
    ImageBinding { source, storage, view_type, multisampled, format, class, level }
    SamplerBinding { source, mode }
    MeshDraw { assembly, primitives_per_group, groups_per_primitive }
    VertexAttribute { location, buffer, offset, stride, format, per_instance }
    Note { kind, offset }
    Provenance { format, hash, instruction_count, output_version }
    Profile { stage, model }
}

choices! {
    Modes {
        Compute = 0, Vertex = 1, Hull(modes) = 2, Domain(modes) = 3, Geometry(modes) = 4,
        Mesh(modes) = 5, Pixel(modes) = 6,
    }
    Domain { Isolines = 0, Triangles = 1, Quads = 2 }
    Spacing { Equal = 0, FractionalEven = 1, FractionalOdd = 2 }
    Winding { Clockwise = 0, CounterClockwise = 1 }
    DepthPromise { Greater = 0, Less = 1 }
    Interlock { Pixel = 0, Sample = 1 }
    Strategy { Lane = 0, Small = 1, Native = 2, Packed = 3, Emulated = 4 }
    BindingKind {
        Buffer { index } = 0, Buffers { first, count } = 1, Image(image) = 2, Sampler(sampler) = 3,
        TexelBuffer(view) = 4, UniformBuffer { bytes } = 5, StorageBuffer = 6, Counter = 7,
        ClassInstances { bytes } = 8, Directory = 9, DirectoryMisses = 10, Constants = 11,
        PageTable = 12, Misses = 13, Gds = 14, DrawCommand(draw) = 15, Indices = 16,
        SharedMemory { bytes_per_group } = 17, Pages = 18, Texels { image, format, has_size } = 19,
        DrawParameters = 20, Probe = 21,
    }
    DescriptorSource { Resolved(index) = 0, Directory(list) = 1, Registers = 2 }
    ViewType { D1 = 0, D2 = 1, D3 = 2, Cube = 3, D1Array = 4, D2Array = 5, CubeArray = 6 }
    ViewFormat {
        Own = 0, Depth = 1, Bits = 2, Atomic32 = 3, Atomic64 = 4, Unswizzled = 5, Stated(format) = 6,
    }
    SamplerMode { Plain = 0, Compare = 1, Nearest = 2, Integer = 3 }
    SourceFormat { Amd(isa, stage) = 0, Dxbc(profile) = 1 }
    NoteKind {
        AssumedReturn = 0, VaryingFloatMode = 1, BufferEndsAtRecords = 2, DirectedRounding = 3,
        DenormalModeChange = 4, DotProductRounding = 5, Clock = 6, HostDenormals = 7,
        HostFloatRules = 8, HostFma = 9, UnorderedCount = 10, UnusableImage = 11,
        NoDerivatives = 12, ShaderFilter = 13, TexelLevel = 14, LineStipple = 15,
        UnlinkedInput = 16, BufferResidency = 17, RasterizerSamples = 18,
        StandardSamplePositions = 19, AssumedFormat = 40, ComputedDetail = 41, FirstLevel = 42,
        DeclaredSampling = 43, NoBarycentrics = 44, NoFence = 45, LateTests = 46, PointSize = 47,
        PastDefaultLimits = 48,
    }
    Rule {
        DivisionByZero = 0, FloatToInteger = 1, MinMaxNan = 2, ShiftCount = 3, HalfConversion = 4,
        OutOfRange = 5, LockStep = 6,
    }
}

stored_as! {
    Notes as Vec<Note>: |notes| notes.as_slice().into(), |list| {
        let mut notes = Self::default();
        list.into_iter().for_each(|note| notes.add(note.kind, note.offset));
        Some(notes)
    };
    Rules as Vec<Rule>: |rules| rules.iter().collect(), |list| {
        let mut rules = Self::default();
        list.into_iter().for_each(|rule| rules.add(rule));
        Some(rules)
    };
    VulkanFormat as String: |format| format.name().into(), |name| Self::from_name(&name);
    Location as (u32, String): |at| (at.offset, at.mnemonic.into()), |found| {
        Some(Source::location_named(found.0, &found.1))
    };
}

impl Module {
    /// Whether its methods can rely on it, as [`Plan::is_whole`] says of a plan.
    pub(crate) fn is_whole(&self) -> bool {
        self.interface.provenance.is_some()
            && self.constants().is_whole()
            && self.mesh_draw().is_none_or(|draw| draw.primitives_per_group > 0)
    }
}
