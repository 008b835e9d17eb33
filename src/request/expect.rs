//! Compares the state after a run with a request's `expect`.

use std::borrow::Cow;
use std::fmt;

use super::registers::BindingResult;
use super::schema::Results;
use super::state::{State, check_address};
use super::value::{Pattern, Words};
use super::{MAX_WORDS, RequestError, check_limit, invalid};
use crate::dxbc::Register;
use crate::program::GuestMemory;

/// How many differing words a [`Mismatch`] lists.
const SHOWN: usize = 8;

/// The words of a state that differ from those expected. It prints the first few, a line each.
#[derive(Debug, Default)]
pub(crate) struct Mismatch {
    count: usize,
    first: Vec<String>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => f.write_str("1 word differs")?,
            count => write!(f, "{count} words differ")?,
        }
        self.first.iter().try_for_each(|line| write!(f, "\n  {line}"))?;
        match self.count - self.first.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl std::error::Error for Mismatch {}

#[derive(Clone, Copy)]
enum Origin {
    Memory(u64),
    Gds,
    Image { address: u64, level: usize },
    Binding { register: Register, level: Option<usize> },
    Counter(Register),
    Frame { field: &'static str, index: u32 },
}

/// Expected words, and the state's words in the same place.
struct Span<'a> {
    origin: Origin,
    got: Cow<'a, [u32]>,
    want: Cow<'a, Words<Pattern>>,
    tolerance: Option<f64>,
}

fn matches(got: u32, want: u32, tolerance: Option<f64>) -> bool {
    let (a, b) = (f64::from(f32::from_bits(got)), f64::from(f32::from_bits(want)));
    match tolerance {
        _ if got == want => true,
        None => false,
        Some(t) if a.is_finite() && b.is_finite() => (a - b).abs() <= t * b.abs().max(1.0),
        Some(_) => a.is_nan() && b.is_nan(),
    }
}

/// A whole buffer, image or target of which `expect` speaks, for comparing two runs.
pub(crate) struct Output<'a> {
    pub(crate) words: &'a [u32],
    tolerance: Option<f64>,
}

impl Output<'_> {
    /// How many of some of its words are past its tolerance.
    pub(crate) fn count_differing(&self, got: &[u32], want: &[u32]) -> usize {
        got.iter().zip(want).filter(|&(&got, &want)| !matches(got, want, self.tolerance)).count()
    }
}

pub(super) fn outputs<'a>(expect: &'a Results, state: &'a State) -> Vec<Output<'a>> {
    let memory =
        expect.memory.iter().map(|it| (state.words(it.address.0, MAX_WORDS), it.tolerance));
    let level = |address| Some(&state.images[state.image_index(address)?].mips[0][..]);
    let images = expect.images.iter().map(|it| (level(it.address.0), it.tolerance));
    let frame = state.frame.expected(expect);
    let frame = frame.map(|(_, it, words)| (words.map(Vec::as_slice), it.tolerance));
    let all = memory.chain(images).chain(frame);
    all.filter_map(|(words, tolerance)| Some(Output { words: words?, tolerance })).collect()
}

impl Span<'_> {
    fn describe(&self, at: usize, got: u32, want: u32) -> String {
        let place = match self.origin {
            Origin::Memory(base) => format!("memory {:#x} (word {at})", base + 4 * at as u64),
            Origin::Frame { field: field @ ("depth" | "stencil"), .. } => {
                format!("{field}, word {at}")
            }
            Origin::Frame { field, index } => format!("{field}[{index}], word {at}"),
            Origin::Binding { register, level: None } => format!("{register}, word {at}"),
            Origin::Binding { register, level: Some(level) } => {
                format!("{register}, mip {level}, word {at}")
            }
            Origin::Counter(register) => format!("the counter of {register}"),
            Origin::Gds => format!("gds {:#x} (word {at})", 4 * at),
            Origin::Image { address, level } => {
                format!("image {address:#x}, mip {level}, word {at}")
            }
        };
        let [got, want] = [got, want].map(|word| match self.tolerance {
            Some(_) => format!("{word:08x} ({:?})", f32::from_bits(word)),
            None => format!("{word:08x}"),
        });
        format!("{place}: {got}, expected {want}")
    }
}

