//! The delivery gate.

use std::fs;

use crate::support::*;

/// Status and deliver must agree.
#[track_caller]
fn blocked(client: &mut Client, gate: &str) -> Value {
    let status = client.ok("trw_status", json!({}));
    assert_eq!(status["deliver_gate_summary"], "BLOCKED", "{status}");
    assert_eq!(status["build_gate_ready"], gate != "build_check");
    let refusal = client.fails("delivery_blocked", "trw_deliver", json!({}));
    assert_eq!((&refusal["success"], text(&refusal["missing_gate"])), (&json!(false), gate));
    refusal
}

#[track_caller]
fn delivered(client: &mut Client) -> Value {
    assert_eq!(client.ok("trw_status", json!({}))["deliver_gate_summary"], "READY");
    client.ok("trw_deliver", json!({}))
}

fn finding(severity: &str) -> Value {
    json!({"findings": [{"category": "correctness", "severity": severity, "description": "Rounds twice"}]})
}

#[test]
fn a_later_failure_cancels_a_pass_and_a_later_pass_clears_it() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    assert_mentions(&blocked(&mut client, "build_check"), "No build check is recorded");
    pass_build(&mut client);
    let commands = |code| json!([{"command_id": "tests", "label": "make test", "exit_code": code}, {"command_id": "static_checks", "exit_code": 0}]);
    client.ok("trw_build_check", json!({"command_results": commands(2)}));
    assert_mentions(&blocked(&mut client, "build_check"), "make test exited with 2");
    client.ok("trw_build_check", json!({"command_results": commands(0)}));
    delivered(&mut client);
    assert_mentions(&project.read(project.run_file(&run, "run.yaml")), "status: delivered");
    assert_eq!(project.read(".trw/runtime/pins.json").trim(), "{}");
    client.fails("no_active_run", "trw_checkpoint", json!({"message": "late", "run_id": run}));
    assert_eq!(pack_tools(&mut client), [""; 0]);
}

#[test]
fn any_edit_after_the_check_makes_it_stale_and_is_named() {
    let project = Project::new();
    for name in ["same_size.txt", "gone.txt", "moved.txt", ".env"] {
        project.write(name, "one");
    }
    project.link("link", "a");
    let (mut client, _) = project.start_run("coding");
    let path = |name| project.project.join(name);
    let edits: [(&str, &dyn Fn()); 6] = [
        ("same_size.txt", &|| project.write("same_size.txt", "two")),
        ("new/file.rs", &|| project.write("new/file.rs", "")),
        ("gone.txt", &|| fs::remove_file(path("gone.txt")).unwrap()),
        ("moved.txt, there.txt", &|| fs::rename(path("moved.txt"), path("there.txt")).unwrap()),
        (".env", &|| project.write(".env", "two")),
        ("link", &|| fs::remove_file(path("link")).map(|()| project.link("link", "b")).unwrap()),
    ];
    for (named, edit) in edits {
        pass_build(&mut client);
        edit();
        assert_mentions(&blocked(&mut client, "build_check"), &format!("build check: {named}."));
    }
}

#[test]
fn a_commit_an_undone_edit_an_ignored_file_and_a_restart_leave_the_check_good() {
    let project = Project::with_config("runs_root: work/runs");
    project.write(".gitignore", "target/\n");
    let (mut client, run) = project.start_run("coding");
    pass_build(&mut client);
    project.commit();
    let source = project.read("src/ledger.py");
    project.write("src/ledger.py", "broken");
    project.write("src/ledger.py", source);
    project.write("target/out.o", "built");
    client.ok("trw_checkpoint", json!({"message": "checked"}));
    client.kill();
    fs::remove_dir_all(project.project.join(".trw/runtime")).unwrap();
    let mut client = project.start();
    client.ok("trw_adopt_run", json!({"run_id": run}));
    delivered(&mut client);
}

