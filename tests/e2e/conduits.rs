//! `trw-mcp check` and `trw-mcp shell`.

use crate::support::*;

#[test]
fn a_check_forwards_its_output_and_status_and_is_recorded_as_observed() {
    let project = Project::new();
    let check =
        |script: &str| project.trw().args(["check", "--", "sh", "-c", script]).output().unwrap();
    assert_mentions(&refused(project.trw().args(["check", "--", "touch", "ran"])), "No run");
    assert!(!project.project.join("ran").exists());
    let (mut client, run) = project.start_run("coding");
    let mut gate = || {
        let status = client.ok("trw_status", json!({}));
        (
            status["build_gate_ready"] == true,
            text(&status["evidence"]["build"]).to_owned(),
            status["blockers"].to_string(),
        )
    };

    let failed = check("echo 1 failed; exit 7 # TOKEN=hunter2");
    assert_eq!((failed.status.code(), &failed.stdout[..]), (Some(7), &b"1 failed\n"[..]));
    assert_mentions(&gate().2, "`sh` ended with exit status: 7");
    assert!(!project.read(project.run_file(&run, "evidence.jsonl")).contains("hunter2"));
    assert_eq!(check("kill -TERM $$").status.code(), Some(143));
    assert!(check("true").status.success());
    assert_eq!(gate(), (true, "observed".into(), "[]".into()));
    assert_eq!(
        project.trw().args(["check", "--", "no-such-program"]).output().unwrap().status.code(),
        Some(127)
    );
    assert!(gate().0);

    assert_mentions(
        &String::from_utf8_lossy(&check("echo edited >> src/ledger.py").stderr),
        "stale already",
    );
    assert_mentions(&gate().2, "src/ledger.py");
    pass_build(&mut client);
    assert_eq!(client.ok("trw_status", json!({}))["evidence"], json!({"build": "reported"}));
}

#[test]
fn a_shell_opens_in_the_environments_folder_at_any_stage() {
    let project = Project::with_config("environments: {prod: {path: ../prod}}");
    project.write("../prod/marker", "here");
    project.write("typed", "cat marker; exit 5");
    project.trust();
    let typed = std::fs::File::open(project.project.join("typed")).unwrap();
    let output = project
        .trw()
        .env("SHELL", "/bin/sh")
        .args(["shell", "prod"])
        .stdin(typed)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(5), &b"here"[..]));
    assert_eq!(succeed(project.trw().args(["shell", "prod", "--", "echo", "$(id)"])), "$(id)\n");
    assert_mentions(&refused(project.trw().args(["shell", "prd"])), "local, prod");
}
