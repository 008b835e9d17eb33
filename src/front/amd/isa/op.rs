//! What instructions do, apart from their encoding and generation.
//!
//! A variant stands for every width and signedness of its operation: the row's
//! [`Signature`](super::Signature) gives the types. Below, `a`, `b` and `c` are the sources.

use super::Type;

/// The operation of a table row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Salu(Salu),
    Control(Control),
    Smem(Smem),
    Valu(Valu),
    Interp(Interp),
    Ds(Ds),
    Buffer(Access),
    Flat(Access),
    /// A global access at four times the lane's index, with no address register.
    FlatAddTid(Access),
    Image(Image),
    Export,
}

/// A scalar ALU operation. One that sets SCC sets it to "the result is not zero", unless noted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Salu {
    Mov,
    /// `scc ? a : b`. For `s_cmov`, `b` is the destination.
    Select,
    /// SCC is the carry for `U32`, and the overflow for `I32`.
    Add,
    /// SCC is the borrow for `U32`, and the overflow for `I32`.
    Sub,
    /// `a + b + scc`; SCC is the carry.
    AddCarry,
    /// `a - b - scc`; SCC is the borrow.
    SubBorrow,
    /// `(a << n) + b`; SCC is whether that exceeds 32 bits.
    ShlAdd(u8),
    /// SCC is `a < b`.
    Min,
    /// SCC is `a > b`.
    Max,
    Mul,
    MulHi,
    Abs,
    AbsDiff,
    Not,
    Bitwise(BitOp),
    Shl,
    /// Arithmetic if the type is signed.
    Shr,
    /// `((1 << a) - 1) << b`.
    Bfm,
    /// The field of `a` whose offset is in the low bits of `b`, and whose width is in bits 16-22.
    Bfe,
    /// The given half of `a`, with the given half of `b` above it.
    Pack(Half, Half),
    Wqm,
    QuadMask,
    BitReverse,
    /// Doubles each bit.
    BitReplicate,
    /// Counts the bits that have this value.
    CountBits(bool),
    /// The index of the lowest bit that has this value, or -1.
    FindLowest(bool),
    /// The distance from the top to the first one (signed: the first bit unlike the sign), or -1.
    FindHighest,
    /// Extends from this many bits.
    SignExtend(u8),
    /// `b`, which is the destination, with bit `a` set to this value.
    SetBit(bool),
    /// SCC is whether bit `b` of `a` has this value.
    TestBit(bool),
    /// SCC is the outcome.
    Compare(Condition),
    /// `exec = a op exec`; the result is the old EXEC, and SCC tests the new one.
    SaveExec(BitOp),
    /// `exec = a op exec`; the result is the new EXEC.
    WriteExec(BitOp),
    MoveRelative(Relative),
}

/// A bitwise operation. `N1` inverts the first operand, and `N2` the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOp {
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndN1,
    AndN2,
    OrN1,
    OrN2,
}

/// A comparison. Its number has a bit for each outcome that passes: less, equal, greater, unordered.
///
/// Integers use `Never` to `Ge`, and `Always`; their "not equal" is `Lg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Never,
    Lt,
    Eq,
    Le,
    Gt,
    Lg,
    Ge,
    Ordered,
    Unordered,
    NotGe,
    NotLg,
    NotGt,
    NotLe,
    NotEq,
    NotLt,
    Always,
}

/// Which register numbers of a move have M0 added to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relative {
    Source,
    Destination,
    Both,
    /// Bits 0-9 of M0 go to the source, and bits 16-25 to the destination.
    Split,
}

/// Sixteen bits of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Low,
    High,
}

