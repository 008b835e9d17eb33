//! One instruction to test: its modifiers, and its machine words.
//!
//! LLVM has no target for Neo, so the words are put together here.

use super::model::Name;
use super::operands::Dice;
use crate::Isa;
use crate::front::amd::isa::{Encoding, Row, Trait, Type};

/// The same numbers serve for SGPRs and VGPRs. The harness's assembly has them too.
const SOURCES: [u32; 3] = [12, 14, 16];
const DESTINATION: u32 = 28;
pub const VCC: u32 = 106;
pub const EXEC: u32 = 126;
pub const LITERAL: u32 = 255;
/// The number of `v0` as a source.
pub const VGPR: u32 = 256;

/// Where an instruction's operands are.
#[derive(Clone, Copy)]
pub struct Places {
    pub dst: u32,
    /// It takes the outcome of a compare, or a carry.
    pub mask: u32,
    pub sources: [u32; 3],
}

/// The fields of VOP3 and VOP3P. Masks have a bit for each source.
#[derive(Clone, Copy, Debug)]
pub struct Modifiers {
    pub neg: u32,
    /// `neg_hi` in packed maths.
    pub abs: u32,
    /// Bit 3 is for the destination.
    pub op_sel: u32,
    pub op_sel_hi: u32,
    pub omod: u32,
    pub clamp: bool,
}

impl Default for Modifiers {
    fn default() -> Self {
        Self { neg: 0, abs: 0, op_sel: 0, op_sel_hi: 7, omod: 0, clamp: false }
    }
}

#[derive(Clone, Copy)]
pub struct Case {
    pub row: &'static Row,
    /// The literal, or the immediate of SOPK.
    pub constant: u32,
    /// With these, an opcode takes its long encoding.
    pub modifiers: Option<Modifiers>,
}

impl Case {
    /// An opcode in its shortest encoding: once, or with each of a few constants.
    pub fn plain(row: &'static Row) -> Vec<Self> {
        let constants: &[u32] = match row.signature.result {
            _ if row.encoding == Encoding::Sopk => &[0x7fff, 0x8000, 0xffff],
            _ if !has_literal(row) => &[0],
            Type::F16 => &[0x3c01, 0x8001],
            _ => &[0x3f80_0001, 0x8000_0000],
        };
        constants.iter().map(|&constant| Self { row, constant, modifiers: None }).collect()
    }

    /// A vector opcode with some of the modifiers that have a meaning for it.
    pub fn modified(isa: Isa, row: &'static Row, dice: &mut Dice) -> Vec<Self> {
        let (signature, name) = (row.signature, Name::parse(row.mnemonic));
        let (is_vop3, is_vop3p) = (row.encoding == Encoding::Vop3, row.encoding == Encoding::Vop3p);
        if !is_vop3 && !is_vop3p && row.long_opcode(isa).is_none() {
            return Vec::new();
        }
        let written = signature.source_count() - usize::from(signature.has(Trait::ReadsDst));
        let sources = |wanted: fn(Type) -> bool| -> u32 {
            (0..written).map(|i| u32::from(wanted(signature.sources[i])) << i).sum()
        };
        let is_dot = name.stem.starts_with("dot");
        let floats = match name.stem.as_str() {
            "mov" | "cndmask" => sources(|ty| ty == Type::B32),
            _ if is_dot => 0,
            _ => sources(Type::is_float),
        };
        let halves = match () {
            _ if is_vop3p && !is_dot => sources(|_| true),
            _ if is_vop3 => sources(Type::is_16_bit) | u32::from(signature.result.is_16_bit()) << 3,
            _ => 0,
        };
        let is_float = signature.result.is_float() && (is_vop3p || !signature.result.is_pair());
        let has_carry = signature.has(Trait::CarryOut);
        // GCN2 has no integer clamp, and its carry takes the place of the bit.
        let clamps = match isa {
            Isa::Rdna2 => is_float || saturates(&name),
            _ if is_float => !has_carry,
            _ => saturates(&name) && name.to.bits == 16 && row.opcode(Isa::Gcn2).is_none(),
        };
        let mut inputs = || Modifiers {
            neg: dice.word() & floats,
            abs: if has_carry { 0 } else { dice.word() & floats },
            op_sel: dice.word() & halves,
            op_sel_hi: 7 ^ if is_vop3p { dice.word() & halves } else { 0 },
            ..Modifiers::default()
        };
        let (first, second) = (inputs(), inputs());
        let mut omod =
            |least: u32| if is_float && !is_vop3p { least + dice.word() % (4 - least) } else { 0 };
        let first = Modifiers { omod: omod(1), ..first };
        let second = Modifiers { omod: omod(0), clamp: true, ..second };
        let variants = [(floats | halves | first.omod != 0, first), (clamps, second)];
        let variants = variants.into_iter().filter(|&(applies, _)| applies);
        variants.map(|(_, fields)| Self { row, constant: 0, modifiers: Some(fields) }).collect()
    }

    pub fn is_scalar(&self) -> bool {
        self.row.mnemonic.starts_with("s_")
    }

