//! What a file's name says: whose dump it is, and where the other parts of its program are.

use std::path::{Path, PathBuf};

use super::binary::Half;
use crate::{Isa, Stage};

const COPY_ENDING: &str = ".copy.bin";
const FETCH_ENDING: &str = ".fetch.bin";

#[derive(Clone, Copy)]
pub struct Dump {
    pub format: &'static str,
    pub isa: Isa,
    pub stage: Stage,
}

/// Knows `<stage>_0x<hash>_<permutation>.bin` and `<number>_new_shader_<stage>_<hash>.bin`. What
/// follows the hash does not matter, so a file that was copied as `... (1).bin` is known too.
pub fn dump(path: &Path) -> Option<Dump> {
    let stem = path.file_name()?.to_str()?.strip_suffix(".bin")?;
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    match stem.split('_').collect::<Vec<_>>()[..] {
        [stage, hash, ..] if hash.strip_prefix("0x").and_then(hash_in).is_some() => {
            let stage = match stage {
                "cs" => Stage::Compute,
                "fs" => Stage::Pixel,
                "vs" if is_copy_shader(path) => Stage::Geometry,
                "vs" => Stage::Vertex,
                "es" => Stage::Export,
                "gs" => Stage::Geometry,
                "ls" => Stage::Local,
                "hs" => Stage::Hull,
                _ => return None,
            };
            Some(Dump { format: "a shadPS4 dump", isa: Isa::Gcn2, stage })
        }
        [number, "new", "shader", stage, hash, ..]
            if is_number(number) && hash_in(hash).is_some() =>
        {
            let stage = match stage {
                "cs" => Stage::Compute,
                "ps" => Stage::Pixel,
                "vs" => Stage::Vertex,
                _ => return None,
            };
            Some(Dump { format: "a KytyPS5 dump", isa: Isa::Rdna2, stage })
        }
        _ => None,
    }
}

/// The 16 hex digits that `text` starts with.
fn hash_in(text: &str) -> Option<&str> {
    text.get(..16).filter(|hash| hash.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn ends_with(path: &Path, ending: &str) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes())
}

pub fn is_copy_shader(path: &Path) -> bool {
    ends_with(path, COPY_ENDING)
}

pub fn is_fetch_shader(path: &Path) -> bool {
    ends_with(path, FETCH_ENDING)
}

/// Where shadPS4 puts the fetch shader of a dumped program, if it writes one.
pub fn fetch_shader(path: &Path) -> Option<PathBuf> {
    let hash = hash_in(path.file_name()?.to_str()?.split_once("_0x")?.1)?;
    Some(path.with_file_name(format!("vs_0x{hash}{FETCH_ENDING}")))
}

/// Which half of a program a file of bare code is.
pub fn half(path: &Path, isa: Isa, stage: Stage) -> Option<Half> {
    let name = path.file_name()?.to_str()?;
    match (isa, stage) {
        (_, Stage::Compute | Stage::Pixel) => None,
        (Isa::Rdna2, _) => {
            let place = |half| find_suffix(name, half).map(|at| (at, half));
            let places = [Half::Front, Half::Back].into_iter().filter_map(place);
            places.max_by_key(|&(at, _)| at).map(|(_, half)| half)
        }
        (_, Stage::Geometry) if is_copy_shader(path) => Some(Half::Back),
        (_, Stage::Geometry) => Some(Half::Front),
        _ => None,
    }
}

const fn suffix(half: Half) -> &'static str {
    match half {
        Half::Front => "_front",
        Half::Back => "_back",
    }
}

/// Where a name last has a half's suffix as a word, unlike `sky_background`.
fn find_suffix(name: &str, half: Half) -> Option<usize> {
    let ends_word =
        |&(at, found): &(usize, &str)| !name[at + found.len()..].starts_with(char::is_alphabetic);
    name.rmatch_indices(suffix(half)).find(ends_word).map(|(at, _)| at)
}

/// The file that completes the one at `path`, which is the given half.
pub fn other_half(path: &Path, half: Half) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let other = if half == Half::Front { Half::Back } else { Half::Front };
    Some(path.with_file_name(match (find_suffix(name, half), half) {
        (Some(at), _) => [&name[..at], suffix(other), &name[at + suffix(half).len()..]].concat(),
        (None, Half::Front) => [name.strip_suffix(".bin")?, COPY_ENDING].concat(),
        (None, Half::Back) => [name.strip_suffix(COPY_ENDING)?, ".bin"].concat(),
    }))
}
