//! The lanes of a subgroup in a graphics stage: what they read, and what they write.

use super::super::POISON;
use super::super::lanes::{LaneSet, Mask, bits};
use super::super::registers::Registers;
use super::fragments::{Fragments, Spot};
use crate::ir::{Derivative, Function, Inst, Op, Port, Type, Value, evaluate};

/// The components of one input or output.
pub type Components = [u32; 8];

#[derive(Default)]
pub struct Invocations {
    /// The lanes whose outputs and stores are dropped.
    pub helpers: Mask,
    pub source: Source,
    /// By lane, then by entry.
    pub outputs: Vec<Vec<Components>>,
}

/// Where inputs come from.
#[derive(Default)]
pub enum Source {
    #[default]
    None,
    /// By lane, then by entry.
    Vertices(Vec<Vec<Components>>),
    Fragments(Box<Fragments>),
}

impl Invocations {
    pub fn new(func: &Function, source: Source, lanes: usize, helpers: Mask) -> Self {
        let outputs = vec![vec![[POISON; 8]; func.varyings.outputs.len()]; lanes];
        Self { helpers, source, outputs }
    }

    /// The lanes whose accesses to buffers and images happen.
    pub fn allowed(&self, writes: bool) -> Mask {
        if writes { !self.helpers } else { Mask::MAX }
    }

    /// Runs an operation that only graphics stages have.
    pub fn execute(
        &mut self,
        func: &Function,
        registers: &mut Registers,
        active: &LaneSet,
        value: Value,
    ) -> Result<(), String> {
        let (inst, helpers) = (&func[value], self.helpers);
        let [a, _, data, _] = inst.args;
        let in_lane = |registers: &Registers, lane: usize| {
            if active.contains(lane as u64) { registers.read(a).at(lane) } else { POISON.into() }
        };
        let number = inst.imm as usize;
        match inst.op {
            op if op.names_input() => registers.set_each(value, active, |registers, lane| {
                self.input(func, inst, registers, lane).into()
            }),
            Op::Output => {
                let Port { entry, component } = Port::from_immediate(inst.imm);
                let count = func[data].ty.word_count();
                for lane in bits(active.filter(registers.read(a))) {
                    self.outputs[lane][usize::from(entry)][component.into()..][..count]
                        .copy_from_slice(&registers.read_words(data, lane)[..count]);
                }
            }
            Op::Derivative => registers.set_each(value, active, |registers, lane| {
                let (from, step) = match Derivative::from_immediate(inst.imm) {
                    Derivative::CoarseX => (lane & !3, 1),
                    Derivative::CoarseY => (lane & !3, 2),
                    Derivative::FineX => (lane & !1, 1),
                    Derivative::FineY => (lane & !2, 2),
                };
                let ends = [in_lane(registers, from + step), in_lane(registers, from), 0, 0];
                evaluate(Op::FSub, Type::B32, ends, func.setup.denormals)
            }),
            Op::QuadBroadcast => {
                registers.set_each(value, active, |it, lane| in_lane(it, lane & !3 | number));
            }
            Op::QuadSwap => {
                registers.set_each(value, active, |it, lane| in_lane(it, lane ^ number))
            }
            Op::Demote => self.helpers |= active.filter(registers.read(a)),
            Op::IsHelper => registers.set_each(value, active, |registers, lane| {
                registers.read(a).at(lane) & (helpers >> lane) as u64 & 1
            }),
            // Primitives are drawn one after the other.
            Op::BeginInterlock | Op::EndInterlock => {}
            op => return Err(format!("the interpreter has no `{}`", op.name())),
        }
        Ok(())
    }

    fn input(&self, func: &Function, inst: &Inst, registers: &Registers, lane: usize) -> u32 {
        let port = Port::from_immediate(inst.imm);
        let operand = |at: usize| registers.read(inst.args[at]).at(lane) as u32;
        match &self.source {
            Source::None => POISON,
            Source::Vertices(lanes) => {
                lanes[lane][usize::from(port.entry)][usize::from(port.component)]
            }
            Source::Fragments(fragments) => {
                let spot = match inst.op {
                    Op::AtCentroid => Spot::Centroid,
                    Op::AtSample => Spot::Sample(operand(0)),
                    Op::AtOffset => Spot::Offset([0, 1].map(|at| f32::from_bits(operand(at)))),
                    _ => Spot::Declared { vertex: operand(0) },
                };
                fragments.read(lane, func.varying(inst), port, spot)
            }
        }
    }
}
