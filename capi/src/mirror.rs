//! Tables that pair C's enums and fields with the library's, in both directions.

use std::fmt::Debug;
use std::mem::MaybeUninit;

use crate::error::{Result, invalid};

/// A `#[repr(u32)]` enum. As an input it is `MaybeUninit`, since C may put any number there.
pub trait Choice: Copy + PartialEq + 'static {
    type Rust: Copy + Debug + PartialEq + 'static;
    const PAIRS: &[(Self, Self::Rust)];

    fn of(value: Self::Rust) -> Self {
        let found = Self::PAIRS.iter().find(|pair| pair.1 == value);
        found.unwrap_or_else(|| panic!("the C API has no name for {value:?}")).0
    }

    fn number(self) -> u32 {
        number(&MaybeUninit::new(self))
    }
}

fn number<C: Choice>(value: &MaybeUninit<C>) -> u32 {
    const { assert!(size_of::<C>() == 4) };
    unsafe { value.as_ptr().cast::<u32>().read() }
}

/// Pairs variants that have the same names. With `Option`, C's `None` stands for no value.
macro_rules! choices {
    ($($choice:ident = $rust:ident $(as $option:ident)? { $($variant:ident),* $(,)? })*) => {$(
        $crate::mirror::choices!(@one $choice $rust [$($option)?] $($variant)*);
    )*};
    (@one $choice:ident $rust:ident [] $($variant:ident)*) => {
        impl $crate::mirror::Choice for $choice {
            type Rust = $rust;
            const PAIRS: &[(Self, $rust)] = &[$((Self::$variant, $rust::$variant)),*];
        }
    };
    (@one $choice:ident $rust:ident [Option] $($variant:ident)*) => {
        impl $crate::mirror::Choice for $choice {
            type Rust = Option<$rust>;
            const PAIRS: &[(Self, Self::Rust)] =
                &[(Self::None, None), $((Self::$variant, Some($rust::$variant))),*];
        }
    };
}

/// The C type of a field.
pub trait Field {
    type Rust;
    fn load(&mut self, value: &Self::Rust);
    fn store(&self, value: &mut Self::Rust, name: &str) -> Result;
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Field for $type {
            type Rust = Self;

            fn load(&mut self, value: &Self) {
                *self = *value;
            }

            fn store(&self, value: &mut Self, _: &str) -> Result {
                *value = *self;
                Ok(())
            }
        }
    )*};
}

plain!(bool, u8, u32, u64);

/// A number that may be missing, as -1.
impl Field for i32 {
    type Rust = Option<u32>;

    fn load(&mut self, value: &Option<u32>) {
        *self = value.map_or(-1, u32::cast_signed);
    }

    fn store(&self, value: &mut Option<u32>, _: &str) -> Result {
        *value = u32::try_from(*self).ok();
        Ok(())
    }
}

impl<F: Field, const N: usize> Field for [F; N] {
    type Rust = [F::Rust; N];

    fn load(&mut self, values: &Self::Rust) {
        self.iter_mut().zip(values).for_each(|(field, value)| field.load(value));
    }

    fn store(&self, values: &mut Self::Rust, name: &str) -> Result {
        self.iter().zip(values).try_for_each(|(field, value)| field.store(value, name))
    }
}

impl<C: Choice> Field for MaybeUninit<C> {
    type Rust = C::Rust;

    fn load(&mut self, value: &C::Rust) {
        self.write(C::of(*value));
    }

    fn store(&self, value: &mut C::Rust, name: &str) -> Result {
        *value = chosen(self, name)?;
        Ok(())
    }
}

pub fn chosen<C: Choice>(given: &MaybeUninit<C>, name: &str) -> Result<C::Rust> {
    let given = number(given);
    let found = C::PAIRS.iter().find(|pair| pair.0.number() == given).map(|pair| pair.1);
    found.ok_or_else(|| invalid(format!("`{name}` is {given}, which is not in its enum")))
}

/// A C struct that has the fields of an `R`.
pub trait Mirror<R> {
    fn show(&mut self, value: &R);
    fn apply(&self, value: R) -> Result<R>;
}

/// Pairs fields. `c = a.b` is one that has another path in Rust.
macro_rules! mirrors {
    ($($mirror:ty = $rust:ty { $($field:ident $(= $($path:ident).+)?),* $(,)? })*) => {$(
        impl $crate::mirror::Mirror<$rust> for $mirror {
            fn show(&mut self, value: &$rust) {
                use $crate::mirror::Field;
                $(self.$field.load(&mirrors!(@at value $field $($($path)+)?));)*
            }

            fn apply(&self, mut value: $rust) -> $crate::error::Result<$rust> {
                use $crate::mirror::Field;
                $(self.$field.store(
                    &mut mirrors!(@at value $field $($($path)+)?),
                    stringify!($field),
                )?;)*
                Ok(value)
            }
        }
    )*};
    (@at $value:ident $field:ident) => { $value.$field };
    (@at $value:ident $field:ident $($path:ident)+) => { $value$(.$path)+ };
}

/// Lets a C struct without a size be a field of another.
macro_rules! nested {
    ($mirror:ty = $rust:ty) => {
        impl $crate::mirror::Field for $mirror {
            type Rust = $rust;

            fn load(&mut self, value: &$rust) {
                $crate::mirror::Mirror::show(self, value);
            }

            fn store(&self, value: &mut $rust, _: &str) -> $crate::error::Result {
                *value = $crate::mirror::Mirror::apply(self, *value)?;
                Ok(())
            }
        }
    };
}

pub(crate) use {choices, mirrors, nested};
