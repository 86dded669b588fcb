//! The index is never stale, outlives a restart, and says when it is full.

use std::fs;

use super::*;

fn holders(client: &mut Client, word: &str) -> Vec<String> {
    places(&client.ok("trw_code_symbol", json!({"symbol": word})))
}

/// About 60 KB of source and 30 KB of index for each file.
fn write_many(project: &Project, files: usize) {
    for file in 0..files {
        let functions = (0..600).map(|n| format!("def task_{file}_{n}(): return {n:072}\n"));
        project.write(format!("part{}/f{file}.py", file % 4), functions.collect::<String>());
    }
    // A file's stamp vouches for it only once it is older than the clock's tick.
    std::thread::sleep(std::time::Duration::from_millis(50));
}

#[test]
fn every_kind_of_change_is_seen_by_the_next_call() {
    let project = Project::new();
    project.write("a/one.py", "def badger(): pass\n");
    let (mut client, _) = project.start_run("coding");
    let at = |path: &str| project.project.join(path);
    let mut expect = |expected: &[&str]| {
        assert_eq!(holders(&mut client, "walrus"), expected);
        // So that the next change meets a watched and settled tree.
        std::thread::sleep(std::time::Duration::from_millis(40));
        assert_eq!(holders(&mut client, "walrus"), expected);
    };
    expect(&[]);
    project.write("a/one.py", "def walrus(): pass\n");
    expect(&["a/one.py:1"]);
    fs::rename(at("a"), at("b")).unwrap();
    expect(&["b/one.py:1"]);
    project.write(".git/info/exclude", "b/\n");
    expect(&[]);
    project.git(&["add", "--force", "b"]);
    expect(&["b/one.py:1"]);
    fs::hard_link(at("b/one.py"), at("../elsewhere")).unwrap();
    project.write("b/one.py", "\ndef walrus(): pass\n");
    expect(&["b/one.py:2"]);
    project.write("../elsewhere", "\n\ndef walrus(): pass\n");
    expect(&["b/one.py:3"]);
    fs::remove_file(at("b/one.py")).unwrap();
    project.write("c/d/two.py", "def walrus(): pass\n");
    expect(&["c/d/two.py:1"]);
}

#[test]
fn a_restart_reads_only_what_changed_meanwhile() {
    let project = Project::new();
    (0..600).for_each(|n| project.write(format!("f{n}.py"), format!("def task_{n}_x(): pass\n")));
    // Enough for a shard that the cache keeps in a file of its own.
    project.write(
        "large.py",
        (0..9000).map(|n| format!("def step_{n}(): pass\n")).collect::<String>(),
    );
    std::thread::sleep(std::time::Duration::from_millis(50));
    // Progress is reported once for every 256 files that are read.
    let ask = |symbol: &str| {
        let mut client = with_all_tools(&project);
        let call = json!({"name": "trw_code_symbol", "arguments": {"symbol": symbol}, "_meta": {"progressToken": 1}});
        let id = client.start("tools/call", call);
        let found = places(&client.finish(id).unwrap());
        (found, client.unasked.iter().any(|it| it["method"] == "notifications/progress"))
    };
    assert_eq!(ask("task_7_x"), (vec!["f7.py:1".to_owned()], true));
    fs::rename(project.project.join("f7.py"), project.project.join("g7.py")).unwrap();
    project.write("f8.py", "def task_7_x(): pass\n");
    assert_eq!(ask("task_7_x"), (vec!["f8.py:1".to_owned(), "g7.py:1".to_owned()], false));
    let large = files_under(&project.cache());
    let large = large.iter().find(|file| file.parent().unwrap().ends_with("large")).unwrap();
    fs::write(
        large,
        fs::read(large)
            .unwrap()
            .iter()
            .map(|byte| match byte {
                b'p' => b'b',
                _ => *byte,
            })
            .collect::<Vec<_>>(),
    )
    .unwrap();
    assert_eq!(ask("step_8999").0, ["large.py:9000"]);
    for file in files_under(&project.cache().join("workspaces")) {
        fs::write(file, "damaged").unwrap();
    }
    assert_eq!(ask("task_9_x"), (vec!["f9.py:1".to_owned()], true));
}

#[test]
fn a_full_index_says_so_and_a_narrower_path_is_answered_in_full() {
    let project = Project::with_config("packs: {code_navigation: {settings: {max_index_mb: 1}}}");
    write_many(&project, 60);
    let (mut client, _) = project.start_run("coding");
    let answer = client.ok("trw_code_symbol", json!({"symbol": "task_59_599"}));
    assert!(answer["status"] == "partial" && answer["files_left_out"].as_u64() > Some(0));
    assert_mentions(&answer["remediation"], "max_index_mb");
    let answer = client.ok("trw_code_symbol", json!({"symbol": "task_59_599", "path": "part3"}));
    assert_eq!((text(&answer["status"]), places(&answer)), ("ok", vec!["part3/f59.py:600".into()]));
}

#[test]
fn a_file_gives_the_same_answer_however_it_was_saved() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    let source = "class Walrus {\n  void Dive() { }\n}\n";
    let marked = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let forms: [Vec<u8>; 5] = [
        source.into(),
        source.replace('\n', "\r").into(),
        marked.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let answers = forms.map(|bytes| {
        project.write("Zoo.cs", bytes);
        [
            client.ok("trw_code_symbol", json!({"symbol": "Walrus"})),
            client.ok("trw_code_search", json!({"query": "dive"})),
            client.ok("trw_code_search", json!({"query": r"^class \w+ \{$", "mode": "regex"})),
        ]
    });
    assert_eq!(answers[0].each_ref().map(|it| places(it).len()), [1; 3]);
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
}
