//! Adds the disassembly around an error.

use std::fmt;

use super::FileError;
use crate::exec::RunError;
use crate::front::amd;
use crate::request::{AnyRequest, Request};
use crate::{Error, Isa, Phase, Program, Stage, dxbc};

/// An error, and the lines that follow its message.
#[derive(Debug)]
pub struct Located {
    pub error: FileError,
    pub lines: String,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.error, self.lines)
    }
}

impl std::error::Error for Located {}

impl Located {
    /// Takes apart any error, which may have no lines.
    pub fn of(error: FileError) -> Self {
        error.downcast().map_or_else(|error| Self { error, lines: String::new() }, |it| *it)
    }
}

/// The library's own error, if that is what it is.
pub fn refusal(error: &FileError) -> Option<&Error> {
    match error.downcast_ref() {
        Some(RunError::Refused(error)) => Some(error),
        _ => error.downcast_ref(),
    }
}

pub fn locate(request: &AnyRequest, error: FileError) -> FileError {
    let advice = isa_advice(request, &error).map(|advice| format!("\n  {advice}"));
    match [lines(request, &error), advice] {
        [None, None] => error,
        lines => Box::new(Located { error, lines: lines.into_iter().flatten().collect() }),
    }
}

/// Says so if code that does not decode is right for another instruction set.
fn isa_advice(request: &AnyRequest, error: &FileError) -> Option<String> {
    let error = refusal(error).filter(|error| error.phase() == Phase::Decode)?;
    let AnyRequest::Amd(request) = request else { return None };
    let program = program_of(request, error.stage()?)?;
    let decodes = |&isa: &Isa| {
        amd::decode(&Program { isa, ..program.clone() }, request.state()).is_ok()
            && isa != program.isa
    };
    let isa = match program.code.first()?.to_le_bytes() {
        [b'D', b'X', b'B', b'C'] => "dxbc".into(),
        _ => [Isa::Gcn2, Isa::Gcn2Neo, Isa::Rdna2].into_iter().find(decodes)?.to_string(),
    };
    let setting = if request.origin().is_some() { "`--isa`" } else { "`isa`" };
    Some(format!("The code decodes as {isa}, so {setting} may be wrong."))
}

fn lines(request: &AnyRequest, error: &FileError) -> Option<String> {
    let (stage, offset) = match (refusal(error), error.downcast_ref()) {
        (Some(error), _) => (error.stage()?, error.offset()?),
        (_, Some(RunError::Fault { fault, .. })) => (fault.stage, fault.offset),
        _ => return None,
    };
    let listing = match request {
        AnyRequest::Amd(request) => {
            let mut program = program_of(request, stage)?;
            if refusal(error).is_some_and(|error| error.is_in_part(amd::COPY_SHADER)) {
                let copy = program.copy.take()?;
                program = Program { code: copy.code, address: copy.address, back: None, ..program };
            }
            amd::listing_around(&program, request.state(), offset)
        }
        AnyRequest::Dxbc(request) => {
            let shader = request.shaders().iter().find(|shader| shader.stage == stage)?;
            let container = dxbc::Container::parse(&shader.bytes).ok()?;
            container.listing(&container.decode().ok()?)
        }
    };
    listing.around(offset)
}

fn program_of(request: &Request, stage: Stage) -> Option<Program<'_>> {
    request.programs().map(Request::program).find(|program| program.state.stage() == stage)
}
