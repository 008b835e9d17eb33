//! The container: a directory of tagged chunks, one of which holds the program.

use std::fmt;

use super::chunk::{Chunk, leading_words};
use super::code::Code;
use super::signature::{self, Signatures};
use super::{Classes, Reflection, text};
use crate::{Error, ErrorKind, Phase, Stage};

/// The most words that a program may have.
pub const MAX_PROGRAM_WORDS: u32 = 1 << 20;

const HEADER_BYTES: u32 = 32;

/// The stages by their number in a program's first word, each with its prefix.
const STAGES: [(Stage, &str); 6] = [
    (Stage::Pixel, "ps"),
    (Stage::Vertex, "vs"),
    (Stage::Geometry, "gs"),
    (Stage::Hull, "hs"),
    (Stage::Domain, "ds"),
    (Stage::Compute, "cs"),
];

/// A stage and a shader model. It prints as `ps_5_0` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Profile {
    /// The stage.
    pub stage: Stage,
    /// The shader model's major and minor version.
    pub model: (u8, u8),
}

impl Profile {
    fn new(version: u32) -> Result<Self, Error> {
        let (major, minor) = (version as u8 >> 4, version as u8 & 15);
        let &(stage, _) =
            STAGES.get(version as usize >> 16).ok_or_else(|| match version >> 16 {
                0xfff0 => unsupported("a shader library has no stage; link it first"),
                kind => {
                    unsupported(format!("the program type {kind} is not one of the six stages"))
                }
            })?;
        if !matches!((major, minor), (4 | 5, 0 | 1)) {
            return Err(unsupported(format!("Shader Model {major}.{minor} is not 4.0 to 5.1")));
        }
        Ok(Self { stage, model: (major, minor) })
    }

    /// Whether resources are declared as ranges in register spaces.
    pub(super) fn has_ranges(self) -> bool {
        self.model >= (5, 1)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = STAGES.iter().find(|(stage, _)| *stage == self.stage).map_or("", |it| it.1);
        write!(f, "{prefix}_{}_{}", self.model.0, self.model.1)
    }
}

fn unsupported(reason: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, Phase::Decode, reason)
}

fn is_direct3d9(bytes: &[u8]) -> bool {
    matches!(bytes, [0..=4 | 0xff, 1..=3, 0xfe | 0xff, 0xff, ..])
}

/// Whether bytes start as Direct3D bytecode of any generation does.
///
/// [`Container::parse`] takes Shader Model 4.0 to 5.1, and refuses the others by name.
#[cfg(feature = "cli")]
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"DXBC") || is_direct3d9(bytes)
}

/// A DXBC container whose directory is sound. Each chunk is read when it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    whole: Chunk<'a>,
    /// The offset of each chunk.
    directory: &'a [u8],
    program: &'a [u8],
    profile: Profile,
}

impl<'a> Container<'a> {
    /// Reads the directory. Bytes past the container's own length are ignored, as is its checksum.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        if is_direct3d9(bytes) {
            let model = bytes[1];
            return Err(unsupported(format!("this is Direct3D 9 bytecode (Shader Model {model})")));
        }
        let file = Chunk { tag: *b"DXBC", bytes };
        if !bytes.starts_with(&file.tag) {
            return Err(file.invalid("does not start with `DXBC`"));
        }
        let [.., size, count] = file.words::<8>(0)?;
        let whole = Chunk { bytes: file.slice(0, size.into())?, ..file };
        let directory = whole.slice(HEADER_BYTES, 4 * u64::from(count))?;

        let mut program = None;
        for chunk in chunks(whole, directory) {
            match chunk? {
                Chunk { tag: [b'D', b'X', b'I', b'L'], .. } => {
                    return Err(unsupported("this is DXIL (Shader Model 6), not DXBC"));
                }
                chunk if matches!(&chunk.tag, b"SHDR" | b"SHEX") => {
                    program = program.or(Some(chunk))
                }
                _ => {}
            }
        }
        let program = program.ok_or_else(|| whole.invalid("has no SHDR or SHEX chunk"))?;
        let [version, words] = program.words(0)?;
        if words > MAX_PROGRAM_WORDS {
            let reason = format!("the program has {words} words; the limit is {MAX_PROGRAM_WORDS}");
            return Err(Error::new(ErrorKind::Limit, Phase::Decode, reason));
        }
        if words < 2 {
            return Err(program.invalid(format_args!("gives its length as {words} words")));
        }
        let program = program.slice(0, 4 * u64::from(words))?;
        Ok(Self { whole, directory, program, profile: Profile::new(version)? })
    }

    /// The first chunk that has one of these tags.
    pub(super) fn chunk(&self, tags: &[&[u8; 4]]) -> Option<Chunk<'a>> {
        chunks(self.whole, self.directory).flatten().find(|chunk| tags.contains(&&chunk.tag))
    }

    /// Its stage and shader model.
    pub fn profile(&self) -> Profile {
        self.profile
    }

    /// The hash of the whole container. Hosts may store it, so it never changes.
    pub fn hash(&self) -> u64 {
        twox_hash::XxHash3_64::oneshot(self.whole.bytes)
    }

    /// The optional features that its compiler asks for, as `D3D_SHADER_FEATURE_*` bits.
    pub fn feature_flags(&self) -> u64 {
        let [low, high] = self.chunk(&[b"SFI0"]).map_or([0; 2], |it| leading_words(it.bytes));
        u64::from(high) << 32 | u64::from(low)
    }

    /// Its inputs, outputs and patch constants.
    pub fn signatures(&self) -> Result<Signatures, Error> {
        let read = |tags| self.chunk(tags).map_or(Ok(Vec::new()), signature::read);
        Ok(Signatures {
            inputs: read(&[b"ISGN", b"ISG1"])?,
            outputs: read(&[b"OSGN", b"OSG5", b"OSG1"])?,
            patch_constants: read(&[b"PCSG", b"PSG1"])?,
        })
    }

    /// Its resources and their layouts. Where the names are stripped, registers stand in.
    pub fn reflection(&self) -> Result<Reflection, Error> {
        match self.chunk(&[b"RDEF"]) {
            Some(chunk) => Reflection::read(chunk),
            None => Reflection::of_declarations(&self.decode()?),
        }
    }

    /// The classes that its interfaces can be linked to. Most shaders have none.
    pub fn classes(&self) -> Result<Classes, Error> {
        self.chunk(&[b"IFCE"]).map_or(Ok(Classes::default()), Classes::read)
    }

    /// The program in Microsoft's syntax.
    pub fn disassemble(&self) -> Result<String, Error> {
        Ok(text::Listing(&self.decode()?).to_string())
    }

    pub(crate) fn decode(&self) -> Result<Code, Error> {
        let (words, _) = self.program.as_chunks();
        Code::decode(self.profile, words.iter().map(|&word| u32::from_le_bytes(word)).collect())
            .map_err(|error| error.in_shader(self.profile.stage, self.hash()))
    }
}

fn chunks<'a>(
    whole: Chunk<'a>,
    directory: &'a [u8],
) -> impl Iterator<Item = Result<Chunk<'a>, Error>> {
    directory.as_chunks().0.iter().map(move |&offset| {
        let offset = u32::from_le_bytes(offset);
        let [tag, size] = whole.words(offset)?;
        Ok(Chunk { tag: tag.to_le_bytes(), bytes: whole.slice(offset + 8, size.into())? })
    })
}
