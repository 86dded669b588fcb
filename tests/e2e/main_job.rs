//! The whole path, as each kind of client walks it.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use rmcp::model::CallToolRequestParams;
use rmcp::service::{NotificationContext, RoleClient};
use rmcp::{ClientHandler, ServiceExt};
use tokio::sync::watch;

use crate::support::*;

/// Keeps its tool list as real clients do: by listing again on each notice.
struct Following(watch::Sender<Vec<String>>);

impl ClientHandler for Following {
    async fn on_tool_list_changed(&self, context: NotificationContext<RoleClient>) {
        let tools = context.peer.list_all_tools().await.unwrap();
        self.0.send_replace(tools.iter().map(|tool| tool.name.to_string()).collect());
    }
}

#[tokio::test]
async fn rmcps_client_completes_the_path() {
    let project = Project::new();
    let (ours, theirs) = UnixStream::pair().unwrap();
    let mut server = project
        .trw()
        .stdin(OwnedFd::from(theirs.try_clone().unwrap()))
        .stdout(OwnedFd::from(theirs))
        .spawn()
        .unwrap();
    ours.set_nonblocking(true).unwrap();
    let (sender, mut listed) = watch::channel(Vec::new());
    let client =
        Following(sender).serve(tokio::net::UnixStream::from_std(ours).unwrap()).await.unwrap();
    let call = async |tool: &'static str, arguments: Value| {
        let request = CallToolRequestParams::new(tool)
            .with_arguments(serde_json::from_value(arguments).unwrap());
        client.call_tool(request).await.unwrap().structured_content.unwrap()
    };
    let mut comes_to_list = async |tool: &str, is_listed: bool| {
        let change = listed.wait_for(|names| names.iter().any(|name| name == tool) == is_listed);
        drop(tokio::time::timeout(std::time::Duration::from_secs(20), change).await.unwrap());
    };

    let first = client.list_all_tools().await.unwrap();
    assert_eq!(first.iter().map(|tool| &*tool.name).collect::<Vec<_>>(), KERNEL);
    call("trw_init", json!({"task_name": "fix-rounding", "task_type": "coding"})).await;
    comes_to_list("trw_code_search", true).await;
    assert_eq!(
        call("trw_code_search", json!({"query": "invoice totals"})).await["results"][0]["path"],
        "src/ledger.py"
    );
    assert_eq!(call("trw_query_events", json!({})).await["error"]["code"], "tool_not_in_surface");
    call("trw_request_tool_access", json!({"tool_name": "trw_query_events", "reason": REASON}))
        .await;
    comes_to_list("trw_query_events", true).await;
    assert_eq!(
        each(&call("trw_query_events", json!({})).await["events"], "event"),
        ["run_init", "tool_access_granted"]
    );
    assert_eq!(call("trw_deliver", json!({})).await["error"]["code"], "delivery_blocked");
    call("trw_build_check", json!({"tests_passed": true, "static_checks_clean": true})).await;
    assert_eq!(call("trw_deliver", json!({})).await["success"], true);
    comes_to_list("trw_code_search", false).await;
    client.cancel().await.unwrap();
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_client_that_never_lists_again_completes_the_path_through_trw_call() {
    let project = Project::new();
    let mut client = project.start();
    assert_eq!(client.tool_names(), KERNEL);
    let run = client.ok("trw_init", json!({"task_name": "fix-rounding", "task_type": "coding"}));
    assert_eq!(
        each(&run["tools"], "name"),
        [
            "trw_code_search",
            "trw_code_symbol",
            "trw_before_edit_hint",
            "trw_build_check",
            "trw_review"
        ]
    );
    assert_eq!(run["tools"][0]["inputSchema"]["required"], json!(["query"]));
    let through = |tool: &str, arguments: Value| json!({"tool": tool, "arguments": arguments});

    let found =
        client.ok("trw_call", through("trw_code_search", json!({"query": "roundInvoiceTotal"})));
    assert_eq!(found["results"][0]["symbol_name"], "round_invoice_total");
    assert_eq!(found["run_id"], run["run_id"]);
    client.fails("tool_not_in_surface", "trw_call", through("trw_query_events", json!({})));
    assert_eq!(unlock(&mut client, "trw_query_events")["tool"]["inputSchema"]["type"], "object");
    let grants =
        client.ok("trw_call", through("trw_query_events", json!({"event": "tool_access_granted"})));
    assert_eq!(each(&grants["events"], "reason"), [REASON]);
    client.ok(
        "trw_call",
        through("trw_build_check", json!({"tests_passed": true, "static_checks_clean": true})),
    );
    assert_eq!(client.ok("trw_deliver", json!({}))["success"], true);
    assert_eq!(client.ok("trw_status", json!({}))["run_id"], Value::Null);
}

#[test]
fn the_tool_lists_stay_within_their_budgets() {
    let project = Project::new();
    let mut client = project.start();
    client.tools();
    assert!(client.last_line_bytes < 7_500, "the kernel takes {} bytes", client.last_line_bytes);
    init(&mut client, "coding");
    client.tools();
    assert!(client.last_line_bytes < 12_000, "a coding run takes {} bytes", client.last_line_bytes);
}

#[test]
fn each_task_type_brings_its_packs() {
    let project = Project::new();
    let mut client = project.start();
    let expected = [
        ("coding", json!(["code_navigation", "verification"])),
        ("rca", json!(["code_navigation", "verification"])),
        ("research", json!(["code_navigation", "memory_management"])),
        ("docs", json!(["requirements", "verification"])),
        ("eval", json!(["verification"])),
        ("planning", json!(["requirements"])),
        ("deploy", json!(["configuration", "deploy", "verification"])),
        ("modding", json!(["cwtools"])),
        ("unknown", json!([])),
    ];
    for (task_type, packs) in expected {
        init(&mut client, task_type);
        assert_eq!(client.ok("trw_status", json!({}))["packs"], packs, "{task_type}");
    }
}

#[test]
fn find_tools_shows_masked_tools_and_gives_a_schema_by_name() {
    let project = Project::with_config("deny_tools: [trw_review]");
    let mut client = project.start();
    let found = client.ok("trw_find_tools", json!({"query": "read the history of events"}));
    assert_eq!(found["tools"][0]["name"], "trw_query_events");
    assert_eq!(
        (&found["tools"][0]["pack"], &found["tools"][0]["available"]),
        (&json!("run_maintenance"), &json!(false))
    );
    let all = client.ok("trw_find_tools", json!({}));
    assert!(each(&all["packs"], "name").contains(&"verification"));
    assert_mentions(&all["packs"], "trw_build_check");
    assert!(each(&all["tools"], "name").contains(&"trw_code_search"));
    assert!(!all.to_string().contains("trw_review"));
    let named = client.ok("trw_find_tools", json!({"query": "trw_code_search"}));
    assert_eq!(named["tools"][0]["inputSchema"]["required"], json!(["query"]));
}
