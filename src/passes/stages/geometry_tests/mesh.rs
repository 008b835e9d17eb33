use super::*;

fn rdna(lanes: u32, text: &str) -> String {
    let (wave, all) = match lanes {
        32 => (WaveSize::Wave32, "s_mov_b32 exec_lo, -1"),
        _ => (WaveSize::Wave64, "s_mov_b64 exec, -1"),
    };
    words(&testing::assemble(Isa::Rdna2, wave, &text.replace("ALL_LANES", all)))
}

/// Puts the lane in v10, the wave's first thread in s4 and the thread in v11.
fn thread_ids(lanes: u32) -> String {
    format!(
        "s_bfe_u32 s4, s3, 0x40018
        s_mul_i32 s4, s4, {lanes}
        v_mbcnt_lo_u32_b32 v10, -1, 0
        v_mbcnt_hi_u32_b32 v10, -1, v10
        v_add_nc_u32 v11, s4, v10"
    )
}

/// The first wave asks for what s2 counts, which stays in s6 and s7.
const ALLOCATE: &str = "
    s_bfe_u32 s6, s2, 0x9000c
    s_bfe_u32 s7, s2, 0x90016
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc0 allocated
    s_lshl_b32 s5, s7, 12
    s_or_b32 m0, s6, s5
    s_sendmsg sendmsg(MSG_GS_ALLOC_REQ)
    allocated:";

/// The front half hands its ids on through LDS, and the back half reports those of its primitive.
fn reporter(lanes: u32, corners: usize, draw: Value) -> Value {
    // A wave that might end early makes the barrier one of phases.
    let may_end = "s_cmp_eq_u32 s3, -1; s_cbranch_scc0 stay; s_endpgm; stay:";
    let front = format!(
        "{}
        {}
        s_and_b32 s5, s3, 0xff
        v_cmpx_gt_u32 s5, v10
        v_lshlrev_b32 v12, 3, v11
        ds_write2_b32 v12, v5, v8 offset1:1
        ALL_LANES
        s_setpc_b64 s[6:7]",
        if lanes == 32 { may_end } else { "" },
        thread_ids(lanes)
    );
    let read = |corner: usize| {
        let (offsets, half, ids) = ([0, 1, 4][corner / 2], corner % 2 * 16, 16 + corner / 3);
        format!(
            "v_bfe_u32 v12, v{offsets}, {half}, 16
            v_lshlrev_b32 v12, 2, v12
            ds_read_b32 v13, v12
            ds_read_b32 v18, v12 offset:4
            v_lshl_or_b32 v{ids}, v13, {}, v{ids}
            ",
            corner % 3 * 8
        )
    };
    let back = format!(
        "s_barrier
        {ALLOCATE}
        s_bfe_u32 s5, s3, 0x80008
        v_cmpx_gt_u32 s5, v10
        s_cbranch_execz end
        {}
        v_and_b32 v15, 1, v18
        v_lshl_or_b32 v15, v15, 1, v3
        {REPORT}
        exp prim v11, off, off, off done
        exp pos0 v20, v21, v22, v23 done
        exp param0 v24, v25, v26, v27
        end: s_endpgm",
        (0..corners).map(read).collect::<String>()
    );
    let mut file = json!({
        "isa": "rdna2", "stage": "mesh", "wave_size": lanes, "user_data_base": 8,
        "code": rdna(lanes, &front), "back": { "code": rdna(lanes, &back) },
        "mesh": { "group_vertices": 126, "group_primitives": 40, "item_size": 2, "lds_bytes": 1024 },
        "geometry": { "output": "points", "max_vertices": 1, "instances": 2 },
        "linked": [pixel_shader()], "draw": draw,
    });
    (file["draw"]["size"], file["draw"]["instances"]) = (json!([WIDTH, 4]), json!(2));
    file
}

#[test]
fn a_geometry_shader_gets_the_vertices_of_every_topology() {
    for ((topology, vertices, primitives), lanes) in
        topologies().into_iter().zip([32, 64].repeat(8))
    {
        let draw = json!({ "topology": topology, "vertices": vertices });
        let corners = primitives.first().map_or(3, Vec::len);
        draws(reporter(lanes, corners, draw), report(&primitives, 0));
    }
}

#[test]
fn indices_of_each_size_and_the_bases_count() {
    let indices: Vec<u32> = (0..150).map(|at| at * 7 % 150 + 3).collect();
    let primitives: Vec<Vec<u32>> =
        indices.chunks(3).map(|ids| ids.iter().map(|id| id - 2).collect()).collect();
    for bytes in [1, 2, 4] {
        let draw = json!({ "indices": indices, "base_vertex": -2, "base_instance": 6 });
        let mut file = reporter(32, 3, draw);
        file["mesh"]["index_bytes"] = json!(bytes);
        draws(file, report(&primitives, 6));
    }
    let draw = json!({ "vertices": 3, "base_vertex": 9 });
    draws(reporter(64, 3, draw), report(&[vec![9, 10, 11]], 0));
}

