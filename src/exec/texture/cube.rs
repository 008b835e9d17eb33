//! The geometry of cube maps.

use crate::descriptor::CUBE_FACES;

/// The face that a direction points at. Of equal axes, the later one wins.
pub fn face(direction: [f32; 3]) -> usize {
    let [x, y, z] = direction.map(f32::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// A vector along the face's s, t and outward axes.
fn project(face: usize, vector: [f32; 3]) -> [f32; 3] {
    CUBE_FACES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// Where a direction meets a face, from 0 to 1.
pub fn position(face: usize, direction: [f32; 3]) -> [f32; 3] {
    let [s, t, out] = project(face, direction);
    [0.5 * s / out + 0.5, 0.5 * t / out + 0.5, 0.0]
}

/// How [`position`] changes when the direction changes by `step`.
pub fn gradient(face: usize, direction: [f32; 3], step: [f32; 3]) -> [f32; 3] {
    let ([s, t, out], [ds, dt, dout]) = (project(face, direction), project(face, step));
    [ds * out - s * dout, dt * out - t * dout, 0.0].map(|change| 0.5 * change / (out * out))
}

/// The face and the texel that stand for one just past a single edge of `from`.
pub fn neighbour(from: usize, [x, y]: [i64; 2], size: u32) -> (usize, [u32; 3]) {
    let size = size as f32;
    let [s, t] = [x, y].map(|texel| (2 * texel + 1) as f32 / size - 1.0);
    // Folding over the edge turns the excess into a step inward.
    let excess = s.abs().max(t.abs()) - 1.0;
    let mut direction = [0.0; 3];
    let folded = [s.clamp(-1.0, 1.0), t.clamp(-1.0, 1.0), 1.0 - excess];
    for ((axis, sign), length) in CUBE_FACES[from].into_iter().zip(folded) {
        direction[axis] = length * sign;
    }
    let face = face(direction);
    (face, position(face, direction).map(|at| (at * size).min(size - 1.0) as u32))
}
