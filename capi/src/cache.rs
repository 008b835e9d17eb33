//! The disk cache.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use wavelift::cache::{Cache, Statistics};

use crate::boundary::{Growable, borrow, free, give, items, text, write};
use crate::enums::WaveliftStage;
use crate::error::{WaveliftStatus, guard, invalid};
use crate::mirror::chosen;
use crate::module::WaveliftModules;

/// A disk cache of plans and modules. Threads and processes may share one. Once open, it never
/// fails a shader: what it cannot read or write, it compiles.
pub struct WaveliftCache(pub Cache);

/// What a cache has done since it was opened.
#[repr(C)]
pub struct WaveliftCacheStatistics {
    size: usize,
    /// The plans and variants that it had.
    hits: u64,
    lifts: u64,
    compiles: u64,
    /// How often it found its file damaged, and started an empty one.
    resets: u64,
}

unsafe impl Growable for WaveliftCacheStatistics {}

/// Opens the cache in a folder, whose path is UTF-8, and makes both if need be. To stay within
/// `max_bytes`, it drops the entries that have gone unused for longest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_open(
    folder: *const c_char,
    max_bytes: u64,
    cache: *mut *mut WaveliftCache,
) -> WaveliftStatus {
    let open = || Ok(WaveliftCache(Cache::open(text(folder, "folder")?, max_bytes)?));
    guard(|| give(cache, "cache", open))
}

/// The cache writes what is left and closes once its shaders have been freed too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_free(cache: *mut WaveliftCache) {
    free(cache);
}

/// Waits until the disk has all that was stored. After a write fails, as on a full disk, nothing
/// more is stored until this has returned the error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_flush(cache: *const WaveliftCache) -> WaveliftStatus {
    guard(|| Ok(borrow(cache, "cache")?.0.flush()?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_statistics(
    cache: *const WaveliftCache,
    statistics: *mut WaveliftCacheStatistics,
) -> WaveliftStatus {
    guard(|| {
        let Statistics { hits, lifts, compiles, resets, .. } =
            borrow(cache, "cache")?.0.statistics();
        let found = WaveliftCacheStatistics { size: 0, hits, lifts, compiles, resets };
        write(statistics, "statistics", &found)
    })
}

/// Takes a stored variant, which is then its own to free, and says whether to go on.
pub type WaveliftVisit =
    Option<unsafe extern "C" fn(context: *mut c_void, modules: *mut WaveliftModules) -> bool>;

/// Gives each stored variant to `visit`, so that a host can build its pipelines ahead of time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_list(
    cache: *const WaveliftCache,
    visit: WaveliftVisit,
    context: *mut c_void,
) -> WaveliftStatus {
    guard(|| {
        let visit = visit.ok_or_else(|| invalid("`visit` is NULL".into()))?;
        for entry in borrow(cache, "cache")?.0.entries() {
            let modules = WaveliftModules::new(entry.modules, &entry.key, &entry.options);
            if !visit(context, Box::into_raw(Box::new(modules)).cast()) {
                break;
            }
        }
        Ok(())
    })
}

/// Gives a copy of other code to every module that runs in `stage` for the shader with this hash,
/// or with NULL gives its own back. The code must keep the module's interface. It is not stored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_replace(
    cache: *const WaveliftCache,
    hash: u64,
    stage: MaybeUninit<WaveliftStage>,
    spirv: *const u32,
    count: usize,
) -> WaveliftStatus {
    guard(|| {
        let spirv = (!spirv.is_null()).then(|| items(spirv, count, "spirv")).transpose()?;
        Ok(borrow(cache, "cache")?.0.replace(hash, chosen(&stage, "stage")?, spirv)?)
    })
}

/// Is told how many shaders are done and how many there are, and says whether to go on.
pub type WaveliftProgress =
    Option<unsafe extern "C" fn(context: *mut c_void, done: usize, total: usize) -> bool>;

/// Compiles again what other releases have stored. Call it on a spare thread after opening; the
/// cache serves other threads meanwhile. `progress` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wavelift_cache_rebuild(
    cache: *const WaveliftCache,
    progress: WaveliftProgress,
    context: *mut c_void,
) -> WaveliftStatus {
    guard(|| {
        let go_on = |done, total| progress.is_none_or(|progress| progress(context, done, total));
        borrow(cache, "cache")?.0.rebuild(go_on);
        Ok(())
    })
}
