//! Keeps answers short.

use std::borrow::Cow;
use std::fmt::Display;

use serde_json::Value;

/// What a list inside a result may take, so that the whole stays under 10 KB.
pub(crate) const LIST_BYTES: usize = 8000;

/// As much of `text` as takes `bytes` in JSON. It is owned, and ends in an ellipsis, if it was cut.
pub(crate) fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    let mut used = 0;
    let overflows = |c: char| {
        used += match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            ..' ' => 6,
            _ => c.len_utf8(),
        };
        used > bytes
    };
    text.find(overflows).map_or(text.into(), |end| format!("{}…", &text[..end]).into())
}

/// `a, b and 3 more`.
pub(crate) fn some_of(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> =
        items.by_ref().take(most).map(|item| clip(&item.to_string(), 200).into_owned()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The first values that together fit in `bytes` of JSON, and always at least one.
pub(crate) fn fitting(values: impl IntoIterator<Item = Value>, bytes: usize) -> Vec<Value> {
    let mut used = 0;
    let fits = |value: &Value| {
        let is_first = used == 0;
        used += value.to_string().len() + 1;
        is_first || used <= bytes
    };
    values.into_iter().take_while(fits).collect()
}
