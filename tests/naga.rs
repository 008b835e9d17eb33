//! Modules for the targets other than Vulkan, as outside compilers, Chromium and wgpu judge them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use wavelift::{
    BindingKind, ComputeState, ErrorKind, Feature, Isa, Language, Module, NoMemory, Options,
    Program, Stage, StageState, Strategy, Target, WaveSize, dxbc,
};

/// Gives what a program prints, to both streams, and whether it succeeded.
fn call(command: &mut Command) -> (String, bool) {
    let output = command.current_dir(env!("CARGO_MANIFEST_DIR")).output();
    let output =
        output.unwrap_or_else(|error| panic!("{command:?} (scripts/test.sh installs it): {error}"));
    (
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        output.status.success(),
    )
}

fn wavelift(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
    command.args(arguments.split_whitespace());
    command
}

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("tests/dxbc/shaders/{name}.dxbc")).unwrap()
}

fn options(target: &str) -> Options {
    Options::new(Target::named(target).unwrap())
}

/// Compiles every fixture. Just a few must fail, each for want of its feature.
fn compile_fixtures(language: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let inputs = "examples/requests tests/dxbc/rules tests/dxbc/shaders";
    let (printed, _) =
        call(wavelift(&format!("compile {inputs} --emit {language} -o")).arg(folder.path()));
    let errors: Vec<_> = printed.lines().filter(|line| line.starts_with("error")).collect();
    let mut refused =
        vec![("doubles.json", "shaderFloat64"), ("clamped_levels.ps", "a sample of depths")];
    refused.extend(match language {
        "hlsl" => &[("ordered.ps", "fragmentShaderPixelInterlock")][..],
        _ => &[("ordered.ps", "descriptorIndexing"), ("classes.ps", "descriptorIndexing")],
    });
    for (file, feature) in &refused {
        assert!(
            errors.iter().any(|it| it.contains(file) && it.contains(feature)),
            "{file}: {errors:#?}"
        );
    }
    assert_eq!(errors.len(), refused.len(), "{errors:#?}");
    folder
}

/// The stage of a fixture, as glslang names it. A plain function is in a compute shader's text.
fn stage_of(text: &str) -> &'static str {
    let heading = text.lines().next().unwrap();
    let has = |words: [&str; 2]| words.iter().any(|word| heading.contains(word));
    if has([" ps_", " pixel "]) {
        "frag"
    } else if has([" vs_", " vertex "]) {
        "vert"
    } else {
        "comp"
    }
}

#[test]
fn chromium_accepts_the_wgsl() {
    let folder = compile_fixtures("wgsl");
    // SwiftShader lacks the optional feature `primitive-index`.
    fs::remove_file(folder.path().join("evaluate.ps_5_0.wgsl")).unwrap();
    let (printed, passed) = call(
        Command::new("scripts/browser.sh").arg("tests/browser/compile.js").args(files_in(&folder)),
    );
    assert!(passed, "{printed}");
}

#[test]
fn glslang_accepts_the_glsl() {
    let folder = compile_fixtures("glsl");
    for path in files_in(&folder) {
        let stage = stage_of(&fs::read_to_string(&path).unwrap());
        fs::rename(&path, path.with_extension(stage)).unwrap();
    }
    let (printed, passed) = call(Command::new("glslangValidator").args(files_in(&folder)));
    assert!(passed, "{printed}");
}

#[test]
fn glslang_accepts_the_hlsl() {
    let folder = compile_fixtures("hlsl");
    for path in files_in(&folder) {
        let mut text = fs::read_to_string(&path).unwrap();
        // Microsoft's compiler takes these uses of arrays, and glslang does not.
        if ["])0;", "typedef"].iter().any(|construct| text.contains(construct)) {
            continue;
        }
        if !text.contains(" main(") {
            text += "[numthreads(1, 1, 1)] void main() {}";
            fs::write(&path, &text).unwrap();
        }
        let arguments = ["-D", "-V", "-Od", "-e", "main", "-S", stage_of(&text), "-o"];
        let (printed, passed) = call(
            Command::new("glslangValidator")
                .args(arguments)
                .arg(path.with_extension("spv"))
                .arg(&path),
        );
        assert!(passed, "{printed}");
    }
}

#[test]
fn naga_writes_metal() {
    let folder = compile_fixtures("msl");
    let text = fs::read_to_string(folder.path().join("blur.metal")).unwrap();
    assert!(text.contains("kernel void main_(") && text.contains("[[texture(1)]]"), "{text}");
}

#[test]
fn wgpu_gives_what_the_requests_expect() {
    let requests = [files_in("examples/requests"), files_in("tests/dxbc/rules")].concat();
    let (printed, passed) = call(wavelift("run --on wgpu").args(requests));
    assert!(passed, "{printed}");
}

