//! Makes a pixel's quad operations, helpers and interpolation of derivatives and plain inputs.

use super::{Context, builder_for, replace};
use crate::ir::{
    Access, AtomicOp, Bool, Builder, BuiltIn, Class, Derivative, F32, Function, Input, Inst,
    Interpolation, Memory, Modes, Op, Port, Sampling, Type, U32, Value,
};
use crate::{BindingKind, Error, NoteKind};

const PRIVATE: Access = Access::new(Memory::Private);
const SLOPES: [Derivative; 2] = [Derivative::FineX, Derivative::FineY];

pub fn lower(source: &Function, cx: &mut Context) -> Result<Option<Function>, Error> {
    let has = |ops: &[Op]| source.iter().any(|(_, inst)| ops.contains(&inst.op));
    let on_quads = has(&[Op::LaneId, Op::QuadSwap, Op::QuadBroadcast]);
    let others = [Op::Demote, Op::IsHelper, Op::AtCentroid, Op::AtSample, Op::AtOffset];
    if !matches!(source.setup.modes, Modes::Pixel(_)) || !(on_quads || has(&others)) {
        return Ok(None);
    }
    let builder = builder_for(source);
    let (b, always) = (&builder, Value::TRUE);
    // Derivatives are taken first, while the whole quad is surely there.
    let quad = on_quads.then(|| Quad::new(b));
    let mut planes: Vec<(u64, Plane)> = Vec::new();
    for (_, inst) in source.iter().filter(|(_, inst)| leaves_the_centre(inst)) {
        if planes.iter().all(|(port, _)| *port != inst.imm) {
            planes.push((inst.imm, Plane::new(b, source, inst)));
        }
    }
    let began_as_helper = has(&[Op::IsHelper]).then(|| is_helper(b, source, cx));
    let demoted = must_outlive_discard(source).then(|| b.lit(b.reserve_private(1)));
    demoted.inspect(|&word| b.store(PRIVATE, b.val(always), word, Value::ZERO));
    let is_demoted = || match demoted {
        Some(word) => b.val::<u32>(b.load(PRIVATE, Type::B32, b.val(always), word)).ne(0),
        None => b.lit(false),
    };

    replace(source, b, |inst| {
        let [x, y, ..] = inst.args;
        Ok(Some(match (inst.op, quad, demoted) {
            (Op::LaneId, Some(quad), _) => quad.lane().value,
            (Op::QuadSwap | Op::QuadBroadcast, Some(quad), _) => quad.exchange(inst).value,
            (Op::IsHelper, ..) if let Some(began_as_helper) = began_as_helper => {
                (b.val::<bool>(x) & (began_as_helper | is_demoted())).value
            }
            (Op::Demote, _, Some(word)) => {
                b.store(PRIVATE, b.val(x), word, b.lit(1u32).value);
                Value::ENTRY
            }
            (Op::AtOffset, ..) if !leaves_the_centre(inst) => declared_value(b, inst).value,
            (Op::AtOffset, ..) => {
                let plane = planes.iter().find(|(port, _)| *port == inst.imm);
                plane.expect("each has been found").1.at([x, y].map(|it| b.val(it))).value
            }
            (Op::AtCentroid | Op::AtSample, ..) => {
                let wanted =
                    if inst.op == Op::AtSample { Sampling::Sample } else { Sampling::Centroid };
                if source.varying(inst).sampling != wanted {
                    cx.note(NoteKind::DeclaredSampling, b);
                }
                declared_value(b, inst).value
            }
            (_, _, Some(_)) if is_seen_outside(inst) => {
                let mut args = inst.args;
                args[0] = (b.val::<bool>(x) & !is_demoted()).value;
                b.emit(inst.op, inst.ty, &args[..inst.operands().len()], inst.imm)
            }
            _ => return Ok(None),
        }))
    })?;
    b.demote(is_demoted());
    Ok(Some(builder.finish()))
}

fn leaves_the_centre(inst: &Inst) -> bool {
    inst.op == Op::AtOffset && inst.operands() != [Value::ZERO; 2]
}

/// A helper covers no sample, but some hosts say that it does. That matters where a shader picks
/// one lane to write for others, so one that writes asks the sure way: a helper's atomics do nothing.
fn is_helper<'b>(b: &'b Builder, source: &Function, cx: &mut Context) -> Bool<'b> {
    const MARK: u32 = 0x9e37_79b9;
    if !source.iter().any(|(_, inst)| is_seen_outside(inst)) {
        return built_in(b, BuiltIn::SampleMask, 0).eq(0);
    }
    let swap = Access::atomic(Memory::Buffer(cx.bind(BindingKind::Probe, true)), AtomicOp::Swap);
    let column =
        built_in(b, BuiltIn::FragCoord, 0).unary::<u32>(Op::FToU) & (BindingKind::PROBE_WORDS - 1);
    let [_, found] = [(); 2].map(|()| b.atomic(swap, b.lit(true), column, &[b.lit(MARK).value]));
    b.val::<u32>(found).ne(MARK)
}

