use super::*;

/// Where the context, shader and special registers, the inputs and the code are in a test's file.
const CONTEXT: usize = 0x60;
const SHADER: usize = 0x90;
const SPECIAL: usize = 0xc0;
const INPUTS: usize = 0xf0;
const CODE: usize = 0x100;

#[derive(Default)]
struct Header<'a> {
    kind: u8,
    context: &'a [[u32; 2]],
    shader: &'a [[u32; 2]],
    stages: u32,
    inputs: &'a [u32],
}

impl Header<'_> {
    fn file(&self, code: &[u8], is_openagc: bool) -> Vec<u8> {
        let mut file = vec![0; CODE];
        let mut put = |at: usize, bytes: &[u8]| file[at..][..bytes.len()].copy_from_slice(bytes);
        put(0, b"1234\x18");
        for (at, to) in [(0x18, CONTEXT), (0x20, SHADER), (0x28, SPECIAL), (0x30, INPUTS)] {
            put(at, &[(if is_openagc { to } else { to - at }) as u8]);
        }
        match is_openagc {
            true => put(0x10, &bytes_of(&[CODE as u32])),
            false => put(0x40, &bytes_of(&[CODE as u32 - 4, code.len() as u32])),
        }
        put(0x50, &[self.inputs.len() as u8]);
        put(0x5a, &[self.kind, self.context.len() as u8, self.shader.len() as u8]);
        put(CONTEXT, &bytes_of(self.context.as_flattened()));
        put(SHADER, &bytes_of(self.shader.as_flattened()));
        put(SPECIAL, &bytes_of(&[0, 0, 0x2d5, self.stages, 1 << 15, 0, 0, 0, 0x29b, 1]));
        put(INPUTS, &bytes_of(self.inputs));
        [&file, code].concat()
    }
}

const PIXEL_HEADER: Header = Header {
    kind: 1,
    context: &[[0x1b3, 0x102], [0x1b4, 0x102], [0x1b6, 1 << 15], [0x1c5, 4]],
    shader: &[[0xa, 0xf0 << 12], [0xb, 2 << 1]],
    stages: 0,
    inputs: &[0, 1 | 1 << 22],
};

/// The bits of `VGT_SHADER_STAGES_EN`.
const DOMAIN: u32 = 1 << 3;
const VERTEX_HALF: u32 = 2 << 3;
const GEOMETRY: u32 = 1 << 5;
const WAVE32: u32 = 3 << 21;

const FRONT: &str = "v_mbcnt_lo_u32_b32 v9, -1, 0; v_lshlrev_b32 v9, 2, v9; ds_write_b32 v9, v5
    s_setpc_b64 s[6:7]";
const BACK: &str = "s_barrier; ds_read_b32 v4, v0; s_movk_i32 m0, 0x1002
    s_sendmsg sendmsg(MSG_GS_ALLOC_REQ); exp prim v0, off, off, off done
    exp pos0 v4, v4, v4, v4 done; exp param3 v4, v4, v4, v4; s_endpgm";

fn halves(kind: u8, stages: u32, front: &str, back: &str) -> Folder {
    let context = &[[0x291, 30 | 10 << 11], [0x2ce, 2], [0x2ab, 4], [0x2d6, 4 << 8 | 2 << 14]];
    let shader = &[[0x8b, 3 << 1 | 2 << 19], [0x10b, 3 << 1]];
    let stages = stages | WAVE32;
    let front = Header { kind, stages, ..Header::default() }.file(&rdna(front), false);
    let back =
        Header { kind: kind + 2, context, shader, stages, inputs: &[] }.file(&rdna(back), true);
    Folder::with(&[("a_front.sb", &front), ("a_back.sb", &back)])
}

#[test]
fn an_export_goes_to_the_first_target_that_the_shader_mask_has() {
    let context = &[[0x1b3, 0x102], [0x1b4, 0x102], [0x1b6, 1 << 15], [0x1c5, 4], [0x8f, 0xf00]];
    let file = Header { context, ..PIXEL_HEADER }.file(&rdna(PIXEL), false);
    let compiled = compile_file("a", &file).unwrap();
    assert!(compiled.writes(2) && !compiled.writes(0));
}

#[test]
fn a_header_gives_its_registers_in_either_layout() {
    for is_openagc in [false, true] {
        compile_file("a", &PIXEL_HEADER.file(&rdna(PIXEL), is_openagc)).unwrap().has(json!({
            "/isa": "rdna2", "/wave_size": 32, "/float_mode": 0xf0, "/user_data_count": 2,
            "/pixel/input_ena": 0x102, "/pixel/col_format": 4,
            "/pixel/input_cntl": "00000000 00000401",
        }));
    }
    let shader = &[[0x212, 0], [0x213, 4 << 1 | 1 << 7], [0x207, 8], [0x208, 4], [0x209, 2]];
    let file = Header { shader, ..Header::default() }.file(&rdna(COMPUTE), false);
    let compiled = compile_file("a", &file).unwrap();
    compiled.has(json!({ "/wave_size": 32, "/compute/threads": [8, 4, 2] }));
    assert_eq!(compiled.assumed, "");
}

