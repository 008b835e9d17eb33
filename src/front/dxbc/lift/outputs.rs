//! Declares a stage's outputs from its signatures, and writes the registers to them.
//!
//! A system value that the rasteriser takes goes to its built-in, and to its own location as well,
//! where a later stage can read it. The position has only its built-in.

use smallvec::SmallVec;

use super::inputs::register_count;
use super::operands::special_output;
use super::variables::Variable;
use super::{Lifter, Neighbours};
use crate::front::dxbc::operand::File;
use crate::front::dxbc::{Element, StreamOutput, SystemValue};
use crate::ir::{Output, U32};
use crate::{BuiltIn, Feature, Modes, Place, Primitive, Rate, Stage, Varying};

/// An index past Direct3D's viewports takes the first.
const VIEWPORTS: u32 = 16;

/// Outputs that are written together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Those of a vertex or a pixel. Only a geometry shader has streams past the first.
    Stream(u8),
    Patch,
}

/// One component of an output.
#[derive(Clone, Copy)]
struct Sink {
    group: Group,
    output: Output,
    component: u8,
    /// There is none for the size of a point, which is 1.
    variable: Option<Variable>,
    place: Place,
}

#[derive(Default)]
pub struct Outputs {
    sinks: Vec<Sink>,
    /// How many locations are taken.
    locations: u32,
}

/// An element at a location, with its packing kept.
pub fn plain_varying(element: Element, location: u32) -> Varying {
    let span = element.components();
    Varying {
        first_component: span.start,
        semantic: Some(element.semantic),
        ..Varying::location(location, element.class, span.end - span.start)
    }
}

/// The built-in and its component, if an element is a tessellation factor.
pub fn tess_level(element: &Element) -> Option<(BuiltIn, u8)> {
    let built_in = match element.system_value? {
        SystemValue::TessFactor => BuiltIn::TessLevelOuter,
        SystemValue::InsideTessFactor => BuiltIn::TessLevelInner,
        _ => return None,
    };
    (element.semantic.index < built_in.shape().1.into())
        .then_some((built_in, element.semantic.index as u8))
}

/// The variables of an element's components.
fn variables(element: &Element) -> std::ops::Range<Variable> {
    let (span, first) = (element.components(), 4 * element.register.unwrap_or(0) as usize);
    first + usize::from(span.start)..first + usize::from(span.end)
}

impl<'a> Lifter<'a> {
    pub(super) fn declare_outputs(&mut self, mut elements: Vec<Element>, neighbours: Neighbours) {
        elements.retain(|element| element.register.is_some());
        self.outputs.sinks.reserve(4 * elements.len());
        self.b.varyings().outputs.reserve(elements.len());
        if self.stage == Stage::Pixel {
            return self.declare_targets(elements);
        }
        if self.stage != Stage::Geometry && elements.iter().any(|element| element.stream != 0) {
            return self.invalid("only a geometry shader's outputs are in streams");
        }
        let is_last = neighbours.feeds_rasterizer && self.stage != Stage::Hull;
        let main = if self.stage == Stage::Geometry { self.settings.rasterized_stream } else { 0 };
        let captured = self.settings.stream_output.iter().filter(|_| is_last);
        let captured: Vec<_> =
            captured.map(|entry| (entry, self.captured(entry, &elements))).collect();

        // Streams share registers but not locations, so the others follow the rasteriser's.
        for stream in [main].into_iter().chain((0..4).filter(|&stream| stream != main)) {
            let elements: Vec<_> = elements.extract_if(.., |it| it.stream == stream).collect();
            let base = self.outputs.locations;
            self.outputs.locations += register_count(&elements);
            if is_last && stream == main {
                self.declare_rasterizer_outputs(&elements, stream, neighbours);
            }
            for element in elements {
                self.declare_vertex_output(element, base, stream == main);
            }
        }
        for (entry, found) in captured {
            if let Some((varying, variables)) = found {
                self.capture(entry, varying, variables);
            }
        }
    }

