//! Follows the entry registers through moves and scaling, to see what the code takes them for.

use crate::WaveSize;
use crate::front::amd::isa::{
    BitOp, Instruction, Kind, Operand, Registers, Salu, Sgpr, Type, Usage, Valu, ValuInst, Vgpr,
};

/// The formats of `SPI_SHADER_COL_FORMAT` that a packing instruction makes.
pub const FP16: u32 = 4;
const UNORM16: u32 = 5;
const UINT16: u32 = 7;

/// The index of a wave in its group, as a mask and as an operand of `s_bfe_u32`.
const WAVE_INDEX: [u32; 2] = [0xfc0, 6 << 16 | 6];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    Nothing,
    Constant(u32),
    /// An entry SGPR times a factor.
    Sgpr(u8, u32),
    /// An entry VGPR.
    Vgpr(u8),
    /// Two components in this export format.
    Packed(u32),
}

impl Known {
    pub fn entry_sgpr(self) -> Option<u8> {
        if let Self::Sgpr(register, 1) = self { Some(register) } else { None }
    }

    fn times(self, other: Self) -> Self {
        match (self, other) {
            (Self::Sgpr(register, factor), Self::Constant(by))
            | (Self::Constant(by), Self::Sgpr(register, factor)) => {
                Self::Sgpr(register, factor.saturating_mul(by))
            }
            _ => Self::Nothing,
        }
    }

    fn shifted(self, by: Self) -> Self {
        let Self::Constant(by) = by else { return Self::Nothing };
        self.times(Self::Constant(1 << (by & 31)))
    }
}

/// A sum of a thread id and an SGPR times a constant: most likely a group id times the group's size.
#[derive(Clone, Copy)]
pub struct GlobalId {
    pub sgpr: u8,
    pub threads: u32,
}

/// What the first instruction to read an entry VGPR takes it for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Float,
    /// It is compared with zero.
    Flag {
        is_float: bool,
    },
    /// The bit field that starts here is taken from it.
    Field(u32),
    Integer,
}

pub struct Entry {
    /// A bit for each SGPR that is read.
    pub sgprs: u64,
    /// Those that are read as a pointer or a descriptor, which only user data can be.
    pub addresses: u64,
    pub vgprs: [Option<Reading>; Vgpr::COUNT],
    pub global_ids: [Option<GlobalId>; 3],
    /// The SGPR that bits 11:6 are taken from, where `TG_SIZE_EN` puts the index of the wave.
    pub wave_index: Option<u8>,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            sgprs: 0,
            addresses: 0,
            vgprs: [None; Vgpr::COUNT],
            global_ids: [None; 3],
            wave_index: None,
        }
    }
}

impl Entry {
    fn see_field(&mut self, operands: [Known; 2]) {
        if operands
            .iter()
            .any(|it| matches!(it, Known::Constant(field) if WAVE_INDEX.contains(field)))
        {
            self.wave_index = self.wave_index.max(operands.into_iter().find_map(Known::entry_sgpr));
        }
    }

    /// One past the last SGPR that is read.
    pub const fn sgprs_end(&self) -> u32 {
        u64::BITS - self.sgprs.leading_zeros()
    }

    /// One past the last of the first `count` VGPRs that is read.
    pub fn vgprs_end(&self, count: usize) -> usize {
        self.vgprs[..count].iter().rposition(Option::is_some).map_or(0, |last| last + 1)
    }
}

/// A set of registers: the scalar ones, then the vector ones.
#[derive(Clone, Copy, Default)]
pub struct RegisterSet([u128; 3]);

impl RegisterSet {
    fn contains(self, index: usize) -> bool {
        self.0[index / 128] >> (index % 128) & 1 != 0
    }

    fn insert(&mut self, index: usize) {
        self.0[index / 128] |= 1 << (index % 128);
    }
}

impl std::ops::BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

pub struct Values {
    wave: WaveSize,
    /// Later SGPRs start with no value, though compilers read them as the idle half of a pair.
    entry_sgprs: u8,
    /// What some way to the current instruction has written.
    pub written: RegisterSet,
    /// The last value of each of those.
    known: [Known; Sgpr::COUNT + Vgpr::COUNT],
    pub entry: Entry,
}

fn index(operand: Operand) -> Option<usize> {
    match operand {
        Operand::Scalar(register) => Some(register.index()),
        Operand::Vector(register) => Some(Sgpr::COUNT + register.index()),
        _ => None,
    }
}

impl Values {
    pub fn new(wave: WaveSize, entry_sgprs: u8) -> Self {
        let known = [Known::Nothing; Sgpr::COUNT + Vgpr::COUNT];
        Self { wave, entry_sgprs, written: RegisterSet::default(), known, entry: Entry::default() }
    }

    pub fn of(&self, operand: Operand, literal: u32) -> Known {
        match (operand, index(operand)) {
            (_, Some(index)) if self.written.contains(index) => self.known[index],
            (Operand::Scalar(Sgpr(register)), _) if register < self.entry_sgprs => {
                Known::Sgpr(register, 1)
            }
            (Operand::Vector(Vgpr(register)), _) => Known::Vgpr(register),
            _ => (operand.constant(Type::B32, literal))
                .map_or(Known::Nothing, |bits| Known::Constant(bits as u32)),
        }
    }

