//! The task types, and guessing one from a run's name and objective.

use std::collections::BTreeSet;

use trw_manifest::TaskType;
use trw_state::config::Config;

use crate::catalog::Catalog;

/// In the order that settles a tie between types that are equally gated.
const KEYWORDS: [(&str, &[&str]); 6] = [
    ("rca", &["debug", "debugging", "rca", "root cause", "investigate", "trace", "stacktrace"]),
    ("coding", &["implement", "build", "fix", "refactor", "migrate", "feature", "add"]),
    ("eval", &["evaluate", "evaluation", "benchmark", "eval", "measure", "campaign", "score"]),
    ("docs", &["document", "documentation", "docs", "copywriting", "readme"]),
    ("planning", &["sprint", "roadmap", "groom", "backlog", "plan", "planning"]),
    ("research", &["research", "analyse", "analyze", "survey", "competitive"]),
];

/// The built-in types, those of the packs and those that `task_packs` defines.
pub(crate) fn known(catalog: &Catalog, config: &Config) -> BTreeSet<String> {
    let of_packs = catalog.packs.values().flat_map(|pack| &pack.manifest().task_types);
    let named = of_packs.chain(config.task_packs.keys()).map(TaskType::as_str);
    KEYWORDS
        .iter()
        .map(|(name, _)| *name)
        .chain(["unknown"])
        .chain(named)
        .map(str::to_owned)
        .collect()
}

/// The type with most keywords among the whole words of `text`. A tie goes to one with a gate.
pub(crate) fn infer(text: &str, is_gated: impl Fn(&TaskType) -> bool) -> Option<TaskType> {
    let text = text.to_lowercase();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let text = format!(" {} ", words.join(" "));
    let occurs = |keyword: &str| {
        let stem = keyword.strip_suffix('e').unwrap_or(keyword);
        let forms = [(keyword, ""), (keyword, "s"), (stem, "es"), (stem, "ed"), (stem, "ing")];
        forms.iter().any(|(start, ending)| text.contains(&format!(" {start}{ending} ")))
    };
    let scored = KEYWORDS.iter().rev().map(|(name, keywords)| {
        (keywords.iter().filter(|keyword| occurs(keyword)).count(), built_in(name))
    });
    let best = scored
        .filter(|(hits, _)| *hits > 0)
        .max_by_key(|(hits, task_type)| (*hits, is_gated(task_type)));
    best.map(|(_, task_type)| task_type)
}

pub(crate) fn built_in(name: &str) -> TaskType {
    name.parse().expect("a valid name")
}

#[cfg(test)]
mod tests {
    #[test]
    fn inference_takes_whole_words_and_a_tie_keeps_the_gate() {
        let cases = [
            ("retrieval-speedup", None),
            ("explanation", None),
            ("contention-bug", None),
            ("underscore-fix", Some("coding")),
            ("fix-readme", Some("coding")),
            ("content-type-header", None),
            ("readme Document the flags and fix typos", Some("docs")),
            ("payouts Find the root cause", Some("rca")),
            ("Investigating_timeouts", Some("rca")),
            ("q3-roadmap", Some("planning")),
            ("survey-proration", Some("research")),
        ];
        for (text, expected) in cases {
            let inferred = super::infer(text, |task_type| {
                ["coding", "rca", "eval"].contains(&task_type.as_str())
            });
            assert_eq!(inferred.as_ref().map(|task_type| task_type.as_str()), expected, "{text}");
        }
    }
}
