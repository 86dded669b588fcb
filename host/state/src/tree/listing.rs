//! The files that packs see, kept current, and what has changed among them since a cursor.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::follow::{Seen, User};
use super::{Entry, Reader, Stop, Tree};
use crate::{Result, Stamp};

/// The log may be this much longer than the listing before it is dropped.
const SPARE_LOG: usize = 10_000;

pub(super) type Files = BTreeMap<String, Version>;

#[derive(Debug, Clone, Copy)]
pub struct Version {
    pub stamp: Stamp,
    pub settled: bool,
}

#[derive(Debug)]
pub struct Changes {
    pub cursor: u64,
    /// The cursor was absent or too old, so `files` is every file.
    pub is_everything: bool,
    /// Sorted by path, as is `removed`.
    pub files: Vec<(String, Version)>,
    pub removed: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Listing {
    files: Arc<Files>,
    /// The paths that changed, in order. A cursor is a position in it, plus `log_start`.
    log: Vec<String>,
    log_start: u64,
}

impl Listing {
    fn new() -> Self {
        // So that no other workspace's or process's cursor is taken for one of these.
        let log_start = uuid::Uuid::new_v4().as_u64_pair().0 >> 1;
        Self { files: Arc::default(), log: Vec::new(), log_start }
    }

    fn refresh(&mut self, tree: &Tree, stop: Stop<'_>) -> Result<()> {
        let mut entries = match tree.look(User::Listing, false, stop)? {
            Seen::Everything(entries) => entries,
            Seen::Suspects(paths) => {
                paths.into_iter().for_each(|(path, entry)| self.update(path, entry));
                return Ok(());
            }
        };
        entries.retain(Entry::is_visible);
        let versions = entries.into_iter().map(|entry| (entry.version(), entry.path));
        let files: Files = versions.map(|(version, path)| (path, version)).collect();
        if self.files.is_empty() {
            self.drop_log();
        } else {
            let changed = files.iter().filter(|(path, new)| self.differs(path, new));
            let removed = self.files.keys().filter(|path| !files.contains_key(*path));
            let paths: Vec<_> = changed.map(|(path, _)| path).chain(removed).cloned().collect();
            self.log.extend(paths);
        }
        self.files = Arc::new(files);
        Ok(())
    }

    fn differs(&self, path: &str, new: &Version) -> bool {
        self.files.get(path).is_none_or(|old| !old.settled || old.stamp != new.stamp)
    }

    fn update(&mut self, path: String, entry: Option<Entry>) {
        match entry.filter(Entry::is_visible).map(|entry| entry.version()) {
            Some(version) if self.differs(&path, &version) => {
                Arc::make_mut(&mut self.files).insert(path.clone(), version)
            }
            None if self.files.contains_key(&path) => Arc::make_mut(&mut self.files).remove(&path),
            _ => return,
        };
        self.log.push(path);
    }

    /// Every earlier cursor then gets everything.
    fn drop_log(&mut self) {
        self.log_start += std::mem::take(&mut self.log).len() as u64 + 1;
    }

    fn since(&self, cursor: Option<u64>) -> Changes {
        let position = cursor.and_then(|cursor| cursor.checked_sub(self.log_start));
        let logged = position.and_then(|at| self.log.get(usize::try_from(at).ok()?..));
        let mut changes = Changes {
            cursor: self.log_start + self.log.len() as u64,
            is_everything: logged.is_none(),
            files: Vec::new(),
            removed: Vec::new(),
        };
        if changes.is_everything {
            changes.files.extend(self.files.iter().map(|(path, version)| (path.clone(), *version)));
        }
        for path in logged.into_iter().flatten().collect::<BTreeSet<_>>() {
            match self.files.get(path) {
                Some(version) => changes.files.push((path.clone(), *version)),
                None => changes.removed.push(path.clone()),
            }
        }
        changes
    }
}

impl Tree {
    /// Every edit that was finished before the call is in the answer. `reader` learns which files
    /// are visible, and so reads them sooner.
    pub fn changes(
        &self,
        reader: &mut Reader,
        since: Option<u64>,
        stop: Stop<'_>,
    ) -> Result<Changes> {
        *reader = Reader::default();
        let mut listing = self.listing.lock();
        let listing = listing.get_or_insert_with(Listing::new);
        if listing.log.len() > listing.files.len() + SPARE_LOG {
            listing.drop_log();
        }
        listing.refresh(self, stop)?;
        reader.listed = listing.files.clone();
        Ok(listing.since(since))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;

    use super::*;
    use crate::Folder;
    use crate::tree::Scrutiny;
    use crate::tree::follow::Follower;

    const PATHS: [&str; 7] = ["a", "b.log", "d/a", "d/b.log", "d/e/a", "f/a", "d/.gitignore"];

    fn act(root: &std::path::Path, action: u8, from: &str, to: &str, content: &str) {
        let (from, to) = (root.join(from), root.join(to));
        let [from_folder, to_folder] = [&from, &to].map(|path| path.parent().unwrap());
        fs::create_dir_all(from_folder).unwrap();
        match action {
            0..=3 => fs::write(from, content),
            4 => fs::remove_file(from),
            5 => fs::rename(from, to),
            6 => fs::hard_link(from, to),
            7 if from_folder != root => fs::remove_dir_all(from_folder),
            #[cfg(unix)]
            9 => std::os::unix::fs::symlink(content, to),
            8 if from_folder != root => fs::rename(from_folder, to_folder),
            _ => fs::write(root.join(".gitignore"), content),
        }
        .ok();
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn following_the_changes_gives_the_files_and_the_digest_of_a_fresh_walk(
            is_watched: bool,
            steps in prop::collection::vec((0..11u8, 0..7usize, 0..7usize, 0..4usize, any::<[bool; 2]>()), 1..40),
        ) {
            let root = tempfile::tempdir().unwrap();
            let tree = Tree::new(Folder::existing(root.path().to_owned()));
            if !is_watched {
                *tree.follower.lock() = Follower::that_never_watches();
            }
            let read = |path: String| (fs::read(root.path().join(&path)).unwrap(), path);
            let (mut mirror, mut cursor) = (BTreeMap::new(), None);
            for (action, from, to, content, [asks, checks]) in steps {
                act(root.path(), action, PATHS[from], PATHS[to], ["one", "two", "*.log", "e/"][content]);
                if checks {
                    let [followed, fresh] = [&tree, &Tree::new(tree.folder.clone())]
                        .map(|tree| tree.snapshot("runs", Scrutiny::Reported, || None, &|| false).unwrap());
                    prop_assert_eq!(followed.digest(), fresh.digest());
                }
                if !asks {
                    continue;
                }
                let changes = tree.changes(&mut Reader::default(), cursor, &|| false).unwrap();
                mirror.retain(|path, _| !changes.is_everything && !changes.removed.contains(path));
                mirror.extend(changes.files.into_iter().map(|(path, _)| read(path)).map(|(a, b)| (b, a)));
                cursor = Some(changes.cursor);
                let walked = tree.walk(None, &|| false).unwrap().into_iter().filter(Entry::is_visible).map(|entry| read(entry.path));
                prop_assert_eq!(&mirror, &walked.map(|(a, b)| (b, a)).collect::<BTreeMap<_, _>>());
            }
        }
    }
}
