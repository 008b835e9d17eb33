//! The images and samplers that a shader chooses while it runs.

use std::ffi::c_void;

use wavelift::Directory;

use crate::boundary::{borrow, borrow_mut, free, items, put, write};
use crate::draw::{WaveliftDraw, element};
use crate::error::{WaveliftStatus, guard};
use crate::images::{WaveliftImage, WaveliftSampler, WaveliftSupply, asking};
use crate::program::{Memory, WaveliftRead};
use crate::shader::WaveliftShader;

/// The descriptors that one shader chooses on the GPU. One that is not listed acts as null and is
/// recorded as a miss, so that the next draw has it. Keep one for each shader that needs it.
pub struct WaveliftDirectory(Directory);

/// A directory that lists up to `read_ahead` elements of each table before any is missed. It is the
/// caller's until wavelift_directory_free().
#[unsafe(no_mangle)]
pub extern "C" fn wavelift_directory_new(read_ahead: u32) -> *mut WaveliftDirectory {
    Box::into_raw(Box::new(WaveliftDirectory(Directory::new(read_ahead))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_free(directory: *mut WaveliftDirectory) {
    free(directory);
}

/// Lists the descriptors of a resolved draw, and puts their shapes in its key. Both callbacks get
/// `context`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_update(
    directory: *mut WaveliftDirectory,
    shader: *const WaveliftShader,
    draw: *mut WaveliftDraw,
    read: WaveliftRead,
    supply: WaveliftSupply,
    context: *mut c_void,
) -> WaveliftStatus {
    guard(|| {
        let directory = &mut borrow_mut(directory, "directory")?.0;
        let (plan, draw) = (borrow(shader, "shader")?.plan(), borrow_mut(draw, "draw")?);
        let memory = Memory(read, context);
        Ok(directory.update(plan, &mut draw.resolved, &memory, asking(supply, context))?)
    })
}

/// Takes a binding of kind `DIRECTORY_MISSES` after a draw, and says whether any of it is new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_add_misses(
    directory: *mut WaveliftDirectory,
    words: *const u32,
    count: usize,
    any_new: *mut bool,
) -> WaveliftStatus {
    guard(|| {
        let directory = &mut borrow_mut(directory, "directory")?.0;
        put(any_new, "any_new", directory.add_misses(items(words, count, "words")?))
    })
}

/// The contents of the binding of kind `DIRECTORY`. The directory owns them until its next update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_words(
    directory: *const WaveliftDirectory,
    words: *mut *const u32,
    count: *mut usize,
) -> WaveliftStatus {
    guard(|| {
        let found = borrow(directory, "directory")?.0.words();
        put(words, "words", found.as_ptr())?;
        put(count, "count", found.len())
    })
}

/// How many elements a list of images has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_image_count(
    directory: *const WaveliftDirectory,
    list: u32,
) -> u32 {
    directory.as_ref().map_or(0, |directory| directory.0.images(list).len() as u32)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_image(
    directory: *const WaveliftDirectory,
    list: u32,
    index: u32,
    image: *mut WaveliftImage,
) -> WaveliftStatus {
    guard(|| {
        let found = element(borrow(directory, "directory")?.0.images(list), index, "image")?;
        write(image, "image", &WaveliftImage::of(found))
    })
}

/// How many elements a list of samplers has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_sampler_count(
    directory: *const WaveliftDirectory,
    list: u32,
) -> u32 {
    directory.as_ref().map_or(0, |directory| directory.0.samplers(list).len() as u32)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_directory_sampler(
    directory: *const WaveliftDirectory,
    list: u32,
    index: u32,
    sampler: *mut WaveliftSampler,
) -> WaveliftStatus {
    guard(|| {
        let found = element(borrow(directory, "directory")?.0.samplers(list), index, "sampler")?;
        write(sampler, "sampler", &WaveliftSampler::of(found))
    })
}
