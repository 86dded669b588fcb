//! What a section is about, told from its heading in any of the usual wordings.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Problem,
    Goals,
    Scope,
    Users,
    Functional,
    Qualities,
    Acceptance,
    Metrics,
    Constraints,
    Risks,
    Questions,
    Traceability,
    /// Contents, history, milestones: where requirements are only named.
    Aside,
}

use Topic::*;

/// The sections that a document is expected to have, and whether the lack of one is worth a warning.
pub(crate) const EXPECTED: [(Topic, &str, bool); 12] = [
    (Problem, "Problem", true),
    (Goals, "Goals", true),
    (Scope, "Non-goals", true),
    (Users, "Users", true),
    (Functional, "Functional requirements", true),
    (Qualities, "Non-functional requirements", true),
    (Acceptance, "Acceptance criteria", true),
    (Metrics, "Success metrics", false),
    (Constraints, "Constraints and dependencies", false),
    (Risks, "Risks", true),
    (Questions, "Open questions", false),
    (Traceability, "Traceability", false),
];

/// These hold even among requirements, where "Email verification" or "Risk scoring" is a feature.
const UNMISTAKABLE: &[(Topic, &str)] = &[
    (Traceability, "traceability, trace matrix, coverage matrix"),
    (
        Acceptance,
        "acceptance, test plan, test case, test strategy, definition of done, launch criteria, release criteria, exit criteria, verification plan, verification method",
    ),
    (Scope, "non goal, nongoal, out of scope, not in scope, won t have"),
    (Questions, "open question, open issue, unresolved, open decision, to be determined"),
    (Aside, "table of contents, revision history, change log, changelog, glossary, definitions"),
    (
        Qualities,
        "non functional, nonfunctional, nfr, quality attribute, quality requirement, quality of service, performance requirement, security requirement",
    ),
];

const LIKELY: &[(Topic, &str)] = &[
    (
        Functional,
        "requirement, functional, user story, user stories, use case, feature, product function, business rule, capabilities",
    ),
    (Acceptance, "verification, validation, testing, test"),
    (Metrics, "metric, kpi, success criteria, measurable outcome"),
    (Risks, "risk"),
    (Constraints, "constraint, dependencies, assumption"),
    (Questions, "question"),
    (Scope, "scope"),
    (Goals, "goal, objective, purpose, vision"),
    (
        Users,
        "users, user classes, user characteristic, user role, target user, persona, audience, stakeholder, actor",
    ),
    (Problem, "problem, background, overview, introduction, summary, motivation, context"),
    (Aside, "contents, references, milestone, roadmap, timeline, future"),
];

/// A heading made only of these is on qualities. "Performance dashboard" is a feature.
const QUALITIES: &str = "usability, reliability, performance, supportability, security, availability, scalability, maintainability, portability, accessibility, compatibility, privacy, safety, observability";

/// ` each word ` in lower case, so that a phrase can be looked for with its bounds.
pub(crate) fn spaced(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}

/// Whether [`spaced`] text has one of the phrases, which commas part, or its plural.
pub(crate) fn has_any(spaced: &str, phrases: &str) -> bool {
    phrases.split(", ").any(|phrase| {
        spaced.match_indices(phrase).any(|(at, _)| {
            let rest = &spaced[at + phrase.len()..];
            spaced[..at].ends_with(' ') && (rest.starts_with(' ') || rest.starts_with("s "))
        })
    })
}

impl Topic {
    /// All that a heading names. The first is the topic of the text below it.
    pub(crate) fn all_of(heading: &str, within: Option<Self>) -> Vec<Self> {
        let heading = spaced(heading);
        let likely = if within.is_some_and(Self::states_requirements) { &[] } else { LIKELY };
        let mut all: Vec<_> = UNMISTAKABLE
            .iter()
            .chain(likely)
            .filter(|(_, phrases)| has_any(&heading, phrases))
            .map(|(topic, _)| *topic)
            .collect();
        let is_on_qualities = has_any(&heading, QUALITIES)
            && heading.split_whitespace().all(|word| {
                word.starts_with(|c: char| c.is_ascii_digit())
                    || [QUALITIES, "and, requirement"].iter().any(|own| has_any(&spaced(word), own))
            });
        if is_on_qualities && within.is_none_or(Self::states_requirements) {
            all.insert(0, Qualities);
        }
        // "Goals and non-goals" names both, and "Non-goals" only one.
        if !has_any(&heading.replace(" non goal", " non"), "goal, objective, purpose, vision") {
            all.retain(|topic| *topic != Goals);
        }
        if within.is_some_and(Self::states_requirements)
            && has_any(&heading, "constraint, assumption")
        {
            all.push(Constraints);
        }
        all
    }

    pub(crate) fn states_requirements(self) -> bool {
        matches!(self, Functional | Qualities)
    }

    pub(crate) fn verifies(self) -> bool {
        matches!(self, Acceptance | Traceability)
    }
}
