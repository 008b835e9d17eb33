//! Declares a stage's inputs from its signatures, and reads them.

use super::declarations::REGISTERS;
use super::operands::{Words, ZEROS, components, to_mask};
use super::outputs::{plain_varying, tess_level};
use super::{Lifter, Neighbours};
use crate::front::dxbc::operand::{File, Operand};
use crate::front::dxbc::{Element, SystemValue};
use crate::ir::{At, Input, Op, Type, U32};
use crate::{
    BuiltIn, Interlock, Interpolation, Modes, NoteKind, NumericClass, Place, Rate, Sampling, Stage,
    Varying,
};

/// Where a component of a register comes from.
#[derive(Clone, Copy, Default)]
enum Source {
    /// No element has it, or the stage before does not write it.
    #[default]
    Nothing,
    Plain(Input, u8),
    /// A float of a pixel shader's, which can be evaluated elsewhere.
    Interpolated(Input, u8),
    /// The same, wanted at the centre in a shader that runs for each sample.
    Centred(Input, u8),
    /// Direct3D counts vertices and instances from the start of the draw.
    Since(Input, BuiltIn),
    /// A truth, which Direct3D gives as all ones.
    Truth(Input),
    /// Direct3D gives the position's w, and Vulkan its reciprocal.
    Reciprocal(Input),
    /// The position's x or y at the pixel's centre, where Vulkan gives the sample's.
    PixelCentre(Input, u8),
}

pub struct Inputs {
    /// Those of the vertices or pixels, and those of the patch.
    sources: [[[Source; 4]; REGISTERS]; 2],
    /// How many locations the control points take. Patch constants follow them.
    locations: u32,
    /// The instance of a hull shader's current phase.
    pub instance: u32,
}

impl Default for Inputs {
    fn default() -> Self {
        Self { sources: [[<_>::default(); REGISTERS]; 2], locations: 0, instance: 0 }
    }
}

/// The number after the last register that a signature has.
pub fn register_count(elements: &[Element]) -> u32 {
    elements.iter().filter_map(|element| element.register).max().map_or(0, |last| last + 1)
}

impl<'a> Lifter<'a> {
    pub(super) fn declare_inputs(&mut self, elements: Vec<Element>, neighbours: Neighbours) {
        self.inputs.locations = register_count(&elements);
        self.b.varyings().inputs.reserve(elements.len());
        elements.into_iter().for_each(|it| self.declare_input(it, Rate::Vertex, neighbours));
        if let Modes::Pixel(mut modes) = self.declared.setup.modes {
            // Such an input counts even if nothing reads it.
            modes.per_sample = self.declared.runs_per_sample;
            modes.interlock =
                modes.interlock.map(|it| if modes.per_sample { Interlock::Sample } else { it });
            self.b.set_modes(Modes::Pixel(modes));
        }
    }

    pub(super) fn declare_patch_inputs(&mut self, elements: Vec<Element>, neighbours: Neighbours) {
        elements.into_iter().for_each(|it| self.declare_input(it, Rate::Patch, neighbours));
    }

    /// The built-in that an input is in this stage.
    fn built_in_input(&self, element: &Element, neighbours: Neighbours) -> Option<BuiltIn> {
        // The built-in has lost an index that is out of range, but the location has not.
        let has_location = || {
            let is_named =
                |it: &Varying| it.semantic.as_ref().is_some_and(|it| it.matches(&element.semantic));
            neighbours.previous.is_some_and(|outputs| outputs.iter().any(is_named))
        };
        Some(match (element.system_value?, self.stage) {
            (SystemValue::VertexId, Stage::Vertex) => BuiltIn::VertexIndex,
            (SystemValue::InstanceId, Stage::Vertex) => BuiltIn::InstanceIndex,
            (_, Stage::Vertex) => return None,
            (SystemValue::Position, Stage::Pixel) => BuiltIn::FragCoord,
            (SystemValue::Position, _) => BuiltIn::Position,
            (SystemValue::PrimitiveId, _) => BuiltIn::PrimitiveId,
            (SystemValue::RenderTargetArrayIndex, Stage::Pixel) => BuiltIn::Layer,
            (SystemValue::ViewportArrayIndex, Stage::Pixel) if !has_location() => {
                BuiltIn::ViewportIndex
            }
            (SystemValue::IsFrontFace, Stage::Pixel) => BuiltIn::FrontFacing,
            (SystemValue::SampleIndex, Stage::Pixel) => BuiltIn::SampleId,
            _ => return None,
        })
    }

