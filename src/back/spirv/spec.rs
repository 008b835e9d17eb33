//! The numbers of SPIR-V that the writer uses, under the specification's names.

/// An instruction's opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Spv {
    Undef = 1,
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
    Load = 61,
    Store = 62,
    AccessChain = 65,
    Decorate = 71,
    MemberDecorate = 72,
    CompositeConstruct = 80,
    CompositeExtract = 81,
    ConvertFToU = 109,
    ConvertFToS = 110,
    ConvertSToF = 111,
    ConvertUToF = 112,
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
    ExecutionModeId = 331,
    GroupNonUniformAny = 335,
    GroupNonUniformBroadcast = 337,
    GroupNonUniformBallot = 339,
    GroupNonUniformShuffle = 345,
    ReadClock = 5056,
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
    NMin = 79,
    NMax = 80,
}

pub mod capability {
    pub const SHADER: u32 = 1;
    pub const FLOAT16: u32 = 9;
    pub const FLOAT64: u32 = 10;
    pub const INT64: u32 = 11;
    pub const INT64_ATOMICS: u32 = 12;
    pub const GROUP_NON_UNIFORM: u32 = 61;
    pub const GROUP_NON_UNIFORM_VOTE: u32 = 62;
    pub const GROUP_NON_UNIFORM_BALLOT: u32 = 64;
    pub const GROUP_NON_UNIFORM_SHUFFLE: u32 = 65;
    pub const DENORM_PRESERVE: u32 = 4464;
    pub const DENORM_FLUSH_TO_ZERO: u32 = 4465;
    pub const SIGNED_ZERO_INF_NAN_PRESERVE: u32 = 4466;
    pub const ROUNDING_MODE_RTE: u32 = 4467;
    pub const SHADER_CLOCK: u32 = 5055;
    pub const VULKAN_MEMORY_MODEL: u32 = 5345;
    pub const PHYSICAL_STORAGE_BUFFER_ADDRESSES: u32 = 5347;
    pub const FLOAT_CONTROLS2: u32 = 6029;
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
    pub const GL_COMPUTE: u32 = 5;
}

pub mod execution_mode {
    pub const LOCAL_SIZE: u32 = 17;
    pub const DENORM_PRESERVE: u32 = 4459;
    pub const DENORM_FLUSH_TO_ZERO: u32 = 4460;
    pub const SIGNED_ZERO_INF_NAN_PRESERVE: u32 = 4461;
    pub const ROUNDING_MODE_RTE: u32 = 4462;
    pub const MAXIMALLY_RECONVERGES: u32 = 6023;
    pub const FP_FAST_MATH_DEFAULT: u32 = 6028;
}

pub mod fast_math {
    pub const ALLOW_CONTRACT: u32 = 0x1_0000;
}

pub mod storage {
    pub const INPUT: u32 = 1;
    pub const WORKGROUP: u32 = 4;
    pub const PRIVATE: u32 = 6;
    pub const PUSH_CONSTANT: u32 = 9;
    pub const STORAGE_BUFFER: u32 = 12;
    pub const PHYSICAL_STORAGE_BUFFER: u32 = 5349;
}

pub mod decoration {
    pub const BLOCK: u32 = 2;
    pub const ARRAY_STRIDE: u32 = 6;
    pub const BUILT_IN: u32 = 11;
    pub const ALIASED: u32 = 20;
    pub const NON_WRITABLE: u32 = 24;
    pub const BINDING: u32 = 33;
    pub const DESCRIPTOR_SET: u32 = 34;
    pub const OFFSET: u32 = 35;
    pub const NO_CONTRACTION: u32 = 42;
}

pub mod built_in {
    pub const NUM_WORKGROUPS: u32 = 24;
    pub const WORKGROUP_ID: u32 = 26;
    pub const LOCAL_INVOCATION_ID: u32 = 27;
    pub const LOCAL_INVOCATION_INDEX: u32 = 29;
    pub const SUBGROUP_ID: u32 = 40;
    pub const SUBGROUP_LOCAL_INVOCATION_ID: u32 = 41;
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
