//! Reads the files that the command is given.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{FileError, output};
use crate::request::{AnyRequest, DxbcRequest, Request, State};
use crate::{Key, Resolved, Shader, dxbc};

/// Above any request that keeps to its own limits and is not padded.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// Tells a container from a request by its first bytes.
pub fn read(path: &Path) -> Result<AnyRequest, FileError> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err("the file is past the limit of 1 GiB".into());
    }
    if dxbc::is_bytecode(&bytes) {
        return Ok(AnyRequest::Dxbc(DxbcRequest::of_container(bytes)?.into()));
    }
    Ok(AnyRequest::parse(&bytes)?)
}

/// Whether a file that was found in a folder is worth reading.
pub fn may_be_shader(path: &Path) -> bool {
    let starts_as_bytecode = || {
        let mut start = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && dxbc::is_bytecode(&start)
    };
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    path.is_file() && (is_json || starts_as_bytecode())
}

/// The request's own draw. Without one, a note says that the default key stands in.
pub fn resolve(path: &Path, request: &Request, shader: &Shader) -> Option<Resolved> {
    resolve_in(path, request, request.state(), shader)
}

/// The same for one of the programs that share a state.
pub fn resolve_in(
    path: &Path,
    program: &Request,
    state: &State,
    shader: &Shader,
) -> Option<Resolved> {
    let mut draw = Resolved::new();
    let result = shader.plan().resolve(program.user_data(), state, &mut draw);
    let note = |error| output::remark("note", path, format_args!("using the default key: {error}"));
    result.map_err(note).ok().map(|()| draw)
}

pub fn key<'a>(shader: &'a Shader, draw: Option<&'a Resolved>) -> &'a Key {
    draw.map_or(shader.plan().default_key(), Resolved::key)
}
