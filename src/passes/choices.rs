//! Skips the choices that their users have already made.
//!
//! A guest runs `if c` and then `if !c`, and each merges a register with what it held before. A
//! lane takes just one of the two, so it never sees the oldest value. Left in, that value would be
//! computed, and carried round every enclosing loop, for nothing.

use cranelift_entity::EntityRef;

use crate::ir::{Class, Function, Op, Type, Value};

const BOTH_ARMS: u8 = 0b11;

/// A condition that is no `not`, and a truth value for it.
#[derive(Clone, Copy)]
struct Literal(Value, bool);

impl Literal {
    fn new(func: &Function, condition: Value, truth: bool) -> Self {
        match func.defined_by(Op::Not, condition) {
            Some([inverse, ..]) => Self(inverse, !truth),
            None => Self(condition, truth),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// What an open region says of a condition.
    known: Option<bool>,
    /// A bit for each arm of a merge that some user can see.
    seen: u8,
}

/// A select or a merge.
struct Choice {
    condition: Value,
    /// The place of the first arm among the operands.
    first_arm: usize,
    /// The values before this one are visible wherever the choice is.
    start: Value,
}

impl Choice {
    #[inline]
    fn of(func: &Function, value: Value) -> Option<Self> {
        let inst = &func[value];
        match inst.op {
            Op::Select => Some(Self { condition: inst.args[0], first_arm: 1, start: value }),
            Op::Merge => {
                let start = func.branch_of(inst);
                Some(Self { condition: func[start].args[0], first_arm: 0, start })
            }
            _ => None,
        }
    }
}

/// Leaves dead code behind. `undefined` is an undefined word that comes before all merges.
pub fn skip_decided(func: &mut Function, undefined: Value) {
    let mut facts = vec![Facts::default(); func.len()];
    let mut outer = Vec::new();
    // Backwards, so that all users of a merge come before it.
    for user in (0..func.len()).rev().map(Value::new) {
        let inst = func[user];
        match inst.op {
            Op::EndIf => {
                let Literal(condition, truth) =
                    Literal::new(func, func[func.construct_of(inst.args[0])].args[0], false);
                outer.push((condition, facts[condition.index()].known.replace(truth)));
            }
            Op::Else => {
                let Literal(condition, truth) =
                    Literal::new(func, func[inst.args[0]].args[0], true);
                facts[condition.index()].known = Some(truth);
            }
            Op::If => {
                let (condition, known) = outer.pop().expect("the builder pairs its markers");
                facts[condition.index()].known = known;
            }
            Op::Repeat => {
                let carried = func.params(inst.args[1]).map(|param| func[param].args[1]);
                carried.for_each(|next| facts[next.index()].seen = BOTH_ARMS);
            }
            _ => {}
        }
        let choice = Choice::of(func, user);
        for (at, &operand) in inst.operands().iter().enumerate() {
            let is_merged_word = (inst.op, inst.ty) == (Op::Merge, Type::B32) && at < 2;
            if is_merged_word && facts[user.index()].seen >> at & 1 == 0 {
                func.set_operand(user, at, undefined);
            } else if matches!(func[operand].op, Op::Select | Op::Merge) {
                let arm = choice.as_ref().and_then(|choice| {
                    let arm = at.checked_sub(choice.first_arm)?;
                    Some(Literal::new(func, choice.condition, arm == 0))
                });
                func.set_operand(user, at, seen_value(func, &mut facts, operand, arm));
            }
        }
    }
}

/// What a user sees of `value`, in the open regions and where `arm` holds.
fn seen_value(
    func: &Function,
    facts: &mut [Facts],
    mut value: Value,
    arm: Option<Literal>,
) -> Value {
    // A long chain of selects on one condition must not be walked by each of its users.
    for _ in 0..4 {
        let Some(choice) = Choice::of(func, value) else { break };
        let Literal(condition, for_first) = Literal::new(func, choice.condition, true);
        let of_arm = arm.filter(|arm| arm.0 == condition).map(|arm| arm.1);
        let Some(truth) = of_arm.or(facts[condition.index()].known) else { break };
        let taken = usize::from(truth != for_first);
        let source = func[value].args[choice.first_arm + taken];
        if source > choice.start && func[source].op.class() != Class::Constant {
            facts[value.index()].seen |= 1 << taken;
            return value;
        }
        value = source;
    }
    facts[value.index()].seen = BOTH_ARMS;
    value
}
