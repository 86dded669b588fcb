//! Finds the few lines of a file that best answer a query.

use std::ops::Range;

use trw_terms::Purpose;

use crate::definition::defined_name;
use crate::search::Query;
use crate::vocabulary::Vocabulary;

const LINES: usize = 6;
const MAX_LINE_CHARS: usize = 160;

pub(crate) struct Passage {
    /// From zero.
    pub(crate) lines: Range<usize>,
    pub(crate) snippet: String,
    pub(crate) symbol_name: Option<String>,
    /// From 0, for no match, to about 4.
    pub(crate) score: f64,
}

/// A set of the query's terms, one bit each.
type Found = u64;

pub(crate) fn best(text: &str, query: &Query, vocabulary: &mut Vocabulary) -> Passage {
    let mut found_in = |text: &str| {
        let (mut found, mut others): (Found, u32) = (0, 0);
        vocabulary.for_each_term(text, Purpose::Document, |term| match query.position(term) {
            Some(position) => found |= 1 << position,
            None => others += 1,
        });
        (found, others)
    };
    let lines: Vec<_> = text.lines().collect();
    let found: Vec<Found> = lines.iter().map(|line| found_in(line).0).collect();
    let (mut best, mut best_score) = (0, 0.0);
    for (at, line) in lines.iter().enumerate().filter(|(at, _)| found[*at] != 0) {
        let nearby = found[window(at, lines.len())].iter().fold(0, |all, line| all | line);
        let defined = defined_name(line).map_or(0.0, |name| {
            let (found, others) = found_in(name);
            query.share(found) * if others == 0 { 2.0 } else { 0.7 }
        });
        let verbatim = if line.contains(&query.text) { 0.5 } else { 0.0 };
        let score = query.share(nearby) + 0.5 * query.share(found[at]) + defined + verbatim;
        if score > best_score {
            (best, best_score) = (at, score);
        }
    }
    let shown = window(best, lines.len());
    let snippet: Vec<String> = lines[shown.clone()]
        .iter()
        .map(|line| line.chars().take(MAX_LINE_CHARS).collect())
        .collect();
    let name = lines.get(best).and_then(|line| defined_name(line));
    Passage {
        lines: shown,
        snippet: snippet.join("\n"),
        symbol_name: name.map(|name| name.chars().take(MAX_LINE_CHARS).collect()),
        score: best_score,
    }
}

fn window(line: usize, total: usize) -> Range<usize> {
    let start = line.saturating_sub(1);
    start..total.min(start + LINES)
}
