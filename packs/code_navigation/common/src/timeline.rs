//! Commits, with each file under the name that it has today.

use std::collections::BTreeMap;
use std::path::Path;

use trw_pack::Result;
use trw_pack::history::{self, Commit, Extent, Query};

/// A commit that touches more files reformats, renames or imports, and says nothing of any one.
const MAX_RELATED_FILES: usize = 30;
/// How many times git is asked again for files that had another name, and for how many.
const MAX_ROUNDS: usize = 2;
const MAX_FORMER_NAMES: usize = 60;

pub struct Timeline {
    /// The newest first.
    pub commits: Vec<Commit>,
    /// Each earlier name, with today's.
    pub former_names: BTreeMap<String, String>,
}

impl Timeline {
    /// The last `limit` commits under `paths`. If there are fewer than `enough`, also those from
    /// before their files were moved there, which takes git another walk through all its history.
    pub fn read(paths: &[String], limit: u32, enough: u32) -> Result<(Self, Extent)> {
        let is_under =
            |path: &str, any: &[String]| any.iter().any(|it| Path::new(path).starts_with(it));
        let mut query = Query { paths: paths.to_vec(), limit, ..Query::default() };
        let mut rounds = 0;
        loop {
            let log = history::commits(&query)?;
            let timeline = Self::new(log.commits);
            let names = timeline.former_names.iter();
            let moved =
                names.filter(|(old, new)| is_under(new, paths) && !is_under(old, &query.paths));
            let moved: Vec<_> = moved.map(|(old, _)| old.clone()).take(MAX_FORMER_NAMES).collect();
            let is_enough = timeline.commits.len() >= enough as usize;
            if moved.is_empty()
                || is_enough
                || log.extent == Extent::Limited
                || rounds == MAX_ROUNDS
            {
                return Ok((timeline, log.extent));
            }
            query.paths.extend(moved);
            rounds += 1;
        }
    }

    pub fn new(mut commits: Vec<Commit>) -> Self {
        let mut former_names: BTreeMap<String, String> = BTreeMap::new();
        for commit in &mut commits {
            for change in &mut commit.changes {
                if let Some(today) = former_names.get(&change.path) {
                    change.path.clone_from(today);
                }
            }
            let renames = commit.changes.iter().filter(|_| !commit.is_merge);
            former_names
                .extend(renames.filter_map(|it| Some((it.renamed_from.clone()?, it.path.clone()))));
        }
        Self { commits, former_names }
    }

    /// Whether the commit is one piece of work.
    pub fn is_focused(commit: &Commit) -> bool {
        !commit.is_merge && commit.changes.len() <= MAX_RELATED_FILES
    }

    /// The focused commits, each with the files whose content it changed.
    pub fn focused(&self) -> impl Iterator<Item = (&Commit, Vec<&str>)> {
        self.commits.iter().filter(|commit| Self::is_focused(commit)).map(|commit| {
            let edits = commit.changes.iter().filter(|change| change.before != change.after);
            (commit, edits.map(|change| change.path.as_str()).collect())
        })
    }

    /// For each file that is `wanted`: how many commits it shares with each file, itself included.
    pub fn shared_commits(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> BTreeMap<&str, BTreeMap<&str, u32>> {
        let mut shared: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for (_, paths) in self.focused() {
            for path in paths.iter().filter(|path| wanted(path)) {
                let counts = shared.entry(*path).or_default();
                paths.iter().for_each(|other| *counts.entry(*other).or_default() += 1);
            }
        }
        shared
    }
}

/// What a reader must know of a history that is not an ordinary one: a short name, and a sentence.
pub fn caveat(extent: Extent) -> Option<(&'static str, &'static str)> {
    match extent {
        Extent::Complete | Extent::Limited => None,
        Extent::Shallow => Some((
            "shallow",
            "This is a shallow clone, so older commits are missing. `git fetch --unshallow` gets them.",
        )),
        Extent::Empty => Some(("empty", "The repository has no commit yet.")),
        Extent::NoRepository => Some(("none", "The workspace is not in a git repository.")),
    }
}
