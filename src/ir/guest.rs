//! The immediates of the operations on guest memory.

use super::{Bool, Builder, Op, Type, U32, Update, Value};

/// How an access finds its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// The base is a V#, and the place is `(offset, scalar offset, lane, 0)`.
    Buffer,
    /// The same, with an index as the last word of the place.
    IndexedBuffer,
    /// The base is a V# of which only the address and the size count. The place is an offset.
    ScalarBuffer,
    /// The place is the two words of an address. The base is a V# if the payload needs one.
    Global,
    /// The place is an offset into the lane's own memory.
    Scratch,
}

/// What an access moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload {
    Words,
    /// The low bits of a word. A load leaves the others open, like `Short`.
    Byte,
    Short,
    /// Components, converted to or from a format.
    Formatted {
        /// The code of the format; without one, the V#'s format and swizzle hold.
        format: Option<u16>,
        /// Each component is the low half of its word.
        d16: bool,
    },
    Atomic(Update),
}

impl Payload {
    /// The size of a byte, a short or a word.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Byte => 1,
            Self::Short => 2,
            _ => 4,
        }
    }
}

/// The immediate of `guest_load`, `guest_store` and `guest_atomic`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuestAccess {
    pub space: Space,
    pub payload: Payload,
    pub coherent: bool,
}

impl GuestAccess {
    pub fn to_immediate(self) -> u64 {
        let (kind, detail) = match self.payload {
            Payload::Words => (0, 0),
            Payload::Byte => (1, 0),
            Payload::Short => (2, 0),
            Payload::Atomic(update) => (3, update.code()),
            Payload::Formatted { format, d16 } => {
                (4 + u64::from(d16), format.map_or(0, |code| u64::from(code) + 1))
            }
        };
        self.space as u64 | u64::from(self.coherent) << 4 | kind << 8 | detail << 16
    }

    pub fn from_immediate(imm: u64) -> Self {
        let space = match imm & 0xf {
            0 => Space::Buffer,
            1 => Space::IndexedBuffer,
            2 => Space::ScalarBuffer,
            3 => Space::Global,
            _ => Space::Scratch,
        };
        let detail = (imm >> 16) as u16;
        let payload = match imm >> 8 & 0xf {
            0 => Payload::Words,
            1 => Payload::Byte,
            2 => Payload::Short,
            3 => Payload::Atomic(Update::from_code(detail.into())),
            kind => Payload::Formatted { format: detail.checked_sub(1), d16: kind == 5 },
        };
        Self { space, payload, coherent: imm & 0x10 != 0 }
    }
}

/// The immediate of `scalar_load` and `scalar_buffer_load`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarAccess {
    pub offset: i32,
    /// The dispatch itself may have written the words, so they cannot be read ahead of it.
    pub coherent: bool,
}

impl ScalarAccess {
    /// The immediate of a `fence` after which scalar loads see earlier writes too.
    pub const FENCE: u64 = 1;

    pub const fn to_immediate(self) -> u64 {
        self.offset as u32 as u64 | (self.coherent as u64) << 32
    }

    pub const fn from_immediate(imm: u64) -> Self {
        Self { offset: imm as i32, coherent: imm >> 32 != 0 }
    }
}

impl Builder {
    /// One to four words from the guest address in `[low, high]`.
    pub fn load_global(&self, active: Bool, address: [U32; 2], words: usize) -> Value {
        let access = GuestAccess { space: Space::Global, payload: Payload::Words, coherent: false };
        let args = [active.value, Value::ZERO, self.vector(&address.map(|half| half.value))];
        self.emit(Op::GuestLoad, Type::words(words), &args, access.to_immediate())
    }
}
