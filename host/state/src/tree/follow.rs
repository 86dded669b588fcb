//! Spares a walk: one watch on the tree, and for each of its two users what they have yet to look at.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::watch::Watch;
use super::{Entry, Stop, Tree};
use crate::Result;

/// Beyond this many, a walk is no slower.
const MAX_SUSPECTS: usize = 10_000;

#[derive(Clone, Copy)]
pub(super) enum User {
    Listing,
    Snapshot,
}

pub(super) enum Seen {
    /// Sorted by path.
    Everything(Vec<Entry>),
    /// The paths that may have changed, sorted, each with what is there now.
    Suspects(Vec<(String, Option<Entry>)>),
}

#[derive(Debug, Default)]
pub(super) struct Follower {
    watch: Option<Watch>,
    looks: u64,
    /// For each [`User`]. Absent when a walk is due.
    suspects: [Option<BTreeSet<String>>; 2],
}

impl Follower {
    #[cfg(test)]
    pub(super) fn that_never_watches() -> Self {
        Self { looks: 2, ..Self::default() }
    }

    fn collect_news(&mut self) {
        let news = self.watch.as_mut().and_then(Watch::suspects);
        for suspects in &mut self.suspects {
            *suspects = suspects.take().zip(news.as_ref()).and_then(|(mut all, news)| {
                all.extend(news.iter().cloned());
                Some(all).filter(|all| all.len() <= MAX_SUSPECTS)
            });
        }
    }
}

impl Tree {
    /// What `user` has not seen. Every edit that was finished before the call is in it.
    pub(super) fn look(&self, user: User, wants_everything: bool, stop: Stop<'_>) -> Result<Seen> {
        let (started, mut follower) = (SystemTime::now(), self.follower.lock());
        // Not at the first look, which for a command is the only one.
        follower.looks += 1;
        if follower.looks == 2 {
            follower.watch = Watch::new(self.folder.root());
        }
        follower.collect_news();
        let seen = match follower.suspects[user as usize].take().filter(|_| !wants_everything) {
            Some(paths) => {
                Seen::Suspects(paths.into_iter().map(|path| self.look_at(path)).collect())
            }
            None => {
                let entries = self.walk(follower.watch.as_ref(), stop)?;
                follower.watch = follower.watch.take().and_then(|watch| watch.completed(started));
                Seen::Everything(entries)
            }
        };
        // The very new, and those with a second name, can be written unannounced.
        let doubted = |entry: &Entry| entry.absolute.to_str().map(|_| entry.path.clone());
        follower.suspects[user as usize] = match &seen {
            Seen::Everything(entries) => {
                entries.iter().filter(|entry| entry.is_doubtful()).map(doubted).collect()
            }
            Seen::Suspects(paths) => paths
                .iter()
                .flat_map(|(_, entry)| entry)
                .filter(|entry| entry.is_doubtful())
                .map(doubted)
                .collect(),
        };
        Ok(seen)
    }

    fn look_at(&self, path: String) -> (String, Option<Entry>) {
        let (now, absolute) = (SystemTime::now(), self.folder.absolute(&path));
        let metadata =
            absolute.symlink_metadata().ok().filter(|it| it.is_file() || it.is_symlink());
        let entry = metadata.map(|found| Entry::new(path.clone(), absolute, &found, now));
        (path, entry)
    }
}
