//! Machine words for any row of the table, for tests.
//!
//! Fields that an opcode does not use are zero, as an assembler leaves them.

use super::{
    Access, Control, Ds, Encoding, Image, ImageKind, Interp, Kind, Op, Row, Smem, Trait, Type,
    Valu, decode,
};
use crate::Isa;

/// A plain instruction of this row: low registers, and no modifiers that it can do without.
pub fn example(isa: Isa, row: &Row) -> Vec<u32> {
    Encoder { isa, row, dice: &mut Dice::PLAIN.clone(), literal: false }.encode(Shape::Native)
}

/// An instruction of this row with random operands and modifiers. Some are illegal.
pub fn varied(isa: Isa, row: &Row, shape: Shape, dice: &mut Dice) -> Vec<u32> {
    Encoder { isa, row, dice, literal: false }.encode(shape)
}

/// Which of a row's encodings to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Native,
    Long,
    Sdwa,
    Dpp,
    Dpp8,
}

impl Shape {
    /// The encodings that a row may have.
    pub fn all(isa: Isa, row: &Row) -> Vec<Self> {
        let is_short = matches!(row.encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc);
        let extends = is_short && row.signature.source_count() > 0 && isa != Isa::Gcn2;
        let shapes = [
            (Self::Native, true),
            (Self::Long, row.long_opcode(isa).is_some()),
            (Self::Sdwa, extends),
            (Self::Dpp, extends),
            (Self::Dpp8, extends && isa == Isa::Rdna2),
        ];
        shapes.into_iter().filter_map(|(shape, exists)| exists.then_some(shape)).collect()
    }
}

/// Seeded random numbers (xorshift). With a seed of zero, every number is zero.
#[derive(Clone)]
pub struct Dice(pub u64);

impl Dice {
    pub(super) const PLAIN: Self = Self(0);

    pub fn word(&mut self) -> u32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 32) as u32
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.word() % limit
    }

    fn pick(&mut self, choices: &[u32]) -> u32 {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// Some of the bits of `mask` now and then, and otherwise none.
    fn seldom(&mut self, mask: u32) -> u32 {
        if self.below(3) == 1 { self.word() & mask } else { 0 }
    }
}

const LITERAL: u32 = 255;
const NULL: u32 = 125;

fn when(condition: bool, bits: u32) -> u32 {
    if condition { bits } else { 0 }
}

struct Encoder<'a> {
    isa: Isa,
    row: &'a Row,
    dice: &'a mut Dice,
    /// Whether an operand has asked for a literal.
    literal: bool,
}