#[test]
fn an_indirect_draw_gives_its_bases_to_the_user_data() {
    let draw = json!({ "indices": [1, 0, 2], "base_vertex": 9, "base_instance": 4 });
    let mut file = reporter(32, 3, draw);
    let add = rdna(32, "v_add_nc_u32 v5, s9, v5; v_add_nc_u32 v8, s8, v8");
    file["code"] = (add + file["code"].as_str().unwrap()).into();
    file["user_data"] = "ee ee".into();
    file["vertex"] = json!({ "base_vertex": 1, "base_instance": 0 });
    draws(file, report(&[vec![10, 9, 11]], 4));
}

/// Each point becomes a strip of two triangles over a column, which alternates between two layers.
#[test]
fn a_geometry_shader_amplifies_with_null_primitives_and_layers() {
    for lanes in [32, 64] {
        let code = format!(
            "{}
            {ALLOCATE}
            v_cmpx_gt_u32 s6, v11
            v_and_b32 v12, 3, v11
            v_add_nc_u32 v13, -2, v11
            v_mul_lo_u32 v13, v13, 0x100401
            v_add_nc_u32 v13, 0x200400, v13
            v_lshlrev_b32 v14, 30, v12
            v_not_b32 v14, v14
            v_and_b32 v14, 0x80000000, v14
            v_and_b32 v13, 0x1ff7fdff, v13
            v_or_b32 v13, v13, v14
            exp prim v13, off, off, off done
            v_lshrrev_b32 v15, 2, v11
            v_lshrrev_b32 v20, 1, v12
            v_add_nc_u32 v20, v15, v20
            v_cvt_f32_u32 v20, v20
            v_fma_f32 v20, v20, 0.0625, -1.0
            v_and_b32 v21, 1, v12
            v_cvt_f32_u32 v21, v21
            v_fma_f32 v21, v21, 2.0, -1.0
            v_mov_b32 v23, 1.0
            v_and_b32 v16, 1, v15
            v_cvt_f32_u32 v15, v15
            exp pos0 v20, v21, v22, v23
            exp pos1 off, off, v16, off done
            exp param0 v15, v22, v22, v23
            s_endpgm",
            thread_ids(lanes)
        );
        let file = json!({
            "isa": "rdna2", "stage": "mesh", "wave_size": lanes, "code": rdna(lanes, &code),
            "mesh": { "group_vertices": 64, "group_primitives": 64 },
            "geometry": { "max_vertices": 4 }, "vertex": { "out_cntl": "0x240000" },
            "linked": [pixel_shader()],
            "draw": { "size": [32, 2], "layers": 2, "topology": "POINT_LIST", "vertices": 30 },
        });
        let texel = |at: u32| match (at / 64, at % 32) {
            (layer, column @ ..30) if column % 2 == layer => [column, 0, 0, 1],
            _ => [0; 4],
        };
        draws(file, (0..128).map(texel));
    }
}

#[test]
fn a_program_without_a_geometry_shader_culls() {
    let code = format!(
        "{}
        {ALLOCATE}
        v_cmpx_gt_u32 s7, v11
        v_lshl_or_b32 v12, v2, 31, v0
        exp prim v12, off, off, off done
        v_mov_b32 v16, v5
        {REPORT}
        exp pos0 v20, v21, v22, v23 done
        exp param0 v24, v25, v26, v23
        s_endpgm",
        thread_ids(32)
    );
    let file = json!({
        "isa": "rdna2", "stage": "mesh", "wave_size": 32, "code": rdna(32, &code),
        "mesh": { "group_vertices": 40, "group_primitives": 40 }, "linked": [pixel_shader()],
        "draw": { "size": [WIDTH, 4], "topology": "POINT_LIST", "vertices": WIDTH },
    });
    let texel = |at: u32| if at < 64 && at.is_multiple_of(2) { [at, 0, 0, 1] } else { [0; 4] };
    draws(file, (0..256).map(texel));
}

/// A compute shader of the same target has room for it.
#[test]
fn lds_past_a_mesh_shaders_limit_moves_to_a_buffer() {
    let code = "ds_write_b32 v5, v5; s_barrier; ds_read_b32 v1, v8; exp prim v1, off, off, off done; s_endpgm";
    let request = parse(&json!({
        "isa": "rdna2", "stage": "mesh", "code": rdna(64, code),
        "mesh": { "group_vertices": 64, "group_primitives": 16, "lds_bytes": 30 << 10 },
    }));
    let shader = crate::lift(&request.program(), request.state()).unwrap();
    let modules = shader.compile(shader.plan().default_key(), &<_>::default()).unwrap();
    let mut kinds = modules[0].bindings().iter().map(|binding| binding.kind);
    assert!(kinds.any(|kind| matches!(kind, crate::BindingKind::SharedMemory { .. })));
}

#[test]
fn impossible_groups_are_refused() {
    for (part, field, value, want) in [
        ("mesh", "group_vertices", 257, "1 to 256 vertices and primitives"),
        ("mesh", "group_vertices", 2, "cannot hold one primitive"),
        ("mesh", "item_size", 600, "more than 16 bits"),
        ("mesh", "index_bytes", 3, "an index has 1, 2 or 4 bytes"),
        ("geometry", "max_vertices", 257, "emits 1 to 256 vertices"),
        ("geometry", "instances", 0, "1 to 127 instances"),
    ] {
        let mut file = reporter(32, 3, json!({ "indices": [0, 1, 2] }));
        file[part][field] = json!(value);
        assert!(refusal(&file).contains(want), "{}", refusal(&file));
    }
}
