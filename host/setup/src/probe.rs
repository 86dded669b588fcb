//! Starts a registered server as its client would, and shakes hands with it.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};

use crate::Entry;

const PATIENCE: Duration = Duration::from_secs(10);
const MAX_OUTPUT_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub struct Handshake {
    pub version: String,
    pub tools: Vec<String>,
    pub took: Duration,
    /// What its `trw_status` says; null if it gave nothing.
    pub status: Value,
}

impl Entry {
    /// The file that a client started in `workspace` would run.
    pub fn executable(&self, workspace: &Path) -> Result<PathBuf> {
        let program = *self.command_line().first().context("the entry has no command")?;
        let own_path = self
            .environment()
            .into_iter()
            .find(|(name, _)| *name == "PATH")
            .map(|(_, path)| path.into());
        let found =
            which::which_in(program, own_path.or_else(|| std::env::var_os("PATH")), workspace);
        found.map_err(|_| anyhow!("{program:?} is not an executable file, nor one on PATH"))
    }

    /// Whether starting it runs only the user's own trw-mcp, and nothing that the repository supplies.
    pub fn is_safe_to_start(&self, workspace: &Path) -> bool {
        let is_the_users = self.executable(workspace).is_ok_and(|file| {
            let is_this = dunce::canonicalize(&file).ok()
                == std::env::current_exe().and_then(dunce::canonicalize).ok();
            let is_outside = file
                .parent()
                .and_then(|folder| dunce::canonicalize(folder).ok())
                .is_some_and(|folder| !folder.starts_with(workspace));
            is_this || (self.runs_trw_mcp() && is_outside)
        });
        // Any other word could do harm, such as `uninstall` or `--http`.
        let harmless = [
            "serve",
            "--stdio",
            "--stateless",
            "--debug",
            "-v",
            "-q",
            "--tool-resolution-mode",
            "all",
            "standard",
        ];
        let only_serves = self
            .command_line()
            .iter()
            .skip(1)
            .flat_map(|word| word.split('='))
            .all(|word| harmless.contains(&word));
        is_the_users
            && only_serves
            && self.environment().iter().all(|(name, _)| name.starts_with("TRW_"))
    }
}

pub fn probe(entry: &Entry, workspace: &Path) -> Result<Handshake> {
    let started = Instant::now();
    let mut command = Command::new(entry.executable(workspace)?);
    command
        .args(&entry.command_line()[1..])
        .envs(entry.environment())
        .current_dir(workspace.join(entry.0["cwd"].as_str().unwrap_or_default()));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (replies, errors) = (lines_of(child.stdout.take()), lines_of(child.stderr.take()));
    let outcome = converse(&mut child, &replies, started);
    child.kill().ok();
    child.wait().ok();
    outcome.map_err(|error| {
        let said: Vec<_> =
            std::iter::from_fn(|| errors.recv_timeout(Duration::from_millis(100)).ok())
                .take(1000)
                .collect();
        match said[said.len().saturating_sub(5)..].join(" ").chars().take(600).collect::<String>() {
            nothing if nothing.is_empty() => error,
            last => anyhow!("{error}; it said {last:?}"),
        }
    })
}

fn converse(child: &mut Child, replies: &Receiver<String>, started: Instant) -> Result<Handshake> {
    let mut input = child.stdin.take().expect("it was piped");
    let mut send = |message: Value| drop(writeln!(input, "{message}"));
    let result_of = |id: u32| loop {
        let Ok(line) = replies.recv_timeout(PATIENCE.saturating_sub(started.elapsed())) else {
            bail!("it ended, or gave no answer within {} s", PATIENCE.as_secs());
        };
        let mut message: Value = serde_json::from_str(&line)
            .map_err(|_| anyhow!("it prints text that is not MCP, which some clients refuse"))?;
        if message["id"] == id && message.get("method").is_none() {
            return message
                .get_mut("result")
                .map(Value::take)
                .with_context(|| format!("it answered {}", message["error"]));
        }
    };
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "trw-mcp doctor", "version": "1"}});
    send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
    let version = result_of(1)?["serverInfo"]["version"].as_str().unwrap_or_default().to_owned();
    send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    send(json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}));
    let listed = result_of(2)?;
    let tools =
        listed["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
    let (tools, took) = (tools.map(str::to_owned).collect::<Vec<_>>(), started.elapsed());
    let mut status = Value::Null;
    if tools.iter().any(|tool| tool == "trw_call") {
        send(
            json!({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": "trw_status"}}),
        );
        status = result_of(3).map(|result| result["structuredContent"].clone()).unwrap_or_default();
    }
    Ok(Handshake { version, tools, took, status })
}

fn lines_of(stream: Option<impl Read + Send + 'static>) -> Receiver<String> {
    let (sender, lines) = channel();
    let reader = BufReader::new(stream.expect("it was piped").take(MAX_OUTPUT_BYTES));
    std::thread::spawn(move || {
        reader.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}
