//! Finds the rest of a program in its folder: the other half, a copy shader or a fetch shader.

use std::fs;
use std::path::{Path, PathBuf};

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
    let misfit = |copy: &Binary| {
        let loads = Survey::of_program(copy, WaveSize::Wave64).ring_loads;
        let shared = loads.iter().filter(|&load| stores.contains(&(load / RING_LANES))).count();
        (loads.len() - shared, stores.len().abs_diff(shared))
    };
    let read = |path: PathBuf| Some((read_part(&path, |it| binary(&path, it, hints)).ok()?, path));
    let copies = files_beside(path)
        .filter(|path| names::is_copy_shader(path) && path.is_file())
        .filter_map(read);
    let Some((copy, copy_path)) = copies.min_by_key(|(copy, path)| (misfit(copy), path.clone()))
    else {
        return refuse("a geometry program needs its copy shader, as a `.copy.bin` in its folder");
    };
    let name = copy_path.file_name().unwrap_or_default().display();
    own.assumed.push(format!("the copy shader {name}"));
    own.join(copy)
}

fn files_beside(path: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}
