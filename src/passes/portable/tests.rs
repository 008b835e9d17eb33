//! The passes, on the interpreter. A result must be what it is without them.

use serde_json::{Value as Json, json};

use super::{Context, arithmetic, builder_for, replace};
use crate::exec::testing::{request, try_interpret};
use crate::exec::{Interpreter, Outcome, Runner};
use crate::ir::{Access, Builder, Memory, Op, Setup, Type, evaluate};
use crate::module::Interface;
use crate::request::AnyRequest;
use crate::request::registers::Contents;
use crate::{
    BindingKind, Isa, NoMemory, NoteKind, Options, PrimitiveList, Program, StageState, Target,
    VulkanFormat,
};

fn webgpu() -> Options {
    Options::new(Target::named("webgpu").unwrap())
}

/// Lowers one operation, and folds the result for each pair of operands.
fn check_arithmetic(op: Op, types: [Type; 2], values: &[u64]) {
    let (b, private) = (Builder::new(Setup::default(), 0), Access::new(Memory::Private));
    let operands = [0, 1].map(|at| b.load(private, types[at], b.lit(true), b.lit(at as u32)));
    let result = b.op(op, &operands[..op.operands().len()]);
    let ty = b.inst(result).ty;
    let wide = match ty {
        Type::Bool => b.val::<bool>(result).select::<u32>(1, 0).value,
        _ => result,
    };
    b.store(private, b.lit(true), b.lit(0u32), wide);
    let source = b.finish();
    let (interface, options) = (&mut Interface::unbound(&source), &webgpu());
    let mut cx = Context { interface, options, free_number: &mut |_| 0 };
    let lowered = arithmetic::lower(&source, &mut cx).unwrap().unwrap();
    let is_left =
        |(_, inst): (_, &crate::ir::Inst)| inst.op == op && lowered[inst.args[0]].ty == types[0];
    assert!(matches!(op, Op::FMin | Op::FMax) || !lowered.iter().any(is_left), "{lowered}");

    for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
        let (b, case) = (builder_for(&lowered), [x & types[0].mask(), y & types[1].mask(), 0, 0]);
        let mut found = None;
        replace(&lowered, &b, |inst| {
            found = found.or(b.func().constant(inst.args[2]).filter(|_| inst.op == Op::Store));
            Ok((inst.op == Op::Load)
                .then(|| b.constant(inst.ty, case[b.inst(inst.args[1]).imm as usize])))
        })
        .unwrap();
        assert_eq!(
            found,
            Some(evaluate(op, types[0], case, <_>::default())),
            "{op:?} of {case:x?}"
        );
    }
}

#[test]
fn wide_integers_are_made_of_words() {
    use Op::*;
    let words = [0, 1, 31, 32, 33, 63, 0x7fff_ffff, 0x8000_0000, 0x9e37_79b9, 0xffff_ffff];
    let values: Vec<u64> = words
        .iter()
        .flat_map(|low| [0, 1, 0x8765_4321, !0].map(|high: u64| high << 32 | low))
        .collect();
    for op in [IAdd, ISub, IMul, IEq, ULt, SLt, UMin, UMax, SMin, SMax] {
        check_arithmetic(op, [Type::B64; 2], &values);
    }
    [Shl, UShr, SShr]
        .into_iter()
        .for_each(|op| check_arithmetic(op, [Type::B64, Type::B32], &values));
    [UMulHigh, SMulHigh].into_iter().for_each(|op| check_arithmetic(op, [Type::B32; 2], &words));
}

#[test]
fn nan_is_found_by_its_bits() {
    check_arithmetic(
        Op::IsNan,
        [Type::B32; 2],
        &[0, 0x7f80_0000, 0x7f80_0001, 0xff80_0000, 0xffc0_0000],
    );
    check_arithmetic(
        Op::IsNan,
        [Type::B64; 2],
        &[1, 0x7ff << 52, 0x7ff << 52 | 1, 0xfff << 52, !0],
    );
}

