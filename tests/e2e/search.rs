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
