//! Typed handles on values, with operators, so that semantics read like the manual.
//!
//! `(x & 0xff) * y + 1` appends three instructions. Mixing a [`U32`] and an [`F32`] does not
//! compile; [`Val::cast`] reads the same bits as another type and costs nothing.

use std::marker::PhantomData;
use std::ops;

use super::{Access, Builder, Op, Type, Value};

/// A value of the Rust type `T` in a function that is being built.
#[derive(Clone, Copy)]
pub struct Val<'b, T> {
    pub builder: &'b Builder,
    pub value: Value,
    scalar: PhantomData<T>,
}

pub type Bool<'b> = Val<'b, bool>;
pub type U32<'b> = Val<'b, u32>;
pub type I32<'b> = Val<'b, i32>;
pub type U64<'b> = Val<'b, u64>;
pub type F32<'b> = Val<'b, f32>;
pub type F64<'b> = Val<'b, f64>;

/// A Rust type that a value can have.
pub trait Scalar: Copy {
    const TYPE: Type;
    const IS_FLOAT: bool;
    const IS_SIGNED: bool;
    fn into_bits(self) -> u64;
}

pub trait Int: Scalar {}
pub trait Float: Scalar {}

macro_rules! scalars {
    ($($rust:ty: $ty:ident $($kind:ident)?, $float:literal, $signed:literal, $bits:expr;)*) => {$(
        impl Scalar for $rust {
            const TYPE: Type = Type::$ty;
            const IS_FLOAT: bool = $float;
            const IS_SIGNED: bool = $signed;
            fn into_bits(self) -> u64 {
                $bits(self)
            }
        }
        $(impl $kind for $rust {})?
    )*};
}

scalars! {
    bool: Bool,     false, false, u64::from;
    u32: B32 Int,   false, false, u64::from;
    i32: B32 Int,   false, true,  |x| u64::from(x as u32);
    u64: B64 Int,   false, false, |x| x;
    i64: B64 Int,   false, true,  |x| x as u64;
    f32: B32 Float, true,  true,  |x| u64::from(f32::to_bits(x));
    f64: B64 Float, true,  true,  f64::to_bits;
}

/// A handle, or a constant that stands for one.
pub trait IntoVal<T>: Copy {
    fn into_value(self, builder: &Builder) -> Value;
}

impl<T: Scalar> IntoVal<T> for T {
    #[inline]
    fn into_value(self, builder: &Builder) -> Value {
        builder.constant(T::TYPE, self.into_bits())
    }
}

impl<T: Scalar> IntoVal<T> for Val<'_, T> {
    #[inline]
    fn into_value(self, _: &Builder) -> Value {
        self.value
    }
}

impl Builder {
    /// A handle on a value.
    #[inline]
    pub fn val<T: Scalar>(&self, value: Value) -> Val<'_, T> {
        debug_assert_eq!(self.inst(value).ty, T::TYPE);
        Val { builder: self, value, scalar: PhantomData }
    }

    /// A handle on a constant.
    #[inline]
    pub fn lit<T: Scalar>(&self, constant: T) -> Val<'_, T> {
        self.val(constant.into_value(self))
    }

    /// An operation without operands, such as [`Op::LaneId`].
    pub fn input<T: Scalar>(&self, op: Op, imm: u64) -> Val<'_, T> {
        self.val(self.emit(op, T::TYPE, &[], imm))
    }

    pub fn load<T: Int>(&self, access: Access, ty: Type, active: Bool, index: Val<T>) -> Value {
        self.emit(Op::Load, ty, &[active.value, index.value], access.to_immediate())
    }

    pub fn store<T: Int>(&self, access: Access, active: Bool, index: Val<T>, data: Value) {
        self.emit(Op::Store, Type::Void, &[active.value, index.value, data], access.to_immediate());
    }

    /// `data` is the operand, followed by the expected value in a compare and swap.
    pub fn atomic<T: Int>(
        &self,
        access: Access,
        active: Bool,
        index: Val<T>,
        data: &[Value],
    ) -> Value {
        let args = [active.value, index.value, data[0], data[data.len() - 1]];
        self.emit(Op::Atomic, self.inst(data[0]).ty, &args[..2 + data.len()], access.to_immediate())
    }
}

