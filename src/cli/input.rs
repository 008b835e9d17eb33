//! Reads the files that the command is given.

use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{FileError, context, output};
use crate::container::{self, Hints};
use crate::front::dxbc;
use crate::payload::{self, Log};
use crate::request::{AnyRequest, DxbcRequest, Request, State};
use crate::{Isa, Key, Resolved, Shader, Stage};

/// Above any request that keeps to its own limits and is not padded.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The flags that say what a file of bare code is.
#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Bare code")]
pub struct InputFlags {
    /// Its instruction set [default: from the file's name]
    #[arg(long, value_parser = one_of(&[Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2]))]
    isa: Option<Isa>,
    /// Its stage [default: from the file's name]
    #[arg(long, value_parser = one_of(&STAGES))]
    stage: Option<Stage>,
    /// Which of a log's payloads to take, from 1 [default: the first]
    #[arg(long, value_name = "N", help_heading = "AnyPS5 payloads")]
    payload: Option<NonZero<usize>>,
}

const STAGES: [Stage; 9] = {
    use Stage::*;
    [Compute, Vertex, Pixel, Local, Hull, Domain, Export, Geometry, Mesh]
};

/// Takes the choice that prints as the argument.
fn one_of<T: Copy + ToString + Send + Sync>(
    choices: &'static [T],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(T::to_string)).try_map(move |name| {
        choices.iter().copied().find(|choice| choice.to_string() == name).ok_or("no such choice")
    })
}

impl InputFlags {
    fn hints(self) -> Hints {
        Hints { isa: self.isa, stage: self.stage }
    }
}

pub fn read(path: &Path, flags: InputFlags) -> Result<AnyRequest, FileError> {
    let request = read_any_kind(path, flags)?;
    if let (Some(flag), AnyRequest::Amd(request)) = (flags.isa, &request)
        && let own = request.program().isa
        && own != flag
    {
        output::remark("note", path, format_args!("ignoring `--isa`, since the file says {own}"));
    }
    Ok(request)
}

/// Tells the kinds of input apart by their bytes, and says what it assumes about a shader file.
fn read_any_kind(path: &Path, flags: InputFlags) -> Result<AnyRequest, FileError> {
    // A buffer that doubled its way to the limit would take twice as much. A pipe has no length.
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(within_limit(file.metadata()?.len())?);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64)?;
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    if dxbc::is_bytecode(&bytes) {
        return Ok(AnyRequest::Dxbc(DxbcRequest::of_container(bytes)?.into()));
    }
    let request = if payload::has_its_extension(path) {
        read_payload(path, &Log::new(&bytes), flags)?
    } else {
        let is_request = is_json(path) || !container::takes(path, &bytes);
        match is_request.then(|| AnyRequest::parse(&bytes)) {
            Some(Ok(request)) => return Ok(request),
            _ if let Some(log) = Log::with_payloads(&bytes) => read_payload(path, &log, flags)?,
            Some(Err(_)) if !is_json(path) && !bytes.contains(&b'{') => {
                return Err("it holds no request and no payload".into());
            }
            Some(Err(error)) => return Err(error.into()),
            None => container::read(path, &bytes, flags.hints())?,
        }
    };
    if let Some(origin) = request.origin().filter(|origin| !origin.assumed.is_empty()) {
        output::remark("note", path, format_args!("assuming {}", origin.assumed.join("; ")));
    }
    Ok(AnyRequest::Amd(request.into()))
}

fn within_limit(bytes: u64) -> Result<usize, FileError> {
    match bytes <= MAX_FILE_BYTES {
        true => Ok(bytes as usize),
        false => Err("the file is past the limit of 1 GiB".into()),
    }
}

fn read_payload(path: &Path, log: &Log, flags: InputFlags) -> Result<Request, FileError> {
    if let (None, count @ 2..) = (flags.payload, log.count()) {
        let advice = "`--payload N` takes another";
        output::remark(
            "note",
            path,
            format_args!("this is the first of {count} payloads; {advice}"),
        );
    }
    Ok(log.request(flags.payload.map_or(1, NonZero::get))?)
}

/// Reads a file and works on it. An error of the work comes with the disassembly around it.
pub fn read_for<T>(
    path: &Path,
    flags: InputFlags,
    work: impl FnOnce(&mut AnyRequest) -> Result<T, FileError>,
) -> Result<T, FileError> {
    let mut request = read(path, flags)?;
    work(&mut request).map_err(|error| context::locate(&request, error))
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// Whether a file that was found in a folder is worth reading.
pub fn may_be_shader(path: &Path, flags: InputFlags) -> bool {
    let starts_as_bytecode = || {
        let mut start = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && dxbc::is_bytecode(&start)
    };
    path.is_file()
        && (is_json(path)
            || payload::has_its_extension(path)
            || starts_as_bytecode()
            || container::starts_program(path, flags.hints()))
}

/// A program's own draw. Without one, a note says that the default key stands in.
pub fn resolve_in(
    path: &Path,
    program: &Request,
    state: &State,
    shader: &Shader,
) -> Option<Resolved> {
    let mut draw = Resolved::new();
    let result = shader.plan().resolve(program.user_data(), state, &mut draw);
    result.map_err(|error| note_default_key(path, program, &error)).ok().map(|()| draw)
}

pub fn note_default_key(path: &Path, program: &Request, error: &crate::Error) {
    let is_bare = program.origin().is_some() && program.user_data().is_empty();
    let reason = if is_bare { "it has no descriptors".into() } else { error.to_string() };
    output::remark("note", path, format_args!("using the default key: {reason}"));
}

pub fn key<'a>(shader: &'a Shader, draw: Option<&'a Resolved>) -> &'a Key {
    draw.map_or(shader.plan().default_key(), Resolved::key)
}
