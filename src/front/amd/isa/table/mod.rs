//! The opcode table, and the lookup arrays that are built from it at compile time.
//!
//! A row gives a mnemonic, its opcode on GCN2, Neo and RDNA2 (`_` where it has none), its operation
//! and, for an ALU, its types. An instruction that changed its name or its encoding between
//! generations has a row for each, with the same operation.
//!
//! - RDNA2 is gfx1013 and what gfx1030 adds. They clash on `v_mac_legacy_f32` and
//!   `v_mad_legacy_f32`, which gfx1030 fuses; the table follows gfx1013.
//! - Neo has no manual. The additions seen in games carry RDNA's numbers, so its column gives those
//!   numbers to the rest of each 16-bit family too.

use super::{Op, Type};
use crate::Isa;

/// Makes an array of rows from sections headed by an encoding and a variant of [`Op`].
macro_rules! rows {
    ($($encoding:ident, $wrap:path {$(
        $mnemonic:literal [$($opcode:tt)*] $op:expr
        $(, $result:ident <- ($($source:ident),*) $(+ $trait:ident)*)?;
    )*})*) => {
        &[$($(Row {
            mnemonic: $mnemonic,
            encoding: Encoding::$encoding,
            op: $wrap($op),
            signature: rows!(@signature $($result ($($source)*) $($trait)*)?),
            opcodes: [$(rows!(@opcode $opcode)),*],
        },)*)*]
    };
    (@opcode _) => { None };
    (@opcode $number:literal) => { Some($number) };
    (@signature) => { Signature::new(Type::Void, &[], &[]) };
    (@signature $result:ident ($($source:ident)*) $($trait:ident)*) => {
        Signature::new(Type::$result, &[$(Type::$source),*], &[$(Trait::$trait),*])
    };
}

mod compare;
mod image;
mod memory;
mod scalar;
mod vector;

/// One opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub mnemonic: &'static str,
    /// Its shortest encoding.
    pub encoding: Encoding,
    pub op: Op,
    pub signature: Signature,
    opcodes: [Option<u16>; 3],
}

impl Row {
    /// Its number within its encoding, if `isa` has it.
    pub const fn opcode(&self, isa: Isa) -> Option<u16> {
        self.opcodes[column(isa)]
    }

    /// Its number in VOP3, if it has a shorter encoding and that one too.
    pub const fn long_opcode(&self, isa: Isa) -> Option<u16> {
        let Some(opcode) = self.opcode(isa) else { return None };
        match self.encoding {
            _ if self.signature.has(Trait::ShortOnly) => None,
            Encoding::Vopc => Some(opcode),
            Encoding::Vop2 => Some(opcode + 0x100),
            Encoding::Vop1 => Some(opcode + 0x180),
            Encoding::Vintrp if matches!(isa, Isa::Rdna2) => Some(opcode + 0x200),
            _ => None,
        }
    }
}

/// The types of an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// A compare's is [`Type::Mask`].
    pub result: Type,
    /// [`Type::Void`] after the last.
    pub sources: [Type; 3],
    count: u8,
    traits: u8,
}

impl Signature {
    const fn new(result: Type, sources: &[Type], traits: &[Trait]) -> Self {
        let count = sources.len() as u8;
        let mut signature = Self { result, sources: [Type::Void; 3], count, traits: 0 };
        signature.sources.split_at_mut(sources.len()).0.copy_from_slice(sources);
        let mut i = 0;
        while i < traits.len() {
            signature.traits |= 1 << traits[i] as u8;
            i += 1;
        }
        signature
    }

    pub const fn has(&self, wanted: Trait) -> bool {
        self.traits >> wanted as u8 & 1 != 0
    }

    pub const fn source_count(&self) -> usize {
        self.count as usize
    }

    /// How many sources the assembly text has.
    pub(super) const fn written_sources(&self) -> usize {
        self.source_count() - self.has(Trait::ReadsDst) as usize
    }

    /// Whether the operation acts on each half of its operands.
    pub const fn is_packed(&self) -> bool {
        self.result.is_pair() && self.sources[0].is_pair()
    }
}