    fn declare_input(&mut self, element: Element, rate: Rate, neighbours: Neighbours) {
        let Some(register) = element.register else { return };
        let (b, span, is_patch) = (self.b, element.components(), rate == Rate::Patch);
        let mut first = 0;
        let varying = if let Some((built_in, component)) = tess_level(&element).filter(|_| is_patch)
        {
            first = component;
            Varying::built_in(built_in)
        } else if let Some(built_in) =
            self.built_in_input(&element, neighbours).filter(|_| !is_patch)
        {
            let known = b.varyings().inputs.iter().find(|it| it.is(built_in)).cloned();
            known.unwrap_or(Varying {
                semantic: Some(element.semantic),
                ..Varying::built_in(built_in)
            })
        } else {
            let location = register + if is_patch { self.inputs.locations } else { 0 };
            let mut varying = Varying { rate, ..plain_varying(element, location) };
            if self.stage == Stage::Pixel {
                (varying.interpolation, varying.sampling) =
                    interpolation(self.declared.interpolations[register as usize]);
            }
            match neighbours.previous {
                Some(outputs) if !self.link(&mut varying, outputs) => return,
                _ => varying,
            }
        };

        let (place, count) = (varying.place, varying.components);
        let is_interpolated = (self.stage, varying.class) == (Stage::Pixel, NumericClass::Float)
            && varying.interpolation != Interpolation::Flat;
        let wants_centre = self.declared.runs_per_sample
            && interpolation(self.declared.interpolations[register as usize]).1 == Sampling::Center;
        let input = b.declare_input(varying);
        for (at, component) in span.zip(first..count) {
            self.inputs.sources[usize::from(is_patch)][register as usize][usize::from(at)] =
                match place {
                    Place::BuiltIn(BuiltIn::VertexIndex) => {
                        Source::Since(input, BuiltIn::BaseVertex)
                    }
                    Place::BuiltIn(BuiltIn::InstanceIndex) => {
                        Source::Since(input, BuiltIn::BaseInstance)
                    }
                    Place::BuiltIn(BuiltIn::FrontFacing) => Source::Truth(input),
                    Place::BuiltIn(BuiltIn::FragCoord) if component == 3 => {
                        Source::Reciprocal(input)
                    }
                    Place::BuiltIn(BuiltIn::FragCoord) if component < 2 && wants_centre => {
                        Source::PixelCentre(input, component)
                    }
                    Place::Location(_) if is_interpolated && wants_centre => {
                        Source::Centred(input, component)
                    }
                    Place::Location(_) if is_interpolated => Source::Interpolated(input, component),
                    _ => Source::Plain(input, component),
                };
        }
    }

    /// Moves an input to the output of the same name. Gives false if there is none.
    fn link(&mut self, input: &mut Varying, outputs: &[Varying]) -> bool {
        let stream = self.settings.rasterized_stream;
        let has_streams = outputs.iter().any(|output| output.stream != 0);
        let Some(output) = outputs.iter().find(|output| {
            matches!((&output.semantic, &input.semantic), (Some(a), Some(b)) if a.matches(b))
                && (output.rate, output.stream)
                    == (input.rate, if has_streams { stream } else { 0 })
                && (matches!(output.place, Place::Location(_))
                    || self.stage != Stage::Pixel && output.is(BuiltIn::Position))
        }) else {
            self.note(NoteKind::UnlinkedInput);
            return false;
        };
        (input.place, input.first_component) = (output.place, output.first_component);
        (input.components, input.class) = (output.components, output.class);
        true
    }

    /// The components in `mask` of a register that only a stage's inputs are in.
    pub(super) fn input(&mut self, operand: &Operand, mask: u8, at: Option<At<'a>>) -> Words {
        let mut words = ZEROS;
        let is_arrayed = match (operand.file, self.stage) {
            (File::Input, Stage::Vertex | Stage::Pixel)
            | (File::PatchConstant, Stage::Hull | Stage::Domain) => false,
            (File::Input, Stage::Geometry | Stage::Hull)
            | (File::OutputControlPoint, Stage::Hull) => true,
            (File::InputControlPoint, Stage::Hull | Stage::Domain) => true,
            _ => {
                for at in components(mask) {
                    let Some(word) = self.system_input(operand.file, operand.component(at) as u8)
                    else {
                        return self.undeclared(operand);
                    };
                    words[at] = word.value;
                }
                return words;
            }
        };
        let vertex = if is_arrayed { self.vertex(operand) } else { self.b.lit(0) };
        let index = operand.indices[usize::from(is_arrayed)];
        if !index.is_relative() && index.offset >= REGISTERS as u32 {
            return self.undeclared(operand);
        }
        for (register, is_named) in self.candidates(index, false) {
            for component in components(mask) {
                let word = self.input_word(
                    operand.file,
                    register,
                    operand.component(component),
                    vertex,
                    at,
                );
                words[component] = is_named.select(word, self.b.val::<u32>(words[component])).value;
            }
        }
        words
    }

