//! What becomes of a pixel shader's outputs.

use super::*;

fn flat(color: [f32; 4]) -> Value {
    json!([[color, color, color]])
}

#[test]
fn targets_take_their_formats() {
    for (format, want) in [
        ("R8G8B8A8_UNORM", &[0xff00_00ff][..]),
        ("B8G8R8A8_UNORM", &[0xffff_0000]),
        ("A2B10G10R10_UNORM_PACK32", &[0xc000_03ff]),
        ("R5G6B5_UNORM_PACK16", &[0xf800]),
        ("R16G16_SFLOAT", &[0x3c00]),
    ] {
        let targets = json!([{ "format": format }]);
        let draw =
            json!({ "size": [1, 1], "params": flat([1.0, 0.0, 0.0, 1.0]), "targets": targets });
        for picture in everywhere(&[PASS_THROUGH], draw) {
            assert_eq!(picture.frame.targets[0].words, want, "{format}");
        }
    }
}

#[test]
fn blending_follows_its_equations_and_the_write_mask() {
    let target = json!({
        "format": "R16G16B16A16_SFLOAT", "clear": [4, 8, 16, 2], "write_mask": 0b1011,
        "blend": { "src": "SRC_ALPHA", "dst": "ONE_MINUS_CONSTANT_COLOR" },
        "blend_alpha": { "src": "ONE", "dst": "ONE", "op": "REVERSE_SUBTRACT" },
    });
    let draw = json!({
        "size": [1, 1], "params": flat([2.0, 4.0, 6.0, 0.5]), "targets": [target],
        "blend_constant": [0.25, 0.5, 0, 0],
    });
    for picture in everywhere(&[PASS_THROUGH], draw) {
        // 4, 6, 16 and 1.5
        assert_eq!(picture.frame.targets[0].words, [0x4600_4400, 0x3e00_4c00]);
    }
}

#[test]
fn a_second_source_scales_the_target() {
    let shader = "
        stage pixel
        declare output location 0
        declare output location 0, blend_index 1
        %first = vector.vec4 1.0, 2.0, 3.0, 4.0
        output[0.0] true, 0, %first
        %second = vector.vec4 0.5, 0.25, 0.0, 1.0
        output[1.0] true, 0, %second";
    let target = json!({ "clear": [8, 8, 8, 8], "blend": { "src": "ONE", "dst": "SRC1_COLOR" } });
    for picture in everywhere(&[shader], json!({ "size": [1, 1], "targets": [target] })) {
        expect_floats(&picture.frame.targets[0].words, &[5.0, 4.0, 3.0, 12.0]);
    }
}

/// Writes location 0 as its depth, and counts its invocations.
fn depth_shader(modes: &str) -> String {
    format!(
        "stage pixel{modes}
        declare input location 0
        declare output depth
        declare output location 0, float 1
        %depth = input[0.0] 0
        output[0.0] true, 0, %depth
        output[1.0] true, 0, 1.0
        %count = atomic.b32[buffer0 add] true, 0, 1"
    )
}

#[test]
fn a_written_depth_is_tested_and_moves_the_stencil() {
    let draw = json!({
        "size": [4, 1], "params": [[[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]],
        "depth": { "clear": 0.5, "compare": "LESS" },
        "stencil": { "clear": 7, "reference": 3, "depth_fail": "INCREMENT_AND_WRAP" },
    });
    for picture in everywhere(&[&depth_shader(", depth greater")], draw) {
        picture.expect(0, &[1.0, 1.0, 0.0, 0.0]);
        expect_floats(picture.frame.depth.as_ref().unwrap(), &[0.125, 0.375, 0.5, 0.5]);
        assert_eq!(picture.frame.stencil, Some(vec![0x0808_0303]));
    }
}

#[test]
fn early_tests_keep_the_shader_from_running() {
    let draw = json!({ "size": [2, 2], "depth": { "compare": "NEVER" } });
    for (modes, count) in [("", 4), (", early_tests", 0)] {
        for picture in everywhere(&[&depth_shader(modes)], draw.clone()) {
            assert_eq!(picture.buffer[0], count);
        }
    }
}

#[test]
fn a_shader_gives_the_stencil_reference() {
    let shader = "stage pixel\ndeclare output stencil_reference\noutput[0.0] true, 0, 0x42";
    let draw = json!({ "size": [1, 1], "stencil": {} });
    let mut pictures = vec![interpret(&[shader], &draw, 4).unwrap()];
    // NVIDIA's devices have none.
    if device().is_some_and(|device| device.target().supports(crate::Feature::StencilExport)) {
        pictures.extend(on_device(&[shader], draw));
    }
    pictures.iter().for_each(|picture| assert_eq!(picture.frame.stencil, Some(vec![0x42])));
}

#[test]
fn the_sample_mask_drops_samples_from_the_average() {
    let shader = "
        stage pixel
        declare input sample_mask
        declare output sample_mask
        declare output location 0, float 1
        %covered = input[0.0] 0
        %kept = and %covered, 0xd
        output[0.0] true, 0, %kept
        output[1.0] true, 0, 8.0";
    for picture in everywhere(&[shader], json!({ "size": [1, 1], "samples": 4 })) {
        picture.expect(0, &[6.0]);
    }
}
