//! Checks the rules that the documentation of [`ir`](super) and [`Op`] lays down.

use cranelift_entity::EntityRef;

use super::{Access, AtomicOp, Class, Function, Inst, Level, Memory, Op, Slot, Type, Value};

/// The first instruction that breaks a rule.
#[derive(Debug, thiserror::Error)]
#[error("{value}: {reason}")]
pub struct Flaw {
    pub value: Value,
    pub reason: String,
}

macro_rules! ensure {
    ($condition:expr, $($reason:tt)+) => {
        if !$condition {
            return Err(format!($($reason)+));
        }
    };
}

/// Checks types, visibility and structure. At [`Level::Host`], guest operations are flaws too.
pub fn verify(func: &Function, level: Level) -> Result<(), Flaw> {
    let mut walk = Walk { func, level, region: Value::ENTRY, here: Value::ENTRY, marker: None };
    for (value, inst) in func.iter().skip(1) {
        walk.here = value;
        walk.check(inst)
            .map_err(|reason| Flaw { value, reason: format!("`{}` {reason}", inst.op.name()) })?;
    }
    match walk.region {
        Value::ENTRY => Ok(()),
        value => Err(Flaw { value, reason: "the region is never closed".into() }),
    }
}

struct Walk<'a> {
    func: &'a Function,
    level: Level,
    region: Value,
    here: Value,
    /// The last marker, while only its merges, params or exits have followed it.
    marker: Option<Value>,
}

impl Walk<'_> {
    fn check(&mut self, inst: &Inst) -> Result<(), String> {
        let mut types = [Type::Void; 4];
        for (ty, &operand) in types.iter_mut().zip(inst.operands()) {
            ensure!(operand.index() < self.func.len(), "uses {operand}, which does not exist");
            *ty = self.func[operand].ty;
        }
        check_signature(inst.op, inst.ty, &types[..inst.operands().len()], inst.imm)?;
        super::stage::check(self.func, inst)?;
        let in_gds = inst.op.has_access() && Access::from_immediate(inst.imm).memory == Memory::Gds;
        let is_guest = inst.op.level() == Level::Guest || in_gds;
        ensure!(!is_guest || self.level == Level::Guest, "was not lowered");

        let home = match inst.op.class() {
            Class::Constant => {
                self.marker.take_if(|marker| self.func[*marker].op == Op::Loop);
                Value::ENTRY
            }
            Class::Control => self.check_control(inst)?,
            _ => {
                self.marker = None;
                inst.operands().iter().try_for_each(|&operand| self.check_visible(operand))?;
                self.region
            }
        };
        ensure!(inst.region == home, "lies in region {home}, but says {}", inst.region);
        Ok(())
    }

    /// Gives the region that the instruction lies in.
    fn check_control(&mut self, inst: &Inst) -> Result<Value, String> {
        let (func, [a, b, c, _]) = (self.func, inst.args);
        match inst.op {
            Op::If | Op::Loop => self.check_visible(a)?,
            Op::Else => self.close(a, Op::If)?,
            Op::EndIf => self.close(a, Op::Else)?,
            Op::Repeat => {
                self.check_visible(a)?;
                self.close(b, Op::Loop)?;
            }
            Op::Merge => {
                self.check_follows(c, Op::EndIf)?;
                self.check_leaves(a, func.branch_of(inst))?;
                self.check_leaves(b, func[c].args[0])?;
            }
            Op::Param => {
                self.check_follows(self.region, Op::Loop)?;
                self.check_visible_at(a, self.region)?;
                self.check_leaves(b, self.region)?;
            }
            Op::Exit => {
                self.check_follows(b, Op::Repeat)?;
                self.check_leaves(a, func[b].args[1])?;
            }
            _ => return Err("must be the first instruction".into()),
        }
        let home = self.region;
        if inst.ty == Type::Void {
            self.marker = Some(self.here);
        }
        if inst.op.opens_region() {
            ensure!(inst.closer() > self.here, "is never closed");
            self.region = self.here;
        }
        Ok(home)
    }

    fn close(&mut self, opener: Value, op: Op) -> Result<(), String> {
        let inst = &self.func[opener];
        ensure!(opener == self.region && inst.op == op, "does not close an open `{}`", op.name());
        ensure!(inst.closer() == self.here, "closes {opener}, which names another closer");
        self.region = inst.region;
        Ok(())
    }

    fn check_follows(&self, marker: Value, op: Op) -> Result<(), String> {
        let follows = self.marker == Some(marker) && self.func[marker].op == op;
        ensure!(follows, "does not come right after its `{}`", op.name());
        Ok(())
    }

    fn check_visible(&self, value: Value) -> Result<(), String> {
        self.check_visible_at(value, self.here)
    }

    /// Checks that a value is visible at the end of a region.
    fn check_leaves(&self, value: Value, region: Value) -> Result<(), String> {
        self.check_visible_at(value, self.func[region].closer())
    }

    /// A region reaches up to its closer, as the operands of that marker see it.
    fn check_visible_at(&self, value: Value, place: Value) -> Result<(), String> {
        let inst = &self.func[value];
        if inst.op.class() == Class::Constant {
            return Ok(());
        }
        ensure!(value < place, "uses {value} before its definition");
        let is_open = inst.region == Value::ENTRY || place <= self.func[inst.region].closer();
        ensure!(is_open, "uses {value} outside its region");
        Ok(())
    }
}

