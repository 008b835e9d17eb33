//! Turns accesses to guest memory into accesses to bindings, constants and device addresses.

mod any_format;
mod attributes;
mod binder;
mod buffers;
mod formatted;
mod images;
mod pages;
mod shape;
mod site;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::planner::Candidate;
use super::tape::Slot;
use super::{BindingKind, Key, Plan, Trace};
use crate::ir::{
    self, Access, Bool, Builder, Flow, Function, GuestAccess, Inst, Memory, Op, Payload,
    ScalarAccess, Space, Type, U32, Value,
};
use crate::note::Notes;
use crate::{Error, ErrorKind, Modes, NoteKind, Options, Phase, Shader, Target, VertexAttribute};
pub use binder::Binder;
use buffers::View;
use shape::Shape;
use site::Site;

/// One access, with its operands lowered.
#[derive(Clone, Copy)]
struct Request<'b> {
    op: Op,
    ty: Type,
    access: GuestAccess,
    active: Bool<'b>,
    base: Value,
    place: Value,
    data: Value,
}

impl<'b> Request<'b> {
    /// The size of the words that a load or a store moves.
    fn bytes(&self) -> u32 {
        let ty = if self.op == Op::GuestStore {
            self.active.builder.inst(self.data).ty
        } else {
            self.ty
        };
        4 * ty.word_count() as u32
    }

    /// What a store takes, with zeros after it.
    fn data_words(&self) -> [U32<'b>; 4] {
        let b = self.active.builder;
        let count = b.inst(self.data).ty.word_count();
        [0, 1, 2, 3].map(|at| if at < count { b.val(b.extract(self.data, at)) } else { b.lit(0) })
    }

    /// The result, from as many words as it has.
    fn gives(&self, words: [U32<'b>; 4]) -> Value {
        self.active.builder.vector(&words.map(|word| word.value)[..self.ty.word_count().max(1)])
    }

    fn gives_zeros(&self) -> Value {
        self.gives([self.active.builder.lit(0); 4])
    }
}

/// The lowering of a shader's resources, for one key and one host.
pub struct Resources<'b> {
    b: &'b Builder,
    /// The lifted function.
    source: &'b Function,
    plan: &'b Plan,
    trace: &'b Trace,
    target: &'b Target,
    scale: crate::ResolutionScale,
    flow: Flow,
    pub binder: Binder,
    /// See [`Plan::stale_slots`].
    stale: Vec<bool>,
    key: &'b Key,
    /// The offset of each scalar load that reads a descriptor from a table.
    table_offsets: FxHashMap<Value, Value>,
    /// For each buffer of the plan, like `bound`.
    views: Vec<Option<View<'b>>>,
    bound: Vec<Option<Memory>>,
    /// Set by an access that is checked more strictly than the hardware would.
    cut_short: bool,
    /// The host's vertex inputs so far, if it wants any.
    attributes: Option<Vec<VertexAttribute>>,
    /// Whether no buffer may have a binding of its own.
    pages_only: bool,
}

impl<'b> Resources<'b> {
    /// Call it at the start of the function.
    pub fn new(
        b: &'b Builder,
        shader: &'b Shader,
        key: &'b Key,
        options: &'b Options,
        flow: Flow,
    ) -> Result<Self, Error> {
        let plan = &shader.plan;
        if key.0.len() != plan.default_key.0.len() || !key.is_current() {
            let reason = "the key is not one that this shader's plan has resolved";
            return Err(Error::new(ErrorKind::Invalid, Phase::Compile, reason));
        }
        let wants_attributes =
            options.pipeline.vertex.host_inputs && b.func().setup.modes == Modes::Vertex;
        let mut resources = Self {
            b,
            source: &shader.func,
            plan,
            trace: &shader.trace,
            target: &options.target,
            scale: options.scale,
            flow,
            binder: Binder::new(options, plan.tape.initial.len())?,
            stale: plan.stale_slots(key),
            key,
            table_offsets: FxHashMap::default(),
            views: Vec::with_capacity(plan.buffers.len()),
            bound: vec![None; plan.buffers.len()],
            cut_short: false,
            attributes: wants_attributes.then(Vec::new),
            pages_only: options.portable.aliased && options.target.api != crate::Api::Vulkan,
        };
        resources.make_views();
        Ok(resources)
    }

