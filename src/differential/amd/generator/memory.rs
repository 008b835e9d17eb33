//! Accesses to buffers, pointers and LDS, and the ways in which a shader comes by a descriptor.

use super::super::{INPUT_BYTES, INPUTS, RECORD_BYTES, RECORD_VIEWS};
use super::Generator;
use crate::front::amd::isa::{
    Access, Atomic, AtomicOp, Ds, Element, Encoding, Op, Row, Transfer, rows,
};

/// Where the 16 bytes of a record start that the program's end does not overwrite.
const SLOTS: u32 = 32;

/// The size of an access that the model knows.
fn size(access: Access) -> Option<u32> {
    match access {
        Access::Load(transfer) | Access::Store(transfer) => match transfer {
            Transfer { element: Element::UByte | Element::SByte, .. } => Some(1),
            Transfer { element: Element::UShort | Element::SShort, .. } => Some(2),
            Transfer { element: Element::Dword, count, .. } => Some(4 * u32::from(count)),
            Transfer { element: Element::Format, .. } => None,
        },
        Access::Atomic(Atomic { op, ty }) => (!ty.is_float() && op != AtomicOp::ConditionalSwap)
            .then_some(4 * u32::from(ty.dwords())),
        Access::Cache => None,
    }
}

fn access_of(row: &Row) -> Option<Access> {
    let dwords = |count| Transfer { element: Element::Dword, count, half: None };
    let access = match row.op {
        Op::Buffer(access) | Op::Flat(access) => access,
        Op::Ds(Ds::Read(transfer)) => Access::Load(transfer),
        Op::Ds(Ds::Write(transfer)) => Access::Store(transfer),
        Op::Ds(Ds::Read2(pair)) if pair.stride == 1 => Access::Load(dwords(pair.dwords)),
        Op::Ds(Ds::Write2(pair)) if pair.stride == 1 => Access::Store(dwords(pair.dwords)),
        Op::Ds(Ds::Atomic { atomic, .. }) => Access::Atomic(atomic),
        _ => return None,
    };
    size(access).map(|_| access)
}

type Wanted = fn(Access) -> bool;

const LOADS: Wanted = |access| matches!(access, Access::Load(_));
const STORES: Wanted = |access| matches!(access, Access::Store(_));
const ATOMICS: Wanted = |access| matches!(access, Access::Atomic(_));

impl Generator {
    /// A row, and the alignment of its access.
    fn memory_row(&mut self, encoding: Encoding, wanted: Wanted) -> (&'static Row, u32) {
        let rows = rows(self.kind.isa).filter(|row| row.encoding == encoding);
        let rows: Vec<_> = rows.filter(|row| access_of(row).is_some_and(wanted)).collect();
        let row = self.dice.pick(&rows);
        (row, access_of(row).and_then(size).unwrap().next_power_of_two())
    }

    fn any_memory_row(&mut self, encoding: Encoding) -> (&'static Row, u32) {
        let wanted = self.dice.pick(&[LOADS, LOADS, STORES, STORES, ATOMICS]);
        self.memory_row(encoding, wanted)
    }

    /// An aligned offset within 16 bytes.
    fn offset(&mut self, alignment: u32) -> u32 {
        self.dice.below(16) & !(alignment - 1)
    }

    pub(super) fn memory_access(&mut self) {
        match self.dice.below(24) {
            0..8 => self.own_record("s0"),
            8..11 => self.with_descriptor(INPUTS, RECORD_VIEWS, |g| g.own_record("s52")),
            11..16 => self.with_descriptor(0, INPUTS, Self::input),
            16 | 17 => self.shared_record(),
            18 => self.pointer(),
            19 if self.divergence == 0 => {
                let (dst, offset) = (self.scalar(), 16 * (INPUTS + RECORD_VIEWS));
                let offset = offset + self.dice.below(INPUT_BYTES / 4) * 4;
                self.emit(format!("s_load_dword {dst}, s4, null offset:{offset}"));
            }
            _ => self.indirect_operands(),
        }
    }

    /// Runs `access` with one of `count` descriptors of the table in `s[52:55]`.
    fn with_descriptor(&mut self, first: u32, count: u32, access: fn(&mut Self)) {
        let [one, other] = [(); 2].map(|()| 16 * (first + self.dice.below(count)));
        let load = |offset| format!("s_load_dwordx4 s52, s4, null offset:{offset}");
        let load_at = |index: &str| {
            format!(
                "s_and_b32 s48, {index}, {}; s_lshl_b32 s48, s48, 4; s_add_u32 s48, s48, {};\
                 s_load_dwordx4 s52, s4, s48",
                count - 1,
                16 * first
            )
        };
        let (number, end) = (self.scalar(), self.label());
        let test = format!("s_bitcmp1_b32 {number}, {}", self.dice.below(4));
        let text = match self.dice.below(8) {
            0 => load_at(&number),
            1 => format!("{}; {test}; s_cbranch_scc0 {end}; {}", load(one), load(other)),
            2 => format!(
                "{}; s_load_dwordx4 s56, s4, null offset:{other}; {test};\
                 s_cselect_b64 s52, s52, s56; s_cselect_b64 s54, s54, s58",
                load(one)
            ),
            3 => format!("{}; s_lshr_b32 s54, s54, 3; s_lshl_b32 s54, s54, 2", load(one)),
            4 if self.may_nest() => {
                self.emit(format!("{end}:"));
                return self.waterfall(|g| {
                    g.emit(load_at("s49"));
                    access(g);
                });
            }
            _ => load(one),
        };
        self.emit(format!("{text}; {end}:"));
        access(self);
    }

