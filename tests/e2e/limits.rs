//! What is beyond a stated limit is refused by a server that has little memory and processor time.

use std::fs::File;

use crate::support::*;

/// `ulimit -d` caps what may be written to, in KiB, and `-t` the processor's seconds.
fn capped(project: &Project) -> Client {
    let mut command = project.command("sh");
    command.args(["-c", r#"ulimit -d 400000; ulimit -t 30; exec "$0" --quiet"#, BINARY]);
    command.env("TRW_TOOL_RESOLUTION_MODE", "all").env("RAYON_NUM_THREADS", "2");
    Client::connect(command, Link::Sockets)
}

fn sparse_file(project: &Project, path: &str, bytes: u64) {
    project.write(path, "");
    File::create(project.project.join(path)).unwrap().set_len(bytes).unwrap();
}

/// Each level names the one before nine times.
fn alias_bomb() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    "a0: &a0 [x]\n".to_owned() + &(1..12).map(level).collect::<String>()
}

#[test]
fn a_line_an_argument_or_a_result() {
    let project = Project::with_config(
        "packs: {unruly: {limits: {memory_mb: 64}}, cwtools: {settings: {standalone: true}}}",
    );
    project.add_pack("unruly");
    let mut client = capped(&project);
    init(&mut client, "coding");
    client.write(br#"{"jsonrpc": "2.0", "id": 900, "method": "ping", "params": {"_meta": {"a": ""#);
    let piece = vec![b'x'; 1 << 20];
    (0..500).for_each(|_| client.write(&piece));
    client.write(b"\"}}}\n");
    assert_eq!(client.wait(900)["error"]["code"], -32600);
    let long = "x".repeat(15 << 20);
    for (tool, argument) in [
        ("trw_checkpoint", "message"),
        ("trw_learn", "summary"),
        ("trw_recall", "query"),
        ("trw_find_tools", "query"),
        ("trw_code_search", "query"),
        ("trw_prd_create", "input_text"),
    ] {
        let refusal = client.fails("invalid_arguments", tool, json!({argument: long}));
        assert!(refusal.to_string().len() < 2000, "{tool}");
    }
    let fragment = client.call("parse_pdx_fragment", json!({"code": long}));
    assert_eq!(fragment.unwrap_err()["error"]["code"], "invalid_arguments");
    client.fails("limit_exceeded", "unruly", json!({"act": "flood", "size": 5 << 20}));
    client.fails("limit_exceeded", "unruly", json!({"act": "allocate", "size": 10_000}));
    client.ok("trw_status", json!({}));
}

#[test]
fn a_file() {
    let project = Project::new();
    project.add_pack("unruly");
    sparse_file(&project, "huge.md", 8 << 30);
    sparse_file(&project, &format!("{ENTRIES}/huge.yaml"), 8 << 30);
    project.write_learning("bomb.yaml", alias_bomb());
    project.write_learning("deep.yaml", "[".repeat(500_000));
    project.write("deep.md", "> ".repeat(500_000));
    project.write("deep.rs", "fn a() {".repeat(100_000));
    let mut client = capped(&project);
    assert_eq!(client.ok("trw_recall", json!({}))["skipped_count"], 3);
    assert_mentions(
        &client.call("trw_prd_validate", json!({"prd_path": "huge.md"})).unwrap_err(),
        "MiB",
    );
    client.ok("trw_prd_validate", json!({"prd_path": "deep.md"}));
    assert_eq!(client.ok("trw_code_search", json!({"query": "invoice"}))["total_matches"], 1);
    for config in [alias_bomb(), "[".repeat(500_000), "#".repeat(2 << 20)] {
        project.configure(&config);
        assert_mentions(&client.ok("trw_status", json!({}))["config_problems"], "config.yaml");
    }
}

#[test]
fn open_files() {
    let project = Project::with_config("packs: {reacher: {settings: {library: [src]}}}");
    project.add_pack("reacher");
    project.trust();
    let hoard = json!({"act": "hoard", "target": "src/ledger.py"});
    assert_mentions(&capped(&project).fails("limit_exceeded", "reach", hoard), "1000 open files");
}
