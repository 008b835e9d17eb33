//! The command, as a user meets it.

mod batch;
mod bench_gpu;
mod debugging;
mod files;
mod replay;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Map, Value, json};
use tempfile::TempDir;

const SAXPY: &str = include_str!("../../examples/requests/saxpy.gcn2.json");
const COLLATZ: &str = include_str!("../../examples/requests/collatz.rdna2.json");
const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();

/// A working directory that starts with `saxpy.json` and `collatz.json`.
struct Desk(TempDir);

struct Printed {
    out: String,
    err: String,
}

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.put("saxpy.json", SAXPY);
        desk.put("collatz.json", COLLATZ);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Writes saxpy with some fields replaced, or removed for null.
    fn put_variant(&self, name: &str, changes: Value) {
        let mut fields: Map<_, _> = SAXPY.parse().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        self.put(name, &Value::from(fields).to_string());
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn files_in(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let files = entries.map(walkdir::DirEntry::into_path).filter(|path| path.is_file());
        files
            .map(|path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"))
            .collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    #[track_caller]
    fn exits(&self, expected: i32, arguments: &str) -> Printed {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(expected), "wavelift {arguments}\n{out}{err}");
        Printed { out, err }
    }

    #[track_caller]
    fn json(&self, expected: i32, arguments: &str) -> Value {
        self.exits(expected, arguments).out.parse().unwrap()
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn direct3d_containers_are_known_by_their_content() {
    let (desk, shader) = (Desk::new(), include_bytes!("../dxbc/shaders/classes.ps_5_0.dxbc"));
    desk.put("in/notes.o", "no shader");
    for name in ["a.cso", "b.o", "c.bin", "d"] {
        fs::write(desk.path("in").join(name), shader).unwrap();
    }
    desk.exits(0, "compile in -o out");
    assert_eq!(desk.files_in("out"), ["a.spv", "b.spv", "c.spv", "d.spv"]);
    let listing = include_str!("../dxbc/shaders/classes.ps_5_0.asm");
    assert_eq!(desk.exits(0, "disasm in/b.o").out, listing);

    let facts = desk.exits(0, "inspect in/a.cso").out;
    assert_has(&facts, "resource cb1: Instances, 272 bytes");
    assert_has(&facts, "32: uint which");

    fs::write(desk.path("old.cso"), [0, 3, 0xff, 0xff, 0xff, 0xff, 0, 0]).unwrap();
    assert_has(&desk.exits(1, "compile old.cso -o old.spv").err, "Direct3D 9");
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::new();
    for (arguments, cause) in [
        ("", "Usage:"),
        ("compile saxpy.json", "--output"),
        ("compile saxpy.json -o out --target ps4", "desktop"),
        ("compile saxpy.json -o saxpy.json", "is also the input"),
        ("run saxpy.json --image saxpy.json", "is also the input"),
        ("compile saxpy.json collatz.json -o -", "one input file"),
        ("compile . -o saxpy.json", "need a folder"),
        ("run saxpy.json --subgroup-size 24", "4, 8, 16, 32, 64, 128"),
        ("run saxpy.json --on vulkan --target desktop", "the device is the target"),
        ("run saxpy.json --device llvmpipe", "--on vulkan"),
        ("disasm saxpy.json collatz.json", "unexpected argument"),
    ] {
        assert_has(&desk.exits(2, arguments).err, cause);
    }
    assert_eq!(desk.files_in("."), ["collatz.json", "saxpy.json"]);
    assert_eq!(desk.get("saxpy.json"), SAXPY.as_bytes());
}

#[test]
fn a_file_that_cannot_be_used_exits_with_1() {
    let desk = Desk::new();
    desk.put("package.json", "{}");
    desk.put("empty.bin", "");
    desk.put("game.log", "started\n");
    desk.put("escape.json", r#"{"isa": "gcn2", "\u001b[31m": 0}"#);
    desk.put("cut.json", &SAXPY[..100]);
    desk.put_variant("garbage.json", json!({ "code": "ffffffff" }));
    for command in ["run", "replay", "disasm", "inspect", "bench", "compile -o out.spv"] {
        for (file, cause) in [
            ("missing.json", "os error 2"),
            ("package.json", "not a request"),
            ("empty.bin", "the file is empty"),
            ("cut.json", "bad JSON"),
            ("game.log", "no request and no payload"),
            ("escape.json", r"\u{1b}[31m"),
            ("garbage.json", "at 0x0"),
        ] {
            let err = desk.exits(1, &format!("{command} {file}")).err;
            assert_has(&err, &format!("error: {file}: "));
            assert_has(&err, cause);
        }
    }
}

#[test]
fn one_input_goes_to_a_file_or_into_a_folder() {
    let desk = Desk::new();
    fs::create_dir(desk.path("out")).unwrap();
    for output in ["out", "out/named", "out/new/", "out/ --emit spirv-asm", "out --emit ir"] {
        assert_eq!(desk.exits(0, &format!("compile saxpy.json -o {output}")).out, "");
    }
    let files = ["named", "new/saxpy.spv", "saxpy.ir", "saxpy.spv", "saxpy.spvasm"];
    assert_eq!(desk.files_in("out"), files);
    assert!(desk.get("out/named").starts_with(&SPIRV_MAGIC));
    assert_eq!(desk.get("out/named"), desk.get("out/saxpy.spv"));
}

#[test]
fn a_folder_keeps_its_shape_and_carries_on_past_failures() {
    let desk = Desk::new();
    desk.put("in/a.cs.json", SAXPY);
    desk.put("in/broken.json", &SAXPY[..100]);
    desk.put("in/deep/a.cs.json", COLLATZ);
    desk.put("in/package.json", "{}");
    desk.put("in/README.md", "# Dumps");
    let err = desk.exits(1, "compile in saxpy.json -o out").err;
    assert_has(&err, "broken.json: bad JSON");
    assert_has(&err, "3 compiled, 1 failed");
    assert_eq!(desk.files_in("out"), ["a.cs.spv", "deep/a.cs.spv", "saxpy.spv"]);
    assert_has(&desk.exits(1, "compile out -o again").err, "no shader");
}

#[test]
fn a_name_clash_stops_before_anything_is_written() {
    let desk = Desk::new();
    desk.put("in/saxpy.json", COLLATZ);
    desk.put("other/collatz.json", "{}");
    assert_has(
        &desk.exits(2, "compile collatz.json saxpy.json in -o out").err,
        "would be written to",
    );
    assert!(!desk.path("out").exists());
    desk.exits(0, "compile collatz.json other -o out");
}

#[test]
fn a_failure_leaves_the_old_output() {
    let desk = Desk::new();
    desk.put("out/old.spv", "old");
    desk.put_variant("garbage.json", json!({ "code": "ffffffff" }));
    desk.exits(1, "compile garbage.json -o out/old.spv");
    assert_eq!(desk.get("out/old.spv"), b"old");
    desk.exits(0, "compile saxpy.json -o out/old.spv");
    assert!(desk.get("out/old.spv").starts_with(&SPIRV_MAGIC));
    assert_eq!(desk.files_in("out"), ["old.spv"]);
}

#[test]
fn a_dump_without_descriptors_gets_the_default_key() {
    let desk = Desk::new();
    desk.put_variant("dump.json", json!({ "memory": null, "expect": null }));
    assert_has(&desk.exits(0, "compile dump.json -o dump.spv").err, "using the default key");
    assert!(desk.get("dump.spv").starts_with(&SPIRV_MAGIC));
    assert_has(&desk.exits(1, "run dump.json").err, "cannot resolve");
}

#[test]
fn text_goes_to_standard_output() {
    let desk = Desk::new();
    let emit = |flags| desk.exits(0, &format!("compile collatz.json -o - --emit {flags}")).out;
    assert_has(&emit("lifted-ir"), "user_data[0]");
    assert_has(&emit("ir"), "store[buffer0]");
    assert!(!emit("spirv-asm").contains("OpGroupNonUniform"));
    assert_has(&emit("spirv-asm --force-waves"), "OpGroupNonUniform");
    assert_has(&desk.exits(0, "disasm collatz.json").out, "v_mad_u32_u24 v1, v1, 3, 1");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    for arguments in ["disasm saxpy.json", "run saxpy.json --json", "compile . -o out"] {
        let (_, pipe) = std::io::pipe().unwrap();
        let status =
            desk.command(arguments).stderr(pipe.try_clone().unwrap()).stdout(pipe).status();
        assert!(status.unwrap().success(), "{arguments}");
    }
}

#[test]
fn run_shows_the_differing_words_and_sums_up() {
    let desk = Desk::new();
    let wrong = json!({ "memory": [{ "address": "0x3000", "words": "42c80000 1" }] });
    desk.put_variant("wrong.json", json!({ "expect": wrong }));
    desk.put_variant("open.json", json!({ "expect": null }));
    desk.put_variant("idle.json", json!({ "dispatch": null }));
    let Printed { out, err } = desk.exits(1, "run wrong.json idle.json open.json collatz.json");
    insta::assert_snapshot!(err + &out, @r"
    error: wrong.json: 1 word differs
      memory 0x3004 (word 1): 42cd0000, expected 00000001
    error: idle.json: the request has no `dispatch`, so it can only be compiled
    open.json: ran; it has no `expect` to check
    collatz.json: passed
    2 passed, 2 failed
    ");
}

#[test]
fn the_state_that_run_prints_serves_as_expect() {
    let desk = Desk::new();
    let state = desk.json(0, "run saxpy.json --json");
    assert_has(state["memory"][2]["words"].as_str().unwrap(), "42c80000 42cd0000");
    desk.put_variant("again.json", json!({ "expect": state }));
    let both = desk.json(1, "run again.json missing.json --json --subgroup-size 4");
    assert_eq!(both[0], json!({ "file": "again.json", "error": null, "state": state }));
    assert!(both[1]["error"].is_string() && both[1]["state"].is_null());
}

#[test]
fn the_step_limit_names_the_instruction() {
    let err = Desk::new().exits(1, "run collatz.json --max-steps 2000").err;
    assert_has(&err, "stopped at 0x");
    assert_has(&err, "limit of 2000 steps");
}

#[test]
fn vulkan_never_falls_back_to_the_interpreter() {
    let printed = Desk::new().exits(1, "run saxpy.json --on vulkan --device no-such-device");
    assert_eq!(printed.out, "");
}

#[test]
fn inspect_shows_the_bindings_and_their_sources() {
    let desk = Desk::new();
    let facts = desk.json(0, "inspect saxpy.json --json");
    let module = &facts["modules"][0];
    assert_eq!((&facts["isa"], &module["strategy"]), (&json!("gcn2"), &json!("lane")));
    assert_eq!([0, 1].map(|at| &module["bindings"][at]["written"]), [false, true]);
    assert_has(&desk.exits(0, "inspect saxpy.json").out, "set 0, binding 1: buffer, written");
    assert!(module["bindings"][1]["descriptors"][0]["words"].is_array());
}

#[test]
fn bench_prints_one_array() {
    let desk = Desk::new();
    desk.exits(0, "compile saxpy.json -o saxpy.spv");
    let rows = desk.json(1, "bench saxpy.json missing.json collatz.json --json");
    assert_eq!(rows.as_array().unwrap().len(), 2);
    assert_eq!((&rows[1]["file"], &rows[1]["instructions"]), (&json!("collatz.json"), &json!(16)));
    assert_eq!(rows[0]["spirv_words"], desk.get("saxpy.spv").len() / 4);
    assert!(rows[0]["compile_ns"].is_u64() && rows[0]["resolve_ns"].is_u64());
}

/// A pixel shader whose red is its first input, drawn into two pixels.
fn gradient(expect: Value) -> String {
    let request = json!({
        "isa": "rdna2", "stage": "pixel",
        "code": "befc0300 c8080000 c8090001 7e060280 7e0802f2 f800180f 04030302 bf810000",
        "draw": { "size": [2, 1], "params": [[[0, 0, 0, 0], [1.6, 0, 0, 0], [0, 0, 0, 0]]] },
        "expect": expect,
    });
    request.to_string()
}

#[test]
fn a_draw_is_checked_printed_and_saved() {
    let desk = Desk::new();
    let words = "3e4ccccd 0 0 3f800000 3f19999a 0 0 3f800000";
    desk.put(
        "a.json",
        &gradient(json!({ "targets": [{ "index": 0, "words": words, "tolerance": 1e-6 }] })),
    );
    let state = desk.json(0, "run a.json --json --image a.png");
    desk.put("b.json", &gradient(state));
    desk.exits(0, "run b.json");

    let mut picture =
        png::Decoder::new(std::io::Cursor::new(desk.get("a.png"))).read_info().unwrap();
    let mut pixels = [0; 8];
    picture.next_frame(&mut pixels).unwrap();
    assert_eq!(pixels, [51, 0, 0, 255, 153, 0, 0, 255]);

    desk.put("c.json", &gradient(json!({ "targets": [{ "index": 0, "words": "???????? 5" }] })));
    assert_has(&desk.exits(1, "run c.json").err, "targets[0], word 1: 00000000, expected 00000005");
    assert_has(
        &desk.exits(1, "run a.json --image d.png --image-target 3").err,
        "no such colour target",
    );
    desk.exits(2, "run a.json b.json --image d.png");
    desk.exits(2, "compile a.json -o a.spv --check-pipeline --target desktop");
}
