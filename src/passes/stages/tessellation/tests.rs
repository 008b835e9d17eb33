//! Draws patches from their assembly on the device, and checks the pixels.

use serde_json::{Value, json};

use crate::exec::testing::{run_on_device, words};
use crate::request::Request;
use crate::{Isa, Key, Options, Stage, WaveSize, testing};

const SIZE: usize = 8;
/// Where the buffer that a hull program counts its lanes in lies.
const COUNTER: u32 = 0x10_0000;

fn program(isa: Isa, stage: &str, source: &str, mut fields: Value) -> Value {
    fields["isa"] = isa.to_string().into();
    fields["stage"] = stage.into();
    fields["code"] = words(&testing::assemble(isa, WaveSize::Wave64, source)).into();
    fields
}

fn parse(json: &Value) -> Request {
    Request::parse(json.to_string().as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

/// Draws with a pixel shader that writes parameter 0, and checks each pixel against what `color`
/// gives for its centre, from 0 to 1. Where that gives nothing, the pixel is not looked at.
#[track_caller]
fn draw(programs: Vec<Value>, mut request: Value, color: impl Fn(f32, f32) -> Option<[f32; 2]>) {
    let pixel = "s_mov_b32 m0, s0
        v_interp_p1_f32 v2, v0, attr0.x; v_interp_p2_f32 v2, v1, attr0.x
        v_interp_p1_f32 v3, v0, attr0.y; v_interp_p2_f32 v3, v1, attr0.y
        exp mrt0 v2, v3, v3, v3 done vm; s_endpgm";
    let centre = |at: usize| (at as f32 + 0.5) / SIZE as f32;
    let texels = (0..SIZE * SIZE).map(|at| match color(centre(at % SIZE), centre(at / SIZE)) {
        Some([x, y]) => words(&[x, y, y, y].map(f32::to_bits)),
        None => "????????*4 ".into(),
    });
    let texels: String = texels.collect();
    request["expect"]["targets"] = json!([{ "index": 0, "words": texels, "tolerance": 2e-3 }]);
    request["draw"]["size"] = json!([SIZE, SIZE]);
    request["linked"] = programs.into();
    run_on_device(&parse(&program(Isa::Gcn2, "pixel", pixel, request)));
}

/// From the id in v`id`, corner (id & 1, id >> 1 & 1) of the half of the target that id >> 2 counts
/// from the left, in v10 and v11.
fn corner(id: u8) -> String {
    format!(
        "v_and_b32 v10, 1, v{id}; v_lshrrev_b32 v12, 2, v{id}; v_bfe_u32 v11, v{id}, 1, 1
        v_cvt_f32_u32 v10, v10; v_cvt_f32_u32 v11, v11; v_cvt_f32_u32 v12, v12
        v_add_f32 v10, v10, v12; v_add_f32 v10, -1.0, v10; v_mad_f32 v11, 2.0, v11, -1.0"
    )
}

/// Exports the place at (u, v) between (v10, v11) and (v12, v13), with (u squared, v14).
fn export_point(u: u8, v: u8) -> String {
    format!(
        "s_waitcnt 0; v_sub_f32 v12, v12, v10; v_sub_f32 v13, v13, v11
        v_mac_f32 v10, v{u}, v12; v_mac_f32 v11, v{v}, v13; v_mul_f32 v15, v{u}, v{u}
        v_mov_b32 v16, 0; v_mov_b32 v17, 1.0
        exp pos0 v10, v11, v16, v17 done; exp param0 v15, v14, v16, v16; s_endpgm"
    )
}

/// What a square becomes that is only computed at `steps` + 1 places.
fn stepped_square(u: f32, steps: f32) -> f32 {
    let (low, high) = ((u * steps).floor() / steps, (u * steps).ceil() / steps);
    u * (low + high) - low * high
}

/// Two patches side by side, of which the left has one step along u and the right two. Each has
/// the sum of its four corners' x as a constant.
fn two_patches(x: f32, _: f32) -> Option<[f32; 2]> {
    let (patch, u) = ((2.0 * x).floor(), (2.0 * x).fract());
    Some([stepped_square(u, patch + 1.0), 4.0 * patch - 2.0])
}

/// Sets the levels of a quad to patch id + 1 along u and 1 along v. s[20:23] is the ring's V#.
fn store_factors(base: &str) -> String {
    format!(
        "v_cvt_f32_u32 v21, v0; v_add_f32 v21, 1.0, v21; v_mov_b32 v20, 1.0
        v_mov_b32 v22, 1.0; v_mov_b32 v23, v21; v_and_b32 v24, 0xff, v1; v_mul_u32_u24 v24, 24, v24
        buffer_store_dwordx4 v[20:23], v24, s[20:23], {base} offen glc
        buffer_store_dwordx2 v[21:22], v24, s[20:23], {base} offen offset:16 glc"
    )
}

/// Strides and bases come from user data, and are not multiples of 16.
fn separate_programs() -> Vec<Value> {
    let local = format!(
        "s_mov_b32 m0, -1; {}; v_mul_lo_u32 v1, v1, s0; ds_write2_b32 v1, v10, v11 offset0:3 offset1:4
        s_endpgm",
        corner(0)
    );
    // Each lane copies the point across from its own. The first then adds up the copies.
    let hull = format!(
        "s_mov_b32 m0, -1; v_bfe_u32 v2, v1, 8, 5; v_xor_b32 v3, 3, v2; v_mul_lo_u32 v3, v3, s0
        ds_read2_b32 v[4:5], v3 offset0:3 offset1:4; v_mad_u32_u24 v6, v2, 12, s1
        s_waitcnt 0; ds_write2_b32 v6, v4, v5 offset1:1; s_waitcnt 0
        v_cmpx_eq_u32 vcc, 0, v2; v_mov_b32 v7, 0; s_mov_b32 s10, 0
        again: ds_read_b32 v4, v6; s_waitcnt 0; v_add_f32 v7, v7, v4; v_add_i32 v6, vcc, 12, v6
        s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, 4; s_cbranch_scc1 again
        v_mov_b32 v6, s2; ds_write_b32 v6, v7; {}; s_endpgm",
        store_factors("s3")
    );
    let domain = format!(
        "s_mov_b32 m0, -1; v_mad_u32_u24 v4, v2, 48, s1; ds_read2_b32 v[12:13], v4 offset1:1
        ds_read2_b32 v[10:11], v4 offset0:9 offset1:10; v_mov_b32 v4, s2; ds_read_b32 v14, v4; {}",
        export_point(0, 1)
    );
    let tessellation = json!({ "input_points": 4, "output_points": 4, "tf_param": "0x42" });
    let fields = json!({ "user_data": "14 13f8 7a04", "tessellation": tessellation });
    vec![
        program(Isa::Gcn2, "local", &local, json!({ "user_data": "14" })),
        program(Isa::Gcn2, "hull", &hull, fields.clone()),
        program(Isa::Gcn2, "domain", &domain, fields),
    ]
}

#[test]
fn separate_programs_hand_a_patch_on_through_lds() {
    draw(separate_programs(), json!({ "draw": { "vertices": 8 } }), two_patches);
}

#[test]
fn levels_are_clamped_to_the_largest() {
    let mut programs = separate_programs();
    programs[1]["tessellation"]["max_level"] = 1f32.to_bits().into();
    draw(programs, json!({ "draw": { "vertices": 8 } }), |x, y| {
        two_patches(x, y).map(|[_, sum]| [(2.0 * x).fract(), sum])
    });
}

/// Four points go in and two come out, each lane counting itself in the buffer of s[8:11].
fn merged_hull() -> Value {
    let front = format!(
        "s_bfe_u32 s16, s3, 0x80000; s_bfm_b64 exec, s16, 0; v_add_nc_u32 v2, s13, v2; {}
        v_lshlrev_b32 v3, 3, v3; ds_write_b64 v3, v[10:11]; s_setpc_b64 s[6:7]",
        corner(2)
    );
    let back = format!(
        "s_waitcnt 0; s_barrier; s_bfe_u32 s16, s3, 0x80008; s_bfm_b64 exec, s16, 0
        v_bfe_u32 v2, v1, 8, 5; v_mul_u32_u24 v3, 24, v2; ds_read_b64 v[4:5], v3
        v_lshlrev_b32 v3, 4, v2; s_waitcnt 0; buffer_store_dwordx2 v[4:5], v3, s[20:23], s2 offen
        v_mov_b32 v6, 1; buffer_atomic_add v6, off, s[8:11], 0
        v_add_f32_dpp v4, v4, v4 quad_perm:[1,0,2,3]; v_add_f32 v4, v4, v4
        v_cmpx_eq_u32 0, v2; s_add_u32 s16, s2, s12; buffer_store_dword v4, off, s[20:23], s16
        {}; s_endpgm",
        store_factors("s4")
    );
    let back = words(&testing::assemble(Isa::Rdna2, WaveSize::Wave64, &back));
    let fields = json!({
        "back": { "code": back },
        "user_data_base": 8, "user_data": words(&[COUNTER, 0, 4, 0x3101_6fac, 0x2340, 0]),
        "tessellation": { "input_points": 4, "output_points": 2, "tf_param": "0x42" },
    });
    program(Isa::Rdna2, "hull", &front, fields)
}

fn ngg_domain(rest: &str, geometry: Value) -> Value {
    let source = format!(
        "s_bfe_u32 s16, s3, 0x80000; s_bfm_b64 exec, s16, 0; v_lshlrev_b32 v7, 5, v7
        buffer_load_dwordx2 v[10:11], v7, s[20:23], s4 offen
        buffer_load_dwordx2 v[12:13], v7, s[20:23], s4 offen offset:16
        s_add_u32 s16, s4, s8; buffer_load_dword v14, off, s[20:23], s16; {rest}"
    );
    let fields = json!({
        "user_data_base": 8, "user_data": "2340", "tessellation": { "tf_param": "0x42" },
        "mesh": { "group_vertices": 64, "group_primitives": 16, "item_size": 5, "lds_bytes": 512 },
        "geometry": geometry,
    });
    program(Isa::Rdna2, "domain", &source, fields)
}

fn counting_lanes() -> Value {
    json!({
        "draw": { "vertices": 8 },
        "memory": [{ "address": COUNTER, "words": "0" }],
        "expect": { "memory": [{ "address": COUNTER, "words": "4" }] },
    })
}

#[test]
fn a_merged_program_hands_a_patch_to_an_ngg_program_off_chip() {
    let passing = "s_movk_i32 m0, 0x1001; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
        exp prim v0, off, off, off done";
    let domain = ngg_domain(&format!("{passing}; {}", export_point(5, 6)), Value::Null);
    draw(vec![merged_hull(), domain.clone()], counting_lanes(), two_patches);

    // The user data has a base of zero, so only the host's can select the second patch.
    let mut hull = merged_hull();
    hull["vertex"] = json!({ "base_vertex": 5 });
    let mut request = counting_lanes();
    request["draw"] = json!({ "vertices": 4, "base_vertex": 4 });
    request["expect"]["memory"][0]["words"] = "2".into();
    draw(vec![hull, domain], request, |x, _| {
        Some(if x > 0.5 { [2.0 * x - 1.0, 2.0] } else { [0.0; 2] })
    });
}

/// Each of two instances squeezes its triangle into a half of the target's height. The domain half
/// has a branch, and leaves its coordinates in a register that the geometry half partly writes.
#[test]
fn a_geometry_half_runs_for_each_primitive() {
    let rest = "s_waitcnt 0; v_sub_f32 v12, v12, v10; v_sub_f32 v13, v13, v11
        v_mac_f32 v10, v5, v12; v_mac_f32 v11, v6, v13; v_mul_f32 v15, v5, v5
        v_cmp_gt_f32 vcc, 0, v5; s_and_saveexec_b64 s[18:19], vcc; s_cbranch_execz join
        v_mov_b32 v15, 0; join: s_or_b64 exec, exec, s[18:19]
        v_mbcnt_lo_u32_b32 v20, -1, 0; v_mul_u32_u24 v21, 20, v20
        ds_write2_b32 v21, v10, v11 offset1:1; ds_write2_b32 v21, v15, v14 offset0:2 offset1:4
        s_waitcnt 0; s_barrier
        v_readfirstlane_b32 s16, v0; v_readfirstlane_b32 s17, v1; v_readfirstlane_b32 s18, v3
        v_lshlrev_b32 v21, 4, v20; v_lshrrev_b64 v[22:23], v21, s[16:17]
        v_mov_b32_sdwa v6, v22 dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0
        v_mul_lo_u32 v21, v6, 0x1000000; v_lshrrev_b32 v21, 22, v21
        ds_read2_b32 v[10:11], v21 offset1:1; ds_read2_b32 v[12:13], v21 offset0:2 offset1:4
        v_cvt_f32_u32 v14, s18; s_waitcnt 0; v_mad_f32 v11, 0.5, v11, v14; v_add_f32 v11, -0.5, v11
        v_add_f32 v13, v13, v14; v_mov_b32 v16, 0; v_mov_b32 v17, 1.0
        s_movk_i32 m0, 0x2003; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
        exp pos0 v10, v11, v16, v17 done; exp param0 v12, v13, v16, v16
        s_mov_b64 exec, 3";
    let exporting = |primitive: &str| {
        let rest = format!("{rest}; {primitive}; exp prim v0, off, off, off done; s_endpgm");
        vec![merged_hull(), ngg_domain(&rest, json!({ "max_vertices": 3, "instances": 2 }))]
    };
    draw(exporting("v_lshl_or_b32 v0, v20, 31, 0x200400"), counting_lanes(), |x, y| {
        two_patches(x, y).map(|[square, sum]| [square, sum + (2.0 * y).floor()])
    });
    // Three vertices make one triangle, which here has no area. A second is dropped.
    draw(exporting("v_mul_u32_u24 v0, 0x200400, v20"), counting_lanes(), |_, _| Some([0.0; 2]));
}

/// A hull program with these factors, and a domain program that puts (u, v) on the target.
fn bare_patch(tessellation: Value, factors: &[f32], more: &str) -> Vec<Value> {
    let stores = factors.iter().zip((0..).step_by(4)).map(|(factor, offset)| {
        let bits = factor.to_bits();
        format!("v_mov_b32 v4, {bits}; buffer_store_dword v4, off, s[20:23], s1 offset:{offset};")
    });
    let hull = format!("s_mov_b32 m0, -1; {} {more}; s_endpgm", stores.collect::<String>());
    let domain = format!(
        "v_mov_b32 v10, -1.0; v_mov_b32 v11, 0xbf600000; v_mov_b32 v12, 1.0; v_mov_b32 v13, 0x3f900000
        v_mov_b32 v14, 1.0; {}",
        export_point(0, 1)
    );
    let fields = |user_data: &str| json!({ "user_data": user_data, "tessellation": tessellation });
    vec![
        program(Isa::Gcn2, "local", "s_endpgm", json!({})),
        program(Isa::Gcn2, "hull", &hull, fields("100")),
        program(Isa::Gcn2, "domain", &domain, fields("")),
    ]
}

#[test]
fn the_first_factor_of_lines_counts_their_segments() {
    let state = json!({ "tf_param": "0x20", "control_word": true });
    draw(bare_patch(state, &[0.0, 2.0, 4.0], ""), json!({}), |x, y| {
        let is_on_line = ((y * SIZE as f32) as usize).is_multiple_of(2);
        Some(if is_on_line { [stepped_square(x, 2.0), 1.0] } else { [0.0; 2] })
    });
}

#[test]
fn triangles_wind_as_the_register_says() {
    for (tf_param, is_front) in [("0x41", true), ("0x61", false)] {
        let programs = bare_patch(json!({ "tf_param": tf_param }), &[1.0; 4], "");
        draw(programs, json!({ "draw": { "cull": "BACK" } }), |x, y| {
            (x + y < 0.9 && y > 0.1).then_some(if is_front { [x, 1.0] } else { [0.0; 2] })
        });
    }
}

#[test]
fn a_patch_that_runs_out_of_pages_is_dropped() {
    for (pages, is_drawn) in [(31, true), (32, false)] {
        let fill = format!(
            "s_mov_b32 s10, 0; again: v_mov_b32 v4, s10; ds_write_b32 v4, v4
            s_add_u32 s10, s10, s0; s_cmpk_lt_u32 s10, {pages} * 256; s_cbranch_scc1 again"
        );
        draw(bare_patch(json!({ "tf_param": "0x42" }), &[1.0; 6], &fill), json!({}), |x, y| {
            (y > 0.1).then_some(if is_drawn { [x, 1.0] } else { [0.0; 2] })
        });
    }
}

/// The domain program gives (u, v) to the ring, and the geometry program puts each corner there.
#[test]
fn a_ps4_domain_program_feeds_a_geometry_program() {
    let corner = |at: usize| {
        let store = |word: usize| {
            format!(
                "buffer_store_dword v{}, off, s[0:3], s4 offset:{} glc slc;",
                10 + word,
                12 * word + 4 * at
            )
        };
        format!(
            "v_lshlrev_b32 v9, 2, v{}; buffer_load_dword v10, v9, s[0:3], 0 offen glc slc
            buffer_load_dword v11, v9, s[0:3], 0 offen offset:256 glc slc
            buffer_load_dword v12, v9, s[0:3], 0 offen offset:512 glc slc
            {} s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0);",
            [0, 1, 3][at],
            (0..3).map(store).collect::<String>(),
        )
    };
    let copy = format!(
        "buffer_load_dword v0, off, s[0:3], 0 glc slc
        buffer_load_dword v1, off, s[0:3], 0 offset:192 glc slc
        buffer_load_dword v14, off, s[0:3], 0 offset:384 glc slc
        v_mov_b32 v10, -1.0; v_mov_b32 v11, 0xbf600000; v_mov_b32 v12, 1.0; v_mov_b32 v13, 0x3f900000
        {}",
        export_point(0, 1)
    );
    // The off-chip base is the first system SGPR, and the ring's offset the third.
    let domain = "buffer_load_dword v4, off, s[20:23], s0 offset:8; s_waitcnt 0
        buffer_store_dwordx2 v[0:1], off, s[20:23], s2 glc slc
        buffer_store_dword v4, off, s[20:23], s2 offset:8 glc slc; s_endpgm";
    for (tf_param, factors, output, corners) in
        [("0x42", &[2.0; 6][..], "triangles", 3), ("0x20", &[2.0, 4.0], "lines", 2)]
    {
        let constant = "v_mov_b32 v4, 0.5; buffer_store_dword v4, off, s[20:23], s0 offset:8";
        let state = json!({ "tf_param": tf_param, "off_chip": true, "feeds_geometry": true });
        let mut programs = bare_patch(state.clone(), factors, constant);
        programs[1]["user_data"] = "".into();
        programs[2] = program(Isa::Gcn2, "domain", domain, json!({ "tessellation": state }));
        let fields = json!({
            "copy": { "code": words(&testing::assemble(Isa::Gcn2, WaveSize::Wave64, &copy)) },
            "user_data": "0*4", "geometry": { "output": output, "max_vertices": 3 },
        });
        let source = (0..corners).map(corner).collect::<String>() + "s_endpgm";
        programs.push(program(Isa::Gcn2, "geometry", &source, fields));
        draw(programs, json!({}), |x, y| {
            let is_drawn = corners == 3 || ((y * SIZE as f32) as usize).is_multiple_of(2);
            (y > 0.1).then_some(if is_drawn { [stepped_square(x, 2.0), 0.5] } else { [0.0; 2] })
        });
    }
}

/// Each patch is one line, whose ends both stream out their patch id and an off-chip word.
#[test]
fn a_domain_program_streams_out() {
    let state = json!({ "tf_param": "0x20", "off_chip": true, "input_points": 1 });
    let constant = "v_add_i32 v4, vcc, 7, v0; buffer_store_dword v4, off, s[20:23], s0";
    let mut programs = bare_patch(state.clone(), &[1.0; 2], constant);
    programs[1]["user_data"] = "".into();
    let domain = "buffer_load_dword v4, off, s[20:23], s3; s_lshl_b32 s2, s2, 2; v_mov_b32 v5, s1
        s_waitcnt 0; buffer_store_dwordx2 v[3:4], v5, s[20:23], s2 idxen
        exp pos0 v0, v0, v0, v0 done; s_endpgm";
    let fields = json!({
        "tessellation": state, "stream_out": { "strides": [2] }, "linked": programs[..2],
        "draw": { "vertices": 2, "stream_out": ["ee*9"] },
        "expect": { "stream_out": [{ "index": 0, "words": "0 7 0 7 1 8 1 8 ee" }] },
    });
    run_on_device(&parse(&program(Isa::Gcn2, "domain", domain, fields)));
}

fn compile(json: &Value) -> Result<Vec<Stage>, String> {
    let request = parse(json);
    let shader = crate::lift(&request.program(), request.state()).map_err(|it| it.to_string())?;
    let key: &Key = shader.plan().default_key();
    let modules = shader.compile(key, &request.options(&Options::default()));
    Ok(modules.map_err(|it| it.to_string())?.iter().map(|module| module.stage()).collect())
}

#[test]
fn programs_give_their_modules_in_pipeline_order() {
    assert_eq!(compile(&separate_programs()[0]).unwrap(), [Stage::Vertex]);
    assert_eq!(compile(&separate_programs()[1]).unwrap(), [Stage::Hull]);
    assert_eq!(compile(&merged_hull()).unwrap(), [Stage::Vertex, Stage::Hull]);
    let domain = ngg_domain("s_endpgm", json!({ "max_vertices": 3 }));
    assert_eq!(compile(&domain).unwrap(), [Stage::Domain, Stage::Geometry]);
}

#[test]
fn what_cannot_work_is_refused_by_name() {
    let gcn = |stage, source: &str, state: Value| {
        let source = format!("s_mov_b32 m0, -1; {source}; s_endpgm");
        program(Isa::Gcn2, stage, &source, json!({ "user_data": "0 0 0 0", "tessellation": state }))
    };
    let atomic = "buffer_atomic_add v4, off, s[0:3], 0 glc; s_waitcnt 0; ds_write_b32 v1, v4";
    let direct = "ds_write_b32 v7, v5; s_barrier; buffer_load_dword v5, off, s[20:23], s4 offset:8
        exp pos0 v5, v5, v5, v5 done; s_endpgm";
    let culling =
        "v_readfirstlane_b32 s0, v5; s_mov_b32 m0, s0; s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
        s_endpgm";
    for (program, reason) in [
        (gcn("hull", "", json!({ "input_points": 33 })), "1 to 32 control points"),
        (gcn("hull", "", json!({ "tf_param": 3 })), "VGT_TF_PARAM 0x3"),
        (gcn("hull", "exp pos0 v0, v0, v0, v0", json!({})), "a hull shader cannot export"),
        (gcn("local", "exp param0 v0, v0, v0, v0", json!({})), "a local shader cannot export"),
        (gcn("hull", atomic, json!({})), "result of an atomic"),
        (gcn("hull", "buffer_atomic_add v4, off, s[0:3], s4", json!({})), "no atomics"),
        (gcn("local", "ds_write_b32 v0, v0", json!({})), "the vertex's index"),
        (gcn("local", "ds_write_b32 v1, v0 offset:496", json!({})), "31 rows"),
        (gcn("domain", "ds_write_b32 v2, v0", json!({})), "cannot change its patch"),
        (ngg_domain("s_endpgm", json!({ "max_vertices": 65 })), "64, not 65"),
        (ngg_domain(direct, json!({ "max_vertices": 3 })), "other than through LDS"),
        (ngg_domain(culling, Value::Null), "cannot cull"),
        (ngg_domain("s_endpgm", json!({ "max_vertices": 3, "instances": 0 })), "127 instances"),
    ] {
        let error = compile(&program).unwrap_err();
        assert!(error.contains(reason), "{error}");
    }
}
