//! Start-up with 50 outside packs, beside hyper-mcp with 50 plugins. `TRW_HYPER_MCP` names its executable.

use std::process::{Command, Stdio};

use serde_json::json;
use trw_harness::{Client, Link, Scratch, build_test_packs, succeed};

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

pub(crate) fn run() {
    let Some(peer) = std::env::var_os("TRW_HYPER_MCP") else {
        return println!("Skipped: TRW_HYPER_MCP is not set.");
    };
    let scratch = Scratch::default();
    let pack =
        std::fs::read(build_test_packs(env!("TRW_PACK_TARGET_DIR")).join("test_pack_echo.wasm"))
            .unwrap();
    let (plugin, mut plugins) = (extism_echo(), json!({}));
    for name in (0..PACKS).map(|n| format!("e{n:03}")) {
        scratch.write(format!("../{name}.wasm"), renamed(&pack, &name));
        succeed(servers::ours(&scratch).args(["pack", "add", "--yes", &format!("../{name}.wasm")]));
        scratch.write(format!("../plugins/{name}.wasm"), renamed(&plugin, &name));
        plugins[&name] =
            json!({"url": format!("file://{}/plugins/{name}.wasm", scratch.root.display())});
    }
    scratch.write("../hyper.json", json!({"plugins": plugins}).to_string());
    let theirs = || {
        let mut command = scratch.command(&peer);
        command
            .args([
                "--config-file",
                "../hyper.json",
                "--insecure-skip-signature",
                "true",
                "--use-sigstore-tuf-data",
                "false",
            ])
            .stderr(Stdio::null());
        command
    };
    let installed = scratch.root.join("trw-mcp");
    std::fs::copy(servers::OURS, &installed).unwrap();
    let ours = |cache: &str| {
        let mut command = scratch.command(&installed);
        command.arg("--tool-resolution-mode=all").env("XDG_CACHE_HOME", scratch.home.join(cache));
        command
    };
    // This also fills hyper-mcp's cache.
    for command in [theirs(), ours(".cache")] {
        let mut client = Client::connect(command, Link::Pipes);
        let echoes: Vec<_> =
            client.tool_names().into_iter().filter(|name| name.starts_with("e0")).collect();
        assert_eq!(echoes.len(), PACKS);
        assert!(
            client
                .request("tools/call", json!({"name": echoes[0], "arguments": {"text": "heard"}}))
                ["result"]
                .to_string()
                .contains("heard")
        );
    }

    header(&[
        "50 outside packs, all listed",
        "Start to tool list, ms",
        "Idle memory, MiB",
        "Times faster",
        "Targets",
    ]);
    let [warm, memory, _] = measure(ROUNDS, theirs);
    row("hyper-mcp 0.8.3, warm", [figure(warm), figure(memory), String::new(), String::new()]);
    for (label, cache) in [("trw-mcp, empty caches", "empty"), ("trw-mcp, warm caches", ".cache")] {
        let [time, memory, _] = measure(ROUNDS * 2, || ours(cache));
        let targets = format!(
            "{}; {}",
            verdict("10 times", warm >= 10.0 * time),
            verdict("15 MiB", memory < 15.0)
        );
        row(label, [figure(time), figure(memory), figure(warm / time), targets]);
    }
    assert!(!scratch.home.join("empty").exists(), "the empty caches were not empty");
    println!("\nThe pack has {} KiB, and the plugin {} KiB.", pack.len() >> 10, plugin.len() >> 10);
}
