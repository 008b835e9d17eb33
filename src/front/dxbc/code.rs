//! Decodes a program's words into instructions and operands.

use super::Profile;
use super::opcode::{Group, Opcode};
use super::operand::{File, Index, Operand, Selection};
use crate::{Error, ErrorKind, Location, Phase};

/// The swizzle that leaves each component in its place.
pub const IN_PLACE: u8 = 0b11_10_01_00;
/// An index may be an indexable temporary, whose own may not.
const MAX_INDEX_DEPTH: u32 = 2;
/// The class of custom data that is the immediate constant buffer.
const IMMEDIATE_CONSTANTS: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    operand_count: u8,
    /// Its first word.
    token: u32,
    /// The place of that word in the program.
    pub offset: u32,
    first_operand: u32,
    /// Where the words that are no part of an operand start and end.
    words: [u32; 2],
}

impl Instruction {
    /// A field of its first word.
    #[inline]
    pub const fn controls(&self, first_bit: u32, bits: u32) -> u32 {
        self.token >> first_bit & ((1 << bits) - 1)
    }

    #[inline]
    pub const fn saturates(&self) -> bool {
        self.controls(13, 1) != 0
    }

    /// Whether a conditional instruction acts on a value that is not zero.
    pub const fn tests_nonzero(&self) -> bool {
        self.controls(18, 1) != 0
    }

    /// A bit for each component whose arithmetic must be done as written.
    #[inline]
    pub const fn precise(&self) -> u8 {
        self.controls(19, 4) as u8
    }

    pub const fn is_immediate_constants(&self) -> bool {
        matches!(self.opcode, Opcode::CustomData) && self.controls(11, 21) == IMMEDIATE_CONSTANTS
    }

    #[cold]
    pub fn refusal(&self, kind: ErrorKind, reason: impl Into<String>) -> Error {
        Error::new(kind, Phase::Lift, reason)
            .at_word(self.offset)
            .in_instruction(self.opcode.name())
    }

    #[cold]
    pub fn invalid(&self, reason: impl Into<String>) -> Error {
        self.refusal(ErrorKind::Invalid, reason)
    }
}

/// The kinds of word that extend an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    TexelOffset = 1,
    Dimension = 2,
    ReturnType = 3,
}

/// A whole program.
pub struct Code {
    pub profile: Profile,
    pub instructions: Vec<Instruction>,
    tokens: Vec<u32>,
    operands: Vec<Operand>,
    /// The registers that are added to indices.
    relatives: Vec<Operand>,
}

impl Code {
    /// `tokens` starts with the version and the length.
    pub fn decode(profile: Profile, tokens: Vec<u32>) -> Result<Self, Error> {
        let mut instructions = Vec::with_capacity(tokens.len() / 5 + 8);
        let mut reader = Reader {
            tokens: &tokens,
            at: 2,
            operands: Vec::with_capacity(tokens.len() * 2 / 5 + 8),
            relatives: Vec::new(),
        };
        while let Some(&token) = tokens.get(reader.at) {
            let offset = reader.at as u32;
            let refuse =
                |reason| Error::new(ErrorKind::Invalid, Phase::Decode, reason).at_word(offset);
            let opcode = Opcode::from_number(token & 0x7ff).ok_or_else(|| {
                refuse(format!("no instruction has the opcode {}", token & 0x7ff))
            })?;
            reader.tokens = &tokens;
            match reader.instruction(opcode) {
                Ok(instruction) => instructions.push(instruction),
                Err(reason) => return Err(refuse(reason.into()).in_instruction(opcode.name())),
            }
        }
        let Reader { operands, relatives, .. } = reader;
        Ok(Self { profile, instructions, tokens, operands, relatives })
    }

    /// As many as the opcode table says.
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Operand] {
        &self.operands[instruction.first_operand as usize..][..instruction.operand_count.into()]
    }

    /// Its bare words: at least as many as the opcode table says.
    pub fn words(&self, instruction: &Instruction) -> &[u32] {
        &self.tokens[instruction.words[0] as usize..instruction.words[1] as usize]
    }

    /// The word of this kind that extends an instruction, from bit 6 on.
    pub fn extension(&self, instruction: &Instruction, kind: Extension) -> Option<u32> {
        let pairs = self.tokens[instruction.offset as usize..].array_windows();
        let mut chain = pairs.map_while(|&[before, word]| (before >> 31 != 0).then_some(word));
        chain.find(|word| word & 0x3f == kind as u32).map(|word| word << 1 >> 7)
    }

    /// What is added to the coordinates of a texture instruction.
    pub fn texel_offset(&self, instruction: &Instruction) -> Option<[i32; 3]> {
        let fields = self.extension(instruction, Extension::TexelOffset)? as i32;
        Some([25, 21, 17].map(|shift| fields << shift >> 28))
    }

    #[inline]
    pub fn relative(&self, index: Index) -> Option<&Operand> {
        Some(&self.relatives[index.relative.checked_sub(1)? as usize])
    }

    #[inline]
    pub fn literal(&self, operand: &Operand) -> &[u32] {
        &self.tokens[operand.indices[0].offset as usize..][..literal_words(operand)]
    }

    /// Declarations do not count.
    pub fn instruction_count(&self) -> usize {
        self.instructions.iter().filter(|it| it.opcode.group() != Group::Declaration).count()
    }

    /// The instruction at a byte offset.
    pub fn location(&self, offset: u32) -> Location {
        let found = self.instructions.binary_search_by_key(&offset, |it| 4 * it.offset);
        Location {
            offset,
            mnemonic: found.map_or("entry", |at| self.instructions[at].opcode.name()),
        }
    }
}

