//! Tests a ray against one node of a bounding volume hierarchy.
//!
//! A node pointer counts 64-byte units from bit 3 up, and has the node's type below. Lanes may
//! hold nodes of different types, so both tests are made and each lane selects its own.

use std::array::from_fn;

use super::Lifter;
use crate::front::amd::isa::{ImageBits, ImageInst, ImageKind, Vgpr};
use crate::ir::{Bool, F32, Op, U32, displace_address};

/// Types 0 to 3 are the triangles of a node with five vertices.
const TRIANGLES: [[usize; 3]; 4] = [[0, 1, 2], [1, 3, 2], [2, 3, 4], [2, 4, 0]];
const HALF_BOXES: u32 = 4;
const FULL_BOXES: u32 = 5;
const NO_NODE: u32 = u32::MAX;

type Point<'b> = [F32<'b>; 3];

struct Ray<'b> {
    extent: F32<'b>,
    origin: Point<'b>,
    direction: Point<'b>,
    inverse: Point<'b>,
}

impl<'b> Lifter<'b> {
    pub(super) fn intersect_ray(&mut self, inst: &ImageInst) {
        let descriptor: [U32; 4] = from_fn(|at| self.sgpr(inst.resource.dword(at as u8)));
        let address = |at: usize| self.vgpr(inst.address()[at]);
        let wide = inst.op.kind == ImageKind::IntersectRay64;
        let pointer = address(0).join(if wide { address(1) } else { self.b.lit(0) });
        let ray = self.ray(inst, 1 + usize::from(wide));

        let node_type = address(0) & 7;
        let base = descriptor[0].join(descriptor[1] & 0xff) << 8;
        let in_range = (pointer >> 3).le(descriptor[2].join(descriptor[3] & 0x3ff));
        let exists = in_range & node_type.le(FULL_BOXES);
        let is_long = node_type.eq(FULL_BOXES);
        let start = base + (pointer >> 3 << 6);
        let start = [start.low(), start.high()];
        let rows: [_; 7] = from_fn(|row| {
            let active = self.exec() & if row < 4 { exists } else { exists & is_long };
            let address = displace_address(start, 16 * row as i32);
            self.b.load_global(active, address, 4)
        });
        let node: [U32; 28] = from_fn(|at| self.b.val(self.b.extract(rows[at / 4], at % 4)));

        let bounds = from_fn(|at| {
            is_long.select(node[4 + at].cast::<f32>(), self.half(node[4 + at / 2], at % 2))
        });
        let growth = descriptor[1].field(23, 8);
        let children = test_boxes(&ray, &node, bounds, growth, descriptor[1].bit(31));
        let triangle = test_triangle(&ray, &node, node_type, exists, descriptor[3].bit(24));
        for (at, (child, triangle)) in (0..).zip(children.into_iter().zip(triangle)) {
            let result = node_type.lt(HALF_BOXES).select(triangle, exists.select(child, NO_NODE));
            self.set_vgpr(Vgpr(inst.data.0 + at), result);
        }
    }

    fn ray(&self, inst: &ImageInst, first: usize) -> Ray<'b> {
        let word = |at: usize| self.vgpr(inst.address()[first + at]);
        let slope = |at: usize| match inst.has(ImageBits::A16) {
            true => self.half(word(4 + at / 2), at % 2),
            false => word(4 + at).cast(),
        };
        Ray {
            extent: word(0).cast(),
            origin: from_fn(|axis| word(1 + axis).cast()),
            direction: from_fn(slope),
            inverse: from_fn(|axis| slope(3 + axis)),
        }
    }

    fn half(&self, word: U32<'b>, index: usize) -> F32<'b> {
        (word >> (16 * index as u32)).unary(Op::F16ToF32)
    }
}

