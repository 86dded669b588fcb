//! What is wrong with a document, by line.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::document::{Document, clipped, one_line};
use crate::markdown::Kind;
use crate::topic::{EXPECTED, Topic, spaced};
use crate::trace::{Trace, trace};
use crate::wording::{self, Flaw};

/// Above this, a fault that every requirement has is reported once.
const FEW: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rule {
    NoRequirements,
    DuplicateId,
    UndefinedId,
    Placeholder,
    MissingId,
    Untraced,
    UntestableWording,
    VagueWording,
    EmptySection,
    MissingSection,
    NotEnglish,
}

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub(crate) severity: Severity,
    pub(crate) line: usize,
    pub(crate) rule: Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    message: String,
}

pub(crate) struct Review<'a> {
    document: &'a Document,
    pub(crate) findings: Vec<Finding>,
    pub(crate) trace: Trace,
    pub(crate) sections: Vec<&'static str>,
    /// Requirements that are badly worded, and those that are unfinished or share an id.
    pub(crate) vague: HashSet<usize>,
    pub(crate) unready: HashSet<usize>,
}

impl<'a> Review<'a> {
    pub(crate) fn of(document: &'a Document) -> Self {
        let mut review = Self {
            document,
            findings: Vec::new(),
            trace: trace(document),
            sections: Vec::new(),
            vague: HashSet::new(),
            unready: HashSet::new(),
        };
        review.check_language();
        review.check_sections();
        review.check_ids();
        review.check_tracing();
        review.check_wording();
        review.findings.sort_by_key(|finding| (finding.severity, finding.line));
        review
    }

    fn add(
        &mut self,
        severity: Severity,
        rule: Rule,
        line: usize,
        about: Option<usize>,
        message: String,
    ) {
        let id =
            about.and_then(|index| self.document.requirements[index].name()).map(str::to_owned);
        self.findings.push(Finding { severity, line, rule, id, message });
    }

    fn check_language(&mut self) {
        let prose = self
            .document
            .blocks
            .iter()
            .take(500)
            .map(|block| spaced(&block.text))
            .collect::<String>();
        let words: Vec<_> = prose.split_whitespace().collect();
        let common = words.iter().filter(|word| {
            ["the", "and", "of", "to", "is", "for", "with", "shall", "must"].contains(word)
        });
        if words.len() > 100 && common.count() * 50 < words.len() {
            let message = "This does not read as English. Sections and wording are recognised only in English, so trust only the findings about ids.";
            self.add(Severity::Warning, Rule::NotEnglish, 1, None, message.into());
        }
    }

    /// A missing section is reported where it would go: at the next one that is there, or at the end.
    fn check_sections(&mut self) {
        let Document { blocks, sections, requirements, .. } = self.document;
        let is_verified = self.trace.is_traced.contains(&Some(true));
        let first = |topic| {
            sections
                .iter()
                .find(|section| section.topic == topic)
                .map(|section| blocks[section.heading].line)
        };
        for (nth, (topic, name, matters)) in EXPECTED.into_iter().enumerate() {
            let is_elsewhere = (topic.verifies() && is_verified)
                || (topic == Topic::Functional && !requirements.is_empty());
            if is_elsewhere
                || sections.iter().any(|section| section.topic == topic && !section.is_empty)
            {
                self.sections.push(name);
            } else if let Some(line) = first(topic) {
                self.add(
                    Severity::Warning,
                    Rule::EmptySection,
                    line,
                    None,
                    format!("The section on {name} is empty."),
                );
            } else {
                let next = EXPECTED[nth..].iter().find_map(|(later, ..)| first(*later));
                let line = next.or(blocks.last().map(|last| last.line)).unwrap_or(1);
                let severity = if matters { Severity::Warning } else { Severity::Info };
                self.add(
                    severity,
                    Rule::MissingSection,
                    line,
                    None,
                    format!("There is no section on {name}."),
                );
            }
        }
        if requirements.is_empty() {
            let message = "No requirement was found. Write each with an id, as in \"FR-1: The system shall ...\".";
            self.add(
                Severity::Error,
                Rule::NoRequirements,
                first(Topic::Functional).unwrap_or(1),
                None,
                message.into(),
            );
        }
    }

