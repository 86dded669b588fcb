//! `trw_code_search`.

use crate::support::*;

fn paths(client: &mut Client, arguments: Value) -> Vec<String> {
    each(&client.ok("trw_code_search", arguments)["results"], "path")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn a_definition_outranks_its_uses_in_any_spelling() {
    let project = Project::new();
    project.write("src/report.py", "total = round_invoice_total(lines)\n".repeat(20));
    project.write("src/round.py", "def round_up(invoice): pass\n");
    let (mut client, _) = project.start_run("coding");
    for query in ["round_invoice_total", "RoundInvoiceTotal", "rounding invoice totals"] {
        let first = client.ok("trw_code_search", json!({"query": query}))["results"][0].take();
        assert_eq!(
            (text(&first["path"]), &first["line_range"]),
            ("src/ledger.py", &json!({"start": 1, "end": 2})),
            "{query}"
        );
        assert!(text(&first["snippet"]).starts_with("def round_invoice_total"));
    }
}

#[test]
fn an_edit_made_just_before_the_call_is_seen() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    for word in ["walrus", "badger", "walrus", "turtle"] {
        project.write("zoo.txt", word);
        assert_eq!(paths(&mut client, json!({"query": word})), ["zoo.txt"]);
    }
    assert_eq!(paths(&mut client, json!({"query": "walrus"})), [""; 0]);
    project.write(".gitignore", "*.txt");
    assert_eq!(paths(&mut client, json!({"query": "turtle"})), [""; 0]);
}

#[test]
fn path_and_top_k_narrow_it_and_the_default_answer_is_short() {
    let project = Project::new();
    for n in 0..30 {
        project.write(
            format!("{}/{n}.md", ["lib", "library"][n % 2]),
            format!("{}\n", "walrus 界 \"quoted\" ".repeat(20)).repeat(20),
        );
    }
    let (mut client, _) = project.start_run("coding");
    let answer = client.ok("trw_code_search", json!({"query": "walrus"}));
    assert!(answer["total_matches"] == 30 && answer.to_string().len() < 10_000);
    let narrowed = paths(&mut client, json!({"query": "walrus", "path": "./lib/", "top_k": 100}));
    assert_eq!(
        paths(
            &mut client,
            json!({"query": "walrus", "repo_root": project.project, "path": "lib", "top_k": 100})
        ),
        narrowed
    );
    assert!(narrowed.len() == 15 && narrowed.iter().all(|path| path.starts_with("lib/")));
    for arguments in [
        json!({"query": "walrus", "path": "../"}),
        json!({"query": "walrus", "repo_root": "/elsewhere"}),
        json!({"query": "*( the"}),
    ] {
        client.fails("invalid_arguments", "trw_code_search", arguments);
    }
}

#[test]
fn binary_minified_huge_and_private_files_are_passed_over() {
    let project = Project::new();
    project.write("a.bin", b"walrus\0\x01");
    project.write("a.min.js", "walrus;".repeat(10_000));
    project.write("huge.txt", "walrus\n".repeat(200_000));
    project.write(".env", "KEY=walrus");
    project.write("latin1.c", b"/* caf\xe9 */\r\nint walrus;\r\n");
    let (mut client, _) = project.start_run("coding");
    assert_eq!(paths(&mut client, json!({"query": "walrus"})), ["latin1.c"]);
}

#[test]
fn literal_and_regex_modes_list_exactly_the_matching_lines() {
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(1);
    let words = ["walrus", "Walrus", "wal_rus", "seal", "a.b(", "é", "42", " ", " "];
    let mut lines = Vec::new();
    for file in 10..30 {
        let line = |_| (0..3).map(|_| words[random.usize(..words.len())]).collect::<String>();
        let own: Vec<_> = (0..4).map(line).collect();
        project.write(format!("{file}.txt"), own.join("\n"));
        lines.extend((1..).zip(own).map(|(number, line)| (format!("{file}.txt:{number}"), line)));
    }
    let (mut client, _) = project.start_run("coding");
    type Test = fn(&str) -> bool;
    let cases: [(&str, &str, Test); 6] = [
        ("literal", "a.b(", |line| line.contains("a.b(")),
        ("literal", "alrusse", |line| line.contains("alrusse")),
        ("regex", "(?i)WALRUS", |line| line.to_lowercase().contains("walrus")),
        ("regex", "^seal|_rus$", |line| line.starts_with("seal") || line.ends_with("_rus")),
        ("regex", "wal_?rus(seal)*", |line| line.contains("walrus") || line.contains("wal_rus")),
        ("regex", r"\d\s", |line| line.contains("2 ")),
    ];
    for (mode, query, matches) in cases {
        let expected =
            lines.iter().filter(|(_, line)| matches(line)).map(|(place, _)| place.clone());
        let (mut found, mut offset) = (Vec::new(), json!(0));
        while !offset.is_null() {
            let arguments = json!({"query": query, "mode": mode, "path": "*.txt", "top_k": 7, "offset": offset});
            let mut answer = client.ok("trw_code_search", arguments);
            found.extend(crate::code::places(&answer));
            offset = answer["next_offset"].take();
        }
        assert!(!found.is_empty() && found.iter().cloned().eq(expected), "{query}: {found:?}");
    }
    let error = client.fails(
        "invalid_arguments",
        "trw_code_search",
        json!({"query": "zebra(", "mode": "regex"}),
    );
    assert_mentions(&error, "unclosed group");
}

#[test]
fn a_long_line_is_shown_where_it_matches() {
    let project = Project::new();
    project.write("notes.md", format!("{}walrus{}\n", "seal ".repeat(200), " seal".repeat(200)));
    let (mut client, _) = project.start_run("coding");
    for mode in ["lexical", "literal"] {
        let answer = client.ok("trw_code_search", json!({"query": "walrus", "mode": mode}));
        assert_mentions(&answer["results"][0]["snippet"], "seal walrus seal");
    }
}
