//! Runs shaders on the interpreter and on a device. Between them, the cases use every opcode.

/// Makes a test of each request, and a list of them all.
macro_rules! cases {
    ($($name:ident: $request:expr;)*) => {
        $(#[test]
        fn $name() {
            super::check(&$request);
        })*

        pub fn requests() -> Vec<serde_json::Value> {
            vec![$($request),*]
        }
    };
}

pub mod assemble;
mod bindings;
mod bounds;
pub mod coverage;
mod draws;
mod effects;
mod flow;
mod instructions;
mod reader;
mod refusals;
mod resources;

use serde_json::{Value, json};

use crate::exec::vulkan::testing::device;
use crate::exec::{Interpreter, Runner};
use crate::request::{AnyRequest, DxbcRequest};
use crate::{Options, Stage, Target};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/dxbc");

/// The container that Microsoft's compiler made of one of the fixtures.
fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{FIXTURES}/shaders/{name}.dxbc")).expect(name)
}

fn files(folder: &str, extension: &str) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(format!("{FIXTURES}/{folder}")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == extension).collect();
    assert!(!paths.is_empty());
    paths
}

fn words(words: impl IntoIterator<Item = u32>) -> String {
    words.into_iter().map(|word| format!("{word:08x} ")).collect()
}

fn floats(floats: impl IntoIterator<Item = f32>) -> String {
    words(floats.into_iter().map(f32::to_bits))
}

fn as_words(container: &[u8]) -> String {
    words(container.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
}

/// A request for some containers, with more fields.
pub fn request(containers: &[Vec<u8>], mut fields: Value) -> Value {
    fields["isa"] = "dxbc".into();
    fields["code"] = as_words(&containers[0]).into();
    fields["linked"] = containers[1..].iter().map(|it| json!({ "code": as_words(it) })).collect();
    fields
}

fn parse(json: &Value) -> DxbcRequest {
    match AnyRequest::parse(json.to_string().as_bytes()) {
        Ok(AnyRequest::Dxbc(request)) => *request,
        other => panic!("{other:?}"),
    }
}

/// Why a run does not give what the request expects.
fn failure(runner: Runner, request: &DxbcRequest, target: Target) -> Option<String> {
    match runner.run_dxbc(request, &Options::new(target)) {
        Ok(outcome) => {
            request.check(&outcome.state).expect("it has `expect`").err().map(|it| it.to_string())
        }
        Err(error) => Some(error.to_string()),
    }
}

/// The interpreter plays a device that checks no bounds, and one that checks all.
#[track_caller]
fn interpret(request: &DxbcRequest, name: &str) {
    for is_robust in [false, true] {
        let target = Target {
            robust_buffer_access2: is_robust,
            robust_image_access2: is_robust,
            ..<_>::default()
        };
        let runner = Runner::Interpreter(Interpreter::default());
        if let Some(why) = failure(runner, request, target) {
            panic!("{name}\non the interpreter (robust: {is_robust}): {why}");
        }
    }
}

#[track_caller]
fn check(json: &Value) {
    let (request, name) = (parse(json), json["x-note"].as_str().unwrap_or_default());
    let mut stages = request.shaders().iter().map(|shader| shader.stage);
    if stages.all(|stage| matches!(stage, Stage::Compute | Stage::Vertex | Stage::Pixel)) {
        interpret(&request, name);
    }
    let Some(device) = device() else { return };
    let unchecked = Target {
        robust_buffer_access2: false,
        robust_image_access2: false,
        ..device.target().clone()
    };
    for target in [device.target().clone(), unchecked] {
        if let Some(why) = failure(Runner::Vulkan(device), &request, target) {
            panic!("{name}\non the device: {why}");
        }
    }
}

fn rules() -> Vec<Value> {
    let read = |path| serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    files("rules", "json").into_iter().map(read).collect()
}

/// The default target has features that the tests' device may lack.
#[test]
fn the_fixtures_are_valid_for_a_desktop_device() {
    for path in files("shaders", "dxbc") {
        let module = crate::dxbc::compile(&std::fs::read(&path).unwrap(), &Options::default());
        let bytes: Vec<_> =
            module.unwrap().spirv().iter().flat_map(|it| it.to_le_bytes()).collect();
        let mut validator = std::process::Command::new("spirv-val");
        let (_, errors) =
            crate::testing::pipe(validator.args(["--target-env", "vulkan1.3"]), &bytes);
        assert!(errors.is_empty(), "{path:?}: {errors}");
    }
}

#[test]
fn direct3ds_rules_hold() {
    rules().iter().for_each(check);
}
