use super::*;

fn shadps4(stage: &str) -> String {
    format!("{stage}_0x00000000deadbeef_0.bin")
}

fn kyty(stage: &str) -> String {
    format!("0012_new_shader_{stage}_00000000deadbeef.bin")
}

#[test]
fn a_pixel_shader_shows_its_inputs_and_formats() {
    for (name, code, isa) in [
        (shadps4("fs"), gcn(PIXEL), "gcn2"),
        ("fs_0x00000000DEADBEEF_12 (1).bin".into(), gcn(PIXEL), "gcn2"),
        (kyty("ps"), rdna(PIXEL), "rdna2"),
    ] {
        let compiled = compile_file(&name, &code).unwrap();
        compiled.has(json!({
            "/isa": isa, "/user_data_count": 2, "/pixel/input_ena": 0x102, "/pixel/col_format": 4,
        }));
        assert_has(&compiled.assumed, "2 user SGPRs; SPI_PS_INPUT_ENA 0x102");
    }
}

#[test]
fn the_face_is_a_float_or_an_integer_as_the_code_compares_it() {
    for (compare, baryc_cntl) in [("v_cmp_lt_f32", 0), ("v_cmp_ne_u32", 1 << 24)] {
        let code = gcn(&PIXEL
            .replace("v_mul_f32 v5, s1, v2", &format!("{compare} vcc, 0, v2; v_mov_b32 v5, 0")));
        let compiled = compile_file(&shadps4("fs"), &code).unwrap();
        compiled.has(json!({ "/pixel/input_ena": 0x1002, "/pixel/baryc_cntl": baryc_cntl }));
    }
}

