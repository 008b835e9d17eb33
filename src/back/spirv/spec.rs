//! The numbers of SPIR-V that the writer uses, under the specification's names.

/// An instruction's opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Spv {
    Undef = 1,
    SourceContinued = 2,
    Source = 3,
    Name = 5,
    String = 7,
    Line = 8,
    Extension = 10,
    ExtInstImport = 11,
    ExtInst = 12,
    MemoryModel = 14,
    EntryPoint = 15,
    ExecutionMode = 16,
    Capability = 17,
    TypeVoid = 19,
    TypeBool = 20,
    TypeInt = 21,
    TypeFloat = 22,
    TypeVector = 23,
    TypeImage = 25,
    TypeSampler = 26,
    TypeSampledImage = 27,
    TypeArray = 28,
    TypeRuntimeArray = 29,
    TypeStruct = 30,
    TypePointer = 32,
    TypeFunction = 33,
    ConstantTrue = 41,
    ConstantFalse = 42,
    Constant = 43,
    ConstantComposite = 44,
    ConstantNull = 46,
    Function = 54,
    FunctionEnd = 56,
    Variable = 59,
    ImageTexelPointer = 60,
    Load = 61,
    Store = 62,
    AccessChain = 65,
    ArrayLength = 68,
    Decorate = 71,
    MemberDecorate = 72,
    VectorExtractDynamic = 77,
    CompositeConstruct = 80,
    CompositeExtract = 81,
    CopyObject = 83,
    SampledImage = 86,
    ImageSampleImplicitLod = 87,
    ImageSampleExplicitLod = 88,
    ImageSampleDrefImplicitLod = 89,
    ImageSampleDrefExplicitLod = 90,
    ImageFetch = 95,
    ImageGather = 96,
    ImageDrefGather = 97,
    ImageRead = 98,
    ImageWrite = 99,
    ImageQuerySizeLod = 103,
    ImageQuerySize = 104,
    ImageQueryLod = 105,
    ImageQueryLevels = 106,
    ImageQuerySamples = 107,
    ConvertFToU = 109,
    ConvertFToS = 110,
    ConvertSToF = 111,
    ConvertUToF = 112,
    UConvert = 113,
    FConvert = 115,
    Bitcast = 124,
    FNegate = 127,
    IAdd = 128,
    FAdd = 129,
    ISub = 130,
    FSub = 131,
    IMul = 132,
    FMul = 133,
    UDiv = 134,
    FDiv = 136,
    UMod = 137,
    Dot = 148,
    UMulExtended = 151,
    SMulExtended = 152,
    IsNan = 156,
    LogicalNotEqual = 165,
    LogicalOr = 166,
    LogicalAnd = 167,
    LogicalNot = 168,
    Select = 169,
    IEqual = 170,
    INotEqual = 171,
    UGreaterThanEqual = 174,
    SGreaterThanEqual = 175,
    ULessThan = 176,
    SLessThan = 177,
    FOrdEqual = 180,
    FUnordEqual = 181,
    FOrdNotEqual = 182,
    FUnordNotEqual = 183,
    FOrdLessThan = 184,
    FUnordGreaterThan = 187,
    FOrdLessThanEqual = 188,
    FUnordGreaterThanEqual = 191,
    ShiftRightLogical = 194,
    ShiftRightArithmetic = 195,
    ShiftLeftLogical = 196,
    BitwiseOr = 197,
    BitwiseXor = 198,
    BitwiseAnd = 199,
    Not = 200,
    BitFieldInsert = 201,
    BitFieldSExtract = 202,
    BitFieldUExtract = 203,
    BitReverse = 204,
    BitCount = 205,
    DPdxFine = 210,
    DPdyFine = 211,
    DPdxCoarse = 213,
    DPdyCoarse = 214,
    EmitVertex = 218,
    EndPrimitive = 219,
    EmitStreamVertex = 220,
    EndStreamPrimitive = 221,
    ControlBarrier = 224,
    MemoryBarrier = 225,
    AtomicExchange = 229,
    AtomicCompareExchange = 230,
    AtomicIAdd = 234,
    AtomicISub = 235,
    AtomicSMin = 236,
    AtomicUMin = 237,
    AtomicSMax = 238,
    AtomicUMax = 239,
    AtomicAnd = 240,
    AtomicOr = 241,
    AtomicXor = 242,
    Phi = 245,
    LoopMerge = 246,
    SelectionMerge = 247,
    Label = 248,
    Branch = 249,
    BranchConditional = 250,
    Return = 253,
    ImageSparseSampleImplicitLod = 305,
    ImageSparseSampleExplicitLod = 306,
    ImageSparseSampleDrefImplicitLod = 307,
    ImageSparseSampleDrefExplicitLod = 308,
    ImageSparseFetch = 313,
    ImageSparseGather = 314,
    ImageSparseDrefGather = 315,
    ImageSparseTexelsResident = 316,
    ImageSparseRead = 320,
    ExecutionModeId = 331,
    GroupNonUniformAny = 335,
    GroupNonUniformBroadcast = 337,
    GroupNonUniformBallot = 339,
    GroupNonUniformShuffle = 345,
    GroupNonUniformQuadBroadcast = 365,
    GroupNonUniformQuadSwap = 366,
    FmaKHR = 4427,
    ReadClock = 5056,
    SetMeshOutputs = 5295,
    BeginInvocationInterlock = 5364,
    EndInvocationInterlock = 5365,
    DemoteToHelperInvocation = 5380,
    IsHelperInvocation = 5381,
}

