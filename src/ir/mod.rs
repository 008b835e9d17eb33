//! The intermediate representation: structured SSA in one flat array.
//!
//! **Values.** Each instruction defines the [`Value`] that is its index. A [`Type`] gives only a
//! size; the opcode says how the bits are read, so no cast is ever an instruction. Code that
//! builds IR holds typed handles ([`U32`], [`F32`], ...), which keep Rust from mixing them up.
//!
//! **Control flow** is two constructs, written as markers that only the [`Builder`] can place:
//!
//! ```text
//! if c           loop exec
//!     ...            p = param first, next
//! else               ...
//!     ...        repeat c
//! endif          x = exit v
//! x = merge a, b
//! ```
//!
//! A loop's body runs at least once. A value is visible from its definition to the end of its
//! region, and leaves through `merge` or `exit`. Constants and `undef` are visible everywhere.
//!
//! **Lanes.** All lanes of a wave take the same branches in lifted IR. What the guest does under
//! EXEC is a `select`, or a memory operation whose first operand says if it happens. After
//! lowering, each lane is a host invocation with branches of its own, and the operations that
//! spoke of the wave speak of the subgroup.
//!
//! **Stages.** A function is one host stage, with that stage's [`Modes`]. It declares its
//! [`Varyings`], and reads and writes them a component at a time.

mod bits;
mod builder;
mod cell;
mod dead_code;
mod eval;
mod float;
mod fold;
mod guest;
mod guest_geometry;
mod guest_image;
mod guest_stage;
mod image;
mod memory;
mod modes;
mod op;
mod range;
mod rewrite;
mod size;
mod stage;
mod text;
mod typed;
#[cfg(test)]
mod unfolded;
mod update;
mod varying;
mod verify;

use std::ops::Index;
use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::debugging::DebugInfo;
pub use builder::Builder;
pub use cell::{Cell, displace_address, offset_address};
pub use dead_code::{remove_dead_code, remove_dead_code_and_loops};
pub use eval::{DivisionLimits, evaluate};
pub use float::SIGN;
pub use guest::{GuestAccess, Payload, ScalarAccess, Space};
pub use guest_geometry::{GeometryInput, GroupSize, StreamPlace};
pub use guest_image::{ImageAction, ImageForm, ImageOption};
pub use guest_stage::{
    Attribute, Export, ExportTarget, PatchMemory, PixelInput, Term, VertexInput, Weights,
};
pub use image::{ImageCall, Operand};
pub use memory::{Access, AtomicOp, Memory};
pub use modes::{
    DepthPromise, Domain, GeometryModes, Interlock, MeshModes, Modes, PixelModes, Primitive,
    Spacing, Tessellation, Winding,
};
pub use op::{Class, Level, Op, Slot};
pub use rewrite::{Lowering, rewrite};
pub use size::{MAX_OPERATIONS, too_large};
pub use stage::{At, Derivative, Input, Output, Port};
pub use typed::{Bool, F32, F64, Float, I32, Int, Scalar, U32, U64, Val};
#[cfg(all(test, feature = "cli"))]
pub use unfolded::folding;
pub use update::{Flow, Update};
pub use varying::{
    BuiltIn, Capture, Interpolation, Place, Rate, Sampling, Semantic, Varying, Varyings,
};
pub use verify::verify;

/// An instruction, and the value that it defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "%");

/// The values that every function starts with.
impl Value {
    /// The marker of the outermost region.
    pub const ENTRY: Self = Self(0);
    pub const FALSE: Self = Self(1);
    pub const TRUE: Self = Self(2);
    /// The 32-bit zero.
    pub const ZERO: Self = Self(3);
    const FIRST_FREE: Self = Self(4);

    pub const fn from_bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }
}

/// The size of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Bool,
    B32,
    B64,
    /// Two words. Vectors only enter and leave memory operations; they are never merged.
    Vec2,
    Vec3,
    Vec4,
    /// A list of operands for an instruction that needs more than four.
    Tuple,
}

impl Type {
    /// The type of `count` words, from one to four.
    pub const fn words(count: usize) -> Self {
        [Self::B32, Self::Vec2, Self::Vec3, Self::Vec4][count - 1]
    }

    /// How many words a value takes in memory.
    pub const fn word_count(self) -> usize {
        match self {
            Self::Void | Self::Bool | Self::Tuple => 0,
            Self::B32 => 1,
            Self::B64 | Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }

    /// The bits that a scalar of this type has.
    pub const fn mask(self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::B64 => u64::MAX,
            _ => u32::MAX as u64,
        }
    }
}

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    /// Set where the value is surely the same in all lanes of a wave, in wave-level IR.
    pub uniform: bool,
    arg_count: u8,
    /// The `if`, `else` or `loop` that holds it, or [`Value::ENTRY`].
    pub region: Value,
    /// Unused places hold [`Value::ENTRY`].
    pub args: [Value; 4],
    /// What the opcode's documentation says. In a marker that opens a region, the closing marker.
    pub imm: u64,
}

