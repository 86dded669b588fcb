//! Sorts what a request says into the sections of a new document.

use std::collections::HashSet;

use crate::document::{Document, one_line, unnumbered};
use crate::id::{self, Id};
use crate::markdown::{self, BOLD_HEADING, Block, Kind};
use crate::statements::demands;
use crate::topic::{Topic, spaced};

/// Whole labels only: "Users can:" leads into requirements, and "In scope:" into no non-goals.
const LABELS: [(Topic, &str); 9] = [
    (Topic::Goals, "goal, objective"),
    (
        Topic::Scope,
        "non goal, nongoal, out of scope, not in scope, won t have, won t do, not included, excluded, exclusion",
    ),
    (Topic::Users, "users, target user, persona, audience, stakeholder"),
    (
        Topic::Qualities,
        "non functional requirement, nonfunctional requirement, non functional, nfr",
    ),
    (Topic::Acceptance, "acceptance criteria, definition of done"),
    (Topic::Metrics, "success metric, metric, kpi, success criteria"),
    (Topic::Constraints, "constraint, dependencies, assumption, constraints and dependencies"),
    (Topic::Risks, "risk"),
    (Topic::Questions, "open question, question, open issue, unresolved question, to be decided"),
];

pub(crate) struct Request {
    /// Each id with its text.
    pub(crate) requirements: Vec<(String, String)>,
    /// Markdown, for the section on each topic.
    lines: Vec<(Topic, String)>,
}

struct Statement {
    topic: Topic,
    id: Option<(Id, String)>,
    text: String,
}

impl Request {
    pub(crate) fn read(text: &str) -> Self {
        let document = Document::of(with_labels_as_headings(text));
        let has_section = document.places.iter().any(|own| own.topic == Some(Topic::Functional));
        let (mut statements, mut lines) = (Vec::new(), Vec::new());
        let mut outermost = usize::MAX;
        for (index, (block, place)) in document.blocks.iter().zip(&document.places).enumerate() {
            let text = one_line([block.with_targets(0).as_str()]);
            let topic =
                place.topic.filter(|own| *own == Topic::Qualities).unwrap_or(Topic::Functional);
            let mut state = |id, text| statements.push(Statement { topic, id, text });
            let label = document.headings_above(index).find_map(|heading| Some(label(heading)?.0));
            let aside = label.filter(|own| !own.states_requirements());
            outermost = if block.level().is_some() {
                usize::MAX
            } else {
                outermost.min(block.depth.max(1))
            };
            match (place.owner.map(|owner| &document.requirements[owner]), aside) {
                (Some(own), _) if own.blocks[0] != index => {}
                (Some(own), _) if own.id.is_some() => state(own.id.clone(), document.text_of(own)),
                (Some(own), Some(aside)) => {
                    lines.push((aside, format!("- {}", document.text_of(own))))
                }
                (None, Some(_)) if block.level().is_some() || block.kind == Kind::Code => {}
                (None, Some(aside)) => {
                    let indent = "  ".repeat(block.depth.saturating_sub(outermost));
                    lines.push((aside, format!("{indent}- {text}")));
                }
                (Some(own), None) if block.kind != Kind::Paragraph || own.blocks.len() > 1 => {
                    state(None, document.text_of(own))
                }
                _ if !place.topic.map_or(!has_section, Topic::states_requirements) => {}
                _ if block.kind == Kind::Item => state(None, text),
                _ if block.kind == Kind::Paragraph && !text.ends_with(':') => {
                    let binding = sentences(&text).into_iter().filter(|one| demands(one, false));
                    binding.for_each(|one| state(None, one.to_owned()));
                }
                _ => {}
            }
        }
        if statements.is_empty() {
            statements.push(Statement { topic: Topic::Functional, id: None, text: "TBD".into() });
        }
        let mut requirements = Vec::new();
        for (id, Statement { topic, text, .. }) in ids(&statements).into_iter().zip(statements) {
            lines.push((topic, format!("- **{id}**: {text}")));
            requirements.push((id, text));
        }
        Self { requirements, lines }
    }

