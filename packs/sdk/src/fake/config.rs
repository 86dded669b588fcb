//! The fake of [`crate::config`].

use std::cell::RefCell;

use serde_json::{Value, json};

thread_local!(static ENTRIES: RefCell<Vec<Value>> = RefCell::default());

pub fn set(key: &str, value: Value) {
    ENTRIES.with_borrow_mut(|entries| {
        entries.push(json!({"key": key, "value": value, "source": "default"}))
    });
}

pub(crate) fn entries() -> super::Answer<String> {
    Ok(ENTRIES.with_borrow(|entries| json!(entries).to_string()))
}
