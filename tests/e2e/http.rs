//! The HTTP door, on a port of the system's choosing.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use crate::support::*;

struct Server {
    child: Child,
    address: String,
    announced: String,
}

struct Reply {
    status: u16,
    session: String,
    message: Value,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut child =
            command.args(["--http", "--port=0"]).stderr(Stdio::piped()).spawn().unwrap();
        let announced =
            BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { address: announced.split('/').nth(2).unwrap().to_owned(), announced, child }
    }

    /// HTTP/1.0, so that the answer is not chunked and ends with the connection.
    fn send(&self, verb: &str, headers: &[String], body: &Value) -> Reply {
        let mut headers = headers.to_vec();
        if !headers.iter().any(|header| header.starts_with("Host")) {
            headers.push(format!("Host: {}", self.address));
        }
        let (mut stream, body, mut answer) =
            (TcpStream::connect(&self.address).unwrap(), body.to_string(), String::new());
        let kinds = "Content-Type: application/json\r\nAccept: application/json, text/event-stream";
        let request = format!(
            "{verb} /mcp HTTP/1.0\r\n{kinds}\r\nContent-Length: {}\r\n{}\r\n\r\n{body}",
            body.len(),
            headers.join("\r\n")
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        let mut messages = answer.lines().filter_map(|line| {
            serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok()
        });
        Reply {
            status: answer[9..12].parse().unwrap(),
            session: answer
                .lines()
                .find(|line| line.starts_with("mcp-session-id"))
                .unwrap_or_default()
                .to_owned(),
            message: messages.rfind(|message| message.get("id").is_some()).unwrap_or_default(),
        }
    }

    fn post(&self, headers: &[String], method: &str, params: Value) -> Reply {
        self.send(
            "POST",
            headers,
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
        )
    }

    fn initialize(&self, headers: &[String]) -> Reply {
        self.post(headers, "initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}))
    }
}

#[test]
fn a_wrong_token_origin_or_host_is_refused() {
    let project = Project::new();
    let server = Server::start(project.trw().env("TRW_HTTP_TOKEN", "right"));
    assert!(!server.announced.contains("right"));
    let own = format!("Origin: http://{}", server.address);
    for (headers, status) in [
        (vec![], 401),
        (vec!["Authorization: Bearer wrong"], 401),
        (vec!["Authorization: Bearer "], 401),
        (vec!["Authorization: Basic right"], 401),
        (vec!["Authorization: Bearer right", "Origin: https://example.com"], 403),
        (vec!["Authorization: Bearer right", "Origin: http://localhost:1"], 403),
        (vec!["Authorization: Bearer right", "Origin: null"], 403),
        (vec!["Authorization: Bearer right", "Host: example.com"], 403),
        (vec!["Authorization: bearer right", &own], 200),
        (vec!["Authorization: Bearer right"], 200),
    ] {
        let headers: Vec<_> = headers.into_iter().map(String::from).collect();
        assert_eq!(server.initialize(&headers).status, status, "{headers:?}");
    }
}

#[test]
fn a_generated_token_is_private_and_lasts_and_only_loopback_is_served() {
    let project = Project::new();
    let file = Server::start(&mut project.trw()).announced.rsplit(' ').next().unwrap().to_owned();
    assert_eq!(std::fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let authorization = [format!("Authorization: Bearer {}", project.read(&file))];
    let server = Server::start(&mut project.trw());
    assert_eq!(
        [server.initialize(&[]).status, server.initialize(&authorization).status],
        [401, 200]
    );
    assert_mentions(
        &refused(project.trw().args([
            "--http",
            "--port",
            server.address.rsplit(':').next().unwrap(),
        ])),
        "--port",
    );
    let output = project.trw().args(["--http", "--host=0.0.0.0"]).output().unwrap();
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("only loopback")
    );
}

#[test]
fn each_session_has_its_own_run_and_list_and_a_stateless_request_has_neither() {
    let project = Project::new();
    let server = Server::start(project.trw().arg("--no-token"));
    let [first, second] = [(); 2].map(|()| [server.initialize(&[]).session]);
    for session in [&first, &second] {
        server.send(
            "POST",
            session,
            &json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        );
    }
    let opening =
        json!({"name": "trw_init", "arguments": {"task_name": "task", "task_type": "coding"}});
    let run =
        server.post(&first, "tools/call", opening).message["result"]["structuredContent"]["run_id"]
            .take();
    let stateless = |method: &str| {
        [
            "MCP-Protocol-Version: 2026-07-28".into(),
            format!("Mcp-Method: {method}"),
            "Mcp-Name: trw_call".into(),
        ]
    };
    let count = |headers: &[String], params| {
        each(&server.post(headers, "tools/list", params).message["result"]["tools"], "name").len()
    };
    let counts = [
        count(&first, json!({})),
        count(&second, json!({})),
        count(&stateless("tools/list")[..2], json!({"_meta": stateless_meta()})),
    ];
    assert_eq!(counts, [KERNEL.len() + 5, KERNEL.len(), KERNEL.len()]);
    let arguments =
        json!({"tool": "trw_code_search", "arguments": {"query": "invoice"}, "run_id": run});
    let found = server.post(
        &stateless("tools/call"),
        "tools/call",
        json!({"name": "trw_call", "arguments": arguments, "_meta": stateless_meta()}),
    );
    assert_eq!(found.message["result"]["structuredContent"]["total_matches"], 1);

    let mut other = project.start();
    other.fails("run_in_use", "trw_adopt_run", json!({"run_id": run}));
    server.send("DELETE", &first, &json!({}));
    other.eventually("the ended session's run was free", |other| {
        other.call("trw_adopt_run", json!({"run_id": run})).is_ok()
    });
}
