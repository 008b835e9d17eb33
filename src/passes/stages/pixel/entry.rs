//! The vector registers that a pixel starts with.

use super::Pixel;
use crate::ir::{
    At, BuiltIn, F32, Input, Op, PixelInput, Place, Primitive, Sampling, U32, Value, Varying,
    Weights,
};

/// The fields of `SPI_BARYC_CNTL`.
const POSITION_LOCATION_SHIFT: u32 = 16;
const POSITION_AT_SAMPLE: u32 = 2;
const POSITION_AT_CORNER: u32 = 1 << 20;
const FRONT_FACE_ALL_BITS: u32 = 1 << 24;

impl<'a> Pixel<'a> {
    pub(super) fn entry_register(&self, input: PixelInput) -> Value {
        let b = self.b;
        match input {
            PixelInput::Barycentric(weights, at) => self.barycentric(weights, at).value,
            PixelInput::PullModel(2) => self.frag_coord(3).value,
            PixelInput::PullModel(at) => {
                let center = Weights { linear: false, sampling: Sampling::Center };
                (self.barycentric(center, at) * self.frag_coord(3)).value
            }
            PixelInput::Position(axis @ ..2) => self.position(axis).value,
            PixelInput::Position(2) => self.frag_coord(2).value,
            PixelInput::Position(_) => {
                b.op(Op::FDiv, &[b.lit(1f32).value, self.frag_coord(3).value])
            }
            PixelInput::FrontFace => match b.read_built_in(BuiltIn::FrontFacing, 0) {
                front if self.state.baryc_cntl & FRONT_FACE_ALL_BITS != 0 => front.value,
                front => front.ne(0).select(1f32, -1f32).value,
            },
            PixelInput::Ancillary => self.ancillary().value,
            PixelInput::Coverage => b.read_built_in(BuiltIn::SampleMask, 0).value,
            PixelInput::FixedPosition => {
                let [x, y] =
                    [0, 1].map(|axis| self.unscaled(self.frag_coord(axis)).unary::<u32>(Op::FToU));
                (x | y << 16).value
            }
        }
    }

    /// I or J.
    pub(super) fn barycentric(&self, weights: Weights, at: u8) -> F32<'a> {
        let which = if weights.linear { BuiltIn::BarycentricLinear } else { BuiltIn::Barycentric };
        self.sample(self.b.declare_input(Varying::built_in(which)), at + 1, self.sampling(weights))
    }

    /// An invocation that shades the whole pixel has its sample at the centre.
    pub(super) fn sampling(&self, weights: Weights) -> Sampling {
        match weights.sampling {
            Sampling::Sample if !self.modes.per_sample => Sampling::Center,
            sampling => sampling,
        }
    }

    /// A component of an input that is declared at the centre.
    pub(super) fn sample(&self, input: Input, component: u8, sampling: Sampling) -> F32<'a> {
        let b = self.b;
        match sampling {
            Sampling::Center if self.modes.per_sample => {
                b.interpolate(input, component, At::Centre)
            }
            Sampling::Center => b.read_input(input, component).cast(),
            Sampling::Centroid => b.interpolate(input, component, At::Centroid),
            Sampling::Sample => {
                b.interpolate(input, component, At::Sample(b.read_built_in(BuiltIn::SampleId, 0)))
            }
        }
    }

    fn frag_coord(&self, component: u8) -> F32<'a> {
        self.b.read_built_in(BuiltIn::FragCoord, component).cast()
    }

    /// A host that shades each sample gives the sample's position.
    fn position(&self, axis: u8) -> F32<'a> {
        let (control, host) = (self.state.baryc_cntl, self.frag_coord(axis));
        let at_sample = control >> POSITION_LOCATION_SHIFT & 3 == POSITION_AT_SAMPLE;
        if control & POSITION_AT_CORNER != 0 {
            self.unscaled(host).unary(Op::Floor)
        } else if self.modes.per_sample && !at_sample {
            self.unscaled(host.unary::<f32>(Op::Floor) + 0.5)
        } else {
            self.unscaled(host)
        }
    }

    /// A host's position in the guest's pixels.
    fn unscaled(&self, position: F32<'a>) -> F32<'a> {
        match self.options.scale.of_targets() {
            1 => position,
            scale => position * (scale as f32).recip(),
        }
    }

    fn ancillary(&self) -> U32<'a> {
        let (b, pipeline) = (self.b, &self.options.pipeline);
        let mut word = b.lit(match pipeline.primitive {
            Primitive::Points => 0u32,
            Primitive::Lines | Primitive::LinesWithAdjacency => 1,
            Primitive::Triangles | Primitive::TrianglesWithAdjacency => 2,
        });
        if self.modes.per_sample {
            word = word | b.read_built_in(BuiltIn::SampleId, 0) << 8;
        }
        if self.is_written(Place::BuiltIn(BuiltIn::Layer)) == Some(true) {
            word = word | b.read_built_in(BuiltIn::Layer, 0) << 16;
        }
        word
    }

    /// Whether the stage before has an output there, if that stage is known.
    pub(super) fn is_written(&self, place: Place) -> Option<bool> {
        let previous = self.options.pipeline.previous.as_ref()?;
        Some(previous.varyings.iter().any(|output| output.place == place))
    }
}
