//! A `.trw/` in the Python server's layout. `tests/real` runs the same on one that it wrote.

use std::fs;

use rusqlite::Connection;

use crate::support::*;

const DATABASE: &str = ".trw/memory/memory.db";

/// The connection stays open, so the rows are only in the write-ahead log, as after a kill.
fn python_project() -> (Project, Connection) {
    let project = Project::new();
    project.write(".trw/memory/.migrated", "");
    let database = Connection::open(project.project.join(DATABASE)).unwrap();
    let rows = "PRAGMA journal_mode = WAL;
        CREATE TABLE memories (id TEXT PRIMARY KEY, content TEXT, detail TEXT, tags TEXT, importance REAL, status TEXT, created_at TEXT);
        INSERT INTO memories VALUES
            ('L-file', 'Mail <email> first', '', '[]', 0.4, 'active', '2027-01-02T12:00:00+00:00'),
            ('L-abcd', '数据', 'one', '[\"x\"]', 0.9, 'active', '2027-01-02T12:00:00+00:00'),
            ('L-ABCD', '缓存', 'two', '[]', 0.8, 'active', '2027-01-02T12:00:00+00:00'),
            ('canary-001', 'tamper check', '', '[]', 1.0, 'active', '2027-01-02T12:00:00+00:00');";
    database.execute_batch(rows).unwrap();
    project.write_learning(
        "2027-01-02-mail.yaml",
        "id: L-file\nsummary: Mail bob@example.com first\nimpact: 0.5\nshard_id:\n",
    );
    (project, database)
}

const ALL: [&str; 3] = ["数据", "缓存", "Mail bob@example.com first"];

#[test]
fn learnings_that_only_the_database_holds_are_read_and_get_files_at_the_first_write() {
    let (project, _database) = python_project();
    let memory = || {
        files_under(&project.project.join(".trw/memory"))
            .into_iter()
            .map(|file| (fs::metadata(&file).unwrap().modified().unwrap(), file))
            .collect::<Vec<_>>()
    };
    let (untouched, files) = (memory(), files_under(&project.project.join(".trw")));
    let mut client = project.start();
    assert_eq!(recall(&mut client, "*"), ALL);
    assert_eq!(files_under(&project.project.join(".trw")), files);

    init(&mut client, "planning");
    let names: std::collections::BTreeSet<_> =
        project.learning_files().iter().map(|file| file.to_string_lossy().to_lowercase()).collect();
    assert_eq!((names.len(), recall(&mut client, "*")), (3, ALL.map(String::from).into()));
    assert_eq!(memory(), untouched);

    let written = project
        .learning_files()
        .into_iter()
        .find(|file| project.read(file).contains("缓存"))
        .unwrap();
    fs::remove_file(written).unwrap();
    fs::remove_dir_all(project.cache()).unwrap();
    assert_eq!(recall(&mut project.start(), "*"), [ALL[0], ALL[2]]);
}

#[test]
fn a_conflicted_file_is_not_replaced_by_its_redacted_row() {
    let (project, _database) = python_project();
    project.write_learning(
        "2027-01-02-mail.yaml",
        "id: L-file\n<<<<<<< HEAD\nsummary: Mail bob@example.com first\n",
    );
    let mut client = project.start();
    learn(&mut client, json!({"summary": "new", "impact": 0}));
    project.write_learning(
        "2027-01-02-mail.yaml",
        "id: L-file\nsummary: Mail bob@example.com first\n",
    );
    client.ok("trw_session_start", json!({}));
    assert_eq!(recall(&mut client, "mail"), [ALL[2]]);
}

#[test]
fn a_damaged_database_is_named_and_the_files_still_work() {
    let project = Project::new();
    project
        .write(DATABASE, "not a database, though long enough to be looked at as one".repeat(100));
    let mut client = project.start();
    learn(&mut client, json!({"summary": "walrus"}));
    let answer = client.ok("trw_recall", json!({}));
    assert_eq!(
        (each(&answer["learnings"], "summary"), each(&answer["skipped_files"], "path")),
        (vec!["walrus"], vec![DATABASE])
    );
}

#[test]
fn a_run_is_delivered_only_if_its_events_or_metrics_say_so() {
    let project = Project::new();
    for (id, more, event) in [
        ("by-event", "", "trw_deliver_complete"),
        ("by-metrics", "session_metrics: {a: 1}", "run_init"),
        ("refused", "", "phase_enter"),
    ] {
        let record = format!(
            "run_id: {id}\ntask: task\nstatus: active\nphase: deliver\ntask_type: docs\ncomplexity_class:\n{more}"
        );
        project.write(project.run_file(id, "run.yaml"), record);
        project.write(project.run_file(id, "events.jsonl"), json!({"event": event}).to_string());
    }
    project.write(
        project.run_file("refused", "review.yaml"),
        "review_id: r\ntimestamp: t\nverdict: block\nsubstantive: true",
    );
    let mut client = project.start();
    assert_eq!(
        each(&client.ok("trw_session_start", json!({}))["candidate_runs"], "run_id"),
        ["refused"]
    );
    client.ok("trw_adopt_run", json!({"run_path": "C:\\elsewhere\\.trw\\runs\\task\\refused"}));
    assert_eq!(
        client.fails("delivery_blocked", "trw_deliver", json!({}))["missing_gate"],
        "review"
    );
    client.fails("no_active_run", "trw_adopt_run", json!({"run_id": "by-metrics"}));
    client.ok("trw_adopt_run", json!({"run_id": "by-metrics", "force": true}));
    client.ok("trw_checkpoint", json!({"message": "open again"}));
    assert_mentions(
        &project.read(project.run_file("by-metrics", "run.yaml")),
        "session_metrics: {a: 1}",
    );
}

#[test]
fn a_bad_row_or_one_with_a_credential_is_named_and_costs_no_other() {
    let (project, database) = python_project();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let rows = "INSERT INTO memories (id, content, importance) VALUES ('L-leak', ?, 0.5), ('L-odd', 'odd', 1.2)";
    database.execute(rows, [&token]).unwrap();
    let (mut client, _) = project.start_run("planning");
    let answer = client.ok("trw_recall", json!({}));
    assert_eq!(each(&answer["learnings"], "summary"), ALL);
    assert_mentions(
        &answer["skipped_files"],
        "L-leak holds what looks like a GitHub token; in the row L-odd",
    );
    assert!(project.learning_files().iter().all(|file| !project.read(file).contains(&token)));
}
