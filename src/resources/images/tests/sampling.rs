//! Samples and gathers.

use super::*;
use crate::ImageType::*;

fn offset(x: i32, y: i32) -> f32 {
    f32::from_bits((x & 63 | (y & 63) << 8) as u32)
}

#[test]
fn filters_weigh_texels_along_each_axis() {
    let cases: [(_, _, _, &[f32], _); 5] = [
        (D1, [8, 1, 1], 1, &[0.25], [1.5, 0., 0., 0.]),
        (D1Array, [8, 1, 1], 3, &[0.25, 1.8], [1.5, 0., 2., 0.]),
        (D2, [8, 4, 1], 1, &[0.25, 0.4375], [1.5, 1.25, 0., 0.]),
        (D2Array, [8, 4, 1], 3, &[0.25, 0.4375, 9.], [1.5, 1.25, 2., 0.]),
        (D3, [8, 4, 4], 1, &[0.25, 0.4375, 0.75], [1.5, 1.25, 2.5, 0.]),
    ];
    for (image_type, size, layers, place, texel) in cases {
        for isa in BOTH {
            let mut script =
                Script::new(isa, &Texture::places(image_type, size, layers, 1), LINEAR);
            script.near("sample_lz", place, &texel).near("sample", place, &texel).check();
        }
    }
}

#[test]
fn the_level_comes_from_the_address_or_from_gradients() {
    let texture = Texture::places(D2, [16, 16, 1], 1, 4);
    for isa in BOTH {
        Script::new(isa, &texture, &[(sampler::MIP_FILTER, 2)])
            .near("sample_l dmask:0x8", &[0.1, 0.1, 1.25], &[1.25])
            .near("sample_l dmask:0x8", &[0.1, 0.1, 9.], &[3.])
            .near("sample_d dmask:0x8", &[0.25, 0., 0., 0.125, 0.1, 0.1], &[2.])
            .near("sample_d_cl dmask:0x8", &[0.125, 0., 0., 0., 0.1, 0.1, 2.], &[2.])
            .check();
        let limits = [(sampler::LOD_BIAS, 0x100), (sampler::MAX_LOD, 0x200)];
        Script::new(isa, &texture, &limits)
            .near("sample_lz dmask:0x8", &[0.1, 0.1], &[1.])
            .near("sample_l dmask:0x8", &[0.1, 0.1, 3.], &[2.])
            .check();
        let mut script = Script::new(isa, &texture, &[(sampler::MIP_FILTER, 0)]);
        script.near("sample_l dmask:0x8", &[0.1, 0.1, 3.], &[0.]).check();
    }
    let address = [halves(0.25, 0.), halves(0., 0.125), 0, 0];
    Script::new(Isa::Rdna2, &texture, &[])
        .gives("sample_d_g16 dmask:0x8", &address, &floats([2.]))
        .check();
}

#[test]
fn a_sampler_can_truncate_the_layer() {
    let texture = Texture::places(D2Array, [2, 2, 1], 3, 1);
    for (isa, truncates, layer) in [(Isa::Gcn2, 1, 1.), (Isa::Rdna2, 1, 1.), (Isa::Rdna2, 0, 2.)] {
        Script::new(isa, &texture, &[(sampler::TRUNC_COORD, truncates)])
            .near("sample_lz dmask:0x4", &[0.1, 0.1, 1.75], &[layer])
            .check();
    }
}

#[test]
fn address_modes_and_borders() {
    let texture = Texture::places(D2, [4, 4, 1], 1, 1);
    for (mode, left, right) in [(0, 2., 1.), (1, 1., 2.), (2, 0., 3.), (3, 1., 3.), (6, 1., 1.)] {
        Script::new(
            Isa::Rdna2,
            &texture,
            &[(sampler::CLAMP_X, mode), (sampler::BORDER_COLOR_TYPE, 2)],
        )
        .near("sample_lz dmask:0x1", &[-0.4, 0.1], &[left])
        .near("sample_lz dmask:0x1", &[1.4, 0.1], &[right])
        .check();
    }
}

