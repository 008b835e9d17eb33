//! That the C API keeps up with the library. `tests/api.c` uses it from C.

use std::ffi::CStr;
use std::path::Path;

use wavelift::*;

use crate::boundary::Growable;
use crate::dxbc::{WaveliftDxbcSettings, wavelift_dxbc_settings_init};
use crate::error::{WaveliftStatus, guard, wavelift_last_error};
use crate::options::{WaveliftOptions, wavelift_options_init};
use crate::pipeline::{WaveliftPipeline, wavelift_pipeline_init};
use crate::target::{WaveliftTarget, wavelift_target_init};

const HEADER: &str = include_str!("../include/wavelift.h");

#[test]
fn the_header_is_what_cbindgen_writes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    if std::env::var_os("WAVELIFT_UPDATE").is_some() {
        return std::fs::write(root.join("include/wavelift.h"), header).unwrap();
    }
    assert!(header == HEADER.as_bytes(), "run this test with WAVELIFT_UPDATE=1");
}

/// The library's structs are `non_exhaustive`, so the compiler cannot tell that a field is missing.
#[test]
fn the_header_names_every_input_of_the_library() {
    const NOT_FOR_VULKAN: &[&str] = &["aliased", "api", "flip_y", "formats", "portable"];
    const GROUPED_OR_RENAMED: &[&str] = &[
        "accuracy",
        "assembly",
        "class",
        "draw_words",
        "end",
        "factor",
        "geometry",
        "graphics",
        "images",
        "layout",
        "pixel",
        "push_constants",
        "scale",
        "start",
        "state",
        "stream_out",
        "strides",
        "tessellation",
        "vertex",
    ];
    let states = (
        (PixelState::new(0), VertexState::default(), HullState::new(1, 1), DomainState::default()),
        (GeometryState::new(Primitive::Points, 1), NggState::new(1, 1)),
    );
    let program = Program::new(Isa::Gcn2, &[], StageState::Compute(ComputeState::new([1; 3])));
    let inputs = format!("{:#?}", (Options::default(), program, states));
    let declares = |name: &str| {
        [" ", "*"].iter().any(|before| {
            [";", "["].iter().any(|after| HEADER.contains(&format!("{before}{name}{after}")))
        })
    };
    let names = inputs.lines().filter_map(|line| Some(line.split_once(": ")?.0.trim()));
    let names = names.filter(|it| !NOT_FOR_VULKAN.contains(it));
    let missing: Vec<_> =
        names.filter(|it| !declares(it) && !GROUPED_OR_RENAMED.contains(it)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn fresh_structs_are_the_library_s_defaults() {
    for name in Target::NAMES {
        let (mut target, mut pipeline) = (WaveliftTarget::empty(), WaveliftPipeline::empty());
        let (mut settings, mut options) = (WaveliftDxbcSettings::empty(), WaveliftOptions::empty());
        let read = unsafe {
            wavelift_target_init(&mut target, format!("{name}\0").as_ptr().cast());
            wavelift_pipeline_init(&mut pipeline);
            wavelift_dxbc_settings_init(&mut settings);
            wavelift_options_init(&mut options, true);
            (options.target, options.pipeline, options.direct3d) = (&target, &pipeline, &settings);
            WaveliftOptions::read(&options).ok()
        };
        let mut expected = Options::new(Target::named(name).unwrap());
        expected.accuracy = Accuracy::fast();
        assert_eq!(read, Some(expected));
    }
}

#[test]
fn a_panic_becomes_a_status() {
    assert!(matches!(guard(|| panic!("{} is odd", 1)), WaveliftStatus::Internal));
    let message = unsafe { CStr::from_ptr((*wavelift_last_error()).message) };
    assert_eq!(message, c"a bug in wavelift: 1 is odd");
}