impl<'b, T: Scalar> Val<'b, T> {
    /// The same bits as another type of that size.
    #[inline]
    pub fn cast<U: Scalar>(self) -> Val<'b, U> {
        const { assert!(T::TYPE as u8 == U::TYPE as u8) };
        Val { builder: self.builder, value: self.value, scalar: PhantomData }
    }

    /// Its bits, if it is a constant.
    #[inline]
    pub fn constant(self) -> Option<u64> {
        self.builder.func().constant(self.value)
    }

    #[inline]
    pub fn unary<U: Scalar>(self, op: Op) -> Val<'b, U> {
        self.builder.val(self.builder.op(op, &[self.value]))
    }

    #[inline]
    pub fn binary<U: Scalar, V>(self, op: Op, other: impl IntoVal<V>) -> Val<'b, U> {
        self.builder.val(self.builder.op(op, &[self.value, other.into_value(self.builder)]))
    }

    #[inline]
    pub fn ternary<U: Scalar, V>(
        self,
        op: Op,
        b: impl IntoVal<V>,
        c: impl IntoVal<V>,
    ) -> Val<'b, U> {
        let args = [self.value, b.into_value(self.builder), c.into_value(self.builder)];
        self.builder.val(self.builder.op(op, &args))
    }

    /// A handle on a constant or another value of this type.
    #[inline]
    pub fn like(self, other: impl IntoVal<T>) -> Self {
        self.builder.val(other.into_value(self.builder))
    }

    const fn pick(unsigned: Op, signed: Op, float: Op) -> Op {
        if T::IS_FLOAT {
            float
        } else if T::IS_SIGNED {
            signed
        } else {
            unsigned
        }
    }

    /// Like Rust's comparisons, all but `ne` are false if a float is NaN.
    pub fn eq(self, other: impl IntoVal<T>) -> Bool<'b> {
        self.binary(Self::pick(Op::IEq, Op::IEq, Op::FEq), other)
    }

    pub fn ne(self, other: impl IntoVal<T>) -> Bool<'b> {
        !self.eq(other)
    }

    pub fn lt(self, other: impl IntoVal<T>) -> Bool<'b> {
        self.binary(Self::pick(Op::ULt, Op::SLt, Op::FLt), other)
    }

    pub fn le(self, other: impl IntoVal<T>) -> Bool<'b> {
        if T::IS_FLOAT { self.binary(Op::FLe, other) } else { !self.gt(other) }
    }

    pub fn gt(self, other: impl IntoVal<T>) -> Bool<'b> {
        self.like(other).lt(self)
    }

    pub fn ge(self, other: impl IntoVal<T>) -> Bool<'b> {
        self.like(other).le(self)
    }

    pub fn min(self, other: impl IntoVal<T>) -> Self {
        self.binary(Self::pick(Op::UMin, Op::SMin, Op::FMin), other)
    }

    pub fn max(self, other: impl IntoVal<T>) -> Self {
        self.binary(Self::pick(Op::UMax, Op::SMax, Op::FMax), other)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $bound:ident $right:ty: $unsigned:ident $signed:ident $float:ident;)*) => {$(
        impl<T: $bound, R: IntoVal<$right>> ops::$trait<R> for Val<'_, T> {
            type Output = Self;

            #[inline]
            fn $method(self, right: R) -> Self {
                self.binary(Self::pick(Op::$unsigned, Op::$signed, Op::$float), right)
            }
        }
    )*};
}

operators! {
    Add add Scalar T: IAdd IAdd FAdd;
    Sub sub Scalar T: ISub ISub FSub;
    Mul mul Scalar T: IMul IMul FMul;
    BitAnd bitand Scalar T: And And And;
    BitOr bitor Scalar T: Or Or Or;
    BitXor bitxor Scalar T: Xor Xor Xor;
    Shl shl Int u32: Shl Shl Shl;
    Shr shr Int u32: UShr SShr UShr;
}

impl<T: Scalar> ops::Not for Val<'_, T> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Op::Not)
    }
}

impl<T: Float> ops::Neg for Val<'_, T> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Op::FNeg)
    }
}

impl<'b> Bool<'b> {
    #[inline]
    pub fn select<T: Scalar>(
        self,
        then: impl IntoVal<T>,
        otherwise: impl IntoVal<T>,
    ) -> Val<'b, T> {
        self.ternary(Op::Select, then, otherwise)
    }

    /// Whether it is true in any lane of the wave.
    pub fn any(self) -> Self {
        self.unary(Op::Any)
    }

    /// Word `word` of the mask that has a bit for each lane.
    pub fn ballot(self, word: u32) -> U32<'b> {
        self.builder.val(self.builder.emit(Op::Ballot, Type::B32, &[self.value], word.into()))
    }
}

impl<'b> U32<'b> {
    /// `count` bits from `offset` on, which must end within the word.
    pub fn field(self, offset: impl IntoVal<u32>, count: impl IntoVal<u32>) -> Self {
        self.ternary(Op::UField, offset, count)
    }

    /// Like [`field`](Self::field), with the sign extended.
    pub fn signed_field(self, offset: impl IntoVal<u32>, count: impl IntoVal<u32>) -> I32<'b> {
        self.ternary(Op::SField, offset, count)
    }

    /// Replaces `count` bits from `offset` on by the low bits of `bits`.
    pub fn with_field(
        self,
        bits: Self,
        offset: impl IntoVal<u32>,
        count: impl IntoVal<u32>,
    ) -> Self {
        let args = [self.value, bits.value, self.like(offset).value, self.like(count).value];
        self.builder.val(self.builder.op(Op::InsertField, &args))
    }

    pub fn bit(self, index: u32) -> Bool<'b> {
        (self & 1 << index).ne(0)
    }

    /// The 64-bit value that has this one as its low half.
    pub fn join(self, high: impl IntoVal<u32>) -> U64<'b> {
        self.binary(Op::Join, high)
    }

    /// See [`Function::possible_bits`](super::Function::possible_bits).
    pub fn possible_bits(self) -> u32 {
        self.builder.func().possible_bits(self.value)
    }
}

impl<'b> U64<'b> {
    pub fn low(self) -> U32<'b> {
        self.unary(Op::Low)
    }

    pub fn high(self) -> U32<'b> {
        self.unary(Op::High)
    }
}

impl<'b, T: Float> Val<'b, T> {
    pub fn abs(self) -> Self {
        self.unary(Op::FAbs)
    }

    pub fn is_nan(self) -> Bool<'b> {
        self.unary(Op::IsNan)
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: impl IntoVal<T>, addend: impl IntoVal<T>) -> Self {
        self.ternary(Op::Fma, factor, addend)
    }

    /// The same, where the host may round the product too.
    pub fn may_fuse(self, factor: impl IntoVal<T>, addend: impl IntoVal<T>) -> Self {
        let args = [self, self.like(factor), self.like(addend)].map(|it| it.value);
        self.builder.val(self.builder.emit(Op::Fma, T::TYPE, &args, 1))
    }
}
