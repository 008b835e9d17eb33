//! The inputs of a pixel shader's lanes.

use super::super::POISON;
use super::invocations::Components;
use super::raster::{Triangle, mix, sample_position};
use crate::NumericClass;
use crate::ir::{BuiltIn, Interpolation, Place, Port, Sampling, Varying};

/// One invocation. Four that follow each other are a quad, row by row.
#[derive(Clone, Copy, Debug)]
pub struct Fragment {
    pub pixel: [u32; 2],
    /// A bit for each sample that it stands for.
    pub coverage: u32,
    /// The one that is shaded, if the shader runs for each.
    pub sample: Option<u32>,
}

impl Fragment {
    /// The window position of a place within its pixel.
    pub fn at(&self, offset: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.pixel[axis]) + offset[axis])
    }
}

/// Where an input is read.
#[derive(Clone, Copy)]
pub enum Spot {
    Declared { vertex: u32 },
    Centroid,
    Sample(u32),
    Offset([f32; 2]),
}

/// A triangle on its way to the pixel shader.
#[derive(Clone)]
pub struct Face {
    pub triangle: Triangle,
    pub id: u32,
    pub is_front: bool,
    pub layer: u32,
    pub depth_range: [f64; 2],
    /// The value of each at each vertex.
    pub clip_distances: Vec<[f64; 3]>,
    /// For each of the shader's inputs, its value at each vertex. The first vertex provokes.
    pub inputs: Vec<[Components; 3]>,
}

impl Face {
    pub fn depth(&self, point: [f64; 2]) -> f32 {
        let [near, far] = self.depth_range;
        (near + (far - near) * self.triangle.depth(point)) as f32
    }
}

/// Some quads of one face.
pub struct Fragments {
    pub face: Face,
    pub samples: u32,
    pub lanes: Vec<Fragment>,
}

impl Fragments {
    /// The place within its pixel at which a fragment reads an input.
    fn offset(&self, fragment: &Fragment, input: &Varying, spot: Spot) -> [f64; 2] {
        let sample = |sample| sample_position(self.samples, sample);
        let is_partial = fragment.coverage != 0 && fragment.coverage.count_ones() < self.samples;
        match (spot, input.sampling) {
            (Spot::Sample(number), _) => sample(number),
            (Spot::Offset(offset), _) => offset.map(|axis| 0.5 + f64::from(axis)),
            (Spot::Centroid, _) | (_, Sampling::Centroid) if is_partial => {
                sample(fragment.coverage.trailing_zeros())
            }
            // In a shader that runs for each sample, Vulkan lets any input be taken there.
            _ => fragment.sample.map_or([0.5; 2], sample),
        }
    }

    pub fn read(&self, lane: usize, input: &Varying, port: Port, spot: Spot) -> u32 {
        let (fragment, face) = (&self.lanes[lane], &self.face);
        let (triangle, component) = (&face.triangle, usize::from(port.component));
        let offset = self.offset(fragment, input, spot);
        let point = fragment.at(offset);
        let words = face.inputs[usize::from(port.entry)].map(|vertex| vertex[component]);
        let float = |value: f64| (value as f32).to_bits();
        let mixed = |weights| float(mix(weights, words.map(|word| f32::from_bits(word).into())));
        match (input.place, input.interpolation, spot) {
            (Place::BuiltIn(BuiltIn::FragCoord), ..) => match component {
                2 => face.depth(point).to_bits(),
                3 => float(triangle.inverse_w(point)),
                axis => float(point[axis]),
            },
            (Place::BuiltIn(BuiltIn::FrontFacing), ..) => face.is_front.into(),
            (Place::BuiltIn(BuiltIn::PrimitiveId), ..) => face.id,
            (Place::BuiltIn(BuiltIn::SampleId), ..) => fragment.sample.unwrap_or(0),
            (Place::BuiltIn(BuiltIn::SamplePosition), ..) => float(offset[component]),
            (Place::BuiltIn(BuiltIn::SampleMask), ..) => fragment.coverage,
            (Place::BuiltIn(BuiltIn::Barycentric), ..) => float(triangle.weights(point)[component]),
            (Place::BuiltIn(BuiltIn::BarycentricLinear), ..) => {
                float(triangle.linear_weights(point)[component])
            }
            (_, Interpolation::PerVertex, Spot::Declared { vertex }) => {
                words.get(vertex as usize).copied().unwrap_or(POISON)
            }
            (_, Interpolation::Perspective, _) if input.class == NumericClass::Float => {
                mixed(triangle.weights(point))
            }
            (_, Interpolation::Linear, _) if input.class == NumericClass::Float => {
                mixed(triangle.linear_weights(point))
            }
            _ => words[0],
        }
    }
}
