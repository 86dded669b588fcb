//! Pulling a database, and rolling a pull back.

use super::*;

#[test]
fn a_live_database_is_pulled_into_local_and_rolled_back_with_no_dump_in_the_project() {
    let (project, mut client) = site();
    project.commit();
    plan_and_apply(&mut client, "deploy_db_pull", at("prod"));
    assert!(project.read("../local.db") == "their rows" && exists(&project, "pulled"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    let state: Vec<_> = held_by(&project, "home/.local/state").into_values().collect();
    assert!(state.contains(&"my rows".into()) && !state.contains(&"their rows".into()));

    project.write("../local.db", "work since");
    plan_and_apply(&mut client, "deploy_rollback", at("local"));
    assert_eq!(project.read("../local.db"), "my rows");
    plan_and_apply(&mut client, "deploy_rollback", json!({"environment": "local", "backup": 2}));
    assert_eq!(project.read("../local.db"), "work since");
}

#[test]
fn after_a_failed_backup_or_dump_nothing_runs_and_the_local_database_is_intact() {
    let (project, mut client) = site();
    let mut fails_with = |outcomes: [&str; 4]| {
        let plan = plan(&mut client, "deploy_db_pull", at("prod"));
        assert_mentions(&client.fails("apply_failed", "trw_apply", plan), "Nothing was changed");
        assert_eq!(each(&last_entry(&mut client)["steps"], "outcome"), outcomes);
        assert!(project.read("../local.db") == "my rows" && !exists(&project, "pulled"));
    };
    project.write("../break-local", "");
    fails_with(["failed", "not_run", "not_run", "not_run"]);
    fs::rename(project.root.join("break-local"), project.root.join("break-dump")).unwrap();
    fails_with(["done", "failed", "not_run", "not_run"]);
    fs::remove_file(project.root.join("break-dump")).unwrap();
    project.write("../prod.db", "");
    fails_with(["done", "failed", "not_run", "not_run"]);
    client.fails("no_backup", "deploy_rollback", at("local"));
}

#[test]
fn a_dump_that_is_not_marked_read_only_counts_as_a_write_and_none_is_pulled_without_a_backup() {
    let (project, mut client) = site();
    project.set("environments.prod.commands.db_dump.read_only", "null");
    let plan = plan(&mut client, "deploy_db_pull", at("prod"));
    client.fails("stage_protected", "trw_apply", plan);
    project.set("environments.local.commands.db_dump", "null");
    assert_mentions(
        &client.fails("not_configured", "deploy_db_pull", at("prod")),
        "environments.local.commands.db_dump",
    );
}

#[test]
fn a_rollback_after_a_failed_import_backs_up_first_unless_told_to_discard() {
    let (project, mut client) = site();
    project.set(
        "environments.local.commands.db_import.run",
        "[sh, -c, 'test -e ../../mended && cat > ../../local.db']",
    );
    let pull = plan(&mut client, "deploy_db_pull", at("prod"));
    client.fails("apply_failed", "trw_apply", pull);
    project.write("../mended", "");
    project.write("../local.db", "work since");
    plan_and_apply(&mut client, "deploy_rollback", at("local"));
    project.write("../break-local", "");
    let undo = json!({"environment": "local", "backup": 2, "discard_database": true});
    assert_eq!(plan_and_apply(&mut client, "deploy_rollback", undo)["undo"], Value::Null);
    assert_eq!(project.read("../local.db"), "work since");
}
