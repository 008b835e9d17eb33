//! ALU instructions from the opcode table, with operands that tempt the folder.

use std::sync::LazyLock;

use super::super::ISAS;
use super::super::assembler::INLINE_FLOATS;
use super::Generator;
use crate::front::amd::isa::{Encoding, Op, Row, Salu, Trait, Type, Valu, rows};
use crate::front::amd::reference::case::{Case, Modifiers, has_literal};
use crate::front::amd::reference::is_computed;

/// The rows of one ISA that a statement may pick from.
struct Menu {
    scalar: Vec<&'static Row>,
    vector: Vec<&'static Row>,
    compares: Vec<&'static Row>,
    /// Those that become a few operations, of which the folder knows identities.
    integer: Vec<&'static Row>,
    float: Vec<&'static Row>,
}

static MENUS: LazyLock<[Menu; 3]> = LazyLock::new(|| {
    use Valu::*;
    ISAS.map(|isa| {
        let all = |wanted: &dyn Fn(&Row) -> bool| {
            rows(isa).filter(|row| is_computed(row) && wanted(row)).collect()
        };
        let vector = |wanted: fn(Valu, Type) -> bool| {
            all(&|row| matches!(row.op, Op::Valu(op) if wanted(op, row.signature.result)))
        };
        Menu {
            scalar: all(&|row| matches!(row.op, Op::Salu(_)) && !row.mnemonic.contains("exec")),
            vector: vector(|op, ty| !matches!(op, Nop | Swap) && ty != Type::Mask),
            compares: vector(|op, _| {
                matches!(op, Compare { writes_exec: false, .. } | Class { writes_exec: false })
            }),
            integer: vector(|op, ty| {
                let is_logic = matches!(op, Mov | Not | Bitwise(_) | Bfe | Bfi | AndOr | ShlOr);
                let is_sum = matches!(op, IAdd | ISub | AddCarry | SubBorrow | IMin | IMax);
                let is_product = matches!(op, ShlRev | ShrRev | IMul | Mul24 | MulHi);
                (is_logic || is_sum || is_product)
                    && matches!(ty, Type::B32 | Type::U32 | Type::I32)
            }),
            float: vector(|op, ty| {
                let is_sum = matches!(op, FAdd | FSub | FMul | MulLegacy | Mad | Fma);
                let is_choice = matches!(op, FMin | FMax | FMed3 | Floor | Fract);
                (is_sum || is_choice) && ty == Type::F32 || matches!(op, Convert | PackRtz)
            }),
        }
    })
});

