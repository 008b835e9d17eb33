//! The one error type of the library.

use std::fmt;

use crate::program::Stage;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program or its state is not something that the hardware would run.
    Invalid,
    /// The program is valid, but wavelift cannot express it.
    Unsupported,
    /// The target lacks a feature that the program needs.
    MissingFeature,
    /// The program is past a stated limit.
    Limit,
    /// Guest memory refused a read that the program is sure to make.
    Unreadable,
    /// Code or a table that `lift` read from guest memory has changed: lift the program again.
    GuardFailed,
    /// A bug in wavelift.
    Internal,
}

/// The step of the pipeline that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Reading machine code.
    Decode,
    /// Turning it into IR.
    Lift,
    /// Reading a draw's descriptors and constants.
    Resolve,
    /// Specialising the IR and writing a module.
    Compile,
}

/// Why a shader was refused, and where.
///
/// ```
/// use wavelift::{ComputeState, ErrorKind, Isa, NoMemory, Program, StageState};
///
/// let code = [0xbf80_0000, 0xffff_ffff]; // `s_nop 0`, then no instruction
/// let program = Program::new(Isa::Gcn2, &code, StageState::Compute(ComputeState::new([1; 3])));
/// let error = wavelift::lift(&program, &NoMemory).unwrap_err();
/// assert_eq!((error.kind(), error.offset()), (ErrorKind::Invalid, Some(4)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
struct Details {
    kind: ErrorKind,
    phase: Phase,
    shader: Option<(Stage, u64)>,
    offset: Option<u32>,
    /// Whether the offset is shown in words, as Direct3D counts.
    in_words: bool,
    instruction: Option<&'static str>,
    reason: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, phase: Phase, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self(Box::new(Details {
            kind,
            phase,
            shader: None,
            offset: None,
            in_words: false,
            instruction: None,
            reason,
        }))
    }

    /// Sets the guest offset, unless a step nearer to the cause has done so.
    pub(crate) fn at(mut self, offset: u32) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    /// The same for a word of a Direct3D program.
    pub(crate) fn at_word(mut self, word: u32) -> Self {
        self.0.in_words = true;
        self.at(4 * word)
    }

    pub(crate) fn in_instruction(mut self, mnemonic: &'static str) -> Self {
        self.0.instruction.get_or_insert(mnemonic);
        self
    }

    /// Says which piece of a program the offset and the reason are about.
    pub(crate) fn in_part(mut self, part: &str) -> Self {
        self.0.reason = format!("in {part}, {}", self.0.reason);
        self
    }

    #[cfg(feature = "cli")]
    pub(crate) fn is_in_part(&self, part: &str) -> bool {
        self.0.reason.starts_with(&format!("in {part}, "))
    }

    pub(crate) fn in_shader(mut self, stage: Stage, hash: u64) -> Self {
        self.0.shader = Some((stage, hash));
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The step that failed.
    pub fn phase(&self) -> Phase {
        self.0.phase
    }

    /// The shader's stage.
    pub fn stage(&self) -> Option<Stage> {
        self.0.shader.map(|(stage, _)| stage)
    }

    /// The hash of the shader's code.
    pub fn shader_hash(&self) -> Option<u64> {
        self.0.shader.map(|(_, hash)| hash)
    }

    /// The byte offset of the guest instruction at fault, from the program's address. In DXBC,
    /// it counts from the program's version word.
    pub fn offset(&self) -> Option<u32> {
        self.0.offset
    }

    /// The mnemonic of the guest instruction at fault.
    pub fn instruction(&self) -> Option<&str> {
        self.0.instruction
    }

    /// The cause, in a sentence.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.phase {
            Phase::Decode => "cannot decode",
            Phase::Lift => "cannot lift",
            Phase::Resolve => "cannot resolve",
            Phase::Compile => "cannot compile",
        })?;
        if let Some((stage, hash)) = self.shader {
            write!(f, " {stage} shader {hash:016x}")?;
        }
        match self.offset {
            Some(offset) if self.in_words => write!(f, " at word {}", offset / 4)?,
            Some(offset) => write!(f, " at {offset:#x}")?,
            None => {}
        }
        if let Some(mnemonic) = self.instruction {
            write!(f, " ({mnemonic})")?;
        }
        write!(f, ": {}", self.reason)
    }
}
