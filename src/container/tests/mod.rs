//! Builds each kind of file from assembly, and reads it back.

mod dumps;
mod ps4;
mod ps5;

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Hints, read, starts_program};
use crate::request::Request;
use crate::{Isa, Module, Options, Place, Stage, WaveSize, testing};

/// Reads attribute 1 and the x position, with two user SGPRs.
const PIXEL: &str = "s_mov_b32 m0, s2; v_interp_p1_f32 v4, v0, attr1.x
    v_interp_p2_f32 v4, v1, attr1.x; v_mul_f32 v5, s1, v2; v_cvt_pkrtz_f16_f32 v0, v4, v5
    exp mrt0 v0, v0, v0, v0 done compr vm; s_endpgm";
/// Takes a position of four components and a parameter of two from its fetch shader.
const VERTEX: &str = "s_swappc_b64 s[0:1], s[0:1]; exp pos0 v4, v5, v6, v7 done
    exp param0 v8, v9, v8, v9; s_endpgm";
/// Stores to the buffer of s[0:3], at its id in groups of 128.
const COMPUTE: &str = "s_lshl_b32 s4, s4, 7; v_or_b32 v0, s4, v0
    buffer_store_dword v0, v0, s[0:3], 0 idxen; s_endpgm";

/// Emits a vertex of `words` words, of at most two.
fn geometry(words: u32) -> String {
    let store =
        |word| format!("buffer_store_dword v2, off, s[0:3], s4 offset:{} glc slc;", 8 * word);
    (0..words).map(store).collect::<String>() + "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0); s_endpgm"
}

/// Exports the last of a vertex's words as parameter `words`.
fn copy_shader(words: u32, max_vertices: u32) -> String {
    let load = |word: u32| {
        let offset = 64 * max_vertices * word;
        format!("buffer_load_dword v4, off, s[0:3], 0 offset:{offset} glc slc;")
    };
    (0..words).map(load).collect::<String>()
        + &format!("exp pos0 v4, v4, v4, v4 done; exp param{words} v4, v4, v4, v4; s_endpgm")
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn gcn(source: &str) -> Vec<u8> {
    bytes_of(&testing::assemble(Isa::Gcn2, WaveSize::Wave64, source))
}

fn rdna(source: &str) -> Vec<u8> {
    bytes_of(&testing::assemble(Isa::Rdna2, WaveSize::Wave32, source))
}

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
        Self(folder)
    }

    fn compile_as(&self, name: &str, hints: Hints) -> Result<Compiled, String> {
        let path = self.0.path().join(name);
        let request = read(&path, &fs::read(&path).unwrap(), hints).map_err(|it| it.to_string())?;
        let modules = compile(&request)?;
        // What `--emit request` writes stands for the file.
        let saved = compile(&Request::parse(request.to_json().as_bytes()).unwrap())?;
        assert!(modules.iter().map(Module::spirv).eq(saved.iter().map(Module::spirv)));
        let origin = request.origin().unwrap();
        Ok(Compiled {
            fields: request.to_json().parse().unwrap(),
            assumed: origin.assumed.join("; "),
            details: origin.details.join("; "),
            modules,
        })
    }

    fn compile(&self, name: &str) -> Result<Compiled, String> {
        self.compile_as(name, Hints::default())
    }

    /// The files that a search of the folder takes.
    fn programs(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap().map(Result::unwrap);
        let programs = entries.filter(|entry| starts_program(&entry.path(), Hints::default()));
        let mut names: Vec<_> = programs.map(|it| it.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

fn compile(request: &Request) -> Result<Vec<Module>, String> {
    let shader = crate::lift(&request.program(), request.state()).map_err(|it| it.to_string())?;
    let options = request.options(&Options::default());
    shader.compile(shader.plan().default_key(), &options).map_err(|it| it.to_string())
}

fn compile_file(name: &str, bytes: &[u8]) -> Result<Compiled, String> {
    Folder::with(&[(name, bytes)]).compile(name)
}

#[derive(Debug)]
struct Compiled {
    fields: Value,
    assumed: String,
    details: String,
    modules: Vec<Module>,
}

impl Compiled {
    /// `expected` has a value for each of some JSON pointers into the request.
    #[track_caller]
    fn has(&self, expected: Value) -> &Self {
        for (pointer, value) in expected.as_object().unwrap() {
            assert_eq!(self.fields.pointer(pointer), Some(value), "{pointer} of {}", self.fields);
        }
        self
    }

    fn stages(&self) -> Vec<Stage> {
        self.modules.iter().map(Module::stage).collect()
    }

    fn spirv(&self) -> Vec<&[u32]> {
        self.modules.iter().map(Module::spirv).collect()
    }

    fn writes(&self, location: u32) -> bool {
        self.modules
            .last()
            .unwrap()
            .outputs()
            .iter()
            .any(|it| it.place == Place::Location(location))
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in: {text}");
}

/// A file that ends early is refused, and none that is damaged anywhere causes a panic.
fn survives_damage(name: &str, file: &[u8], least_bytes: usize) {
    let attempt = |bytes: &[u8]| {
        let request = read(name.as_ref(), bytes, Hints::default()).map_err(|it| it.to_string());
        request.and_then(|request| compile(&request))
    };
    attempt(file).unwrap();
    for length in 0..least_bytes {
        assert!(attempt(&file[..length]).is_err(), "{length} of {} bytes are taken", file.len());
    }
    for at in 0..file.len() {
        for byte in [0, 0xff] {
            let mut damaged = file.to_vec();
            damaged[at] = byte;
            _ = attempt(&damaged);
        }
    }
}
