//! Machine words to an [`Instruction`].

mod memory;
mod scalar;
mod vector;

use super::table::{self, Encoding, Row};
use super::{InlineFloat, Instruction, Kind, Op, Operand, Sgpr, Special, Vgpr};
use crate::{Error, ErrorKind, Isa, Phase};

/// Decodes the instruction that starts at `words[0]`.
///
/// Fields that the opcode does not use may hold anything. The error has no offset.
#[inline]
pub fn decode(isa: Isa, words: &[u32]) -> Result<Instruction, Error> {
    let mut inst = Instruction::BLANK;
    decode_into(isa, words, &mut inst)?;
    Ok(inst)
}

/// [`decode`], straight into the instruction's place, which holds anything after an error.
///
/// This is the faster form: copying fields that were just written stalls the processor.
pub fn decode_into(isa: Isa, words: &[u32], inst: &mut Instruction) -> Result<(), Error> {
    let Some(&first) = words.first() else { return Err(invalid(Fault::Truncated)) };
    let first = Word(first);
    let second = Word(words.get(1).copied().unwrap_or(0));
    let Some((encoding, opcode)) = classify(isa, first, second) else {
        return Err(invalid(Fault::UnknownEncoding(isa, first.0)));
    };
    let Some((index, row)) = table::find(isa, encoding, opcode as u16) else {
        return Err(invalid(Fault::UnknownOpcode(isa, encoding, opcode)));
    };
    let mut decoder = Decoder { isa, encoding, row, words, first, second, length: 1 };
    let outcome = decoder.kind(&mut inst.kind);
    (inst.row, inst.words, inst.isa) = (index, decoder.length, isa);
    // Missing words read as zero, so any other fault may be only a symptom of this one.
    let whole = usize::from(decoder.length) <= words.len();
    match outcome {
        Ok(()) if whole => Ok(()),
        Err(fault) if whole => Err(invalid(fault).in_instruction(row.mnemonic)),
        _ => Err(invalid(Fault::Truncated).in_instruction(row.mnemonic)),
    }
}

/// Finds an instruction's encoding and opcode.
#[inline(always)]
fn classify(isa: Isa, word: Word, second: Word) -> Option<(Encoding, u32)> {
    use Encoding::*;
    let rdna = isa == Isa::Rdna2;
    let extended = isa != Isa::Gcn2;
    Some(match word.field(26, 6) {
        0x00..=0x1e => (Vop2, word.field(25, 6)),
        0x1f if word.bit(25) => (Vop1, word.field(9, 8)),
        0x1f => (Vopc, word.field(17, 8)),
        0x20..=0x2b => (Sop2, word.field(23, 7)),
        0x2c..=0x2f => match word.field(23, 5) {
            0x1d => (Sop1, word.field(8, 8)),
            0x1e => (Sopc, word.field(16, 7)),
            0x1f => (Sopp, word.field(16, 7)),
            opcode => (Sopk, opcode),
        },
        0x30 | 0x31 if !rdna => (Smrd, word.field(22, 5)),
        0x32 => (Vintrp, word.field(16, 2)),
        0x33 if extended => (Vop3p, word.field(16, 7)),
        0x34 if !rdna => (Vop3, word.field(17, 9) | u32::from(extended && word.bit(16)) << 9),
        0x35 if rdna => (Vop3, word.field(16, 10)),
        0x36 => (Ds, word.field(18, 8)),
        0x37 if rdna => {
            (*[Flat, Scratch, Global].get(word.field(14, 2) as usize)?, word.field(18, 7))
        }
        0x37 => (Flat, word.field(18, 7)),
        0x38 => (Mubuf, word.field(18, 7) | u32::from(rdna && word.bit(25)) << 7),
        0x3a => (Mtbuf, word.field(16, 3) | u32::from(rdna && second.bit(21)) << 3),
        0x3c => (Mimg, word.field(18, 7) | u32::from(extended && word.bit(0)) << 7),
        0x3d if rdna => (Smem, word.field(18, 8)),
        0x3e => (Exp, 0),
        _ => return None,
    })
}