/// What a row says beyond its types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    ReadsScc,
    SetsScc,
    /// It also writes a lane mask, to `sdst`.
    CarryOut,
    /// The last source is the destination's old value.
    ReadsDst,
    /// The second source is a literal that always follows.
    LiteralFactor,
    /// The last source is a literal that always follows.
    LiteralLast,
    /// It has no VOP3 form.
    ShortOnly,
    /// Its 16-bit field is a plain number, and its only operand.
    Immediate,
}

/// A layout of instruction words, with its own opcode numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smrd,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3p,
    Vintrp,
    Ds,
    Mubuf,
    Mtbuf,
    Mimg,
    Flat,
    Scratch,
    Global,
    Exp,
    // Last, because it alone has more than 256 opcodes.
    Vop3,
}

const PARTS: [&[Row]; 6] =
    [scalar::ROWS, vector::ROWS, compare::ROWS, memory::ROWS, image::ROWS, &[EXPORT]];

const EXPORT: Row = Row {
    mnemonic: "exp",
    encoding: Encoding::Exp,
    op: Op::Export,
    signature: rows!(@signature),
    opcodes: [Some(0); 3],
};

const fn total(parts: &[&[Row]]) -> usize {
    match parts {
        [] => 0,
        [first, rest @ ..] => first.len() + total(rest),
    }
}

static ROWS: [Row; total(&PARTS)] = {
    let mut rows = [EXPORT; _];
    let mut rest = rows.as_mut_slice();
    let mut i = 0;
    while i < PARTS.len() {
        let part;
        (part, rest) = rest.split_at_mut(PARTS[i].len());
        part.copy_from_slice(PARTS[i]);
        i += 1;
    }
    rows
};

const SLOTS: usize = slot(Encoding::Vop3, 1024);

/// For each ISA, the row of each opcode. An unknown opcode has an index past the last row.
static LOOKUP: [[u16; SLOTS]; 3] = [lookup(Isa::Gcn2), lookup(Isa::Gcn2Neo), lookup(Isa::Rdna2)];

pub(super) const fn column(isa: Isa) -> usize {
    match isa {
        Isa::Gcn2 => 0,
        Isa::Gcn2Neo => 1,
        Isa::Rdna2 => 2,
    }
}

const fn slot(encoding: Encoding, opcode: u16) -> usize {
    encoding as usize * 256 + opcode as usize
}

const fn lookup(isa: Isa) -> [u16; SLOTS] {
    const fn claim(slot: &mut u16, index: usize) {
        assert!(*slot == u16::MAX, "two rows have one opcode");
        *slot = index as u16;
    }
    let mut slots = [u16::MAX; SLOTS];
    let mut index = 0;
    while index < ROWS.len() {
        let row = &ROWS[index];
        if let Some(opcode) = row.opcode(isa) {
            claim(&mut slots[slot(row.encoding, opcode)], index);
        }
        if let Some(opcode) = row.long_opcode(isa) {
            claim(&mut slots[slot(Encoding::Vop3, opcode)], index);
        }
        index += 1;
    }
    slots
}

/// The row of an opcode, and its index.
#[inline]
pub(super) fn find(isa: Isa, encoding: Encoding, opcode: u16) -> Option<(u16, &'static Row)> {
    let index = LOOKUP[column(isa)][slot(encoding, opcode)];
    Some((index, ROWS.get(usize::from(index))?))
}

/// The row of `s_mov_b32`.
pub(super) const SCALAR_MOVE: u16 = lookup(Isa::Rdna2)[slot(Encoding::Sop1, 3)];

#[inline]
pub(super) fn row(index: u16) -> &'static Row {
    &ROWS[usize::from(index)]
}

/// Every opcode of `isa`.
#[cfg(any(test, feature = "cache"))]
pub fn rows(isa: Isa) -> impl Iterator<Item = &'static Row> {
    ROWS.iter().filter(move |row| row.opcode(isa).is_some())
}
