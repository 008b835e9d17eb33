//! Each fuzzer for a moment, from the fixtures, with the same changes on every run.

use std::collections::BTreeMap;
use std::panic;
use std::path::Path;
use std::process::Command;

use super::*;

const FIXTURES: [&str; 2] = ["examples/requests", "tests"];

/// Tries `runs` inputs, and gives how many different modules they compile to.
fn fuzz(fuzzer: &Fuzzer, runs: u32) -> usize {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut inputs = FIXTURES.map(|folder| fuzzer.seeds(&root.join(folder)).unwrap()).concat();
    let (mut choice, mut modules) = (Mutator::new(runs), BTreeMap::new());
    for seed in 0..runs {
        let [input, donor] = [(); 2].map(|()| choice.pick(&inputs).unwrap());
        let input = fuzzer.mutate(input, donor, seed);
        let compiled = panic::catch_unwind(|| (fuzzer.run)(&input))
            .unwrap_or_else(|_| panic!("run {seed} fails:\n{}", (fuzzer.describe)(&input)));
        if !compiled.is_empty() {
            inputs.push(input);
        }
        modules.extend(compiled.into_iter().map(|module| (module.spirv, seed)));
    }

    let folder = tempfile::tempdir().unwrap();
    modules.retain(|spirv, _| !spirv.is_empty());
    for (number, (spirv, seed)) in modules.iter().enumerate() {
        let file = folder.path().join(format!("run-{seed}-{number}.spv"));
        fs::write(file, bytemuck::cast_slice(spirv)).unwrap();
    }
    let mut validator = Command::new("spirv-val");
    let output = validator.args(["--target-env", "vulkan1.3"]).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    modules.len()
}

macro_rules! compiling {
    ($($name:ident: $fuzzer:ident, $runs:literal;)*) => {$(
        #[test]
        fn $name() {
            let modules = fuzz(&$fuzzer, $runs);
            assert!(modules >= 20, "only {modules} changed inputs reach the back end");
        }
    )*};
}

compiling! {
    changed_code_compiles_or_is_refused: CODE, 400;
    changed_state_compiles_or_is_refused: PIPELINE, 400;
    changed_shader_files_compile_or_are_refused: CONTAINER, 400;
    changed_dxbc_compiles_or_is_refused: DXBC, 400;
    changed_payloads_compile_or_are_refused: PAYLOAD, 2000;
    changed_requests_compile_or_are_refused: REQUEST, 400;
}

#[test]
fn changed_cache_entries_are_safe_or_refused() {
    assert_eq!(fuzz(&CACHE, 3000), 0);
}
