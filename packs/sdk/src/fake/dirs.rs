//! The fake of [`crate::dirs`].

use std::cell::RefCell;
use std::path::Path;

thread_local!(static FOLDERS: RefCell<Vec<(String, String)>> = RefCell::default());

/// Lets `setting` name a real folder of this machine.
pub fn add(setting: &str, folder: impl AsRef<Path>) {
    FOLDERS.with_borrow_mut(|all| {
        all.push((setting.to_owned(), folder.as_ref().display().to_string()))
    });
}

pub(crate) fn named(setting: &str) -> Vec<String> {
    FOLDERS.with_borrow(|all| {
        all.iter().filter(|(name, _)| name == setting).map(|(_, folder)| folder.clone()).collect()
    })
}