    /// Gives the bindings so far, to which later passes may add, and the vertex inputs.
    pub fn finish(self) -> (Binder, Vec<VertexAttribute>) {
        (self.binder, self.attributes.unwrap_or_default())
    }

    /// The replacement of an instruction, if it is one of those that concern resources.
    #[inline]
    pub fn lower(
        &mut self,
        value: Value,
        inst: &Inst,
        notes: &mut Notes,
    ) -> Result<Option<Value>, Error> {
        let b = self.b;
        if matches!(inst.op, Op::ScalarLoad | Op::ScalarBufferLoad)
            && self.trace.is_table_load(value)
        {
            self.table_offsets.insert(value, inst.operands()[inst.operands().len() - 1]);
        }
        let lowered = match inst.op {
            Op::GuestImageRead | Op::GuestImageWrite => {
                return self.image_access(value, inst, notes).map(Some);
            }
            Op::UserData => self.flattened(value, Slot(inst.imm as u32), inst.ty),
            Op::ScalarLoad | Op::ScalarBufferLoad if self.needed(value) == 0 => {
                b.vector(&[Value::ZERO; 4][..inst.ty.word_count()])
            }
            Op::ScalarLoad => self.scalar_load(value, inst),
            Op::ScalarBufferLoad => self.scalar_buffer_load(value, inst),
            Op::GuestLoad | Op::GuestStore | Op::GuestAtomic => {
                let [active, base, place, data] = inst.args;
                let (access, active) =
                    (GuestAccess::from_immediate(inst.imm), b.val(b.resolve(active)));
                self.access(
                    value,
                    &Request { op: inst.op, ty: inst.ty, access, active, base, place, data },
                )
            }
            Op::Load | Op::Store | Op::Atomic => return Ok(self.lower_gds(inst)),
            _ => return Ok(None),
        };
        if std::mem::take(&mut self.cut_short) {
            notes.add(NoteKind::BufferEndsAtRecords, Some(self.source.offset(value)));
        }
        Ok(Some(lowered))
    }

    fn needed(&self, value: Value) -> u8 {
        if self.stale.is_empty() { self.trace.needed(value) } else { u8::MAX }
    }

    fn is_stale(&self, slots: &[Slot]) -> bool {
        !self.stale.is_empty() && slots.iter().any(|slot| self.stale[slot.index()])
    }