/// Checks an instruction's types against the opcode table, and its immediate against them.
pub(super) fn check_signature(op: Op, ty: Type, types: &[Type], imm: u64) -> Result<(), String> {
    let slots = op.operands();
    let (slots, fits) = match slots.strip_suffix(&[Slot::Rest]) {
        Some(fixed) => (fixed, (fixed.len()..=4).contains(&types.len())),
        None => (slots, slots.len() == types.len()),
    };
    ensure!(fits, "cannot take {} operands", types.len());

    let mut generic = None;
    let mut admits = |slot: Slot, ty: Type| match (slot, ty) {
        (Slot::N | Slot::T, Type::B32 | Type::B64) | (Slot::T, Type::Bool) => {
            *generic.get_or_insert(ty) == ty
        }
        (Slot::Void, Type::Void) | (Slot::Bool, Type::Bool) | (Slot::Tuple, Type::Tuple) => true,
        (Slot::B32, Type::B32) | (Slot::B64, Type::B64) => true,
        (Slot::Free | Slot::Rest, _) => ty != Type::Void,
        _ => false,
    };
    let slots = slots.iter().copied().chain(std::iter::repeat(Slot::Rest));
    for (number, (slot, &ty)) in (1..).zip(slots.zip(types)) {
        ensure!(admits(slot, ty), "cannot take {ty} as operand {number}");
    }
    let gives_nothing = op.result() == Slot::Free && op.class() == Class::Effect;
    ensure!(admits(op.result(), ty) || gives_nothing && ty == Type::Void, "cannot give {ty}");

    match op {
        Op::Const => {
            let is_scalar = matches!(ty, Type::Bool | Type::B32 | Type::B64);
            ensure!(is_scalar && imm & !ty.mask() == 0, "{imm:#x} is not a {ty}");
        }
        Op::Vector => {
            let is_whole = types.len() > 1 && ty == Type::words(types.len());
            ensure!(is_whole && types.iter().all(|&ty| ty == Type::B32), "needs a b32 per word");
        }
        Op::Extract => {
            let is_vector = matches!(types[0], Type::Vec2 | Type::Vec3 | Type::Vec4);
            let has_word = is_vector && imm < types[0].word_count() as u64;
            ensure!(has_word, "finds no word {imm} in {}", types[0]);
        }
        Op::GroupId | Op::GroupCount | Op::ThreadId => ensure!(imm < 3, "has no axis {imm}"),
        Op::Ballot => ensure!(imm < 4, "has no word {imm}"),
        _ if op.has_access() => check_access(op, ty, types, Access::from_immediate(imm))?,
        _ => {}
    }
    Ok(())
}

fn check_access(op: Op, ty: Type, types: &[Type], access: Access) -> Result<(), String> {
    let index = match access.memory {
        Memory::Device => Type::B64,
        Memory::Buffer(_) if types[1] == Type::B64 => Type::B64,
        _ => Type::B32,
    };
    ensure!(types[1] == index, "needs a {index} index into {}", access.memory);
    let data = if op == Op::Store { types[2] } else { ty };
    ensure!(data.word_count() > 0, "cannot move {data}");
    ensure!(op == Op::Load || access.memory != Memory::PushConstants, "writes push constants");
    if op == Op::Atomic {
        let count = 1 + usize::from(access.atomic == AtomicOp::CompareSwap);
        ensure!(matches!(ty, Type::B32 | Type::B64), "cannot work on {ty}");
        ensure!(types[2..] == [ty; 2][..count], "needs {count} {ty} after the index");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Setup};

    fn flaw(level: Level, build: impl FnOnce(&Builder, Value, Value)) -> String {
        let b = Builder::new(Setup::default(), 0);
        let lane = b.input::<u32>(Op::LaneId, 0);
        build(&b, lane.value, lane.eq(0).value);
        verify(&b.finish(), level).unwrap_err().reason
    }

    #[test]
    fn types_follow_the_table() {
        let mixed = flaw(Level::Guest, |b, word, _| {
            b.op(Op::IAdd, &[word, b.op(Op::Join, &[word, word])]);
        });
        assert_eq!(mixed, "`iadd` cannot take b64 as operand 2");
        let narrow = flaw(Level::Guest, |b, word, active| {
            b.emit(
                Op::Load,
                Type::B32,
                &[active, word],
                Access::new(Memory::Device).to_immediate(),
            );
        });
        assert_eq!(narrow, "`load` needs a b64 index into device");
    }

    #[test]
    fn values_stay_in_their_region() {
        let from_arm = |use_it: fn(&Builder, Value, Value) -> Value| {
            flaw(Level::Guest, |b, word, condition| {
                b.begin_if(condition);
                let inner = b.op(Op::Not, &[word]);
                b.begin_else();
                use_it(b, b.end_if(), inner);
            })
        };
        let plain = from_arm(|b, _, inner| b.op(Op::BitCount, &[inner]));
        assert_eq!(plain, "`bit_count` uses %7 outside its region");
        let wrong_arm = from_arm(|b, end, inner| b.merge(end, Value::ZERO, inner));
        assert_eq!(wrong_arm, "`merge` uses %7 outside its region");
    }

    #[test]
    fn markers_keep_their_order() {
        let open = flaw(Level::Guest, |b, _, condition| b.begin_if(condition));
        assert_eq!(open, "`if` is never closed");
        let late = flaw(Level::Guest, |b, _, condition| {
            b.begin_loop(Value::TRUE);
            b.param(b.constant(Type::B32, 7), true, 0);
            b.end_loop(condition);
        });
        assert_eq!(late, "`param` does not come right after its `loop`");
    }

    #[test]
    fn a_back_end_gets_no_guest_operation() {
        let guest = flaw(Level::Host, |b, _, _| {
            b.input::<bool>(Op::Launched, 0);
        });
        assert_eq!(guest, "`launched` was not lowered");
    }
}
