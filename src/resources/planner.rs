//! Makes a shader's plan, and notes for each access where its descriptor comes from.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::buffer::{BufferPlan, Usage, may_straddle};
use super::buffer_table::BufferTable;
use super::images::{ImagePlanner, ImageSites};
use super::origin::Table;
use super::tape::Slot;
use super::tracer::{Derivation, Tracer};
use super::{Key, Plan};
use crate::front::amd::Source;
use crate::ir::{Class, Function, GuestAccess, Inst, Op, Payload, ScalarAccess, Space, Value};
use crate::{BufferDescriptor, Error, ErrorKind, Format, Phase, Program};

const ALL_WORDS: u8 = 0xf;
/// The most buffers, images and samplers of a plan, and the most words of its tape. Every draw
/// pays for each, and some passes compare each resource with the others.
const MAX_RESOURCES: usize = 1 << 12;
const MAX_TAPE_WORDS: usize = 1 << 18;

/// One of the things that a descriptor, or the address of a scalar load, can be.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub words: [Slot; 4],
    /// The index of the buffer, or the first slot of what is loaded.
    pub target: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Role {
    /// A bit for each of its words that shader code needs.
    needed: u8,
    /// A bit for each of its operands that only `resolve` needs.
    resolved: u8,
    /// It loads a descriptor from a table, and its last operand tells which.
    is_table_load: bool,
    candidate_count: u8,
    first_candidate: u32,
}

/// What the plan has taken over from the instructions of a lifted function.
#[derive(Debug)]
pub struct Trace {
    roles: Vec<Role>,
    candidates: Vec<Candidate>,
    /// For each buffer of the plan, whether shader code accesses it.
    pub(super) accessed: Vec<bool>,
    /// For an access to an element of a table of buffers, the table and the descriptor's load.
    pub(super) elements: FxHashMap<Value, (usize, Value)>,
    pub(super) images: ImageSites,
}

impl Trace {
    /// A bit for each word of a value that shader code needs.
    pub(super) fn needed(&self, value: Value) -> u8 {
        self.roles[value.index()].needed
    }

    /// There are none if the shader must work it out itself.
    pub(super) fn candidates(&self, access: Value) -> &[Candidate] {
        let role = self.roles[access.index()];
        &self.candidates[role.first_candidate as usize..][..role.candidate_count.into()]
    }

    /// Says that shader code needs a value, although no instruction may.
    pub(super) fn need(&mut self, value: Value) {
        self.roles[value.index()].needed = ALL_WORDS;
    }

    /// Says that the lowering of `user` ignores one of its operands.
    pub(super) fn resolve_operand(&mut self, user: Value, operand: usize) {
        self.roles[user.index()].resolved |= 1 << operand;
    }

    pub(super) fn is_table_load(&self, load: Value) -> bool {
        self.roles[load.index()].is_table_load
    }

    pub(super) fn add_table_load(&mut self, func: &Function, load: Value) {
        self.roles[load.index()].is_table_load = true;
        self.need(func[load].operands()[func[load].operands().len() - 1]);
    }

    fn add_candidate(&mut self, access: Value, candidate: Candidate) {
        let role = &mut self.roles[access.index()];
        role.first_candidate = self.candidates.len() as u32 - u32::from(role.candidate_count);
        role.candidate_count += 1;
        self.candidates.push(candidate);
    }

    /// Like dead-code removal, except that what the plan resolves is no use of a value.
    fn find_needed(&mut self, func: &Function) {
        for (value, inst) in func.iter().rev() {
            let Role { needed, resolved, .. } = self.roles[value.index()];
            let is_root = inst.op.class() == Class::Effect
                || matches!(inst.op, Op::If | Op::Loop | Op::Repeat);
            if needed == 0 && !is_root {
                continue;
            }
            let words = if inst.op == Op::Extract { 1 << inst.imm } else { ALL_WORDS };
            for (at, operand) in inst.operands().iter().enumerate() {
                self.roles[operand.index()].needed |=
                    if resolved >> at & 1 == 0 { words } else { 0 };
            }
            if matches!(
                inst.op,
                Op::ScalarBufferLoad | Op::GuestLoad | Op::GuestStore | Op::GuestAtomic
            ) {
                for at in 0..self.candidates(value).len() {
                    let buffer = self.candidates(value)[at].target;
                    self.accessed[buffer as usize] = true;
                }
            }
        }
    }
}

