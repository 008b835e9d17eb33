//! Which samples a primitive covers, and how its vertices weigh there.
//!
//! It works in homogeneous coordinates, so nothing is clipped: a sample is dropped if it lies behind
//! the eye or outside the depth range.

/// Vertices snap to this many steps per pixel, as on desktop devices.
const SUBPIXELS: f64 = 256.0;

/// Vulkan's standard sample locations, in sixteenths of a pixel.
pub fn sample_position(samples: u32, sample: u32) -> [f64; 2] {
    let table: &[[u8; 2]] = match samples {
        2 => &[[12, 12], [4, 4]],
        4 => &[[6, 2], [14, 6], [2, 10], [10, 14]],
        8 => &[[9, 5], [7, 11], [13, 9], [5, 3], [3, 13], [1, 7], [11, 15], [15, 1]],
        _ => &[[8, 8]],
    };
    table[sample as usize % table.len()].map(|sixteenths| f64::from(sixteenths) / 16.0)
}

/// A triangle in window space.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// For each vertex, the plane that is zero on the edge across from it and grows towards it.
    edges: [[f64; 3]; 3],
    /// What a plane gives at its vertex, times that vertex's w.
    volume: f64,
    z: [f64; 3],
    w: [f64; 3],
    /// The least and the greatest x and y that it may cover.
    pub bounds: [[f64; 2]; 2],
    pub is_clockwise: bool,
}

impl Triangle {
    /// Each vertex is moved by its offset, in pixels. Gives none for a triangle without area.
    pub fn new(clip: [[f64; 4]; 3], offsets: [[f64; 2]; 3], viewport: [f64; 6]) -> Option<Self> {
        let points = [0, 1, 2].map(|at| {
            let (vertex, w) = (clip[at], clip[at][3]);
            let [x, y] = [0, 1].map(|axis| {
                (viewport[axis] + offsets[at][axis]) * w
                    + (vertex[axis] + w) * viewport[axis + 2] / 2.0
            });
            let snap = |scaled: f64| (scaled / w * SUBPIXELS).round_ties_even() / SUBPIXELS * w;
            if w > 0.0 { [snap(x), snap(y), w] } else { [x, y, w] }
        });
        let edges = [0, 1, 2].map(|at| cross(points[(at + 1) % 3], points[(at + 2) % 3]));
        let volume = dot(edges[0], points[0]);
        let bounds = [0, 1].map(|axis| {
            let ends = [viewport[axis], viewport[axis] + viewport[axis + 2]];
            let (mut least, mut most) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            if points.iter().all(|point| point[2] > 0.0) {
                let [a, b, c] = points.map(|point| point[axis] / point[2]);
                (least, most) = (least.max(a.min(b).min(c)), most.min(a.max(b).max(c)));
            }
            [least, most]
        });
        volume.is_normal().then(|| Self {
            edges: edges.map(|edge| edge.map(|factor| factor * volume.signum())),
            volume: volume.abs(),
            z: clip.map(|vertex| vertex[2]),
            w: clip.map(|vertex| vertex[3]),
            bounds,
            is_clockwise: volume > 0.0,
        })
    }

    /// A point on an edge belongs to the triangle to its right, or below it.
    pub fn covers(&self, [x, y]: [f64; 2]) -> bool {
        let [[left, right], [top, bottom]] = self.bounds;
        (left..right).contains(&x)
            && (top..bottom).contains(&y)
            && self
                .edges
                .iter()
                .all(|&edge| (dot(edge, [x, y, 1.0]), edge[0], edge[1]) > (0.0, 0.0, 0.0))
    }

    /// Each vertex's weight in screen space, divided by its w.
    fn shares(&self, [x, y]: [f64; 2]) -> [f64; 3] {
        self.edges.map(|edge| dot(edge, [x, y, 1.0]) / self.volume)
    }

    pub fn linear_weights(&self, point: [f64; 2]) -> [f64; 3] {
        let shares = self.shares(point);
        [0, 1, 2].map(|at| shares[at] * self.w[at])
    }

    pub fn weights(&self, point: [f64; 2]) -> [f64; 3] {
        let inverse_w = self.inverse_w(point);
        self.shares(point).map(|share| share / inverse_w)
    }

    pub fn inverse_w(&self, point: [f64; 2]) -> f64 {
        self.shares(point).iter().sum()
    }

    /// From 0 at the near plane to 1 at the far one.
    pub fn depth(&self, point: [f64; 2]) -> f64 {
        if self.w.contains(&0.0) {
            return dot(self.shares(point), self.z);
        }
        mix(self.linear_weights(point), [0, 1, 2].map(|at| self.z[at] / self.w[at]))
    }
}

/// The weighted sum, which is exact where the values agree.
pub fn mix(weights: [f64; 3], [first, second, third]: [f64; 3]) -> f64 {
    if first == second && second == third {
        return first;
    }
    first + weights[1] * (second - first) + weights[2] * (third - first)
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