#[test]
fn offsets_count_texels_of_the_level_read() {
    let texture = Texture::places(D2, [32, 32, 1], 1, 2);
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .near("sample_lz_o", &[offset(-2, 3), 0.51, 0.01], &[14., 3., 0., 0.])
            .near("sample_lz_o", &[offset(-20, 30), 0.51, 0.01], &[28., 30., 0., 0.])
            .near("sample_l_o", &[offset(9, -1), 0.01, 0.51, 1.], &[9., 7., 0., 1.])
            .near("gather4_lz_o dmask:0x1", &[offset(12, 0), 0.25, 0.25], &[19., 20., 20., 19.])
            .check();
    }
}

#[test]
fn unnormalised_coordinates_count_texels() {
    let texture = Texture::places(D2, [41, 7, 1], 1, 1);
    for isa in BOTH {
        let mut script = Script::new(isa, &texture, &[(sampler::FORCE_UNNORMALIZED, 1)]);
        for x in [1., 2., 8., 37.] {
            script.near("sample_lz dmask:0x3", &[x, 3.9], &[x, 3.]);
        }
        script.check();
        Script::new(isa, &texture, LINEAR)
            .near("sample_lz dmask:0x3 unorm", &[3., 2.75], &[2.5, 2.25])
            .check();
    }
}

#[test]
fn gathers_go_round_the_square_from_its_lower_left() {
    let texture = Texture::places(D2, [8, 8, 1], 1, 2);
    for isa in BOTH {
        let mut script = Script::new(isa, &texture, LINEAR);
        script
            .near("gather4_lz dmask:0x1", &[0.25, 0.75], &[1., 2., 2., 1.])
            .near("gather4_lz dmask:0x2", &[0.25, 0.75], &[6., 6., 5., 5.])
            .near("gather4_l dmask:0x1", &[0., 0.75, 1.], &[3., 0., 0., 3.])
            .near("gather4_l dmask:0x2", &[0., 0.75, 1.], &[3., 3., 2., 2.]);
        if isa == Isa::Rdna2 {
            script.near("gather4h dmask:0x1", &[0.5, 0.1], &[2., 3., 4., 5.]);
        }
        script.check();
    }
}

#[test]
fn a_gather_takes_the_samplers_bias_once() {
    let texture = Texture::places(D2, [16, 16, 1], 1, 4);
    for isa in BOTH {
        for (bias, level) in [(0x100, 0.), (-0x100, 2.)] {
            Script::new(isa, &texture, &[(sampler::LOD_BIAS, bias as u32)])
                .near("gather4_l dmask:0x1", &[0.5, 0.5, level + 1e-3], &[3., 4., 4., 3.])
                .near("gather4_l dmask:0x8", &[0.5, 0.5, level + 1e-3], &[1.; 4])
                .check();
        }
    }
}

#[test]
fn a_filter_in_the_shader_keeps_to_the_least_level() {
    let texture = Texture::flat("8_8_8_8_USCALED", [2, 1], &[]);
    let texture = Texture { mips: vec![vec![1, 1], vec![2]], ..texture };
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .near("sample_d dmask:0x1", &[0.5, 0., 0., 0.5, 0.1, 0.1], &[1.])
            .near("sample_d_cl dmask:0x1", &[0.5, 0., 0., 0.5, 0.1, 0.1, 1.], &[2.])
            .check();
    }
}

#[test]
fn a_clamped_float_format_clamps_the_reference() {
    for (format, passes) in [("32_FLOAT", 0.), ("32_CLAMP_FLOAT", 1.)] {
        let texture = Texture::flat(format, [1, 1], &floats([1.]));
        Script::new(Isa::Rdna2, &texture, &[(sampler::DEPTH_COMPARE, 3)])
            .near("sample_c_lz dmask:0x1", &[1.5, 0.5, 0.5], &[passes])
            .check();
    }
}

#[test]
fn gcn2_gathers_integers_from_the_nearest_texel_on() {
    let texture = Texture::flat("32_UINT", [4, 4], &Vec::from_iter(0..16));
    for (isa, square) in [(Isa::Gcn2, [9, 10, 6, 5]), (Isa::Rdna2, [4, 5, 1, 0])] {
        Script::new(isa, &texture, LINEAR)
            .gives("gather4_lz dmask:0x1", &floats([0.3, 0.3]), &square)
            .check();
    }
}

