//! Output depends neither on the threads that make it nor on the run.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Barrier;

use wavelift::{Error, Language, Module, Plan, Resolved, Shader};

use crate::shapes::SHAPES;
use crate::{Dialect, Guest, amd, options, program, zeros};

const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(Shader, Plan, Resolved, Module, Error)>();
    #[cfg(feature = "cache")]
    is_shared::<(wavelift::cache::Cache, wavelift::cache::CachedShader)>();
};

/// All that a guest gives for a target and a draw. `shared` is its shader, if it has one.
fn output(guest: &Guest, shared: Option<&Shader>, target: &str, stride: u32) -> String {
    let describe = |module: &Module| match module.naga() {
        Some(_) => module.text(Language::Wgsl).unwrap(),
        None => format!("{:?} {:?} {:?}", module.spirv(), module.bindings(), module.notes()),
    };
    let (Guest::Amd(code), Some(shared)) = (guest, shared) else {
        return describe(&guest.compile(&options(target)).unwrap());
    };
    let (mut user_data, mut draw) = (amd::USER_DATA, Resolved::new());
    user_data[1] = stride << 16;
    let [own, shared] = [&wavelift::lift(&program(code), &zeros).unwrap(), shared].map(|shader| {
        shader.plan().resolve(&user_data, &zeros, &mut draw).unwrap();
        let modules = shader.compile(draw.key(), &options(target)).unwrap();
        format!("{draw:?} {}", describe(&modules[0]))
    });
    assert!(own == shared, "a shared shader is unlike one that is lifted again");
    own
}

#[test]
fn threads_lift_resolve_and_compile_shared_shaders_at_once() {
    let spell = |steps: Vec<_>| Dialect::ALL.map(|dialect| dialect.spell(&steps));
    let guests =
        SHAPES.iter().flat_map(|shape| spell((shape.steps)(shape.size.min(800) / 100 + 1)));
    let guests: Vec<_> = guests.flatten().collect();
    let lift = |guest: &Guest| match guest {
        Guest::Amd(code) => Some(wavelift::lift(&program(code), &zeros).unwrap()),
        Guest::Dxbc(_) => None,
    };
    let shaders: Vec<_> = guests.iter().map(lift).collect();
    let variants = [("desktop", 0), ("desktop", 16), ("wgpu", 0)];
    let jobs: Vec<_> = (0..guests.len()).flat_map(|at| variants.map(|it| (at, it))).collect();
    let work = |job: usize| {
        let (at, (target, stride)) = jobs[job];
        output(&guests[at], shaders[at].as_ref(), target, stride)
    };

    let alone: Vec<_> = (0..jobs.len()).map(work).collect();
    for count in [2, 12] {
        let start = Barrier::new(count);
        std::thread::scope(|scope| {
            for thread in 0..count {
                let (start, alone) = (&start, &alone);
                // At each turn all threads take one shader, in different variants.
                scope.spawn(move || {
                    let turns = (0..alone.len()).step_by(variants.len());
                    let differs = |job: &usize| {
                        start.wait();
                        let outcome =
                            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(*job)));
                        outcome.ok().as_ref() != Some(&alone[*job])
                    };
                    let own = turns.map(|first| first + thread % variants.len());
                    assert_eq!(own.filter(differs).collect::<Vec<_>>(), [0; 0]);
                });
            }
        });
    }
}

/// Each process seeds its hash maps anew, and has other addresses.
#[test]
fn each_run_of_the_command_writes_the_same_bytes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let inputs = ["examples/requests", "tests/requests", "tests/dxbc/rules", "tests/dxbc/shaders"];
    for form in ["spirv", "wgsl", "msl", "hlsl", "glsl"] {
        let [alone, few, many] = ["1", "3", "16"].map(|jobs| {
            let out = tempfile::tempdir().unwrap();
            let mut command = Command::new(env!("CARGO_BIN_EXE_wavelift"));
            command.current_dir(root).arg("compile").args(inputs).arg("-o").arg(out.path());
            let status = command.args(["--emit", form, "--jobs", jobs]).output().unwrap().status;
            let files = out.path().read_dir().unwrap().map(Result::unwrap);
            let read = |file: fs::DirEntry| (file.file_name(), fs::read(file.path()).unwrap());
            (status, files.map(read).collect::<BTreeMap<_, _>>())
        });
        assert!(alone.1.len() > 40, "{form}: only {} files", alone.1.len());
        assert!(alone == few && alone == many, "{form} differs");
    }
}
