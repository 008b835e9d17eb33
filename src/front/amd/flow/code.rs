//! Fetches instructions and tables: from the program, or else from guest memory under a guard.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::front::amd::isa::{Control, Instruction, Kind, decode, decode_into};
use crate::front::amd::source::{Guard, Pointer};
use crate::{Error, ErrorKind, GuestMemory, Phase, Program};

/// An image instruction with all its extra addresses.
const LONGEST_INSTRUCTION: usize = 5;

pub struct Code<'a> {
    pub program: &'a Program<'a>,
    /// Its front half, then any back half.
    pub words: Cow<'a, [u32]>,
    memory: &'a dyn GuestMemory,
    /// The length of the instruction that starts at each word of the program, or 0.
    lengths: Vec<u8>,
    /// What has been read from guest memory. Each word is read once, since it may change.
    fetched: BTreeMap<u64, u32>,
    fetched_instructions: BTreeMap<u64, Instruction>,
    /// The word of the user data that the program has taken its fetch shader's address from.
    fetch_pointer: Option<u32>,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program<'a>, memory: &'a dyn GuestMemory) -> Self {
        let words = match program.back {
            Some(back) => Cow::Owned([program.code, back.code].concat()),
            None => Cow::Borrowed(program.code),
        };
        let lengths = vec![0; words.len()];
        Self {
            program,
            words,
            memory,
            lengths,
            fetched: BTreeMap::new(),
            fetched_instructions: BTreeMap::new(),
            fetch_pointer: None,
        }
    }

    /// The index of a word in the program.
    #[inline]
    pub fn index(&self, address: u64) -> Option<usize> {
        self.program.index(address)
    }

    /// What errors and notes call an address.
    #[inline]
    pub fn offset(&self, address: u64) -> u32 {
        self.program.offset(address)
    }

    /// The back half's address, if `address` is in a front half.
    pub fn back_half_from(&self, address: u64) -> Option<u64> {
        let back = self.program.back?;
        (self.index(address)? < self.program.code.len()).then_some(back.address)
    }

    pub fn fetch_shader(&self) -> Option<u64> {
        self.program.fetch_shader.map(|address| address & 0xffff_ffff_fffc)
    }

    /// Where a jump through the user data from `word` on goes. Only one such pointer is known.
    pub fn fetch_shader_at(&mut self, word: u32) -> Option<u64> {
        let address = self.fetch_shader()?;
        (*self.fetch_pointer.get_or_insert(word) == word).then_some(address)
    }

    pub fn word(&mut self, address: u64) -> Option<u32> {
        if let Some(index) = self.index(address) {
            return Some(self.words[index]);
        }
        let mut word = [0];
        if !self.fetched.contains_key(&address)
            && address >> 48 == 0
            && self.memory.read(address, &mut word)
        {
            self.fetched.insert(address, word[0]);
        }
        self.fetched.get(&address).copied()
    }

    #[inline]
    pub fn decode(&mut self, address: u64, inst: &mut Instruction) -> Result<(), Error> {
        let Some(index) = self.index(address) else { return self.decode_outside(address, inst) };
        decode_into(self.program.isa, &self.words[index..], inst)
            .map_err(|error| error.at(self.offset(address)))?;
        self.lengths[index] = inst.words() as u8;
        Ok(())
    }

    /// Reads a word at a time, so that the guard covers nothing but the instruction.
    #[cold]
    fn decode_outside(&mut self, address: u64, inst: &mut Instruction) -> Result<(), Error> {
        let (isa, offset) = (self.program.isa, self.offset(address));
        let reason = match self.index(address.wrapping_sub(4)) {
            Some(_) => "execution runs past the last word, so the code may be cut short".into(),
            None => format!("execution leaves the program for {address:#x}, which cannot be read"),
        };
        let mut outcome = Err(Error::new(ErrorKind::Invalid, Phase::Decode, reason));
        let mut words = Vec::new();
        while outcome.is_err() && words.len() < LONGEST_INSTRUCTION {
            let Some(word) = self.word(address.wrapping_add(4 * words.len() as u64)) else { break };
            words.push(word);
            outcome = decode(isa, &words);
        }
        *inst = outcome.map_err(|error| error.at(offset))?;
        self.fetched_instructions.insert(address, *inst);
        Ok(())
    }

    /// The word index of each instruction of the program: those that were decoded, and padding or
    /// dead code that lies between them.
    pub fn starts(&self) -> impl Iterator<Item = usize> + '_ {
        let end = self.lengths.iter().rposition(|&length| length > 0).map_or(0, |last| last + 1);
        let (mut index, mut gap_end) = (0, 0);
        std::iter::from_fn(move || {
            while index < end {
                let start = index;
                let mut length = usize::from(self.lengths[start]);
                if length == 0 {
                    if gap_end <= start {
                        gap_end =
                            start + self.lengths[start..].iter().take_while(|&&n| n == 0).count();
                    }
                    let unreached = decode(self.program.isa, &self.words[start..gap_end]);
                    length = unreached.map_or(0, |inst| inst.words());
                }
                if length > 0 {
                    index += length;
                    return Some(start);
                }
                index = gap_end;
            }
            None
        })
    }

    /// The instructions that were read from guest memory, with their addresses.
    pub fn outside(&self) -> impl Iterator<Item = (u64, &Instruction)> {
        self.fetched_instructions.iter().map(|(&address, inst)| (address, inst))
    }

    pub fn instruction_count(&self) -> usize {
        self.starts().count() + self.fetched_instructions.len()
    }

    /// The words that were read from guest memory, in runs.
    pub fn guards(&self) -> Vec<Guard> {
        let mut guards: Vec<Guard> = Vec::new();
        for (&address, &word) in &self.fetched {
            match guards.last_mut() {
                Some(last) if last.address + 4 * last.words.len() as u64 == address => {
                    last.words.push(word)
                }
                _ => guards.push(Guard { address, words: vec![word], pointer: None }),
            }
        }
        if let Some((word, address)) = self.fetch_pointer.zip(self.fetch_shader()) {
            match &mut guards[..] {
                [only] if only.address == address && !self.callee_reads_its_address() => {
                    only.pointer = Some(Pointer::Anywhere(word));
                }
                _ => guards.insert(
                    0,
                    Guard { address, words: Vec::new(), pointer: Some(Pointer::Fixed(word)) },
                ),
            }
        }
        guards
    }

    /// Whether code outside the program would do something else if it moved.
    fn callee_reads_its_address(&self) -> bool {
        self.fetched_instructions.values().any(|inst| {
            inst.branch_offset().is_some()
                || matches!(inst.kind, Kind::Control(it) if matches!(it.op, Control::GetPc | Control::SwapPc))
        })
    }
}
