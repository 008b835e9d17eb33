//! Finds payloads in text, however it was saved, wrapped or quoted.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::PayloadError;
use crate::request::Request;

/// The magic number in base64.
const START: &str = "NVNQQ";
/// No program wraps its lines at fewer columns, so a shorter line is a payload's last.
const LEAST_WRAP: usize = 16;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

/// Text with any number of payloads in it.
pub struct Log(String);

impl Log {
    /// Takes UTF-8 and UTF-16. A payload is ASCII, so the latter needs no byte-order mark.
    pub fn new(bytes: &[u8]) -> Self {
        Self(encoding_rs::UTF_8.decode(bytes).0.replace('\0', ""))
    }

    /// Gives nothing for a file that has no payload, such as a shader.
    pub fn with_payloads(bytes: &[u8]) -> Option<Self> {
        let mut letters = bytes.iter().filter(|&&byte| byte != 0 && !is_wrapping(byte.into()));
        let mut last = [0; START.len()];
        let has_start = letters.any(|&byte| {
            last = [last[1], last[2], last[3], last[4], byte];
            last == START.as_bytes()
        });
        has_start.then(|| Self::new(bytes)).filter(|log| log.count() > 0)
    }

    /// The text from each payload's start on.
    fn starts(&self) -> impl Iterator<Item = &str> {
        let places = self.0.match_indices(&START[..1]).map(|(at, _)| self.0.split_at(at));
        let places = places.filter(|(_, text)| {
            text.chars().filter(|&letter| !is_wrapping(letter)).take(START.len()).eq(START.chars())
        });
        // After a line break that JSON has escaped, the letter before is no part of it.
        let is_apart = |before: &str| !before.ends_with(is_digit) || before.ends_with("\\n");
        places.filter(move |(before, _)| is_apart(before)).map(|(_, payload)| payload)
    }

    pub fn count(&self) -> usize {
        self.starts().count()
    }

    /// The request of a payload, which are counted from one.
    pub fn request(&self, number: usize) -> Result<Request, PayloadError> {
        let text = self.starts().nth(number.wrapping_sub(1)).ok_or_else(|| {
            PayloadError(match self.count() {
                0 => format!("it has no AnyPS5 payload, which starts with `{START}`"),
                count => format!("it has no payload {number}, since its last is {count}"),
            })
        })?;
        let (mut digits, line_ends) = unwrap(text);
        // One digit alone holds no byte.
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        let bytes = BASE64.decode(digits).map_err(|error| PayloadError(error.to_string()))?;
        let ends_a_line = |length: usize| line_ends.iter().any(|end| end * 3 / 4 == length);
        super::read(&bytes, ends_a_line)
    }
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '+' | '/')
}

/// What a terminal or a quoted reply puts between two lines.
fn is_wrapping(letter: char) -> bool {
    letter.is_ascii_whitespace() || letter == '>'
}

/// Joins the lines of base64 that `text` starts with, and says where each ends. Without padding, a
/// word of the log may pass for one more; only the payload's own layout tells.
fn unwrap(text: &str) -> (String, Vec<usize>) {
    let (mut digits, mut ends) = (String::new(), Vec::new());
    let lines = text.split_whitespace().map(|line| line.trim_start_matches('>'));
    for (at, line) in lines.filter(|line| !line.is_empty()).enumerate() {
        if at > 0 && line.starts_with(START) {
            break;
        }
        let length = line.find(|letter| !is_digit(letter)).unwrap_or(line.len());
        digits.push_str(&line[..length]);
        ends.push(digits.len());
        if length < line.len() || at > 0 && length < LEAST_WRAP {
            break;
        }
    }
    (digits, ends)
}
