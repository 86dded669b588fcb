//! A bundled pack's first call with nothing compiled, and what other calls cost meanwhile.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use trw_harness::{Client, Link, Scratch};

use crate::measure::{figure, header, milliseconds, row, verdict};
use crate::servers;

pub(crate) fn run() {
    header(&["Pack", "First call, ms", "Slowest `trw_status` meanwhile, ms", "Target"]);
    let lock: Value = serde_json::from_str(include_str!("../../packs.lock")).unwrap();
    let calls = [
        ("code_navigation", "trw_code_search", json!({"query": "anything"})),
        ("code_risk", "trw_codebase_risk_report", json!({})),
        ("configuration", "trw_config_get", json!({})),
        ("cwtools", "parse_pdx_fragment", json!({"code": "a = b"})),
        ("deploy", "deploy_log", json!({})),
        ("memory_management", "trw_graph_related", json!({"learning_id": "L-none"})),
        ("platform", "trw_publish_learnings", json!({})),
        ("requirements", "trw_prd_create", json!({"input_text": "It must be quick."})),
        ("run_maintenance", "trw_instructions_sync", json!({})),
        ("verification", "trw_review", json!({})),
    ];
    assert_eq!(calls.len(), lock["packs"].as_object().unwrap().len());
    for (pack, tool, arguments) in calls {
        let scratch = Scratch::default();
        let mut server = servers::ours(&scratch);
        server.arg("--tool-resolution-mode=all");
        let mut client = Client::connect(server, Link::Pipes);
        client.ok("trw_init", json!({"task_name": "bench", "task_type": "unknown"}));
        // On the call's own run, status would wait for a check that was sent before it.
        let other = client.ok("trw_status", json!({}))["run_id"].take();
        client.ok("trw_init", json!({"task_name": "bench", "task_type": "unknown"}));
        let (started, call, mut slowest) =
            (Instant::now(), client.start_call(tool, arguments), 0.0);
        while !client.has_reply(call) {
            std::thread::sleep(Duration::from_millis(10));
            slowest = milliseconds(|| drop(client.ok("trw_status", json!({"run_id": other}))))
                .max(slowest);
        }
        let time = started.elapsed().as_secs_f64() * 1000.0;
        // A refusal of the pack's own will do.
        assert_eq!(
            scratch.cache().join("compiled").read_dir().unwrap().count(),
            1,
            "{:?}",
            client.finish(call)
        );
        row(
            &format!("`{pack}`"),
            [
                figure(time),
                figure(slowest),
                format!(
                    "{}; {}",
                    verdict("2 s", time < 2000.0),
                    verdict("not blocking", slowest < time / 4.0)
                ),
            ],
        );
    }
}
