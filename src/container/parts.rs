//! Finds the rest of a program in its folder: the other half, a copy shader or a fetch shader.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::binary::{Binary, Half};
use super::bytes::Bytes;
use super::survey::{self, Survey};
use super::{ContainerError, Hints, Result, binary, load, names, refuse};
use crate::{Isa, Stage, WaveSize};

/// A copy shader finds a word at this many times the offset that the geometry program gives it.
const RING_LANES: u32 = 16;

/// Completes the program that the file at `path` has `own` of.
pub fn gather(path: &Path, mut own: Binary, hints: Hints) -> Result<Binary> {
    if let Some(fetch_path) = names::fetch_shader(path).filter(|fetch| fetch.is_file()) {
        let mut code = read_part(&fetch_path, |bytes| bytes.code())?;
        survey::drop_padding(own.isa, &mut code);
        own.fetch = Some(code);
    }
    let Some(half) = own.half else { return Ok(own) };
    let named = names::other_half(path, half);
    if let Some(other) = named.as_deref().filter(|other| other.exists()) {
        return read_part(other, |bytes| own.join(binary(other, bytes, hints)?));
    }
    match (own.isa, half, named) {
        (Isa::Rdna2, Half::Front, _) if survey::ends_alone(&own) => Ok(own),
        (Isa::Rdna2, _, Some(other)) => {
            refuse(format!("it is half of a program, and {} is missing", other.display()))
        }
        (Isa::Rdna2, _, None) => refuse(
            "it is half of a program, and its name does not lead to the other: \
             the two must differ only in `_front` and `_back`",
        ),
        (_, Half::Front, _) => add_likeliest_copy_shader(path, own, hints),
        (_, Half::Back, _) => {
            own.assumed.push("that this copy shader reads its ring as a plain buffer".into());
            Ok(Binary { stage: Stage::Vertex, half: None, ..own })
        }
    }
}

/// An error names the file, which the user has not.
fn read_part<T>(path: &Path, read: impl FnOnce(Bytes) -> Result<T>) -> Result<T> {
    let bytes = load(path).map_err(|error| ContainerError(error.to_string()));
    (bytes.and_then(|bytes| read(Bytes(&bytes))))
        .map_err(|error| ContainerError(format!("{}: {error}", path.display())))
}

/// shadPS4 names a copy shader after its own hash, so only the ring's layout links the two.
fn add_likeliest_copy_shader(path: &Path, mut own: Binary, hints: Hints) -> Result<Binary> {
    let stores = Survey::of_program(&own, WaveSize::Wave64).ring_stores;
    let misfit = |loads: &BTreeSet<u32>| {
        let shared = loads.iter().filter(|&load| stores.contains(&(load / RING_LANES))).count();
        (loads.len() - shared, stores.len().abs_diff(shared))
    };
    let copies = copy_shaders_in(path.with_file_name("."), hints);
    let Some((_, copy_path)) = copies.iter().min_by_key(|&(loads, path)| (misfit(loads), path))
    else {
        return refuse("a geometry program needs its copy shader, as a `.copy.bin` in its folder");
    };
    let name = copy_path.file_name().unwrap_or_default().display();
    own.assumed.push(format!("the copy shader {name}"));
    own.join(read_part(copy_path, |bytes| binary(copy_path, bytes, hints))?)
}

/// For each set of offsets that a copy shader loads from its ring, the first such file by name.
type CopyShaders = BTreeMap<BTreeSet<u32>, PathBuf>;

/// Surveys a folder once, however many of its geometry programs the command is given.
fn copy_shaders_in(folder: PathBuf, hints: Hints) -> Arc<CopyShaders> {
    type Folders = HashMap<(PathBuf, Hints), Arc<CopyShaders>>;
    static FOLDERS: LazyLock<Mutex<Folders>> = LazyLock::new(Mutex::default);
    let mut folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    let copies = folders.entry((folder, hints)).or_insert_with_key(|(folder, _)| {
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths: BTreeSet<_> =
            paths.filter(|path| names::is_copy_shader(path) && path.is_file()).collect();
        let mut copies = CopyShaders::new();
        for path in paths {
            if let Ok(copy) = read_part(&path, |bytes| binary(&path, bytes, hints)) {
                copies
                    .entry(Survey::of_program(&copy, WaveSize::Wave64).ring_loads)
                    .or_insert(path);
            }
        }
        Arc::new(copies)
    });
    Arc::clone(copies)
}
