//! The three samples were written from the format's description, apart from this reader.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Log;
use crate::request::Request;
use crate::{Joining, Options, Packing, Primitive, StageState};

macro_rules! sample {
    ($name:literal) => {
        (
            include_str!(concat!("../../tests/payloads/", $name, ".req")),
            include_str!(concat!("../../tests/payloads/", $name, ".json")),
        )
    };
}

const SAMPLES: [(&str, &str); 3] =
    [sample!("compute-v64"), sample!("pixel-v27"), sample!("vertex-v2")];

fn read(text: impl AsRef<[u8]>) -> Request {
    Log::new(text.as_ref()).request(1).unwrap_or_else(|error| panic!("{error}"))
}

fn assumed(request: &Request) -> String {
    request.origin().unwrap().assumed.join("; ")
}

fn bytes_of(sample: usize) -> Vec<u8> {
    BASE64_STANDARD.decode(SAMPLES[sample].0.trim()).unwrap()
}

#[test]
fn each_sample_gives_its_twin() {
    for (payload, twin) in SAMPLES {
        let (request, twin) = (read(payload), Request::parse(twin.as_bytes()).unwrap());
        assert_eq!(assumed(&request), "");
        assert_eq!(request.program(), twin.program());
        assert_eq!((request.user_data(), request.state()), (twin.user_data(), twin.state()));
    }
    let pixel = read(SAMPLES[1].0).options(&Options::default()).pipeline.pixel;
    assert_eq!((pixel.col_format, pixel.targets[0].packing), (9, Packing::Unorm10_11_11));
}

#[test]
fn it_is_found_however_it_was_saved() {
    for (payload, _) in SAMPLES {
        let (payload, expected) = (payload.trim(), read(payload).to_json());
        let wrapped = |width, between: &str| {
            let lines = payload.as_bytes().chunks(width).map(|it| str::from_utf8(it).unwrap());
            lines.collect::<Vec<_>>().join(between)
        };
        let texts = [
            format!("\u{feff}{payload}\r\n"),
            format!("[gpu] naïve\nRecompileRequest:\n{payload}\nAborted (core dumped)\n"),
            format!("RecompileRequest:\r\n{}\r\nterminate called\r\n", wrapped(76, "\r\n")),
            format!("> ```\n> {}\n> ```", wrapped(61, "\n> ")),
            format!("    {}\n{payload}", wrapped(64, "\n    ")),
            format!("> RecompileRequest: {}\r\n> {}", &payload[..2], &payload[2..]),
            json!({ "message": format!("RecompileRequest:\n{payload}\nnext") }).to_string(),
            payload.trim_end_matches('=').to_owned(),
        ];
        for text in texts {
            let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
                text.encode_utf16().flat_map(bytes).collect()
            };
            let marked = format!("\u{feff}{text}");
            let forms = [
                text.clone().into_bytes(),
                utf16(&text, u16::to_le_bytes),
                utf16(&marked, u16::to_le_bytes),
                utf16(&marked, u16::to_be_bytes),
            ];
            assert!(forms.iter().all(|bytes| Log::with_payloads(bytes).is_some()));
            for request in forms.map(read) {
                assert_eq!((request.to_json(), assumed(&request)), (expected.clone(), "".into()));
            }
        }
    }
}

#[test]
fn a_log_has_its_payloads_in_order() {
    let log = Log::new(SAMPLES.map(|(payload, _)| payload).join("\n").as_bytes());
    assert_eq!(log.count(), 3);
    assert!(matches!(log.request(2).unwrap().program().state, StageState::Pixel(_)));
    assert_eq!(log.request(4).unwrap_err().to_string(), "it has no payload 4, since its last is 3");
}

#[test]
fn a_short_or_damaged_one_is_refused_or_warned_of() {
    for sample in 0..3 {
        let bytes = bytes_of(sample);
        // The newest version may lack its last byte.
        for length in 0..bytes.len() - 1 {
            match super::read(&bytes[..length], |end| end == length) {
                Ok(request) => assert!(assumed(&request).contains("cut short"), "{length}"),
                Err(error) => assert!(error.to_string().contains("cut short"), "{error}"),
            }
        }
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] = 0xff;
            let is_in_magic = at < 4;
            assert!(super::read(&damaged, |_| true).is_err() || !is_in_magic);
        }
    }
}

#[test]
fn a_fork_or_a_later_version_is_read_as_the_newest() {
    let mut bytes = bytes_of(0);
    let expected = read(SAMPLES[0].0).to_json();
    bytes[7] = 0x80;
    assert_eq!(assumed(&read(BASE64_STANDARD.encode(&bytes))), "");
    bytes[4] = 70;
    bytes.extend([7; 6]);
    let request = read(BASE64_STANDARD.encode(&bytes));
    assert_eq!(request.to_json(), expected);
    assert!(assumed(&request).starts_with("that version 70 is laid out as version 64; that its"));
}