/// A scalar operation on the program counter or on the state of the wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// Changes only timing or tracing: nops, sleeps, priorities, clauses and prefetches.
    Hint,
    /// Waits for earlier memory accesses and exports to finish.
    Wait,
    End,
    /// Padding after the program, which is never run.
    CodeEnd,
    Branch(BranchIf),
    /// The result is the address of the next instruction.
    GetPc,
    SetPc,
    /// Jumps to `a`; the result is the address of the next instruction.
    SwapPc,
    /// A direct branch; the result is the address of the next instruction.
    Call,
    /// The lanes of mask `a` take a direct branch, and the rest fall through.
    Fork,
    /// The lanes of mask `a` jump to address `b`, and the rest fall through.
    ForkIndirect,
    /// `a` is the branch stack pointer from before the fork.
    Join,
    SubvectorLoopBegin,
    SubvectorLoopEnd,
    Barrier,
    SendMessage,
    SendMessageAndHalt,
    /// Reads the field that the immediate names: see [`HardwareField`](super::HardwareField).
    GetReg,
    /// Writes `a` to the field that the immediate names.
    SetReg,
    RoundMode,
    DenormMode,
    /// Skips vector instructions from now on if bit `b` of `a` is set.
    SetVskip,
    /// Ends the wave if the immediate is odd.
    Kill,
    Halt,
    Trap,
    ReturnFromTrap,
}

/// When a direct branch is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchIf {
    Always,
    SccZero,
    SccSet,
    VccZero,
    VccNonZero,
    ExecZero,
    ExecNonZero,
    /// Only under a debugger.
    Debugging,
}

/// A vector ALU operation. `Rev` forms swap `a` and `b`. With pairs as both its sources and its
/// result, an operation acts on each half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Valu {
    Nop,
    Mov,
    /// `c ? b : a`.
    Cndmask,
    /// Exchanges `a` and the destination.
    Swap,
    MoveRelative(Relative),
    /// [`Swap`](Self::Swap), indexed as by [`Relative::Split`].
    SwapRelative,
    ReadFirstLane,
    /// Lane `b` of `a`.
    ReadLane,
    /// `c`, which is the destination, with `a` in lane `b`. Ignores EXEC.
    WriteLane,
    /// Bit 0 of `op_sel` fetches inactive lanes, and bit 1 is the bound control.
    Permlane16,
    /// [`Permlane16`](Self::Permlane16) from the other row of 16 lanes.
    PermlaneX16,
    Compare {
        condition: Condition,
        writes_exec: bool,
    },
    /// Whether `a` is in one of the float classes whose bits are set in `b`.
    Class {
        writes_exec: bool,
    },

    /// From the source's type to the result's; to an integer, it truncates and saturates.
    Convert,
    /// `floor(a + 0.5)` as an integer.
    ConvertRound,
    ConvertFloor,
    /// The low four bits, signed, in sixteenths.
    ConvertOffset,
    /// This byte of `a`, as a float.
    ConvertByte(u8),
    /// To a normalised integer.
    ConvertNorm,
    /// Two floats to a pair of normalised integers.
    PackNorm,
    /// Two floats to a pair of halves, rounding toward zero.
    PackRtz,
    /// Two integers to a pair of narrower ones.
    PackSaturate,
    /// Two halves to a pair.
    Pack,
    /// `c` with byte `b` replaced by the float `a`.
    PackByte,
    /// A signed pair to two unsigned bytes.
    SaturateBytes,

    FAdd,
    FSub,
    FSubRev,
    FMul,
    /// Zero times anything is zero.
    MulLegacy,
    /// `a * b + c`, rounded twice.
    Mad,
    MadLegacy,
    Fma,
    /// `a * b + c` in f32. A source with `op_sel_hi` is the f16 that `op_sel` picks.
    /// With a `half`, the result is an f16 in that half of the destination.
    Mix {
        fused: bool,
        half: Option<Half>,
    },
    Mullit,
    FMin,
    FMax,
    MinLegacy,
    MaxLegacy,
    FMin3,
    FMax3,
    FMed3,
    Fract,
    Trunc,
    Ceil,
    Floor,
    RoundEven,
    Exp,
    Log(Infinity),
    Rcp(Infinity),
    Rsq(Infinity),
    Sqrt,
    Sin,
    Cos,
    Ldexp,
    FrexpExp,
    FrexpMant,
    CubeId,
    CubeSc,
    CubeTc,
    CubeMa,
    DivScale,
    /// Reads VCC besides its three sources.
    DivFmas,
    DivFixup,
    TrigPreop,

    IAdd,
    ISub,
    ISubRev,
    /// `a + b`, plus the lane's bit of `c` if there is a `c`. The carry goes to `sdst`.
    AddCarry,
    SubBorrow,
    SubRevBorrow,
    IMul,
    MulHi,
    /// `a * b + c` at the width of the result.
    IMad,
    /// [`IMad`](Self::IMad) to 64 bits. The carry goes to `sdst`.
    Mad64,
    Mul24,
    MulHi24,
    Mad24,
    IMin,
    IMax,
    IMin3,
    IMax3,
    IMed3,
    Add3,
    /// `(a << b) + c`.
    ShlAdd,
    /// `(a + b) << c`.
    AddShl,
    /// `(a ^ b) + c`.
    XorAdd,
    /// `c` plus the dot product of `a` and `b`, which have this many elements each.
    Dot(u8),
    Lerp,
    /// `c` plus the absolute differences of `a` and `b`, which have this many elements each.
    Sad(u8),
    SadHi,
    MaskedSad,
    QuadSad,
    /// Accumulates in four 16-bit or, with a `B128` result, 32-bit sums.
    MaskedQuadSad,

    Not,
    Bitwise(BitOp),
    /// `(a & b) | c`.
    AndOr,
    Or3,
    Xor3,
    /// `(a << b) | c`.
    ShlOr,
    Shl,
    ShlRev,
    /// Arithmetic if the result's type is signed.
    Shr,
    ShrRev,
    Bfe,
    Bfi,
    Bfm,
    AlignBit,
    AlignByte,
    Perm,
    BitReverse,
    /// The ones in `a`, plus `b`.
    CountBits,
    /// The ones of `a`, as this half of a wave's mask, in the lanes below this one; plus `b`.
    CountLanesBelow(Half),
    /// The index of the lowest one, or -1.
    FindLowest,
    /// As [`Salu::FindHighest`].
    FindHighest,
}

