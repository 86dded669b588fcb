//! The project's commits, from the system's git.

pub(crate) mod git;
mod output;

use std::collections::HashMap;
use std::path::Path;

use git::Git;

use crate::tree::{Reader, Stop, Tree};
use crate::{Error, Result};

const MAX_COMMITS: u32 = 100_000;
/// Few enough for one command line on any system.
const MAX_PATH_BYTES: usize = 28 << 10;

/// What overrides every setting that could change the output, or name a program to make it.
const DIFF_OPTIONS: &[&str] = &[
    "--relative",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=all",
    "--no-abbrev",
    "--full-index",
    "-O/dev/null",
    "-l400",
];
const HUNK_OPTIONS: &[&str] =
    &["--patch", "--unified=0", "--inter-hunk-context=0", "--src-prefix=a/", "--dst-prefix=b/"];

#[derive(Debug)]
pub struct Query {
    pub paths: Vec<String>,
    pub since: Option<i64>,
    pub limit: u32,
    pub with_hunks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Complete,
    Limited,
    Shallow,
    Empty,
    NoRepository,
}

#[derive(Debug, Default)]
pub struct Commit {
    pub id: String,
    pub parents: usize,
    pub time: i64,
    pub author: String,
    pub subject: String,
    pub changes: Vec<Change>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub renamed_from: Option<String>,
    /// The ids of the content; empty where there was no file.
    pub before: String,
    pub after: String,
    /// Old start and count, then new start and count.
    pub hunks: Vec<[u32; 4]>,
}

pub struct History<'a> {
    tree: &'a Tree,
    reader: &'a mut Reader,
    git: Git<'a>,
}

impl<'a> History<'a> {
    pub fn new(tree: &'a Tree, reader: &'a mut Reader, stop: Stop<'a>) -> Self {
        Self { tree, reader, git: Git::new(tree.root(), stop) }
    }

    pub fn commits(&mut self, query: &Query) -> Result<(Vec<Commit>, Extent)> {
        let paths = self.pathspec(&query.paths)?;
        let whole = self.extent()?;
        if paths.is_empty() || matches!(whole, Extent::Empty | Extent::NoRepository) {
            return Ok((Vec::new(), whole));
        }
        let limit = query.limit.min(MAX_COMMITS) as usize;
        let bounds = [format!("--max-count={}", limit + 1)].into_iter();
        let bounds: Vec<_> =
            bounds.chain(query.since.map(|it| format!("--max-age={it}"))).collect();
        let mut arguments =
            vec!["log", "--no-show-signature", "--no-follow", "--no-notes", "--root"];
        arguments.extend(["--encoding=UTF-8", output::FORMAT]);
        arguments.extend(DIFF_OPTIONS.iter().copied().chain(bounds.iter().map(String::as_str)));
        if query.with_hunks {
            arguments.extend(HUNK_OPTIONS.iter().chain(&["--diff-merges=separate"]));
        } else {
            arguments.extend(["--raw", "--no-merges", "--full-diff"]);
        }
        let run = |renames: &str| {
            let mut log = output::Log::default();
            let paths = paths.iter().map(String::as_str);
            let all = arguments.iter().copied().chain([renames, "HEAD", "--"]).chain(paths);
            self.git.lines(all, |line| log.read(line)).map(|is_whole| (log.commits, is_whole))
        };
        // A partial clone lacks the content by which a file that was also edited is followed.
        let (mut commits, is_whole) = run("-M").or_else(|_| run("-M100%"))?;
        let is_limited = !is_whole || commits.len() > limit;
        commits.truncate(if is_whole { limit } else { commits.len().saturating_sub(1) });
        // Where a shallow clone ends, a commit seems to add every file.
        commits.retain(|commit| commit.parents > 0 || whole != Extent::Shallow);
        let mut known = HashMap::new();
        commits.iter_mut().for_each(|commit| self.hide(&mut commit.changes, &mut known));
        commits.retain(|commit| !commit.changes.is_empty());
        Ok((commits, if is_limited { Extent::Limited } else { whole }))
    }

    /// How the files differ from the last commit. An untracked file has no hunks.
    pub fn uncommitted(&mut self) -> Result<Vec<Change>> {
        let extent = self.extent()?;
        if extent == Extent::NoRepository {
            return Ok(Vec::new());
        }
        let mut log = output::Log { commits: vec![Commit::default()], ..Default::default() };
        let mut is_whole = true;
        if extent != Extent::Empty {
            self.git.switch_off_filters()?;
            let options = DIFF_OPTIONS.iter().chain(HUNK_OPTIONS).copied();
            let all = ["diff-index", "-M"].into_iter().chain(options).chain(["HEAD", "--"]);
            is_whole &= self.git.lines(all, |line| log.read(line))?;
        }
        let mut changes = log.commits.swap_remove(0).changes;
        let staged = (extent == Extent::Empty).then_some("--cached");
        let untracked = ["ls-files", "--others", "--exclude-standard"].into_iter().chain(staged);
        is_whole &= self.git.lines(untracked, |line| {
            changes.push(Change { path: output::unquoted(line), ..Change::default() });
        })?;
        if !is_whole {
            let limit = "what git can show in time".into();
            return Err(Error::TooLarge { what: "the uncommitted work".into(), limit });
        }
        self.hide(&mut changes, &mut HashMap::new());
        Ok(changes)
    }

    fn extent(&self) -> Result<Extent> {
        if !self.tree.root().ancestors().any(|folder| folder.join(".git").exists()) {
            return Ok(Extent::NoRepository);
        }
        let mut lines = Vec::new();
        let arguments = ["rev-parse", "--is-shallow-repository", "--revs-only", "HEAD"];
        self.git.lines(arguments, |line| lines.push(line.to_owned()))?;
        Ok(match &lines[..] {
            [shallow, _head] if shallow == "true" => Extent::Shallow,
            [_, _head] => Extent::Complete,
            _ => Extent::Empty,
        })
    }

    /// Without the hidden paths, whose commits would tell of them.
    fn pathspec(&mut self, paths: &[String]) -> Result<Vec<String>> {
        if paths.iter().map(|path| path.len() + 1).sum::<usize>() > MAX_PATH_BYTES {
            return Err(Error::too_many_bytes("the list of paths", MAX_PATH_BYTES as u64));
        }
        let mut visible = Vec::new();
        for path in paths.iter().map(String::as_str).chain(paths.is_empty().then_some("")) {
            let path = self.tree.relative(Path::new(path))?;
            if path.is_empty() || self.tree.why_hidden(self.reader, &path).is_none() {
                visible.push(format!("./{path}"));
            }
        }
        Ok(visible)
    }

    fn hide(&mut self, changes: &mut Vec<Change>, known: &mut HashMap<String, bool>) {
        let mut is_visible = |path: &String| {
            let look = |path: &String| self.tree.why_hidden(self.reader, path).is_none();
            *known.entry(path.clone()).or_insert_with_key(look)
        };
        changes.retain_mut(|change| {
            change.renamed_from.take_if(|from| !is_visible(from));
            !change.path.is_empty() && is_visible(&change.path)
        });
    }
}
