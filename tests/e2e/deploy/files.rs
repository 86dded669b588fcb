//! Pushing, and rolling a push back.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn a_push_sends_what_differs_leaves_out_what_it_must_and_rolls_back_whole() {
    let (project, mut client) = site();
    assert_eq!(pack_tools(&mut client).len(), 1 + 2 + 7 + 2);
    for path in [
        "site/.env",
        "site/debug.log",
        "site/uploads/a.jpg",
        "site/.git/config",
        "site/.trw/x",
        "site/keys/site.pem",
    ] {
        project.write(path, "stays here");
    }
    project.link("site/passwd", "/etc/passwd");
    project.link("site/home.php", "index.php");
    for path in [
        "../staging/old/page.php",
        "../staging/uploads/b.jpg",
        "../staging/.env",
        "../staging/passwd",
    ] {
        project.write(path, "theirs");
    }
    fs::set_permissions(
        project.root.join("staging/old/page.php"),
        fs::Permissions::from_mode(0o660),
    )
    .unwrap();
    fs::set_permissions(project.root.join("staging/old"), fs::Permissions::from_mode(0o700))
        .unwrap();
    let before = held_by(&project, "staging");

    let status = client.ok("deploy_status", at("staging"));
    assert_eq!(
        (each(&status["files"], "path"), &status["last_push"]),
        (vec!["index.php", "css/a.css", "home.php", "old/page.php"], &Value::Null)
    );
    let coverage = client.ok("deploy_coverage", at("staging"));
    assert_eq!(
        each(&coverage["left_out"], "path"),
        [".env", ".git/", ".trw/", "debug.log", "keys/site.pem", "passwd", "uploads/"]
    );
    assert_eq!(coverage["left_out"][3]["why"], "exclude has *.log");
    assert_mentions(
        &coverage["environments"][0]["db_pull"],
        "environments.staging.commands.db_dump",
    );

    let planned = client.ok("deploy_push", json!({"environment": "staging", "delete": true}));
    assert_eq!(each(&planned["envelope"]["steps"], "step"), ["backup", "copy_files", "run"]);
    assert_eq!(held_by(&project, "staging"), before);
    client.ok("trw_apply", json!({"plan": planned["plan"]}));
    assert_eq!(
        Vec::from_iter(held_by(&project, "staging").into_keys()),
        [".env", "css/a.css", "home.php", "index.php", "passwd", "uploads/b.jpg"]
    );
    assert_eq!(
        [
            project.read("../staging/home.php"),
            project.read("../staging/.env"),
            project.read("../after")
        ],
        ["new", "theirs", "ran\n"]
    );
    assert!(project.root.join("staging/home.php").is_symlink() && !exists(&project, "staging/old"));
    let status = client.ok("deploy_status", at("staging"));
    assert_eq!((&status["in_sync"], &status["last_push"]["door"]), (&json!(true), &json!("mcp")));
    assert_eq!(client.ok("deploy_push", at("staging"))["plan"], Value::Null);

    // What was pushed by mistake is excluded first, and must come back all the same.
    project.set("environments.staging.exclude", "[uploads/, index.php]");
    plan_and_apply(&mut client, "deploy_rollback", at("staging"));
    assert_eq!(held_by(&project, "staging"), before);
    assert!(!exists(&project, "staging/css"));
    assert_eq!(
        project.root.join("staging/old/page.php").metadata().unwrap().permissions().mode() & 0o777,
        0o660
    );
    assert_eq!(
        project.root.join("staging/old").metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );
    client.fails("no_backup", "deploy_rollback", at("staging"));
}

#[test]
fn each_rollback_goes_a_push_further_back_and_can_itself_be_undone() {
    let (project, mut client) = site();
    // Of one size, and within one second.
    for version in ["one", "two"] {
        project.write("site/index.php", version);
        plan_and_apply(&mut client, "deploy_push", at("staging"));
    }
    project.write("../staging/index.php", "hotfix");
    let mut roll_back = |backup: Option<u64>| {
        plan_and_apply(
            &mut client,
            "deploy_rollback",
            json!({"environment": "staging", "backup": backup}),
        );
        project.read("../staging/index.php")
    };
    assert_eq!([None, Some(3), None, None].map(&mut roll_back), ["one", "hotfix", "one", "old"]);
}

