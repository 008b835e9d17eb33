//! What a file's name says: whose dump it is, and where its other half is.

use std::path::{Path, PathBuf};

use super::binary::Half;
use crate::{Isa, Stage};

const COPY_ENDING: &str = ".copy.bin";

#[derive(Clone, Copy)]
pub struct Dump {
    pub format: &'static str,
    pub isa: Isa,
    pub stage: Stage,
}

/// Knows `<stage>_0x<hash>_<permutation>.bin` and `<number>_new_shader_<stage>_<hash>.bin`.
pub fn dump(path: &Path) -> Option<Dump> {
    let name = path.file_name()?.to_str()?;
    let is_hash = |text: &str| text.len() == 16 && text.bytes().all(|it| it.is_ascii_hexdigit());
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    let stem = name.strip_suffix(COPY_ENDING).or(name.strip_suffix(".bin"))?;
    match stem.split('_').collect::<Vec<_>>()[..] {
        [stage, hash, permutation]
            if hash.strip_prefix("0x").is_some_and(is_hash) && is_number(permutation) =>
        {
            let stage = match stage {
                "cs" => Stage::Compute,
                "fs" => Stage::Pixel,
                "vs" => Stage::Vertex,
                "es" => Stage::Export,
                "gs" => Stage::Geometry,
                "ls" => Stage::Local,
                "hs" => Stage::Hull,
                _ => return None,
            };
            Some(Dump { format: "a shadPS4 dump", isa: Isa::Gcn2, stage })
        }
        [number, "new", "shader", stage, hash] if is_number(number) && is_hash(hash) => {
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

/// Which half of a program a file of bare code is.
pub fn half(path: &Path, isa: Isa, stage: Stage) -> Option<Half> {
    let name = path.file_name()?.to_str()?;
    match (isa, stage) {
        (_, Stage::Compute | Stage::Pixel) => None,
        (Isa::Rdna2, _) => {
            let place = |half| name.rfind(suffix(half)).map(|at| (at, half));
            let places = [Half::Front, Half::Back].into_iter().filter_map(place);
            places.max_by_key(|&(at, _)| at).map(|(_, half)| half)
        }
        (_, Stage::Geometry) if name.ends_with(COPY_ENDING) => Some(Half::Back),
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

/// The file that completes the one at `path`, which is the given half.
pub fn other_half(path: &Path, half: Half) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    let other = if half == Half::Front { Half::Back } else { Half::Front };
    Some(path.with_file_name(match (name.rsplit_once(suffix(half)), half) {
        (Some((start, end)), _) => [start, suffix(other), end].concat(),
        (None, Half::Front) => [name.strip_suffix(".bin")?, COPY_ENDING].concat(),
        (None, Half::Back) => [name.strip_suffix(COPY_ENDING)?, ".bin"].concat(),
    }))
}