/// The children whose boxes the ray meets, nearest first if `sorted`.
fn test_boxes<'b>(
    ray: &Ray<'b>,
    node: &[U32<'b>],
    bounds: [F32<'b>; 24],
    growth: U32<'b>,
    sorted: Bool<'b>,
) -> [U32<'b>; 4] {
    let slack = growth.unary::<f32>(Op::UToF32) * (f32::EPSILON / 2.0) + 1.0;
    let mut hits: [(U32, F32); 4] = from_fn(|child| {
        let corners = &bounds[6 * child..];
        let [x, y, z]: [(F32, F32); 3] = from_fn(|axis| {
            let time = |plane: F32<'b>| (plane - ray.origin[axis]) * ray.inverse[axis];
            let (low, high) = (time(corners[axis]), time(corners[3 + axis]));
            let forward = ray.inverse[axis].ge(0.0);
            (forward.select(low, high), forward.select(high, low))
        });
        let entry = x.0.max(y.0).max(z.0).max(0.0);
        let exit = x.1.min(y.1).min(z.1).min(ray.extent);
        // Builders mark a box as unused with a NaN.
        let hit = entry.le(exit * slack) & !corners[0].is_nan();
        (hit.select(node[child], NO_NODE), entry)
    });
    for (low, high) in [(0, 2), (1, 3), (0, 1), (2, 3), (1, 2)] {
        let (first, second) = (hits[low], hits[high]);
        let swap = sorted & (first.0.eq(NO_NODE) | second.0.ne(NO_NODE) & second.1.lt(first.1));
        hits[low] = (swap.select(second.0, first.0), swap.select(second.1, first.1));
        hits[high] = (swap.select(first.0, second.0), swap.select(first.1, second.1));
    }
    hits.map(|(child, _)| child)
}

/// The time of the hit as a fraction, then two barycentrics over the same denominator, or else the
/// triangle's id and whether it was hit.
///
/// This is the test of Woop, Benthin and Wald (2013), which leaves no gap along a shared edge.
fn test_triangle<'b>(
    ray: &Ray<'b>,
    node: &[U32<'b>],
    node_type: U32<'b>,
    exists: Bool<'b>,
    wants_barycentrics: Bool<'b>,
) -> [U32<'b>; 4] {
    let [x, y, z] = ray.direction.map(F32::abs);
    let (along_x, along_y) = (x.ge(y) & x.ge(z), y.ge(z));
    // Turns the axes so that the ray runs mostly along the last.
    let turn = |point: Point<'b>| -> Point<'b> {
        from_fn(|at| {
            along_x.select(point[(at + 1) % 3], along_y.select(point[(at + 2) % 3], point[at]))
        })
    };
    let [dx, dy, dz] = turn(ray.direction);
    let shear = [dx, dy].map(|slope| slope.binary::<f32, f32>(Op::FDiv, dz));
    let [a, b, c]: [Point; 3] = from_fn(|corner| {
        let [x, y, z] = turn(from_fn(|axis| {
            let choices = TRIANGLES.map(|vertices| node[3 * vertices[corner] + axis]);
            choose(node_type, choices).cast::<f32>() - ray.origin[axis]
        }));
        [x - shear[0] * z, y - shear[1] * z, z]
    });
    let [u, v, w] = [(c, b), (a, c), (b, a)].map(|(p, q)| p[0] * q[1] - p[1] * q[0]);
    let (time, denominator) = (u * a[2] + v * b[2] + w * c[2], (u + v + w) * dz);
    let inside = u.min(v).min(w).ge(0.0) | u.max(v).max(w).le(0.0);
    let ahead = denominator.gt(0.0) & time.ge(0.0) | denominator.lt(0.0) & time.le(0.0);
    let hit = exists & inside & ahead;

    // A builder may rotate a triangle to share vertices. A byte of the id says how to undo that.
    let id = node[15];
    let weights = [u, v, w, w].map(|weight| (weight * dz).cast::<u32>());
    let [i, j] = [0, 2].map(|shift| choose(id >> ((node_type << 3) + shift), weights));
    [
        hit.select(time, f32::INFINITY).cast(),
        hit.select(denominator, 1.0).cast(),
        wants_barycentrics.select(i, id),
        wants_barycentrics.select(j, hit.select(1, 0)),
    ]
}

/// The choice that the two low bits of `index` count.
fn choose<'b>(index: U32<'b>, [a, b, c, d]: [U32<'b>; 4]) -> U32<'b> {
    index.bit(1).select(index.bit(0).select(d, c), index.bit(0).select(b, a))
}
