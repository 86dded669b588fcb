//! Runs, pins and identity, within one process and across several.

use std::fs;
use std::io::Write;

use crate::support::*;

fn note(message: &str) -> Value {
    json!({"message": message})
}

#[test]
fn a_killed_servers_run_is_offered_and_resumes_without_force() {
    let project = Project::new();
    let (mut first, run) = project.start_run("coding");
    first.ok("trw_checkpoint", note("halfway"));
    first.kill();
    let mut second = project.start();
    second.fails("no_active_run", "trw_checkpoint", note("whose?"));
    let candidate = second.ok("trw_session_start", json!({}))["candidate_runs"][0].take();
    assert_eq!((text(&candidate["run_id"]), &candidate["in_use"]), (run.as_str(), &json!(false)));
    let resumed = second.ok("trw_adopt_run", json!({"run_id": run}));
    assert_eq!(
        (text(&resumed["objective"]), text(&resumed["last_checkpoint"]["message"])),
        ("Get it right", "halfway")
    );
    assert!(each(&resumed["tools"], "name").contains(&"trw_code_search"));
    assert_eq!(second.ok("trw_session_start", json!({}))["run"]["run_id"], run);
}

#[test]
fn a_run_that_is_live_elsewhere_can_be_read_and_takes_force_to_write() {
    let project = Project::new();
    let (mut owner, run) = project.start_run("coding");
    let mut other = project.start();
    assert_eq!(other.ok("trw_status", json!({"run_id": run}))["task_type"], "coding");
    other.ok("trw_code_search", json!({"query": "invoice", "run_id": run}));
    for (tool, mut arguments) in [
        ("trw_checkpoint", note("mine")),
        ("trw_build_check", json!({"tests_passed": true})),
        ("trw_deliver", json!({})),
        ("trw_adopt_run", json!({})),
    ] {
        arguments["run_id"] = json!(run);
        other.fails("run_in_use", tool, arguments);
    }
    owner.wait_for(LIST_CHANGED);
    assert_eq!(
        other.ok("trw_adopt_run", json!({"run_id": run, "force": true}))["from_owner_was_live"],
        true
    );
    owner.wait_for(LIST_CHANGED);
    owner.fails("no_active_run", "trw_checkpoint", note("lost"));
    owner.fails("run_in_use", "trw_checkpoint", json!({"message": "lost", "run_id": run}));
}

#[test]
fn a_live_pin_stops_protecting_a_run_that_has_lain_idle() {
    let project = Project::with_config("pin_ttl_hours: 0.00001");
    let (_owner, run) = project.start_run("coding");
    let mut other = project.start();
    other.eventually("the pin expired", |other| {
        other.call("trw_adopt_run", json!({"run_id": run})).is_ok()
    });
}

#[test]
fn a_named_session_keeps_its_run_across_a_restart_and_a_move() {
    let project = Project::new();
    let run = init(&mut project.start_with_env("TRW_SESSION_ID", "mine"), "coding");
    let moved = project.root.join("moved");
    fs::rename(&project.project, &moved).unwrap();
    let mut again =
        project.start_with(|command| _ = command.env("TRW_SESSION_ID", "mine").current_dir(&moved));
    assert!(lists(&mut again, "trw_code_search"));
    assert_eq!(again.ok("trw_status", json!({}))["session_id_source"], "TRW_SESSION_ID");
    assert_eq!(again.ok("trw_checkpoint", note("back"))["run_id"], run);
    let mut stranger = project.start_with(|command| _ = command.current_dir(&moved));
    stranger.fails("run_in_use", "trw_adopt_run", json!({"run_id": run}));
}

#[test]
fn sub_agents_that_share_a_session_are_kept_apart_by_run_id() {
    let project = Project::new();
    let (mut client, parent) = project.start_run("coding");
    let helper = init(&mut client, "planning");
    client.fails("tool_not_in_surface", "trw_code_search", json!({"query": "invoice"}));
    let outer =
        json!({"tool": "trw_code_search", "arguments": {"query": "invoice"}, "run_id": parent});
    assert_eq!(client.ok("trw_call", outer)["run_id"], parent);
    project.start().fails("run_in_use", "trw_adopt_run", json!({"run_id": parent}));
    assert_mentions(&client.fails("invalid_arguments", "trw_deliver", json!({})), &parent);
    client.ok("trw_deliver", json!({"run_id": helper}));
    assert_eq!(client.ok("trw_checkpoint", note("mine again"))["run_id"], parent);
}

