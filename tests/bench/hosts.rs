//! Beside hyper-mcp, with one plugin and with 50. `TRW_HYPER_MCP` names its executable.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use serde_json::json;
use trw_harness::{Client, Link, Scratch, build_test_packs, succeed};

use crate::calls::beside_ping;
use crate::measure::{figure, header, row, verdict};
use crate::servers;
use crate::start_up::measure;

const PACKS: usize = 50;
const ROUNDS: usize = 21;

/// A copy with its own name, of the same length, so that no two share compiled code.
fn renamed(wasm: &[u8], name: &str) -> Vec<u8> {
    let mut copy = wasm.to_vec();
    memchr::memmem::find_iter(wasm, "echo")
        .for_each(|at| copy[at..at + 4].copy_from_slice(name.as_bytes()));
    copy
}

fn extism_echo() -> Vec<u8> {
    let target_dir = env!("TRW_PACK_TARGET_DIR");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "build",
        "--locked",
        "--profile=pack",
        "--target=wasm32-unknown-unknown",
        "--package=test-plugin-extism-echo",
    ]);
    succeed(cargo.args(["--target-dir", target_dir]));
    std::fs::read(format!("{target_dir}/wasm32-unknown-unknown/pack/test_plugin_extism_echo.wasm"))
        .unwrap()
}

/// Our server with `count` copies of a pack, and the peer with as many of its plugin.
struct Hosts<'a> {
    scratch: Scratch,
    peer: &'a OsStr,
}

impl<'a> Hosts<'a> {
    fn new(peer: &'a OsStr, pack: &str, count: usize) -> Self {
        let (scratch, packs) = (Scratch::default(), build_test_packs(env!("TRW_PACK_TARGET_DIR")));
        let pack = std::fs::read(packs.join(format!("test_pack_{pack}.wasm"))).unwrap();
        let (plugin, mut plugins) = (extism_echo(), json!({}));
        // Only the first can be called: in the others the compiled match on the name is not renamed.
        for name in ["echo".to_owned()].into_iter().chain((1..count).map(|n| format!("e{n:03}"))) {
            scratch.write(format!("../{name}.wasm"), renamed(&pack, &name));
            succeed(servers::ours(&scratch).args([
                "pack",
                "add",
                "--yes",
                &format!("../{name}.wasm"),
            ]));
            scratch.write(format!("../plugins/{name}.wasm"), renamed(&plugin, &name));
            plugins[&name] =
                json!({"url": format!("file://{}/plugins/{name}.wasm", scratch.root.display())});
        }
        scratch.write("../hyper.json", json!({"plugins": plugins}).to_string());
        std::fs::copy(servers::OURS, scratch.root.join("trw-mcp")).unwrap();
        println!(
            "The pack has {} KiB, and the plugin {} KiB.\n",
            pack.len() >> 10,
            plugin.len() >> 10
        );
        Self { scratch, peer }
    }

    fn theirs(&self) -> Command {
        let mut command = self.scratch.command(self.peer);
        command.args(["--config-file", "../hyper.json", "--insecure-skip-signature", "true"]);
        command.args(["--use-sigstore-tuf-data", "false"]).stderr(Stdio::null());
        command
    }

    fn ours(&self, cache: &str) -> Command {
        let mut command = self.scratch.command(self.scratch.root.join("trw-mcp"));
        command
            .arg("--tool-resolution-mode=all")
            .env("XDG_CACHE_HOME", self.scratch.home.join(cache));
        command
    }

    /// A client of each, ours first, with the name of an echo tool that works. This fills their caches.
    fn connect(&self, count: usize) -> [(Client, String); 2] {
        [self.ours(".cache"), self.theirs()].map(|command| {
            let mut client = Client::connect(command, Link::Pipes);
            let mut echoes = client.tool_names();
            echoes.retain(|name| name.starts_with("e0") || name.starts_with("echo"));
            echoes.sort_by_key(|name| name.starts_with("e0"));
            assert_eq!(echoes.len(), count);
            let answer = client
                .request("tools/call", json!({"name": echoes[0], "arguments": {"text": "heard"}}));
            assert!(answer["result"].to_string().contains("heard"), "{answer}");
            (client, echoes.remove(0))
        })
    }

    /// `targets` is given the ratio of the times, and both memories.
    fn start_up(&self, title: &str, targets: impl Fn(f64, f64, f64) -> [String; 2]) {
        header(&[title, "Start to tool list, ms", "Idle memory, MiB", "Times faster", "Targets"]);
        let [warm, their_memory, _] = measure(ROUNDS, || self.theirs());
        row(
            "hyper-mcp 0.8.3, warm",
            [figure(warm), figure(their_memory), String::new(), String::new()],
        );
        for (label, cache) in
            [("trw-mcp, empty caches", "empty"), ("trw-mcp, warm caches", ".cache")]
        {
            let [time, memory, _] = measure(ROUNDS * 2, || self.ours(cache));
            let targets = targets(warm / time, memory, their_memory).join("; ");
            row(label, [figure(time), figure(memory), figure(warm / time), targets]);
        }
        assert!(!self.scratch.home.join("empty").exists(), "the empty caches were not empty");
        println!();
    }
}

pub(crate) fn run() {
    let Some(peer) = std::env::var_os("TRW_HYPER_MCP") else {
        return println!("Skipped: TRW_HYPER_MCP is not set.");
    };
    let one = Hosts::new(&peer, "resident_echo", 1);
    let [ours, theirs] = one
        .connect(1)
        .map(|(mut client, tool)| beside_ping(&mut client, &tool, &json!({"text": "hello"})));
    header(&["Echo, with the instance kept", "Ping, ms", "Call, ms", "Target"]);
    row("hyper-mcp 0.8.3", [figure(theirs.0), figure(theirs.1), String::new()]);
    row("trw-mcp", [figure(ours.0), figure(ours.1), verdict("no slower", ours.1 <= theirs.1)]);
    println!();
    one.start_up("One outside pack; ours lists every bundled one too", |ratio, ours, theirs| {
        [verdict("twice", ratio >= 2.0), verdict("40%", ours <= 0.4 * theirs)]
    });
    let many = Hosts::new(&peer, "echo", PACKS);
    many.connect(PACKS);
    many.start_up("50 outside packs", |ratio, ours, _| {
        [verdict("10 times", ratio >= 10.0), verdict("15 MiB", ours < 15.0)]
    });
}
