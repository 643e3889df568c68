//! Turning a library's panic into an error. The Parquet library panics on some damaged files, and
//! the workbook's writer when its temporary folder is full.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// For a panic hook: whether this thread's panic comes from another library, and is about to be
/// returned as an [`Error`](crate::Error), so that it need not be printed.
pub fn is_panic_caught() -> bool {
    IS_CATCHING.get()
}

/// The result of the work, unless it panics.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Option<T> {
    let was_catching = IS_CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    outcome.ok()
}
