//! The graphics stages, alone and linked.

use serde_json::{Value, json};

use super::assemble::{PIXEL_5_0, assemble_stage, with_opcodes};
use super::{fixture, floats, request, words};
use crate::front::dxbc::opcode::Opcode;

fn target<const N: usize>(index: u32, texels: [f32; N]) -> Value {
    json!({ "index": index, "words": floats(texels), "tolerance": 1e-5 })
}

/// The attribute is the position in pixels. A device may cut the triangle along the viewport's
/// diagonals, so the pixel lies off them.
fn evaluated() -> Value {
    let fields = json!({
        "draw": { "samples": 4, "viewports": [[0, -2, 4, 4, 0, 1]], "params": [[[0, -2, 0, 0], [8, -2, 0, 0], [0, 6, 0, 0]]] },
        "expect": { "targets": [
            target(0, [0.25, 0.625, 0.875, 0.375]),
            // A centroid may be anywhere that is covered.
            { "index": 1, "words": floats([0.5, 0.5]), "tolerance": 0.45 },
            target(2, [0.375, -0.125]),
            { "index": 3, "words": words([1, 0, 0b1111, 4]) },
        ] },
    });
    request(&[fixture("evaluate.ps_5_0")], fields)
}

/// The mean of the squares of x, in a shader that runs for each of four samples.
fn position(mode: u8, mean: f32) -> Value {
    let source = format!(
        "dcl_input_ps_siv:{mode} v0.x, 1; dcl_input_ps_sgv:1 v1.x, 10; dcl_output o0.xyzw
        mul o0.xyzw, v0.xxxx, v0.xxxx; ret"
    );
    let shader = assemble_stage(PIXEL_5_0, &[[1, 3, 15], [10, 1, 1]], &[[0, 3, 15]], &source);
    let fields =
        json!({ "draw": { "samples": 4 }, "expect": { "targets": [target(0, [mean; 4])] } });
    request(&[shader], fields)
}

/// The same for an input that is x.
fn input_for_each_sample(mode: u8, mean: f32) -> Value {
    let source = format!(
        "dcl_input_ps:{mode} v0.x; dcl_input_ps_sgv:1 v1.x, 10; dcl_output o0.xyzw
        mul o0.xyzw, v0.xxxx, v0.xxxx; ret"
    );
    let shader = assemble_stage(PIXEL_5_0, &[[0, 3, 1], [10, 1, 1]], &[[0, 3, 15]], &source);
    let fields = json!({
        "draw": { "samples": 4, "params": [[[0, 0, 0, 0], [2, 0, 0, 0], [0, 0, 0, 0]]] },
        "expect": { "targets": [target(0, [mean; 4])] },
    });
    request(&[shader], fields)
}

#[test]
fn a_target_that_only_the_signature_has_is_no_output() {
    let source = "dcl_output o1.xyzw; mov o1.xyzw, l(1, 1, 1, 1); ret";
    let shader = assemble_stage(PIXEL_5_0, &[], &[[0, 3, 15]; 2], source);
    let module = crate::dxbc::compile(&shader, &<_>::default()).unwrap();
    let places: Vec<_> = module.outputs().iter().map(|output| output.place).collect();
    assert_eq!(places, [crate::Place::Location(1)]);
}

fn slopes() -> Value {
    let fields = json!({
        "draw": { "size": [2, 2], "params": [[[0, 0, 0, 0], [4, 8, 0, 0], [12, 16, 0, 0]]] },
        "expect": { "targets": [target(0, [1.0, 2.0, 3.0, 4.0])] },
    });
    request(&[fixture("slopes.ps_4_0")], fields)
}

