//! The identities that the builder applies. Each looks a fixed distance up its operands.

use super::builder::State;
use super::{Derivative, Inst, Op, Type, Value, evaluate};

/// How far implication looks into conditions.
const LOGIC_DEPTH: u32 = 3;

impl State {
    /// A simpler value that equals `inst`, not all of whose operands are constant.
    #[inline]
    pub(super) fn fold(&mut self, inst: &Inst) -> Option<Value> {
        #[cfg(test)]
        if super::unfolded::is_on() {
            return None;
        }
        let [a, b, c, _] = inst.args;
        match inst.op {
            Op::Select => self.fold_select(inst),
            Op::Not => self.func.defined_by(Op::Not, a).map(|[x, ..]| self.resolve(x)),
            Op::And | Op::Or | Op::Xor if inst.ty == Type::Bool => self.fold_logic(inst.op, a, b),
            Op::And | Op::Or | Op::UMin | Op::UMax | Op::SMin | Op::SMax if a == b => Some(a),
            Op::Xor | Op::ISub if a == b => Some(self.constant(inst.ty, 0)),
            Op::IEq | Op::ULt | Op::SLt if a == b => Some(Value::from_bool(inst.op == Op::IEq)),
            Op::IAdd if let Some(whole) = self.minuend(a, b).or(self.minuend(b, a)) => Some(whole),
            Op::And | Op::Or | Op::Xor | Op::IAdd | Op::ISub | Op::IMul | Op::UMulHigh => {
                self.fold_with_constant(inst, self.func.constant(b)?)
            }
            Op::Shl | Op::UShr | Op::SShr | Op::UDiv | Op::URem | Op::UMin | Op::UMax => {
                self.fold_with_constant(inst, self.func.constant(b)?)
            }
            Op::IEq | Op::ULt => self.fold_compare(inst.op, a, self.func.constant(b)?),
            // NVIDIA's driver may take one lane's offset for all, if they share the word.
            Op::UField | Op::SField if !self.func[b].uniform => {
                let shifted = self.op(Op::UShr, &[a, b]);
                Some(self.op(inst.op, &[shifted, Value::ZERO, c]))
            }
            Op::UField | Op::SField => match (self.func.constant(b)?, self.func.constant(c)?) {
                (_, 0) => Some(Value::ZERO),
                (offset, count) if offset + count == 32 => {
                    Some(self.op(if inst.op == Op::UField { Op::UShr } else { Op::SShr }, &[a, b]))
                }
                (0, count @ ..32) if inst.op == Op::UField => {
                    Some(self.with_constant(Op::And, a, (1 << count) - 1))
                }
                _ => None,
            },
            Op::Low | Op::High => self.fold_half(inst.op, a),
            Op::Join => {
                let [whole, ..] = self.func.defined_by(Op::Low, a)?;
                (self.func.defined_by(Op::High, b)?[0] == whole).then_some(whole)
            }
            Op::FSub if self.func[a].op == Op::QuadPermute => {
                let (x, y) = (self.func[a], self.func[b]);
                let which = Derivative::between(x.imm, y.imm)?;
                ((x.op, x.args) == (y.op, y.args))
                    .then(|| self.emit(Op::Derivative, Type::B32, x.operands(), which as u64))
            }
            Op::QuadPermute | Op::QuadBroadcast | Op::QuadSwap if self.func[a].uniform => Some(a),
            Op::FNeg => Some(self.func.defined_by(Op::FNeg, a)?[0]),
            Op::FAbs => match self.func[a].op {
                Op::FAbs => Some(a),
                Op::FNeg => Some(self.op(Op::FAbs, &[self.func[a].args[0]])),
                _ => None,
            },
            Op::FLt | Op::FLe => self.fold_magnitude_compare(inst.op, a, b),
            Op::FMin => {
                let [x, low, ..] = self.func.defined_by(Op::FMax, a)?;
                let bounds = [self.func.constant(low)?, self.func.constant(b)?, 0, 0];
                let is_range = evaluate(Op::FLt, inst.ty, bounds, self.func.setup.denormals) != 0;
                is_range.then(|| self.op(Op::FClamp, &[x, low, b]))
            }
            Op::F16ToF32 => {
                let (word, mask) = self.split_constant(Op::And, a)?;
                (mask as u16 == u16::MAX).then(|| self.op(Op::F16ToF32, &[word]))
            }
            Op::F32ToF16 | Op::F32ToF16TowardZero => {
                let [word, ..] = self.func.defined_by(Op::F16ToF32, a)?;
                Some(self.with_constant(Op::And, word, 0xffff))
            }
            Op::F64ToF32 if self.func.setup.denormals.keep_f32 => {
                Some(self.func.defined_by(Op::F32ToF64, a)?[0])
            }
            Op::Flush if self.func[a].op == Op::Flush => Some(a),
            Op::Extract => self.func.defined_by(Op::Vector, a)?.get(inst.imm as usize).copied(),
            Op::Vector => {
                let [whole, ..] = self.func.defined_by(Op::Extract, a)?;
                let in_place = inst.operands().iter().zip(0..).all(|(&word, index)| {
                    let word = &self.func[word];
                    (word.op, word.args[0], word.imm) == (Op::Extract, whole, index)
                });
                (in_place && self.func[whole].ty == inst.ty).then_some(whole)
            }
            Op::Any => self.fold_any(a),
            Op::Ballot => self.func.constant(a).filter(|&bit| bit == 0).map(|_| Value::ZERO),
            Op::LaneBit => self.fold_lane_bit(a, b, LOGIC_DEPTH),
            Op::ReadLane | Op::ReadFirstLane | Op::Shuffle if self.func[a].uniform => Some(a),
            Op::Shuffle if self.func[b].op == Op::LaneId => Some(a),
            Op::Shuffle if self.func[b].uniform => Some(self.op(Op::ReadLane, &[a, b])),
            Op::ReadLane => self.fold_read_lane(a, b),
            _ => None,
        }
    }

