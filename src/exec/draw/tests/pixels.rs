//! What a pixel shader reads, and its quads.

use super::*;

/// Grows by 1 from each pixel to the next, along x in red and along y in green.
fn ramp([width, height]: [u32; 2]) -> Value {
    json!({ "size": [width, height], "params": [[[0, 0, 7, 1], [2 * width, 0, 8, 1], [0, 2 * height, 9, 1]]] })
}

#[test]
fn parameters_are_interpolated_at_the_centres() {
    for picture in everywhere(&[PASS_THROUGH], ramp([3, 2])) {
        picture.expect(0, &[0.5, 1.5, 2.5, 0.5, 1.5, 2.5]);
        picture.expect(1, &[0.5, 0.5, 0.5, 1.5, 1.5, 1.5]);
    }
}

#[test]
fn inputs_may_share_a_location_and_be_integers() {
    let shader = "
        stage pixel
        declare input location 0, float 2, flat
        declare input location 0, component 2, float 1, flat
        declare input location 1, component 3, sint 1
        declare input front_facing
        declare input frag_coord
        declare input barycentric
        declare output location 2, sint 4
        %flat = input[1.0] 0
        %integer = input[2.0] 0
        %front = input[3.0] 0
        %x = input[4.0] 0
        %color = vector.vec4 %flat, %integer, %front, %x
        output[0.0] true, 0, %color";
    let params = json!([
        [[0, 0, 7, 0], [0, 0, 8, 0], [0, 0, 9, 0]],
        [[0, 0, 0, -2], [0, 0, 0, 1], [0, 0, 0, 1]]
    ]);
    for picture in everywhere(&[shader], json!({ "size": [1, 1], "params": params })) {
        let target = picture.frame.target(2).unwrap();
        assert_eq!(target.format.vulkan.name(), "R32G32B32A32_SINT");
        assert_eq!(target.words, [7f32.to_bits(), (-2f32).to_bits(), 1, 0.5f32.to_bits()]);
    }
}

#[test]
fn perspective_and_linear_interpolation_differ() {
    let positions = [[-1.0, -1.0, 0.0, 1.0], [12.0, -4.0, 2.0, 4.0], [-1.0, 3.0, 0.0, 1.0]];
    let attributes = [attribute(0, &positions), attribute(1, &[[0.0], [1.0], [0.0]])];
    let draw = json!({ "size": [1, 1], "attributes": attributes });
    // The centre has the screen weights 1/2, 1/4 and 1/4.
    for picture in everywhere(&[FROM_ATTRIBUTES, PASS_THROUGH], draw.clone()) {
        picture.expect(0, &[1.0 / 13.0]);
    }
    let linear = "
        stage pixel
        declare input location 0, float 1, linear
        declare input frag_coord
        declare output location 0, float 3
        %value = input[0.0] 0
        %z = input[1.2] 0
        %w = input[1.3] 0
        %color = vector.vec3 %value, %z, %w
        output[0.0] true, 0, %color";
    for picture in everywhere(&[FROM_ATTRIBUTES, linear], draw) {
        expect_floats(&picture.frame.targets[0].words, &[0.25, 0.125, 13.0 / 16.0, 0.0]);
    }
}

#[test]
fn derivatives_and_quad_operations_see_helper_lanes() {
    let shader = "
        stage pixel
        declare input location 0
        declare output location 0
        %x = input[0.0] 0
        %y = input[0.1] 0
        %product = fmul %x, %y
        %fine = derivative[2] %product
        %coarse = derivative[1] %y
        %across = quad_swap[1] %x
        %last = quad_broadcast[3] %product
        %color = vector.vec4 %fine, %coarse, %across, %last
        output[0.0] true, 0, %color";
    for picture in everywhere(&[shader], ramp([3, 2])) {
        picture.expect(0, &[0.5, 0.5, 0.5, 1.5, 1.5, 1.5]);
        picture.expect(1, &[1.0; 6]);
        picture.expect(2, &[1.5, 0.5, 3.5, 1.5, 0.5, 3.5]);
        picture.expect(3, &[2.25, 2.25, 5.25, 2.25, 2.25, 5.25]);
    }
}

