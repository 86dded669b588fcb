//! `trw-mcp call`, completions, and the generated reference.

use crate::support::*;

#[test]
fn every_tool_has_a_command_with_a_flag_for_each_argument() {
    let project = Project::new();
    let mut client = project.start_with_env("TRW_TOOL_RESOLUTION_MODE", "all");
    let completions = succeed(project.trw().args(["completions", "bash"]));
    for tool in client.tools() {
        let help = succeed(project.trw().args(["call", text(&tool["name"]), "--help"]));
        assert_mentions(&help, text(&tool["description"]));
        assert_mentions(&completions, text(&tool["name"]));
        for name in tool["inputSchema"]["properties"].as_object().unwrap().keys() {
            assert_mentions(&help, &format!("--{}", name.replace('_', "-")));
        }
    }
    project.write("completions.bash", completions + "\nCOMP_WORDS=(trw-mcp call trw_recall --max); COMP_CWORD=3; _trw__mcp trw-mcp --max trw_recall; echo ${COMPREPLY[@]}");
    assert_eq!(succeed(project.command("bash").arg("completions.bash")), "--max-results\n");
}

#[test]
fn json_is_the_mcp_result_and_flags_take_each_kind_of_value() {
    let project = Project::new();
    let learn = [
        "trw_learn",
        "--summary",
        "Yen has no minor unit",
        "--detail=--",
        "--tags",
        "money",
        "--tags",
        "i18n",
        "--impact",
        "0.9",
    ];
    assert_eq!(project.call(&learn).0, 0);
    let mut client = project.start();
    let recalled = client
        .ok("trw_recall", json!({"query": "yen", "max_results": 1, "tags": ["money", "i18n"]}));
    assert_eq!(recalled["learnings"][0]["impact"], 0.9);
    assert_eq!(
        project.call(&[
            "trw_recall",
            "--query",
            "yen",
            "--max-results",
            "1",
            "--tags",
            r#"["money", "i18n"]"#
        ]),
        (0, recalled.clone())
    );
    assert_eq!(
        project.call(&["trw_recall", "--args", r#"{"query": "yen", "max_results": 1}"#]),
        (0, recalled)
    );
    assert_mentions(
        &succeed(project.trw().args(["call", "trw_recall", "--query=yen"])),
        "summary: Yen has no minor unit\n",
    );
    let failure = client.call("trw_recall", json!({"max_results": "many"})).unwrap_err();
    assert_eq!(project.call(&["trw_recall", "--max-results", "many"]), (2, failure));
}

#[test]
fn the_exit_status_tells_a_failure_from_misuse_a_refusal_and_an_unconfirmed_plan() {
    let project = Project::with_config("deny_tools: [trw_review]");
    let status = |words: &[&str]| {
        project.trw().arg("call").args(words).output().unwrap().status.code().unwrap()
    };
    let set = ["trw_config_set", "--key", "pin_ttl_hours", "--value", "3"];
    assert_eq!(status(&["trw_checkpoint", "--message", "no run"]), 1);
    assert_eq!(
        [
            status(&["trw_recal"]),
            status(&["trw_recall", "--quer", "x"]),
            status(&["trw_learn"]),
            status(&[])
        ],
        [2; 4]
    );
    assert_eq!(status(&["trw_init", "--task-name", "a", "--dry-run"]), 2);
    assert_eq!(status(&["trw_init", "--task-name", "a", "--task-type", "coding"]), 0);
    assert_eq!([status(&["trw_deliver"]), status(&["trw_review"])], [3; 2]);
    assert_eq!([status(&set), status(&[&set[..], &["--dry-run", "--yes"]].concat())], [4, 0]);
    assert_eq!(project.read(".trw/config.yaml"), "deny_tools: [trw_review]");
    assert_eq!(project.call(&[&set[..], &["--yes"]].concat()).1["applied"], true);
    assert_eq!(project.read(".trw/config.yaml"), "deny_tools: [trw_review]\npin_ttl_hours: 3\n");
}

#[test]
fn the_run_is_the_named_one_else_the_sessions_else_the_only_one_and_no_tool_is_masked() {
    let project = Project::new();
    let open = |session: &str| {
        let mut client = project.start_with_env("TRW_SESSION_ID", session);
        init(&mut client, "docs")
    };
    let first = open("one");
    assert_eq!(project.call(&["trw_query_events"]).1["run_id"], first);
    let second = open("two");
    for tool in [&["trw_query_events"][..], &["trw_status"], &["trw_checkpoint", "--message=m"]] {
        let (status, failure) = project.call(tool);
        assert_eq!(status, 1);
        for run in [&first, &second] {
            assert_mentions(&failure["error"]["message"], run);
        }
    }
    assert_eq!(project.call(&["trw_config_get", "--key=runs_root"]).1["value"], ".trw/runs");
    assert_eq!(
        project.call(&["trw_checkpoint", "--message=m", "--run-id", &first]).1["run_id"],
        first
    );
    assert_mentions(
        &succeed(project.trw().env("TRW_SESSION_ID", "two").args(["call", "trw_status"])),
        &second,
    );
}

#[test]
fn the_reference_in_the_docs_is_what_the_catalog_gives() {
    let project = Project::new();
    for (page, committed) in [
        ("tools", include_str!("../../docs/reference/tools.md")),
        ("config", include_str!("../../docs/reference/config.md")),
    ] {
        assert!(
            succeed(project.trw().args(["reference", page])) == committed,
            "docs/reference/{page}.md is stale: run `make reference`"
        );
    }
}
