//! The names of entries.
//!
//! A **source** holds a [`Source`](super::Source), then for an AMD program its plan. A **variant**
//! holds a key and options, then their modules. The first part of each is what a later release
//! rebuilds it from.
//!
//! | bytes | of a name |
//! | --- | --- |
//! | 1 | `S` or `V` |
//! | 8 | the release that wrote it |
//! | 16 | the digest of the code and its state |
//! | 16 | the digest of the guest memory that lifting read |
//! | 16 | in a variant, the digest of its key and options |

use twox_hash::{XxHash3_64, XxHash3_128};

const SOURCE: u8 = b'S';
const VARIANT: u8 = b'V';

/// What all sources start with.
pub const SOURCES: &[u8] = &[SOURCE];

#[derive(Clone, Copy, Debug)]
pub struct Release([u8; 8]);

impl Release {
    /// Plans and modules have private layouts, which may change with any version of the crate.
    pub fn new(output_version: u32) -> Self {
        let version = env!("CARGO_PKG_VERSION").as_bytes();
        Self(XxHash3_64::oneshot_with_seed(output_version.into(), version).to_le_bytes())
    }

    pub fn wrote(self, name: &[u8]) -> bool {
        name.get(1..).is_some_and(|rest| rest.starts_with(&self.0))
    }

    /// What the sources of one program start with, whatever memory they read.
    pub fn sources_of(self, identity: &[u8]) -> Vec<u8> {
        extended(&[SOURCES, &self.0].concat(), identity)
    }

    /// What all of its variants start with.
    pub fn variants(self) -> Vec<u8> {
        [&[VARIANT], &self.0[..]].concat()
    }
}

/// What the variants of a source start with.
pub fn variants_of(source: &[u8]) -> Vec<u8> {
    [&[VARIANT], &source[1..]].concat()
}

/// Appends a digest.
pub fn extended(name: &[u8], contents: &[u8]) -> Vec<u8> {
    [name, &XxHash3_128::oneshot(contents).to_le_bytes()].concat()
}
