//! `replay`, and payloads in the other subcommands.

use serde_json::{Value, json};

use super::{Desk, assert_has};

const PAYLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/payloads");

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{PAYLOADS}/{name}")).unwrap()
}

/// Whether `found` has each field of `wanted`, with a number in either of its forms.
fn has_fields(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (_, Value::Object(fields)) => (fields.iter())
            .all(|(name, value)| name.starts_with("x-") || has_fields(&found[name], value)),
        (Value::Number(number), Value::String(text)) => {
            format!("{:#x}", number.as_u64().unwrap()) == *text
        }
        _ => found == wanted,
    }
}

#[test]
fn each_payload_compiles_and_is_saved_as_its_twin() {
    let desk = Desk::new();
    for name in ["compute-v64", "pixel-v27", "vertex-v2"] {
        desk.put("shader.req", &sample(&format!("{name}.req")));
        let out = desk.exits(0, "replay shader.req --save-request saved.json").out;
        for part in ["rdna2", "an AnyPS5 payload", "decode", "resolve", "SPIR-V words: "] {
            assert_has(&out, part);
        }
        let saved: Value = serde_json::from_slice(&desk.get("saved.json")).unwrap();
        assert!(has_fields(&saved, &sample(&format!("{name}.json")).parse().unwrap()), "{saved}");
        let [payload, request] = ["shader.req", "saved.json"]
            .map(|file| desk.exits(0, &format!("compile {file} -o - --emit spirv-asm")).out);
        assert_eq!(payload, request);
    }
}

#[test]
fn every_subcommand_takes_a_payload_from_a_log() {
    let desk = Desk::new();
    let [compute, pixel] = ["compute-v64.req", "pixel-v27.req"].map(sample);
    desk.put("log.txt", &format!("RecompileRequest:\r\n{compute}\r\nRecompileRequest:\r\n{pixel}"));
    desk.put("in/a.b64", &pixel);
    assert_has(&desk.exits(0, "disasm log.txt").err, "the first of 2 payloads");
    assert_eq!(desk.json(0, "inspect log.txt --payload 2 --json")["stage"], "pixel");
    assert_eq!(desk.json(0, "bench log.txt --json")[0]["instructions"], 8);
    assert_has(&desk.exits(1, "run log.txt").err, "no `dispatch`");
    assert_has(&desk.exits(0, "compile in -o out").err, "1 compiled");
    desk.put("cut.req", &compute[..80]);
    assert_has(&desk.exits(1, "replay cut.req").err, "cut short");
}

#[test]
fn it_saves_each_pass() {
    let desk = Desk::new();
    desk.exits(0, "replay saxpy.json --save out");
    let files = ["01-lift.ir", "02-lower.ir", "03-compute.spv", "disassembly.s", "request.json"];
    assert_eq!(desk.files_in("out"), files);
    desk.exits(0, "compile saxpy.json -o plain.spv");
    assert_eq!(desk.get("out/03-compute.spv"), desk.get("plain.spv"));
    assert_has(&desk.exits(2, "replay saxpy.json --save-request saxpy.json").err, "also the input");
    desk.put_variant("bad.json", json!({ "code": "ffffffff" }));
    assert_has(
        &desk.exits(1, "replay bad.json --save out").err,
        "not from this replay: 01-lift.ir",
    );
}

#[test]
fn it_names_the_stage_that_fails() {
    let desk = Desk::new();
    for (stage, changes) in [
        ("decode", json!({ "code": "bf800000 ffffffff" })),
        ("lift", json!({ "wave_size": 32 })),
        ("resolve", json!({ "user_data": null, "user_data_count": 4 })),
        ("lower", json!({ "scale": { "factor": 9 } })),
    ] {
        desk.put_variant("bad.json", changes);
        assert_eq!(desk.json(1, "replay bad.json --json")["failed"], stage);
        assert_has(&desk.exits(1, "replay bad.json").err, &format!("the stage `{stage}` fails"));
    }
}

#[test]
fn inspect_and_bench_cover_linked_programs() {
    let desk = Desk::new();
    let mut request: Value = sample("vertex-v2.json").parse().unwrap();
    request["linked"] = json!([sample("pixel-v27.json").parse::<Value>().unwrap()]);
    request["vertex"]["host_inputs"] = true.into();
    desk.put("both.json", &request.to_string());
    let facts = desk.json(0, "inspect both.json --json");
    assert_eq!(facts["linked"][0]["modules"][0]["stage"], "pixel");
    assert_eq!(facts["modules"][0]["attributes"][0]["stride"], 16);
    assert_has(&desk.exits(0, "inspect both.json").out, "attribute 0: R32G32B32A32_SFLOAT");
    assert_eq!(desk.json(0, "bench both.json --json")[0]["instructions"], 11 + 7);
}