#[test]
fn a_critical_finding_blocks_until_a_real_review_replaces_it() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    pass_build(&mut client);
    assert_eq!(client.ok("trw_review", finding("high"))["verdict"], "block");
    assert_eq!(client.ok("trw_review", json!({}))["substantive"], false);
    project.write("src/fix.py", "");
    pass_build(&mut client);
    assert_mentions(&blocked(&mut client, "review"), "Rounds twice");
    assert_eq!(client.ok("trw_review", finding("medium"))["verdict"], "warn");
    assert_mentions(&delivered(&mut client)["warnings"], "Rounds twice");
}

#[test]
fn block_mode_needs_a_review_of_the_files_as_they_are() {
    let project = Project::with_config("review_gate_mode: block\ndeliver_gate_mode: advisory");
    let (mut client, _) = project.start_run("coding");
    blocked(&mut client, "review");
    client.ok("trw_review", json!({"review_completed": true}));
    project.write("late.py", "");
    assert_mentions(&blocked(&mut client, "review"), "late.py");
    client.ok("trw_review", json!({"review_completed": true}));
    assert_mentions(&delivered(&mut client)["warnings"], "No build check");
}

#[test]
fn a_gated_run_keeps_the_tools_that_satisfy_its_gate() {
    let project = Project::with_config("deliver_gate_mode: block_all\ntask_packs: {planning: []}");
    let (mut client, _) = project.start_run("planning");
    assert_eq!(pack_tools(&mut client), ["trw_build_check", "trw_review"]);
    blocked(&mut client, "build_check");
    pass_build(&mut client);
    delivered(&mut client);
}

#[test]
fn an_override_needs_a_whole_record_and_leaves_one() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    let record = |owner, expiry| json!({"failed_command": "make test", "residual_risk": "flaky: a\nb", "owner": owner, "expiry_iso": expiry});
    let attempt = |reason: Value| json!({"allow_unverified": true, "unverified_reason": reason});
    assert_mentions(
        &client.fails("invalid_arguments", "trw_deliver", attempt("trust me".into())),
        "failed_command*",
    );
    for flawed in [
        json!({"allow_unverified": true}),
        json!({"unverified_reason": record("ops", "2999-01-01")}),
        attempt(record("ops", "2020-01-01")),
        attempt(record("ops", "soon")),
        attempt(record(" ", "2999-01-01")),
    ] {
        assert!(
            client.fails("delivery_blocked", "trw_deliver", flawed)["acceptable_failure_error"]
                .is_string()
        );
    }
    let as_yaml =
        "failed_command: make test\nresidual_risk: flaky\nowner: ops\nexpiry_iso: 2999-01-01";
    let result = client.ok("trw_deliver", attempt(as_yaml.into()));
    assert_eq!(result["truthfulness_gate_bypassed"], true);
    assert_mentions(&project.read(text(&result["override_path"])), "owner: ops");
    assert_eq!(project.events(&run, "delivery_gate_overridden")[0]["gate_type"], "build_check");
}

#[test]
fn a_delivery_cannot_overtake_the_failing_check_sent_before_it() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    pass_build(&mut client);
    client.start_call("trw_build_check", json!({"tests_passed": false}));
    client.fails("delivery_blocked", "trw_deliver", json!({}));
}

#[test]
fn a_home_folder_that_ignores_everything_does_not_blind_the_gate() {
    let project = Project::new();
    project.write(project.home.join(".gitignore"), "*\n");
    succeed(project.command("git").args(["init", "--quiet"]).arg(&project.home));
    let inner = project.home.join("work");
    project.write(inner.join("a.py"), "one");
    let mut client = project.start_with(|command| _ = command.current_dir(&inner));
    init(&mut client, "coding");
    pass_build(&mut client);
    project.write(inner.join("a.py"), "two");
    assert_mentions(&blocked(&mut client, "build_check"), "a.py");
}

