//! The bytes that values are kept as on disk. What one release writes, every later one reads.
//!
//! An integer is LEB128. A list is its length, then its items. A struct is its number of fields,
//! then those, so a new field goes last and names its value in older records. An enum is its
//! variant's tag, then that variant's fields.
//!
//! This is not serde, whose traits on public types would make their private fields API.

use std::ops::Range;

pub trait Stored: Sized {
    /// Appends at least one byte.
    fn write(&self, out: &mut Vec<u8>);

    /// Takes a value off the front of `input`, unless the bytes are not one.
    fn read(input: &mut &[u8]) -> Option<Self>;

    fn to_stored(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }
}

/// Stores structs by their fields. `field = value` is one that older records lack.
macro_rules! records {
    ($($record:ty { $($field:ident $(= $older:expr)?),* $(,)? })*) => {$(
        impl $crate::stored::Stored for $record {
            fn write(&self, out: &mut Vec<u8>) {
                let Self { $($field),* } = self;
                [$(stringify!($field)),*].len().write(out);
                $($field.write(out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                let mut fields = 0..usize::read(input)?;
                let record = Self {$($field: match fields.next() {
                    Some(_) => $crate::stored::Stored::read(input)?,
                    None => None$(.or(Some($older)))??,
                }),*};
                fields.next().is_none().then_some(record)
            }
        }
    )*};
}

/// Stores enums by a tag for each variant. A tag never changes its meaning.
macro_rules! choices {
    ($($choice:ty {
        $($variant:ident $(($($item:ident),*))? $({ $($field:ident),* })? = $tag:literal),* $(,)?
    })*) => {$(
        impl $crate::stored::Stored for $choice {
            fn write(&self, out: &mut Vec<u8>) {
                match self {$(Self::$variant $(($($item),*))? $({ $($field),* })? => {
                    out.push($tag);
                    $($($item.write(out);)*)?
                    $($($field.write(out);)*)?
                })*}
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                match u8::read(input)? {
                    $($tag => {
                        $($(let $item = $crate::stored::Stored::read(input)?;)*)?
                        $($(let $field = $crate::stored::Stored::read(input)?;)*)?
                        Some(Self::$variant $(($($item),*))? $({ $($field),* })?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

pub(crate) use {choices, records};

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Stored for $integer {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                let mut rest = *self;
                while rest >= 0x80 {
                    out.push(rest as u8 | 0x80);
                    rest >>= 7;
                }
                out.push(rest as u8);
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Option<Self> {
                let mut value = 0;
                for shift in (0..Self::BITS).step_by(7) {
                    let byte = u8::read(input)?;
                    value |= Self::from(byte & 0x7f) << shift;
                    if byte < 0x80 {
                        return Some(value);
                    }
                }
                None
            }
        }
    )*};
}

integers!(u32, u64, u128, usize);

impl Stored for u8 {
    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        out.push(*self);
    }

    #[inline]
    fn read(input: &mut &[u8]) -> Option<Self> {
        input.split_off_first().copied()
    }
}

/// Stores a type as another: how to make that one, and how to get back from it.
macro_rules! stored_as {
    ($($type:ty as $form:ty: |$value:ident| $into:expr, |$found:ident| $from:expr;)*) => {$(
        impl $crate::stored::Stored for $type {
            fn write(&self, out: &mut Vec<u8>) {
                let $value = self;
                <$form>::write(&$into, out);
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                let $found = <$form>::read(input)?;
                $from
            }
        }
    )*};
}

pub(crate) use stored_as;

stored_as! {
    bool as u8: |flag| u8::from(*flag), |byte| (byte < 2).then_some(byte == 1);
    i32 as u32: |number| number.cast_unsigned(), |bits| Some(bits.cast_signed());
    String as Vec<u8>: |text| text.clone().into(), |bytes| Self::from_utf8(bytes).ok();
}

pub fn write_list<T: Stored>(items: &[T], out: &mut Vec<u8>) {
    items.len().write(out);
    items.iter().for_each(|item| item.write(out));
}

impl<T: Stored> Stored for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        let length = usize::read(input).filter(|&length| length <= input.len())?;
        let mut items = Self::with_capacity(length);
        for _ in 0..length {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

impl<T: Stored, const N: usize> Stored for [T; N] {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Vec::read(input)?.try_into().ok()
    }
}

impl<T: Stored> Stored for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        write_list(self.as_slice(), out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        if bool::read(input)? { T::read(input).map(Some) } else { Some(None) }
    }
}

impl<A: Stored, B: Stored> Stored for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

impl<T: Stored> Stored for Range<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.start.write(out);
        self.end.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(T::read(input)?..T::read(input)?)
    }
}

#[cfg(test)]
mod tests {
    use super::Stored;

    #[derive(Debug, PartialEq)]
    struct Earlier {
        size: u32,
    }

    #[derive(Debug, PartialEq)]
    struct Later {
        size: u32,
        scale: u32,
    }

    records! {
        Earlier { size }
        Later { size, scale = 1 }
    }

    #[test]
    fn a_record_from_before_a_field_still_reads_and_a_newer_one_is_refused() {
        let earlier = Earlier { size: 300 }.to_stored();
        assert_eq!(earlier, [1, 0xac, 2]);
        assert_eq!(Later::read(&mut &earlier[..]), Some(Later { size: 300, scale: 1 }));
        assert_eq!(Earlier::read(&mut &Later { size: 300, scale: 2 }.to_stored()[..]), None);
    }

    #[test]
    fn a_length_past_the_input_is_refused() {
        assert_eq!(Vec::<u32>::read(&mut &usize::MAX.to_stored()[..]), None);
    }
}
