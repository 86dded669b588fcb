//! Walks the tree in parallel.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::ignore_rules::Rules;
use super::repository::Repositories;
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

struct Walk<'a> {
    started: SystemTime,
    entries: Mutex<Vec<Entry>>,
    repositories: &'a Repositories,
    stop: Stop<'a>,
}

impl Tree {
    pub(super) fn rules(&self) -> Rules {
        Rules::at(self.folder.root(), &self.repositories)
    }

    /// Sorted by path. What cannot be listed, such as another user's folder, is passed over.
    pub(super) fn walk(&self, stop: Stop<'_>) -> Result<Vec<Entry>> {
        let walk = Walk {
            started: SystemTime::now(),
            entries: Mutex::default(),
            repositories: &self.repositories,
            stop,
        };
        rayon::in_place_scope(|scope| walk.visit(scope, self.folder.root(), "", self.rules()));
        let mut entries = walk.entries.into_inner();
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
}

impl Walk<'_> {
    fn visit<'scope>(
        &'scope self,
        scope: &rayon::Scope<'scope>,
        folder: &Path,
        prefix: &str,
        rules: Rules,
    ) {
        let rules = Arc::new(rules);
        if (self.stop)() || self.entries.lock().len() > MAX_FILES {
            return;
        }
        let mut files = Vec::new();
        for found in folder.read_dir().into_iter().flatten().flatten() {
            let Ok(kind) = found.file_type() else { continue };
            let (absolute, path) =
                (found.path(), format!("{prefix}{}", found.file_name().to_string_lossy()));
            if is_bookkeeping(&path) || rules.hides(&absolute, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() {
                let outer = rules.clone();
                scope.spawn(move |scope| {
                    self.visit(
                        scope,
                        &absolute,
                        &format!("{path}/"),
                        outer.within(&absolute, self.repositories),
                    )
                });
            } else if kind.is_file() || kind.is_symlink() {
                files.extend(self.entry(&found, path, absolute));
            }
        }
        self.entries.lock().append(&mut files);
    }

    fn entry(&self, found: &DirEntry, path: String, absolute: PathBuf) -> Option<Entry> {
        let metadata = found.metadata().ok()?;
        let stamp = Stamp::of(&metadata);
        Some(Entry {
            path,
            stamp,
            settled: stamp.is_settled(self.started),
            is_link: metadata.is_symlink(),
            absolute,
        })
    }
}

/// Any `.git`, and the workspace's own `.trw`.
pub(super) fn is_bookkeeping(path: &str) -> bool {
    path.eq_ignore_ascii_case(".trw")
        || path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(".git"))
}

pub(super) fn slashed(path: &Path) -> String {
    path.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}
