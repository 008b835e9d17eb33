//! Takes a patch's memory from the hull shader to the domain shader.
//!
//! A patch touches a few scattered places of [`PatchMemory`]. Each page that it writes gets a
//! slot, when it is compiled if the address is a constant, and otherwise when it runs. A table has
//! a byte for each page: its slot plus one. Control point n of the host's patch is slot n, followed
//! by the nth part of the table.

use smallvec::SmallVec;

use crate::ir::{
    self, Access, Bool, Builder, BuiltIn, Domain, Flow, Function, Inst, Lowering, Memory, Modes,
    Op, PatchMemory, Setup, Type, U32, Update, Value, Varying,
};
use crate::passes::sync::is_shared;
use crate::{Error, ErrorKind, NumericClass, Phase, TessellationPipeline};

/// The most control points that every device has.
pub const SLOTS: u32 = 32;
const PAGE_WORDS: u32 = 64;
const PAGE_SHIFT: u32 = PAGE_WORDS.ilog2();
const PAGES: u32 = PatchMemory::BYTES / 4 / PAGE_WORDS;
const TABLE_WORDS: u32 = PAGES / 4;
const _: () = assert!(TABLE_WORDS == 4 * SLOTS, "each control point has four words of the table");

const PRIVATE: Access = Access::new(Memory::Private);

const fn control_point() -> Varying {
    Varying::location(0, NumericClass::Uint, PAGE_WORDS as u8 + 4)
}

fn page_of(index: U32) -> U32 {
    index >> PAGE_SHIFT & (PAGES - 1)
}

/// Where a page's entry starts in its word of the table.
fn entry_shift(page: U32) -> U32 {
    (page & 3) << 3
}

/// The word at `index`, in a domain shader. One that the hull program did not write has any value.
pub fn read(index: U32) -> U32 {
    let (b, page) = (index.builder, page_of(index));
    let input = b.declare_input(control_point());
    let entries = b.read_input_word(input, page >> 4, (page >> 2 & 3) + PAGE_WORDS);
    let slot = ((entries >> entry_shift(page)) - 1) & (SLOTS - 1);
    b.read_input_word(input, slot, index & (PAGE_WORDS - 1))
}

/// Gives a hull shader, whose lanes are all in one invocation, its memory and its outputs.
pub fn publish(source: &Function, state: &TessellationPipeline) -> Result<Function, Error> {
    let (fixed, may_grow) = fixed_pages(source)?;
    let b = Builder::new(Setup { shared_words: 0, ..source.setup }, 4 * source.len());
    b.inherit_varyings(source);
    let slots = if may_grow { SLOTS } else { fixed.len() as u32 };
    let mut pager = Pager {
        b: &b,
        point: b.read_built_in(BuiltIn::InvocationId, 0),
        table: b.reserve_private(TABLE_WORDS),
        used: b.reserve_private(1),
        data: b.reserve_private(slots * PAGE_WORDS),
        slots,
        fixed,
    };
    pager.begin();
    ir::rewrite(source, &b, &mut pager)?;
    pager.write_control_point();
    pager.write_levels(state);
    Ok(b.finish())
}

fn words_of(func: &Function, access: &Inst) -> u32 {
    let ty = if access.op == Op::Store { func[access.args[2]].ty } else { access.ty };
    ty.word_count() as u32
}

/// The pages that constant addresses reach, the factors' first; and whether others are written.
fn fixed_pages(func: &Function) -> Result<(Vec<u32>, bool), Error> {
    let (mut pages, mut may_grow) = (vec![PatchMemory::FACTORS / 4 / PAGE_WORDS], false);
    for (value, inst) in func.iter().filter(|(_, inst)| is_shared(inst)) {
        let Some(first) = func.constant(inst.args[1]) else {
            may_grow |= inst.op != Op::Load;
            continue;
        };
        for index in [first, first + u64::from(words_of(func, inst)) - 1] {
            let page = index as u32 / PAGE_WORDS % PAGES;
            if !pages.contains(&page) {
                pages.push(page);
            }
        }
        if pages.len() > SLOTS as usize {
            let reason = format!("a patch takes more than {SLOTS} pages of {PAGE_WORDS} words");
            return Err(Error::new(ErrorKind::Limit, Phase::Compile, reason).at(func.offset(value)));
        }
    }
    Ok((pages, may_grow))
}

struct Pager<'b> {
    b: &'b Builder,
    /// The host's control point.
    point: U32<'b>,
    /// Where the table is in private memory, the number of slots that are taken, and the slots.
    table: u32,
    used: u32,
    data: u32,
    slots: u32,
    /// The pages of the first slots.
    fixed: Vec<u32>,
}

impl<'b> Pager<'b> {
    fn load(&self, ty: Type, index: U32<'b>) -> Value {
        self.b.load(PRIVATE, ty, self.b.lit(true), index)
    }

