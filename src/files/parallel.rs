use std::iter;

use rayon::prelude::*;

/// Maps items on every core and gives the results in order, holding only a few of each at a time.
pub fn map_in_order<T: Send, R: Send>(
    mut items: impl Iterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> impl Iterator<Item = R> {
    const ITEMS_PER_THREAD: usize = 8;
    let batch_size = ITEMS_PER_THREAD * rayon::current_num_threads();
    let batches = iter::from_fn(move || {
        let batch: Vec<T> = items.by_ref().take(batch_size).collect();
        let results: Vec<R> = batch.into_par_iter().with_max_len(1).map(&work).collect();
        (!results.is_empty()).then_some(results)
    });
    batches.flatten()
}
