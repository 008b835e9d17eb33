//! A captured request is read back, and must be the same shader.

use serde_json::{Value, json};

use crate::request::Request;
use crate::testing::assemble;
use crate::*;

fn read_back(text: &str) -> Request {
    Request::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn compute(code: &[u32], user_data_count: u32) -> Program<'_> {
    let state = StageState::Compute(ComputeState::new([64, 1, 1]));
    Program { user_data_count, ..Program::new(Isa::Rdna2, code, state) }
}

#[test]
fn it_has_exactly_the_words_that_were_read() {
    let source = "s_load_dwordx2 s[4:5], s[0:1], 8; s_getpc_b64 s[2:3]; s_load_dword s6, s[2:3], 0
        s_load_dwordx4 s[8:11], s[4:5], 16; v_mov_b32 v1, s6
        buffer_store_dword v1, v0, s[8:11], 0 offen; s_endpgm";
    let code = assemble(Isa::Rdna2, WaveSize::Wave64, source);
    let program = compute(&code, 2);
    let memory = |address: u64, words: &mut [u32]| {
        for (word, at) in words.iter_mut().zip((address..).step_by(4)) {
            *word = match at {
                0x1008 => 0x2000,
                0x2018 => 0x100,
                0x201c => 0x3101_6fac,
                0x10000.. => code[(at as usize - 0x10000) / 4],
                _ => 0,
            };
        }
        true
    };
    let (user_data, options) = ([0x1000, 0, 0xdead], Options::default());
    let text = capture(&program, &user_data, &memory, &options);
    let json: Value = text.parse().unwrap();
    assert_eq!(json["user_data"], "00001000 00000000");
    let expected = json!([
        { "address": "0x1008", "words": "00002000 00000000" },
        { "address": "0x2010", "words": "00000000 00000000 00000100 31016fac" },
    ]);
    assert_eq!(json["memory"], expected);

    let request = read_back(&text);
    let replayed = recompile(&request.program(), request.user_data(), request.state(), &options);
    let original = recompile(&program, &user_data, &memory, &options);
    assert_eq!(replayed.unwrap().modules[0].spirv(), original.unwrap().modules[0].spirv());
}

#[test]
fn a_failure_comes_back_the_same() {
    let source = "s_load_dwordx2 s[4:5], s[0:1], 0; s_load_dwordx4 s[8:11], s[4:5], 0
        buffer_store_dword v0, v0, s[8:11], 0 offen; s_endpgm";
    let unreadable = assemble(Isa::Rdna2, WaveSize::Wave64, source);
    let memory = |address, words: &mut [u32]| {
        words.fill(0x40);
        address == 0x1000
    };
    for code in [&unreadable[..], &[0xbf80_0000, 0xffff_ffff]] {
        let (program, user_data, options) = (compute(code, 2), [0x1000, 0], Options::default());
        let error = recompile(&program, &user_data, &memory, &options).unwrap_err();
        let text = capture(&program, &user_data, &memory, &options);
        assert_eq!(text.parse::<Value>().unwrap()["x-outcome"], error.to_string());
        let it = read_back(&text);
        assert_eq!(
            recompile(&it.program(), it.user_data(), it.state(), &options).err(),
            Some(error)
        );
    }
}

#[test]
fn a_fetch_shader_comes_along_wherever_it_is() {
    let assemble = |source| assemble(Isa::Gcn2, WaveSize::Wave64, source);
    let code = assemble("s_swappc_b64 s[0:1], s[0:1]; exp pos0 v4, v4, v4, v4 done; s_endpgm");
    let fetch = assemble("v_mov_b32 v4, 1.0; s_setpc_b64 s[0:1]");
    let memory = |address: u64, words: &mut [u32]| {
        words.copy_from_slice(&fetch[address as usize % 256 / 4..][..words.len()]);
        true
    };
    for fetch_shader in [None, Some(0x4000), Some(0x8000)] {
        let program = Program::new(Isa::Gcn2, &code, StageState::Vertex(<_>::default()));
        let program = Program { user_data_count: 2, fetch_shader, ..program };
        let it = read_back(&capture(&program, &[0x4000, 0], &memory, &Options::default()));
        assert_eq!(it.program().fetch_shader, fetch_shader.or(Some(0x4000)));
        recompile(&it.program(), it.user_data(), it.state(), &Options::default()).unwrap();
    }
}

#[test]
fn every_stage_keeps_its_state() {
    let draw_words = DrawWords { base_vertex: Some(1), base_instance: None, draw_index: Some(0) };
    let geometry = GeometryState { instances: 2, ..GeometryState::new(Primitive::Lines, 6) };
    let ngg = NggState { geometry: Some(geometry.clone()), item_size: 5, ..NggState::new(9, 3) };
    let vertex = VertexState { vgpr_comp_cnt: 1, draw_words, ..<_>::default() };
    let states = [
        StageState::Compute(ComputeState { tg_size: true, ..ComputeState::new([2, 3, 4]) }),
        StageState::Pixel(PixelState { input_addr: 0x302, lds_bytes: 512, input_ena: 0x102 }),
        StageState::Vertex(vertex.clone()),
        StageState::Local(vertex.clone()),
        StageState::Export(vertex),
        StageState::Hull(HullState { draw_words, ..HullState::new(4, 16) }),
        StageState::Domain(DomainState { ngg: Some(ngg.clone()), ..<_>::default() }),
        StageState::Geometry(geometry),
        StageState::Mesh(NggState { draw_words, ..ngg }),
    ];
    for state in states {
        let mut options = Options { scale: ResolutionScale::new(2), ..Options::default() };
        options.scale.images = 1 << 70 | 1;
        let (stage, pipeline) = (state.stage(), &mut options.pipeline);
        if stage != Stage::Compute {
            pipeline.primitive = Primitive::Points;
            pipeline.assembly = Assembly::new(Primitive::LinesWithAdjacency, Joining::Strip);
            let varyings = vec![
                Varying::built_in(BuiltIn::ViewportIndex),
                Varying::location(3, NumericClass::Float, 4),
            ];
            pipeline.previous = Some(Neighbour { stage: Stage::Local, varyings });
        }
        match stage {
            Stage::Compute => {}
            Stage::Pixel => {
                pipeline.pixel.targets[2].packing = Packing::Unorm10_11_11Truncated;
                pipeline.pixel.targets[1].class = Some(NumericClass::Sint);
                pipeline.pixel.input_cntl[31] = 0x420;
            }
            Stage::Hull | Stage::Domain => pipeline.tessellation.tf_param = 0x42,
            Stage::Vertex => pipeline.vertex.list = Some(PrimitiveList::Quads),
            _ => pipeline.vertex.out_cntl = 1 << 18,
        }
        let program = Program {
            back: Some(Part::new(&[1, 2], 0x30000)),
            copy: Some(Part::new(&[3], 0x40000)),
            wave_size: WaveSize::Wave32,
            user_data_base: 8,
            float_mode: 0xf0,
            scratch_bytes: 16,
            stream_out: StreamOut { strides: [0, 4, 0, 0], copy_user_sgprs: 2 },
            state,
            ..compute(&[0xbf81_0000], 2)
        };
        let request = read_back(&capture(&program, &[5, 6], &NoMemory, &options));
        assert_eq!(request.program(), program);
        assert_eq!(request.options(&Options::default()), options, "{stage}");
    }
}