impl Encoder<'_> {
    fn encode(mut self, shape: Shape) -> Vec<u32> {
        let opcode = match shape {
            Shape::Long => self.row.long_opcode(self.isa),
            _ => self.row.opcode(self.isa),
        };
        let opcode = opcode.expect("the row is in this ISA").into();
        let is_long =
            shape == Shape::Long || matches!(self.row.encoding, Encoding::Vop3 | Encoding::Vop3p);
        let mut words = match self.row.op {
            Op::Salu(_) | Op::Control(_) => vec![self.scalar(opcode)],
            Op::Valu(op) if is_long => self.long(op, opcode),
            Op::Valu(op) => self.short(op, opcode, shape),
            Op::Interp(op) => self.interp(op, opcode, is_long),
            Op::Smem(op) => self.smem(op, opcode),
            Op::Ds(op) => self.ds(op, opcode),
            Op::Buffer(op) => self.buffer(op, opcode),
            Op::Flat(op) | Op::FlatAddTid(op) => self.flat(op, opcode),
            Op::Image(op) => self.image(op, opcode),
            Op::Export => self.export(),
        };
        let signature = &self.row.signature;
        if self.literal || signature.has(Trait::LiteralFactor) || signature.has(Trait::LiteralLast)
        {
            // It fits in 16 bits, and is no inline constant of any type.
            words.push(0x1234 + self.dice.below(0x1000));
        }
        words
    }

    fn is_rdna(&self) -> bool {
        self.isa == Isa::Rdna2
    }

    /// A vector register, or zero for an operand of no registers.
    fn vgpr(&mut self, dwords: u8) -> u32 {
        when(dwords > 0, 4 + self.dice.below(230))
    }

    /// An aligned scalar register, or zero for an operand of no registers.
    fn sgpr(&mut self, dwords: u8) -> u32 {
        let special: &[u32] = match dwords {
            0 => return 0,
            1 => &[104, 105, 106, 107, 109, 110, 115, 124, NULL, 126, 127],
            2 => &[104, 106, 108, 110, 114, NULL, 126],
            _ => &[84],
        };
        if self.dice.below(5) == 1 {
            return self.dice.pick(special);
        }
        (4 + self.dice.below(80)) & !(u32::from(dwords.min(4)) - 1)
    }

    fn scalar_source(&mut self, ty: Type) -> u32 {
        match (ty, self.dice.below(8)) {
            (Type::Mask, _) => self.sgpr(2),
            (Type::Void, _) => 0,
            (_, 1 | 2) => 128 + self.dice.below(81),
            // LLVM has no spelling for an inline float in a 16-bit integer operand.
            (_, 3) if !matches!(ty.element(), Type::U16 | Type::I16) => 240 + self.dice.below(9),
            (_, 4) => self.dice.pick(&[235, 236, 237, 238, 239, 251, 252, 253, 254]),
            (_, 5) => {
                self.literal = true;
                LITERAL
            }
            _ => self.sgpr(ty.dwords()),
        }
    }

    /// Source `index` of a vector instruction.
    fn source(&mut self, op: Valu, index: usize) -> u32 {
        let signature = &self.row.signature;
        let ty = signature.sources[index];
        let is_scalar = match op {
            _ if index >= signature.written_sources() => return 0,
            Valu::ReadLane | Valu::Permlane16 | Valu::PermlaneX16 => index > 0,
            Valu::WriteLane => true,
            _ => ty == Type::Mask || self.dice.below(4) == 1,
        };
        if is_scalar { self.scalar_source(ty) } else { 256 + self.vgpr(1) }
    }

    fn destination(&mut self, op: Valu) -> u32 {
        match op {
            Valu::ReadLane | Valu::ReadFirstLane => self.sgpr(1),
            _ => self.vgpr(self.row.signature.result.dwords()),
        }
    }

    fn scalar(&mut self, opcode: u32) -> u32 {
        let signature = self.row.signature;
        let mut register = self.sgpr(signature.result.dwords());
        let mut operands = 0;
        if matches!(self.row.encoding, Encoding::Sopk | Encoding::Sopp) {
            if signature.result == Type::Void && !signature.has(Trait::LiteralLast) {
                register = self.sgpr(signature.sources[0].dwords());
            }
            let is_bare = matches!(
                self.row.op,
                Op::Control(Control::Hint | Control::End | Control::CodeEnd | Control::Barrier)
            );
            if !is_bare || signature.has(Trait::Immediate) {
                operands = self.dice.word() & self.dice.pick(&[0x3, 0x333, 0xf7f, 0xffff]);
            }
        } else {
            for i in 0..signature.written_sources() {
                operands |= self.scalar_source(signature.sources[i]) << (8 * i);
            }
        }
        register << 16
            | operands
            | match self.row.encoding {
                Encoding::Sop2 => 0x8000_0000 | opcode << 23,
                Encoding::Sopk => 0xb000_0000 | opcode << 23,
                Encoding::Sop1 => 0xbe80_0000 | opcode << 8,
                Encoding::Sopc => 0xbf00_0000 | opcode << 16,
                _ => 0xbf80_0000 | opcode << 16,
            }
    }

    fn short(&mut self, op: Valu, opcode: u32, shape: Shape) -> Vec<u32> {
        let src1 = match op {
            Valu::ReadLane | Valu::WriteLane => self.source(op, 1),
            _ => self.vgpr(1),
        };
        let first = match self.row.encoding {
            Encoding::Vop1 => 0x7e00_0000 | self.destination(op) << 17 | opcode << 9,
            Encoding::Vopc => 0x7c00_0000 | opcode << 17 | src1 << 9,
            _ => opcode << 25 | self.destination(op) << 17 | src1 << 9,
        };
        let has_two = self.row.encoding != Encoding::Vop1;
        match shape {
            Shape::Native | Shape::Long => vec![first | self.source(op, 0)],
            Shape::Sdwa => vec![first | 249, self.sdwa(op, has_two)],
            Shape::Dpp => {
                let rows = [0x101, 0x11f, 0x127, 0x130, 0x140, 0x141, 0x142, 0x150, 0x15a, 0x163];
                let controls = [self.dice.below(256), self.dice.pick(&rows)];
                let modifiers = self.dice.seldom(if has_two { 0xf0_0000 } else { 0x30_0000 });
                let masks = self.dice.word() & 0xff0c_0000;
                vec![first | 250, self.vgpr(1) | self.dice.pick(&controls) << 8 | modifiers | masks]
            }
            Shape::Dpp8 => {
                vec![first | self.dice.pick(&[233, 234]), self.vgpr(1) | self.dice.word() << 8]
            }
        }
    }

    fn sdwa(&mut self, op: Valu, has_two: bool) -> u32 {
        let src0 = self.source(op, 0);
        let mut word = src0 & 255 | when(src0 < 256, 1 << 23);
        for i in 0..=usize::from(has_two) {
            let modifiers = if self.row.signature.sources[i].is_float() { 0x30 } else { 0x08 };
            word |= (self.dice.below(7) | self.dice.seldom(modifiers)) << (16 + 8 * i);
        }
        word | match op {
            Valu::Compare { writes_exec, .. } | Valu::Class { writes_exec } => {
                when(!writes_exec && self.dice.below(2) == 1, 0x8000 | self.dice.below(50) << 9)
            }
            _ => self.dice.below(7) << 8 | self.dice.below(3) << 11 | self.dice.seldom(0xe000),
        }
    }

    fn vop3_opcode(&self, opcode: u32) -> u32 {
        match self.isa {
            Isa::Rdna2 => 0xd400_0000 | opcode << 16,
            _ => 0xd000_0000 | (opcode & 511) << 17 | opcode >> 9 << 16,
        }
    }

    fn long(&mut self, op: Valu, opcode: u32) -> Vec<u32> {
        let (signature, rdna) = (self.row.signature, self.is_rdna());
        let sources = (1 << signature.written_sources()) - 1;
        let mut first = match op {
            Valu::Compare { writes_exec: true, .. } | Valu::Class { writes_exec: true } if rdna => {
                126
            }
            _ if signature.result == Type::Mask => self.sgpr(2),
            _ => self.destination(op),
        };
        let mut second = self.source(op, 0) | self.source(op, 1) << 9 | self.source(op, 2) << 18;
        second |= self.dice.seldom(sources << 29);
        if self.row.encoding == Encoding::Vop3p {
            let op_sel_hi = 7 ^ self.dice.seldom(sources);
            first |= 0xcc00_0000 | opcode << 16 | op_sel_hi >> 2 << 14;
            first |= self.dice.seldom(sources << 8) | self.dice.seldom(sources << 11);
            return vec![first | self.dice.seldom(1 << 15), second | (op_sel_hi & 3) << 27];
        }
        first |= self.vop3_opcode(opcode);
        if signature.has(Trait::CarryOut) {
            first |= self.sgpr(2) << 8 | self.dice.seldom(when(rdna, 1 << 15));
        } else {
            let op_sel =
                if matches!(op, Valu::Permlane16 | Valu::PermlaneX16) { 3 } else { sources | 8 };
            let (clamp, op_sel) = match self.isa {
                Isa::Gcn2 => (1 << 11, 0),
                Isa::Gcn2Neo => (1 << 11, op_sel << 12),
                Isa::Rdna2 => (1 << 15, op_sel << 11),
            };
            first |=
                self.dice.seldom(sources << 8) | self.dice.seldom(clamp) | self.dice.seldom(op_sel);
        }
        vec![first, second | self.dice.seldom(3 << 27)]
    }

    fn interp(&mut self, op: Interp, opcode: u32, is_long: bool) -> Vec<u32> {
        let (dst, attribute, channel) = (self.vgpr(1), self.dice.below(32), self.dice.below(4));
        let src = if op == Interp::Mov { self.dice.below(3) } else { 256 + self.vgpr(1) };
        if !is_long {
            return vec![
                0xc800_0000 | dst << 18 | opcode << 16 | attribute << 10 | channel << 8 | src & 255,
            ];
        }
        let has_addend = matches!(op, Interp::P1HalfAddend | Interp::P2Half);
        let sources = when(op != Interp::Mov, 2) | when(has_addend, 4);
        let first = dst | self.dice.seldom(sources << 8) | self.dice.seldom(1 << 15);
        let high = self.dice.seldom(when(self.row.encoding == Encoding::Vop3, 1 << 8));
        let operands =
            attribute | channel << 6 | src << 9 | when(has_addend, 256 + self.vgpr(1)) << 18;
        let modifiers = self.dice.seldom(sources << 29) | self.dice.seldom(3 << 27);
        vec![self.vop3_opcode(opcode) | first, operands | high | modifiers]
    }

    fn smem(&mut self, op: Smem, opcode: u32) -> Vec<u32> {
        let data = self.sgpr(op.data_dwords().max(op.result_dwords(false)));
        let base = self.sgpr(op.base().map_or(0, |base| base.dwords())) / 2;
        let has_address = op.base().is_some();
        if self.is_rdna() {
            let cache = self.dice.seldom(when(matches!(op, Smem::Memory(..)), 0x1_4000));
            let soffsets = [NULL, self.sgpr(1)];
            let offsets = [self.dice.below(256) * 4, 0, self.dice.word() & 0x1f_ffff];
            let second = self.dice.pick(&soffsets) << 25 | self.dice.pick(&offsets);
            return vec![
                0xf400_0000 | opcode << 18 | cache | data << 6 | base,
                when(has_address, second),
            ];
        }
        let offsets = [256 + self.dice.below(256), self.sgpr(1), LITERAL];
        let offset = when(has_address, self.dice.pick(&offsets));
        self.literal = offset == LITERAL;
        vec![0xc000_0000 | opcode << 22 | data << 15 | base << 9 | offset]
    }

    fn ds(&mut self, op: Ds, opcode: u32) -> Vec<u32> {
        let gds = when(matches!(op, Ds::Gws(_) | Ds::OrderedCount), 1 << 17);
        let offset = self.dice.word() & self.dice.pick(&[0, 0x80ff, 0xffff]);
        let fields = when(op != Ds::Nop, gds | self.dice.seldom(1 << 17) | offset);
        let [data0, data1] = op.data_dwords();
        let dwords = [op.has_address().into(), data0, data1, op.result_dwords()];
        vec![
            0xd800_0000 | opcode << 18 | fields,
            u32::from_le_bytes(dwords.map(|n| self.vgpr(n) as u8)),
        ]
    }

    fn buffer(&mut self, op: Access, opcode: u32) -> Vec<u32> {
        let is_typed = self.row.encoding == Encoding::Mtbuf;
        let (mut first, mut second) = match is_typed {
            true => (
                0xe800_0000 | (opcode & 7) << 16 | (20 + self.dice.below(58)) << 19,
                opcode >> 3 << 21,
            ),
            false => (0xe000_0000 | opcode << 18, 0),
        };
        if op == Access::Cache {
            return vec![first, second];
        }
        let is_load = matches!(op, Access::Load(_));
        let lds = self.dice.seldom(when(is_load && !is_typed, 1 << 16));
        // Bit 15 is `dlc` on RDNA, which LLVM drops from atomics.
        let has_bit_15 = !(self.is_rdna() && matches!(op, Access::Atomic(_)));
        let fields = self.dice.word() & 0x7fff | self.dice.seldom(when(has_bit_15, 1 << 15));
        let has_address = fields & if self.is_rdna() { 0x3000 } else { 0xb000 } != 0;
        first |= fields | lds;
        second |= self.vgpr(has_address.into()) | self.vgpr((lds == 0).into()) << 8;
        second |= self.sgpr(4) << 14
            | self.dice.seldom(1 << 22)
            | self.dice.seldom(when(is_load, 1 << 23));
        vec![first, second | self.scalar_source(Type::U32) << 24]
    }

    fn flat(&mut self, op: Access, opcode: u32) -> Vec<u32> {
        let (segment, bases, offset_bits) = match self.row.encoding {
            Encoding::Scratch => (1, [NULL, self.dice.below(100), 127], 0x1fff),
            Encoding::Global => (2, [NULL, 2 * self.dice.below(50), 106], 0x1fff),
            _ if self.is_rdna() => (0, [NULL; 3], 0x17ff),
            _ => (0, [0; 3], 0),
        };
        let base = self.dice.pick(&bases);
        let lds = self.dice.seldom(when(segment != 0 && matches!(op, Access::Load(_)), 1 << 13));
        let first = self.dice.word() & (offset_bits | 3 << 16) | lds | segment << 14;
        let has_address = matches!(self.row.op, Op::Flat(_)) && (segment != 1 || base == NULL);
        let result = when(lds == 0, self.vgpr(op.result_dwords(first & 1 << 16 != 0)));
        let second = self.vgpr(has_address.into()) | self.vgpr(op.data_dwords()) << 8;
        vec![0xdc00_0000 | opcode << 18 | first, second | base << 16 | result << 24]
    }

    fn image(&mut self, op: Image, opcode: u32) -> Vec<u32> {
        let rdna = self.is_rdna();
        let dmask = match op.kind {
            ImageKind::Atomic(atomic) if atomic.op.operands() == 2 => self.dice.pick(&[3, 15]),
            ImageKind::Atomic(_) => self.dice.pick(&[1, 3]),
            ImageKind::Gather | ImageKind::GatherHorizontal => 1 << self.dice.below(4),
            _ => 15 - self.dice.below(15),
        };
        let shape = if rdna { self.dice.word() & 0xb8 } else { self.dice.word() & 1 << 14 };
        let (fields, halves) = match op.kind {
            ImageKind::IntersectRay | ImageKind::IntersectRay64 => (0x9f00, 1 << 30),
            _ => {
                let flags = self.dice.word() & 0x200_3000 | self.dice.seldom(7 << 15);
                (dmask << 8 | shape | flags, when(self.isa != Isa::Gcn2, 3 << 30))
            }
        };
        let first = 0xf000_0000 | (opcode & 127) << 18 | opcode >> 7 | fields;
        let sampler = self.sgpr(if op.kind.has_sampler() { 4 } else { 0 });
        let registers = self.vgpr(1) | self.vgpr(1) << 8 | self.sgpr(8) << 14 | sampler << 19;
        let mut words = vec![first, registers | self.dice.seldom(halves)];
        if rdna
            && self.dice.below(2) == 1
            && let Ok(inst) = decode(self.isa, &words)
            && let Kind::Image(image) = inst.kind
        {
            for registers in image.address()[1..].chunks(4) {
                words[0] += 2;
                words.push(self.dice.word() >> (32 - 8 * registers.len()));
            }
        }
        words
    }

    fn export(&mut self) -> Vec<u32> {
        let target = self.dice.pick(&[0, 7, 8, 9, 12, 15, 16, 20, 32, 63]);
        let flags = self.dice.word() & 0x1c00;
        let (enable, registers) = match flags & 0x400 {
            0 => [15 - self.dice.below(16); 2].into(),
            _ => [(15, 3), (3, 1), (12, 2)][self.dice.below(3) as usize],
        };
        let sources = [0, 1, 2, 3].map(|i| self.vgpr((registers >> i & 1) as u8) as u8);
        vec![0xf800_0000 | flags | target << 4 | enable, u32::from_le_bytes(sources)]
    }
}
