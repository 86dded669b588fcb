//! Bridge mode, against a server that speaks the extension's wire format.

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use trw_harness::{MockAnswer, MockServer};

use super::*;

const TOKEN: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

struct Editor(MockServer);

fn reply(status: u16, body: &Value) -> MockAnswer {
    MockAnswer::new(status, format!("{body}\n"))
        .header("content-type", "application/json; charset=utf-8")
}

fn result(envelope: &Value) -> MockAnswer {
    let content = json!([{"type": "text", "text": format!("{envelope:#}\n")}]);
    reply(
        200,
        &json!({"jsonrpc": "2.0", "id": 1, "result": {"content": content, "isError": envelope["ok"] == false}}),
    )
}

fn echo(params: &Value) -> MockAnswer {
    result(
        &json!({"ok": true, "status": "loading", "source": "editor", "data": params, "new": [1.5]}),
    )
}

impl Editor {
    fn start(answer: impl Fn(&Value) -> MockAnswer + Send + Sync + 'static) -> Self {
        Self(MockServer::start(move |heard| {
            let error = |status, code| {
                reply(
                    status,
                    &json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": "refused"}}),
                )
            };
            let request: Value = serde_json::from_slice(&heard.body).unwrap_or_default();
            match (&*heard.method, &*heard.path) {
                ("POST", "/rpc")
                    if heard.headers.get("authorization") != Some(&format!("Bearer {TOKEN}")) =>
                {
                    error(401, -32001)
                }
                ("POST", "/rpc") if request["jsonrpc"] != "2.0" => error(400, -32600),
                ("POST", "/rpc") if request["method"] != "tools/call" => error(200, -32601),
                ("POST", "/rpc") => answer(&request["params"]),
                _ => reply(404, &json!({"error": "not_found"})),
            }
        }))
    }

    fn manifest(&self, root: &Path) -> Value {
        json!({"kind": "cwtools-mcp-extension-bridge", "protocolVersion": 1, "rpcUrl": self.0.url("/rpc"), "token": TOKEN, "workspaceRoot": root})
    }

    fn calls(&self) -> usize {
        self.0.heard().len()
    }
}

pub(super) fn storage(project: &Project, editor: &str) -> PathBuf {
    let config = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
    project
        .home
        .join(config)
        .join(editor)
        .join("User/globalStorage/foreverskywalker.foreverskywalker-stellaris-cwtools")
}

fn announce(project: &Project, editor: &str, manifest: &impl ToString) {
    project.write(storage(project, editor).join("mcp/bridge-manifest.json"), manifest.to_string());
}

fn bridged(project: &Project, adjust: impl FnOnce(&mut Command) -> &mut Command) -> Client {
    project.start_with(|command| _ = adjust(command.args(["--pack", "cwtools"])))
}

#[track_caller]
fn unavailable(client: &mut Client) -> String {
    let envelope = refusal(client, "bridge_unavailable", "get_diagnostics", json!({}));
    assert_eq!(
        (&envelope["status"], envelope["nextSteps"].as_array().unwrap().len()),
        (&json!("unavailable"), 3)
    );
    assert!(!envelope.to_string().contains(TOKEN));
    text(&envelope["error"]["message"]).to_owned()
}

#[test]
fn arguments_and_results_pass_untouched_and_other_tools_do_not_pass() {
    let (project, editor) = (Project::new(), Editor::start(echo));
    announce(&project, "Code", &editor.manifest(&project.project));
    let mut client = bridged(&project, |command| command);
    let arguments = json!({"file": "..\\a.txt", "limit": 3, "severity": "fatal", "newer": [1]});
    let expected = json!({"ok": true, "status": "loading", "source": "editor", "data": {"name": "get_diagnostics", "arguments": arguments}, "new": [1.5]});
    assert_eq!(client.ok("get_diagnostics", arguments), expected);
    assert_eq!(
        client.request("tools/call", json!({"name": "write_localisation", "arguments": {}}))["error"]
            ["code"],
        -32602
    );
    assert_eq!(editor.calls(), 1);
}

#[test]
fn an_older_bridge_is_asked_under_the_older_names() {
    let editor = Editor::start(|params| match text(&params["name"]).starts_with("query_") {
        true => echo(params),
        false => result(
            &json!({"ok": false, "status": "denied", "error": {"code": "tool_not_available"}, "nextSteps": ["Update"]}),
        ),
    });
    let project = Project::new();
    announce(&project, "VSCodium", &editor.manifest(&project.project));
    let mut client = bridged(&project, |command| command);
    for (tool, arguments, older) in [
        ("go_to_definition", json!({"symbolName": "a"}), "query_definition_by_name"),
        ("go_to_definition", json!({"file": "a", "line": 0, "column": 0}), "query_definition"),
        ("find_references", json!({"identifier": "a"}), "query_references"),
    ] {
        assert_eq!(
            data(&mut client, tool, arguments.clone()),
            json!({"name": older, "arguments": arguments})
        );
    }
    refusal(&mut client, "tool_not_available", "get_diagnostics", json!({}));
}

