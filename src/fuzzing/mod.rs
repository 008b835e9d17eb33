//! What the fuzzers in `fuzz/` run, and `cargo test` runs briefly. No ordinary build has it.
//!
//! A fault is a panic: the library's own, the verifier's, or that of a check here. The caller
//! validates the SPIR-V.

mod amd;
mod cache;
mod container;
mod dxbc;
mod instructions;
mod mutation;
mod payload;
mod request;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use amd::{CODE, PIPELINE};
pub use cache::CACHE;
pub use container::CONTAINER;
pub use dxbc::DXBC;
use mutation::Mutator;
pub use payload::PAYLOAD;
pub use request::REQUEST;

use crate::{Error, ErrorKind, Language, Module};

/// Changes an input in a way that its format may allow, perhaps with a part of a second one.
type Change = fn(&mut Mutator, &[u8], &[u8]) -> Option<Vec<u8>>;

/// One way into the library.
pub struct Fuzzer {
    /// The inputs that a shader file of any kind gives.
    seeds: fn(&Path, &[u8]) -> Vec<Vec<u8>>,
    mutate: Change,
    /// Gives the modules that an input compiles to.
    pub run: fn(&[u8]) -> Vec<Module>,
    /// An input as a person can read it.
    pub describe: fn(&[u8]) -> String,
}

impl Fuzzer {
    /// The inputs that the files in and below a folder give.
    pub fn seeds(&self, path: &Path) -> io::Result<Vec<Vec<u8>>> {
        if !path.is_dir() {
            return Ok((self.seeds)(path, &fs::read(path)?));
        }
        let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<PathBuf>>>()?;
        paths.sort();
        Ok(paths.iter().map(|path| self.seeds(path)).collect::<io::Result<Vec<_>>>()?.concat())
    }

    /// The same `seed` always makes the same change.
    pub fn mutate(&self, input: &[u8], donor: &[u8], seed: u32) -> Vec<u8> {
        let mutator = &mut Mutator::new(seed);
        let structured = (!mutator.one_in(16)).then(|| (self.mutate)(mutator, input, donor));
        structured.flatten().unwrap_or_else(|| mutator.bytes(input, donor))
    }
}

/// Any input may be refused, but not for a bug.
#[track_caller]
fn accepted<T>(result: Result<T, Error>) -> Option<T> {
    if let Err(error) = &result {
        let message = error.to_string();
        assert!(error.kind() != ErrorKind::Internal, "{}\n{message}", error.reason());
    }
    result.ok()
}

/// Takes what a compilation gives as far as a host would.
#[track_caller]
fn modules_of(result: Result<Vec<Module>, Error>) -> Vec<Module> {
    let modules = accepted(result).unwrap_or_default();
    for module in &modules {
        read_module(module);
        for language in [Language::Wgsl, Language::Msl, Language::Hlsl, Language::Glsl] {
            accepted(module.text(language));
        }
    }
    modules
}

/// Calls each method of a module that computes something.
fn read_module(module: &Module) {
    let (constants, draw) = (module.constants(), &crate::Resolved::new());
    let words = constants.pushed(draw).chain(constants.overflow(draw));
    assert_eq!(words.count(), constants.sources().len());
    std::hint::black_box((
        constants.push_range(),
        module.stage(),
        module.provenance().to_string(),
        module.notes().iter().map(ToString::to_string).collect::<Vec<_>>(),
        module.bindings().iter().map(|binding| binding.kind.buffers()).collect::<Vec<_>>(),
        module.mesh_draw().map(|draw| draw.groups(1000, 3)),
    ));
}
