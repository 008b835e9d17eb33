//! Walks the page table in shader code.

use super::Resources;
use crate::ir::{self, Access, Bool, Type, U32, Value};
use crate::{BindingKind, PageTable};

impl<'b> Resources<'b> {
    /// The device address of the word at a guest address, and whether it may be accessed.
    /// Where it may not, the page is recorded as missed.
    pub(super) fn translate(
        &mut self,
        active: Bool<'b>,
        [low, high]: [U32<'b>; 2],
        write: bool,
    ) -> (Bool<'b>, Value) {
        let b = self.b;
        if b.resolve(active.value) == Value::FALSE {
            return (b.lit(false), b.lit(0u64).value);
        }
        let table = Access::new(self.binder.bind_once(BindingKind::PageTable, false));
        let misses = Access::new(self.binder.bind_once(BindingKind::Misses, true));
        let zone = high & (PageTable::ROOT_WORDS as u32 - 1);
        let page = low >> PageTable::PAGE_BYTES.ilog2();

        let leaf = b.val::<u32>(b.load(table, Type::B32, b.lit(true), zone));
        let has_leaf = leaf.ne(0);
        let entry =
            b.load(table, Type::Vec2, b.lit(true), has_leaf.select(leaf + (page << 1), 0u32));
        let [entry_low, entry_high] = [0, 1].map(|at| b.val::<u32>(b.extract(entry, at)));
        let flag = if write { PageTable::WRITABLE } else { PageTable::READABLE };
        let mapped = has_leaf & (entry_low & flag).ne(0);

        let shift = PageTable::MISS_SHIFT;
        let miss = low >> shift | zone << (32 - shift) | flag << PageTable::MISS_FLAG_SHIFT;
        b.store(misses, active & !mapped, page & (PageTable::MISS_WORDS as u32 - 1), miss.value);

        let in_page = low & (PageTable::PAGE_BYTES - 4);
        let [low, high] = ir::offset_address([entry_low & !7, entry_high], in_page);
        (active & mapped, low.join(high).value)
    }
}
