//! Walks the tree in parallel.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::ignore_rules::Rules;
use super::private::is_private;
use super::repository::Repositories;
use super::watch::Watch;
use super::{Stop, Tree, Version};
use crate::{Error, Result, Stamp};

const MAX_FILES: usize = 1_000_000;

/// A regular file or a symbolic link.
#[derive(Debug)]
pub(super) struct Entry {
    /// Relative to the workspace, with `/` between its parts.
    pub(super) path: String,
    pub(super) stamp: Stamp,
    pub(super) settled: bool,
    pub(super) is_link: bool,
    is_shared: bool,
    /// Exact even where the name is not UTF-8.
    pub(super) absolute: PathBuf,
}

struct Walk<'a> {
    started: SystemTime,
    entries: Mutex<Vec<Entry>>,
    repositories: &'a Repositories,
    watch: Option<&'a Watch>,
    stop: Stop<'a>,
}

impl Entry {
    /// `metadata` was taken after `asked`.
    pub(super) fn new(
        path: String,
        absolute: PathBuf,
        metadata: &Metadata,
        asked: SystemTime,
    ) -> Self {
        let (stamp, is_link) = (Stamp::of(metadata), metadata.is_symlink());
        let (settled, is_shared) = (stamp.is_settled(asked), is_shared(metadata));
        Self { path, stamp, settled, is_link, is_shared, absolute }
    }

    /// To packs.
    pub(super) fn is_visible(&self) -> bool {
        !self.is_link && self.absolute.to_str().is_some() && !is_private(&self.path)
    }

    pub(super) fn is_doubtful(&self) -> bool {
        !self.settled || self.is_shared
    }

    pub(super) fn version(&self) -> Version {
        Version { stamp: self.stamp, settled: self.settled }
    }
}

/// Whether the file has a hard link.
#[cfg_attr(not(unix), expect(unused_variables))]
pub(super) fn is_shared(metadata: &Metadata) -> bool {
    cfg_select! {
        unix => metadata.is_file() && std::os::unix::fs::MetadataExt::nlink(metadata) > 1,
        _ => false,
    }
}

impl Tree {
    pub(super) fn rules(&self) -> Rules {
        Rules::at(self.folder.root(), &self.repositories)
    }

    /// Sorted by path. What cannot be listed, such as another user's folder, is passed over.
    pub(super) fn walk(&self, watch: Option<&Watch>, stop: Stop<'_>) -> Result<Vec<Entry>> {
        let walk = Walk {
            started: SystemTime::now(),
            entries: Mutex::default(),
            repositories: &self.repositories,
            watch,
            stop,
        };
        rayon::in_place_scope(|scope| walk.visit(scope, self.folder.root(), "", None));
        let mut entries = walk.entries.into_inner();
        if stop() {
            return Err(Error::Stopped);
        }
        if entries.len() > MAX_FILES {
            return Err(Error::TooLarge {
                what: "the workspace".into(),
                limit: format!(
                    "{MAX_FILES} files; have git ignore generated folders, or name a smaller --workspace"
                ),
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
        outer: Option<&Rules>,
    ) {
        if (self.stop)() || self.entries.lock().len() > MAX_FILES {
            return;
        }
        let watched = self.watch.and_then(|watch| Some((watch, watch.add(folder)?)));
        let listed = folder.read_dir().into_iter().flatten().flatten();
        let listed: Vec<_> = listed.map(|found| (found.file_name(), found)).collect();
        let may_hold =
            |wanted: &str| listed.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
        let rules = Arc::new(match outer {
            Some(outer) => outer.within_listed(folder, self.repositories, &may_hold),
            None => Rules::at(folder, self.repositories),
        });
        if let Some((watch, descriptor)) = watched {
            watch.describe(descriptor, prefix, rules.clone());
        }
        let mut files = Vec::new();
        for (name, found) in listed {
            let Ok(kind) = found.file_type() else { continue };
            let (absolute, path) = (found.path(), [prefix, &name.to_string_lossy()].concat());
            if is_bookkeeping(&path) || rules.hides(&absolute, kind.is_dir()) {
                continue;
            }
            if kind.is_dir() {
                let outer = rules.clone();
                scope.spawn(move |scope| {
                    self.visit(scope, &absolute, &format!("{path}/"), Some(&outer))
                });
            } else if kind.is_file() || kind.is_symlink() {
                let metadata = found.metadata().ok();
                files.extend(metadata.map(|it| Entry::new(path, absolute, &it, self.started)));
            }
        }
        self.entries.lock().append(&mut files);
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
