//! A document's sections and requirements.

use trw_pack::{Error, Result, workspace};

use crate::id::{self, Id};
use crate::markdown::{self, BOLD_HEADING, Block};
use crate::statements;
use crate::topic::{Topic, has_any, spaced};

const MAX_BYTES: usize = 2 << 20;

pub(crate) struct Document {
    pub(crate) blocks: Vec<Block>,
    /// One for each block.
    pub(crate) places: Vec<Place>,
    pub(crate) sections: Vec<Section>,
    pub(crate) requirements: Vec<Requirement>,
}

#[derive(Clone, Default)]
pub(crate) struct Place {
    pub(crate) topic: Option<Topic>,
    /// The block of the nearest heading.
    pub(crate) heading: Option<usize>,
    /// The block of the heading above that one.
    pub(crate) outer: Option<usize>,
    /// The innermost requirement that the block is part of.
    pub(crate) owner: Option<usize>,
}

pub(crate) struct Section {
    pub(crate) topic: Topic,
    pub(crate) heading: usize,
    pub(crate) is_empty: bool,
}

pub(crate) struct Requirement {
    /// With the form in which it was written.
    pub(crate) id: Option<(Id, String)>,
    pub(crate) line: usize,
    /// Its own, without those of the requirements within it.
    pub(crate) blocks: Vec<usize>,
    pub(crate) parent: Option<usize>,
}

impl Requirement {
    pub(crate) fn name(&self) -> Option<&str> {
        self.id.as_ref().map(|(_, written)| written.as_str())
    }
}

impl Document {
    pub(crate) fn open(path: &str) -> Result<Self> {
        let text =
            workspace::read_to_string(path).map_err(|error| match error.next_steps.is_empty() {
                true => {
                    error.next_step("Give the path of a Markdown file, relative to the workspace.")
                }
                false => error,
            })?;
        if text.len() > MAX_BYTES {
            return Err(Error::new("limit_exceeded", format!("{path} is larger than 2 MiB."))
                .next_step("Split it."));
        }
        if text.contains('\0') || text.starts_with("%PDF") {
            return Err(Error::invalid_arguments(format!("{path} is not a text file."))
                .next_step("Save it as Markdown in UTF-8."));
        }
        Ok(Self::parse(&text))
    }

    pub(crate) fn parse(text: &str) -> Self {
        Self::of(markdown::blocks(text))
    }

    pub(crate) fn of(blocks: Vec<Block>) -> Self {
        let (places, sections) = outline(&blocks);
        let mut document = Self { blocks, places, sections, requirements: Vec::new() };
        statements::find(&mut document);
        document
    }

    pub(crate) fn has_section_of_requirements(&self) -> bool {
        self.sections.iter().any(|section| section.topic.states_requirements())
    }

    /// The headings above a block, the nearest first, without those that are part of a requirement.
    pub(crate) fn headings_above(&self, block: usize) -> impl Iterator<Item = &str> {
        std::iter::successors(self.places[block].heading, |heading| self.places[*heading].outer)
            .filter(|heading| self.places[*heading].owner.is_none())
            .map(|heading| unnumbered(&self.blocks[heading].text))
    }

    /// On one line and without its id, so that wrapping and renumbering leave it the same.
    pub(crate) fn text_of(&self, requirement: &Requirement) -> String {
        let texts = requirement.blocks.iter().enumerate().map(|(nth, block)| {
            let block = &self.blocks[*block];
            let rest = id::leading(&block.text).filter(|_| nth == 0 && requirement.id.is_some());
            let rest = rest.map_or(block.text.as_str(), |(_, rest)| {
                rest.trim_start_matches([':', '.', ']', ')', '`', '-', '–', '—', ' ', '\t'])
            });
            block.with_targets(block.text.len() - rest.len())
        });
        one_line(texts.collect::<Vec<_>>().iter().map(String::as_str))
    }
}

pub(crate) fn unnumbered(heading: &str) -> &str {
    heading.trim_start_matches(|c: char| c.is_ascii_digit() || ". ".contains(c))
}

pub(crate) fn one_line<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let cells = texts.into_iter().map(|text| text.trim().replace('\t', " | "));
    cells
        .collect::<Vec<_>>()
        .iter()
        .flat_map(|text| text.split_whitespace())
        .collect::<Vec<_>>()
        .join(" ")
}

pub(crate) fn clipped(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" })
}

fn outline(blocks: &[Block]) -> (Vec<Place>, Vec<Section>) {
    let titles = titles(blocks);
    let (mut places, mut sections, mut open) =
        (Vec::new(), Vec::new(), Vec::<(usize, Place)>::new());
    for (index, block) in blocks.iter().enumerate() {
        if let Some(level) = block.level().filter(|_| !titles.contains(&index)) {
            open.retain(|(above, _)| *above < level);
            let within = open.last().and_then(|(_, place)| place.topic);
            // "FR-3: Export the test plan" is no test plan.
            let is_named = id::leading(&block.text).is_some_and(|(first, _)| first.id.is_usual());
            let topics = if is_named { Vec::new() } else { Topic::all_of(&block.text, within) };
            let is_empty = level < BOLD_HEADING
                && blocks
                    .get(index + 1)
                    .is_none_or(|next| next.level().is_some_and(|next| next <= level));
            sections.extend(topics.iter().map(|topic| Section {
                topic: *topic,
                heading: index,
                is_empty,
            }));
            // Under "Traceability", "Functional requirements" heads checks. Constraints are requirements.
            let own = topics.first().copied().filter(|own| match within {
                Some(outer) if outer.verifies() || outer == Topic::Aside => own.verifies(),
                Some(outer) if outer.states_requirements() => *own != Topic::Constraints,
                _ => true,
            });
            // A table of contents has no subsections, whatever its level.
            let level =
                if has_any(&spaced(&block.text), "contents") { BOLD_HEADING } else { level };
            let outer = open.last().and_then(|(_, place)| place.heading);
            open.push((
                level,
                Place { topic: own.or(within), heading: Some(index), outer, owner: None },
            ));
        }
        places.push(open.last().map(|(_, place)| place.clone()).unwrap_or_default());
    }
    (places, sections)
}

/// A title heads no section. It is an opening heading that is above all others, or that says what kind
/// of document this is.
fn titles(blocks: &[Block]) -> Vec<usize> {
    let headings: Vec<_> =
        blocks.iter().enumerate().filter(|(_, block)| block.level().is_some()).collect();
    let is_title = |(nth, (_, block)): &(usize, &(usize, &Block))| {
        let is_above_all = *nth == 0
            && headings.len() > 1
            && headings[1..].iter().all(|(_, other)| other.level() > block.level());
        is_above_all
            || has_any(
                &spaced(&block.text),
                "requirements specification, requirement specification, requirements document",
            )
    };
    headings.iter().take(3).enumerate().filter(is_title).map(|(_, (index, _))| *index).collect()
}
