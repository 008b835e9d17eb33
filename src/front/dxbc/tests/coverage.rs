//! Direct3D's part of `docs/coverage.md`.

use std::collections::HashSet;
use std::fmt::Write;

use super::{draws, flow, instructions, parse, resources, rules};
use crate::front::dxbc::Container;
use crate::front::dxbc::opcode::{Group, Opcode};

const GROUPS: [(Group, &str); 8] = [
    (Group::Declaration, "declarations and hull phases"),
    (Group::Flow, "control flow and calls"),
    (Group::Arithmetic, "32-bit arithmetic"),
    (Group::Double, "doubles"),
    (Group::Memory, "buffers, shared memory and atomics"),
    (Group::Texture, "textures and typed buffers"),
    (Group::Stage, "pixel and geometry shaders"),
    (Group::Debug, "debugging, without effect"),
];

/// The opcodes of the shaders whose results the tests check.
fn tested() -> HashSet<Opcode> {
    let requests = [
        rules(),
        instructions::requests(),
        flow::requests(),
        resources::requests(),
        draws::requests(),
    ];
    let mut opcodes = HashSet::new();
    for request in requests.iter().flatten().map(parse) {
        for bytes in request.containers() {
            let code = Container::parse(bytes).unwrap().decode().unwrap();
            opcodes.extend(code.instructions.iter().map(|instruction| instruction.opcode));
        }
    }
    opcodes
}

pub fn section() -> String {
    let mut text = String::from(
        "\n## DXBC\n\nNo opcode of Shader Model 4.0 to 5.1 is refused. [direct3d.md](direct3d.md#limits) lists where a result may differ.\n\n\
         | family | opcodes | run by a test |\n| --- | --- | --- |\n",
    );
    let tested = tested();
    for (group, name) in GROUPS {
        let opcodes = || Opcode::ALL.iter().filter(|opcode| opcode.group() == group);
        let run = opcodes().filter(|opcode| tested.contains(opcode)).count();
        writeln!(text, "| {name} | {} | {run} |", opcodes().count()).unwrap();
    }
    text
}

#[test]
fn every_opcode_is_run() {
    let tested = tested();
    let missing: Vec<_> = Opcode::ALL.iter().filter(|opcode| !tested.contains(opcode)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
