//! The code packs beside Universal Ctags and ripgrep, on public repositories.
//!
//! `TRW_REPOSITORIES` names a folder of full clones, which are only read. Speed is measured on the
//! one with the most files.

mod accuracy;
mod risk;
mod speed;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use trw_harness::{Client, Link, Scratch, succeed};

use crate::servers;

const LANGUAGES: &str =
    "--languages=C,C++,C#,Go,Java,JavaScript,PHP,Python,Ruby,Rust,Sh,TypeScript";
/// The kinds of Universal Ctags that are functions or types. Python's methods are its `member`s.
const KINDS: &str = "annotation class enum func function generator interface method methodSpec \
                     singletonMethod struct talias trait type typedef union";
/// How Universal Ctags names what has no name.
const MADE_UP: [&str; 3] = ["__anon", "AnonymousClass", "AnonymousFunction"];

struct Repository {
    name: String,
    root: PathBuf,
    files: Vec<String>,
    tags: Vec<Tag>,
}

/// A function or a type that Universal Ctags found.
struct Tag {
    name: String,
    /// The innermost type or function around it.
    scope: Option<String>,
    path: String,
    line: u64,
}

pub(crate) fn run() {
    let Some(folder) = std::env::var_os("TRW_REPOSITORIES") else {
        return println!(
            "Skipped: set TRW_REPOSITORIES to a folder of clones. See docs/performance.md."
        );
    };
    let roots = Path::new(&folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut repositories: Vec<_> = roots.map(Repository::at).collect();
    repositories.sort_by_key(|repository| std::cmp::Reverse(repository.files.len()));
    accuracy::run(&repositories);
    speed::beside_ripgrep(&repositories[0]);
    speed::growth(&repositories[0]);
    risk::run(&repositories);
}

impl Repository {
    fn at(root: PathBuf) -> Self {
        let ctags = ["--output-format=json", "--fields=+nl", "--extras=-{anonymous}", "-R", "-f-"];
        // Through a link it would count a file's definitions twice.
        let ctags = ["--links=no", LANGUAGES].into_iter().chain(ctags);
        let output = Command::new("ctags").current_dir(&root).args(ctags).output();
        let output = output.expect("Universal Ctags is installed").stdout;
        Self {
            name: root.file_name().unwrap().to_string_lossy().into(),
            files: git(&root, &["ls-files", "-z"]).split_terminator('\0').map(Into::into).collect(),
            tags: String::from_utf8_lossy(&output).lines().filter_map(Tag::parse).collect(),
            root: root.canonicalize().unwrap(),
        }
    }

    /// The same tags on every run.
    fn sample(&self, count: usize) -> Vec<&Tag> {
        fastrand::Rng::with_seed(1).choose_multiple(&self.tags, count)
    }
}

impl Tag {
    fn parse(line: &str) -> Option<Self> {
        let tag: Value = serde_json::from_str(line).ok()?;
        let text = |key: &str| tag[key].as_str();
        let is_wanted = KINDS.split_whitespace().any(|kind| tag["kind"] == kind)
            || [("Python", "member"), ("TypeScript", "alias")]
                .contains(&(text("language")?, text("kind")?));
        let scope = text("scope").and_then(|scope| scope.rsplit(['.', ':', '\\']).next());
        is_wanted.then_some(Self {
            name: text("name")?.into(),
            scope: scope
                .filter(|scope| !MADE_UP.iter().any(|it| scope.starts_with(it)))
                .map(Into::into),
            path: text("path")?.into(),
            line: tag["line"].as_u64()?,
        })
    }
}

fn git(root: &Path, arguments: &[&str]) -> String {
    succeed(Command::new("git").current_dir(root).args(arguments))
}

/// A server with every tool, whose caches are in `scratch`.
fn serve(scratch: &Scratch, workspace: &Path) -> Client {
    let mut command = servers::ours(scratch);
    command.args(["--quiet", "--tool-resolution-mode", "all", "--workspace"]).arg(workspace);
    Client::connect(command, Link::Pipes)
}
