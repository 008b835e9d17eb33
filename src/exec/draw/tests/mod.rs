//! Draws shaders that are written as IR. Each expected picture was worked out from Vulkan's rules.

mod outputs;
mod pixels;
mod refusals;
mod stages;
mod vertices;

use serde_json::{Value, json};

use crate::exec::runner::RunError;
use crate::exec::vulkan::testing::{device, skip};
use crate::exec::{Bound, Dispatch, Interpreter, Runner, vulkan};
use crate::ir::{Function, Level, Op, verify};
use crate::module::Interface;
use crate::pipeline::Lowered;
use crate::request::Frame;
use crate::request::draw::Draw;
use crate::{Binding, BindingKind, ConstantBlock, ErrorKind, Options, Target};

/// Writes location 0 to target 0.
const PASS_THROUGH: &str = "
    stage pixel
    declare input location 0
    declare output location 0
    %r = input[0.0] 0
    %g = input[0.1] 0
    %b = input[0.2] 0
    %a = input[0.3] 0
    %color = vector.vec4 %r, %g, %b, %a
    output[0.0] true, 0, %color";

/// Takes a position from location 0, and hands location 1 on as location 0.
const FROM_ATTRIBUTES: &str = "
    stage vertex
    declare input location 0
    declare input location 1
    declare output position
    declare output location 0
    declare output point_size
    %x = input[0.0] 0
    %y = input[0.1] 0
    %z = input[0.2] 0
    %w = input[0.3] 0
    %position = vector.vec4 %x, %y, %z, %w
    output[0.0] true, 0, %position
    %r = input[1.0] 0
    %g = input[1.1] 0
    %b = input[1.2] 0
    %a = input[1.3] 0
    %color = vector.vec4 %r, %g, %b, %a
    output[1.0] true, 0, %color
    output[2.0] true, 0, 1.0";

/// What a draw leaves.
struct Picture {
    frame: Frame,
    /// The 16 words that are `buffer0` in each stage that uses it.
    buffer: Vec<u32>,
}

impl Picture {
    /// One channel of a target that has four words to a texel.
    fn channel(&self, index: u32, channel: usize) -> Vec<u32> {
        self.frame.target(index).unwrap().words.iter().copied().skip(channel).step_by(4).collect()
    }

    #[track_caller]
    fn expect(&self, channel: usize, want: &[f32]) {
        expect_floats(&self.channel(0, channel), want);
    }
}

#[track_caller]
fn expect_floats(words: &[u32], want: &[f32]) {
    let got: Vec<_> = words.iter().map(|&word| f32::from_bits(word)).collect();
    let is_close = got.iter().zip(want).all(|(got, want)| (got - want).abs() < 1e-3);
    assert!(is_close && got.len() == want.len(), "{got:?} is not {want:?}");
}

/// An attribute of `N` floats.
fn attribute<const N: usize>(location: u32, elements: &[[f32; N]]) -> Value {
    let format = ["R32", "R32G32", "R32G32B32", "R32G32B32A32"][N - 1].to_owned() + "_SFLOAT";
    let words: String = elements.iter().flatten().map(|x| format!("{:x} ", x.to_bits())).collect();
    json!({ "location": location, "format": format, "words": words })
}

fn try_draw(
    runner: Runner,
    options: &Options,
    shaders: &[&str],
    draw: &Value,
) -> Result<Picture, RunError> {
    let mut dispatch = Dispatch { arena: vec![0; 16], ..Dispatch::default() };
    let mut stages = Vec::new();
    for shader in shaders {
        let func: Function = shader.parse().unwrap();
        verify(&func, Level::Host).unwrap();
        let mut interface = Interface::unbound(&func);
        if func.iter().any(|(_, inst)| matches!(inst.op, Op::Store | Op::Atomic)) {
            let kind = BindingKind::Buffer { index: 0 };
            interface.bindings.push(Binding {
                set: 0,
                number: 0,
                kind,
                written: true,
                registers: None,
            });
            dispatch.bindings.push(Bound::Buffer(0..16));
        }
        if shader.contains("pushconstants") {
            let place = dispatch.push_constants.len() as u32;
            interface.constants = ConstantBlock::pushing(16 * place..16 * place + 4);
            dispatch.push_constants.push(100 + place);
        }
        stages.push(runner.build(Lowered { func, interface }, options)?);
    }
    let draw: Draw = serde_json::from_value(draw.clone()).unwrap();
    let mut frame = Frame::new(&draw);
    runner.draw(&stages, &draw, &mut dispatch, &mut frame, options)?;
    Ok(Picture { frame, buffer: dispatch.arena })
}

fn interpret(shaders: &[&str], draw: &Value, subgroup_size: u32) -> Result<Picture, RunError> {
    let options = Options::new(Target { subgroup_size, ..Target::default() });
    try_draw(Runner::Interpreter(Interpreter::default()), &options, shaders, draw)
}

/// Gives nothing if there is no device, or if it lacks a feature that only some have.
#[track_caller]
fn on_device(shaders: &[&str], draw: Value) -> Option<Picture> {
    let device = device()?;
    match try_draw(Runner::Vulkan(device), &Options::new(device.target().clone()), shaders, &draw) {
        Ok(picture) => return Some(picture),
        Err(RunError::Refused(error)) if error.kind() == ErrorKind::MissingFeature => skip(error),
        Err(RunError::Vulkan(error @ vulkan::Error::MissingFeature(_))) => skip(error),
        Err(error) => panic!("{error}"),
    }
    None
}

/// The pictures of the interpreter, with one quad and with several to a subgroup, and of the device.
#[track_caller]
fn everywhere(shaders: &[&str], draw: Value) -> Vec<Picture> {
    let interpreted = [4, 32].map(|size| interpret(shaders, &draw, size).unwrap());
    interpreted.into_iter().chain(on_device(shaders, draw)).collect()
}
