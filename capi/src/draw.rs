//! What is done for each draw.

use std::ffi::c_void;
use std::ops::Range;

use wavelift::{PageTable, Resolved};

use crate::boundary::{Growable, borrow, borrow_mut, fill, free, items, put, write};
use crate::error::{Result, WaveliftStatus, guard, invalid};
use crate::module::WaveliftModule;
use crate::program::{Memory, WaveliftRead};
use crate::shader::WaveliftShader;

/// A draw's descriptors, constants and key. Reuse it, and resolving allocates nothing.
#[derive(Default)]
pub struct WaveliftDraw {
    pub resolved: Resolved,
    needs_directory: bool,
}

/// What a draw holds. The pointers last until the draw is next changed.
#[repr(C)]
pub struct WaveliftDrawInfo {
    size: usize,
    /// Names the variant of the shader that the draw needs. It is the same on every run.
    key: *const u32,
    key_count: usize,
    buffer_count: u32,
    image_count: u32,
    sampler_count: u32,
    /// wavelift_directory_update() must come before the key is used.
    needs_directory: bool,
}

/// Guest addresses from `start` up to `end`.
#[repr(C)]
pub struct WaveliftRange {
    start: u64,
    end: u64,
}

/// A buffer whose descriptor is known at draw time.
#[repr(C)]
pub struct WaveliftBuffer {
    size: usize,
    /// What to bind, at just this length. It is never empty, and outside `bytes` may hold anything.
    range: WaveliftRange,
    /// What the shader can reach. It is empty for an unbound buffer.
    bytes: WaveliftRange,
    /// The V#. If the shader might not use it, it may be rubbish.
    words: [u32; 4],
    /// Whether the shader may write to it.
    written: bool,
}

unsafe impl Growable for WaveliftDrawInfo {}
unsafe impl Growable for WaveliftBuffer {}

impl From<Range<u64>> for WaveliftRange {
    fn from(Range { start, end }: Range<u64>) -> Self {
        Self { start, end }
    }
}

pub fn element<'a, T>(list: &'a [T], index: u32, what: &str) -> Result<&'a T> {
    let found = list.get(index as usize);
    found.ok_or_else(|| invalid(format!("there is no {what} {index} among {}", list.len())))
}

/// An empty draw, which is the caller's until wavelift_draw_free().
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_draw_new() -> *mut WaveliftDraw {
    Box::into_raw(Box::default())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_free(draw: *mut WaveliftDraw) {
    free(draw);
}

/// Once per draw: follows the user data through guest memory. It takes no lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_resolve(
    shader: *const WaveliftShader,
    user_data: *const u32,
    count: usize,
    read: WaveliftRead,
    context: *mut c_void,
    draw: *mut WaveliftDraw,
) -> WaveliftStatus {
    guard(|| {
        let (plan, draw) = (borrow(shader, "shader")?.plan(), borrow_mut(draw, "draw")?);
        let user_data = items(user_data, count, "user_data")?;
        draw.needs_directory = false;
        plan.resolve(user_data, &Memory(read, context), &mut draw.resolved)?;
        draw.needs_directory = plan.needs_directory(&draw.resolved);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_info(
    draw: *const WaveliftDraw,
    info: *mut WaveliftDrawInfo,
) -> WaveliftStatus {
    guard(|| {
        let &WaveliftDraw { ref resolved, needs_directory } = borrow(draw, "draw")?;
        let found = WaveliftDrawInfo {
            size: 0,
            key: resolved.key().words().as_ptr(),
            key_count: resolved.key().words().len(),
            buffer_count: resolved.buffers().len() as u32,
            image_count: resolved.images().len() as u32,
            sampler_count: resolved.samplers().len() as u32,
            needs_directory,
        };
        write(info, "info", &found)
    })
}

/// Describes a buffer, as `module` wants it bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_buffer(
    draw: *const WaveliftDraw,
    module: *const WaveliftModule,
    index: u32,
    buffer: *mut WaveliftBuffer,
) -> WaveliftStatus {
    guard(|| {
        let found = element(borrow(draw, "draw")?.resolved.buffers(), index, "buffer")?;
        let found = WaveliftBuffer {
            size: 0,
            range: found.range(&WaveliftModule::data(module)?.target).into(),
            bytes: found.bytes().into(),
            words: found.descriptor().words(),
            written: found.is_written(),
        };
        write(buffer, "buffer", &found)
    })
}

/// Makes a buffer end after `bytes` at the latest, for a host that cannot bind all of it. This
/// changes the constants, but not the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_truncate_buffer(
    draw: *mut WaveliftDraw,
    index: u32,
    bytes: u64,
) -> WaveliftStatus {
    guard(|| {
        let draw = &mut borrow_mut(draw, "draw")?.resolved;
        element(draw.buffers(), index, "buffer")?;
        draw.truncate_buffer(index, bytes);
        Ok(())
    })
}

/// Writes the `constant_count` words that a module reads: its push constants, then the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_constants(
    draw: *const WaveliftDraw,
    module: *const WaveliftModule,
    words: *mut u32,
    capacity: usize,
) -> WaveliftStatus {
    guard(|| {
        let draw = &borrow(draw, "draw")?.resolved;
        let block = WaveliftModule::data(module)?.module.constants();
        let count = fill(words, capacity, block.pushed(draw).chain(block.overflow(draw)));
        if count > if words.is_null() { 0 } else { capacity } {
            return Err(invalid(format!("`words` has no room for {count} constants")));
        }
        Ok(())
    })
}

