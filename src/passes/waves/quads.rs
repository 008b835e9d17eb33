//! What a host's quad operations can stand in for.

use crate::ir::{Bool, Builder, Op, U32};

/// This lane's number within its quad.
pub fn lane(b: &Builder) -> U32<'_> {
    b.input::<u32>(Op::LaneId, 0) & 3
}

/// The bitwise or of a word over the quad.
pub fn or(word: U32) -> U32 {
    let row = word | word.quad_swap(1);
    row | row.quad_swap(2)
}

pub fn any(condition: Bool) -> Bool {
    or(condition.select(1, 0)).ne(0)
}

/// `word` in the lane that `from` names.
pub fn shuffle<'b>(word: U32<'b>, from: U32<'b>) -> U32<'b> {
    if let Some(lane) = from.constant() {
        return word.quad_broadcast(lane as u32);
    }
    let row =
        |first| from.bit(0).select(word.quad_broadcast(first + 1), word.quad_broadcast(first));
    from.bit(1).select::<u32>(row(2), row(0))
}

/// `word` in the lane that this lane's two bits of `selects` name.
pub fn permute(word: U32, selects: u8) -> U32 {
    let from = |lane: u32| u32::from(selects) >> (2 * lane) & 3;
    if (1..4).all(|lane| from(lane) == from(0) ^ lane) {
        return word.quad_swap(from(0));
    }
    let own = lane(word.builder);
    let row = |first| {
        own.bit(0).select(word.quad_broadcast(from(first + 1)), word.quad_broadcast(from(first)))
    };
    own.bit(1).select::<u32>(row(2), row(0))
}
