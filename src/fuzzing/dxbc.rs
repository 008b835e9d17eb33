//! Direct3D's containers, alone or as a pipeline, with any settings.

use std::hint::black_box;
use std::path::Path;

use super::mutation::words_of;
use super::{Fuzzer, Mutator, accepted, modules_of, request};
use crate::dxbc::Container;
use crate::front::dxbc::Opcode;
use crate::request::AnyRequest;
use crate::stored::{Stored, records};
use crate::{Debugging, Module, Options, Printf};

/// Each container is also reflected and disassembled.
pub const DXBC: Fuzzer = Fuzzer { seeds, mutate, run, describe };

const HEADER_WORDS: usize = 8;
/// Where an instruction's first word has its length.
const LENGTH_SHIFT: u32 = 24;
const OPCODE_MASK: u32 = 0x7ff;

struct Case {
    containers: Vec<Vec<u8>>,
    options: Options,
    /// Where a debugging aid prints.
    printf: Option<u32>,
}

records! {
    Case { containers, options, printf }
}

fn seeds(path: &Path, bytes: &[u8]) -> Vec<Vec<u8>> {
    let Some(AnyRequest::Dxbc(request)) = request::of_file(path, bytes) else { return Vec::new() };
    let containers = request.containers().into_iter().map(<[u8]>::to_vec).collect();
    vec![
        Case { containers, options: request.options(&Options::default()), printf: None }
            .to_stored(),
    ]
}

fn describe(mut input: &[u8]) -> String {
    let Some(Case { containers, options, printf }) = Case::read(&mut input) else {
        return String::new();
    };
    let text = |bytes: &Vec<u8>| {
        let container = Container::parse(bytes).ok()?;
        Some(format!("{}{:?}\n", container.disassemble().ok()?, container.signatures()))
    };
    format!("{}{options:?}\n{printf:?}\n", containers.iter().filter_map(text).collect::<String>())
}

fn run(mut input: &[u8]) -> Vec<Module> {
    let Some(Case { containers, options, printf }) = Case::read(&mut input) else {
        return Vec::new();
    };
    let shaders: Vec<_> = containers.iter().map(Vec::as_slice).collect();
    for container in shaders.iter().filter_map(|bytes| accepted(Container::parse(bytes))) {
        black_box((container.feature_flags(), accepted(container.classes())));
        black_box((accepted(container.reflection()), accepted(container.disassemble())));
        black_box(accepted(container.graph()).map(|graph| graph.to_string()));
    }
    let printf = Vec::from_iter(printf.map(|offset| Printf::new(offset, "r0.xy")));
    let debugging = Debugging { names: !printf.is_empty(), printf, ..<_>::default() };
    modules_of(debugging.link_dxbc(&shaders, &options))
}

fn mutate(mutator: &mut Mutator, mut input: &[u8], mut donor: &[u8]) -> Option<Vec<u8>> {
    let (mut case, donor) = (Case::read(&mut input)?, Case::read(&mut donor)?);
    let (own, other) = (mutator.pick_mut(&mut case.containers)?, mutator.pick(&donor.containers)?);
    match mutator.below(32) {
        0 => mutator.list(&mut case.containers, &donor.containers),
        1 => case.printf = mutator.one_in(2).then(|| 4 * mutator.below(64) as u32),
        2..5 => mutator.options(&mut case.options, &donor.options),
        5 => mutator.field(&mut case.options.direct3d),
        6 => *own = mutator.bytes(own, other),
        _ => *own = change_chunk(mutator, chunks(own)?, &chunks(other)?)?,
    }
    Some(case.to_stored())
}

/// A tag, and the words after the size.
type Chunk = ([u8; 4], Vec<u32>);

fn chunks(container: &[u8]) -> Option<Vec<Chunk>> {
    let words = words_of(container);
    let (header, rest) = words.split_at_checked(HEADER_WORDS)?;
    let chunk = |&offset: &u32| {
        let (&[tag, size], rest) = words.get(offset as usize / 4..)?.split_first_chunk()?;
        Some((tag.to_le_bytes(), rest.get(..size as usize / 4)?.to_vec()))
    };
    rest.get(..header[HEADER_WORDS - 1] as usize)?.iter().map(chunk).collect()
}

fn container(chunks: &[Chunk]) -> Vec<u8> {
    let mut words = vec![0; HEADER_WORDS + chunks.len()];
    for (at, (tag, contents)) in chunks.iter().enumerate() {
        words[HEADER_WORDS + at] = 4 * words.len() as u32;
        words.extend([u32::from_le_bytes(*tag), 4 * contents.len() as u32]);
        words.extend(contents);
    }
    let (magic, size) = (u32::from_le_bytes(*b"DXBC"), 4 * words.len() as u32);
    words[..HEADER_WORDS].copy_from_slice(&[magic, 0, 0, 0, 0, 1, size, chunks.len() as u32]);
    bytemuck::cast_slice(&words).into()
}

fn change_chunk(mutator: &mut Mutator, mut chunks: Vec<Chunk>, donor: &[Chunk]) -> Option<Vec<u8>> {
    let is_program = |tag: &[u8; 4]| matches!(tag, b"SHDR" | b"SHEX");
    match mutator.below(16) {
        0 => mutator.list(&mut chunks, donor),
        1..4 => {
            let (_, words) = mutator.pick_mut(&mut chunks)?;
            mutator.word(words);
        }
        _ => {
            let (_, program) = chunks.iter_mut().find(|chunk| is_program(&chunk.0))?;
            let (_, donated) = donor.iter().find(|chunk| is_program(&chunk.0))?;
            let mut own = instructions(program.get(2..)?);
            change_instruction(mutator, &mut own, &instructions(donated.get(2..)?))?;
            program.splice(2.., own.concat());
            program[1] = program.len() as u32;
        }
    }
    Some(container(&chunks))
}

fn instructions(mut words: &[u32]) -> Vec<Vec<u32>> {
    let next = || {
        // Custom data has its length in its second word.
        let length = match words.first()? >> LENGTH_SHIFT & 0x7f {
            0 => *words.get(1).unwrap_or(&1),
            length => length,
        };
        words.split_off(..(length as usize).clamp(1, words.len())).map(<[u32]>::to_vec)
    };
    std::iter::from_fn(next).collect()
}

fn change_instruction(
    mutator: &mut Mutator,
    own: &mut Vec<Vec<u32>>,
    donor: &[Vec<u32>],
) -> Option<()> {
    let words = mutator.pick_mut(own)?;
    match mutator.below(8) {
        0..3 => mutator.list(own, donor),
        3 => {
            let count = Opcode::from_number(words[0] & OPCODE_MASK)?.operands().len();
            let alike =
                (0..256).filter_map(Opcode::from_number).filter(|it| it.operands().len() == count);
            words[0] = words[0] & !OPCODE_MASK | *mutator.pick(&alike.collect::<Vec<_>>())? as u32;
        }
        4 => {
            let donated = mutator.pick(donor)?;
            mutator.list(words, donated);
            let length = words.len() as u32 & 0x7f;
            let first = words.first_mut()?;
            *first = *first & !(0x7f << LENGTH_SHIFT) | length << LENGTH_SHIFT;
        }
        _ => mutator.word(words),
    }
    Some(())
}
