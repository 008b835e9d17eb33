//! Runs programs from their assembly, for the unit tests.

use serde_json::Value;

use super::{Interpreter, Runner};
use crate::request::{Request, State};
use crate::{Isa, Options, Target, WaveSize, testing};

/// A request whose `code` is assembled from `x-asm`, a string or a list of lines.
///
/// By default it is one workgroup of 64 threads.
pub fn request(mut json: Value) -> Request {
    let isa = if json["isa"] == "rdna2" { Isa::Rdna2 } else { Isa::Gcn2 };
    let wave = if json["wave_size"] == 32 { WaveSize::Wave32 } else { WaveSize::Wave64 };
    let lines =
        json["x-asm"].as_array().map_or(std::slice::from_ref(&json["x-asm"]), Vec::as_slice);
    let lines: Vec<_> = lines.iter().map(|line| line.as_str().expect("`x-asm` is text")).collect();
    let code = testing::assemble(isa, wave, &lines.join("\n"));
    json["code"] = code.iter().map(|word| format!("{word:x} ")).collect();
    let defaults = [
        ("stage", "compute".into()),
        ("compute", serde_json::json!({ "threads": [64, 1, 1] })),
        ("dispatch", [1; 3].into()),
    ];
    for (field, default) in defaults {
        json.as_object_mut().unwrap().entry(field).or_insert(default);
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

#[track_caller]
fn run(runner: Runner, request: &Request, options: &Options) -> State {
    let size = options.target.subgroup_size;
    let state = match runner.run(request, options) {
        Ok(outcome) => outcome.state,
        Err(error) => panic!("in subgroups of {size}: {error}"),
    };
    if let Some(Err(mismatch)) = request.check(&state) {
        panic!("in subgroups of {size}: {mismatch}");
    }
    state
}

#[test]
fn the_examples_match_their_assembly_and_pass() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/requests");
    for entry in std::fs::read_dir(folder).unwrap() {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        let example = Request::parse(&bytes).unwrap();
        assert_eq!(example.program(), request(serde_json::from_slice(&bytes).unwrap()).program());
        let state = interpret(&example, 4);
        assert_eq!(state, interpret(&example, 128));
        assert!(run_on_device(&example).is_none_or(|on_device| on_device == state));
    }
}
