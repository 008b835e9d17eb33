use super::*;

/// The types of a footer.
const PS: u32 = 0;
const VS: u32 = 1;
const CS: u32 = 4;
const GS: u32 = 5;
const COPY: u32 = 6;
const HS: u32 = 7;
const DS_AS_VS: u32 = 8;
const DS_AS_ES: u32 = 9;

/// The marker, the code, the usage slots, a word of masks and the footer.
fn with_footer(kind: u32, source: &str, slots: &[[u8; 4]]) -> Vec<u8> {
    let mut file = [bytes_of(&[0xbeeb_03ff, 0]), gcn(source)].concat();
    let length = file.len() as u32;
    file.resize((file.len() + 4 * slots.len() + 4).next_multiple_of(8) - 4 * slots.len() - 4, 0);
    file.extend(slots.as_flattened());
    file.extend([0; 4]);
    let distance = file.len() as u32 / 8 - 1;
    file[4..8].copy_from_slice(&distance.to_le_bytes());
    file.extend(b"OrbShdr\x07");
    file.extend(bytes_of(&[kind << 2 | length << 8, 1 | (slots.len() as u32) << 8, 0xcafe, 0, 0]));
    file
}

/// `registers` start with `PGM_RSRC1`, and `tables` follow them. It has no usage slots of its own.
fn sb_file(kind: u8, registers: &[u32], tables: &[u8], code: &[u8]) -> Vec<u8> {
    let header_bytes = (16 + 4 * registers.len() + tables.len()).next_multiple_of(4);
    let mut file =
        [b"Shdr", &[7, 0, 2, 0, kind, header_bytes as u8 / 4, 0, 1, 0, 0, 0, 0][..]].concat();
    file.extend(bytes_of(&[code.len() as u32, 0, header_bytes as u32, u32::MAX]));
    file.extend([&bytes_of(registers), tables].concat());
    file.resize(16 + header_bytes, 0);
    [&file, code].concat()
}

const fn rsrc2(user_sgprs: u32) -> u32 {
    user_sgprs << 1
}

fn pixel_file() -> Vec<u8> {
    let registers = [0xf0 << 12, rsrc2(2), 0, 4, 0x102, 0x102, 2, 0, 0x10, 0xf];
    sb_file(2, &registers, &[2, 0, 0, 0, 0, 0, 1, 4], &with_footer(PS, PIXEL, &[]))
}

fn vertex_file() -> Vec<u8> {
    let code = with_footer(VS, VERTEX, &[[0x12, 0, 0, 0], [0x17, 0, 4, 0]]);
    sb_file(1, &[0, rsrc2(6), 0, 4, 0], &[2, 0, 0, 0, 0, 4, 4, 0, 1, 8, 2, 0], &code)
}

#[test]
fn a_footer_gives_the_stage_and_the_usage_slots() {
    let file = with_footer(CS, COMPUTE, &[[4, 3, 0, 0], [2, 1, 20, 0]]);
    let compiled = compile_file("shader", &file).unwrap();
    compiled.has(json!({ "/stage": "compute", "/isa": "gcn2", "/user_data_count": 4 }));
    assert_eq!(
        compiled.details,
        "hash 000000000000cafe; s[0:3] holds writable resource 3; \
         extended user data [4:7] holds constant buffer 1"
    );
    assert_eq!(
        compile_file("shader", &[&file[..], &[0xcc; 13]].concat()).unwrap().spirv(),
        compiled.spirv()
    );

    // A marker that is wrong, and then none.
    for (at, word) in [(4, 0x7fff_ffff), (0, 0xbe8a_03ff)] {
        let mut file = file.clone();
        file[at..][..4].copy_from_slice(&bytes_of(&[word]));
        assert_eq!(compile_file("shader", &file).unwrap().details, compiled.details);
    }
}

#[test]
fn a_footer_says_what_follows_a_domain_program() {
    let read = "s_mov_b32 m0, -1; ds_read_b32 v4, v2;";
    for (kind, rest, feeds_geometry) in [
        (DS_AS_VS, "exp pos0 v4, v0, v1, v4 done; exp param0 v4, v4, v4, v4", false),
        (DS_AS_ES, "buffer_store_dword v4, off, s[0:3], s4 glc slc", true),
    ] {
        let file = with_footer(kind, &format!("{read} {rest}; s_endpgm"), &[]);
        let compiled = compile_file("shader", &file).unwrap();
        compiled.has(json!({ "/stage": "domain", "/tessellation/feeds_geometry": feeds_geometry }));
        assert!(compiled.writes(0));
    }
}

