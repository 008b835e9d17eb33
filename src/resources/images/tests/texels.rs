//! Loads, stores, atomics and size queries.

use super::*;
use crate::ImageType::*;
use crate::exec::testing::try_interpret;
use crate::{Options, Target};

#[test]
fn loads_reach_every_shape() {
    let cases: [(_, _, _, &[u32], _); 6] = [
        (D1, [8, 1, 1], 1, &[3], [3., 0., 0.]),
        (D1Array, [8, 1, 1], 3, &[3, 2], [3., 0., 2.]),
        (D2, [8, 4, 1], 1, &[3, 1], [3., 1., 0.]),
        (D2Array, [8, 4, 1], 3, &[3, 1, 2], [3., 1., 2.]),
        (D3, [8, 4, 4], 1, &[3, 1, 1], [3., 1., 1.]),
        (Cube, [8, 8, 1], 12, &[3, 1, 7], [3., 1., 7.]),
    ];
    for (isa, (image_type, size, layers, place, [x, y, z])) in
        BOTH.into_iter().flat_map(|isa| cases.map(|case| (isa, case)))
    {
        Script::new(isa, &Texture::places(image_type, size, layers, 2), &[])
            .gives("load", place, &floats([x, y, z, 0.]))
            .gives("load_mip", &[place, &[1]].concat(), &floats([x, y, z, 1.]))
            .gives("load dmask:0x5", place, &floats([x, z]))
            .check();
    }
}

#[test]
fn a_view_of_some_slices_reaches_no_others() {
    let texture = Texture::places(D3, [2, 2, 4], 1, 1)
        .with(image::SLICES, 1)
        .with(image::BASE_ARRAY, 1)
        .with(image::LAST_ARRAY, 2);
    let mut script = Script::new(Isa::Rdna2, &texture, &[]);
    for (z, slice) in [(0, 1.), (1, 2.), (2, 0.), (u32::MAX, 0.)] {
        script.gives("load dmask:0x4", &[1, 1, z], &floats([slice]));
        script.gives("load dmask:0x4 a16", &[0x1_0001, z & 0xffff], &floats([slice]));
    }
    script.check();
}

#[test]
fn a_view_starts_at_its_base_and_reads_zero_past_its_end() {
    let texture = Texture::places(D2Array, [8, 8, 1], 4, 3)
        .with(image::BASE_LEVEL, 1)
        .with(image::BASE_ARRAY, 2)
        .with(image::DST_SEL, 0o1765);
    for isa in BOTH {
        let mut script = Script::new(isa, &texture, &[]);
        script.gives("load_mip", &[0, 1, 1, 1], &floats([1., 3., 2., 1.]));
        for outside in
            [[4, 1, 1, 0], [1, u32::MAX, 1, 0], [1, 1, 2, 0], [0, 0, 1, 2], [0, 0, 1, u32::MAX]]
        {
            script.gives("load_mip", &outside, &floats([0., 0., 0., 1.]));
        }
        script.gives("get_resinfo", &[0], &[4, 4, 2, 2]).gives("get_resinfo", &[1], &[2, 2, 2, 2]);
        script.check();
        let target = Target { robust_image_access2: false, ..Target::default() };
        try_interpret(&script.request(), &Options::new(target)).unwrap();
    }
}

#[test]
fn a_null_image_reads_zero_and_takes_no_store() {
    let texture = Texture::flat("32_UINT", [1, 1], &[7]).with(image::FORMAT, 0);
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .writes("store dmask:0x1", &[0, 0], &[9])
            .gives("load", &[0, 0], &[0; 4])
            .gives("sample_lz", &[0, 0], &[0; 4])
            .gives("get_resinfo", &[0], &[0; 4])
            .leaves(&[&[7]])
            .check();
    }
}

#[test]
fn stores_choose_a_level_and_are_seen_by_later_loads() {
    let mips = vec![vec![1, 2, 3, 4], vec![5]];
    let texture = Texture { mips, ..Texture::flat("32_SINT", [2, 2], &[]) };
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .writes("store dmask:0x1", &[1, 1], &[u32::MAX])
            .writes("store_mip dmask:0x1", &[0, 0, 1], &[50])
            .writes("store_mip dmask:0x1", &[0, 0, 2], &[60])
            .writes("store dmask:0x1", &[2, 0], &[70])
            .gives("load", &[1, 1], &[u32::MAX, 0, 0, 1])
            .gives("load_mip dmask:0x1", &[0, 0, 1], &[50])
            .leaves(&[&[1, 2, 3, u32::MAX], &[50]])
            .check();
    }
}

#[test]
fn the_shader_converts_formats_that_hosts_lack() {
    let texture =
        Texture::flat("10_10_10_2_UINT", [2, 1], &[0x0140_3009, 0]).with(image::DST_SEL, 0o4567);
    let srgb = Texture::flat("8_8_8_8_SRGB", [1, 1], &[0]);
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .gives("load", &[0, 0], &[5, 3, 2, 1])
            .writes("store", &[1, 0], &[2000, 1, 2, 3])
            .leaves(&[&[0x0140_3009, 0xffc0_100b]])
            .check();
        let mut script = Script::new(isa, &srgb, &[]);
        script
            .writes("store", &[0, 0], &floats([0.5, 0., 1., 0.5]))
            .leaves(&[&[0x80ff_00bc]])
            .check();
    }
}