#[test]
fn a_second_pair_of_barycentrics_shows_through_a_select() {
    let code = gcn("s_mov_b32 m0, s0; v_cndmask_b32 v2, v2, v0, vcc; v_cndmask_b32 v3, v3, v1, vcc
        v_interp_p1_f32 v4, v2, attr0.x; v_interp_p2_f32 v4, v3, attr0.x
        exp mrt0 v4, v4, v4, v4 done vm; s_endpgm");
    compile_file(&shadps4("fs"), &code).unwrap().has(json!({ "/pixel/input_ena": 6 }));
}

#[test]
fn on_rdna2_the_viewport_shares_the_layers_word() {
    let code = rdna("exp pos0 v0, v0, v0, v0; exp pos1 off, off, v0, off done; s_endpgm");
    let compiled = compile_file(&kyty("vs"), &code).unwrap();
    compiled.has(json!({ "/vertex/out_cntl": 1 << 21 | 1 << 19 | 1 << 18 }));
}

#[test]
fn only_a_whole_word_of_a_name_makes_a_half() {
    let folder =
        Folder::with(&[("sky_background.bin", &rdna("exp pos0 v0, v0, v0, v0 done; s_endpgm"))]);
    let hints = Hints { isa: Some(Isa::Rdna2), stage: Some(Stage::Vertex) };
    folder.compile_as("sky_background.bin", hints).unwrap().has(json!({ "/stage": "vertex" }));
}

#[test]
fn a_compute_shader_shows_its_groups_and_its_wave() {
    compile_file(&shadps4("cs"), &gcn(COMPUTE)).unwrap().has(json!({
        "/user_data_count": 4, "/compute/threads": [128, 1, 1],
        "/compute/group_id": [true, false, false],
    }));
    for (wave, mask) in [
        (WaveSize::Wave32, "v_cmp_lt_u32 vcc_lo, 3, v0; s_and_saveexec_b32 s8, vcc_lo"),
        (WaveSize::Wave64, "v_cmp_lt_u32 vcc, 3, v0; s_and_saveexec_b64 s[8:9], vcc"),
    ] {
        let code = bytes_of(&testing::assemble(Isa::Rdna2, wave, &format!("{mask}; {COMPUTE}")));
        compile_file(&kyty("cs"), &code).unwrap().has(json!({ "/wave_size": wave.lanes() }));
    }
}

#[test]
fn packed_maths_shows_the_ps4_pro() {
    let code = [rdna("v_pk_add_f16 v0, v0, v0"), gcn(COMPUTE)].concat();
    compile_file(&shadps4("cs"), &code).unwrap().has(json!({ "/isa": "gcn2-neo" }));
}

#[test]
fn a_vertex_program_gets_its_saved_fetch_shader_or_a_stand_in() {
    let guessed = compile_file(&shadps4("vs"), &gcn(VERTEX)).unwrap();
    assert_has(&guessed.assumed, "reads 2 attributes by vertex from the buffers at s[2:3]");
    assert!(guessed.has(json!({ "/user_data_count": 4 })).writes(0));

    let fetch = gcn("s_load_dwordx4 s[12:15], s[8:9], 0
        buffer_load_format_xyzw v[4:7], v3, s[12:15], 0 idxen; s_setpc_b64 s[0:1]");
    let saved = "vs_0x00000000deadbeef.fetch.bin";
    let folder = Folder::with(&[(&shadps4("vs"), &gcn(VERTEX)), (saved, &fetch)]);
    let compiled = folder.compile(&shadps4("vs")).unwrap();
    assert!(!compiled.has(json!({ "/user_data_count": 10 })).assumed.contains("fetch"));
    assert_eq!(folder.programs(), [shadps4("vs")]);
    assert_has(&folder.compile(saved).unwrap_err(), "no program by itself");
}

#[test]
fn each_stage_of_a_ps4_pipeline_compiles_alone() {
    let call = "s_mov_b32 m0, -1; s_swappc_b64 s[14:15], s[14:15]";
    let local = format!("{call}; v_lshlrev_b32 v1, 4, v1; ds_write_b64 v1, v[4:5]");
    let export = format!("{call}; buffer_store_dword v4, off, s[0:3], s16 glc slc");
    let hull = "buffer_store_dwordx4 v[0:3], off, s[0:3], s4
        buffer_store_dwordx2 v[0:1], off, s[0:3], s4 offset:16";
    let domain = "s_mov_b32 m0, -1; ds_read_b32 v4, v2; exp pos0 v0, v1, v4, v4 done";
    for (prefix, source, expected) in [
        ("ls", &local[..], json!({ "/stage": "local", "/user_data_count": 16 })),
        ("es", &export, json!({ "/stage": "export", "/user_data_count": 16 })),
        ("hs", hull, json!({ "/stage": "hull", "/tessellation/tf_param": 0x42 })),
        ("vs", domain, json!({ "/stage": "domain" })),
    ] {
        compile_file(&shadps4(prefix), &gcn(&format!("{source}; s_endpgm"))).unwrap().has(expected);
    }
}

#[test]
fn a_geometry_program_takes_the_copy_shader_that_fits_its_ring() {
    let name = |hash: u32| format!("vs_0x{hash:016x}_0.copy.bin");
    let folder = Folder::with(&[
        (&shadps4("gs"), &gcn(&geometry(5))),
        (&name(1), &gcn(&copy_shader(4, 2))),
        (&name(2), &gcn(&copy_shader(5, 3))),
        (&name(3), &gcn(&copy_shader(5, 2))),
        (&name(4), &gcn(&copy_shader(6, 2))),
    ]);
    let compiled = folder.compile(&shadps4("gs")).unwrap();
    assert_has(&compiled.assumed, &name(3));
    assert!(compiled.has(json!({ "/geometry/max_vertices": 2 })).writes(5));
    assert_eq!(folder.programs(), [shadps4("gs")]);
    assert_eq!(folder.compile(&name(1)).unwrap().stages(), [Stage::Vertex]);
    assert_has(&compile_file(&shadps4("gs"), &gcn(&geometry(5))).unwrap_err(), "`.copy.bin`");
}

#[test]
fn an_ngg_program_is_a_mesh_shader_if_its_lanes_share_data() {
    let exports = "exp prim v0, off, off, off done; exp pos0 v5, v5, v5, v5 done; s_endpgm";
    let plain = compile_file(&kyty("vs"), &rdna(exports)).unwrap();
    assert_eq!(plain.has(json!({ "/vertex/ngg": true })).stages(), [Stage::Vertex]);
    let sharing = rdna(&format!("ds_write_b32 v0, v5; s_barrier; ds_read_b32 v5, v1; {exports}"));
    assert_eq!(compile_file(&kyty("vs"), &sharing).unwrap().stages(), [Stage::Mesh]);
}

#[test]
fn padding_changes_nothing() {
    for (name, code) in [(shadps4("vs"), gcn(VERTEX)), (kyty("ps"), rdna(PIXEL))] {
        let clean = compile_file(&name, &code).unwrap();
        for padding in [vec![0; 4096], vec![0xff; 7], bytes_of(&[0xbf9f_0000; 5]), b"\r\n".into()] {
            let padded = compile_file(&name, &[&code[..], &padding].concat()).unwrap();
            assert_eq!((&padded.fields, padded.spirv()), (&clean.fields, clean.spirv()));
        }
    }
}

#[test]
fn data_after_the_code_is_kept() {
    let source = "s_getpc_b64 s[4:5]; s_load_dword s4, s[4:5], 5; v_mov_b32 v1, s4
        buffer_store_dword v1, off, s[0:3], 0; s_endpgm; .long 0x12345678";
    let compiled = compile_file(&shadps4("cs"), &gcn(source)).unwrap();
    assert!(compiled.fields["code"].as_str().unwrap().ends_with("12345678"));
}

#[test]
fn flags_say_what_a_name_does_not() {
    let folder = Folder::with(&[("code.bin", &gcn(PIXEL)), (&shadps4("vs"), &gcn(PIXEL))]);
    assert_has(&folder.compile("code.bin").unwrap_err(), "give `--isa` and `--stage`");
    let hints = Hints { isa: Some(Isa::Gcn2), stage: Some(Stage::Pixel) };
    assert_eq!(folder.compile_as("code.bin", hints).unwrap().stages(), [Stage::Pixel]);
    let hints = Hints { isa: None, ..hints };
    assert_eq!(folder.compile_as(&shadps4("vs"), hints).unwrap().stages(), [Stage::Pixel]);
    assert_has(&folder.compile(&shadps4("vs")).unwrap_err(), "vertex shader");
}

#[test]
fn short_and_foreign_files_are_refused() {
    for (name, code) in
        [(shadps4("vs"), gcn(VERTEX)), (shadps4("cs"), gcn(COMPUTE)), (kyty("ps"), rdna(PIXEL))]
    {
        survives_damage(&name, &code, code.len());
    }
    let name = shadps4("fs");
    assert_has(&compile_file(&name, &[]).unwrap_err(), "holds no code");
    assert_has(&compile_file(&name, &vec![0; 17 << 20]).unwrap_err(), "limit of 16 MiB");
    assert!(compile_file(&name, b"This is a text, and no shader.").is_err());
    let folder = Folder::with(&[("notes.txt", b"1234 Shdr OrbShdr"), ("other.bin", &[0; 64])]);
    assert!(folder.programs().is_empty());
}