const fn literal_words(operand: &Operand) -> usize {
    match (operand.file, operand.selection) {
        (File::Literal, Selection::Scalar) => 1,
        (_, Selection::Scalar) => 2,
        _ => 4,
    }
}

struct Reader<'a> {
    /// The program, up to the end of the current instruction once that is known.
    tokens: &'a [u32],
    at: usize,
    operands: Vec<Operand>,
    relatives: Vec<Operand>,
}

type Flaw = &'static str;

const CUT_SHORT: Flaw = "it ends before its operands do";

impl Reader<'_> {
    #[inline]
    fn word(&mut self) -> Result<u32, Flaw> {
        self.at += 1;
        self.tokens.get(self.at - 1).copied().ok_or(CUT_SHORT)
    }

    #[inline]
    fn instruction(&mut self, opcode: Opcode) -> Result<Instruction, Flaw> {
        let (offset, token) = (self.at, self.word()?);
        let is_long = opcode == Opcode::CustomData || opcode.can_be_long() && token >> 31 != 0;
        let length = if is_long { self.word()? } else { token >> 24 & 0x7f };
        let end = offset.saturating_add(length as usize);
        if end < self.at {
            return Err("its length is too small");
        }
        self.tokens = self.tokens.get(..end).ok_or("it runs past the end of the program")?;
        let mut last = if is_long { 0 } else { token };
        while last >> 31 != 0 {
            last = self.word()?;
        }

        let (first_operand, mut first_word) = (self.operands.len(), None);
        for &kind in opcode.operands() {
            if kind == b'w' {
                first_word.get_or_insert(self.at);
                self.word()?;
            } else {
                let operand = self.operand(0)?;
                self.operands.push(operand);
            }
        }
        let words = [first_word.unwrap_or(self.at) as u32, end as u32];
        self.at = end;
        Ok(Instruction {
            opcode,
            operand_count: (self.operands.len() - first_operand) as u8,
            token,
            offset: offset as u32,
            first_operand: first_operand as u32,
            words,
        })
    }

    #[inline(always)]
    fn operand(&mut self, depth: u32) -> Result<Operand, Flaw> {
        let token = self.word()?;
        let file =
            File::from_number(token >> 12 & 0xff).ok_or("an operand is of an unknown type")?;
        let bits = (token >> 4) as u8;
        let (selection, mask, swizzle) = match (token & 3, token >> 2 & 3) {
            (0, _) if file == File::Null => (Selection::None, 0, 0),
            (0, _) => (Selection::None, 1, 0),
            (1, _) => (Selection::Scalar, 1, 0),
            (2, 0) => (Selection::Mask, bits & 15, IN_PLACE),
            (2, 1) => (Selection::Swizzle, 15, bits),
            (2, 2) => (Selection::One, 1 << (bits & 3), (bits & 3) * 0b01_01_01_01),
            _ => return Err("an operand selects its components in an unknown way"),
        };
        let (mut last, mut modifiers) = (token, 0);
        while last >> 31 != 0 {
            last = self.word()?;
            if last & 0x3f == 1 {
                modifiers = (last >> 6) as u16;
            }
        }
        let (index_count, indices) = ((token >> 20 & 3) as u8, [Index::default(); 3]);
        let mut operand =
            Operand { file, selection, mask, swizzle, index_count, modifiers, indices };

        if matches!(file, File::Literal | File::DoubleLiteral) {
            operand.indices[0].offset = self.at as u32;
            self.at += literal_words(&operand);
            return if self.at <= self.tokens.len() { Ok(operand) } else { Err(CUT_SHORT) };
        }
        for axis in 0..usize::from(index_count) {
            operand.indices[axis] = match token >> 22 >> (3 * axis) & 7 {
                0 => Index { offset: self.word()?, relative: 0 },
                form => self.rare_index(form, depth)?,
            };
        }
        Ok(operand)
    }

    #[inline(never)]
    fn rare_index(&mut self, form: u32, depth: u32) -> Result<Index, Flaw> {
        let offset = match form {
            2 => 0,
            3 => self.word()?,
            1 | 4 if self.word()? == 0 => self.word()?,
            1 | 4 => return Err("an index has more than 32 bits"),
            _ => return Err("an index has an unknown form"),
        };
        if form == 1 {
            return Ok(Index { offset, relative: 0 });
        }
        if depth == MAX_INDEX_DEPTH {
            return Err("its indices nest too deeply");
        }
        let register = self.operand(depth + 1)?;
        self.relatives.push(register);
        Ok(Index { offset, relative: self.relatives.len() as u32 })
    }
}
