//! Draws with vertex programs of both consoles, from their assembly.

use serde_json::{Value, json};

use crate::exec::testing::{interpret, run_on_device, try_interpret, words};
use crate::request::Request;
use crate::{Isa, Module, Options, Strategy, WaveSize, testing};

const RED: [f32; 4] = [1., 0., 0., 0.];
const GREEN: [f32; 4] = [0., 1., 0., 0.];
const BLUE: [f32; 4] = [0., 0., 1., 0.];
const ALPHA: [f32; 4] = [0., 0., 0., 1.];
const CLEAR: [f32; 4] = [0.; 4];

/// Ends a program that has its position in v[4:7] and its colour in v[8:11].
const EXPORT: &str = "exp pos0 v4, v5, v6, v7 done; exp param0 v8, v9, v10, v11; s_endpgm";

fn assemble(isa: Isa, text: &str) -> String {
    words(&testing::assemble(isa, WaveSize::Wave64, text))
}

fn floats(values: &[f32]) -> String {
    words(&values.iter().map(|value| value.to_bits()).collect::<Vec<_>>())
}

/// Writes parameter 0.
fn pixel_shader() -> Value {
    let steps = ["x", "y", "z", "w"].iter().zip(4..).map(|(axis, to)| {
        format!("v_interp_p1_f32 v{to}, v0, attr0.{axis}; v_interp_p2_f32 v{to}, v1, attr0.{axis};")
    });
    let steps: String = steps.collect();
    let text = format!("s_mov_b32 m0, s0; {steps} exp mrt0 v4, v5, v6, v7 done vm; s_endpgm");
    let code = assemble(Isa::Gcn2, &text);
    json!({ "isa": "gcn2", "stage": "pixel", "code": code, "pixel": { "input_ena": 2 } })
}

/// Four points in a row. Their x is at 0x5000, and their colours are at 0x6000, blue lowest.
fn points(isa: Isa, code: &str, user_data: &str, descriptors: &str) -> Value {
    json!({
        "isa": isa.to_string(), "stage": "vertex", "code": assemble(isa, code),
        "user_data": user_data, "vertex": { "vgpr_comp_cnt": 3 }, "linked": [pixel_shader()],
        "memory": [
            { "address": "0x4000", "words": descriptors },
            { "address": "0x5000", "words": floats(&[-0.75, -0.25, 0.25, 0.75]) },
            { "address": "0x6000", "words": "ff0000 ff00 ff ff000000" },
        ],
        "draw": { "size": [4, 1], "topology": "POINT_LIST", "vertices": 4 },
    })
}

fn add_memory(file: &mut Value, address: u32, words: &str) {
    file["memory"].as_array_mut().unwrap().push(json!({ "address": address, "words": words }));
}

/// A PS4 program whose fetch shader indexes the positions and the colours with these registers.
fn with_fetch_shader(prologue: &str, position: &str, colour: &str) -> Value {
    let fetch = format!(
        "{prologue}
        s_load_dwordx8 s[8:15], s[2:3], 0
        s_waitcnt lgkmcnt(0)
        buffer_load_format_xyzw v[4:7], {position}, s[8:11], 0 idxen
        buffer_load_format_xyzw v[8:11], {colour}, s[12:15], 0 idxen
        s_waitcnt vmcnt(0)
        s_setpc_b64 s[0:1]"
    );
    let code = format!("s_swappc_b64 s[0:1], s[0:1]; {EXPORT}");
    let descriptors = "5000 40000 4 27204  6000 40000 4 50f2e";
    let mut file = points(Isa::Gcn2, &code, "3000 0 4000 0 1", descriptors);
    add_memory(&mut file, 0x3000, &assemble(Isa::Gcn2, &fetch));
    file
}

