//! The fake of [`crate::workspace`].

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::Answer;
use crate::bindings::trw::pack::types::Error;
use crate::workspace::{Delta, File, Found, Hit};

thread_local! {
    /// Each with the count of writes that stands for its time.
    static FILES: RefCell<BTreeMap<String, (Vec<u8>, u64)>> = RefCell::default();
    static WRITES: Cell<u64> = Cell::default();
    static REMOVED: RefCell<BTreeMap<String, u64>> = RefCell::default();
}

pub fn write(path: &str, content: impl Into<Vec<u8>>) {
    WRITES.set(WRITES.get() + 1);
    FILES.with_borrow_mut(|files| files.insert(path.to_owned(), (content.into(), WRITES.get())));
}

pub fn remove(path: &str) {
    FILES.with_borrow_mut(|files| files.remove(path));
    WRITES.set(WRITES.get() + 1);
    REMOVED.with_borrow_mut(|removed| removed.insert(path.to_owned(), WRITES.get()));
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

pub(crate) fn changes(since: Option<u64>) -> Answer<Delta> {
    let mut files = list_files()?;
    files.retain(|file| Some(file.changed) > since);
    let mut removed = REMOVED.with_borrow(BTreeMap::clone);
    removed.retain(|path, when| since.is_some_and(|since| *when > since) && read(path).is_err());
    let removed = removed.into_keys().collect();
    Ok(Delta { cursor: WRITES.get(), is_everything: since.is_none(), files, removed })
}

pub(crate) fn read_text(path: &str) -> Answer<String> {
    let text = encoding_rs::UTF_8.decode(&read(path)?).0.into_owned();
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}

/// Unlike the host's, its classes and case know only ASCII.
pub(crate) fn find(pattern: &str, paths: &[String], limit: u32) -> Answer<Found> {
    let regex = regex_lite::Regex::new(pattern).map_err(|it| Error::Invalid(it.to_string()))?;
    let mut hits = Vec::new();
    for (file, path) in (0..).zip(paths) {
        for (line, text) in (1..).zip(read_text(path).unwrap_or_default().lines()) {
            hits.extend(regex.find(text).map(|it| Hit { file, line, column: it.start() as u32 }));
        }
    }
    let total = hits.len() as u64;
    hits.truncate(limit as usize);
    Ok(Found { hits, total })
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
