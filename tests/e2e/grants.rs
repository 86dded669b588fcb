//! Unlocking masked tools.

use std::thread::sleep;
use std::time::Duration;

use crate::support::*;

#[test]
fn a_grant_unlocks_one_tool_not_its_pack_and_works_with_no_run() {
    let project = Project::new();
    let mut client = project.start();
    assert_mentions(
        &client.fails("tool_not_in_surface", "trw_code_search", json!({"query": "x"})),
        "trw_request_tool_access",
    );
    unlock(&mut client, "trw_code_search");
    unlock(&mut client, "trw_query_events");
    assert_eq!(pack_tools(&mut client), ["trw_code_search", "trw_query_events"]);
    client.fails("tool_not_in_surface", "trw_heartbeat", json!({}));
    client.fails("no_active_run", "trw_query_events", json!({}));
    assert_eq!(client.ok("trw_code_search", json!({"query": "invoice"}))["total_matches"], 1);
    assert!(!project.project.join(".trw").exists());
}

#[test]
fn a_grant_outlasts_failures_and_uses_and_ends_with_its_run() {
    let project = Project::new();
    let (mut client, run) = project.start_run("research");
    unlock(&mut client, "trw_heartbeat");
    client.fails("invalid_arguments", "trw_heartbeat", json!({"nonsense": 1}));
    client.ok("trw_heartbeat", json!({}));
    client.ok("trw_heartbeat", json!({}));
    assert_eq!(project.events(&run, "tool_access_granted")[0]["reason"], REASON);
    assert_eq!(each(&client.ok("trw_status", json!({}))["grants"], "tool_name"), ["trw_heartbeat"]);
    client.ok("trw_deliver", json!({}));
    client.ok("trw_adopt_run", json!({"run_id": run, "force": true}));
    client.fails("tool_not_in_surface", "trw_heartbeat", json!({}));
}

#[test]
fn use_renews_a_grant_and_its_expiry_is_announced() {
    let project = Project::new();
    let (mut client, _) = project.start_run("unknown");
    client.ok(
        "trw_request_tool_access",
        json!({"tool_name": "trw_query_events", "reason": REASON, "ttl_seconds": 3}),
    );
    client.wait_for(LIST_CHANGED);
    for _ in 0..8 {
        sleep(Duration::from_millis(500));
        client.ok("trw_query_events", json!({}));
    }
    client.wait_for(LIST_CHANGED);
    client.fails("tool_not_in_surface", "trw_query_events", json!({}));
}

#[test]
fn a_request_needs_a_real_reason_and_a_tool_that_may_be_had() {
    let project = Project::with_config(
        "deny_tools: ['trw_rev*']\npacks: {code_navigation: {enabled: false}}",
    );
    let mut client = project.start();
    let padded = format!("short{}", " ".repeat(30));
    for (tool, reason, code) in [
        ("trw_heartbeat", padded.as_str(), "invalid_arguments"),
        ("trw_nothing", REASON, "invalid_arguments"),
        ("trw_review", REASON, "tool_not_in_surface"),
        ("trw_code_search", REASON, "tool_not_in_surface"),
    ] {
        assert_eq!(
            client.fails(
                code,
                "trw_request_tool_access",
                json!({"tool_name": tool, "reason": reason})
            )["granted"],
            false
        );
    }
    assert_eq!(pack_tools(&mut client), [""; 0]);
    let long = client.ok(
        "trw_request_tool_access",
        json!({"tool_name": "trw_heartbeat", "reason": REASON, "ttl_seconds": u64::MAX}),
    );
    assert_eq!(long["ttl_seconds"], 3600);
}
