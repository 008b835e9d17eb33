//! Vertex shaders, and how their vertices make triangles.

use super::*;

const SQUARE: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];

/// Writes the provoking vertex's red, the number of the triangle and whether it faces the front.
const DESCRIBE: &str = "
    stage pixel
    declare input location 0, flat
    declare input primitive_id
    declare input front_facing
    declare output location 0, float 3
    %red = input[0.0] 0
    %id = input[1.0] 0
    %front = input[2.0] 0
    %number = u_to_f32 %id
    %side = u_to_f32 %front
    %color = vector.vec3 %red, %number, %side
    output[0.0] true, 0, %color";

fn square(mut draw: Value) -> Value {
    draw["size"] = json!([2, 2]);
    draw["attributes"] =
        json!([attribute(0, &SQUARE), attribute(1, &[[10.0], [11.0], [12.0], [13.0]])]);
    draw
}

#[test]
fn a_shared_edge_belongs_to_one_triangle() {
    let target = json!({ "blend": { "src": "ONE", "dst": "ONE" } });
    let draw = square(json!({ "topology": "TRIANGLE_STRIP", "vertices": 4, "targets": [target] }));
    for picture in everywhere(&[FROM_ATTRIBUTES, DESCRIBE], draw) {
        picture.expect(0, &[10.0, 11.0, 11.0, 11.0]);
        picture.expect(1, &[0.0, 1.0, 1.0, 1.0]);
        picture.expect(2, &[1.0; 4]);
    }
}

#[test]
fn indices_restart_fans_and_take_the_base_vertex() {
    let draw = square(json!({
        "topology": "TRIANGLE_FAN", "primitive_restart": true, "base_vertex": -5,
        "indices": [5, 6, 7, "0xffffffff", 6, 7, 8],
    }));
    for picture in everywhere(&[FROM_ATTRIBUTES, DESCRIBE], draw) {
        picture.expect(0, &[11.0, 12.0, 12.0, 12.0]);
        picture.expect(2, &[1.0, 0.0, 0.0, 0.0]);
    }
}

#[test]
fn faces_are_culled() {
    for (state, want) in [
        (json!({ "cull": "BACK" }), [10.0, 0.0, 0.0, 0.0]),
        (json!({ "cull": "BACK", "front_face": "COUNTER_CLOCKWISE" }), [0.0, 11.0, 11.0, 11.0]),
    ] {
        let mut draw = square(state);
        draw["indices"] = json!([0, 1, 2, 1, 2, 3]);
        everywhere(&[FROM_ATTRIBUTES, DESCRIBE], draw).iter().for_each(|it| it.expect(0, &want));
    }
}

#[test]
fn what_lies_behind_the_eye_or_the_near_plane_is_clipped() {
    // In the plane x + w = 1, so that w is 1 / (1 + x/w) and z is 3 - 4w.
    let positions = [[-1.0, -4.0, -5.0, 2.0], [2.0, 0.0, 7.0, -1.0], [-1.0, 4.0, -5.0, 2.0]];
    let attributes = [attribute(0, &positions), attribute(1, &[[2.0], [-1.0], [2.0]])];
    for (depth_clamp, want) in [
        (false, [0.0, 0.0, 0.0, 0.0, 0.0, 8.0 / 11.0, 8.0 / 13.0, 0.0]),
        (true, [0.0, 0.0, 1.6, 8.0 / 7.0, 8.0 / 9.0, 8.0 / 11.0, 8.0 / 13.0, 8.0 / 15.0]),
    ] {
        let draw = json!({ "size": [8, 1], "attributes": attributes, "depth_clamp": depth_clamp });
        let picture = interpret(&[FROM_ATTRIBUTES, PASS_THROUGH], &draw, 4).unwrap();
        picture.expect(0, &want);
        // A device snaps the corners that clipping makes, so only its coverage is exact.
        if let Some(picture) = on_device(&[FROM_ATTRIBUTES, PASS_THROUGH], draw) {
            assert!(picture.channel(0, 0).iter().map(|&x| x != 0).eq(want.map(|x| x != 0.0)));
        }
    }
}

/// A vertex shader that covers the viewport. `body` sees the clip-space `%x` and `%vertex`.
fn covering(declarations: &str, body: &str) -> String {
    format!(
        "stage vertex
        declare input vertex_index
        declare output position, invariant
        {declarations}
        %vertex = input[0.0] 0
        %corner = urem %vertex, 3
        %right = ieq %corner, 1
        %down = ieq %corner, 2
        %x = select %right, 3.0, -1.0
        %y = select %down, 3.0, -1.0
        %position = vector.vec4 %x, %y, 0.0, 1.0
        output[0.0] true, 0, %position
        {body}"
    )
}