#[test]
fn a_demoted_lane_helps_its_quad_but_writes_nothing() {
    let shader = "
        stage pixel
        declare input location 0
        declare output location 0
        %x = input[0.0] 0
        %left = flt %x, 1.0
        demote %left
        %count = atomic.b32[buffer0 add] true, 0, 1
        %helper = is_helper true
        %flag = select %helper, 1.0, 0.0
        %neighbour = quad_swap[1] %flag
        %slope = derivative[2] %x
        %color = vector.vec4 %slope, %neighbour, %flag, 1.0
        output[0.0] true, 0, %color";
    for picture in everywhere(&[shader], ramp([3, 1])) {
        picture.expect(0, &[0.0, 1.0, 1.0]);
        picture.expect(1, &[0.0, 1.0, 1.0]);
        picture.expect(2, &[0.0; 3]);
        assert_eq!(picture.buffer[0], 2);
    }
}

#[test]
fn inputs_are_interpolated_at_samples_and_offsets() {
    let shader = "
        stage pixel
        declare input location 0
        declare output location 0
        %offset = at_offset[0.0] 0.25, -0.5
        %second = at_sample[0.0] 1
        %third = at_sample[0.1] 2
        %centroid = at_centroid[0.1]
        %color = vector.vec4 %offset, %second, %third, %centroid
        output[0.0] true, 0, %color";
    let mut draw = ramp([1, 1]);
    draw["samples"] = 4.into();
    for picture in everywhere(&[shader], draw) {
        expect_floats(&picture.frame.targets[0].words[..3], &[0.75, 0.875, 0.625]);
        assert!((0.0..1.0).contains(&f32::from_bits(picture.channel(0, 3)[0])));
    }
}

#[test]
fn a_shader_runs_for_each_sample_if_it_asks_to() {
    let by_input = "
        stage pixel
        declare input sample_id
        declare input sample_position
        declare input location 0, sample
        %id = input[0.0] 0
        %x = input[1.0] 0
        %y = input[2.1] 0
        store[buffer0] true, %id, %x
        %later = iadd %id, 4
        store[buffer0] true, %later, %y";
    let mut draw = ramp([1, 1]);
    draw["samples"] = 4.into();
    for picture in everywhere(&[by_input], draw.clone()) {
        expect_floats(
            &picture.buffer[..8],
            &[0.375, 0.875, 0.125, 0.625, 0.125, 0.375, 0.625, 0.875],
        );
    }
    for (modes, count) in [("stage pixel", 1..4), ("stage pixel, per_sample", 4..5)] {
        let shader = format!("{modes}\n%count = atomic.b32[buffer0 add] true, 0, 1");
        for picture in everywhere(&[&shader], draw.clone()) {
            // Clipping may cut the triangle within the pixel.
            assert!(count.contains(&picture.buffer[0]));
        }
    }
}

#[test]
fn barycentrics_weigh_the_values_of_the_vertices() {
    let shader = "
        stage pixel
        declare input barycentric
        declare input location 0, per_vertex
        declare output location 0
        %weight = input[0.1] 0
        %first = input[1.2] 0
        %second = input[1.2] 1
        %third = input[1.2] 2
        %color = vector.vec4 %weight, %first, %second, %third
        output[0.0] true, 0, %color";
    let mut pictures = vec![interpret(&[shader], &ramp([1, 1]), 4).unwrap()];
    // Lavapipe has none, but `spirv-val` still judges the module.
    crate::back::spirv::tests::compile(&shader.parse().unwrap(), &Target::default()).unwrap();
    if device().is_some_and(|device| device.target().supports(crate::Feature::Barycentrics)) {
        pictures.extend(on_device(&[shader], ramp([1, 1])));
    }
    for picture in pictures {
        expect_floats(&picture.frame.targets[0].words, &[0.25, 7.0, 8.0, 9.0]);
    }
}

#[test]
fn an_interlock_keeps_the_order_of_primitives() {
    let shader = "
        stage pixel, interlock pixel
        declare input primitive_id
        begin_interlock
        %old = load.b32[buffer0 coherent] true, 0
        %shifted = imul %old, 10
        %id = input[0.0] 0
        %new = iadd %shifted, %id
        store[buffer0 coherent] true, 0, %new
        end_interlock";
    for picture in everywhere(&[shader], json!({ "size": [1, 1], "vertices": 15 })) {
        assert_eq!(picture.buffer[0], 1234);
    }
}
