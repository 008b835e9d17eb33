//! The limit on a function's size, which bounds the memory and the time of every pass.

use super::Builder;
use crate::{Error, ErrorKind, Phase};

/// One guest instruction may become thousands. SPIR-V has no more ids than this.
pub const MAX_OPERATIONS: usize = 1 << 22;

impl Builder {
    /// Whatever builds from a guest's code calls this as it goes.
    #[inline]
    pub fn check_size(&self, phase: Phase) -> Result<(), Error> {
        if self.func().len() > MAX_OPERATIONS { Err(too_large(phase)) } else { Ok(()) }
    }
}

#[cold]
pub fn too_large(phase: Phase) -> Error {
    let reason = format!("it becomes more than {MAX_OPERATIONS} operations");
    Error::new(ErrorKind::Limit, phase, reason)
}
