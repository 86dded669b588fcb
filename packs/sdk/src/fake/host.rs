//! The fake of [`crate::host`].

use std::cell::RefCell;

use serde_json::Value;

use crate::host::Level;

thread_local! {
    static SETTINGS: RefCell<Option<Value>> = RefCell::default();
    static REPORTS: RefCell<Vec<String>> = RefCell::default();
}

pub fn configure(settings: Value) {
    SETTINGS.set(Some(settings));
}

/// The message of each progress report, oldest first.
pub fn reports() -> Vec<String> {
    REPORTS.with_borrow(Clone::clone)
}

pub fn log(level: Level, message: &str) {
    eprintln!("{level:?}: {message}");
}

pub fn progress(_done: u64, _total: Option<u64>, message: &str) {
    REPORTS.with_borrow_mut(|reports| reports.push(message.to_owned()));
}

pub(crate) fn settings() -> String {
    SETTINGS.with_borrow(|settings| settings.as_ref().map_or("{}".into(), Value::to_string))
}