    /// A word of the tape.
    pub(super) fn word(&mut self, slot: Slot) -> U32<'b> {
        match self.plan.tape.constant(slot) {
            Some(bits) => self.b.lit(bits),
            None => self.binder.constant(self.b, slot),
        }
    }

    /// The words of `value` that are needed, from the constants at `first`.
    fn flattened(&mut self, value: Value, first: Slot, ty: Type) -> Value {
        let needed = self.needed(value);
        let mut words = [Value::ZERO; 4];
        for at in (0..ty.word_count()).filter(|at| needed >> at & 1 != 0) {
            words[at] = self.binder.constant(self.b, first.plus(at)).value;
        }
        self.b.vector(&words[..ty.word_count()])
    }

    /// For each of some candidates, whether it is the first one that `words` equal.
    pub(super) fn choose(
        &mut self,
        words: &[Value],
        candidates: &[impl AsRef<[Slot]>],
    ) -> SmallVec<[Bool<'b>; 8]> {
        let b = self.b;
        let mut left = b.lit(true);
        let mut chosen = SmallVec::new();
        for (at, candidate) in candidates.iter().enumerate() {
            let mut matches = left;
            for (place, (&word, &slot)) in words.iter().zip(candidate.as_ref()).enumerate() {
                if candidates[at + 1..].iter().any(|later| later.as_ref()[place] != slot) {
                    matches = matches & self.word(slot).eq(b.val(word));
                }
            }
            chosen.push(matches);
            left = left & !matches;
        }
        chosen
    }

    /// What `each` gives for the candidate that `words` equal.
    fn select_candidate(
        &mut self,
        words: &[Value],
        candidates: &[Candidate],
        mut each: impl FnMut(&mut Self, &Candidate, Bool<'b>) -> Value,
    ) -> Value {
        let chosen = self.choose(words, candidates);
        let mut result = None;
        for (candidate, &chosen) in candidates.iter().zip(&chosen) {
            let value = each(self, candidate, chosen);
            result = Some(result.map_or(value, |others| select_words(chosen, value, others)));
        }
        result.unwrap_or(Value::ZERO)
    }

    fn scalar_load(&mut self, value: Value, inst: &Inst) -> Value {
        let b = self.b;
        let candidates = self.trace.candidates(value);
        if !candidates.is_empty()
            && !candidates.iter().any(|load| self.is_stale(&[Slot(load.target)]))
        {
            return self.select_candidate(inst.operands(), candidates, |this, load, _| {
                this.flattened(value, Slot(load.target), inst.ty)
            });
        }
        let ScalarAccess { offset: displacement, coherent } =
            ScalarAccess::from_immediate(inst.imm);
        let [low, high, offset] = [0, 1, 2].map(|at| b.val::<u32>(inst.args[at]));
        let base = ir::displace_address([low & !3, high], displacement);
        let address = ir::offset_address(base, offset & !3);
        let site = Site { is_scalar: true, ..Site::global(self.plan.isa, address, coherent) };
        self.load_words(&site, b.lit(true), inst.ty)
    }

    fn scalar_buffer_load(&mut self, value: Value, inst: &Inst) -> Value {
        let b = self.b;
        let ScalarAccess { offset, coherent } = ScalarAccess::from_immediate(inst.imm);
        let access = GuestAccess { space: Space::ScalarBuffer, payload: Payload::Words, coherent };
        let place = ((b.val::<u32>(inst.args[1]) & !3) + offset as u32).value;
        let (active, base, data) = (b.lit(true), inst.args[0], Value::ZERO);
        self.access(
            value,
            &Request { op: Op::GuestLoad, ty: inst.ty, access, active, base, place, data },
        )
    }

    fn access(&mut self, value: Value, request: &Request<'b>) -> Value {
        let b = self.b;
        let candidates = self.trace.candidates(value);
        let unwanted = request.op == Op::GuestLoad && self.needed(value) == 0;
        if unwanted || request.active.value == Value::FALSE {
            return request.gives_zeros();
        }
        if let Some(&(table, load)) = self.trace.elements.get(&value)
            && !self.plan.buffers[self.plan.tables[table].buffers.clone()]
                .iter()
                .any(|it| self.is_stale(&it.words))
        {
            let site = self.element_site(table, b.val(self.table_offsets[&load]), request);
            return self.transfer(&site, request);
        }
        if candidates.is_empty() || candidates.iter().any(|buffer| self.is_stale(&buffer.words)) {
            let site = self.untraced_site(request);
            return self.transfer(&site, request);
        }
        if let [only] = candidates {
            return self.read_attribute(only.target as usize, request).unwrap_or_else(|| {
                let site = self.buffer_site(only.target as usize, request);
                self.transfer(&site, request)
            });
        }
        let words = [0, 1, 2, 3].map(|at| b.extract(request.base, at));
        self.select_candidate(&words, candidates, |this, candidate, chosen| {
            let site = this.buffer_site(candidate.target as usize, request);
            this.transfer(&site, &Request { active: request.active & chosen, ..*request })
        })
    }

    /// The site of an access that has no descriptor, or one that only the shader knows.
    fn untraced_site(&self, request: &Request<'b>) -> Site<'b> {
        let (b, isa) = (self.b, self.plan.isa);
        let GuestAccess { space, coherent, .. } = request.access;
        if space == Space::Scratch {
            return Site::scratch(isa, b.val(request.place), self.plan.scratch_bytes);
        }
        let words = [0, 1, 2, 3].map(|at| b.val::<u32>(b.extract(request.base, at)));
        match space {
            Space::Global if request.base == Value::ZERO => {
                Site::global(isa, address_of(request), coherent)
            }
            _ => Site::paged(words, Shape::decode(isa, words[1], words[3]), request),
        }
    }

    /// Makes an access. Gives what a load or an atomic read.
    fn transfer(&mut self, site: &Site<'b>, request: &Request<'b>) -> Value {
        let Request { op, ty, active, data, .. } = *request;
        match (op, request.access.payload) {
            (_, Payload::Formatted { format, d16 }) => {
                self.transfer_formatted(site, request, format, d16)
            }
            (Op::GuestLoad, Payload::Words) => self.load_words(site, active, ty),
            (Op::GuestLoad, part) => self.load_part(site, active, part),
            (_, Payload::Atomic(update)) => {
                let cell = self.cell(&site.aligned(ty), active, 4 * ty.word_count() as u32, true);
                cell.update(self.flow, update, ty, data)
            }
            (_, payload) => {
                self.store(site, active, payload, data);
                Value::ZERO
            }
        }
    }

    /// Moves an access to the global data share to its buffer.
    fn lower_gds(&mut self, inst: &Inst) -> Option<Value> {
        let access = Access::from_immediate(inst.imm);
        (access.memory == Memory::Gds).then(|| {
            let access = Access { memory: self.gds(), coherent: true, ..access };
            self.b.emit(inst.op, inst.ty, inst.operands(), access.to_immediate())
        })
    }

    pub fn gds(&mut self) -> Memory {
        self.binder.bind_once(BindingKind::Gds, true)
    }
}

impl AsRef<[Slot]> for Candidate {
    fn as_ref(&self) -> &[Slot] {
        &self.words
    }
}

/// The place of an access in [`Space::Global`].
fn address_of<'b>(request: &Request<'b>) -> [U32<'b>; 2] {
    let b = request.active.builder;
    [0, 1].map(|at| b.val(b.extract(request.place, at)))
}

