//! The ways in which a tool is called.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use trw_harness::{Client, Link, succeed};

pub(super) enum Door<'a> {
    Stdio(Client),
    /// Over stdio, through `trw_call`.
    Dispatch(Client),
    Http(Session),
    /// A process for each call.
    CommandLine(&'a dyn Fn() -> Command),
}

impl<'a> Door<'a> {
    pub(super) const NAMES: [&'static str; 4] = ["stdio", "`trw_call`", "HTTP", "Command line"];

    pub(super) fn open(number: usize, server: &'a dyn Fn() -> Command) -> Self {
        let connect = || {
            let mut command = server();
            command.args(["--allow-writes", "build"]);
            Client::connect(command, Link::Pipes)
        };
        match number {
            0 => Self::Stdio(connect()),
            1 => Self::Dispatch(connect()),
            2 => Self::Http(Session::open(server())),
            _ => Self::CommandLine(server),
        }
    }

    /// It must succeed. A plan is made, and not applied.
    pub(super) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        match self {
            Self::Dispatch(client) if !super::cases::is_of_kernel(tool) => {
                client.ok("trw_call", json!({"tool": tool, "arguments": arguments}))
            }
            Self::Stdio(client) | Self::Dispatch(client) => client.ok(tool, arguments),
            Self::Http(session) => {
                let mut result =
                    session.request("tools/call", json!({"name": tool, "arguments": arguments}));
                assert!(
                    result["structuredContent"].is_object() && result["isError"] != true,
                    "{tool}: {result}"
                );
                result["structuredContent"].take()
            }
            Self::CommandLine(server) => {
                let mut command = server();
                command.args(["call", "--json", "--args", &arguments.to_string(), tool]);
                command.args(super::cases::plans(tool).then_some("--dry-run"));
                serde_json::from_str(&succeed(&mut command)).unwrap()
            }
        }
    }
}

/// One session, on one connection that is kept open.
pub(super) struct Session {
    server: Child,
    agent: ureq::Agent,
    url: String,
    id: Option<String>,
}

impl Session {
    fn open(mut command: Command) -> Self {
        command.args(["--http", "--port=0", "--no-token"]).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let said = BufReader::new(server.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let url = said.split(' ').nth(1).unwrap().to_owned();
        let agent = ureq::Agent::config_builder().proxy(None).build().into();
        let mut session = Self { server, agent, url, id: None };
        let client = json!({"name": "trw-harness", "version": "1"});
        session.request(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );
        session.post(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    fn post(&mut self, message: Value) -> String {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        request = request.header("accept", "application/json, text/event-stream");
        if let Some(id) = &self.id {
            request = request.header("mcp-session-id", id);
        }
        let mut response = request.send(message.to_string()).unwrap();
        if let Some(id) = response.headers().get("mcp-session-id") {
            self.id = Some(id.to_str().unwrap().to_owned());
        }
        response.body_mut().read_to_string().unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        let events =
            self.post(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let last = events.lines().rfind(|line| line.contains('{')).unwrap();
        serde_json::from_str::<Value>(last.trim_start_matches("data:")).unwrap()["result"].take()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
