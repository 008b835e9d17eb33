use super::rings::{copy_loads, export_program};
use super::*;

/// Switches off the lanes without room, and puts the vertex's index in v20. s4 and s5 are the
/// first system SGPRs.
const PROLOGUE: &str = "
    s_bfe_u32 s10, s4, 0x70010
    v_mbcnt_lo_u32_b32 v20, -1, 0
    v_mbcnt_hi_u32_b32 v20, -1, v20
    v_cmp_gt_u32 vcc, s10, v20
    s_and_saveexec_b64 s[12:13], vcc
    v_add_i32 v20, vcc, s5, v20";

/// Its second store has an index in the last register, where no offset can follow.
fn vertex_program(offset: u32) -> Value {
    let code = format!(
        "v_add_i32 v1, vcc, 0x10, v0
        v_add_i32 v2, vcc, 0x20, v0
        {PROLOGUE}
        s_cbranch_execz done
        v_mul_u32_u24 v21, 12, v20
        s_lshl_b32 s6, s6, 2
        v_add_i32 v21, vcc, s6, v21
        buffer_store_dwordx2 v[0:1], v21, s[0:3], 0 offen offset:{offset} glc slc
        s_lshl_b32 s7, s7, 2
        v_mov_b32 v255, v20
        tbuffer_store_format_x v2, v255, s[0:3], s7 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_UINT] idxen
        done:
        s_mov_b64 exec, s[12:13]
        exp pos0 v0, v0, v0, v0 done
        exp param0 v1, v1, v1, v1
        s_endpgm"
    );
    json!({
        "isa": "gcn2", "stage": "vertex", "code": gcn(&code), "user_data": "0*4",
        "stream_out": { "strides": [3, 1] },
        "draw": { "indices": [2, 0, 1, 5, 4, 3], "stream_out": ["ee*19", "ee*7"] },
    })
}

#[test]
fn a_vertex_program_streams_out_in_the_order_of_the_draw() {
    let mut file = vertex_program(4);
    file["expect"] = json!({ "stream_out": [
        { "index": 0, "words": "ee 2 12  ee 0 10  ee 1 11  ee 5 15  ee 4 14  ee 3 13  ee" },
        { "index": 1, "words": "22 20 21 25 24 23 ee" },
    ] });
    run_on_device(&parse(&file));
}

#[test]
fn a_store_past_the_stride_is_refused() {
    let error = refusal(&vertex_program(8));
    assert!(error.contains("the 12 bytes of a vertex of buffer 0"), "{error}");
}

#[test]
fn a_copy_shader_sends_each_stream_to_its_buffer() {
    let code = gcn("v_lshlrev_b32 v0, 2, v0
        buffer_load_dword v9, v0, s[0:3], 0 offen offset:0x500 glc slc
        buffer_store_dword v9, off, s[0:3], s4 glc slc
        s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
        v_add_i32 v9, vcc, 0x10, v9
        buffer_store_dword v9, off, s[0:3], s4 glc slc
        s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)
        v_add_i32 v9, vcc, 0x10, v9
        buffer_store_dword v9, off, s[0:3], s4 offset:4 glc slc
        s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)
        s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1) // one more than `max_vertices`
        s_endpgm");
    let copy = format!(
        "{}
        {PROLOGUE}
        s_bfe_u32 s10, s4, 0x20018
        s_cmp_eq_u32 s10, 0
        s_cbranch_scc0 second
        s_lshl_b32 s6, s6, 2
        buffer_store_dword v4, v20, s[0:3], s6 idxen
        s_mov_b64 exec, s[12:13]
        exp pos0 v4, v4, v4, v4 done
        s_endpgm
        second:
        s_lshl_b32 s7, s7, 2
        buffer_store_dword v4, v20, s[0:3], s7 idxen offset:4
        s_endpgm",
        copy_loads(1, 3)
    );
    run_on_device(&parse(&json!({
        "isa": "gcn2", "stage": "geometry", "code": code, "copy": { "code": gcn(&copy) },
        "user_data": "0*4", "geometry": { "output": "points", "max_vertices": 3 },
        "stream_out": { "strides": [1, 2], "copy_user_sgprs": 4 }, "linked": [export_program()],
        "draw": { "topology": "POINT_LIST", "vertices": 2, "stream_out": ["ee*5", "ee*5"] },
        "expect": { "stream_out": [
            { "index": 0, "words": "0 20 1 21 ee" }, { "index": 1, "words": "ee 10 ee 11 ee" },
        ] },
    })));
}
