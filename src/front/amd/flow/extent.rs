//! Finds the end of a program in guest memory, without lifting it.

use super::Step;
use super::trace::long_jump_target;
use crate::front::amd::isa::{BranchIf, Control, Kind, decode};
use crate::front::amd::source::hash;
use crate::{Error, ErrorKind, GuestMemory, Isa, Phase};

/// The longest program, with any constants after it.
pub const MAX_WORDS: usize = 1 << 22;
/// Guest code is aligned to 256 bytes, so such a read never crosses into another page.
const CHUNK_WORDS: usize = 64;

/// A program as it lies in guest memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// Its words, which are what [`Program::code`](crate::Program::code) takes.
    pub code: Vec<u32>,
    /// What [`Shader::hash`](crate::Shader::hash) will be.
    pub hash: u64,
    /// It reads its own address, to reach constants or subroutines. A shader that is lifted from it
    /// then serves only this address, which belongs beside the hash in the host's key.
    pub uses_address: bool,
}

/// Reads the program at `address`, up to the first end that no branch passes over.
///
/// Subroutines and the targets of jump tables may lie further on. [`lift`](crate::lift) reads
/// those from guest memory itself, and `resolve` checks that they have not changed.
pub fn measure(isa: Isa, address: u64, memory: &dyn GuestMemory) -> Result<Extent, Error> {
    let mut code = Vec::new();
    let mut recent: Vec<Step> = Vec::new();
    let (mut length, mut furthest) = (0, address);
    let mut uses_address = false;
    loop {
        let offset = 4 * length as u32;
        let inst = match decode(isa, &code[length..]) {
            Ok(inst) => inst,
            Err(_)
                if code.len() - length < CHUNK_WORDS && read_more(address, memory, &mut code) =>
            {
                continue;
            }
            Err(_) if code.len() == length => {
                let reason = format!("the code at {address:#x} becomes unreadable before it ends");
                return Err(Error::new(ErrorKind::Unreadable, Phase::Decode, reason).at(offset));
            }
            Err(error) => return Err(error.at(offset)),
        };
        let step = Step { inst, address: address + u64::from(offset) };
        length += inst.words();
        if length > MAX_WORDS {
            let reason = format!("the program does not end within {MAX_WORDS} words");
            return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
        }
        let Kind::Control(control) = inst.kind else {
            if !recent.is_empty() && recent.len() < 8 {
                recent.push(step);
            }
            continue;
        };
        recent.push(step);
        uses_address |= matches!(control.op, Control::GetPc | Control::Call);
        let target = match control.op {
            Control::Call => None,
            Control::SetPc => long_jump_target(&recent),
            _ => step.branch_target(),
        };
        // A jump further than any program is long goes to another one.
        furthest =
            furthest.max(target.filter(|&to| to < address + 4 * MAX_WORDS as u64).unwrap_or(0));
        match control.op {
            Control::End | Control::SetPc | Control::Branch(BranchIf::Always)
                if furthest <= step.address =>
            {
                code.truncate(length);
                return Ok(Extent { hash: hash(&code), code, uses_address });
            }
            Control::GetPc => recent = vec![step],
            Control::Hint | Control::Wait if recent.len() > 1 => _ = recent.pop(),
            _ => recent.clear(),
        }
    }
}

/// Appends up to the next 256-byte boundary, or a single word if that is all that can be read.
fn read_more(address: u64, memory: &dyn GuestMemory, code: &mut Vec<u32>) -> bool {
    let known = code.len();
    let next = address.saturating_add(4 * known as u64);
    let chunk = CHUNK_WORDS - (next / 4) as usize % CHUNK_WORDS;
    let found = next >> 48 == 0
        && [chunk, 1].into_iter().any(|count| {
            code.resize(known + count, 0);
            memory.read(next, &mut code[known..])
        });
    if !found {
        code.truncate(known);
    }
    found
}
