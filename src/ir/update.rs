//! Every atomic that a guest has, in terms of those that hosts have.

use super::{Access, AtomicOp, Bool, Builder, Int, Memory, Modes, Op, Type, Val, Value};

/// What an atomic makes of the value `m` in memory, given its data `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Update {
    /// A compare and swap is `m == b ? a : m`.
    Native(AtomicOp),
    /// `a - m`
    SubRev,
    /// `m < a ? 0 : m - a`
    SubClamp,
    /// `m >= a ? 0 : m + 1`
    Inc,
    /// `m == 0 || m > a ? a : m - 1`
    Dec,
    /// `(m & !a) | b`
    MaskOr,
    /// `m >= a ? m - a : m + b`
    Wrap,
    /// Stores each word of `a` whose top bit is set, with that bit cleared.
    ConditionalSwap,
    FAdd,
    /// Both prefer a number to NaN, keep denormals, and put -0 below +0.
    FMin,
    FMax,
    /// `m == b ? a : m`, compared as floats.
    FCompareSwap,
}

/// Whether the lanes of a wave must take the same branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Lockstep,
    Divergent,
    /// The lane proof is yet to say. An update of shared memory stays one operation until then,
    /// since a loop round it would need a vote.
    Undecided,
}

impl Flow {
    /// The condition of a branch that must be taken where `needed` is true, and may be elsewhere.
    pub fn branch(self, needed: Bool) -> Value {
        if self == Self::Divergent { needed.value } else { needed.any().value }
    }
}

impl Update {
    const EMULATED: [Self; 11] = [
        Self::SubRev,
        Self::SubClamp,
        Self::Inc,
        Self::Dec,
        Self::MaskOr,
        Self::Wrap,
        Self::ConditionalSwap,
        Self::FAdd,
        Self::FMin,
        Self::FMax,
        Self::FCompareSwap,
    ];

    /// A number below 32, for an immediate.
    pub fn code(self) -> u64 {
        match self {
            Self::Native(op) => op as u64,
            _ => 16 + Self::EMULATED.iter().take_while(|&&other| other != self).count() as u64,
        }
    }

    pub fn from_code(code: u64) -> Self {
        let at = (code & 15) as usize;
        match code & 16 {
            0 => Self::Native(AtomicOp::ALL[at % AtomicOp::ALL.len()]),
            _ => Self::EMULATED[at % Self::EMULATED.len()],
        }
    }

    /// What the immediate of a `share_atomic` says.
    pub fn on_memory(imm: u64) -> (Self, Memory) {
        (Self::from_code(imm >> 32), Access::from_immediate(imm).memory)
    }

    /// What memory holds afterwards. `data` is `a`, then `b` if it has one; all have one size.
    pub fn apply(self, b: &Builder, old: Value, data: &[Value]) -> Value {
        let (x, y) = (data[0], data[data.len() - 1]);
        match b.inst(old).ty {
            Type::B64 => self.apply_sized::<u64>([old, x, y].map(|value| b.val(value))),
            _ => self.apply_sized::<u32>([old, x, y].map(|value| b.val(value))),
        }
    }

