//! A guest's program as lines of text, whatever its instruction set.

use std::fmt::{self, Display};

use crate::dxbc::Register;

#[derive(Debug, Default)]
pub struct Listing {
    /// Fit for a file's name.
    pub title: String,
    /// The byte offset and the text of each instruction, by rising offset.
    pub lines: Vec<(u32, String)>,
    /// Whether offsets are shown in words, as Direct3D counts.
    pub in_words: bool,
    /// What the source calls the resources at some registers.
    pub names: Vec<(Register, String)>,
}

impl Listing {
    /// The line of the instruction at an offset, counted from zero.
    pub fn find(&self, offset: u32) -> Option<usize> {
        self.lines.binary_search_by_key(&offset, |&(at, _)| at).ok()
    }

    pub fn text(&self, offset: u32) -> &str {
        self.find(offset).map_or("", |line| &self.lines[line].1)
    }

    /// An offset as people see it.
    pub fn place(&self, offset: u32) -> String {
        if self.in_words { format!("{:6}", offset / 4) } else { format!("{offset:#06x}") }
    }

    pub fn line(&self, line: usize) -> impl Display {
        let (offset, text) = &self.lines[line];
        fmt::from_fn(move |f| write!(f, "{}  {text}", self.place(*offset)))
    }

    /// The lines around an instruction, with an arrow at it.
    #[cfg(feature = "cli")]
    pub fn around(&self, offset: u32) -> Option<String> {
        const BEFORE: usize = 4;
        const AFTER: usize = 2;
        let own = self.find(offset)?;
        let lines = own.saturating_sub(BEFORE)..self.lines.len().min(own + AFTER + 1);
        let mark = |line| if line == own { "  -> " } else { "     " };
        Some(
            lines
                .map(|line| format!("\n{}{:.200}", mark(line), self.line(line).to_string()))
                .collect(),
        )
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (0..self.lines.len()).try_for_each(|line| writeln!(f, "{}", self.line(line)))
    }
}
