//! Each pure host operation on a device, against the evaluator.

use super::compile;
use crate::back::forms::{Form, result_form};
use crate::exec::vulkan::testing;
use crate::exec::{Bound, Dispatch};
use crate::ir::{
    Access, Builder, Denormals, Function, Level, Memory, Op, Setup, Slot, Type, evaluate,
};

const GROUP: usize = 16;

/// Each case has four operands and two results, of two words each.
const CASE_WORDS: usize = 12;

fn edge_values(ty: Type) -> Vec<u64> {
    let floats = [0.5, 1.0, 1.5, 2.5, 0.1, 3.0, 100.25, 16_777_216.0, 3e9, f64::INFINITY, f64::NAN];
    let (floats, sign, others) = match ty {
        Type::Bool => return vec![0, 1],
        Type::B64 => {
            let past_f32 = 1_073_741_824.75f64.to_bits();
            (
                floats.map(f64::to_bits),
                1 << 63,
                [f64::MAX.to_bits(), 1 << 52, 0xffff_ffff, past_f32],
            )
        }
        _ => (
            floats.map(|x| (x as f32).to_bits().into()),
            1 << 31,
            [0x7f7f_ffff, 1 << 23, 0x1234_5679, 0x4aff_ffff],
        ),
    };
    let small = [0, 1, 5, 31, 32, 33, 63, 64, sign - 1];
    (floats.into_iter().chain(others).chain(small)).flat_map(|bits| [bits, bits | sign]).collect()
}

fn cases(op: Op, types: &[Type]) -> Vec<[u64; 4]> {
    let is_field = matches!(op, Op::UField | Op::SField | Op::InsertField);
    let mut cases = vec![[0; 4]];
    for (at, &ty) in types.iter().enumerate() {
        let values = if is_field && at + 2 >= types.len() {
            vec![0, 1, 8, 24, 31, 32]
        } else {
            edge_values(ty)
        };
        let with = |mut case: [u64; 4], value| {
            case[at] = value;
            case
        };
        cases = cases
            .iter()
            .flat_map(|&case| values.iter().map(move |&value| with(case, value)))
            .collect();
    }
    cases.retain(|case| is_defined(op, types[0], *case));
    cases
}

