use serde_json::{Value, json};

use super::{Request, RequestError};
use crate::program::{ComputeState, GuestMemory, Isa, Program, StageState, WaveSize};

/// The least request, with `fields` added or replaced.
fn file(fields: Value) -> Value {
    let mut file = json!({
        "version": 1, "isa": "rdna2", "stage": "compute", "code": "bf810000",
        "compute": { "threads": [64, 1, 1] },
    });
    for (key, value) in fields.as_object().unwrap() {
        file[key] = value.clone();
    }
    file
}

fn parse(fields: Value) -> Result<Request, RequestError> {
    Request::parse(file(fields).to_string().as_bytes())
}

fn full() -> Value {
    json!({
        "x-note": { "any": ["thing"] },
        "isa": "gcn2-neo", "wave_size": "32", "code_address": "0x2000",
        "user_data": "1 abcdef*2", "user_data_base": 8,
        "float_mode": "0xf0", "dx10_clamp": false, "ieee_mode": true, "scratch_bytes": 16,
        "compute": {
            "threads": [8, 4, 2], "group_id": [true, false, true], "tg_size": true,
            "thread_id_dims": 3, "lds_bytes": "0x100",
        },
        "memory": [
            { "address": "0x2004", "words": "3f800000 7fc00000 7f800000" },
            { "address": 4096, "words": "44332211 0*11" },
        ],
        "gds": "7",
        "images": [{
            "address": "0x3000", "format": "R8_UNORM", "size": [3, 1, 1], "layers": 2,
            "mips": ["1 2", "3"],
        }],
        "dispatch": [2, 3, 4],
        "expect": {
            "memory": [
                { "address": "0x1000", "words": "???????? 0*11" },
                { "address": "0x2004", "words": "3f800001 ffc00001 7f800000", "tolerance": 1e-6 },
            ],
            "gds": "7 0",
            "images": [{ "address": "0x3000", "mips": ["1", "3"] }],
        },
    })
}

#[test]
fn defaults_are_those_of_the_library() {
    let request = parse(json!({})).unwrap();
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    assert_eq!(request.program(), Program::new(Isa::Rdna2, &[0xbf81_0000], state));
    assert_eq!(request.dispatch(), None);
    assert!(request.check(request.state()).is_none());
}

#[test]
fn every_field_arrives() {
    let request = parse(full()).unwrap();
    let compute = ComputeState {
        threads: [8, 4, 2],
        group_id: [true, false, true],
        tg_size: true,
        thread_id_dims: 3,
        lds_bytes: 256,
    };
    let program = Program {
        address: 0x2000,
        wave_size: WaveSize::Wave32,
        user_data_base: 8,
        user_data_count: 3,
        float_mode: 0xf0,
        dx10_clamp: false,
        ieee_mode: true,
        scratch_bytes: 16,
        ..Program::new(Isa::Gcn2Neo, &[0xbf81_0000], StageState::Compute(compute))
    };
    assert_eq!(request.program(), program);
    assert_eq!(request.user_data(), [1, 0xab_cdef, 0xab_cdef]);
    assert_eq!(request.dispatch(), Some([2, 3, 4]));
    assert_eq!(Request::parse(request.to_json().as_bytes()).unwrap().file, request.file);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let clean = parse(full()).unwrap().file;
    let text = format!("\u{feff}{:#}\n", file(full()))
        .replace('\n', "\r\n")
        .replace("1 abcdef*2", r"0x1,0XABCDEF,\r\n\t0x00AbCdEf,")
        .replace("0xf0", "0XF0");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(Request::parse(&bytes).unwrap().file, clean);
    }
}

#[test]
fn memory_spans_adjacent_regions_and_the_code() {
    let mut state = parse(full()).unwrap().state().clone();
    let mut words = [0; 3];
    assert!(state.write(0x2000, &[5, 6]) && state.read(0x2000, &mut words));
    assert_eq!(words, [5, 6, 0x7fc0_0000]);
    for address in [0, 0xffc, 0x1002, 0x1028, 0x2008, u64::MAX - 3] {
        assert!(!state.read(address, &mut words) && !state.write(address, &words), "{address:#x}");
    }
    assert_eq!((state.word(0x1000), state.byte(0x1003)), (Some(0x4433_2211), Some(0x44)));
    assert_eq!(state.byte(0xfff), None);
}

#[test]
fn the_printed_state_has_the_shape_of_expect() {
    let state: Value = serde_json::from_str(&parse(full()).unwrap().state().to_json()).unwrap();
    let expected = json!({
        "memory": [
            { "address": "0x1000", "words": "44332211 00000000*11" },
            { "address": "0x2004", "words": "3f800000 7fc00000 7f800000" },
        ],
        "gds": "00000007 00000000*16383",
        "images": [{ "address": "0x3000", "mips": ["00000001 00000002", "00000003"] }],
    });
    assert_eq!(state, expected);
}

