//! What can go wrong between a plan and its end.

use super::*;

#[test]
fn a_change_on_either_side_or_in_the_config_refuses_the_push() {
    let (project, mut client) = site();
    let changes: [&dyn Fn(); 7] = [
        &|| project.write("site/index.php", "now"),
        &|| project.write("site/another.php", ""),
        &|| project.write("../staging/index.php", "fix"),
        &|| project.write("../staging/css/a.css", "theirs"),
        &|| project.set("environments.staging.commands.after_push.run", "[touch, ../after]"),
        &|| project.set("defaults.backup_before_push", "false"),
        &|| project.set("environments.staging.stage", "live"),
    ];
    for change in changes {
        let plan = plan(&mut client, "deploy_push", at("staging"));
        change();
        let before = held_by(&project, "staging");
        client.fails("plan_changed", "trw_apply", plan);
        assert_eq!(held_by(&project, "staging"), before);
    }
    assert!(!exists(&project, "after") && last_entry(&mut client).is_null());
}

#[test]
fn of_two_processes_that_apply_one_plan_at_once_only_one_does() {
    let (project, first) = site();
    let mut clients = [first, project.start_writer()];
    for (tool, environment) in [("deploy_push", "staging"), ("deploy_db_pull", "prod")] {
        let plans = clients.each_mut().map(|client| plan(client, tool, at(environment)));
        assert_eq!(plans[0], plans[1]);
        let calls =
            clients.each_mut().map(|client| client.start_call("trw_apply", plans[0].clone()));
        let refusals: Vec<_> = clients
            .iter_mut()
            .zip(calls)
            .filter_map(|(client, call)| client.finish(call).err())
            .collect();
        assert_eq!(
            refusals.iter().map(|refusal| &refusal["error"]["code"]).collect::<Vec<_>>(),
            ["plan_changed"]
        );
    }
    assert_eq!(
        (project.read("../after").as_str(), &last_entry(&mut clients[0])["number"]),
        ("ran\n", &json!(2))
    );
}

#[test]
fn a_failed_file_backup_ends_the_push() {
    let (project, mut client) = site();
    let plan = plan(&mut client, "deploy_push", at("staging"));
    plan_and_apply(&mut client, "trw_config_set", json!({"key": "pin_ttl_hours", "value": 2}));
    let state = files_under(&project.home.join(".local/state"))
        .into_iter()
        .find(|file| file.ends_with("label"))
        .unwrap();
    project.write(state.with_file_name("kept/2/files"), "in the way of the backup");
    let failure = client.fails("apply_failed", "trw_apply", plan);
    assert_eq!(each(&failure["steps"], "outcome"), ["failed", "not_run", "not_run"]);
    assert_eq!(
        (held_by(&project, "staging").len(), project.read("../staging/index.php").as_str()),
        (1, "old")
    );
}

#[test]
fn a_failed_last_step_says_how_to_undo_and_the_next_push_runs_it_again() {
    let (project, mut client) = site();
    project.write("../break-after", "");
    let plan = plan(&mut client, "deploy_push", at("staging"));
    let failure = client.fails("apply_failed", "trw_apply", plan);
    assert_mentions(&failure["error"]["message"], "Step 3 of 3 (run after_push in staging) failed");
    assert_mentions(&failure["error"]["next_steps"], "deploy_rollback");
    fs::remove_file(project.root.join("break-after")).unwrap();
    assert_eq!(
        each(&plan_and_apply(&mut client, "deploy_push", at("staging"))["steps"], "step"),
        ["run after_push in staging"]
    );
    plan_and_apply(&mut client, "deploy_rollback", at("staging"));
    assert_eq!(project.read("../staging/index.php"), "old");
}

#[test]
fn after_a_kill_halfway_the_log_says_where_and_rollback_works() {
    let (project, mut watcher) = site();
    for (tool, environment, undone, file, original) in [
        ("deploy_push", "staging", "staging", "../staging/index.php", "old"),
        ("deploy_db_pull", "prod", "local", "../local.db", "my rows"),
    ] {
        project.write("../hang", "");
        let mut doomed = project.start_writer();
        let plan = plan(&mut doomed, tool, at(environment));
        doomed.start(
            "tools/call",
            json!({"name": "trw_apply", "arguments": plan, "_meta": {"progressToken": 1}}),
        );
        while !text(&doomed.wait_for("notifications/progress")["params"]["message"])
            .starts_with("step 3")
        {}
        assert_mentions(&doomed.wait_for("notifications/progress"), " s)");
        doomed.ok("trw_status", json!({}));
        assert_eq!(last_entry(&mut watcher)["outcome"], "running");
        doomed.kill();

        let entry = last_entry(&mut watcher);
        assert_eq!(
            (&entry["outcome"], &each(&entry["steps"], "outcome")[..3]),
            (&json!("interrupted"), &["done", "done", "interrupted"][..])
        );
        assert_ne!(project.read(file), original);
        assert!(held_by(&project, "home/.local/state").values().all(|kept| kept != "their rows"));
        fs::remove_file(project.root.join("hang")).unwrap();
        plan_and_apply(&mut watcher, "deploy_rollback", at(undone));
        assert_eq!(project.read(file), original);
    }
}

#[test]
fn a_command_that_hangs_is_stopped_at_its_limit() {
    let (project, mut client) = site();
    project.set("environments.staging.commands.after_push.timeout_seconds", "0.2");
    project.write("../hang", "");
    let plan = plan(&mut client, "deploy_push", at("staging"));
    assert_mentions(&client.fails("apply_failed", "trw_apply", plan), "limit of 0.2 s");
}

#[test]
fn a_host_that_could_pass_for_an_option_is_a_fault_of_the_config() {
    for ssh in
        ["-oProxyCommand=touch", "deploy@-oProxyCommand", "host name", "host;id", "host:/srv", "~"]
    {
        let project = Project::with_config(&format!(
            "environments:\n  staging:\n    stage: build\n    path: /srv\n    ssh: {ssh}\n"
        ));
        project.trust();
        let mut client = project.start_writer();
        assert_mentions(
            &client.ok("trw_status", json!({}))["config_problems"],
            "ssh: expected user@host",
        );
        client.fails("tool_not_in_surface", "deploy_push", at("staging"));
    }
}

#[test]
fn odd_file_names_stay_text() {
    let (project, mut client) = site();
    for name in ["two words", "it's \"quoted\"", "line\nbreak", "$(touch pwned)", "-rf", "\x1b[2J"]
    {
        project.write(format!("site/{name}/{name}"), name);
    }
    let printed =
        succeed(project.trw().args(["call", "deploy_push", "--environment=staging", "--dry-run"]));
    assert!(
        printed.contains("+ line\\nbreak/line\\nbreak\n") && !printed.contains('\x1b'),
        "{printed}"
    );
    plan_and_apply(&mut client, "deploy_push", at("staging"));
    assert_eq!(held_by(&project, "staging"), held_by(&project, "project/site"));
}
