//! AnyPS5's payloads: the text around them, and the bytes in them.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Fuzzer, Mutator, request};
use crate::Module;
use crate::payload::{self, Log};

/// What is read must compile or be refused, as its request would.
pub const PAYLOAD: Fuzzer =
    Fuzzer { seeds, mutate, run, describe: |input| String::from_utf8_lossy(input).into() };

fn seeds(path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    Vec::from_iter(payload::has_its_extension(path).then(|| bytes.to_vec()))
}

fn mutate(mutator: &mut Mutator, input: &[u8], donor: &[u8]) -> Option<Vec<u8>> {
    let decode = |text: &[u8]| BASE64_STANDARD.decode(text.trim_ascii()).ok();
    let mut bytes = mutator.bytes(&decode(input)?, &decode(donor)?);
    // The version decides the layout.
    if let Some(version) = bytes.get_mut(4).filter(|_| mutator.one_in(8)) {
        *version = mutator.below(70) as u8;
    }
    Some(BASE64_STANDARD.encode(bytes).into())
}

fn run(input: &[u8]) -> Vec<Module> {
    let request = Log::with_payloads(input).and_then(|log| log.request(log.count()).ok());
    request.map(|request| request::compile(&request)).unwrap_or_default()
}
