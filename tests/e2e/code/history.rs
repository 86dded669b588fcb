//! The capability `history`.

use std::os::unix::fs::PermissionsExt;

use super::*;

fn write_script(project: &Project, name: &str, body: &str) -> String {
    let path = project.root.join(name);
    project.write(&path, format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    path.display().to_string()
}

#[test]
fn a_repositorys_config_runs_no_program_and_changes_no_answer() {
    let project = Project::new();
    commit(&project, "Start", &[(".gitattributes", "*.py diff=x filter=a=b\n")]);
    commit(&project, "Fix it", &[("src/ledger.py", "def total():\n    return 1\n")]);
    project.write("src/ledger.py", "def total():\n    return 2\n");
    let ask = || {
        let mut client = with_all_tools(&project);
        ["trw_codebase_risk_report", "trw_entity_risk_map"].map(|tool| client.ok(tool, json!({})))
    };
    let (plain, mark) = (ask(), project.root.join("ran"));
    let script = write_script(&project, "mark", &format!("touch {}; cat", mark.display()));
    let programs = "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv \
                    filter.a=b.clean gpg.program";
    programs.split_whitespace().for_each(|key| _ = project.git(&["config", key, &script]));
    let switches =
        "log.showSignature log.follow diff.noprefix filter.a=b.required log.abbrevCommit";
    switches.split(' ').for_each(|key| _ = project.git(&["config", key, "true"]));
    project.git(&["config", "color.ui", "always"]);
    assert_eq!(ask(), plain);
    assert!(!mark.exists());
    project.git(&["-c", "core.fsmonitor=false", "diff-index", "--patch", "HEAD"]);
    assert!(mark.exists(), "plain git does run it");
}

#[test]
fn a_hidden_files_commits_are_not_given() {
    let project = Project::new();
    commit(&project, "Start", &[]);
    for n in ["1", "2", "3"] {
        commit(&project, "Rotate", &[(".env", n), ("notes.md", n)]);
    }
    commit(&project, "Rotate again", &[(".env", "4")]);
    let mut client = with_all_tools(&project);
    assert_eq!(client.ok("trw_codebase_risk_report", json!({}))["commits_read"], 4);
    let hint = client.ok("trw_before_edit_hint", json!({"file_path": ".env"}));
    assert_eq!(hint["changes_with"], json!([]));
}

#[test]
fn a_workspace_inside_a_repository_sees_only_its_own_part() {
    let project = Project::new();
    commit(&project, "Fix both", &[("app/a \"b\" é.py", "x = 1\n")]);
    commit(&project, "Fix the ledger", &[("src/ledger.py", "x = 1\n")]);
    let mut client = project.start_with(|command| {
        command.args(["--tool-resolution-mode", "all", "--workspace", "app"]);
    });
    let report = client.ok("trw_codebase_risk_report", json!({}));
    assert_eq!(
        json!([report["commits_read"], report["files"][0]["path"], report["files"][0]["fixes"]]),
        json!([1, "a \"b\" é.py", 1])
    );
}

#[test]
fn a_git_that_hangs_is_ended_at_the_deadline() {
    let project = Project::with_config(
        "tool_resolution_mode: all\npacks: {code_risk: {limits: {timeout_seconds: 1}}}",
    );
    let pid = project.root.join("pid");
    let hang =
        format!("case $* in *rev-parse*) echo $$ > {}; exec /bin/sleep 60; esac", pid.display());
    write_script(&project, "bin/git", &hang);
    let mut client = project.start_with_env("PATH", project.root.join("bin"));
    client.fails("limit_exceeded", "trw_codebase_risk_report", json!({}));
    let mut probe = project.command("sh");
    probe.args(["-c", &format!("kill -0 {}", project.read(pid).trim())]);
    client.eventually("git has ended", |_| !probe.output().unwrap().status.success());
}
