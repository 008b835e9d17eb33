//! Files as people save them, and what the command says of those that it cannot use.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{COLLATZ, Desk, SAXPY, assert_has};

const PAYLOAD: &str = include_str!("../payloads/compute-v64.req");
const DXBC: &[u8] = include_bytes!("../dxbc/shaders/colour.ps_4_0.dxbc");
const DUMP: &str = "cs_0x00000000deadbeef_0.bin";

fn code_of(request: &str) -> Vec<u32> {
    let request: Value = request.parse().unwrap();
    let words = request["code"].as_str().unwrap().split_whitespace();
    words.map(|word| u32::from_str_radix(word, 16).unwrap()).collect()
}

fn dump_of(request: &str) -> Vec<u8> {
    code_of(request).into_iter().flat_map(u32::to_le_bytes).collect()
}

/// As Notepad and PowerShell write it, with and without a byte-order mark.
fn saved_on_windows(text: &str) -> [Vec<u8>; 4] {
    let text = format!("{}\r\n", text.replace('\n', "\r\n"));
    let marked = format!("\u{feff}{text}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.into(), text.into()]
}

impl Desk {
    #[track_caller]
    fn module_of(&self, name: &str, bytes: &[u8]) -> Vec<u8> {
        fs::write(self.path(name), bytes).unwrap();
        self.exits(0, &format!("compile {name} -o out.spv"));
        self.get("out.spv")
    }

    #[track_caller]
    fn refusal_of(&self, name: &str, bytes: &[u8]) -> String {
        fs::write(self.path(name), bytes).unwrap();
        self.exits(1, &format!("compile {name} -o out.spv")).err
    }
}

#[test]
fn text_from_windows_reads_like_clean_text_under_any_name() {
    let desk = Desk::new();
    let mut request: Value = SAXPY.parse().unwrap();
    request["code"] =
        code_of(SAXPY).iter().map(|word| format!("0x{word:08X}, ")).collect::<String>().into();
    let lines = PAYLOAD.trim().as_bytes().chunks(76).map(|line| str::from_utf8(line).unwrap());
    for (clean, text, names) in [
        (SAXPY, format!("{request:#}"), ["a.JSON", "a.txt"]),
        (PAYLOAD, lines.collect::<Vec<_>>().join("\n"), ["a.req", "a.txt"]),
    ] {
        let expected = desk.module_of(names[0], clean.as_bytes());
        for bytes in saved_on_windows(&text) {
            assert!(names.iter().all(|name| desk.module_of(name, &bytes) == expected));
        }
    }
}

#[test]
fn padding_after_a_binary_changes_nothing() {
    let desk = Desk::new();
    for (name, bytes) in [(DUMP, dump_of(SAXPY)), ("a.cso", DXBC.into())] {
        let expected = desk.module_of(name, &bytes);
        for padding in [&[0; 4093][..], &[0xcd; 64], b"\r\n"] {
            assert!(desk.module_of(name, &[&bytes, padding].concat()) == expected, "{name}");
        }
    }
}

#[test]
fn a_truncated_file_is_called_so() {
    let (desk, dump) = (Desk::new(), dump_of(SAXPY));
    let payload = BASE64_STANDARD.encode(&BASE64_STANDARD.decode(PAYLOAD.trim()).unwrap()[..60]);
    let past_the_end = format!("at {:#x}: execution runs past the last word", dump.len() - 4);
    for (name, bytes, cause) in [
        ("a.json", &SAXPY.as_bytes()[..100], "EOF while parsing a string at line"),
        ("a.req", payload.as_bytes(), "cut short or damaged: its 60 bytes end in the shader"),
        ("a.cso", &DXBC[..200], "cut short or damaged: it has 200 bytes, but refers to 452"),
        (DUMP, &dump[..dump.len() - 4], &past_the_end),
    ] {
        assert_has(&desk.refusal_of(name, bytes), cause);
    }
}

#[test]
fn a_mistyped_field_is_named_with_its_line() {
    let mistyped = SAXPY.replace("\"threads\"", "\"thraeds\"");
    let line = 1 + mistyped.lines().position(|line| line.contains("thraeds")).unwrap();
    for bytes in saved_on_windows(&mistyped) {
        let refusal = Desk::new().refusal_of("a.json", &bytes);
        assert_has(&refusal, "compute.thraeds: unknown field `thraeds`, expected one of `threads`");
        assert_has(&refusal, &format!("at line {line} column"));
    }
}

#[test]
fn code_for_another_instruction_set_is_recognised() {
    let desk = Desk::new();
    desk.put_variant("a.json", json!({ "isa": "rdna2" }));
    let refusal = desk.exits(1, "run a.json").err;
    assert_has(&refusal, "starts no rdna2 instruction");
    assert_has(&refusal, "decodes as gcn2, so `isa` may be wrong");

    let refusal = desk.refusal_of(DUMP, &dump_of(COLLATZ));
    assert_has(&refusal, "decodes as rdna2, so `--isa` may be wrong");

    let words = DXBC.as_chunks().0.iter().map(|&word| format!("{:x} ", u32::from_le_bytes(word)));
    desk.put_variant("a.json", json!({ "code": words.collect::<String>() }));
    assert_has(&desk.exits(1, "run a.json").err, "decodes as dxbc, so `isa` may be wrong");

    desk.put_variant("a.json", json!({ "code": "ffffffff" }));
    assert!(!desk.exits(1, "run a.json").err.contains("decodes as"));
}

#[test]
fn a_file_knows_its_instruction_set_better_than_the_flag() {
    let desk = Desk::new();
    let note = desk.exits(0, "disasm saxpy.json --isa rdna2").err;
    assert_has(&note, "ignoring `--isa`, since the file says gcn2");
    assert_eq!(desk.exits(0, "disasm saxpy.json --isa gcn2").err, "");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_file() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    desk.put("out/old.spv", "old");
    let limited = "trap '' XFSZ; ulimit -f 1; exec \"$0\" compile saxpy.json -o out/old.spv";
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(&desk.0).args(["-c", limited, env!("CARGO_BIN_EXE_wavelift")]);
    assert_has(
        str::from_utf8(&shell.output().unwrap().stderr).unwrap(),
        "cannot write out/old.spv",
    );
    assert_eq!(
        (desk.get("out/old.spv"), desk.files_in("out")),
        ("old".into(), vec!["old.spv".into()])
    );

    fs::set_permissions(desk.path("out/old.spv"), fs::Permissions::from_mode(0o600)).unwrap();
    desk.exits(0, "compile saxpy.json -o out/old.spv");
    assert_eq!(desk.path("out/old.spv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
