//! The fake of [`crate::workspace`].

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::workspace::File;

thread_local! {
    /// Each with the count of writes that stands for its time.
    static FILES: RefCell<BTreeMap<String, (Vec<u8>, u64)>> = RefCell::default();
    static WRITES: Cell<u64> = Cell::default();
}

pub fn write(path: &str, content: impl Into<Vec<u8>>) {
    WRITES.set(WRITES.get() + 1);
    FILES.with_borrow_mut(|files| files.insert(path.to_owned(), (content.into(), WRITES.get())));
}

pub fn remove(path: &str) {
    FILES.with_borrow_mut(|files| files.remove(path));
}

pub(crate) fn list_files() -> Answer<Vec<File>> {
    let listed = |(path, (content, changed)): (&String, &(Vec<u8>, u64))| File {
        path: path.clone(),
        size: content.len() as u64,
        changed: *changed,
        settled: true,
    };
    Ok(FILES.with_borrow(|files| files.iter().map(listed).collect()))
}

pub(crate) fn read(path: &str) -> Answer<Vec<u8>> {
    let path = relative(path)?;
    let content = FILES.with_borrow(|files| files.get(&path).map(|(content, _)| content.clone()));
    content.ok_or_else(|| Error::NotFound(format!("{path} does not exist")))
}

pub(crate) fn relative(path: &str) -> Answer<String> {
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if path.starts_with('/') || parts.contains(&"..") {
        return Err(Error::Denied(format!("{path} leads outside the workspace")));
    }
    Ok(parts.join("/"))
}

pub(crate) fn launch_folder() -> Option<String> {
    Some(String::new())
}