    fn apply_sized<T: Int>(self, [m, a, b]: [Val<T>; 3]) -> Value {
        let builder = m.builder;
        let bits = |bits: u64| builder.val::<T>(builder.constant(T::TYPE, bits & T::TYPE.mask()));
        let (sign, infinity) =
            if T::TYPE == Type::B64 { (63, 0x7ff << 52) } else { (31, 0xff << 23) };
        // Floats are compared as integers, which no host flushes and which need no feature.
        let magnitude = |x| bits((1 << sign) - 1) & x;
        let is_nan = |x| magnitude(x).gt(bits(infinity));
        let rank = |x: Value| {
            let x = builder.val::<T>(x);
            x ^ (x.binary::<T, u32>(Op::SShr, sign) | bits(1 << sign))
        };
        let prefer_a = |better: Value| {
            (!is_nan(a) & (builder.val::<bool>(better) | is_nan(m))).select::<T>(a, m).value
        };
        let new: Val<T> = match self {
            Self::Native(AtomicOp::Swap) => a,
            Self::Native(AtomicOp::CompareSwap) => m.eq(b).select(a, m),
            Self::Native(AtomicOp::Add) => m + a,
            Self::Native(AtomicOp::Sub) => m - a,
            Self::Native(AtomicOp::SMin) => m.binary(Op::SMin, a),
            Self::Native(AtomicOp::SMax) => m.binary(Op::SMax, a),
            Self::Native(AtomicOp::UMin) => m.min(a),
            Self::Native(AtomicOp::UMax) => m.max(a),
            Self::Native(AtomicOp::And) => m & a,
            Self::Native(AtomicOp::Or) => m | a,
            Self::Native(AtomicOp::Xor) => m ^ a,
            Self::SubRev => a - m,
            Self::SubClamp => m.max(a) - a,
            Self::Inc => m.lt(a).select(m + bits(1), bits(0)),
            Self::Dec => (m - bits(1)).min(a),
            Self::MaskOr => m & !a | b,
            Self::Wrap => m.lt(a).select(m + b, m - a),
            Self::ConditionalSwap => {
                let tops = a & bits(1 << 63 | 1 << 31);
                let lows = tops - (tops >> 31u32);
                m & !(tops | lows) | a & lows
            }
            Self::FAdd => m.binary(Op::FAdd, a),
            Self::FMin => return prefer_a(rank(a.value).lt(rank(m.value)).value),
            Self::FMax => return prefer_a(rank(a.value).gt(rank(m.value)).value),
            Self::FCompareSwap => {
                (m.eq(b) & !is_nan(m) | magnitude(m | b).eq(bits(0))).select(a, m)
            }
        };
        new.value
    }

    /// Applies it in a loop round `swap(active, new, expected)`, which gives what memory held.
    /// `guess` is what memory probably holds. Gives what it did hold.
    pub fn retry<'b>(
        self,
        flow: Flow,
        active: Bool<'b>,
        guess: Value,
        data: &[Value],
        swap: impl FnOnce(Bool<'b>, Value, Value) -> Value,
    ) -> Value {
        let b = active.builder;
        // A helper's swap gives any value, so it might never succeed.
        let is_pixel = matches!(b.func().setup.modes, Modes::Pixel(_));
        let active = if is_pixel { active & !b.is_helper() } else { active };
        b.begin_loop(Value::TRUE);
        let expected = b.param(guess, false, 0);
        let pending = b.val::<bool>(b.param(active.value, false, 0));
        let found = swap(pending, self.apply(b, expected, data), expected);
        let failed = pending & !b.val::<bool>(b.op(Op::IEq, &[found, expected]));
        let old = b.op(Op::Select, &[pending.value, found, expected]);
        b.set_next(expected, old);
        b.set_next(pending.value, failed.value);
        b.exit(b.end_loop(flow.branch(failed)), old)
    }

    /// Applies it to the word or two at `index`, and gives what they held.
    pub fn perform<T: Int>(
        self,
        flow: Flow,
        memory: Memory,
        active: Bool,
        index: Val<T>,
        data: &[Value],
    ) -> Value {
        let b = active.builder;
        if let (Self::Native(op), false) = (self, memory == Memory::Private) {
            return b.atomic(Access::atomic(memory, op), active, index, data);
        }
        let old = b.load(Access::new(memory), b.inst(data[0]).ty, active, index);
        if memory == Memory::Private {
            b.store(Access::new(memory), active, index, self.apply(b, old, data));
        } else if b.resolve(active.value) != Value::FALSE {
            let swap = Access::atomic(memory, AtomicOp::CompareSwap);
            return self.retry(flow, active, old, data, |pending, new, expected| {
                b.atomic(swap, pending, index, &[new, expected])
            });
        }
        old
    }
}

impl Builder {
    /// A `share_atomic`, which lowering hands to [`Update::perform`].
    pub fn update(
        &self,
        memory: Memory,
        update: Update,
        active: Bool,
        index: Val<u32>,
        data: &[Value],
    ) -> Value {
        let args = [active.value, index.value, data[0], data[data.len() - 1]];
        let imm = Access::new(memory).to_immediate() | update.code() << 32;
        self.emit(Op::ShareAtomic, self.inst(data[0]).ty, &args[..2 + data.len()], imm)
    }
}
