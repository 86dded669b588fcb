//! `trw_entity_risk_map`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_code_common::{Page, Scope, Timeline, source_text};
use trw_pack::history::{self, Change, Commit, Query};
use trw_pack::workspace::File;
use trw_pack::{Result, tool};
use trw_symbols::{Kind, Language, Outline, Symbol};

use crate::lines::{Places, undo};
use crate::record::{Record, is_fix, ranked};
use crate::survey::{MIN_SHARED, Survey, needs_git};

/// Following lines is slow, so only the riskiest files' are followed.
const MAX_FILES: usize = 40;
const MAX_COMMITS: u32 = 5000;
/// A commit that touches more symbols says nothing of how any two are related.
const MAX_RELATED: usize = 30;
const SIZE_UNIT: f64 = 20.0;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Map {
    /// Only this folder, file or glob.
    path: Option<String>,
    /// Only symbols with uncommitted changes.
    #[serde(default)]
    changed_only: bool,
    /// How many: 20 by default, 5000 at most.
    #[schemars(range(min = 1, max = 5000))]
    top_n: Option<usize>,
    offset: Option<u32>,
    repo_root: Option<String>,
}

/// One file's symbols, on their way back through its history.
struct Trail<'a> {
    symbols: Vec<Symbol<'a>>,
    records: Vec<Record<'a>>,
    /// Those that have uncommitted changes.
    edited: Vec<usize>,
    /// The places in the last commit, until a change tells that content's id.
    committed: Option<Places>,
    /// By the content's id, so that each branch is followed by itself.
    versions: BTreeMap<&'a str, Places>,
}

/// Rank functions and types by how likely they are to need a fix, from the commits that touched
/// their lines, with the reasons. Looks in the 40 riskiest files under the path.
#[tool]
pub(crate) fn trw_entity_risk_map(map: Map) -> Result<Value> {
    let survey = Survey::of(&Scope::new(map.repo_root.as_deref(), map.path.as_deref())?)?;
    let uncommitted = history::uncommitted().map_err(needs_git)?;
    let edits: BTreeMap<&str, &Change> = uncommitted.iter().map(|it| (&*it.path, it)).collect();
    let files = survey.ranked_files().into_iter().map(|(_, file, _)| file);
    let files: Vec<_> =
        files.filter(|it| !map.changed_only || edits.contains_key(&*it.path)).collect();
    let outlines: Vec<_> =
        files.iter().filter_map(|file| outline_of(file)).take(MAX_FILES).collect();
    let timeline = edits_of(&survey, &outlines, &edits)?;
    let mut trails: BTreeMap<&str, _> = (outlines.iter())
        .map(|(path, outline)| (*path, Trail::new(outline, edits.get(path).copied())))
        .collect();
    follow(&survey, &timeline, &mut trails);

    let mut entities = Vec::new();
    for (path, Trail { symbols, records, edited, .. }) in trails {
        let is_wanted = |at: &usize| !map.changed_only || edited.binary_search(at).is_ok();
        let own = records.into_iter().enumerate().filter(|(at, _)| is_wanted(at));
        entities.extend(own.map(|(at, record)| ((path, symbols[at]), record)));
    }
    let (entities, page) = (ranked(entities, SIZE_UNIT), Page::new(map.offset, map.top_n, 20));
    let shown = page.of(&entities).map(|(score, (path, symbol), record)| {
        let mut result = json!({
            "path": path,
            "symbol_name": symbol.qualified_name(),
            "symbol_kind": symbol.kind(),
            "line_range": {"start": symbol.line(), "end": symbol.last_line()},
        });
        record.describe(&mut result, *score, format!("{} lines", record.size), "symbol");
        result
    });
    let mut answer = survey.answer();
    answer["entity_count"] = entities.len().into();
    answer["files_examined"] = outlines.len().into();
    answer["files_not_examined"] = (files.len() - outlines.len()).into();
    page.fill(&mut answer, "entities", shown.collect(), entities.len());
    Ok(answer)
}

fn outline_of(file: &File) -> Option<(&str, Outline)> {
    let language = Language::of(&file.path, "")?;
    Some((&file.path, Outline::of(language, &source_text(&file.path, file.size).ok()?)))
}

