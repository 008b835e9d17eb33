//! The part of a draw's state that changes a shader's code.

/// Names one variant of a shader. It holds formats, strides and the like, and never an address,
/// a size or a constant.
///
/// It means something only together with the shader whose [`Plan`](crate::Plan) made it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Key(pub(super) Vec<u32>);

impl Key {
    /// The first word of every key that a plan makes. It changes with the meaning of the rest.
    pub(super) const VERSION: u32 = 1;
    /// A flag in that word.
    const OVERLAP: u32 = 1 << 31;

    /// The key that gave these [`words`](Self::words).
    pub fn from_words(words: &[u32]) -> Self {
        Self(words.to_vec())
    }

    /// Its contents, which are the same on every run and machine.
    pub fn words(&self) -> &[u32] {
        &self.0
    }

    pub(super) fn is_current(&self) -> bool {
        self.0.first().is_some_and(|first| first & !Self::OVERLAP == Self::VERSION)
    }

    /// Whether a buffer that the shader writes overlaps one that it only reads.
    pub(crate) fn has_overlap(&self) -> bool {
        self.0.first().is_some_and(|first| first & Self::OVERLAP != 0)
    }

    pub(super) fn mark_overlap(&mut self) {
        self.0[0] |= Self::OVERLAP;
    }
}
