//! Components that know nothing of `trw:pack`.

use crate::support::*;

fn with_plain(project: &Project, flags: &[&str]) -> Client {
    succeed(
        project
            .trw()
            .args(["pack", "add", "--yes", "--name", "plain", "--task-type", "docs"])
            .args(flags)
            .arg(test_pack("plain")),
    );
    project.start_run("docs").0
}

#[test]
fn each_exported_function_is_a_tool_with_a_schema_from_its_types() {
    let project = Project::new();
    let mut client = with_plain(&project, &[]);
    let tools = client.tools();
    let divide = tools.iter().find(|tool| tool["name"] == "divide").unwrap();
    assert_eq!(divide["inputSchema"]["required"], json!(["dividend"]));
    assert_eq!(
        divide["inputSchema"]["properties"]["by"],
        json!({"type": "integer", "minimum": 0, "maximum": 255})
    );
    assert_eq!(
        client.ok("divide", json!({"dividend": -9_007_199_254_740_994_i64}))["result"],
        -4_503_599_627_370_497_i64
    );
    assert_eq!(
        client.fails("tool_failed", "divide", json!({"dividend": 1, "by": 0}))["error"]["message"],
        "division by zero"
    );
    client.fails("invalid_arguments", "divide", json!({"dividend": 1, "by": 256}));
    client.fails("invalid_arguments", "divide", json!({"dividend": u64::MAX}));

    let drawing = |shapes: Value| json!({"title": null, "pen_colour": "dark-blue", "shapes": shapes, "mark": "界"});
    let [dot, circle, line] =
        [json!({"dot": true}), json!({"circle": 0.1}), json!({"line": [-1, 2]})];
    assert_eq!(
        client.ok("reverse", json!({"drawing": drawing(json!([dot, circle, line]))}))["result"],
        drawing(json!([line, circle, dot]))
    );
    client.fails(
        "invalid_arguments",
        "reverse",
        json!({"drawing": drawing(json!([{"dot": true, "circle": 1}]))}),
    );
}

#[test]
fn it_gets_only_the_folders_and_hosts_that_the_operator_names() {
    let (project, server) = (Project::new(), MockServer::start(|_| MockAnswer::new(204, "")));
    project.write("data/a.txt", "text");
    let (read, fetch) =
        (json!({"path": project.project.join("data/a.txt")}), json!({"authority": server.address}));
    let mut client = with_plain(&project, &[]);
    client.fails("tool_failed", "read_file", read.clone());
    assert_mentions(
        &client.fails("tool_failed", "fetch_status", fetch.clone()),
        "The host refused a request",
    );
    assert!(server.heard().is_empty());

    let mut client =
        with_plain(&project, &["--allow-dir", "data", "--allow-host", &server.address]);
    assert_eq!(client.ok("read_file", read)["result"], "text");
    assert_eq!(client.ok("read_file", json!({"path": "data/a.txt"}))["result"], "text");
    assert_eq!(client.ok("fetch_status", fetch)["result"], 204);
    client.fails(
        "tool_failed",
        "read_file",
        json!({"path": project.project.join("src/ledger.py")}),
    );
    assert_mentions(&succeed(project.trw().args(["pack", "install"])), "plain: 0.0.0 is installed");
    assert_mentions(
        &refused(
            project.trw().args(["pack", "add", "--yes", "--allow-dir", "/"]).arg(test_pack("echo")),
        ),
        "has its own name",
    );
}
