//! What one call costs beyond a ping.

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch};

use crate::measure::{figure, header, median, median_ms, milliseconds, row, verdict};
use crate::servers;

const CALLS: usize = 3000;

/// Calls and pings take turns, so that both meet the same machine.
pub(crate) fn beside_ping(client: &mut Client, tool: &str, arguments: &Value) -> (f64, f64) {
    client.ok(tool, arguments.clone());
    let pair = |_| {
        let ping =
            milliseconds(|| assert!(client.request("ping", json!({}))["result"].is_object()));
        (ping, milliseconds(|| drop(client.ok(tool, arguments.clone()))))
    };
    let (pings, calls): (Vec<_>, Vec<_>) = (0..CALLS).map(pair).unzip();
    (median(pings), median(calls))
}

pub(crate) fn run() {
    header(&["Call of a fresh instance", "Ping, ms", "Call, ms", "Beyond the ping, ms", "Target"]);
    let echo = json!({"text": "hello"});
    let through = json!({"tool": "echo", "arguments": echo});
    for (label, link, is_cold, tool, arguments) in [
        ("echo, compiled in this process", Link::Pipes, true, "echo", &echo),
        ("echo, from the compile cache", Link::Pipes, false, "echo", &echo),
        ("echo, over sockets", Link::Sockets, false, "echo", &echo),
        ("echo, through `trw_call`", Link::Pipes, false, "trw_call", &through),
    ] {
        let scratch = servers::with_echo_pack();
        if is_cold {
            std::fs::remove_dir_all(scratch.cache()).unwrap();
        }
        let mut client = Client::connect(servers::ours(&scratch), link);
        client.ok("trw_init", json!({"task_name": "bench", "task_type": "coding"}));
        // Waits out the background compile of the run's other packs.
        client.ok("trw_code_search", json!({"query": "anything"}));
        client.ok("trw_review", json!({}));
        let (ping, call) = beside_ping(&mut client, tool, arguments);
        row(
            label,
            [ping, call, call - ping]
                .map(figure)
                .into_iter()
                .chain([verdict("0.08 ms", call - ping <= 0.08)]),
        );
    }

    println!();
    header(&["Call in an empty project", "trw-mcp, ms", "Python 0.62.0, ms", "Times faster"]);
    let scratches = [(); 2].map(|()| Scratch::default());
    let mut clients =
        [servers::ours(&scratches[0]), servers::python(&scratches[1])].map(|command| {
            let mut client = Client::connect(command, Link::Pipes);
            client.ok("trw_session_start", json!({}));
            client.ok("trw_init", json!({"task_name": "bench", "task_type": "coding"}));
            client
        });
    for (tool, arguments) in [
        ("trw_status", json!({})),
        ("trw_checkpoint", json!({"message": "One more step is done"})),
        ("trw_build_check", json!({"tests_passed": true, "static_checks_clean": true})),
    ] {
        let [ours, python] = clients
            .each_mut()
            .map(|client| median_ms(100, |_| drop(client.ok(tool, arguments.clone()))));
        row(&format!("`{tool}`"), [ours, python, python / ours].map(figure));
    }
}
