//! A decoded instruction.

mod memory;

pub use memory::*;

use super::table::{self, Row, Signature};
use super::{Control, Interp, Operand, Salu, Sgpr, Valu, Vgpr};
use crate::Isa;

/// One machine instruction. Every register range that it names lies within its register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub kind: Kind,
    pub(super) row: u16,
    pub(super) words: u8,
    pub(super) isa: Isa,
}

const _: () = assert!(size_of::<Instruction>() <= 32);

impl Instruction {
    /// A placeholder for [`decode_into`](super::decode_into) to overwrite.
    pub const BLANK: Self = Self {
        kind: Kind::Control(ScalarInst {
            op: Control::Hint,
            dst: None,
            src: [Operand::None; 2],
            immediate: 0,
            literal: 0,
        }),
        row: 0,
        words: 0,
        isa: Isa::Gcn2,
    };

    /// Its length in words, with any literal.
    pub fn words(&self) -> usize {
        self.words.into()
    }

    pub fn isa(&self) -> Isa {
        self.isa
    }

    pub fn row(&self) -> &'static Row {
        table::row(self.row)
    }

    /// Its name in its own generation, without a suffix for the encoding.
    pub fn mnemonic(&self) -> &'static str {
        self.row().mnemonic
    }

    /// The operand types of an ALU, control or interpolation instruction.
    pub fn signature(&self) -> &'static Signature {
        &self.row().signature
    }

    /// An `s_mov_b32` that takes up the place of this instruction.
    pub fn as_move(&self, dst: Sgpr, source: Operand, literal: u32) -> Self {
        let src = [source, Operand::None];
        let inst = ScalarInst { op: Salu::Mov, dst: Some(dst), src, immediate: 0, literal };
        Self { kind: Kind::Salu(inst), row: table::SCALAR_MOVE, ..*self }
    }

    /// For a direct branch, call or fork: the distance in words from its own start to its target.
    pub fn branch_offset(&self) -> Option<i32> {
        use Control::{Branch, Call, Fork, SubvectorLoopBegin, SubvectorLoopEnd};
        let Kind::Control(inst) = self.kind else { return None };
        matches!(inst.op, Branch(_) | Call | Fork | SubvectorLoopBegin | SubvectorLoopEnd)
            .then(|| i32::from(inst.immediate as i16) + 1)
    }
}

/// An instruction's operation and operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Salu(ScalarInst<Salu>),
    Control(ScalarInst<Control>),
    Smem(SmemInst),
    Valu(ValuInst),
    Interp(InterpInst),
    Ds(DsInst),
    Buffer(BufferInst),
    Flat(FlatInst),
    Image(ImageInst),
    Export(ExportInst),
}

/// An instruction of any SOP encoding.
///
/// The constant of an ALU operation in SOPK is a literal, already extended: `s_addk_i32 s0, -1`
/// has the operands of `s_add_i32 s0, s0, 0xffffffff`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarInst<Op> {
    pub op: Op,
    pub dst: Option<Sgpr>,
    pub src: [Operand; 2],
    /// The 16-bit field of SOPK and SOPP.
    pub immediate: u16,
    pub literal: u32,
}

/// The bits of a hardware register that `s_getreg` or `s_setreg` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareField {
    pub register: u8,
    pub offset: u8,
    pub width: u8,
}

impl HardwareField {
    pub fn new(immediate: u16) -> Self {
        Self {
            register: (immediate & 63) as u8,
            offset: (immediate >> 6 & 31) as u8,
            width: (immediate >> 11) as u8 + 1,
        }
    }
}

/// What the number in a [`HardwareField`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HardwareRegister {
    Mode,
    Status,
    TrapStatus,
    HardwareId,
    GprAllocation,
    LdsAllocation,
    /// `IB_STS`: how many accesses are outstanding.
    Counters,
    /// `SH_MEM_BASES`
    Apertures,
    /// A half of `TBA` or of `TMA`.
    TrapAddress,
    FlatScratchLow,
    FlatScratchHigh,
    PopsPacker,
    ShaderCycles,
}

impl HardwareRegister {
    pub fn new(isa: Isa, number: u8) -> Option<Self> {
        Some(match (number, isa == Isa::Rdna2) {
            (1, _) => Self::Mode,
            (2, _) => Self::Status,
            (3, _) => Self::TrapStatus,
            (4, _) | (23 | 24, true) => Self::HardwareId,
            (5, _) => Self::GprAllocation,
            (6, _) => Self::LdsAllocation,
            (7, _) => Self::Counters,
            (15, true) => Self::Apertures,
            (16..=19, true) => Self::TrapAddress,
            (20, true) => Self::FlatScratchLow,
            (21, true) => Self::FlatScratchHigh,
            (25, true) => Self::PopsPacker,
            (29, true) => Self::ShaderCycles,
            _ => return None,
        })
    }
}

/// A vector ALU instruction of any encoding.
///
/// Operands that the encoding implies are explicit: VCC, the constant of `v_madak`, and the
/// destination as the addend of `v_mac`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// With `sdst` first, `Kind` keeps its tag in that field's spare values.
#[repr(C)]
pub struct ValuInst {
    /// Takes the mask of a compare or a carry. RDNA's `v_cmpx` has none: it writes only EXEC.
    pub sdst: Option<Sgpr>,
    pub op: Valu,
    /// A vector register, or a scalar one for a lane read. A compare has none.
    pub dst: Operand,
    pub src: [Operand; 3],
    pub form: Form,
    pub modifiers: Modifiers,
    pub literal: u32,
}