    fn check_ids(&mut self) {
        let requirements = &self.document.requirements;
        let (mut lines, mut unnamed) = (HashMap::new(), Vec::new());
        for (index, requirement) in requirements.iter().enumerate() {
            match &requirement.id {
                None => unnamed.push(index),
                Some((id, written)) if lines.contains_key(id) => {
                    self.unready.insert(index);
                    let message = format!("{written} is already defined on line {}.", lines[id]);
                    self.add(
                        Severity::Error,
                        Rule::DuplicateId,
                        requirement.line,
                        Some(index),
                        message,
                    );
                }
                Some((id, _)) => drop(lines.insert(id, requirement.line)),
            }
        }
        for (line, written) in std::mem::take(&mut self.trace.undefined) {
            self.add(
                Severity::Error,
                Rule::UndefinedId,
                line,
                None,
                format!("{written} is named here, and defined nowhere in this document."),
            );
        }
        self.report(
            Rule::MissingId,
            &unnamed,
            requirements.len(),
            "id by which tests and changes could refer to it",
        );
    }

    fn check_tracing(&mut self) {
        let states = &self.trace.is_traced;
        let untraced: Vec<_> =
            (0..states.len()).filter(|index| states[*index] == Some(false)).collect();
        self.report(
            Rule::Untraced,
            &untraced,
            states.iter().flatten().count(),
            "acceptance criterion or test tied to it",
        );
    }

    fn report(&mut self, rule: Rule, lacking: &[usize], total: usize, lack: &str) {
        let Document { blocks, requirements, .. } = self.document;
        if lacking.len() == total && total > FEW {
            let message = format!("None of the {total} requirements has an {lack}.");
            return self.add(Severity::Warning, rule, requirements[lacking[0]].line, None, message);
        }
        for index in lacking {
            let requirement = &requirements[*index];
            let start = || {
                format!(
                    "\"{}\"",
                    clipped(&one_line([blocks[requirement.blocks[0]].text.as_str()]), 50)
                )
            };
            let name = requirement.name().map_or_else(start, str::to_owned);
            self.add(
                Severity::Warning,
                rule,
                requirement.line,
                Some(*index),
                format!("{name} has no {lack}."),
            );
        }
    }

    /// Only what binds must be exact. A placeholder counts anywhere but among the open questions.
    fn check_wording(&mut self) {
        let mut seen = HashSet::new();
        for (block, place) in self.document.blocks.iter().zip(&self.document.places) {
            let is_within =
                place.topic.is_some_and(|topic| topic.verifies() || topic.states_requirements());
            let binds = place.owner.is_some()
                || place.topic.is_some_and(Topic::verifies)
                || (is_within && block.kind == Kind::Item);
            for found in wording::flaws(block)
                .into_iter()
                .filter(|found| seen.insert((found.line, found.phrase)))
            {
                let (severity, rule) = match found.flaw {
                    Flaw::Placeholder if binds || is_within => (Severity::Error, Rule::Placeholder),
                    Flaw::Placeholder
                        if !matches!(place.topic, Some(Topic::Questions | Topic::Aside)) =>
                    {
                        (Severity::Warning, Rule::Placeholder)
                    }
                    _ if !binds || block.level().is_some() => continue,
                    Flaw::Unmeasured | Flaw::Absolute => {
                        (Severity::Warning, Rule::UntestableWording)
                    }
                    _ => (Severity::Warning, Rule::VagueWording),
                };
                if rule == Rule::Placeholder { &mut self.unready } else { &mut self.vague }
                    .extend(place.owner);
                self.add(
                    severity,
                    rule,
                    found.line,
                    place.owner,
                    format!("\"{}\" {}.", found.phrase, found.flaw.advice()),
                );
            }
        }
    }
}