impl Generator {
    fn row(&mut self, list: fn(&Menu) -> &Vec<&'static Row>) -> &'static Row {
        let column = ISAS.iter().position(|&isa| isa == self.kind.isa).unwrap();
        self.dice.pick(list(&MENUS[column]))
    }

    /// The first of `dwords` registers.
    pub(super) fn vectors(&mut self, dwords: u8) -> String {
        format!("v{}", 1 + self.dice.below(9 - u32::from(dwords.max(1))))
    }

    /// A register that mostly holds an integer.
    pub(super) fn vector(&mut self) -> String {
        format!("v{}", self.register_for(Type::U32))
    }

    fn register_for(&mut self, ty: Type) -> u32 {
        let first = if ty.is_float() == self.dice.one_in(8) { 1 } else { 5 };
        let step = u32::from(ty.dwords());
        first + self.dice.below(4) / step * step
    }

    pub(super) fn scalar(&mut self) -> String {
        format!("s{}", 10 + self.dice.below(4))
    }

    fn constant(&mut self, ty: Type) -> i32 {
        self.last_constant = match self.dice.below(8) {
            _ if ty.is_float() => self.dice.value(Type::F32) as i32,
            0 | 1 => self.last_constant,
            2 => self.dice.pick(&[!self.last_constant, 32i32.wrapping_sub(self.last_constant)]),
            3 => self.dice.pick(&[0, 1, -1]),
            4 => self.dice.below(34) as i32,
            _ => self.dice.value(Type::U32) as i32,
        };
        self.last_constant
    }

    /// An instruction has one literal at most, so taking it clears `may_be_literal`.
    fn immediate(&mut self, ty: Type, may_be_literal: &mut bool) -> String {
        if ty.is_float() && !self.dice.one_in(3) {
            let float = self.dice.pick(&INLINE_FLOATS);
            return self.dice.pick(&["0", float, float]).into();
        }
        let constant = self.constant(ty);
        let fits =
            (-16..=64).contains(&constant) || ty.dwords() == 1 && std::mem::take(may_be_literal);
        if fits { constant } else { constant & 31 }.to_string()
    }

    fn scalar_source(&mut self, ty: Type, may_be_literal: &mut bool) -> String {
        let alignment = u32::from(ty.dwords()) - 1;
        match self.dice.below(16) {
            0..5 => format!("s{}", self.last_scalar & !alignment),
            5..11 => self.immediate(ty, may_be_literal),
            11 if self.is_stray() && ty.dwords() as u32 * 32 <= self.kind.lanes => self.any_mask(),
            12 if self.is_stray() && alignment == 0 => {
                self.dice.pick(&["scc", "vccz", "execz"]).into()
            }
            _ => format!("s{}", (10 + self.dice.below(4)) & !alignment),
        }
    }

    /// Scalar instructions, with the last result mixed into a vector register.
    pub(super) fn scalar_chain(&mut self) {
        // What a branch under a mask has left in SCC is not for a compiler's code to read.
        self.emit("s_bitcmp1_b32 s10, s13");
        (0..=self.dice.below(4)).for_each(|_| self.scalar_alu());
        let (dst, last) = (self.vector(), self.last_scalar);
        self.emit(format!("s_addc_u32 s48, s{last}, s{last}; s_xor_b32 s48, s48, s{}", last ^ 1));
        self.emit(format!("v_xor_b32 {dst}, s48, {dst}"));
    }

    fn scalar_alu(&mut self) {
        let row = self.row(|menu| &menu.scalar);
        let (signature, mut may_be_literal) = (row.signature, true);
        let dst = (10 + self.dice.below(4)) & !u32::from(signature.result.dwords() / 2);
        let mut operands = Vec::new();
        if row.encoding == Encoding::Sopk {
            operands = vec![format!("s{dst}"), self.constant(Type::U32).to_string()];
        } else {
            operands.extend((signature.result != Type::Void).then(|| format!("s{dst}")));
            for &ty in written_sources(row) {
                operands.push(self.scalar_source(ty, &mut may_be_literal));
            }
        }
        if !matches!(row.op, Op::Salu(Salu::Compare(_) | Salu::TestBit(_))) {
            self.last_scalar = dst;
        }
        self.emit(format!("{} {}", row.mnemonic, operands.join(", ")));
    }

    pub(super) fn any_vector_alu(&mut self) {
        let row = self.row(|menu| &menu.vector);
        self.vector_alu(row, "s60");
    }

    pub(super) fn integer_chain(&mut self) {
        for _ in 0..2 + self.dice.below(3) {
            let row = self.row(|menu| &menu.integer);
            self.vector_alu(row, "s60");
        }
    }

    pub(super) fn float_chain(&mut self) {
        for _ in 0..2 + self.dice.below(3) {
            let row = self.row(|menu| &menu.float);
            self.vector_alu(row, "s60");
        }
    }

    /// Any compare, or a plain one that may hold in no lane, some or all.
    pub(super) fn compare(&mut self, mask: &str) {
        if self.dice.one_in(3) {
            let row = self.row(|menu| &menu.compares);
            return self.vector_alu(row, mask);
        }
        let (value, bit, bound) = (self.vector(), self.dice.below(4), self.dice.below(9));
        let value = self.dice.pick(&[&value, &value, "v0"]);
        self.emit(format!("v_bfe_u32 v10, {value}, {bit}, 3; v_cmp_gt_u32 {mask}, {bound}, v10"));
    }

    /// Chooses by a compare, or by two that are joined.
    pub(super) fn select(&mut self) {
        self.compare("vcc");
        if self.dice.one_in(3) {
            let logic = self.dice.pick(&["and", "or", "xor", "andn2", "orn2", "nand", "xnor"]);
            self.compare("s62");
            self.emit(format!("s_{logic}_b# vcc, vcc, s62"));
        }
        let [a, b] = [(); 2].map(|()| match self.dice.one_in(2) {
            true => self.immediate(Type::U32, &mut false),
            false => self.vectors(1),
        });
        self.last_vector = 1 + self.dice.below(8);
        self.emit(format!("v_cndmask_b32 v{}, {a}, {b}, vcc", self.last_vector));
    }

    /// `mask` takes the outcome of a compare, or a carry.
    fn vector_alu(&mut self, row: &'static Row, mask: &str) {
        let signature = row.signature;
        let reads_mask = signature.sources[2] == Type::Mask || row.op == Op::Valu(Valu::DivFmas);
        if reads_mask && !(self.is_stray() && self.dice.one_in(2)) {
            self.compare("vcc");
        }
        let variants =
            self.dice.one_in(3).then(|| Case::modified(self.kind.isa, row, &mut self.dice));
        let modifiers =
            variants.filter(|all| !all.is_empty()).and_then(|all| self.dice.pick(&all).modifiers);
        let has_mask = signature.result == Type::Mask || signature.has(Trait::CarryOut);
        let is_long = modifiers.is_some()
            || has_mask && mask != "vcc"
            || matches!(row.encoding, Encoding::Vop3 | Encoding::Vop3p)
            || row.long_opcode(self.kind.isa).is_some() && self.dice.one_in(3);
        let sources = self.vector_sources(row, is_long, reads_mask);
        let mut operands = Vec::new();
        if signature.result != Type::Mask {
            self.last_vector = self.register_for(signature.result);
            operands.push(format!("v{}", self.last_vector));
        }
        operands.extend(has_mask.then(|| mask.to_owned()).into_iter().chain(sources));
        let fields = match modifiers.or(is_long.then(Modifiers::default)) {
            Some(Modifiers { neg, abs, op_sel, op_sel_hi, omod, clamp }) => format!(
                "neg:{neg} abs:{abs} op_sel:{op_sel} op_sel_hi:{op_sel_hi} omod:{omod} clamp:{}",
                u8::from(clamp)
            ),
            None if has_literal(row) => format!("literal:{}", self.dice.value(signature.result)),
            None => String::new(),
        };
        self.emit(format!("{} {} {fields}", row.mnemonic, operands.join(", ")));
    }

    /// As many scalars as the constant bus carries, at most.
    fn vector_sources(&mut self, row: &Row, is_long: bool, reads_mask: bool) -> Vec<String> {
        let is_wide = row.signature.result.dwords() > 1;
        let bus = 1 + usize::from(self.is_rdna() && !is_wide);
        let mut room = bus - usize::from(reads_mask || has_literal(row));
        let mut may_be_literal = (!is_long || self.is_rdna()) && !has_literal(row);
        let is_mix = matches!(row.op, Op::Valu(Valu::Mix { .. }));
        let source = |(at, &ty): (usize, &Type)| {
            let may_be_scalar = (is_long || at == 0) && ty != Type::B128;
            // The generations differ on what a constant gives a half.
            let may_be_constant = may_be_scalar && !is_mix && !ty.element().is_16_bit();
            let alignment = u32::from(ty.dwords().max(1)) - 1;
            match self.dice.below(16) {
                _ if ty == Type::Mask => "vcc".into(),
                0..5 if may_be_constant => {
                    let before = may_be_literal && room > 0;
                    let mut left = before;
                    let text = self.immediate(ty, &mut left);
                    if before && !left {
                        (room, may_be_literal) = (room - 1, false);
                    }
                    text
                }
                5 | 6 if may_be_scalar && room > 0 => {
                    room -= 1;
                    format!("s{}", (10 + self.dice.below(4)) & !alignment)
                }
                7 if alignment == 0 && !ty.is_float() => "v0".into(),
                8..13 if self.last_vector + alignment <= 8 => format!("v{}", self.last_vector),
                _ => format!("v{}", self.register_for(ty)),
            }
        };
        written_sources(row).iter().enumerate().map(source).collect()
    }

    /// A 32-bit operation on two registers or fewer, to which SDWA or DPP can be added.
    pub(super) fn short_instruction(&mut self) -> String {
        let is_plain = |row: &&Row| {
            matches!(row.encoding, Encoding::Vop1 | Encoding::Vop2)
                && !row.signature.has(Trait::CarryOut)
                && !row.mnemonic.contains("fed")
        };
        let row = std::iter::repeat_with(|| self.row(|menu| &menu.integer)).find(is_plain).unwrap();
        let operands: Vec<_> = (0..=row.signature.source_count()).map(|_| self.vector()).collect();
        format!("{} {}", row.mnemonic, operands.join(", "))
    }
}

/// The types of the sources that are neither the destination nor the opcode's own literal.
fn written_sources(row: &Row) -> &[Type] {
    let implied = row.signature.has(Trait::ReadsDst) || has_literal(row);
    &row.signature.sources[..row.signature.source_count() - usize::from(implied)]
}
