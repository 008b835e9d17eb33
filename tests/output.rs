//! Pins the modules of the fixtures to the output version, on which caches rely.
//!
//! `WAVELIFT_UPDATE=1 cargo test --test output` records new fixtures, or a new version.
//! `WAVELIFT_UPDATE=unreleased` also accepts changed modules, for a version that no release has.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use wavelift::{
    ComputeState, Isa, NoMemory, OUTPUT_VERSION, Options, Program, SourceFormat, Stage, StageState,
};

const FIXTURES: [&str; 3] = ["examples/requests", "tests/dxbc/rules", "tests/dxbc/shaders"];
const RECORD: &str = "tests/output.txt";

/// A line for each module of each fixture.
fn hashes(root: &Path) -> String {
    let mut lines = String::new();
    for folder in FIXTURES {
        let out = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
        let result = command
            .arg("compile")
            .arg(root.join(folder))
            .arg("-o")
            .arg(out.path())
            .output()
            .unwrap();
        assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        let mut modules: Vec<_> =
            out.path().read_dir().unwrap().map(|it| it.unwrap().path()).collect();
        modules.sort();
        for module in modules {
            let hash = twox_hash::XxHash3_64::oneshot(&std::fs::read(&module).unwrap());
            writeln!(lines, "{hash:016x} {folder}/{}", module.file_stem().unwrap().display())
                .unwrap();
        }
    }
    lines
}

#[test]
fn the_output_changes_only_with_its_version() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (heading, hashes) = (format!("output version {OUTPUT_VERSION}\n"), hashes(root));
    let recorded = std::fs::read_to_string(root.join(RECORD)).unwrap_or_default();

    // A fixture may come or go within a version, but its module may not change.
    let name = |line: &str| line.split_once(' ').map(|(_, name)| name.to_owned());
    let pinned = recorded.strip_prefix(&heading).unwrap_or_default();
    let has_changed =
        |line: &&str| pinned.lines().any(|old| name(old) == name(line) && old != *line);
    let changed: Vec<_> = hashes.lines().filter(has_changed).collect();
    let update = std::env::var_os("WAVELIFT_UPDATE");
    assert!(
        changed.is_empty() || update.as_ref().is_some_and(|it| it == "unreleased"),
        "these have changed: {changed:#?}\nRaise OUTPUT_VERSION. If no release has this one, run \
         `WAVELIFT_UPDATE=unreleased cargo test --test output` instead."
    );

    if update.is_some() {
        return std::fs::write(root.join(RECORD), heading + &hashes).unwrap();
    }
    assert!(pinned == hashes, "{RECORD} is out of date: run this test with WAVELIFT_UPDATE=1");
}

#[test]
fn an_amd_module_says_where_it_comes_from() {
    const NOP_AND_END: [u32; 2] = [0xbf80_0000, 0xbf81_0000];
    let program =
        Program::new(Isa::Rdna2, &NOP_AND_END, StageState::Compute(ComputeState::new([64, 1, 1])));
    let shader = wavelift::lift(&program, &NoMemory).unwrap();
    let modules = shader.compile(shader.plan().default_key(), &Options::default()).unwrap();
    let found = modules[0].provenance();
    assert_eq!(found.format, SourceFormat::Amd(Isa::Rdna2, Stage::Compute));
    assert_eq!((found.hash, found.instruction_count), (shader.hash(), 2));
    assert_eq!(found.output_version, OUTPUT_VERSION);
}
