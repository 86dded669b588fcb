//! Which requirements say how they are verified, and which ids lead nowhere.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::denial::{denials, denies, says_untested};
use crate::document::Document;
use crate::id::{self, Id, Mention};
use crate::markdown::{Block, Kind};
use crate::topic::{Topic, has_any, spaced};
use crate::wording;

const CHECK_LABELS: &str = "acceptance, verification, verified by, verify, fit criterion, test, tested by, scenario, expected result, success criteria";

const STATE_LABELS: &str = "tested, verified, covered, coverage";

pub(crate) struct Trace {
    /// For each requirement. `None` if it only groups others.
    pub(crate) is_traced: Vec<Option<bool>>,
    /// Each with the line where it is first named.
    pub(crate) undefined: Vec<(usize, String)>,
}

pub(crate) fn trace(document: &Document) -> Trace {
    let Document { blocks, places, requirements, .. } = document;
    let mut known = Known::of(document);
    let (mut traced, mut undefined, mut reported) =
        (vec![false; requirements.len()], Vec::new(), HashSet::new());
    for (index, (block, place)) in blocks.iter().zip(places).enumerate() {
        let verifies = place.topic.is_some_and(Topic::verifies)
            || id::leading(&block.text).is_some_and(|(first, _)| first.id.is_of_a_check());
        let is_settled = !wording::has_placeholder(block) && !has_empty_check(block);
        // A row has been judged by its cells.
        let is_prose = verifies && !matches!(block.kind, Kind::Row(_));
        let denied = if is_prose { denials(&block.text) } else { Vec::new() };
        let is_denied = |at: usize| {
            denied
                .get(denied.partition_point(|own| own.end <= at))
                .is_some_and(|own| own.start <= at)
        };
        if let Some(owner) = place.owner {
            let is_first = requirements[owner].blocks[0] == index;
            traced[owner] |= is_settled
                && ((verifies && block.level().is_none() && !is_denied(0))
                    || holds_a_check(block, is_first));
        }
        let (mut previous, mut line) = (None::<Mention<'_>>, block.line);
        for mention in id::mentions(&block.text) {
            let between = &block.text[previous.as_ref().map_or(0, Mention::end)..mention.at];
            line += between.matches('\n').count();
            if verifies && is_settled && !is_denied(mention.at) {
                let from = previous.filter(|_| id::joins_a_range(between));
                known.tick(from.as_ref().map_or(&mention.id, |from| &from.id), &mention.id);
            }
            if block.kind != Kind::Code
                && known.lacks(&mention.id)
                && reported.insert(mention.id.clone())
            {
                undefined.push((line, mention.written.to_owned()));
            }
            previous = Some(mention);
        }
    }
    let groups: HashSet<_> =
        requirements.iter().filter_map(|requirement| requirement.parent).collect();
    for (index, requirement) in requirements.iter().enumerate() {
        traced[index] |= requirement.parent.is_some_and(|parent| traced[parent])
            || requirement.id.as_ref().is_some_and(|(id, _)| known.is_ticked(id));
    }
    let is_traced = traced
        .iter()
        .enumerate()
        .map(|(index, traced)| (!groups.contains(&index)).then_some(*traced));
    Trace { is_traced: is_traced.collect(), undefined }
}

/// The ids that the document defines, by family.
struct Known(HashMap<String, Family>);

#[derive(Default)]
struct Family {
    defined: HashSet<Vec<u32>>,
    /// Those that no check has named yet.
    waiting: BTreeSet<Vec<u32>>,
}

/// In a form that sorts, and in which `1.2a` is a part of `1.2`.
fn numbers(id: &Id) -> Vec<u32> {
    let numbers = id.number.split('.').flat_map(|part| {
        let digits = part.trim_end_matches(char::is_alphabetic);
        [digits.parse().unwrap_or(0)].into_iter().chain(part[digits.len()..].chars().map(u32::from))
    });
    numbers.collect()
}

impl Known {
    fn of(document: &Document) -> Self {
        let mut families = HashMap::<_, Family>::new();
        for (id, _) in document.requirements.iter().filter_map(|own| own.id.as_ref()) {
            let family = families.entry(id.family.clone()).or_default();
            family.defined.insert(numbers(id));
            family.waiting.insert(numbers(id));
        }
        Self(families)
    }

    fn tick(&mut self, from: &Id, to: &Id) {
        let last = numbers(to);
        let first =
            if from.family == to.family { numbers(from).min(last.clone()) } else { last.clone() };
        if let Some(family) = self.0.get_mut(&to.family) {
            family.waiting.extract_if(first..=last, |_| true).for_each(drop);
        }
    }

    fn is_ticked(&self, id: &Id) -> bool {
        !self.0[&id.family].waiting.contains(&numbers(id))
    }

    /// A criterion of FR-1 may be numbered FR-1.1, and FR-2 may stand for FR-2.1 and its fellows.
    fn lacks(&self, id: &Id) -> bool {
        let own = numbers(id);
        self.0.get(&id.family).is_some_and(|Family { defined, .. }| {
            let is_part = (1..=own.len()).any(|length| defined.contains(&own[..length]));
            !is_part && !defined.contains(&[own.as_slice(), &[1]].concat())
        })
    }
}

fn check_cells(block: &Block) -> impl Iterator<Item = &str> {
    block.cells().filter(|(column, _)| has_any(&spaced(column), CHECK_LABELS)).map(|(_, cell)| cell)
}

/// A row of a matrix that nobody has filled in, or that says that there is no check.
fn has_empty_check(block: &Block) -> bool {
    let is_filled = |cell: &str| cell.contains(char::is_alphanumeric) && !denies(cell);
    let is_bare =
        block.cells().count() > 1 && block.cells().filter(|(_, cell)| is_filled(cell)).count() < 2;
    let is_denied = block.cells().any(|(column, cell)| {
        let column = spaced(column);
        !has_any(&column, CHECK_LABELS)
            && ((has_any(&column, STATE_LABELS) && denies(cell))
                || (has_any(&column, "status, state, result") && says_untested(cell)))
    });
    is_bare
        || is_denied
        || (check_cells(block).next().is_some() && !check_cells(block).any(is_filled))
}

/// A column of checks, a label such as "Verified by:", or Given, When, Then.
fn holds_a_check(block: &Block, is_first: bool) -> bool {
    let is_label = |(label, check): (&str, &str)| {
        label.split_whitespace().count() <= 3
            && has_any(&spaced(label), CHECK_LABELS)
            && !denies(check)
    };
    let labels = block
        .text
        .split(['\n', '.'])
        .skip(usize::from(is_first))
        .filter_map(|part| part.split_once([':', '\t']));
    let words = spaced(&block.text);
    check_cells(block).next().is_some()
        || { labels }.any(is_label)
        || (!is_first
            && (words.starts_with(" then ")
                || (block.level().is_some() && words.starts_with(" scenario "))))
        || (has_any(&words, "given") && has_any(&words, "then"))
}