/// What becomes of an infinite result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infinity {
    Kept,
    /// The largest finite value of that sign: the `_clamp` forms.
    Clamped,
    /// Zero: the `_legacy` forms.
    Zeroed,
}

/// A step of attribute interpolation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interp {
    /// `P10 * i + P0`.
    P1,
    /// `P20 * j + addend`.
    P2,
    /// One of the three parameters.
    Mov,
    /// [`P1`](Self::P1) of an f16 attribute, in f32.
    P1Half,
    /// `P10 * i + addend` of an f16 attribute, in f32.
    P1HalfAddend,
    /// [`P2`](Self::P2) of an f16 attribute, to an f16.
    P2Half,
}

/// What a memory instruction does at its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load(Transfer),
    Store(Transfer),
    /// Returns the old value if the instruction has `glc`.
    Atomic(Atomic),
    /// Invalidates or writes back a cache. It has no operands.
    Cache,
}

impl Access {
    /// How many data registers it reads.
    pub const fn data_dwords(self) -> u8 {
        match self {
            Self::Store(transfer) => transfer.dwords(),
            Self::Atomic(atomic) => atomic.ty.dwords() * atomic.op.operands(),
            Self::Load(_) | Self::Cache => 0,
        }
    }

    /// How many registers it writes.
    pub const fn result_dwords(self, glc: bool) -> u8 {
        match self {
            Self::Load(transfer) => transfer.dwords(),
            Self::Atomic(atomic) if glc => atomic.ty.dwords(),
            _ => 0,
        }
    }
}

/// The data of a load or a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub element: Element,
    pub count: u8,
    /// For the `d16` forms, each element takes half a register, starting at this half.
    /// A load keeps the other half.
    pub half: Option<Half>,
}

