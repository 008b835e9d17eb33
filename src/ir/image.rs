//! The operands and the immediate of the host's image operations.

use std::ops::{Index, IndexMut};

use super::{AtomicOp, Bool, Function, Inst, Op, Type, Value};

/// An operand that an image operation may have. Those of a vector follow each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The element of a binding that is an array. It may differ between lanes.
    ImageIndex,
    SamplerIndex,
    /// As many as the view has axes, or a direction for a cube, and then any layer. They are
    /// floats where there is a sampler.
    Coordinates,
    /// How three coordinates change from one pixel to the next, across and then down.
    GradientX = 6,
    GradientY = 9,
    /// Up to three constants from -8 to 7, in texels. A gather takes any two from -32 to 31.
    Offset = 12,
    /// Four components to store, or the operand of an atomic.
    Data = 15,
    /// What a compare and swap expects.
    Expected = 19,
    /// What each texel is compared with.
    Reference,
    Bias,
    /// A float where there is a sampler. Only sampled images have levels.
    Level,
    MinLevel,
    Sample,
}

impl Operand {
    const PLACES: usize = Self::Sample as usize + 1;

    const fn width(self) -> usize {
        match self {
            Self::Coordinates | Self::Data => 4,
            Self::GradientX | Self::GradientY | Self::Offset => 3,
            _ => 1,
        }
    }
}

/// One image operation, taken apart. Its tuple holds the operands that are present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageCall {
    /// A place in the module's list of bindings, like `sampler`.
    pub image: u16,
    pub sampler: u16,
    /// The component that a gather reads.
    pub component: u8,
    pub atomic: AtomicOp,
    /// Other workgroups may see it, or be seen by it, while the dispatch runs.
    pub coherent: bool,
    /// Whether the image's components are floats.
    pub float: bool,
    /// In place of its texels, a read gives 1 if they all have memory behind them, and else 0.
    pub residency: bool,
    operands: [Option<Value>; Operand::PLACES],
}

impl ImageCall {
    pub const fn new(image: u16) -> Self {
        let (atomic, operands) = (AtomicOp::Swap, [None; _]);
        Self {
            image,
            sampler: 0,
            component: 0,
            atomic,
            coherent: false,
            float: false,
            residency: false,
            operands,
        }
    }

    /// Takes an instruction apart.
    pub fn of(func: &Function, inst: &Inst) -> Self {
        let imm = inst.imm;
        let mut values = func.elements(inst.args[1]);
        Self {
            image: imm as u16,
            sampler: (imm >> 16) as u16,
            component: (imm >> 32) as u8 & 3,
            atomic: AtomicOp::ALL[(imm >> 32 & 15) as usize % AtomicOp::ALL.len()],
            residency: imm >> 36 & 1 != 0,
            float: Self::is_float(inst),
            coherent: Self::is_coherent(inst),
            operands: std::array::from_fn(|at| {
                (imm >> 39 >> at & 1 != 0).then(|| values.next())?
            }),
        }
    }

    pub const fn is_float(inst: &Inst) -> bool {
        inst.imm >> 37 & 1 != 0
    }

    pub const fn is_coherent(inst: &Inst) -> bool {
        inst.imm >> 38 & 1 != 0
    }

    /// The components of a vector operand; none if it is absent.
    pub fn vector(&self, operand: Operand) -> impl Iterator<Item = Value> + '_ {
        self.operands[operand as usize..][..operand.width()].iter().map_while(|&value| value)
    }

    pub fn set_vector(&mut self, operand: Operand, values: impl IntoIterator<Item = Value>) {
        let mut values = values.into_iter();
        self.operands[operand as usize..][..operand.width()].fill_with(|| values.next());
    }

    /// Appends the operation.
    pub fn emit(&self, op: Op, ty: Type, active: Bool) -> Value {
        let mut imm = u64::from(self.image)
            | u64::from(self.sampler) << 16
            | if op == Op::ImageAtomic { self.atomic as u64 } else { self.component.into() } << 32
            | u64::from(self.residency) << 36
            | u64::from(self.float) << 37
            | u64::from(self.coherent) << 38;
        let (mut values, mut count) = ([Value::ENTRY; Operand::PLACES], 0);
        for (at, value) in self.operands.iter().enumerate() {
            if let Some(value) = *value {
                imm |= 1 << 39 << at;
                values[count] = value;
                count += 1;
            }
        }
        let b = active.builder;
        b.emit(op, ty, &[active.value, b.tuple(&values[..count])], imm)
    }
}

impl Index<Operand> for ImageCall {
    type Output = Option<Value>;

    fn index(&self, operand: Operand) -> &Option<Value> {
        &self.operands[operand as usize]
    }
}

impl IndexMut<Operand> for ImageCall {
    fn index_mut(&mut self, operand: Operand) -> &mut Option<Value> {
        &mut self.operands[operand as usize]
    }
}
