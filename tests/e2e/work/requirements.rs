use super::*;

const SPEC: &str = "\
# Café orders

## Background
Orders get lost at the counter.

## Requirements

- **FR-1:** The till shall print each order quickly.
- **FR-2:** The till shall take cards, cash, etc.
- **FR-2:** The till shall refund an order, as FR-7 says.

## Acceptance criteria

- FR-1: An order is on paper within 2 s.
";

fn findings(result: &Value) -> Vec<String> {
    let all = result["failures"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] != "missing_section");
    all.map(|finding| format!("{} {}", finding["line"], text(&finding["rule"]))).collect()
}

#[test]
fn docs_and_planning_runs_have_the_tools() {
    let project = Project::new();
    let tools = ["trw_prd_create", "trw_prd_validate", "trw_prd_diff"];
    assert_eq!(pack_tools(&mut project.start_run("planning").0), tools);
    let (mut docs, _) = project.start_run("docs");
    assert!(tools.iter().all(|tool| lists(&mut docs, tool)));
}

#[test]
fn findings_have_their_lines_through_both_doors() {
    let project = Project::new();
    project.write("spec.md", format!("\u{feff}{}", SPEC.replace('\n', "\r\n")));
    let result = project.start_run("docs").0.ok("trw_prd_validate", json!({"prd_path": "spec.md"}));
    let expected = [
        "10 duplicate_id",
        "10 undefined_id",
        "8 untestable_wording",
        "9 untraced",
        "9 vague_wording",
        "10 untraced",
    ];
    assert_eq!(findings(&result), expected);
    assert_eq!((&result["valid"], &result["quality_tier"]), (&json!(false), &json!("draft")));
    assert_mentions(&result["failures"], "There is no section on Risks.");
    assert_eq!(
        findings(&from_the_command_line(&project, &["trw_prd_validate", "--prd-path", "spec.md"])),
        expected
    );
}

#[test]
fn a_document_in_utf_16_reads_as_in_utf_8() {
    let project = Project::with_config(EVERY_TOOL);
    project.write("spec.md", SPEC);
    let mut client = project.start();
    let expected = client.ok("trw_prd_validate", json!({"prd_path": "spec.md"}));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        project.write(
            "wide.md",
            format!("\u{feff}{SPEC}").encode_utf16().flat_map(order).collect::<Vec<_>>(),
        );
        assert_eq!(client.ok("trw_prd_validate", json!({"prd_path": "wide.md"})), expected);
    }
}

#[test]
fn a_long_list_of_findings_comes_in_pages() {
    let project = Project::with_config(EVERY_TOOL);
    project.write(
        "a.md",
        (1..=300).map(|n| format!("- FR-{n}: Page {n} shall be intuitive.\n")).collect::<String>(),
    );
    let (mut client, mut offset, mut counts) = (project.start(), json!(0), (0, 0));
    while !offset.is_null() {
        let page = client
            .ok("trw_prd_validate", json!({"prd_path": "a.md", "verbose": true, "offset": offset}));
        assert!(page.to_string().len() < 10_000);
        counts.0 +=
            each(&page["failures"], "rule").iter().filter(|rule| **rule == "vague_wording").count();
        counts.1 += each(&page["requirements"], "id").len();
        offset = page["next_offset"].clone();
    }
    assert_eq!(counts, (300, 300));
}

#[test]
fn what_is_no_document_is_refused_with_the_cause() {
    let project = Project::with_config(EVERY_TOOL);
    project.write("spec.docx", b"PK\x03\x04\0\0\0");
    project.write("huge.md", "word ".repeat(500_000));
    let mut client = project.start();
    for (path, code) in [
        ("none.md", "not_found"),
        ("../a.md", "access_denied"),
        ("spec.docx", "invalid_arguments"),
        ("huge.md", "limit_exceeded"),
    ] {
        assert_mentions(&client.fails(code, "trw_prd_validate", json!({"prd_path": path})), path);
    }
}

#[test]
fn a_new_document_is_the_one_in_its_plan_and_overwrites_none() {
    let project = Project::with_config(&format!("{EVERY_TOOL}prds_relative_path: specs/"));
    let mut client = start_writing(&project);
    let mapping = json!({"requirement_id": "FR-1", "acceptance_criteria": ["A refund shows on the receipt."], "evidence": "tests/refund.py"});
    let request =
        json!({"input_text": "The till must refund an order.", "verification_mappings": [mapping]});
    let plan = client.ok("trw_prd_create", request);
    assert_eq!(
        (text(&plan["prd_id"]), text(&plan["output_path"])),
        ("PRD-CORE-001", "specs/PRD-CORE-001.md")
    );
    assert!(!project.project.join("specs").exists());
    apply(&mut client, &plan).unwrap();
    assert_eq!(
        project.read("specs/PRD-CORE-001.md"),
        text(&plan["envelope"]["steps"][0]["content"])
    );
    assert_eq!(
        client.ok("trw_prd_validate", json!({"prd_path": plan["output_path"]}))["traceability_coverage"],
        1.0
    );

    let overtaken = client.ok("trw_prd_create", json!({"input_text": "The till must tip."}));
    from_the_command_line(
        &project,
        &["trw_prd_create", "--input-text", "The till must close.", "--sequence", "1"],
    );
    assert_eq!(apply(&mut client, &overtaken).unwrap_err()["error"]["code"], "plan_changed");
    assert_mentions(&project.read("specs/PRD-CORE-002.md"), "must close");
}

#[test]
fn a_diff_names_requirements_and_the_other_sections_that_changed() {
    let project = Project::with_config(EVERY_TOOL);
    project.write("old.md", SPEC);
    project.write(
        "new.md",
        SPEC.replace("quickly", "within 1 s")
            .replace("2 s", "1 s")
            .replace("take cards", "take\n  cards"),
    );
    let result = project
        .start()
        .ok("trw_prd_diff", json!({"before_path": "old.md", "after_path": "new.md"}));
    assert_eq!(each(&result["changes"], "after"), ["The till shall print each order within 1 s."]);
    assert_eq!(
        (&result["changed_count"], &result["sections_changed"]),
        (&json!(1), &json!(["Acceptance criteria"]))
    );
    assert_eq!(
        from_the_command_line(
            &project,
            &["trw_prd_diff", "--before-path", "old.md", "--after-path", "new.md"]
        ),
        result
    );
}

#[test]
fn each_prompt_carries_its_material_or_asks_for_it() {
    let project = Project::new();
    let mut client = project.start();
    for (name, argument) in [
        ("elicit", "content"),
        ("prd_create", "requirements"),
        ("validate_quality", "prd_content"),
        ("resolve_conflicts", "requirements"),
        ("check_traceability", "requirements"),
    ] {
        let mut get = |arguments| {
            client.request("prompts/get", json!({"name": name, "arguments": arguments}))["result"]["messages"].take()
        };
        assert_mentions(&get(json!({argument: "Tills jam"})), "Tills jam");
        assert_mentions(&get(json!({})), "Ask me");
    }
}