/// The second instance covers the first, and the right pixel is clipped.
fn vertex_and_pixel() -> Value {
    let colour = |location, rgb: [f32; 3]| json!({ "location": location, "format": "R32G32B32_SFLOAT", "stride": 0, "words": floats(rgb) });
    let fields = json!({
        "bindings": [
            { "register": "cb0", "stage": "vertex", "words": floats([0.5, 2.0, 0.0, 0.0]) },
            { "register": "cb0", "stage": "pixel", "words": floats([3.0; 4]) },
        ],
        "draw": {
            "size": [2, 1], "instances": 2, "base_vertex": 3, "base_instance": 5,
            "attributes": [colour(0, [9.0; 3]), colour(1, [0.25, 0.5, 1.0]), colour(2, [8.0; 3])],
        },
        "expect": { "targets": [
            target(0, [0.75, 1.5, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
            target(1, [1.0, 7.0, 0.5, 2.0, 0.0, 0.0, 0.0, 0.0]),
        ] },
    });
    request(&[fixture("reordered.ps_5_0"), fixture("cover.vs_5_0")], fields)
}

/// The first pixel has no samples, and the last fails the test.
fn depth() -> Value {
    let fields = json!({
        "draw": { "size": [3, 1], "depth": { "clear": 0.5, "compare": "LESS" } },
        "expect": {
            "targets": [{ "index": 0, "words": "0*4 3f800000*4 0*4" }],
            "depth": { "words": floats([0.5, 0.375, 0.5]) },
        },
    });
    request(&[fixture("depth.ps_5_0")], fields)
}

fn dual_source() -> Value {
    let blend = json!({ "src": "ONE", "dst": "SRC1_COLOR" });
    let fields = json!({
        "draw": { "params": [[[1, 0.5, 0.25, 0.125], [1, 0.5, 0.25, 0.125], [1, 0.5, 0.25, 0.125]]], "targets": [{ "clear": [1, 1, 1, 1], "blend": blend }] },
        "expect": { "targets": [target(0, [1.5, 0.75, 0.375, 0.1875])] },
    });
    request(&[fixture("two_sources.ps_5_0")], fields)
}

fn layers() -> Value {
    let colours = json!([[0, 0, 0, 0], [1, 2, 3, 4], [5, 6, 7, 8]]);
    let fields = json!({
        "draw": { "layers": 2, "params": [colours, colours] },
        "expect": { "targets": [target(0, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])] },
    });
    request(&[fixture("layers.gs_5_0"), fixture("colour.ps_4_0")], fields)
}

fn dashes(container: Vec<u8>) -> Value {
    let fields = json!({
        "stream_output": [{ "semantic": "SV_POSITION", "components": 1, "stride": 4 }],
        "draw": { "params": [[[10, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]]], "stream_out": ["deadbeef*6"] },
        "expect": { "stream_out": [{ "words": floats([10.0, 11.0, 12.0, 13.0]) + "deadbeef*2" }] },
    });
    request(&[container], fields)
}

/// Makes one instruction of each emit and the cut after it.
fn fused(name: &str) -> Vec<u8> {
    with_opcodes(fixture(name), |opcode, next| match (opcode, next) {
        (Opcode::Emit, Opcode::Cut) => Opcode::EmitThenCut,
        (Opcode::EmitStream, Opcode::CutStream) => Opcode::EmitThenCutStream,
        (Opcode::Cut | Opcode::CutStream, _) => Opcode::Nop,
        _ => opcode,
    })
}

fn streams() -> Value {
    let fields = json!({
        "stream_output": [
            { "semantic": "VALUE", "components": 3, "stride": 16 },
            { "semantic": "VALUE", "first_component": 1, "components": 1, "offset": 12, "stride": 16 },
            { "stream": 1, "semantic": "PAIR", "components": 2, "buffer": 1, "stride": 8 },
        ],
        "draw": { "params": [[[1, 2, 3, 4], [0, 0, 0, 0], [0, 0, 0, 0]]], "stream_out": ["0*8", "0*6"] },
        "expect": { "stream_out": [
            { "index": 0, "words": floats([1.0, 2.0, 3.0, 2.0]) + "0*4" },
            { "index": 1, "words": words([4, 5, 8, 10, 0, 0]) },
        ] },
    });
    request(&[fixture("streams.gs_5_0")], fields)
}

/// `cull` is the side that the hull shader's winding does not show.
fn tessellated(
    hull: Vec<u8>,
    vertices: u32,
    cull: &str,
    [left, sum, edges, inside]: [f32; 4],
) -> Value {
    let mut expected = target(0, [left, sum, edges, inside, left + 0.5, sum, edges, inside]);
    // A device snaps the tessellator's points to its grid.
    expected["tolerance"] = 1e-3.into();
    let fields = json!({
        "draw": { "size": [2, 1], "vertices": vertices, "cull": cull, "params": [[[0.5, 1, 2, 0], [1, 3, 4, 0], [2, 5, 6, 0]]] },
        "expect": { "targets": [expected] },
    });
    request(&[hull, fixture("patch.ds_5_0"), fixture("colour.ps_4_0")], fields)
}

/// A join phase may do all that a fork phase does.
fn forks_as_joins() -> Vec<u8> {
    with_opcodes(fixture("pass_through.hs_5_0"), |opcode, _| match opcode {
        Opcode::HsForkPhase => Opcode::HsJoinPhase,
        Opcode::DclForkInstances => Opcode::DclJoinInstances,
        _ => opcode,
    })
}

cases! {
    attributes_are_evaluated_within_the_pixel: evaluated();
    the_position_is_the_centre_for_every_sample: position(4, 0.25);
    the_position_can_be_the_samples: position(7, 21.0 / 64.0);
    an_input_is_at_the_centre_for_every_sample: input_for_each_sample(2, 0.25);
    an_input_can_be_at_the_sample: input_for_each_sample(6, 21.0 / 64.0);
    shader_model_4_has_derivatives: slopes();
    stages_link_by_semantic_and_keep_their_own_registers: vertex_and_pixel();
    depth_and_coverage_are_written: depth();
    the_second_target_can_be_a_blend_source: dual_source();
    geometry_instances_draw_to_layers: layers();
    a_cut_ends_a_strip: dashes(fixture("dashes.gs_4_0"));
    a_cut_ends_a_strip_of_a_stream: dashes(fixture("dashes.gs_5_0"));
    an_emit_can_cut: dashes(fused("dashes.gs_4_0"));
    an_emit_can_cut_a_stream: dashes(fused("dashes.gs_5_0"));
    streams_go_to_their_own_buffers: streams();
    hull_phases_feed_the_domain_shader: tessellated(fixture("patch.hs_5_0"), 6, "BACK", [7.25, 6.0, 63.0, 3.5]);
    control_points_pass_through: tessellated(fixture("pass_through.hs_5_0"), 4, "FRONT", [2.25, 8.0, 32.0, 2.0]);
    each_phase_can_call: tessellated(fixture("calls.hs_5_0"), 4, "FRONT", [2.25, 8.0, 32.0, 2.0]);
    join_phases_have_instances: tessellated(forks_as_joins(), 4, "FRONT", [2.25, 8.0, 32.0, 2.0]);
}