    fn add_output(
        &mut self,
        varying: Varying,
        first: u8,
        variables: impl IntoIterator<Item = Variable>,
    ) {
        let group =
            if varying.rate == Rate::Patch { Group::Patch } else { Group::Stream(varying.stream) };
        let (count, place) = (varying.components, varying.place);
        let output = self.b.declare_output(varying);
        self.outputs.sinks.extend((first..count).zip(variables).map(|(component, variable)| {
            Sink { group, output, component, variable: Some(variable), place }
        }));
    }

    fn has_output(&self, built_in: BuiltIn) -> bool {
        self.b.varyings().outputs.iter().any(|output| output.is(built_in))
    }

    fn declare_targets(&mut self, elements: Vec<Element>) {
        for element in elements {
            let (register, variables) = (element.register.unwrap_or(0), variables(&element));
            if self.declared.targets >> register & 1 == 0 {
                continue;
            }
            let mut varying = plain_varying(element, register);
            match (self.options.pipeline.pixel.dual_source, register) {
                (true, 1) => (varying.place, varying.blend_index) = (Place::Location(0), 1),
                // Dual-source blending has one target.
                (true, 2..) => continue,
                _ => {}
            }
            self.add_output(varying, 0, variables);
        }
        for &file in &self.declared.special_outputs {
            let built_in = match file {
                File::OutputCoverage => BuiltIn::SampleMask,
                File::StencilReference => BuiltIn::StencilReference,
                _ => BuiltIn::Depth,
            };
            if let Some(variable) = special_output(file) {
                self.add_output(Varying::built_in(built_in), 0, [variable]);
            }
        }
    }

    fn declare_vertex_output(&mut self, element: Element, base: u32, is_main: bool) {
        let (stream, variables) = (element.stream, variables(&element));
        let is_position = element.system_value == Some(SystemValue::Position);
        let varying = if is_position && is_main && !self.has_output(BuiltIn::Position) {
            // Direct3D promises that the same code gives the same position.
            let semantic = Some(element.semantic);
            Varying { invariant: true, semantic, ..Varying::built_in(BuiltIn::Position) }
        } else {
            let location = base + element.register.unwrap_or(0);
            plain_varying(element, location)
        };
        self.add_output(Varying { stream, ..varying }, 0, variables);
    }

    fn declare_rasterizer_outputs(
        &mut self,
        elements: &[Element],
        stream: u8,
        neighbours: Neighbours,
    ) {
        let is_geometry = self.stage == Stage::Geometry;
        for (system_value, built_in) in [
            (SystemValue::ClipDistance, BuiltIn::ClipDistance),
            (SystemValue::CullDistance, BuiltIn::CullDistance),
            (SystemValue::RenderTargetArrayIndex, BuiltIn::Layer),
            (SystemValue::ViewportArrayIndex, BuiltIn::ViewportIndex),
            (SystemValue::PrimitiveId, BuiltIn::PrimitiveId),
        ] {
            let parts =
                elements.iter().filter(|element| element.system_value == Some(system_value));
            let variables = parts.flat_map(variables);
            let components = variables.clone().count().min(built_in.shape().1.into()) as u8;
            if components > 0 && (is_geometry || built_in != BuiltIn::PrimitiveId) {
                self.add_output(
                    Varying { components, stream, ..Varying::built_in(built_in) },
                    0,
                    variables,
                );
            }
        }

        let draws_points = match self.declared.setup.modes {
            Modes::Geometry(modes) => modes.output == Primitive::Points,
            _ => neighbours.makes_points || self.options.pipeline.primitive == Primitive::Points,
        };
        // Without that feature, the later stages' points have a size of 1 anyway.
        if draws_points
            && (self.stage == Stage::Vertex || self.options.target.supports(Feature::LatePointSize))
        {
            let output =
                self.b.declare_output(Varying { stream, ..Varying::built_in(BuiltIn::PointSize) });
            let group = Group::Stream(stream);
            self.outputs.sinks.push(Sink {
                group,
                output,
                component: 0,
                variable: None,
                place: Place::BuiltIn(BuiltIn::PointSize),
            });
        }
    }

    pub(super) fn declare_patch_outputs(&mut self, elements: Vec<Element>) {
        for element in elements {
            let Some(register) = element.register else { continue };
            let variables = variables(&element);
            match tess_level(&element) {
                Some((built_in, first)) => {
                    self.add_output(Varying::built_in(built_in), first, variables)
                }
                None => {
                    let varying = plain_varying(element, self.outputs.locations + register);
                    self.add_output(Varying { rate: Rate::Patch, ..varying }, 0, variables);
                }
            }
        }
    }