#[test]
fn comparisons_are_filtered() {
    let depth = Texture::flat("32_FLOAT", [2, 2], &floats([0.2, 0.4, 0.6, 0.8]));
    // No depth format has these bits, so the shader compares and filters.
    let bytes = Texture::flat("8_UNORM", [2, 2], &[0xcc99_6633]);
    let less = [LINEAR, &[(sampler::DEPTH_COMPARE, 1)]].concat();
    for (isa, texture) in [(Isa::Gcn2, &depth), (Isa::Rdna2, &depth), (Isa::Rdna2, &bytes)] {
        Script::new(isa, texture, &less)
            .near("sample_c_lz dmask:0x1", &[0.3, 0.5, 0.5], &[0.75])
            .near("sample_c_l dmask:0x1", &[0.5, 0.5, 0.375, 0.], &[0.25])
            .near("gather4_c_lz dmask:0x1", &[0.7, 0.5, 0.5], &[0., 1., 0., 0.])
            .check();
    }
}

#[test]
fn the_shader_filters_formats_that_hosts_lack() {
    let texture = Texture::flat("8_8_USCALED", [2, 2], &[0x0114_000a, 0x0328_021e]);
    for isa in BOTH {
        Script::new(isa, &texture, LINEAR)
            .near("sample_lz", &[0.5, 0.375], &[20., 1., 0., 1.])
            .near("gather4_lz dmask:0x1", &[0.5, 0.5], &[30., 40., 20., 10.])
            .check();
        Script::new(isa, &texture, &[]).near("sample_lz", &[0.6, 0.4], &[20., 1., 0., 1.]).check();
    }
}

#[test]
fn cube_coordinates_run_from_one_to_two_on_a_face() {
    let texture = Texture::places(Cube, [8, 8, 1], 12, 2);
    for isa in BOTH {
        let mut script = Script::new(isa, &texture, &[]);
        for face in [0., 1., 2., 3., 4., 5.] {
            script.near("sample_lz", &[1.2, 1.7, face], &[1., 5., face, 0.]);
        }
        script.near("sample_lz", &[1.2, 1.7, 11.], &[1., 5., 9., 0.]);
        script.near("sample_d", &[0.25, 0., 0., 0., 1.4, 1.6, 3.], &[1., 2., 3., 1.]).check();
    }
}

#[test]
fn the_cube_instructions_cancel_out() {
    for isa in BOTH {
        let mut script = Script::new(isa, &Texture::places(Cube, [8, 8, 1], 6, 1), &[]);
        // The thread id keeps the direction from being a constant.
        script.line("v_cvt_f32_u32 v0, v0").line("v_add_f32 v4, 0x3f19999a, v0");
        script.line("v_add_f32 v5, -1.0, v0").line("v_add_f32 v6, 0x3e99999a, v0");
        for (name, result) in [("ma", 7), ("sc", 8), ("tc", 9), ("id", 10)] {
            script.line(&format!("v_cube{name}_f32 v{result}, v4, v5, v6"));
        }
        script.line("v_rcp_f32 v7, |v7|").line("v_mov_b32 v3, 0x3fc00000");
        script.line("v_mad_f32 v8, v8, v7, v3").line("v_fma_f32 v9, v9, v7, v3");
        let request =
            script.instruction("sample_lz", 3, 4).expect(&floats([6., 2., 3., 0.])).request();
        check(&request);

        let shader = crate::lift(&request.program(), request.state()).unwrap();
        let mut draw = crate::Resolved::new();
        shader.plan().resolve(request.user_data(), request.state(), &mut draw).unwrap();
        let lowered = crate::pipeline::lower(&shader, draw.key(), &<_>::default()).unwrap();
        assert!(
            lowered.func.iter().all(|(_, inst)| inst.op != crate::ir::Op::FDiv),
            "{}",
            lowered.func
        );
    }
}
