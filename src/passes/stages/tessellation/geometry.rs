//! The geometry half of an NGG domain program, as a geometry shader.
//!
//! One invocation runs the whole wave for one primitive. The domain half's stores to LDS stay
//! where they are, so no layout need be known, but their data comes from the evaluation shader.
//! Exports wait in LDS until the wave has ended, and each primitive is then a strip of its own.

use std::cell::RefCell;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::super::vertex_outputs::VertexOutputs;
use super::domain::writes_lds;
use super::{MAX_ROWS, count_up, lane, row, unsupported};
use crate::ir::{
    Access, Bool, Builder, BuiltIn, Class, Export, ExportTarget, Function, GeometryModes, Inst,
    Memory, Modes, Op, Output, Type, U32, Value,
};
use crate::passes::sync::is_shared;
use crate::{Error, Options, Shader};

const LDS: Access = Access::new(Memory::Shared);
const NULL_PRIMITIVE: u32 = 31;

/// Where the halves of a program meet.
pub(super) struct Handover {
    /// The domain half's stores to LDS, each with the number of words before it.
    stores: Vec<(Value, u32)>,
    /// The barrier after those, or else the first read of LDS.
    end: Option<Value>,
}

impl Handover {
    pub fn find(func: &Function) -> Result<Self, Error> {
        let (mut stores, mut words, mut loops) = (Vec::new(), 0, 0);
        for (value, inst) in func.iter() {
            match inst.op {
                Op::Loop => loops += 1,
                Op::Repeat => loops -= 1,
                Op::Barrier if stores.is_empty() => {}
                Op::Barrier | Op::Export => return Ok(Self { stores, end: Some(value) }),
                Op::Load if is_shared(inst) => return Ok(Self { stores, end: Some(value) }),
                op if writes_lds(inst) => {
                    stores.push((value, words));
                    words += func[inst.args[2]].ty.word_count() as u32;
                    if op != Op::Store || loops > 0 || words > 4 * MAX_ROWS {
                        let reason = format!(
                            "a domain program gives its geometry half {} whole words at most, \
                             and none from a loop",
                            4 * MAX_ROWS
                        );
                        return Err(unsupported(reason).at(func.offset(value)));
                    }
                }
                _ => {}
            }
        }
        Ok(Self { stores, end: None })
    }

    pub fn first_word(&self, store: Value) -> Option<u32> {
        let found = self.stores.binary_search_by_key(&store, |&(store, _)| store);
        found.ok().map(|at| self.stores[at].1)
    }

    pub fn is_geometry(&self, value: Value) -> bool {
        self.end.is_some_and(|end| value >= end)
    }
}

/// Clears the results of the domain half that its registers still hold for the geometry half.
///
/// On the guest, a lane's vertex has nothing to do with its primitive, so no program uses them.
/// But they stay in the lanes and the bytes of a register that are not written again.
pub fn clear_stale_registers(func: &mut Function) {
    let Ok(Handover { end: Some(end), .. }) = Handover::find(func) else { return };
    let mut is_of_vertex = EntitySet::new();
    let mut stale = Vec::new();
    for (value, inst) in func.iter() {
        let mut uses =
            inst.operands().iter().enumerate().filter(|&(_, &it)| is_of_vertex.contains(it));
        if value < end {
            let is_source = inst.op == Op::PatchLoad || is_coordinate(func, inst);
            if is_source || uses.next().is_some() {
                is_of_vertex.insert(value);
            }
        } else {
            stale.extend(
                uses.filter(|&(_, &it)| func[it].ty == Type::B32).map(|(at, _)| (value, at)),
            );
        }
    }
    for (value, operand) in stale {
        func.set_operand(value, operand, Value::ZERO);
    }
}

fn is_coordinate(func: &Function, inst: &Inst) -> bool {
    inst.op == Op::Input && func.varying(inst).is(BuiltIn::TessCoord)
}

/// What an access or an effect gives that does not happen.
pub(super) fn switched_off(b: &Builder, inst: &Inst) -> Value {
    if inst.op.is_predicated() {
        b.emit(inst.op, inst.ty, &[Value::FALSE], 0)
    } else {
        Value::ENTRY
    }
}

/// A component of an output, and where each lane's word of it waits in LDS.
struct Column {
    output: Output,
    component: u8,
    first: u32,
}

pub struct GeometryHalf<'a> {
    launched: Bool<'a>,
    modes: GeometryModes,
    /// How many lanes may export.
    threads: u32,
    handover: Handover,
    outputs: VertexOutputs<'a>,
    /// Where each lane's primitive waits in LDS.
    primitives: u32,
    columns: RefCell<Vec<Column>>,
}