/// An instruction of the `GLSL.std.450` set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glsl {
    RoundEven = 2,
    Trunc = 3,
    FAbs = 4,
    Floor = 8,
    Ceil = 9,
    Sin = 13,
    Cos = 14,
    Exp2 = 29,
    Log2 = 30,
    Sqrt = 31,
    InverseSqrt = 32,
    UMin = 38,
    SMin = 39,
    UMax = 41,
    SMax = 42,
    Fma = 50,
    PackHalf2x16 = 58,
    UnpackHalf2x16 = 62,
    FindILsb = 73,
    FindUMsb = 75,
    InterpolateAtCentroid = 76,
    InterpolateAtSample = 77,
    InterpolateAtOffset = 78,
    NMin = 79,
    NMax = 80,
    NClamp = 81,
}

pub mod capability {
    pub const SHADER: u32 = 1;
    pub const GEOMETRY: u32 = 2;
    pub const TESSELLATION: u32 = 3;
    pub const FLOAT16: u32 = 9;
    pub const FLOAT64: u32 = 10;
    pub const INT64: u32 = 11;
    pub const INT64_ATOMICS: u32 = 12;
    pub const TESSELLATION_POINT_SIZE: u32 = 23;
    pub const GEOMETRY_POINT_SIZE: u32 = 24;
    pub const IMAGE_GATHER_EXTENDED: u32 = 25;
    pub const STORAGE_IMAGE_MULTISAMPLE: u32 = 27;
    pub const CLIP_DISTANCE: u32 = 32;
    pub const CULL_DISTANCE: u32 = 33;
    pub const SAMPLE_RATE_SHADING: u32 = 35;
    pub const SPARSE_RESIDENCY: u32 = 41;
    pub const MIN_LOD: u32 = 42;
    pub const SAMPLED_1D: u32 = 43;
    pub const IMAGE_1D: u32 = 44;
    pub const SAMPLED_CUBE_ARRAY: u32 = 45;
    pub const SAMPLED_BUFFER: u32 = 46;
    pub const IMAGE_BUFFER: u32 = 47;
    pub const IMAGE_MS_ARRAY: u32 = 48;
    pub const IMAGE_QUERY: u32 = 50;
    pub const DERIVATIVE_CONTROL: u32 = 51;
    pub const INTERPOLATION_FUNCTION: u32 = 52;
    pub const TRANSFORM_FEEDBACK: u32 = 53;
    pub const GEOMETRY_STREAMS: u32 = 54;
    pub const STORAGE_IMAGE_READ_WITHOUT_FORMAT: u32 = 55;
    pub const STORAGE_IMAGE_WRITE_WITHOUT_FORMAT: u32 = 56;
    pub const MULTI_VIEWPORT: u32 = 57;
    pub const GROUP_NON_UNIFORM: u32 = 61;
    pub const GROUP_NON_UNIFORM_VOTE: u32 = 62;
    pub const GROUP_NON_UNIFORM_BALLOT: u32 = 64;
    pub const GROUP_NON_UNIFORM_SHUFFLE: u32 = 65;
    pub const GROUP_NON_UNIFORM_QUAD: u32 = 68;
    pub const SHADER_LAYER: u32 = 69;
    pub const SHADER_VIEWPORT_INDEX: u32 = 70;
    pub const DRAW_PARAMETERS: u32 = 4427;
    pub const DENORM_PRESERVE: u32 = 4464;
    pub const DENORM_FLUSH_TO_ZERO: u32 = 4465;
    pub const SIGNED_ZERO_INF_NAN_PRESERVE: u32 = 4466;
    pub const ROUNDING_MODE_RTE: u32 = 4467;
    pub const STENCIL_EXPORT: u32 = 5013;
    pub const INT64_IMAGE: u32 = 5016;
    pub const SHADER_CLOCK: u32 = 5055;
    pub const FRAGMENT_FULLY_COVERED: u32 = 5265;
    pub const MESH_SHADING: u32 = 5283;
    pub const FRAGMENT_BARYCENTRIC: u32 = 5284;
    pub const SHADER_NON_UNIFORM: u32 = 5301;
    pub const RUNTIME_DESCRIPTOR_ARRAY: u32 = 5302;
    pub const UNIFORM_BUFFER_ARRAY_NON_UNIFORM_INDEXING: u32 = 5306;
    pub const SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING: u32 = 5307;
    pub const STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING: u32 = 5308;
    pub const STORAGE_IMAGE_ARRAY_NON_UNIFORM_INDEXING: u32 = 5309;
    pub const UNIFORM_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING: u32 = 5311;
    pub const STORAGE_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING: u32 = 5312;
    pub const VULKAN_MEMORY_MODEL: u32 = 5345;
    pub const PHYSICAL_STORAGE_BUFFER_ADDRESSES: u32 = 5347;
    pub const SAMPLE_INTERLOCK: u32 = 5363;
    pub const PIXEL_INTERLOCK: u32 = 5378;
    pub const DEMOTE_TO_HELPER_INVOCATION: u32 = 5379;
    pub const FLOAT_CONTROLS2: u32 = 6029;
    pub const FMA: u32 = 6030;
}

