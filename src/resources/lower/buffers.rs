//! Finds the site of an access whose descriptor the plan has traced.

use super::shape::Shape;
use super::site::{Backing, Site};
use super::{Request, Resources};
use crate::ir::{Access, Memory, Op, Space, Type, U32, Value};
use crate::resources::buffer::{BufferPlan, Derived, alignment};
use crate::resources::buffer_table::MIXED;
use crate::{BindingKind, BufferDescriptor, Feature};

/// How many storage buffers are left for the constants, the page table and the like.
const SPARE_BINDINGS: usize = 5;
/// The constants of an element of a table are its [`Derived`] words, then its descriptor.
const ROW_WORDS: u32 = 8;

/// What shader code knows of a buffer of the plan.
#[derive(Clone, Copy)]
pub struct View<'b> {
    /// The distance from the start of the binding to that of the buffer.
    residual: U32<'b>,
    size: U32<'b>,
    records: U32<'b>,
    scalar_size: U32<'b>,
    shape: Shape<'b>,
    is_scratch: bool,
    /// The device finds which words lie past its end.
    is_robust: bool,
}

/// A buffer of the plan, or one of a run of them.
#[derive(Clone, Copy)]
struct Choice<'b> {
    first: usize,
    count: usize,
    /// Which of the run it is, and where the overflow of the constants has its row.
    element: Option<(U32<'b>, U32<'b>)>,
}

impl<'b> Resources<'b> {
    /// Reads the constants of each buffer that is bound alone. Call it at the function's start.
    pub(super) fn make_views(&mut self) {
        let (b, plan) = (self.b, self.plan);
        let mut has_view: Vec<_> = self
            .trace
            .accessed
            .iter()
            .map(|&accessed| accessed || !self.stale.is_empty())
            .collect();
        plan.tables.iter().for_each(|table| has_view[table.buffers.clone()].fill(false));
        for (buffer, has_view) in plan.buffers.iter().zip(has_view) {
            let read = |this: &mut Self, word| this.binder.constant(b, buffer.slot(word));
            let view = has_view.then(|| self.view(buffer, read));
            self.views.push(view);
        }
    }

    pub(super) fn shape_words(&self, buffer: &BufferPlan) -> [u32; 2] {
        [0, 1].map(|at| if buffer.usage.vector { self.key.0[buffer.shape_at + at] } else { 0 })
    }

