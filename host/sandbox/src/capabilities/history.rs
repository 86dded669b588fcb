//! Commits, and the files that they touched.

use trw_manifest::Capability;
use trw_state::history::{self, History};

use super::Imports;
use crate::bindings::trw::pack::history::{Change, Commit, Error, Extent, Host, Hunk, Log, Query};

impl Host for Imports {
    fn commits(&mut self, Query { paths, since, limit, with_hunks }: Query) -> Result<Log, Error> {
        let query = history::Query { paths, since, limit, with_hunks };
        let (commits, extent) = self.with_history(|history| history.commits(&query))?;
        let commits = commits.into_iter().map(|commit| Commit {
            id: commit.id,
            time: commit.time,
            author: commit.author,
            subject: commit.subject,
            is_merge: commit.parents > 1,
            changes: changes_of(commit.changes),
        });
        let extent = match extent {
            history::Extent::Complete => Extent::Complete,
            history::Extent::Limited => Extent::Limited,
            history::Extent::Shallow => Extent::Shallow,
            history::Extent::Empty => Extent::Empty,
            history::Extent::NoRepository => Extent::NoRepository,
        };
        Ok(Log { commits: commits.collect(), extent })
    }

    fn uncommitted(&mut self) -> Result<Vec<Change>, Error> {
        self.with_history(|history| history.uncommitted()).map(changes_of)
    }
}

impl Imports {
    fn with_history<T>(
        &mut self,
        ask: impl FnOnce(&mut History<'_>) -> trw_state::Result<T>,
    ) -> Result<T, Error> {
        let stopped = self.stopped();
        let (tree, reader) = self.tree(&Capability::History)?;
        Ok(ask(&mut History::new(tree, reader, &stopped))?)
    }
}

fn changes_of(changes: Vec<history::Change>) -> Vec<Change> {
    let hunk = |[old_start, old_lines, new_start, new_lines]: [u32; 4]| Hunk {
        old_start,
        old_lines,
        new_start,
        new_lines,
    };
    let changes = changes.into_iter().map(|change| Change {
        path: change.path,
        renamed_from: change.renamed_from,
        before: change.before,
        after: change.after,
        hunks: change.hunks.into_iter().map(hunk).collect(),
    });
    changes.collect()
}
