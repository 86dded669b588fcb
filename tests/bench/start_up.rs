//! From the spawn to a complete tool list, and the memory held when idle.

use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use serde_json::json;
use trw_harness::{Client, Link, Scratch};

use crate::measure::{figure, header, median, milliseconds, row, verdict};
use crate::servers;

const ROUNDS: usize = 9;

pub(crate) fn start(command: Command) -> (f64, Client) {
    let mut client = None;
    let time = milliseconds(|| {
        assert!(!client.insert(Client::connect(command, Link::Pipes)).tools().is_empty())
    });
    (time, client.unwrap())
}

/// The median start-up, and the last start's idle memory and list size.
pub(crate) fn measure(rounds: usize, mut command: impl FnMut() -> Command) -> [f64; 3] {
    let time = median((0..rounds).map(|_| start(command()).0));
    let (_, client) = start(command());
    sleep(Duration::from_secs(1));
    [time, client.rss_mib(), client.last_line_bytes as f64]
}

pub(crate) fn run() {
    let [theirs, empty, used] = [(); 3].map(|()| Scratch::default());
    let mut first = Client::connect(servers::ours(&used), Link::Pipes);
    first.ok("trw_init", json!({"task_name": "warm", "task_type": "coding"}));
    let first_call =
        milliseconds(|| drop(first.ok("trw_code_search", json!({"query": "anything"}))));
    first.ok("trw_build_check", json!({"tests_passed": true}));
    first.tools();
    let coding_bytes = first.last_line_bytes;
    drop(first);

    header(&[
        "Server",
        "Start to tool list, ms",
        "Idle memory, MiB",
        "List, bytes",
        "Times faster",
        "Targets",
    ]);
    let python = measure(ROUNDS, || servers::python(&theirs));
    row("Python 0.62.0", python.map(figure).into_iter().chain([String::new(), String::new()]));
    let cases = [
        ("empty caches", &empty, "standard"),
        ("warm caches", &used, "standard"),
        ("empty caches, mode `all`", &empty, "all"),
    ];
    // A fresh copy, as `make install` leaves one, is mapped in larger pieces and so counts for more.
    let installed = empty.root.join("trw-mcp");
    std::fs::copy(servers::OURS, &installed).unwrap();
    for (label, scratch, mode) in cases {
        let ours = measure(ROUNDS * 5, || {
            let mut command = scratch.command(&installed);
            command.env("TRW_TOOL_RESOLUTION_MODE", mode);
            command
        });
        let ratio = python[0] / ours[0];
        let targets = format!(
            "{}; {}",
            verdict("200 times", ratio >= 200.0),
            verdict("12 MiB", ours[1] < 12.0)
        );
        row(
            &format!("trw-mcp, {label}"),
            ours.map(figure).into_iter().chain([figure(ratio), targets]),
        );
    }
    assert!(!empty.cache().exists(), "the empty caches were not empty");
    println!(
        "\nA coding run lists {coding_bytes} bytes. Its first search, with nothing compiled, answers {} ms after trw_init does.",
        figure(first_call)
    );
}
