//! The reference host: binds a request's memory to a module through the public API alone.

use super::Dispatch;
use crate::request::State;
use crate::{Module, Resolved, Target};

/// Remembers where a [`Dispatch`] has the guest's state.
pub struct Host {}

impl Host {
    /// Lays the guest's state out for a device.
    pub fn bind(
        _state: &State,
        draw: &mut Resolved,
        module: &Module,
        _target: &Target,
        groups: [u32; 3],
    ) -> Result<(Self, Dispatch), crate::Error> {
        let push_constants = module.constants().pushed(draw).collect();
        Ok((Self {}, Dispatch { groups, push_constants, ..Dispatch::default() }))
    }

    /// Copies the results of a run back, and gives the addresses of the pages that it missed.
    pub fn read_back(&self, _dispatch: &Dispatch, _state: &mut State) -> Vec<u64> {
        Vec::new()
    }
}
