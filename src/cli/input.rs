//! Reads the files that the command is given.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{FileError, output};
use crate::request::Request;
use crate::{Key, Resolved, Shader};

/// Above any request that keeps to its own limits and is not padded.
const MAX_FILE_BYTES: u64 = 1 << 30;

pub fn read(path: &Path) -> Result<Request, FileError> {
    Ok(Request::parse(&read_bytes(path)?)?)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err("the file is past the limit of 1 GiB".into());
    }
    Ok(bytes)
}

/// The request's own draw. Without one, a note says that the default key stands in.
pub fn resolve(path: &Path, request: &Request, shader: &Shader) -> Option<Resolved> {
    let mut draw = Resolved::new();
    let result = shader.plan().resolve(request.user_data(), request.state(), &mut draw);
    let note = |error| output::remark("note", path, format_args!("using the default key: {error}"));
    result.map_err(note).ok().map(|()| draw)
}

pub fn key<'a>(shader: &'a Shader, draw: Option<&'a Resolved>) -> &'a Key {
    draw.map_or(shader.plan().default_key(), Resolved::key)
}