#[test]
fn a_mismatch_lists_the_first_differing_words() {
    let request = parse(full()).unwrap();
    let mut state = request.state().clone();
    state.write(0x1000, &[9]);
    request.check(&state).unwrap().unwrap();

    state.write(0x1008, &[1]);
    state.write(0x2004, &[0x3fc0_0000, 0, 0x7f7f_ffff]);
    state.gds[1] = 2;
    state.images[0].mips[1][0] = 4;
    assert_eq!(
        request.check(&state).unwrap().unwrap_err().to_string(),
        "6 words differ
  memory 0x1008 (word 2): 00000001, expected 00000000
  memory 0x2004 (word 0): 3fc00000 (1.5), expected 3f800001 (1.0000001)
  memory 0x2008 (word 1): 00000000 (0.0), expected ffc00001 (NaN)
  memory 0x200c (word 2): 7f7fffff (3.4028235e38), expected 7f800000 (inf)
  gds 0x4 (word 1): 00000002, expected 00000000
  image 0x3000, mip 1, word 0: 00000004, expected 00000003"
    );

    state.write(0x1000, &[9; 12]);
    assert!(request.check(&state).unwrap().unwrap_err().to_string().ends_with("\n  and 8 more"));
}

#[test]
fn an_error_names_the_place_and_the_cause() {
    let memory = |address: &str, words: &str| json!({ "address": address, "words": words });
    let image = |field: &str, value: Value| {
        let mut image = full()["images"][0].clone();
        image[field] = value;
        json!({ "images": [image] })
    };
    let half = "0*20000000";
    #[rustfmt::skip]
    let cases = [
        (json!({ "version": 2, "new": 0 }), "not supported yet: version 2"),
        (json!({ "version": 0 }), "version: expected 1, not 0"),
        (json!({ "isa": "rdna3" }), "isa: `rdna3` is not one of: gcn2, gcn2-neo, rdna2"),
        (json!({ "isa": 2 }), "isa: invalid type: integer `2`"),
        (json!({ "stage": null }), "stage: invalid type: null"),
        (json!({ "dispach": 0 }), "unknown field `dispach`, expected one of"),
        (json!({ "compute": { "x-a": 0 } }), "compute.x-a: unknown field"),
        (json!({ "compute": {} }), "compute: missing field `threads`"),
        (json!({ "wave_size": 16 }), "wave_size: a wave has 32 or 64 lanes, not 16"),
        (json!({ "dispatch": [1, -1, 1] }), "dispatch[1]: invalid type: integer `-1`"),
        (json!({ "dispatch": [1, 1, 1, 1] }), "dispatch: expected 3 values, not 4"),
        (json!({ "float_mode": 256 }), "float_mode: invalid value: integer `256`, expected an unsigned 8-bit"),
        (json!({ "code_address": "1f000" }), "code_address: invalid value: string \"1f000\""),
        (json!({ "code": "" }), "code: it has no words"),
        (json!({ "code": "0*2 123456789" }), "code: word 2, `123456789`, is not 1 to 8 hex digits"),
        (json!({ "code": "+1" }), "code: word 0, `+1`, is not"),
        (json!({ "code": "1*x" }), "code: word 0, `1*x`, has a bad repeat count"),
        (json!({ "gds": "????????" }), "gds: word 0, `????????`, is a wildcard outside `expect`"),
        (json!({ "gds": "0*16385" }), "gds: 16385 words are past the limit of 16384"),
        (json!({ "user_data": "0*33" }), "user_data: 33 words are past the limit of 32"),
        (json!({ "memory": [memory("0", "0*4000000000")] }), "memory[0].words: word 0, `0*4000000000`, goes past the limit"),
        (json!({ "memory": [memory("0", half), memory("0x10000000", half)] }), "code and memory: 40000001 words are past"),
        (json!({ "memory": [memory("2", "0")] }), "memory[0].address: 0x2 is not a multiple of 4"),
        (json!({ "memory": [memory("0xfffffffffffffffc", "0 0")] }), "memory[0].address: the words at 0xfffffffffffffffc go past"),
        (json!({ "memory": [memory("4", "0"), memory("0", "0 0")] }), "memory[0]: 0x4 overlaps memory[1], at 0x0..0x8"),
        (json!({ "memory": [memory("0x10000", "0")] }), "memory[0]: 0x10000 overlaps code"),
        (image("address", json!(16)), "images[0].address: 0x10 is not a multiple of 256"),
        (image("format", json!("RGBA8")), "images[0].format: `RGBA8` is not"),
        (image("size", json!([4, 0, 1])), "images[0].size: [4, 0, 1] is not from"),
        (image("layers", json!(0)), "images[0].layers: 0 is not from"),
        (image("mips", json!(["0 0", "0", "0"])), "images[0].mips: this size has 1 to 2 levels, not 3"),
        (image("format", json!("BC7_SRGB_BLOCK")), "images[0].mips[0]: the level has 8 words, but 2 are given"),
        (json!({ "expect": { "memory": [memory("0", "0")] } }), "expect.memory[0]: 0x0..0x4 is not all in `memory`"),
        (json!({ "expect": { "images": [{ "address": 0, "mips": [] }] } }), "expect.images[0]: `images` has nothing at 0x0"),
    ];
    for (fields, start) in cases {
        let message = parse(fields).unwrap_err().to_string();
        assert!(message.starts_with(start), "`{message}` does not start with `{start}`");
    }
}

#[test]
fn broken_json_differs_from_other_json() {
    let error = |text: &str| Request::parse(text.as_bytes()).unwrap_err();
    assert_eq!(error(r#"{"name": "package"}"#), RequestError::NotARequest);
    assert_eq!(error("[1]"), RequestError::NotARequest);
    assert_eq!(
        error("{\n\"isa\": \"gc").to_string(),
        "bad JSON: EOF while parsing a string at line 2 column 10"
    );
    assert!(
        error(r#"{"code": "0", "code": "1"}"#).to_string().starts_with("duplicate field `code`")
    );
}