pub(super) struct Planner<'f> {
    pub tracer: Tracer<'f>,
    pub trace: Trace,
    /// The default key so far. Each resource appends the words that it needs.
    pub key: Vec<u32>,
    pub images: ImagePlanner,
    buffers: Vec<BufferPlan>,
    buffer_indices: FxHashMap<[Slot; 4], u32>,
    tables: Vec<BufferTable>,
    table_indices: FxHashMap<Table, usize>,
    /// The end of the outermost loop so far, in which a write may come before any load.
    loop_end: Value,
    /// Whether there was a write whose place is not known at draw time.
    untraced_write: bool,
}

/// Slices out of a lifted function what can be done once per draw. The function stays as it is.
pub fn plan(func: &Function, program: &Program, source: &Source) -> Result<(Plan, Trace), Error> {
    let roles = vec![Role::default(); func.len()];
    let mut planner = Planner {
        tracer: Tracer::new(func, program.user_data_count),
        trace: Trace {
            roles,
            candidates: Vec::new(),
            accessed: Vec::new(),
            elements: FxHashMap::default(),
            images: <_>::default(),
        },
        key: vec![Key::VERSION],
        images: <_>::default(),
        buffers: Vec::new(),
        buffer_indices: FxHashMap::default(),
        tables: Vec::new(),
        table_indices: FxHashMap::default(),
        loop_end: Value::ENTRY,
        untraced_write: false,
    };
    for (value, inst) in func.iter() {
        planner.tracer.visit(value, inst);
        planner.visit(value, inst);
        if matches!(inst.op.class(), Class::Read | Class::Effect) {
            planner.check_limits().map_err(|error| source.locate(error))?;
        }
    }
    Ok(planner.finish(program, source))
}

