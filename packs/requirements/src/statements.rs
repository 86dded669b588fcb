//! Decides which blocks state a requirement, and which only name one.

use std::collections::{HashMap, HashSet};

use crate::document::{Document, Requirement};
use crate::id::{self, Id};
use crate::markdown::{BOLD_HEADING, Block, Kind};
use crate::topic::{Topic, has_any, spaced};

type Named = (Id, String);

pub(crate) fn find(document: &mut Document) {
    let named = definitions(document);
    let has_ids = !named.is_empty();
    let has_section = document.has_section_of_requirements();
    let Document { blocks, places, requirements, .. } = document;
    let mut open = Open::default();
    for (index, block) in blocks.iter().enumerate() {
        let id = named.get(&index).cloned();
        let parent = open.around(block, id.is_some(), blocks, requirements, |own| own.blocks[0]);
        let (topic, heading) = (places[index].topic, places[index].heading);
        let is_unnamed = || match topic {
            Some(topic) if topic.states_requirements() => {
                let is_legend = heading.is_some_and(|at| heads_a_figure(&blocks[at]));
                is_stated(block, blocks.get(index + 1), has_ids || is_legend)
            }
            None => {
                !has_ids
                    && block.level().is_none()
                    && block.kind != Kind::Code
                    && demands(&block.text, has_section)
            }
            Some(_) => false,
        };
        places[index].owner = parent;
        if id.is_some() || (parent.is_none() && is_unnamed()) {
            places[index].owner = Some(requirements.len());
            open.0.push(requirements.len());
            requirements.push(Requirement { id, line: block.line, blocks: Vec::new(), parent });
        }
        if let Some(owner) = places[index].owner {
            requirements[owner].blocks.push(index);
        }
    }
}

/// The statements that have begun and not yet ended, outermost first.
#[derive(Default)]
struct Open(Vec<usize>);

impl Open {
    /// Ends those that `block` is no part of, and gives the innermost of the rest.
    fn around<T>(
        &mut self,
        block: &Block,
        has_id: bool,
        blocks: &[Block],
        all: &[T],
        first_of: impl Fn(&T) -> usize,
    ) -> Option<usize> {
        while self
            .0
            .pop_if(|last| !continues(&blocks[first_of(&all[*last])], block, has_id))
            .is_some()
        {}
        self.0.last().copied()
    }
}

fn continues(first: &Block, block: &Block, has_id: bool) -> bool {
    let is_criteria = || has_any(&spaced(&block.text), "acceptance, verification, scenario");
    match (&first.kind, block.level()) {
        (Kind::Heading(BOLD_HEADING), Some(BOLD_HEADING)) => {
            !has_id && (block.text.ends_with(':') || is_criteria())
        }
        (Kind::Heading(own), level) => level.is_none_or(|level| level > *own),
        (Kind::Paragraph, level) if first.depth == 0 && id::leading(&first.text).is_some() => level
            .map_or(!has_id || block.depth > 0, |level| {
                level == BOLD_HEADING && !has_id && is_criteria()
            }),
        (_, Some(_)) | (Kind::Row(_) | Kind::Code, _) => false,
        (Kind::Item, None) => {
            block.depth > first.depth
                || (block.depth == first.depth && block.kind != Kind::Item && !has_id)
        }
        (Kind::Paragraph, None) => {
            block.depth > first.depth && first.text.trim_end().ends_with(':') && !has_id
        }
    }
}

/// Whether a text binds someone to something. Strictly, only "shall" and a user story do.
pub(crate) fn demands(text: &str, strictly: bool) -> bool {
    let words = spaced(text);
    has_any(&words, if strictly { "shall" } else { "shall, must, should, need to, needs to" })
        || (has_any(&words, "as a, as an") && has_any(&words, "i want, i can, i need"))
}

/// "Use case diagram" does, and "Diagram editor" does not.
fn heads_a_figure(heading: &Block) -> bool {
    let words = spaced(&heading.text);
    let last = words.split_whitespace().next_back().unwrap_or_default();
    has_any(&spaced(last), "diagram, legend") && !has_any(&words, "and")
}

/// For a block with no id, in a section of requirements.
fn is_stated(block: &Block, next: Option<&Block>, needs_a_demand: bool) -> bool {
    let introduces = block.text.trim_end().ends_with(':')
        && next.is_some_and(|next| {
            next.depth > block.depth
                && (id::leading(&next.text).is_some() || demands(&next.text, false))
        });
    match block.kind {
        Kind::Heading(_) | Kind::Code => false,
        _ if introduces
            || id::leading(&block.text).is_some_and(|(first, _)| first.id.is_usual()) =>
        {
            false
        }
        Kind::Item | Kind::Row(_) if !needs_a_demand => true,
        _ => demands(&block.text, false),
    }
}