/// Pairs each part of `expect` with the state's words. Fails if the state has no such place.
fn spans<'a>(expect: &'a Results, state: &'a State) -> Result<Vec<Span<'a>>, RequestError> {
    let mut spans = Vec::new();
    for (at, entry) in expect.memory.iter().enumerate() {
        let (address, want, place) =
            (entry.address.0, &entry.words, format!("expect.memory[{at}]"));
        check_address(&place, address, 4, want.len())?;
        let mut got = vec![0; want.len()];
        if !state.read(address, &mut got) {
            let end = address + 4 * want.len() as u64;
            return Err(invalid(place, format!("{address:#x}..{end:#x} is not all in `memory`")));
        }
        let origin = Origin::Memory(address);
        spans.push(Span {
            origin,
            got: got.into(),
            want: Cow::Borrowed(want),
            tolerance: entry.tolerance,
        });
    }

    check_limit("expect.gds", [expect.gds.len()], state.gds.len())?;
    let got = Cow::from(&state.gds);
    spans.push(Span {
        origin: Origin::Gds,
        got,
        want: Cow::Borrowed(&expect.gds),
        tolerance: None,
    });

    for (at, entry) in expect.images.iter().enumerate() {
        let (address, place) = (entry.address.0, format!("expect.images[{at}]"));
        let missing = || invalid(&place, format!("`images` has nothing at {address:#x}"));
        let image = &state.images[state.image_index(address).ok_or_else(missing)?];
        for (level, want) in entry.mips.iter().enumerate() {
            let place = format!("{place}.mips[{level}]");
            let got = image
                .mips
                .get(level)
                .ok_or_else(|| invalid(&place, "the image has no such level"))?;
            check_limit(&place, [want.len()], got.len())?;
            let origin = Origin::Image { address, level };
            spans.push(Span {
                origin,
                got: got.into(),
                want: Cow::Borrowed(want),
                tolerance: entry.tolerance,
            });
        }
    }

    for (at, entry) in expect.bindings.iter().enumerate() {
        binding_spans(&format!("expect.bindings[{at}]"), entry, state, &mut spans)?;
    }

    for (field, entry, got) in state.frame.expected(expect) {
        let place = format!("expect.{field}");
        let got = got.ok_or_else(|| invalid(&place, "the request has no `draw` that gives it"))?;
        check_limit(&place, [entry.words.len()], got.len())?;
        let origin = Origin::Frame { field, index: entry.index.0 };
        spans.push(Span {
            origin,
            got: got.into(),
            want: Cow::Borrowed(&entry.words),
            tolerance: entry.tolerance,
        });
    }
    Ok(spans)
}

fn binding_spans<'a>(
    place: &str,
    entry: &'a BindingResult,
    state: &'a State,
    spans: &mut Vec<Span<'a>>,
) -> Result<(), RequestError> {
    let (slot, tolerance) = (entry.slot(), entry.tolerance);
    let register = slot.register;
    let lacks = |what: &str| invalid(place, format!("`bindings` has no such {what} at {register}"));
    let (_, contents) =
        state.bindings.iter().find(|it| it.0 == slot).ok_or_else(|| lacks("entry"))?;
    let words = entry.words.iter().map(|want| (None, want, contents.words()));
    let mips = entry
        .mips
        .iter()
        .enumerate()
        .map(|(level, want)| (Some(level), want, contents.mips().get(level)));
    for (level, want, got) in words.chain(mips) {
        let got = got.ok_or_else(|| lacks("words"))?;
        check_limit(place, [want.len()], got.len())?;
        let origin = Origin::Binding { register, level };
        spans.push(Span { origin, got: got.into(), want: Cow::Borrowed(want), tolerance });
    }
    if let Some(want) = entry.counter {
        let got = vec![contents.counter().ok_or_else(|| lacks("counter"))?].into();
        let want = Cow::Owned([Some(want.0)].into_iter().collect());
        spans.push(Span { origin: Origin::Counter(register), got, want, tolerance: None });
    }
    Ok(())
}

/// Checks that `expect` speaks only of places that the request has.
pub(super) fn validate(expect: &Results, state: &State) -> Result<(), RequestError> {
    check_limit("expect.memory", expect.memory.iter().map(|entry| entry.words.len()), MAX_WORDS)?;
    let levels = expect.images.iter().flat_map(|entry| &entry.mips);
    check_limit("expect.images", levels.map(Words::len), MAX_WORDS)?;
    spans(expect, state).map(drop)
}

/// # Panics
///
/// If `state` has other regions or images than the one that `expect` was validated against.
pub(super) fn compare(expect: &Results, state: &State) -> Result<(), Mismatch> {
    let mut mismatch = Mismatch::default();
    for span in spans(expect, state).expect("a run changes words, but no address or length") {
        for (at, (&got, want)) in span.got.iter().zip(span.want.iter()).enumerate() {
            let Some(want) = want.filter(|&want| !matches(got, want, span.tolerance)) else {
                continue;
            };
            mismatch.count += 1;
            if mismatch.first.len() < SHOWN {
                mismatch.first.push(span.describe(at, got, want));
            }
        }
    }
    if mismatch.count == 0 { Ok(()) } else { Err(mismatch) }
}
