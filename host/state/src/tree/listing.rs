//! The files that packs see, kept current, and what has changed among them since a cursor.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::SystemTime;

use super::watch::Watch;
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
    /// Files that are looked at on every call: the very new, and those with a second name, through
    /// which they can be written unannounced.
    doubtful: BTreeSet<String>,
    watch: Option<Watch>,
}

impl Listing {
    pub(super) fn new(watch: Option<Watch>) -> Self {
        // So that no other workspace's or process's cursor is taken for one of these.
        let log_start = uuid::Uuid::new_v4().as_u64_pair().0 >> 1;
        Self { files: Arc::default(), log: Vec::new(), log_start, doubtful: BTreeSet::new(), watch }
    }

    fn refresh(&mut self, tree: &Tree, stop: Stop<'_>) -> Result<()> {
        if let Some(mut suspects) = self.watch.as_mut().and_then(Watch::suspects) {
            suspects.append(&mut self.doubtful);
            suspects.into_iter().for_each(|path| self.look_at(tree, path));
            return Ok(());
        }
        let started = SystemTime::now();
        let mut entries = tree.walk_watching(self.watch.as_ref(), stop)?;
        self.watch = self.watch.take().and_then(|watch| watch.completed(started));
        entries.retain(Entry::is_visible);
        let doubtful = entries.iter().filter(|entry| entry.is_doubtful());
        self.doubtful = doubtful.map(|entry| entry.path.clone()).collect();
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

    fn look_at(&mut self, tree: &Tree, path: String) {
        let (now, absolute) = (SystemTime::now(), tree.folder.absolute(&path));
        let metadata = absolute.symlink_metadata().ok().filter(|found| found.is_file());
        let entry = metadata.map(|found| Entry::new(path.clone(), absolute, &found, now));
        let Some(entry) = entry.filter(Entry::is_visible) else {
            if Arc::make_mut(&mut self.files).remove(&path).is_some() {
                self.log.push(path);
            }
            return;
        };
        if entry.is_doubtful() {
            self.doubtful.insert(path.clone());
        }
        if self.differs(&path, &entry.version()) {
            Arc::make_mut(&mut self.files).insert(path.clone(), entry.version());
            self.log.push(path);
        }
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
        let listing = listing.get_or_insert_with(|| Listing::new(Watch::new(self.folder.root())));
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
        fn following_the_changes_gives_what_a_fresh_walk_reads(
            is_watched: bool,
            steps in prop::collection::vec((0..10u8, 0..7usize, 0..7usize, 0..4usize, any::<bool>()), 1..40),
        ) {
            let root = tempfile::tempdir().unwrap();
            let tree = Tree::new(Folder::existing(root.path().to_owned()));
            if !is_watched {
                *tree.listing.lock() = Some(Listing::new(None));
            }
            let read = |path: String| (fs::read(root.path().join(&path)).unwrap(), path);
            let (mut mirror, mut cursor) = (BTreeMap::new(), None);
            for (action, from, to, content, asks) in steps {
                act(root.path(), action, PATHS[from], PATHS[to], ["one", "two", "*.log", "e/"][content]);
                if !asks {
                    continue;
                }
                let changes = tree.changes(&mut Reader::default(), cursor, &|| false).unwrap();
                mirror.retain(|path, _| !changes.is_everything && !changes.removed.contains(path));
                mirror.extend(changes.files.into_iter().map(|(path, _)| read(path)).map(|(a, b)| (b, a)));
                cursor = Some(changes.cursor);
                let walked = tree.walk(&|| false).unwrap().into_iter().map(|entry| read(entry.path));
                prop_assert_eq!(&mirror, &walked.map(|(a, b)| (b, a)).collect::<BTreeMap<_, _>>());
            }
        }
    }
}
