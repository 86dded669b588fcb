//! Text that stands where a check should, and says that there is none.

use std::ops::Range;

use crate::id;
use crate::topic::{has_any, spaced};

/// These deny wherever they stand. "The address is not verified" may be a criterion.
const UNTESTED: &str = "not tested, not yet tested, not been tested, not be tested, isn t tested, aren t tested, never tested, untested, to be tested, no tests yet, no test yet";
const NEGATIVE: &str = "no, not, none, nothing, nil, na, n a, isn t, aren t, false, missing, pending, planned, later, needs, lacks, uncovered, unverified, untraced";
const NEUTRAL: &str = "n, a, t, isn, aren, is, are, has, have, been, and, or, for, by, any, yet, still, so, far, currently, there, test, tested, testing, case, covered, coverage, verified, verification, traced, written, done, started, implemented, applicable, available, defined";

pub(crate) fn says_untested(text: &str) -> bool {
    has_any(&spaced(text), UNTESTED)
}

/// "None", "N/A (later)" and "FR-3 has no test" do. "No error is shown" and `test_none` do not.
pub(crate) fn denies(text: &str) -> bool {
    let clauses = text.split(['(', ',', ';', ':', '–', '—']).flat_map(|part| part.split(" - "));
    let mut clauses = clauses.map(|clause| {
        let words = clause.split_whitespace().filter(|word| id::mentions(word).next().is_none());
        spaced(&words.collect::<Vec<_>>().join(" ").replace('_', ""))
    });
    let is_bare_denial = |clause: String| {
        let is_known = |word| [NEGATIVE, NEUTRAL].iter().any(|list| has_any(&spaced(word), list));
        has_any(&clause, NEGATIVE) && clause.split_whitespace().all(is_known)
    };
    says_untested(text)
        || clauses.find(|clause| !clause.trim().is_empty()).is_some_and(is_bare_denial)
}

/// The sentences that deny, in order.
pub(crate) fn denials(text: &str) -> Vec<Range<usize>> {
    let mut ends: Vec<_> = [". ", ".\n", ";", " but "]
        .iter()
        .flat_map(|end| text.match_indices(end))
        .map(|(at, end)| at + end.len())
        .collect();
    ends.push(text.len());
    ends.sort_unstable();
    let mut start = 0;
    let sentences = ends.into_iter().map(|end| std::mem::replace(&mut start, end)..end);
    sentences.filter(|sentence| denies(&text[sentence.clone()])).collect()
}
