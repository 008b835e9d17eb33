//! Joins the library's fuzzers to libFuzzer, and has `spirv-val` judge their modules.
//!
//! | variable | does |
//! | --- | --- |
//! | `WAVELIFT_SEED` | adds the seeds of the other arguments to the first, a corpus, and exits |
//! | `WAVELIFT_FINDINGS` | keeps a small input for each kind of fault in this folder, and goes on |

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs, panic, process};

use libfuzzer_sys::Corpus;
use wavelift::fuzzing::Fuzzer;

/// Longer seeds would slow every run that starts from them.
const MAX_SEED_BYTES: usize = 8 << 10;
const SHRINKING_ATTEMPTS: u32 = 4000;

static FINDINGS: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os("WAVELIFT_FINDINGS").map(PathBuf::from));

thread_local! {
    /// The hashes of valid modules. Most changes to an input leave its module the same.
    static VALID: RefCell<HashSet<u64>> = RefCell::default();
    static LAST_PANIC: Cell<String> = Cell::default();
}

#[macro_export]
macro_rules! fuzz {
    ($name:ident) => {
        use wavelift::fuzzing::$name as FUZZER;

        libfuzzer_sys::fuzz_target!(
            init: $crate::start(&FUZZER),
            |input: &[u8]| -> libfuzzer_sys::Corpus { $crate::run(&FUZZER, input) }
        );
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            let changed = FUZZER.mutate(&data[..size], &data[..size], seed);
            $crate::copy(&changed, &mut data[..most])
        });
        libfuzzer_sys::fuzz_crossover!(|input: &[u8], donor: &[u8], out: &mut [u8], seed: u32| {
            $crate::copy(&FUZZER.mutate(input, donor, seed), out)
        });
    };
}

pub fn copy(from: &[u8], to: &mut [u8]) -> usize {
    let length = from.len().min(to.len());
    to[..length].copy_from_slice(&from[..length]);
    length
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn start(fuzzer: &Fuzzer) {
    if FINDINGS.is_some() {
        panic::set_hook(Box::new(|panic| LAST_PANIC.set(panic.to_string())));
    }
    if env::var_os("WAVELIFT_SEED").is_some() {
        let paths: Vec<_> = env::args_os().skip(1).map(PathBuf::from).collect();
        let (corpus, folders) = paths.split_first().expect("no corpus is named");
        let seeds = folders.iter().flat_map(|folder| fuzzer.seeds(folder).unwrap());
        for seed in seeds.filter(|seed| seed.len() <= MAX_SEED_BYTES) {
            fs::write(corpus.join(format!("seed-{:016x}", hash(&seed))), seed).unwrap();
        }
        process::exit(0);
    }
}

pub fn run(fuzzer: &Fuzzer, input: &[u8]) -> Corpus {
    let Some(folder) = FINDINGS.as_deref() else {
        check(fuzzer, input);
        return Corpus::Keep;
    };
    let Some(fault) = fault(fuzzer, input) else { return Corpus::Keep };
    keep(fuzzer, input, fault, folder);
    Corpus::Reject
}

fn check(fuzzer: &Fuzzer, input: &[u8]) {
    for module in (fuzzer.run)(input).iter().filter(|module| module.naga().is_none()) {
        let hash = hash(module.spirv());
        if !VALID.with_borrow(|valid| valid.contains(&hash)) {
            validate(module.spirv());
            VALID.with_borrow_mut(|valid| valid.insert(hash));
        }
    }
}

fn validate(spirv: &[u32]) {
    let mut validator = Command::new("spirv-val")
        .args(["--target-env", "vulkan1.3", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("spirv-val is on the path");
    validator.stdin.take().unwrap().write_all(bytemuck::cast_slice(spirv)).unwrap();
    let output = validator.wait_with_output().unwrap();
    assert!(output.status.success(), "spirv-val: {}", String::from_utf8_lossy(&output.stderr));
}

/// The place and the message of an input's panic.
fn fault(fuzzer: &Fuzzer, input: &[u8]) -> Option<String> {
    panic::catch_unwind(|| check(fuzzer, input)).err().map(|_| LAST_PANIC.take())
}

/// The same for faults that differ only in their numbers. The verifier's line follows a listing.
fn kind(fault: &str) -> u64 {
    let (place, message) = fault.split_once('\n').unwrap_or((fault, ""));
    let line = message.lines().rfind(|line| line.starts_with("after `")).or(message.lines().next());
    let words = line.unwrap_or_default().split(' ').filter(|it| !it.contains(char::is_numeric));
    hash((place, words.take(12).collect::<Vec<_>>()))
}

/// Shrinks and saves the first input with each kind of fault.
fn keep(fuzzer: &Fuzzer, input: &[u8], mut found: String, folder: &Path) {
    let path = folder.join(format!("{:016x}", kind(&found)));
    if path.exists() {
        return;
    }
    let mut input = input.to_vec();
    fs::write(&path, &input).unwrap();
    for seed in 0..SHRINKING_ATTEMPTS {
        let other = fuzzer.mutate(&input, &input, seed);
        if other.len() < input.len()
            && let Some(again) = fault(fuzzer, &other).filter(|it| kind(it) == kind(&found))
        {
            (input, found) = (other, again);
        }
    }
    fs::write(&path, &input).unwrap();
    let text = panic::catch_unwind(|| (fuzzer.describe)(&input)).unwrap_or_default();
    fs::write(path.with_extension("txt"), format!("{found}\n\n{text}")).unwrap();
}
