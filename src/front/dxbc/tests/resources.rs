//! Textures, class linkage and lock step.

use serde_json::{Value, json};

use super::{failure, fixture, floats, parse, request, words};
use crate::exec::{Interpreter, Runner};

fn texture(register: &str, size: [u32; 3], mips: &[String]) -> Value {
    json!({ "register": register, "format": "R32_SFLOAT", "size": size, "mips": mips })
}

fn with(mut binding: Value, field: &str, count: u32) -> Value {
    binding[field] = count.into();
    binding
}

fn counting(from: u8, count: u8) -> String {
    floats((from..from + count).map(f32::from))
}

fn samplers(plain: &str, comparing: &str) -> [Value; 2] {
    [
        json!({ "register": plain, "filter": "point", "address": "clamp" }),
        json!({ "register": comparing, "filter": "point", "address": "clamp", "compare": "LESS" }),
    ]
}

fn textures() -> Value {
    let depths = floats((0..16u8).map(|at| 0.1 * f32::from(at % 4) + 0.2 * f32::from(at / 4)));
    let [plain, comparing] = samplers("s1", "s0");
    // For the load from `total`, Microsoft's compiler swizzles alpha into place, which is 1.
    #[rustfmt::skip]
    let results = [
        1.0, 1.0, 0.0, 0.0,      10.0, 11.0, 7.0, 6.0,     1.0, 1.0, 0.0, 0.0,
        8.0, 9.0, 5.0, 4.0,      0.0, 0.0, 0.0, 0.0,       13.0, 14.0, 10.0, 9.0,
        1.0, 1.0, 1.0, 1.0,      1.0, 0.0, 6.0, 3.0,       11.0, 13.0, 4.0, 0.0,
        0.375, -0.125, 0.0, 0.0, -9.0, 21.0, 31.0, 1.0,    53.0, 61.0, 73.0, 0.0,
        12.0, -2.0, 0.0, 0.0,
    ];
    let fields = json!({
        "bindings": [
            // Only six bits of an offset count.
            { "register": "cb0", "words": words([64 + 2, 1, 1, 0]) },
            texture("t0", [4, 4, 1], &[depths]),
            with(texture("t1", [1; 3], &[counting(10, 4)]), "samples", 4),
            { "register": "t2", "format": "R32_SINT", "words": words([4, -9i32 as u32]) },
            { "register": "t3", "words": words([20, 21]) },
            { "register": "t4", "words": words([30, 31]) },
            with(texture("t5", [1; 3], &[counting(50, 6)]), "layers", 6),
            texture("t6", [1, 1, 2], &[counting(60, 2)]),
            with(texture("t7", [2, 1, 1], &[counting(70, 4)]), "layers", 2),
            texture("t8", [4, 4, 1], &[counting(0, 16)]),
            plain,
            comparing,
            { "register": "u0", "words": "deadbeef*52" },
            { "register": "u1", "format": "R32_SINT", "size": [2, 1, 1], "mips": ["3 fffffffe"] },
            { "register": "u2", "format": "R32_UINT", "words": words([40, 1]) },
        ],
        "dispatch": [1, 1, 1],
        "expect": { "bindings": [
            { "register": "u0", "words": floats(results), "tolerance": 0 },
            { "register": "u1", "mips": ["3 fffffff9"] },
            { "register": "u2", "words": words([40, 6]) },
        ] },
    });
    request(&[fixture("textures.cs_5_0")], fields)
}

fn clamped_levels() -> Value {
    let levels = |register, values: [f32; 3]| {
        texture(
            register,
            [4, 4, 1],
            &[floats([values[0]; 16]), floats([values[1]; 4]), floats([values[2]])],
        )
    };
    let [plain, comparing] = samplers("s0", "s1");
    let fields = json!({
        "bindings": [levels("t0", [1.0, 2.0, 3.0]), levels("t1", [0.25, 0.5, 0.75]), plain, comparing],
        "draw": { "size": [2, 2] },
        "expect": { "targets": [
            { "index": 0, "words": floats([2.0, 3.0, 2.0, 1.0]).repeat(4) },
            { "index": 1, "words": floats([0.0, 1.0, 1.0, 1.0]).repeat(4) },
        ] },
    });
    request(&[fixture("clamped_levels.ps_5_0")], fields)
}

