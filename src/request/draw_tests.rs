use serde_json::{Value, json};

use super::{Request, RequestError};
use crate::GuestMemory;

/// The least pixel shader, with `fields` added or replaced.
fn pixel(fields: Value) -> Value {
    let mut file = json!({ "isa": "rdna2", "stage": "pixel", "code": "bf810000" });
    file.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    file
}

fn parse(fields: Value) -> Result<Request, RequestError> {
    Request::parse(pixel(fields).to_string().as_bytes())
}

#[test]
fn a_draw_and_its_linked_programs_survive_printing() {
    let request = parse(json!({
        "linked": [pixel(json!({ "code": "bf800000 bf810000", "x-note": "any" }))],
        "draw": {
            "size": ["0x4", 2], "indices": [0, 1, "0xffffffff"], "topology": "LINE_STRIP",
            "attributes": [{ "location": 1, "format": "R16G16_SNORM", "words": "1 2" }],
            "depth": { "compare": "LESS_OR_EQUAL" }, "stencil": { "pass": "INVERT" },
            "targets": [{ "index": 2, "format": "R8_UNORM", "blend": { "src": "ONE", "dst": "ONE" } }],
        },
        "expect": { "targets": [{ "index": 2, "words": "0 0" }], "stencil": { "words": "0*2" } },
    }))
    .unwrap();
    let again = Request::parse(request.to_json().as_bytes()).unwrap();
    assert_eq!((request.draw(), request.state()), (again.draw(), again.state()));

    let (linked, mut code) = (request.programs().nth(1).unwrap().program(), [0; 2]);
    assert!(request.state().read(linked.address, &mut code));
    assert_eq!(code, linked.code);
    assert!(!request.state().to_json().contains("bf800000"));
}

#[test]
fn errors_name_the_field() {
    let attribute = json!({ "location": 0, "format": "R32_UINT", "stride": 6, "words": "0" });
    for (fields, want) in [
        (json!({ "draw": { "size": [0, 1] } }), "draw.size: 0 is not from 1 to 4096"),
        (json!({ "draw": { "size": [1] } }), "draw.size: expected 2 values, not 1"),
        (
            json!({ "draw": { "size": [4096, 4096] } }),
            "draw.size: 16777216 samples in all layers are past the limit of 8388608",
        ),
        (json!({ "draw": { "samples": 3 } }), "draw.samples: it is not 1, 2, 4 or 8"),
        (
            json!({ "draw": { "vertices": 4, "indices": [0] } }),
            "draw.vertices: 4 is not from 0 to 1",
        ),
        (json!({ "draw": { "instances": 1 << 21 } }), "draw.instances: 2097152 is not from"),
        (json!({ "draw": { "attributes": [attribute] } }), "draw.attributes[0]: its stride is not"),
        (json!({ "draw": { "targets": [{}, {}] } }), "draw.targets[1]: another has this index"),
        (
            json!({ "draw": { "targets": [{ "format": "D32_SFLOAT" }] } }),
            "draw.targets[0].format: `D32_SFLOAT` is not",
        ),
        (
            json!({ "draw": {}, "expect": { "depth": { "words": "0" } } }),
            "expect.depth: the request has no `draw` that gives it",
        ),
        (
            json!({ "draw": {}, "expect": { "targets": [{ "words": "0*5" }] } }),
            "expect.targets: 5 words are past",
        ),
        (json!({ "dispatch": [1, 1, 1] }), "dispatch: a pixel shader has none"),
        (
            json!({ "linked": [pixel(json!({ "gds": "1" }))] }),
            "linked[0]: `gds` belongs to the whole",
        ),
    ] {
        let error = parse(fields).unwrap_err().to_string();
        assert!(error.starts_with(want), "{error}");
    }
}