fn parse(file: &Value) -> Request {
    Request::parse(file.to_string().as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

fn expecting(file: &Value, texels: &[[f32; 4]]) -> Request {
    let mut file = file.clone();
    let words = floats(texels.as_flattened());
    file["expect"] = json!({ "targets": [{ "index": 0, "words": words, "tolerance": 1e-5 }] });
    parse(&file)
}

fn compile(file: &Value) -> Result<Module, crate::Error> {
    let request = parse(file);
    let (program, options) = (request.program(), request.options(&Options::default()));
    Ok(crate::recompile(&program, request.user_data(), request.state(), &options)?
        .modules
        .remove(0))
}

/// Draws on both runners, with and without host inputs. Gives the module that has them.
#[track_caller]
fn draws(mut file: Value, texels: &[[f32; 4]]) -> Module {
    for host_inputs in [false, true] {
        file["vertex"]["host_inputs"] = host_inputs.into();
        let request = expecting(&file, texels);
        interpret(&request, 32);
        run_on_device(&request);
    }
    compile(&file).unwrap()
}

/// The format of each attribute, and whether it steps with the instance.
fn attributes(module: &Module) -> Vec<(&'static str, bool)> {
    module.attributes().iter().map(|it| (it.format.name(), it.per_instance)).collect()
}

#[test]
fn a_fetch_shader_loads_the_attributes() {
    let file = with_fetch_shader("", "v0", "v0");
    assert_eq!(compile(&file).unwrap().attributes(), []);
    let module = draws(file, &[RED, GREEN, BLUE, ALPHA]);
    assert_eq!(attributes(&module), [("R32_SFLOAT", false), ("R8G8B8A8_UNORM", false)]);
    assert_eq!(module.bindings(), []);
}

#[test]
fn a_fetch_shader_may_move_but_not_change() {
    let request = parse(&with_fetch_shader("", "v0", "v0"));
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let resolve = |colour: &str| {
        let mut file = with_fetch_shader("", "v0", colour);
        file["memory"][3]["address"] = 0x8000.into();
        let (moved, mut draw) = (parse(&file), crate::Resolved::new());
        let result = shader.plan().resolve(&[0x8000, 0, 0x4000, 0, 1], moved.state(), &mut draw);
        result.map_err(|error| error.kind())
    };
    assert_eq!([resolve("v0"), resolve("v3")], [Ok(()), Err(crate::ErrorKind::GuardFailed)]);
}

#[test]
fn a_format_that_hosts_may_lack_is_still_pulled() {
    let mut file = with_fetch_shader("", "v0", "v0");
    file["memory"][0]["words"] = "5000 40000 4 27204  6000 40000 4 52f2e".into();
    let scaled = [RED, GREEN, BLUE, ALPHA].map(|colour| colour.map(|it| 255. * it));
    assert_eq!(attributes(&draws(file, &scaled)), [("R32_SFLOAT", false)]);
}

#[test]
fn instances_step_at_their_rates() {
    let mut file = with_fetch_shader("", "v3", "v2");
    file["vertex"]["step_rates"] = json!([0, 2]);
    file["draw"]["vertices"] = 1.into();
    file["draw"]["instances"] = 3.into();
    file["draw"]["base_instance"] = 1.into();
    let module = draws(file, &[CLEAR, GREEN, GREEN, BLUE]);
    assert_eq!(attributes(&module), [("R32_SFLOAT", true)]);
}

#[test]
fn a_base_is_added_once() {
    let mut file = with_fetch_shader("v_add_i32 v0, vcc, s4, v0", "v0", "v0");
    file["draw"]["vertices"] = 2.into();
    for host_base in [0, 1] {
        file["draw"]["base_vertex"] = host_base.into();
        draws(file.clone(), &[CLEAR, GREEN, BLUE, CLEAR]);
    }
    let mut by_distance = with_fetch_shader("v_sad_u32 v0, s4, 0, v0", "v0", "v0");
    by_distance["draw"] = file["draw"].clone();
    draws(by_distance, &[CLEAR, GREEN, BLUE, CLEAR]);
    // As in an indirect draw, where only the device knows the base.
    file["vertex"]["base_vertex"] = 4.into();
    file["draw"]["base_vertex"] = 2.into();
    assert_eq!(draws(file, &[CLEAR, CLEAR, BLUE, ALPHA]).attributes().len(), 2);
}

/// An NGG program as compilers write it, which exports the primitive in v0 and then runs `body`.
fn ngg(before_export: &str, body: &str) -> Value {
    let code = format!(
        "s_bfe_u32 s4, s2, 0x9000c; s_bfe_u32 s5, s2, 0x90016; s_lshl_b32 s5, s5, 12
        s_or_b32 m0, s4, s5; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
        v_mbcnt_lo_u32_b32 v12, -1, 0; v_mbcnt_hi_u32_b32 v12, -1, v12
        s_bfe_u32 s4, s3, 0x80008; v_cmpx_gt_u32 s4, v12
        {before_export}
        exp prim v0, off, off, off done
        s_mov_b64 exec, -1; s_and_b32 s4, s3, 0xff; v_cmpx_gt_u32 s4, v12
        v_mov_b32 v13, v5
        {body}
        {EXPORT}"
    );
    let descriptors = "5000 40000 4 11016204  5ff8 40000 8 11000f2e";
    let mut file = points(Isa::Rdna2, &code, "4000 0 3000 0", descriptors);
    file["vertex"] = json!({ "ngg": true });
    file["user_data_base"] = 8.into();
    file
}

#[test]
fn an_ngg_program_that_passes_primitives_through_is_a_plain_vertex_shader() {
    let file = ngg(
        "",
        "s_load_dwordx4 s[12:15], s[8:9], 0
        buffer_load_format_xyzw v[4:7], v13, s[12:15], 0 idxen
        v_cvt_f32_u32 v8, v13; v_mov_b32 v9, 0; v_mov_b32 v10, 0; v_mov_b32 v11, 0",
    );
    let module = draws(file, &[0., 1., 2., 3.].map(|id| [id, 0., 0., 0.]));
    assert_eq!((module.stage(), module.strategy()), (crate::Stage::Vertex, Strategy::Lane));
}

#[test]
fn an_ngg_program_that_changes_primitives_is_no_vertex_shader() {
    let error = compile(&ngg("v_or_b32 v0, 0x80000000, v0", "")).unwrap_err();
    assert!(error.to_string().contains("changes its primitives"), "{error}");
}

#[test]
fn embedded_fetch_takes_buffer_format_and_offset_from_the_attribute_table() {
    let fetch = |semantic: u32, registers: &str| {
        format!(
            "s_load_dword s16, s[10:11], 4 * {semantic}
            s_and_b32 s17, s16, 31; s_lshl_b32 s17, s17, 4
            s_load_dwordx4 s[12:15], s[8:9], s17
            s_bfe_u32 s17, s16, 0x70007; s_lshl_b32 s17, s17, 12; s_or_b32 s15, s15, s17
            s_bfe_u32 s17, s16, 0xc000e
            buffer_load_format_xyzw {registers}, v13, s[12:15], s17 idxen;"
        )
    };
    let mut file = ngg("", &(fetch(0, "v[4:7]") + &fetch(1, "v[8:11]")));
    // The colours are 8_8_8_8_UNORM, eight bytes into the second buffer.
    add_memory(&mut file, 0x3000, &words(&[0, 1 | (4 * 56 + 3) << 5 | 8 << 14]));
    draws(file, &[RED, GREEN, BLUE, ALPHA]);
}

/// Pulls a position and a colour from `vertices`, and runs `more` before it exports them.
fn with_vertices(vertices: &[[f32; 8]], more: &str, draw: Value) -> Value {
    let code = format!(
        "buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 idxen
        buffer_load_dwordx4 v[8:11], v0, s[0:3], 0 idxen offset:16
        {more}
        {EXPORT}"
    );
    let mut file = points(Isa::Gcn2, &code, "3000 200000 10 27fac", "0");
    add_memory(&mut file, 0x3000, &floats(vertices.as_flattened()));
    file["draw"] = draw;
    file["draw"]["vertices"] = vertices.len().into();
    file
}

/// A vertex whose red and green are its x and y.
fn at(x: f32, y: f32) -> [f32; 8] {
    [x, y, 0., 1., x, y, 0., 1.]
}

/// A target of two by two that such vertices cover.
const COVERED: [[f32; 4]; 4] =
    [[-0.5, -0.5, 0., 1.], [0.5, -0.5, 0., 1.], [-0.5, 0.5, 0., 1.], [0.5, 0.5, 0., 1.]];

fn cover() -> [[f32; 8]; 3] {
    [at(-1., -1.), at(3., -1.), at(-1., 3.)]
}

#[test]
fn distances_clip_and_cull() {
    let mut file = with_vertices(&cover(), "exp pos1 v7, v4, v5, v6", json!({ "size": [2, 2] }));
    // The first vector of distances, of which the second clips and the first culls.
    file["vertex"]["out_cntl"] = (1 << 22 | 1 << 8 | 1 << 1).into();
    draws(file, &[CLEAR, COVERED[1], CLEAR, COVERED[3]]);
}

#[test]
fn a_point_has_the_exported_size() {
    let draw = json!({ "size": [2, 2], "topology": "POINT_LIST" });
    let mut file =
        with_vertices(&[at(0., 0.)], "v_mov_b32 v1, 2.0; exp pos1 v1, off, off, off", draw);
    file["vertex"]["out_cntl"] = (1 << 21 | 1 << 16).into();
    draws(file, &[ALPHA; 4]);
}

#[test]
fn a_primitive_goes_to_its_layer_and_viewport() {
    let viewports = json!([[0, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1]]);
    let draw = json!({ "size": [2, 1], "layers": 2, "viewports": viewports });
    let more = "v_mov_b32 v1, 1; exp pos1 off, off, v1, v1";
    let mut file = with_vertices(&[at(-1., -1.), at(1., -1.), at(-1., 9.)], more, draw);
    file["vertex"]["out_cntl"] = (1 << 21 | 1 << 19 | 1 << 18).into();
    draws(file.clone(), &[CLEAR, CLEAR, CLEAR, ALPHA]);
    file["vertex"]["list"] = "rectangles".into();
    run_on_device(&expecting(&file, &[CLEAR, CLEAR, CLEAR, ALPHA]));
}

#[test]
fn depth_from_minus_one_is_not_clipped() {
    let mut file = with_vertices(&cover(), "v_mov_b32 v6, -0.5", json!({ "size": [2, 2] }));
    file["vertex"]["depth_from_minus_one"] = true.into();
    draws(file, &COVERED);
}

#[test]
fn a_rectangle_gets_its_fourth_corner_whichever_comes_first() {
    let mut corners = [at(-1., -1.), at(1., -1.), at(-1., 1.)];
    for _ in 0..3 {
        let mut file = with_vertices(&corners, "", json!({ "size": [2, 2], "cull": "BACK" }));
        file["vertex"]["list"] = "rectangles".into();
        let request = expecting(&file, &COVERED);
        run_on_device(&request);
        let refusal = try_interpret(&request, &Options::default()).unwrap_err();
        assert!(refusal.contains("geometry"), "{refusal}");
        corners.rotate_left(1);
    }
}

#[test]
fn a_thin_rectangle_is_whole() {
    let height = 1. / 2048.;
    let mut corners = [at(-1., -1.), at(1., -1.), at(-1., height - 1.)];
    for _ in 0..3 {
        let draw = json!({ "size": [2, 1], "viewports": [[0, 0, 2, 4096, 0, 1]] });
        let mut file = with_vertices(&corners, "", draw);
        file["vertex"]["list"] = "rectangles".into();
        run_on_device(&expecting(&file, &[-0.5, 0.5].map(|x| [x, height / 2. - 1., 0., 1.])));
        corners.rotate_left(1);
    }
}

#[test]
fn a_quad_is_two_triangles() {
    let corners = [at(-1., -1.), at(1., -1.), at(1., 1.), at(-1., 1.)];
    let mut file = with_vertices(&corners, "", json!({ "size": [2, 2], "cull": "BACK" }));
    file["vertex"]["list"] = "quads".into();
    run_on_device(&expecting(&file, &COVERED));
}
