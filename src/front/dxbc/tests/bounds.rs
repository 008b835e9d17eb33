//! Extreme indices. The interpreter stops at any access that leaves a host's buffer or array.

use serde_json::json;

use super::assemble::{GEOMETRY_5_0, PIXEL_5_0, VERTEX_5_0, assemble, assemble_stage};
use super::{check, fixture, floats, request, words};

/// The first that is out of range of anything below, and those at which sums and products wrap.
const INDICES: [u32; 7] = [16, 0x0fff_ffff, 0x1000_0000, 0x4000_0000, 0x5555_5556, 0xffff_fff0, !0];

#[test]
fn every_array_reads_zero_and_drops_writes_past_its_end() {
    let source = "dcl_constantbuffer cb0[2]; dcl_resource_raw t0; dcl_resource:3 t1, 0x4444
        dcl_uav_raw u0; dcl_uav_raw u1; dcl_uav_structured u2, 12; dcl_uav_typed:1 u3, 0x4444
        dcl_indexableTemp 0, 2, 4; dcl_tgsm_raw g0, 16; dcl_tgsm_structured g1, 12, 2
        dcl_input vThreadID.x; dcl_temps 3; dcl_thread_group 1, 1, 1
        ishl r0.y, vThreadID.x, l(2); ld_raw r0.x, r0.y, t0.xxxx; and r0.zw, r0.x, l(0, 0, 0, -1)

        mov x0[r0.x + 0].xyzw, l(7); store_raw u1.xyzw, r0.x, l(7); store_raw g0.xyzw, r0.x, l(7)
        store_structured u2.xyz, r0.x, l(0), l(7); store_structured u2.xyz, l(0), r0.x, l(7)
        store_structured g1.xyz, r0.x, l(0), l(7); store_structured g1.xyz, l(0), r0.x, l(7)
        store_uav_typed u3.xyzw, r0.xxxx, l(7); atomic_iadd u3, r0.x, l(7); sync_uglobal
        atomic_iadd u1, r0.x, l(7); atomic_iadd u2, r0.xzzz, l(7); atomic_iadd g1, r0.zxxx, l(7)

        or r1.xyzw, cb0[r0.x + 0].xyzw, x0[r0.x + 0].xyzw
        ld_raw r2.xyzw, r0.x, g0.xyzw; or r1.xyzw, r1.xyzw, r2.xyzw
        ld_raw r2.xyzw, r0.x, t2.xyzw; or r1.xyzw, r1.xyzw, r2.xyzw
        ld_structured r2.xyz, r0.x, l(0), t3.xyzz; or r1.xyzw, r1.xyzw, r2.xyzw
        ld_structured r2.xyz, r0.x, l(0), g1.xyzz; or r1.xyzw, r1.xyzw, r2.xyzw
        ld r2.x, r0.zzzx, t1.xxxx; ld r2.y, r0.xzzz, t1.xxxx; ld r2.z, r0.xxxx, t4.xxxx
        or r1.xyzw, r1.xyzw, r2.xyzw; or r1.xy, r1.xyxx, r1.zwzz; or r1.x, r1.x, r1.y
        store_raw u0.x, r0.y, r1.x; ret";
    let sources = "dcl_resource_raw t2; dcl_resource_structured t3, 12; dcl_resource:1 t4, 0x4444;";
    let written = [
        json!({ "register": "u1", "words": "1*4" }),
        json!({ "register": "u2", "words": "1*6" }),
        json!({ "register": "u3", "words": "1*2" }),
    ];
    let fields = json!({
        "bindings": [
            { "register": "cb0", "words": "1*8" },
            { "register": "t0", "words": words(INDICES) },
            { "register": "t1", "format": "R32_UINT", "size": [1, 1, 1], "mips": ["1"] },
            { "register": "t2", "words": "1*4" },
            { "register": "t3", "words": "1*6" },
            { "register": "t4", "format": "R32_UINT", "words": "1*2" },
            { "register": "u0", "words": "deadbeef*7" },
            written[0], written[1],
            { "register": "u3", "format": "R32_UINT", "words": "1*2" },
        ],
        "dispatch": [INDICES.len(), 1, 1],
        "expect": { "bindings": [{ "register": "u0", "words": "0*7" }, written[0], written[1], written[2]] },
    });
    check(&request(&[assemble(&format!("{sources}{source}"))], fields));
}

/// Each of eight primitives takes its own element. The last that is bound has nothing.
#[test]
fn an_unbounded_range_ends_where_the_host_says() {
    let texel = |register, word| json!({ "register": register, "format": "R32_UINT", "size": [1, 1, 1], "mips": [words([word])] });
    let fields = json!({
        "bindings": [texel("u0", 0), texel("t2,space1", 4)],
        "draw": { "vertices": 24 },
        "expect": { "bindings": [{ "register": "u0", "mips": [words([40_000_000])] }] },
    });
    check(&request(&[fixture("ordered.ps_5_1")], fields));
}

#[test]
fn a_geometry_shader_ends_at_its_limit_of_vertices() {
    let count = "emit; atomic_iadd u0, l(0), l(1);";
    for body in [count.repeat(5), format!("loop; {count} endloop")] {
        let source = format!(
            "dcl_uav_raw u0; dcl_inputprimitive:3; dcl_outputtopology:1; dcl_maxout 3
            dcl_output_siv o0.xyzw, 1; {body}; ret"
        );
        let fields = json!({
            "bindings": [{ "register": "u0", "words": "0" }],
            "draw": {},
            "expect": { "bindings": [{ "register": "u0", "words": "3" }] },
        });
        check(&request(&[assemble_stage(GEOMETRY_5_0, &[], &[[1, 3, 15]], &source)], fields));
    }
}

/// The pixel shader is still told the number as it was written.
#[test]
fn a_viewport_that_cannot_exist_is_the_first() {
    let vertex =
        "dcl_input_sgv v0.x, 6; dcl_output_siv o0.xyzw, 1; dcl_output_siv o1.x, 5; dcl_temps 1
        ieq r0.xy, v0.xxxx, l(1, 2, 0, 0); movc o0.xy, r0.xyxx, l(3.0), l(-1.0)
        mov o0.zw, l(0, 0, 0, 1.0); mov o1.x, l(17); ret";
    let pixel = "dcl_input_ps_siv:1 v1.x, 5; dcl_output o0.xyzw; utof o0.xyzw, v1.xxxx; ret";
    let between = [[1, 3, 15], [5, 1, 1]];
    let stages = [
        assemble_stage(PIXEL_5_0, &between, &[[0, 3, 15]], pixel),
        assemble_stage(VERTEX_5_0, &[[6, 1, 1]], &between, vertex),
    ];
    let fields = json!({
        "draw": { "size": [2, 1], "viewports": [[0, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1]] },
        "expect": { "targets": [{ "index": 0, "words": floats([17.0; 4]) + "0*4" }] },
    });
    check(&request(&stages, fields));
}

#[test]
fn shared_memory_may_have_a_longer_stride_than_a_buffer() {
    let source = "dcl_uav_raw u0; dcl_temps 1; dcl_tgsm_structured g0, 4096, 2
        dcl_thread_group 1, 1, 1
        store_structured g0.x, l(1), l(4092), l(7); ld_structured r0.x, l(1), l(4092), g0.xxxx
        store_raw u0.x, l(0), r0.x; ret";
    let bindings = |words| json!([{ "register": "u0", "words": words }]);
    let fields = json!({ "bindings": bindings("0"), "dispatch": [1, 1, 1], "expect": { "bindings": bindings("7") } });
    super::check(&request(&[assemble(source)], fields));
}
