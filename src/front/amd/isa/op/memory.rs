//! Operations on memory and images.

use crate::front::amd::isa::{Half, Type};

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
