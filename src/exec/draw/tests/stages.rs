//! Tessellation, geometry and mesh shaders. Only a device has them.

use super::*;

/// Each invocation doubles its point's red. After the barrier, the patch gets the sum of two.
const HULL: &str = "
    stage hull, input_points 3, output_points 4, spacing equal, winding clockwise
    declare input invocation_id
    declare input location 0
    declare output location 0, float 1
    declare output location 1, float 1, patch
    declare output tess_level_outer
    declare output tess_level_inner
    %id = input[0.0] 0
    %source = urem %id, 3
    %red = input[1.0] %source
    %doubled = fadd %red, %red
    output[0.0] true, %id, %doubled
    barrier
    %is_first = ieq %id, 0
    %second = read_output[0.0] %is_first, 1
    %third = read_output[0.0] %is_first, 2
    %sum = fadd %second, %third
    output[1.0] %is_first, 0, %sum
    %outer = vector.vec4 2.0, 2.0, 2.0, 2.0
    output[2.0] %is_first, 0, %outer
    %inner = vector.vec2 2.0, 2.0
    output[3.0] %is_first, 0, %inner";

/// Covers the viewport. Red is u squared, which shows where the edges were cut.
const DOMAIN: &str = "
    stage domain, input_points 4, domain quads
    declare input tess_coord
    declare input location 0, float 1
    declare input location 1, float 1, patch
    declare input tess_level_inner
    declare output position
    declare output location 0
    %u = input[0.0] 0
    %v = input[0.1] 0
    %x = fma %u, 2.0, -1.0
    %y = fma %v, 2.0, -1.0
    %position = vector.vec4 %x, %y, 0.0, 1.0
    output[0.0] true, 0, %position
    %square = fmul %u, %u
    %point = input[1.0] 3
    %patch = input[2.0] 0
    %level = input[3.1] 0
    %color = vector.vec4 %square, %point, %patch, %level
    output[1.0] true, 0, %color";

/// Each instance copies the triangle to its layer, and adds its number to red.
fn geometry() -> String {
    let emit = |at| {
        format!(
            "%x{at} = input[1.0] {at}
            %y{at} = input[1.1] {at}
            %position{at} = vector.vec4 %x{at}, %y{at}, 0.0, 1.0
            output[0.0] true, 0, %position{at}
            %red{at} = input[2.0] {at}
            %sum{at} = fadd %red{at}, %number
            %color{at} = vector.vec4 %sum{at}, 0.0, 0.0, 1.0
            output[1.0] true, 0, %color{at}
            output[2.0] true, 0, %id
            emit_vertex true\n"
        )
    };
    format!(
        "stage geometry, input triangles, output triangles, max_vertices 3, invocations 2
        declare input invocation_id
        declare input position
        declare input location 0
        declare output position
        declare output location 0
        declare output layer
        %id = input[0.0] 0
        %number = u_to_f32 %id
        {}end_primitive true",
        [0, 1, 2].map(emit).concat()
    )
}

fn reds() -> Value {
    json!([[[1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]]])
}

#[test]
fn a_patch_is_tessellated() {
    let draw = json!({ "size": [4, 1], "params": reds() });
    let Some(picture) = on_device(&[HULL, DOMAIN, PASS_THROUGH], draw) else { return };
    picture.expect(0, &[0.0625, 0.1875, 0.4375, 0.8125]);
    picture.expect(1, &[2.0; 4]);
    picture.expect(2, &[10.0; 4]);
    picture.expect(3, &[2.0; 4]);
}

#[test]
fn all_five_stages_draw_together() {
    let draw = json!({ "size": [2, 1], "layers": 2, "params": reds() });
    let Some(picture) = on_device(&[HULL, DOMAIN, &geometry(), PASS_THROUGH], draw) else { return };
    picture.expect(0, &[0.125, 0.625, 1.125, 1.625]);
}

#[test]
fn a_geometry_shader_is_instanced() {
    let draw = json!({ "size": [1, 1], "layers": 2, "params": reds() });
    let Some(picture) = on_device(&[&geometry(), PASS_THROUGH], draw) else { return };
    picture.expect(0, &[1.75, 2.75]);
}