    pub fn step(&mut self, inst: &Instruction) {
        let result = match &inst.kind {
            Kind::Salu(salu) => {
                let [a, b] = salu.src.map(|source| self.of(source, salu.literal));
                if matches!(salu.op, Salu::Bfe | Salu::Bitwise(BitOp::And)) {
                    self.entry.see_field([a, b]);
                }
                let value = match salu.op {
                    Salu::Mov => a,
                    Salu::Mul => a.times(b),
                    Salu::Shl => a.shifted(b),
                    _ => Known::Nothing,
                };
                salu.dst.map(|dst| (dst.index(), value))
            }
            Kind::Valu(valu) => {
                let value = self.vector_result(valu, inst.signature().result);
                index(valu.dst).map(|dst| (dst, value))
            }
            _ => None,
        };
        inst.for_each_register(self.wave, |registers, usage| {
            let (first, count) = match registers {
                Registers::Scalar { first, count } => (first.index(), count),
                Registers::Vector { first, count } => (Sgpr::COUNT + first.index(), count),
                Registers::Scc => return,
            };
            for index in first..first + usize::from(count) {
                if usage == Usage::Read {
                    self.read(inst, index, count > 1);
                } else {
                    self.written.insert(index);
                    self.known[index] = Known::Nothing;
                }
            }
        });
        if let Some((dst, value)) = result {
            self.known[dst] = value;
        }
    }

    fn read(&mut self, inst: &Instruction, index: usize, is_wide: bool) {
        let is_memory = !matches!(inst.kind, Kind::Salu(_) | Kind::Valu(_));
        match index.checked_sub(Sgpr::COUNT) {
            None => {
                let value = self.of(Operand::Scalar(Sgpr(index as u8)), 0);
                let Some(register) = value.entry_sgpr() else { return };
                self.entry.sgprs |= 1 << register;
                self.entry.addresses |= u64::from(is_wide && is_memory) << register;
            }
            Some(_) if self.written.contains(index) => {}
            // On GCN, an image instruction names more address registers than it reads.
            Some(register) if is_spare_address(inst, register) => {}
            Some(register) => _ = self.entry.vgprs[register].get_or_insert(reading(inst)),
        }
    }

    fn vector_result(&mut self, inst: &ValuInst, result: Type) -> Known {
        let [a, b, c] = inst.src.map(|source| self.of(source, inst.literal));
        let signed = u32::from(result.is_signed());
        if matches!(inst.op, Valu::AndOr | Valu::Bitwise(BitOp::And)) {
            self.entry.see_field([a, b]);
        }
        let sum = match inst.op {
            Valu::Mov => return a,
            // Under `BC_OPTIMIZE`, the centre's barycentrics may stand in for the centroid's.
            Valu::Cndmask if let (Known::Vgpr(x), Known::Vgpr(y)) = (a, b) => {
                return Known::Vgpr(x.max(y));
            }
            Valu::IMul | Valu::Mul24 => return a.times(b),
            Valu::Shl => return a.shifted(b),
            Valu::ShlRev => return b.shifted(a),
            Valu::PackRtz => return Known::Packed(FP16),
            Valu::PackNorm => return Known::Packed(UNORM16 + signed),
            Valu::PackSaturate => return Known::Packed(UINT16 + signed),
            Valu::IAdd | Valu::AddCarry | Valu::AddShl | Valu::Bitwise(BitOp::Or) => {
                [a, b, Known::Nothing]
            }
            Valu::Add3 => [a, b, c],
            Valu::ShlAdd | Valu::ShlOr => [a.shifted(b), c, Known::Nothing],
            Valu::Mad24 | Valu::IMad | Valu::Mad64 => [a.times(b), c, Known::Nothing],
            _ => return Known::Nothing,
        };
        for terms in sum.into_iter().flat_map(|x| sum.map(|y| (x, y))) {
            if let (Known::Sgpr(sgpr, threads @ 2..=1024), Known::Vgpr(axis @ ..3)) = terms {
                self.entry.global_ids[usize::from(axis)].get_or_insert(GlobalId { sgpr, threads });
            }
        }
        Known::Nothing
    }
}

fn is_spare_address(inst: &Instruction, register: usize) -> bool {
    let Kind::Image(image) = &inst.kind else { return false };
    let likely = usize::from(image.address_dwords_for(crate::ImageType::D2));
    image.image_type.is_none()
        && image.address().iter().skip(likely).any(|it| it.index() == register)
}

fn reading(inst: &Instruction) -> Reading {
    let Kind::Valu(valu) = &inst.kind else { return Reading::Float };
    let constant = |at: usize| valu.src[at].constant(Type::B32, valu.literal);
    match (valu.op, constant(1)) {
        (Valu::Compare { .. }, second) if constant(0).or(second) == Some(0) => {
            Reading::Flag { is_float: inst.signature().sources[0].is_float() }
        }
        (Valu::Bfe, Some(first)) => Reading::Field(first as u32),
        (Valu::Mov | Valu::Cndmask, _) => Reading::Float,
        _ if inst.signature().sources[0].is_float() => Reading::Float,
        _ => Reading::Integer,
    }
}
