//! A project of a given size, with something for every tool to work on.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Stdio;

use serde_json::json;
use trw_harness::{MockAnswer, MockServer, Scratch, succeed};

use crate::corpus::{self, Note};
use crate::{memory, servers};

pub(super) struct Project<'a> {
    pub(super) scratch: Scratch,
    pub(super) files: Vec<String>,
    /// Those that are not in the store.
    pub(super) fresh: &'a [Note],
    _platform: MockServer,
}

impl<'a> Project<'a> {
    /// `size` source files and learnings, with a tenth as many commits and requirements.
    pub(super) fn new(size: usize, notes: &'a [Note]) -> Self {
        let (stored, fresh) = notes.split_at(size);
        let ids = (0..).map(|n| format!("L-{n:06}"));
        let scratch = memory::store(ids.zip(stored));
        let files = corpus::write_sources(&scratch, "site", size);
        for (name, skipped) in [("before", 0), ("after", 3)] {
            let lines = stored[skipped..size / 10].iter().enumerate();
            let lines =
                lines.map(|(n, note)| format!("- FR-{n:03}: The system shall {}\n", note.summary));
            let head = "# Product\n\n## Problem\n\nIt is slow.\n\n## Requirements\n\n";
            scratch
                .write(format!("docs/PRD-{name}.md"), head.to_owned() + &lines.collect::<String>());
        }
        scratch.write("CLAUDE.md", "# Rules\n");
        scratch.commit();
        add_history(&scratch, &files, &stored[..size / 10]);

        let found = json!({"results": [{"id": "1", "summary": fresh[0].summary}]}).to_string();
        let platform = MockServer::start(move |_| MockAnswer::new(200, found.clone()));
        let commands = json!({"db_dump": {"run": ["echo", "rows"], "read_only": true}, "db_import": {"run": ["cat"]}});
        let config = json!({
            "tool_resolution_mode": "all",
            "platform_url": platform.url(""), "learning_sharing_enabled": true, "platform_telemetry_enabled": true,
            "environments": {
                "local": {"path": "site", "commands": commands},
                "staging": {"stage": "build", "path": "../staging", "commands": commands},
            },
        });
        scratch.write(".trw/config.yaml", config.to_string());
        succeed(servers::ours(&scratch).args(["trust", "--yes"]));
        succeed(scratch.command("cp").args(["-R", "site", "../staging"]));
        let project = Self { scratch, files, fresh, _platform: platform };
        // One push to roll back, and one to plan.
        project.edit(0);
        succeed(servers::ours(&project.scratch).args([
            "call",
            "--yes",
            "deploy_push",
            "--environment=staging",
        ]));
        project.edit(1);
        project
    }

    pub(super) fn file(&self, n: usize) -> &str {
        &self.files[n * 7919 % self.files.len()]
    }

    fn edit(&self, n: usize) {
        self.scratch.write(self.file(n), "fn edited() {}\n");
    }
}

/// Each commit puts a comment into three files.
fn add_history(scratch: &Scratch, files: &[String], notes: &[Note]) {
    let (mut stream, mut random) = (String::new(), fastrand::Rng::with_seed(1));
    for (n, Note { summary, .. }) in notes.iter().enumerate() {
        let subject = format!("{} {summary}", ["Fix", "Add", "Change"][n % 3]);
        let parent = if n == 0 { "from refs/heads/main^0\n" } else { "" };
        let time = 1_800_000_000 + n * 3600;
        write!(stream, "commit refs/heads/main\ncommitter test <test@example.com> {time} +0000\ndata {}\n{subject}\n{parent}", subject.len()).unwrap();
        for _ in 0..3 {
            let path = &files[(random.f64().powi(3) * files.len() as f64) as usize];
            let old = String::from_utf8_lossy(&std::fs::read(scratch.project.join(path)).unwrap())
                .into_owned();
            let mut lines: Vec<_> = old.lines().collect();
            let comment = format!("// {summary}");
            lines.insert(random.usize(..=lines.len()), &comment);
            let new = lines.join("\n") + "\n";
            write!(stream, "M 100644 inline {path}\ndata {}\n{new}\n", new.len()).unwrap();
            scratch.write(path, new);
        }
    }
    let mut import = scratch.command("git");
    let mut import = import.args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    import.stdin.take().unwrap().write_all(stream.as_bytes()).unwrap();
    assert!(import.wait().unwrap().success());
    scratch.git(&["reset", "--quiet"]);
}
