//! What docs/limits.md promises.
#![cfg(unix)]

mod amd;
mod dxbc;
mod growth;
mod refusals;
mod shapes;
mod stack;
#[path = "../../src/testing.rs"]
mod testing;
mod threads;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use amd::Branches;
use serde_json::{Value, json};
use shapes::Step;
use wavelift::{ComputeState, Error, Isa, Module, Options, Program, StageState, Target, WaveSize};

/// Two waves, so that a barrier has work to do.
const THREADS: [u32; 3] = [128, 1, 1];

#[derive(Clone, Copy, Debug)]
enum Dialect {
    Scalar,
    Masked,
    Dxbc,
}

enum Guest {
    Amd(Vec<u32>),
    Dxbc(Vec<u8>),
}

impl Dialect {
    const ALL: [Self; 3] = [Self::Scalar, Self::Masked, Self::Dxbc];

    /// There is none if the dialect cannot say it.
    fn spell(self, steps: &[Step]) -> Option<Guest> {
        Some(match self {
            Self::Scalar => Guest::assemble(&amd::source(steps, Branches::Scalar)),
            Self::Masked => Guest::assemble(&amd::source(steps, Branches::Masked)),
            Self::Dxbc => Guest::Dxbc(dxbc::Code::of(steps)?.container()),
        })
    }
}

impl Guest {
    fn assemble(source: &str) -> Self {
        Self::Amd(assemble(source))
    }

    fn compile(&self, options: &Options) -> Result<Module, Error> {
        match self {
            Self::Amd(code) => {
                let compiled =
                    wavelift::recompile(&program(code), &amd::USER_DATA, &zeros, options);
                Ok(compiled?.modules.remove(0))
            }
            Self::Dxbc(bytes) => wavelift::dxbc::compile(bytes, options),
        }
    }

    /// As a file for the command.
    fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Amd(code) => request(&words(code)).to_string().into(),
            Self::Dxbc(bytes) => bytes.clone(),
        }
    }
}

fn assemble(source: &str) -> Vec<u32> {
    testing::assemble(Isa::Gcn2, WaveSize::Wave64, source)
}

fn program(code: &[u32]) -> Program<'_> {
    let mut program =
        Program::new(Isa::Gcn2, code, StageState::Compute(ComputeState::new(THREADS)));
    program.user_data_count = amd::USER_DATA.len() as u32;
    program
}

fn zeros(_address: u64, words: &mut [u32]) -> bool {
    words.fill(0);
    true
}

fn words(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:x} ")).collect()
}

fn request(code: &str) -> Value {
    json!({
        "isa": "gcn2",
        "stage": "compute",
        "code": code,
        "code_address": "0x1000000",
        "user_data": words(&amd::USER_DATA),
        "compute": { "threads": THREADS },
        "memory": [{ "address": "0x4000", "words": "4000 0*65535" }],
        "dispatch": [1, 1, 1],
    })
}

fn options(target: &str) -> Options {
    Options::new(Target::named(target).unwrap())
}

/// Runs the command with 2 GB of address space and 10 s of processor time, which a busy machine
/// does not use up. An unoptimised build gets longer. Gives its status and its standard error.
fn capped(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> (i32, String) {
    let seconds = if cfg!(debug_assertions) { 60 } else { 10 };
    let script = format!(r#"ulimit -v 1953125 && ulimit -t {seconds} && exec "$@""#);
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", &script, "sh", env!("CARGO_BIN_EXE_wavelift")]);
    let output = command.args(arguments).output().unwrap();
    let complaints = String::from_utf8(output.stderr).unwrap();
    let status = output.status;
    (status.code().unwrap_or_else(|| panic!("{command:?}: {status}\n{complaints}")), complaints)
}

/// The lint is denied in Cargo.toml, which any module could undo by naming it.
#[test]
fn only_the_vulkan_runner_may_be_unsafe() {
    let (root, lint) = (Path::new(env!("CARGO_MANIFEST_DIR")), concat!("unsafe", "_code"));
    let files = ["Cargo.toml", "examples", "src", "tests"]
        .into_iter()
        .flat_map(|top| walkdir::WalkDir::new(root.join(top)).sort_by_file_name());
    let mut mentions = Vec::new();
    for path in files.map(|entry| entry.unwrap().into_path()) {
        if path.extension().is_some_and(|it| it == "rs" || it == "toml") {
            let (text, name) = (std::fs::read_to_string(&path).unwrap(), path.strip_prefix(root));
            let is_mention = |line: &&str| line.contains(lint);
            let name = name.unwrap().display();
            let lines = text.lines().filter(is_mention);
            mentions.extend(lines.map(|line| format!("{name}: {}", line.replace(lint, "LINT"))));
        }
    }
    let expected = [
        r#"Cargo.toml: LINT = "deny""#,
        "src/exec/vulkan/mod.rs: #![allow(LINT)]",
        r#"src/lib.rs: #![cfg_attr(not(feature = "cli"), forbid(LINT))]"#,
    ];
    assert_eq!(mentions, expected);
}