    /// An index past the last vertex reads that one.
    fn vertex(&mut self, operand: &Operand) -> U32<'a> {
        let count = match self.declared.setup.modes {
            Modes::Hull(modes) if operand.file == File::OutputControlPoint => modes.output_points,
            Modes::Hull(modes) | Modes::Domain(modes) => modes.input_points,
            Modes::Geometry(modes) => modes.input.vertices(),
            _ => 1,
        };
        self.index(operand.indices[0]).min(count - 1)
    }

    pub(super) fn input_word(
        &self,
        file: File,
        register: usize,
        component: usize,
        vertex: U32<'a>,
        at: Option<At>,
    ) -> U32<'a> {
        let b = self.b;
        let is_patch = match (file, self.stage) {
            (File::OutputControlPoint, _) => {
                return self.read_control_point(4 * register + component, vertex);
            }
            (File::PatchConstant, Stage::Hull) => {
                return b.val(self.variables[4 * register + component]);
            }
            (file, _) => file == File::PatchConstant,
        };
        match (self.inputs.sources[usize::from(is_patch)][register][component], at) {
            (Source::Nothing, _) => b.lit(0),
            (
                Source::Interpolated(input, component) | Source::Centred(input, component),
                Some(at),
            ) => b.interpolate(input, component, at).cast(),
            (Source::Centred(input, component), None) => {
                b.interpolate(input, component, At::Centre).cast()
            }
            (Source::Plain(input, component) | Source::Interpolated(input, component), _) => {
                b.read_input_of(input, component, vertex)
            }
            (Source::Since(input, base), _) => b.read_input(input, 0) - b.read_built_in(base, 0),
            (Source::Truth(input), _) => to_mask(b.read_input(input, 0).ne(0)),
            (Source::PixelCentre(input, axis), _) => {
                (b.read_input(input, axis).unary::<f32>(Op::Floor) + 0.5).cast()
            }
            (Source::Reciprocal(input), _) => {
                b.lit(1f32).divided_by(b.read_input(input, 3).cast()).cast()
            }
        }
    }

    /// A register that no signature has. Gives `None` if the stage lacks it.
    fn system_input(&mut self, file: File, component: u8) -> Option<U32<'a>> {
        use Stage::*;
        let (b, axis) = (self.b, u64::from(component));
        let built_in = |built_in| {
            let known = b.varyings().inputs.iter().position(|it| it.is(built_in));
            known.map_or_else(
                || b.read_built_in(built_in, 0),
                |at| b.read_input(Input(at as u16), 0),
            )
        };
        Some(match (file, self.stage) {
            (File::ThreadId | File::GroupId | File::ThreadIdInGroup, Compute) if axis == 3 => {
                b.lit(0)
            }
            (File::GroupId, Compute) => b.input(Op::GroupId, axis),
            (File::ThreadIdInGroup, Compute) => b.input(Op::ThreadId, axis),
            (File::ThreadIndex, Compute) => b.input(Op::ThreadIndex, 0),
            (File::ThreadId, Compute) => {
                let size = self.declared.setup.group_size[usize::from(component)];
                b.input::<u32>(Op::GroupId, axis) * size + b.input::<u32>(Op::ThreadId, axis)
            }
            (File::PrimitiveId, Hull | Domain | Geometry | Pixel) => built_in(BuiltIn::PrimitiveId),
            (File::ControlPointId, Hull) | (File::GeometryInstanceId, Geometry) => {
                built_in(BuiltIn::InvocationId)
            }
            (File::ForkInstanceId | File::JoinInstanceId, Hull) => b.lit(self.inputs.instance),
            (File::DomainPoint, Domain) if axis == 3 => b.lit(0),
            (File::DomainPoint, Domain) => b.read_built_in(BuiltIn::TessCoord, component),
            (File::InputCoverage, Pixel) => built_in(BuiltIn::SampleMask),
            (File::InnerCoverage, Pixel) => built_in(BuiltIn::FullyCovered),
            // Direct3D lets the counter be zero where there is none.
            (File::CycleCounter, _) if axis >= 2 || !self.options.target.subgroup_clock => b.lit(0),
            (File::CycleCounter, _) => {
                self.note(NoteKind::Clock);
                b.val(b.extract(b.emit(Op::HostClock, Type::Vec2, &[], 0), component.into()))
            }
            _ => return None,
        })
    }
}

/// What an `INTERPOLATION_MODE` means.
const fn interpolation(mode: u8) -> (Interpolation, Sampling) {
    let sampling = match mode {
        3 | 5 => Sampling::Centroid,
        6 | 7 => Sampling::Sample,
        _ => Sampling::Center,
    };
    match mode {
        1 => (Interpolation::Flat, sampling),
        4 | 5 | 7 => (Interpolation::Linear, sampling),
        _ => (Interpolation::Perspective, sampling),
    }
}
