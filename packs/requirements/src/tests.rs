//! The three tools, on the ways in which people lay out requirements.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, from_value, json};
use trw_pack::{Step, fake};

use crate::document::Document;
use crate::{create, diff, validate};

fn validated(text: &str) -> Value {
    fake::workspace::write("a.md", text);
    validate::trw_prd_validate(from_value(json!({"prd_path": "a.md"})).unwrap()).unwrap()
}

fn lines_of(rule: &str, text: &str) -> Vec<u64> {
    let result = validated(text);
    let findings =
        result["failures"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    findings.map(|finding| finding["line"].as_u64().unwrap()).collect()
}

fn compared(before: &str, after: &str) -> Value {
    fake::workspace::write("a.md", before);
    fake::workspace::write("b.md", after);
    diff::trw_prd_diff(from_value(json!({"before_path": "a.md", "after_path": "b.md"})).unwrap())
        .unwrap()
}

fn created(arguments: Value) -> (String, String) {
    match create::trw_prd_create(from_value(arguments).unwrap()).unwrap().steps.remove(0) {
        Step::WriteFile { path, content } => (path, content),
        other => panic!("{other:?}"),
    }
}

fn found(text: &str) -> Vec<String> {
    Document::parse(text)
        .requirements
        .iter()
        .map(|own| format!("{}@{}", own.name().unwrap_or("-"), own.line))
        .collect()
}

#[test]
fn requirements_are_found_in_every_usual_layout() {
    let cases: &[(&str, &[&str])] = &[
        (
            "# Requirements Specification\n# Table of contents\n- FR-1\n## Requirements\n1. Save",
            &["-@5"],
        ),
        ("## FR-1 Save\n## Notes on FR-1", &["FR-1@1"]),
        ("- **FR-1:** Save.\n- [ ] [FR-2] Load.", &["FR-1@1", "FR-2@2"]),
        ("FR-1: Save, as in\nFR-2 and others.\nFR-2: Load.", &["FR-1@1", "FR-2@3"]),
        ("| ID | Text |\n|-|-|\n| `NFR_01` | Save |", &["NFR_01@3"]),
        (
            "### 3.1 REQ-AUTH-01 Log in\n\nText\n\n### Log out (REQ-AUTH-02)",
            &["REQ-AUTH-01@1", "REQ-AUTH-02@5"],
        ),
        (
            "## Requirements\n- PAY-1 Pay.\n- PAY-2 Refund.\n- S3 holds receipts.",
            &["PAY-1@2", "PAY-2@3"],
        ),
        (
            "### Requirement 1\nText\n### Requirement 2\nText",
            &["Requirement 1@1", "Requirement 2@3"],
        ),
        (
            "# Shop\n## Features\n1. Save\n   - as PDF\n2. Load\n## Risks\n- It must not rain.",
            &["-@3", "-@5"],
        ),
        (
            "---\nid: FR-9\n---\n<!-- FR-8: Old -->\n```\nFR-7: Example\n```\n- ~~FR-6: Gone~~\n- FR‑1: Save",
            &["FR-1@9"],
        ),
        ("# Shop\n## Requirements\n### Email verification\n- FR-1: Send a link.", &["FR-1@4"]),
    ];
    for (text, expected) in cases {
        assert_eq!(found(text), *expected, "{text}");
    }
}

#[test]
fn naming_an_id_again_is_no_duplicate_and_defining_it_again_is() {
    let text = "# Shop\n## Requirements\n| ID | Name |\n|-|-|\n| FR-1 | Save |\n### FR-1 Save\n### FR-2 Load\nNeeds:\n- FR-1: Save\n\
                ## Milestones\n- FR-1: May\n- FR-1, FR-2 and FR-3: June\n";
    assert_eq!(
        (lines_of("duplicate_id", text), lines_of("undefined_id", text)),
        (vec![], vec![12])
    );
    assert_eq!(lines_of("duplicate_id", "- FR-1: Save\n- FR-2: Load\n- FR-01: Print"), [3]);
}

#[test]
fn a_requirement_is_traced_by_its_own_criteria_or_by_a_check_that_names_it() {
    let text = "# Shop\n## Requirements\n- FR-1: Save.\n  - Given a cart, when saved, then it is there.\n- FR-2: Load. Verified by: test_load.\n\
                - FR-3: a\n- FR-4: b\n- FR-5: c\n- FR-6: d\n- FR-7: e\n- FR-8: f\n\
                ## Traceability\n| Requirement | Test |\n|-|-|\n| FR-3 to FR-5 | test_all |\n| FR-6 | |\n| FR-7 | TBD |";
    assert_eq!(lines_of("untraced", text), [9, 10, 11]);
}

#[test]
fn wording_is_judged_only_where_it_binds_and_on_its_own_line() {
    let text = "# Shop\n## Problem\nIt is not fast or easy.\n## Requirements\n- FR-1: Search shall be\n  fast. It shows 10 rows.\n\
                - FR-2: Search is fast: 200 ms.\n- FR-3: Fail fast, with `--quick`, \"try to log in\" and the Quick Add button.\n\
                - FR-4: A todo has a title, a date, etc.";
    assert_eq!(lines_of("untestable_wording", text), [6]);
    assert_eq!(lines_of("vague_wording", text), [9]);
    assert_eq!(lines_of("placeholder", text), [0; 0]);
}

#[test]
fn a_new_document_is_a_draft_until_it_is_filled_in() {
    let request = "Carts get lost. A cart must outlive a {restart}. It should expire after 30 days.\n\n- Merge carts at log-in";
    let (path, content) = created(json!({"input_text": request}));
    assert_eq!(path, "docs/requirements-aare-f/prds/PRD-CORE-001.md");
    for line in [
        "# PRD-CORE-001: Carts get lost",
        "- **FR-001**: A cart must outlive a {restart}.",
        "- **FR-003**: Merge carts at log-in",
    ] {
        assert!(content.lines().any(|own| own == line), "{line} is not in {content}");
    }
    let draft = validated(&content);
    assert_eq!(
        (&draft["valid"], &draft["requirement_count"], &draft["traceability_coverage"]),
        (&json!(false), &json!(3), &json!(0.0))
    );
    let finished = validated(&content.replace("TBD", "test_cart").replace("-->", "-->\n\nNone."));
    assert_eq!((&finished["total_score"], &finished["failures"]), (&json!(100.0), &json!([])));
}

#[test]
fn a_number_that_any_document_has_is_not_given_again() {
    fake::workspace::write("archive/PRD-FIX-007-old.md", "");
    let path = |sequence: Value| {
        created(json!({"input_text": "Mend it", "category": "fix", "sequence": sequence})).0
    };
    assert!(path(Value::Null).ends_with("/PRD-FIX-008.md"));
    assert!(path(json!(7)).ends_with("/PRD-FIX-008.md"));
    assert!(path(json!(2)).ends_with("/PRD-FIX-002.md"));
}

#[test]
fn an_insertion_that_renumbers_the_rest_changes_none_of_them() {
    let result = compared(
        "- FR-1: Save\n- FR-2: Load\n- FR-9: Wait 1 s\n- FR-8: Fax",
        "- FR-9: Wait 2 s\n- FR-1: Print\n- FR-2: *Save*\n- FR-3: Load",
    );
    let kinds: Vec<_> = result["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["change"], one["id"]).replace('"', ""))
        .collect();
    assert_eq!(
        kinds,
        ["changed FR-9", "added FR-1", "renumbered FR-2", "renumbered FR-3", "removed FR-8"]
    );
}

#[test]
fn requirements_without_ids_are_paired_by_their_words() {
    let result = compared(
        "## Features\n- A cart is kept for 30 days\n- Fax",
        "## Features\n- Print\n- A cart is kept for 60 days",
    );
    assert_eq!(
        ["added_count", "removed_count", "changed_count"].map(|key| result[key].as_u64()),
        [Some(1); 3]
    );
}

fn any_document() -> impl Strategy<Value = String> {
    let start = prop::sample::select(vec![
        "", "\n", "# ", "### ", "- ", "  - ", "1. ", "> ", "| ", "|-|-|\n", "```\n", "<td>", "**",
        "~~",
    ]);
    let words = vec![
        "FR-1",
        "FR-02.1a",
        "..",
        " to ",
        "AC-1",
        "Requirements",
        "Acceptance",
        " shall ",
        "fast",
        "TBD",
        "é",
        "`",
        "\"",
        ":",
        ". ",
        " | ",
        "**",
        "<",
    ];
    let line = (start, prop::collection::vec(prop::sample::select(words), 0..6));
    prop::collection::vec(
        line.prop_map(|(start, words)| format!("{start}{}\n", words.concat())),
        1..25,
    )
    .prop_map(|lines| lines.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn how_a_file_is_saved_changes_nothing(text in any_document()) {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        prop_assert_eq!(validated(&text), validated(&saved));
        let result = compared(&text, &saved);
        prop_assert_eq!((&result["changes"], &result["sections_changed"]), (&json!([]), &json!([])));
    }

    #[test]
    fn no_request_makes_a_document_with_a_duplicate_id(text in any_document()) {
        let (_, content) = created(json!({"input_text": format!("Wanted\n\n{text}")}));
        prop_assert_eq!(lines_of("duplicate_id", &content), [0; 0]);
    }
}
