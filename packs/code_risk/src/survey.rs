//! The source files in scope, and the history that both tools rank them by.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use trw_code_common::{Role, Scope, Timeline, caveat};
use trw_pack::history::Extent;
use trw_pack::workspace::{self, File};
use trw_pack::{Error, Result};
use trw_symbols::Language;

use crate::record::{Record, is_fix, ranked};

const COMMITS: u32 = 3000;
/// A commit's weight halves this many times over those that were read.
const HALVINGS: f64 = 8.0;
/// Two files are coupled when they share this many commits.
pub(crate) const MIN_SHARED: u32 = 3;
const FILE_SIZE_UNIT: f64 = 4096.0;
/// Code that has a history like any other, though it has no outline.
const OTHER_CODE: &[&str] = &[
    "kt", "kts", "scala", "swift", "m", "mm", "dart", "lua", "pl", "pm", "ex", "exs", "erl", "hs",
    "ml", "clj", "r", "jl", "zig", "nim", "vue", "svelte", "groovy", "fs", "vb", "sql", "ps1",
    "tcl",
];

pub(crate) struct Survey {
    files: Vec<File>,
    pub(crate) timeline: Timeline,
    extent: Extent,
}

fn is_code(path: &str) -> bool {
    let is_other = || path.rsplit_once('.').is_some_and(|(_, ending)| OTHER_CODE.contains(&ending));
    !path.contains(".min.")
        && Language::of(path, "").map_or_else(is_other, |language| language != Language::Markdown)
}

impl Survey {
    pub(crate) fn of(scope: &Scope) -> Result<Self> {
        let mut files = workspace::list_files()?;
        files.retain(|file| scope.holds(&file.path) && is_code(&file.path));
        // Tests and vendored code are ranked only when the path holds nothing else.
        let role = files.iter().map(|file| Role::of(&file.path)).min();
        files.retain(|file| Some(Role::of(&file.path)) == role);
        scope.require_files(files.len())?;
        let (timeline, extent) =
            Timeline::read(&[scope.root().into()], COMMITS, COMMITS).map_err(needs_git)?;
        Ok(Self { files, timeline, extent })
    }

    /// From 1 for the newest commit downwards. By position, so a quiet year forgets nothing.
    pub(crate) fn recency(&self, position: usize) -> f64 {
        (-HALVINGS * position as f64 / self.timeline.commits.len().max(100) as f64).exp2()
    }

    pub(crate) fn ranked_files(&self) -> Vec<(f64, &File, Record<'_>)> {
        let mut records: BTreeMap<&str, _> = self
            .files
            .iter()
            .map(|file| (file.path.as_str(), (file, Record::of_size(file.size))))
            .collect();
        for (position, (commit, paths)) in self.timeline.focused().enumerate() {
            let (is_fix, recency) = (is_fix(commit), self.recency(position));
            for path in paths {
                records.entry(path).and_modify(|(_, record)| record.add(commit, is_fix, recency));
            }
        }
        for (path, shared) in self.timeline.shared_commits(|path| records.contains_key(path)) {
            let is_partner = |(other, count): &(&str, u32)| {
                *count >= MIN_SHARED
                    && *other != path
                    && is_code(other)
                    && Role::of(other) == Role::Own
            };
            let coupling = shared.into_iter().filter(is_partner).count();
            records.entry(path).and_modify(|(_, record)| record.coupling = coupling);
        }
        ranked(records.into_values().collect(), FILE_SIZE_UNIT)
    }

    /// An answer that so far says what history it rests on.
    pub(crate) fn answer(&self) -> Value {
        let ordinary = if self.extent == Extent::Limited { "recent" } else { "complete" };
        let (history, note) = caveat(self.extent).unzip();
        let mut answer = json!({
            "status": if note.is_some() { "partial" } else { "ok" },
            "history": history.unwrap_or(ordinary),
            "commits_read": self.timeline.commits.len(),
        });
        let by_size =
            self.timeline.focused().next().is_none().then_some("The ranking is by size alone.");
        if note.or(by_size).is_some() {
            answer["history_note"] =
                note.into_iter().chain(by_size).collect::<Vec<_>>().join(" ").into();
        }
        answer
    }
}

pub(crate) fn needs_git(error: Error) -> Error {
    error.next_step("This tool needs git on the PATH: check that `git log` works in the workspace.")
}
