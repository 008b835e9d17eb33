//! Operands: a register or a literal, with its components and modifiers.

use super::RegisterClass;

macro_rules! files {
    ($($number:literal $file:ident $name:literal;)*) => {
        /// What an operand is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum File {
            $($file = $number,)*
        }

        impl File {
            #[inline]
            pub const fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$file),)*
                    _ => None,
                }
            }

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$file => $name,)*
                }
            }
        }
    };
}

files! {
     0 Temp                "r";
     1 Input               "v";
     2 Output              "o";
     3 IndexableTemp       "x";
     4 Literal             "l";
     5 DoubleLiteral       "d";
     6 Sampler             "s";
     7 Resource            "t";
     8 ConstantBuffer      "cb";
     9 ImmediateConstants  "icb";
    10 Label               "label";
    11 PrimitiveId         "vPrim";
    12 Depth               "oDepth";
    13 Null                "null";
    14 Rasterizer          "rasterizer";
    15 OutputCoverage      "oMask";
    16 Stream              "m";
    17 FunctionBody        "fb";
    18 FunctionTable       "ft";
    19 Interface           "fp";
    22 ControlPointId      "vOutputControlPointID";
    23 ForkInstanceId      "vForkInstanceID";
    24 JoinInstanceId      "vJoinInstanceID";
    25 InputControlPoint   "vicp";
    26 OutputControlPoint  "vocp";
    27 PatchConstant       "vpc";
    28 DomainPoint         "vDomain";
    29 This                "this";
    30 Uav                 "u";
    31 Shared              "g";
    32 ThreadId            "vThreadID";
    33 GroupId             "vThreadGroupID";
    34 ThreadIdInGroup     "vThreadIDInGroup";
    35 InputCoverage       "vCoverage";
    36 ThreadIndex         "vThreadIDInGroupFlattened";
    37 GeometryInstanceId  "vGSInstanceID";
    38 DepthGreaterOrEqual "oDepthGE";
    39 DepthLessOrEqual    "oDepthLE";
    40 CycleCounter        "vCycleCounter";
    41 StencilReference    "oStencilRef";
    42 InnerCoverage       "vInnerCoverage";
}

impl File {
    pub const fn of(class: RegisterClass) -> Self {
        match class {
            RegisterClass::ConstantBuffer => Self::ConstantBuffer,
            RegisterClass::Resource => Self::Resource,
            RegisterClass::Sampler => Self::Sampler,
            RegisterClass::Uav => Self::Uav,
        }
    }
}

/// A number, to which a register may be added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Index {
    pub offset: u32,
    /// One more than the register's place among the program's relative operands, or else 0.
    pub(super) relative: u32,
}

impl Index {
    pub const fn is_relative(self) -> bool {
        self.relative != 0
    }
}

/// How an operand names its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// It has none.
    None,
    /// It has only one.
    Scalar,
    Mask,
    Swizzle,
    /// One of four.
    One,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub file: File,
    pub selection: Selection,
    /// The components that a destination writes.
    pub mask: u8,
    /// Two bits for each component of a source, however it selects them.
    pub swizzle: u8,
    pub index_count: u8,
    /// The word that extends it, from bit 6 on.
    pub(super) modifiers: u16,
    /// Those that it lacks are 0. A literal's first one is the place of its words in the program.
    pub indices: [Index; 3],
}

impl Operand {
    /// The component of the register that gives this one of a source.
    #[inline]
    pub const fn component(&self, component: usize) -> usize {
        (self.swizzle >> (2 * component) & 3) as usize
    }

    /// The components of a destination.
    #[inline]
    pub fn written(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        let mut left = self.mask;
        std::iter::from_fn(move || {
            let component = (left != 0).then(|| left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            component
        })
    }

    #[inline]
    pub const fn is_negated(&self) -> bool {
        self.modifiers & 1 != 0
    }

    #[inline]
    pub const fn is_absolute(&self) -> bool {
        self.modifiers & 2 != 0
    }

    /// An `OPERAND_MIN_PRECISION`.
    pub const fn precision(&self) -> u16 {
        self.modifiers >> 8 & 7
    }

    pub const fn is_non_uniform(&self) -> bool {
        self.modifiers >> 11 & 1 != 0
    }
}
