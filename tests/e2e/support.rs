//! What the tests share.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub(crate) use serde_json::{Value, json};
pub(crate) use trw_harness::{Client, Link, MockAnswer, MockServer, succeed};
use trw_harness::{Scratch, build_test_packs};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_trw-mcp");
pub(crate) const LIST_CHANGED: &str = "notifications/tools/list_changed";
pub(crate) const ENTRIES: &str = ".trw/learnings/entries";
pub(crate) const REASON: &str = "the test needs this tool to go on";

pub(crate) const KERNEL: &[&str] = &[
    "trw_session_start",
    "trw_init",
    "trw_adopt_run",
    "trw_status",
    "trw_checkpoint",
    "trw_learn",
    "trw_recall",
    "trw_deliver",
    "trw_find_tools",
    "trw_request_tool_access",
    "trw_call",
];

static TEST_PACKS: LazyLock<PathBuf> =
    LazyLock::new(|| build_test_packs(env!("TRW_PACK_TARGET_DIR")));

/// Every pack compiled once, so that each test need not.
static COMPILED: LazyLock<Vec<(std::ffi::OsString, Vec<u8>)>> = LazyLock::new(|| {
    let project = Project(Scratch::default());
    succeed(project.trw().args(["pack", "lock"]));
    for name in ["unruly", "planner", "reacher"] {
        project.add_pack(name);
    }
    let files = files_under(&project.cache().join("compiled"));
    files.iter().map(|file| (file.file_name().unwrap().into(), fs::read(file).unwrap())).collect()
});

pub(crate) struct Project(Scratch);

impl Deref for Project {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Project {
    pub(crate) fn new() -> Self {
        let project = Self(Scratch::default());
        for (name, code) in &*COMPILED {
            project.write(project.cache().join("compiled").join(name), code);
        }
        project.write(
            "src/ledger.py",
            "def round_invoice_total(lines):\n    return sum(round(x) for x in lines)\n",
        );
        project
    }

    pub(crate) fn with_config(yaml: &str) -> Self {
        let project = Self::new();
        project.configure(yaml);
        project
    }

    /// With the pack `unruly`, and a client that has a coding run open.
    pub(crate) fn with_unruly(yaml: &str) -> (Self, Client) {
        let project = Self::with_config(yaml);
        project.add_pack("unruly");
        let (client, _) = project.start_run("coding");
        (project, client)
    }

    pub(crate) fn configure(&self, yaml: &str) {
        self.write(".trw/config.yaml", yaml);
    }

    pub(crate) fn trw(&self) -> Command {
        self.command(BINARY)
    }

    /// With `trw-mcp` on a `PATH` that has no client on it.
    pub(crate) fn installed(&self) -> Command {
        let bin = self.root.join("bin");
        if !bin.exists() {
            self.link("../bin/trw-mcp", BINARY);
        }
        let mut command = self.trw();
        command.env("PATH", bin);
        command
    }

    /// Every file outside `.git/`, with its content.
    pub(crate) fn contents(&self) -> BTreeMap<String, String> {
        let files = files_under(&self.project).into_iter();
        let relative =
            files.map(|file| file.strip_prefix(&self.project).unwrap().display().to_string());
        relative
            .filter(|path| !path.starts_with(".git/"))
            .map(|path| (path.clone(), self.read(path)))
            .collect()
    }

    pub(crate) fn add_pack(&self, name: &str) {
        succeed(self.trw().args(["pack", "add", "--yes"]).arg(test_pack(name)));
    }

    pub(crate) fn trust(&self) -> String {
        succeed(self.trw().args(["trust", "--yes"]))
    }

    pub(crate) fn start(&self) -> Client {
        self.start_with(|_| {})
    }

    pub(crate) fn start_with(&self, adjust: impl FnOnce(&mut Command)) -> Client {
        let mut command = self.trw();
        adjust(command.arg("--quiet"));
        Client::connect(command, Link::Sockets)
    }

    pub(crate) fn start_with_env(&self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Client {
        self.start_with(|command| _ = command.env(name, value))
    }

    /// A client that has `trw_apply`, and a deploy run open.
    pub(crate) fn start_writer(&self) -> Client {
        let mut client = self.start_with(|command| _ = command.args(["--allow-writes", "build"]));
        init(&mut client, "deploy");
        client
    }

    /// The exit status of `trw-mcp call --json`, and what it printed.
    #[track_caller]
    pub(crate) fn call(&self, words: &[&str]) -> (i32, Value) {
        let output = self.trw().args(["call", "--json"]).args(words).output().unwrap();
        (
            output.status.code().unwrap(),
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")),
        )
    }

    pub(crate) fn set(&self, key: &str, value: &str) {
        succeed(self.trw().args(["config", "set", key, value]));
    }

    /// A new client with a run open, and that run's id.
    pub(crate) fn start_run(&self, task_type: &str) -> (Client, String) {
        let mut client = self.start();
        let run = init(&mut client, task_type);
        (client, run)
    }

    /// The path of a file of a run that [`init`] opened.
    pub(crate) fn run_file(&self, run: &str, name: &str) -> PathBuf {
        self.project.join(format!(".trw/runs/task/{run}/meta/{name}"))
    }

    pub(crate) fn events(&self, run: &str, name: &str) -> Vec<Value> {
        let text = self.read(self.run_file(run, "events.jsonl"));
        let events = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == name).collect()
    }

