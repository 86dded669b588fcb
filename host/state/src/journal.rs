//! What was applied in one workspace, and the backups and dumps that came of it. It lies in the
//! user's state folder, where no repository can plant a backup and `git clean` removes none.

use std::fs::File;
use std::time::Duration;

use trw_manifest::{Applied, Outcome};

use crate::folder::LOCK_PATIENCE;
use crate::{Error, Folder, Result, timestamp};

/// Held from planning again to the end of applying.
const APPLYING: &str = "applying.lock";
/// Held only while the newest entry is being carried out.
const RUNNING: &str = "running.lock";
/// Of the entries that write to the same places, this many keep their backups and dumps.
const KEPT: usize = 10;

#[derive(Debug)]
pub struct Journal(Folder);

/// The sole right to apply a plan in the workspace.
pub struct JournalLock<'a> {
    journal: &'a Journal,
    _lock: File,
}

/// The entry of the plan that is being carried out.
pub struct Entry<'a> {
    pub applied: Applied,
    journal: &'a Journal,
    _running: File,
}

fn path_of(number: u64) -> String {
    format!("journal/{number:06}.json")
}

impl Journal {
    pub(crate) fn new(folder: Folder) -> Self {
        Self(folder)
    }

    fn numbers(&self, folder: &str) -> Result<Vec<u64>> {
        let names = self.0.names(folder)?;
        let mut numbers: Vec<u64> =
            names.iter().filter_map(|name| name.trim_end_matches(".json").parse().ok()).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        Ok(numbers)
    }

    /// 0 while there is none.
    pub fn newest(&self) -> Result<u64> {
        Ok(self.numbers("journal")?.first().copied().unwrap_or(0))
    }

    /// The entries numbered below `before`, newest first.
    pub fn entries(&self, before: u64) -> Result<impl Iterator<Item = Result<Applied>>> {
        let older = self.numbers("journal")?.into_iter().filter(move |number| *number < before);
        Ok(older.filter_map(|number| self.entry(number).transpose()))
    }

    pub fn entry(&self, number: u64) -> Result<Option<Applied>> {
        let applied = self.read(number)?;
        if applied.as_ref().is_none_or(|applied| applied.outcome != Outcome::Running) {
            return Ok(applied);
        }
        let lock = self.0.open(RUNNING)?;
        let is_busy = lock.as_ref().is_some_and(|lock| lock.try_lock_shared().is_err());
        if is_busy && self.0.stamp(&path_of(number + 1)).is_none() {
            return Ok(applied);
        }
        // Read again, now that nobody can be writing it.
        Ok(self.read(number)?.map(|mut applied| {
            let outcomes = applied
                .steps
                .iter_mut()
                .map(|step| &mut step.outcome)
                .chain([&mut applied.outcome]);
            outcomes
                .filter(|outcome| **outcome == Outcome::Running)
                .for_each(|outcome| *outcome = Outcome::Interrupted);
            applied
        }))
    }

    fn read(&self, number: u64) -> Result<Option<Applied>> {
        let path = path_of(number);
        let shown = self.0.absolute(&path).display().to_string();
        let bytes = self.0.read(&path, 64 << 20)?;
        bytes
            .map(|bytes| {
                serde_json::from_slice(&bytes).map_err(|error| Error::malformed(&shown, error))
            })
            .transpose()
    }

    fn write(&self, applied: &Applied) -> Result<()> {
        self.0.replace(
            &path_of(applied.number),
            &serde_json::to_vec_pretty(applied).expect("only string keys"),
        )
    }

    /// Where an entry's backups and dumps are. Only the user can read it.
    pub fn kept(&self, number: u64) -> Folder {
        Folder::private(self.0.absolute(&format!("kept/{number}")))
    }

    /// `None` if another plan is still being applied after `patience`.
    pub fn lock(&self, patience: Duration) -> Result<Option<JournalLock<'_>>> {
        let file = self.0.open_to_append(APPLYING)?;
        Ok(crate::folder::lock_within(&file, patience)
            .ok()
            .map(|()| JournalLock { journal: self, _lock: file }))
    }

    /// Rollbacks count apart, or going back would use up the backups that are still to be restored.
    fn prune(&self, newest: &Applied) -> Result<()> {
        let entries =
            self.numbers("kept")?.into_iter().filter_map(|number| self.read(number).ok()?);
        // Attempts that failed before they had kept anything must not push real backups out.
        let has_kept = |applied: &Applied| {
            applied.outcome == Outcome::Done
                || !applied.file_backups.is_empty()
                || !applied.outputs.is_empty()
        };
        for old in entries
            .filter(|applied| {
                applied.writes == newest.writes
                    && applied.restores.is_empty() == newest.restores.is_empty()
                    && has_kept(applied)
            })
            .skip(KEPT)
        {
            self.write(&Applied { file_backups: Vec::new(), outputs: Vec::new(), ..old.clone() })?;
            self.0.remove_tree(&format!("kept/{}", old.number))?;
        }
        Ok(())
    }
}

impl JournalLock<'_> {
    /// Numbers the entry and writes it, before anything is done.
    pub fn begin(&self, applied: Applied) -> Result<Entry<'_>> {
        let journal = self.journal;
        let number = journal.newest()? + 1;
        let entry = Entry {
            applied: Applied { number, started: timestamp(), outcome: Outcome::Running, ..applied },
            journal,
            _running: journal.0.lock(RUNNING, LOCK_PATIENCE)?,
        };
        entry.save().map(|()| entry)
    }
}

impl Entry<'_> {
    pub fn save(&self) -> Result<()> {
        self.journal.write(&self.applied)
    }

    pub fn kept(&self) -> Folder {
        self.journal.kept(self.applied.number)
    }

    pub fn end(mut self, outcome: Outcome) -> Result<Applied> {
        (self.applied.outcome, self.applied.ended) = (outcome, Some(timestamp()));
        self.save()?;
        if outcome == Outcome::Done {
            self.journal.prune(&self.applied).unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        Ok(self.applied)
    }
}
