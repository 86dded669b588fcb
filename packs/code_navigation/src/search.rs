//! `trw_code_search`: BM25 picks files, then their best passages decide the order.

use std::cell::RefCell;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Error, Result, tool, workspace};
use trw_terms::Purpose;

use crate::index::{Document, Index, source_text};
use crate::passage;
use crate::vocabulary::Term;

const MAX_TERMS: usize = 64;
const DEFAULT_RESULTS: usize = 10;
const DEFAULT_RESULT_BYTES: usize = 9000;
/// Files read beyond those asked for, because a passage can lift one.
const RUNNERS_UP: usize = 10;

thread_local! {
    static INDEX: RefCell<Index> = RefCell::default();
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Search {
    /// Words or identifiers, in any spelling.
    #[schemars(length(max = 2000))]
    query: String,
    /// Only this folder or file, relative to the workspace.
    path: Option<String>,
    /// How many results: 10 by default, 100 at most.
    #[schemars(range(min = 1, max = 100))]
    top_k: Option<usize>,
    /// Not needed: the workspace is searched.
    repo_root: Option<String>,
}

pub(crate) struct Query {
    pub(crate) text: String,
    /// Each term with its inverse document frequency.
    terms: Vec<(Term, f64)>,
}

/// Search the project's code and docs by topic or identifier. Returns the best files, each with its
/// best lines; definitions rank first. Always up to date.
#[tool]
pub(crate) fn trw_code_search(search: Search) -> Result<Value> {
    let folder = search.folder()?;
    INDEX.with_borrow_mut(|index| {
        let terms = terms_of(&search.query, index)?;
        let left_out = index.refresh()?;
        let query = Query::new(&search.query, terms, index);
        let wanted = search.top_k.unwrap_or(DEFAULT_RESULTS);
        let (files, files_searched) = query.rank_files(index, &folder)?;
        let top_score = files.first().map_or(1.0, |(score, _)| *score);
        let passages = files.iter().take(wanted + RUNNERS_UP).filter_map(|(score, path)| {
            let passage = passage::best(&source_text(path)?, &query, &mut index.vocabulary);
            Some((2.0 * score / top_score + passage.score, path, passage))
        });
        let mut passages: Vec<_> = passages.collect();
        passages.sort_by(|a, b| b.0.total_cmp(&a.0));
        let results = passages.into_iter().take(wanted).map(|(score, path, passage)| {
            json!({
                "path": path,
                "line_range": {"start": passage.lines.start + 1, "end": passage.lines.end.max(1)},
                "symbol_name": passage.symbol_name,
                "score": (score * 100.0).round() / 100.0,
                "snippet": passage.snippet,
            })
        });
        let mut bytes = 0;
        let fits = |result: &Value| {
            bytes += result.to_string().len();
            search.top_k.is_some() || bytes <= DEFAULT_RESULT_BYTES
        };
        let results: Vec<_> = results.take_while(fits).collect();
        let mut answer = json!({"status": "ok", "results": results, "total_matches": files.len(), "files_searched": files_searched});
        if left_out > 0 {
            answer["status"] = "partial".into();
            answer["files_left_out"] = left_out.into();
        }
        Ok(answer)
    })
}

impl Search {
    fn folder(&self) -> Result<String> {
        let root = self.repo_root.as_deref().filter(|root| !root.is_empty()).unwrap_or(".");
        let folder = std::path::Path::new(root).join(self.path.as_deref().unwrap_or_default());
        workspace::relative(&folder.to_string_lossy()).map_err(|error| {
            Error {
                code: if error.code == "access_denied" {
                    "invalid_arguments".into()
                } else {
                    error.code
                },
                ..error
            }
            .next_step("Only the workspace can be searched: leave repo_root out.")
        })
    }
}

fn terms_of(text: &str, index: &mut Index) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    index.vocabulary.for_each_term(text, Purpose::Query, |term| {
        if terms.len() < MAX_TERMS && !terms.contains(&term) {
            terms.push(term);
        }
    });
    if terms.is_empty() {
        return Err(Error::invalid_arguments("The query has no word to search for.").next_step(
            "Use names or topic words; punctuation and words such as \"the\" are ignored.",
        ));
    }
    Ok(terms)
}

impl Query {
    fn new(text: &str, terms: Vec<Term>, index: &Index) -> Self {
        let all = index.documents.len() as f64;
        let weighted = terms.into_iter().map(|term| {
            let holding = index
                .documents
                .values()
                .filter(|document| document.posting(term).is_some())
                .count() as f64;
            (term, ((all - holding + 0.5) / (holding + 0.5)).ln_1p())
        });
        Self { text: text.trim().to_owned(), terms: weighted.collect() }
    }

    pub(crate) fn position(&self, term: Term) -> Option<usize> {
        self.terms.iter().position(|(own, _)| *own == term)
    }

    /// How much of the query's weight a set of its terms carries, from 0 to 1.
    pub(crate) fn share(&self, found: u64) -> f64 {
        let weights = self.terms.iter().map(|(_, weight)| weight);
        let present =
            weights.clone().enumerate().filter(|(position, _)| found & (1 << position) != 0);
        present.map(|(_, weight)| weight).sum::<f64>() / weights.sum::<f64>()
    }

    /// The matching files beneath `folder`, best first, and how many files lie there.
    fn rank_files(&self, index: &Index, folder: &str) -> Result<(Vec<(f64, String)>, usize)> {
        let parts: Vec<_> =
            folder.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let is_beneath = |path: &str| path.split('/').take(parts.len()).eq(parts.iter().copied());
        let within: Vec<_> = index
            .documents
            .iter()
            .filter(|(path, document)| document.length > 0 && is_beneath(path))
            .collect();
        if within.is_empty() && !parts.is_empty() {
            return Err(Error::invalid_arguments("No searchable file lies under that path.")
                .next_step(
                    "Give a path relative to the workspace, such as src, or leave it out.",
                ));
        }
        let mean_length =
            within.iter().map(|(_, document)| f64::from(document.length)).sum::<f64>()
                / within.len() as f64;
        let scored =
            within.iter().map(|(path, document)| (self.score(document, mean_length), *path));
        let mut files: Vec<_> = scored
            .filter(|(score, _)| *score > 0.0)
            .map(|(score, path)| (score, path.clone()))
            .collect();
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok((files, within.len()))
    }

    fn score(&self, document: &Document, mean_length: f64) -> f64 {
        let saturation = 1.2 * (0.25 + 0.75 * f64::from(document.length) / mean_length);
        let of_term = |(term, weight): &(Term, f64)| {
            let posting = document.posting(*term)?;
            let count = f64::from(posting.count);
            let bonus = 0.5 * f64::from(posting.is_in_path())
                + 0.7 * f64::from(posting.is_in_defined_name());
            Some(weight * (count / (count + saturation) + bonus))
        };
        self.terms.iter().filter_map(of_term).sum()
    }
}