    /// A load at any offset, which is often out of range.
    fn input(&mut self) {
        let (index, data) = (self.vector(), self.vectors(4));
        if self.dice.one_in(4) {
            let offset = self.dice.below(INPUT_BYTES / 4) * 4;
            self.emit(format!("s_buffer_load_dwordx2 s50, s52, null offset:{offset}"));
            return self.emit(format!("v_xor_b32 {data}, s51, {data}"));
        }
        let (row, alignment) = self.memory_row(Encoding::Mubuf, LOADS);
        let (mask, offset) = ((INPUT_BYTES - 1) & !(alignment.min(4) - 1), self.offset(alignment));
        self.emit(format!("v_and_b32 v10, {mask}, {index}"));
        self.emit(format!("{} {data}, v10, s52, 0 offen:1 offset:{offset}", row.mnemonic));
    }

    fn own_record(&mut self, descriptor: &str) {
        let (row, alignment) = self.any_memory_row(Encoding::Mubuf);
        let (data, offset, glc) = (self.vectors(4), self.offset(alignment), self.dice.below(2));
        // In a group of one wave, a coherent load counts as a way to hear from other lanes.
        let glc = if access_of(row).is_some_and(LOADS) && !self.is_stray() { 0 } else { glc };
        let [offset, extra] = self.dice.pick(&[[SLOTS + offset, 0], [offset, SLOTS]]);
        let fields = format!("idxen:1 offset:{offset} glc:{glc}");
        self.emit(format!("{} {data}, v30, {descriptor}, {extra} {fields}", row.mnemonic));
    }

    /// All threads update the first record, with one operation for each word.
    fn shared_record(&mut self) {
        let names = ["add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor"];
        let (at, data) = (self.dice.below(names.len() as u32) as usize, self.vector());
        self.emit("v_mov_b32 v10, 0");
        self.emit(format!(
            "buffer_atomic_{} {data}, v10, s0, 0 idxen:1 offset:{}",
            names[at],
            4 * at
        ));
    }

    /// The thread's own record again, by its address.
    fn pointer(&mut self) {
        let has_base = self.is_rdna() && self.dice.one_in(2);
        let (row, alignment) =
            self.any_memory_row(if has_base { Encoding::Global } else { Encoding::Flat });
        let (dst, data, offset) = (self.vectors(4), self.vectors(4), self.offset(alignment));
        self.emit(format!("v_mad_u32_u24 v12, v30, {RECORD_BYTES}, {}", SLOTS + offset));
        self.emit("s_mov_b32 s50, s0; s_and_b32 s51, s1, 65535");
        if !has_base {
            self.emit("v_mad_u32_u24 v12, v12, 1, s50; v_mov_b32 v13, s51");
        }
        let glc = u32::from(access_of(row).is_some_and(ATOMICS)) & self.dice.word();
        let base = if has_base { "s50" } else { "null" };
        self.emit(format!("{} {dst}, v12, {data}, {base} glc:{glc}", row.mnemonic));
    }

    pub(super) fn lds_access(&mut self) {
        let (index, threads) = (self.vector(), self.kind.threads);
        let anywhere =
            format!("v_and_b32 v10, {}, {index}", 16 * (threads.next_power_of_two() - 1));
        match self.dice.below(8) {
            // Between barriers, all threads read, or else all update, whichever words they like.
            0 | 1 if self.divergence == 0 || self.is_stray() && self.dice.one_in(2) => {
                self.emit(format!("s_barrier; {anywhere}"));
                match self.dice.pick(&["", "", "", "add_u32", "max_i32", "xor_b32"]) {
                    "" => self.lds_instruction("v10", 0, LOADS),
                    name => self.emit(format!("ds_{name} v0, v10, {index}, v0")),
                }
                self.emit("s_barrier");
            }
            // Within a wave, lanes need no barrier.
            2..5 if self.is_stray() && self.dice.one_in(2) => {
                let (flip, wanted) =
                    (16 << self.dice.below(5), self.dice.pick(&[LOADS, STORES, ATOMICS]));
                let (text, further) = match self.dice.below(4) {
                    0 => (anywhere, 0),
                    1 => ("v_mov_b32 v10, v31".into(), 16),
                    _ => (format!("v_xor_b32 v10, {flip}, v31"), 0),
                };
                self.emit(text);
                self.lds_instruction("v10", further, wanted);
            }
            _ => {
                let wanted = self.dice.pick(&[LOADS, LOADS, STORES, STORES, ATOMICS]);
                self.lds_instruction("v31", 0, wanted);
            }
        }
    }

    /// An access within the 16 bytes that are `further` past `address`.
    fn lds_instruction(&mut self, address: &str, further: u32, wanted: Wanted) {
        let (row, alignment) = self.memory_row(Encoding::Ds, wanted);
        let [first, second] = [(); 2].map(|()| further + self.offset(alignment));
        let offset = match row.op {
            Op::Ds(Ds::Read2(_) | Ds::Write2(_)) => first / alignment + 256 * (second / alignment),
            _ => first,
        };
        let (dst, a, b) = (self.vectors(4), self.vectors(4), self.vectors(2));
        self.emit(format!("{} {dst}, {address}, {a}, {b} offset:{offset}", row.mnemonic));
    }
}
