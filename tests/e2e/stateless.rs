//! Revision 2026-07-28 over stdio.

use crate::support::*;

fn start(project: &Project) -> Client {
    let mut command = project.trw();
    command.arg("--stateless").env("TRW_SESSION_ID", "ignored");
    Client::spawn(command, Link::Sockets)
}

fn request(client: &mut Client, method: &str, mut params: Value) -> Value {
    params["_meta"] = stateless_meta();
    client.request(method, params)["result"].take()
}

fn call(client: &mut Client, tool: &str, arguments: Value) -> Value {
    request(client, "tools/call", json!({"name": tool, "arguments": arguments}))["structuredContent"].take()
}

#[test]
fn the_path_works_by_run_id_and_no_call_changes_the_list() {
    let project = Project::new();
    let mut client = start(&project);
    assert_mentions(
        &request(&mut client, "server/discover", json!({}))["supportedVersions"],
        "2026-07-28",
    );
    let listed = request(&mut client, "tools/list", json!({}));
    assert_eq!(
        (each(&listed["tools"], "name"), &listed["ttlMs"], &listed["cacheScope"]),
        (KERNEL.into(), &json!(0), &json!("private"))
    );

    let opened = call(&mut client, "trw_init", json!({"task_name": "task", "task_type": "coding"}));
    assert!(each(&opened["tools"], "name").contains(&"trw_code_search"));
    let run = &opened["run_id"];
    assert_eq!(
        call(&mut client, "trw_checkpoint", json!({"message": "whose?"}))["error"]["code"],
        "no_active_run"
    );
    let through =
        |tool: &str, arguments: Value| json!({"tool": tool, "arguments": arguments, "run_id": run});
    assert_eq!(
        call(&mut client, "trw_call", through("trw_code_search", json!({"query": "invoice"})))["total_matches"],
        1
    );
    assert_eq!(
        call(&mut client, "trw_call", through("trw_query_events", json!({})))["error"]["code"],
        "tool_not_in_surface"
    );
    call(
        &mut client,
        "trw_request_tool_access",
        json!({"tool_name": "trw_query_events", "reason": REASON, "run_id": run}),
    );
    call(
        &mut client,
        "trw_request_tool_access",
        json!({"tool_name": "trw_heartbeat", "reason": REASON}),
    );
    assert_eq!(call(&mut client, "trw_call", through("trw_query_events", json!({})))["count"], 2);
    assert_eq!(request(&mut client, "tools/list", json!({})), listed);
    call(&mut client, "trw_call", through("trw_build_check", json!({"tests_passed": true})));
    assert!(!project.project.join(".trw/runtime/pins.json").exists());
    assert_eq!(call(&mut client, "trw_deliver", json!({"run_id": run}))["success"], true);
    assert_eq!(client.unasked, [] as [Value; 0]);
}

#[test]
fn a_config_edit_is_announced_to_a_subscriber_which_does_not_delay_the_exit() {
    let project = Project::new();
    let mut client = start(&project);
    let subscription = client.start(
        "subscriptions/listen",
        json!({"notifications": {"toolsListChanged": true}, "_meta": stateless_meta()}),
    );
    client.wait_for("notifications/subscriptions/acknowledged");
    request(&mut client, "tools/list", json!({}));
    project.configure("tool_resolution_mode: all");
    assert_eq!(
        client.wait_for(LIST_CHANGED)["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"],
        subscription
    );
    assert!(
        each(&request(&mut client, "tools/list", json!({}))["tools"], "name")
            .contains(&"trw_heartbeat")
    );
    client.close_input();
    assert!(client.wait_for_exit().success() && client.has_reply(subscription));
}

#[test]
fn a_client_that_shakes_hands_still_gets_a_live_list() {
    let project = Project::new();
    let mut client = start(&project);
    client.initialize(json!({}));
    init(&mut client, "coding");
    assert!(lists(&mut client, "trw_code_search"));
}

#[cfg(target_os = "linux")]
#[test]
fn without_http_no_socket_is_opened() {
    let project = Project::new();
    let mut client = Client::connect(project.trw(), Link::Pipes);
    init(&mut client, "coding");
    learn(&mut client, json!({"summary": "walrus"}));
    pass_build(&mut client);
    let open = client.open_files();
    assert!(open.len() > 3 && !open.iter().any(|file| file.starts_with("socket:")), "{open:?}");
}
