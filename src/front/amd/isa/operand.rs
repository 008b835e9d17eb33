//! Registers, constants and the types that instructions read them as.

/// A scalar register, by its number in the machine code (0 to 127).
///
/// The generations agree on VCC, M0 and EXEC. GCN2 has `FLAT_SCRATCH` where RDNA has s104 and
/// s105, and the trap addresses where RDNA has its first four trap temporaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sgpr(pub u8);

impl Sgpr {
    pub const COUNT: usize = 128;
    pub const FLAT_SCRATCH: Self = Self(104);
    pub const VCC: Self = Self(106);
    pub const M0: Self = Self(124);
    /// Reads as zero and drops writes, at any width.
    pub const NULL: Self = Self(125);
    pub const EXEC: Self = Self(126);
    pub const EXEC_HI: Self = Self(127);

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The register that holds dword `n` of an operand that starts here.
    pub const fn dword(self, n: u8) -> Self {
        if self.0 == Self::NULL.0 { self } else { Self(self.0 + n) }
    }
}

/// A vector register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vgpr(pub u8);

impl Vgpr {
    pub const COUNT: usize = 256;

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The register that holds dword `n` of an operand that starts here.
    pub const fn dword(self, n: u8) -> Self {
        Self(self.0 + n)
    }
}

/// A source or destination of an ALU instruction. A wide one names its first register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The instruction has no such operand.
    None,
    Scalar(Sgpr),
    Vector(Vgpr),
    /// An inline constant from -16 to 64. A float operand takes its bits, not its value.
    Int(i8),
    Float(InlineFloat),
    /// The instruction's `literal`.
    Literal,
    Special(Special),
}

impl Operand {
    /// The bits of a constant operand of type `ty`, given the instruction's literal.
    ///
    /// A 16-bit or packed type gets a whole dword, as a register would give, to take halves from.
    pub fn constant(self, ty: Type, literal: u32) -> Option<u64> {
        let wide = ty.dwords() > 1 || ty == Type::Mask;
        Some(match self {
            Self::Int(value) if wide => i64::from(value) as u64,
            Self::Int(value) => u64::from(i32::from(value) as u32),
            Self::Float(value) if wide => value.f64_bits(),
            Self::Float(value) if ty.element() == Type::F16 => value.f16_bits().into(),
            Self::Float(value) => value.f32_bits().into(),
            Self::Literal if ty == Type::F64 => u64::from(literal) << 32,
            Self::Literal if ty == Type::I64 => i64::from(literal as i32) as u64,
            Self::Literal => literal.into(),
            _ => return None,
        })
    }
}

/// A float that needs no literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineFloat {
    Half,
    MinusHalf,
    One,
    MinusOne,
    Two,
    MinusTwo,
    Four,
    MinusFour,
    InverseTwoPi,
}

impl InlineFloat {
    /// In the order of their codes.
    pub(super) const ALL: [Self; 9] = [
        Self::Half,
        Self::MinusHalf,
        Self::One,
        Self::MinusOne,
        Self::Two,
        Self::MinusTwo,
        Self::Four,
        Self::MinusFour,
        Self::InverseTwoPi,
    ];

    pub(super) const fn value(self) -> f64 {
        match self {
            Self::Half => 0.5,
            Self::MinusHalf => -0.5,
            Self::One => 1.0,
            Self::MinusOne => -1.0,
            Self::Two => 2.0,
            Self::MinusTwo => -2.0,
            Self::Four => 4.0,
            Self::MinusFour => -4.0,
            // The hardware's value is one step below the nearest double.
            Self::InverseTwoPi => f64::from_bits(0x3fc4_5f30_6dc9_c882),
        }
    }

    fn f16_bits(self) -> u16 {
        half::f16::from_f64_const(self.value()).to_bits()
    }

    fn f32_bits(self) -> u32 {
        (self.value() as f32).to_bits()
    }

    fn f64_bits(self) -> u64 {
        self.value().to_bits()
    }
}

/// A source that is neither a register nor a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    Scc,
    /// 1 if VCC is zero.
    VccZero,
    /// 1 if EXEC is zero.
    ExecZero,
    /// The LDS value that M0 gives the address and type of.
    LdsDirect,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
}

/// What an operand is read or written as. `B` types are bits with no meaning as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// No operand.
    Void,
    U16,
    I16,
    F16,
    B32,
    U32,
    I32,
    F32,
    U16x2,
    I16x2,
    F16x2,
    B64,
    U64,
    I64,
    F64,
    B128,
    /// A bit per lane, in scalar registers.
    Mask,
}

impl Type {
    /// How many registers it takes. A [`Mask`](Self::Mask) takes one more in wave64.
    pub const fn dwords(self) -> u8 {
        // Sums, because a `match` here becomes a jump table in the decoder's hottest path.
        let is_64_bit = matches!(self, Self::B64 | Self::U64 | Self::I64 | Self::F64);
        !matches!(self, Self::Void) as u8 + is_64_bit as u8 + 3 * matches!(self, Self::B128) as u8
    }

    /// The type of each half of a pair; any other type is its own element.
    pub const fn element(self) -> Self {
        match self {
            Self::U16x2 => Self::U16,
            Self::I16x2 => Self::I16,
            Self::F16x2 => Self::F16,
            _ => self,
        }
    }

    pub const fn is_pair(self) -> bool {
        matches!(self, Self::U16x2 | Self::I16x2 | Self::F16x2)
    }

    /// Whether it takes half a register.
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::U16 | Self::I16 | Self::F16)
    }

    pub const fn is_float(self) -> bool {
        matches!(self.element(), Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it holds signed integers.
    pub const fn is_signed(self) -> bool {
        matches!(self.element(), Self::I16 | Self::I32 | Self::I64)
    }
}
