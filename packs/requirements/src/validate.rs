//! `trw_prd_validate`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use trw_pack::{Result, page, tool};

use crate::checks::{Review, Rule, Severity};
use crate::document::{Document, clipped};
use crate::topic::EXPECTED;

const PASS_MARK: f64 = 60.0;
const TIERS: [(f64, &str, &str); 4] = [
    (85.0, "ready", "A"),
    (PASS_MARK, "review", "B"),
    (30.0, "draft", "D"),
    (0.0, "skeleton", "F"),
];
/// The score and the advice take the rest of a result.
const LIST_BYTES: usize = page::LIST_BYTES - 1000;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Validate {
    /// A Markdown file of the workspace.
    prd_path: String,
    /// Also list the requirements that were recognised.
    #[serde(default)]
    verbose: bool,
    /// Leave out the findings of severity info, and the advice.
    #[serde(default)]
    fast: bool,
    /// The next_offset of the previous page.
    #[serde(default)]
    offset: usize,
}

/// Check a requirements document in any layout. Reports by line: missing sections, vague or
/// untestable wording, and duplicate, undefined or untraced ids. Scores it out of 100.
#[tool]
pub(crate) fn trw_prd_validate(validate: Validate) -> Result<Value> {
    let document = Document::open(&validate.prd_path)?;
    let mut review = Review::of(&document);
    review.findings.retain(|finding| !validate.fast || finding.severity != Severity::Info);
    let mut result = scores(&document, &review);
    let mut counts = BTreeMap::<Rule, usize>::new();
    review.findings.iter().for_each(|finding| *counts.entry(finding.rule).or_default() += 1);
    if !validate.fast {
        result["improvement_suggestions"] =
            counts.keys().filter_map(|rule| advice(*rule)).take(4).collect();
    }
    result["failure_counts"] = json!(counts);

    // The requirements follow the findings, so that one offset pages through both.
    let listed =
        document.requirements.iter().zip(&review.trace.is_traced).filter(|_| validate.verbose);
    let total = review.findings.len() + listed.clone().count();
    let requirements = listed.map(|(requirement, traced)| {
        json!({"id": requirement.name(), "line": requirement.line, "traced": traced, "text": clipped(&document.text_of(requirement), 80)})
    });
    let entries = review.findings.iter().map(|finding| json!(finding)).chain(requirements);
    let mut shown = page::fitting(entries.skip(validate.offset), LIST_BYTES);
    result["next_offset"] = page::next_offset(validate.offset, shown.len(), total).into();
    let requirements =
        shown.split_off(review.findings.len().saturating_sub(validate.offset).min(shown.len()));
    result["failures"] = shown.into();
    if validate.verbose {
        result["requirements"] = requirements.into();
    }
    Ok(result)
}

fn scores(document: &Document, review: &Review<'_>) -> Value {
    let count = document.requirements.len();
    let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
    let rounded = |number: f64| (number * 100.0).round() / 100.0;
    let states = || review.trace.is_traced.iter().flatten();
    let coverage = share(states().filter(|traced| **traced).count(), states().count());
    let ready = document
        .requirements
        .iter()
        .enumerate()
        .filter(|(index, own)| own.id.is_some() && !review.unready.contains(index));
    let dimensions = [
        ("traceability", 35.0, coverage),
        ("implementation_readiness", 25.0, share(ready.count(), count)),
        ("clarity", 20.0, share(count - (&review.vague | &review.unready).len(), count)),
        ("structure", 20.0, share(review.sections.len(), EXPECTED.len())),
    ];
    let total = rounded(dimensions.iter().map(|(_, weight, share)| weight * share).sum());
    let has_errors = review.findings.iter().any(|finding| finding.severity == Severity::Error);
    // One error keeps a document a draft, however good the rest is.
    let reached =
        |(least, ..): &&(f64, _, _)| total >= *least && !(has_errors && *least >= PASS_MARK);
    let (_, tier, grade) = TIERS.iter().find(reached).expect("the last begins at 0");
    json!({
        "valid": total >= PASS_MARK && !has_errors,
        "total_score": total,
        "quality_tier": tier,
        "grade": grade,
        "dimensions": dimensions.map(|(name, weight, share)| json!({"name": name, "score": rounded(weight * share), "max_score": weight})),
        "requirement_count": count,
        "ambiguity_rate": rounded(share(review.vague.len(), count)),
        "traceability_coverage": rounded(coverage),
        "sections_found": review.sections,
        "sections_expected": EXPECTED.map(|(_, name, _)| name),
    })
}

fn advice(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::NoRequirements => {
            "List what the product must do under a heading Requirements, one statement to an id."
        }
        Rule::DuplicateId => {
            "Give each repeated id a new number, and leave the others as they are."
        }
        Rule::UndefinedId => "Define the ids that lead nowhere, or correct them.",
        Rule::Placeholder => {
            "Fill in the placeholders, or move what is undecided to Open questions."
        }
        Rule::MissingId => "Begin each requirement with an id such as FR-1.",
        Rule::Untraced => {
            "Put acceptance criteria under each requirement, or name its id in a section Acceptance criteria or Traceability."
        }
        Rule::UntestableWording | Rule::VagueWording | Rule::NotEnglish | Rule::EmptySection => {
            return None;
        }
        Rule::MissingSection => {
            "Add the missing sections. Where one does not apply, say so in a line."
        }
    })
}
