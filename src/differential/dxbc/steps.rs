//! Random instructions, each with what the Direct3D 11.3 specification says that it does.

use super::{ROWS, Row, Thread};
use crate::front::amd::isa::Type;
use crate::front::amd::reference::operands::Dice;

/// It gives nothing where a driver may give more than one result.
type Effect = Box<dyn Fn(&mut Thread) -> Option<()>>;

/// One instruction, or a few that belong together.
pub struct Step {
    pub text: String,
    pub effect: Effect,
}

/// Its text, with `@` for the destination; its number of sources; and one component.
type Operation<T, R> = (&'static str, usize, fn([T; 4]) -> R);

fn mask(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

fn from_top(word: u32) -> u32 {
    if word == 0 { u32::MAX } else { word.leading_zeros() }
}

/// `word` is extended to 64 bits as its sign asks.
fn field(word: i64, width: u32, offset: u32, is_signed: bool) -> u32 {
    let top = (word >> (offset % 32)).checked_shl(64 - width % 32).unwrap_or(0);
    let unused = (64 - width % 32).min(63);
    if is_signed { (top >> unused) as u32 } else { (top as u64 >> unused) as u32 }
}

const INTEGER: &[Operation<u32, u32>] = &[
    ("mov @", 1, |[a, ..]| a),
    ("movc @", 3, |[a, b, c, _]| if a != 0 { b } else { c }),
    ("and @", 2, |[a, b, ..]| a & b),
    ("or @", 2, |[a, b, ..]| a | b),
    ("xor @", 2, |[a, b, ..]| a ^ b),
    ("not @", 1, |[a, ..]| !a),
    ("iadd @", 2, |[a, b, ..]| a.wrapping_add(b)),
    ("ineg @", 1, |[a, ..]| a.wrapping_neg()),
    ("imad @", 3, |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c)),
    ("imul null, @", 2, |[a, b, ..]| a.wrapping_mul(b)),
    ("imul @, null", 2, |[a, b, ..]| ((i64::from(a as i32) * i64::from(b as i32)) >> 32) as u32),
    ("umul @, null", 2, |[a, b, ..]| ((u64::from(a) * u64::from(b)) >> 32) as u32),
    ("udiv @, null", 2, |[a, b, ..]| a.checked_div(b).unwrap_or(u32::MAX)),
    ("udiv null, @", 2, |[a, b, ..]| a.checked_rem(b).unwrap_or(u32::MAX)),
    ("uaddc null, @", 2, |[a, b, ..]| a.checked_add(b).is_none().into()),
    ("usubb null, @", 2, |[a, b, ..]| (a < b).into()),
    ("ishl @", 2, |[a, b, ..]| a.wrapping_shl(b)),
    ("ushr @", 2, |[a, b, ..]| a.wrapping_shr(b)),
    ("ishr @", 2, |[a, b, ..]| (a as i32).wrapping_shr(b) as u32),
    ("umin @", 2, |[a, b, ..]| a.min(b)),
    ("umax @", 2, |[a, b, ..]| a.max(b)),
    ("imin @", 2, |[a, b, ..]| (a as i32).min(b as i32) as u32),
    ("imax @", 2, |[a, b, ..]| (a as i32).max(b as i32) as u32),
    ("ieq @", 2, |[a, b, ..]| mask(a == b)),
    ("ine @", 2, |[a, b, ..]| mask(a != b)),
    ("ult @", 2, |[a, b, ..]| mask(a < b)),
    ("uge @", 2, |[a, b, ..]| mask(a >= b)),
    ("ilt @", 2, |[a, b, ..]| mask((a as i32) < b as i32)),
    ("ige @", 2, |[a, b, ..]| mask(a as i32 >= b as i32)),
    ("ubfe @", 3, |[width, offset, a, _]| field(a.into(), width, offset, false)),
    ("ibfe @", 3, |[width, offset, a, _]| field((a as i32).into(), width, offset, true)),
    ("bfi @", 4, |[width, offset, a, b]| {
        let bits = (1u32.wrapping_shl(width) - 1).wrapping_shl(offset);
        a.wrapping_shl(offset) & bits | b & !bits
    }),
    ("bfrev @", 1, |[a, ..]| a.reverse_bits()),
    ("countbits @", 1, |[a, ..]| a.count_ones()),
    ("firstbit_lo @", 1, |[a, ..]| from_top(a.reverse_bits())),
    ("firstbit_hi @", 1, |[a, ..]| from_top(a)),
    ("firstbit_shi @", 1, |[a, ..]| from_top(if (a as i32) < 0 { !a } else { a })),
];

/// Only exact results count, so a driver may fuse and reorder these as it likes.
const FLOAT: &[Operation<f64, f64>] = &[
    ("mov@", 1, |[a, ..]| a),
    ("add@", 2, |[a, b, ..]| a + b),
    ("mul@", 2, |[a, b, ..]| a * b),
    ("mad@", 3, |[a, b, c, _]| if is_plain(a * b) { a * b + c } else { f64::NAN }),
    ("min@", 2, |[a, b, ..]| a.min(b)),
    ("max@", 2, |[a, b, ..]| a.max(b)),
    ("frc@", 1, |[a, ..]| a - a.floor()),
    ("round_ne@", 1, |[a, ..]| a.round_ties_even()),
    ("round_ni@", 1, |[a, ..]| a.floor()),
    ("round_pi@", 1, |[a, ..]| a.ceil()),
    ("round_z@", 1, |[a, ..]| a.trunc()),
];

const FROM_FLOAT: &[Operation<f64, u32>] = &[
    ("ftoi @", 1, |[a, ..]| a as i32 as u32),
    ("ftou @", 1, |[a, ..]| a as u32),
    ("eq @", 2, |[a, b, ..]| mask(a == b)),
    ("ne @", 2, |[a, b, ..]| mask(a != b)),
    ("lt @", 2, |[a, b, ..]| mask(a < b)),
    ("ge @", 2, |[a, b, ..]| mask(a >= b)),
];

/// Whether a number is a small multiple of 1/256.
fn is_plain(x: f64) -> bool {
    x.abs() < 4096.0 && (x * 256.0).fract() == 0.0
}

struct Source {
    text: String,
    read: Box<dyn Fn(&Thread) -> Row>,
}

impl Source {
    fn new(text: String, read: impl Fn(&Thread) -> Row + 'static) -> Self {
        Self { text, read: Box::new(read) }
    }

    fn literal(words: Row) -> Self {
        Self::new(format!("l({})", words.map(|word| word.to_string()).join(", ")), move |_| words)
    }

    fn swizzled(self, dice: &mut Dice) -> Self {
        let order =
            if dice.one_in(2) { [0, 1, 2, 3] } else { [(); 4].map(|()| dice.below(4) as usize) };
        let text = format!("{}.{}", self.text, letters(order));
        Self::new(text, move |thread| order.map(|at| (self.read)(thread)[at]))
    }

    fn modified(self, text: &str, change: fn(u32) -> u32) -> Self {
        Self::new(text.replace('@', &self.text), move |thread| (self.read)(thread).map(change))
    }

    fn temp(at: usize, dice: &mut Dice) -> Self {
        Self::new(format!("r{at}"), move |thread| thread.temps[at]).swizzled(dice)
    }

    fn integer(dice: &mut Dice) -> Self {
        let (row, constants) =
            (dice.below(ROWS as u32) as usize, [dice.value(Type::U32), dice.below(34)]);
        match dice.below(12) {
            0..4 => {
                Self::literal([(); 4].map(|()| dice.pick(&[constants[0], constants[1], 0, !0])))
            }
            4 => Self::new(format!("cb0[{row}]"), move |thread| thread.input[row]).swizzled(dice),
            5 => {
                Self::new(format!("x0[{row}]"), move |thread| thread.indexable[row]).swizzled(dice)
            }
            _ => Self::temp(dice.pick(&[0, 2, 2, 3, 3]), dice),
        }
    }

    fn float(dice: &mut Dice) -> Self {
        match dice.below(8) {
            0..3 => Self::literal(
                [(); 4].map(|()| dice.pick(&[0f32, 1.0, -1.0, 0.5, 2.0, -2.75]).to_bits()),
            ),
            3 => Self::temp(4, dice).modified("-@", |bits| bits ^ 1 << 31),
            4 => Self::temp(4, dice).modified("|@|", |bits| bits & !(1 << 31)),
            _ => Self::temp(4, dice),
        }
    }
}

fn letters(components: impl IntoIterator<Item = usize>) -> String {
    components.into_iter().map(|at| &"xyzw"[at..=at]).collect()
}

fn floats(words: Row) -> [f64; 4] {
    words.map(|word| f32::from_bits(word).into())
}

/// An instruction that computes some components of a register, each from those of its sources.
fn compute(
    dice: &mut Dice,
    (text, register): (&str, usize),
    sources: Vec<Source>,
    component: impl Fn(Row) -> Option<u32> + 'static,
) -> Step {
    let mask = 1 + dice.below(15);
    let written = move || (0..4).filter(move |at| mask >> at & 1 == 1);
    let dst = format!("r{register}.{}", letters(written()));
    let text = sources.iter().fold(text.replace('@', &dst), |text, it| text + ", " + &it.text);
    let effect = move |thread: &mut Thread| {
        let rows: Vec<_> = sources.iter().map(|source| (source.read)(thread)).collect();
        for at in written() {
            thread.temps[register][at] =
                component(std::array::from_fn(|n| rows.get(n).map_or(0, |row| row[at])))?;
        }
        Some(())
    };
    Step { text, effect: Box::new(effect) }
}

fn step(text: String, effect: impl Fn(&mut Thread) + 'static) -> Step {
    let effect = move |thread: &mut Thread| {
        effect(thread);
        Some(())
    };
    Step { text, effect: Box::new(effect) }
}

pub fn any(dice: &mut Dice) -> Step {
    let integer = dice.pick(&[2, 3]);
    let sources = |count, dice: &mut Dice, source: fn(&mut Dice) -> Source| {
        (0..count).map(|_| source(dice)).collect::<Vec<_>>()
    };
    match dice.below(16) {
        0..3 => mix(dice),
        3..5 => access(dice),
        5 | 6 => {
            let ((text, count, f), saturates) = (dice.pick(FLOAT), dice.one_in(4));
            let text = text.replace('@', if saturates { "_sat @" } else { " @" });
            let sources = sources(count, dice, Source::float);
            compute(dice, (&text, 4), sources, move |words| {
                let x = Some(f(floats(words))).filter(|&x| is_plain(x))?;
                Some((if saturates { x.clamp(0.0, 1.0) } else { x } as f32).to_bits())
            })
        }
        7 => {
            let (text, count, f) = dice.pick(FROM_FLOAT);
            let sources = sources(count, dice, Source::float);
            compute(dice, (text, integer), sources, move |words| Some(f(floats(words))))
        }
        _ => {
            let (text, count, f) = dice.pick(INTEGER);
            let mut sources = sources(count, dice, Source::integer);
            if text.starts_with("iadd") && dice.one_in(2) {
                sources[dice.below(2) as usize] =
                    Source::temp(2, dice).modified("-@", u32::wrapping_neg);
            }
            compute(dice, (text, integer), sources, move |words| Some(f(words)))
        }
    }
}

/// Stirs one of the two words that steer.
pub fn mix(dice: &mut Dice) -> Step {
    let (at, register, from) = (dice.below(2) as usize, dice.pick(&[2, 3]), dice.below(4) as usize);
    let [own, other, data] = [at, 1 - at, from].map(|at| letters([at]));
    let text = format!(
        "imad r0.{own}, r0.{own}, l(0x9e3779b1), r0.{other}; xor r0.{own}, r0.{own}, r{register}.{data}"
    );
    step(text, move |Thread { temps, .. }| {
        let sum = temps[0][at].wrapping_mul(0x9e37_79b1).wrapping_add(temps[0][1 - at]);
        temps[0][at] = sum ^ temps[register][from];
    })
}

/// Memory at an index that the thread computes. That of a buffer is often out of range.
fn access(dice: &mut Dice) -> Step {
    let (data, from, kind) = (dice.pick(&[2, 3]), dice.below(4) as usize, dice.below(7));
    let bits = if kind < 2 { 2 * ROWS - 1 } else { ROWS - 1 };
    let text = [
        "mov @, cb0[r1.x + 0].xyzw",
        "imad r1.x, r1.x, l(12), l(4); ld_raw @, r1.x, t0.xyzw",
        "mov @, x0[r1.x + 0].xyzw",
        "mov x0[r1.x + 0].xyzw, @",
        "ld_structured @, vThreadID.x, l(0), g0.xyzw",
        "ishl r1.x, r1.x, l(2); store_structured g0.x, vThreadID.x, r1.x, @",
        "itof r4.x, r1.x",
    ];
    let text = text[kind as usize].replace('@', &format!("r{data}.xyzw"));
    step(format!("and r1.x, r2.{}, l({bits}); {text}", letters([from])), move |thread| {
        let Thread { temps, indexable, shared, input } = thread;
        let index = temps[2][from] as usize & bits;
        let word = |at: usize| input.as_flattened().get(at).copied().unwrap_or(0);
        match kind {
            0 => temps[data] = [0, 1, 2, 3].map(|at| word(4 * index + at)),
            1 => temps[data] = [1, 2, 3, 4].map(|at| word(3 * index + at)),
            2 => temps[data] = indexable[index],
            3 => indexable[index] = temps[data],
            4 => temps[data] = *shared,
            5 => shared[index] = temps[data][0],
            _ => temps[4][0] = (index as f32).to_bits(),
        }
    })
}