    fn view(
        &mut self,
        buffer: &BufferPlan,
        read: impl Fn(&mut Self, Derived) -> U32<'b>,
    ) -> View<'b> {
        let (b, isa, target, usage) = (self.b, self.plan.isa, self.target, buffer.usage);
        let words = self.shape_words(buffer);
        let descriptor = BufferDescriptor::new(isa, [0, words[0], 0, words[1]]);
        let (shape, is_scratch) =
            (Shape::from_key(b, isa, words), self.plan.is_scratch(descriptor));
        let mut derived =
            |word, needed: bool| if needed && !is_scratch { read(self, word) } else { b.lit(0) };
        View {
            residual: derived(Derived::Start, true) & (alignment(target) - 1),
            size: derived(Derived::Size, usage.vector),
            records: derived(
                Derived::Records,
                usage.vector && shape.checks_index.value != Value::FALSE,
            ),
            scalar_size: derived(Derived::ScalarSize, usage.scalar),
            shape,
            is_scratch,
            is_robust: target.robust_buffer_access2 && buffer.is_tight(descriptor),
        }
    }

    /// The site of an access to the buffer at `index` in the plan.
    pub(super) fn buffer_site(&mut self, index: usize, request: &Request<'b>) -> Site<'b> {
        let view = self.views[index].expect("the planner marks each buffer that is accessed");
        self.site(view, Choice { first: index, count: 1, element: None }, request)
    }

    /// The site of an access to the element of a table whose descriptor is at `offset`.
    pub(super) fn element_site(
        &mut self,
        table: usize,
        offset: U32<'b>,
        request: &Request<'b>,
    ) -> Site<'b> {
        let (plan, table) = (self.plan, &self.plan.tables[table]);
        let (first, buffers) = (table.buffers.start, &plan.buffers[table.buffers.clone()]);
        let element = match table.stride.is_power_of_two() {
            true => offset >> table.stride.ilog2(),
            false => offset.binary(Op::UDiv, table.stride),
        };
        let slots =
            buffers.iter().flat_map(|it| (0..4).map(|at| it.derived.plus(at)).chain(it.words));
        let row = element * ROW_WORDS + self.binder.array(buffers[0].derived, slots);
        let choice = Choice { first, count: buffers.len(), element: Some((element, row)) };

        if self.shape_words(&buffers[0])[0] & MIXED != 0 {
            let words = self.descriptor_words(choice);
            return Site::paged(words, Shape::decode(plan.isa, words[1], words[3]), request);
        }
        let derived = self.row_words(row);
        let view = self.view(&buffers[0], |_, word| derived[word as usize]);
        self.site(view, choice, request)
    }

    fn row_words(&mut self, index: U32<'b>) -> [U32<'b>; 4] {
        let (b, constants) = (self.b, self.binder.bind_once(BindingKind::Constants, false));
        let words = b.load(Access::new(constants), Type::Vec4, b.lit(true), index);
        [0, 1, 2, 3].map(|at| b.val(b.extract(words, at)))
    }

    fn descriptor_words(&mut self, choice: Choice<'b>) -> [U32<'b>; 4] {
        match choice.element {
            Some((_, row)) => self.row_words(row + 4),
            None => self.plan.buffers[choice.first].words.map(|slot| self.word(slot)),
        }
    }

    fn site(&mut self, view: View<'b>, choice: Choice<'b>, request: &Request<'b>) -> Site<'b> {
        let (b, space, shape) = (self.b, request.access.space, view.shape);
        if view.is_scratch && matches!(space, Space::Buffer | Space::IndexedBuffer) {
            // The scalar offset counts the bytes of the whole wave.
            let [offset, wave_offset] = [0, 1].map(|at| b.val::<u32>(b.extract(request.place, at)));
            let offset = offset + (wave_offset >> self.plan.lanes.ilog2());
            let site = Site::scratch(self.plan.isa, offset, self.plan.scratch_bytes);
            return site.with_format_of(&shape);
        }

        let is_scalar = space == Space::ScalarBuffer;
        let size = if is_scalar { view.scalar_size } else { view.size };
        let mut site = Site::buffer(shape, size, view.records, request);
        let escapes = site.may_escape();
        let prefers_pages =
            self.target.device_addresses && (escapes || self.pages_only || !self.can_bind(choice));
        if space == Space::Global || prefers_pages {
            return Site::paged(self.descriptor_words(choice), shape, request);
        }
        if escapes {
            site.shape.checks_bytes = b.lit(true);
            self.cut_short = true;
        }
        // Such a binding has no padding for an atomic that ends past the last record.
        if view.is_robust
            && request.op == Op::GuestAtomic
            && !site.is_within_record(request.bytes())
        {
            site.shape.checks_bytes = b.lit(true);
        }
        let usage = self.plan.buffers[choice.first].usage;
        // Scalar instructions may reach further than vector ones.
        let ends_with_binding = usage.scalar == is_scalar;
        // Past the end, an atomic gives any value, and lavapipe has a load see an earlier store.
        let reads_writes = usage.written && request.op != Op::GuestStore;
        if view.is_robust && ends_with_binding && !reads_writes {
            site = site.left_to_device(request.bytes()).unwrap_or(site);
        }
        let backing = Backing::Bound {
            memory: self.bind(choice),
            element: choice.element.map(|(element, _)| element),
            residual: if is_scalar { view.residual & !3 } else { view.residual },
        };
        Site { backing, ..site }
    }

    fn can_bind(&self, choice: Choice) -> bool {
        let needed = self.binder.len() + choice.count + SPARE_BINDINGS;
        self.bound[choice.first].is_some()
            || needed <= self.target.max_storage_buffers as usize
                && (choice.element.is_none() || self.target.supports(Feature::DescriptorIndexing))
    }

    fn bind(&mut self, choice: Choice) -> Memory {
        let (first, count) = (choice.first as u32, choice.count as u32);
        let kind = match choice.element {
            Some(_) => BindingKind::Buffers { first, count },
            None => BindingKind::Buffer { index: first },
        };
        let written = self.plan.buffers[choice.first].usage.written;
        *self.bound[choice.first].get_or_insert_with(|| self.binder.bind(kind, written))
    }
}
