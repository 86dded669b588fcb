//! `trw_code_symbol`.

use super::*;

fn shop() -> (Project, Client) {
    let project = Project::new();
    project.write(
        "src/Till.java",
        "class Till {\n  int total() { return 0; }\n  int total(int a) {\n    return total() + a; // total\n  }\n}\n",
    );
    project.write("src/cart.go", "package shop\n\nfunc (c *Cart) Total() int { return 0 }\n");
    project.write("tests/test_till.py", "def total():\n    print('total', till.total())\n");
    let (client, _) = project.start_run("coding");
    (project, client)
}

#[test]
fn exact_names_come_first_then_other_spellings_then_longer_names() {
    let (_project, mut client) = shop();
    let answer = client.ok("trw_code_symbol", json!({"symbol": "total"}));
    assert_eq!(
        places(&answer),
        ["src/Till.java:2", "tests/test_till.py:1", "src/cart.go:3", "src/ledger.py:1"]
    );
    assert_eq!(each(&answer["results"], "reason"), ["exact", "exact", "spelling", "part"]);
    let first = &answer["results"][0];
    assert_eq!(
        json!([first["symbol_kind"], first["container"], first["also_at"], first["snippet"]]),
        json!(["method", "Till", [3], "  int total() { return 0; }"])
    );
}

#[test]
fn a_type_a_module_or_a_path_picks_among_namesakes() {
    let (_project, mut client) = shop();
    for (arguments, place) in [
        (json!({"symbol": "Cart.Total"}), "src/cart.go:3"),
        (json!({"symbol": "Till#total()"}), "src/Till.java:2"),
        (json!({"symbol": "tests::test_till::total"}), "tests/test_till.py:1"),
        (json!({"symbol": "total", "path": "*.go"}), "src/cart.go:3"),
    ] {
        assert_eq!(places(&client.ok("trw_code_symbol", arguments))[0], place);
    }
}

#[test]
fn brackets_in_a_path_that_exists_are_no_pattern() {
    let (project, mut client) = shop();
    project.write("app/[id]/page.tsx", "export function Page() {}\n");
    project.write("app/i/page.tsx", "export function Page() {}\n");
    for path in ["app/[id]/page.tsx", "app/[id]/*.tsx"] {
        let answer = client.ok("trw_code_symbol", json!({"symbol": "Page", "path": path}));
        assert_eq!(places(&answer), ["app/[id]/page.tsx:1"]);
    }
}

#[test]
fn references_leave_out_definitions_comments_and_strings() {
    let (project, mut client) = shop();
    project.write("src/notes.rs", "// total\nconst A: &str = \"total\";\n");
    let answer = client.ok("trw_code_symbol", json!({"symbol": "total", "references": true}));
    assert_eq!(places(&answer), ["src/Till.java:4", "tests/test_till.py:2"]);
}

#[test]
fn a_path_alone_gives_the_outline_and_a_long_one_is_paged() {
    let (project, mut client) = shop();
    assert_eq!(
        client.ok("trw_code_symbol", json!({"path": "src/Till.java"}))["outline"],
        json!(["class Till 1-6", "  method total 2-2", "  method total 3-5"])
    );
    project
        .write("long.py", (0..600).map(|n| format!("def step_{n}(): pass\n")).collect::<String>());
    let first = client.ok("trw_code_symbol", json!({"path": "long.py"}));
    let next = first["next_offset"].as_u64().unwrap();
    let second = client.ok("trw_code_symbol", json!({"path": "long.py", "offset": next}));
    assert!(first.to_string().len() < 10_000);
    assert_mentions(&second["outline"][0], &format!("step_{next} "));
    for arguments in [json!({}), json!({"path": "src"}), json!({"path": "gone.py"})] {
        client.fails("invalid_arguments", "trw_code_symbol", arguments);
    }
}
