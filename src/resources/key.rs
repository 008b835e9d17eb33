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

    /// The key that gave these [`words`](Self::words).
    pub fn from_words(words: &[u32]) -> Self {
        Self(words.to_vec())
    }

    /// Its contents, which are the same on every run and machine.
    pub fn words(&self) -> &[u32] {
        &self.0
    }
}
