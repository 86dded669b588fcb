use super::*;

#[test]
fn a_note_comes_back_beside_the_checkpoint_and_locks_nobody_out() {
    let project = Project::with_config(EVERY_TOOL);
    let (mut client, run) = project.start_run("coding");
    let (mut other, _) = project.start_run("coding");
    client.ok("trw_checkpoint", json!({"message": "The parser is done"}));
    client.ok(
        "trw_pre_compact_checkpoint",
        json!({"directive": "Now the printer", "context_anchor": "src/print.rs"}),
    );
    other.ok("trw_checkpoint", json!({"message": "Undisturbed"}));
    client.ok("trw_recall", json!({"query": "printer"}));
    for _ in 0..2 {
        let own = client.ok("trw_session_start", json!({}))["run"].take();
        let texts = [&own["directive"], &own["context_anchor"], &own["last_checkpoint"]["message"]];
        assert_eq!(texts.map(text), ["Now the printer", "src/print.rs", "The parser is done"]);
    }
    assert!(other.ok("trw_session_start", json!({}))["run"]["directive"].is_null());

    client.kill();
    let mut next = project.start();
    assert_mentions(&next.ok("trw_session_start", json!({}))["candidate_runs"], "Now the printer");
    assert_eq!(next.ok("trw_adopt_run", json!({"run_id": run}))["directive"], "Now the printer");
    next.ok("trw_checkpoint", json!({"message": "The printer is done"}));
    assert!(next.ok("trw_session_start", json!({}))["run"]["directive"].is_null());
}

#[test]
fn half_a_note_keeps_the_other_half_until_a_checkpoint() {
    let project = Project::with_config(EVERY_TOOL);
    let (mut client, _) = project.start_run("coding");
    let after = |client: &mut Client, note| {
        client.ok("trw_pre_compact_checkpoint", note);
        let run = client.ok("trw_session_start", json!({}))["run"].take();
        json!([run["directive"], run["context_anchor"]])
    };
    after(&mut client, json!({"directive": "Print"}));
    assert_eq!(after(&mut client, json!({"context_anchor": "a.rs"})), json!(["Print", "a.rs"]));
    assert_eq!(after(&mut client, json!({"directive": "Test"})), json!(["Test", "a.rs"]));
    client.ok("trw_checkpoint", json!({"message": "Tested"}));
    assert_eq!(after(&mut client, json!({"context_anchor": "b.rs"})), json!([null, "b.rs"]));
}

#[test]
fn long_notes_on_many_runs_leave_session_start_short() {
    let project = Project::with_config(EVERY_TOOL);
    let mut client = project.start();
    for _ in 0..6 {
        client.ok("trw_init", json!({"task_name": "task", "objective": "é".repeat(1000)}));
        client.ok("trw_checkpoint", json!({"message": "é".repeat(5000)}));
        client.ok(
            "trw_pre_compact_checkpoint",
            json!({"directive": "é".repeat(2000), "context_anchor": "é".repeat(500)}),
        );
    }
    assert!(client.ok("trw_session_start", json!({})).to_string().len() < 10_000);
}

#[test]
fn a_heartbeat_says_until_when_the_run_is_reserved() {
    let project = Project::with_config(&format!("{EVERY_TOOL}pin_ttl_hours: 2"));
    let (mut client, run) = project.start_run("coding");
    let first = client.ok("trw_heartbeat", json!({"message": "CI"}));
    let hour = |key: &str| text(&first[key])[11..13].parse::<u32>().unwrap();
    assert_eq!(hour("stale_after_ts"), (hour("last_heartbeat_ts") + 2) % 24);
    assert_eq!(
        (&first["rate_limited"], &first["should_checkpoint"]),
        (&json!(false), &json!(false))
    );
    assert_eq!(client.ok("trw_heartbeat", json!({"message": "CI"}))["rate_limited"], true);
    assert_eq!(project.events(&run, "heartbeat").len(), 1);
    project.start().fails("no_active_run", "trw_heartbeat", json!({}));
}

#[test]
fn events_are_filtered_and_paged_and_a_long_one_can_be_had_whole() {
    let project = Project::with_config(EVERY_TOOL);
    let (mut client, _) = project.start_run("coding");
    let long = "x".repeat(15_000);
    for message in ["one", "two", &long] {
        client.ok("trw_checkpoint", json!({"message": message}));
    }
    client.ok("trw_heartbeat", json!({}));
    let mut query = |arguments| client.ok("trw_query_events", arguments);
    let page =
        query(json!({"filters": {"event_type": "checkpoint"}, "newest_first": true, "limit": 2}));
    assert_eq!((&page["events"][1]["message"], &page["next_offset"]), (&json!("two"), &json!(2)));
    assert_mentions(&page["events"][0]["abridged"], "offset 0 and limit 1");
    assert_eq!(
        query(json!({"event": "checkpoint", "newest_first": true, "limit": 1}))["events"][0]["message"],
        long
    );
    assert_eq!(
        each(&query(json!({"filters": {"success": "true"}}))["events"], "tool_name"),
        ["trw_heartbeat"]
    );
    assert_mentions(&query(json!({"filters": {"session_id": "x"}}))["hint"], "run_id");
    let hint = query(json!({"filters": {"colour": "x"}}))["hint"].take();
    ["colour", "message", "run_id"].iter().for_each(|word| assert_mentions(&hint, word));
    assert!(query(json!({"filters": {"message": "three"}}))["hint"].is_null());
    assert_eq!(query(json!({"since": "2020-01-01", "contains": "TWO"}))["count"], 1);
    assert_eq!(query(json!({"since": "2999-01-01T00:00:00+02:00"}))["count"], 0);
    client.fails("invalid_arguments", "trw_query_events", json!({"since": "yesterday"}));
}

#[test]
fn a_hook_can_use_the_command_line() {
    let project = Project::new();
    drop(project.start_run("coding"));
    from_the_command_line(&project, &["trw_heartbeat", "--message", "Waiting"]);
    from_the_command_line(&project, &["trw_pre_compact_checkpoint", "--directive", "Go on"]);
    let found = from_the_command_line(
        &project,
        &["trw_query_events", "--filters", r#"{"pack": "run_maintenance"}"#],
    );
    assert_eq!(each(&found["events"], "event"), ["heartbeat", "pre_compact_checkpoint"]);
}
