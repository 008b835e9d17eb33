//! The operations of the graphics stages, and the inputs and outputs of an entry point.
//!
//! WGSL cannot split a location, so each is one vector of four.

use naga::{
    Binding, DerivativeAxis, DerivativeControl, Expression, Scalar, Statement, StructMember,
};

use super::records::Records;
use super::types::{member, scalar_of, word_of};
use super::{Expr, Result, Ty, Writer, unlowered};
use crate::back::forms::Form;
use crate::ir::{
    BuiltIn, Derivative, Inst, Interpolation, Modes, Op, Place, Port, Sampling, Value, Varying,
};
use crate::passes::portable::lacks;
use crate::{Api, Feature, NoteKind, NumericClass};

#[derive(Default)]
pub struct Ports {
    /// An entry point's outputs, each with a pointer to the variable that gathers it.
    outputs: Vec<(StructMember, Expr)>,
    /// By entry of the function's outputs: its place among those, unless it is dropped.
    places: Vec<Option<usize>>,
    /// What a plain function has in their place.
    pub records: Option<Records>,
}

impl Writer<'_> {
    pub(super) fn stage_operation(&mut self, value: Value, inst: &Inst) -> Result {
        let [x, y, data, _] = inst.args;
        let component = Port::from_immediate(inst.imm).component;
        match inst.op {
            Op::Input | Op::ReadOutput => {
                let varying = self.func.varying(inst);
                let (word, scalar) = match inst.op {
                    Op::Input if self.ports.records.is_none() => self.input(varying, component)?,
                    Op::Input => self.input_of_record(varying, x, component),
                    _ => {
                        let (pointer, scalar) = self.output_of_record(varying, y, component);
                        (self.read(pointer), scalar)
                    }
                };
                let form = Form::of_class(varying.class);
                let word = self.cast(word, scalar, word_of(form), 1);
                self.define(value, word, form);
            }
            Op::Output => self.only_if(x, |writer| {
                (0..writer.func[data].ty.word_count()).for_each(|at| writer.write_output(inst, at));
                Ok(())
            })?,
            Op::Derivative => {
                let (axis, ctrl) = match Derivative::from_immediate(inst.imm) {
                    Derivative::CoarseX => (DerivativeAxis::X, DerivativeControl::Coarse),
                    Derivative::CoarseY => (DerivativeAxis::Y, DerivativeControl::Coarse),
                    Derivative::FineX => (DerivativeAxis::X, DerivativeControl::Fine),
                    Derivative::FineY => (DerivativeAxis::Y, DerivativeControl::Fine),
                };
                let expr = self.operand(x, Form::Float);
                let slope = self.add(Expression::Derivative { axis, ctrl, expr });
                self.define(value, slope, Form::Float);
            }
            // naga lets nothing follow a discard in its block.
            Op::Demote => {
                let (condition, accept) = (self.int(x), vec![Statement::Kill].into());
                self.block.push(Statement::If { condition, accept, reject: <_>::default() });
            }
            Op::EmitVertex | Op::EndPrimitive => self.only_if(x, |writer| {
                writer.on_stream(inst.op, inst.imm as u32);
                Ok(())
            })?,
            Op::BeginInterlock | Op::EndInterlock => return Err(lacks(Feature::PixelInterlock)),
            op => return Err(unlowered(op)),
        }
        Ok(())
    }

    fn write_output(&mut self, inst: &Inst, at: usize) {
        let (varying, [_, vertex, data, _]) = (self.func.varying(inst), inst.args);
        let Port { entry, component } = Port::from_immediate(inst.imm);
        let component = component + at as u8;
        let (pointer, scalar) = if self.ports.records.is_some() {
            self.output_of_record(varying, vertex, component)
        } else if let Some(place) = self.ports.places[usize::from(entry)] {
            let (scalar, pointer) = (self.scalar_at(varying, false), self.ports.outputs[place].1);
            (self.component_of(pointer, varying, component), scalar)
        } else {
            if self.func.constant(data) != Some(1f32.to_bits().into()) {
                self.interface.notes.add(NoteKind::PointSize, None);
            }
            return;
        };
        let form = if scalar == Scalar::F32 { Form::Float } else { Form::Int };
        let word = self.word_of(data, at, form);
        let word = self.cast(word, word_of(form), scalar, 1);
        self.assign(pointer, word);
    }

    fn input(&mut self, varying: &Varying, component: u8) -> Result<(Expr, Scalar)> {
        let (binding, ty) = self.binding_of(varying, true)?;
        let whole = self.argument(binding, ty);
        if varying.is(BuiltIn::FrontFacing) {
            return Ok((
                self.add(Expression::As { expr: whole, target: Scalar::U32 }),
                Scalar::U32,
            ));
        }
        Ok((self.component_of(whole, varying, component), self.scalar_at(varying, true)))
    }

    pub(super) fn component_of(&mut self, whole: Expr, varying: &Varying, component: u8) -> Expr {
        match varying.place {
            Place::BuiltIn(which) if which.shape().1 == 1 => whole,
            _ => self.part(whole, (varying.first_component + component).into()),
        }
    }

    fn is_between_stages(&self, is_input: bool) -> bool {
        is_input != (self.func.setup.modes == Modes::Vertex)
    }

    /// Between two stages, a location that holds any integer is unsigned.
    fn scalar_at(&self, varying: &Varying, is_input: bool) -> Scalar {
        let varyings = &self.func.varyings;
        let table = if is_input { &varyings.inputs } else { &varyings.outputs };
        let mut sharers = table
            .iter()
            .filter(|it| (it.place, it.blend_index) == (varying.place, varying.blend_index));
        let first = sharers.clone().next().unwrap_or(varying);
        match self.is_between_stages(is_input) && sharers.any(|it| it.class != NumericClass::Float)
        {
            true => Scalar::U32,
            false => scalar_of(first.class),
        }
    }

    pub(super) fn built_in_type(&mut self, which: BuiltIn, components: u8) -> Ty {
        let (number, most) = which.shape();
        let ty = self.vector_type(scalar_of(number), if most > 4 { 1 } else { most.into() });
        if most > 4 { self.array_type(ty, Some(components.into())) } else { ty }
    }

    fn binding_of(&mut self, varying: &Varying, is_input: bool) -> Result<(Binding, Ty)> {
        if varying.capture.is_some() {
            return Err(lacks(Feature::TransformFeedback));
        }
        let location = match varying.place {
            Place::Location(location) => location,
            Place::BuiltIn(BuiltIn::FrontFacing) => {
                return Ok((
                    Binding::BuiltIn(naga::BuiltIn::FrontFacing),
                    self.vector_type(Scalar::BOOL, 1),
                ));
            }
            Place::BuiltIn(which) => {
                let built_in = self.built_in_of(which, varying.invariant, is_input)?;
                return Ok((
                    Binding::BuiltIn(built_in),
                    self.built_in_type(which, varying.components),
                ));
            }
        };
        let scalar = self.scalar_at(varying, is_input);
        let interpolation = match varying.interpolation {
            Interpolation::PerVertex => return Err(lacks(Feature::Barycentrics)),
            _ if !self.is_between_stages(is_input) => None,
            Interpolation::Perspective if scalar == Scalar::F32 => {
                Some(naga::Interpolation::Perspective)
            }
            Interpolation::Linear if scalar == Scalar::F32 => Some(naga::Interpolation::Linear),
            _ => Some(naga::Interpolation::Flat),
        };
        let sampling = match varying.sampling {
            _ if interpolation.is_none_or(|it| it == naga::Interpolation::Flat) => None,
            Sampling::Center => Some(naga::Sampling::Center),
            Sampling::Centroid => Some(naga::Sampling::Centroid),
            Sampling::Sample => {
                self.require(Feature::SampleRateShading)?;
                Some(naga::Sampling::Sample)
            }
        };
        let is_dual = !is_input && self.func.varyings.outputs.iter().any(|it| it.blend_index != 0);
        if is_dual {
            self.require(Feature::DualSourceBlend)?;
        }
        let blend_src = is_dual.then_some(varying.blend_index.into());
        let binding = Binding::Location {
            location,
            interpolation,
            sampling,
            blend_src,
            per_primitive: false,
        };
        Ok((binding, self.vector_type(scalar, 4)))
    }

    fn built_in_of(
        &mut self,
        which: BuiltIn,
        invariant: bool,
        is_input: bool,
    ) -> Result<naga::BuiltIn> {
        use naga::BuiltIn as Naga;
        let (built_in, feature) = match which {
            BuiltIn::Position | BuiltIn::FragCoord => (Naga::Position { invariant }, None),
            BuiltIn::PointSize => (Naga::PointSize, None),
            BuiltIn::ClipDistance if !is_input => {
                (Naga::ClipDistances, Some(Feature::ClipDistance))
            }
            BuiltIn::CullDistance if !is_input => (Naga::CullDistance, Some(Feature::CullDistance)),
            BuiltIn::VertexIndex => (Naga::VertexIndex, None),
            BuiltIn::InstanceIndex => (Naga::InstanceIndex, None),
            BuiltIn::PrimitiveId => {
                self.features.insert(Feature::GeometryShader);
                (Naga::PrimitiveIndex, None)
            }
            BuiltIn::SampleId => (Naga::SampleIndex, Some(Feature::SampleRateShading)),
            BuiltIn::SampleMask => (Naga::SampleMask, None),
            BuiltIn::Depth => (Naga::FragDepth, None),
            BuiltIn::Layer => return Err(lacks(Feature::OutputLayer)),
            BuiltIn::ViewportIndex => return Err(lacks(Feature::MultiViewport)),
            BuiltIn::StencilReference => return Err(lacks(Feature::StencilExport)),
            BuiltIn::FullyCovered => return Err(lacks(Feature::FullyCovered)),
            _ => return Err(lacks(format_args!("the built-in {which:?} in this stage"))),
        };
        feature.map_or(Ok(()), |feature| self.require(feature))?;
        Ok(built_in)
    }

    /// Makes a variable for each output of an entry point. A vertex always has a position.
    pub(super) fn declare_outputs(&mut self) -> Result {
        let position =
            (self.func.setup.modes == Modes::Vertex).then(|| Varying::built_in(BuiltIn::Position));
        let outputs = &self.func.varyings.outputs;
        let position = position.filter(|_| outputs.iter().all(|it| !it.is(BuiltIn::Position)));
        for varying in outputs.iter().chain(&position) {
            if varying.is(BuiltIn::PointSize)
                && matches!(self.options.target.api, Api::WebGpu | Api::Direct3D12)
            {
                self.ports.places.push(None);
                continue;
            }
            let (binding, ty) = self.binding_of(varying, false)?;
            let known =
                self.ports.outputs.iter().position(|(it, _)| it.binding.as_ref() == Some(&binding));
            self.ports.places.push(known.or(Some(self.ports.outputs.len())));
            if known.is_none() {
                let name = name_of(&binding);
                let variable = self.local(&format!("out_{name}"), ty, None);
                self.ports.outputs.push((member(&name, ty, Some(binding)), variable));
            }
        }
        Ok(())
    }

    /// The type and the value that an entry point returns.
    pub(super) fn gather_outputs(&mut self) -> Option<(Ty, Expr)> {
        let (members, variables): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.ports.outputs).into_iter().unzip();
        (!members.is_empty()).then(|| {
            let ty = self.struct_type("Output".into(), members);
            let components = variables.into_iter().map(|variable| self.read(variable)).collect();
            (ty, self.add(Expression::Compose { ty, components }))
        })
    }
}

pub fn name_of(binding: &Binding) -> String {
    match binding {
        Binding::Location { blend_src: Some(source), .. } => format!("source{source}"),
        Binding::Location { location, .. } => format!("location{location}"),
        Binding::BuiltIn(naga::BuiltIn::Position { .. }) => "position".into(),
        Binding::BuiltIn(which) => snake_case(which),
    }
}

pub fn snake_case(name: impl std::fmt::Debug) -> String {
    let letters = format!("{name:?}");
    let words =
        letters.chars().flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain([it]));
    words.skip(1).collect::<String>().to_lowercase()
}
