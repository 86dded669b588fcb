//! `trw-mcp pack test`: each example is a real call, in a scratch project with a run open.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use trw_kernel::{Door, Kernel, Options, Request, UnknownTool, Writes};
use trw_manifest::{Capability, Lock, Manifest, Object, Origin};
use trw_state::config::Config;
use trw_state::{Discovery, Folder, PackStore, Project, Trust, TrustStore, UserDirs};

use super::source::{Fetched, Source};
use crate::bundled;
use crate::commands::{confirm, harmless, say};

#[derive(clap::Args)]
pub(crate) struct Test {
    /// A source folder or a .wasm file
    #[arg(default_value = ".")]
    source: PathBuf,
    /// [default: examples.json in that folder, or beside that file]
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    /// Let it reach the folders and hosts that it declares, with your secrets, without asking
    #[arg(short, long)]
    yes: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    tool: String,
    #[serde(default)]
    arguments: Object,
    /// The scratch project's.
    #[serde(default)]
    files: BTreeMap<String, String>,
    #[serde(default)]
    settings: Object,
    /// A part of the result. Unless it has `error`, the call must succeed.
    #[serde(default)]
    expect: Object,
}

impl Test {
    pub(super) async fn run(self) -> Result<()> {
        let source = Source::parse(&self.source.to_string_lossy(), Path::new(""))?;
        let folder = if self.source.is_dir() {
            &self.source
        } else {
            self.source.parent().unwrap_or(Path::new(""))
        };
        let file = self
            .examples
            .clone()
            .or(Some(folder.join("examples.json")).filter(|usual| usual.exists()));
        let examples = file.as_deref().map(read).transpose()?.unwrap_or_default();
        let fetched = source.fetch()?;
        let (manifest, _) = source.describe(&fetched, |_| {}).await?;
        if manifest.capabilities.iter().any(Capability::leaves_the_workspace) {
            super::show(&manifest, None);
            for example in examples.iter().filter(|example| !example.settings.is_empty()) {
                say!("  an example sets {}", harmless(&json!(example.settings).to_string()));
            }
            confirm(
                "Its examples reach real folders and hosts. Run them?",
                self.yes || examples.is_empty(),
            )?;
        }
        manifest.cautions().iter().for_each(|caution| say!("warning: {}", harmless(caution)));
        say!("ok: every client takes the schemas of {} tool(s)", manifest.tools.len());
        let mut failed = 0;
        for (number, example) in (1..).zip(&examples) {
            match example.run(&manifest, &fetched).await {
                Ok(()) => say!("ok: example {number}, {}", example.tool),
                Err(error) => {
                    failed += 1;
                    say!(
                        "FAILED: example {number}, {}",
                        harmless(&format!("{}: {error:#}", example.tool))
                    );
                }
            }
        }
        for tool in manifest
            .tools
            .iter()
            .filter(|tool| examples.iter().all(|example| example.tool != tool.name.as_str()))
        {
            say!("warning: {} has no example", tool.name);
        }
        ensure!(failed == 0, "{failed} of {} examples failed", examples.len());
        Ok(())
    }
}

/// As YAML, which JSON is, so that a byte order mark does no harm.
fn read(file: &Path) -> Result<Vec<Example>> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    trw_state::parse_yaml(&bytes).map_err(|error| anyhow!("{}: {error}", file.display()))
}

impl Example {
    async fn run(&self, manifest: &Manifest, fetched: &Fetched) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let kernel = self.kernel(&dunce::canonicalize(scratch.path())?, manifest, fetched)?;
        if let Some(problem) = kernel.problems().first() {
            bail!("{}: {}", problem.key.as_deref().unwrap_or_default(), problem.message);
        }
        let call = async |tool: &str, arguments: Object| {
            let request = Request {
                tool: tool.into(),
                arguments,
                caller: kernel.caller(None),
                turn: kernel.turn(),
                progress: None,
                roots: Vec::new(),
            };
            anyhow::Ok(
                kernel
                    .call(request)
                    .await
                    .map_err(|UnknownTool(message)| anyhow!(message))?
                    .outcome,
            )
        };
        call(
            "trw_init",
            Object::from_iter([
                ("task_name".into(), json!("example")),
                ("task_type".into(), json!("unknown")),
            ]),
        )
        .await??;
        let result = match call(&self.tool, self.arguments.clone()).await? {
            Err(failure) if !self.expect.contains_key("error") => {
                bail!("{}: {failure}", failure.code)
            }
            Err(failure) => failure.into_json(),
            Ok(output) => Value::Object(output.data),
        };
        let expected = Value::Object(self.expect.clone());
        ensure!(holds(&result, &expected), "expected {expected}\n  in {result}");
        Ok(())
    }

    /// Of the user's own folders it shares only the cache of compiled code.
    fn kernel(
        &self,
        scratch: &Path,
        manifest: &Manifest,
        fetched: &Fetched,
    ) -> Result<std::sync::Arc<Kernel>> {
        let (root, ours) = (scratch.join("project"), Folder::existing(scratch.to_owned()));
        std::fs::create_dir(&root)?;
        let user = UserDirs {
            home: scratch.to_owned(),
            data: ours.clone(),
            state: ours,
            ..UserDirs::of_this_user()?
        };
        let project = Project::new(root.clone(), &user);
        for (path, text) in &self.files {
            project.folder().replace(&project.tree.relative(Path::new(path))?, text.as_bytes())?;
        }
        let mut lock = Lock::default();
        lock.insert(
            manifest.clone(),
            Some(Origin {
                source: String::new(),
                requirement: None,
                sha256: fetched.sha256.clone(),
            }),
        );
        PackStore::new(&user).put(&fetched.wasm)?;
        project.write_lock(&lock)?;
        TrustStore::new(&user, &project).record(&Trust::needed_by(
            &Config::default(),
            &lock,
            &[],
        ))?;
        Ok(Kernel::new(Options {
            discovery: Discovery { named: Some(root), ..Discovery::default() },
            overrides: vec![(
                format!("packs.{}.settings", manifest.name),
                json!(self.settings).to_string(),
            )],
            session: None,
            bundled: bundled::packs(),
            door: Door::CommandLine,
            writes: Writes::Off,
            solo: None,
            pack_flags: Vec::new(),
            user,
        })?)
    }
}

/// An object may have more members than expected. A list may not.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => expected
            .iter()
            .all(|(name, expected)| actual.get(name).is_some_and(|actual| holds(actual, expected))),
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected).all(|(actual, expected)| holds(actual, expected))
        }
        (Value::Number(actual), Value::Number(expected))
            if actual.is_f64() || expected.is_f64() =>
        {
            actual.as_f64() == expected.as_f64()
        }
        _ => actual == expected,
    }
}