pub mod addressing {
    pub const LOGICAL: u32 = 0;
    pub const PHYSICAL_STORAGE_BUFFER64: u32 = 5348;
}

pub mod memory_model {
    pub const GLSL450: u32 = 1;
    pub const VULKAN: u32 = 3;
}

pub mod execution_model {
    pub const VERTEX: u32 = 0;
    pub const TESSELLATION_CONTROL: u32 = 1;
    pub const TESSELLATION_EVALUATION: u32 = 2;
    pub const GEOMETRY: u32 = 3;
    pub const FRAGMENT: u32 = 4;
    pub const GL_COMPUTE: u32 = 5;
    pub const MESH: u32 = 5365;
}

pub mod execution_mode {
    pub const INVOCATIONS: u32 = 0;
    pub const SPACING_EQUAL: u32 = 1;
    pub const SPACING_FRACTIONAL_EVEN: u32 = 2;
    pub const SPACING_FRACTIONAL_ODD: u32 = 3;
    pub const VERTEX_ORDER_CW: u32 = 4;
    pub const VERTEX_ORDER_CCW: u32 = 5;
    pub const ORIGIN_UPPER_LEFT: u32 = 7;
    pub const EARLY_FRAGMENT_TESTS: u32 = 9;
    pub const POINT_MODE: u32 = 10;
    pub const XFB: u32 = 11;
    pub const DEPTH_REPLACING: u32 = 12;
    pub const DEPTH_GREATER: u32 = 14;
    pub const DEPTH_LESS: u32 = 15;
    pub const LOCAL_SIZE: u32 = 17;
    pub const INPUT_POINTS: u32 = 19;
    pub const INPUT_LINES: u32 = 20;
    pub const INPUT_LINES_ADJACENCY: u32 = 21;
    pub const TRIANGLES: u32 = 22;
    pub const INPUT_TRIANGLES_ADJACENCY: u32 = 23;
    pub const QUADS: u32 = 24;
    pub const ISOLINES: u32 = 25;
    pub const OUTPUT_VERTICES: u32 = 26;
    pub const OUTPUT_POINTS: u32 = 27;
    pub const OUTPUT_LINE_STRIP: u32 = 28;
    pub const OUTPUT_TRIANGLE_STRIP: u32 = 29;
    pub const DENORM_PRESERVE: u32 = 4459;
    pub const DENORM_FLUSH_TO_ZERO: u32 = 4460;
    pub const SIGNED_ZERO_INF_NAN_PRESERVE: u32 = 4461;
    pub const ROUNDING_MODE_RTE: u32 = 4462;
    pub const STENCIL_REF_REPLACING: u32 = 5027;
    pub const OUTPUT_LINES: u32 = 5269;
    pub const OUTPUT_PRIMITIVES: u32 = 5270;
    pub const OUTPUT_TRIANGLES: u32 = 5298;
    pub const PIXEL_INTERLOCK_ORDERED: u32 = 5366;
    pub const SAMPLE_INTERLOCK_ORDERED: u32 = 5368;
    pub const MAXIMALLY_RECONVERGES: u32 = 6023;
    pub const FP_FAST_MATH_DEFAULT: u32 = 6028;
}

