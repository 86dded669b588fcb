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

#[test]
fn what_is_in_angle_brackets_or_behind_a_link_counts_and_markup_does_not() {
    for (before, after, count) in [
        ("--out <file>", "--out <dir>", 1),
        ("List<String>", "List<Integer>", 1),
        ("[the spec](v1.md)", "[the spec](v2.md)", 1),
        ("<a href=\"v1.md\">it</a>", "<a href=\"v2.md\">it</a>", 1),
        ("a b c", "a <kbd>b</kbd><br>c <!-- d -->", 0),
    ] {
        let document = |text| format!("FR-1: Save.\nFR-2: Take {text}\nFR-3: Load.");
        let result = compared(&document(before), &document(after));
        assert_eq!(result["unchanged_count"], 3 - count, "{after}");
        assert!(count == 0 || result["changes"][0]["id"] == "FR-2", "{result}");
    }
    assert_eq!(lines_of("placeholder", "- FR-1: Wait <TBD> s.\n- FR-2: a\n\n  <TBD>"), [1, 4]);
}

#[test]
fn a_requirement_under_another_heading_has_moved() {
    let result = compared(
        "# Shop\n### 1 Must have\n- FR-1: Save\n- FR-2: Load\n### 2 Nice to have\n- FR-3: Fax",
        "# Till\n### 2 Must have\n- FR-2: Load\n### 3 Nice to have\n- FR-3: Fax\n- FR-1: Save",
    );
    assert_eq!((&result["moved_count"], &result["unchanged_count"]), (&json!(1), &json!(2)));
    let told = ["change", "id", "before_section", "after_section"]
        .map(|key| result["changes"][0][key].clone());
    assert_eq!(told, ["moved", "FR-1", "Must have", "Nice to have"]);
}

#[test]
fn what_a_request_labels_goes_into_the_matching_section() {
    for request in [
        "A cart must last.\n\nOut of scope:\n- Fax\n\nOpen questions:\n- Should we mail?\n\nUsers can:\n- Pay\n\nNFRs:\n- 1 s",
        "A cart must last.\nOut of scope:\n- Fax\nOpen questions:\n- Should we mail?\nUsers can:\n- Pay\nNFRs:\n- 1 s",
        "FR-001: A cart must last.\nFR-002: Pay\nOut of scope: Fax\n**Questions:** Should we mail?\nNFR: 1 s",
        "- A cart must last.\n- Out of scope:\n  - Fax\n- Pay\n## Open questions\nShould we mail?\n## Performance\n- 1 s",
    ] {
        let (_, content) = created(json!({"input_text": request}));
        let items = |name: &str| {
            let section =
                content.split("\n## ").find(|own| own.lines().next().unwrap().ends_with(name));
            section
                .unwrap()
                .lines()
                .filter(|line| line.starts_with("- "))
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            [
                "Functional requirements",
                "Non-goals",
                "Open questions",
                "Non-functional requirements"
            ]
            .map(items),
            [
                "- **FR-001**: A cart must last. - **FR-002**: Pay",
                "- Fax",
                "- Should we mail?",
                "- **NFR-001**: 1 s"
            ],
            "{request}"
        );
    }
}

#[test]
fn saying_that_there_is_no_test_traces_nothing() {
    let denials =
        ["none", "No", "N/A", "❌ Not tested", "Not yet", "No (planned for May)", "Missing"];
    let checks = ["test_none", "No error is shown", "The address is not verified", "TC-1"];
    for (cell, untraced) in denials.map(|it| (it, 1)).into_iter().chain(checks.map(|it| (it, 0))) {
        for text in [
            format!("| ID | Text | Test |\n|-|-|-|\n| FR-1 | Save | {cell} |"),
            format!("- FR-1: Save. Verified by: {cell}"),
            format!("# Shop\n- FR-1: Save\n## Test plan\n- FR-1: {cell}"),
            format!(
                "# Shop\n- FR-1: Save\n## Traceability\n| ID | Name | Covered |\n|-|-|-|\n| FR-1 | Save | {cell} |"
            ),
        ] {
            assert_eq!(lines_of("untraced", &text).len(), untraced, "{text}");
        }
    }
    let text = "# Shop\n- FR-1: a\n- FR-2: b\n- FR-3: c\n## Test plan\nWe run test_a for FR-1, but FR-2 has no test. FR-3 is not tested yet.";
    assert_eq!(lines_of("untraced", text), [3, 4]);
}

#[test]
fn qualities_are_known_by_name_and_a_legend_states_nothing() {
    let has_qualities = |heading: &str| {
        let result = validated(&format!("# Shop\n## Requirements\n### {heading}\n- Save"));
        result["sections_found"].as_array().unwrap().contains(&json!("Non-functional requirements"))
    };
    assert_eq!(
        ["3.2 Usability", "Security and Privacy", "Performance dashboard"].map(has_qualities),
        [true, true, false]
    );
    assert_eq!(
        found("# Shop\n## 2.2 Use Case Diagram\n- Green: May\n## Use cases\n- Save"),
        ["-@5"]
    );
}

#[test]
fn a_state_is_no_placeholder_and_a_reference_is_no_measure() {
    let text = "- FR-1: A task has status TODO, DOING or DONE.\n- FR-2: It goes from TODO to In Progress.\n\
                - FR-3: Show the TODO list.\n- FR-4: TODO list the formats.";
    assert_eq!(lines_of("placeholder", text), [4]);
    let text = "## Requirements\n- Must be fast, see section 3\n- Must be fast (§4, tables 1.2 and 3, #7)\n- 3.1 Must be fast\n\
                - Must be fast: 200 ms, see section 3\n- 100 users get a fast reply";
    assert_eq!(lines_of("untestable_wording", text), [2, 3, 4]);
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
        "Risks",
        "[a](b)",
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