    /// The types of the sources and of the destination's old value, to draw operands by.
    pub fn operand_types(&self) -> [Type; 4] {
        let signature = self.row.signature;
        let [a, b, c] = signature.sources;
        let mut types = [a, b, c, Type::Void];
        if signature.has(Trait::ReadsDst) {
            types.swap(signature.source_count() - 1, 3);
        } else if self.row.encoding == Encoding::Sopk {
            types = [Type::Void, Type::Void, Type::Void, a];
        } else if self.row.mnemonic.contains("_mix") {
            let halves = self.modifiers.unwrap_or_default().op_sel_hi;
            (0..3).filter(|i| halves >> i & 1 != 0).for_each(|i| types[i] = Type::F16);
        }
        types.map(|ty| match ty.element() {
            Type::Mask => Type::Void,
            Type::I16 => Type::U16,
            Type::B32 | Type::I32 => Type::U32,
            Type::B64 | Type::I64 => Type::U64,
            element => element,
        })
    }

    /// With its operands where the harness has them.
    pub fn encode(&self, isa: Isa) -> Vec<u32> {
        let signature = self.row.signature;
        let source = |i: usize| match signature.sources[i] {
            Type::Void => 0,
            Type::Mask => VCC,
            _ if self.is_scalar() => SOURCES[i],
            _ if self.row.mnemonic == "v_swap_b32" => VGPR + DESTINATION + 1,
            _ if i == 2 && signature.has(Trait::ReadsDst) => 0,
            _ => VGPR + SOURCES[i],
        };
        let writes_only_exec = isa == Isa::Rdna2 && self.row.mnemonic.starts_with("v_cmpx");
        let mask = if writes_only_exec { EXEC } else { VCC };
        self.encode_at(isa, Places { dst: DESTINATION, mask, sources: [0, 1, 2].map(source) })
    }

    pub fn encode_at(&self, isa: Isa, places: Places) -> Vec<u32> {
        let opcode = u32::from(self.row.opcode(isa).unwrap());
        let (d, a, b) = (places.dst, places.sources[0], places.sources[1] % VGPR);
        let mut words = match self.row.encoding {
            Encoding::Sop1 => vec![0xbe80_0000 | d << 16 | opcode << 8 | a],
            Encoding::Sop2 => vec![0x8000_0000 | opcode << 23 | d << 16 | b << 8 | a],
            Encoding::Sopk => return vec![0xb000_0000 | opcode << 23 | d << 16 | self.constant],
            Encoding::Sopc => vec![0xbf00_0000 | opcode << 16 | b << 8 | a],
            Encoding::Vop3 | Encoding::Vop3p => self.encode_long(isa, opcode, places),
            _ if self.modifiers.is_some() => {
                self.encode_long(isa, self.row.long_opcode(isa).unwrap().into(), places)
            }
            Encoding::Vop1 => vec![0x7e00_0000 | d << 17 | opcode << 9 | a],
            Encoding::Vopc => vec![0x7c00_0000 | opcode << 17 | b << 9 | a],
            _ => vec![opcode << 25 | d << 17 | b << 9 | a],
        };
        let is_followed = has_literal(self.row) || places.sources.contains(&LITERAL);
        words.extend(is_followed.then_some(self.constant));
        words
    }

    fn encode_long(&self, isa: Isa, opcode: u32, places: Places) -> Vec<u32> {
        let Modifiers { neg, abs, op_sel, op_sel_hi, omod, clamp } =
            self.modifiers.unwrap_or_default();
        let (signature, clamp, is_rdna) = (self.row.signature, u32::from(clamp), isa == Isa::Rdna2);
        let Places { dst, mask, sources: [a, b, c] } = places;
        let second = a | b << 9 | c << 18 | neg << 29;
        let mut first = if signature.result == Type::Mask { mask } else { dst };
        first |= if signature.has(Trait::CarryOut) { mask << 8 } else { abs << 8 };
        if self.row.encoding == Encoding::Vop3p {
            first |= 0xcc00_0000 | opcode << 16 | clamp << 15 | op_sel_hi >> 2 << 14 | op_sel << 11;
            return vec![first, second | (op_sel_hi & 3) << 27];
        }
        first |= match is_rdna {
            true => 0xd400_0000 | opcode << 16 | clamp << 15 | op_sel << 11,
            false => {
                0xd000_0000 | (opcode & 511) << 17 | opcode >> 9 << 16 | op_sel << 12 | clamp << 11
            }
        };
        vec![first, second | omod << 27]
    }
}

pub fn has_literal(row: &Row) -> bool {
    row.signature.has(Trait::LiteralFactor) || row.signature.has(Trait::LiteralLast)
}

/// Whether an integer opcode is a sum or a product that `clamp` saturates.
fn saturates(name: &Name) -> bool {
    let stem = name.stem.trim_start_matches("pk_");
    let kind = stem.split('_').next().unwrap();
    match stem {
        "add_lshl" | "mul_hi" => false,
        "mul_lo" => name.to.bits == 16,
        _ => ["add", "sub", "subrev", "mul", "mad", "sad", "msad", "dot2", "dot4", "dot8"]
            .contains(&kind),
    }
}
