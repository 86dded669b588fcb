//! The pack `code_risk`.

use super::*;

fn till(preamble: usize, steady: u32, shaky: u32) -> String {
    let preamble = "# note\n".repeat(preamble);
    format!("{preamble}def steady():\n    return {steady}\n\n\ndef shaky():\n    return {shaky}\n")
}

/// `shaky` is fixed three times while lines are added above it, once on a branch.
fn shop() -> Project {
    let project = Project::new();
    project.write("src/big.py", "x = 1\n".repeat(500));
    project.write("tests/test_till.py", "def test(): pass\n");
    commit(&project, "Start", &[("src/old.py", &till(0, 0, 0))]);
    commit(&project, "Fix rounding", &[("src/old.py", &till(0, 0, 1))]);
    project.git(&["mv", "src/old.py", "src/till.py"]);
    commit(&project, "Rename", &[]);
    project.git(&["switch", "--quiet", "--create", "side"]);
    commit(&project, "Fix a crash", &[("src/till.py", &till(0, 0, 2))]);
    project.git(&["switch", "--quiet", "main"]);
    commit(&project, "Fix a typo", &[("src/till.py", &till(4, 0, 1))]);
    project.git(&["merge", "--quiet", "--message", "Merge the fix", "side"]);
    commit(&project, "fix: overflow", &[("src/till.py", &till(4, 0, 3))]);
    project
}

#[test]
fn a_file_that_keeps_being_fixed_outranks_a_larger_one_and_says_why() {
    let report = with_all_tools(&shop()).ok("trw_codebase_risk_report", json!({}));
    assert_eq!(each(&report["files"], "path"), ["src/till.py", "src/big.py", "src/ledger.py"]);
    let first = &report["files"][0];
    assert_eq!(
        json!([report["history"], first["commits"], first["fixes"]]),
        json!(["complete", 5, 3])
    );
    assert_mentions(&first["reasons"], "fix: overflow");
}

#[test]
fn a_symbols_commits_are_followed_through_moves_renames_and_branches() {
    let project = shop();
    let mut client = with_all_tools(&project);
    let mut counts = |arguments: Value| {
        let entities = client.ok("trw_entity_risk_map", arguments)["entities"].take();
        let entities = entities.as_array().unwrap().iter();
        Value::from_iter(entities.map(|it| json!([it["symbol_name"], it["commits"], it["fixes"]])))
    };
    let expected = json!([["shaky", 4, 3], ["steady", 1, 0], ["round_invoice_total", 1, 0]]);
    assert_eq!(counts(json!({}))[0], expected[0]);
    assert_eq!(counts(json!({"changed_only": true})), json!([]));
    project.write("src/till.py", till(8, 7, 3));
    project.write("src/new.py", "def fresh(): pass\n");
    assert_eq!(counts(json!({"changed_only": true})), json!([expected[1], ["fresh", 0, 0]]));
    assert_eq!(counts(json!({"path": "src/till.py"})), json!([expected[0], expected[1]]));
}

#[test]
fn shallow_empty_and_missing_histories_say_what_they_are() {
    let expect = |project: &Project, history: &str, note: &str| {
        let mut client = project.start_with(|command| {
            command.args(["--tool-resolution-mode", "all", "--workspace"]).arg(&project.project);
        });
        for tool in ["trw_codebase_risk_report", "trw_entity_risk_map"] {
            let answer = client.ok(tool, json!({}));
            assert_eq!((text(&answer["status"]), text(&answer["history"])), ("partial", history));
            assert_mentions(&answer["history_note"], note);
        }
    };
    let (origin, project) = (shop(), Project::new());
    expect(&project, "empty", "size alone");
    project.git(&[
        "fetch",
        "--quiet",
        "--depth=2",
        &format!("file://{}", origin.project.display()),
    ]);
    project.git(&["reset", "--quiet", "--hard", "FETCH_HEAD"]);
    expect(&project, "shallow", "--unshallow");
    std::fs::remove_dir_all(project.project.join(".git")).unwrap();
    expect(&project, "none", "not in a git repository");
}
