//! `tools`, `runs` and `gc`.

use crate::support::*;

fn report(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&succeed(project.trw().args(arguments).arg("--json"))).unwrap()
}

#[test]
fn tools_shows_what_a_client_is_really_sent() {
    let project =
        Project::with_config("task_packs: {audit: [run_maintenance]}\ndeny_tools: [trw_review]");
    let mut client = project.start();
    let rows = report(&project, &["tools"]);
    assert_eq!(rows.as_array().unwrap().len(), 11);
    for row in rows.as_array().unwrap() {
        row["task_type"].as_str().map(|task_type| init(&mut client, task_type));
        assert_eq!(row["bytes"], json!({"tools": client.tools()}).to_string().len());
        assert_eq!(row["tools"], json!(client.tool_names()));
    }
    assert_mentions(
        &succeed(project.trw().arg("tools")),
        "+ trw_heartbeat, trw_pre_compact_checkpoint",
    );
}

#[test]
fn runs_lists_them_and_shows_a_timeline_that_cannot_redraw_the_terminal() {
    let project = Project::new();
    let (mut client, run) = project.start_run("planning");
    client.ok("trw_checkpoint", json!({"message": "half\u{1b}[2Jway"}));
    assert_eq!(report(&project, &["runs"])[0]["live"], true);
    client.ok("trw_deliver", json!({}));
    assert_mentions(&succeed(project.trw().arg("runs")), &format!("{run}  planning  delivered"));
    assert_eq!(
        each(&report(&project, &["runs", &run])["events"], "event"),
        ["run_init", "checkpoint", "trw_deliver_complete"]
    );
    assert_mentions(&succeed(project.trw().args(["runs", &run])), "message=half [2Jway");
    assert_mentions(&refused(project.trw().args(["runs", "nope"])), "no run nope");
}

#[test]
fn gc_abandons_stale_runs_and_clears_dead_caches_and_nothing_else() {
    let project = Project::new();
    let mut owner = project.start_with_env("TRW_SESSION_ID", "gone");
    let stale = init(&mut owner, "planning");
    owner.ok("trw_recall", json!({}));
    owner.kill();
    let protected =
        project.start().ok(
            "trw_init",
            json!({"task_name": "task", "task_type": "planning", "protected": true}),
        )["run_id"]
            .take();
    let ((_holder, live), recent) =
        (project.start_run("planning"), project.start_run("planning").1);
    for run in [&stale, text(&protected), &live] {
        project.write(
            project.run_file(run, "events.jsonl"),
            "{\"ts\": \"2020-01-01T00:00:00+00:00\", \"event\": \"run_init\"}\n",
        );
    }
    let other = project.root.join("other");
    project.write(other.join(".trw/config.yaml"), "");
    project.start_with_env("TRW_PROJECT_ROOT", &other).ok("trw_recall", json!({}));
    std::fs::remove_dir_all(other).unwrap();
    let caches = || {
        ["workspaces", "compiled"]
            .map(|folder| project.cache().join(folder).read_dir().unwrap().count())
    };
    let (before, [workspaces, compiled]) = (project.contents(), caches());

    assert_mentions(
        &succeed(project.trw().args(["gc", "--dry-run"])),
        &format!("Would abandon {stale}"),
    );
    assert_eq!((project.contents(), caches()), (before.clone(), [workspaces, compiled]));
    succeed(project.trw().arg("gc"));
    assert_eq!(caches(), [workspaces - 1, compiled]);
    let changed: Vec<_> = before
        .into_iter()
        .filter(|(path, content)| project.read(path) != *content)
        .map(|(path, _)| project.project.join(path))
        .collect();
    assert_eq!(changed, [project.run_file(&stale, "run.yaml")]);
    let offered = project.start().ok("trw_session_start", json!({}))["candidate_runs"].to_string();
    assert!(offered.contains(&recent) && !offered.contains(&stale));

    let mut owner = project.start_with_env("TRW_SESSION_ID", "gone");
    owner.ok("trw_checkpoint", json!({"message": "back again"}));
    assert_eq!(owner.ok("trw_status", json!({}))["status"], "active");
}