/// Whether a demoted lane may still be needed. Where naga writes a discard, it may end the lane.
fn must_outlive_discard(func: &Function) -> bool {
    let Some((mut first, _)) = func.iter().find(|(_, inst)| inst.op == Op::Demote) else {
        return false;
    };
    while func[first].region != Value::ENTRY {
        first = func.construct_of(func[first].region);
    }
    func.after(first).any(|(_, inst)| {
        inst.op.class() == Class::Exchange || matches!(inst.op, Op::ImageSample | Op::IsHelper)
    })
}

fn is_seen_outside(inst: &Inst) -> bool {
    match inst.op {
        Op::Store | Op::Atomic => Access::from_immediate(inst.imm).memory != Memory::Private,
        op => op == Op::ImageStore,
    }
}

fn built_in(b: &Builder, which: BuiltIn, component: u8) -> U32<'_> {
    let known = b.varyings().inputs.iter().position(|input| input.is(which));
    known.map_or_else(
        || b.read_built_in(which, component),
        |entry| b.read_input(Input(entry as u16), component),
    )
}

fn declared_value<'b>(b: &'b Builder, inst: &Inst) -> F32<'b> {
    let Port { entry, component } = Port::from_immediate(inst.imm);
    b.read_input(Input(entry), component).cast()
}

/// For x and for y: whether the lane is the second of its quad.
#[derive(Clone, Copy)]
struct Quad<'b>([Bool<'b>; 2]);

impl<'b> Quad<'b> {
    /// Quads need not start at even coordinates, so this asks which way the parity changes.
    fn new(b: &'b Builder) -> Self {
        Self([0, 1].map(|axis| {
            let place = built_in(b, BuiltIn::FragCoord, axis).cast::<f32>();
            let parity = place.unary::<u32>(Op::FToU) & 1;
            let slope = parity.unary::<f32>(Op::UToF32).derivative(SLOPES[usize::from(axis)]);
            parity.ne(0) ^ slope.lt(0.0)
        }))
    }

    fn lane(self) -> U32<'b> {
        self.0[0].select::<u32>(1, 0) | self.0[1].select::<u32>(2, 0)
    }

    /// Half a word is exact as a float, and so is the difference of two.
    fn exchange(self, inst: &Inst) -> U32<'b> {
        let word = self.0[0].builder.val::<u32>(inst.args[0]);
        let [low, high] = [word & 0xffff, word >> 16].map(|half| {
            let possible = half.possible_bits();
            let moved = (0..2).fold(half.unary::<f32>(Op::UToF32), |own, axis| {
                let (is_second, slope) = (self.0[axis], own.derivative(SLOPES[axis]));
                match (inst.op, inst.imm >> axis & 1) {
                    (Op::QuadSwap, 0) => own,
                    (Op::QuadSwap, _) => is_second.select(own - slope, own + slope),
                    (_, 0) => is_second.select(own - slope, own),
                    _ => is_second.select(own, own + slope),
                }
            });
            moved.unary::<u32>(Op::FToU) & possible
        });
        low | high << 16
    }
}

/// An input as a quotient of two things that are linear on the screen, each with its slopes.
#[derive(Clone, Copy)]
struct Plane<'b>([[F32<'b>; 3]; 2]);

impl<'b> Plane<'b> {
    fn new(b: &'b Builder, source: &Function, inst: &Inst) -> Self {
        let with_slopes = |it: F32<'b>| [it, it.derivative(SLOPES[0]), it.derivative(SLOPES[1])];
        let value = declared_value(b, inst);
        if source.varying(inst).interpolation != Interpolation::Perspective {
            return Self([with_slopes(value), [1.0, 0.0, 0.0].map(|it| b.lit(it))]);
        }
        let weight = built_in(b, BuiltIn::FragCoord, 3).cast::<f32>();
        Self([value * weight, weight].map(with_slopes))
    }

    fn at(self, [x, y]: [F32<'b>; 2]) -> F32<'b> {
        let [value, weight] = self.0.map(|[centre, across, down]| centre + across * x + down * y);
        value.divided_by(weight)
    }
}
