use super::*;

/// Hands on the vertex id in word 5 and the instance id in word 0.
pub fn export_program() -> Value {
    let code = gcn("buffer_store_dword v0, off, s[0:3], s4 offset:20 glc slc
        buffer_store_dword v3, off, s[0:3], s4 glc slc
        s_endpgm");
    json!({
        "isa": "gcn2", "stage": "export", "code": code, "user_data": "0*4",
        "vertex": { "vgpr_comp_cnt": 3 },
    })
}

/// Loads `count` words of its vertex, into v4 and up.
pub fn copy_loads(count: u32, max_vertices: u32) -> String {
    let load = |word: u32| {
        format!(
            "s_mov_b32 s20, {}
            buffer_load_dword v{}, v0, s[0:3], s20 offen glc slc
            ",
            64 * max_vertices * word,
            4 + word
        )
    };
    "v_lshlrev_b32 v0, 2, v0\n".to_owned() + &(0..count).map(load).collect::<String>()
}

/// Emits v[20:27] as the vertex whose number times four is in v30.
fn emit(max_vertices: u32) -> String {
    let store = |word: u32| {
        let (register, offset) = (20 + word, 4 * max_vertices * word);
        format!("buffer_store_dword v{register}, v30, s[0:3], s4 offen offset:{offset} glc slc\n")
    };
    (0..8).map(store).collect::<String>() + "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)"
}

fn pipeline(code: &str, geometry: Value, draw: Value) -> Value {
    let copy = copy_loads(8, geometry["max_vertices"].as_u64().unwrap() as u32)
        + "exp pos0 v4, v5, v6, v7 done
        exp param0 v8, v9, v10, v11
        s_endpgm";
    let code = format!("{code}\ns_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)\ns_endpgm");
    json!({
        "isa": "gcn2", "stage": "geometry", "code": gcn(&code), "copy": { "code": gcn(&copy) },
        "user_data": "0*4", "geometry": geometry, "draw": draw,
        "linked": [export_program(), pixel_shader()],
    })
}

#[test]
fn a_geometry_program_gets_the_vertices_of_lists() {
    // A host may rotate the triangles of a strip or a fan.
    let is_fixed = |name: &str| name.contains("LIST") || name.contains("LINE");
    for (topology, vertices, primitives) in topologies().into_iter().filter(|it| is_fixed(it.0)) {
        let read = |corner: usize| {
            format!(
                "v_lshlrev_b32 v12, 2, v{}
                buffer_load_dword v13, v12, s[0:3], s8 offen glc slc
                buffer_load_dword v18, v12, s[0:3], 0 offen glc slc
                v_lshlrev_b32 v13, {}, v13
                v_or_b32 v{ids}, v13, v{ids}
                ",
                [0, 1, 3, 4, 5, 6][corner],
                corner % 3 * 8,
                ids = 16 + corner / 3,
            )
        };
        let code = format!(
            "s_movk_i32 s8, 0x500
            {}
            v_lshlrev_b32 v15, 1, v18
            v_or_b32 v15, v7, v15
            {REPORT}
            {}",
            (0..primitives.first().map_or(3, Vec::len)).map(read).collect::<String>(),
            emit(1)
        );
        let geometry = json!({ "output": "points", "max_vertices": 1, "instances": 2 });
        let draw = json!({ "size": [WIDTH, 4], "topology": topology, "vertices": vertices, "instances": 2 });
        draws(pipeline(&code, geometry, draw), report(&primitives, 0));
    }
}

/// Point n draws n strips, over every other column of row n. The ring has room for three.
#[test]
fn lanes_emit_and_cut_in_a_loop() {
    let corner = |at: u32| {
        format!(
            "v_add_f32 v20, {}, v10
            v_add_f32 v21, {}, v11
            {}
            v_add_i32 v30, vcc, 4, v30
            ",
            ["0", "0.25"][at as usize / 2],
            ["0", "0.25"][at as usize % 2],
            emit(12)
        )
    };
    let code = format!(
        "v_lshlrev_b32 v0, 2, v0
        buffer_load_dword v9, v0, s[0:3], 0 offen offset:0x500 glc slc
        v_cvt_f32_u32 v24, v9
        v_mov_b32 v10, -1.0
        v_madak_f32 v11, 0.5, v24, -2.0
        v_mul_f32 v11, 0.5, v11
        v_mov_b32 v23, 1.0
        v_mov_b32 v27, 1.0
        again:
        v_cmpx_lt_f32 vcc, v25, v24
        s_cbranch_execz end
        {}
        s_sendmsg sendmsg(MSG_GS, GS_OP_CUT, 0)
        v_add_f32 v10, 0.5, v10
        v_add_f32 v25, 1.0, v25
        s_branch again
        end:",
        (0..4).map(corner).collect::<String>()
    );
    let draw = json!({ "size": [8, 8], "topology": "POINT_LIST", "vertices": 5 });
    let texel = |at: u32| match (at / 8, at % 8) {
        (row @ ..5, column) if column % 2 == 0 && column / 2 < row.min(3) => {
            [row, column / 2, 0, 1]
        }
        _ => [0; 4],
    };
    draws(pipeline(&code, json!({ "max_vertices": 12 }), draw), (0..64).map(texel));
}

#[test]
fn a_missing_or_unusual_copy_shader_is_refused() {
    let mut file = pipeline(&emit(1), json!({ "max_vertices": 1 }), json!({}));
    for (copy, want) in [
        ("buffer_load_dword v4, v0, s[0:3], s4 offen glc slc", "one fixed word"),
        ("v_mov_b32 v4, s2", "no user data"),
    ] {
        file["copy"]["code"] = gcn(&format!("{copy}\nexp pos0 v4, v4, v4, v4\ns_endpgm")).into();
        assert!(refusal(&file).contains(want), "{}", refusal(&file));
    }
    file["copy"].take();
    assert!(refusal(&file).contains("needs its copy shader"), "{}", refusal(&file));
}
