//! `wavelift bench-gpu`: what it compares, and not how long that takes.

use std::process::Command;

use serde_json::{Value, json};

use super::{Desk, SAXPY};

/// The lines about saxpy with 24 floats in each buffer, against a shader with this factor.
fn rows(factor: &str) -> Vec<Value> {
    let desk = Desk::new();
    let source = format!(
        "#version 450
        layout(local_size_x=8) in;
        layout(binding=0) uniform samplerBuffer x;
        layout(binding=1) buffer Y {{ float y[]; }};
        layout(push_constant) uniform Push {{ float a; }};
        void main() {{
            int i = int(gl_LocalInvocationIndex);
            y[i] += {factor} * texelFetch(x, i).x;
        }}"
    );
    desk.put("case.comp", &source);
    let mut glslang = Command::new("glslangValidator");
    glslang.current_dir(&desk.0).args(["-V", "--quiet", "case.comp", "-o", "case.spv"]);
    assert!(glslang.status().unwrap().success());
    let variant = json!({
        "name": "gcn2",
        "request": SAXPY.parse::<Value>().unwrap(),
        "resources": [
            {"set": 0, "number": 0, "kind": "uniform_texel_buffer", "descriptors": [0x1000]},
            {"set": 0, "number": 1, "kind": "storage_buffer", "descriptors": [0x1010]},
        ],
        "growth": [[0x1000, {"times": 3}], [0x1010, {"times": 3, "step": 1}]],
    });
    let case = json!({"push_constants": [2.5f32.to_bits()], "variants": [variant]});
    desk.put("case.json", &case.to_string());
    let printed = desk.exits(0, "bench-gpu case.json --runs 2 --validation").out;
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn outputs_are_compared_with_the_originals() {
    // The first x is zero.
    for (factor, differing) in [("a", 0), ("2.0 * a", 7)] {
        let found: Vec<_> =
            rows(factor).iter().map(|row| json!([row["mode"], row["outputs"]])).collect();
        let expected = [("first", 0), ("exact", differing), ("fast", differing), ("last", 0)]
            .map(|(mode, differing)| json!([mode, [{"words": 24, "differing": differing}]]));
        assert_eq!(found, expected);
    }
}