    fn with_constant(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let is_shift = matches!(op, Op::Shl | Op::UShr | Op::SShr);
        let ty = if is_shift { Type::B32 } else { self.func[value].ty };
        let constant = self.constant(ty, bits & ty.mask());
        self.op(op, &[value, constant])
    }

    /// `x` and `k`, where `value` is `op(x, k)`.
    fn split_constant(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let [x, k, ..] = self.func.defined_by(op, value)?;
        Some((x, self.func.constant(k)?))
    }

    fn fold_with_constant(&mut self, inst: &Inst, k: u64) -> Option<Value> {
        let (op, [a, b, ..], ones) = (inst.op, inst.args, inst.ty.mask());
        let narrow = inst.ty == Type::B32;
        match (op, k) {
            (Op::And | Op::IMul | Op::UMulHigh | Op::UMin, 0) => Some(b),
            (Op::UDiv | Op::URem, 0) => None,
            (Op::Shl | Op::UShr | Op::SShr, 32..) if narrow => {
                Some(self.with_constant(op, a, k % 32))
            }
            (_, 0) | (Op::IMul | Op::UDiv, 1) => Some(a),
            (Op::And | Op::UMin, _) if k == ones => Some(a),
            (Op::Or, _) if k == ones => Some(b),
            (Op::Xor, _) if k == ones => Some(self.op(Op::Not, &[a])),
            (Op::And, _) if narrow => match u64::from(self.func.possible_bits(a)) {
                bits if bits & !k == 0 => Some(a),
                bits if bits & k == 0 => Some(Value::ZERO),
                _ => self.fold_masked(a, k),
            },
            (Op::UMin, _) if narrow => (u64::from(self.func.possible_bits(a)) <= k).then_some(a),
            (Op::IAdd, _) => self
                .split_constant(op, a)
                .map(|(x, j)| self.with_constant(op, x, j.wrapping_add(k))),
            (Op::UDiv, _) if k.is_power_of_two() => {
                Some(self.with_constant(Op::UShr, a, k.ilog2().into()))
            }
            (Op::URem, _) if k.is_power_of_two() => Some(self.with_constant(Op::And, a, k - 1)),
            (Op::UShr, ..32) if narrow => {
                let (x, j) = self.split_constant(Op::Shl, a)?;
                (j == k).then(|| self.with_constant(Op::And, x, ones >> k))
            }
            _ => None,
        }
    }

