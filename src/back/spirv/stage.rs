//! The operations of the graphics stages.

use smallvec::SmallVec;

use super::section::Id;
use super::spec::{Glsl, Spv, capability, scope};
use super::varyings::{Shape, Variable};
use super::{GLSL, Writer};
use crate::back::forms::Form;
use crate::ir::{Derivative, Function, Inst, Modes, Op, Port, Type, Value, Varying};
use crate::{Feature, NumericClass};

#[derive(Default)]
pub struct Stage {
    /// By entry, like `outputs`.
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    /// Whether a geometry shader has other streams than the first.
    has_streams: bool,
}

impl Stage {
    pub fn new(func: &Function) -> Self {
        let names_stream =
            |inst: &Inst| matches!(inst.op, Op::EmitVertex | Op::EndPrimitive) && inst.imm != 0;
        let has_streams = matches!(func.setup.modes, Modes::Geometry(_))
            && (func.varyings.outputs.iter().any(|output| output.stream != 0)
                || func.iter().any(|(_, inst)| names_stream(inst)));
        Self { has_streams, ..Self::default() }
    }
}

impl Writer<'_> {
    pub(super) fn stage_operation(&mut self, value: Value, inst: &Inst) {
        let [a, b, ..] = inst.args;
        match inst.op {
            Op::Input => self.read_varying(value, inst, a),
            Op::InputWord => self.read_input_word(value, inst),
            Op::ReadOutput => self.guarded(a, |writer| writer.read_varying(value, inst, b)),
            Op::AtCentroid | Op::AtSample | Op::AtOffset => self.interpolate(value, inst),
            Op::Output => self.guarded(a, |writer| writer.write_output(inst)),
            Op::Derivative => self.derivative(value, inst),
            Op::QuadBroadcast => self.across_quad(Spv::GroupNonUniformQuadBroadcast, value, inst),
            Op::QuadSwap => self.across_quad(Spv::GroupNonUniformQuadSwap, value, inst),
            Op::Demote => {
                self.require(Feature::Demote, capability::DEMOTE_TO_HELPER_INVOCATION);
                self.guarded(a, |writer| writer.code.put(Spv::DemoteToHelperInvocation, []));
            }
            Op::IsHelper => self.guarded(a, |writer| writer.is_helper(value)),
            Op::BeginInterlock => self.code.put(Spv::BeginInvocationInterlock, []),
            Op::EndInterlock => self.code.put(Spv::EndInvocationInterlock, []),
            Op::EmitVertex => self.on_stream(Spv::EmitVertex, Spv::EmitStreamVertex, inst),
            Op::EndPrimitive => self.on_stream(Spv::EndPrimitive, Spv::EndStreamPrimitive, inst),
            Op::SetMeshCounts => {
                let counts = [self.int(a), self.int(b)];
                self.code.put(Spv::SetMeshOutputs, counts);
            }
            op => self.unlowered(op),
        }
    }

    fn port(&self, inst: &Inst) -> (Variable, u32) {
        let Port { entry, component } = Port::from_immediate(inst.imm);
        let table = if inst.op.names_input() { &self.stage.inputs } else { &self.stage.outputs };
        (table[usize::from(entry)], component.into())
    }

    /// A pointer to one vertex's value, or to a component of it.
    fn varying_pointer(&mut self, variable: Variable, vertex: Value, component: Option<u32>) -> Id {
        let mut chain = SmallVec::<[Id; 4]>::from_slice(&[variable.id]);
        if variable.arrayed {
            chain.push(self.int(vertex));
        }
        let component = component.filter(|_| variable.whole != variable.scalar);
        match component {
            Some(at) if variable.shape == Shape::Rows => {
                chain.extend([self.word(at / 4), self.word(at % 4)]);
            }
            _ => chain.extend(component.map(|component| self.word(component))),
        }
        if chain.len() == 1 {
            return variable.id;
        }
        let pointee = if component.is_some() { variable.scalar } else { variable.whole };
        let ty = self.pointer_type(variable.storage, pointee);
        self.emit_list(Spv::AccessChain, ty, &chain)
    }

    fn read_varying(&mut self, value: Value, inst: &Inst, vertex: Value) {
        let ((variable, component), varying) = (self.port(inst), self.func.varying(inst));
        let mut id = if inst.op == Op::Input && variable.shape == Shape::Vector && !variable.arrayed
        {
            let whole = self.whole_input(inst);
            self.emit(Spv::CompositeExtract, variable.scalar, [whole, component])
        } else {
            let pointer = self.varying_pointer(variable, vertex, Some(component));
            self.emit(Spv::Load, variable.scalar, [pointer])
        };
        if variable.shape == Shape::Boolean {
            let (ty, one, zero) = (self.word_type(), self.word(1), self.word(0));
            id = self.emit(Spv::Select, ty, [id, one, zero]);
        } else if varying.class == NumericClass::Sint {
            let ty = self.word_type();
            id = self.emit(Spv::Bitcast, ty, [id]);
        }
        let form = Form::of_class(varying.class);
        let id = self.zero_if_inactive(id, Type::B32, form);
        self.define(value, id, form);
    }

    /// Loads a vector once for all the components that are read nearby.
    fn whole_input(&mut self, inst: &Inst) -> Id {
        let entry = usize::from(Port::from_immediate(inst.imm).entry);
        let variable = self.stage.inputs[entry];
        match variable.loaded {
            Some((id, until)) if self.at.as_u32() <= until => id,
            _ => {
                let id = self.emit(Spv::Load, variable.whole, [variable.id]);
                self.stage.inputs[entry].loaded = Some((id, self.flow.dominated_until));
                id
            }
        }
    }

    /// Only the row is an index: not every driver takes one for a component.
    fn read_input_word(&mut self, value: Value, inst: &Inst) {
        let ((variable, _), [vertex, component, ..]) = (self.port(inst), inst.args);
        let form = Form::of_class(self.func.varying(inst).class);
        let (word, row_type) = (self.word_type(), self.ty(Type::Vec4, form));
        let (component, two, three) = (self.int(component), self.word(2), self.word(3));
        let row = self.emit(Spv::ShiftRightLogical, word, [component, two]);
        let column = self.emit(Spv::BitwiseAnd, word, [component, three]);
        let chain = [variable.id, self.int(vertex), row];
        let pointer_type = self.pointer_type(variable.storage, row_type);
        let pointer = self.emit(Spv::AccessChain, pointer_type, chain);
        let row = self.emit(Spv::Load, row_type, [pointer]);
        let id = self.emit(Spv::VectorExtractDynamic, variable.scalar, [row, column]);
        self.define(value, id, form);
    }

    fn interpolate(&mut self, value: Value, inst: &Inst) {
        self.require(Feature::SampleRateShading, capability::INTERPOLATION_FUNCTION);
        self.arithmetic.glsl = true;
        let ((variable, component), [x, y, ..]) = (self.port(inst), inst.args);
        let (function, place) = match inst.op {
            Op::AtCentroid => (Glsl::InterpolateAtCentroid, None),
            Op::AtSample => (Glsl::InterpolateAtSample, Some(self.int(x))),
            _ => {
                let offset = [x, y].map(|axis| self.operand(axis, Form::Float));
                let ty = self.ty(Type::Vec2, Form::Float);
                (Glsl::InterpolateAtOffset, Some(self.emit(Spv::CompositeConstruct, ty, offset)))
            }
        };
        // Drivers know the form that GLSL compilers give, which takes a vector whole.
        let is_vector = variable.shape == Shape::Vector;
        let pointer =
            self.varying_pointer(variable, Value::ZERO, (!is_vector).then_some(component));
        let operands = [GLSL, function as u32, pointer, place.unwrap_or_default()];
        let ty = if is_vector { variable.whole } else { variable.scalar };
        let mut id = self.emit_list(Spv::ExtInst, ty, &operands[..3 + place.iter().len()]);
        if is_vector {
            id = self.emit(Spv::CompositeExtract, variable.scalar, [id, component]);
        }
        self.define(value, id, Form::Float);
    }

    fn write_output(&mut self, inst: &Inst) {
        let ((variable, first), varying) = (self.port(inst), self.func.varying(inst));
        let [_, vertex, data, _] = inst.args;
        let words: SmallVec<[Id; 4]> = (0..self.func[data].ty.word_count())
            .map(|word| self.output_word(variable, varying, data, word))
            .collect();
        if variable.shape == Shape::Vector && words.len() == usize::from(varying.components) {
            let vector = self.emit_list(Spv::CompositeConstruct, variable.whole, &words);
            let pointer = self.varying_pointer(variable, vertex, None);
            return self.code.put(Spv::Store, [pointer, vector]);
        }
        for (component, word) in (first..).zip(words) {
            let pointer = self.varying_pointer(variable, vertex, Some(component));
            self.code.put(Spv::Store, [pointer, word]);
        }
    }

    /// A word of `data` in the type of an output's components.
    fn output_word(
        &mut self,
        variable: Variable,
        output: &Varying,
        data: Value,
        word: usize,
    ) -> Id {
        let id = self.word_of(data, word, Form::of_class(output.class));
        if variable.shape == Shape::Boolean {
            let zero = self.word(0);
            self.emit(Spv::INotEqual, variable.scalar, [id, zero])
        } else if output.class == NumericClass::Sint {
            self.emit(Spv::Bitcast, variable.scalar, [id])
        } else {
            id
        }
    }

    fn derivative(&mut self, value: Value, inst: &Inst) {
        self.enable(capability::DERIVATIVE_CONTROL);
        self.arithmetic.float32 = true;
        let op = match Derivative::from_immediate(inst.imm) {
            Derivative::CoarseX => Spv::DPdxCoarse,
            Derivative::CoarseY => Spv::DPdyCoarse,
            Derivative::FineX => Spv::DPdxFine,
            Derivative::FineY => Spv::DPdyFine,
        };
        let (ty, operand) =
            (self.ty(Type::B32, Form::Float), self.operand(inst.args[0], Form::Float));
        let id = self.emit(op, ty, [operand]);
        self.define(value, id, Form::Float);
    }

    fn across_quad(&mut self, op: Spv, value: Value, inst: &Inst) {
        self.require(Feature::SubgroupQuad, capability::GROUP_NON_UNIFORM_QUAD);
        self.needs_whole_subgroup = true;
        // The directions of a swap count from zero.
        let lane = self.word(inst.imm as u32 - u32::from(inst.op == Op::QuadSwap));
        let (ty, scope, word) =
            (self.word_type(), self.word(scope::SUBGROUP), self.int(inst.args[0]));
        let id = self.emit(op, ty, [scope, word, lane]);
        self.define(value, id, Form::Int);
    }

    fn is_helper(&mut self, value: Value) {
        self.require(Feature::Demote, capability::DEMOTE_TO_HELPER_INVOCATION);
        let ty = self.ty(Type::Bool, Form::Int);
        let id = self.emit(Spv::IsHelperInvocation, ty, []);
        let id = self.zero_if_inactive(id, Type::Bool, Form::Int);
        self.define(value, id, Form::Int);
    }

    fn on_stream(&mut self, plain: Spv, numbered: Spv, inst: &Inst) {
        self.guarded(inst.args[0], |writer| {
            if !writer.stage.has_streams {
                return writer.code.put(plain, []);
            }
            writer.require(Feature::GeometryStreams, capability::GEOMETRY_STREAMS);
            let stream = writer.word(inst.imm as u32);
            writer.code.put(numbered, [stream]);
        });
    }
}
