//! Ranked search: BM25 picks files, then their best passages decide the order.

use std::collections::BTreeMap;

use serde_json::Value;
use trw_code_common::{Page, Role, rounded};
use trw_pack::{Error, Result};

use super::passage;
use crate::index::{Entry, Posting, Term, View, Vocabulary};
use crate::symbol::{Definition, Name};

/// One for each bit of a [`Found`].
const MAX_TERMS: usize = 64;
/// Files are reordered by their passages within groups of this many, so that pages fit together.
const GROUP: usize = 20;

/// A set of the query's terms.
pub(super) type Found = u64;

pub(super) struct Query<'a> {
    pub(super) text: &'a str,
    terms: Vec<Term>,
    /// Each term's share of the query, by how rare it is.
    weights: Vec<f64>,
}

impl<'a> Query<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self> {
        let mut terms = Vocabulary::of_query(text);
        terms.truncate(MAX_TERMS);
        if terms.is_empty() {
            return Err(Error::invalid_arguments("The query has no word to search for.")
                .next_step(
                    "For punctuation, or words such as \"the\", use \"mode\": \"literal\".",
                ));
        }
        Ok(Self { text: text.trim(), terms, weights: Vec::new() })
    }

    pub(super) fn bit(&self, term: Term) -> Found {
        self.terms.iter().position(|own| *own == term).map_or(0, |position| 1 << position)
    }

    /// How much of the query's weight a set of its terms carries, from 0 to 1.
    pub(super) fn share(&self, found: Found) -> f64 {
        let weights = self.weights.iter().enumerate();
        weights.filter(|(position, _)| found >> position & 1 != 0).map(|(_, weight)| weight).sum()
    }

    pub(super) fn answer(mut self, view: &mut View<'_>, page: Page, answer: &mut Value) {
        let name = Name::new(self.text);
        // In a query that is all in lower case, case says nothing.
        let is_spelled = self.text.contains(|c: char| !c.is_lowercase());
        let bonus =
            |found: &Definition<'_>| found.standing + if is_spelled { found.score } else { 0.0 };
        let mut definitions = name.exact_definitions(&view.files);
        definitions.sort_by(|a, b| bonus(a).total_cmp(&bonus(b)));
        let definitions: BTreeMap<_, _> = definitions.iter().map(|it| (it.file.0, it)).collect();
        let mut files = self.score_files(&view.files);
        for (score, (path, _)) in &mut files {
            *score += definitions.get(path).map_or(0.0, |found| bonus(found));
        }
        files.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut results, mut total) = (Vec::new(), files.len());
        for group in files.chunks(GROUP) {
            if results.len() >= page.end() {
                break;
            }
            let passages = group.iter().filter_map(|(score, file)| {
                let defined = definitions.get(file.0).map(|found| found.symbol);
                let (own, result) = passage::best(*file, &self, defined, view.vocabulary)?;
                Some((2.0 * score + own * weight_of(file.1.role), result))
            });
            let mut passages: Vec<_> = passages.collect();
            total -= group.len() - passages.len();
            passages.sort_by(|a, b| b.0.total_cmp(&a.0));
            results.extend(passages.into_iter().map(|(score, mut result)| {
                result["score"] = rounded(score).into();
                result
            }));
        }
        answer["total_matches"] = total.into();
        page.fill(answer, "results", page.of(results).collect(), total);
    }

    /// The files that hold a term, each with a score from 0 to about 2.
    fn score_files<'b>(&mut self, files: &[Entry<'b>]) -> Vec<(f64, Entry<'b>)> {
        let mut holding = vec![0.0; self.terms.len()];
        let mut postings: Vec<(usize, usize, Posting)> = Vec::new();
        for (file, (_, document)) in files.iter().enumerate() {
            for (position, term) in self.terms.iter().enumerate() {
                if let Some(posting) = document.posting(*term) {
                    holding[position] += 1.0;
                    postings.push((file, position, posting));
                }
            }
        }
        let all = files.len() as f64;
        let rarity = |holding: f64| ((all - holding + 0.5) / (holding + 0.5)).ln_1p();
        self.weights = holding.into_iter().map(rarity).collect();
        let sum: f64 = self.weights.iter().sum();
        self.weights.iter_mut().for_each(|weight| *weight /= sum);
        let mean_length = files.iter().map(|(_, it)| f64::from(it.length)).sum::<f64>() / all;
        let scored = postings.chunk_by(|a, b| a.0 == b.0).map(|postings| {
            let file = files[postings[0].0];
            // Counts stop at 15, so length must stop counting against a file too.
            let saturation = 1.2 * (0.4 + 0.6 * (f64::from(file.1.length) / mean_length).min(6.0));
            let of_term = |(_, position, posting): &(usize, usize, Posting)| {
                let count = f64::from(posting.count());
                let bonus = 0.5 * f64::from(posting.is_in_path())
                    + 0.4 * f64::from(posting.is_in_defined_name());
                self.weights[*position] * (count / (count + saturation) + bonus)
            };
            (postings.iter().map(of_term).sum::<f64>() * weight_of(file.1.role), file)
        });
        scored.collect()
    }
}

fn weight_of(role: Role) -> f64 {
    match role {
        Role::Own => 1.0,
        Role::Test => 0.8,
        Role::Foreign => 0.7,
    }
}