/// Runs `body` for each index below `count`, in a loop, which keeps a rare path short. Gives the
/// word that each round gave. If those are `uniform`, a wave may still branch on them.
fn for_each_word<'b>(
    b: &'b Builder,
    count: u32,
    uniform: bool,
    body: impl FnOnce(U32<'b>) -> U32<'b>,
) -> [U32<'b>; 4] {
    b.begin_loop(Value::TRUE);
    let at = b.val::<u32>(b.param(Value::ZERO, true, 0));
    let carried = [(); 3].map(|()| b.param(Value::ZERO, uniform, 0));
    let word = body(at);
    // The words move down a place in each round, so the last one ends at the top.
    let words = [carried[0], carried[1], carried[2], word.value];
    for (&param, &next) in carried.iter().zip(&words[1..]) {
        b.set_next(param, next);
    }
    b.set_next(at.value, (at + 1).value);
    let repeat = b.end_loop(at.lt(count - 1).value);
    let exit = |at: usize| words.get(at + 4 - count as usize).map(|&word| b.exit(repeat, word));
    [0, 1, 2, 3].map(|at| b.val(exit(at).unwrap_or(Value::ZERO)))
}

/// A `select` of vectors.
fn select_words(condition: Bool, then: Value, otherwise: Value) -> Value {
    let b = condition.builder;
    let count = b.inst(then).ty.word_count();
    let mut words = [Value::ZERO; 4];
    for (at, word) in words[..count].iter_mut().enumerate() {
        *word = b.op(Op::Select, &[condition.value, b.extract(then, at), b.extract(otherwise, at)]);
    }
    b.vector(&words[..count])
}