impl Planner<'_> {
    fn check_limits(&self) -> Result<(), Error> {
        let reason = if self.buffers.len() + self.images.len() > MAX_RESOURCES {
            format!("it uses over {MAX_RESOURCES} resources")
        } else if self.tracer.tape.initial.len() > MAX_TAPE_WORDS {
            format!("each draw would resolve over {MAX_TAPE_WORDS} words")
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Limit, Phase::Lift, reason))
    }

    #[inline]
    fn visit(&mut self, value: Value, inst: &Inst) {
        match inst.op {
            Op::ScalarLoad => self.flatten(value, inst),
            Op::ScalarBufferLoad => self.bind_buffer(value, 0, |usage| usage.scalar = true),
            Op::GuestLoad | Op::GuestStore | Op::GuestAtomic => self.guest_access(value, inst),
            Op::GuestImageRead | Op::GuestImageWrite => self.image_access(value, inst),
            Op::Loop if value > self.loop_end => self.enter_outer_loop(value, inst.closer()),
            Op::Fence if inst.imm == ScalarAccess::FENCE => {
                self.tracer.volatile |= self.untraced_write || value < self.loop_end;
            }
            // The backward sweep reaches a parameter after what it takes next.
            Op::Param if matches!(self.tracer.derivation(value), Derivation::Opaque) => {
                self.trace.need(inst.args[1]);
            }
            _ => {}
        }
    }

    fn enter_outer_loop(&mut self, header: Value, end: Value) {
        self.loop_end = end;
        let mut body = (header.index()..end.index()).map(|at| self.tracer.func[Value::new(at)].op);
        self.tracer.follows_write = self.tracer.follows_write
            || body.any(|op| matches!(op, Op::GuestStore | Op::GuestAtomic));
    }

    fn flatten(&mut self, load: Value, inst: &Inst) {
        if self.tracer.is_volatile(load) {
            return;
        }
        let Some(addresses) = self.tracer.candidates(inst.operands()) else { return };
        for address in &addresses {
            let words = [0, 1, 2, 2].map(|at| address[at]);
            let result = match self.tracer.is_known(load) {
                true => self.tracer.slot(load),
                false => self.tracer.record(load, words, false),
            };
            self.trace.add_candidate(load, Candidate { words, target: result.0 });
        }
        if addresses.len() == 1 {
            (0..3).for_each(|operand| self.trace.resolve_operand(load, operand));
        }
    }

    fn guest_access(&mut self, value: Value, inst: &Inst) {
        let GuestAccess { space, payload, .. } = GuestAccess::from_immediate(inst.imm);
        let writes = inst.op != Op::GuestLoad && space != Space::Scratch;
        if inst.args[1] != Value::ZERO {
            self.bind_buffer(value, 1, |usage| {
                usage.written |= writes && space != Space::Global;
                usage.scalar |= space == Space::ScalarBuffer;
                usage.vector |= space != Space::ScalarBuffer;
                usage.indexed |= space == Space::IndexedBuffer;
                usage.partial |= !matches!(payload, Payload::Words | Payload::Atomic(_));
                if let Payload::Formatted { format, .. } = payload {
                    usage.own_format |= format.is_none();
                    usage.small_components |=
                        format.and_then(Format::from_code).is_some_and(may_straddle);
                }
            });
        }
        self.tracer.follows_write |= writes;
        self.untraced_write |= writes
            && (space == Space::Global
                || self.trace.candidates(value).is_empty()
                    && !self.trace.elements.contains_key(&value));
    }

    fn bind_buffer(&mut self, access: Value, operand: usize, add_usage: impl Fn(&mut Usage)) {
        let func = self.tracer.func;
        let descriptor = func[access].args[operand];
        let candidates = self.tracer.vector_candidates(descriptor);
        for &words in &candidates {
            let target = *self.buffer_indices.entry(words).or_insert_with(|| {
                self.buffers.push(BufferPlan::new(words));
                self.buffers.len() as u32 - 1
            });
            add_usage(&mut self.buffers[target as usize].usage);
            self.trace.add_candidate(access, Candidate { words, target });
        }
        if candidates.len() == 1 {
            self.trace.resolve_operand(access, operand);
        } else if candidates.is_empty()
            && let Some((table, load)) = self.buffer_table(descriptor)
        {
            let buffers = &mut self.buffers[self.tables[table].buffers.clone()];
            buffers.iter_mut().for_each(|buffer| add_usage(&mut buffer.usage));
            self.trace.elements.insert(access, (table, load));
            self.trace.add_table_load(func, load);
            self.trace.resolve_operand(access, operand);
        }
    }

    /// The short table that a descriptor is an element of, and the load that reads it.
    fn buffer_table(&mut self, descriptor: Value) -> Option<(usize, Value)> {
        let (table, load) = self.tracer.vector_table(descriptor)?;
        if table.last_index >= BufferTable::MAX_LENGTH || self.tracer.is_volatile(load) {
            return None;
        }
        // Even for a table that is known, the tape must learn that a write may come first.
        let elements = (0..=table.last_index).map(|index| self.tracer.element(&table, index, load));
        let elements: SmallVec<[_; 8]> = elements.collect();
        let index = *self.table_indices.entry(table).or_insert_with(|| {
            let first = self.buffers.len();
            self.buffers.extend(elements.into_iter().map(BufferPlan::new));
            self.tables
                .push(BufferTable { buffers: first..self.buffers.len(), stride: table.stride });
            self.tables.len() - 1
        });
        Some((index, load))
    }

    fn finish(self, program: &Program, source: &Source) -> (Plan, Trace) {
        let Self { mut tracer, mut trace, mut key, mut buffers, tables, images, .. } = self;
        trace.accessed.resize(buffers.len(), false);
        trace.find_needed(tracer.func);

        let isa = program.isa;
        let mut followers =
            tables.iter().flat_map(|table| table.buffers.clone().skip(1)).peekable();
        for (index, buffer) in buffers.iter_mut().enumerate() {
            buffer.derived = tracer.reserve(4);
            // The elements of a table share one shape.
            if followers.next_if_eq(&index).is_none() && buffer.usage.vector {
                // What the shader builds from constants needs no guess.
                let guess = buffer.stand_in(isa).words();
                let words = [0, 1, 2, 3]
                    .map(|at| tracer.tape.constant(buffer.words[at]).unwrap_or(guess[at]));
                key.extend(buffer.shape(isa, BufferDescriptor::new(isa, words)));
            }
            buffer.shape_at = key.len().saturating_sub(2);
        }
        let tape = tracer.tape;
        let images = images.finish(isa, &tape, &mut key);
        let may_overwrite = buffers.iter().any(|buffer| buffer.usage.written)
            && tape.loads().any(|(_, load)| load.follows_write);
        let overwritten_at = may_overwrite.then_some(key.len());
        if may_overwrite {
            key.resize(key.len() + tape.loads().count().div_ceil(32), 0);
        }
        let plan = Plan {
            isa,
            stage: source.stage,
            hash: source.hash,
            lanes: program.wave_size.lanes(),
            scratch_bytes: program.scratch_bytes,
            guards: source.guards.clone(),
            tape,
            buffers,
            tables,
            images,
            default_key: Key(key),
            overwritten_at,
        };
        (plan, trace)
    }
}
