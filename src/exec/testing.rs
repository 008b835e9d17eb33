//! Runs programs from their assembly, for the unit tests.

use serde_json::Value;

use super::runner::Outcome;
use super::{Interpreter, Runner};
use crate::request::{Request, State};
use crate::{Isa, Options, Target, WaveSize, testing};

/// Words as a request file has them.
pub fn words(words: &[u32]) -> String {
    words.iter().map(|word| format!("{word:x} ")).collect()
}

/// A request whose `code`, if it has none, is assembled from `x-asm`, a string or a list of lines.
///
/// By default it is one workgroup of 64 threads.
pub fn request(mut json: Value) -> Request {
    let isa = if json["isa"] == "rdna2" { Isa::Rdna2 } else { Isa::Gcn2 };
    let wave = if json["wave_size"] == 32 { WaveSize::Wave32 } else { WaveSize::Wave64 };
    if json["code"].is_null() {
        let asm = &json["x-asm"];
        let lines = asm.as_array().map_or(std::slice::from_ref(asm), Vec::as_slice);
        let lines: Vec<_> = lines.iter().map(|line| line.as_str().expect("`x-asm`")).collect();
        json["code"] = words(&testing::assemble(isa, wave, &lines.join("\n"))).into();
    }
    let fields = json.as_object_mut().unwrap();
    if fields.entry("stage").or_insert("compute".into()) == "compute" {
        fields.entry("compute").or_insert(serde_json::json!({ "threads": [64, 1, 1] }));
        fields.entry("dispatch").or_insert([1; 3].into());
    }
    Request::parse(json.to_string().as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

/// The state after a run on the interpreter, which must agree with `expect` if there is one.
#[track_caller]
pub fn interpret(request: &Request, subgroup_size: u32) -> State {
    let options = Options::new(Target { subgroup_size, ..Target::default() });
    run(Runner::Interpreter(Interpreter::default()), request, &options)
}

/// The same on the Vulkan device, unless the test has to be skipped for want of one.
#[track_caller]
pub fn run_on_device(request: &Request) -> Option<State> {
    let device = super::vulkan::testing::device()?;
    Some(run(Runner::Vulkan(device), request, &Options::new(device.target().clone())))
}

/// Like [`interpret`], with any options, for a test that has more to say about a failure.
pub fn try_interpret(request: &Request, options: &Options) -> Result<Outcome, String> {
    try_run(Runner::Interpreter(Interpreter::default()), request, options)
}

#[track_caller]
pub fn run(runner: Runner, request: &Request, options: &Options) -> State {
    try_run(runner, request, options).unwrap_or_else(|error| panic!("{error}")).state
}

fn try_run(runner: Runner, request: &Request, options: &Options) -> Result<Outcome, String> {
    let size = options.target.subgroup_size;
    let outcome =
        runner.run(request, options).map_err(|error| format!("in subgroups of {size}: {error}"))?;
    match request.check(&outcome.state) {
        Some(Err(mismatch)) => Err(format!("in subgroups of {size}: {mismatch}")),
        _ => Ok(outcome),
    }
}

#[test]
fn the_request_files_match_their_assembly_and_pass() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["examples/requests", "tests/requests"].map(|folder| root.join(folder));
    for entry in folders.iter().flat_map(|folder| folder.read_dir().unwrap()) {
        let path = entry.unwrap().path();
        println!("{}", path.display());
        let bytes = std::fs::read(path).unwrap();
        let example = Request::parse(&bytes).unwrap();
        let mut source: Value = serde_json::from_slice(&bytes).unwrap();
        source["code"].take();
        assert_eq!(example.program(), request(source).program());
        let state = interpret(&example, 4);
        assert_eq!(state, interpret(&example, 128));
        assert!(run_on_device(&example).is_none_or(|on_device| on_device == state));
    }
}
