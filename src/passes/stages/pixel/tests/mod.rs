//! Draws pixel shaders from their assembly.

mod inputs;
mod outputs;
mod waves;

use serde_json::{Value, json};

use crate::exec::testing::{self, words};
use crate::exec::{Runner, vulkan};
use crate::request::Request;
use crate::{Module, Options, Strategy, Target};

/// Ends a program whose colour is in v20 to v23.
const EXPORT: &str = "exp mrt0 v20, v21, v22, v23 done vm; s_endpgm";

/// One pixel on RDNA2, but for what `fields` say.
fn request(asm: &str, fields: Value) -> Request {
    let mut json = json!({ "isa": "rdna2", "stage": "pixel", "x-asm": asm, "draw": {} });
    json.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    testing::request(json)
}

fn floats(values: &[f32]) -> String {
    words(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>())
}

/// Expects these texels of target 0, to within rounding.
fn colors(texels: &[[f32; 4]]) -> Value {
    json!({ "targets": [{ "index": 0, "words": floats(texels.as_flattened()), "tolerance": 1e-5 }] })
}

/// Expects exactly these words of target 0.
fn bits(words: &str) -> Value {
    json!({ "targets": [{ "index": 0, "words": words }] })
}

/// Checks `expect` with the strategy that is chosen and with `Small`, on the interpreter and on a
/// device. Gives the one that was chosen.
#[track_caller]
fn draw(asm: &str, fields: Value) -> Strategy {
    let request = request(asm, fields);
    assert!(request.check(request.state()).is_some(), "the test expects nothing");
    for force_waves in [false, true] {
        for subgroup_size in [4, 32] {
            let target = Target { subgroup_size, ..Target::default() };
            let options = Options { force_waves, ..Options::new(target) };
            testing::run(Runner::Interpreter(<_>::default()), &request, &options);
        }
        if let Some(device) = vulkan::testing::device() {
            let options = Options { force_waves, ..Options::new(device.target().clone()) };
            testing::run(Runner::Vulkan(device), &request, &options);
        }
    }
    compile(&request, &Options::default()).unwrap()[0].strategy()
}

fn compile(request: &Request, options: &Options) -> Result<Vec<Module>, crate::Error> {
    let (program, options) = (request.program(), request.options(options));
    let shader = crate::lift(&program, request.state())?;
    shader.compile(shader.plan().default_key(), &options)
}
