//! Planning a push of 10,000 files, beside `rsync --dry-run` comparing the same things: content,
//! links and the executable bit. Needs sshd and rsync.

use std::process::Stdio;

use serde_json::json;
use trw_harness::{Client, Link, Scratch, Sshd, succeed};

use crate::corpus::dependency_sources;
use crate::measure::{figure, header, median, milliseconds, row, verdict};
use crate::servers;

const FILES: usize = 10_000;
const ROUNDS: usize = 7;

pub(crate) fn run() {
    let scratch = Scratch::default();
    let sshd = Sshd::start(&scratch);
    let sources = dependency_sources();
    assert!(sources.len() >= FILES);
    for (n, source) in sources.iter().step_by(sources.len() / FILES).take(FILES).enumerate() {
        let (path, content) =
            (format!("{}/{}/{n}.php", n % 20, n % 500), std::fs::read(source).unwrap());
        scratch.write(format!("site/{path}"), &content);
        scratch.write(format!("../near/{path}"), if n % 100 == 0 { b"old" } else { &content[..] });
    }
    std::fs::create_dir(scratch.root.join("empty")).unwrap();
    let remote_shell = sshd
        .options()
        .iter()
        .fold(format!("ssh -p {}", sshd.port()), |line, word| format!("{line} \"{word}\""));

    header(&[
        "Push of 10,000 files",
        "rsync, ms",
        "Plan through MCP, ms",
        "Ratio",
        "On the command line, ms",
        "Ratio",
        "Target",
    ]);
    for (folder, differing) in [("near", FILES / 100), ("empty", FILES)] {
        for is_remote in [true, false] {
            let (mut environment, path) =
                (if is_remote { sshd.environment() } else { json!({}) }, scratch.root.join(folder));
            (environment["stage"], environment["path"]) = (json!("build"), json!(path));
            scratch.write(
                ".trw/config.yaml",
                json!({"environments": {"local": {"path": "site"}, "staging": environment}})
                    .to_string(),
            );
            succeed(servers::ours(&scratch).args(["trust", "--yes"]));
            let mut rsync = scratch.command("rsync");
            rsync.args([
                "--dry-run",
                "--recursive",
                "--checksum",
                "--links",
                "--executability",
                "--itemize-changes",
                "--rsh",
                &remote_shell,
                "site/",
            ]);
            rsync.arg(format!(
                "{}{}/",
                if is_remote { sshd.destination() + ":" } else { String::new() },
                path.display()
            ));
            let mut call = servers::ours(&scratch);
            call.args(["call", "deploy_push", "--environment=staging", "--dry-run"])
                .stderr(Stdio::null());
            let mut server = servers::ours(&scratch);
            server.arg("--tool-resolution-mode=all");
            let mut client = Client::connect(server, Link::Pipes);
            let round = |_| {
                let count = |printed: String, start: fn(&str) -> bool| {
                    assert_eq!(
                        printed.lines().filter(|line| start(line.trim_start())).count(),
                        differing
                    )
                };
                [
                    milliseconds(|| count(succeed(&mut rsync), |line| line[1..].starts_with('f'))),
                    milliseconds(|| {
                        assert_eq!(
                            client.ok("deploy_push", json!({"environment": "staging"}))["counts"]["same"],
                            FILES - differing
                        )
                    }),
                    milliseconds(|| count(succeed(&mut call), |line| line.starts_with("+ "))),
                ]
            };
            let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
            let [theirs, mcp, command] =
                [0, 1, 2].map(|column| median(rounds.iter().map(|round| round[column])));
            let cells = [theirs, mcp, mcp / theirs, command, command / theirs].map(figure);
            let label = format!(
                "{differing} differ, {}",
                if is_remote { "over ssh" } else { "a plain folder" }
            );
            row(
                &label,
                cells.into_iter().chain([verdict("1.5", mcp.max(command) <= 1.5 * theirs)]),
            );
        }
    }
}
