//! The library on a thread with a small stack. `growth` runs on one too.

use wavelift::{Debugging, ErrorKind, Language, Strategy};

use crate::shapes::{self, SHAPES, Step};
use crate::{Dialect, Guest, amd, assemble, options, program, zeros};

/// An overflow ends the whole process, with the thread's name.
pub fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let name = std::thread::current().name().unwrap().into();
    let builder = std::thread::Builder::new().name(name).stack_size(256 << 10);
    std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

const LANGUAGES: [(&str, Language); 4] = [
    ("webgpu", Language::Wgsl),
    ("metal", Language::Msl),
    ("d3d12", Language::Hlsl),
    ("opengl", Language::Glsl),
];

fn becomes_each_language(guest: &Guest) {
    for (target, language) in LANGUAGES {
        let text = on_small_stack(|| guest.compile(&options(target))?.text(language));
        assert!(text.unwrap().contains("main"));
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "naga needs more stack unless it is optimised")]
fn naga_takes_each_language_to_its_nesting_limit_and_no_further() {
    let nests: [(_, fn(_) -> _, _); _] = [
        (Dialect::Dxbc, shapes::nested_branches, 60),
        (Dialect::Dxbc, shapes::nested_loops, 60),
        (Dialect::Scalar, shapes::nested_loops, 60),
        // These need their waves, which are emulated.
        (Dialect::Masked, shapes::nested_loops, 58),
    ];
    for (dialect, nested, depth) in nests {
        becomes_each_language(&dialect.spell(&nested(depth)).unwrap());
        let too_deep = dialect.spell(&nested(depth + 1)).unwrap();
        for (target, _) in LANGUAGES {
            let error = on_small_stack(|| too_deep.compile(&options(target))).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Limit);
            assert!(error.reason().ends_with("control flow; the limit is 60"), "{error}");
        }
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "naga needs more stack unless it is optimised")]
fn naga_takes_amd_branches_of_any_depth() {
    for dialect in [Dialect::Scalar, Dialect::Masked] {
        becomes_each_language(&dialect.spell(&shapes::nested_branches(200)).unwrap());
    }
}

/// naga writes a value that is used once into its use, by recursion.
#[test]
fn naga_takes_long_chains_of_values() {
    for steps in [vec![Step::Update(0); 1000], vec![Step::Follow; 1000]] {
        for guest in Dialect::ALL.map(|dialect| dialect.spell(&steps).unwrap()) {
            let text = on_small_stack(|| guest.compile(&options("webgpu"))?.text(Language::Wgsl));
            assert!(text.unwrap().contains("main"));
        }
    }
}

#[test]
fn each_shape_takes_whole_waves_names_and_capture() {
    let (mut options, mut debugging) = (options("lavapipe"), Debugging::default());
    (options.force_waves, debugging.names) = (true, true);
    for shape in SHAPES {
        let code = assemble(&amd::source(&(shape.steps)(shape.size / 16), amd::Branches::Masked));
        on_small_stack(|| {
            let shader = debugging.lift(&program(&code), &zeros).unwrap();
            let modules = shader.compile(shader.plan().default_key(), &options).unwrap();
            assert_eq!(modules[0].strategy(), Strategy::Packed);
            let request = wavelift::capture(&program(&code), &amd::USER_DATA, &zeros, &options);
            assert!(request.contains("gcn2"));
        });
    }
}

/// Each is as long as its search goes, and then longer.
#[test]
fn the_searches_that_recurse_are_bounded() {
    let chain = |links: usize| "s_xor_b32 s4, s4, s6; s_brev_b32 s4, s4;".repeat(links / 2);
    let pick = "v_readfirstlane_b32 s7, v0; s_cmp_eq_u32 s7, 0; s_cselect_b32 s4, s4, s0;";
    let load = "s_load_dword s4, s[4:5], 0; v_mov_b32 v254, s4";
    let compare = |at| format!("v_cmp_ne_u32 vcc, {at}, v0; s_and_b64 s[10:11], s[10:11], vcc;");
    for length in [390, 500, 2000] {
        let picked_pointer = format!("{pick} {} {load}; {}", chain(length), amd::END);
        let long_condition = format!(
            "v_cmp_gt_u32 s[8:9], s6, v0; s_mov_b64 s[10:11], exec; {}
            s_and_b64 exec, s[8:9], s[10:11]; s_cbranch_execz end; {}; end: s_endpgm",
            (0..length).map(compare).collect::<String>(),
            amd::END
        );
        for guest in [picked_pointer, long_condition].map(|it| Guest::assemble(&it)) {
            let module = on_small_stack(|| guest.compile(&options("desktop"))).unwrap();
            assert!(!module.bindings().is_empty());
        }
    }
}

#[cfg(feature = "cache")]
#[test]
fn the_cache_stores_and_loads() {
    let code = assemble(&amd::source(&shapes::nested_branches(100), amd::Branches::Masked));
    let folder = tempfile::tempdir().unwrap();
    let [cold, warm] = [(); 2].map(|()| {
        on_small_stack(|| {
            let cache = wavelift::cache::Cache::open(&folder, 1 << 24).unwrap();
            let shader = cache.lift(&program(&code), &zeros).unwrap();
            shader.compile(shader.plan().default_key(), &options("desktop")).unwrap()
        })
    });
    assert_eq!(cold[0].spirv(), warm[0].spirv());
}
