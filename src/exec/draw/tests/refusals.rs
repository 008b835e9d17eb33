//! What Vulkan leaves undefined is refused by name, before a device sees it.

use super::*;

#[test]
fn a_draw_that_does_not_fit_its_shaders_is_refused() {
    let (both, pixel) = (&[FROM_ATTRIBUTES, PASS_THROUGH][..], &[PASS_THROUGH][..]);
    let short = [attribute(0, &[[0.0]; 3]), attribute(1, &[[0.0]; 2])];
    let dual = json!({ "blend": { "src": "ONE", "dst": "SRC1_ALPHA" } });
    for (shaders, draw, want) in [
        (both, json!({}), "`attributes` has nothing for the input at location 0"),
        (both, json!({ "attributes": short }), "the attribute at location 1 has no element 2"),
        (
            &["stage vertex", PASS_THROUGH],
            json!({}),
            "the vertex shader has no output for the pixel shader's input at location 0",
        ),
        (
            &[PASS_THROUGH, PASS_THROUGH],
            json!({}),
            "these stages make no pipeline: vertex, pixel, pixel",
        ),
        (
            pixel,
            json!({ "targets": [{ "format": "R32_UINT" }] }),
            "target 0 is R32_UINT, but the shader writes location 0, float 4",
        ),
        (pixel, json!({ "targets": [dual] }), "a dual-source blend needs one target"),
        (pixel, json!({ "topology": "PATCH_LIST" }), "cannot take the topology PatchList"),
        (pixel, json!({ "primitive_restart": true }), "needs a strip or a fan"),
        (&["stage geometry"], json!({}), "the interpreter has no geometry shaders"),
        (&["stage mesh"], json!({}), "the interpreter has no mesh shaders"),
    ] {
        let error = interpret(shaders, &draw, 4).err().unwrap().to_string();
        assert!(error.contains(want), "{error}");
    }
}

#[test]
fn a_fault_names_its_pixel() {
    let shader = "stage pixel\n%word = load.b32[private] true, 16 @0x20\nstore[buffer0] true, 0, %word @0x20";
    let error = interpret(&[shader], &json!({}), 4).err().unwrap().to_string();
    assert!(error.starts_with("stopped at 0x20") && error.contains("pixel [0, 0]"), "{error}");
}

#[test]
fn the_writer_refuses_what_the_target_or_the_interface_rules_out() {
    let overlap =
        "stage vertex\ndeclare output location 1\ndeclare output location 1, component 3, float 1";
    for (shader, target, want) in [
        (overlap, "desktop", "two outputs share location 1"),
        ("stage mesh, max_vertices 300", "desktop", "it needs 300 mesh vertices; the limit is 256"),
        ("stage geometry", "vulkan1.3", "the target lacks geometryShader"),
        (
            "stage pixel\ndeclare input barycentric\n%a = input[0.0] 0",
            "lavapipe",
            "the target lacks fragmentShaderBarycentric",
        ),
    ] {
        let func: Function = shader.parse().unwrap();
        let options = Options::new(Target::named(target).unwrap());
        let error =
            crate::back::spirv::write(&func, Interface::unbound(&func), &options).unwrap_err();
        assert_eq!(error.reason(), want);
    }
}
