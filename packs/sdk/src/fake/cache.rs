//! The fake of [`crate::cache`].

use std::cell::RefCell;
use std::collections::BTreeMap;

thread_local!(static VALUES: RefCell<BTreeMap<String, Vec<u8>>> = RefCell::default());

pub fn get(key: &str) -> Option<Vec<u8>> {
    VALUES.with_borrow(|values| values.get(key).cloned())
}

pub fn put(key: &str, value: &[u8]) {
    VALUES.with_borrow_mut(|values| values.insert(key.to_owned(), value.to_vec()));
}

pub fn remove(key: &str) {
    VALUES.with_borrow_mut(|values| values.remove(key));
}

pub fn keys(prefix: &str) -> Vec<String> {
    VALUES.with_borrow(|values| {
        values.keys().filter(|key| key.starts_with(prefix)).cloned().collect()
    })
}
