//! `make test-real`: a project and a transcript that the Python server 0.62.0 wrote.
//! `TRW_SAMPLES` names the folder that holds `project-0.62/` and `transcript-0.62.jsonl`.

mod cwtools;
mod deploy;
mod install;
mod registry;
mod scaffolds;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch, succeed};

const BINARY: &str = env!("CARGO_BIN_EXE_trw-mcp");
const UNFINISHED: &str = "20270102T125216Z-39bf8f61";

fn samples() -> PathBuf {
    std::env::var_os("TRW_SAMPLES").expect("TRW_SAMPLES is not set; run `make test-real`").into()
}

fn sample_project() -> Scratch {
    let scratch = Scratch::default();
    succeed(scratch.command("cp").arg("-R").arg(samples().join("project-0.62/.trw")).arg("."));
    succeed(scratch.command("chmod").args(["-R", "u+w", ".trw"]));
    scratch.commit();
    scratch
}

fn start(scratch: &Scratch, session: &str) -> Client {
    let mut command = scratch.command(BINARY);
    command.env("TRW_CONFIG_STRICT", "1").env("TRW_SESSION_ID", session);
    Client::connect(command, Link::Sockets)
}

fn everything(scratch: &Scratch) -> Vec<Value> {
    let all = json!({"query": "*", "compact": false, "max_results": 0, "token_budget": 100_000});
    serde_json::from_value(start(scratch, "new").ok("trw_recall", all)["learnings"].take()).unwrap()
}

#[test]
fn the_sample_project_opens_whole_and_reading_changes_nothing() {
    let scratch = sample_project();
    let learnings = everything(&scratch);
    assert_eq!(learnings.len(), 25);
    // The database has 0.6667 for this one.
    assert!(
        learnings.iter().any(|one| one["id"] == "L-X8hw" && one["impact"].as_f64() > Some(0.76))
    );
    let mut client = start(&scratch, "new");
    let answer = client.ok("trw_session_start", json!({}));
    assert_eq!(
        (answer["candidate_runs"].as_array().unwrap().len(), &answer["config_problems"]),
        (1, &json!([]))
    );
    for (run, status, checkpoint) in [
        (UNFINISHED, "active", "Next: deduplicate on provider reference"),
        ("20270102T125158Z-f499d4f2", "delivered", "delivery"),
        ("20270102T125208Z-8a1bfcc9", "delivered", "delivery"),
    ] {
        let report = client.ok("trw_status", json!({"run_id": run}));
        assert_eq!(
            (&report["status"], &report["last_checkpoint"]["message"]),
            (&json!(status), &json!(checkpoint))
        );
    }
    assert_eq!(start(&scratch, "session-rca-2").ok("trw_status", json!({}))["run_id"], UNFINISHED);
    assert_eq!(
        start(&scratch, "session-coding").ok("trw_status", json!({}))["run_id"],
        Value::Null
    );
    assert_eq!(scratch.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn with_its_files_gone_the_database_gives_every_learning_and_stays_as_it_was() {
    let scratch = sample_project();
    let texts = |scratch| {
        let learnings = everything(scratch).into_iter();
        let mut texts: Vec<_> = learnings
            .map(|one| {
                json!([
                    one["id"],
                    one["summary"],
                    one["detail"],
                    one["tags"],
                    one["type"],
                    one["created"]
                ])
                .to_string()
            })
            .collect();
        texts.sort();
        texts
    };
    let expected = texts(&scratch);
    fs::remove_dir_all(scratch.project.join(".trw/learnings/entries")).unwrap();
    assert_eq!(texts(&scratch), expected);
    start(&scratch, "new").ok("trw_adopt_run", json!({"run_id": UNFINISHED}));
    assert_eq!(scratch.git(&["status", "--porcelain", "--ignored", ".trw/memory"]), "");
    fs::remove_dir_all(scratch.project.join(".trw/memory")).unwrap();
    assert_eq!(texts(&scratch), expected);
}

#[test]
fn each_request_of_the_transcript_works() {
    let scratch = sample_project();
    let mut client = start(&scratch, "replay");
    let transcript = fs::read_to_string(samples().join("transcript-0.62.jsonl")).unwrap();
    assert_eq!(transcript.lines().count(), 16);
    for line in transcript.lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let (tool, theirs) =
            (entry["request"]["name"].as_str().unwrap(), &entry["structuredContent"]);
        // The transcript made this call inside a research run, whose opening it leaves out.
        if tool == "trw_learn_update" {
            client.ok("trw_init", json!({"task_name": "survey", "task_type": "research"}));
        }
        let outcome = client.call(tool, entry["request"]["arguments"].clone());
        assert_eq!(outcome.is_err(), entry["case"] == "blocked", "{tool}: {outcome:?}");
        let (Ok(ours) | Err(ours)) = outcome;
        let compared = [
            "success",
            "task_type",
            "complexity_class",
            "tests_passed",
            "static_checks_clean",
            "failures",
            "verdict",
            "warning_count",
            "missing_gate",
            "build_gate_ready",
            "deliver_gate_summary",
            "total_matches",
            "granted",
            "adopted_run_id",
        ];
        let is_compared = |key: &&str| {
            theirs.get(key).is_some() && (tool, *key) != ("trw_deliver", "warning_count")
        };
        for key in compared.into_iter().filter(is_compared) {
            assert_eq!(ours[key], theirs[key], "{key} of {tool}");
        }
    }
}

#[test]
fn the_python_servers_own_exports_import_once() {
    let peer = std::env::var_os("TRW_PEER").expect("TRW_PEER is not set; run `make test-real`");
    let from = sample_project();
    for format in ["json", "csv"] {
        let (file, to) = (from.root.join(format), Scratch::default());
        succeed(
            from.command(&peer)
                .env("TRW_OFFLINE", "1")
                .args(["export", "--scope=learnings", "--format", format, "--output"])
                .arg(&file),
        );
        let import =
            |scratch: &Scratch| succeed(scratch.command(BINARY).arg("import-learnings").arg(&file));
        assert!(import(&to).starts_with("Added 25;"));
        assert!(import(&to).starts_with("Added 0; 25 already here"));
        assert!(import(&sample_project()).starts_with("Added 0; 25 already here"));
        assert!(format == "csv" || everything(&to) == everything(&sample_project()));
    }
}
