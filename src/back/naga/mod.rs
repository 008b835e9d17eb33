//! Builds a `naga::Module`, in one walk over a function that has been through
//! [`portable`](crate::passes::portable).
//!
//! It keeps to what WGSL has, so that all of naga's writers can take it. Types and variables are
//! declared when first used, and a binding that is never used leaves the interface.

mod arithmetic;
mod control;
mod entry;
mod hull;
mod images;
mod memory;
mod module;
mod records;
mod text;
mod types;
mod values;
mod variables;
mod varyings;

use naga::{Expression, Handle, Span, Statement};
use rustc_hash::FxHashMap;

pub use self::module::link;
pub use self::text::Language;
use super::forms::{Form, Forms, operand_form};
use crate::ir::{Class, Function, Inst, Modes, Op, Type, Value};
use crate::module::Interface;
use crate::passes::portable::{Usage, lacks};
use crate::{Error, ErrorKind, Feature, Features, Module, NoteKind, Options, Phase};

type Expr = Handle<Expression>;
type Ty = Handle<naga::Type>;
type Result<T = ()> = std::result::Result<T, Error>;

pub fn write(func: &Function, interface: Interface, options: &Options) -> Result<Module> {
    let serial =
        matches!(func.setup.modes, Modes::Hull(_)).then(|| hull::serialise(func)).transpose()?;
    let func = serial.as_ref().unwrap_or(func);
    let mut writer = Writer::new(func, interface, options);
    writer.begin()?;
    for (value, inst) in func.iter() {
        writer.instruction(value, inst).map_err(|error| error.at(func.offset(value)))?;
    }
    writer.finish()
}

struct Writer<'a> {
    func: &'a Function,
    interface: Interface,
    options: &'a Options,
    forms: Forms,
    features: Features,
    /// By binding, and then that of shared memory.
    usages: Vec<Usage>,

    module: naga::Module,
    function: naga::Function,
    /// The statements of the innermost open block.
    block: Vec<Statement>,
    flow: control::Flow,
    slots: Vec<values::Slot>,
    /// Local variables that carry a value only from one statement to the next.
    scratch: FxHashMap<(Ty, usize), Expr>,
    /// Local variables that hold constants.
    hidden: FxHashMap<u32, Expr>,
    variables: variables::Variables,
    ports: varyings::Ports,
    /// The entry point's argument for each built-in and location.
    arguments: Vec<(naga::Binding, Expr)>,
}

impl<'a> Writer<'a> {
    fn new(func: &'a Function, interface: Interface, options: &'a Options) -> Self {
        Self {
            func,
            options,
            forms: Forms::infer(func),
            features: Features::default(),
            usages: Usage::of(func, interface.bindings.len()),
            module: <_>::default(),
            function: <_>::default(),
            block: Vec::new(),
            flow: control::Flow::new(func, options.target.api),
            slots: vec![<_>::default(); func.len()],
            scratch: <_>::default(),
            hidden: <_>::default(),
            variables: variables::Variables::new(interface.bindings.len()),
            ports: <_>::default(),
            arguments: Vec::new(),
            interface,
        }
    }

    fn instruction(&mut self, value: Value, inst: &Inst) -> Result {
        self.check_floats(value, inst)?;
        match (inst.op.class(), inst.op) {
            // These are written where they are used.
            (Class::Constant, _) | (_, Op::Vector | Op::Tuple | Op::Join) => {}
            (Class::Pure | Class::Commutative | Class::Vectorwise, _) => self.pure(value, inst)?,
            (Class::Control, _) => self.control(value, inst)?,
            (_, Op::Extract) => self.extract(value, inst),
            (_, Op::Load) => self.load(value, inst)?,
            (_, Op::Store) => self.store(inst)?,
            (_, Op::Atomic) => self.atomic(value, inst)?,
            (_, Op::BufferLength) => self.buffer_length(value, inst)?,
            (_, Op::UniformRow | Op::TableRow) => self.row(value, inst)?,
            (_, Op::Print) => return Err(lacks("printf")),
            (_, Op::Barrier) => self.barrier(),
            (_, op) if op.is_of_stage() => self.stage_operation(value, inst)?,
            (_, op) if op.is_image_call() => self.image_operation(value, inst)?,
            _ => self.wave_operation(value, inst)?,
        }
        self.limit_depth(value, inst);
        Ok(())
    }

    /// None of the languages has a way to ask for the IR's float rules.
    fn check_floats(&mut self, value: Value, inst: &Inst) -> Result {
        let reads_floats = operand_form(inst.op) == Some(Form::Float);
        if reads_floats {
            self.interface.notes.add(NoteKind::HostDenormals, None);
            self.interface.notes.add(NoteKind::HostFloatRules, None);
        }
        let gives_double = inst.ty == Type::B64 && self.forms.of(value) == Form::Float;
        if gives_double || reads_floats && self.func[inst.args[0]].ty == Type::B64 {
            self.require(Feature::Float64)?;
        }
        Ok(())
    }

    /// Appends an expression, which is evaluated here.
    fn add(&mut self, expression: Expression) -> Expr {
        let is_emitted = !expression.needs_pre_emit();
        let expr = self.function.expressions.append(expression, Span::UNDEFINED);
        match self.block.last_mut() {
            _ if !is_emitted => {}
            Some(Statement::Emit(range)) if range.index_range().end as usize == expr.index() => {
                let (first, _) = range.first_and_last().expect("no range is empty");
                *range = naga::Range::new_from_bounds(first, expr);
            }
            _ => self.block.push(Statement::Emit(naga::Range::new_from_bounds(expr, expr))),
        }
        expr
    }

    /// Appends a statement that gives `result`.
    fn perform(&mut self, result: Expression, statement: impl FnOnce(Expr) -> Statement) -> Expr {
        let result = self.function.expressions.append(result, Span::UNDEFINED);
        self.block.push(statement(result));
        result
    }

    fn require(&mut self, feature: Feature) -> Result {
        self.features.insert(feature);
        if self.options.target.supports(feature) { Ok(()) } else { Err(lacks(feature)) }
    }
}

fn check_limit(what: &str, needed: u64, limit: u32) -> Result {
    super::past_limit(what, needed, limit)
        .map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Limit, Phase::Compile, reason)))
}

fn unlowered(op: Op) -> Error {
    Error::new(ErrorKind::Internal, Phase::Compile, format!("this `{}` was not lowered", op.name()))
}
