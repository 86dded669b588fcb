//! The part of a long list that one answer carries.

use serde_json::Value;
use trw_pack::page::{LIST_BYTES, fitting, next_offset};

#[derive(Clone, Copy)]
pub struct Page {
    pub offset: usize,
    pub count: usize,
    /// A caller who names a count gets that many, whatever their size.
    is_named: bool,
}

impl Page {
    pub fn new(offset: Option<u32>, count: Option<usize>, default_count: usize) -> Self {
        Self {
            offset: offset.unwrap_or(0).min(1 << 30) as usize,
            count: count.unwrap_or(default_count),
            is_named: count.is_some(),
        }
    }

    pub fn end(self) -> usize {
        self.offset + self.count
    }

    /// The items that fall on the page.
    pub fn of<T>(self, all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        all.into_iter().skip(self.offset).take(self.count)
    }

    /// Puts the page's `items` under `key`, and `next_offset` if the list of `total` goes on.
    pub fn fill(self, answer: &mut Value, key: &str, items: Vec<Value>, total: usize) {
        let items = if self.is_named { items } else { fitting(items, LIST_BYTES) };
        let next = next_offset(self.offset, items.len(), total);
        answer[key] = items.into();
        if let Some(next) = next {
            answer["next_offset"] = next.into();
        }
    }
}

/// A score as it is shown.
pub fn rounded(score: f64) -> f64 {
    (score * 100.0).round() / 100.0
}
