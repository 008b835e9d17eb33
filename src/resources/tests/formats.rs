//! Buffer instructions that convert.

use super::{Case, DATA, ISAS, Way, testing};
use crate::{Format, Isa};

const ONE: u32 = 0x3f80_0000;
const LOAD: &str = "buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen";
const STORE: &str = "buffer_store_format_xyzw v[4:7], v0, s[8:11], 0 idxen";

/// The seven format bits of a descriptor.
fn bits_of(isa: Isa, name: &str) -> u32 {
    (0..128).find(|&bits| format(isa, bits).is_some_and(|it| it.to_string() == name)).unwrap()
}

fn format(isa: Isa, bits: u32) -> Option<Format> {
    crate::BufferDescriptor::new(isa, [0, 0, 0, bits << 12]).format()
}

/// Three records, so that the last lane is out of range.
fn case(isa: Isa, code: &str, name: &str, stride: u32) -> Case {
    Case::new(isa, code).records(stride, 3).range_check(0).field(3, 12, 7, bits_of(isa, name))
}

#[test]
fn a_load_selects_components_and_only_a_constant_one_survives_the_range_check() {
    for isa in ISAS {
        case(isa, LOAD, "8_8_UNORM", 2)
            .data(&[0x00ff_ff00, 0xffff_ff33])
            .field(3, 0, 12, 0o7145)
            .gives([
                [ONE, 0, ONE, ONE],
                [0, ONE, ONE, ONE],
                [ONE, 0.2f32.to_bits(), ONE, ONE],
                [0, 0, ONE, 0],
            ])
            .check();
    }
}

#[test]
fn a_store_saturates_and_fills_the_whole_element() {
    for isa in ISAS {
        case(isa, "buffer_store_format_xy v[4:5], v0, s[8:11], 0 idxen", "8_8_8_8_SINT", 4)
            .inputs([[1, 2], [300, -300i32 as u32], [!0, 0], [5, 5]])
            .writes(&[(0, 0x0201), (1, 0x807f), (2, 0xff)])
            .check();
    }
}

#[test]
fn an_element_is_in_range_as_a_whole_or_not_at_all() {
    for isa in ISAS {
        Case::new(isa, "buffer_load_format_xy v[4:5], v20, s[8:11], 0 offen")
            .records(0, 44)
            .gives([[100, 101], [104, 105], [0, 0], [0, 0]])
            .check();
    }
}

#[test]
fn an_element_may_lie_across_words() {
    let data = [0x0001_ffff, 0x0003_0002, 0x0005_0004, 0xffff_0006];
    let moved = |case: Case| case.data(&data).field(0, 0, 32, DATA + 2);
    moved(case(Isa::Gcn2, LOAD, "16_16_UINT", 4))
        .gives([[1, 2, 0, 1], [3, 4, 0, 1], [5, 6, 0, 1], [0; 4]])
        .check();
    case(Isa::Gcn2, STORE, "16_16_UINT", 6)
        .data(&data)
        .inputs([[7, 8], [9, 10], [11, 12], [13, 14]])
        .writes(&[(0, 0x0008_0007), (1, 0x0009_0002), (2, 0x0005_000a), (3, 0x000c_000b)])
        .check();
}

#[test]
fn a_typed_instruction_overrides_format_and_selection() {
    for (isa, name) in [
        (Isa::Gcn2, "BUF_DATA_FORMAT_16_16,BUF_NUM_FORMAT_SINT"),
        (Isa::Rdna2, "BUF_FMT_16_16_SINT"),
    ] {
        let code = format!("tbuffer_load_format_xyz v[4:6], v0, s[8:11], 0 format:[{name}] idxen");
        case(isa, &code, "32_FLOAT", 4)
            .data(&[0x0002_0001, 0xffff_8000, 7, 8])
            .field(3, 0, 12, 0o1111)
            .gives([[1, 2, 0], [0xffff_8000, !0, 0], [7, 0, 0], [0; 3]])
            .check();
    }
}

#[test]
fn d16_packs_two_components_in_a_register() {
    let load = "buffer_load_format_d16_xyz v[4:5], v0, s[8:11], 0 idxen";
    case(Isa::Rdna2, load, "32_32_FLOAT", 8)
        .data(&[1.0, -2.0, 0.5, 0.0, 3.0, 65504.0].map(f32::to_bits))
        .inputs([[!0; 2]; 4])
        .gives([0xc000_3c00, 0x3800, 0x7bff_4200, 0].map(|xy| [xy, 0xffff_0000]))
        .check();
    case(Isa::Rdna2, "buffer_store_format_d16_xy v4, v0, s[8:11], 0 idxen", "32_32_SINT", 8)
        .inputs([[0xfffe_0001], [0x0002_8000], [0], [9]])
        .writes(&[(0, 1), (1, !1), (2, 0xffff_8000), (3, 2), (4, 0), (5, 0)])
        .check();
}

#[test]
fn a_format_that_only_the_shader_knows_converts_like_one_in_the_key() {
    let data: Vec<_> = (1..=16u32).map(|at| at.wrapping_mul(0x9e37_79b9) & !0x4000_4000).collect();
    let inputs =
        [[0.25, -0.7, 1.0, 3.0], [900.0, 0.0, -9.0, 0.5], [1e-40, 0.9, 2.5, -1.0], [1.0; 4]];
    for isa in ISAS {
        let code = format!("{}\n {STORE}", LOAD.replace("v[4:7]", "v[8:11]"))
            + "\n v_mov_b32 v4, v8\n v_mov_b32 v5, v9\n v_mov_b32 v6, v10\n v_mov_b32 v7, v11";
        let case = case(isa, &code, "32_FLOAT", 16)
            .data(&data)
            .inputs(inputs.map(|it| it.map(f32::to_bits)));
        let [known, untraced] =
            [Way::Known, Way::Untraced].map(|way| testing::words(case.request(way).program().code));
        for bits in 1..128 {
            let case = case.clone().field(3, 12, 7, bits).field(3, 0, 12, 0o7465);
            let run = |code: &str, way| {
                let mut json = case.json(way);
                json["code"] = code.into();
                json.as_object_mut().unwrap().remove("expect");
                // The first region is the code.
                testing::interpret(&testing::request(json), 32).regions.split_off(1)
            };
            let name = format(isa, bits);
            assert_eq!(run(&known, Way::Known), run(&untraced, Way::Untraced), "{isa} {name:?}");
        }
    }
}