    /// Drops what a mask hides of its operand. Compilers leave any register as such a part.
    fn fold_masked(&mut self, value: Value, mask: u64) -> Option<Value> {
        if let Some((x, inner)) = self.split_constant(Op::And, value) {
            return Some(self.with_constant(Op::And, x, inner & mask));
        }
        let [x, y, ..] = self.func.defined_by(Op::Or, value)?;
        let is_hidden = |part: Value| u64::from(self.func.possible_bits(part)) & mask == 0;
        let (_, shown) = [(x, y), (y, x)].into_iter().find(|&(part, _)| is_hidden(part))?;
        Some(self.with_constant(Op::And, shown, mask))
    }

    fn fold_compare(&mut self, op: Op, a: Value, k: u64) -> Option<Value> {
        let holds = |x: u64| if op == Op::IEq { x == k } else { x < k };
        if let Some([condition, x, y, _]) = self.func.defined_by(Op::Select, a)
            && let (Some(x), Some(y)) = (self.func.constant(x), self.func.constant(y))
        {
            return Some(self.op(
                Op::Select,
                &[condition, Value::from_bool(holds(x)), Value::from_bool(holds(y))],
            ));
        }
        if op == Op::ULt && k == 0 {
            return Some(Value::FALSE);
        }
        let narrow = self.func[a].ty == Type::B32;
        (op == Op::ULt && narrow && holds(self.func.possible_bits(a).into())).then_some(Value::TRUE)
    }

    /// `k <= |x|` or `-|x| <= k`, where only a NaN fails. NVIDIA's driver would make that true.
    fn fold_magnitude_compare(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (magnitude, at_zero) = match self.func.constant(a) {
            Some(k) => (b, [k, 0, 0, 0]),
            None => (self.func.defined_by(Op::FNeg, a)?[0], [0, self.func.constant(b)?, 0, 0]),
        };
        let [x, ..] = self.func.defined_by(Op::FAbs, magnitude)?;
        (evaluate(op, self.func[x].ty, at_zero, self.func.setup.denormals) != 0).then(|| {
            let is_nan = self.op(Op::IsNan, &[x]);
            self.op(Op::Not, &[is_nan])
        })
    }

    /// The `x` of a `difference` that is `x - part`.
    #[inline]
    fn minuend(&self, difference: Value, part: Value) -> Option<Value> {
        let [x, subtracted, ..] = self.func.defined_by(Op::ISub, difference)?;
        (subtracted == part).then_some(x)
    }

    fn fold_half(&mut self, half: Op, whole: Value) -> Option<Value> {
        let Inst { op, args: [x, y, ..], .. } = self.func[whole];
        match op {
            Op::Join => Some(if half == Op::Low { x } else { y }),
            _ => None,
        }
    }

    /// Whether `b` is `b_truth` wherever `a` is `a_truth`, as far as their shapes show.
    fn implies(
        &self,
        (a, a_truth): (Value, bool),
        (b, b_truth): (Value, bool),
        depth: u32,
    ) -> bool {
        if a == b {
            return a_truth == b_truth;
        }
        if depth == 0 {
            return false;
        }
        // An operand is older than its user, so only the newer of the two can contain the other.
        let (newer, truth) = if a > b { (a, a_truth) } else { (b, b_truth) };
        let Inst { op, args: [x, y, ..], .. } = self.func[newer];
        let step = |part: (Value, bool), depth| {
            if a > b {
                self.implies(part, (b, b_truth), depth)
            } else {
                self.implies((a, a_truth), part, depth)
            }
        };
        match op {
            Op::Not => step((x, !truth), depth),
            Op::And | Op::Or if ((op == Op::And) == truth) == (a > b) => {
                step((x, truth), depth - 1) || step((y, truth), depth - 1)
            }
            Op::And | Op::Or => step((x, truth), depth - 1) && step((y, truth), depth - 1),
            _ => false,
        }
    }

    /// What `condition` must be wherever `mask` is `truth`.
    #[inline]
    fn decide(&self, mask: Value, truth: bool, condition: Value) -> Option<bool> {
        #[cfg(test)]
        if super::unfolded::is_on() {
            return None;
        }
        if mask == condition {
            return Some(truth);
        }
        [true, false]
            .into_iter()
            .find(|&guess| self.implies((mask, truth), (condition, guess), LOGIC_DEPTH))
    }