#[test]
fn a_pixel_file_gives_its_registers_with_or_without_the_outer_header() {
    for outer in [0, 0x24] {
        let compiled = compile_file("a.sb", &[vec![0; outer], pixel_file()].concat()).unwrap();
        compiled.has(json!({
            "/float_mode": 0xf0, "/dx10_clamp": false, "/user_data_count": 2,
            "/pixel/input_ena": 0x102, "/pixel/col_format": 4, "/pixel/db_shader_control": 0x10,
            "/pixel/input_cntl": "00000000 00000401",
        }));
        assert_eq!(compiled.assumed, "attribute n in parameter n");
    }
}

#[test]
fn an_export_goes_to_the_first_target_that_the_shader_mask_has() {
    let registers = [0, rsrc2(2), 0, 4, 0x102, 0x102, 2, 0, 0x10, 0xf0];
    let file = sb_file(2, &registers, &[2, 0, 0, 0, 0, 0, 1, 4], &with_footer(PS, PIXEL, &[]));
    let compiled = compile_file("a.sb", &file).unwrap();
    assert!(compiled.writes(1) && !compiled.writes(0));
}

#[test]
fn a_vertex_file_gets_a_fetch_shader_for_its_inputs() {
    let compiled = compile_file("a.sb", &vertex_file()).unwrap();
    let fetch = "s_load_dwordx4 s[96:99], s[4:5], 0; s_waitcnt 0
        buffer_load_format_xyzw v[4:7], v0, s[96:99], 0 idxen
        s_load_dwordx4 s[96:99], s[4:5], 4; s_waitcnt 0
        buffer_load_format_xy v[8:9], v0, s[96:99], 0 idxen; s_waitcnt 0; s_setpc_b64 s[0:1]";
    let words = testing::assemble(Isa::Gcn2, WaveSize::Wave64, fetch);
    let words: Vec<_> = words.iter().map(|word| format!("{word:08x}")).collect();
    compiled.has(json!({ "/fetch/code": words.join(" "), "/user_data_count": 6 }));
    assert!(compiled.writes(0) && compiled.modules[0].bindings().len() >= 2);
}

#[test]
fn the_other_stages_files_give_their_registers() {
    let registers = [0, rsrc2(4) | 1 << 7 | 2 << 15, 32, 2, 1];
    let file = sb_file(4, &registers, &[], &with_footer(CS, COMPUTE, &[]));
    compile_file("a.sb", &file).unwrap().has(json!({
        "/compute/threads": [32, 2, 1], "/compute/group_id": [true, false, false],
        "/compute/lds_bytes": 1024,
    }));

    let hull = with_footer(HS, "buffer_store_dwordx4 v[0:3], off, s[0:3], s4; s_endpgm", &[]);
    let file = sb_file(7, &[0, rsrc2(4), 0x42, 8f32.to_bits(), 0], &[], &hull);
    compile_file("a.sb", &file).unwrap().has(json!({
        "/stage": "hull", "/tessellation/tf_param": 0x42, "/tessellation/output_points": 4,
        "/tessellation/max_level": 8f32.to_bits(),
    }));

    let copy = with_footer(COPY, &copy_shader(4, 2), &[]);
    let code = [with_footer(GS, &geometry(4), &[]), vec![0; 8], copy].concat();
    let file = sb_file(3, &[0, rsrc2(4), 0, 0, 3 << 2 | 1], &[], &code);
    let compiled = compile_file("a.sb", &file).unwrap();
    compiled.has(json!({ "/geometry": { "output": "points", "max_vertices": 2, "instances": 3 } }));
    assert!(compiled.writes(4));
}

#[test]
fn damaged_files_are_refused_by_name() {
    for file in [pixel_file(), vertex_file(), with_footer(CS, COMPUTE, &[[4, 3, 0, 0]])] {
        survives_damage("a.sb", &file, file.len());
    }
    let file = pixel_file();
    assert_has(&compile_file("a.sb", &file[..file.len() - 4]).unwrap_err(), "cut short");
    assert_has(&compile_file("a.sb", &sb_file(9, &[], &[], &[])).unwrap_err(), "shader type 9");
    let code = with_footer(CS, COMPUTE, &[]);
    assert_has(&compile_file("a.bin", &code[..code.len() - 28]).unwrap_err(), "without its footer");
}
