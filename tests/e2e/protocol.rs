//! The wire: handshake, framing, order, notices.

use std::time::{Duration, Instant};

use crate::support::*;

#[test]
fn a_probe_for_the_stateless_revision_is_steered_to_the_handshake() {
    let project = Project::new();
    let mut client = Client::spawn(project.trw(), Link::Sockets);
    let refusal = client.request("server/discover", json!({"_meta": stateless_meta()}));
    // On -32022 Codex would start a second process.
    assert_eq!(refusal["error"]["code"], -32601, "{refusal}");
    let hello = client.initialize(json!({}));
    assert_eq!(hello["protocolVersion"], "2025-11-25");
    assert_eq!(hello["capabilities"]["tools"]["listChanged"], true);
    assert_mentions(&text(&hello["instructions"])[..250].to_owned(), "trw_deliver");
}

#[test]
fn text_and_structured_content_each_carry_the_whole_answer() {
    let project = Project::new();
    let mut client = project.start();
    for tool in ["trw_status", "trw_deliver"] {
        let result =
            client.request("tools/call", json!({"name": tool, "arguments": null}))["result"].take();
        assert_eq!(result["isError"], tool == "trw_deliver");
        assert_eq!(result["content"].as_array().unwrap().len(), 1);
        assert_eq!(
            serde_json::from_str::<Value>(text(&result["content"][0]["text"])).unwrap(),
            result["structuredContent"]
        );
    }
}

#[test]
fn a_name_in_no_pack_is_a_protocol_error_that_names_the_nearest() {
    let reply = Project::new().start().request("tools/call", json!({"name": "trw_staus"}));
    assert_eq!(reply["error"]["code"], -32602);
    assert_mentions(&reply, "Did you mean trw_status?");
}

#[test]
fn every_tool_is_annotated_so_that_headless_codex_runs_it() {
    let project = Project::with_config("tool_resolution_mode: all");
    for tool in project.start().tools() {
        let hints = &tool["annotations"];
        assert!(
            hints["openWorldHint"] == false
                && (hints["readOnlyHint"] == true || hints["destructiveHint"] == false),
            "{tool}"
        );
        if ["trw_call", "trw_deliver", "trw_build_check"].contains(&text(&tool["name"])) {
            assert_ne!(hints["readOnlyHint"], true, "{tool}");
        }
    }
}

#[test]
fn lines_that_are_not_messages_get_an_error_and_the_connection_lives() {
    let project = Project::new();
    let mut client = project.start();
    client.write(b"\n\r\nnot json\n\xff\xfe\n[1, 2]\n{\"a\": 1}\n{\"jsonrpc\": \"2.0\", \"method\": \"notifications/odd\"}\n");
    client.write(b"\xEF\xBB\xBF{\"jsonrpc\": \"2.0\", \"id\": 900, \"method\": \"ping\"}\r\n");
    assert_eq!(client.wait(900)["result"], json!({}));
    let codes: Vec<_> =
        client.unasked.iter().map(|message| message["error"]["code"].as_i64().unwrap()).collect();
    assert_eq!(codes, [-32700, -32700, -32600, -32600]);
}

#[test]
fn a_request_that_cannot_be_parsed_is_still_answered_under_its_id() {
    let project = Project::new();
    let mut client = project.start();
    let huge = format!("\"{}\"", "x".repeat(17 << 20));
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    for (argument, code) in
        [(r#""cut \ud83d""#, -32602), (&deep, -32602), ("tru", -32700), (&huge, -32600)]
    {
        let call = format!(
            r#""method":"tools/call","params":{{"name":"trw_find_tools","arguments":{{"id":1,"query":{argument}}}}}"#
        );
        // The TypeScript SDK writes the id last.
        client.write(format!("{{\"jsonrpc\":\"2.0\",\"id\":901,{call}}}\n{{{call},\"jsonrpc\":\"2.0\",\"id\":902}}\n").as_bytes());
        assert_eq!([901, 902].map(|id| client.wait(id)["error"]["code"].take()), [code, code]);
    }
    client.ok("trw_status", json!({}));
}

#[test]
fn pipelined_calls_take_effect_in_the_order_sent() {
    let project = Project::new();
    let mut client = project.start();
    let mut ids =
        vec![client.start_call("trw_init", json!({"task_name": "task", "task_type": "coding"}))];
    ids.extend(
        (0..50).map(|n| client.start_call("trw_checkpoint", json!({"message": n.to_string()}))),
    );
    ids.push(client.start_call("trw_code_search", json!({"query": "invoice"})));
    ids.push(client.start_call("trw_build_check", json!({"tests_passed": false})));
    ids.push(client.start_call("trw_build_check", json!({"tests_passed": true})));
    ids.push(client.start_call("trw_deliver", json!({})));
    let results: Vec<_> = ids.into_iter().map(|id| client.finish(id).unwrap()).collect();
    let saved = json!(project.events(text(&results[0]["run_id"]), "checkpoint"));
    assert_eq!(each(&saved, "message"), (0..50).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn the_notice_comes_first_and_the_reply_waits_for_the_new_list() {
    let project = Project::new();
    let mut client = project.start();
    client.tools();
    let sent = Instant::now();
    let opening =
        client.start_call("trw_init", json!({"task_name": "task", "task_type": "coding"}));
    client.wait_for(LIST_CHANGED);
    assert!(!client.has_reply(opening));
    let listing = Instant::now();
    assert!(lists(&mut client, "trw_code_search"));
    client.finish(opening).unwrap();
    assert!(
        listing.elapsed() >= Duration::from_millis(50)
            || sent.elapsed() >= Duration::from_millis(250)
    );
}

#[test]
fn a_client_that_ignored_one_notice_is_not_held_again() {
    let project = Project::new();
    let mut client = project.start();
    let started = Instant::now();
    init(&mut client, "coding");
    assert!(started.elapsed() >= Duration::from_millis(250));
    // Order shows it without a clock: a held reply would come after that of the call behind it.
    let overtaken = (0..6).filter(|round| {
        let task_type = ["planning", "coding"][round % 2];
        let opening =
            client.start_call("trw_init", json!({"task_name": "task", "task_type": task_type}));
        client.wait_for(LIST_CHANGED);
        client.ok("trw_checkpoint", json!({"message": "behind it"}));
        client.unasked.clear();
        !client.has_reply(opening)
    });
    assert!(overtaken.count() < 6);
}

#[test]
fn a_call_that_leaves_the_list_alone_sends_no_notice() {
    let project = Project::new();
    let (mut client, _) = project.start_run("coding");
    client.wait_for(LIST_CHANGED);
    client.ok("trw_checkpoint", json!({"message": "still here"}));
    init(&mut client, "rca");
    assert_eq!(client.unasked, [] as [Value; 0]);
}

#[test]
fn progress_reaches_a_client_that_asked_and_only_ever_rises() {
    let (_project, mut client) = Project::with_unruly("");
    client.request("tools/call", json!({"name": "unruly", "arguments": {"act": "progress"}, "_meta": {"progressToken": "p"}}));
    let reports =
        client.unasked.iter().filter(|message| message["method"] == "notifications/progress");
    let done: Vec<_> =
        reports.map(|report| report["params"]["progress"].as_f64().unwrap()).collect();
    assert!(!done.is_empty() && done.is_sorted_by(|a, b| a < b), "{done:?}");
}
