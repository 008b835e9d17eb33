//! Rays against the nodes of a bounding volume hierarchy.

use super::*;

const MISS: u32 = u32::MAX;
const SORTED: u32 = 1 << 31;
const BARYCENTRICS: u32 = 1 << 24;

/// Node 0 is triangles, node 1 boxes of halves, and node 2 boxes of floats.
fn nodes() -> Vec<u32> {
    let vertices = floats([0., 0., 4., 4., 0., 4., 0., 4., 4., 4., 4., 4., 9., 9., 9.]);
    // Along the ray, the first box is far, the second beside it, and the last behind it.
    let boxes = [
        [0., 0., 6., 4., 4., 7.],
        [5., 0., 1., 6., 4., 2.],
        [0., 0., 2., 4., 4., 3.],
        [0., 0., -3., 4., 4., -2.],
    ];
    let bounds = boxes.as_flattened();
    let mut words = [&vertices[..], &[0x0909], &[10, 11, 12, 13]].concat();
    words.extend(bounds.chunks(2).map(|pair| halves(pair[0], pair[1])));
    words.extend([20, 21, 22, 23].into_iter().chain(bounds.iter().map(|it| it.to_bits())));
    words.extend([0; 4]);
    words
}

/// Shoots from (1, 2, 0) along z. A triangle's fractions are divided out, since their scale is open.
#[track_caller]
fn intersect(pointer: u32, extent: f32, flags: [u32; 2], expected: [u32; 4]) {
    let start = floats([extent, 1., 2., 0.]);
    let inf = f32::INFINITY;
    let (full, half) = (floats([0., 0., 1., inf, inf, 1.]), [0, halves(1., inf), halves(inf, 1.)]);
    let forms = [("", &[pointer][..], &full[..], ""), ("64", &[pointer, 0], &half, "a16")];
    for (width, pointer_words, slopes, modifier) in forms {
        let address = [pointer_words, &start, slopes].concat();
        let mut script = Script::new(Isa::Rdna2, &Texture::flat("32_UINT", [1, 1], &[0]), &[]);
        let registers = registers(8, address.len());
        script.fill(8, &address);
        script.line(&format!(
            "image_bvh{width}_intersect_ray v[0:3], {registers}, s[0:3] {modifier}"
        ));
        if pointer & 7 < 4 {
            script.line("v_rcp_f32 v4, v1").line("v_mul_f32 v0, v0, v4").line("v_mov_b32 v1, 0");
        }
        if flags[1] == BARYCENTRICS {
            script.line("v_mul_f32 v2, v2, v4").line("v_mul_f32 v3, v3, v4");
        }
        script.expect(&expected).line("s_endpgm");
        let descriptor = [TABLE >> 8, flags[0], 3, flags[1] | 8 << 28];
        check(&request(json!({
            "version": 1,
            "isa": "rdna2",
            "x-asm": script.lines,
            "user_data": words(&[descriptor, [0; 4], [0; 4], buffer_words(Isa::Rdna2)].concat()),
            "compute": { "threads": [1, 1, 1] },
            "memory": [{ "address": OUTPUT, "words": "0*4" }, { "address": TABLE, "words": words(&nodes()) }],
            "expect": { "memory": [{ "address": OUTPUT, "words": words(&expected) }] },
        })));
    }
}

#[test]
fn boxes_that_are_hit_come_nearest_first() {
    intersect(1 << 3 | 4, 100., [SORTED, 0], [12, 10, MISS, MISS]);
    intersect(2 << 3 | 5, 100., [0, 0], [20, MISS, 22, MISS]);
    intersect(2 << 3 | 5, 5., [SORTED, 0], [22, MISS, MISS, MISS]);
    intersect(4 << 3 | 5, 100., [SORTED, 0], [MISS; 4]);
}

#[test]
fn a_triangle_gives_the_time_of_its_hit() {
    let [time, i, j, never] = floats([4., 0.25, 0.5, f32::INFINITY]);
    intersect(0, 100., [0, BARYCENTRICS], [time, 0, i, j]);
    intersect(0, 100., [0, 0], [time, 0, 0x0909, 1]);
    intersect(1, 100., [0, 0], [never, 0, 0x0909, 0]);
}
