//! Lets a test build IR without the identities, to compare with what they give.

use std::cell::Cell;

thread_local! {
    static FOLDS: Cell<bool> = const { Cell::new(true) };
}

/// Operations on constants alone are computed all the same, since the lifter counts on that.
pub(super) fn is_on() -> bool {
    !FOLDS.get()
}

/// Runs `f` with this thread's builders folding, or not.
#[cfg(feature = "cli")]
pub fn folding<T>(folds: bool, f: impl FnOnce() -> T) -> T {
    let before = FOLDS.replace(folds);
    let result = f();
    FOLDS.set(before);
    result
}