#[test]
fn the_gate_and_the_packs_see_every_file_that_git_does_not_ignore() {
    type Setup = fn(&Project);
    let cases: [(&str, Setup); 5] = [
        ("src/lib/x.py", |project| {
            project.commit();
            project.write(".gitignore", "lib/");
        }),
        ("x.py", |project| {
            project.write("../rules", "*.py");
            project.link(".gitignore", "../rules");
        }),
        ("x.py", |project| project.write(".gitignore", "*.{py,log}")),
        ("src/x.py", |project| project.configure("runs_root: src")),
        ("fixture/.trw/config.yaml", |_| {}),
    ];
    for (file, setup) in cases {
        let project = Project::new();
        project.write(file, "walrus");
        setup(&project);
        let (mut client, _) = project.start_run("coding");
        assert_eq!(
            client.ok("trw_code_search", json!({"query": "walrus"}))["results"][0]["path"],
            file
        );
        pass_build(&mut client);
        project.write(file, "edited");
        assert_mentions(&blocked(&mut client, "build_check"), &format!("check: {file}."));
    }
}

#[test]
fn a_workspace_inside_a_repository_takes_its_rules_unless_they_ignore_all_of_it() {
    for (rules, changed) in
        [("*.log", "a.py."), ("scratch/**", "a.log, a.py."), ("/scratch", "a.log, a.py.")]
    {
        let project = Project::new();
        project.write(".gitignore", rules);
        project.write("scratch/inner/.trw/config.yaml", "");
        let mut client = project
            .start_with(|command| _ = command.current_dir(project.project.join("scratch/inner")));
        init(&mut client, "coding");
        pass_build(&mut client);
        project.write("scratch/inner/a.py", "");
        project.write("scratch/inner/a.log", "");
        assert_mentions(&blocked(&mut client, "build_check"), &format!("check: {changed}"));
    }
}

#[test]
fn a_delivery_that_waited_for_a_check_judges_by_the_config_and_run_as_they_then_are() {
    let (project, mut client) = Project::with_unruly("");
    project.write("first", "wait");
    project.write("second", "wait");
    project.configure("deliver_gate_mode: advisory");
    for (round, config, outcomes) in [
        ("first", "review_gate_mode: block\ndeliver_gate_mode: advisory", ["delivery_blocked"; 2]),
        ("second", "deliver_gate_mode: advisory", ["", "no_active_run"]),
    ] {
        client.start_call("unruly_record", json!({"act": "await_file", "text": round}));
        let deliveries = [(); 2].map(|()| client.start_call("trw_deliver", json!({})));
        assert_mentions(&client.ok("trw_status", json!({}))["blockers"], "is not recorded");
        project.configure(config);
        project.write(round, "");
        let codes = deliveries.map(|id| {
            client
                .finish(id)
                .err()
                .map(|failure| text(&failure["error"]["code"]).to_owned())
                .unwrap_or_default()
        });
        assert_eq!(codes, outcomes);
    }
}

#[test]
fn a_stuck_check_of_one_run_does_not_hold_up_the_delivery_of_another() {
    let (_project, mut client) = Project::with_unruly("");
    let stuck = client.start_call("unruly_record", json!({"act": "sleep", "size": 3_600_000}));
    let other = init(&mut client, "planning");
    client.ok("trw_deliver", json!({"run_id": other}));
    assert!(!client.has_reply(stuck));
}

#[test]
fn a_huge_failure_is_still_recorded_and_a_mistyped_type_is_still_gated() {
    let project = Project::new();
    let (mut client, run) = project.start_run("coding");
    pass_build(&mut client);
    let huge = "x".repeat(300_000);
    client.ok(
        "trw_review",
        json!({"findings": [{"category": "c", "severity": "high", "description": huge}]}),
    );
    blocked(&mut client, "review");
    client.ok("trw_build_check", json!({"command_results": [{"command_id": "tests", "exit_code": 1, "label": huge, "output": huge}]}));
    let record = project.run_file(&run, "run.yaml");
    project.write(&record, project.read(&record).replace("coding", "codng"));
    blocked(&mut client, "build_check");
}