impl Transfer {
    /// How many registers it takes.
    pub const fn dwords(self) -> u8 {
        if self.half.is_some() { self.count.div_ceil(2) } else { self.count }
    }
}

/// One value in memory. A load extends it as its signedness says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    UByte,
    SByte,
    UShort,
    SShort,
    Dword,
    /// A component of the buffer's or the instruction's format.
    Format,
}

/// An atomic operation and the type of the value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub op: AtomicOp,
    pub ty: Type,
}

/// What an atomic makes of the value `m` in memory, given its data `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Swap,
    /// `m == b ? a : m`, except in DS instructions, which compare with `a` and store `b`.
    CompareSwap,
    Add,
    Sub,
    /// `a - m`.
    SubRev,
    /// `m < a ? 0 : m - a`.
    SubClamp,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// `m >= a ? 0 : m + 1`.
    Inc,
    /// `m == 0 || m > a ? a : m - 1`.
    Dec,
    /// `(m & !a) | b`.
    MaskOr,
    /// `m >= a ? m - a : m + b`.
    Wrap,
    /// Stores each dword of `a` whose top bit is set, with that bit cleared.
    ConditionalSwap,
}

impl AtomicOp {
    /// How many data values it takes.
    pub const fn operands(self) -> u8 {
        if matches!(self, Self::CompareSwap | Self::MaskOr | Self::Wrap) { 2 } else { 1 }
    }
}

/// A scalar memory operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smem {
    Memory(Base, Access),
    /// Primes address translation. It moves no data.
    Probe(Base),
    /// Drops the cache lines at a pointer.
    Discard,
    /// Invalidates or writes back a cache.
    Cache,
    /// The 64-bit shader clock.
    Time,
    /// The 64-bit clock of fixed frequency.
    RealTime,
    /// The wave's index in its workgroup.
    WaveId,
}

impl Smem {
    pub const fn base(self) -> Option<Base> {
        match self {
            Self::Memory(base, _) | Self::Probe(base) => Some(base),
            Self::Discard => Some(Base::Pointer),
            _ => None,
        }
    }

    /// How many data registers it reads.
    pub const fn data_dwords(self) -> u8 {
        if let Self::Memory(_, access) = self { access.data_dwords() } else { 0 }
    }

    /// How many registers it writes.
    pub const fn result_dwords(self, glc: bool) -> u8 {
        match self {
            Self::Memory(_, access) => access.result_dwords(glc),
            Self::Time | Self::RealTime => 2,
            Self::WaveId => 1,
            Self::Probe(_) | Self::Discard | Self::Cache => 0,
        }
    }
}

/// What the base registers of a scalar memory operation hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Pointer,
    /// A V#.
    Descriptor,
    /// A pointer to scratch memory; the offset register counts 64 bytes.
    Scratch,
}

impl Base {
    pub const fn dwords(self) -> u8 {
        if matches!(self, Self::Descriptor) { 4 } else { 2 }
    }
}

/// An operation on LDS or GDS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ds {
    Read(Transfer),
    Write(Transfer),
    Atomic {
        atomic: Atomic,
        returns: bool,
    },
    Read2(Pair),
    Write2(Pair),
    Swap2(Pair),
    /// An atomic whose data is at a second address: the `src2` forms.
    AtomicFromMemory(Atomic),
    /// A dword at the low half of M0, plus the offset, plus four times the lane's index.
    ReadAddTid,
    WriteAddTid,
    /// Moves `address` between lanes, in the pattern that the offset gives.
    Swizzle,
    /// Sends the data to the lane that the address names.
    Permute,
    /// Fetches the data from the lane that the address names.
    BackwardPermute,
    Append,
    Consume,
    /// `address` holds the value to count.
    OrderedCount,
    /// Global wave synchronisation. `address` holds the value, for those that take one.
    Gws(Gws),
    Nop,
}

