//! Keeps a result short.

use serde::Serialize;

/// What one list may take, so that the result around it stays under 10 KB.
pub const LIST_BYTES: usize = 8000;

/// The first items that together fit in `bytes` of JSON, and always at least one.
pub fn fitting<T: Serialize>(items: impl IntoIterator<Item = T>, bytes: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        let is_first = used == 0;
        used += serde_json::to_vec(item).map_or(0, |json| json.len()) + 1;
        is_first || used <= bytes
    };
    items.into_iter().take_while(fits).collect()
}

/// Where the next page begins, if the `shown` items from `offset` on were not the last of `total`.
pub fn next_offset(offset: usize, shown: usize, total: usize) -> Option<usize> {
    Some(offset.saturating_add(shown)).filter(|next| *next < total)
}