#[test]
fn either_half_compiles_the_pair() {
    let folder = halves(4, VERTEX_HALF | GEOMETRY, FRONT, BACK);
    let compiled = folder.compile("a_front.sb").unwrap();
    compiled.has(json!({
        "/stage": "mesh", "/user_data_base": 8, "/user_data_count": 3,
        "/geometry": { "output": "lines", "max_vertices": 2, "instances": 1 },
        "/mesh/group_vertices": 30, "/mesh/group_primitives": 10, "/mesh/item_size": 4,
        "/mesh/lds_bytes": 1024,
    }));
    assert!(compiled.writes(3));
    assert_eq!(folder.compile("a_back.sb").unwrap().spirv(), compiled.spirv());
    assert_eq!(folder.programs(), ["a_front.sb"]);

    for (gone, left) in [("a_front.sb", "a_back.sb"), ("a_back.sb", "a_front.sb")] {
        let folder = halves(4, VERTEX_HALF | GEOMETRY, FRONT, BACK);
        fs::write(folder.0.path().join(gone), PIXEL_HEADER.file(&rdna(PIXEL), true)).unwrap();
        assert_has(
            &folder.compile(left).unwrap_err(),
            &format!("{gone}: it is not the other half"),
        );
        fs::remove_file(folder.0.path().join(gone)).unwrap();
        assert_has(&folder.compile(left).unwrap_err(), &format!("{gone} is missing"));
        assert_eq!(folder.programs(), [left]);
    }
}

#[test]
fn the_enabled_stages_choose_the_modules() {
    let domain = halves(4, DOMAIN | GEOMETRY, FRONT, BACK).compile("a_back.sb").unwrap();
    assert_eq!(domain.stages(), [Stage::Domain, Stage::Geometry]);

    let passing = "exp prim v0, off, off, off done; exp pos0 v5, v5, v5, v5 done; s_endpgm";
    let vertex = halves(4, VERTEX_HALF, passing, "s_endpgm").compile("a_back.sb").unwrap();
    assert_eq!(vertex.has(json!({ "/vertex/ngg": true })).stages(), [Stage::Vertex]);

    // The pointer in s0 and s1 makes the system SGPRs a part of the user data.
    let back = "s_load_dwordx4 s[12:15], s[0:1], 0; buffer_store_dword v0, off, s[12:15], s4
        s_endpgm";
    let hull = halves(5, 0, FRONT, back).compile("a_front.sb").unwrap();
    hull.has(json!({
        "/tessellation/input_points": 4, "/tessellation/output_points": 2,
        "/user_data_base": 0, "/user_data_count": 11,
    }));
    assert_eq!(hull.stages(), [Stage::Vertex, Stage::Hull]);
}

#[test]
fn neither_half_of_a_domain_program_runs_the_loops_of_the_other() {
    const LOOP_MERGE: u32 = 4 << 16 | 246;
    let loops = |front: &str, back: &str| {
        let compiled = halves(4, DOMAIN | GEOMETRY, front, back).compile("a_back.sb").unwrap();
        let count = |words: &&[u32]| words.iter().filter(|&&word| word == LOOP_MERGE).count();
        compiled.spirv().iter().map(count).collect::<Vec<_>>()
    };
    let halving = |at: u32| {
        format!(
            "again: v_mul_f32 v{at}, 0.5, v{at}; v_cmp_lt_f32 vcc_lo, 1.0, v{at}; s_cbranch_vccnz again;"
        )
    };
    let plain = loops(FRONT, BACK);
    assert_eq!(loops(&(halving(5) + FRONT), BACK), [1, plain[1]]);
    assert_eq!(loops(FRONT, &BACK.replace("s_movk", &(halving(4) + "s_movk"))), [0, plain[1] + 1]);
}

#[test]
fn damaged_files_are_refused_by_name() {
    for is_openagc in [false, true] {
        let file = PIXEL_HEADER.file(&rdna(PIXEL), is_openagc);
        survives_damage("a.sb", &file, file.len());
    }
    let mut file = PIXEL_HEADER.file(&rdna(PIXEL), false);
    assert_has(&compile_file("a", &file[..CODE - 4]).unwrap_err(), "header without its code");
    file[4] = 0x19;
    assert_has(&compile_file("a", &file).unwrap_err(), "version 0x19");
}
