//! Turns a shader into a request file, for a bug report.

mod fields;
mod json;
mod snapshot;
#[cfg(all(test, feature = "cli"))]
mod tests;

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};

#[cfg(feature = "cli")]
pub(crate) use json::words_text;
use json::{Json, object};
pub(crate) use snapshot::Snapshot;

use crate::{GuestMemory, OUTPUT_VERSION, Options, Part, Program};

/// Gives the text of a request file that `wavelift replay` takes through the same steps.
///
/// It [recompiles](crate::recompile) the program, whether or not that succeeds. The file has the
/// program, its state, the outcome, and each word of `memory` that was read, but no other. So it
/// has descriptors and constants, and neither buffer contents nor texels.
///
/// ```
/// use wavelift::{ComputeState, Isa, NoMemory, Options, Program, StageState};
///
/// let state = StageState::Compute(ComputeState::new([64, 1, 1]));
/// let program = Program::new(Isa::Rdna2, &[0xffff_ffff], state);
/// let request = wavelift::capture(&program, &[], &NoMemory, &Options::default());
/// assert!(request.contains("cannot decode"));
/// ```
pub fn capture(
    program: &Program,
    user_data: &[u32],
    memory: &dyn GuestMemory,
    options: &Options,
) -> String {
    let user_data = user_data.get(..program.user_data_count as usize).unwrap_or(user_data);
    let snapshot = RefCell::new(Snapshot::default());
    let recorder = |address, words: &mut [u32]| {
        let is_readable = memory.read(address, words);
        if is_readable {
            snapshot.borrow_mut().record(address, words);
        }
        is_readable
    };
    // A shader that makes wavelift panic is the one most worth a report.
    let attempt = AssertUnwindSafe(|| crate::recompile(program, user_data, &recorder, options));
    let outcome = match panic::catch_unwind(attempt) {
        Ok(Ok(_)) => "it compiles".to_owned(),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "wavelift panicked".to_owned(),
    };

    let version = env!("CARGO_PKG_VERSION");
    let Options { target, layout, accuracy, force_waves, .. } = options;
    let mut request = object! {
        "version": 1u32,
        "x-wavelift": format!("{version}, output version {OUTPUT_VERSION}"),
        "x-outcome": outcome,
        "x-options": format!("{target:?}, {layout:?}, {accuracy:?}, force_waves: {force_waves}"),
    };
    request.extend(fields::program(program, user_data));
    request.extend(fields::state(program, options));
    request.extend(contents(program, user_data, snapshot.into_inner()));
    format!("{request}\n")
}

/// The further pieces of code, and the memory that is in none of them.
fn contents(program: &Program, user_data: &[u32], snapshot: Snapshot) -> Json {
    let part = |it: Part| object! { "code": Json::words(it.code), "code_address": it.address };
    let own = Part::new(program.code, program.address);
    // A request finds its fetch shader through the user data, unless it is told otherwise.
    let elsewhere =
        program.fetch_shader.filter(|&at| Some(at) != program.find_fetch_shader(user_data));
    let mut parts: Vec<_> = [Some(own), program.back].into_iter().flatten().collect();
    let fetch = snapshot.regions(&parts).into_iter().find(|(at, _)| Some(*at) == elsewhere);
    let fetch = fetch.as_ref().map(|(address, code)| Part::new(code, *address));
    // A shader file has its copy shader among the words that follow the program.
    let copy = program.copy.map(|copy| match own.overlaps(copy) {
        true => Part { address: SPARE_ADDRESS, ..copy },
        false => copy,
    });
    parts.extend(fetch.into_iter().chain(copy));
    let region = |(address, words): (u64, Vec<u32>)| {
        object! { "address": address, "words": Json::words(&words) }
    };
    object! {
        "back": program.back.map(part),
        "copy": copy.map(part),
        "fetch": fetch.map(part),
        "memory": Json::list(snapshot.regions(&parts).into_iter().map(region)),
    }
}

/// Far above what either console maps.
const SPARE_ADDRESS: u64 = 0xfe00 << 32;
