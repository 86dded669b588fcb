//! `export` and `import-learnings`.

use crate::support::*;

fn export(project: &Project, format: &str) -> String {
    succeed(project.trw().args(["export", "--format", format]))
}

fn import(project: &Project, content: impl AsRef<[u8]>, flags: &[&str]) -> String {
    project.write("../export", content);
    succeed(project.trw().args(["import-learnings", "../export"]).args(flags))
}

fn source() -> Project {
    let project = Project::new();
    let mut client = project.start();
    for summary in
        ["=1+1", "+x", "-x", "@x", " =x", "\t=y", "'=x", "'quoted", "＝x", "a;=b, \"c\"\n界"]
    {
        learn(
            &mut client,
            json!({"summary": summary, "detail": summary, "tags": ["-t", "u"], "evidence": ["a; b", "c"], "impact": 0.7}),
        );
    }
    project.write_learning("old.yaml", "id: L-Old\nsummary: old\nstatus: obsolete\nimpact: 0.2\ncreated: '2020-01-01'\nours: {a: [1]}");
    project
}

#[test]
fn an_export_imports_whole_and_again_without_duplicates() {
    let from = source();
    let learnings = |project: &Project| {
        serde_json::from_str::<Value>(&export(project, "json")).unwrap()["learnings"].take()
    };
    for format in ["json", "csv"] {
        let to = Project::new();
        let exported = export(&from, format);
        assert_mentions(&import(&to, &exported, &["--dry-run"]), "Would add 11;");
        assert!(!to.project.join(".trw").exists());
        assert_mentions(&import(&to, &exported, &[]), "Added 11;");
        assert_eq!(export(&to, "csv"), export(&from, "csv"));
        assert!(format == "csv" || learnings(&to) == learnings(&from));
        let edited = to.learning_files().remove(0);
        to.write(&edited, to.read(&edited).replace("summary: old", "summary: reworded"));
        assert_mentions(&import(&to, &exported, &[]), "Added 0; 11 already here");
    }
}

#[test]
fn no_cell_of_the_csv_can_become_a_formula() {
    let exported = export(&source(), "csv");
    let rows: Vec<_> =
        csv::Reader::from_reader(exported.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 11);
    for cell in rows.iter().flatten() {
        assert!(
            !cell.trim_start().starts_with(['=', '+', '-', '@', '＝']) && !cell.starts_with('\t'),
            "{cell:?}"
        );
    }
}

#[test]
fn filters_apply_on_the_way_out_and_on_the_way_in() {
    let from = source();
    for flags in [["--since", "2021-01-01"], ["--min-impact", "0.5"]] {
        assert_mentions(&succeed(from.trw().arg("export").args(flags)), "\"learnings_count\": 10");
    }
    for flags in [["--tags", "U,other"], ["--min-impact", "0.5"]] {
        assert_mentions(
            &import(&Project::new(), export(&from, "json"), &flags),
            "Added 10; 0 already here; 1 filtered out",
        );
    }
}

#[test]
fn a_spreadsheet_as_people_save_it_imports_like_the_clean_one() {
    let clean = "summary,tags,impact\nCafé,a,0.7\n";
    let utf16: Vec<u8> = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        clean.to_owned(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace(',', ";"),
        clean.replace(',', ";").replace('.', ","),
        "Summary , Tags,Impact,\n,,,\nCafé,a, 0.7,\n\n".into(),
    ];
    let exports = texts.map(String::into_bytes).into_iter().chain([utf16]).map(|content| {
        let project = Project::new();
        import(&project, &content, &[]);
        assert_mentions(&import(&project, &content, &[]), "1 already here");
        export(&project, "csv")
    });
    let exports: Vec<_> = exports.collect();
    assert!(
        exports[0].contains("\"Café\",\"\",\"a\",\"0.7\"")
            && exports.iter().all(|export| *export == exports[0]),
        "{exports:?}"
    );
}

#[test]
fn another_projects_learning_with_the_same_short_id_is_not_lost() {
    let project = Project::new();
    project.write_learning("a.yaml", "id: L-abcd\nsummary: ours\ncreated: '2026-01-01'");
    let theirs =
        json!({"learnings": [{"id": "L-abcd", "summary": "theirs", "created": "2026-06-06"}]})
            .to_string();
    assert_mentions(&import(&project, &theirs, &[]), "Added 1;");
    assert_mentions(&import(&project, &theirs, &[]), "Added 0;");
    assert_eq!(recall(&mut project.start(), "*"), ["theirs", "ours"]);
}

#[test]
fn what_cannot_be_imported_or_exported_is_named_and_fails_the_command() {
    let project = Project::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let mixed =
        json!([{"id": "../../../x", "summary": "fine"}, {"summary": token}, {"summary": ""}])
            .to_string();
    for (content, expected) in [
        (mixed.as_bytes(), "learning 2: The summary holds what looks like a GitHub token"),
        (b"summary\ncaf\xe9", "not UTF-8"),
        (b"{\"learnings\": [", "line 1"),
        (b"summary,detail\nOne,\"open\nTwo,b\n", "line 2 is never closed"),
        (b"{}", "no list of `learnings`"),
        (b"title,text\na,b", "`summary` column"),
        (b"summary,impact\nx,\"7,5\"", "line 2: The learning cannot be stored: its impact"),
    ] {
        project.write("../export", content);
        assert_mentions(&refused(project.trw().args(["import-learnings", "../export"])), expected);
    }
    assert_eq!(project.learning_files().len(), 1);
    project.write_learning("bad.yaml", "<<<<<<< HEAD");
    assert_mentions(&refused(project.trw().args(["export", "--output", "../out.csv"])), "bad.yaml");
    assert_mentions(&project.read("../out.csv"), "\"fine\"");
}

#[test]
fn row_numbers_twins_and_supersessions_all_come_in_rightly() {
    let project = Project::new();
    import(&project, "id,summary\n1,alpha\nL-x,beta\nL-x,gamma\n", &[]);
    import(&project, "id,summary\n1,delta\n", &[]);
    import(&project, "id,summary,status\nL-old,twin,obsolete\nL-new,twin,active\n", &[]);
    import(&project, "id,summary,supersedes\nL-y,epsilon,L-x;L-gone\n", &[]);
    let mut found = recall(&mut project.start(), "*");
    found.sort();
    assert_eq!(found, ["alpha", "delta", "epsilon", "gamma", "twin"]);
}

#[test]
fn an_import_retires_neither_a_revived_learning_nor_a_local_namesake() {
    let from = Project::new();
    let mut client = from.start();
    let tabs = learn(&mut client, json!({"summary": "use tabs"}));
    let spaces = learn(&mut client, json!({"summary": "use spaces", "supersedes": tabs}));
    learn(&mut client, json!({"summary": "use tabs", "supersedes": spaces}));
    let to = Project::new();
    to.write_learning(
        "local.yaml",
        format!("id: {spaces}\nsummary: local fact\ncreated: '2020-01-01'"),
    );
    import(&to, export(&from, "json"), &[]);
    assert_eq!(recall(&mut to.start(), "*"), ["use tabs", "local fact"]);
}
