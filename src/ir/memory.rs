//! The immediate of `load`, `store` and `atomic`.

/// An array of words on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// The workgroup's own.
    Shared,
    /// The lane's own.
    Private,
    /// The guest's global data share. Lowering turns it into a buffer.
    Gds,
    PushConstants,
    /// The buffer at this place in the module's list of bindings. If that is an array, the index
    /// has 64 bits, and its high word picks the element.
    Buffer(u16),
    /// All device memory. The index is a 64-bit byte address, a multiple of four.
    Device,
}

impl Memory {
    /// The size of [`Gds`](Self::Gds).
    pub const GDS_WORDS: u32 = 16 << 10;
}

/// What an atomic does. Hosts have these for integers of 32 and 64 bits; the rest are loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Swap,
    CompareSwap,
    Add,
    Sub,
    SMin,
    UMin,
    SMax,
    UMax,
    And,
    Or,
    Xor,
}

impl AtomicOp {
    pub const ALL: [Self; 11] = [
        Self::Swap,
        Self::CompareSwap,
        Self::Add,
        Self::Sub,
        Self::SMin,
        Self::UMin,
        Self::SMax,
        Self::UMax,
        Self::And,
        Self::Or,
        Self::Xor,
    ];
}

/// Where a memory operation goes, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub memory: Memory,
    /// Other workgroups may see it, or be seen by it, while the dispatch runs.
    pub coherent: bool,
    /// Loads and stores ignore this.
    pub atomic: AtomicOp,
}

impl Access {
    pub const fn new(memory: Memory) -> Self {
        Self { memory, coherent: false, atomic: AtomicOp::Swap }
    }

    pub const fn atomic(memory: Memory, atomic: AtomicOp) -> Self {
        Self { memory, coherent: false, atomic }
    }

    pub const fn to_immediate(self) -> u64 {
        let (kind, slot) = match self.memory {
            Memory::Shared => (0, 0),
            Memory::Private => (1, 0),
            Memory::Gds => (2, 0),
            Memory::PushConstants => (3, 0),
            Memory::Device => (4, 0),
            Memory::Buffer(slot) => (5, slot as u64),
        };
        kind | (self.coherent as u64) << 4 | (self.atomic as u64) << 8 | slot << 16
    }

    pub const fn from_immediate(imm: u64) -> Self {
        let memory = match imm & 0xf {
            0 => Memory::Shared,
            1 => Memory::Private,
            2 => Memory::Gds,
            3 => Memory::PushConstants,
            4 => Memory::Device,
            _ => Memory::Buffer((imm >> 16) as u16),
        };
        let atomic = AtomicOp::ALL[(imm >> 8 & 0xff) as usize % AtomicOp::ALL.len()];
        Self { memory, coherent: imm & 0x10 != 0, atomic }
    }
}