fn float(ty: Type, bits: u64) -> f64 {
    if ty == Type::B64 { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
}

/// Whether the IR says what the result is, and Vulkan how near a device must come.
fn is_defined(op: Op, ty: Type, [a, b, c, d]: [u64; 4]) -> bool {
    let (x, y) = (float(ty, a), float(ty, b));
    match op {
        Op::UDiv | Op::URem => b != 0,
        Op::UField | Op::SField => b + c <= 32,
        Op::InsertField => c + d <= 32,
        Op::FToU => (0.0..=u32::MAX.into()).contains(&x),
        Op::FToS => (i32::MIN.into()..=i32::MAX.into()).contains(&x),
        Op::Sin | Op::Cos => x.abs() <= std::f64::consts::PI,
        Op::Log2 | Op::InverseSqrt => x > 1e-37,
        Op::FClamp => y + 1e-37 < float(ty, c),
        Op::Exp2 => !x.is_nan(),
        Op::FDiv => (1e-37..1e37).contains(&y.abs()),
        _ => true,
    }
}

fn matches(op: Op, ty: Type, mode: Denormals, expected: u64, found: u64) -> bool {
    let (x, y) = (float(ty, expected), float(ty, found));
    let gives_float = result_form(op) == Some(Form::Float);
    let near = match op {
        Op::FDiv | Op::Sqrt | Op::InverseSqrt | Op::Exp2 => (x - y).abs() <= 1e-5 * x.abs(),
        Op::Log2 | Op::Sin | Op::Cos => (x - y).abs() <= 5e-4,
        Op::PackHalf => {
            [expected, found].iter().all(|bits| bits & !0x8000 > 0x7c00 && bits >> 16 == 0)
        }
        Op::FMin | Op::FMax | Op::FClamp => {
            evaluate(Op::FEq, ty, [expected, found, 0, 0], mode) != 0
        }
        _ => false,
    };
    expected == found || near || gives_float && x.is_nan() && y.is_nan()
}

/// Stores the result, and that of a second copy of the operation after a `not`.
fn shader(op: Op, types: &[Type], denormals: Denormals) -> (Function, Type) {
    let b =
        Builder::new(Setup { group_size: [GROUP as u32, 1, 1], denormals, ..Setup::default() }, 64);
    let (access, always) = (Access::new(Memory::Buffer(0)), b.lit(true));
    let case = b.input::<u32>(Op::GroupId, 0) * GROUP as u32 + b.input::<u32>(Op::ThreadId, 0);
    let start = case * CASE_WORDS as u32;
    let mut result = Type::Void;
    for (place, negated) in [(8, false), (10, true)] {
        let load = |at: u32, ty| b.load(access, ty, always, start + 2 * at);
        let args: Vec<_> = (0..)
            .zip(types)
            .map(|(at, &ty)| match ty {
                Type::Bool => b.val::<u32>(load(at, Type::B32)).ne(0).value,
                _ => load(at, ty),
            })
            .collect();
        let mut value = b.op(op, &args);
        result = b.inst(value).ty;
        if negated {
            value = b.op(Op::Not, &[value]);
        }
        if result == Type::Bool {
            // As a predicate, the `not` cannot be folded into the store.
            b.store(access, b.val(value), start + place, b.lit(1u32).value);
        } else {
            b.store(access, always, start + place, value);
        }
    }
    (b.finish(), result)
}

/// The types that an operation's operands can have.
fn signatures(op: Op) -> Vec<Vec<Type>> {
    let mut all: Vec<Vec<_>> = Vec::new();
    for generic in [Type::B32, Type::B64, Type::Bool] {
        let types = op.operands().iter().map(|slot| match slot {
            Slot::Bool => Type::Bool,
            Slot::B32 => Type::B32,
            Slot::B64 => Type::B64,
            Slot::N if generic == Type::Bool => Type::B64,
            _ => generic,
        });
        all.push(types.collect());
    }
    all.dedup();
    all
}

#[test]
fn pure_operations_agree_with_the_evaluator() {
    let Some(device) = testing::device() else { return };
    let target = device.target();
    // Where the device chooses, either way of treating denormals is right.
    let choices = |can_keep: bool| if can_keep { vec![true] } else { vec![true, false] };
    let modes: Vec<_> = (choices(target.float32_controls.keep_denormals).into_iter())
        .flat_map(|keep_f32| {
            let doubles = choices(target.float64_controls.keep_denormals).into_iter();
            doubles.map(move |keep_f64| Denormals { keep_f32, keep_f64 })
        })
        .collect();

    let mut faults = Vec::new();
    for &op in Op::ALL.iter().filter(|op| op.is_pure() && op.level() == Level::Host) {
        for types in signatures(op) {
            let (func, result) = shader(op, &types, modes[0]);
            let module = match compile(&func, target) {
                Ok(module) => module,
                Err(error) if error.kind() == crate::ErrorKind::MissingFeature => {
                    testing::skip(format_args!("{} of {types:?}: {error}", op.name()));
                    continue;
                }
                Err(error) => panic!("{error}"),
            };
            let cases = cases(op, &types);
            let words = |case: &[u64; 4]| case.map(|bits| [bits as u32, (bits >> 32) as u32]);
            let mut arena: Vec<_> = cases
                .iter()
                .flat_map(|case| words(case).into_iter().flatten().chain([0; 4]))
                .collect();
            // The last group repeats a case, so that it divides by no zero.
            while arena.len() % (GROUP * CASE_WORDS) != 0 {
                arena.extend_from_within(..CASE_WORDS);
            }
            let mut dispatch = Dispatch {
                groups: [cases.len().div_ceil(GROUP) as u32, 1, 1],
                bindings: vec![Bound::Buffer(0..arena.len()); 2],
                push_constants: vec![0; 2],
                arena,
                ..Dispatch::default()
            };
            device.run(&module, &mut dispatch).unwrap();

            let wrong =
                cases.iter().zip(dispatch.arena.chunks(CASE_WORDS)).filter_map(|(&case, words)| {
                    let at =
                        |place: usize| u64::from(words[place]) | u64::from(words[place + 1]) << 32;
                    let found = [at(8), at(10) ^ result.mask()];
                    let expected = |mode| evaluate(op, types[0], case, mode);
                    let right = |&found: &u64| {
                        modes.iter().any(|&mode| matches(op, result, mode, expected(mode), found))
                    };
                    (!found.iter().all(right)).then(|| {
                        let (name, expected) = (op.name(), expected(modes[0]));
                        format!("{name} of {types:?} {case:x?} is {expected:x}, not {found:x?}")
                    })
                });
            faults.extend(wrong.take(4));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