/// A PS5 compute shader whose user data is one buffer of `words`. Gives its strategy, and what
/// tests/browser/run.js needs to dispatch it.
fn dispatch(
    folder: &Path,
    name: &str,
    code: &[u32],
    threads: u32,
    words: usize,
    subgroup_size: u32,
) -> (Strategy, Value) {
    let mut state = ComputeState::new([threads, 1, 1]);
    state.group_id = [true, false, false];
    let mut program = Program::new(Isa::Rdna2, code, StageState::Compute(state));
    (program.wave_size, program.user_data_count) = (WaveSize::Wave32, 4);
    let (user_data, mut options) =
        ([0x2000, 4 << 16, words as u32, 0x0101_6fac], options("webgpu"));
    options.target.subgroup_size = subgroup_size;
    let made = wavelift::recompile(&program, &user_data, &NoMemory, &options).unwrap();
    let module = &made.modules[0];
    fs::write(folder.join(name), module.text(Language::Wgsl).unwrap()).unwrap();

    let contents = |binding: &wavelift::Binding| match binding.kind {
        BindingKind::Constants => module.constants().overflow(&made.draw).collect(),
        _ => vec![0; words],
    };
    let bindings: Vec<Vec<u32>> = module.bindings().iter().map(contents).collect();
    let written = module.bindings().iter().position(|binding| binding.written);
    let groups = words as u32 / threads;
    (
        module.strategy(),
        json!({ "name": name, "groups": groups, "bindings": bindings, "written": written }),
    )
}

/// Each wave counts the rounds until its lanes, which start at their thread's id, have all counted
/// down to zero. Each thread stores that plus the id of lane 5.
const ROUNDS: [u32; 12] = [
    0xd760_0006,
    0x0001_0b00, // v_readlane_b32 s6, v0, 5
    0x7e02_0300, //              v_mov_b32 v1, v0
    0x8006_8106, //      again:  s_add_u32 s6, s6, 1
    0x4a02_02c1, //              v_add_nc_u32 v1, -1, v1
    0x7d02_0280, //              v_cmp_lt_i32 vcc_lo, 0, v1
    0xbf87_fffc, //              s_cbranch_vccnz again
    0x7e04_0206, //              v_mov_b32 v2, s6
    0xe070_2000,
    0x8000_0200, // buffer_store_dword v2, v0, s[0:3], 0 idxen
    0xbf81_0000,
    0xbf81_0000, // s_endpgm
];

#[test]
fn chromium_runs_a_ps5_compute_shader_and_draws_with_direct3d_shaders() {
    let folder = TempDir::new().unwrap();
    let request: Value =
        serde_json::from_slice(&fs::read("examples/requests/collatz.rdna2.json").unwrap()).unwrap();
    let hex = |text: &Value| -> Vec<u32> {
        text.as_str()
            .unwrap()
            .split(' ')
            .map(|word| u32::from_str_radix(word, 16).unwrap())
            .collect()
    };
    let (strategies, dispatches): (Vec<_>, Vec<_>) = [
        dispatch(folder.path(), "collatz.wgsl", &hex(&request["code"]), 16, 32, 0),
        dispatch(folder.path(), "one-wave.wgsl", &ROUNDS, 32, 32, 0),
        dispatch(folder.path(), "two-waves.wgsl", &ROUNDS, 64, 64, 0),
        dispatch(folder.path(), "subgroups.wgsl", &ROUNDS, 64, 64, 4),
    ]
    .into_iter()
    .unzip();
    assert_eq!(
        strategies,
        [Strategy::Lane, Strategy::Emulated, Strategy::Emulated, Strategy::Packed]
    );
    fs::write(folder.path().join("dispatches.json"), json!(dispatches).to_string()).unwrap();
    for module in
        dxbc::link(&[&fixture("cover.vs_5_0"), &fixture("colour.ps_4_0")], &options("webgpu"))
            .unwrap()
    {
        fs::write(
            folder.path().join(format!("{}.wgsl", module.stage())),
            module.text(Language::Wgsl).unwrap(),
        )
        .unwrap();
    }

    let (printed, passed) = call(
        Command::new("scripts/browser.sh").arg("tests/browser/run.js").args(files_in(&folder)),
    );
    assert!(passed, "{printed}");
    let lines: Vec<Vec<u32>> = printed
        .lines()
        .map(|line| line.split(',').map(|it| it.parse().expect(line)).collect())
        .collect();
    let (first, second) = ([5 + 31; 32], [37 + 63; 32]);
    let picture = [[1, 2, 3, 0], [1, 2, 3, 0], [1, 2, 3, 0], [9; 4]].concat();
    let both = [first, second].concat();
    assert_eq!(
        lines,
        [hex(&request["expect"]["memory"][0]["words"]), first.into(), both.clone(), both, picture]
    );
}