fn rule(name: &str) -> Json {
    let path = format!("{}/tests/dxbc/rules/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn run_dxbc(json: &Json, options: &Options) -> Outcome {
    let Ok(AnyRequest::Dxbc(request)) = AnyRequest::parse(json.to_string().as_bytes()) else {
        panic!("{json}")
    };
    Runner::Interpreter(Interpreter::default()).run_dxbc(&request, options).unwrap()
}

/// Runs a Direct3D request with the passes and without them.
fn same_on_webgpu(mut json: Json) -> Outcome {
    json.as_object_mut().unwrap().remove("expect");
    let outcome = run_dxbc(&json, &webgpu());
    assert_eq!(outcome.state, run_dxbc(&json, &Options::default()).state);
    outcome
}

fn kinds(outcome: &Outcome) -> Vec<BindingKind> {
    outcome
        .modules
        .iter()
        .flat_map(|module| module.bindings())
        .map(|binding| binding.kind)
        .collect()
}

#[test]
fn a_storage_format_that_webgpu_lacks_lies_in_a_buffer() {
    for (name, bytes, is_native) in [
        ("R8G8B8A8_SNORM", 4, true),
        ("R8_UNORM", 1, false),
        ("R8G8_SNORM", 2, false),
        ("A2B10G10R10_UNORM_PACK32", 4, false),
        ("R16G16B16A16_UNORM", 8, false),
    ] {
        let mut json = rule("typed_uav");
        let image = json["bindings"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .find(|it| it["register"] == "u0")
            .unwrap();
        (image["format"], image["size"]) = (name.into(), json!([6, 6, 1]));
        image["mips"] = json!([format!("12345678*{}", 9 * bytes)]);
        let format = VulkanFormat::from_name(name).unwrap();
        let is_moved = |kind| matches!(kind, BindingKind::Texels { format: found, has_size: true, .. } if found == format);
        assert_eq!(kinds(&same_on_webgpu(json)).into_iter().any(is_moved), !is_native, "{name}");
    }
}

#[test]
fn blue_comes_first_where_the_format_says_so() {
    let mut json = rule("typed_uav");
    json["bindings"][0]["format"] = "B8G8R8A8_UNORM".into();
    let outcome = run_dxbc(&json, &webgpu());
    let Contents::Texture(image) = &outcome.state.bindings[0].1 else { panic!("u0 is a texture") };
    assert_eq!(image.mips[0][..4], [0x3300_0000, 0x3328_0000, 0x3350_0000, 0x3378_00ff]);
}

#[test]
fn a_range_of_registers_becomes_a_binding_for_each() {
    let outcome = same_on_webgpu(rule("resource_arrays_sm51"));
    let registers = outcome.modules[0].bindings().iter().map(|binding| binding.registers.unwrap());
    let mut names: Vec<_> = registers
        .inspect(|it| assert_eq!(it.count, Some(1)))
        .map(|it| it.first.to_string())
        .collect();
    names.sort();
    assert_eq!(names, ["cb1", "cb2", "t2", "t3", "t4", "u1"]);
}

#[test]
fn signed_atomics_texel_buffers_and_bounds_keep_their_results() {
    for name in ["atomics", "buffer_out_of_range", "texture_load", "pixel_discard", "min_max_nan"] {
        same_on_webgpu(rule(name));
    }
}

/// Stores 7 through one buffer, and copies the first word of another, at `other`, to the second.
fn with_second_buffer(other: u32, copied: u32) -> Vec<BindingKind> {
    let request = request(json!({
        "version": 1,
        "isa": "gcn2",
        "x-asm": "v_mov_b32 v1, 7; buffer_store_dword v1, off, s[0:3], 0; buffer_load_dword v2, off, s[4:7], 0
            s_waitcnt 0; buffer_store_dword v2, off, s[0:3], 0 offset:4; s_endpgm",
        "user_data": format!("1000 0 8 27fac {other:x} 0 8 27fac"),
        "compute": { "threads": [1, 1, 1] },
        "memory": [{ "address": "0x1000", "words": "1 2 3 4" }],
        "expect": { "memory": [{ "address": "0x1000", "words": format!("7 {copied:x} 3 4") }] },
    }));
    kinds(&try_interpret(&request, &webgpu()).unwrap())
}

#[test]
fn only_aliased_buffers_go_through_the_page_table() {
    let buffers =
        |kinds: &[BindingKind]| kinds.iter().filter(|kind| !kind.buffers().is_empty()).count();
    let (aliased, apart) = (with_second_buffer(0x1000, 7), with_second_buffer(0x1008, 3));
    assert_eq!((buffers(&aliased), aliased.contains(&BindingKind::Pages)), (0, true));
    assert_eq!((buffers(&apart), apart.contains(&BindingKind::Pages)), (2, false));
}

/// Draws what `code` leaves in `v2`, with the passes and without them.
fn pixel(code: &str) -> Result<Outcome, String> {
    let request = request(json!({
        "version": 1,
        "isa": "rdna2",
        "stage": "pixel",
        "x-asm": format!("s_wqm_b64 exec, exec; {code}; exp mrt0 v2, v2, v2, v2 done vm; s_endpgm"),
        "pixel": { "input_ena": 2, "input_addr": 2 },
        "draw": { "size": [4, 2], "params": [[[1, 0, 0, 0], [17, 0, 0, 0], [401, 0, 0, 0]]] },
    }));
    let outcome = try_interpret(&request, &webgpu())?;
    assert_eq!(outcome.state, try_interpret(&request, &Options::default())?.state);
    Ok(outcome)
}

#[test]
fn a_list_of_rectangles_is_refused_rather_than_drawn_as_triangles() {
    let program = Program::new(Isa::Gcn2, &[0xbf81_0000], StageState::Vertex(<_>::default()));
    let (shader, mut options) = (crate::lift(&program, &NoMemory).unwrap(), webgpu());
    options.pipeline.vertex.list = Some(PrimitiveList::Rectangles);
    let error = shader.compile(shader.plan().default_key(), &options).unwrap_err();
    assert!(error.reason().contains("geometryShader"), "{error}");
}

const INTERPOLATE: &str = "v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x";

#[test]
fn derivatives_move_whole_words_within_a_quad() {
    for order in ["3,2,1,0", "1,1,1,1", "2,0,3,3"] {
        let scramble = "v_mul_lo_u32 v2, 0x9e3779b9, v2";
        pixel(&format!("{INTERPOLATE}; {scramble}; v_mov_b32_dpp v2, v2 quad_perm:[{order}]"))
            .unwrap();
    }
}

#[test]
fn barycentrics_may_only_interpolate() {
    let apart =
        "v_interp_p1_f32 v2, v0, attr0.x; v_add_f32 v2, 1.0, v2; v_interp_p2_f32 v2, v1, attr0.x";
    let notes = pixel(apart).unwrap().modules[0].notes().to_vec();
    assert!(notes.iter().any(|note| note.kind == NoteKind::NoBarycentrics), "{notes:?}");
    for code in ["v_add_f32 v2, v0, v1", "v_mov_b32 v2, v0", "v_interp_mov_f32 v2, p10, attr0.x"] {
        assert!(pixel(code).unwrap_err().contains("fragmentShaderBarycentric"), "{code}");
    }
}

#[test]
fn opengl_has_no_arrays_of_images_whatever_the_target_claims() {
    let code = "buffer_load_dword v1, v0, s[8:11], 0 offen; v_readfirstlane_b32 s2, v1
                image_sample_lz v0, v6, s[0:7], s[0:3] dmask:1
                buffer_store_dword v0, v2, s[8:11], 0 offen; s_endpgm";
    let request = request(json!({
        "isa": "gcn2", "x-asm": code, "user_data": "0 ".repeat(12), "compute": {"threads": [1, 1, 1]},
    }));
    let shader = crate::lift(&request.program(), &NoMemory).unwrap();
    let target = Target { api: crate::Api::OpenGl, descriptor_indexing: true, ..webgpu().target };
    let error = shader.compile(shader.plan().default_key(), &Options::new(target)).unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::MissingFeature, "{error}");
}
