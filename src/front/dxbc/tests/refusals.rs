//! Bad input.

use super::assemble::{COMPUTE_5_0, assemble, container};
use super::files;
use crate::dxbc::{self, Container};
use crate::front::dxbc::container::MAX_PROGRAM_WORDS;
use crate::{Error, ErrorKind, Options};

fn refusal(bytes: &[u8]) -> Error {
    dxbc::compile(bytes, &Options::default()).unwrap_err()
}

#[test]
fn other_bytecode_is_refused_by_name() {
    for (bytes, kind, reason) in [
        (
            container(b"DXIL", &[0x60, 2]),
            ErrorKind::Unsupported,
            "this is DXIL (Shader Model 6), not DXBC",
        ),
        (
            vec![0, 3, 0xff, 0xff, 0xff, 0xff, 0, 0],
            ErrorKind::Unsupported,
            "this is Direct3D 9 bytecode (Shader Model 3)",
        ),
        (
            container(b"SHEX", &[0xfff0_0050, 2]),
            ErrorKind::Unsupported,
            "a shader library has no stage; link it first",
        ),
        (container(b"RTS0", &[0]), ErrorKind::Invalid, "the container has no SHDR or SHEX chunk"),
        (
            container(b"SHEX", &[COMPUTE_5_0, 9]),
            ErrorKind::Invalid,
            "the SHEX chunk is cut short or damaged: it has 8 bytes, but refers to 36",
        ),
        (
            container(b"SHEX", &[COMPUTE_5_0, MAX_PROGRAM_WORDS + 1]),
            ErrorKind::Limit,
            "the program has 1048577 words; the limit is 1048576",
        ),
    ] {
        let error = refusal(&bytes);
        assert_eq!((error.kind(), error.reason()), (kind, reason));
    }
}

#[test]
fn a_refusal_names_the_word_and_the_instruction() {
    // The first instruction after these is at word 8.
    let start = "dcl_temps 1; dcl_thread_group 1, 1, 1";
    for (body, message) in [
        ("nop; if_nz r0.x; ret", "at word 9 (if): it is never closed"),
        (
            "loop; endif",
            "at word 9 (endif): it does not belong to the `loop` at word 8, which is still open",
        ),
        ("break", "at word 8 (break): no `loop` is open"),
        ("mov r1.x, l(0)", "at word 8 (mov): `r1` is not declared, or has no place here"),
        ("mov r0.x", "at word 8 (mov): it ends before its operands do"),
        ("discard_nz r0.x", "at word 8 (discard): only a pixel shader has it"),
        ("dcl_temps 5000", "at word 8 (dcl_temps): 5000 is more than Direct3D's 4096"),
        ("dcl_maxout 3", "at word 8 (dcl_maxout): it has no place in a compute shader"),
        ("call label4", "at word 8 (call): label4 is not defined"),
        (
            "call label0; ret; label label0; call label0",
            "at word 15 (call): calls recur, or nest over 32 deep",
        ),
        (
            "dcl_resource_raw t0; store_raw t0.x, l(0), l(0)",
            "at word 11 (store_raw): `t0` cannot be written",
        ),
    ] {
        let error = refusal(&assemble(&format!("{start}; {body}"))).to_string();
        assert!(error.ends_with(message), "{error}");
    }
    let error = refusal(&container(b"SHEX", &[COMPUTE_5_0, 3, 1 << 24 | 107])).to_string();
    assert!(error.ends_with("at word 2: no instruction has the opcode 107"), "{error}");
}

#[test]
#[cfg(feature = "naga")]
fn naga_has_no_sampler_that_only_sometimes_compares() {
    let plain_uses =
        ["sample_l r0.xyzw, l(0), t0.xyzw, s0, l(0)", "gather4 r0.xyzw, l(0), t1.xyzw, s0.x"];
    for plain in plain_uses {
        let source = format!(
            "dcl_sampler:1 s0; dcl_resource:3 t0, 0x5555; dcl_resource:3 t1, 0x5555; dcl_uav_raw u0
             dcl_temps 1; dcl_thread_group 1, 1, 1; {plain}
             sample_c_lz r0.x, r0.xyzw, t1.xxxx, s0, l(0); store_raw u0.xy, l(0), r0.xyzw"
        );
        let options = Options::new(crate::Target::named("webgpu").unwrap());
        let error = dxbc::compile(&assemble(&source), &options).unwrap_err();
        assert!(error.reason().contains("both with and without a comparison"), "{error}");
    }
}

#[test]
fn calls_that_multiply_reach_a_limit() {
    let level =
        |at: u32| format!("label label{at}; {} ret;", format!("call label{};", at + 1).repeat(8));
    let levels: String = (0..20).map(level).collect();
    let nothing = "nop;".repeat(5000);
    let source = format!(
        "dcl_thread_group 1, 1, 1; call label0; ret; {levels} label label20; ret; {nothing}"
    );
    assert_eq!(refusal(&assemble(&source)).kind(), ErrorKind::Limit);
}

/// The IR's verifier judges whatever is accepted.
#[test]
fn a_damaged_container_is_refused_or_compiles() {
    let (mut state, mut refused, mut total) = (1u64, 0, 0);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let rounds = std::env::var("WAVELIFT_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    for path in files("shaders", "dxbc") {
        let whole = std::fs::read(&path).unwrap();
        assert!((0..whole.len()).all(|length| Container::parse(&whole[..length]).is_err()));
        for _ in 0..rounds {
            let mut bytes = whole.clone();
            for _ in 0..=below(2) {
                bytes[below(whole.len())] ^= 1 << below(8);
            }
            if let Ok(container) = Container::parse(&bytes) {
                _ = (container.reflection(), container.classes(), container.disassemble());
            }
            let result = dxbc::compile(&bytes, &Options::default());
            assert!(
                result.as_ref().err().is_none_or(|error| error.kind() != ErrorKind::Internal),
                "{result:?}"
            );
            (refused, total) = (refused + usize::from(result.is_err()), total + 1);
        }
    }
    assert!((total / 10..total * 9 / 10).contains(&refused), "{refused} of {total}");
}

#[test]
#[cfg(feature = "naga")]
fn metal_has_no_doubles_whatever_the_target_was() {
    let source =
        "dcl_uav_raw u0; dcl_temps 1; dcl_thread_group 1, 1, 1; ld_raw r0.xy, l(0), u0.xyxy
                  dadd r0.xy, r0.xyxy, r0.xyxy; store_raw u0.xy, l(0), r0.xyxy";
    let options = Options::new(crate::Target::named("wgpu").unwrap());
    let module = dxbc::compile(&assemble(source), &options).unwrap();
    let error = module.text(crate::Language::Msl).unwrap_err();
    assert!(error.reason().ends_with("the language lacks shaderFloat64"), "{error}");
}
