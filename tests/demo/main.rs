//! `make demo`: drives the real server over stdio, on a scratch clone of this repository.

use std::path::Path;

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch, succeed};

fn main() {
    let server = std::env::args_os().nth(1).expect("usage: demo PATH-TO-trw-mcp");
    let mut scratch = Scratch::default();
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    scratch.project = scratch.root.join("clone");
    succeed(
        std::process::Command::new("git")
            .args(["clone", "--quiet"])
            .args([&repository, &scratch.project]),
    );
    let mut demo = Demo(Client::connect(
        scratch.command(Path::new(&server).canonicalize().unwrap()),
        Link::Pipes,
    ));

    heading("A client starts the server, and sees only the kernel");
    let kernel = demo.list(&[]);

    heading("It opens a coding run, which brings WebAssembly packs");
    let task = json!({"task_name": "fix-stale-checks", "task_type": "coding", "objective": "Name the files that changed"});
    demo.call("trw_init", task, &["/run_id", "/task_type"]);
    let coding = demo.list(&kernel);

    heading("It searches the code");
    let first = ["/results/0/path", "/results/0/line_range", "/results/0/snippet"];
    demo.call("trw_code_search", json!({"query": "snapshot differences", "top_k": 3}), &first);
    demo.call(
        "trw_checkpoint",
        json!({"message": "Found where snapshots are compared"}),
        &["/status"],
    );

    heading("It needs a masked tool, and unlocks that one");
    demo.refused("trw_query_events", json!({}));
    let request =
        json!({"tool_name": "trw_query_events", "reason": "To see what this run has done so far"});
    demo.call("trw_request_tool_access", request, &["/granted", "/ttl_seconds"]);
    demo.list(&coding);
    demo.call("trw_query_events", json!({"event": "checkpoint"}), &["/events/0/message"]);

    heading("The gate wants a check that is newer than the last edit");
    let passed = json!({"tests_passed": true, "static_checks_clean": true});
    demo.refused("trw_deliver", json!({}));
    demo.call("trw_build_check", passed.clone(), &["/passed"]);
    println!("  (README.md is edited)");
    scratch.write("README.md", "edited after the check\n");
    demo.refused("trw_deliver", json!({}));
    demo.call("trw_build_check", passed, &["/passed"]);
    demo.call("trw_deliver", json!({}), &["/success", "/status"]);

    heading("The run is closed, and its packs have gone");
    assert_eq!(demo.list(&[]), kernel);
}

struct Demo(Client);

impl Demo {
    /// Prints the tools that are not among `known`.
    fn list(&mut self, known: &[String]) -> Vec<String> {
        let names = self.0.tool_names();
        let new: Vec<_> =
            names.iter().filter(|name| !known.contains(name)).map(String::as_str).collect();
        let also = if known.is_empty() { "" } else { "now also " };
        println!(
            "  > tools/list\n    {also}{} ({} bytes in all)",
            new.join(", "),
            self.0.last_line_bytes
        );
        names
    }

    fn call(&mut self, tool: &str, arguments: Value, shown: &[&str]) {
        println!("  > {tool} {arguments}");
        let result = self.0.ok(tool, arguments);
        for pointer in shown {
            let value =
                result.pointer(pointer).unwrap_or_else(|| panic!("no {pointer} in {result}"));
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), |text| text.replace('\n', "\n      "));
            println!("    {}: {text}", pointer.rsplit('/').next().unwrap());
        }
    }

    fn refused(&mut self, tool: &str, arguments: Value) {
        println!("  > {tool} {arguments}");
        let error = &self.0.call(tool, arguments).expect_err("a refusal")["error"];
        let [code, message, step] = [&error["code"], &error["message"], &error["next_steps"][0]]
            .map(|text| text.as_str().unwrap());
        println!("    {code}: {message}\n    {step}");
    }
}

fn heading(text: &str) {
    println!("\n{text}");
}