#[test]
fn instances_choose_their_layer_and_viewport() {
    let vertex = covering(
        "declare input instance_index
        declare input base_instance
        declare input base_vertex
        declare input location 3, uint 1
        declare output layer
        declare output viewport_index
        declare output location 0, uint 3",
        "%instance = input[1.0] 0
        %first = input[2.0] 0
        %base = input[3.0] 0
        %fetched = input[4.0] 0
        %number = isub %instance, %first
        output[1.0] true, 0, %number
        output[2.0] true, 0, %number
        %facts = vector.vec3 %fetched, %base, %vertex
        output[3.0] true, 0, %facts",
    );
    let pixel = "
        stage pixel
        declare input location 0, uint 3
        declare input layer
        declare input viewport_index
        declare output location 0, uint 4
        %fetched = input[0.0] 0
        %base = input[0.1] 0
        %vertex = input[0.2] 0
        %layer = input[1.0] 0
        %viewport = input[2.0] 0
        %both = iadd %layer, %viewport
        %color = vector.vec4 %fetched, %base, %vertex, %both
        output[0.0] true, 0, %color";
    let draw = json!({
        "size": [2, 1], "layers": 2, "instances": 2, "base_instance": 1, "base_vertex": 6,
        "viewports": [[0, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1]],
        "attributes": [{ "location": 3, "format": "R8_UINT", "per_instance": true, "words": "332211" }],
    });
    for picture in everywhere(&[&vertex, pixel], draw) {
        let words = &picture.frame.targets[0].words;
        assert_eq!(words, &[[0x22, 6, 6, 0], [0; 4], [0; 4], [0x33, 6, 6, 2]].concat());
    }
}

#[test]
fn distances_clip_and_cull() {
    let pixel = "
        stage pixel
        declare input clip_distance, float 2
        declare output location 0, float 1
        %distance = input[0.1] 0
        output[0.0] true, 0, %distance";
    for (cull, want) in [("%x", [0.0, 0.0, 0.25, 0.75]), ("-1.0", [0.0; 4])] {
        let vertex = covering(
            "declare output clip_distance, float 2\ndeclare output cull_distance, float 1",
            &format!(
                "output[1.0] true, 0, 1.0\noutput[1.1] true, 0, %x\noutput[2.0] true, 0, {cull}"
            ),
        );
        everywhere(&[&vertex, pixel], json!({ "size": [4, 1] }))
            .iter()
            .for_each(|it| it.expect(0, &want));
    }
}

#[test]
fn depth_is_drawn_without_a_pixel_shader() {
    let draw = json!({ "size": [1, 1], "depth": {}, "viewports": [[0, 0, 1, 1, 0.25, 1]] });
    for picture in everywhere(&[&covering("", "store[buffer0] true, %vertex, %x")], draw) {
        expect_floats(picture.frame.depth.as_ref().unwrap(), &[0.25]);
        expect_floats(&picture.buffer[..3], &[-1.0, 3.0, -1.0]);
    }
}

#[test]
fn whole_primitives_are_streamed_out_while_they_fit() {
    let shader = FROM_ATTRIBUTES.replace("output location 0", "output location 0, capture 0 4 20");
    let draw =
        square(json!({ "topology": "LINE_STRIP", "vertices": 4, "stream_out": ["40000000*25"] }));
    for picture in everywhere(&[&shader], draw) {
        let vertices = [10.0, 11.0, 11.0, 12.0].map(|red| [2.0, red, 0.0, 0.0, 1.0]);
        expect_floats(&picture.frame.stream_out[0], &[&vertices.concat()[..], &[2.0; 5]].concat());
    }
}

#[test]
fn a_point_is_a_square_with_coordinates() {
    let vertex = FROM_ATTRIBUTES.replace("output[2.0] true, 0, 1.0", "output[2.0] true, 0, 2.0");
    let pixel = PASS_THROUGH
        .replace("input location 0", "input point_coord")
        .replace("[0.2]", "[0.0]")
        .replace("[0.3]", "[0.0]");
    let attributes = [attribute(0, &[[0.5, 0.0]]), attribute(1, &[[0.0]])];
    let draw = json!({ "size": [4, 2], "topology": "POINT_LIST", "vertices": 1, "attributes": attributes });
    for picture in everywhere(&[&vertex, &pixel], draw) {
        picture.expect(0, &[0.0, 0.0, 0.25, 0.75, 0.0, 0.0, 0.25, 0.75]);
        picture.expect(1, &[0.0, 0.0, 0.25, 0.25, 0.0, 0.0, 0.75, 0.75]);
    }
}

#[test]
fn a_line_is_a_pixel_wide_and_its_neighbours_are_not_drawn() {
    let positions = [[0.0, -1.0], [-1.0, 0.5], [1.0, 0.5], [0.0, -1.0]];
    let attributes = [attribute(0, &positions), attribute(1, &[[9.0], [0.0], [4.0], [9.0]])];
    let draw = json!({
        "size": [4, 2], "topology": "LINE_LIST_WITH_ADJACENCY", "vertices": 4, "attributes": attributes,
    });
    for picture in everywhere(&[FROM_ATTRIBUTES, PASS_THROUGH], draw) {
        picture.expect(0, &[0.0, 0.0, 0.0, 0.0, 0.5, 1.5, 2.5, 3.5]);
    }
}

#[test]
fn stages_have_push_constants_of_their_own_and_may_share_a_binding() {
    let copy = |to| {
        format!("%pushed = load.b32[pushconstants] true, 0\nstore[buffer0] true, {to}, %pushed")
    };
    for picture in
        everywhere(&[&covering("", &copy(0)), &format!("stage pixel\n{}", copy(1))], json!({}))
    {
        assert_eq!(picture.buffer[..2], [100, 101]);
    }
}