/// Writes a payload's fields.
#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn u8s(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    fn u32s(&mut self, words: &[u32]) -> &mut Self {
        self.u8s(bytemuck::cast_slice(words))
    }

    fn u64(&mut self, number: usize) -> &mut Self {
        self.u8s(&(number as u64).to_le_bytes())
    }

    fn program(&mut self, stage: u8, address: usize, code: &[u32]) -> &mut Self {
        self.u8s(&[stage]).u64(address).u64(code.len()).u32s(code).u64(0).u64(0)
    }

    /// Up to the stage's state.
    fn start(&mut self, version: u32, stage: u8) -> &mut Self {
        self.u32s(&[super::MAGIC, version]).program(stage, 0x1000, &[1, 2]).u32s(&[64, 8]).u64(0)
    }

    /// A device without features, and a layout.
    fn host(&mut self) -> &mut Self {
        self.u8s(&[0; 16 + 8 + 8 + 1 + 20 + 2 + 16])
    }

    fn request(&self) -> Request {
        read(BASE64_STANDARD.encode(&self.0))
    }
}

#[test]
fn the_newest_pixel_state_becomes_registers() {
    let mut w = Writer::default();
    w.start(64, 5).u8s(&[0, 1]).u32s(&[2, 0x401]).u32s(&[7; 31]).u8s(&[0]).u32s(&[0x9106]);
    w.u8s(&[1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]).u8s(&[1, 1, 0, 0, 0, 2, 1]);
    w.u8s(&[4, 9, 0, 0, 0, 0, 0, 0]).u8s(&[0xc6]).u8s(&[0xe4; 7]).u8s(&[0; 8]);
    w.u8s(&[1, 0, 1, 1, 0, 0, 1]).u8s(&[0; 21]).u8s(&[1, 2]).u8s(&[0; 32 + 1 + 16]);
    // Two targets to merge into, of which the first blends.
    w.u8s(&[0]).u32s(&[15]).u8s(&[0; 35]).u8s(&[3]).u8s(&[0; 24 + 14]).u8s(&[0; 41 + 14]);
    w.u32s(&[0, 0]).u8s(&[0]).u64(0).u8s(&[0]).host().u8s(&[0; 1 + 49]);
    let request = w.request();
    assert_eq!(assumed(&request), "that the host merges into the targets");
    let json: Value = request.to_json().parse().unwrap();
    let expected = json!({
        "input_ena": 0x9102,
        "input_addr": 0x9106,
        "lds_bytes": 0,
        "input_cntl": "00000401 00000007",
        "baryc_cntl": 0x102_0000,
        "col_format": 0x94,
        "z_format": 2,
        "db_shader_control": 0x1_4043,
        "targets": [{ "order": [2, 1, 0, 3], "packing": "none" }],
        "dual_source": true,
        "per_sample": true,
    });
    assert_eq!((&json["pixel"], &json["pipeline"]["primitive"]), (&expected, &json!("lines")));
}

#[test]
fn a_mesh_program_gets_its_back_half_and_memory_without_overlaps() {
    let mut w = Writer::default();
    w.start(4, 7).u8s(&[0; 3]).u64(3);
    w.u64(0x1004).u64(8).u32s(&[2, 3]).u64(0x1008).u64(8).u32s(&[3, 4]);
    w.u64(0x3002).u64(7).u8s(&[0, 0, 5, 0, 0, 0, 0]);
    w.host().u8s(&[1]).u32s(&[8]).u64(1).u8s(&[1]).program(4, 0x2000, &[9]).u32s(&[0, 8]).u64(0);
    w.u8s(&[1]).u32s(&[6, 10, 12, 60, 40, 64, 128, 0, 5]).u8s(&[0]);
    w.u64(0x5000).u32s(&[30, 2, 1]).u8s(&[0]);
    let request = w.request();
    assert_eq!(assumed(&request), "a geometry shader that emits at most 6 vertices");
    let json: Value = request.to_json().parse().unwrap();
    let memory = json!([
        { "address": "0x1008", "words": "00000003 00000004" },
        { "address": "0x3004", "words": "00000005" },
    ]);
    assert_eq!((&json["memory"], &json["back"]["code_address"]), (&memory, &json!("0x2000")));
    let StageState::Mesh(state) = request.program().state else { panic!("{json}") };
    assert_eq!((state.group_vertices, state.item_size, state.lds_bytes), (12, 5, 512));
    let assembly = request.options(&Options::default()).pipeline.assembly;
    let found = (assembly.primitive, assembly.joining, assembly.index_bytes);
    assert_eq!(found, (Primitive::Triangles, Joining::Strip, 2));
}
