use super::*;
use crate::{Accuracy, DepthPromise, Feature, Interlock, Modes, NumericClass, Packing};

/// Exports the user data.
const PLAIN: &str = "v_mov_b32 v0, s0; v_mov_b32 v1, s1; v_mov_b32 v2, s2; v_mov_b32 v3, s3
                     exp mrt0 v0, v1, v2, v3 done vm; s_endpgm";
const COMPRESSED: &str =
    "v_mov_b32 v0, s0; v_mov_b32 v1, s1; exp mrt0 v0, v0, v1, v1 done compr vm; s_endpgm";

#[test]
fn every_export_format_gives_its_components() {
    let cases = [
        ("rdna2", 1, PLAIN, "40000000 0 0 3f800000"),
        ("rdna2", 2, PLAIN, "40000000 40400000 0 3f800000"),
        ("rdna2", 3, PLAIN, "40000000 0 0 40400000"),
        ("gcn2", 3, PLAIN, "40000000 0 0 40a00000"),
        ("rdna2", 9, PLAIN, "40000000 40400000 40800000 40a00000"),
    ];
    for (isa, format, asm, words) in cases {
        draw(
            asm,
            json!({
                "isa": isa, "user_data": floats(&[2., 3., 4., 5.]), "pixel": { "col_format": format },
                "expect": bits(words),
            }),
        );
    }
    let cases = [
        (4, "c0003c00 00013800", "3f800000 c0000000 3f000000 33800000"),
        (5, "0000ffff 33330000", "3f800000 0 0 3e4ccccd"),
        (6, "80007fff 00008001", "3f800000 bf800000 bf800000 0"),
        (7, "0002ffff 80000003", "ffff 2 3 8000"),
        (8, "0002ffff 80000003", "ffffffff 2 3 ffff8000"),
    ];
    for (format, data, words) in cases {
        let fields =
            json!({ "user_data": data, "pixel": { "col_format": format }, "expect": bits(words) });
        draw(COMPRESSED, fields);
    }
}

#[test]
fn packed_halves_round_toward_zero_unless_accuracy_allows_the_floats() {
    let asm = "v_cvt_pkrtz_f16_f32 v0, s0, s1; v_cvt_pkrtz_f16_f32 v1, s2, s3
               exp mrt0 v0, v0, v1, v1 done compr vm; s_endpgm";
    let data = "3f801fff c8000000 33ffffff ff800000";
    let fields = |format: u32, words| json!({ "user_data": data, "pixel": { "col_format": format }, "expect": bits(words) });
    draw(asm, fields(4, "3f800000 c77fe000 33800000 ff800000"));
    draw(asm, fields(7, "3c00 fbff 1 fc00"));
    let options = Options { accuracy: Accuracy::fast(), ..Options::default() };
    testing::try_interpret(&request(asm, fields(4, data)), &options).unwrap();
}

#[test]
fn a_target_orders_and_packs() {
    let float = |values: [f32; 4]| floats(&values);
    let integers = || "1 1ff 12345 ffffffff".to_owned();
    let cases = [
        ("unorm10_11_11", float([1., 0., 0., 1.]), "000007ff 0 0 0"),
        ("unorm10_11_11", float([0.25, 0.5, 1., 1.]), "ffe00200 0 0 0"),
        ("unorm10_11_11", "3d4b1963 7fc00000 c0000000 0".to_owned(), "65 0 0 0"),
        ("unorm10_11_11_truncated", float([0.25, 0.5, 7., 1.]), "ffdff9ff 0 0 0"),
        ("float11_11_10", float([1., 2., -1., 0.]), "001001e0 0 0 0"),
        ("unorm4_4_4_4", float([1., 0.5, 0., 0.2]), "308f 0 0 0"),
        ("uint", integers(), "1 1ff 12345 ffffffff"),
        ("uint_clamp8", integers(), "1 ff ff ff"),
        ("uint_clamp16", integers(), "1 1ff ffff ffff"),
        ("uint_mask8", integers(), "1 ff 45 ff"),
        ("uint_mask16", integers(), "1 1ff 2345 ffff"),
    ];
    for (packing, data, words) in cases {
        let pixel = json!({ "targets": [{ "packing": packing }] });
        draw(PLAIN, json!({ "user_data": data, "pixel": pixel, "expect": bits(words) }));
    }
    draw(
        PLAIN,
        json!({
            "user_data": "1 2 3 fffffffc",
            "pixel": { "targets": [{ "location": 3, "order": [2, 1, 0, 3], "class": "sint" }] },
            "expect": { "targets": [{ "index": 3, "words": "3 2 1 fffffffc" }] },
        }),
    );
}