    fn word(&self, index: U32<'b>) -> U32<'b> {
        self.b.val(self.load(Type::B32, index))
    }

    /// A patch whose factors are never stored is dropped.
    fn begin(&self) {
        let b = self.b;
        let fill = |first: u32, words: &[u32]| {
            for (row, index) in words.chunks(4).zip((first..).step_by(4)) {
                let row: SmallVec<[_; 4]> = row.iter().map(|&word| b.lit(word).value).collect();
                b.store(PRIVATE, b.lit(true), b.lit(index), b.vector(&row));
            }
        };
        let mut table = [0; TABLE_WORDS as usize];
        for (&page, entry) in self.fixed.iter().zip(1u32..) {
            table[page as usize / 4] |= entry << (page % 4 * 8);
        }
        fill(self.table, &table);
        fill(self.used, &[self.fixed.len() as u32]);
        fill(self.data, &[0; 8]);
    }

    /// Where a word is in private memory. Where `writes` is true, its page gets a slot.
    fn locate(&self, index: U32<'b>, writes: Bool<'b>) -> U32<'b> {
        let (b, page) = (self.b, page_of(index));
        let first = (index & (PAGE_WORDS - 1)) + self.data;
        let constant = page.constant();
        if let Some(slot) = self.fixed.iter().position(|&page| Some(page.into()) == constant) {
            return first + slot as u32 * PAGE_WORDS;
        }
        let (place, shift) = ((page >> 2) + self.table, entry_shift(page));
        let entries = self.word(place);
        let entry = entries.field(shift, 8);
        let (is_new, next) = (writes & entry.eq(0), self.word(b.lit(self.used)) + 1);
        b.store(PRIVATE, is_new, b.lit(self.used), next.value);
        b.store(PRIVATE, is_new, place, entries.with_field(next, shift, 8).value);
        first + ((is_new.select::<u32>(next, entry) - 1).min(self.slots - 1) << PAGE_SHIFT)
    }

    fn access(&self, inst: &Inst) -> Value {
        let (b, [active, index, data, _]) = (self.b, inst.args);
        let (active, index) = (b.val::<bool>(active), b.val::<u32>(index));
        let writes = active & (inst.op != Op::Load);
        if inst.op == Op::Atomic {
            let update = Update::Native(Access::from_immediate(inst.imm).atomic);
            let (place, operands) = (self.locate(index, writes), &inst.operands()[2..]);
            return update.perform(Flow::Divergent, Memory::Private, active, place, operands);
        }
        let words = words_of(&b.func(), inst);
        let is_aligned = index.possible_bits() & (words.next_power_of_two() - 1) == 0;
        let piece = |ty, at: u32, data| match (inst.op, self.locate(index + at, writes)) {
            (Op::Load, place) => b.load(PRIVATE, ty, active, place),
            (_, place) => {
                b.store(PRIVATE, active, place, data);
                Value::ENTRY
            }
        };
        // A 64-bit load is the start of an atomic, which is aligned.
        if is_aligned || inst.ty == Type::B64 {
            return piece(inst.ty, 0, data);
        }
        let word = |at| if inst.op == Op::Store { b.extract(data, at as usize) } else { data };
        let pieces: SmallVec<[_; 4]> =
            (0..words).map(|at| piece(Type::B32, at, word(at))).collect();
        if inst.op == Op::Load { b.vector(&pieces) } else { Value::ENTRY }
    }

    fn write_control_point(&self) {
        let (b, point) = (self.b, self.point);
        let output = b.declare_output(control_point());
        let copy = |word: u32, from: U32<'b>| {
            b.write_output_of(output, word as u8, b.lit(true), point, self.load(Type::Vec4, from));
        };
        copy(PAGE_WORDS, (point << 2) + self.table);
        b.begin_if(point.lt(self.word(b.lit(self.used))).value);
        for word in (0..PAGE_WORDS).step_by(4) {
            copy(word, (point << PAGE_SHIFT) + (self.data + word));
        }
        b.begin_else();
        b.end_if();
    }

    /// A patch that has run out of slots is dropped. The ring has a line's segments first.
    fn write_levels(&self, state: &TessellationPipeline) {
        let b = self.b;
        let modes = b.func().setup.modes;
        let (outer, inner): (&[u32], &[u32]) = match modes {
            Modes::Hull(modes) if modes.domain == Some(Domain::Isolines) => (&[1, 0], &[]),
            Modes::Hull(modes) if modes.domain == Some(Domain::Triangles) => (&[0, 1, 2], &[3]),
            _ => (&[0, 1, 2, 3], &[4, 5]),
        };
        let fits = self.word(b.lit(self.used)).le(SLOTS);
        let [least, most] = [state.min_level, state.max_level].map(f32::from_bits);
        for (levels, factors) in
            [(BuiltIn::TessLevelOuter, outer), (BuiltIn::TessLevelInner, inner)]
        {
            let output = b.declare_output(Varying::built_in(levels));
            for (&factor, component) in factors.iter().zip(0..) {
                let index = self.data + u32::from(state.control_word) + factor;
                let level = self.word(b.lit(index)).cast::<f32>();
                let level = (fits & level.gt(0.0)).select::<f32>(level.max(least).min(most), 0.0);
                b.write_output(output, component, self.point.eq(0), level.value);
            }
        }
    }
}

impl Lowering for Pager<'_> {
    fn lower(&mut self, _value: Value, inst: &Inst) -> Result<Option<Value>, Error> {
        let is_seen_outside = match inst.op {
            _ if is_shared(inst) => return Ok(Some(self.access(inst))),
            Op::Store | Op::Atomic => Access::from_immediate(inst.imm).memory != Memory::Private,
            op => matches!(op, Op::ImageStore | Op::ImageAtomic),
        };
        Ok(is_seen_outside.then(|| {
            let mut args = inst.args;
            args[0] = (self.point.eq(0) & self.b.val::<bool>(args[0])).value;
            self.b.copy(inst, args)
        }))
    }
}
