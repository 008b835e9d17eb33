//! Maps attributes to parameters, and parameters to host inputs.
//!
//! A host input has one kind of interpolation. A parameter that is read in several ways, or a
//! vertex at a time, is declared per vertex and interpolated here.

use super::Pixel;
use crate::NumericClass;
use crate::ir::{
    Attribute, BuiltIn, F32, Interpolation, Place, Primitive, Sampling, Term, U32, Value, Varying,
};
use crate::passes::arithmetic::{f16_to_f32, f32_to_f16};

/// The fields of `SPI_PS_INPUT_CNTL_n`.
const USE_DEFAULT: u32 = 1 << 5;
const DEFAULT_SHIFT: u32 = 8;
const FLAT: u32 = 1 << 10;
const POINT_SPRITE: u32 = 1 << 17;
const HALVES: u32 = 1 << 19;
const HIGH_USE_DEFAULT: u32 = 1 << 20;
const HIGH_DEFAULT_SHIFT: u32 = 21;
const HIGH_POINT_SPRITE: u32 = 1 << 23;

/// Where an attribute comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Constant(f32),
    PointCoord,
    Flat(u8),
    Smooth(u8),
    /// P10 and P20 are the values at those vertices, not differences.
    Raw(u8),
}

/// How a parameter is read: one way, or else per vertex.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    interpolation: Option<Interpolation>,
    sampling: Option<Sampling>,
}

/// Records a way of reading. Two different ones make `mixed`.
fn join<T: Copy + PartialEq>(known: &mut Option<T>, new: T, mixed: T) {
    *known = Some(if known.is_some_and(|known| known != new) { mixed } else { new });
}

impl<'a> Pixel<'a> {
    fn origin(&self, attribute: Attribute) -> Origin {
        let control = self.state.input_cntl[usize::from(attribute.index)];
        let (parameter, channel) = (control as u8 & 31, attribute.channel);
        let is_high = attribute.half == Some(1) && control & HALVES != 0;
        let (sprite, shift) = if is_high {
            (HIGH_POINT_SPRITE, HIGH_DEFAULT_SHIFT)
        } else {
            (POINT_SPRITE, DEFAULT_SHIFT)
        };
        // The two bits are 0000, 0001, 1110 and 1111.
        let default = |code: u32| Origin::Constant((code >> u8::from(channel < 3) & 1) as f32);
        if control & sprite != 0 && self.options.pipeline.primitive == Primitive::Points {
            return if channel < 2 { Origin::PointCoord } else { default(1) };
        }
        match (control & USE_DEFAULT != 0, control & FLAT != 0) {
            _ if is_high && control & HIGH_USE_DEFAULT != 0 => default(control >> shift),
            (true, false) => default(control >> shift),
            _ if self.is_written(Place::Location(parameter.into())) == Some(false) => default(0),
            (true, true) => Origin::Raw(parameter),
            (false, true) => Origin::Flat(parameter),
            (false, false) => Origin::Smooth(parameter),
        }
    }

    pub(super) fn note_use(&mut self, attribute: Attribute) {
        use Interpolation::{Flat, Linear, PerVertex, Perspective};
        let (parameter, interpolation) = match (self.origin(attribute), attribute.term) {
            (Origin::Constant(_) | Origin::PointCoord, _) => return,
            (Origin::Flat(at), _) | (Origin::Smooth(at), Term::Vertex(0)) => (at, Flat),
            (Origin::Smooth(at), Term::Interpolated(weights)) if attribute.half.is_none() => {
                let sampling = self.sampling(weights);
                join(&mut self.uses[usize::from(at)].sampling, sampling, Sampling::Center);
                (at, if weights.linear { Linear } else { Perspective })
            }
            (Origin::Smooth(at) | Origin::Raw(at), _) => (at, PerVertex),
        };
        join(&mut self.uses[usize::from(parameter)].interpolation, interpolation, PerVertex);
    }

    pub(super) fn attribute(&self, attribute: Attribute) -> F32<'a> {
        let (b, origin) = (self.b, self.origin(attribute));
        match (origin, attribute.term) {
            (Origin::Constant(_) | Origin::PointCoord | Origin::Flat(_), Term::Vertex(1..)) => {
                b.val(Value::ZERO)
            }
            (Origin::Constant(value), _) => b.lit(value),
            (Origin::PointCoord, _) => {
                b.read_built_in(BuiltIn::PointCoord, attribute.channel).cast()
            }
            (Origin::Flat(at), _) | (Origin::Smooth(at), Term::Vertex(0)) => {
                self.at_vertex(at, attribute, 0)
            }
            (Origin::Raw(at), Term::Vertex(vertex)) => self.at_vertex(at, attribute, vertex),
            (Origin::Smooth(at), Term::Vertex(vertex)) => self.slope(at, attribute, vertex),
            (Origin::Smooth(at) | Origin::Raw(at), Term::Interpolated(weights)) => {
                let varying = self.varying(at);
                if varying.interpolation == Interpolation::PerVertex {
                    let term =
                        |at| self.attribute(Attribute { term: Term::Vertex(at), ..attribute });
                    let first = term(1).fma(self.barycentric(weights, 0), term(0));
                    return term(2).fma(self.barycentric(weights, 1), first);
                }
                let (declared, input) = (varying.sampling, b.declare_input(varying));
                match declared {
                    Sampling::Center => {
                        self.sample(input, attribute.channel, self.sampling(weights))
                    }
                    _ => b.read_input(input, attribute.channel).cast(),
                }
            }
        }
    }

    fn varying(&self, parameter: u8) -> Varying {
        let uses = self.uses[usize::from(parameter)];
        let interpolation = uses.interpolation.unwrap_or_default();
        let sampling = uses.sampling.filter(|_| interpolation != Interpolation::PerVertex);
        Varying {
            interpolation,
            sampling: sampling.unwrap_or_default(),
            ..Varying::location(parameter.into(), NumericClass::Float, 4)
        }
    }

    fn at_vertex(&self, parameter: u8, attribute: Attribute, vertex: u8) -> F32<'a> {
        let b = self.b;
        let last = self.options.pipeline.primitive.vertices() - 1;
        let input = b.declare_input(self.varying(parameter));
        let word = b.read_input_of(input, attribute.channel, b.lit(last.min(vertex.into())));
        match attribute.half {
            Some(half) => f16_to_f32(word >> (16 * u32::from(half)), &self.options.target),
            None => word.cast(),
        }
    }

    /// P10 or P20.
    fn slope(&self, parameter: u8, attribute: Attribute, vertex: u8) -> F32<'a> {
        let of = |half| {
            let at = |vertex| self.at_vertex(parameter, Attribute { half, ..attribute }, vertex);
            at(vertex) - at(0)
        };
        let control = self.state.input_cntl[usize::from(attribute.index)];
        if attribute.half.is_some() || control & HALVES == 0 {
            return of(attribute.half);
        }
        let [low, high]: [U32; 2] =
            [0, 1].map(|half| f32_to_f16(of(Some(half)), &self.options.target));
        (low | high << 16).cast()
    }
}