/// Why words are no instruction.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Fault {
    #[error("the code ends before the instruction does")]
    Truncated,
    #[error("{1:#010x} starts no {0} instruction")]
    UnknownEncoding(Isa, u32),
    #[error("{0} has no {name} opcode {2}", name = format!("{:?}", .1).to_uppercase())]
    UnknownOpcode(Isa, Encoding, u32),
    #[error("{1} is not a valid {0}")]
    Field(&'static str, u32),
    #[error("{count} registers from {file}{first} run past the last register")]
    Range { file: char, first: u8, count: u8 },
    #[error("{0}")]
    Illegal(&'static str),
}

#[cold]
fn invalid(fault: Fault) -> Error {
    Error::new(ErrorKind::Invalid, Phase::Decode, fault.to_string())
}

type Decoded<T> = Result<T, Fault>;

#[derive(Clone, Copy)]
struct Word(u32);

impl Word {
    const fn field(self, first: u32, bits: u32) -> u32 {
        self.0 >> first & ((1 << bits) - 1)
    }

    const fn signed(self, bits: u32) -> i32 {
        (self.0 << (32 - bits)) as i32 >> (32 - bits)
    }

    const fn bit(self, index: u32) -> bool {
        self.field(index, 1) != 0
    }

    const fn byte(self, first: u32) -> u8 {
        (self.0 >> first) as u8
    }
}

const LITERAL: u32 = 255;
/// The source code of `v0`.
const FIRST_VGPR: u32 = 256;

/// For each ISA, what each source code names; a reserved code has [`Operand::None`].
static SOURCES: [[Operand; 512]; 3] =
    [sources(Isa::Gcn2), sources(Isa::Gcn2Neo), sources(Isa::Rdna2)];

const fn sources(isa: Isa) -> [Operand; 512] {
    let rdna = matches!(isa, Isa::Rdna2);
    let mut operands = [Operand::None; 512];
    let mut code = 0;
    while code < operands.len() {
        operands[code] = match code {
            125 if !rdna => Operand::None,
            0..=127 => Operand::Scalar(Sgpr(code as u8)),
            128..=192 => Operand::Int((code - 128) as i8),
            193..=208 => Operand::Int(-((code - 192) as i8)),
            235 if rdna => Operand::Special(Special::SharedBase),
            236 if rdna => Operand::Special(Special::SharedLimit),
            237 if rdna => Operand::Special(Special::PrivateBase),
            238 if rdna => Operand::Special(Special::PrivateLimit),
            239 if rdna => Operand::Special(Special::PopsExitingWaveId),
            248 if matches!(isa, Isa::Gcn2) => Operand::None,
            240..=248 => Operand::Float(InlineFloat::ALL[code - 240]),
            251 => Operand::Special(Special::VccZero),
            252 => Operand::Special(Special::ExecZero),
            253 => Operand::Special(Special::Scc),
            254 => Operand::Special(Special::LdsDirect),
            255 => Operand::Literal,
            256.. => Operand::Vector(Vgpr(code as u8)),
            _ => Operand::None,
        };
        code += 1;
    }
    operands
}

/// The instruction being decoded.
struct Decoder<'a> {
    isa: Isa,
    encoding: Encoding,
    row: &'static Row,
    words: &'a [u32],
    first: Word,
    second: Word,
    /// How many words it is known to have.
    length: u8,
}

impl Decoder<'_> {
    #[inline(always)]
    fn kind(&mut self, kind: &mut Kind) -> Decoded<()> {
        match self.row.op {
            Op::Salu(op) => *kind = Kind::Salu(self.salu(op)?),
            Op::Control(op) => *kind = Kind::Control(self.scalar(op)?),
            Op::Valu(op) => self.valu(op, kind)?,
            Op::Interp(op) => *kind = Kind::Interp(self.interp(op)?),
            Op::Smem(op) => *kind = Kind::Smem(self.smem(op)?),
            Op::Ds(op) => *kind = Kind::Ds(self.ds(op)?),
            Op::Buffer(op) => *kind = Kind::Buffer(self.buffer(op)?),
            Op::Flat(op) | Op::FlatAddTid(op) => *kind = Kind::Flat(self.flat(op)?),
            Op::Image(op) => *kind = Kind::Image(self.image(op)?),
            Op::Export => *kind = Kind::Export(self.export()?),
        }
        Ok(())
    }

    fn is_rdna(&self) -> bool {
        self.isa == Isa::Rdna2
    }

    /// Takes one more word into the instruction.
    fn next_word(&mut self) -> Word {
        let word = self.words.get(usize::from(self.length));
        self.length += 1;
        Word(word.copied().unwrap_or(0))
    }

    /// Takes the literal, which all the sources that name one share.
    fn literal(&mut self, sources: &[Operand]) -> u32 {
        if sources.iter().any(|source| matches!(source, Operand::Literal)) {
            self.next_word().0
        } else {
            0
        }
    }

    #[inline(always)]
    fn source(&self, code: u32, dwords: u8) -> Decoded<Operand> {
        let operand = SOURCES[table::column(self.isa)][code as usize % 512];
        match operand {
            Operand::None => return Err(Fault::Field("source operand", code)),
            Operand::Scalar(first) if dwords > 1 => _ = self.sgprs(first.0.into(), dwords)?,
            Operand::Vector(first) if dwords > 1 => _ = vgprs(first.0, dwords)?,
            _ => {}
        }
        Ok(operand)
    }

    /// A source that is the same for all lanes.
    #[inline(always)]
    fn scalar_source(&self, code: u32, dwords: u8) -> Decoded<Operand> {
        match self.source(code, dwords)? {
            Operand::Vector(_) | Operand::Special(Special::LdsDirect) => {
                Err(Fault::Field("scalar operand", code))
            }
            operand => Ok(operand),
        }
    }

    /// Checks a range of scalar registers. An empty one is a field that the opcode does not use.
    #[inline(always)]
    fn sgprs(&self, code: u32, count: u8) -> Decoded<Sgpr> {
        let first = Sgpr(code as u8);
        let is_null = first == Sgpr::NULL;
        if count > 0 && (first.index() >= Sgpr::COUNT || is_null && !self.is_rdna()) {
            Err(Fault::Field("scalar register", code))
        } else if !is_null && first.index() + usize::from(count) > Sgpr::COUNT {
            Err(Fault::Range { file: 's', first: first.0, count })
        } else {
            Ok(first)
        }
    }
}

#[inline(always)]
fn vgprs(first: u8, count: u8) -> Decoded<Vgpr> {
    if usize::from(first) + usize::from(count) > Vgpr::COUNT {
        return Err(Fault::Range { file: 'v', first, count });
    }
    Ok(Vgpr(first))
}