/// The shader uses the first instance, and the last.
fn classes(instances: Value, first: [f32; 4], last: [f32; 4]) -> Value {
    let image = |register, from| json!({ "register": register, "format": "R32G32B32A32_SFLOAT", "size": [1, 1, 1], "mips": [counting(from, 4)] });
    let fields = json!({
        "class_instances": instances,
        "bindings": [
            { "register": "cb0", "words": floats([2.0; 4]) },
            { "register": "cb1", "words": counting(10, 8) + "1 0 0 0" },
            { "register": "cb3", "words": floats([0.0; 4]) + &floats([3.0; 4]) },
            image("t0", 1),
            image("t5", 5),
            { "register": "s0" },
            { "register": "s2" },
        ],
        "draw": {},
        "expect": { "targets": [{ "index": 0, "words": floats(first) }, { "index": 1, "words": floats(last) }] },
    });
    request(&[fixture("classes.ps_5_0")], fields)
}

fn ordered_view() -> Value {
    let texel = |register, word| json!({ "register": register, "format": "R32_UINT", "size": [1, 1, 1], "mips": [words([word])] });
    let fields = json!({
        "bindings": [texel("u0", 7), texel("t2,space1", 4), texel("t3,space1", 2)],
        "draw": { "vertices": 6 },
        "expect": { "bindings": [{ "register": "u0", "mips": [words([742])] }] },
    });
    request(&[fixture("ordered.ps_5_1")], fields)
}

fn reduction(lock_step: bool) -> Value {
    let fields = json!({
        "lock_step": lock_step,
        "bindings": [{ "register": "u0", "words": "0" }],
        "dispatch": [1, 1, 1],
        "expect": { "bindings": [{ "register": "u0", "words": words([64 * 65 / 2]) }] },
    });
    request(&[fixture("lock_step.cs_5_0")], fields)
}

cases! {
    comparisons_offsets_and_status_work_on_each_kind_of_texture: textures();
    a_clamp_raises_the_level: clamped_levels();
    interfaces_call_the_declared_instances: classes(
        json!([{ "name": "wood" }, { "name": "Black" }, { "name": "flats[1]" }]),
        [2.0, 4.0, 6.0, 8.0],
        [14.0, 15.0, 16.0, 17.0],
    );
    a_new_instance_reaches_registers_that_are_not_declared: classes(
        json!([
            { "name": "Black" },
            { "name": "flats[0]" },
            { "name": "Textured", "constant_buffer": 3, "row": 1, "texture": 5, "sampler": 2 },
        ]),
        [0.0; 4],
        [15.0, 18.0, 21.0, 24.0],
    );
    an_ordered_view_sees_primitives_in_order: ordered_view();
    lock_step_adds_the_missing_barriers: reduction(true);
}

#[test]
fn without_lock_step_the_same_shader_goes_wrong() {
    let target = crate::Target { subgroup_size: 4, ..<_>::default() };
    let runner = Runner::Interpreter(Interpreter::default());
    assert!(failure(runner, &parse(&reduction(false)), target.clone()).is_some());
    assert_eq!(failure(runner, &parse(&reduction(true)), target), None);
}

#[test]
fn a_view_has_its_formats_order_of_channels() {
    let rule = include_str!("../../../../tests/dxbc/rules/typed_uav.json");
    let mut file: Value = serde_json::from_str(&rule.replace("R8G8B8A8", "B8G8R8A8")).unwrap();
    let texels = &mut file["expect"]["bindings"][0]["mips"][0];
    let swap = |it: &str| format!("{}{}{}{} ", &it[..2], &it[6..], &it[4..6], &it[2..4]);
    *texels = texels.as_str().unwrap().split(' ').map(swap).collect::<String>().into();
    super::check(&file);
}