pub mod fast_math {
    pub const ALLOW_CONTRACT: u32 = 0x1_0000;
}

pub mod storage {
    pub const UNIFORM_CONSTANT: u32 = 0;
    pub const INPUT: u32 = 1;
    pub const UNIFORM: u32 = 2;
    pub const OUTPUT: u32 = 3;
    pub const WORKGROUP: u32 = 4;
    pub const PRIVATE: u32 = 6;
    pub const PUSH_CONSTANT: u32 = 9;
    pub const IMAGE: u32 = 11;
    pub const STORAGE_BUFFER: u32 = 12;
    pub const PHYSICAL_STORAGE_BUFFER: u32 = 5349;
}

pub mod decoration {
    pub const BLOCK: u32 = 2;
    pub const ARRAY_STRIDE: u32 = 6;
    pub const BUILT_IN: u32 = 11;
    pub const NO_PERSPECTIVE: u32 = 13;
    pub const FLAT: u32 = 14;
    pub const PATCH: u32 = 15;
    pub const CENTROID: u32 = 16;
    pub const SAMPLE: u32 = 17;
    pub const INVARIANT: u32 = 18;
    pub const ALIASED: u32 = 20;
    pub const NON_WRITABLE: u32 = 24;
    pub const STREAM: u32 = 29;
    pub const LOCATION: u32 = 30;
    pub const COMPONENT: u32 = 31;
    pub const INDEX: u32 = 32;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
    pub const XFB_BUFFER: u32 = 36;
    pub const XFB_STRIDE: u32 = 37;
    pub const NO_CONTRACTION: u32 = 42;
    pub const PER_PRIMITIVE: u32 = 5271;
    pub const PER_VERTEX: u32 = 5285;
    pub const NON_UNIFORM: u32 = 5300;
}