    /// Skips the selects that `mask` being `truth` decides.
    #[inline]
    pub(super) fn under(&self, mask: Value, truth: bool, mut value: Value) -> Value {
        for _ in 0..LOGIC_DEPTH {
            let Some([condition, x, y, _]) = self.func.defined_by(Op::Select, value) else { break };
            match self.decide(mask, truth, condition) {
                Some(taken) => value = if taken { x } else { y },
                None => break,
            }
        }
        value
    }

    /// Also skips up to `depth` merges whose arms are the same where `mask` is true.
    pub(super) fn under_branches(&self, mask: Value, value: Value, depth: u32) -> Value {
        let value = self.under(mask, true, value);
        let Some([then, otherwise, ..]) =
            self.func.defined_by(Op::Merge, value).filter(|_| depth > 0)
        else {
            return value;
        };
        let [then, otherwise] =
            [then, otherwise].map(|arm| self.under_branches(mask, arm, depth - 1));
        if then == otherwise { then } else { value }
    }

    fn fold_select(&mut self, inst: &Inst) -> Option<Value> {
        let [condition, a, b, _] = inst.args;
        if condition == Value::TRUE || a == b || self.func[b].op == Op::Undef && self.is_visible(a)
        {
            return Some(a);
        }
        if condition == Value::FALSE {
            return Some(b);
        }
        if inst.ty == Type::Bool {
            return match (a, b) {
                (Value::TRUE, _) => Some(self.op(Op::Or, &[condition, b])),
                (_, Value::FALSE) => Some(self.op(Op::And, &[condition, a])),
                (Value::FALSE, _) => {
                    let inverse = self.op(Op::Not, &[condition]);
                    Some(self.op(Op::And, &[inverse, b]))
                }
                _ => None,
            };
        }
        // What a region keeps of an outer value must stay that value, or the lane analysis could
        // not see that lanes which skip the region miss nothing.
        if self.func[b].region != inst.region {
            return None;
        }
        let [earlier, _, before, _] = self.func.defined_by(Op::Select, b)?;
        (earlier == condition).then(|| self.op(Op::Select, &[condition, a, before]))
    }

    fn fold_logic(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        if op == Op::Xor {
            // Taking a mask out of one that contains it is how guests reach an `else`.
            let (whole, part) = match b {
                Value::FALSE => return Some(a),
                Value::TRUE => return Some(self.op(Op::Not, &[a])),
                _ if a == b => return Some(Value::FALSE),
                _ if self.implies((b, true), (a, true), LOGIC_DEPTH) => (a, b),
                _ => return None,
            };
            let rest = self.op(Op::Not, &[part]);
            return Some(self.op(Op::And, &[whole, rest]));
        }
        // An operand that equals `decisive` is the result.
        let decisive = op == Op::Or;
        if let Some(bit) = self.func.constant(b) {
            return Some(if (bit != 0) == decisive { b } else { a });
        }
        match self.decide(b, !decisive, a) {
            Some(truth) if truth == decisive => return Some(Value::from_bool(decisive)),
            Some(_) => return Some(b),
            None if self.implies((a, !decisive), (b, !decisive), LOGIC_DEPTH) => return Some(a),
            None => {}
        }
        // (whole & !a) | a is whole, where whole contains a: the end of an `else`.
        let [x, y, ..] = self.func.defined_by(Op::And, b).filter(|_| op == Op::Or)?;
        let rejoins = self.func.defined_by(Op::Not, y)?[0] == a
            && self.implies((a, true), (x, true), LOGIC_DEPTH);
        rejoins.then(|| self.resolve(x))
    }

    fn fold_any(&mut self, mask: Value) -> Option<Value> {
        let Inst { op, uniform, args: [x, y, ..], .. } = self.func[mask];
        match op {
            _ if uniform => Some(mask),
            Op::Launched => Some(Value::TRUE),
            Op::And if self.func.is_covered(mask) => Some(Value::TRUE),
            Op::And if self.func[x].uniform || self.func[y].uniform => {
                let (x, y) = (self.op(Op::Any, &[x]), self.op(Op::Any, &[y]));
                Some(self.op(Op::And, &[x, y]))
            }
            _ => None,
        }
    }