/// The modifiers of a vector instruction. Those of sources that it lacks are clear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u32);

impl Modifiers {
    pub(super) const NEG: u32 = 0;
    pub(super) const ABS: u32 = 3;
    pub(super) const NEG_HI: u32 = 6;
    pub(super) const OP_SEL_HI: u32 = 9;
    pub(super) const OP_SEL: u32 = 12;
    pub(super) const OP_SEL_DST: u32 = 15;
    pub(super) const SEXT: u32 = 16;
    pub(super) const CLAMP: u32 = 19;
    pub(super) const OMOD: u32 = 20;

    /// Sets the field that starts at bit `field`.
    pub(super) const fn with(self, field: u32, value: u32) -> Self {
        Self(self.0 | value << field)
    }

    const fn bit(self, field: u32, source: usize) -> bool {
        self.0 >> (field + source as u32) & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Negates a source, after `abs`. Of a pair, it negates what goes into the low result.
    pub const fn neg(self, source: usize) -> bool {
        self.bit(Self::NEG, source)
    }

    pub const fn abs(self, source: usize) -> bool {
        self.bit(Self::ABS, source)
    }

    /// Negates what goes from a pair into the high result.
    pub const fn neg_hi(self, source: usize) -> bool {
        self.bit(Self::NEG_HI, source)
    }

    /// A 16-bit source, or what goes from a pair into the low result, is the high half.
    pub const fn op_sel(self, source: usize) -> bool {
        self.bit(Self::OP_SEL, source)
    }

    /// What goes from a pair into the high result is the high half.
    pub const fn op_sel_hi(self, source: usize) -> bool {
        self.bit(Self::OP_SEL_HI, source)
    }

    /// A 16-bit result goes to the high half.
    pub const fn op_sel_dst(self) -> bool {
        self.bit(Self::OP_SEL_DST, 0)
    }

    /// The part that SDWA selects is sign-extended.
    pub const fn sext(self, source: usize) -> bool {
        self.bit(Self::SEXT, source)
    }

    pub const fn clamp(self) -> bool {
        self.bit(Self::CLAMP, 0)
    }

    /// The factor on the result, which applies before the clamp.
    pub const fn omod(self) -> Option<f32> {
        match self.0 >> Self::OMOD & 3 {
            0 => None,
            1 => Some(2.0),
            2 => Some(4.0),
            _ => Some(0.5),
        }
    }
}

/// How a vector ALU instruction is encoded, with the fields that only that form has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// VOP1, VOP2 or VOPC.
    Short,
    /// VOP3 or VOP3P.
    Long,
    Sdwa(Sdwa),
    Dpp(Dpp),
    Dpp8(Dpp8),
}

/// The parts of its registers that an instruction reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sdwa {
    pub src: [Part; 2],
    pub dst: Part,
    pub unused: Unused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    Dword,
}

impl Part {
    /// Its first bit and its number of bits.
    pub const fn bits(self) -> (u32, u32) {
        match self {
            Self::Byte0 | Self::Byte1 | Self::Byte2 | Self::Byte3 => (8 * self as u32, 8),
            Self::Word0 => (0, 16),
            Self::Word1 => (16, 16),
            Self::Dword => (0, 32),
        }
    }
}

/// What goes into the destination's bits outside the selected part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unused {
    Zero,
    /// The sign above the part, and zero below it.
    SignExtend,
    Preserve,
}

/// The first source comes from another lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    pub control: DppControl,
    /// A bit per row of 16 lanes that is written.
    pub row_mask: u8,
    /// A bit per group of 4 lanes in each row that is written.
    pub bank_mask: u8,
    /// A lane with no valid source reads zero, where it would otherwise not be written.
    pub bound_control: bool,
    /// Inactive lanes are valid sources.
    pub fetch_inactive: bool,
}

/// Which lane a lane reads. "Left" reads a higher lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DppControl {
    /// Two bits for each lane of a quad.
    QuadPermute(u8),
    RowShiftLeft(u8),
    RowShiftRight(u8),
    RowRotateRight(u8),
    RowMirror,
    RowHalfMirror,
    /// This lane of the row.
    RowShare(u8),
    RowXor(u8),
    WaveShiftLeft,
    WaveRotateLeft,
    WaveShiftRight,
    WaveRotateRight,
    /// Lane 15 of the row before.
    RowBroadcast15,
    /// Lane 31, for the last two rows.
    RowBroadcast31,
}

/// The first source comes from any lane of the same group of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp8 {
    pub(super) selects: [u8; 3],
    /// Inactive lanes give their value, not zero.
    pub fetch_inactive: bool,
}

impl Dpp8 {
    /// Three bits for each lane of the group: the lane that it reads.
    pub const fn selects(self) -> u32 {
        let [low, middle, high] = self.selects;
        u32::from_le_bytes([low, middle, high, 0])
    }
}

/// An interpolation instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InterpInst {
    pub op: Interp,
    pub dst: Vgpr,
    /// The barycentric coordinate. For [`Interp::Mov`], an `Int`: 0 is P10, 1 is P20, 2 is P0.
    pub src: Operand,
    /// What the product is added to, where that is not P0.
    pub addend: Operand,
    pub attribute: u8,
    pub channel: u8,
    /// The f16 attribute is the high half of the channel.
    pub high: bool,
    /// `src` is source 1, and `addend` is source 2.
    pub modifiers: Modifiers,
}