impl Ds {
    /// Whether it reads its `address` register.
    pub const fn has_address(self) -> bool {
        match self {
            Self::Gws(op) => matches!(op, Gws::Init | Gws::ReleaseMany | Gws::Barrier),
            Self::ReadAddTid | Self::WriteAddTid | Self::Append | Self::Consume | Self::Nop => {
                false
            }
            _ => true,
        }
    }

    /// How many registers it reads from each of its two data operands.
    pub const fn data_dwords(self) -> [u8; 2] {
        match self {
            Self::Write(transfer) => [transfer.dwords(), 0],
            Self::Atomic { atomic: Atomic { op, ty }, .. } => {
                [ty.dwords(), ty.dwords() * (op.operands() - 1)]
            }
            Self::Write2(pair) | Self::Swap2(pair) => [pair.dwords; 2],
            Self::WriteAddTid | Self::Permute | Self::BackwardPermute => [1, 0],
            _ => [0, 0],
        }
    }

    /// How many registers it writes.
    pub const fn result_dwords(self) -> u8 {
        match self {
            Self::Read(transfer) => transfer.dwords(),
            Self::Atomic { atomic, returns: true } => atomic.ty.dwords(),
            Self::Read2(pair) | Self::Swap2(pair) => 2 * pair.dwords,
            Self::ReadAddTid | Self::Swizzle | Self::Permute | Self::BackwardPermute => 1,
            Self::Append | Self::Consume | Self::OrderedCount => 1,
            _ => 0,
        }
    }
}

/// Two values of a DS instruction, each with a byte of the offset field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The size of each value.
    pub dwords: u8,
    /// How many such values one step of an offset skips: 1 or 64.
    pub stride: u8,
}

/// An operation on a resource of the global wave sync unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gws {
    Init,
    Release,
    ReleaseMany,
    ReleaseAll,
    Acquire,
    Barrier,
}

/// An image operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub kind: ImageKind,
    pub flags: ImageFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    Load,
    /// Loads one component of up to four samples.
    MsaaLoad,
    Store,
    /// The type is the 32-bit one; `dmask` says whether the value has 64 bits.
    Atomic(Atomic),
    ResInfo,
    Sample,
    Gather,
    /// Gathers four texels of a row.
    GatherHorizontal,
    Lod,
    IntersectRay,
    /// With a 64-bit node pointer.
    IntersectRay64,
}

impl ImageKind {
    pub const fn has_sampler(self) -> bool {
        matches!(self, Self::Sample | Self::Gather | Self::GatherHorizontal | Self::Lod)
    }
}

/// The variations of an image operation.
///
/// The address holds, in order: offset, bias, reference, derivatives, coordinates, and then the
/// level, the LOD or the clamp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFlags(u16);

impl ImageFlags {
    pub const OFFSET: Self = Self(1);
    pub const BIAS: Self = Self(1 << 1);
    pub const COMPARE: Self = Self(1 << 2);
    pub const DERIVATIVES: Self = Self(1 << 3);
    /// One set of derivatives serves the quad.
    pub const COARSE: Self = Self(1 << 4);
    /// The derivatives are pairs of f16.
    pub const G16: Self = Self(1 << 5);
    pub const LOD: Self = Self(1 << 6);
    pub const LOD_ZERO: Self = Self(1 << 7);
    pub const CLAMP: Self = Self(1 << 8);
    pub const MIP: Self = Self(1 << 9);
    /// No format conversion.
    pub const PACKED: Self = Self(1 << 10);
    /// Packed data is sign-extended.
    pub const SIGNED: Self = Self(1 << 11);
    /// The consoles' `_a` samples, before which a program may put a value in the S#'s last dword.
    pub const ADJUST: Self = Self(1 << 12);

    pub const fn of(flags: &[Self]) -> Self {
        match flags {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::of(rest).0),
        }
    }

    /// Whether it has any of `flags`.
    pub const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }
}
