//! Answers that list single lines. Files are read only until the page is full, so a common word
//! costs no more than a rare one.

use serde_json::Value;
use trw_code_common::{Page, Role};
use trw_pack::{Result, workspace};

use crate::index::{Entry, Requirement, View};
use crate::snippet::{clipped, located};

pub(crate) const DEFAULT_COUNT: usize = 30;

pub(crate) struct Hit<'a> {
    pub(crate) file: Entry<'a>,
    pub(crate) line: u32,
    /// In bytes.
    pub(crate) column: usize,
}

pub(super) fn matching(
    view: &View<'_>,
    pattern: &str,
    page: Page,
    answer: &mut Value,
) -> Result<()> {
    let required = Requirement::of_pattern(pattern);
    let candidates = view.files.iter().filter(|(_, document)| document.trigrams.allow(&required));
    list(candidates.copied().collect(), 256, page, answer, |files| {
        let paths: Vec<_> = files.iter().map(|(path, _)| (*path).to_owned()).collect();
        let found = workspace::find(pattern, &paths, page.end() as u32)?;
        let hits = found.hits.iter().map(|hit| Hit {
            file: files[hit.file as usize],
            line: hit.line,
            column: hit.column as usize,
        });
        Ok((hits.collect(), found.total as usize))
    })
}

/// `search` is given ever larger batches of the files, the project's own code first. It returns
/// enough of their hits to fill the page, and how many there are.
pub(crate) fn list<'a>(
    mut files: Vec<Entry<'a>>,
    first_batch: usize,
    page: Page,
    answer: &mut Value,
    mut search: impl FnMut(&[Entry<'a>]) -> Result<(Vec<Hit<'a>>, usize)>,
) -> Result<()> {
    files.sort_by_key(|(_, document)| {
        (document.role == Role::Foreign, !document.is_code, document.role)
    });
    let (mut hits, mut total, mut unread) = (Vec::new(), 0, &files[..]);
    for size in std::iter::successors(Some(first_batch), |size| Some(size * 2)) {
        let batch;
        (batch, unread) = unread.split_at(size.min(unread.len()));
        let (found, count) = search(batch)?;
        hits.extend(found);
        total += count;
        if unread.is_empty() || total > page.end() {
            break;
        }
    }
    let shown: Vec<_> = page.of(hits).collect();
    let mut results = Vec::new();
    for same_file in shown.chunk_by(|a, b| a.file.0 == b.file.0) {
        let (path, document) = same_file[0].file;
        let text = document.text(path);
        let lines: Vec<_> = text.lines().collect();
        results.extend(same_file.iter().map(|Hit { line: number, column, .. }| {
            let line = lines.get(*number as usize - 1).copied().unwrap_or_default();
            let indentation = line.len() - line.trim_start().len();
            let mut result = located(path, (*number, *number), document.outline.around(*number));
            result["snippet"] =
                clipped(line.trim_start(), column.saturating_sub(indentation)).into();
            result
        }));
    }
    answer["total_matches"] = total.into();
    if !unread.is_empty() {
        answer["files_not_counted"] = unread.len().into();
    }
    page.fill(answer, "results", results, total);
    Ok(())
}
