use super::*;
use crate::{BuiltIn, Feature, Interpolation, Neighbour, Sampling, Stage, Varying};

/// At the centre of the one pixel, both barycentrics are a quarter, and this is (3, 7, 1, 2).
fn ramp() -> Value {
    json!([[1, 8, 1, 0], [5, 0, 1, 8], [5, 12, 1, 0]])
}

/// Interpolates a channel with the pair of barycentrics that starts at `i`.
fn interpolate(dst: u32, i: u32, channel: &str) -> String {
    let j = i + 1;
    format!("v_interp_p1_f32 v{dst}, v{i}, {channel}; v_interp_p2_f32 v{dst}, v{j}, {channel};")
}

fn all_channels(i: u32) -> String {
    let steps = (20..).zip(["x", "y", "z", "w"]);
    steps.map(|(dst, channel)| interpolate(dst, i, &format!("attr0.{channel}"))).collect()
}

#[test]
fn each_pair_of_barycentrics_becomes_a_plain_input() {
    use Interpolation::{Linear, Perspective};
    let samplings = [Sampling::Sample, Sampling::Center, Sampling::Centroid];
    for (bit, isa) in [0, 1, 2, 4, 5, 6].into_iter().zip(["rdna2", "gcn2"].into_iter().cycle()) {
        let asm = all_channels(0) + EXPORT;
        let fields = json!({
            "isa": isa, "pixel": { "input_ena": 1 << bit, "per_sample": bit % 4 == 0 },
            "draw": { "params": [ramp()] },
            "expect": colors(&[[3., 7., 1., 2.]]),
        });
        assert_eq!(draw(&asm, fields.clone()), Strategy::Lane);
        let modules = compile(&request(&asm, fields), &Options::default()).unwrap();
        let live: Vec<_> = modules[0].inputs().iter().filter(|input| input.live).collect();
        let [input] = live[..] else { panic!("{live:?}") };
        let interpolation = if bit < 4 { Perspective } else { Linear };
        assert_eq!((input.interpolation, input.sampling), (interpolation, samplings[bit % 4]));
    }
}

#[test]
fn barycentrics_that_the_other_arm_overwrites_still_give_a_plain_input() {
    let asm = format!(
        "v_cmp_lt_f32 vcc, 0.5, v0; s_and_saveexec_b64 s[8:9], vcc; s_cbranch_execz other
         v_rcp_f32 v0, v0; v_mov_b32 v1, v0; v_mov_b32 v20, v0
         other: s_andn2_b64 exec, s[8:9], exec; s_cbranch_execz end; {}
         end: s_mov_b64 exec, s[8:9]; {EXPORT}",
        interpolate(20, 0, "attr0.x")
    );
    let fields = json!({ "draw": { "params": [ramp()] }, "expect": colors(&[[3., 0., 0., 0.]]) });
    draw(&asm, fields.clone());
    let modules = compile(&request(&asm, fields), &Options::default()).unwrap();
    let read = modules.last().unwrap().inputs().iter().filter(|input| input.live);
    assert!(read.into_iter().all(|input| input.interpolation == Interpolation::Perspective));
}

#[test]
fn one_parameter_can_be_read_in_every_way() {
    let asm = [(20, 0, "attr0.x"), (21, 2, "attr0.x"), (22, 4, "attr0.y"), (23, 0, "attr1.y")]
        .map(|(dst, i, channel)| interpolate(dst, i, channel));
    draw(
        &(asm.concat() + EXPORT),
        json!({
            "pixel": { "input_ena": 0x26, "input_cntl": "0 400" }, "draw": { "params": [ramp()] },
            "expect": colors(&[[3., 3., 7., 8.]]),
        }),
    );
}

