//! Writes SPIR-V 1.6 for Vulkan 1.3, in one walk over the function.
//!
//! Types, constants, variables and capabilities are declared when first used, into sections of
//! their own that are joined at the end. No step of the walk fails: the first reason to refuse
//! the shader is kept, and reported when the walk is over.

mod arithmetic;
mod control;
mod debug;
mod declarations;
mod descriptors;
mod guard;
mod half;
mod header;
mod images;
mod memory;
mod modes;
mod rounding;
mod section;
mod spec;
mod stage;
#[cfg(test)]
pub mod tests;
mod uniforms;
mod values;
mod variables;
mod varyings;
mod waves;

use smallvec::SmallVec;

use self::section::{Id, Section};
use self::spec::{Spv, capability};
use super::forms::Forms;
use crate::ir::{Class, Function, Inst, Op, Value, Varyings};
use crate::module::Interface;
use crate::{Error, ErrorKind, Feature, Features, Module, Options, Phase};

/// Writes a function that has only host operations.
pub fn write(func: &Function, interface: Interface, options: &Options) -> Result<Module, Error> {
    let mut writer = Writer::new(func, interface, options);
    if func.setup.modes.has_workgroups() {
        writer.check_group_size();
    }
    writer.declare_varyings();
    if let Some(listing) = func.debug.as_ref().and_then(|debug| debug.listing.as_ref()) {
        writer.instructions_with_names(listing);
        return writer.finish();
    }
    for (value, inst) in func.iter() {
        writer.instruction(value, inst);
    }
    writer.finish()
}

/// Ids that every module sets aside.
const MAIN: Id = 1;
const FIRST_BLOCK: Id = 2;
const GLSL: Id = 3;

struct Writer<'a> {
    func: &'a Function,
    interface: Interface,
    options: &'a Options,
    forms: Forms,
    /// The instruction that is being written.
    at: Value,
    next_id: Id,
    error: Option<Error>,

    capabilities: SmallVec<[u32; 16]>,
    features: Features,
    decorations: Section,
    /// Types, constants and variables.
    globals: Section,
    code: Section,
    debug: debug::Debug,

    declared: declarations::Declared,
    slots: Vec<values::Slot>,
    /// The ids of vectors that exist only as their words.
    words: Vec<Id>,
    flow: control::Flow,
    guard: guard::Guard,
    variables: variables::Variables,
    varyings: Varyings,
    stage: stage::Stage,
    /// By binding.
    handles: Vec<images::Handle>,
    images: images::Shared,
    arithmetic: arithmetic::Usage,
    /// Whether accesses are ordered between invocations, which takes the Vulkan memory model.
    ordered: bool,
    /// Whether it matters that invocations which have diverged come together again.
    needs_whole_subgroup: bool,
}

impl<'a> Writer<'a> {
    fn new(func: &'a Function, interface: Interface, options: &'a Options) -> Self {
        Self {
            func,
            interface,
            options,
            forms: Forms::infer(func),
            at: Value::ENTRY,
            next_id: GLSL + 1,
            error: None,
            capabilities: SmallVec::from_slice(&[capability::SHADER]),
            features: Features::default(),
            decorations: Section::with_capacity(128),
            globals: Section::with_capacity(192 + func.len() / 2),
            code: Section::with_capacity(64 + func.len() * 8),
            debug: <_>::default(),
            declared: <_>::default(),
            slots: vec![<_>::default(); func.len()],
            words: Vec::new(),
            flow: control::Flow::new(FIRST_BLOCK),
            guard: <_>::default(),
            variables: <_>::default(),
            varyings: Varyings::default(),
            stage: stage::Stage::new(func),
            handles: Vec::new(),
            images: <_>::default(),
            arithmetic: <_>::default(),
            ordered: func.iter().any(|(_, inst)| memory::is_ordered(inst)),
            needs_whole_subgroup: false,
        }
    }

    #[inline(always)]
    fn instruction(&mut self, value: Value, inst: &Inst) {
        self.at = value;
        if self.guard.is_open() {
            self.pass_guard(value, inst);
        }
        match (inst.op.class(), inst.op) {
            (Class::Pure | Class::Commutative | Class::Vectorwise, _) => self.pure(value, inst),
            // These are written where they are used.
            (Class::Constant, _) | (_, Op::Vector | Op::Tuple) => {}
            (Class::Control, _) => self.control(value, inst),
            (_, Op::Extract) => self.extract(value, inst),
            (_, Op::Load) => self.load(value, inst),
            (_, Op::Store) => self.store(inst),
            (_, Op::Atomic) => self.atomic(value, inst),
            (_, Op::BufferLength) => self.buffer_length(value, inst),
            (_, Op::UniformRow) => self.uniform_row(value, inst),
            (_, Op::TableRow) => self.table_row(value, inst),
            (_, Op::Print) => self.print(inst),
            (_, Op::HostClock) => self.clock(value),
            (_, Op::Barrier | Op::WaveBarrier | Op::Fence) => self.barrier(inst.op),
            (_, op) if op.is_of_stage() => self.stage_operation(value, inst),
            (_, op) if op.is_image_call() => self.image_operation(value, inst),
            _ => self.wave_operation(value, inst),
        }
    }

    #[inline]
    fn id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    /// Writes an instruction that has a result.
    #[inline]
    fn emit<const N: usize>(&mut self, op: Spv, ty: Id, operands: [u32; N]) -> Id {
        let id = self.id();
        self.code.0.reserve(N + 3);
        self.code.0.extend_from_slice(&[section::head(op, N + 2), ty, id]);
        self.code.0.extend_from_slice(&operands);
        id
    }

    /// The same for any number of operands.
    #[inline]
    fn emit_list(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.put_list(op, [ty, id], operands);
        id
    }

    fn enable(&mut self, capability: u32) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    /// Declares a capability that only some devices have.
    fn require(&mut self, feature: Feature, capability: u32) {
        self.enable(capability);
        self.features.insert(feature);
        if !self.options.target.supports(feature) {
            self.refuse(ErrorKind::MissingFeature, format!("the target lacks {feature}"));
        }
    }

    #[cold]
    fn refuse(&mut self, kind: ErrorKind, reason: impl Into<String>) {
        let error = Error::new(kind, Phase::Compile, reason);
        self.error.get_or_insert(match self.at {
            Value::ENTRY => error,
            at => error.at(self.func.offset(at)),
        });
    }

    fn check_limit(&mut self, what: &str, needed: u64, limit: u32) {
        if let Some(reason) = super::past_limit(what, needed, limit) {
            self.refuse(ErrorKind::Limit, reason);
        }
    }

    #[cold]
    fn unlowered(&mut self, op: Op) {
        self.refuse(ErrorKind::Internal, format!("this `{}` was not lowered", op.name()));
    }
}
