//! Pins the modules of the fixtures to the output version, on which caches rely.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use wavelift::OUTPUT_VERSION;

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
    assert!(changed.is_empty(), "raise OUTPUT_VERSION, since these have changed: {changed:#?}");

    if std::env::var_os("WAVELIFT_UPDATE").is_some() {
        return std::fs::write(root.join(RECORD), heading + &hashes).unwrap();
    }
    assert!(pinned == hashes, "{RECORD} is out of date: run this test with WAVELIFT_UPDATE=1");
}