pub mod built_in {
    pub const POSITION: u32 = 0;
    pub const POINT_SIZE: u32 = 1;
    pub const CLIP_DISTANCE: u32 = 3;
    pub const CULL_DISTANCE: u32 = 4;
    pub const PRIMITIVE_ID: u32 = 7;
    pub const INVOCATION_ID: u32 = 8;
    pub const LAYER: u32 = 9;
    pub const VIEWPORT_INDEX: u32 = 10;
    pub const TESS_LEVEL_OUTER: u32 = 11;
    pub const TESS_LEVEL_INNER: u32 = 12;
    pub const TESS_COORD: u32 = 13;
    pub const FRAG_COORD: u32 = 15;
    pub const POINT_COORD: u32 = 16;
    pub const FRONT_FACING: u32 = 17;
    pub const SAMPLE_ID: u32 = 18;
    pub const SAMPLE_POSITION: u32 = 19;
    pub const SAMPLE_MASK: u32 = 20;
    pub const FRAG_DEPTH: u32 = 22;
    pub const NUM_WORKGROUPS: u32 = 24;
    pub const WORKGROUP_ID: u32 = 26;
    pub const LOCAL_INVOCATION_ID: u32 = 27;
    pub const LOCAL_INVOCATION_INDEX: u32 = 29;
    pub const SUBGROUP_ID: u32 = 40;
    pub const SUBGROUP_LOCAL_INVOCATION_ID: u32 = 41;
    pub const VERTEX_INDEX: u32 = 42;
    pub const INSTANCE_INDEX: u32 = 43;
    pub const BASE_VERTEX: u32 = 4424;
    pub const BASE_INSTANCE: u32 = 4425;
    pub const DRAW_INDEX: u32 = 4426;
    pub const FRAG_STENCIL_REF: u32 = 5014;
    pub const FULLY_COVERED: u32 = 5264;
    pub const BARY_COORD: u32 = 5286;
    pub const BARY_COORD_NO_PERSP: u32 = 5287;
    pub const PRIMITIVE_POINT_INDICES: u32 = 5294;
    pub const PRIMITIVE_LINE_INDICES: u32 = 5295;
    pub const PRIMITIVE_TRIANGLE_INDICES: u32 = 5296;
    pub const CULL_PRIMITIVE: u32 = 5299;
}

pub mod scope {
    pub const WORKGROUP: u32 = 2;
    pub const SUBGROUP: u32 = 3;
    pub const QUEUE_FAMILY: u32 = 5;
}

pub mod semantics {
    pub const RELAXED: u32 = 0x0;
    pub const ACQUIRE_RELEASE: u32 = 0x8;
    pub const UNIFORM_MEMORY: u32 = 0x40;
    pub const WORKGROUP_MEMORY: u32 = 0x100;
    pub const IMAGE_MEMORY: u32 = 0x800;
    pub const OUTPUT_MEMORY: u32 = 0x1000;
    pub const MAKE_AVAILABLE: u32 = 0x2000;
    pub const MAKE_VISIBLE: u32 = 0x4000;
}

pub mod memory_access {
    pub const VOLATILE: u32 = 0x1;
    pub const ALIGNED: u32 = 0x2;
    pub const MAKE_POINTER_AVAILABLE: u32 = 0x8;
    pub const MAKE_POINTER_VISIBLE: u32 = 0x10;
    pub const NON_PRIVATE_POINTER: u32 = 0x20;
}

pub mod image_type {
    pub const DIM_1D: u32 = 0;
    pub const DIM_2D: u32 = 1;
    pub const DIM_3D: u32 = 2;
    pub const DIM_CUBE: u32 = 3;
    pub const DIM_BUFFER: u32 = 5;
    pub const UNKNOWN: u32 = 0;
    pub const R32F: u32 = 3;
    pub const R32I: u32 = 24;
    pub const R32UI: u32 = 33;
    pub const R64UI: u32 = 40;
}

pub mod image_operands {
    pub const BIAS: u32 = 0x1;
    pub const LOD: u32 = 0x2;
    pub const GRAD: u32 = 0x4;
    pub const CONST_OFFSET: u32 = 0x8;
    pub const OFFSET: u32 = 0x10;
    pub const SAMPLE: u32 = 0x40;
    pub const MIN_LOD: u32 = 0x80;
    pub const MAKE_TEXEL_AVAILABLE: u32 = 0x100;
    pub const MAKE_TEXEL_VISIBLE: u32 = 0x200;
    pub const NON_PRIVATE_TEXEL: u32 = 0x400;
    pub const VOLATILE_TEXEL: u32 = 0x800;
}