    /// An output of just what an entry of the stream output names, and its variables.
    fn captured(
        &mut self,
        entry: &StreamOutput,
        elements: &[Element],
    ) -> Option<(Varying, std::ops::Range<Variable>)> {
        let StreamOutput { stream, semantic, components, .. } = entry;
        let element =
            elements.iter().find(|it| it.stream == *stream && it.semantic.matches(semantic));
        let Some(element) = element.filter(|it| {
            !components.is_empty() && usize::from(components.end) <= variables(it).len()
        }) else {
            let (name, index) = (&semantic.name, semantic.index);
            self.invalid(format!(
                "stream {stream} has no components {components:?} of {name}{index} to write out"
            ));
            return None;
        };
        let first = variables(element).start + usize::from(components.start);
        let varying = Varying {
            stream: *stream,
            ..Varying::location(0, element.class, components.len() as u8)
        };
        Some((varying, first..first + components.len()))
    }

    /// An output is captured whole and once, so any other entry gets a location of its own.
    fn capture(
        &mut self,
        entry: &StreamOutput,
        mut varying: Varying,
        variables: std::ops::Range<Variable>,
    ) {
        let whole = |output: &&mut Varying| {
            (output.stream, output.components, output.capture)
                == (entry.stream, varying.components, None)
                && output
                    .semantic
                    .as_ref()
                    .is_some_and(|semantic| semantic.matches(&entry.semantic))
        };
        if let Some(output) = self.b.varyings().outputs.iter_mut().find(whole) {
            output.capture = Some(entry.capture);
            return;
        }
        (varying.place, varying.capture) =
            (Place::Location(self.outputs.locations), Some(entry.capture));
        self.outputs.locations += 1;
        self.add_output(varying, 0, variables);
    }

    /// A hull shader's invocation writes its own control point.
    pub(super) fn write_outputs(&mut self, group: Group) {
        let b = self.b;
        let is_arrayed = self.stage == Stage::Hull && group != Group::Patch;
        let vertex = if is_arrayed { b.read_built_in(BuiltIn::InvocationId, 0) } else { b.lit(0) };
        self.flow.steps += self.outputs.sinks.len();
        let word = |sink: &Sink| {
            let word =
                sink.variable.map_or_else(|| b.lit(1.0), |it| self.float(self.variables[it]));
            use BuiltIn::{TessLevelInner, TessLevelOuter, ViewportIndex};
            match (sink.place, self.declared.max_tess_factor) {
                // A NaN stays, since it drops the patch.
                (Place::BuiltIn(TessLevelOuter | TessLevelInner), Some(most)) => {
                    word.gt(most).select(most, word).value
                }
                (Place::BuiltIn(ViewportIndex), _) => {
                    let index = word.cast::<u32>();
                    index.lt(VIEWPORTS).select::<u32>(index, 0).value
                }
                _ => word.value,
            }
        };
        let runs = self
            .outputs
            .sinks
            .chunk_by(|a, b| (a.output, a.component + 1) == (b.output, b.component));
        for run in runs.filter(|run| run[0].group == group).flat_map(|run| run.chunks(4)) {
            let words: SmallVec<[_; 4]> = run.iter().map(word).collect();
            b.write_output_of(
                run[0].output,
                run[0].component,
                b.lit(true),
                vertex,
                b.vector(&words),
            );
        }
    }

    /// The variables that a hull shader's control points have.
    pub(super) fn control_point_variables(&self) -> Vec<Variable> {
        let sinks = self.outputs.sinks.iter().filter(|sink| sink.group != Group::Patch);
        sinks.filter_map(|sink| sink.variable).collect()
    }

    /// What an invocation of a hull shader has written from a variable.
    pub(super) fn read_control_point(&self, variable: Variable, vertex: U32<'a>) -> U32<'a> {
        let mut sinks = self.outputs.sinks.iter();
        let sink = sinks.find(|sink| sink.group != Group::Patch && sink.variable == Some(variable));
        sink.map_or(vertex.like(0), |sink| self.b.read_output(sink.output, sink.component, vertex))
    }
}
