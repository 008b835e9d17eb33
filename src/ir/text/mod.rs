//! The text form of a function.
//!
//! ```text
//! setup group_size 64 1 1, lanes 64, shared_words 0, private_words 0, keep_f64
//! %4 = thread_id[0]
//! %6 = ult %4, 16  @0x8
//! if %6
//!     %8 = load.vec2[buffer0 coherent] true, %4  @0x10
//!     %9 = extract[1] %8
//! else
//! endif
//! %13 = merge %9, undef.b32
//! loop true
//!     %15 = param uniform 0u64, %17
//!     ...
//! ```
//!
//! A line is an opcode, its type where the table leaves that free, its immediate in brackets, its
//! operands less the markers, and its guest offset where that changes. `;` starts a comment.
//! `{}` prints each value's index; `{:#}` counts from 0, so that a snapshot stays stable.

#[cfg(test)]
mod parse;
#[cfg(test)]
mod parse_stage;
mod stage;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display, Formatter, Write};

use cranelift_entity::SecondaryMap;

use super::{
    Access, AtomicOp, Class, Function, Inst, Memory, Modes, Op, Port, Setup, Slot, Type, Value,
};

/// Deeper regions are not indented further, so that the text stays linear in size.
const MAX_INDENT: usize = 24;

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { func: self, names: SecondaryMap::new() };
        let lines = || self.iter().skip(1).filter(|(_, inst)| inst.op.class() != Class::Constant);
        for (count, (value, _)) in (0..).zip(lines().filter(|(_, inst)| inst.ty != Type::Void)) {
            printer.names[value] = f.alternate().then_some(count);
        }
        writeln!(f, "{}", self.setup)?;
        if self.setup.modes != Modes::Compute {
            writeln!(f, "stage {}", self.setup.modes)?;
        }
        self.varyings.inputs.iter().try_for_each(|input| writeln!(f, "declare input {input}"))?;
        self.varyings
            .outputs
            .iter()
            .try_for_each(|output| writeln!(f, "declare output {output}"))?;
        let (mut depth, mut offset) = (0usize, 0);
        for (value, inst) in lines() {
            let closes = matches!(inst.op, Op::Else | Op::EndIf | Op::Repeat);
            depth = depth.saturating_sub(closes.into());
            write!(f, "{:1$}", "", 4 * depth.min(MAX_INDENT))?;
            printer.instruction(f, value, inst)?;
            if std::mem::replace(&mut offset, self.offset(value)) != offset {
                write!(f, "  @{offset:#x}")?;
            }
            f.write_char('\n')?;
            depth += usize::from(inst.op.opens_region());
        }
        Ok(())
    }
}

struct Printer<'a> {
    func: &'a Function,
    /// The numbers that stand in for indices.
    names: SecondaryMap<Value, Option<u32>>,
}

impl Printer<'_> {
    fn instruction(&self, f: &mut Formatter<'_>, value: Value, inst: &Inst) -> fmt::Result {
        let op = inst.op;
        if inst.ty != Type::Void {
            self.operand(f, value)?;
            f.write_str(" = ")?;
        }
        f.write_str(op.name())?;
        if op.result() == Slot::Free && inst.ty != Type::Void {
            write!(f, ".{}", inst.ty)?;
        }
        if op.has_access() {
            let Access { memory, coherent, atomic } = Access::from_immediate(inst.imm);
            write!(f, "[{memory}{}", if coherent { " coherent" } else { "" })?;
            if op == Op::Atomic {
                write!(f, " {atomic}")?;
            }
            f.write_char(']')?;
        } else if op.names_input() || op.names_output() {
            let Port { entry, component } = Port::from_immediate(inst.imm);
            write!(f, "[{entry}.{component}]")?;
        } else if inst.imm != 0 && !op.opens_region() || counts_from_zero(op) {
            write!(f, "[{}]", Number(inst.imm))?;
        }
        if op == Op::Param && inst.uniform {
            f.write_str(" uniform")?;
        }
        let markers = op.operands().iter().filter(|&&slot| slot == Slot::Void).count();
        for (at, &operand) in inst.operands().iter().rev().skip(markers).rev().enumerate() {
            f.write_str(if at == 0 { " " } else { ", " })?;
            self.operand(f, operand)?;
        }
        Ok(())
    }

    fn operand(&self, f: &mut Formatter<'_>, value: Value) -> fmt::Result {
        match (self.func.insts.get(value), self.names[value]) {
            (Some(&Inst { op: Op::Undef, ty, .. }), _) => write!(f, "undef.{ty}"),
            (Some(&Inst { op: Op::Const, ty, imm, .. }), _) => match ty {
                Type::Bool => write!(f, "{}", imm != 0),
                Type::B64 => write!(f, "{}u64", Number(imm)),
                _ => write!(f, "{}", Number(imm)),
            },
            (_, Some(name)) => write!(f, "%{name}"),
            (_, None) => write!(f, "{value}"),
        }
    }
}

/// Whether an immediate of 0 is worth showing.
fn counts_from_zero(op: Op) -> bool {
    use Op::{Ballot, Extract, GroupCount, GroupId, ThreadId, UserData};
    matches!(op, Ballot | Extract | GroupCount | GroupId | ThreadId | UserData)
}

/// Decimal while it looks like a count, and hex when it looks like bits.
struct Number(u64);

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0 < 255 { write!(f, "{}", self.0) } else { write!(f, "{:#x}", self.0) }
    }
}

impl Display for Setup {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { group_size: [x, y, z], lanes, shared_words, private_words, .. } = self;
        write!(f, "setup group_size {x} {y} {z}, lanes {lanes}, ")?;
        write!(f, "shared_words {shared_words}, private_words {private_words}")?;
        f.write_str(if self.denormals.keep_f32 { ", keep_f32" } else { "" })?;
        f.write_str(if self.denormals.keep_f64 { ", keep_f64" } else { "" })?;
        f.write_str(if self.buffers_overlap { ", buffers_overlap" } else { "" })
    }
}

/// Writes a variant such as `CompareSwap` or `Buffer(2)` as `compareswap` or `buffer2`.
fn write_variant(f: &mut Formatter<'_>, variant: impl fmt::Debug) -> fmt::Result {
    f.write_str(&format!("{variant:?}").replace(['(', ')'], "").to_lowercase())
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_variant(f, self)
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_variant(f, self)
    }
}

impl Display for AtomicOp {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_variant(f, self)
    }
}