    /// Finds the condition that a mask in two words was made of.
    fn fold_lane_bit(&mut self, low: Value, high: Value, depth: u32) -> Option<Value> {
        let (x, y) = (self.func[low], self.func[high]);
        if x.op != y.op {
            return None;
        }
        let single_word = self.func.setup.lanes == 32;
        match x.op {
            Op::Const if low == high && (x.imm == 0 || x.imm == Type::B32.mask()) => {
                Some(Value::from_bool(x.imm != 0))
            }
            // The first lanes, as a merged wave makes its EXEC from a count.
            Op::Const => {
                let mask = if single_word { x.imm } else { y.imm << 32 | x.imm };
                (mask.leading_zeros() + mask.trailing_ones() == 64).then(|| {
                    let lane = self.op(Op::LaneId, &[]);
                    self.with_constant(Op::ULt, lane, mask.trailing_ones().into())
                })
            }
            Op::Ballot if x.args == y.args && (x.imm, y.imm) == (0, u64::from(!single_word)) => {
                Some(self.resolve(x.args[0]))
            }
            Op::Select if depth > 0 && x.args[0] == y.args[0] => {
                let then = self.fold_lane_bit(x.args[1], y.args[1], depth - 1)?;
                let otherwise = self.fold_lane_bit(x.args[2], y.args[2], depth - 1)?;
                Some(self.op(Op::Select, &[x.args[0], then, otherwise]))
            }
            Op::Not if depth > 0 => {
                let bit = self.fold_lane_bit(x.args[0], y.args[0], depth - 1)?;
                Some(self.op(Op::Not, &[bit]))
            }
            Op::And | Op::Or | Op::Xor if depth > 0 => {
                let a = self.fold_lane_bit(x.args[0], y.args[0], depth - 1)?;
                let b = self.fold_lane_bit(x.args[1], y.args[1], depth - 1)?;
                Some(self.op(x.op, &[a, b]))
            }
            _ => None,
        }
    }

    /// Finds what was written to one lane, where a register is filled lane by lane.
    fn fold_read_lane(&mut self, mut vector: Value, lane: Value) -> Option<Value> {
        if self.func[vector].op == Op::LaneId {
            return Some(lane);
        }
        self.func.constant(lane)?;
        for _ in 0..self.func.setup.lanes {
            let [condition, written, before, _] = self.func.defined_by(Op::Select, vector)?;
            let [id, target, ..] = self.func.defined_by(Op::IEq, condition)?;
            self.func.defined_by(Op::LaneId, id).and(self.func.constant(target))?;
            if target == lane {
                return self.func[written].uniform.then_some(written);
            }
            vector = before;
        }
        None
    }

    /// A value that needs no `merge`. It adds no instruction, since merges must stay together.
    pub(super) fn fold_merge(&self, end: Value, then: Value, otherwise: Value) -> Option<Value> {
        let is_undef = |value: Value| self.func[value].op == Op::Undef;
        if then == otherwise || is_undef(otherwise) && self.is_visible(then) {
            return Some(then);
        }
        if is_undef(then) && self.is_visible(otherwise) {
            return Some(otherwise);
        }
        if self.func[then].ty != Type::Bool {
            return None;
        }
        let condition = self.func[self.func[self.func[end].args[0]].args[0]].args[0];
        let in_arm = |truth: bool, value: Value| match self.func.constant(value) {
            Some(bit) => Some(bit != 0),
            None => self.decide(condition, truth, value),
        };
        match (in_arm(true, then)?, in_arm(false, otherwise)?) {
            (true, false) => Some(condition),
            (false, true) => Some(self.func.defined_by(Op::Not, condition)?[0]),
            (same, _) => Some(Value::from_bool(same)),
        }
    }

    /// The constant that a condition equals because the loop has ended.
    pub(super) fn fold_exit(&self, repeat: Value, value: Value) -> Option<Value> {
        let again = self.func[repeat].args[0];
        let is_condition = self.func[value].ty == Type::Bool;
        is_condition.then(|| self.decide(again, false, value))?.map(Value::from_bool)
    }
}