#[test]
fn a_missing_tessellation_stage_is_generated() {
    let draw = json!({ "size": [2, 1], "params": [[[1, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]], [[5, 0, 0, 0], [6, 0, 0, 0], [7, 0, 0, 0]]] });
    let Some(picture) = on_device(&[DOMAIN, PASS_THROUGH], draw.clone()) else { return };
    picture.expect(0, &[0.25, 0.75]);
    picture.expect(1, &[1.0; 2]);
    picture.expect(2, &[5.0; 2]);
    let constant = "stage pixel\ndeclare output location 0, float 1\noutput[0.0] true, 0, 4.0";
    on_device(&[HULL, constant], draw).unwrap().expect(0, &[4.0; 2]);
}

#[test]
fn streams_go_to_their_buffers() {
    let shader = "
        stage geometry, input points, output points, max_vertices 2
        declare input primitive_id
        declare output location 0, uint 2, capture 0 4 12
        declare output location 1, uint 1, stream 1, capture 1 0 4
        %id = input[0.0] 0
        %pair = vector.vec2 %id, 7
        output[0.0] true, 0, %pair
        emit_vertex true
        %later = ult 0, %id
        output[1.0] true, 0, %id
        emit_vertex[1] %later
        end_primitive[1] true";
    let draw = json!({ "vertices": 3, "stream_out": ["ee*10", "ee*3"] });
    let Some(picture) = on_device(&[shader], draw) else { return };
    assert_eq!(picture.frame.stream_out[0], [0xee, 0, 7, 0xee, 1, 7, 0xee, 2, 7, 0xee]);
    assert_eq!(picture.frame.stream_out[1], [1, 2, 0xee]);
}

const PER_PRIMITIVE: &str = "
    stage pixel
    declare input location 0, float 1, primitive
    declare input primitive_id
    declare output location 0, float 2
    %value = input[0.0] 0
    %id = input[1.0] 0
    %number = u_to_f32 %id
    %color = vector.vec2 %value, %number
    output[0.0] true, 0, %color";

#[test]
fn mesh_workgroups_make_and_cull_primitives() {
    // Each workgroup covers a column with two triangles, but the second group culls its first.
    let mesh = "
        setup group_size 4 1 1
        stage mesh, output triangles, max_vertices 4, max_primitives 2
        declare output position
        declare output primitive_indices
        declare output cull_primitive
        declare output primitive_id
        declare output location 0, float 1, primitive
        set_mesh_counts 4, 2
        %thread = thread_index
        %group = group_id[0]
        %column = and %thread, 1
        %sum = iadd %column, %group
        %left = u_to_f32 %sum
        %x = fsub %left, 1.0
        %is_top = ult %thread, 2
        %y = select %is_top, -1.0, 1.0
        %position = vector.vec4 %x, %y, 0.0, 1.0
        output[0.0] true, %thread, %position
        %second = iadd %thread, 1
        %third = iadd %thread, 2
        %indices = vector.vec3 %thread, %second, %third
        output[1.0] %is_top, %thread, %indices
        %is_culled = ult %thread, %group
        output[2.0] %is_top, %thread, 0
        output[2.0] %is_culled, %thread, 1
        output[3.0] %is_top, %thread, %third
        %value = fadd %left, 5.0
        output[4.0] %is_top, %thread, %value";
    let draw = json!({ "size": [2, 2], "groups": [2, 1, 1] });
    let Some(picture) = on_device(&[mesh, PER_PRIMITIVE], draw) else { return };
    picture.expect(0, &[5.0, 0.0, 6.0, 7.0]);
    picture.expect(1, &[2.0, 0.0, 3.0, 3.0]);
}

#[test]
fn each_stage_makes_a_pipeline_on_its_own() {
    let Some(device) = device() else { return };
    let options = Options::new(device.target().clone());
    let compute = "setup group_size 8 1 1";
    for shader in [FROM_ATTRIBUTES, HULL, DOMAIN, &geometry(), PASS_THROUGH, PER_PRIMITIVE, compute]
    {
        let func: Function = shader.parse().unwrap();
        let module = crate::back::spirv::write(&func, Interface::unbound(&func), &options).unwrap();
        device
            .check_pipeline(&[module], &options)
            .unwrap_or_else(|error| panic!("{error}\n{func}"));
    }
}