    pub(crate) fn write_learning(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(format!("{ENTRIES}/{name}"), content);
    }

    pub(crate) fn learning_files(&self) -> Vec<PathBuf> {
        let mut files = files_under(&self.project.join(ENTRIES));
        files.retain(|file| file.extension().is_some_and(|ending| ending == "yaml"));
        files
    }

    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
    }
}

/// What every request of revision 2026-07-28 carries.
pub(crate) fn stateless_meta() -> Value {
    json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}})
}

pub(crate) fn test_pack(name: &str) -> PathBuf {
    TEST_PACKS.join(format!("test_pack_{name}.wasm"))
}

pub(crate) fn bytes_of(pack: &str) -> Vec<u8> {
    fs::read(test_pack(pack)).unwrap()
}

/// The component with each `from` replaced by a text of the same length.
pub(crate) fn patched(pack: &str, from: &str, to: &str) -> Vec<u8> {
    let mut bytes = bytes_of(pack);
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, from).collect();
    assert!(!places.is_empty(), "{from}");
    places
        .into_iter()
        .for_each(|start| bytes[start..start + from.len()].copy_from_slice(to.as_bytes()));
    bytes
}

pub(crate) fn init(client: &mut Client, task_type: &str) -> String {
    let run = client.ok(
        "trw_init",
        json!({"task_name": "task", "task_type": task_type, "objective": "Get it right"}),
    );
    text(&run["run_id"]).to_owned()
}

pub(crate) fn pass_build(client: &mut Client) -> Value {
    client.ok("trw_build_check", json!({"tests_passed": true, "static_checks_clean": true}))
}

/// Stores a learning and returns its id.
#[track_caller]
pub(crate) fn learn(client: &mut Client, learning: Value) -> String {
    text(&client.ok("trw_learn", learning)["learning_id"]).to_owned()
}

/// The summaries that a recall gives, in order.
#[track_caller]
pub(crate) fn recall_with(client: &mut Client, arguments: Value) -> Vec<String> {
    each(&client.ok("trw_recall", arguments)["learnings"], "summary")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[track_caller]
pub(crate) fn recall(client: &mut Client, query: &str) -> Vec<String> {
    recall_with(client, json!({"query": query}))
}

/// The arguments with which `trw_apply` applies the plan that this call makes.
#[track_caller]
pub(crate) fn plan(client: &mut Client, tool: &str, arguments: Value) -> Value {
    json!({"plan": text(&client.ok(tool, arguments)["plan"])})
}

#[track_caller]
pub(crate) fn plan_and_apply(client: &mut Client, tool: &str, arguments: Value) -> Value {
    let plan = plan(client, tool, arguments);
    client.ok("trw_apply", plan)
}

pub(crate) fn unlock(client: &mut Client, tool: &str) -> Value {
    client.ok("trw_request_tool_access", json!({"tool_name": tool, "reason": REASON}))
}

/// The listed tools that are not the kernel's.
pub(crate) fn pack_tools(client: &mut Client) -> Vec<String> {
    client.tool_names().into_iter().filter(|name| !KERNEL.contains(&name.as_str())).collect()
}

pub(crate) fn lists(client: &mut Client, tool: &str) -> bool {
    client.tool_names().iter().any(|name| name == tool)
}

/// What the pack `unruly` answers to an order.
#[track_caller]
pub(crate) fn unruly(client: &mut Client, act: &str, text: &str) -> Value {
    client.ok("unruly", json!({"act": act, "text": text}))["value"].take()
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// One member of each object of a list.
#[track_caller]
pub(crate) fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().expect("a list").iter().map(|item| text(&item[key])).collect()
}

#[track_caller]
pub(crate) fn assert_mentions(value: &impl ToString, wanted: &str) {
    let whole = value.to_string();
    assert!(whole.contains(wanted), "{wanted:?} is not in {whole}");
}

/// Runs a command that must exit with 1, and returns its standard error.
#[track_caller]
pub(crate) fn refused(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}
