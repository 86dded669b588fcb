//! The calls whose cost grows with the repository, on real code: the sources of our dependencies.

use std::path::{Path, PathBuf};

use serde_json::json;
use trw_harness::{Client, Link, Scratch};

use crate::corpus::dependency_sources;
use crate::measure::{figure, header, median_ms, milliseconds, row};
use crate::servers;

pub(crate) fn run() {
    let sources = dependency_sources();
    header(&[
        "Files",
        "MiB",
        "First search, ms",
        "Later search, ms",
        "First check, ms",
        "`trw_status` after it, ms",
    ]);
    for count in [100, 1000, 10_000] {
        let scratch = Scratch::default();
        let mut bytes = 0;
        for source in sources.iter().step_by((sources.len() / count).max(1)).take(count) {
            let content = std::fs::read(source).unwrap();
            bytes += content.len();
            scratch.write(source.strip_prefix(common_folder(&sources)).unwrap(), content);
        }
        let mut client = Client::connect(servers::ours(&scratch), Link::Pipes);
        client.ok("trw_init", json!({"task_name": "bench", "task_type": "coding"}));
        // Neither call does any work but wait for its pack to compile.
        client.ok("trw_review", json!({}));
        client.fails("invalid_arguments", "trw_code_search", json!({"query": ""}));
        let queries = [
            "read timeout",
            "parse_header",
            "unsafe pointer alignment",
            "Iterator size hint",
            "error kind",
        ];
        let mut search = |n: usize| {
            assert_eq!(
                client.ok("trw_code_search", json!({"query": queries[n % queries.len()]}))["status"],
                "ok"
            )
        };
        let times = [
            milliseconds(|| search(0)),
            median_ms(25, search),
            milliseconds(|| drop(client.ok("trw_build_check", json!({"tests_passed": true})))),
            median_ms(25, |_| {
                assert_eq!(client.ok("trw_status", json!({}))["build_gate_ready"], true)
            }),
        ];
        row(
            &count.min(sources.len()).to_string(),
            [bytes as f64 / f64::from(1 << 20)].into_iter().chain(times).map(figure),
        );
    }
}

fn common_folder(sorted: &[PathBuf]) -> &Path {
    sorted[0].ancestors().find(|folder| sorted[sorted.len() - 1].starts_with(folder)).unwrap()
}
