//! Fills a draw's vertex buffers from guest memory, for a module that has host inputs.

use crate::request::State;
use crate::request::draw::{Attribute, PlainFormat};
use crate::{Resolved, VertexAttribute};

/// More than the vertices of any draw that a request can make.
const MAX_BYTES: u64 = 64 << 20;

/// What the request lacks of the buffer reads as zero.
pub fn guest_attribute(attribute: &VertexAttribute, draw: &Resolved, state: &State) -> Attribute {
    let VertexAttribute { location, buffer, offset, stride, format, per_instance } = *attribute;
    let bytes = draw.buffers()[buffer as usize].bytes();
    let addresses = bytes.start + u64::from(offset)..bytes.end.min(bytes.start + MAX_BYTES);
    let word = |at: u64| [0, 1, 2, 3].map(|byte| state.byte(at + byte).unwrap_or(0));
    Attribute {
        location,
        format: PlainFormat::named(format.name()).expect("a vertex format is plain"),
        stride: Some(stride),
        per_instance,
        words: addresses.step_by(4).map(word).map(u32::from_le_bytes).collect(),
    }
}
