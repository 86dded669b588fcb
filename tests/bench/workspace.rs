//! The gate's cost as the repository grows, on real code: the sources of our dependencies.

use serde_json::json;
use trw_harness::{Client, Link, Scratch};

use crate::corpus::write_sources;
use crate::measure::{figure, header, median, median_ms, milliseconds, row, verdict};
use crate::servers;

const CALLS: usize = 25;

/// The first check; then status, on the files as they were checked and after each edit.
fn measure(scratch: &Scratch, command: std::process::Command, is_ours: bool) -> [f64; 3] {
    let mut client = Client::connect(command, Link::Pipes);
    client.ok("trw_session_start", json!({}));
    client.ok("trw_init", json!({"task_name": "bench", "task_type": "coding"}));
    if is_ours {
        // It does no work but wait for the packs to compile.
        client.ok("trw_review", json!({}));
        client.fails("invalid_arguments", "trw_code_search", json!({"query": ""}));
    }
    let passed = json!({"tests_passed": true, "static_checks_clean": true});
    let check = milliseconds(|| drop(client.ok("trw_build_check", passed)));
    let mut status = |is_ready: bool| {
        let status = client.ok("trw_status", json!({}));
        assert!(!is_ours || status["build_gate_ready"] == is_ready);
    };
    let unchanged = median_ms(CALLS, |_| status(true));
    let edited = median((0..CALLS).map(|n| {
        scratch.write("edited.rs", n.to_string());
        milliseconds(|| status(false))
    }));
    [check, unchanged, edited]
}

pub(crate) fn run() {
    header(&[
        "Files",
        "First check, ms",
        "`trw_status` after it, ms",
        "After an edit, ms",
        "Python's `trw_status`, ms",
        "Target",
    ]);
    for count in [100, 1000, 10_000, 50_000] {
        let project = || {
            let scratch = Scratch::default();
            write_sources(&scratch, "src", count);
            scratch
        };
        let scratch = project();
        let ours = measure(&scratch, servers::ours(&scratch), true);
        let python = (count == 1000)
            .then(project)
            .map(|scratch| measure(&scratch, servers::python(&scratch), false)[1]);
        let target =
            python.map(|python| verdict("10 times", python >= 10.0 * ours[1].max(ours[2])));
        let beside = [python.map(figure), target].map(Option::unwrap_or_default);
        row(&count.to_string(), ours.map(figure).into_iter().chain(beside));
    }
}
