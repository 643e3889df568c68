//! Work on rayon's threads. Results keep their order, so the number of threads changes none.
//!
//! Rayon is given only trait objects here. Compiled anew for each closure, it was a third of this crate's build.

use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::error::Result;

/// Does the work for each item, as a task of its own.
pub(crate) fn each<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    run(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

/// Does two pieces of work side by side.
pub(crate) fn both<A: Send + Sync, B: Send + Sync>(
    first: impl Fn() -> Result<A> + Sync,
    second: impl Fn() -> Result<B> + Sync,
) -> Result<(A, B)> {
    let (a, b) = (OnceLock::new(), OnceLock::new());
    run(2, &|index| if index == 0 { drop(a.set(first())) } else { drop(b.set(second())) });
    let (a, b) = a.into_inner().zip(b.into_inner()).expect("both tasks have run");
    Ok((a?, b?))
}

fn run(count: usize, task: &(dyn Fn(usize) + Sync)) {
    if count == 1 { task(0) } else { (0..count).into_par_iter().with_max_len(1).for_each(task) }
}