#[test]
fn a_biased_format_has_its_zero_halfway_up() {
    for (format, texel) in [
        ("8_8_8_8_UBNORM", floats([-1., 0., 1., -1.])),
        ("8_8_8_8_UBSCALED", floats([-127., 0., 127., -128.])),
        ("8_8_8_8_UBINT", [-127, 0, 127, -128].map(i32::cast_unsigned)),
    ] {
        let texture = Texture::flat(format, [1, 1], &[0x00ff_8001]);
        Script::new(Isa::Gcn2, &texture, &[])
            .gives("load", &[0, 0], &texel)
            .gives("sample_lz", &floats([0.5, 0.5]), &texel)
            .check();
    }
}

#[test]
fn packed_accesses_move_bits() {
    let texture = Texture::flat("8_8_UNORM", [2, 1], &[0x1234_8001]);
    for isa in BOTH {
        Script::new(isa, &texture, &[])
            .gives("load_pck", &[0, 0], &[0x8001, 0, 0, 0])
            .gives("load_pck_sgn dmask:0x1", &[0, 0], &[0xffff_8001])
            .writes("store_pck dmask:0x1", &[1, 0], &[0x7_abcd])
            .leaves(&[&[0xabcd_8001]])
            .check();
    }
}

#[test]
fn addresses_and_data_can_be_halves() {
    Script::new(Isa::Rdna2, &Texture::places(D2Array, [8, 4, 1], 3, 2), &[])
        .gives("load_mip a16 d16", &[0x1_0003, 0x1_0002], &[halves(3., 1.), halves(2., 1.)])
        // The last half keeps what the load before left there.
        .gives("load dmask:0x7 d16", &[7, 2, 1], &[halves(7., 2.), halves(1., 1.)])
        .gives("sample_l a16", &[halves(0.9, 0.9), halves(2., 1.)], &floats([3., 1., 2., 1.]))
        .check();
    Script::new(Isa::Rdna2, &Texture::flat("32_32_SINT", [1, 1], &[0, 0]), &[])
        .writes("store dmask:0x3 d16", &[0, 0], &[0xfffe_0005])
        .leaves(&[&[5, -2i32 as u32]])
        .check();
}

#[test]
fn compressed_blocks_are_read() {
    // Red and blue, and the texel at (1, 0) picks the second.
    let texture = Texture::flat("BC1_UNORM", [4, 4], &[0x001f_f800, 0b0100]);
    Script::new(Isa::Rdna2, &texture, &[])
        .gives("load", &[0, 0], &floats([1., 0., 0., 1.]))
        .gives("sample_lz", &floats([0.4, 0.1]), &floats([0., 0., 1., 1.]))
        .check();
}

#[test]
fn samples_of_a_texel_are_apart() {
    let texels: Vec<_> = (0..16).collect();
    let flat = Texture::flat("32_UINT", [2, 1], &texels);
    let texture = Texture { image_type: D2MultisampledArray, layers: 2, samples: 4, ..flat };
    let after: Vec<_> = (0..16).map(|at| if at == 6 { 99 } else { at }).collect();
    for isa in BOTH {
        let mut script = Script::new(isa, &texture, &[]);
        script.gives("load dmask:0x1", &[1, 0, 1, 2], &[14]).gives(
            "get_resinfo",
            &[0],
            &[2, 1, 2, 1],
        );
        if isa == Isa::Rdna2 {
            script.gives("msaa_load", &[0, 0, 1, 0], &[8, 9, 10, 11]);
        }
        script.check();
        script.writes("store dmask:0x1", &[1, 0, 0, 2], &[99]).leaves(&[&after]).check();
    }
    let fmask = Texture::flat("32_UINT", [1, 1], &[0]).with(image::FORMAT, 166);
    Script::new(Isa::Rdna2, &fmask, &[]).gives("load dmask:0x1", &[0, 0], &[0x7654_3210]).check();
}

#[test]
fn atomics_give_the_old_value() {
    let [one, two, three] = floats([1., 2., 3.]);
    let steps: [(_, &[u32], u32); 17] = [
        ("add", &[5], 15),
        ("sub", &[20], -5i32 as u32),
        ("smax", &[3], 3),
        ("smin", &[u32::MAX], u32::MAX),
        ("umin", &[12], 12),
        ("umax", &[14], 14),
        ("and", &[7], 6),
        ("or", &[9], 15),
        ("xor", &[12], 3),
        ("inc", &[3], 0),
        ("dec", &[8], 8),
        ("cmpswap", &[1, 7], 8),
        ("cmpswap", &[1, 8], 1),
        ("swap", &[two], two),
        ("fmin", &[one], one),
        ("fmax", &[two], two),
        ("fcmpswap", &[three, two], three),
    ];
    for isa in BOTH {
        let (mut script, mut old) =
            (Script::new(isa, &Texture::flat("32_FLOAT", [2, 1], &[0, 10]), &[]), 10);
        for (name, data, new) in steps {
            let text = format!("atomic_{name} dmask:{} glc", 2 * data.len() - 1);
            script.writes(&text, &[1, 0], data).expect(&[std::mem::replace(&mut old, new)]);
        }
        script
            .writes("atomic_inc dmask:1 glc", &[2, 0], &[9])
            .expect(&[0])
            .leaves(&[&[0, old]])
            .check();

        Script::new(isa, &Texture::flat("32_32_UINT", [1, 1], &[u32::MAX, 1]), &[])
            .writes("atomic_add dmask:0x3 glc", &[0, 0], &[1, 0])
            .expect(&[u32::MAX, 1])
            .writes("atomic_cmpswap dmask:0xf glc", &[0, 0], &[5, 6, 0, 2])
            .expect(&[0, 2])
            .leaves(&[&[5, 6]])
            .check();
    }
}