#[test]
fn unorm_packing_is_exact_on_both_sides_of_every_step() {
    let target = Target::default();
    for (packing, half) in [(Packing::Unorm10_11_11, 0.5), (Packing::Unorm10_11_11Truncated, 0.0)] {
        let steps = (0..=2047).map(|step| ((f64::from(step) + half) / 2047.0) as f32);
        for x in steps.flat_map(|x| [x.next_down(), x, x.next_up()]) {
            let b = crate::ir::Builder::new(<_>::default(), 0);
            let components = [Some(b.lit(x.to_bits())); 4];
            let word = super::super::packing::pack(packing, components, &target).unwrap()[0];
            let exact = |most: f64| (f64::from(x).clamp(0.0, 1.0) * most + half) as u64;
            let expected = exact(2047.0) | exact(2047.0) << 11 | exact(1023.0) << 22;
            assert_eq!(word.unwrap().constant(), Some(expected), "{x}");
        }
    }
}

const TWO_TARGETS: &str = "v_mov_b32 v0, 1.0; v_mov_b32 v1, 0.5; v_mov_b32 v2, 2.0; v_mov_b32 v3, 0
                           exp mrt0 v0, v1, v2, v3; exp mrt1 v1, v2, v3, v0 done vm; s_endpgm";

#[test]
fn the_second_export_is_the_second_source_of_a_blend() {
    draw(
        TWO_TARGETS,
        json!({
            "pixel": { "dual_source": true },
            "draw": { "targets": [{ "clear": [4, 4, 4, 4], "blend": { "src": "ONE", "dst": "SRC1_COLOR" } }] },
            "expect": colors(&[[3., 8.5, 2., 4.]]),
        }),
    );
}

#[test]
fn one_lift_serves_many_pipelines() {
    let request = request(PLAIN, json!({ "user_data": "0*4" }));
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let mut options = Options::default();
    for (packing, class) in
        [(Packing::None, NumericClass::Float), (Packing::Unorm10_11_11, NumericClass::Uint)]
    {
        options.pipeline.pixel.targets[0].packing = packing;
        let modules = shader.compile(shader.plan().default_key(), &options).unwrap();
        assert_eq!(modules[0].outputs()[0].class, class);
    }
}

