//! Arguments as clients and models really send them.

use crate::support::*;

#[test]
fn a_wrong_argument_is_named_with_what_would_be_right() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    let finding = json!({"category": "c", "severity": "high", "description": "d", "file_pth": "x"});
    let cases = [
        (
            "trw_checkpoint",
            json!({"mesage": "x"}),
            "Unknown argument mesage; did you mean message?",
        ),
        ("trw_checkpoint", json!({}), "message\\\" is required"),
        ("trw_checkpoint", json!({"message": 5}), "message is not of type"),
        ("trw_checkpoint", json!({"message": " "}), "empty"),
        ("trw_checkpoint", json!({"message": "x".repeat(1 << 20)}), "longer than 20000"),
        ("trw_checkpoint", json!({"message": "x", "run_id": "nope"}), "no run nope"),
        ("trw_checkpoint", json!({"message": "x", "run_id": "../.."}), "not a valid run id"),
        ("trw_init", json!({"task_name": "../Fix the bug"}), "such as Fix-the-bug"),
        ("trw_init", json!({"task_name": "x", "task_type": "audit"}), "coding, deploy, docs, eval"),
        ("trw_init", json!({"task_name": "x", "complexity_hint": "tough"}), "must be one of"),
        ("trw_code_search", json!({"query": "x", "top_k": 0}), "top_k is less than"),
        (
            "trw_review",
            json!({"findings": [finding]}),
            "file_pth in findings/0; did you mean file_path?",
        ),
        (
            "trw_call",
            json!({"tool": "trw_code_search", "arguments": {"qury": "x"}}),
            "did you mean query?",
        ),
        ("trw_call", json!({"tool": "code_search"}), "Did you mean trw_code_search?"),
        ("trw_call", json!({"tool": "trw_deliver"}), "Call trw_deliver directly"),
        ("trw_call", json!({"tool": "trw_call"}), "kernel tool"),
    ];
    for (tool, arguments, expected) in cases {
        let failure = client.fails("invalid_arguments", tool, arguments);
        assert_mentions(&failure, expected);
        assert!(failure.to_string().len() < 2000, "{failure}");
    }
}

#[test]
fn the_forms_that_clients_are_known_to_send_are_understood() {
    let project = Project::new();
    let mut client = project.start();
    let run = client.ok(
        "trw_init",
        json!({"task_name": "x", "task_type": "Coding", "complexity_hint": "hard", "objective": null, "wait_for_previous": true}),
    );
    assert_eq!(
        (text(&run["task_type"]), text(&run["complexity_class"])),
        ("coding", "COMPREHENSIVE")
    );
    let check = client.ok("trw_build_check", json!({"tests_passed": "False", "test_count": "5", "failure_count": 1.0, "failures": "a, b"}));
    assert_eq!(
        json!([
            check["tests_passed"],
            check["test_count"],
            check["failure_count"],
            check["failures"]
        ]),
        json!([false, 5, 1, ["a, b"]])
    );
    let quoted = json!({"tool": "trw_code_search", "arguments": r#"{"query": "invoice", "repo_root": "."}"#, "wait_for_previous": false});
    assert_eq!(client.ok("trw_call", quoted)["total_matches"], 1);
    assert_eq!(
        client.ok("trw_status", json!({"run_path": run["run_path"], "run_id": ""}))["run_id"],
        run["run_id"]
    );
}

#[test]
fn long_texts_are_stored_whole_and_answers_stay_under_10_kb() {
    let project = Project::new();
    let mut client = project.start();
    let long = "\"界\u{1}".repeat(6000);
    let mut run = Value::Null;
    for _ in 0..7 {
        run =
            client.ok("trw_init", json!({"task_name": "task", "objective": long}))["run_id"].take();
        client.ok("trw_checkpoint", json!({"message": long}));
    }
    assert_eq!(project.events(text(&run), "checkpoint")[0]["message"], long);
    for n in 0..10 {
        learn(&mut client, json!({"summary": format!("{n} {}", &long[..2500]), "detail": long}));
    }
    let mut other = project.start();
    assert!(other.ok("trw_recall", json!({"query": "界"})).to_string().len() < 10_000);
    for tool in ["trw_adopt_run", "trw_status", "trw_session_start"] {
        let arguments =
            if tool == "trw_adopt_run" { json!({"run_id": run, "force": true}) } else { json!({}) };
        let answer = other.ok(tool, arguments).to_string();
        assert!(answer.len() < 10_000, "{tool}: {}", answer.len());
        assert_mentions(&answer, "the rest is in .trw/runs/task/");
    }
}
