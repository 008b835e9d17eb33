//! AMD shaders as users have them: the consoles' files, and emulators' dumps of bare code.
//!
//! A reader gives the [`Binary`] that a file holds. A survey of its code stands in for the
//! registers that the file lacks, and the two together become a [`Request`].

mod binary;
mod bytes;
mod names;
mod parts;
mod ps4;
mod ps5;
mod state;
mod survey;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use binary::{Binary, Half};
use bytes::Bytes;

use crate::request::{Request, RequestError};
use crate::{Isa, Stage};

/// Four times the code that one program may have.
const MAX_FILE_BYTES: usize = 16 << 20;

const FETCH_SHADER_ALONE: &str = "it is a fetch shader, which is no program by itself";

/// What the user says about bare code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hints {
    pub isa: Option<Isa>,
    pub stage: Option<Stage>,
}

/// Why a file gives no request.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ContainerError(String);

impl From<RequestError> for ContainerError {
    fn from(error: RequestError) -> Self {
        Self(error.to_string())
    }
}

type Result<T> = std::result::Result<T, ContainerError>;

fn refuse<T>(reason: impl Into<String>) -> Result<T> {
    Err(ContainerError(reason.into()))
}

/// Whether a file is for [`read`]. Any that is not text is, so that the error says what it lacks.
pub fn takes(path: &Path, bytes: &[u8]) -> bool {
    let is_text = encoding_rs::Encoding::for_bom(bytes).is_some() || !bytes.contains(&0);
    !is_text || names::dump(path).is_some() || path.extension().is_some_and(|it| it == "sb")
}

/// Whether a file that was found in a folder starts a program. The other parts come with it.
pub fn starts_program(path: &Path, hints: Hints) -> bool {
    if names::is_fetch_shader(path) || names::is_copy_shader(path) {
        return false;
    }
    let is_hinted = hints.isa.is_some() && hints.stage.is_some();
    let is_named =
        names::dump(path).is_some() || is_hinted && path.extension().is_some_and(|it| it == "bin");
    let Ok(bytes) = load(path) else { return is_named };
    let bytes = Bytes(&bytes);
    let is_marked = ps5::is_header(bytes) || ps4::is_file(bytes) || ps4::has_footer(bytes);
    let has_front = || {
        names::other_half(path, Half::Back).is_some_and(|front| front.is_file())
            && binary(path, bytes, hints).is_ok_and(|binary| binary.half == Some(Half::Back))
    };
    (is_named || is_marked) && !has_front()
}

/// The request for the file at `path`, which holds `bytes`, and for the parts that lie beside it.
pub fn read(path: &Path, bytes: &[u8], hints: Hints) -> Result<Request> {
    if names::is_fetch_shader(path) {
        return refuse(FETCH_SHADER_ALONE);
    }
    state::request(parts::gather(path, binary(path, Bytes(bytes), hints)?, hints)?)
}

/// Reads a byte more than any shader file has.
fn load(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What a file says counts most, then the hints, then its name.
fn binary(path: &Path, bytes: Bytes, hints: Hints) -> Result<Binary> {
    if bytes.0.len() > MAX_FILE_BYTES {
        return refuse(format!("the file is past the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    let mut binary = if ps5::is_header(bytes) {
        return ps5::read(bytes);
    } else if ps4::is_file(bytes) {
        ps4::read_file(bytes)?
    } else if ps4::has_footer(bytes) {
        ps4::read_code(bytes)?
    } else {
        bare(path, bytes, hints)?
    };
    match hints.isa {
        Some(isa @ (Isa::Gcn2 | Isa::Gcn2Neo)) => binary.isa = isa,
        _ if survey::needs_neo(&binary) => {
            binary.isa = Isa::Gcn2Neo;
            binary.assumed.push("the PS4 Pro's instruction set".into());
        }
        _ => {}
    }
    if binary.is_bare {
        survey::drop_padding(binary.isa, &mut binary.code);
    }
    Ok(binary)
}

fn bare(path: &Path, bytes: Bytes, hints: Hints) -> Result<Binary> {
    let dump = names::dump(path);
    let is_ps4 = ps4::footer_by_marker(bytes).is_some();
    let isa = hints.isa.or(dump.map(|dump| dump.isa)).or(is_ps4.then_some(Isa::Gcn2));
    let (isa, stage) = match (isa, hints.stage.or(dump.map(|dump| dump.stage))) {
        (Some(isa), Some(stage)) => (isa, stage),
        (_, None) if is_ps4 => {
            return refuse("it is PS4 code without its footer, so `--stage` must say what it is");
        }
        _ => {
            return refuse(
                "it has no shader header or footer, nor a dump's name; \
                 for bare code, give `--isa` and `--stage`",
            );
        }
    };
    let format = dump.map_or("bare code", |dump| dump.format);
    let mut binary = Binary::new(format, isa, stage, bytes.code()?);
    binary.is_bare = true;
    binary.is_stage_open = hints.stage.is_none();
    binary.half = names::half(path, isa, stage);
    Ok(binary)
}