#[derive(PartialEq, PartialOrd)]
struct Rank {
    is_in_section: bool,
    is_outermost: bool,
    begins_with_it: bool,
    is_heading: bool,
}

struct Candidate {
    block: usize,
    named: Named,
    /// Of those with one id, the highest defines it.
    rank: Rank,
    /// Its words, if they make a demand.
    demand: Option<String>,
}

/// The blocks that define an id. A summary table or a list of dependencies repeats ids without
/// defining them, so an id counts twice only where both places look alike, or both make a demand.
fn definitions(document: &Document) -> HashMap<usize, Named> {
    let (blocks, candidates) = (&document.blocks, candidates(document));
    let mut best = HashMap::<&Id, &Candidate>::new();
    for candidate in &candidates {
        let held = best.entry(&candidate.named.0).or_insert(candidate);
        if candidate.rank > held.rank {
            *held = candidate;
        }
    }
    let defines = |candidate: &&Candidate| {
        let best = best[&candidate.named.0];
        let looks_alike =
            candidate.rank == best.rank && blocks[candidate.block].kind == blocks[best.block].kind;
        let both_demand =
            candidate.demand.is_some() && best.demand.is_some() && candidate.demand != best.demand;
        looks_alike || (both_demand && candidate.rank.is_in_section && candidate.rank.is_outermost)
    };
    candidates
        .iter()
        .filter(defines)
        .map(|candidate| (candidate.block, candidate.named.clone()))
        .collect()
}

fn candidates(document: &Document) -> Vec<Candidate> {
    let (mut all, mut open) = (Vec::<Candidate>::new(), Open::default());
    for (index, (block, place)) in document.blocks.iter().zip(&document.places).enumerate() {
        let is_in_section = place.topic.is_some_and(Topic::states_requirements);
        let named = id_of(block).filter(|(id, _)| match place.topic {
            _ if is_in_section => true,
            None | Some(Topic::Users | Topic::Constraints | Topic::Goals) => {
                id.is_usual() || (place.topic.is_none() && demands(&block.text, false))
            }
            Some(_) => false,
        });
        let is_outermost =
            open.around(block, named.is_some(), &document.blocks, &all, |own| own.block).is_none();
        if let Some(named) = named {
            open.0.push(all.len());
            let begins_with_it = id::leading(&block.text).is_some();
            let rank = Rank {
                is_in_section,
                is_outermost,
                begins_with_it,
                is_heading: block.level().is_some(),
            };
            let demand = demands(&block.text, false).then(|| spaced(&block.text));
            all.push(Candidate { block: index, named, rank, demand });
        }
    }
    // "S3 holds the files" begins like a requirement, but there is no S4.
    let mut families = HashMap::<String, HashSet<String>>::new();
    for Candidate { named: (id, _), .. } in &all {
        families
            .entry(id.family.split('-').next().unwrap_or_default().to_owned())
            .or_default()
            .insert(format!("{}{}", id.family, id.number));
    }
    all.retain(|Candidate { named: (id, written), .. }| {
        id.is_usual()
            || families[id.family.split('-').next().unwrap_or_default()].len() > 1
            || written.contains("-0")
    });
    all
}

/// A heading may have its id anywhere. A list or range of ids defines none of them.
fn id_of(block: &Block) -> Option<Named> {
    let within = || {
        id::mentions(&block.text)
            .find(|mention| mention.id.is_usual())
            .filter(|_| block.level().is_some())
    };
    let mention = id::leading(&block.text).map(|(first, _)| first).or_else(within)?;
    let rest = &block.text[mention.end()..];
    let is_listed = id::mentions(rest).next().is_some_and(|next| {
        let between = &rest[..next.at];
        next.id.is_usual()
            && (id::joins_a_range(between) || [",", "/", "&", "and"].contains(&between.trim()))
    });
    let says_something =
        block.level().is_some() || block.depth == 0 || rest.contains(char::is_alphabetic);
    (block.kind != Kind::Code
        && mention.id.could_be_of_a_requirement()
        && !is_listed
        && says_something)
        .then(|| (mention.id, mention.written.to_owned()))
}
