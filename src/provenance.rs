//! Where a module comes from.

use std::fmt;

use crate::dxbc::Profile;
use crate::{Isa, Stage};

/// Rises whenever the same input may give another module. It belongs in every cache key.
pub const OUTPUT_VERSION: u32 = 1;

/// A kind of guest code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SourceFormat {
    /// AMD machine code, for a guest stage.
    Amd(Isa, Stage),
    /// Direct3D bytecode.
    Dxbc(Profile),
}

impl SourceFormat {
    /// The instruction set, or `dxbc`.
    pub fn name(self) -> String {
        match self {
            Self::Amd(isa, _) => isa.to_string(),
            Self::Dxbc(_) => "dxbc".into(),
        }
    }

    /// The guest stage, or a profile such as `ps_5_0`.
    pub fn profile(self) -> String {
        match self {
            Self::Amd(_, stage) => stage.to_string(),
            Self::Dxbc(profile) => profile.to_string(),
        }
    }
}

/// What a module was made from, and by what. See also [`Module::notes`](crate::Module::notes).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Provenance {
    /// The source's format and profile.
    pub format: SourceFormat,
    /// The hash of the source.
    pub hash: u64,
    /// How many instructions it has. Declarations do not count.
    pub instruction_count: usize,
    /// The [`OUTPUT_VERSION`] of the wavelift that made it.
    pub output_version: u32,
}

impl Provenance {
    pub(crate) const fn new(format: SourceFormat, hash: u64, instruction_count: usize) -> Self {
        Self { format, hash, instruction_count, output_version: OUTPUT_VERSION }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { format, hash, instruction_count, output_version } = self;
        write!(f, "{} {} shader {hash:016x}: ", format.name(), format.profile())?;
        write!(f, "{instruction_count} instructions, output version {output_version}")
    }
}
