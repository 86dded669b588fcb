//! Walks the tree in parallel, by git's ignore rules.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::{Stop, Tree};
use crate::{Error, Result, Stamp};

const MAX_FILES: usize = 1_000_000;

/// A regular file or a symbolic link.
#[derive(Debug)]
pub struct Entry {
    /// Relative to the workspace, with `/` between its parts.
    pub path: String,
    pub stamp: Stamp,
    pub settled: bool,
    pub(super) is_link: bool,
    /// Exact even where the name is not UTF-8.
    pub(super) absolute: PathBuf,
}

impl Tree {
    pub(super) fn walker(&self) -> WalkBuilder {
        let root = self.folder.root();
        // A repository of dotfiles in the home folder typically ignores `*`.
        let in_repository =
            root.ancestors().any(|dir| *dir != *self.home && dir.join(".git").exists());
        let mut walker = WalkBuilder::new(root);
        walker.current_dir(root).hidden(false).ignore(false);
        walker.require_git(in_repository).parents(in_repository && !root.join(".git").exists());
        walker.filter_entry(|entry| entry.depth() == 0 || !is_bookkeeping(entry.file_name()));
        walker
    }

    /// Sorted by path. What cannot be listed, such as another user's folder, is passed over.
    pub(super) fn walk(&self, stop: Stop<'_>) -> Result<Vec<Entry>> {
        let started = SystemTime::now();
        let (entries, count) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
        self.walker().build_parallel().run(|| {
            Box::new(|found| {
                if let Some(entry) = found.ok().and_then(|found| self.entry(found, started)) {
                    entries.lock().push(entry);
                    count.fetch_add(1, Ordering::Relaxed);
                }
                let over = count.load(Ordering::Relaxed) > MAX_FILES || stop();
                if over { WalkState::Quit } else { WalkState::Continue }
            })
        });
        let mut entries = entries.into_inner();
        if stop() {
            return Err(Error::Stopped);
        }
        if entries.len() > MAX_FILES {
            return Err(Error::TooLarge {
                what: "the workspace".into(),
                limit: format!("{MAX_FILES} files"),
            });
        }
        entries
            .sort_unstable_by(|a, b| a.path.cmp(&b.path).then_with(|| a.absolute.cmp(&b.absolute)));
        Ok(entries)
    }

    fn entry(&self, found: DirEntry, started: SystemTime) -> Option<Entry> {
        let kind = found.file_type().filter(|kind| kind.is_file() || kind.is_symlink())?;
        let stamp = Stamp::of(&found.metadata().ok()?);
        Some(Entry {
            path: slashed(found.path().strip_prefix(self.folder.root()).ok()?),
            stamp,
            settled: stamp.is_settled(started),
            is_link: kind.is_symlink(),
            absolute: found.into_path(),
        })
    }
}

pub(super) fn is_bookkeeping(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(".trw")
}

pub(super) fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}
