//! The part of a shader that runs on the CPU, once per draw.

use super::{Key, Resolved};
use crate::{Error, GuestMemory};

/// How to get a draw's descriptors, constants and key.
#[derive(Clone, Debug)]
pub struct Plan {
    default_key: Key,
}

impl Plan {
    pub(crate) fn new() -> Self {
        Self { default_key: Key(vec![Key::VERSION]) }
    }

    /// The key to compile with where there are no descriptors to resolve.
    pub fn default_key(&self) -> &Key {
        &self.default_key
    }

    /// Follows the user data through guest memory.
    pub fn resolve(
        &self,
        user_data: &[u32],
        _memory: &dyn GuestMemory,
        draw: &mut Resolved,
    ) -> Result<(), Error> {
        draw.key.clone_from(&self.default_key);
        draw.constants = user_data.to_vec();
        Ok(())
    }
}
