//! What instructions do, apart from their encoding and generation.
//!
//! A variant stands for every width and signedness of its operation: the row's
//! [`Signature`](super::Signature) gives the types. Below, `a`, `b` and `c` are the sources.

mod memory;

pub use memory::*;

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
    /// The reciprocal that integer division is built on.
    RcpInteger,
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