#[test]
fn each_sample_has_its_own_inputs() {
    // The mean of the squares of x over the standard four samples, and of their numbers.
    let asm = interpolate(20, 0, "attr0.x")
        + "v_mul_f32 v20, v20, v20; v_bfe_u32 v21, v3, 8, 4; v_cvt_f32_u32 v21, v21
           v_mul_f32 v22, v2, v2; v_cvt_f32_u32 v23, v4;"
        + EXPORT;
    for (baryc_cntl, position) in [(0x2_0000, 21. / 64.), (0, 0.25)] {
        draw(
            &asm,
            json!({
                "pixel": { "input_ena": 0x6101, "per_sample": true, "baryc_cntl": baryc_cntl },
                "draw": { "samples": 4, "params": [[[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]] },
                "expect": colors(&[[21. / 64., 1.5, position, 3.75]]),
            }),
        );
    }
}

#[test]
fn the_centre_is_the_same_for_each_sample() {
    // The first pair of barycentrics is at the sample, and the second at the centre.
    let square = |at| format!("v_mul_f32 v{at}, v{at}, v{at};");
    let alone = interpolate(20, 2, "attr0.x") + &square(20);
    let both = alone.clone() + &interpolate(21, 0, "attr0.x") + &square(21);
    let raw = alone.clone() + "v_mul_f32 v21, v2, v2;";
    for (asm, second) in [(alone, 0.), (both, 21. / 64.), (raw, 1. / 16.)] {
        let fields = json!({
            "pixel": { "input_ena": 3, "per_sample": true },
            "draw": { "samples": 4, "params": [[[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]] },
            "expect": colors(&[[0.25, second, 0., 0.]]),
        });
        draw(&(asm + EXPORT), fields);
    }
}

#[test]
fn a_whole_pixel_has_its_sample_at_the_centre() {
    let asm =
        interpolate(20, 0, "attr0.x") + "v_mul_f32 v20, v20, v20; v_mul_f32 v21, v0, v0;" + EXPORT;
    let fields = json!({
        "pixel": { "input_ena": 1 },
        "draw": { "samples": 4, "params": [[[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]] },
        "expect": colors(&[[0.25, 1. / 16., 0., 0.]]),
    });
    draw(&asm, fields);
}

#[test]
fn the_input_controls_remap_flatten_and_default() {
    let cases = [
        ("1", [3., 7., 1., 2.]),
        ("401", [1., 8., 1., 0.]),
        ("20", [0., 0., 0., 0.]),
        ("120", [0., 0., 0., 1.]),
        ("220", [1., 1., 1., 0.]),
        ("320", [1., 1., 1., 1.]),
    ];
    for (control, color) in cases {
        draw(
            &(all_channels(0) + EXPORT),
            json!({
                "pixel": { "input_cntl": control }, "draw": { "params": [([[0; 4]; 3]), ramp()] },
                "expect": colors(&[color]),
            }),
        );
    }
}

#[test]
fn moves_and_direct_reads_give_the_vertices_or_their_differences() {
    let moves = "v_interp_mov_f32 v20, p0, attr0.y; v_interp_mov_f32 v21, p10, attr0.y
                 v_interp_mov_f32 v22, p20, attr0.y; v_mov_b32 v23, v1;";
    let direct = "s_add_u32 m0, s0, 0x20008; v_mov_b32 v20, lds_direct
                  s_add_u32 m0, s0, 0x2000c; v_mov_b32 v21, lds_direct
                  s_add_u32 m0, s0, 0x20024; v_mov_b32 v22, lds_direct; v_mov_b32 v23, v1;";
    let cases =
        [("0", [8., -8., 4., 0.25]), ("420", [8., 0., 12., 0.25]), ("400", [8., 0., 0., 0.25])];
    for ((control, color), asm) in cases.into_iter().flat_map(|it| [(it, moves), (it, direct)]) {
        draw(
            &(asm.to_owned() + EXPORT),
            json!({
                "pixel": { "input_cntl": control, "lds_bytes": 512 }, "draw": { "params": [ramp()] },
                "expect": colors(&[color]),
            }),
        );
    }
}

#[test]
fn computed_barycentrics_interpolate_at_an_offset() {
    let asm = "v_add_f32 v2, 0.5, v0; v_mov_b32 v3, 0;".to_owned() + &all_channels(2) + EXPORT;
    draw(&asm, json!({ "draw": { "params": [ramp()] }, "expect": colors(&[[4., 2., 1., 6.]]) }));
}

#[test]
fn halves_are_interpolated_in_pairs() {
    let pair = |low: u32, high: u32| [f32::from_bits(high << 16 | low), 0., 0., 0.];
    // 1, 5 and 5 in the low halves; 8, 2 and 12 in the high ones.
    let params = [[pair(0x3c00, 0x4800), pair(0x4500, 0x4000), pair(0x4500, 0x4a00)]];
    let asm = "v_interp_p1ll_f16 v2, v0, attr0.x; v_interp_p2_f16 v20, v1, attr0.x, v2
               v_interp_p1ll_f16 v2, v0, attr0.x high; v_interp_p2_f16 v21, v1, attr0.x, v2 high
               v_interp_mov_f32 v3, p0, attr0.x; v_interp_p1lv_f16 v22, v0, attr0.x, v3 high
               v_interp_p1ll_f16 v2, v0, attr1.x high; v_interp_p2_f16 v23, v1, attr1.x, v2 high;";
    draw(
        &(asm.to_owned() + EXPORT),
        json!({
            "pixel": { "input_cntl": "3080000 1780000" }, "draw": { "params": params },
            "expect": bits("4200 4780 40d00000 3c00"),
        }),
    );
}

#[test]
fn the_address_places_the_inputs_and_the_enable_fills_them() {
    // Pull model in v2 to v4, a gap, x, y, z and w in v7 to v10, then the last four.
    let asm = "exp mrt0 v2, v3, v4, v5; exp mrt1 v7, v8, v9, v10
               exp mrt2 v11, v12, v13, v14 done vm; s_endpgm";
    let rest =
        |face: &str| format!("{face} 2 1 0  {face} 2 1 1  {face} 2 1 10000  {face} 2 1 10001");
    let centres = [(0.5, 0.5), (1.5, 0.5), (0.5, 1.5), (1.5, 1.5)];
    let faces = [(0, "CLOCKWISE", "3f800000"), (0, "COUNTER_CLOCKWISE", "bf800000")];
    let bit_faces = [(1 << 24, "CLOCKWISE", "1"), (1 << 24, "COUNTER_CLOCKWISE", "0")];
    for (baryc_cntl, front_face, face) in faces.into_iter().chain(bit_faces) {
        let pull = floats(centres.map(|(x, y)| [x / 4., y / 4., 1., 0.]).as_flattened());
        let position = floats(centres.map(|(x, y)| [x, y, 0., 1.]).as_flattened());
        draw(
            asm,
            json!({
                "pixel": {
                    "input_ena": 0xff0a, "input_addr": 0xff1a, "col_format": 0x999,
                    "baryc_cntl": baryc_cntl, "targets": [{}, {}, { "class": "uint" }],
                },
                "draw": { "size": [2, 2], "front_face": front_face },
                "expect": { "targets": [
                    { "index": 0, "words": pull, "tolerance": 1e-6 },
                    { "index": 1, "words": position, "tolerance": 1e-6 },
                    { "index": 2, "words": rest(face) },
                ] },
            }),
        );
    }
    let unplaced = request(asm, json!({ "pixel": { "input_ena": 6, "input_addr": 2 } }));
    assert!(
        compile(&unplaced, &Options::default()).unwrap_err().to_string().contains("no register")
    );
}

#[test]
fn a_host_without_barycentrics_gets_a_geometry_shader_where_one_fits() {
    let request = request("exp mrt0 v0, v1, v0, v1 done vm; s_endpgm", json!({}));
    let mut options = Options::new(Target::named("lavapipe").unwrap());
    let modules = compile(&request, &options).unwrap();
    assert_eq!(
        modules.iter().map(Module::stage).collect::<Vec<_>>(),
        [Stage::Geometry, Stage::Pixel]
    );
    assert!(!modules[1].features().contains(Feature::Barycentrics));

    let varyings = vec![Varying::built_in(BuiltIn::Position)];
    options.pipeline.previous = Some(Neighbour { stage: Stage::Mesh, varyings });
    let error = compile(&request, &options).unwrap_err().to_string();
    assert!(error.contains("none can follow a mesh shader"), "{error}");
}

#[test]
fn a_parameter_that_nothing_writes_is_no_input() {
    let mut options = Options::default();
    options.pipeline.previous = Some(Neighbour { stage: Stage::Vertex, varyings: Vec::new() });
    let modules = compile(&request(&(all_channels(0) + EXPORT), json!({})), &options).unwrap();
    assert!(modules[0].inputs().iter().all(|input| !input.live));
}

#[test]
fn a_scaled_draw_sees_guest_positions_and_copies_every_host_texel() {
    // The guest has a target and an image of 2 by 1. The T# here describes the host's 4 by 2.
    let asm = "v_cvt_u32_f32 v4, v2; v_cvt_u32_f32 v5, v3
               image_load v22, v[4:5], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D unorm; s_waitcnt 0
               v_mov_b32 v20, v2; v_mov_b32 v21, v3; v_cvt_f32_u32 v23, v6;";
    let asm = format!("v_mov_b32 v6, v4; {asm} {EXPORT}");
    let texels: Vec<_> = (0..8).map(|at| at as f32).collect();
    let expected = |step: u8| -> Vec<_> {
        let pixel = |at: u8| {
            let (x, y) = (at % 4, at / 4);
            let texel = if step == 1 { at } else { x / 2 };
            [f32::from(x) / 2. + 0.25, f32::from(y) / 2. + 0.25, texel.into(), (x / 2).into()]
        };
        (0..8).map(pixel).collect()
    };
    for (images, step) in [(json!([0]), 1), (json!([]), 2)] {
        draw(
            &asm,
            json!({
                "user_data": "1000 c1600000 4000 90000fac 0 0 0 0",
                "images": [{
                    "address": "0x100000", "format": "R32_SFLOAT", "size": [4, 2, 1],
                    "mips": [floats(&texels)],
                }],
                "pixel": { "input_ena": 0x8302 }, "scale": { "factor": 2, "images": images },
                "draw": { "size": [4, 2] }, "expect": colors(&expected(step)),
            }),
        );
    }
}

#[test]
fn a_compute_shader_fills_the_whole_square_of_a_scaled_texel() {
    let request = testing::request(json!({
        "isa": "rdna2", "compute": { "threads": [1, 1, 1] }, "scale": { "factor": 2, "images": [0] },
        "x-asm": "v_mov_b32 v0, 1; v_mov_b32 v1, 0; v_mov_b32 v2, 2.0
                  image_store v2, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D unorm; s_endpgm",
        "user_data": "1000 c1600000 4000 90000fac 0 0 0 0",
        "images": [{ "address": "0x100000", "format": "R32_SFLOAT", "size": [4, 2, 1], "mips": ["0*8"] }],
        "expect": { "images": [{ "address": "0x100000", "mips": ["0 0 40000000*2 0 0 40000000*2"] }] },
    }));
    testing::interpret(&request, 32);
    testing::run_on_device(&request);
}