#[test]
fn only_the_first_source_of_identity_counts_and_a_mismatch_sends_nothing() {
    let (project, editor) = (Project::new(), Editor::start(echo));
    write_mod(&project, "");
    let (root, child) = (&project.project, &project.project.join("events"));
    announce(&project, "Code", &editor.manifest(root));
    let mismatch = unavailable(&mut bridged(&project, |command| command.current_dir(child)));
    assert_mentions(
        &mismatch,
        &format!(
            "serves {}, but the workspace is {}, from the working directory",
            root.display(),
            child.display()
        ),
    );
    assert_mentions(
        &unavailable(&mut bridged(&project, |command| command.env("CWTOOLS_MCP_WORKSPACE", child))),
        "CWTOOLS_MCP_WORKSPACE",
    );
    unavailable(&mut bridged(&project, |command| {
        command.env("CLAUDE_PROJECT_DIR", child).env("CWTOOLS_MCP_WORKSPACE", root)
    }));
    unavailable(&mut bridged(&project, |command| {
        command.env("CLAUDE_PROJECT_DIR", root).args(["--workspace", "events"])
    }));
    assert_eq!(editor.calls(), 0);
    bridged(&project, |command| {
        command.env("CLAUDE_PROJECT_DIR", child).args(["--workspace", "events/../"])
    })
    .ok("get_diagnostics", json!({}));

    for (roots, is_served) in [(vec![child], false), (vec![child, root], true)] {
        let mut command = project.trw();
        command.args(["--quiet", "--pack", "cwtools"]).env("CLAUDE_PROJECT_DIR", root);
        let mut client = Client::spawn(command, Link::Sockets);
        client.initialize(json!({"roots": {}}));
        let call = client.start_call("get_diagnostics", json!({}));
        let roots: Vec<_> =
            roots.iter().map(|root| json!({"uri": format!("file://{}", root.display())})).collect();
        let request = client.wait_for("roots/list");
        client.send(json!({"id": request["id"], "result": {"roots": roots}}));
        assert_eq!(client.finish(call).is_ok(), is_served);
    }
}

#[test]
fn a_bad_manifest_is_explained_and_never_leads_to_standalone_mode() {
    let (project, editor) = (Project::new(), Editor::start(echo));
    write_mod(&project, "");
    let mut client = bridged(&project, |command| command);
    assert_mentions(&unavailable(&mut client), "None of its usual places");
    let good = editor.manifest(&project.project);
    let with = |field: &str, value: Value| {
        let mut manifest = good.clone();
        manifest[field] = value;
        manifest.to_string()
    };
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (manifest, cause) in [
        (good.to_string()[..40].to_owned(), "half written"),
        (with("protocolVersion", json!(2)), "protocolVersion is not 1"),
        (with("token", json!("")), "has no token"),
        (with("rpcUrl", json!("http://bridge.invalid/rpc")), "not on this machine"),
        (with("rpcUrl", json!(format!("http://{closed}/rpc"))), "is stale"),
        (with("token", json!("of-an-earlier-window")), "refuses its token"),
    ] {
        announce(&project, "Code", &manifest);
        assert_mentions(&unavailable(&mut client), cause);
    }
    announce(&project, "Cursor", &good);
    assert_eq!(client.ok("get_diagnostics", json!({}))["source"], "editor");
}

#[test]
fn a_named_manifest_is_the_only_one_tried() {
    let (project, editor) = (Project::new(), Editor::start(echo));
    announce(&project, "Code", &editor.manifest(&project.project));
    project.write("../named.json", editor.manifest(&project.project).to_string());
    let variable = "CWTOOLS_MCP_BRIDGE_MANIFEST";
    assert_mentions(
        &unavailable(&mut bridged(&project, |command| command.env(variable, "gone.json"))),
        variable,
    );
    unavailable(&mut bridged(&project, |command| {
        command.env(variable, "../named.json").args(["--bridge-manifest", "gone.json"])
    }));
    bridged(&project, |command| {
        command.env(variable, "gone.json").args(["--bridge-manifest", "../named.json"])
    })
    .ok("get_diagnostics", json!({}));
}

#[test]
fn a_misbehaving_bridge_is_reported_and_the_token_stays_in_the_host() {
    let (project, elsewhere) = (Project::new(), Editor::start(echo));
    let mut client = bridged(&project, |command| command);
    for (status, body, code) in [
        (200, json!({"error": {"code": -32603, "message": TOKEN}}), "bridge_unavailable"),
        (404, json!({"error": "not_found"}), "bridge_unavailable"),
        (307, json!({}), "bridge_unavailable"),
        (200, json!({"result": {"content": [{"type": "image"}]}}), "invalid_bridge_response"),
    ] {
        let target = elsewhere.0.url("/rpc");
        let editor = Editor::start(move |_| reply(status, &body).header("location", &target));
        announce(&project, "Code", &editor.manifest(&project.project));
        assert!(
            !refusal(&mut client, code, "get_diagnostics", json!({})).to_string().contains(TOKEN)
        );
    }
    assert_eq!(elsewhere.calls(), 0);
}