#[test]
fn a_pipeline_that_cannot_work_is_refused() {
    let cases = [
        (
            json!({ "dual_source": true, "targets": [{}, { "packing": "unorm10_11_11" }] }),
            "cannot be packed",
        ),
        (json!({ "dual_source": true, "col_format": 7 }), "cannot be blended"),
        (json!({ "dual_source": true, "targets": [{ "location": 1 }] }), "needs location 0"),
        (json!({ "col_format": 0x99, "targets": [{ "location": 1 }] }), "shares the location 1"),
        (
            json!({ "col_format": 4, "targets": [{ "class": "uint" }] }),
            "as floats to a target of integers",
        ),
        (json!({ "targets": [{ "class": "float", "packing": "uint" }] }), "cannot hold floats"),
        (json!({ "targets": [{ "order": [0, 1, 2, 4] }] }), "the last component is 3"),
        (json!({ "targets": [{ "location": 8 }] }), "the last is 7"),
        (json!({ "col_format": 10 }), "reserved"),
    ];
    for (pixel, reason) in cases {
        let request = request(TWO_TARGETS, json!({ "pixel": pixel }));
        let error = compile(&request, &Options::default()).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn exports_accumulate_by_lane_and_by_component() {
    let asm = "v_mov_b32 v4, 1.0; v_mov_b32 v5, 2.0; exp mrt0 v4, v4, v4, off
               v_cmp_lt_f32 vcc, 1.0, v2; s_and_saveexec_b64 s[2:3], vcc; exp mrt0 off, v5, off, off
               s_mov_b64 exec, s[2:3]; exp null off, off, off, off done vm; s_endpgm";
    draw(
        asm,
        json!({
            "pixel": { "input_ena": 0x102 }, "draw": { "size": [2, 1] },
            "expect": colors(&[[1., 1., 1., 0.], [1., 2., 1., 0.]]),
        }),
    );
}

#[test]
fn depth_stencil_and_mask_are_exported_where_enabled() {
    let asm = "v_mov_b32 v0, 0.5; v_mov_b32 v1, 0x1234; v_mov_b32 v2, 1; v_mov_b32 v3, 4.0
               exp mrtz v0, v1, v2, off; exp mrt0 v3, v3, v3, v3 done vm; s_endpgm";
    for (control, depth, color) in [(0x101, 0.5, 1.), (0x4001, 0.5, 4.), (0, 0., 4.)] {
        let mut expect = colors(&[[color; 4]]);
        expect["depth"] = json!({ "words": floats(&[depth]) });
        draw(
            asm,
            json!({
                "pixel": { "z_format": 9, "db_shader_control": control },
                "draw": { "samples": 4, "depth": {} }, "expect": expect,
            }),
        );
    }

    let compressed = "v_mov_b32 v0, 0x12340000; exp mrtz v0, v0, off, off done compr vm; s_endpgm";
    for (asm, format, control, stencil) in
        [(asm, 9, 2, "34"), (asm, 9, 4, "12"), (compressed, 7, 2, "34")]
    {
        let request = request(
            asm,
            json!({
                "pixel": { "z_format": format, "db_shader_control": control },
                "draw": { "stencil": {} }, "expect": { "stencil": { "words": stencil } },
            }),
        );
        testing::interpret(&request, 4);
        // NVIDIA has none.
        if vulkan::testing::device().is_some_and(|it| it.target().supports(Feature::StencilExport))
        {
            testing::run_on_device(&request);
        }
    }
}

#[test]
fn the_depth_control_gives_the_modes() {
    let modes = |control: u32| {
        let asm = "exp mrtz v0, off, off, off done vm; s_endpgm";
        let request =
            request(asm, json!({ "pixel": { "z_format": 1, "db_shader_control": control } }));
        match *compile(&request, &Options::default()).unwrap()[0].modes() {
            Modes::Pixel(modes) => (modes.early_tests, modes.depth, modes.interlock),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(modes(0x1000), (true, None, None));
    assert_eq!(modes(0x2001), (false, Some(DepthPromise::Less), None));
    assert_eq!(modes(0x4001), (false, Some(DepthPromise::Greater), None));
    assert_eq!(modes(0x1_0000), (false, None, Some(Interlock::Pixel)));
    assert_eq!(modes(0x21_0000), (false, None, Some(Interlock::Sample)));
}

#[test]
fn early_tests_keep_a_hidden_pixel_from_storing() {
    let asm = "v_mov_b32 v2, 7; buffer_store_dword v2, off, s[0:3], 0
               exp null off, off, off, off done vm; s_endpgm";
    for (control, word) in [(0x1000, "0"), (0, "7")] {
        draw(
            asm,
            json!({
                "user_data": "100000 0 4 31016fac", "memory": [{ "address": "0x100000", "words": "0" }],
                "pixel": { "db_shader_control": control }, "draw": { "depth": { "compare": "NEVER" } },
                "expect": { "memory": [{ "address": "0x100000", "words": word }] },
            }),
        );
    }
}

#[test]
fn an_ordered_shader_sees_what_the_pixel_before_it_stored() {
    let asm = "s_bitcmp1_b32 s5, 31; s_cbranch_scc0 ordered
               s_setreg_b32 hwreg(HW_REG_POPS_PACKER), s5
               wait:; s_cmp_lt_u32 s5, src_pops_exiting_wave_id; s_cbranch_scc0 wait
               ordered:; buffer_load_dword v2, off, s[0:3], 0 glc dlc; s_waitcnt 0
               v_mad_u32_u24 v2, v2, 3, 1; buffer_store_dword v2, off, s[0:3], 0 glc
               s_sendmsg sendmsg(MSG_ORDERED_PS_DONE)
               exp null off, off, off, off done vm; s_endpgm_ordered_ps_done";
    draw(
        asm,
        json!({
            "user_data": "100000 0 4 31016fac", "memory": [{ "address": "0x100000", "words": "0" }],
            "pixel": { "db_shader_control": 0x1_0000 }, "draw": { "instances": 3 },
            "expect": { "memory": [{ "address": "0x100000", "words": "d" }] },
        }),
    );
}
