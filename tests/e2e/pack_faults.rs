//! No pack fault ends the host or delays another call.

use std::thread::sleep;
use std::time::Duration;

use crate::support::*;

const HOUR_MS: u64 = 3_600_000;

#[track_caller]
fn assert_all_is_well(client: &mut Client) {
    assert!(lists(client, "unruly"));
    client.ok("trw_checkpoint", json!({"message": "alive"}));
    assert!(unruly(client, "count", "").is_u64());
}

/// A guest that went on would keep using processor time.
#[track_caller]
fn assert_comes_to_rest(client: &mut Client) {
    if cfg!(target_os = "linux") {
        client.eventually("the server came to rest", |client| {
            let before = client.cpu_ticks();
            sleep(Duration::from_millis(300));
            client.cpu_ticks() - before <= 1
        });
    }
}

fn make_resident(project: &Project) {
    succeed(project.trw().args(["pack", "add", "--yes", "--replace"]).arg(test_pack("resident")));
}

#[test]
fn each_way_to_crash_gives_a_clear_error() {
    let (_project, mut client) = Project::with_unruly("");
    let cases = [
        (
            json!({"act": "trap", "text": "the ledger is upside down"}),
            "pack_failed",
            "the ledger is upside down",
        ),
        (json!({"act": "exit"}), "pack_failed", "exited with status 1"),
        (json!({"act": "overflow"}), "pack_failed", "stack overflow"),
        (json!({"act": "allocate", "size": 2048}), "limit_exceeded", "256 MiB"),
        (json!({"act": "flood", "size": 5 << 20}), "limit_exceeded", "4 MiB"),
    ];
    for (order, code, expected) in cases {
        let failure = client.fails(code, "unruly", order);
        assert_mentions(&failure, "The pack unruly");
        assert_mentions(&failure, expected);
        assert_all_is_well(&mut client);
    }
}

#[test]
fn garbage_for_an_answer_is_a_clear_error() {
    let project = Project::new();
    project.add_pack("raw");
    let (mut client, _) = project.start_run("coding");
    let deep = format!("{{\"a\": {}", "[".repeat(100_000));
    for (text, form) in [
        ("}{", "output"),
        ("", "output"),
        ("[1]", "output"),
        (&deep, "output"),
        ("{}", "plan"),
        ("Not A Code", "code"),
    ] {
        assert_mentions(
            &client.fails("pack_failed", "raw", json!({"text": text, "as": form})),
            "malformed answer",
        );
    }
    client.fails("its_own_code", "raw", json!({"text": "its_own_code", "as": "code"}));
    assert_eq!(client.ok("raw", json!({"text": "{\"fine\": 1}"}))["fine"], 1);
}

#[test]
fn what_a_pack_prints_never_reaches_the_protocol() {
    let (_project, mut client) = Project::with_unruly("");
    client.unasked.clear();
    let forged = json!({"jsonrpc": "2.0", "method": "forged"}).to_string();
    client.ok("unruly", json!({"act": "print", "text": forged, "size": 20_000}));
    assert_all_is_well(&mut client);
    assert_eq!(client.unasked, [] as [Value; 0]);
}

#[test]
fn the_deadline_stops_a_loop_a_sleep_and_time_spent_in_imports() {
    let (project, mut client) =
        Project::with_unruly("packs: {unruly: {limits: {timeout_seconds: 0.5}}}");
    let orders = ["loop", "sleep", "loop_in_imports"]
        .map(|act| client.start_call("unruly", json!({"act": act, "size": HOUR_MS})));
    for id in orders {
        let failure = client.finish(id).unwrap_err();
        assert_eq!(failure["error"]["code"], "limit_exceeded");
        assert_mentions(&failure, "limit of 0.5 s");
    }
    assert_comes_to_rest(&mut client);
    project.configure("");
    assert_all_is_well(&mut client);
}

#[test]
fn more_loops_than_cores_delay_nothing_else_and_cancelling_stops_them() {
    let (_project, mut client) = Project::with_unruly("");
    let count = std::thread::available_parallelism().unwrap().get().min(24) * 2 + 2;
    let loops: Vec<_> = (0..count)
        .map(|_| client.start_call("unruly_record", json!({"act": "sleep", "size": HOUR_MS})))
        .collect();
    let loops: Vec<_> = loops
        .into_iter()
        .chain((0..count).map(|_| client.start_call("unruly", json!({"act": "loop"}))))
        .collect();
    assert_all_is_well(&mut client);
    client.ok("trw_code_search", json!({"query": "invoice"}));
    client.ok("trw_status", json!({}));
    pass_build(&mut client);
    // A delivery waits for the stuck recording calls, and lets later calls pass.
    let delivery = client.start_call("trw_deliver", json!({}));
    assert_all_is_well(&mut client);
    assert!(!client.has_reply(delivery));
    for id in &loops {
        client.notify("notifications/cancelled", json!({"requestId": id}));
    }
    assert_mentions(&client.finish(delivery).unwrap_err(), "is not recorded");
    client.ok("trw_deliver", json!({}));
    assert_comes_to_rest(&mut client);
    client.tools();
    assert!(loops.iter().all(|id| !client.has_reply(*id)));
}

#[test]
fn a_cancel_after_the_reply_undoes_nothing() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    let check = client.start_call("trw_build_check", json!({"tests_passed": true}));
    client.finish(check).unwrap();
    client.notify("notifications/cancelled", json!({"requestId": check}));
    client.ok("trw_deliver", json!({}));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_comes_back() {
    let (_project, mut client) = Project::with_unruly("");
    unruly(&mut client, "count", "");
    let before = client.rss_mib();
    assert_eq!(client.ok("unruly", json!({"act": "allocate", "size": 200}))["value"], 200);
    client.fails("limit_exceeded", "unruly", json!({"act": "allocate", "size": 2048}));
    client.eventually("memory came back", |client| client.rss_mib() < before + 30.0);
}

#[test]
fn an_instance_is_fresh_unless_resident_and_a_resident_one_is_lost_on_a_trap() {
    let (project, mut client) = Project::with_unruly("");
    assert_eq!([(); 2].map(|()| unruly(&mut client, "count", "")), [1, 1]);
    make_resident(&project);
    assert_eq!([(); 2].map(|()| unruly(&mut client, "count", "")), [1, 2]);
    client.fails("not_found", "unruly", json!({"act": "read", "text": "missing"}));
    assert_eq!(unruly(&mut client, "count", ""), 4);
    client.fails("pack_failed", "unruly", json!({"act": "trap"}));
    assert_eq!(unruly(&mut client, "count", ""), 1);
}

#[test]
fn calls_wait_for_a_resident_instance_that_is_in_its_first_call() {
    let (project, mut client) = Project::with_unruly("");
    make_resident(&project);
    let first = client.start_call("unruly", json!({"act": "sleep", "size": 700}));
    let counts = [(); 2].map(|()| client.start_call("unruly", json!({"act": "count"})));
    let counted = counts.map(|id| client.finish(id).unwrap()["value"].as_u64().unwrap());
    assert!(counted[0] != counted[1] && client.finish(first).is_ok(), "{counted:?}");
}

#[test]
fn a_stuck_resident_instance_does_not_hold_up_the_next_call() {
    let (project, mut client) = Project::with_unruly("");
    make_resident(&project);
    unruly(&mut client, "count", "");
    let stuck = client.start_call("unruly", json!({"act": "sleep", "size": HOUR_MS}));
    assert_eq!(unruly(&mut client, "count", ""), 1);
    assert!(!client.has_reply(stuck));
}
