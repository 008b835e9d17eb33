//! What a lifted shader remembers of its machine code.

use super::flow::Code;
use super::isa::Row;
#[cfg(feature = "cache")]
use super::isa::{Control, Op, rows};
use crate::{Error, Isa, Location, Provenance, SourceFormat, Stage, StageState};

/// What stands for a mnemonic where there is no instruction.
const ENTRY: &str = "entry";

/// Words outside the program that lifting relied on: a callee, or a jump table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    pub address: u64,
    pub words: Vec<u32>,
    pub pointer: Option<Pointer>,
}

/// The word of the user data where the address of a fetch shader starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// The guarded words must be wherever it points.
    Anywhere(u32),
    /// It must be the guard's address.
    Fixed(u32),
}

/// Names a program by its words. Hosts may store it, so it never changes.
pub fn hash(code: &[u32]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytemuck::cast_slice(code))
}

/// That of a whole program, with its back half and its copy shader.
pub fn hash_of(code: &Code) -> u64 {
    match code.program.copy {
        Some(copy) => hash(&[&code.words[..], copy.code].concat()),
        None => hash(&code.words),
    }
}

#[derive(Debug)]
pub struct Source {
    pub isa: Isa,
    pub stage: Stage,
    pub state: StageState,
    pub hash: u64,
    pub instruction_count: usize,
    pub guards: Vec<Guard>,
    /// It was told that every lane has a vertex, which holds only while each lane runs alone.
    pub full_wave: bool,
    /// The offset and the opcode of each instruction that was lifted.
    pub(super) instructions: Vec<(u32, &'static Row)>,
}

impl Source {
    pub const fn provenance(&self) -> Provenance {
        Provenance::new(SourceFormat::Amd(self.isa, self.stage), self.hash, self.instruction_count)
    }

    pub fn location(&self, offset: u32) -> Location {
        let found = self.instructions.iter().find(|&&(at, _)| at == offset);
        Location { offset, mnemonic: found.map_or(ENTRY, |(_, row)| row.mnemonic) }
    }

    /// Adds the shader, and the name of the instruction at the error's offset.
    pub fn locate(&self, error: Error) -> Error {
        let error = error.in_shader(self.stage, self.hash);
        match error.offset() {
            Some(offset) => error.in_instruction(self.location(offset).mnemonic),
            None => error,
        }
    }
}

#[cfg(feature = "cache")]
impl Source {
    /// The location whose mnemonic has this text.
    pub fn location_named(offset: u32, mnemonic: &str) -> Location {
        let mut all = [Isa::Rdna2, Isa::Gcn2Neo, Isa::Gcn2].into_iter().flat_map(rows);
        let found = all.find(|row| row.mnemonic == mnemonic);
        Location { offset, mnemonic: found.map_or(ENTRY, |row| row.mnemonic) }
    }

    pub fn reads_its_address(&self) -> bool {
        self.instructions.iter().any(|(_, row)| row.op == Op::Control(Control::GetPc))
    }

    /// Whether a register ever holds an address of code.
    pub fn handles_addresses(&self) -> bool {
        use Control::*;
        self.instructions.iter().any(|(_, row)| {
            matches!(
                row.op,
                Op::Control(GetPc | SetPc | SwapPc | Call | Fork | ForkIndirect | Join)
            )
        })
    }
}
