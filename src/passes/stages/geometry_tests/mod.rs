//! Draws with geometry programs of both consoles, from their assembly.

mod mesh;
mod rings;
mod stream_out;

use serde_json::{Value, json};

use crate::exec::testing::{run_on_device, words};
use crate::request::Request;
use crate::{Isa, Options, Target, WaveSize, testing};

fn gcn(text: &str) -> String {
    words(&testing::assemble(Isa::Gcn2, WaveSize::Wave64, text))
}

/// Writes parameter 0 of the first vertex.
fn pixel_shader() -> Value {
    let code = gcn("s_mov_b32 m0, s0
        v_interp_mov_f32 v0, p0, attr0.x
        v_interp_mov_f32 v1, p0, attr0.y
        v_interp_mov_f32 v2, p0, attr0.z
        v_interp_mov_f32 v3, p0, attr0.w
        exp mrt0 v0, v1, v2, v3 done vm
        s_endpgm");
    json!({ "isa": "gcn2", "stage": "pixel", "code": code, "pixel": { "input_cntl": "400" } })
}

fn parse(file: &Value) -> Request {
    Request::parse(file.to_string().as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

/// Draws on the device, and checks each texel.
#[track_caller]
fn draws(mut file: Value, texels: impl IntoIterator<Item = [u32; 4]>) {
    let bits: Vec<_> = texels.into_iter().flatten().map(|it| (it as f32).to_bits()).collect();
    file["expect"] = json!({ "targets": [{ "index": 0, "words": words(&bits) }] });
    run_on_device(&parse(&file));
}

/// Why the request's own program cannot be compiled.
fn refusal(file: &Value) -> String {
    let request = parse(file);
    let options = request.options(&Options::new(Target::default()));
    let result =
        crate::recompile(&request.program(), request.user_data(), request.state(), &options);
    result.expect_err("it is refused").to_string()
}

/// The columns of the target, one for each primitive.
const WIDTH: usize = 64;

/// A topology, a number of vertices, and those of each primitive as Vulkan orders them.
fn topologies() -> Vec<(&'static str, u32, Vec<Vec<u32>>)> {
    let runs = |count: u32, step: u32, size: u32| {
        (0..count).map(|at| (at * step..at * step + size).collect()).collect()
    };
    let lists = |lists: &[&[u32]]| lists.iter().map(|list| list.to_vec()).collect();
    let adjacent: &[&[u32]] = &[&[0, 1, 2, 6, 4, 3], &[2, 5, 6, 8, 4, 0], &[4, 2, 6, 9, 8, 7]];
    vec![
        ("POINT_LIST", 50, runs(50, 1, 1)),
        ("LINE_LIST", 7, runs(3, 2, 2)),
        ("LINE_STRIP", 4, runs(3, 1, 2)),
        ("TRIANGLE_LIST", 182, runs(60, 3, 3)),
        ("TRIANGLE_LIST", 2, Vec::new()),
        ("TRIANGLE_STRIP", 5, lists(&[&[0, 1, 2], &[1, 3, 2], &[2, 3, 4]])),
        ("TRIANGLE_FAN", 5, lists(&[&[1, 2, 0], &[2, 3, 0], &[3, 4, 0]])),
        ("LINE_LIST_WITH_ADJACENCY", 8, runs(2, 4, 4)),
        ("LINE_STRIP_WITH_ADJACENCY", 6, runs(3, 1, 4)),
        ("TRIANGLE_LIST_WITH_ADJACENCY", 12, runs(2, 6, 6)),
        ("TRIANGLE_STRIP_WITH_ADJACENCY", 10, lists(adjacent)),
    ]
}

/// Makes a position in v[20:23] and a parameter in v[24:27]. The point is in column v2 and row v15,
/// of four, and has the ids in v16 and v17 and the numbers in v18 and v15.
const REPORT: &str = "
    v_cvt_f32_u32 v20, v2
    v_mul_f32 v20, 0.03125, v20
    v_add_f32 v20, -0.984375, v20
    v_cvt_f32_u32 v27, v15
    v_mul_f32 v21, 0.5, v27
    v_add_f32 v21, -0.75, v21
    v_mov_b32 v22, 0
    v_mov_b32 v23, 1.0
    v_cvt_f32_u32 v24, v16
    v_cvt_f32_u32 v25, v17
    v_cvt_f32_u32 v26, v18";

/// What [`REPORT`] draws for two instances from `first` on, each with two invocations.
fn report(primitives: &[Vec<u32>], first: u32) -> Vec<[u32; 4]> {
    let texel = |row: u32, column: usize| {
        let Some(ids) = primitives.get(column) else { return [0; 4] };
        let pack = |from: usize| ids.iter().skip(from).take(3).rfold(0, |all, id| all << 8 | id);
        [pack(0), pack(3), first + row / 2, row]
    };
    (0..4).flat_map(|row| (0..WIDTH).map(move |column| texel(row, column))).collect()
}