impl Inst {
    pub fn operands(&self) -> &[Value] {
        &self.args[..usize::from(self.arg_count)]
    }

    /// The marker that closes the region of this `if`, `else` or `loop`.
    pub fn closer(&self) -> Value {
        Value(self.imm as u32)
    }
}

/// Which denormals float arithmetic keeps. Otherwise it reads and writes them as signed zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Denormals {
    pub keep_f32: bool,
    pub keep_f64: bool,
}

/// What a function runs in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    pub modes: Modes,
    pub group_size: [u32; 3],
    /// The size of a wave. Once lowered, the subgroup size that it needs, or 0 if any will do.
    pub lanes: u32,
    pub shared_words: u32,
    pub private_words: u32,
    pub denormals: Denormals,
    /// A buffer that is only read is known to overlap one that is written.
    pub buffers_overlap: bool,
}

impl Setup {
    pub fn threads(&self) -> u32 {
        self.group_size.iter().product()
    }
}

/// A whole shader.
#[derive(Clone, Debug)]
pub struct Function {
    pub setup: Setup,
    pub varyings: Varyings,
    /// Constants that are indexed at run time.
    pub table: Vec<[u32; 4]>,
    pub(crate) debug: Option<Arc<DebugInfo>>,
    insts: PrimaryMap<Value, Inst>,
    offsets: PrimaryMap<Value, u32>,
}

impl Function {
    pub fn len(&self) -> usize {
        self.insts.len()
    }

    /// The instructions in the order in which they run.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (Value, &Inst)> + ExactSizeIterator {
        self.insts.iter()
    }

    /// The instructions that come after `value`.
    pub fn after(&self, value: Value) -> impl Iterator<Item = (Value, &Inst)> {
        (value.0 + 1..self.len() as u32).map(|at| (Value(at), &self[Value(at)]))
    }

    /// The byte offset of the guest instruction that a value comes from.
    pub fn offset(&self, value: Value) -> u32 {
        self.offsets[value]
    }

    /// The bits of a constant.
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = &self[value];
        (inst.op == Op::Const).then_some(inst.imm)
    }

    /// The operands of `value`, if `op` defines it.
    pub fn defined_by(&self, op: Op, value: Value) -> Option<[Value; 4]> {
        let inst = &self[value];
        (inst.op == op).then_some(inst.args)
    }

    /// The `if` or `loop` that a region belongs to.
    pub fn construct_of(&self, region: Value) -> Value {
        if self[region].op == Op::Else { self[region].args[0] } else { region }
    }

    /// The `if` that a `merge` belongs to.
    pub fn branch_of(&self, merge: &Inst) -> Value {
        self[self[merge.args[2]].args[0]].args[0]
    }

    /// The condition under which a `merge` takes its first operand.
    pub fn condition_of(&self, merge: &Inst) -> Value {
        self[self.branch_of(merge)].args[0]
    }

    /// The `param`s of a loop, which follow its marker.
    pub fn params(&self, header: Value) -> impl Iterator<Item = Value> + Clone + '_ {
        (header.0 + 1..self.len() as u32)
            .map(Value)
            .take_while(|&value| self[value].op == Op::Param)
    }

    /// The `merge`s or `exit`s that follow a closing marker, with any constants among them.
    pub fn results(&self, closer: Value) -> impl Iterator<Item = Value> + '_ {
        (closer.0 + 1..self.len() as u32).map(Value).take_while(|&value| {
            matches!(self[value].op, Op::Merge | Op::Exit | Op::Const | Op::Undef)
        })
    }

    /// The values that [`Builder::tuple`] was given.
    pub fn elements(&self, tuple: Value) -> impl Iterator<Item = Value> + '_ {
        let links = std::iter::successors(Some(&self[tuple]), |link| {
            (link.arg_count == 4).then(|| &self[link.args[3]])
        });
        links.flat_map(|link| link.operands().iter().copied().take(3))
    }

    /// Whether a condition says that the lane holds a pixel, and not a helper.
    pub fn is_covered(&self, condition: Value) -> bool {
        self.defined_by(Op::And, condition).is_some_and(|[launched, real, ..]| {
            let is_real = self[real].op == Op::Not && self[self[real].args[0]].op == Op::Helper;
            self[launched].op == Op::Launched && is_real
        })
    }

    /// `operand` must be of the same type as the one that it replaces, and in scope.
    pub fn set_operand(&mut self, value: Value, at: usize, operand: Value) {
        self.insts[value].args[at] = operand;
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}
