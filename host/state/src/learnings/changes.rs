//! Which learning files may have changed, so that a search need not look at them all.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use super::files::{self, ENTRIES};
use crate::{Folder, Stamp};

/// Where the system has no watch to give, every file is looked at this often instead.
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(1);
/// Beyond this many names, looking at every file is as quick.
const MOST_NAMES: usize = 10_000;

#[derive(Debug, Default)]
pub(super) enum Suspects {
    #[default]
    All,
    Only(BTreeSet<String>),
}

#[derive(Default)]
pub(super) struct Changes {
    suspects: Arc<Mutex<Suspects>>,
    watcher: Option<RecommendedWatcher>,
    /// The folder as it was when all its files were last suspected, and when that was.
    last_scan: Option<(Stamp, Instant)>,
}

impl Suspects {
    fn add(&mut self, name: &str) {
        match self {
            Self::Only(names) if names.len() >= MOST_NAMES => *self = Self::All,
            Self::Only(names) if files::is_entry(name) => drop(names.insert(name.to_owned())),
            _ => {}
        }
    }
}

impl Changes {
    /// For our own writes, whose events may still be on their way.
    pub(super) fn suspect(&self, name: &str) {
        self.suspects.lock().add(name);
    }

    /// What may have changed since the last call.
    pub(super) fn take(&mut self, folder: &Folder) -> Suspects {
        let suspects =
            std::mem::replace(&mut *self.suspects.lock(), Suspects::Only(BTreeSet::new()));
        let now = folder.stamp(ENTRIES);
        let is_covered =
            self.last_scan.zip(now).is_some_and(|((then, when), now)| match self.watcher {
                Some(_) => then.inode == now.inode,
                None => then == now && when.elapsed() < UNWATCHED_INTERVAL,
            });
        if is_covered && matches!(suspects, Suspects::Only(_)) {
            return suspects;
        }
        // A branch switch can replace the folder, and a watch does not follow.
        self.watcher = now.and_then(|_| {
            self.watch(folder)
                .inspect_err(|error| tracing::info!("{ENTRIES} is not watched: {error}"))
                .ok()
        });
        self.last_scan = now.map(|stamp| (stamp, Instant::now()));
        Suspects::All
    }

    fn watch(&self, folder: &Folder) -> notify::Result<RecommendedWatcher> {
        let (suspects, entries) = (self.suspects.clone(), folder.absolute(ENTRIES));
        let watched = entries.clone();
        let on_event = move |event: notify::Result<Event>| {
            let mut suspects = suspects.lock();
            match event {
                Ok(event) if !event.need_rescan() && !event.paths.contains(&watched) => {
                    event
                        .paths
                        .iter()
                        .filter_map(|path| path.file_name()?.to_str())
                        .for_each(|name| suspects.add(name));
                }
                _ => *suspects = Suspects::All,
            }
        };
        let mut watcher = RecommendedWatcher::new(
            on_event,
            Config::default().with_event_kinds(EventKindMask::CORE),
        )?;
        watcher.watch(&entries, RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }
}