#[test]
fn a_name_in_the_reflection_stays_a_name() {
    let (plain, old) = (fixture("cover.vs_5_0"), b"Placement");
    let at = plain.windows(old.len()).position(|window| window == old).unwrap();
    for (new, identifier) in
        [(b"a;}*/\n#b\xff", "cb0_a_b"), (b"__LINE__ ", "cb0_LINE"), (b"/*\\\n\"'*/ ", "cb0")]
    {
        let mut bytes = plain.clone();
        bytes[at..at + old.len()].copy_from_slice(new);
        for (target, language) in
            [("webgpu", Language::Wgsl), ("d3d12", Language::Hlsl), ("metal", Language::Msl)]
        {
            let [before, after] = [&plain, &bytes].map(|bytes| {
                let text = dxbc::compile(bytes, &options(target)).unwrap().text(language).unwrap();
                text.split_once('\n').unwrap().1.replace("cb0_ ", "cb0 ").replace('_', "")
            });
            assert_eq!(after, before.replace("cb0Placement", &identifier.replace('_', "")));
        }
    }
}

#[test]
fn a_geometry_shader_is_a_function_that_gives_its_strips() {
    let module: Module = dxbc::compile(&fixture("dashes.gs_4_0"), &options("webgpu")).unwrap();
    assert_eq!((module.stage(), module.naga().unwrap().entry_points.len()), (Stage::Geometry, 0));
    let folder = TempDir::new().unwrap();
    let caller = "
        @group(0) @binding(0) var<storage, read_write> words: array<u32>;
        @compute @workgroup_size(1) fn main() {
            var input: GeometryInput;
            input.vertices[0].locations[0].x = 10;
            let output = geometry(input);
            for (var at = 0u; at < output.count; at++) {
                words[2 * at] = u32(output.vertices[at].position.x);
                words[2 * at + 1] = output.vertices[at].continues_strip;
            }
        }";
    fs::write(folder.path().join("dashes.wgsl"), module.text(Language::Wgsl).unwrap() + caller)
        .unwrap();
    let dispatches =
        json!([{ "name": "dashes.wgsl", "groups": 1, "bindings": [vec![0; 8]], "written": 0 }]);
    fs::write(folder.path().join("dispatches.json"), dispatches.to_string()).unwrap();
    let (printed, _) = call(
        Command::new("scripts/browser.sh").arg("tests/browser/run.js").args(files_in(&folder)),
    );
    assert_eq!(printed, "10,0,11,1,12,0,13,1\n");
}

#[test]
fn a_form_must_fit_its_target() {
    let module = dxbc::compile(&fixture("colour.ps_4_0"), &Options::default()).unwrap();
    assert!(module.naga().is_none());
    assert_eq!(module.text(Language::Wgsl).unwrap_err().kind(), ErrorKind::Invalid);
    let compile = |flags| {
        call(&mut wavelift(&format!("compile tests/dxbc/shaders/colour.ps_4_0.dxbc -o - {flags}")))
    };
    assert!(compile("--target webgpu").0.contains("@fragment"));
    assert!(compile("--target desktop --emit wgsl").0.contains("`--target webgpu` does"));
    assert!(compile("--target metal --emit spirv-asm").0.contains("`--target desktop` does"));
}

#[test]
fn the_last_binding_numbers_leave_room_for_more() {
    for below_the_last in 0..8 {
        let mut options = options("d3d12");
        options.direct3d.first_bindings = [u32::MAX - below_the_last; 4];
        let module = dxbc::compile(&fixture("classes.ps_5_0"), &options).unwrap();
        let places: std::collections::HashSet<_> =
            module.bindings().iter().map(|binding| (binding.set, binding.number)).collect();
        assert_eq!(places.len(), module.bindings().len());
    }
}

#[test]
fn no_language_asks_for_residency_whatever_the_target_says() {
    for name in Target::PORTABLE_NAMES {
        let mut options = options(name);
        let features = &mut options.target.graphics.features;
        *features = features.with(Feature::SparseResidency, true);
        let module = dxbc::compile(&fixture("buffer_range.cs_5_1"), &options).unwrap();
        assert!(!module.features().contains(Feature::SparseResidency));
    }
}

#[test]
fn only_wgsl_has_arrays_of_buffers() {
    let module = dxbc::compile(&fixture("buffer_range.cs_5_1"), &options("wgpu")).unwrap();
    assert!(module.text(Language::Wgsl).unwrap().contains("binding_array"));
    for language in [Language::Msl, Language::Hlsl, Language::Glsl] {
        assert_eq!(module.text(language).unwrap_err().kind(), ErrorKind::MissingFeature);
    }
}

#[test]
fn wgpu_gives_up_on_an_endless_loop() {
    let folder = TempDir::new().unwrap();
    let mut request: Value = include_str!("../examples/requests/saxpy.gcn2.json").parse().unwrap();
    // A store, and a branch back to it.
    request["code"] = "e0700000 80000000 bf82fffd".into();
    request["user_data"] = "2000 0 10 27fac".into();
    request["memory"] = json!([{ "address": "0x2000", "words": "0*4" }]);
    request["expect"] = json!({});
    let path = folder.path().join("endless.json");
    fs::write(&path, request.to_string()).unwrap();
    let (printed, passed) = call(wavelift("run --on wgpu --timeout 1").arg(path));
    assert!(!passed && printed.contains("did not finish within 1s"), "{printed}");
}
