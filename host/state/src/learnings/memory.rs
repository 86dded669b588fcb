//! Reading the project's memory, through whichever index can be had.

use parking_lot::Mutex;
use rusqlite::ErrorCode::{DatabaseBusy, DatabaseLocked};
use serde::Serialize;

use super::changes::{Changes, Suspects};
use super::index::Index;
use super::{Found, Learning, Query, files, keys, python_db, search, sync};
use crate::{Error, Project, Result};

#[derive(Default)]
pub(crate) struct MemoryCache(Mutex<Option<(Index, Changes)>>);

impl std::fmt::Debug for MemoryCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("MemoryCache")
    }
}

/// A file that could not be read. It is left as it is.
#[derive(Debug, Clone, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub(super) project: &'a Project,
}

impl<'a> Memory<'a> {
    pub(crate) fn of(project: &'a Project) -> Self {
        Self { project }
    }

    /// Looks at every file first, for the changes that no watch reports, as on a network disk.
    pub fn rescan(self) -> Result<()> {
        self.read_after(|_| Suspects::All, |_| Ok(()))
    }

    pub fn search(self, query: &Query) -> Result<Found> {
        self.read(|index| search::search(index, query))
    }

    /// A learning, and the ids of those that supersede it.
    pub fn get(self, id: &str) -> Result<(Learning, Vec<String>)> {
        self.read(|index| {
            let found = index.by_id(id)?.ok_or_else(|| no_such_learning(id))?;
            let newer = index.by_key(keys::superseding(id), None)?;
            Ok((found.learning, newer.into_iter().map(|newer| newer.learning.id).collect()))
        })
    }

    pub fn skipped(self) -> Result<Vec<Skipped>> {
        let skipped = self.read(Index::problems)?.into_iter().map(|(name, reason)| {
            let path = if name == python_db::SOURCE {
                format!(".trw/{name}")
            } else {
                files::path_of(&name)
            };
            Skipped { path, reason }
        });
        Ok(skipped.collect())
    }

    /// Puts a file that we have just written into the shared index, where other processes look.
    pub(super) fn publish(self, name: &str) {
        if let Some((_, changes)) = &*self.project.memory.0.lock() {
            changes.suspect(name);
        }
        self.read(|_| Ok(())).ok();
    }

    /// Runs `look` on an index that is up to date.
    pub(super) fn read<T>(self, look: impl Fn(&Index) -> Result<T>) -> Result<T> {
        self.read_after(|reported| reported, look)
    }

    /// A damaged index is rebuilt, and one that stays busy or cannot be written gives way to one in
    /// memory.
    fn read_after<T>(
        self,
        suspects: fn(Suspects) -> Suspects,
        look: impl Fn(&Index) -> Result<T>,
    ) -> Result<T> {
        let cache = &self.project.cache;
        let mut kept = self.project.memory.0.lock();
        let mut failures = 0;
        loop {
            let (index, mut changes) =
                match kept.take().filter(|(index, _)| !index.is_orphaned(cache)) {
                    Some(open) => open,
                    None if failures >= 2 => (Index::private()?, Changes::default()),
                    None => match Index::shared(cache) {
                        Ok(index) => (index, Changes::default()),
                        Err(error) => {
                            failures += self.recover_from(&error);
                            continue;
                        }
                    },
                };
            let suspects = suspects(changes.take(&self.project.folder));
            let synced = sync::sync(&index, &self.project.folder, suspects);
            let is_synced = synced.is_ok();
            // One transaction, so that another process's write cannot fall between two statements.
            match synced.and_then(|()| {
                index
                    .sql
                    .unchecked_transaction()
                    .map_err(Error::from)
                    .and_then(|_snapshot| look(&index))
            }) {
                Err(error @ Error::Index(_)) if failures < 2 => {
                    drop(index);
                    failures += self.recover_from(&error);
                }
                outcome => {
                    *kept = is_synced.then_some((index, changes));
                    return outcome;
                }
            }
        }
    }

    /// Returns how many of the two tries at a shared index this failure uses up.
    fn recover_from(self, error: &Error) -> u32 {
        tracing::info!("{error}");
        let is_damage = matches!(error, Error::Index(error) if !matches!(error.sqlite_error_code(), Some(DatabaseBusy | DatabaseLocked)));
        if is_damage && Index::delete_shared(&self.project.cache).is_ok() { 1 } else { 2 }
    }
}

pub(super) fn no_such_learning(id: &str) -> Error {
    Error::NotFound { path: format!("the learning {}", id.chars().take(128).collect::<String>()) }
}