#[test]
fn a_push_without_a_backup_is_not_rolled_back_to_an_older_one() {
    let (project, mut client) = site();
    plan_and_apply(&mut client, "deploy_push", at("staging"));
    project.set("defaults.backup_before_push", "false");
    project.write("site/index.php", "newer");
    assert_eq!(
        plan_and_apply(&mut client, "deploy_push", at("staging"))["steps"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_mentions(&client.fails("no_backup", "deploy_rollback", at("staging")), "Entry 2");
}

#[test]
fn the_ten_newest_backups_are_kept_and_rolling_back_uses_none_up() {
    let (project, mut client) = site();
    for version in 0..11 {
        project.write("site/index.php", version.to_string());
        plan_and_apply(&mut client, "deploy_push", at("staging"));
    }
    client.fails("no_backup", "deploy_rollback", json!({"environment": "staging", "backup": 1}));
    plan_and_apply(&mut client, "deploy_rollback", json!({"environment": "staging", "backup": 2}));
    assert_eq!(project.read("../staging/index.php"), "0");
    plan_and_apply(&mut client, "deploy_rollback", json!({"environment": "staging", "backup": 12}));
    for version in (0..10).rev() {
        plan_and_apply(&mut client, "deploy_rollback", at("staging"));
        assert_eq!(project.read("../staging/index.php"), version.to_string());
    }
}

#[test]
fn every_stage_but_build_is_refused_and_the_printed_command_works_for_a_person() {
    let (project, mut client) = site();
    project.installed();
    for stage in ["launch", "live", "handover", "null"] {
        project.set("environments.prod.stage", stage);
        project.write("site/index.php", stage);
        let before = held_by(&project, "prod");
        let plan = plan(&mut client, "deploy_push", at("prod"));
        let refusal = client.fails("stage_protected", "trw_apply", plan);
        let mut person = project.command("/bin/sh");
        person.env("PATH", project.root.join("bin")).current_dir(&project.home).arg("-c");
        let line = text(&refusal["command"]);
        assert_eq!(
            project
                .command("/bin/sh")
                .env("PATH", project.root.join("bin"))
                .args(["-c", line])
                .output()
                .unwrap()
                .status
                .code(),
            Some(4)
        );
        assert_eq!(held_by(&project, "prod"), before);
        assert_mentions(&succeed(person.arg(format!("{line} --yes"))), "+ index.php");
        assert_eq!(project.read("../prod/index.php"), stage);
        assert_eq!(last_entry(&mut client)["door"], "command_line");
    }
    let plan = plan(&mut client, "deploy_rollback", at("prod"));
    client.fails("stage_protected", "trw_apply", plan);
}

#[test]
fn a_site_inside_another_and_a_link_to_another_are_not_written_through() {
    let (project, mut client) = site();
    project.set("environments.inner", "{stage: live, path: ../staging/shop}");
    project.write("../staging/shop/cart.php", "live");
    project.write("site/shop/cart.php", "mine");
    project.link("../staging/css", "../prod");
    assert_mentions(&client.fails("invalid_arguments", "deploy_push", at("staging")), "in the way");
    plan_and_apply(&mut client, "deploy_push", json!({"environment": "staging", "delete": true}));
    assert_eq!(
        (project.read("../staging/shop/cart.php").as_str(), held_by(&project, "prod").len()),
        ("live", 1)
    );
    assert_eq!(project.read("../staging/css/a.css"), "a");
    plan_and_apply(&mut client, "deploy_rollback", at("staging"));
    assert!(project.root.join("staging/css").is_symlink());

    fs::remove_dir_all(project.project.join("site")).unwrap();
    project.link("site", "../prod");
    assert_mentions(
        &client.fails("invalid_arguments", "deploy_push", at("staging")),
        "through a link",
    );
}

#[test]
fn a_large_plan_stays_under_10_kb_and_can_be_seen_whole() {
    let (project, mut client) = site();
    (0..1500).for_each(|n| {
        project.write(format!("site/a-rather-long-folder-name/{n:04}.html"), n.to_string())
    });
    let planned = client.ok("deploy_push", at("staging"));
    assert!(planned.to_string().len() < 10_000 && planned["counts"]["added"] == 1501);
    let uri = format!("trw://plans/{}", text(&planned["plan"]));
    assert_mentions(&planned["envelope"]["abridged"], &uri);
    let whole =
        client.request("resources/read", json!({"uri": uri}))["result"]["contents"][0]["text"]
            .take();
    assert_eq!(
        serde_json::from_str::<Value>(text(&whole)).unwrap()["steps"][1]["files"]
            .as_array()
            .unwrap()
            .len(),
        1502
    );
    let printed = succeed(project.trw().args([
        "call",
        "deploy_push",
        "--environment",
        "staging",
        "--dry-run",
    ]));
    assert_eq!(printed.lines().filter(|line| line.trim_start().starts_with("+ ")).count(), 1502);
    let (mut offset, mut seen) = (json!(0), 0);
    while !offset.is_null() {
        let mut page =
            client.ok("deploy_status", json!({"environment": "staging", "offset": offset}));
        assert!(page.to_string().len() < 10_000);
        (seen, offset) =
            (seen + page["files"].as_array().unwrap().len(), page["next_offset"].take());
    }
    assert_eq!(seen, 1502);
}

#[test]
fn a_clones_environments_do_nothing_until_trusted() {
    let project = Project::with_config(CONFIG);
    project.write("site/index.php", "new");
    let mut client = project.start_writer();
    for tool in ["deploy_doctor", "deploy_status", "deploy_push", "deploy_db_pull"] {
        client.fails("untrusted", tool, at("staging"));
    }
    assert_mentions(&refused(project.trw().args(["shell", "staging"])), "trw-mcp trust");
    project.set("pin_ttl_hours", "1");
    client.fails("untrusted", "deploy_doctor", json!({}));
    assert_mentions(&project.trust(), "echo ran >> ../after");
    project.set("environments.staging.commands.after_pusj.run", "[no-such-program]");
    let staging = client.ok("deploy_doctor", at("staging"))["environments"][0].take();
    assert_eq!(staging["problems"], json!(["after_pusj: no-such-program is not found"]));
    assert_mentions(&staging["notes"], "No deploy tool runs after_pusj");
    project.configure(&CONFIG.replace("stage: live", "stage: build"));
    client.fails("untrusted", "deploy_push", at("prod"));
}

#[test]
fn a_rollback_leaves_a_folder_that_has_become_another_environment_and_runs_are_never_pushed() {
    let (project, mut client) = site();
    project.set("runs_root", "site/runs");
    init(&mut client, "deploy");
    plan_and_apply(&mut client, "deploy_push", at("staging"));
    project.set("environments.styles", "{stage: live, path: ../staging/css}");
    plan_and_apply(&mut client, "deploy_rollback", at("staging"));
    assert_eq!(Vec::from_iter(held_by(&project, "staging").into_values()), ["a", "old"]);
    assert!(
        exists(&project, "project/site/runs")
            && !held_by(&project, "home/.local/state")
                .values()
                .any(|kept| kept.contains("run.yaml"))
    );
}

#[test]
fn a_rollback_whose_last_command_failed_is_finished_and_goes_no_further_back() {
    let (project, mut client) = site();
    project.set("environments.staging.commands.after_rollback.run", "[test, -e, ../mended]");
    for version in ["one", "two"] {
        project.write("site/index.php", version);
        plan_and_apply(&mut client, "deploy_push", at("staging"));
    }
    let plan = plan(&mut client, "deploy_rollback", at("staging"));
    assert_mentions(
        &client.fails("apply_failed", "trw_apply", plan)["error"]["next_steps"],
        r#"\"backup\": 3}"#,
    );
    project.write("../mended", "");
    for expected in ["one", "old"] {
        plan_and_apply(&mut client, "deploy_rollback", at("staging"));
        assert_eq!(project.read("../staging/index.php"), expected);
    }
}

#[test]
fn a_file_renamed_in_case_alone_needs_delete() {
    let (project, mut client) = site();
    project.write("../staging/css/A.css", "theirs");
    let refusal = client.call("deploy_push", at("staging")).unwrap_err();
    assert_mentions(&refusal, "differs only in case");
    plan_and_apply(&mut client, "deploy_push", json!({"environment": "staging", "delete": true}));
    assert_eq!(held_by(&project, "staging"), held_by(&project, "project/site"));
    plan_and_apply(&mut client, "deploy_rollback", at("staging"));
    assert_eq!(project.read("../staging/css/A.css"), "theirs");
}