#[test]
fn each_codex_thread_has_its_own_pin() {
    let project = Project::new();
    let mut client = project.start();
    let mut call = |thread: &str, tool: &str, arguments: Value| {
        let id = client.start(
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": {"threadId": thread}}),
        );
        client.finish(id).unwrap()
    };
    let runs = ["parent", "child"]
        .map(|thread| call(thread, "trw_init", json!({"task_name": thread}))["run_id"].take());
    let status = call("parent", "trw_status", json!({}));
    assert_eq!((&status["run_id"], text(&status["session_id"])), (&runs[0], "parent"));
    assert_eq!(call("child", "trw_checkpoint", note("x"))["run_id"], runs[1]);
}

#[test]
fn a_damaged_pin_store_is_set_aside_and_the_runs_are_still_there() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    project.write(".trw/runtime/pins.json", "{\"half\": ");
    client.ok("trw_checkpoint", note("still mine"));
    let mut client = project.start();
    assert_eq!(
        each(&client.ok("trw_session_start", json!({}))["candidate_runs"], "run_id"),
        [&run]
    );
    client.ok("trw_adopt_run", json!({"run_id": run}));
    let runtime = files_under(&project.project.join(".trw/runtime"));
    let aside =
        runtime.iter().find(|file| file.to_string_lossy().contains("pins.json.damaged-")).unwrap();
    assert_eq!(project.read(aside), "{\"half\": ");
    client.ok("trw_checkpoint", note("on we go"));
}

#[test]
fn an_unreadable_run_leaves_the_kernel_only_and_is_named() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    project.write(project.run_file(&run, "run.yaml"), "run_id: [");
    assert_eq!(client.tool_names(), KERNEL);
    assert_mentions(
        &client.fails("tool_not_in_surface", "trw_code_search", json!({"query": "x"})),
        "run.yaml",
    );
    assert_mentions(&client.fails("storage_failed", "trw_deliver", json!({})), "run.yaml");
    assert_mentions(&client.ok("trw_status", json!({}))["run_problem"], "run.yaml");
    init(&mut client, "research");
    client.ok("trw_deliver", json!({}));
}

#[test]
fn a_torn_last_line_is_skipped_and_does_not_swallow_the_next() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    client.ok("trw_checkpoint", note("whole"));
    let mut log = fs::OpenOptions::new()
        .append(true)
        .open(project.run_file(&run, "checkpoints.jsonl"))
        .unwrap();
    log.write_all(br#"{"ts": "2027", "message": "to"#).unwrap();
    assert_eq!(client.ok("trw_status", json!({}))["last_checkpoint"]["message"], "whole");
    client.ok("trw_checkpoint", note("next"));
    assert_eq!(client.ok("trw_status", json!({}))["last_checkpoint"]["message"], "next");
}

#[test]
fn servers_that_open_runs_at_once_all_keep_their_pins() {
    let project = Project::new();
    let mut clients: Vec<_> = (0..8).map(|_| project.start()).collect();
    let opening: Vec<_> = clients
        .iter_mut()
        .map(|client| {
            client.start_call("trw_init", json!({"task_name": "task", "task_type": "planning"}))
        })
        .collect();
    let runs: Vec<_> =
        clients.iter_mut().zip(opening).map(|(client, id)| client.finish(id).unwrap()).collect();
    for (client, run) in clients.iter_mut().zip(runs) {
        assert_eq!(client.ok("trw_checkpoint", note("mine"))["run_id"], run["run_id"]);
    }
}

#[test]
fn the_first_write_tells_git_what_never_to_commit() {
    let project = Project::new();
    project.write(".trw/.gitignore", "logs/");
    project.write(".trw/credentials.yaml", "platform_api_key: x");
    let (mut client, _) = project.start_run("coding");
    pass_build(&mut client);
    learn(&mut client, json!({"summary": "Totals are in cents"}));
    project.commit();
    let tracked = project.git(&["ls-files"]);
    assert!(
        tracked.contains("run.yaml")
            && !tracked.contains("runtime")
            && !tracked.contains("credentials"),
        "{tracked}"
    );
    assert!(project.read(".trw/.gitignore").starts_with("logs/\n"));
    for tool in ["trw_session_start", "trw_status", "trw_find_tools", "trw_recall"] {
        client.ok(tool, json!({}));
    }
    client.ok("trw_code_search", json!({"query": "invoice"}));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(
        project
            .git(&["ls-files", "-z"])
            .split('\0')
            .filter(|file| !file.is_empty()
                && project.read(file).contains(&*project.root.to_string_lossy()))
            .count(),
        0
    );
}
