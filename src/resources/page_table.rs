//! The layouts of the page table and of the miss buffer.

/// The layout of the buffers through which a shader reaches memory that no binding covers.
///
/// The **page table** is an array of words. Word `address >> 32` holds the index of the first
/// word of a leaf, or 0 if those 4 GiB have none. A leaf has two words for each page: its device
/// address, low word first, with [`READABLE`](Self::READABLE) and [`WRITABLE`](Self::WRITABLE)
/// in the lowest bits. The device address is a multiple of 8.
///
/// A load from a page that is not readable gives zero, and a store or an atomic to one that is
/// not writable is dropped. Either leaves a word in the **miss buffer**, which the host clears
/// beforehand and reads with [`misses`](Self::misses). Pages may share a word, so a host that
/// maps what was missed may see other misses the next time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PageTable;

impl PageTable {
    /// Changes whenever these layouts or that of the [`ConstantBlock`](crate::ConstantBlock) do.
    pub const VERSION: u32 = 1;
    /// The size of a page, which is the consoles'.
    pub const PAGE_BYTES: u32 = 16 << 10;
    /// How many words come before the leaves.
    pub const ROOT_WORDS: usize = 1 << 16;
    /// The size of a leaf.
    pub const LEAF_WORDS: usize = 2 << (32 - Self::PAGE_BYTES.ilog2());
    /// Set in an entry whose page may be read.
    pub const READABLE: u32 = 1;
    /// Set in an entry whose page may be written and read.
    pub const WRITABLE: u32 = 2;
    /// The size of the miss buffer.
    pub const MISS_WORDS: usize = 1 << 10;

    /// The lowest address bit that a word of the miss buffer holds. Its index gives those below.
    pub(super) const MISS_SHIFT: u32 = Self::PAGE_BYTES.ilog2() + Self::MISS_WORDS.ilog2();
    /// Where a miss has the flag that its page lacked.
    pub(super) const MISS_FLAG_SHIFT: u32 = 48 - Self::MISS_SHIFT;

    /// The word of the root that is for an address, and the place of its entry within the leaf.
    pub const fn indices(address: u64) -> (usize, usize) {
        (
            (address >> 32) as usize % Self::ROOT_WORDS,
            2 * (address as u32 / Self::PAGE_BYTES) as usize,
        )
    }

    /// The address of each page in a miss buffer, and whether the shader tried to write it.
    pub fn misses(buffer: &[u32]) -> impl Iterator<Item = (u64, bool)> {
        let pages = (0..).step_by(Self::PAGE_BYTES as usize);
        buffer.iter().zip(pages).filter(|&(&word, _)| word != 0).map(|(&word, low): (_, u64)| {
            let high = u64::from(word % (1 << Self::MISS_FLAG_SHIFT)) << Self::MISS_SHIFT;
            (high | low, word >> Self::MISS_FLAG_SHIFT == Self::WRITABLE)
        })
    }
}
