//! Memory under other writers, kills, a full disk and lost caches.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use crate::support::*;

fn everything(client: &mut Client) -> BTreeSet<String> {
    recall_with(client, json!({"query": "*", "max_results": 0, "token_budget": 1_000_000}))
        .into_iter()
        .collect()
}

#[test]
fn eight_writers_killed_at_random_lose_no_acknowledged_write() {
    let project = Project::new();
    let write_until_killed = |writer: u64| {
        let mut random = fastrand::Rng::with_seed(writer);
        let (mut learned, mut noted) = (Vec::new(), Vec::new());
        for life in 0..4 {
            let mut client = project.start_with_env("TRW_SESSION_ID", writer.to_string());
            if life == 0 {
                client
                    .start_call("trw_init", json!({"task_name": "task", "task_type": "planning"}));
            }
            let texts = (0..20).map(|n| format!("writer {writer} life {life} step {n}"));
            let sent = texts.map(|text| {
                (
                    client.start_call("trw_learn", json!({"summary": text})),
                    client.start_call("trw_checkpoint", json!({"message": text})),
                    text,
                )
            });
            let sent: Vec<_> = sent.collect();
            let awaited = sent[random.usize(..15)].0;
            while !client.has_reply(awaited) {
                assert!(client.read());
            }
            std::thread::sleep(Duration::from_micros(random.u64(..5000)));
            client.kill();
            client.wait_for_exit();
            for (learning, checkpoint, text) in sent {
                if client.has_reply(learning) {
                    client.finish(learning).unwrap();
                    learned.push(text.clone());
                }
                if client.has_reply(checkpoint) {
                    noted.push((client.finish(checkpoint).unwrap()["run_id"].take(), text));
                }
            }
        }
        (learned, noted)
    };
    let acknowledged: Vec<_> = std::thread::scope(|scope| {
        let writers: Vec<_> =
            (0..8).map(|writer| scope.spawn(move || write_until_killed(writer))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    let mut client = project.start();
    let stored = everything(&mut client);
    assert_eq!(client.ok("trw_recall", json!({}))["skipped_files"], Value::Null);
    assert_eq!(stored.len(), project.learning_files().len());
    for (learned, noted) in acknowledged {
        assert!(learned.len() >= 4 && learned.iter().all(|summary| stored.contains(summary)));
        for (run, message) in noted {
            assert_mentions(
                &project.read(project.run_file(text(&run), "checkpoints.jsonl")),
                &format!("\"{message}\"}}\n"),
            );
        }
    }
}

#[test]
fn processes_that_learn_one_thing_at_once_make_one_file() {
    let project = Project::new();
    let mut clients: Vec<_> = (0..8).map(|_| project.start()).collect();
    let calls: Vec<_> = clients
        .iter_mut()
        .map(|client| client.start_call("trw_learn", json!({"summary": "the same"})))
        .collect();
    for (client, call) in clients.iter_mut().zip(calls) {
        client.finish(call).unwrap();
    }
    let [file] = project.learning_files().try_into().unwrap();
    assert_mentions(&project.read(file), "recurrence: 8");
}

#[test]
fn a_disk_that_takes_no_more_gives_an_error_and_damages_nothing() {
    let project = Project::new();
    let (mut client, run) = project.start_run("planning");
    let long = json!({"summary": "kept", "detail": "long ".repeat(1000)});
    learn(&mut client, long.clone());
    client.ok("trw_checkpoint", json!({"message": "kept"}));
    client.kill();
    let state = || {
        files_under(&project.project.join(".trw"))
            .into_iter()
            .map(|file| (fs::read(&file).unwrap(), file))
            .filter(|(bytes, _)| !bytes.is_empty())
            .collect::<Vec<_>>()
    };
    let before = state();

    // No file can grow beyond one block, so each write fails halfway.
    let mut command: Command = project.command("sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" --quiet", BINARY]);
    let mut client = Client::connect(command, Link::Sockets);
    client.fails(
        "storage_failed",
        "trw_learn",
        json!({"summary": "lost", "detail": "long ".repeat(1000)}),
    );
    client.fails("storage_failed", "trw_learn", long);
    client.fails(
        "storage_failed",
        "trw_checkpoint",
        json!({"message": "long ".repeat(1000), "run_id": run}),
    );
    assert_eq!(recall(&mut client, "long"), ["kept"]);
    project.write("../backup.json", "the last export");
    refused(project.command("sh").args([
        "-c",
        "trap '' XFSZ; ulimit -f 1; exec \"$0\" export -o ../backup.json",
        BINARY,
    ]));
    assert_eq!(project.read("../backup.json"), "the last export");
    assert!(before == state());
    assert_eq!(recall(&mut project.start(), "long"), ["kept"]);
}

#[test]
fn an_editor_a_deletion_and_a_branch_switch_are_seen() {
    let project = Project::new();
    project.commit();
    let (mut starting, mut recalling) =
        (project.start(), project.start_with_env("XDG_CACHE_HOME", project.root.join("own")));
    let mut expect = |summaries: &[&str]| {
        assert_eq!(
            each(&starting.ok("trw_session_start", json!({}))["learnings"], "summary"),
            summaries
        );
        recalling.eventually("recall saw the change", |client| recall(client, "*") == summaries);
    };
    expect(&[]);
    project.git(&["switch", "--quiet", "--create", "learned"]);
    for word in ["walrus", "badger", "turtle"] {
        project.write_learning("a.yaml", format!("id: L-a\nsummary: {word}"));
        expect(&[word]);
    }
    project.commit();
    for _ in 0..2 {
        project.git(&["switch", "--quiet", "main"]);
        project.git(&["switch", "--quiet", "learned"]);
        project.write_learning("a.yaml", "id: L-a\nsummary: edited");
        expect(&["edited"]);
        project.git(&["switch", "--quiet", "--discard-changes", "main"]);
        expect(&[]);
        project.git(&["switch", "--quiet", "learned"]);
        expect(&["turtle"]);
    }
    // Moving a folder above tells the watch nothing.
    fs::rename(project.project.join(".trw/learnings"), project.root.join("away")).unwrap();
    project.write_learning("b.yml", "id: L-b\nsummary: other");
    expect(&["other"]);
    fs::remove_file(project.project.join(ENTRIES).join("b.yml")).unwrap();
    expect(&[]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_skipped_and_left_untouched() {
    let project = Project::new();
    let mut client = project.start();
    learn(&mut client, json!({"summary": "sound walrus"}));
    let cases = [
        (
            "id: L-a\n<<<<<<< HEAD\nsummary: walrus\n=======\nsummary: two\n>>>>>>> theirs\n",
            "conflict marker at line 2",
        ),
        ("id: L-a\nsummary: walrus: and: more\n", "line 2"),
        ("id: L-a\nsummary: walrus\nimpact: 0,7\n", "impact"),
        ("summary: walrus\n", "id"),
        ("id: L-a\nsummary: walrus\nstatus: actve\n", "status"),
        ("id: L-a\nsummary: walrus\ncreated: 1/2/2024\n", "YYYY-MM-DD"),
        ("- walrus\n", "line 1"),
        ("", "bad.yaml"),
    ];
    for (content, reason) in cases {
        project.write_learning("bad.yaml", content);
        for tool in ["trw_session_start", "trw_recall"] {
            let answer = client.ok(tool, json!({"query": "walrus"}));
            assert_eq!(each(&answer["learnings"], "summary"), ["sound walrus"]);
            assert_eq!(each(&answer["skipped_files"], "path"), [format!("{ENTRIES}/bad.yaml")]);
            assert_mentions(&answer["skipped_files"][0]["reason"], reason);
        }
        learn(&mut client, json!({"summary": "sound walrus"}));
        assert_eq!(project.read(format!("{ENTRIES}/bad.yaml")), content);
    }
    project.write_learning(
        "bad.yaml",
        "\u{feff}id: L-a\r\nsummary: 404\r\ntags: a, b\r\nimpact: '0.8'\r\n",
    );
    project.write_learning(".#bad.yaml", "an editor's lock");
    let mended = client.ok("trw_session_start", json!({}));
    assert_eq!(
        mended["learnings"][0],
        json!({"id": "L-a", "summary": "404", "tags": ["a", "b"], "impact": 0.8, "status": "active"})
    );
    assert_eq!(mended["skipped_files"], Value::Null);
}

#[test]
fn a_learning_that_links_outside_the_workspace_is_not_read() {
    let project = Project::new();
    project.write("../outside.yaml", "id: L-x\nsummary: private");
    project.link(&format!("{ENTRIES}/x.yaml"), "../../../../outside.yaml");
    let answer = project.start().ok("trw_recall", json!({}));
    assert!(answer["count"] == 0 && answer["skipped_count"] == 1, "{answer}");
}

#[test]
fn after_any_history_no_state_of_the_caches_changes_an_answer() {
    let project = Project::new();
    let mut client = project.start();
    let mut random = fastrand::Rng::with_seed(7);
    let words = [
        "pool", "cache", "retry", "ledger", "tax", "yen", "clock", "queue", "font", "mail", "lock",
        "flag",
    ];
    let phrase = |random: &mut fastrand::Rng| {
        (0..random.usize(1..6))
            .map(|_| words[random.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(" ")
    };
    for _ in 0..150 {
        let name = format!("{}.yaml", random.usize(..25));
        match random.u8(..4) {
            0 => drop(learn(
                &mut client,
                json!({"summary": phrase(&mut random), "tags": [phrase(&mut random)]}),
            )),
            1 => drop(fs::remove_file(project.project.join(ENTRIES).join(name))),
            _ => project.write_learning(
                &name,
                format!(
                    "id: L-{name}\nsummary: {}\ndetail: {}",
                    phrase(&mut random),
                    phrase(&mut random)
                ),
            ),
        }
        client.ok("trw_session_start", json!({}));
    }
    let queries: Vec<_> = (0..20).map(|_| phrase(&mut random)).chain(["*".into()]).collect();
    let answers = |client: &mut Client| {
        queries
            .iter()
            .map(|query| client.ok("trw_recall", json!({"query": query})))
            .collect::<Vec<_>>()
    };
    let expected = answers(&mut client);
    assert!(expected.iter().all(|answer| answer["total_matches"].as_u64() > Some(5)));

    fs::remove_dir_all(project.cache()).unwrap();
    assert_eq!(answers(&mut client), expected, "deleted under a running server");
    client.kill();
    for file in files_under(&project.cache()) {
        let mut bytes = fs::read(&file).unwrap();
        bytes.iter_mut().skip(100).for_each(|byte| *byte = random.u8(..));
        fs::write(file, bytes).unwrap();
    }
    assert_eq!(answers(&mut project.start()), expected, "damaged");
    assert_eq!(
        answers(
            &mut project.start_with_env("XDG_CACHE_HOME", project.project.join("src/ledger.py"))
        ),
        expected,
        "unwritable"
    );
}
