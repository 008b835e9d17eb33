//! The consoles' files and emulators' dumps, with the file beside them that has their other part.

use std::path::Path;
use std::{env, fs, process};

use super::mutation::words_of;
use super::{Fuzzer, Mutator, request};
use crate::container::{self, Hints};
use crate::stored::{Stored, records};
use crate::{Isa, Module, Stage};

/// What is read must compile or be refused, as its request would.
pub const CONTAINER: Fuzzer =
    Fuzzer { seeds, mutate, run, describe: |input| format!("{:x?}", Case::read(&mut &*input)) };

/// The name of a file, and that of its other part.
const NAMES: [[&str; 2]; 11] = [
    ["a_front.sb", "a_back.sb"],
    ["a_back.sb", "a_front.sb"],
    ["a.bin", "a.copy.bin"],
    ["cs_0x0123456789abcdef_0.bin", "vs_0x0123456789abcdef.fetch.bin"],
    ["fs_0x0123456789abcdef_0.bin", "vs_0x0123456789abcdef.fetch.bin"],
    ["vs_0x0123456789abcdef_0.bin", "vs_0x0123456789abcdef.fetch.bin"],
    ["hs_0x0123456789abcdef_0.bin", "vs_0x0123456789abcdef.fetch.bin"],
    ["gs_0x0123456789abcdef_0.bin", "vs_0xfedcba9876543210_0.copy.bin"],
    ["0_new_shader_cs_0123456789abcdef.bin", "unused"],
    ["0_new_shader_ps_0123456789abcdef.bin", "unused"],
    ["0_new_shader_vs_0123456789abcdef_front.bin", "0_new_shader_vs_0123456789abcdef_back.bin"],
];

#[derive(Debug)]
struct Case {
    /// A place in [`NAMES`].
    names: usize,
    hints: (Option<Isa>, Option<Stage>),
    own: Vec<u8>,
    /// There is no second file if this is empty.
    other: Vec<u8>,
}

records! {
    Case { names, hints, own, other }
}

/// A console's file as it is, and any other program as bare code.
fn seeds(path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    if container::starts_program(path, Hints::default()) {
        let other = fs::read(path.to_string_lossy().replace("_front", "_back")).unwrap_or_default();
        let other = if other == bytes { Vec::new() } else { other };
        return vec![Case { names: 0, hints: (None, None), own: bytes.into(), other }.to_stored()];
    }
    let bare = |case: &super::amd::Case| {
        let program = case.program();
        let other = program.back.or(program.copy).map_or(&[][..], |part| part.code);
        let [own, other] = [program.code, other].map(|code| bytemuck::cast_slice(code).to_vec());
        let names = if program.back.is_some() { 0 } else { 2 };
        let hints = (Some(program.isa), Some(program.state.stage()));
        Case { names, hints, own, other }.to_stored()
    };
    super::amd::Case::of_file(path, bytes).iter().map(bare).collect()
}

fn mutate(mutator: &mut Mutator, mut input: &[u8], mut donor: &[u8]) -> Option<Vec<u8>> {
    let (mut case, donor) = (Case::read(&mut input)?, Case::read(&mut donor)?);
    match (mutator.below(16), case.hints.0) {
        (0, _) => case.names = mutator.below(NAMES.len()),
        (1, _) => mutator.field(&mut case.hints),
        (2, _) => case.other = donor.own,
        (3, _) => case.other = mutator.bytes(&case.other, &donor.own),
        (4..12, Some(isa)) => {
            let mut code = words_of(&case.own);
            mutator.code(isa, &mut code, &words_of(&donor.own));
            case.own = bytemuck::cast_slice(&code).into();
        }
        _ => case.own = mutator.bytes(&case.own, &donor.own),
    }
    Some(case.to_stored())
}

fn run(mut input: &[u8]) -> Vec<Module> {
    let Some(Case { names, hints: (isa, stage), own, other }) = Case::read(&mut input) else {
        return Vec::new();
    };
    let folder = env::temp_dir().join(format!("wavelift-fuzz-{}", process::id()));
    let [path, beside] = NAMES[names % NAMES.len()].map(|name| folder.join(name));
    if !other.is_empty() {
        fs::create_dir_all(&folder).and_then(|()| fs::write(beside, &other)).unwrap();
    }
    let request = std::panic::catch_unwind(|| container::read(&path, &own, Hints { isa, stage }));
    if !other.is_empty() {
        fs::remove_dir_all(folder).unwrap();
    }
    let request = request.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    request.map(|request| request::compile(&request)).unwrap_or_default()
}