    pub(crate) fn lines_on(&self, topic: Topic) -> impl Iterator<Item = String> {
        self.lines.iter().filter(move |(own, _)| *own == topic).map(|(_, line)| line.clone())
    }
}

/// The topic that a label names, and its usual name.
fn label(text: &str) -> Option<(Topic, &'static str)> {
    let words = spaced(unnumbered(text));
    let is_it = |name: &str| matches!(words.trim().strip_prefix(name), Some("" | "s"));
    let (topic, names) = LABELS.into_iter().find(|(_, names)| names.split(", ").any(is_it))?;
    Some((topic, names.split(", ").next()?))
}

/// A label such as "Out of scope:" heads the rest of its line, or else the list or paragraph after it.
fn with_labels_as_headings(text: &str) -> Vec<Block> {
    // Markdown would join a label to the line above it.
    let parted = text.lines().flat_map(|line| {
        let is_label = line.split_once(':').is_some_and(|(start, rest)| {
            let is_alone = rest.is_empty() && start.starts_with(char::is_uppercase);
            !start.contains('|') && (is_alone || label(start).is_some())
        });
        [if is_label { "\n" } else { "" }, line, "\n"]
    });
    let heading = |name: &str| Block {
        kind: Kind::Heading(BOLD_HEADING),
        text: name.into(),
        ..Block::default()
    };
    // The depth of the open label, and whether nothing has come after it yet.
    let (mut blocks, mut open) = (Vec::new(), None::<(usize, bool)>);
    for block in markdown::blocks(&parted.collect::<String>()) {
        let is_outermost =
            matches!((&block.kind, block.depth), (Kind::Paragraph, 0) | (Kind::Item, 1));
        let labelled = block.text.split_once(':').filter(|_| is_outermost);
        if let Some(((_, name), rest)) =
            labelled.and_then(|(start, rest)| Some((label(start)?, rest.trim())))
        {
            blocks.push(heading(name));
            open = Some((block.depth, rest.is_empty()));
            if !rest.is_empty() {
                blocks.push(Block { kind: Kind::Item, text: rest.into(), depth: 1, ..block });
                // What is listed after "Goal: keep carts" is not more of the goal.
                blocks.extend(open.take_if(|(depth, _)| *depth == 0).map(|_| heading("")));
            }
            continue;
        }
        match &mut open {
            Some((depth, is_bare))
                if block.level().is_none()
                    && (block.depth > *depth || (*is_bare && *depth == 0)) =>
            {
                *is_bare = false
            }
            _ => blocks.extend(open.take().map(|_| heading(""))),
        }
        blocks.push(block);
    }
    blocks
}

/// For each statement, the request's own id where it has one that is not taken, or else a new one.
fn ids(statements: &[Statement]) -> Vec<String> {
    let theirs: HashSet<_> =
        statements.iter().filter_map(|own| Some(&own.id.as_ref()?.0)).collect();
    let theirs = &theirs;
    let mut fresh = ["FR", "NFR"].map(|family| {
        let names = (1..).map(move |number| format!("{family}-{number:03}"));
        names.filter(move |name| id::mentions(name).all(|ours| !theirs.contains(&ours.id)))
    });
    let mut used = HashSet::new();
    let named = statements.iter().map(|Statement { topic, id, .. }| {
        let own = id.as_ref().filter(|(id, _)| used.insert(id)).map(|(_, written)| written.clone());
        own.or_else(|| fresh[usize::from(*topic == Topic::Qualities)].next())
            .expect("numbers do not run out")
    });
    named.collect()
}

pub(crate) fn sentences(text: &str) -> Vec<&str> {
    let ends = text.match_indices(['.', '!', '?']).map(|(at, _)| at + 1);
    let ends = ends.filter(|end| {
        text[*end..].strip_prefix(' ').is_some_and(|next| next.starts_with(char::is_uppercase))
    });
    let ends = ends
        .filter(|end| !["e.g.", "i.e.", "vs."].iter().any(|short| text[..*end].ends_with(short)));
    let mut start = 0;
    ends.chain([text.len()])
        .map(|end| text[std::mem::replace(&mut start, end)..end].trim())
        .collect()
}
