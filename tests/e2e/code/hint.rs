//! `trw_before_edit_hint`.

use super::*;

#[test]
fn a_hint_has_the_files_learnings_its_tests_and_its_usual_company() {
    let project = Project::new();
    project.write("tests/test_ledger.py", "def test_nothing(): pass\n");
    project.write("tests/test_report.py", "round_invoice_total([])\n");
    project.write("tests/test_other.py", "def test_other(): pass\n");
    commit(&project, "Start", &[]);
    let source = project.read("src/ledger.py");
    for n in 0..3 {
        let edited = format!("{source}# {n}\n");
        commit(&project, "Edit", &[("src/ledger.py", &edited), ("docs/money.md", &n.to_string())]);
    }
    let (mut client, _) = project.start_run("coding");
    let wanted = [
        json!({"summary": "Totals are in cents", "evidence": ["src/ledger.py:2"]}),
        json!({"summary": "round_invoice_total uses banker's rounding"}),
        json!({"summary": "The ledger is append-only"}),
    ];
    let wanted = wanted.map(|learning| learn(&mut client, learning));
    learn(&mut client, json!({"summary": "legacy/ledger.py is dead code"}));
    learn(&mut client, json!({"summary": "Deploys need a green build"}));

    let hint = client.ok("trw_before_edit_hint", json!({"file_path": "./src/ledger.py"}));
    assert_eq!(each(&hint["learnings"], "id"), wanted);
    assert_eq!(each(&hint["tests"], "path"), ["tests/test_ledger.py", "tests/test_report.py"]);
    assert_eq!(hint["changes_with"], json!([{"path": "docs/money.md", "commits": 3, "of": 4}]));

    project.git(&["mv", "src/ledger.py", "src/books.py"]);
    commit(&project, "Rename", &[]);
    let hints =
        client.ok("trw_before_edit_hint", json!({"file_paths": ["src/books.py", "new.py"]}));
    assert_eq!(hints["files"][0]["changes_with"], hint["changes_with"]);
    assert_mentions(&hints["files"][1]["note"], "no such file");
}

#[test]
fn a_hint_needs_a_file_but_no_history() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    let hint = client.ok("trw_before_edit_hint", json!({"file_path": "src/ledger.py"}));
    assert_mentions(&hint["history_note"], "no commit");
    for arguments in [json!({}), json!({"file_path": "src"}), json!({"file_path": "../x.py"})] {
        client.fails("invalid_arguments", "trw_before_edit_hint", arguments);
    }
}