/// The hunks of these files, under any of their names, over the time that the survey covers.
fn edits_of(
    survey: &Survey,
    outlines: &[(&str, Outline)],
    edits: &BTreeMap<&str, &Change>,
) -> Result<Timeline> {
    let committed = outlines.iter().map(|(path, _)| {
        edits.get(path).and_then(|edit| edit.renamed_from.as_deref()).unwrap_or(path).to_owned()
    });
    let mut paths: Vec<_> = committed.collect();
    let former = survey.timeline.former_names.iter().filter(|(_, today)| paths.contains(today));
    let former: Vec<_> = former.map(|(old, _)| old.clone()).take(3 * MAX_FILES).collect();
    paths.extend(former);
    let since = survey.timeline.commits.iter().map(|commit| commit.time).min();
    // A rename that is not committed yet is the newest that the names go through.
    let renames = edits.values().filter(|edit| edit.renamed_from.is_some());
    let mut commits = vec![Commit {
        id: String::new(),
        time: 0,
        author: String::new(),
        subject: String::new(),
        is_merge: false,
        changes: renames.map(|edit| Change { after: String::new(), ..(*edit).clone() }).collect(),
    }];
    if since.is_some() && !paths.is_empty() {
        let query = Query { paths, since, limit: MAX_COMMITS, with_hunks: true };
        commits.extend(history::commits(&query).map_err(needs_git)?.commits);
    }
    Ok(Timeline::new(commits))
}

fn follow<'a>(survey: &Survey, timeline: &'a Timeline, trails: &mut BTreeMap<&'a str, Trail<'a>>) {
    let focused = survey.timeline.focused().enumerate();
    let recency: BTreeMap<_, _> =
        focused.map(|(at, (it, _))| (&it.id, survey.recency(at))).collect();
    let mut shared: BTreeMap<_, u32> = BTreeMap::new();
    for commit in &timeline.commits {
        let mut touched = BTreeSet::new();
        for change in &commit.changes {
            let symbols = trails.get_mut(&*change.path).map(|trail| trail.undo(change));
            touched.extend(symbols.into_iter().flatten().map(|symbol| (&*change.path, symbol)));
        }
        // Merges and sweeping commits move lines, but count for nothing.
        let Some(recency) = recency.get(&commit.id) else { continue };
        let is_fix = is_fix(commit);
        for own @ (path, symbol) in &touched {
            trails.entry(path).and_modify(|it| it.records[*symbol].add(commit, is_fix, *recency));
            for other in touched.iter().filter(|it| *it != own && touched.len() <= MAX_RELATED) {
                *shared.entry((*own, *other)).or_default() += 1;
            }
        }
    }
    for (((path, symbol), _), _) in shared.into_iter().filter(|(_, count)| *count >= MIN_SHARED) {
        trails.entry(path).and_modify(|trail| trail.records[symbol].coupling += 1);
    }
}

impl<'a> Trail<'a> {
    fn new(outline: &'a Outline, edit: Option<&Change>) -> Self {
        // A type that has methods would only sum them up, and a short local function is part of its host.
        let holders = outline
            .symbols()
            .filter(|it| it.kind().is_callable())
            .flat_map(|it| it.lineage().skip(1));
        let holders: BTreeSet<_> = holders.map(|holder| holder.line()).collect();
        let is_entity = |symbol: &Symbol<'_>| {
            let is_inner = |outer: Symbol<'_>| {
                (outer.kind().is_callable() && symbol.last_line() - symbol.line() < 10)
                    || (outer.kind() == Kind::Module && outer.name() == "tests")
            };
            let kind = symbol.kind();
            (kind.is_callable() || (kind.is_type() && !holders.contains(&symbol.line())))
                && !symbol.lineage().skip(1).any(is_inner)
        };
        let symbols: Vec<_> = outline.symbols().filter(is_entity).collect();
        let places: Places = symbols.iter().map(|it| Some((it.line(), it.last_line()))).collect();
        let (committed, edited) = match edit {
            Some(edit) if edit.before.is_empty() && edit.renamed_from.is_none() => {
                (vec![None; places.len()], (0..places.len()).collect())
            }
            _ => undo(&places, edit.map_or(&[], |edit| &edit.hunks)),
        };
        let records =
            symbols.iter().map(|it| Record::of_size((it.last_line() - it.line() + 1).into()));
        let (records, versions) = (records.collect(), BTreeMap::new());
        Self { symbols, records, edited, committed: Some(committed), versions }
    }

    /// Returns the symbols that the change touched.
    fn undo(&mut self, change: &'a Change) -> Vec<usize> {
        if change.after.is_empty() {
            return Vec::new();
        }
        if let Some(places) = self.committed.take() {
            self.versions.insert(&change.after, places);
        }
        let Some(places) = self.versions.get(&*change.after) else { return Vec::new() };
        let (before, touched) = undo(places, &change.hunks);
        self.versions.entry(&change.before).or_insert(before);
        touched
    }
}
