//! The entry point: its arguments, its workgroup and its subgroup. And the end of the walk.

use naga::diagnostic_filter::{
    DiagnosticFilter, DiagnosticFilterNode, FilterableTriggeringRule, Severity,
    StandardFilterableTriggeringRule,
};
use naga::{Binding, BuiltIn, CollectiveOperation, ConservativeDepth, EarlyDepthTest, EntryPoint};
use naga::{Expression, FunctionArgument, FunctionResult, GatherMode, Scalar, ShaderStage, Span};
use naga::{Statement, SubgroupOperation};

use super::module::{function_name, validate};
use super::varyings::name_of;
use super::{Expr, Result, Ty, Writer, check_limit, unlowered};
use crate::back::forms::Form;
use crate::back::group_limits;
use crate::ir::{DepthPromise, Inst, Modes, Op, PixelModes, Value};
use crate::{Api, Feature, Module, NoteKind};

impl Writer<'_> {
    pub(super) fn begin(&mut self) -> Result {
        match self.func.setup.modes {
            Modes::Compute => group_limits(self.func.setup.group_size, &self.options.target)
                .try_for_each(|(what, needed, limit)| check_limit(what, needed, limit)),
            Modes::Hull(_) => self.declare_records("Hull"),
            Modes::Domain(_) => self.declare_records("Domain"),
            Modes::Geometry(_) => self.declare_records("Geometry"),
            _ => self.declare_outputs(),
        }
    }

    pub(super) fn argument(&mut self, binding: Binding, ty: Ty) -> Expr {
        let is_same = |known: &Binding| match (known, &binding) {
            (Binding::Location { location, .. }, Binding::Location { location: other, .. }) => {
                location == other
            }
            _ => *known == binding,
        };
        if let Some(&(_, argument)) = self.arguments.iter().find(|(known, _)| is_same(known)) {
            return argument;
        }
        let argument = self.add(Expression::FunctionArgument(self.arguments.len() as u32));
        let name = Some(format!("in_{}", name_of(&binding)));
        self.function.arguments.push(FunctionArgument { name, ty, binding: Some(binding.clone()) });
        self.arguments.push((binding, argument));
        argument
    }

    fn built_in(&mut self, which: BuiltIn, words: usize) -> Expr {
        let ty = self.vector_type(Scalar::U32, words);
        self.argument(Binding::BuiltIn(which), ty)
    }

    pub(super) fn thread_index(&mut self) -> Expr {
        self.built_in(BuiltIn::LocalInvocationIndex, 1)
    }

    pub(super) fn wave_operation(&mut self, value: Value, inst: &Inst) -> Result {
        let mut axis = |which| {
            let all = self.built_in(which, 3);
            self.part(all, inst.imm as u32)
        };
        let expr = match inst.op {
            Op::GroupId => axis(BuiltIn::WorkGroupId),
            Op::GroupCount => axis(BuiltIn::NumWorkGroups),
            Op::ThreadId => axis(BuiltIn::LocalInvocationId),
            Op::ThreadIndex => self.thread_index(),
            _ => self.subgroup_operation(inst)?,
        };
        self.define(value, expr, Form::Int);
        Ok(())
    }

    fn subgroup_operation(&mut self, inst: &Inst) -> Result<Expr> {
        let [x, y, ..] = inst.args;
        self.require(match inst.op {
            Op::Ballot => Feature::SubgroupBallot,
            Op::ReadLane | Op::Shuffle => Feature::SubgroupShuffle,
            Op::HostClock => Feature::SubgroupClock,
            _ => Feature::SubgroupVote,
        })?;
        let outcome = Expression::SubgroupOperationResult { ty: self.ty(inst.ty, Form::Int) };
        Ok(match inst.op {
            Op::WaveIndex => self.built_in(BuiltIn::SubgroupId, 1),
            Op::LaneId => self.built_in(BuiltIn::SubgroupInvocationId, 1),
            Op::Any => {
                let (op, collective_op) = (SubgroupOperation::Any, CollectiveOperation::Reduce);
                let argument = self.int(x);
                self.perform(outcome, |result| Statement::SubgroupCollectiveOperation {
                    op,
                    collective_op,
                    argument,
                    result,
                })
            }
            Op::Ballot => {
                let predicate = Some(self.int(x));
                let mask = self.perform(Expression::SubgroupBallotResult, |result| {
                    Statement::SubgroupBallot { result, predicate }
                });
                self.part(mask, inst.imm as u32)
            }
            // WGSL broadcasts only from a constant lane.
            Op::ReadLane | Op::Shuffle => {
                let (argument, mode) = (self.int(x), GatherMode::Shuffle(self.int(y)));
                self.perform(outcome, |result| Statement::SubgroupGather { mode, argument, result })
            }
            op => return Err(unlowered(op)),
        })
    }

    pub(super) fn finish(mut self) -> Result<Module> {
        let (modes, varyings) = (self.func.setup.modes, self.func.live_varyings());
        let result = match self.ports.records.as_ref().map(|records| records.result) {
            Some((ty, pointer)) => Some((ty, self.read(pointer))),
            None => self.gather_outputs(),
        };
        self.function.result = result.map(|(ty, _)| FunctionResult { ty, binding: None });
        self.block.push(Statement::Return { value: result.map(|(_, value)| value) });
        self.settle_bindings()?;
        let (stage, workgroup_size, early_depth_test) = match modes {
            Modes::Compute => (Some(ShaderStage::Compute), self.func.setup.group_size, None),
            Modes::Vertex => (Some(ShaderStage::Vertex), [0; 3], None),
            Modes::Pixel(modes) => (Some(ShaderStage::Fragment), [0; 3], self.pixel_modes(modes)?),
            _ => (None, [0; 3], None),
        };

        let Self { func, mut module, mut function, block, interface, features, .. } = self;
        (function.name, function.body) = (Some(function_name(modes).into()), block.into());
        function.diagnostic_filter_leaf = module.diagnostic_filter_leaf;
        match stage {
            Some(stage) => {
                let entry = entry_point(function, stage, workgroup_size);
                module.entry_points.push(EntryPoint { early_depth_test, ..entry });
            }
            None => _ = module.functions.append(function, Span::UNDEFINED),
        }
        validate(&module)?;
        let naga = Some(Box::new(module));
        Ok(Module { naga, features, ..Module::without_code(func, varyings, interface) })
    }

    fn pixel_modes(&mut self, modes: PixelModes) -> Result<Option<EarlyDepthTest>> {
        // The guest takes derivatives wherever it likes.
        let rule = StandardFilterableTriggeringRule::DerivativeUniformity;
        let triggering_rule = FilterableTriggeringRule::Standard(rule);
        let inner = DiagnosticFilter { new_severity: Severity::Off, triggering_rule };
        let filter = DiagnosticFilterNode { inner, parent: None };
        self.module.diagnostic_filter_leaf =
            Some(self.module.diagnostic_filters.append(filter, Span::UNDEFINED));

        if modes.per_sample {
            self.require(Feature::SampleRateShading)?;
            self.built_in(BuiltIn::SampleIndex, 1);
        }
        if self.options.target.api == Api::WebGpu {
            if modes.early_tests {
                self.interface.notes.add(NoteKind::LateTests, None);
            }
            return Ok(None);
        }
        let promise = modes.depth.map(|promise| match promise {
            DepthPromise::Greater => ConservativeDepth::GreaterEqual,
            DepthPromise::Less => ConservativeDepth::LessEqual,
        });
        let allowed = promise.filter(|_| self.options.target.api == Api::OpenGl);
        let allowed = allowed.map(|conservative| EarlyDepthTest::Allow { conservative });
        Ok(modes.early_tests.then_some(EarlyDepthTest::Force).or(allowed))
    }
}

pub fn entry_point(
    function: naga::Function,
    stage: ShaderStage,
    workgroup_size: [u32; 3],
) -> EntryPoint {
    EntryPoint {
        name: "main".into(),
        stage,
        early_depth_test: None,
        workgroup_size,
        workgroup_size_overrides: None,
        function,
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    }
}
