//! A request's own kinds of JSON value: numbers that may be strings, triples, and strings of words.

use std::fmt::{self, Write};
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer};
use serde::{Serialize, Serializer};

use super::MAX_WORDS;

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Digits alone: `from_str_radix` would also take a sign.
fn parse_digits(digits: &str, radix: u32) -> Option<u64> {
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

/// A JSON integer, or a string that holds one in decimal or, after `0x`, in hex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Number<T>(pub(super) T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Number<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberVisitor(PhantomData))
    }
}

struct NumberVisitor<T>(PhantomData<T>);

impl<T: TryFrom<u64>> de::Visitor<'_> for NumberVisitor<T> {
    type Value = Number<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "an unsigned {}-bit number, such as 64 or \"0x40\"", size_of::<T>() * 8)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        let too_large = |_| E::invalid_value(de::Unexpected::Unsigned(value), &self);
        T::try_from(value).map(Number).map_err(too_large)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        let trimmed = text.trim();
        let (digits, radix) = strip_hex_prefix(trimmed).map_or((trimmed, 10), |hex| (hex, 16));
        match parse_digits(digits, radix) {
            Some(value) => self.visit_u64(value),
            None => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}

/// A 64-bit number is an address. It is written as a hex string, which no JSON reader rounds.
impl<T: Copy + Into<u64>> Serialize for Number<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = self.0.into();
        match size_of::<T>() {
            8 => serializer.collect_str(&format_args!("{value:#x}")),
            _ => serializer.serialize_u64(value),
        }
    }
}

/// A value for each of x, y and z. With a plain array, a fourth value would be a syntax error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, Serialize)]
#[serde(try_from = "Vec<T>")]
pub(super) struct Axes<T>(pub(super) [T; 3]);

impl<T> TryFrom<Vec<T>> for Axes<T> {
    type Error = String;

    fn try_from(values: Vec<T>) -> Result<Self, String> {
        let count = values.len();
        values.try_into().map(Self).map_err(|_| format!("expected 3 values, not {count}"))
    }
}

impl Axes<Number<u32>> {
    pub(super) fn numbers(self) -> [u32; 3] {
        self.0.map(|number| number.0)
    }
}

/// One item of a string of words.
pub(crate) trait Word: Copy + PartialEq {
    fn parse(text: &str) -> Option<Self>;
    fn write(self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl Word for u32 {
    fn parse(text: &str) -> Option<Self> {
        let digits = strip_hex_prefix(text).unwrap_or(text);
        parse_digits(digits, 16).filter(|_| digits.len() <= 8).map(|word| word as u32)
    }

    fn write(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:08x}")
    }
}

/// An expected word. `None` matches anything.
pub(super) type Pattern = Option<u32>;

const WILDCARD: &str = "????????";

impl Word for Pattern {
    fn parse(text: &str) -> Option<Self> {
        if strip_hex_prefix(text).unwrap_or(text) == WILDCARD {
            return Some(None);
        }
        <u32 as Word>::parse(text).map(Some)
    }

    fn write(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Some(word) => word.write(f),
            None => f.write_str(WILDCARD),
        }
    }
}

/// A string of words. Repeats stay unexpanded, so that limits are checked before memory is spent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Words<W = u32> {
    runs: Vec<(W, u32)>,
    len: usize,
}

impl<W: Word> Words<W> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = W> {
        self.runs.iter().flat_map(|&(word, count)| std::iter::repeat_n(word, count as usize))
    }

    fn push(&mut self, word: W, count: u32) {
        self.len += count as usize;
        match self.runs.last_mut() {
            Some((last, repeats)) if *last == word => *repeats += count,
            _ => self.runs.push((word, count)),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut words = Self { runs: Vec::new(), len: 0 };
        let tokens = text.split(|c: char| c.is_whitespace() || c == ',');
        for token in tokens.filter(|token| !token.is_empty()) {
            let bad = |reason: &str| format!("word {}, `{token:.40}`, {reason}", words.len);
            let (word, count) = token.split_once('*').unwrap_or((token, "1"));
            let word = W::parse(word).ok_or_else(|| match word {
                WILDCARD => bad("is a wildcard outside `expect`"),
                _ => bad("is not 1 to 8 hex digits"),
            })?;
            let count = parse_digits(count, 10).ok_or_else(|| bad("has a bad repeat count"))?;
            if count > (MAX_WORDS - words.len) as u64 {
                return Err(bad(&format!("goes past the limit of {MAX_WORDS} words")));
            }
            words.push(word, count as u32);
        }
        Ok(words)
    }
}

impl<W: Word> FromIterator<W> for Words<W> {
    fn from_iter<I: IntoIterator<Item = W>>(iter: I) -> Self {
        let mut words = Self { runs: Vec::new(), len: 0 };
        iter.into_iter().for_each(|word| words.push(word, 1));
        words
    }
}

impl<W: Word> fmt::Display for Words<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, &(word, count)) in self.runs.iter().enumerate() {
            if at > 0 {
                f.write_char(' ')?;
            }
            word.write(f)?;
            if count != 1 {
                write!(f, "*{count}")?;
            }
        }
        Ok(())
    }
}

impl<'de, W: Word> Deserialize<'de> for Words<W> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl<W: Word> Serialize for Words<W> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
