//! Makes primitives of vertices, and triangles of primitives.

use smallvec::SmallVec;

use super::fragments::Face;
use super::raster::Triangle;
use super::{Vertex, entry_of};
use crate::exec::draw::Drawing;
use crate::ir::{BuiltIn, Varying};
use crate::request::draw::{Cull, FrontFace, Topology};

/// A point, a line or a triangle.
pub struct Primitive<'a> {
    /// Counted within its instance.
    id: u32,
    /// From the provoking one on.
    pub vertices: SmallVec<[&'a Vertex; 3]>,
}

/// A corner of a triangle that is rasterised.
#[derive(Clone, Copy)]
struct Corner<'a> {
    vertex: &'a Vertex,
    /// In pixels from the vertex.
    offset: [f64; 2],
}

/// `vertices` are those of each instance in turn, with none where a strip ends.
pub fn primitives<'a>(
    drawing: &Drawing,
    vertices: &'a [Option<Vertex>],
) -> impl Iterator<Item = Primitive<'a>> {
    let topology = drawing.topology;
    let of_run = move |run: &'a [Option<Vertex>]| {
        (0..).map_while(move |at| {
            let (places, count, last) = places(topology, at);
            run.get(last)?;
            places[..count].iter().map(|&place| run[place].as_ref()).collect()
        })
    };
    vertices.chunks(drawing.vertices.max(1) as usize).flat_map(move |instance| {
        let all = instance.split(Option::is_none).flat_map(of_run);
        (0..).zip(all).map(|(id, vertices)| Primitive { id, vertices })
    })
}

/// The places of a primitive's vertices, how many it has, and the last place that must exist.
fn places(topology: Topology, at: usize) -> ([usize; 3], usize, usize) {
    let odd = at % 2;
    match topology {
        Topology::PointList | Topology::PatchList => ([at; 3], 1, at),
        Topology::LineList => ([2 * at, 2 * at + 1, 0], 2, 2 * at + 1),
        Topology::LineStrip => ([at, at + 1, 0], 2, at + 1),
        Topology::LineListWithAdjacency => ([4 * at + 1, 4 * at + 2, 0], 2, 4 * at + 3),
        Topology::LineStripWithAdjacency => ([at + 1, at + 2, 0], 2, at + 3),
        Topology::TriangleList => ([3 * at, 3 * at + 1, 3 * at + 2], 3, 3 * at + 2),
        Topology::TriangleStrip => ([at, at + 1 + odd, at + 2 - odd], 3, at + 2),
        Topology::TriangleFan => ([at + 1, at + 2, 0], 3, at + 2),
        Topology::TriangleListWithAdjacency => ([6 * at, 6 * at + 2, 6 * at + 4], 3, 6 * at + 5),
        Topology::TriangleStripWithAdjacency => {
            ([at, at + 1 + odd, at + 2 - odd].map(|place| 2 * place), 3, 2 * at + 5)
        }
    }
}

/// The first four components of a built-in, if the vertex has it.
fn floats(outputs: &[Varying], vertex: &Vertex, which: BuiltIn) -> Option<[f64; 4]> {
    let words = vertex[entry_of(outputs, which)?];
    Some(std::array::from_fn(|at| f32::from_bits(words[at]).into()))
}

/// The value at each corner of each clip or cull distance.
fn distances(outputs: &[Varying], corners: [Corner; 3], which: BuiltIn) -> Vec<[f64; 3]> {
    let Some(entry) = entry_of(outputs, which) else { return Vec::new() };
    (0..usize::from(outputs[entry].components))
        .map(|at| corners.map(|corner| f32::from_bits(corner.vertex[entry][at]).into()))
        .collect()
}

impl<'a> Primitive<'a> {
    /// What is left after culling, for a pixel shader with these inputs.
    pub fn faces(&self, drawing: &Drawing, inputs: &[Varying]) -> Vec<Face> {
        let corners = self.corners(drawing).unwrap_or_default();
        corners.array_windows().filter_map(|&corners| self.face(drawing, inputs, corners)).collect()
    }

    fn provoked(&self, drawing: &Drawing, which: BuiltIn) -> u32 {
        entry_of(drawing.vertex_outputs(), which).map_or(0, |entry| self.vertices[0][entry][0])
    }

    fn viewport(&self, drawing: &Drawing) -> [f64; 6] {
        drawing
            .draw
            .viewport(self.provoked(drawing, BuiltIn::ViewportIndex) as usize)
            .map(f64::from)
    }

    /// A strip of triangles: a point is a square, and a line a rectangle that is a pixel wide.
    fn corners(&self, drawing: &Drawing) -> Option<SmallVec<[Corner<'a>; 4]>> {
        let read = |vertex, which| floats(drawing.vertex_outputs(), vertex, which);
        let corner = |vertex, offset| Corner { vertex, offset };
        Some(match *self.vertices {
            [point] => {
                let half =
                    read(point, BuiltIn::PointSize).map_or(1.0, |size| size[0].max(1.0)) / 2.0;
                [[-half, -half], [half, -half], [-half, half], [half, half]]
                    .map(|offset| corner(point, offset))
                    .into()
            }
            [from, to] => {
                let (a, b) = (read(from, BuiltIn::Position)?, read(to, BuiltIn::Position)?);
                let viewport = self.viewport(drawing);
                let [x, y] =
                    [0, 1].map(|axis| (b[axis] * a[3] - a[axis] * b[3]) * viewport[axis + 2]);
                let scale = 0.5 / x.hypot(y);
                let (left, right) = ([y * scale, -x * scale], [-y * scale, x * scale]);
                [corner(from, left), corner(from, right), corner(to, left), corner(to, right)]
                    .into()
            }
            _ => self.vertices.iter().map(|&vertex| corner(vertex, [0.0; 2])).collect(),
        })
    }

    fn face(&self, drawing: &Drawing, inputs: &[Varying], corners: [Corner; 3]) -> Option<Face> {
        let (draw, outputs, viewport) =
            (drawing.draw, drawing.vertex_outputs(), self.viewport(drawing));
        let [a, b, c] = corners.map(|corner| floats(outputs, corner.vertex, BuiltIn::Position));
        let triangle = Triangle::new([a?, b?, c?], corners.map(|corner| corner.offset), viewport)?;
        let has_sides = self.vertices.len() == 3;
        let is_front =
            !has_sides || triangle.is_clockwise == (draw.front_face == FrontFace::Clockwise);
        let side = if is_front { Cull::Front } else { Cull::Back };
        let is_outside = |distances: &[f64; 3]| distances.iter().all(|&distance| distance < 0.0);
        let layer = self.provoked(drawing, BuiltIn::Layer);
        if has_sides && draw.cull as u8 & side as u8 != 0
            || layer >= draw.layers
            || distances(outputs, corners, BuiltIn::CullDistance).iter().any(is_outside)
        {
            return None;
        }
        let inputs = inputs.iter().map(|input| {
            let place = |it: &Varying| (it.place, it.first_component);
            let entry = outputs.iter().position(|output| place(output) == place(input));
            corners.map(|Corner { vertex, offset }| match entry {
                Some(entry) => vertex[entry],
                None if input.is(BuiltIn::PointCoord) => {
                    std::array::from_fn(|axis| f32::from(offset[axis % 2] > 0.0).to_bits())
                }
                None => [0; 8],
            })
        });
        Some(Face {
            triangle,
            id: self.id,
            is_front,
            layer,
            depth_range: [viewport[4], viewport[5]],
            clip_distances: distances(outputs, corners, BuiltIn::ClipDistance),
            inputs: inputs.collect(),
        })
    }
}
