//! The fake of [`crate::secrets`].

use std::cell::RefCell;

thread_local!(static NAMES: RefCell<Vec<String>> = RefCell::default());

pub fn set(name: &str) {
    NAMES.with_borrow_mut(|names| names.push(name.to_owned()));
}

pub fn is_set(name: &str) -> bool {
    NAMES.with_borrow(|names| names.iter().any(|set| set == name))
}
