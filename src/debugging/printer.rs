//! Adds `print` operations to a function that is being lifted.

use std::cell::RefCell;
use std::sync::Arc;

use super::{DebugInfo, Debugging, Listing, Printf, Thread};
use crate::ir::{Bool, Builder, Op, Type, U32, Value};
use crate::{Error, ErrorKind, Phase, Stage};

/// The most words in one printf. SPIR-V has room for more, but nobody reads them.
const MAX_WORDS: usize = 256;
/// Where the results of a traced instruction start.
const TEXT_WIDTH: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Decimal,
    Hex,
    Float,
}

/// The text before each word, with the word's style, and the text after the last.
#[derive(Debug, Default)]
pub struct Message {
    pub words: Vec<(String, Style)>,
    pub end: String,
}

impl Message {
    /// As a format string for C.
    pub fn format(&self) -> String {
        self.join(
            |text| text.replace('%', "%%"),
            |_, style| match style {
                Style::Decimal => "%u".into(),
                Style::Hex => "%08x".into(),
                Style::Float => "%g".into(),
            },
        )
    }

    #[cfg(feature = "cli")]
    pub fn render(&self, words: &[u32]) -> String {
        self.join(str::to_owned, |at, style| match style {
            Style::Decimal => words[at].to_string(),
            Style::Hex => format!("{:08x}", words[at]),
            Style::Float => format!("{:?}", f32::from_bits(words[at])),
        })
    }

    fn join(&self, text: fn(&str) -> String, word: impl Fn(usize, Style) -> String) -> String {
        let words = self.words.iter().enumerate();
        let start: String =
            words.map(|(at, (before, style))| text(before) + &word(at, *style)).collect();
        start + &text(&self.end)
    }
}

/// A message in the making, with its values.
#[derive(Default)]
pub struct Line {
    message: Message,
    values: Vec<Value>,
}

impl Line {
    pub fn text(&mut self, text: impl AsRef<str>) {
        self.message.end += text.as_ref();
    }

    pub fn word(&mut self, word: U32, style: Style) {
        self.message.words.push((std::mem::take(&mut self.message.end), style));
        self.values.push(word.value);
    }

    /// A register's bits, and what they are as a float if it may hold one.
    pub fn register(&mut self, name: impl std::fmt::Display, word: U32, may_be_float: bool) {
        self.text(format!(" {name}="));
        self.word(word, Style::Hex);
        if may_be_float {
            self.text(" (");
            self.word(word, Style::Float);
            self.text(")");
        }
    }
}

pub struct Printer<'a> {
    pub debugging: &'a Debugging,
    listing: Listing,
    messages: RefCell<Vec<Message>>,
}

impl<'a> Printer<'a> {
    /// Refuses a thread that the stage does not have.
    pub fn new(
        debugging: &'a Debugging,
        stage: Stage,
        listing: impl FnOnce() -> Listing,
    ) -> Result<Self, Error> {
        let (fits, kind) = match debugging.thread {
            None => (true, ""),
            Some(Thread::InGroup(..)) => {
                (matches!(stage, Stage::Compute | Stage::Mesh), "workgroups")
            }
            Some(Thread::Pixel(_)) => (stage == Stage::Pixel, "pixels"),
            Some(Thread::Vertex(_)) => {
                (matches!(stage, Stage::Vertex | Stage::Local | Stage::Export), "vertices")
            }
        };
        if !fits {
            return Err(Self::refusal(format!(
                "the threads of a {stage} shader are not in {kind}"
            )));
        }
        let listing = (debugging.names || debugging.prints()).then(listing).unwrap_or_default();
        Ok(Self { debugging, listing, messages: RefCell::default() })
    }

    pub fn refusal(reason: String) -> Error {
        Error::new(ErrorKind::Invalid, Phase::Lift, reason)
    }

    /// Refuses a printf that is not at an instruction.
    pub fn check_offsets(&self) -> Result<(), Error> {
        let mut offsets = self.debugging.printf.iter().map(|printf| printf.offset);
        offsets.find(|&offset| self.listing.find(offset).is_none()).map_or(Ok(()), |offset| {
            let place = self.listing.place(offset);
            Err(Self::refusal(format!("no instruction starts at {} to print at", place.trim())))
        })
    }

    /// The registers of a printf. `parse` gives those of one name, and `examples` some names.
    pub fn registers<R, I: IntoIterator<Item = R>>(
        printf: &Printf,
        examples: &str,
        parse: impl Fn(&str) -> Option<I>,
    ) -> Result<Vec<R>, Error> {
        let mut registers = Vec::new();
        let names = printf.registers.split(|it: char| it == ',' || it.is_whitespace());
        for name in names.filter(|name| !name.is_empty()) {
            registers.extend(parse(&name.to_lowercase()).ok_or_else(|| {
                Self::refusal(format!("`{name:.40}` is no register to print, such as {examples}"))
            })?);
            if registers.len() > MAX_WORDS {
                break;
            }
        }
        match registers.len() {
            1..=MAX_WORDS => Ok(registers),
            _ => Err(Self::refusal(format!("a printf takes 1 to {MAX_WORDS} registers"))),
        }
    }

    /// Starts a printf. `id` has the numbers of a [`Thread`], if the stage has any.
    pub fn printf_line(&self, offset: u32, id: &[U32]) -> Line {
        let labels: &[&str] = match id.len() {
            1 => &[" vertex "],
            2 => &[" pixel ", ","],
            _ => &[" group ", ",", ",", " thread "],
        };
        let mut line = Line::default();
        line.text(self.listing.place(offset).trim());
        for (label, &number) in labels.iter().zip(id) {
            line.text(label);
            line.word(number, Style::Decimal);
        }
        line.text(":");
        line
    }

    /// Starts the trace of an instruction, with the lane's bit of EXEC where there is one.
    pub fn trace_line(&self, offset: u32, exec: Option<Bool>, has_results: bool) -> Line {
        let mut line = Line::default();
        line.text(self.listing.place(offset) + "  ");
        if let Some(exec) = exec {
            line.word(exec.select(1, 0), Style::Decimal);
            line.text("  ");
        }
        let width = if has_results { TEXT_WIDTH } else { 0 };
        line.text(format!("{:width$}", self.listing.text(offset)));
        line
    }

    /// Prints in the lanes of `active` that are the chosen thread.
    pub fn print(&self, active: Bool, id: &[U32], line: Line) {
        let chosen = match self.debugging.thread {
            None => Vec::new(),
            Some(Thread::InGroup([x, y, z], index)) => vec![x, y, z, index],
            Some(Thread::Vertex(index)) => vec![index],
            Some(Thread::Pixel(place)) => place.into(),
        };
        let active = id.iter().zip(chosen).fold(active, |all, (own, wanted)| all & own.eq(wanted));
        let (b, mut messages) = (active.builder, self.messages.borrow_mut());
        let operands = [active.value, b.tuple(&line.values)];
        b.emit(Op::Print, Type::Void, &operands, messages.len() as u64);
        messages.push(line.message);
    }

    /// The numbers of a [`Thread::InGroup`].
    pub fn id_in_group(b: &Builder) -> Vec<U32<'_>> {
        let group = (0..3).map(|axis| b.input(Op::GroupId, axis));
        group.chain([b.input(Op::ThreadIndex, 0)]).collect()
    }

    pub fn finish(self) -> Arc<DebugInfo> {
        Arc::new(DebugInfo {
            listing: self.debugging.names.then_some(self.listing),
            messages: self.messages.into_inner(),
            #[cfg(feature = "cli")]
            journal: self.debugging.journal.clone(),
        })
    }
}
