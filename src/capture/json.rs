//! Just enough JSON to write a request, so that the library needs no crate for it.

use std::fmt::{self, Write};

pub enum Json {
    /// A field that is left out.
    Absent,
    /// A number or a truth value.
    Bare(String),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(&'static str, Json)>),
}

macro_rules! object {
    ($($name:literal: $value:expr),* $(,)?) => {
        Json::Object(vec![$(($name, Json::from($value))),*])
    };
}

pub(super) use object;

/// Words as a request has them.
pub fn words_text(words: &[u32]) -> String {
    let mut text: String = words.iter().map(|word| format!("{word:08x} ")).collect();
    text.pop();
    text
}

impl Json {
    pub fn words(words: &[u32]) -> Self {
        Self::Text(words_text(words))
    }

    pub fn list(items: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn hex(register: u32) -> Self {
        u64::from(register).into()
    }

    /// A variant's name in snake case.
    pub fn name(variant: impl fmt::Debug) -> Self {
        let mut name = String::new();
        for letter in format!("{variant:?}").chars() {
            if letter.is_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_lowercase());
        }
        Self::Text(name)
    }

    /// Appends the fields of one object to another's.
    pub fn extend(&mut self, more: Self) {
        if let (Self::Object(fields), Self::Object(more)) = (self, more) {
            fields.extend(more);
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("null"),
            Self::Bare(text) => f.write_str(text),
            Self::Text(text) => {
                f.write_char('"')?;
                text.chars().try_for_each(|letter| match letter {
                    '"' | '\\' | ..' ' => write!(f, "\\u{:04x}", u32::from(letter)),
                    _ => f.write_char(letter),
                })?;
                f.write_char('"')
            }
            Self::List(items) => {
                f.write_char('[')?;
                for (at, item) in items.iter().enumerate() {
                    f.write_str(if at == 0 { "" } else { ", " })?;
                    item.write(f, depth)?;
                }
                f.write_char(']')
            }
            Self::Object(fields) => {
                let indent = "  ".repeat(depth);
                f.write_char('{')?;
                let given = fields.iter().filter(|(_, value)| !matches!(value, Self::Absent));
                for (at, (name, value)) in given.enumerate() {
                    write!(f, "{}\n{indent}  \"{name}\": ", if at == 0 { "" } else { "," })?;
                    value.write(f, depth + 1)?;
                }
                write!(f, "\n{indent}}}")
            }
        }
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

macro_rules! bare {
    ($($type:ty),*) => {$(
        impl From<$type> for Json {
            fn from(value: $type) -> Self {
                Self::Bare(value.to_string())
            }
        }
    )*};
}

bare!(bool, u8, u32);

/// An address is a string, which no reader rounds.
impl From<u64> for Json {
    fn from(address: u64) -> Self {
        Self::Text(format!("{address:#x}"))
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Self>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Into::into)
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Json {
    fn from(items: [T; N]) -> Self {
        Self::list(items)
    }
}