/// Writes up to `capacity` of the ranges that a draw depends on, and returns how many there are.
/// They may overlap, or be empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_draw_reads(
    draw: *const WaveliftDraw,
    ranges: *mut WaveliftRange,
    capacity: usize,
) -> usize {
    let reads = draw.as_ref().map_or(&[][..], |draw| draw.resolved.reads());
    fill(ranges, capacity, reads.iter().cloned().map(WaveliftRange::from))
}

/// The version of the layouts of the page table and the miss buffer.
pub const WAVELIFT_PAGE_TABLE_VERSION: u32 = 1;
pub const WAVELIFT_PAGE_BYTES: u32 = 16384;
/// Word `address >> 32` of the page table is the index of the first word of a leaf, or 0.
pub const WAVELIFT_PAGE_ROOT_WORDS: usize = 65536;
/// A leaf has two words for each page of its 4 GiB: a device address, with flags in its low bits.
pub const WAVELIFT_PAGE_LEAF_WORDS: usize = 524288;
pub const WAVELIFT_PAGE_READABLE: u32 = 1;
pub const WAVELIFT_PAGE_WRITABLE: u32 = 2;

// cbindgen needs the numbers written out.
const _: () = assert!(
    WAVELIFT_PAGE_TABLE_VERSION == PageTable::VERSION
        && WAVELIFT_PAGE_BYTES == PageTable::PAGE_BYTES
        && WAVELIFT_PAGE_ROOT_WORDS == PageTable::ROOT_WORDS
        && WAVELIFT_PAGE_LEAF_WORDS == PageTable::LEAF_WORDS
        && WAVELIFT_PAGE_READABLE == PageTable::READABLE
        && WAVELIFT_PAGE_WRITABLE == PageTable::WRITABLE
);

/// Reads a binding of kind `MISSES` after a draw. `pages` needs room for `count` values: each gets
/// a page's address, plus WAVELIFT_PAGE_WRITABLE if the shader tried to write it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_page_misses(
    words: *const u32,
    count: usize,
    pages: *mut u64,
    page_count: *mut usize,
) -> WaveliftStatus {
    guard(|| {
        let misses = PageTable::misses(items(words, count, "words")?);
        let flagged = |(page, written): (u64, bool)| match written {
            true => page | u64::from(WAVELIFT_PAGE_WRITABLE),
            false => page,
        };
        put(page_count, "page_count", fill(pages, count, misses.map(flagged)))
    })
}
