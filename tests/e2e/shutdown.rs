//! However the server is ended, it goes at once and what it acknowledged is on disk.

use std::time::{Duration, Instant};

use crate::support::*;

#[test]
fn eof_sigint_and_sigterm_end_a_server_that_is_in_a_call() {
    for ending in ["EOF", "INT", "TERM"] {
        let (project, mut client) = Project::with_unruly("");
        client.start_call("unruly", json!({"act": "loop"}));
        client.start_call("unruly_record", json!({"act": "sleep", "size": 3_600_000}));
        let run = client.ok("trw_checkpoint", json!({"message": ending}))["run_id"].take();
        let started = Instant::now();
        if ending == "EOF" {
            client.close_input()
        } else {
            client.signal(ending)
        }
        assert!(client.wait_for_exit().success(), "{ending}");
        // Neither the calls' 30 s nor rmcp's own 5 s were waited out.
        assert!(started.elapsed() < Duration::from_millis(4500), "{ending}");
        assert_eq!(
            project.start().ok("trw_adopt_run", json!({"run_id": run}))["last_checkpoint"]["message"],
            ending
        );
    }
}

#[test]
fn calls_piped_in_before_eof_are_all_answered() {
    let project = Project::new();
    let mut client = Client::connect(project.trw(), Link::Pipes);
    client.start_call("trw_init", json!({"task_name": "task", "task_type": "planning"}));
    let ids: Vec<_> = (0..200)
        .map(|n| client.start_call("trw_checkpoint", json!({"message": format!("step {n}")})))
        .collect();
    client.write(br#"{"jsonrpc": "2.0", "id": 900, "method": "ping"}"#);
    client.close_input();
    assert!(client.wait_for_exit().success());
    assert!(client.has_reply(900) && ids.into_iter().all(|id| client.finish(id).is_ok()));
}

#[test]
fn a_launch_that_only_probes_ends_quietly() {
    let output = Project::new().trw().output().unwrap();
    assert!(
        output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(),
        "{output:?}"
    );
}

#[test]
fn eof_waits_for_a_compile_and_answers_every_call_even_of_a_stuck_guest() {
    let project = Project::new();
    project.add_pack("unruly");
    std::fs::remove_dir_all(project.cache()).unwrap();
    let mut client = Client::connect(project.trw(), Link::Pipes);
    client.start_call("trw_init", json!({"task_name": "task", "task_type": "coding"}));
    let stuck = client.start_call("unruly", json!({"act": "sleep", "size": 3_600_000}));
    client.start_call("trw_build_check", json!({"tests_passed": true}));
    let delivery = client.start_call("trw_deliver", json!({}));
    client.close_input();
    assert!(client.wait_for_exit().success());
    assert_mentions(&client.finish(stuck).unwrap_err(), "hung up");
    client.finish(delivery).unwrap();
}