impl<'a> GeometryHalf<'a> {
    pub fn begin(
        shader: &Shader,
        guest: GeometryModes,
        launched: Bool<'a>,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let (b, source) = (launched.builder, &shader.func);
        let input = options.pipeline.tessellation.primitive();
        let corners = guest.output.vertices();
        let max_vertices = corners * guest.max_vertices.saturating_sub(corners - 1);
        let modes = GeometryModes { input, max_vertices, ..guest };
        b.set_modes(Modes::Geometry(modes));

        let threads = source.setup.threads();
        let primitives = b.reserve_shared(threads);
        b.store(LDS, launched, lane(b) + primitives, b.lit(1u32 << NULL_PRIMITIVE).value);
        Ok(Self {
            launched,
            modes,
            threads,
            handover: Handover::find(source)?,
            outputs: VertexOutputs::new(b, shader.source.isa, source, options)?,
            primitives,
            columns: RefCell::default(),
        })
    }

    /// Leaves out what the domain half has done, and takes its results.
    pub fn divert(&self, value: Value, inst: &Inst) -> Option<Value> {
        let b = self.launched.builder;
        let Some(first) = self.handover.first_word(value) else {
            let is_done = inst.op.class() == Class::Effect && !self.handover.is_geometry(value);
            return is_done.then(|| switched_off(b, inst));
        };
        let vertex = lane(b).min(self.modes.input.vertices() - 1);
        let words = (first..).take(b.inst(inst.args[2]).ty.word_count()).map(|word| {
            b.read_input_of(b.declare_input(row(word / 4)), word as u8 % 4, vertex).value
        });
        let data = b.vector(&words.collect::<SmallVec<[_; 4]>>());
        Some(b.copy(inst, [inst.args[0], inst.args[1], data, Value::ENTRY]))
    }

    pub fn lower(&self, inst: &Inst) -> Option<Value> {
        let b = self.launched.builder;
        match inst.op {
            // Like the coordinates, it should be dead, as `check_geometry_half` makes sure.
            Op::PatchLoad => Some(b.read_built_in(BuiltIn::TessCoord, 2).value),
            Op::Export => {
                let active = self.launched & b.val::<bool>(inst.args[0]);
                self.keep(Export::from_immediate(inst.imm), active, inst.args[1]);
                Some(Value::ENTRY)
            }
            _ => None,
        }
    }

    fn keep(&self, export: Export, active: Bool, data: Value) {
        let b = self.launched.builder;
        if export.target == ExportTarget::Primitive {
            return b.store(LDS, active, lane(b) + self.primitives, b.extract(data, 0));
        }
        let mut columns = self.columns.borrow_mut();
        self.outputs.split(export, data, &mut |varying, first, words| {
            let output = b.declare_output(varying);
            for (at, component) in (0..b.inst(words).ty.word_count()).zip(first..) {
                let known =
                    columns.iter().find(|it| (it.output, it.component) == (output, component));
                let first = known.map(|column| column.first).unwrap_or_else(|| {
                    let first = b.reserve_shared(self.threads);
                    columns.push(Column { output, component, first });
                    first
                });
                b.store(LDS, active, lane(b) + first, b.extract(words, at));
            }
        });
    }

    pub fn end(&self) {
        let b = self.launched.builder;
        let load = |index: U32<'a>| b.val::<u32>(b.load(LDS, Type::B32, b.lit(true), index));
        let (once, corners) = (lane(b).lt(1), self.modes.output.vertices());
        count_up(b, self.threads, |thread| {
            let emitted = b.val::<u32>(b.param(Value::ZERO, true, 0));
            let primitive = load(thread + self.primitives);
            let is_drawn = !primitive.bit(NULL_PRIMITIVE) & emitted.lt(self.modes.max_vertices);
            b.set_next(emitted.value, is_drawn.select::<u32>(emitted + corners, emitted).value);
            b.begin_if(is_drawn.value);
            for corner in 0..corners {
                let vertex = primitive.field(10 * corner, 9).min(self.threads - 1);
                for &Column { output, component, first } in &*self.columns.borrow() {
                    b.write_output(output, component, once, load(vertex + first).value);
                }
                b.emit_vertex(once, 0);
            }
            b.end_primitive(once, 0);
            b.begin_else();
            b.end_if();
        });
    }
}

/// Refuses a lowered geometry half that needs more of the domain half than its stores' data.
pub fn check_geometry_half(func: &Function) -> Result<(), Error> {
    match func.iter().any(|(_, inst)| is_coordinate(func, inst)) {
        true => {
            Err(unsupported("the geometry half depends on the domain half other than through LDS"))
        }
        false => Ok(()),
    }
}
