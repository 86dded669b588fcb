//! The fake of [`crate::history`].

use std::cell::RefCell;
use std::path::Path;

use super::Answer;
use crate::history::{Change, Commit, Extent, Log, Query};

thread_local! {
    static COMMITS: RefCell<Vec<Commit>> = RefCell::default();
    static UNCOMMITTED: RefCell<Vec<Change>> = RefCell::default();
}

/// Makes `commit` the newest.
pub fn add(commit: Commit) {
    COMMITS.with_borrow_mut(|commits| commits.push(commit));
}

pub fn set_uncommitted(changes: Vec<Change>) {
    UNCOMMITTED.set(changes);
}

pub(crate) fn commits(query: &Query) -> Answer<Log> {
    let is_asked = |change: &Change| {
        let is_under = |path| Path::new(&change.path).starts_with(path);
        query.paths.is_empty() || query.paths.iter().any(is_under)
    };
    let mut commits = COMMITS.with_borrow(Vec::clone);
    let whole = if commits.is_empty() { Extent::Empty } else { Extent::Complete };
    commits.reverse();
    commits.retain_mut(|commit| {
        if query.with_hunks {
            commit.changes.retain(is_asked);
        } else {
            commit.changes.iter_mut().for_each(|change| change.hunks.clear());
        }
        (query.with_hunks || !commit.is_merge)
            && query.since.is_none_or(|since| commit.time >= since)
            && commit.changes.iter().any(is_asked)
    });
    let extent = if commits.len() > query.limit as usize { Extent::Limited } else { whole };
    commits.truncate(query.limit as usize);
    Ok(Log { commits, extent })
}

pub(crate) fn uncommitted() -> Answer<Vec<Change>> {
    Ok(UNCOMMITTED.with_borrow(Vec::clone))
}
